//! Puts the services together, and serves them with the page on one port.

mod auth;
mod bridge;
mod frames;
mod listen;
mod observe;
mod page;
mod probes;
mod upkeep;

pub use listen::{Listening, Server};
pub use upkeep::BLOB_GRACE;

use crate::channel::{Channel, RemoteWorker};
use crate::options::Setup;
use anyhow::Result;
use clap::Args;
use exnav_embedder::{Corpora, Ingester, Roots, Worker};
use exnav_explorer::Explorer;
use exnav_proto::corpus_service_server::CorpusServiceServer;
use exnav_proto::embedding_service_server::{EmbeddingService, EmbeddingServiceServer};
use exnav_proto::exploration_service_server::ExplorationServiceServer;
use exnav_store::Store;
use exnav_wire::MESSAGE_BYTES;
use std::sync::Arc;
use std::time::Duration;
use tonic::service::Routes;

#[derive(Args, Clone)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Memory for sessions, in MiB; the least recently used are dropped, and rebuilt from their logs on demand
    #[arg(long, env = "EXNAV_SESSION_MEMORY", default_value_t = Self::default().session_memory, value_name = "MIB")]
    session_memory: u32,
    /// Calls in progress beyond which more are refused at once with `RESOURCE_EXHAUSTED`
    #[arg(long, env = "EXNAV_MAX_CALLS", default_value_t = Self::default().max_calls, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    max_calls: u16,
    /// Seconds after which a silent worker's task goes to another
    #[arg(long, env = "EXNAV_LEASE_SECONDS", default_value_t = Self::default().lease_seconds, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    lease_seconds: u16,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            session_memory: 1024,
            max_calls: 256,
            lease_seconds: 12,
        }
    }
}

#[derive(Clone)]
pub struct Services {
    pub store: Store,
    pub ingester: Ingester,
    /// Missing if the workers are elsewhere.
    pub worker: Option<Worker>,
    explorer: Explorer,
    embedder: Arc<dyn EmbeddingService>,
    health: tonic_health::server::HealthReporter,
    max_calls: usize,
}

impl Services {
    pub async fn new(
        setup: &Setup,
        roots: Roots,
        remote_worker: Option<Channel>,
        limits: &Limits,
    ) -> Result<Self> {
        let store = setup.store().await?;
        let work_waiting = Arc::<tokio::sync::Notify>::default();
        let (worker, embedder): (_, Arc<dyn EmbeddingService>) = match remote_worker {
            Some(channel) => (None, Arc::new(RemoteWorker(channel))),
            None => {
                let encoders = setup.encoders()?;
                let lease = Duration::from_secs(limits.lease_seconds.into());
                let worker = Worker {
                    store: store.clone(),
                    encoders,
                    lease,
                    work_waiting: work_waiting.clone(),
                };
                (Some(worker.clone()), Arc::new(worker))
            }
        };
        let encoders = worker.as_ref().map(|worker| worker.encoders.clone());
        Ok(Self {
            ingester: Ingester {
                store: store.clone(),
                models: setup.models(),
                roots,
                encoders,
                work_waiting,
            },
            explorer: Explorer::new(
                store.clone(),
                embedder.clone(),
                u64::from(limits.session_memory) << 20,
            ),
            health: tonic_health::server::HealthReporter::new(),
            max_calls: limits.max_calls.into(),
            store,
            worker,
            embedder,
        })
    }

    pub fn routes(&self, explores: bool) -> Result<axum::Router> {
        let reflection = || {
            let contract = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(exnav_proto::DESCRIPTORS);
            contract.register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let health = tonic_health::server::HealthService::from_health_reporter(self.health.clone());
        let mut routes = Routes::new(tonic_health::pb::health_server::HealthServer::new(health))
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .add_service(
                CorpusServiceServer::new(Corpora(self.ingester.clone()))
                    .max_decoding_message_size(MESSAGE_BYTES),
            )
            .add_service(
                EmbeddingServiceServer::from_arc(Arc::new(Shared(self.embedder.clone())))
                    .max_decoding_message_size(MESSAGE_BYTES),
            );
        if explores {
            routes = routes.add_service(
                ExplorationServiceServer::new(self.explorer.clone())
                    .max_decoding_message_size(MESSAGE_BYTES),
            );
        }
        Ok(routes.prepare().into_axum_router())
    }
}

/// A generated server cannot hold a trait object itself.
struct Shared(Arc<dyn EmbeddingService>);

#[tonic::async_trait]
impl EmbeddingService for Shared {
    async fn embed(
        &self,
        request: tonic::Request<exnav_proto::EmbedRequest>,
    ) -> tonic::Result<tonic::Response<exnav_proto::EmbedResponse>> {
        self.0.embed(request).await
    }
}
