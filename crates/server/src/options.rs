//! The flags that say how to serve.

use crate::Credentials;
use clap::Args;
use std::path::PathBuf;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Security and operation")]
pub struct Listening {
    /// A bearer token that may do everything. It is also sent to `--worker-url`
    #[arg(long, env = "EXNAV_TOKEN", hide_env_values = true)]
    pub(crate) token: Option<String>,
    /// A TOML file of tokens with names, roles and corpora. Changes to it count within a second
    #[arg(long, env = "EXNAV_TOKENS_FILE", value_name = "FILE")]
    pub(crate) tokens_file: Option<PathBuf>,
    /// A PEM certificate chain to serve TLS with. It is also shown to `--worker-url`
    #[arg(
        long,
        env = "EXNAV_TLS_CERT",
        requires = "tls_key",
        value_name = "FILE"
    )]
    pub(crate) tls_cert: Option<PathBuf>,
    /// That certificate's PEM key
    #[arg(
        long,
        env = "EXNAV_TLS_KEY",
        requires = "tls_cert",
        value_name = "FILE"
    )]
    pub(crate) tls_key: Option<PathBuf>,
    /// A PEM authority that must have signed every client's certificate (mutual TLS)
    #[arg(
        long,
        env = "EXNAV_TLS_CLIENT_CA",
        requires = "tls_cert",
        value_name = "FILE"
    )]
    pub(crate) tls_client_ca: Option<PathBuf>,
    /// Listen beyond loopback with neither tokens nor TLS, where a mesh authenticates callers and protects the path
    #[arg(long, env = "EXNAV_ALLOW_UNAUTHENTICATED", value_parser = clap::builder::BoolishValueParser::new())]
    pub(crate) allow_unauthenticated: bool,
    /// Listen beyond loopback without TLS, where a mesh, a proxy or a private network protects the path
    #[arg(long, env = "EXNAV_ALLOW_PLAINTEXT", value_parser = clap::builder::BoolishValueParser::new())]
    pub(crate) allow_plaintext: bool,
    /// Seconds after which a client is asked to connect anew, so that calls spread to new replicas; 0 for never
    #[arg(
        long,
        env = "EXNAV_CONNECTION_SECONDS",
        default_value_t = 60,
        value_name = "N"
    )]
    pub(crate) connection_seconds: u32,
    /// Where to serve `/metrics`, `/healthz` and `/readyz`, over plain HTTP and to anyone
    #[arg(long, env = "EXNAV_METRICS_LISTEN", value_name = "ADDRESS")]
    pub(crate) metrics_listen: Option<String>,
    /// Seconds to go on serving after SIGTERM while reporting not ready, so that load balancers can move on
    #[arg(
        long,
        env = "EXNAV_DRAIN_SECONDS",
        default_value_t = 0,
        value_name = "N"
    )]
    pub(crate) drain_seconds: u16,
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
