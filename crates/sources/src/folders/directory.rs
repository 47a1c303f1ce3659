//! A directory on this machine, with all below it.

use super::tree::{Tree, VisitFile, is_stray, read_whole};
use crate::Result;
use std::fs::File;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub(crate) struct Directory {
    root: PathBuf,
    /// A folder that links must not lead out of.
    confine: Option<PathBuf>,
}

impl Directory {
    pub fn new(root: PathBuf, confine: Option<PathBuf>) -> Self {
        Self { root, confine }
    }

    fn escapes(&self, path: &Path) -> std::io::Result<bool> {
        match &self.confine {
            Some(limit) => Ok(!path.canonicalize()?.starts_with(limit)),
            None => Ok(false),
        }
    }

    fn is_wanted(&self, entry: &DirEntry) -> bool {
        let is_linked_folder = entry.path_is_symlink() && entry.file_type().is_dir();
        let is_foreign = is_linked_folder && self.escapes(entry.path()).unwrap_or(false);
        entry.depth() == 0 || !(is_foreign || is_stray(&entry.file_name().to_string_lossy()))
    }

    fn content(&self, name: &str, limit: usize) -> Result<Vec<u8>> {
        let path = self.root.join(name);
        if self.escapes(&path)? {
            return Err("it is a link that leads out of the allowed root".into());
        }
        let file = File::open(path)?;
        read_whole(&file, file.metadata()?.len(), limit)
    }
}

impl Tree for Directory {
    fn names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        let walk = WalkDir::new(&self.root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| self.is_wanted(entry)) {
            let path = match &entry {
                Ok(entry) if entry.file_type().is_file() => entry.path(),
                Err(error) if error.loop_ancestor().is_none() => match error.path() {
                    // A broken link fails alone, later. A folder that cannot be listed would hide its files.
                    Some(path) if !path.is_dir() => path,
                    _ => return Err(error.to_string().into()),
                },
                _ => continue,
            };
            let parts: Vec<_> = path
                .strip_prefix(&self.root)?
                .iter()
                .map(|part| part.to_string_lossy())
                .collect();
            names.push(parts.join("/"));
        }
        Ok(names)
    }

    fn read(&self, names: &[&str], limit: usize, visit: VisitFile) -> Result<()> {
        names
            .iter()
            .try_for_each(|name| visit(name, self.content(name, limit)))
    }
}
