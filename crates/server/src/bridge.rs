//! Serves every RPC as `POST /package.Service/Method` with protobuf JSON, by turning it into a gRPC call.

use crate::frames::{self, Frames};
use axum::body::Body;
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method, StatusCode};
use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, SerializeOptions};
use serde_json::value::RawValue;
use tonic::{Code, Status};

/// Base64 takes a third more.
const JSON_BYTES: usize = exnav_wire::MESSAGE_BYTES * 3 / 2;

pub async fn json_to_grpc(request: Request, next: Next) -> Response {
    if request
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
    {
        return next.run(request).await;
    }
    let Some(method) =
        crate::contract::method(request.uri().path()).filter(|_| request.method() == Method::POST)
    else {
        return failure(&Status::not_found(format!(
            "{} {} is no RPC; call one as POST /exnav.v1.Service/Method",
            request.method(),
            request.uri().path()
        )));
    };
    let (mut parts, body) = request.into_parts();
    parts
        .headers
        .insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    // Read only when the call has been let in.
    let body = Body::from_stream(futures::stream::once(requests(
        body,
        method.input(),
        method.is_client_streaming(),
    )));
    let (parts, body) = next
        .run(Request::from_parts(parts, body))
        .await
        .into_parts();
    let (mut frames, output) = (Frames::new(body), method.output());
    let mut response =
        match Status::from_header_map(&parts.headers).filter(|status| status.code() != Code::Ok) {
            Some(status) => failure(&status),
            None if method.is_server_streaming() => (
                [(CONTENT_TYPE, "application/x-ndjson")],
                lines(frames, output),
            )
                .into_response(),
            None => match next_json(&mut frames, &output).await {
                Ok(json) => (
                    [(CONTENT_TYPE, "application/json")],
                    json.unwrap_or_default(),
                )
                    .into_response(),
                Err(status) => failure(&status),
            },
        };
    response.headers_mut().extend(
        parts
            .headers
            .get("x-request-id")
            .map(|id| (http::HeaderName::from_static("x-request-id"), id.clone())),
    );
    response
}

/// A streaming call takes any number of JSON objects, one after another. An empty body is an empty message.
async fn requests(
    body: Body,
    input: MessageDescriptor,
    is_stream: bool,
) -> Result<Vec<u8>, Status> {
    let json = axum::body::to_bytes(body, JSON_BYTES)
        .await
        .map_err(|_| Status::out_of_range("the body is over 96 MiB, or was cut short"))?;
    let invalid = |error| {
        Status::invalid_argument(format!("the body is not a valid {}: {error}", input.name()))
    };
    let encode = |object: serde_json::Result<&RawValue>| -> serde_json::Result<_> {
        let message = DynamicMessage::deserialize(input.clone(), object?)?;
        Ok(frames::frame(&message.encode_to_vec()))
    };
    let messages: Vec<_> = serde_json::Deserializer::from_slice(&json)
        .into_iter()
        .map(encode)
        .collect::<Result<_, _>>()
        .map_err(invalid)?;
    match messages.len() {
        0 => Ok(frames::frame(&[])),
        2.. if !is_stream => Err(Status::invalid_argument("the body must be one JSON object")),
        _ => Ok(messages.concat()),
    }
}

async fn next_json(
    frames: &mut Frames,
    output: &MessageDescriptor,
) -> Result<Option<Vec<u8>>, Status> {
    let Some(bytes) = frames.next().await? else {
        return Ok(None);
    };
    let message = DynamicMessage::decode(output.clone(), bytes)
        .map_err(|error| Status::internal(error.to_string()))?;
    let mut json = serde_json::Serializer::new(Vec::new());
    let options = SerializeOptions::new().skip_default_fields(false);
    message
        .serialize_with_options(&mut json, &options)
        .map_err(|error| Status::internal(error.to_string()))?;
    Ok(Some([&json.into_inner()[..], b"\n"].concat()))
}

/// One message a line. If the call fails midway, the last line holds the error.
fn lines(frames: Frames, output: MessageDescriptor) -> Body {
    Body::from_stream(futures::stream::unfold(
        Some((frames, output)),
        async |state| {
            let (mut frames, output) = state?;
            let (line, state) = match next_json(&mut frames, &output).await {
                Ok(json) => (json?, Some((frames, output))),
                Err(status) => (describe(&status).1.into(), None),
            };
            Some((Ok::<_, Status>(line), state))
        },
    ))
}

fn describe(status: &Status) -> (StatusCode, String) {
    let (name, code) = match status.code() {
        Code::InvalidArgument => ("INVALID_ARGUMENT", StatusCode::BAD_REQUEST),
        Code::FailedPrecondition => ("FAILED_PRECONDITION", StatusCode::BAD_REQUEST),
        Code::OutOfRange => ("OUT_OF_RANGE", StatusCode::PAYLOAD_TOO_LARGE),
        Code::Unauthenticated => ("UNAUTHENTICATED", StatusCode::UNAUTHORIZED),
        Code::PermissionDenied => ("PERMISSION_DENIED", StatusCode::FORBIDDEN),
        Code::NotFound => ("NOT_FOUND", StatusCode::NOT_FOUND),
        Code::AlreadyExists => ("ALREADY_EXISTS", StatusCode::CONFLICT),
        Code::Aborted => ("ABORTED", StatusCode::CONFLICT),
        Code::ResourceExhausted => ("RESOURCE_EXHAUSTED", StatusCode::TOO_MANY_REQUESTS),
        Code::Unimplemented => ("UNIMPLEMENTED", StatusCode::NOT_IMPLEMENTED),
        Code::Unavailable => ("UNAVAILABLE", StatusCode::SERVICE_UNAVAILABLE),
        Code::DataLoss => ("DATA_LOSS", StatusCode::INTERNAL_SERVER_ERROR),
        _ => ("INTERNAL", StatusCode::INTERNAL_SERVER_ERROR),
    };
    (
        code,
        format!(
            "{}\n",
            serde_json::json!({ "error": { "status": name, "message": status.message() } })
        ),
    )
}

pub fn failure(status: &Status) -> Response {
    let (code, json) = describe(status);
    (code, [(CONTENT_TYPE, "application/json")], json).into_response()
}
