pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no {what} {id:?}")]
    NotFound { what: &'static str, id: String },
    #[error("a corpus called {0:?} exists already")]
    AlreadyExists(String),
    /// Someone else moved first: a lease ran out, a job was cancelled, a corpus was deleted or a log grew.
    #[error("the work was cancelled or taken over")]
    Superseded,
    /// Worth retrying.
    #[error("the store is unavailable: {0}")]
    Unavailable(String),
    #[error("{0} is damaged; restore the store from a backup")]
    Damaged(String),
    /// A blob goes the moment that a newer version is published, so look its name up once more before giving up.
    #[error(
        "blob {0} is missing; check that every process uses the same blobs, or restore the store from a backup"
    )]
    Gone(String),
    #[error("{0}")]
    Unusable(String),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error
            .as_database_error()
            .and_then(|error| error.code())
            .as_deref()
        {
            // SQLite's CORRUPT and NOTADB, and PostgreSQL's data_corrupted and index_corrupted.
            Some("11" | "26" | "XX001" | "XX002") => Self::Damaged("the catalog".into()),
            _ => Self::Unavailable(error.to_string()),
        }
    }
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Unavailable(error.to_string())
    }
}
