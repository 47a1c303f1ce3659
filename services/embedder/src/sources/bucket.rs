//! Sources on S3: one object is read as a file, and a prefix as a folder.

use super::trees::Tree;
use super::{Options, Result, Sink, Source, extension, folder};
use futures::{StreamExt, TryStreamExt};
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use std::io::Write;
use std::sync::Arc;
use tokio::runtime::Handle;

/// How many objects, and at most how many bytes, are fetched at once.
const PREFETCH: (u64, u64) = (16, 256 << 20);

pub(super) struct Bucket {
    objects: Arc<dyn ObjectStore>,
    runtime: Handle,
    at_once: usize,
}

pub(super) fn open(url: &str, options: &Options) -> Result<Source> {
    let objects = exnav_store::bucket(url)?;
    let runtime = Handle::current();
    // Consoles mark a folder by an empty object, whose listed name has lost its final slash.
    let is_file =
        |object: &ObjectMeta| object.size > 0 || !extension(object.location.as_ref()).is_empty();
    let listing = objects
        .list(None)
        .try_filter(|object| std::future::ready(is_file(object)));
    let listing = runtime.block_on(listing.try_collect::<Vec<_>>());
    // A file may be read without the right to list.
    let is_object = |name: &str| {
        listing
            .as_ref()
            .map_or(!extension(name).is_empty(), Vec::is_empty)
    };
    if let Some((prefix, name)) = url.rsplit_once('/')
        && prefix != "s3:/"
        && !name.is_empty()
        && is_object(name)
    {
        return open_object(prefix, name, options);
    }
    let files = listing?;
    let at_once = PREFETCH.1 / files.iter().map(|file| file.size).fold(1, u64::max);
    let bucket = Bucket {
        objects,
        runtime,
        at_once: at_once.clamp(1, PREFETCH.0) as usize,
    };
    folder::open(
        Tree::bucket(
            bucket,
            files.iter().map(|file| file.location.to_string()).collect(),
        ),
        options,
    )
}

fn open_object(prefix: &str, name: &str, options: &Options) -> Result<Source> {
    let mut copy = tempfile::Builder::new().suffix(name).tempfile()?;
    Handle::current().block_on(async {
        let mut chunks = exnav_store::bucket(prefix)?
            .get(&Path::parse(name)?)
            .await?
            .into_stream();
        while let Some(chunk) = chunks.try_next().await? {
            copy.write_all(&chunk)?;
        }
        Result::<()>::Ok(())
    })?;
    let source = super::open_file(copy.path(), options)?;
    let read = source.reader;
    Ok(Source {
        reader: Box::new(move |sink: Sink| read(sink).and(Ok(copy.close()?))),
        ..source
    })
}

impl Bucket {
    /// An object that is gone, forbidden or too large fails alone. A bucket that cannot be reached fails them all.
    pub fn read(
        &self,
        names: &[String],
        check_size: impl Fn(u64) -> Result<()> + Copy + Send + 'static,
        mut visit: impl FnMut(&str, Result<Vec<u8>>) -> Result<()>,
    ) -> Result<()> {
        // In tasks of their own, or they would time out while `visit` waits for room in the queue.
        let start = |name: &String| {
            self.runtime
                .spawn(fetch(self.objects.clone(), name.clone(), check_size))
        };
        let mut fetched = futures::stream::iter(names)
            .map(start)
            .buffered(self.at_once);
        names.iter().try_for_each(|name| {
            let content = self
                .runtime
                .block_on(fetched.next())
                .ok_or("the listing ended early")???;
            visit(name, content)
        })
    }
}

async fn fetch(
    objects: Arc<dyn ObjectStore>,
    name: String,
    check_size: impl Fn(u64) -> Result<()>,
) -> Result<Result<Vec<u8>>> {
    let object = match objects.get(&Path::parse(name)?).await {
        Err(object_store::Error::NotFound { .. }) => {
            return Ok(Err("the object no longer exists".into()));
        }
        Err(object_store::Error::PermissionDenied { .. }) => {
            return Ok(Err("the object may not be read".into()));
        }
        object => object?,
    };
    match check_size(object.meta.size) {
        Ok(()) => Ok(Ok(object.bytes().await?.into())),
        Err(too_large) => Ok(Err(too_large)),
    }
}
