//! The one place where errors become gRPC statuses.

use exnav_store::Error as StoreError;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request is wrong, whatever the state of the store.
    #[error("{field}: {cause}")]
    Invalid { field: String, cause: String },
    #[error("{field}: {cause}")]
    Missing { field: String, cause: String },
    /// The request cannot be served until something else is done.
    #[error("{0}")]
    Precondition(String),
    #[error("{0}")]
    Denied(String),
    #[error("{0}")]
    Internal(String),
    #[error(transparent)]
    Store(#[from] StoreError),
    /// From another service, or from the caller's own stream.
    #[error("{}", .0.message())]
    Remote(#[from] Status),
}

pub fn invalid(field: impl Into<String>, cause: impl ToString) -> Error {
    Error::Invalid {
        field: field.into(),
        cause: cause.to_string(),
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let (code, reason) = match &error {
            Error::Remote(status) => return status.clone(),
            Error::Invalid { .. } => (Code::InvalidArgument, "INVALID_FIELD"),
            Error::Missing { .. } | Error::Store(StoreError::NotFound { .. }) => {
                (Code::NotFound, "NOT_FOUND")
            }
            Error::Precondition(_) | Error::Store(StoreError::Unusable(_)) => {
                (Code::FailedPrecondition, "NOT_READY")
            }
            Error::Store(StoreError::Refused(_)) => (Code::FailedPrecondition, "STORE_REFUSED"),
            Error::Denied(_) => (Code::PermissionDenied, "DENIED"),
            Error::Internal(_) => (Code::Internal, "INTERNAL"),
            Error::Store(StoreError::AlreadyExists(_)) => (Code::AlreadyExists, "ALREADY_EXISTS"),
            Error::Store(StoreError::Superseded) => (Code::Aborted, "SUPERSEDED"),
            Error::Store(StoreError::Unavailable(_)) => (Code::Unavailable, "STORE_UNAVAILABLE"),
            Error::Store(StoreError::Damaged(_) | StoreError::Gone(_)) => {
                (Code::DataLoss, "DAMAGED")
            }
        };
        if matches!(code, Code::Internal | Code::Unavailable | Code::DataLoss)
            || reason == "STORE_REFUSED"
        {
            tracing::error!(%error, "a call failed");
        }
        let message = match &error {
            Error::Store(StoreError::NotFound { what, .. }) => format!("{what}_id: {error}"),
            Error::Store(StoreError::AlreadyExists(_)) => format!("corpus_id: {error}"),
            _ => error.to_string(),
        };
        // A status travels in a header, which clients limit to 8 KiB, and may quote the caller's input.
        let message = &message[..message.floor_char_boundary(1000)];
        Self::with_error_details(
            code,
            message,
            ErrorDetails::with_error_info(reason, "exnav", []),
        )
    }
}
