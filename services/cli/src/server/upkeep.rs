//! What a server does in the background.

use super::Services;
use super::probes::Readiness;
use std::sync::Arc;
use std::time::Duration;

/// A job fails once its reader has missed this much of its heartbeat.
const READER_PATIENCE: Duration = Duration::from_secs(60);
/// Longer than the largest index takes to upload.
pub const BLOB_GRACE: Duration = Duration::from_secs(6 * 3600);

pub(super) fn every<F: Future<Output = exnav_wire::Result<()>> + Send>(
    period: Duration,
    task: impl Fn() -> F + Send + 'static,
) {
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
    pub(super) fn start_upkeep(&self, readiness: Arc<Readiness>, explores: bool) {
        let services = self.clone();
        every(Duration::from_secs(2), move || {
            let (services, readiness) = (services.clone(), readiness.clone());
            async move { services.check(&readiness).await }
        });
        let explorer = self.explorer.clone();
        let store = self.store.clone();
        every(Duration::from_secs(5), move || {
            let (explorer, store) = (explorer.clone(), store.clone());
            async move {
                store.fail_orphaned_jobs(READER_PATIENCE).await?;
                if explores {
                    explorer.refresh().await
                } else {
                    Ok(())
                }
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
