//! Listens, securely by default, and drains on a signal.

use crate::admission::{self, Slots};
use crate::probes::{self, Readiness};
use crate::tls::Tls;
use crate::tokens::Tokens;
use crate::{Listening, PageFile, bridge, guard, observe, page};
use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state};
use exnav_store::Store;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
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
    tokens: Option<Tokens>,
    tls: Option<Tls>,
    options: Listening,
}

async fn bind(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))
}

impl Server {
    pub async fn bind(address: &str, options: Listening) -> Result<Self> {
        let tokens = Tokens::new(options.token.as_deref(), options.tokens_file.as_deref())?;
        let tls = match options.tls_cert.clone().zip(options.tls_key.clone()) {
            Some((certificate, key)) => {
                Some(Tls::new(certificate, key, options.tls_client_ca.clone())?)
            }
            None => None,
        };
        let mut resolved = tokio::net::lookup_host(address)
            .await
            .with_context(|| format!("{address:?} is not a host and a port"))?;
        if !resolved.all(|one| one.ip().is_loopback()) && !options.allow_unauthenticated {
            ensure!(
                tokens.is_some() || options.tls_client_ca.is_some(),
                "listening on {address} would let in anyone who can reach it. Set a token, as in \
             EXNAV_TOKEN=$(openssl rand -hex 32), or --tls-client-ca for mutual TLS; behind a mesh that \
             authenticates, pass --allow-unauthenticated"
            );
            ensure!(
                tls.is_some() || options.allow_plaintext,
                "listening on {address} would send tokens and content in the clear. Pass --tls-cert and --tls-key, or \
             --allow-plaintext if a mesh, a proxy or a private network protects the path"
            );
        }
        let listener = bind(address).await?;
        Ok(Self {
            address: listener.local_addr()?,
            listener,
            tokens,
            tls,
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

    async fn serve(self, app: App, readiness: &Readiness, stop: &CancellationToken) -> Result<()> {
        let routes = self.routes(app, readiness)?;
        let mut server = tonic::transport::Server::builder()
            .accept_http1(true)
            .http2_keepalive_interval(Some(KEEP_ALIVE));

        if self.options.connection_seconds > 0 {
            // A connection stays with one pod for its life, so new pods get calls only as connections are made anew.
            server = server
                .max_connection_age(Duration::from_secs(self.options.connection_seconds.into()));
        }
        tracing::info!(address = %self.address, "listening");
        let connections = TcpIncoming::from(self.listener).with_nodelay(Some(true));
        match self.tls {
            Some(tls) => {
                server
                    .serve_with_incoming_shutdown(routes, tls.accept(connections), stop.cancelled())
                    .await?
            }
            None => {
                server
                    .serve_with_incoming_shutdown(routes, connections, stop.cancelled())
                    .await?
            }
        }
        Ok(())
    }

    /// A call passes the layers from the last to the first.
    fn routes(&self, app: App, readiness: &Readiness) -> Result<Router> {
        let mut rpcs = with_standard_services(app.rpcs, readiness)?
            .layer(from_fn_with_state(app.store, guard::check_corpus))
            .layer(from_fn_with_state(
                Arc::new(Slots::new(app.max_calls)),
                admission::admit,
            ));
        if let Some(tokens) = self.tokens.clone() {
            tokens.follow_changes();
            rpcs = rpcs.layer(from_fn_with_state(tokens, guard::check_token));
        }
        let rpcs = rpcs
            .layer(from_fn(observe::observe))
            .layer(from_fn(bridge::json_to_grpc));
        // With TLS, the certificate already rules out a name that has been rebound to this machine.
        let only_localhost = self.address.ip().is_loopback() && self.tls.is_none();
        let routes = page::routes(app.page).fallback_service(rpcs);
        Ok(routes.layer(from_fn_with_state(only_localhost, page::same_origin)))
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
        .add_service(HealthServer::new(health).accept_compressed(Gzip))
        .add_service(reflection().build_v1()?.accept_compressed(Gzip))
        .add_service(reflection().build_v1alpha()?.accept_compressed(Gzip));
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
