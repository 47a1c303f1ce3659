use crate::jobs::{count, require_reading};
use crate::{Job, Result, Store, Transaction, from_json, to_json};
use futures::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};
use std::collections::{BTreeMap, HashMap};

/// Values bound in one statement; far below what either database allows.
const BATCH: usize = 256;
/// Rows read by one statement of a scan, so that no snapshot is held for long.
const PAGE: i64 = 20_000;

pub type Metadata = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub key: u32,
    pub id: String,
    /// Where its vector is: see [`crate::Segment`].
    pub place: u64,
    pub text: String,
    pub metadata: Metadata,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewItem {
    /// Its position in its shard.
    pub slot: usize,
    pub id: String,
    /// Of its content and metadata, to tell whether it has changed.
    pub hash: i64,
    pub text: String,
    pub metadata: Metadata,
}

fn item(row: &AnyRow) -> Result<Item> {
    Ok(Item {
        key: row.try_get::<i64, _>(0)? as u32,
        id: row.try_get(1)?,
        place: row.try_get::<i64, _>(2)? as u64,
        text: row.try_get(3)?,
        metadata: from_json(row.try_get(4)?)?,
    })
}

/// `count` copies of `text`, with commas between.
fn repeated(text: &str, count: usize) -> String {
    vec![text; count].join(",")
}

impl Store {
    /// Numbers a statement's `?`s for PostgreSQL. SQLite takes `$1` too, but in time that grows with their square.
    fn bindable(&self, sql: String) -> AssertSqlSafe<String> {
        let numbered = |(number, part)| if number == 0 { String::from(part) } else { format!("${number}{part}") };
        AssertSqlSafe(if self.is_sqlite { sql } else { sql.split('?').enumerate().map(numbered).collect() })
    }
    /// The items with these keys, in that order; `None` for any that has been deleted.
    pub async fn items(&self, corpus: i64, keys: &[u32]) -> Result<Vec<Option<Item>>> {
        let mut found = HashMap::new();
        // Neighbouring keys share the database's pages.
        let mut sorted = keys.to_vec();
        sorted.sort_unstable();
        for keys in sorted.chunks(BATCH) {
            let list = repeated("?", keys.len());
            let sql = format!("SELECT key, id, place, text, metadata FROM items WHERE corpus = ? AND key IN ({list})");
            let select = sqlx::query(self.bindable(sql)).bind(corpus);
            for row in keys.iter().fold(select, |s, &key| s.bind(i64::from(key))).fetch_all(&self.reader).await? {
                let item = item(&row)?;
                found.insert(item.key, item);
            }
        }
        Ok(keys.iter().map(|key| found.get(key).cloned()).collect())
    }

    /// The key and hash of each of these ids that exists.
    pub async fn look_up(&self, corpus: i64, ids: &[&str]) -> Result<HashMap<String, (u32, i64)>> {
        let ids: Vec<_> = ids.iter().filter(|id| !id.contains('\0')).collect();
        let mut found = HashMap::new();
        for ids in ids.chunks(BATCH) {
            let sql =
                format!("SELECT id, key, hash FROM items WHERE corpus = ? AND id IN ({})", repeated("?", ids.len()));
            let select = sqlx::query_as::<_, (String, i64, i64)>(self.bindable(sql)).bind(corpus);
            let rows = ids.iter().fold(select, |select, id| select.bind(**id)).fetch_all(&self.reader).await?;
            found.extend(rows.into_iter().map(|(id, key, hash)| (id, (key as u32, hash))));
        }
        Ok(found)
    }

    /// Visits every item in the order of their keys, without their texts.
    pub async fn scan(&self, corpus: i64, mut visit: impl FnMut(Item)) -> Result<()> {
        let sql = "SELECT key, id, place, '', metadata FROM items WHERE corpus = $1 AND key > $2 ORDER BY key LIMIT $3";
        let mut after = -1;
        loop {
            let mut rows = sqlx::query(sql).bind(corpus).bind(after).bind(PAGE).fetch(&self.reader);
            let start = after;
            while let Some(row) = rows.try_next().await? {
                after = row.try_get::<i64, _>(0)?;
                visit(item(&row)?);
            }
            if after == start {
                return Ok(());
            }
        }
    }

