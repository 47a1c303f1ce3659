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
    /// Not worth retrying until someone has changed a setting.
    #[error("the store refused: {0}")]
    Refused(String),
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
            Some("22P05") => Self::Refused(format!(
                "the database's encoding cannot hold this text; move the store to a UTF8 database with `exnav backup` and `exnav restore` ({error})"
            )),
            // PostgreSQL's classes for bad data, broken constraints, missing rights and exceeded limits.
            Some(code) if code.len() == 5 && ["22", "23", "42", "54"].contains(&&code[..2]) => {
                Self::Refused(error.to_string())
            }
            _ => Self::Unavailable(error.to_string()),
        }
    }
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        match error {
            object_store::Error::PermissionDenied { .. }
            | object_store::Error::Unauthenticated { .. } => Self::Refused(error.to_string()),
            _ => Self::Unavailable(error.to_string()),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        // An upload's errors come wrapped, as it is written to like a file.
        match error.downcast::<object_store::Error>() {
            Ok(inner) => inner.into(),
            Err(error) => Self::Unavailable(error.to_string()),
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Unavailable(error.to_string())
    }
}
