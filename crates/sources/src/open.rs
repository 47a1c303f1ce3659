//! From a path or an address to the reader that suits it.

use crate::folders::{self, Directory, bucket};
use crate::source::without_panics;
use crate::stream::File;
use crate::{Options, Result, Source, formats};
use std::path::Path;

/// Opens a file, a folder or an `s3://` address. Blocks, and for `s3://` needs a Tokio runtime.
pub fn open(path: &str, options: &Options) -> Result<Source> {
    let source = without_panics(|| {
        if path.starts_with("s3://") {
            open_remote(path, options)
        } else if Path::new(path).is_dir() {
            folders::open(
                Directory::new(path.into(), options.confine.clone()),
                options,
            )
        } else {
            open_file(Path::new(path), options)
        }
    })?;
    match options.kind {
        _ if source.count == 0 => Err("it holds no items".into()),
        Some(kind) if kind != source.kind => Err(format!(
            "it is of kind {}, and cannot be read as {kind}",
            source.kind
        )
        .into()),
        _ => Ok(source),
    }
}

/// One object is read as a file, and a prefix as a folder.
fn open_remote(url: &str, options: &Options) -> Result<Source> {
    let copy = match bucket::find(url)? {
        bucket::Found::Prefix(prefix) => return folders::open(prefix, options),
        bucket::Found::Object(copy) => copy,
    };
    let mut source = open_file(copy.path(), options)?;
    let read = source.reader;
    source.reader = Box::new(move |wanted, sink| {
        // The copy is deleted with the reader that holds it.
        let _held = &copy;
        read(wanted, sink)
    });
    Ok(source)
}

fn open_file(path: &Path, options: &Options) -> Result<Source> {
    if !path.is_file() {
        return Err("it is neither a file nor a folder".into());
    }
    let file = File::new(path, options.encoding);
    for format in formats::ALL {
        if format.claims(&file, options)? {
            return format.open(file, options);
        }
    }
    if folders::is_image(&file.extension) {
        return Err("it is one image; give the folder that holds the images".into());
    }
    let mut known: Vec<_> = formats::ALL
        .iter()
        .map(|format| format.extensions()[0])
        .collect();
    known.sort_unstable();
    let (other, known) = (file.extension, known.join(", "));
    Err(format!(".{other} files are not supported; ExNav reads {known} files, and folders").into())
}
