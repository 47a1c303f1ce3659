//! The one layer that decides who may make which call.

use crate::frames::Frames;
use anyhow::{Context, Result, ensure};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use exnav_store::{Error as StoreError, Store};
use exnav_wire::{MESSAGE_BYTES, Visible};
use prost_reflect::{DynamicMessage, MethodDescriptor};
use serde::Deserialize;
use std::path::Path;
use std::sync::Arc;
use subtle::ConstantTimeEq;
use tonic::Status;

const SHORTEST_SECRET: usize = 16;
/// What the `explore` role may call on `CorpusService`. Any other method, a new one too, needs `manage`.
const READ_ONLY: [&str; 7] = [
    "GetCorpus",
    "ListCorpora",
    "GetJob",
    "ListJobs",
    "WatchJob",
    "GetItem",
    "GetThumbnail",
];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    Explore,
    Manage,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    secret: String,
    role: Role,
    corpora: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TokensFile {
    token: Vec<Token>,
}

pub fn tokens(master: Option<&str>, file: Option<&Path>) -> Result<Vec<Token>> {
    let mut tokens = Vec::from_iter(master.map(|secret| Token {
        secret: secret.trim().into(),
        role: Role::Manage,
        corpora: None,
    }));
    if let Some(path) = file {
        // The parser's own report would quote the line, secret and all.
        let parsed = toml::from_slice::<TokensFile>(&crate::files::read(path)?)
            .ok()
            .filter(|file| !file.token.is_empty());
        let shape = "[[token]] tables, each with a secret, a role of \"explore\" or \"manage\", and optionally a list of corpora";
        tokens.extend(
            parsed
                .with_context(|| format!("{} must hold {shape}", path.display()))?
                .token,
        );
    }
    let is_sound = |token: &Token| {
        token.secret.len() >= SHORTEST_SECRET
            && token.secret.bytes().all(|byte| byte.is_ascii_graphic())
    };
    ensure!(
        tokens.iter().all(is_sound),
        "a token needs at least {SHORTEST_SECRET} ASCII characters and no spaces; try `openssl rand -hex 32`"
    );
    Ok(tokens)
}

pub struct Guard {
    /// With none, everyone who can connect may do everything.
    pub tokens: Vec<Token>,
    pub store: Store,
}

pub async fn authorise(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    match guard.admit(request).await {
        Ok(request) => next.run(request).await,
        Err(status) => status.into_http(),
    }
}

impl Guard {
    async fn admit(&self, mut request: Request) -> Result<Request, Status> {
        // Probes cannot carry a token, and learn nothing but whether the server is up.
        if self.tokens.is_empty() || request.uri().path().starts_with("/grpc.health.v1.Health/") {
            return Ok(request);
        }
        let header = request
            .headers()
            .get(http::header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        let secret = header
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map_or_default(|(_, secret)| secret.trim());
        let token = self
            .tokens
            .iter()
            .find(|token| token.secret.as_bytes().ct_eq(secret.as_bytes()).into());
        let token = token.ok_or_else(|| {
            Status::unauthenticated("send a valid token as `authorization: Bearer TOKEN`")
        })?;
        let Some(method) = crate::contract::method(request.uri().path()) else {
            return Ok(request);
        };
        if token.role != Role::Manage
            && method.parent_service().name() == "CorpusService"
            && !READ_ONLY.contains(&method.name())
        {
            return Err(Status::permission_denied(format!(
                "{} needs a token with the role manage",
                method.name()
            )));
        }
        let Some(corpora) = &token.corpora else {
            return Ok(request);
        };
        request.extensions_mut().insert(Visible(corpora.clone()));
        let (parts, body) = request.into_parts();
        let mut frames = Frames::new(body);
        match self
            .corpus_named(
                &method,
                frames.peek(MESSAGE_BYTES).await?.unwrap_or_default(),
            )
            .await?
        {
            Some(corpus) if !corpora.contains(&corpus) => Err(Status::permission_denied(
                "this token is limited to other corpora",
            )),
            _ => Ok(Request::from_parts(parts, frames.into_body())),
        }
    }

    /// Every request that concerns one corpus names it, one of its sessions or one of its jobs.
    async fn corpus_named(
        &self,
        method: &MethodDescriptor,
        message: &[u8],
    ) -> Result<Option<String>, Status> {
        let message = DynamicMessage::decode(method.input(), message)
            .map_err(|error| Status::invalid_argument(error.to_string()))?;
        let field = |name| {
            message
                .get_field_by_name(name)?
                .as_str()
                .filter(|id| !id.is_empty())
                .map(String::from)
        };
        let corpus: Result<_, StoreError> = match (field("session_id"), field("job_id")) {
            (Some(session), _) => self
                .store
                .corpus_of_session(exnav_wire::required("session_id", &session)?)
                .await
                .map(Some),
            (_, Some(job)) => self
                .store
                .job(exnav_wire::required("job_id", &job)?)
                .await
                .map(|job| Some(job.corpus_id)),
            _ => Ok(field("corpus_id")),
        };
        Ok(corpus.map_err(exnav_wire::Error::from)?)
    }
}
