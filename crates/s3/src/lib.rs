//! How ExNav reaches S3, for its own blobs and for users' sources.

mod bucket;
mod listing;
mod profile;

pub use bucket::{Bucket, Listing, Unusable};
