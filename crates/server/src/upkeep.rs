//! Work that a server repeats in the background.

use std::time::Duration;

/// Runs `task` on a copy of `state` now, and then `period` after each run ends.
pub fn every<S, F>(period: Duration, state: S, task: impl Fn(S) -> F + Send + 'static)
where
    S: Clone + Send + 'static,
    F: Future<Output = anyhow::Result<()>> + Send,
{
    tokio::spawn(async move {
        loop {
            if let Err(error) = task(state.clone()).await {
                tracing::warn!(
                    error = format!("{error:#}"),
                    "upkeep failed, and will be tried again"
                );
            }
            tokio::time::sleep(period).await;
        }
    });
}
