//! The workers' queue. A task is leased, and its result commits only while that lease is the latest.

use crate::jobs::{advance, count, reconcile, record_failures};
use crate::{Error, Failure, NewItem, Result, Store, Transaction, items, new_id, now};
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub corpus: i64,
    /// The job and blob of a shard to embed; without them, the task is to build the corpus's index.
    pub shard: Option<(String, String)>,
    /// Counts this lease and each earlier one that was never given back.
    pub attempts: u32,
    first_place: i64,
    holder: String,
}

/// A blob of records. The item in slot `n` has the place `first_place + n`.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub first_place: u64,
    /// How many of its slots are not empty.
    pub records: usize,
    pub blob: String,
}

/// What became of a shard.
#[derive(Default)]
pub struct Embedded {
    /// Missing if there are no items.
    pub segment_blob: Option<String>,
    pub items: Vec<NewItem>,
    pub shortened: usize,
    pub failures: Vec<Failure>,
}

/// A new version of a corpus's index.
#[derive(Default)]
pub struct Publication {
    /// Missing if the corpus is empty.
    pub index_blob: Option<String>,
    pub size: usize,
    /// The corpus's count of changes from before its items were read.
    pub changes: i64,
    /// Segments without their deleted records, each after the one that it replaces; `None` if no record is left.
    pub compacted: Vec<(Segment, Option<Segment>)>,
}

pub(crate) async fn queue_shard(
    transaction: &mut Transaction,
    corpus: i64,
    job: &str,
    first_place: i64,
    blob: &str,
    attempts: i64,
) -> Result<()> {
    let insert =
        "INSERT INTO tasks (corpus, first_place, job, blob, attempts, queued_at) VALUES ($1, $2, $3, $4, $5, $6)";
    let insert = sqlx::query(insert).bind(corpus).bind(first_place).bind(job).bind(blob).bind(attempts).bind(now());
    Ok(insert.execute(&mut **transaction).await.map(drop)?)
}

impl Store {
    /// Leases the oldest free task, of one corpus or of any.
    pub async fn lease(&self, only: Option<i64>, duration: Duration) -> Result<Option<Task>> {
        loop {
            let select = "SELECT corpus, first_place, job, blob, attempts, holder FROM tasks
                          WHERE leased_until < $1 AND ($2 < 0 OR corpus = $2) ORDER BY queued_at, first_place LIMIT 1";
            let select = sqlx::query_as::<_, (i64, i64, Option<String>, Option<String>, i64, String)>(select);
            let free = select.bind(now()).bind(only.unwrap_or(-1)).fetch_optional(&self.reader).await?;
            let Some((corpus, first_place, job, blob, attempts, last_holder)) = free else { return Ok(None) };
            let holder = new_id();
            let take = "UPDATE tasks SET holder = $1, leased_until = $2, attempts = attempts + 1
                        WHERE corpus = $3 AND first_place = $4 AND holder = $5";
            let take = sqlx::query(take).bind(&holder).bind(now() + duration.as_millis() as i64);
            if take.bind(corpus).bind(first_place).bind(last_holder).execute(&self.writer).await?.rows_affected() > 0 {
                return Ok(Some(Task {
                    corpus,
                    shard: job.zip(blob),
                    attempts: attempts as u32 + 1,
                    first_place,
                    holder,
                }));
            }
        }
    }

    pub async fn renew(&self, task: &Task, duration: Duration) -> Result<()> {
        let update = sqlx::query("UPDATE tasks SET leased_until = $1 WHERE holder = $2");
        match update
            .bind(now() + duration.as_millis() as i64)
            .bind(&task.holder)
            .execute(&self.writer)
            .await?
            .rows_affected()
        {
            0 => Err(Error::Superseded),
            _ => Ok(()),
        }
    }

    /// Sends a task to the back of the queue, without counting the attempt against it.
    pub async fn release(&self, task: &Task) -> Result<()> {
        let update = sqlx::query(
            "UPDATE tasks SET leased_until = 0, attempts = attempts - 1, holder = $1, queued_at = $3 WHERE holder = $2",
        );
        Ok(update.bind(new_id()).bind(&task.holder).bind(now()).execute(&self.writer).await.map(drop)?)
    }

    /// How many tasks are waiting or running, for one job or for all.
    pub async fn queue_depth(&self, job: Option<&str>) -> Result<usize> {
        let select = sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM tasks WHERE $1 = '' OR job = $1");
        Ok(select.bind(job.unwrap_or_default()).fetch_one(&self.reader).await? as usize)
    }

    /// Whether another job has shards queued for the same corpus.
    pub async fn has_other_shards(&self, job: &crate::Job) -> Result<bool> {
        let select =
            sqlx::query("SELECT 1 FROM tasks WHERE corpus = $1 AND job <> $2 LIMIT 1").bind(job.corpus).bind(&job.id);
        Ok(select.fetch_optional(&self.reader).await?.is_some())
    }

    /// Begins the transaction that ends a task, unless its lease has passed to someone else.
    async fn finish(&self, task: &Task) -> Result<Transaction> {
        let mut transaction = self.begin_on(task.corpus).await?;
        let delete = sqlx::query("DELETE FROM tasks WHERE holder = $1").bind(&task.holder);
        match delete.execute(&mut *transaction).await?.rows_affected() {
            0 => Err(Error::Superseded),
            _ => Ok(transaction),
        }
    }

