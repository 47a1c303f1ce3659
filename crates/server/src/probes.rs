//! Metrics, liveness and readiness, for whatever watches the server.

use crate::{CONTRACT, every};
use anyhow::{Context, Result};
use axum::Router;
use axum::routing::get;
use exnav_store::Store;
use http::StatusCode;
use metrics_exporter_prometheus::PrometheusBuilder;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

/// Upper bounds of the timing histograms, in seconds.
const BUCKETS: [f64; 14] = [
    0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0, 600.0,
];
const METRICS_UPKEEP: Duration = Duration::from_secs(5);
const STORE_CHECK_PERIOD: Duration = Duration::from_secs(2);
const STORE_CHECK_PATIENCE: Duration = Duration::from_secs(3);

/// Whether the server should get calls, for `/readyz` and for gRPC's health service.
pub(crate) struct Readiness {
    store: Store,
    store_is_up: AtomicBool,
    is_draining: AtomicBool,
    pub health: HealthReporter,
}

impl Readiness {
    pub fn new(store: Store) -> Arc<Self> {
        Arc::new(Self {
            store,
            store_is_up: false.into(),
            is_draining: false.into(),
            health: HealthReporter::new(),
        })
    }

    /// Fails if the store does not answer now. From then on it is checked in the background.
    pub async fn watch(self: &Arc<Self>) -> Result<()> {
        self.check().await?;
        every(STORE_CHECK_PERIOD, self.clone(), async |readiness| {
            readiness.check().await
        });
        Ok(())
    }

    pub async fn drain(&self) {
        self.is_draining.store(true, Ordering::Relaxed);
        self.report().await;
    }

    fn is_ready(&self) -> bool {
        self.store_is_up.load(Ordering::Relaxed) && !self.is_draining.load(Ordering::Relaxed)
    }

    async fn check(&self) -> Result<()> {
        let depth = self.queue_depth().await;
        self.store_is_up.store(depth.is_ok(), Ordering::Relaxed);
        self.report().await;
        metrics::gauge!("exnav_queue_depth").set(depth? as f64);
        Ok(())
    }

    async fn queue_depth(&self) -> Result<usize> {
        let probe = async {
            self.store.check().await?;
            self.store.queue_depth(None).await
        };
        let answer = tokio::time::timeout(STORE_CHECK_PATIENCE, probe).await;
        Ok(answer.context("the store does not answer")??)
    }

    async fn report(&self) {
        let status = if self.is_ready() {
            ServingStatus::Serving
        } else {
            ServingStatus::NotServing
        };
        let services: Vec<_> = CONTRACT
            .services()
            .map(|service| service.full_name().to_owned())
            .collect();
        // The empty name stands for the whole server.
        for service in services.into_iter().chain([String::new()]) {
            self.health.set_service_status(service, status).await;
        }
    }
}

/// Starts recording metrics, and returns the routes that serve them and the probes.
pub(crate) fn routes(readiness: Arc<Readiness>) -> Result<Router> {
    let metrics = PrometheusBuilder::new()
        .set_buckets(&BUCKETS)?
        .install_recorder()?;
    every(METRICS_UPKEEP, metrics.clone(), async |metrics| {
        metrics.run_upkeep();
        Ok(())
    });
    let ready = async move || match readiness.is_ready() {
        true => (StatusCode::OK, "ready\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    };
    Ok(Router::new()
        .route("/metrics", get(async move || metrics.render()))
        .route("/healthz", get("alive\n"))
        .route("/readyz", get(ready)))
}
