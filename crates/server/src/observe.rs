//! The layer that logs and times each call.

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use http::HeaderValue;
use std::time::Instant;
use tonic::{Code, Status};
use tracing::Instrument;

/// Gives a call an id and times it.
pub async fn observe(request: Request, next: Next) -> Response {
    let Some(method) =
        crate::contract::method(request.uri().path()).map(|method| method.name().to_owned())
    else {
        return next.run(request).await;
    };
    let is_plain =
        |id: &&str| id.len() <= 64 && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let given = request
        .headers()
        .get("x-request-id")
        .and_then(|id| id.to_str().ok())
        .filter(is_plain);
    let request_id = given.map_or_else(|| format!("{:016x}", rand::random::<u64>()), String::from);
    let span = tracing::info_span!("call", request_id, method);
    let start = Instant::now();
    let mut response = next.run(request).instrument(span.clone()).await;
    // The status's message may quote the caller's data, so only its code is logged.
    let code = format!(
        "{:?}",
        Status::from_header_map(response.headers()).map_or(Code::Ok, |status| status.code())
    );
    tracing::info!(parent: &span, code, milliseconds = start.elapsed().as_millis() as u64, "served");
    metrics::histogram!("exnav_rpc_seconds", "method" => method, "code" => code)
        .record(start.elapsed());
    response.headers_mut().extend(
        HeaderValue::try_from(request_id)
            .ok()
            .map(|id| (http::HeaderName::from_static("x-request-id"), id)),
    );
    response
}
