//! What the simulated user wants: random regions, labelled classes, or the rows that a SQL predicate selects.

use crate::commands::import::rows_with;
use anyhow::{Context, Result, ensure};
use exnav_index::table::Domain;
use exnav_index::{Index, Row, random};
use exnav_learn::simulation::{Interest, random_region};
use exnav_proto::{ColumnGroup, CreateSessionRequest};
use exnav_store::{Corpus, Store};
use rand::seq::IndexedRandom;
use serde::Deserialize;
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The shares of a corpus between which a class is picked, if any is.
const CLASS_SHARES: std::ops::Range<f64> = 0.004..0.025;

#[derive(clap::Args)]
#[group(id = "interests")]
#[command(next_help_heading = "What the user wants")]
pub struct Options {
    /// How many random regions, or with --truth classes; each count is played
    #[arg(long, value_delimiter = ',', default_value = "1", value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    regions: Vec<u8>,
    /// Each region's percentage of the corpus; each size is played
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "1",
        value_name = "PERCENT"
    )]
    size: Vec<f32>,
    /// A file with the columns `id` and `label`: classes of 0.4% to 2.5% of the corpus, or else any, stand in for regions
    #[arg(long, value_name = "FILE", conflicts_with_all = ["predicate", "queries"])]
    truth: Option<String>,
    /// For a table: a SQL predicate
    #[arg(long = "where", value_name = "SQL", conflicts_with = "queries")]
    predicate: Option<String>,
    /// For a table: a JSON array of `name`, `predicate`, `columns` and `groups`, each group with `columns` and a `predicate`
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Play only this one of --queries; may be repeated
    #[arg(long, requires = "queries", value_name = "NAME")]
    query: Vec<String>,
    /// Give the session each query's groups, and answer for each group
    #[arg(long, requires = "queries")]
    factorized: bool,
    /// Let the session learn from every column, not only each query's
    #[arg(long, requires = "queries", conflicts_with = "factorized")]
    all_columns: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Query {
    name: String,
    predicate: String,
    columns: Vec<String>,
    groups: Vec<Query>,
}

pub struct Task {
    pub name: String,
    pub session: CreateSessionRequest,
    /// One for each run.
    pub interests: Vec<Interest>,
}

impl Options {
    pub async fn tasks(
        &self,
        store: &Store,
        corpus: &Corpus,
        index: &Index,
        runs: u16,
        seed: u32,
    ) -> Result<Vec<Task>> {
        let task =
            |name: String,
             count: u8,
             draw: &dyn Fn(&mut exnav_index::Random, usize) -> Vec<Vec<Row>>| {
                let interest = |run| {
                    draw(&mut random(seed.into(), run), count.into())
                        .into_iter()
                        .flatten()
                        .collect()
                };
                Task {
                    name,
                    session: Default::default(),
                    interests: (0..runs.into()).map(interest).collect(),
                }
            };
        if let Some(path) = &self.truth {
            let classes = classes(path, store, corpus, index).await?;
            let pick = |random: &mut _, count| classes.sample(random, count).cloned().collect();
            return Ok(self
                .regions
                .iter()
                .map(|&count| {
                    task(
                        format!("{count} of {} classes", classes.len()),
                        count,
                        &pick,
                    )
                })
                .collect());
        }
        if self.predicate.is_some() || self.queries.is_some() {
            return self.table_tasks(index, runs).await;
        }
        ensure!(
            self.size.iter().all(|size| *size > 0.0 && *size <= 100.0),
            "--size must be over 0 and at most 100"
        );
        let regions = |count: u8, size: f32| {
            task(format!("{count} x {size}%"), count, &|random, count| {
                (0..count)
                    .map(|_| random_region(index, size / 100.0, random))
                    .collect()
            })
        };
        Ok(self
            .regions
            .iter()
            .flat_map(|&count| self.size.iter().map(move |&size| regions(count, size)))
            .collect())
    }

