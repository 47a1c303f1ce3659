//! Records what a job has read.

use crate::corpora::note_change;
use crate::jobs::{count, record_failures, require_reading};
use crate::tasks::queue_shard;
use crate::{Error, Job, Result, Return, Store, Transaction, Update};
use exnav_item::Failure;

/// What a job makes of a stretch of its source.
#[derive(Default)]
pub struct Stretch {
    /// The blob of a shard to embed, and how many items it has.
    pub shard: Option<(String, usize)>,
    /// Those of the shard's items that are coming back.
    pub returns: Vec<Return>,
    pub updates: Vec<Update>,
    /// Items that the corpus has already, apart from `updates`.
    pub kept: usize,
    /// Those of `kept` that have been given another id.
    pub renamed: usize,
    pub failures: Vec<Failure>,
}

impl Stretch {
    pub fn entries(&self) -> usize {
        self.shard.as_ref().map_or_default(|(_, size)| *size)
            + self.updates.len()
            + self.kept
            + self.failures.len()
    }
}

impl Store {
    /// Records the stretch that follows the first `staged` entries. Doing so twice changes nothing.
    pub async fn stage(&self, job: &Job, staged: usize, stretch: &Stretch) -> Result<()> {
        let mut transaction = self.begin_on(job.corpus).await?;
        require_reading(&mut transaction, &job.id).await?;
        let advance =
            sqlx::query("UPDATE jobs SET staged = staged + $1 WHERE id = $2 AND staged = $3");
        let advance = advance
            .bind(stretch.entries() as i64)
            .bind(&job.id)
            .bind(staged as i64);
        if advance.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(());
        }
        let updates = stretch.updates.len();
        count(
            &mut transaction,
            &job.id,
            "unchanged",
            stretch.kept + updates,
        )
        .await?;
        count(
            &mut transaction,
            &job.id,
            "updated",
            stretch.renamed + updates,
        )
        .await?;
        record_failures(&mut transaction, &job.id, &stretch.failures).await?;
        if updates > 0 {
            self.update(&mut transaction, job.corpus, &stretch.updates)
                .await?;
            note_change(&mut transaction, job.corpus).await?;
        }
        self.await_returns(&mut transaction, job.corpus, &stretch.returns)
            .await?;
        if let Some((blob, size)) = &stretch.shard {
            let first_place = reserve_places(&mut transaction, job.corpus, *size).await?;
            queue_shard(&mut transaction, job.corpus, &job.id, first_place, blob, 0).await?;
        }
        Ok(transaction.commit().await?)
    }
}

/// Returns the first of `count` new places.
async fn reserve_places(transaction: &mut Transaction, corpus: i64, count: usize) -> Result<i64> {
    let reserve =
        "UPDATE corpora SET next_place = next_place + $1 WHERE number = $2 RETURNING next_place";
    let reserve = sqlx::query_scalar::<_, i64>(reserve)
        .bind(count as i64)
        .bind(corpus);
    let end = reserve.fetch_one(&mut **transaction).await?;
    if end >= i64::from(u32::MAX) {
        return Err(Error::Unusable(
            "a corpus takes at most 4 billion items and replacements".into(),
        ));
    }
    Ok(end - count as i64)
}
