//! The page's files, and the checks that keep other sites from using a browser against the server.

use crate::bridge::failure;
use axum::Router;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::get;
use http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS,
};
use http::uri::Authority;
use tonic::Status;

const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

/// A path, a media type and the content.
pub type PageFile = (&'static str, &'static str, &'static str);

pub fn routes(files: &[PageFile]) -> Router {
    files
        .iter()
        .fold(Router::new(), |router, &(path, kind, content)| {
            let headers = [
                (CONTENT_TYPE, kind),
                (CONTENT_SECURITY_POLICY, POLICY),
                (X_CONTENT_TYPE_OPTIONS, "nosniff"),
                (CACHE_CONTROL, "no-cache"),
            ];
            router.route(path, get((headers, content)))
        })
}

fn is_local(host: &str) -> bool {
    let address = |host: &str| host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host.parse::<Authority>().is_ok_and(|authority| {
        authority.host().eq_ignore_ascii_case("localhost")
            || address(authority.host()).is_ok_and(|address| address.is_loopback())
    })
}

pub async fn same_origin(
    State(only_localhost): State<bool>,
    request: Request,
    next: Next,
) -> Response {
    match refusal(&request, only_localhost) {
        Some(reason) => failure(&Status::permission_denied(reason)),
        None => next.run(request).await,
    }
}

fn refusal(request: &Request, only_localhost: bool) -> Option<&'static str> {
    let header = |name| {
        request
            .headers()
            .get(name)
            .map(|value| value.to_str().unwrap_or("?"))
    };
    let host = header(HOST)
        .or(request.uri().authority().map(Authority::as_str))
        .unwrap_or_default();
    // No browser speaks HTTP/2 without TLS, and other clients may use any name.
    if only_localhost && request.version() != http::Version::HTTP_2 && !is_local(host) {
        return Some("this server answers only to localhost");
    }
    let is_foreign = |origin: &str| {
        origin
            .split_once("://")
            .is_none_or(|(_, origin)| !origin.eq_ignore_ascii_case(host))
    };
    header(ORIGIN)
        .is_some_and(is_foreign)
        .then_some("requests from another origin are refused")
}
