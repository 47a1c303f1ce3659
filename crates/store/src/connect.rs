//! Opens a store, and brings its format up to date.

use crate::postgres_tls::with_libpq_checks;
use crate::{Blobs, Error, Result, Store};
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyPool, Executor, SqlStr};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The format version is the number of these that have been applied. Never edit a released one.
const MIGRATIONS: [&str; 2] = [
    include_str!("../migrations/0001_catalog.sql"),
    include_str!("../migrations/0002_catalog.sql"),
];

pub(crate) const CATALOG_FILE: &str = "catalog.sqlite";

/// `FULL` syncs every commit; `secure_delete` overwrites deleted content.
const SQLITE_SETTINGS: &str =
    "PRAGMA busy_timeout = 60000; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
    PRAGMA foreign_keys = ON; PRAGMA cache_size = -16000; PRAGMA fullfsync = ON";

/// A process that stalls inside a transaction must not keep its corpus locked, and a label must be on disk before it
/// is acknowledged whatever the server's default. Every level but `off` waits for that, so the others are kept.
const POSTGRES_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '20s';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

#[derive(Clone, Debug, Default)]
pub struct Location {
    /// Holds whatever has no URL below, and scratch files.
    pub data_dir: PathBuf,
    /// `postgres://...`
    pub database_url: Option<String>,
    /// `s3://bucket/prefix`
    pub blob_url: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum IfAbsent {
    Create,
    Fail,
}

impl Store {
    /// Makes a new store if there is none.
    pub async fn open(location: &Location) -> Result<Self> {
        Self::connect(location, IfAbsent::Create).await
    }

    /// For what only uses a store, so that a mistyped location is not taken for an empty one.
    pub async fn open_existing(location: &Location) -> Result<Self> {
        let folder = &location.data_dir;
        // An empty folder, such as a new volume, was made for a store.
        let is_empty = std::fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
        if location.database_url.is_none() && !is_empty && !folder.join(CATALOG_FILE).exists() {
            return Err(Error::Unusable(format!(
                "there is no ExNav store in {}; check --data-dir",
                folder.display()
            )));
        }
        Self::connect(location, IfAbsent::Fail).await
    }

    async fn connect(location: &Location, if_absent: IfAbsent) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let folder = &location.data_dir;
        create_private(folder).map_err(|error| {
            Error::Unusable(format!("cannot use {}: {error}", folder.display()))
        })?;
        let (reader, writer) = match &location.database_url {
            Some(url) => postgres(url, if_absent).await?,
            None => sqlite(folder).await?,
        };
        let id = identity(&writer).await?;
        let blobs = Blobs::open(folder, location.blob_url.as_deref(), &id).await?;
        Ok(Self {
            reader,
            writer,
            last_outage: Default::default(),
            is_sqlite: location.database_url.is_none(),
            blobs,
        })
    }
}

async fn identity(pool: &AnyPool) -> Result<String> {
    loop {
        if let Some(id) = sqlx::query_scalar("SELECT id FROM store")
            .fetch_optional(pool)
            .await?
        {
            return Ok(id);
        }
        sqlx::query("INSERT INTO store VALUES (1, $1) ON CONFLICT DO NOTHING")
            .bind(crate::new_id())
            .execute(pool)
            .await?;
    }
}

fn create_private(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

fn options(settings: &'static str) -> AnyPoolOptions {
    AnyPoolOptions::new().after_connect(move |connection, _| {
        Box::pin(async move { connection.execute(settings).await.map(drop) })
    })
}

async fn postgres(url: &str, if_absent: IfAbsent) -> Result<(AnyPool, AnyPool)> {
    if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
        return Err(Error::Unusable(
            "the database URL must start with postgres://".into(),
        ));
    }
    let pool = options(POSTGRES_SETTINGS)
        .max_connections(16)
        .acquire_timeout(Duration::from_secs(5))
        .connect(&with_libpq_checks(url)?)
        .await?;
    let tables = sqlx::query_scalar::<_, i64>("SELECT COUNT(to_regclass('corpora'))");
    if if_absent == IfAbsent::Fail && tables.fetch_one(&pool).await? == 0 {
        return Err(Error::Unusable(
            "that database holds no ExNav store; check --database-url".into(),
        ));
    }
    migrate(&pool).await?;
    Ok((pool.clone(), pool))
}

async fn sqlite(folder: &Path) -> Result<(AnyPool, AnyPool)> {
    // PostgreSQL's migrations take an advisory lock; SQLite has none to take.
    let lock = File::create(folder.join("lock"))?;
    let _lock = tokio::task::spawn_blocking(move || lock.lock().map(|()| lock)).await??;
    let file = url::Url::from_file_path(std::fs::canonicalize(folder)?.join(CATALOG_FILE))
        .expect("absolute");
    let url = format!("sqlite://{}?mode=rwc", file.path());
    let pool = |connections| {
        let options = options(SQLITE_SETTINGS)
            .max_connections(connections)
            .test_before_acquire(false);
        options
            .acquire_timeout(Duration::from_secs(60))
            .connect(&url)
    };
    let writer = pool(1).await?;
    if sqlx::query_scalar::<_, String>("PRAGMA journal_mode")
        .fetch_one(&writer)
        .await?
        != "wal"
    {
        writer
            .execute("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")
            .await?;
    }
    migrate(&writer).await?;
    Ok((pool(8).await?, writer))
}

async fn migrate(pool: &AnyPool) -> Result<()> {
    let migration = |(version, sql)| {
        Migration::new(
            version,
            "".into(),
            MigrationType::Simple,
            SqlStr::from_static(sql),
            false,
        )
    };
    Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect()).run(pool).await.map_err(|error| {
        match error {
            MigrateError::VersionMissing(version) => Error::Unusable(format!(
                "the store has format version {version}, and this ExNav reads up to {}; upgrade ExNav",
                MIGRATIONS.len()
            )),
            error => Error::Unusable(format!("cannot prepare the store: {error}")),
        }
    })
}
