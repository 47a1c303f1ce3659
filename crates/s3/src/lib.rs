//! How ExNav reaches S3, for its own blobs and for users' sources.

use object_store::aws::AmazonS3Builder;
use object_store::aws::AmazonS3ConfigKey::Client;
use object_store::path::Path as Name;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore, RetryConfig};
use std::sync::Arc;
use std::time::Duration;

/// An address or a setting that cannot work.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unusable(String);

/// The objects below `s3://bucket/prefix`, reached as the `AWS_*` variables say.
pub fn bucket(url: &str) -> Result<Arc<dyn ObjectStore>, Unusable> {
    let path = url
        .strip_prefix("s3://")
        .ok_or_else(|| Unusable(format!("{url:?} must start with s3://")))?;
    let (bucket, prefix) = path.split_once('/').unwrap_or((path, ""));
    let retry = RetryConfig {
        max_retries: 3,
        retry_timeout: Duration::from_secs(10),
        ..Default::default()
    };
    let s3 = AmazonS3Builder::from_env()
        .with_bucket_name(bucket)
        .with_retry(retry);
    // By default any request must end within 30 s, which a large index cannot. The second limit is on silence in a
    // download, and on the whole of each upload or part of one.
    let s3 = s3.with_config(Client(ClientConfigKey::Timeout), "1day");
    let s3 = s3
        .with_config(Client(ClientConfigKey::ReadTimeout), "5min")
        .build()
        .map_err(|error| Unusable(error.to_string()))?;
    Ok(Arc::new(PrefixStore::new(
        s3,
        Name::parse(prefix).map_err(|error| Unusable(error.to_string()))?,
    )))
}
