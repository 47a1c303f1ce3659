//! What a file format is.

use crate::stream::File;
use crate::{Options, Result, Source};

/// Extensions that say nothing of a file's layout, so that formats tell such files by their content.
pub(crate) const PLAIN_TEXT: &[&str] = &["txt", "text", "log", "md", "dat", ""];

/// A kind of file. To add one, implement this in `formats/` and name it in `formats::ALL`.
///
/// A format with columns only lists its records, and leaves the rest to [`crate::columns::open`].
pub(crate) trait Format: Sync {
    /// In lower case, the usual one first.
    fn extensions(&self) -> &'static [&'static str];

    /// Whether to read this file. The first format that says so gets it.
    fn claims(&self, file: &File, _options: &Options) -> Result<bool> {
        Ok(file.has_extension(self.extensions()))
    }

    /// Checks the whole file, and works out what it holds.
    fn open(&self, file: File, options: &Options) -> Result<Source>;
}