    /// Every item's place and key, in the order of the places.
    pub async fn places(&self, corpus: i64) -> Result<Vec<(u64, u32)>> {
        // A page comes as one JSON list, as the driver takes far longer over a row than the database does.
        let sql = "SELECT '[' || COALESCE(string_agg('[' || place || ',' || key || ']', ','), '') || ']' FROM
                   (SELECT place, key FROM items WHERE corpus = $1 AND key > $2 ORDER BY key LIMIT $3) AS page";
        let mut places = Vec::new();
        let mut after = -1;
        loop {
            let select = sqlx::query_scalar::<_, String>(sql).bind(corpus).bind(after).bind(PAGE);
            let page: Vec<(u64, u32)> = from_json(&select.fetch_one(&self.reader).await?)?;
            let Some(last) = page.iter().map(|&(_, key)| key).max() else { break };
            after = i64::from(last);
            places.extend(page);
        }
        places.sort_unstable();
        Ok(places)
    }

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
            let insert = items.iter().fold(sqlx::query(self.bindable(sql)), |insert, item| {
                let place = first_place + item.slot as i64;
                let insert = insert.bind(corpus).bind(place).bind(place).bind(&item.id).bind(item.hash);
                insert.bind(&item.text).bind(to_json(&item.metadata))
            });
            insert.execute(&mut **transaction).await?;
        }
        let withdrawn = "DELETE FROM items WHERE corpus = $1 AND id IN (SELECT id FROM withdrawals WHERE corpus = $1)
                         AND place < (SELECT before_place FROM withdrawals WHERE corpus = $1 AND id = items.id)";
        let spent = "DELETE FROM withdrawals WHERE corpus = $1
                     AND NOT EXISTS (SELECT 1 FROM tasks WHERE corpus = $1 AND job IS NOT NULL)";
        for delete in [withdrawn, spent] {
            sqlx::query(delete).bind(corpus).execute(&mut **transaction).await?;
        }
        Ok(())
    }

    /// Keeps the shards that are queued now from adding items with these ids.
    pub async fn withdraw(&self, corpus: i64, ids: &[&str]) -> Result<()> {
        for ids in ids.chunks(BATCH) {
            let mut transaction = self.begin_on(corpus).await?;
            for id in ids.iter().filter(|id| id.len() <= 2048 && !id.contains('\0')) {
                let insert = "INSERT INTO withdrawals SELECT number, $2, next_place FROM corpora WHERE number = $1
                              AND EXISTS (SELECT 1 FROM tasks WHERE corpus = $1 AND job IS NOT NULL)
                              ON CONFLICT (corpus, id) DO UPDATE SET before_place = excluded.before_place";
                if sqlx::query(insert).bind(corpus).bind(*id).execute(&mut *transaction).await?.rows_affected() == 0 {
                    return Ok(());
                }
            }
            transaction.commit().await?;
        }
        Ok(())
    }

    /// Deletes items as part of `job`. Their vectors and thumbnails go when its index is published.
    pub async fn delete_items(&self, job: &Job, keys: &[u32]) -> Result<()> {
        for keys in keys.chunks(16 * BATCH) {
            let mut transaction = self.begin_on(job.corpus).await?;
            require_reading(&mut transaction, &job.id).await?;
            let list = keys.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
            let delete = sqlx::query(AssertSqlSafe(format!("DELETE FROM items WHERE corpus = $1 AND key IN ({list})")));
            let deleted = delete.bind(job.corpus).persistent(false).execute(&mut *transaction).await?.rows_affected();
            count(&mut transaction, &job.id, "deleted", deleted as usize).await?;
            note_change(&mut transaction, job.corpus).await?;
            transaction.commit().await?;
        }
        Ok(())
    }
}

pub(crate) async fn note_change(transaction: &mut Transaction, corpus: i64) -> Result<()> {
    let update = sqlx::query("UPDATE corpora SET changes = changes + 1 WHERE number = $1");
    Ok(update.bind(corpus).execute(&mut **transaction).await.map(drop)?)
}