    /// Commits a shard's items, its segment and the job's progress together.
    pub async fn commit_shard(&self, task: &Task, embedded: &Embedded) -> Result<()> {
        let (job, shard_blob) = task.shard.clone().ok_or(Error::Superseded)?;
        let mut transaction = self.finish(task).await?;
        if let Some(blob) = embedded.segment_blob.clone() {
            let segment = Segment { first_place: task.first_place as u64, records: embedded.items.len(), blob };
            insert_segment(&mut transaction, task.corpus, &segment).await?;
            items::upsert(&mut transaction, task.corpus, task.first_place, &embedded.items).await?;
            items::note_change(&mut transaction, task.corpus).await?;
        }
        count(&mut transaction, &job, "ingested", embedded.items.len()).await?;
        count(&mut transaction, &job, "shortened", embedded.shortened).await?;
        record_failures(&mut transaction, &job, &embedded.failures).await?;
        advance(&mut transaction, task.corpus, &job).await?;
        transaction.commit().await?;
        self.blobs.discard([shard_blob]).await;
        Ok(())
    }

    /// Replaces a shard by its parts, each a blob with its offset in the shard. They start with one attempt spent.
    pub async fn split_shard(&self, task: &Task, parts: &[(usize, String)]) -> Result<()> {
        let (job, shard_blob) = task.shard.clone().ok_or(Error::Superseded)?;
        let mut transaction = self.finish(task).await?;
        for (offset, blob) in parts {
            queue_shard(&mut transaction, task.corpus, &job, task.first_place + *offset as i64, blob, 1).await?;
        }
        transaction.commit().await?;
        self.blobs.discard([shard_blob]).await;
        Ok(())
    }

    /// Makes a new index the corpus's own, and finishes the jobs that it reflects.
    pub async fn publish(&self, task: &Task, publication: Publication) -> Result<()> {
        let mut transaction = self.finish(task).await?;
        let old = sqlx::query_scalar::<_, Option<String>>("SELECT index_blob FROM corpora WHERE number = $1");
        let mut obsolete: Vec<_> = old.bind(task.corpus).fetch_one(&mut *transaction).await?.into_iter().collect();
        let update =
            "UPDATE corpora SET index_blob = NULLIF($1, ''), size = $2, indexed_changes = $3 WHERE number = $4";
        let update = sqlx::query(update).bind(publication.index_blob.unwrap_or_default()).bind(publication.size as i64);
        update.bind(publication.changes).bind(task.corpus).execute(&mut *transaction).await?;
        for (old, new) in &publication.compacted {
            let delete = sqlx::query("DELETE FROM segments WHERE corpus = $1 AND first_place = $2").bind(task.corpus);
            delete.bind(old.first_place as i64).execute(&mut *transaction).await?;
            if let Some(new) = new {
                insert_segment(&mut transaction, task.corpus, new).await?;
            }
            obsolete.push(old.blob.clone());
        }
        reconcile(&mut transaction, task.corpus).await?;
        transaction.commit().await?;
        self.blobs.discard(obsolete).await;
        if !publication.compacted.is_empty() {
            self.scrub().await?;
        }
        Ok(())
    }

    /// Drops a task that cannot be done, and fails the jobs that wait for it.
    pub async fn abandon(&self, task: &Task, error: &str) -> Result<()> {
        if let Some((job, _)) = &task.shard {
            self.renew(task, Duration::from_secs(60)).await?;
            return self.stop_job(&self.job(job).await?, Some(error)).await;
        }
        let mut transaction = self.finish(task).await?;
        let fail = sqlx::query("UPDATE jobs SET state = 'failed', error = $1 WHERE corpus = $2 AND state = 'indexing'");
        fail.bind(error).bind(task.corpus).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// A corpus's segments, in the order of their places.
    pub async fn segments(&self, corpus: i64) -> Result<Vec<Segment>> {
        let select = "SELECT first_place, records, blob FROM segments WHERE corpus = $1 ORDER BY first_place";
        let rows = sqlx::query_as::<_, (i64, i64, String)>(select).bind(corpus).fetch_all(&self.reader).await?;
        let segment = |(place, records, blob)| Segment { first_place: place as u64, records: records as usize, blob };
        Ok(rows.into_iter().map(segment).collect())
    }

    /// The blob of the segment that holds `place`, and the slot there.
    pub async fn locate(&self, corpus: i64, place: u64) -> Result<(String, usize)> {
        let select = "SELECT first_place, blob FROM segments WHERE corpus = $1 AND first_place <= $2
                      ORDER BY first_place DESC LIMIT 1";
        let select = sqlx::query_as::<_, (i64, String)>(select).bind(corpus).bind(place as i64);
        let (first_place, blob) = select.fetch_optional(&self.reader).await?.ok_or(Error::Superseded)?;
        Ok((blob, place as usize - first_place as usize))
    }
}

async fn insert_segment(transaction: &mut Transaction, corpus: i64, segment: &Segment) -> Result<()> {
    let insert =
        sqlx::query("INSERT INTO segments VALUES ($1, $2, $3, $4)").bind(corpus).bind(segment.first_place as i64);
    Ok(insert.bind(segment.records as i64).bind(&segment.blob).execute(&mut **transaction).await.map(drop)?)
}
