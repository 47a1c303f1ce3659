//! Listens, securely by default, and drains on a signal.

use super::probes::{self, Readiness};
use super::{Services, auth, bridge, observe, page};
use crate::channel::Credentials;
use crate::client::read;
use anyhow::{Context, Result, ensure};
use axum::middleware::{from_fn, from_fn_with_state};
use clap::Args;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, ServerTlsConfig};

/// How long calls in progress get to finish.
const DRAIN_LIMIT: Duration = Duration::from_secs(15);

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Security and operation")]
pub struct Listening {
    /// A bearer token that may do everything. It is also sent to `--worker-url`
    #[arg(long, env = "EXNAV_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// A TOML file of tokens with roles and corpora
    #[arg(long, env = "EXNAV_TOKENS_FILE", value_name = "FILE")]
    tokens_file: Option<PathBuf>,
    /// A PEM certificate chain to serve TLS with. It is also shown to `--worker-url`
    #[arg(
        long,
        env = "EXNAV_TLS_CERT",
        requires = "tls_key",
        value_name = "FILE"
    )]
    tls_cert: Option<PathBuf>,
    /// That certificate's PEM key
    #[arg(
        long,
        env = "EXNAV_TLS_KEY",
        requires = "tls_cert",
        value_name = "FILE"
    )]
    tls_key: Option<PathBuf>,
    /// A PEM authority that must have signed every client's certificate (mutual TLS)
    #[arg(
        long,
        env = "EXNAV_TLS_CLIENT_CA",
        requires = "tls_cert",
        value_name = "FILE"
    )]
    tls_client_ca: Option<PathBuf>,
    /// Listen beyond loopback with neither tokens nor mutual TLS, where a mesh authenticates callers
    #[arg(long, env = "EXNAV_ALLOW_UNAUTHENTICATED", value_parser = clap::builder::BoolishValueParser::new())]
    allow_unauthenticated: bool,
    /// Where to serve `/metrics`, `/healthz` and `/readyz`, over plain HTTP and to anyone
    #[arg(long, env = "EXNAV_METRICS_LISTEN", value_name = "ADDRESS")]
    metrics_listen: Option<String>,
    /// Seconds to go on serving after SIGTERM while reporting not ready, so that load balancers can move on
    #[arg(
        long,
        env = "EXNAV_DRAIN_SECONDS",
        default_value_t = 0,
        value_name = "N"
    )]
    drain_seconds: u16,
}

impl Listening {
    pub fn credentials(&self, tls_ca: Option<PathBuf>) -> Credentials {
        Credentials {
            token: self.token.clone(),
            tls_ca,
            tls_cert: self.tls_cert.clone(),
            tls_key: self.tls_key.clone(),
        }
    }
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

    /// Serves until SIGTERM or SIGINT. A worker among the services works meanwhile.
    pub async fn run(self, services: Services, explores: bool) -> Result<()> {
        let Self {
            listener,
            address,
            tokens,
            options,
        } = self;
        let readiness = Arc::<Readiness>::default();
        let stop = CancellationToken::new();
        let signal = signal()?;
        if let Some(address) = &options.metrics_listen {
            let routes = probes::routes(probes::start_metrics()?, readiness.clone());
            let listener = bind(address).await?;
            tracing::info!(address = %listener.local_addr()?, "serving metrics");
            tokio::spawn(axum::serve(listener, routes).into_future());
        }
        services.check(&readiness).await?;
        services.start_upkeep(readiness.clone(), explores);
        let rpcs = services
            .routes(explores)?
            .layer(from_fn_with_state(
                Arc::new(auth::Guard {
                    tokens,
                    store: services.store.clone(),
                }),
                auth::authorise,
            ))
            .layer(from_fn_with_state(
                Arc::new(Semaphore::new(services.max_calls)),
                observe::observe,
            ))
            .layer(from_fn(bridge::json_to_grpc));
        let routes = if explores {
            page::routes().fallback_service(rpcs)
        } else {
            rpcs
        };
        let routes = routes.layer(from_fn_with_state(
            address.ip().is_loopback(),
            page::same_origin,
        ));

        let mut server = tonic::transport::Server::builder()
            .accept_http1(true)
            .http2_keepalive_interval(Some(Duration::from_secs(60)));
        if let Some(identity) = options.credentials(None).identity()? {
            let authority = options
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
        tracing::info!(%address, "listening");
        let serving = server.serve_with_incoming_shutdown(
            routes,
            TcpIncoming::from(listener).with_nodelay(Some(true)),
            stop.cancelled(),
        );
        let working = services
            .worker
            .clone()
            .zip(Some(stop.clone()))
            .map(|(worker, stop)| tokio::spawn(async move { worker.run(None, stop).await }));
        let drain = async {
            signal.await;
            tracing::info!("draining");
            readiness.draining.store(true, Ordering::Relaxed);
            tokio::time::sleep(Duration::from_secs(options.drain_seconds.into())).await;
            stop.cancel();
            tokio::time::sleep(DRAIN_LIMIT).await;
        };
        let finish = async {
            serving.await?;
            futures::future::join_all(working).await;
            anyhow::Ok(())
        };
        tokio::select! { outcome = finish => outcome, () = drain => Ok(()) }
    }
}

fn signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}
