//! Sources whose items are files: a directory, an archive or an S3 prefix.

pub(crate) mod bucket;
mod directory;
mod items;
pub(crate) mod tree;

pub(crate) use directory::Directory;
pub(crate) use items::{is_image, open};
