//! What both services need in order to speak the contract: errors as statuses, paging, items and access.

mod caller;
mod error;
mod page;

pub use caller::{Authority, Caller};
pub use error::{Error, Result, invalid};
pub use page::{Page, RESPONSE_BYTES, at_most, bounded, fitting};

use exnav_proto as proto;
use exnav_store::Item;
use tokio_util::sync::CancellationToken;

/// The largest request that a server reads.
pub const MESSAGE_BYTES: usize = 64 << 20;
/// Where a text stops in a list.
const PREVIEW_CHARACTERS: usize = 4000;

pub fn whole_item(item: Item) -> proto::Item {
    proto::Item {
        item_id: item.id,
        text: item.text,
        metadata: item.metadata,
        text_truncated: false,
    }
}

pub fn listed_item(item: Item) -> proto::Item {
    let mut item = whole_item(item);
    if let Some((end, _)) = item.text.char_indices().nth(PREVIEW_CHARACTERS) {
        item.text.truncate(end);
        item.text_truncated = true;
    }
    item
}

/// Checks a field that names something.
pub fn required<'a>(field: &str, value: &'a str) -> Result<&'a str> {
    if value.is_empty() {
        Err(invalid(field, "is required"))
    } else {
        short(field, value, 4096)
    }
}

/// Checks a field that is stored as text.
pub fn short<'a>(field: &str, value: &'a str, bytes: usize) -> Result<&'a str> {
    match value.len() {
        length if length > bytes => Err(invalid(
            field,
            format!("has {length} bytes, and at most {bytes} are allowed"),
        )),
        _ if value.contains('\0') => Err(invalid(field, "holds a NUL character")),
        _ => Ok(value),
    }
}

/// Reads an enum field.
pub fn known<E: TryFrom<i32>>(field: &str, value: i32) -> Result<E> {
    E::try_from(value).map_err(|_| invalid(field, format!("{value} is not one of its values")))
}

/// Reads once more if a blob has gone meanwhile, as a newer version will have taken its place.
pub async fn with_retry<T, F: Future<Output = Result<T>>>(read: impl Fn() -> F) -> Result<T> {
    match read().await {
        Err(Error::Store(exnav_store::Error::Gone(_))) => read().await,
        outcome => outcome,
    }
}

/// Runs computation off the async threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Error::Internal(error.to_string()))
}

/// The same for long work, which should look at its token between steps. That is cancelled if the caller goes away.
pub async fn cancellable<T: Send + 'static>(
    work: impl FnOnce(&CancellationToken) -> T + Send + 'static,
) -> Result<T> {
    let abandoned = CancellationToken::new();
    let _guard = abandoned.clone().drop_guard();
    blocking(move || work(&abandoned)).await
}

/// Implements a generated service trait by handlers of the same names, which return this crate's errors.
///
/// `plain` handlers take the message; `raw` ones take the whole request, for its stream or its caller.
#[macro_export]
macro_rules! serve {
    (
        impl $service:ident for $server:ty { $($stream:item)* }
        plain { $($plain:ident($request:ty) -> $response:ty;)* }
        raw { $($raw:ident($raw_request:ty) -> $raw_response:ty;)* }
    ) => {
        #[tonic::async_trait]
        impl $service for $server {
            $($stream)*
            $(async fn $plain(&self, request: tonic::Request<$request>) -> Result<tonic::Response<$response>, tonic::Status> {
                Ok(tonic::Response::new(<$server>::$plain(self, request.into_inner()).await?))
            })*
            $(async fn $raw(&self, request: tonic::Request<$raw_request>) -> Result<tonic::Response<$raw_response>, tonic::Status> {
                Ok(tonic::Response::new(<$server>::$raw(self, request).await?))
            })*
        }
    };
}
