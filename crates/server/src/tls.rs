//! Serves TLS. tonic's own offers only HTTP/2, which shuts out most JSON clients.

use crate::files::Watched;
use anyhow::{Context, Result};
use futures::{Stream, StreamExt};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};
use tokio_rustls::server::TlsStream;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::server::TcpIncoming;

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
/// Accepting fails again at once while the process is out of file handles.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);

/// A server's certificate, which is read again when it is renewed.
pub(crate) struct Tls(Arc<Watched<ServerConfig>>);

impl Tls {
    /// With `client_authority`, every client needs a certificate that it signed.
    pub fn new(
        certificate: PathBuf,
        key: PathBuf,
        client_authority: Option<PathBuf>,
    ) -> Result<Self> {
        let paths = [certificate, key]
            .into_iter()
            .chain(client_authority)
            .collect();
        Watched::new(paths, |files| {
            config(&files[0], &files[1], files.get(2).map(Vec::as_slice))
        })
        .map(Self)
    }

    /// Each handshake has a task of its own, so that a slow client holds up no other.
    pub fn accept(
        self,
        mut connections: TcpIncoming,
    ) -> impl Stream<Item = std::io::Result<TlsStream<TcpStream>>> {
        self.0.follow_changes();
        let (sender, receiver) = mpsc::channel(1);
        tokio::spawn(async move {
            loop {
                let connection = tokio::select! { connection = connections.next() => connection, () = sender.closed() => return };
                let Some(Ok(connection)) = connection else {
                    tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                    continue;
                };
                let handshake = TlsAcceptor::from(self.0.current()).accept(connection);
                let sender = sender.clone();
                tokio::spawn(async move {
                    match tokio::time::timeout(HANDSHAKE_LIMIT, handshake).await {
                        Ok(Ok(secured)) => _ = sender.send(Ok(secured)).await,
                        Ok(Err(error)) => tracing::debug!(%error, "a handshake failed"),
                        Err(_) => tracing::debug!("a handshake took too long"),
                    }
                });
            }
        });
        ReceiverStream::new(receiver)
    }
}

fn config(certificate: &[u8], key: &[u8], client_authority: Option<&[u8]>) -> Result<ServerConfig> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let builder = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?;
    let builder = match client_authority {
        None => builder.with_no_client_auth(),
        Some(pem) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
            let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider)
                .build()
                .context("--tls-client-ca holds no PEM certificate")?;
            builder.with_client_cert_verifier(verifier)
        }
    };
    let chain = CertificateDer::pem_slice_iter(certificate)
        .collect::<Result<_, _>>()
        .context("--tls-cert is not PEM")?;
    let key = PrivateKeyDer::from_pem_slice(key).context("--tls-key holds no PEM key")?;
    let mut config = builder
        .with_single_cert(chain, key)
        .context("--tls-cert and --tls-key do not make a pair")?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(config)
}
