//! A connection to another ExNav process, with its token and certificates.

use crate::files::read;
use anyhow::{Context, Result};
use clap::Args;
use http::HeaderValue;
use std::path::PathBuf;
use std::time::Duration;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

pub type Channel = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;

#[derive(Args, Clone, Default)]
pub struct Credentials {
    /// The server's bearer token
    #[arg(long, global = true, env = "EXNAV_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// A PEM file of the authority that signed the server's certificate, if the system does not trust it
    #[arg(long, global = true, env = "EXNAV_TLS_CA", value_name = "FILE")]
    pub tls_ca: Option<PathBuf>,
    /// A PEM certificate, for a server that asks for one
    #[arg(
        long,
        global = true,
        env = "EXNAV_TLS_CERT",
        requires = "tls_key",
        value_name = "FILE"
    )]
    pub tls_cert: Option<PathBuf>,
    /// That certificate's PEM key
    #[arg(
        long,
        global = true,
        env = "EXNAV_TLS_KEY",
        requires = "tls_cert",
        value_name = "FILE"
    )]
    pub tls_key: Option<PathBuf>,
}

impl Credentials {
    fn identity(&self) -> Result<Option<Identity>> {
        let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) else {
            return Ok(None);
        };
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
        let mut endpoint = endpoint
            .connect_timeout(Duration::from_secs(5))
            .http2_keep_alive_interval(Duration::from_secs(30));
        if endpoint.uri().scheme_str() == Some("https") {
            let tls = match &self.tls_ca {
                Some(path) => {
                    ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?))
                }
                None => ClientTlsConfig::new().with_native_roots(),
            };
            endpoint = endpoint.tls_config(
                self.identity()?
                    .into_iter()
                    .fold(tls, ClientTlsConfig::identity),
            )?;
        }
        let bearer = self
            .token
            .as_ref()
            .map(|token| HeaderValue::try_from(format!("Bearer {}", token.trim())))
            .transpose()?;
        let authorise = move |mut request: http::Request<Body>| {
            request.headers_mut().extend(
                bearer
                    .clone()
                    .map(|bearer| (http::header::AUTHORIZATION, bearer)),
            );
            request
        };
        let address = address.to_owned();
        let unreachable = move |error| {
            Status::unavailable(format!(
                "cannot reach {address}: {:#}",
                anyhow::Error::new(error).root_cause()
            ))
        };
        Ok(BoxCloneSyncService::new(
            endpoint
                .connect_lazy()
                .map_request(authorise)
                .map_err(unreachable),
        ))
    }
}
