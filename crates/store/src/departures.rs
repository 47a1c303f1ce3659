//! Removes items, and remembers enough of them that their labels count again if they come back.

use crate::corpora::note_change;
use crate::items::{BATCH, listed, repeated};
use crate::jobs::{count, require_reading};
use crate::{Job, Result, Store, Transaction};
use sqlx::AssertSqlSafe;

/// Keys written out in one statement.
const KEYS_AT_ONCE: usize = 4096;
const SELECT: &str = "SELECT key, id, hash, content, returns_by_id FROM departed WHERE corpus = ?";

/// An item that has left its corpus. None of its content is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Departed {
    pub key: u32,
    pub id: String,
    pub hash: i64,
    pub content_hash: Option<i64>,
    /// Whether any item with its id is the same item.
    pub returns_by_id: bool,
}

/// A departed item that a job is about to add again.
#[derive(Clone, Debug)]
pub struct Return {
    pub key: u32,
    pub id: String,
    pub hash: i64,
}

type DepartedRow = (i64, String, i64, Option<i64>, i64);

fn departed((key, id, hash, content_hash, returns_by_id): DepartedRow) -> Departed {
    Departed {
        key: key as u32,
        id,
        hash,
        content_hash,
        returns_by_id: returns_by_id != 0,
    }
}

impl Store {
    /// Removes items as part of `job`. Their vectors and thumbnails go when its index is published.
    pub async fn remove_items(&self, job: &Job, keys: &[u32], returns_by_id: bool) -> Result<()> {
        for keys in keys.chunks(KEYS_AT_ONCE) {
            let mut transaction = self.begin_on(job.corpus).await?;
            require_reading(&mut transaction, &job.id).await?;
            let these = format!("items WHERE corpus = $1 AND key IN ({})", listed(keys));
            let remember = format!(
                "INSERT INTO departed (corpus, key, id, hash, content, returns_by_id)
                 SELECT corpus, key, id, hash, content, {} FROM {these}
                 AND EXISTS (SELECT 1 FROM sessions WHERE corpus = $1)",
                u8::from(returns_by_id)
            );
            let once = |sql: String| {
                sqlx::query(AssertSqlSafe(sql))
                    .bind(job.corpus)
                    .persistent(false)
            };
            once(remember).execute(&mut *transaction).await?;
            let deleted = once(format!("DELETE FROM {these}"))
                .execute(&mut *transaction)
                .await?
                .rows_affected();
            count(&mut transaction, &job.id, "deleted", deleted as usize).await?;
            note_change(&mut transaction, job.corpus).await?;
            transaction.commit().await?;
        }
        Ok(())
    }

    /// Forgets that these items were ever there.
    pub async fn forget_departed(&self, corpus: i64, keys: &[u32]) -> Result<()> {
        for keys in keys.chunks(KEYS_AT_ONCE) {
            let sql = format!(
                "DELETE FROM departed WHERE corpus = $1 AND key IN ({})",
                listed(keys)
            );
            sqlx::query(AssertSqlSafe(sql))
                .bind(corpus)
                .persistent(false)
                .execute(&self.writer)
                .await?;
        }
        Ok(())
    }

    /// For when a corpus takes its ids from elsewhere, so that the old ones mean nothing.
    pub async fn distrust_departed_ids(&self, corpus: i64) -> Result<()> {
        let update = sqlx::query("UPDATE departed SET returns_by_id = 0 WHERE corpus = $1");
        update.bind(corpus).execute(&self.writer).await?;
        Ok(())
    }

    /// All of a corpus's departed items, in the order of their keys.
    pub async fn departed(&self, corpus: i64) -> Result<Vec<Departed>> {
        let select = sqlx::query_as(self.bindable(format!("{SELECT} ORDER BY key"))).bind(corpus);
        Ok(select
            .fetch_all(&self.reader)
            .await?
            .into_iter()
            .map(departed)
            .collect())
    }

    /// Those that had one of these ids.
    pub async fn departed_with_ids(&self, corpus: i64, ids: &[&str]) -> Result<Vec<Departed>> {
        let any = sqlx::query("SELECT 1 FROM departed WHERE corpus = $1 LIMIT 1").bind(corpus);
        let mut found = Vec::new();
        if any.fetch_optional(&self.reader).await?.is_none() {
            return Ok(found);
        }
        for ids in ids.chunks(BATCH) {
            let sql = format!(
                "{SELECT} AND id IN ({}) ORDER BY key",
                repeated("?", ids.len())
            );
            let select = sqlx::query_as(self.bindable(sql)).bind(corpus);
            let select = ids.iter().fold(select, |select, id| select.bind(*id));
            found.extend(
                select
                    .fetch_all(&self.reader)
                    .await?
                    .into_iter()
                    .map(departed),
            );
        }
        Ok(found)
    }

    /// Notes who is on the way back. The hash keeps another item from taking the key if the job never ends.
    pub(crate) async fn await_returns(
        &self,
        transaction: &mut Transaction,
        corpus: i64,
        returns: &[Return],
    ) -> Result<()> {
        for returns in returns.chunks(BATCH) {
            let stale = format!(
                "UPDATE departed SET awaited_id = NULL WHERE corpus = ? AND awaited_id IN ({})",
                repeated("?", returns.len())
            );
            let awaited = format!(
                "UPDATE departed SET awaited_id = back.column2, awaited_hash = back.column3
                 FROM (VALUES {}) AS back WHERE corpus = ? AND key = back.column1",
                repeated("(?,?,?)", returns.len())
            );
            let mut stale = sqlx::query(self.bindable(stale)).bind(corpus);
            let mut awaited = sqlx::query(self.bindable(awaited));
            for Return { key, id, hash } in returns {
                stale = stale.bind(id);
                awaited = awaited.bind(i64::from(*key)).bind(id).bind(*hash);
            }
            stale.execute(&mut **transaction).await?;
            awaited.bind(corpus).execute(&mut **transaction).await?;
        }
        Ok(())
    }
}

/// Gives their old keys to the awaited among the items that have just been added from `first_place` on.
pub(crate) async fn welcome_back(
    transaction: &mut Transaction,
    corpus: i64,
    first_place: i64,
) -> Result<()> {
    let awaited = "SELECT 1 FROM departed WHERE corpus = $1 AND awaited_id IS NOT NULL LIMIT 1";
    if sqlx::query(awaited)
        .bind(corpus)
        .fetch_optional(&mut **transaction)
        .await?
        .is_none()
    {
        return Ok(());
    }
    // A new item's key is its place.
    let rekey = "UPDATE items SET key = departed.key FROM departed
                 WHERE items.corpus = $1 AND items.key >= $2 AND items.key = items.place
                 AND departed.corpus = $1 AND awaited_id = items.id AND awaited_hash = items.hash
                 RETURNING items.key";
    let rekey = sqlx::query_scalar::<_, i64>(rekey)
        .bind(corpus)
        .bind(first_place);
    for key in rekey.fetch_all(&mut **transaction).await? {
        let delete = sqlx::query("DELETE FROM departed WHERE corpus = $1 AND key = $2");
        delete
            .bind(corpus)
            .bind(key)
            .execute(&mut **transaction)
            .await?;
    }
    Ok(())
}
