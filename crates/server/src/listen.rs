//! Listens, securely by default, and drains on a signal.

use crate::probes::{self, Readiness};
use crate::{Listening, PageFile, auth, bridge, observe, page, read};
use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state};
use exnav_store::Store;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, ServerTlsConfig};
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::HealthService;

/// How long calls in progress get to finish.
const DRAIN_LIMIT: Duration = Duration::from_secs(15);
const KEEP_ALIVE: Duration = Duration::from_secs(60);

/// What a server serves.
pub struct App {
    pub rpcs: Routes,
    /// Empty if there is no page.
    pub page: &'static [PageFile],
    pub store: Store,
    pub max_calls: usize,
}

/// A server that has its port.
pub struct Server {
    listener: TcpListener,
    pub address: SocketAddr,
    tokens: Vec<auth::Token>,
    options: Listening,
}

async fn bind(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))
}

impl Server {
    pub async fn bind(address: &str, options: Listening) -> Result<Self> {
        let tokens = auth::tokens(options.token.as_deref(), options.tokens_file.as_deref())?;
        let mut resolved = tokio::net::lookup_host(address)
            .await
            .with_context(|| format!("{address:?} is not a host and a port"))?;
        ensure!(
            !tokens.is_empty()
                || options.tls_client_ca.is_some()
                || options.allow_unauthenticated
                || resolved.all(|one| one.ip().is_loopback()),
            "listening on {address} would let in anyone who can reach it. Set a token, as in EXNAV_TOKEN=$(openssl rand -hex 32), \
             or --tls-client-ca for mutual TLS; behind a mesh that authenticates, pass --allow-unauthenticated"
        );
        let listener = bind(address).await?;
        Ok(Self {
            address: listener.local_addr()?,
            listener,
            tokens,
            options,
        })
    }

    /// Serves until SIGTERM or SIGINT. `work` runs meanwhile, and should end soon after its token is cancelled.
    pub async fn run<F>(self, app: App, work: impl FnOnce(CancellationToken) -> F) -> Result<()>
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let signal = signal()?;
        let readiness = Readiness::new(app.store.clone());
        self.serve_probes(&readiness).await?;
        readiness.watch().await?;

        let drain_seconds = self.options.drain_seconds;
        let stop = CancellationToken::new();
        let working = tokio::spawn(work(stop.clone()));
        let finish = async {
            self.serve(app, &readiness, &stop).await?;
            Ok(working.await?)
        };
        let drain = async {
            signal.await;
            tracing::info!("draining");
            readiness.drain().await;
            tokio::time::sleep(Duration::from_secs(drain_seconds.into())).await;
            stop.cancel();
            tokio::time::sleep(DRAIN_LIMIT).await;
        };
        tokio::select! { outcome = finish => outcome, () = drain => Ok(()) }
    }

    async fn serve_probes(&self, readiness: &Arc<Readiness>) -> Result<()> {
        if let Some(address) = &self.options.metrics_listen {
            let routes = probes::routes(readiness.clone())?;
            let listener = bind(address).await?;
            tracing::info!(address = %listener.local_addr()?, "serving metrics");
            tokio::spawn(axum::serve(listener, routes).into_future());
        }
        Ok(())
    }

    async fn serve(
        mut self,
        app: App,
        readiness: &Readiness,
        stop: &CancellationToken,
    ) -> Result<()> {
        let routes = self.routes(app, readiness)?;
        let mut server = tonic::transport::Server::builder()
            .accept_http1(true)
            .http2_keepalive_interval(Some(KEEP_ALIVE));
        if let Some(identity) = self.options.credentials(None).identity()? {
            let authority = self
                .options
                .tls_client_ca
                .as_deref()
                .map(read)
                .transpose()?
                .map(Certificate::from_pem);
            server = server.tls_config(authority.into_iter().fold(
                ServerTlsConfig::new().identity(identity),
                ServerTlsConfig::client_ca_root,
            ))?;
        }
        tracing::info!(address = %self.address, "listening");
        let connections = TcpIncoming::from(self.listener).with_nodelay(Some(true));
        Ok(server
            .serve_with_incoming_shutdown(routes, connections, stop.cancelled())
            .await?)
    }

    /// A call passes the layers from the last to the first.
    fn routes(&mut self, app: App, readiness: &Readiness) -> Result<Router> {
        let guard = auth::Guard {
            tokens: std::mem::take(&mut self.tokens),
            store: app.store,
        };
        let rpcs = with_standard_services(app.rpcs, readiness)?
            .layer(from_fn_with_state(Arc::new(guard), auth::authorise))
            .layer(from_fn_with_state(
                Arc::new(Semaphore::new(app.max_calls)),
                observe::observe,
            ))
            .layer(from_fn(bridge::json_to_grpc));
        let routes = page::routes(app.page).fallback_service(rpcs);
        Ok(routes.layer(from_fn_with_state(
            self.address.ip().is_loopback(),
            page::same_origin,
        )))
    }
}

/// Adds health and both versions of reflection.
fn with_standard_services(rpcs: Routes, readiness: &Readiness) -> Result<Router> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(exnav_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let health = HealthService::from_health_reporter(readiness.health.clone());
    let routes = rpcs
        .add_service(HealthServer::new(health))
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    Ok(routes.prepare().into_axum_router())
}

fn signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}
