//! Commands call the same RPCs as everyone, on a server or on services inside this process.

use crate::options::Setup;
use crate::server::Services;
use anyhow::{Context, Result};
use clap::Args;
use exnav_embedder::Roots;
use exnav_proto::corpus_service_client::CorpusServiceClient;
use exnav_proto::embedding_service_client::EmbeddingServiceClient;
use exnav_proto::embedding_service_server::EmbeddingService;
use exnav_proto::exploration_service_client::ExplorationServiceClient;
use exnav_proto::{EmbedRequest, EmbedResponse};
use exnav_wire::MESSAGE_BYTES;
use http::HeaderValue;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tonic::body::Body;
use tonic::service::Routes;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};
use tonic::{Request, Response, Status};
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

pub type Channel = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;

#[derive(Args, Clone)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// A running server, such as `127.0.0.1:50051` or `https://exnav.example`, instead of the store itself
    #[arg(long, global = true, env = "EXNAV_SERVER", value_name = "ADDRESS")]
    pub server: Option<String>,
    #[command(flatten)]
    credentials: Credentials,
}

#[derive(Args, Clone, Default)]
pub struct Credentials {
    /// The server's bearer token
    #[arg(long, global = true, env = "EXNAV_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// A PEM file of the authority that signed the server's certificate, if the system does not trust it
    #[arg(long, global = true, env = "EXNAV_TLS_CA", value_name = "FILE")]
    pub tls_ca: Option<PathBuf>,
    /// A PEM certificate, for a server that asks for one
    #[arg(long, global = true, env = "EXNAV_TLS_CERT", requires = "tls_key", value_name = "FILE")]
    pub tls_cert: Option<PathBuf>,
    /// That certificate's PEM key
    #[arg(long, global = true, env = "EXNAV_TLS_KEY", requires = "tls_cert", value_name = "FILE")]
    pub tls_key: Option<PathBuf>,
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

impl Credentials {
    pub fn identity(&self) -> Result<Option<Identity>> {
        let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) else { return Ok(None) };
        Ok(Some(Identity::from_pem(read(certificate)?, read(key)?)))
    }

    /// Connects on first use, and again whenever the connection is lost.
    pub fn channel(&self, address: &str) -> Result<Channel> {
        let scheme = if address.contains("://") {
            ""
        } else if self.tls_ca.is_some() {
            "https://"
        } else {
            "http://"
        };
        let endpoint = Endpoint::from_shared(format!("{scheme}{address}"))
            .with_context(|| format!("{address:?} is not an address"))?;
        let mut endpoint =
            endpoint.connect_timeout(Duration::from_secs(5)).http2_keep_alive_interval(Duration::from_secs(30));
        if endpoint.uri().scheme_str() == Some("https") {
            let tls = match &self.tls_ca {
                Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?)),
                None => ClientTlsConfig::new().with_native_roots(),
            };
            endpoint = endpoint.tls_config(self.identity()?.into_iter().fold(tls, ClientTlsConfig::identity))?;
        }
        let bearer =
            self.token.as_ref().map(|token| HeaderValue::try_from(format!("Bearer {}", token.trim()))).transpose()?;
        let authorise = move |mut request: http::Request<Body>| {
            request.headers_mut().extend(bearer.clone().map(|bearer| (http::header::AUTHORIZATION, bearer)));
            request
        };
        let address = address.to_owned();
        let unreachable = move |error| {
            Status::unavailable(format!("cannot reach {address}: {:#}", anyhow::Error::new(error).root_cause()))
        };
        Ok(BoxCloneSyncService::new(endpoint.connect_lazy().map_request(authorise).map_err(unreachable)))
    }
}

#[derive(Clone)]
pub struct Client {
    pub corpora: CorpusServiceClient<Channel>,
    pub explorer: ExplorationServiceClient<Channel>,
    /// The services, if they are in this process.
    pub local: Option<Services>,
}

impl Client {
    pub async fn new(setup: &Setup, connection: &Connection) -> Result<Self> {
        match &connection.server {
            Some(address) => Ok(Self::over(connection.credentials.channel(address)?, None)),
            None => Self::local(setup).await,
        }
    }

    pub async fn local(setup: &Setup) -> Result<Self> {
        let services = Services::new(setup, Roots::Anywhere, None, &Default::default()).await?;
        let routes = Routes::from(services.routes(true)?);
        let routes = ServiceExt::<http::Request<Body>>::map_err(routes, |never| match never {});
        Ok(Self::over(BoxCloneSyncService::new(routes), Some(services)))
    }

    fn over(channel: Channel, local: Option<Services>) -> Self {
        let corpora = CorpusServiceClient::new(channel.clone()).max_decoding_message_size(MESSAGE_BYTES);
        Self {
            corpora,
            explorer: ExplorationServiceClient::new(channel).max_decoding_message_size(MESSAGE_BYTES),
            local,
        }
    }
}

/// A worker elsewhere, in the place of one in this process.
pub struct RemoteWorker(pub Channel);

#[tonic::async_trait]
impl EmbeddingService for RemoteWorker {
    async fn embed(&self, request: Request<EmbedRequest>) -> Result<Response<EmbedResponse>, Status> {
        let mut client = EmbeddingServiceClient::new(self.0.clone()).max_decoding_message_size(MESSAGE_BYTES);
        client.embed(request.into_inner()).await.map(|response| Response::new(response.into_inner()))
    }
}

/// A status for someone at a terminal, who typed no field called `path` or `corpus_id`.
pub fn explain(status: &Status) -> String {
    let fields = [
        "path: ",
        "corpus_id: ",
        "session_id: ",
        "job_id: ",
        "item_id: ",
        "query.item_id: ",
        "query.content: ",
        "options.",
    ];
    fields.iter().find_map(|field| status.message().strip_prefix(field)).unwrap_or(status.message()).into()
}

/// Every page of a list: `fetch` takes a page's token, and gives its entries and the next page's.
pub async fn all_pages<T>(mut fetch: impl AsyncFnMut(String) -> Result<(Vec<T>, String)>) -> Result<Vec<T>> {
    let (mut all, mut token) = fetch(String::new()).await?;
    while !token.is_empty() {
        let page;
        (page, token) = fetch(token).await?;
        all.extend(page);
    }
    Ok(all)
}
