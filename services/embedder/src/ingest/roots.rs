//! Which paths a caller may have read.

use exnav_wire::{Error, Result, invalid};
use std::path::{Path, PathBuf};

/// Where a path may lead.
#[derive(Clone, Debug)]
pub enum Roots {
    /// For a user's own command.
    Anywhere,
    /// Folders and `s3://` prefixes.
    Only(Vec<String>),
}

impl Roots {
    /// The path without links, and the folder that its files must stay in.
    pub(crate) fn admit(&self, path: &str) -> Result<(String, Option<PathBuf>)> {
        let resolve = |path: &str| match path.starts_with("s3://") {
            true => Ok(PathBuf::from(path)),
            false => Path::new(path).canonicalize(),
        };
        let unreadable = |error| invalid("path", format!("cannot read {path}: {error}"));
        let name = |resolved: PathBuf| resolved.to_string_lossy().into_owned();
        let Self::Only(roots) = self else {
            return Ok((name(resolve(path).map_err(unreadable)?), None));
        };
        // A path outside the roots gets the same answer whether or not it exists.
        let nearest = Path::new(path)
            .ancestors()
            .find_map(|ancestor| resolve(ancestor.to_str()?).ok());
        let root = roots
            .iter()
            .filter_map(|root| resolve(root).ok())
            .find(|root| nearest.as_ref().is_some_and(|n| n.starts_with(root)));
        let denied = || {
            Error::Denied(format!(
                "path: {path} is not under a root that the operator allowed with --ingest-root"
            ))
        };
        let root = root.ok_or_else(denied)?;
        Ok((name(resolve(path).map_err(unreadable)?), Some(root)))
    }
}
