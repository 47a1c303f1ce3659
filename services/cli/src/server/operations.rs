//! What an operator sees and relies on: logs, metrics, probes, shedding of load, and upkeep of the store.

use super::{Services, frames};
use anyhow::Result;
use axum::Router;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::get;
use http::{HeaderValue, StatusCode};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use tokio::sync::Semaphore;
use tonic::{Code, Status};
use tonic_health::ServingStatus;
use tracing::Instrument;

const BUCKETS: [f64; 14] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0, 600.0];
/// A job fails once its reader has missed this much of its heartbeat.
const READER_PATIENCE: Duration = Duration::from_secs(60);
/// Longer than the largest index takes to upload.
pub const BLOB_GRACE: Duration = Duration::from_secs(6 * 3600);

/// Gives a call an id, times it, and refuses it at once if too many are in progress.
pub async fn observe(State(calls): State<Arc<Semaphore>>, request: Request, next: Next) -> Response {
    let Some(method) = frames::method(request.uri().path()).map(|method| method.name().to_owned()) else {
        return next.run(request).await;
    };
    let is_plain = |id: &&str| id.len() <= 64 && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let given = request.headers().get("x-request-id").and_then(|id| id.to_str().ok()).filter(is_plain);
    let request_id = given.map_or_else(|| format!("{:016x}", rand::random::<u64>()), String::from);
    let (span, start) = (tracing::info_span!("call", request_id, method), Instant::now());
    let mut response = match calls.try_acquire() {
        Ok(_permit) => next.run(request).instrument(span.clone()).await,
        Err(_) => Status::resource_exhausted("the server is busy; try again shortly").into_http(),
    };
    // The status's message may quote the caller's data, so only its code is logged.
    let code = format!("{:?}", Status::from_header_map(response.headers()).map_or(Code::Ok, |status| status.code()));
    tracing::info!(parent: &span, code, milliseconds = start.elapsed().as_millis() as u64, "served");
    metrics::histogram!("exnav_rpc_seconds", "method" => method, "code" => code).record(start.elapsed());
    response
        .headers_mut()
        .extend(HeaderValue::try_from(request_id).ok().map(|id| (http::HeaderName::from_static("x-request-id"), id)));
    response
}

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
    let handle = PrometheusBuilder::new().set_buckets(&BUCKETS)?.install_recorder()?;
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

fn every<F: Future<Output = exnav_wire::Result<()>> + Send>(period: Duration, task: impl Fn() -> F + Send + 'static) {
    tokio::spawn(async move {
        loop {
            if let Err(error) = task().await {
                tracing::warn!(%error, "upkeep failed, and will be tried again");
            }
            tokio::time::sleep(period).await;
        }
    });
}

impl Services {
    /// Sets the readiness, in both its forms, by whether the store answers.
    pub(super) async fn check(&self, readiness: &Readiness) -> exnav_wire::Result<()> {
        let probe = async { self.store.check().await.and(self.store.queue_depth(None).await) };
        let depth = tokio::time::timeout(Duration::from_secs(3), probe)
            .await
            .unwrap_or(Err(exnav_store::Error::Unavailable("no answer".into())));
        readiness.store_is_up.store(depth.is_ok(), Ordering::Relaxed);
        let status = if readiness.is_ready() { ServingStatus::Serving } else { ServingStatus::NotServing };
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

    pub(super) fn start_upkeep(&self, readiness: Arc<Readiness>, explores: bool) {
        let services = self.clone();
        every(Duration::from_secs(2), move || {
            let (services, readiness) = (services.clone(), readiness.clone());
            async move { services.check(&readiness).await }
        });
        let (explorer, store) = (self.explorer.clone(), self.store.clone());
        every(Duration::from_secs(5), move || {
            let (explorer, store) = (explorer.clone(), store.clone());
            async move {
                store.fail_orphaned_jobs(READER_PATIENCE).await?;
                if explores { explorer.refresh().await } else { Ok(()) }
            }
        });
        if let Some(store) = self.worker.as_ref().map(|worker| worker.store.clone()) {
            every(Duration::from_secs(600), move || {
                let store = store.clone();
                async move { Ok(store.collect_garbage(BLOB_GRACE).await.map(drop)?) }
            });
        }
    }
}