    async fn table_tasks(&self, index: &Index, runs: u16) -> Result<Vec<Task>> {
        ensure!(index.is_table(), "--where and --queries need a table");
        let mut queries: Vec<Query> = match &self.queries {
            Some(path) => serde_json::from_slice(&exnav_server::read(path)?)
                .with_context(|| path.display().to_string())?,
            None => vec![Query {
                name: "--where".into(),
                predicate: self.predicate.clone().unwrap_or_default(),
                ..Default::default()
            }],
        };
        queries.retain(|query| self.query.is_empty() || self.query.contains(&query.name));
        ensure!(!queries.is_empty(), "there is no such query");
        let (mut database, mut tasks) = (load(index).await?, Vec::new());
        for query in queries {
            let mut interest: Interest = select(&mut database, &query.predicate)
                .await?
                .into_iter()
                .collect();
            ensure!(
                !interest.relevant.is_empty(),
                "{} selects no row",
                query.name
            );
            let mut session = CreateSessionRequest {
                columns: if self.all_columns || self.factorized {
                    Vec::new()
                } else {
                    query.columns
                },
                ..Default::default()
            };
            let mut groups = Vec::new();
            for group in query.groups.into_iter().filter(|_| self.factorized) {
                let mut passes = vec![false; index.len()];
                select(&mut database, &group.predicate)
                    .await?
                    .into_iter()
                    .for_each(|row| passes[row as usize] = true);
                groups.push(passes);
                session.groups.push(ColumnGroup {
                    name: groups.len().to_string(),
                    columns: group.columns,
                });
            }
            interest.groups = groups.into();
            tasks.push(Task {
                name: query.name,
                session,
                interests: vec![interest; runs.into()],
            });
        }
        Ok(tasks)
    }
}

async fn classes(
    path: &str,
    store: &Store,
    corpus: &Corpus,
    index: &Index,
) -> Result<Vec<Vec<Row>>> {
    let mut rows = std::collections::HashMap::new();
    let visit = |item: exnav_store::Item| {
        // An image may be named without its extension.
        let stem = item
            .id
            .rsplit_once('.')
            .filter(|_| corpus.profile.kind == exnav_item::Kind::Images)
            .map(|(stem, _)| stem.to_owned());
        rows.extend(
            stem.into_iter()
                .chain([item.id])
                .zip(std::iter::repeat(index.row(item.key))),
        );
    };
    store.scan(corpus.number, visit).await?;
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for row in rows_with(path, "label")? {
        let id = row.id.trim();
        let found = rows
            .get(id)
            .with_context(|| format!("{path}: the corpus has no item {id:?}"))?;
        classes.entry(row.value).or_default().extend(found);
    }
    let (typical, others): (Vec<_>, _) = classes
        .into_values()
        .partition(|class| CLASS_SHARES.contains(&(class.len() as f64 / index.len() as f64)));
    Ok(if typical.is_empty() { others } else { typical })
}

/// The table in an in-memory SQLite database, with each row's number as its `_rowid_`.
async fn load(index: &Index) -> Result<SqliteConnection> {
    let mut database = SqliteConnection::connect("sqlite::memory:").await?;
    let fields = &index.table.fields;
    let names: Vec<_> = fields
        .iter()
        .map(|field| format!("\"{}\"", field.name.replace('"', "\"\"")))
        .collect();
    sqlx::query(AssertSqlSafe(format!(
        "CREATE TABLE items ({})",
        names.join(",")
    )))
    .execute(&mut database)
    .await?;
    for start in (0..index.len()).step_by((30_000 / (fields.len() + 1)).max(1)) {
        let mut insert =
            sqlx::QueryBuilder::new(format!("INSERT INTO items (_rowid_, {})", names.join(",")));
        insert.push_values(
            start as Row..index.len().min(start + 30_000 / (fields.len() + 1)) as Row,
            |mut values, row| {
                values.push_bind(row);
                for (at, field) in fields.iter().enumerate() {
                    match (&field.domain, index.table.value(at, row)) {
                        (Domain::Levels(levels), level) => values.push_bind(
                            Some(levels[level as usize].clone()).filter(|level| !level.is_empty()),
                        ),
                        (
                            Domain::Numbers {
                                dates: Some(dates), ..
                            },
                            days,
                        ) if !days.is_nan() => values.push_bind(dates.write(days)),
                        (Domain::Numbers { .. }, number) => {
                            values.push_bind(Some(number).filter(|number| !number.is_nan()))
                        }
                    };
                }
            },
        );
        insert.build().execute(&mut database).await?;
    }
    Ok(database)
}

/// The predicate is the user's own, and runs on a copy in memory.
async fn select(database: &mut SqliteConnection, predicate: &str) -> Result<Vec<Row>> {
    let select = sqlx::query_scalar(AssertSqlSafe(format!(
        "SELECT _rowid_ FROM items WHERE {predicate}"
    )));
    select
        .fetch_all(database)
        .await
        .map_err(|error| anyhow::anyhow!("cannot run {predicate:?}: {error}"))
}
