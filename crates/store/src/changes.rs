//! Adds, renames and deletes items.

use crate::corpora::amend_profile;
use crate::items::{BATCH, repeated};
use crate::jobs::{count, require_reading};
use crate::{Job, NewItem, Profile, Result, Store, Transaction, to_json};
use sqlx::AssertSqlSafe;

impl Store {
    /// Adds items, or replaces those with the same id. Of two versions, the one staged later wins.
    pub(crate) async fn upsert(
        &self,
        transaction: &mut Transaction,
        corpus: i64,
        first_place: i64,
        items: &[NewItem],
    ) -> Result<()> {
        for items in items.chunks(BATCH) {
            let sql = format!(
                "INSERT INTO items (corpus, key, place, id, hash, text, metadata) VALUES {}
                 ON CONFLICT (corpus, id) DO UPDATE
                 SET place = excluded.place, hash = excluded.hash, text = excluded.text, metadata = excluded.metadata
                 WHERE excluded.place > items.place",
                repeated("(?,?,?,?,?,?,?)", items.len())
            );
            let insert = items
                .iter()
                .fold(sqlx::query(self.bindable(sql)), |insert, item| {
                    let place = first_place + item.slot as i64;
                    let insert = insert
                        .bind(corpus)
                        .bind(place)
                        .bind(place)
                        .bind(&item.id)
                        .bind(item.hash);
                    insert.bind(&item.text).bind(to_json(&item.metadata))
                });
            insert.execute(&mut **transaction).await?;
        }
        let withdrawn = "DELETE FROM items WHERE corpus = $1 AND id IN (SELECT id FROM withdrawals WHERE corpus = $1)
                         AND place < (SELECT before_place FROM withdrawals WHERE corpus = $1 AND id = items.id)";
        let spent = "DELETE FROM withdrawals WHERE corpus = $1
                     AND NOT EXISTS (SELECT 1 FROM tasks WHERE corpus = $1 AND job IS NOT NULL)";
        for delete in [withdrawn, spent] {
            sqlx::query(delete)
                .bind(corpus)
                .execute(&mut **transaction)
                .await?;
        }
        Ok(())
    }

    /// Keeps the shards that are queued now from adding items with these ids.
    pub async fn withdraw(&self, corpus: i64, ids: &[&str]) -> Result<()> {
        for ids in ids.chunks(BATCH) {
            let mut transaction = self.begin_on(corpus).await?;
            for id in ids
                .iter()
                .filter(|id| id.len() <= 2048 && !id.contains('\0'))
            {
                let insert = "INSERT INTO withdrawals SELECT number, $2, next_place FROM corpora WHERE number = $1
                              AND EXISTS (SELECT 1 FROM tasks WHERE corpus = $1 AND job IS NOT NULL)
                              ON CONFLICT (corpus, id) DO UPDATE SET before_place = excluded.before_place";
                if sqlx::query(insert)
                    .bind(corpus)
                    .bind(*id)
                    .execute(&mut *transaction)
                    .await?
                    .rows_affected()
                    == 0
                {
                    return Ok(());
                }
            }
            transaction.commit().await?;
        }
        Ok(())
    }

    /// Gives the items with these keys new ids, and amends their corpus's profile, all at once.
    pub async fn rename_items(
        &self,
        job: &Job,
        ids: &[(u32, String)],
        amend: impl FnOnce(&mut Profile),
    ) -> Result<Profile> {
        let mut transaction = self.begin_on(job.corpus).await?;
        require_reading(&mut transaction, &job.id).await?;
        // Twice, as ids must be unique at every moment, and one item's new id may be another's old one.
        for prefix in [job.id.as_str(), ""] {
            for ids in ids.chunks(BATCH) {
                let sql = format!(
                    "UPDATE items SET id = renamed.column2 FROM (VALUES {}) AS renamed
                     WHERE corpus = ? AND key = renamed.column1",
                    repeated("(?,?)", ids.len())
                );
                let update = ids
                    .iter()
                    .fold(sqlx::query(self.bindable(sql)), |update, (key, id)| {
                        update.bind(i64::from(*key)).bind(format!("{prefix}{id}"))
                    });
                update.bind(job.corpus).execute(&mut *transaction).await?;
            }
        }
        let profile = amend_profile(&mut transaction, job.corpus, amend).await?;
        transaction.commit().await?;
        Ok(profile)
    }

    /// Deletes items as part of `job`. Their vectors and thumbnails go when its index is published.
    pub async fn delete_items(&self, job: &Job, keys: &[u32]) -> Result<()> {
        for keys in keys.chunks(16 * BATCH) {
            let mut transaction = self.begin_on(job.corpus).await?;
            require_reading(&mut transaction, &job.id).await?;
            let list = keys
                .iter()
                .map(u32::to_string)
                .collect::<Vec<_>>()
                .join(",");
            let delete = sqlx::query(AssertSqlSafe(format!(
                "DELETE FROM items WHERE corpus = $1 AND key IN ({list})"
            )));
            let deleted = delete
                .bind(job.corpus)
                .persistent(false)
                .execute(&mut *transaction)
                .await?
                .rows_affected();
            count(&mut transaction, &job.id, "deleted", deleted as usize).await?;
            note_change(&mut transaction, job.corpus).await?;
            transaction.commit().await?;
        }
        Ok(())
    }
}

pub(crate) async fn note_change(transaction: &mut Transaction, corpus: i64) -> Result<()> {
    let update = sqlx::query("UPDATE corpora SET changes = changes + 1 WHERE number = $1");
    Ok(update
        .bind(corpus)
        .execute(&mut **transaction)
        .await
        .map(drop)?)
}
