//! Copies a catalog's rows into another catalog, whichever database holds each.

use crate::items::{BATCH, repeated};
use crate::{Result, Store, Transaction};
use futures::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

/// What describes one store, and not its content.
const OWN_TABLES: &str = "'_sqlx_migrations', 'store', 'holds', 'spared'";
/// Bounds one statement where rows are long.
const BYTES_A_BATCH: usize = 4 << 20;

pub(super) struct Table {
    name: String,
    /// Each with whether it holds text. The others hold whole numbers.
    columns: Vec<(String, bool)>,
}

enum Cell {
    Text(Option<String>),
    Number(Option<i64>),
}

/// Read from a SQLite catalog, so that no list can fall behind the migrations. A table comes after those it refers to.
pub(super) async fn list(sqlite: &Store) -> Result<Vec<Table>> {
    let names = format!(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT IN ({OWN_TABLES}) ORDER BY rowid"
    );
    let mut tables = Vec::new();
    for name in sqlx::query_scalar::<_, String>(AssertSqlSafe(names))
        .fetch_all(&sqlite.reader)
        .await?
    {
        let columns =
            sqlx::query_as::<_, (String, String)>("SELECT name, type FROM pragma_table_info($1)");
        let columns = columns.bind(&name).fetch_all(&sqlite.reader).await?;
        let columns = columns
            .into_iter()
            .map(|(name, holds)| (name, holds == "TEXT"))
            .collect();
        tables.push(Table { name, columns });
    }
    Ok(tables)
}

impl Table {
    pub async fn copy(
        &self,
        from: &mut Transaction,
        target: &Store,
        to: &mut Transaction,
    ) -> Result<()> {
        let select = format!("SELECT {} FROM {}", self.column_list(), quoted(&self.name));
        let mut rows = sqlx::query(AssertSqlSafe(select)).fetch(&mut **from);
        let (mut cells, mut bytes) = (Vec::new(), 0);
        while let Some(row) = rows.try_next().await? {
            bytes += self.read(&row, &mut cells)?;
            if cells.len() == BATCH * self.columns.len() || bytes >= BYTES_A_BATCH {
                self.insert(target, to, std::mem::take(&mut cells)).await?;
                bytes = 0;
            }
        }
        self.insert(target, to, cells).await
    }

    fn column_list(&self) -> String {
        self.columns
            .iter()
            .map(|(name, _)| quoted(name))
            .collect::<Vec<_>>()
            .join(",")
    }

    /// Appends a row's cells, and returns the length of its texts.
    fn read(&self, row: &AnyRow, cells: &mut Vec<Cell>) -> Result<usize> {
        let mut bytes = 0;
        for (at, (_, is_text)) in self.columns.iter().enumerate() {
            if *is_text {
                let text: Option<String> = row.try_get(at)?;
                bytes += text.as_ref().map_or_default(String::len);
                cells.push(Cell::Text(text));
            } else {
                cells.push(Cell::Number(row.try_get(at)?));
            }
        }
        Ok(bytes)
    }

    async fn insert(&self, target: &Store, to: &mut Transaction, cells: Vec<Cell>) -> Result<()> {
        if cells.is_empty() {
            return Ok(());
        }
        let row = format!("({})", repeated("?", self.columns.len()));
        let rows = repeated(&row, cells.len() / self.columns.len());
        let sql = format!(
            "INSERT INTO {} ({}) VALUES {rows}",
            quoted(&self.name),
            self.column_list()
        );
        let mut insert = sqlx::query(target.bindable(sql));
        for cell in cells {
            insert = match cell {
                Cell::Text(text) => insert.bind(text),
                Cell::Number(number) => insert.bind(number),
            };
        }
        Ok(insert.execute(&mut **to).await.map(drop)?)
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
