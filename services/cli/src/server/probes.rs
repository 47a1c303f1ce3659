//! Metrics, liveness and readiness, for whatever watches the server.

use super::Services;
use super::upkeep::every;
use anyhow::Result;
use axum::Router;
use axum::routing::get;
use http::StatusCode;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tonic_health::ServingStatus;

const BUCKETS: [f64; 14] = [
    0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0, 600.0,
];

#[derive(Default)]
pub struct Readiness {
    store_is_up: AtomicBool,
    pub draining: AtomicBool,
}

impl Readiness {
    fn is_ready(&self) -> bool {
        self.store_is_up.load(Ordering::Relaxed) && !self.draining.load(Ordering::Relaxed)
    }
}

pub fn start_metrics() -> Result<PrometheusHandle> {
    let handle = PrometheusBuilder::new()
        .set_buckets(&BUCKETS)?
        .install_recorder()?;
    let upkept = handle.clone();
    every(Duration::from_secs(5), move || {
        upkept.run_upkeep();
        std::future::ready(Ok(()))
    });
    Ok(handle)
}

pub fn routes(metrics: PrometheusHandle, readiness: Arc<Readiness>) -> Router {
    let ready = async move || {
        if readiness.is_ready() {
            (StatusCode::OK, "ready\n")
        } else {
            (StatusCode::SERVICE_UNAVAILABLE, "not ready\n")
        }
    };
    Router::new()
        .route("/metrics", get(async move || metrics.render()))
        .route("/healthz", get("alive\n"))
        .route("/readyz", get(ready))
}

impl Services {
    /// Sets the readiness, in both its forms, by whether the store answers.
    pub(super) async fn check(&self, readiness: &Readiness) -> exnav_wire::Result<()> {
        let probe = async {
            self.store
                .check()
                .await
                .and(self.store.queue_depth(None).await)
        };
        let depth = tokio::time::timeout(Duration::from_secs(3), probe)
            .await
            .unwrap_or(Err(exnav_store::Error::Unavailable("no answer".into())));
        readiness
            .store_is_up
            .store(depth.is_ok(), Ordering::Relaxed);
        let status = if readiness.is_ready() {
            ServingStatus::Serving
        } else {
            ServingStatus::NotServing
        };
        for service in crate::output::CONTRACT
            .services()
            .map(|service| service.full_name().to_owned())
            .chain([String::new()])
            .collect::<Vec<_>>()
        {
            self.health.set_service_status(service, status).await;
        }
        metrics::gauge!("exnav_queue_depth").set(depth? as f64);
        Ok(())
    }
}
