//! Times the stages of an ingest.

use std::time::Instant;

/// Records how long a stage of ingest took.
pub(crate) async fn timed<T>(stage: &'static str, work: impl Future<Output = T>) -> T {
    let start = Instant::now();
    let outcome = work.await;
    metrics::histogram!("exnav_ingest_stage_seconds", "stage" => stage).record(start.elapsed());
    tracing::debug!(stage, seconds = start.elapsed().as_secs_f32());
    outcome
}
