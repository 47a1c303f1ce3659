//! Named files in a directory, a zip archive or an S3 prefix, behind one way of reading them.

use super::Result;
use super::bucket::Bucket;
use super::stream::{EXPANDS_TOO_FAR, expansion_limit};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

type Archive = zip::ZipArchive<BufReader<File>>;

enum Backend {
    Directory {
        root: PathBuf,
        confine: Option<PathBuf>,
    },
    Archive(Archive),
    Bucket(Bucket),
}

pub(super) struct Tree {
    backend: Backend,
    /// Paths below the root, with forward slashes.
    pub names: Vec<String>,
}

/// What systems and tools leave behind.
pub(super) fn is_stray(name: &str) -> bool {
    name.starts_with('.')
        || ["__macosx", "thumbs.db", "desktop.ini", "@eadir"]
            .contains(&name.to_lowercase().as_str())
}

pub(super) fn open_zip(path: &Path) -> Result<Archive> {
    let file = File::open(path)?;
    let limit = expansion_limit(file.metadata()?.len());
    let mut archive = zip::ZipArchive::new(BufReader::new(file))?;
    let sizes = (0..archive.len()).map(|at| Ok(u128::from(archive.by_index_raw(at)?.size())));
    if sizes.sum::<Result<u128>>()? > limit.into() {
        Err(EXPANDS_TOO_FAR.into())
    } else {
        Ok(archive)
    }
}

impl Tree {
    pub fn directory(root: PathBuf, confine: Option<PathBuf>) -> Result<Self> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let escapes = |limit: &PathBuf| {
                entry
                    .path()
                    .canonicalize()
                    .is_ok_and(|real| !real.starts_with(limit))
            };
            let is_foreign = entry.path_is_symlink()
                && entry.file_type().is_dir()
                && confine.as_ref().is_some_and(escapes);
            entry.depth() == 0 || !(is_stray(&entry.file_name().to_string_lossy()) || is_foreign)
        };
        let mut names = Vec::new();
        for entry in walkdir::WalkDir::new(&root)
            .follow_links(true)
            .into_iter()
            .filter_entry(is_wanted)
        {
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
                .strip_prefix(&root)?
                .iter()
                .map(|part| part.to_string_lossy())
                .collect();
            names.push(parts.join("/"));
        }
        Ok(Self {
            backend: Backend::Directory { root, confine },
            names,
        })
    }

    pub fn bucket(bucket: Bucket, names: Vec<String>) -> Self {
        Self {
            backend: Backend::Bucket(bucket),
            names,
        }
    }

    pub fn archive(path: &Path) -> Result<Self> {
        let archive = open_zip(path)?;
        let names = archive
            .file_names()
            .map(|name| Ok(name?.to_string()))
            .collect::<Result<Vec<_>>>()?;
        Ok(Self {
            names: names
                .into_iter()
                .filter(|name| !name.ends_with('/'))
                .collect(),
            backend: Backend::Archive(archive),
        })
    }

    /// Visits each of `names` with its content, or with why that cannot be had.
    pub fn read(
        &mut self,
        names: &[String],
        limit: usize,
        mut visit: impl FnMut(&str, Result<Vec<u8>>) -> Result<()>,
    ) -> Result<()> {
        let check = move |size: u64| -> Result<()> {
            if size > limit as u64 {
                Err(format!("the file is over {} MiB", limit >> 20).into())
            } else {
                Ok(())
            }
        };
        let whole = |size: u64, content: &mut dyn Read| -> Result<Vec<u8>> {
            check(size)?;
            let mut bytes = Vec::with_capacity(size as usize);
            check(content.take(limit as u64 + 1).read_to_end(&mut bytes)? as u64)?;
            Ok(bytes)
        };
        match &mut self.backend {
            Backend::Directory { root, confine } => names.iter().try_for_each(|name| {
                let mut read = || -> Result<_> {
                    let path = root.join(name);
                    if let Some(limit) = confine
                        && !path.canonicalize()?.starts_with(limit)
                    {
                        return Err("it is a link that leads out of the allowed root".into());
                    }
                    let mut file = File::open(path)?;
                    whole(file.metadata()?.len(), &mut file)
                };
                visit(name, read())
            }),
            Backend::Archive(archive) => names.iter().try_for_each(|name| {
                visit(
                    name,
                    archive
                        .by_name(name)
                        .map_err(Into::into)
                        .and_then(|mut file| whole(file.size(), &mut file)),
                )
            }),
            Backend::Bucket(bucket) => bucket.read(names, check, visit),
        }
    }
}
