//! Named files, wherever they are.

use crate::Result;
use std::io::Read;

/// Takes a file's name with its content, or with why that cannot be had.
pub(crate) type VisitFile<'a> = &'a mut dyn FnMut(&str, Result<Vec<u8>>) -> Result<()>;

pub(crate) trait Tree: Send + Sync + 'static {
    /// Paths below the root, with forward slashes.
    fn names(&self) -> Result<Vec<String>>;

    /// Visits each of `names` in turn. A file of over `limit` bytes is not read.
    fn read(&self, names: &[&str], limit: usize, visit: VisitFile) -> Result<()>;
}

/// What systems and tools leave behind.
pub(crate) fn is_stray(name: &str) -> bool {
    name.starts_with('.')
        || ["__macosx", "thumbs.db", "desktop.ini", "@eadir"]
            .contains(&name.to_lowercase().as_str())
}

pub(crate) fn check_size(size: u64, limit: usize) -> Result<()> {
    (size <= limit as u64).ok_or_else(|| format!("the file is over {} MiB", limit >> 20).into())
}

/// Reads a file that is said to have `size` bytes, and may have more.
pub(crate) fn read_whole(content: impl Read, size: u64, limit: usize) -> Result<Vec<u8>> {
    check_size(size, limit)?;
    let mut bytes = Vec::with_capacity(size as usize);
    content.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, limit)?;
    Ok(bytes)
}
