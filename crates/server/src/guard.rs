//! The layers that decide who may make which call, by the rules in `access.rs`.

use crate::access::{Resource, Role, access_to};
use crate::contract;
use crate::frames::Frames;
use crate::tokens::Tokens;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use exnav_store::Store;
use exnav_wire::{Caller, MESSAGE_BYTES, required};
use futures::StreamExt;
use prost_reflect::{DynamicMessage, MethodDescriptor};
use std::sync::Arc;
use tonic::Status;

/// Looks only at the headers, so that a stranger's message is never read.
pub(crate) async fn check_token(
    State(tokens): State<Tokens>,
    request: Request,
    next: Next,
) -> Response {
    proceed(identify(tokens, request), next).await
}

/// Keeps a token that is limited to some corpora to those.
pub(crate) async fn check_corpus(
    State(store): State<Store>,
    request: Request,
    next: Next,
) -> Response {
    proceed(confine(&store, request).await, next).await
}

async fn proceed(admitted: Result<Request, Status>, next: Next) -> Response {
    match admitted {
        Ok(request) => next.run(request).await,
        Err(status) => status.into_http(),
    }
}

fn unauthenticated() -> Status {
    Status::unauthenticated("send a valid token as `authorization: Bearer TOKEN`")
}

fn bearer_secret(request: &Request) -> Option<&str> {
    let header = request.headers().get(http::header::AUTHORIZATION)?;
    let (scheme, secret) = header.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

fn rule(method: &MethodDescriptor) -> Result<(Role, Resource), Status> {
    access_to(method).ok_or_else(|| Status::permission_denied("no token may make this call"))
}

fn identify(tokens: Tokens, mut request: Request) -> Result<Request, Status> {
    // Probes cannot carry a token, and learn nothing but whether the server is up.
    if request.uri().path().starts_with("/grpc.health.v1.Health/") {
        return Ok(request);
    }
    let secret = bearer_secret(&request)
        .ok_or_else(unauthenticated)?
        .to_owned();
    let caller = tokens.caller(&secret).ok_or_else(unauthenticated)?;
    let Some(method) = contract::method(request.uri().path()) else {
        return Ok(request);
    };
    if rule(&method)?.0 == Role::Manage && !caller.manages {
        return Err(Status::permission_denied(format!(
            "{} needs a token with the role manage",
            method.name()
        )));
    }
    request.extensions_mut().insert(caller.clone());
    if method.is_client_streaming() {
        request = request.map(|body| {
            until_revoked(body, move || {
                tokens.caller(&secret).is_some_and(|now| now == caller)
            })
        });
    }
    Ok(request)
}

/// A stream may stay open for days, and must not outlast its token.
fn until_revoked(body: Body, is_valid: impl Fn() -> bool + Send + 'static) -> Body {
    Body::from_stream(body.into_data_stream().map(move |chunk| match is_valid() {
        true => chunk.map_err(|error| Status::from_error(error.into())),
        false => Err(unauthenticated()),
    }))
}

async fn confine(store: &Store, request: Request) -> Result<Request, Status> {
    let limited = request
        .extensions()
        .get::<Arc<Caller>>()
        .filter(|caller| caller.corpora.is_some())
        .cloned();
    let (Some(caller), Some(method)) = (limited, contract::method(request.uri().path())) else {
        return Ok(request);
    };
    let (_, resource) = rule(&method)?;
    let Some(field) = resource.field() else {
        return Ok(request);
    };

    let (parts, body) = request.into_parts();
    let mut frames = Frames::new(body);
    let message = DynamicMessage::decode(method.input(), &*frames.peek(MESSAGE_BYTES).await?)
        .map_err(|error| Status::invalid_argument(error.to_string()))?;
    let id = message.get_field_by_name(field);
    let id = id.as_ref().and_then(|id| id.as_str()).unwrap_or_default();
    let is_open_list = resource == Resource::ListOrCorpus && id.is_empty();
    if !is_open_list && !caller.may_see(&corpus_of(store, resource, required(field, id)?).await?) {
        return Err(Status::permission_denied(
            "this token is limited to other corpora",
        ));
    }
    Ok(Request::from_parts(parts, frames.into_body()))
}

async fn corpus_of(store: &Store, resource: Resource, id: &str) -> exnav_wire::Result<String> {
    Ok(match resource {
        Resource::Session => store.corpus_of_session(id).await?,
        Resource::Job => store.job(id).await?.corpus_id,
        Resource::Corpus | Resource::List | Resource::ListOrCorpus => id.into(),
    })
}
