//! Sources on S3: one object is read as a file, and a prefix as a folder.

use super::trees::Tree;
use super::{Options, Result, Sink, Source, extension, folder};
use futures::{StreamExt, TryStreamExt};
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use std::io::Write;
use std::sync::Arc;
use tokio::runtime::Handle;

/// Objects fetched at once.
const PREFETCH: usize = 16;

pub(super) struct Bucket {
    objects: Arc<dyn ObjectStore>,
    runtime: Handle,
}

pub(super) fn open(url: &str, options: &Options) -> Result<Source> {
    let bucket = Bucket { objects: exnav_store::bucket(url)?, runtime: Handle::current() };
    let names = bucket.names()?;
    match url.rsplit_once('/') {
        Some((prefix, name)) if names.is_empty() && !name.is_empty() && prefix != "s3:/" => {
            open_object(prefix, name, options)
        }
        _ => folder::open(Tree::bucket(bucket, names), options),
    }
}

fn open_object(prefix: &str, name: &str, options: &Options) -> Result<Source> {
    let mut copy = tempfile::Builder::new().suffix(name).tempfile()?;
    Handle::current().block_on(async {
        let mut chunks = exnav_store::bucket(prefix)?.get(&Path::parse(name)?).await?.into_stream();
        while let Some(chunk) = chunks.try_next().await? {
            copy.write_all(&chunk)?;
        }
        Result::<()>::Ok(())
    })?;
    let source = super::open_file(copy.path(), options)?;
    let read = source.reader;
    Ok(Source { reader: Box::new(move |sink: Sink| read(sink).and(Ok(copy.close()?))), ..source })
}

impl Bucket {
    fn names(&self) -> Result<Vec<String>> {
        // Consoles mark a folder by an empty object, whose listed name has lost its final slash.
        let is_file = |object: &ObjectMeta| object.size > 0 || !extension(object.location.as_ref()).is_empty();
        let files = self.objects.list(None).try_filter(|object| std::future::ready(is_file(object)));
        Ok(self.runtime.block_on(files.map_ok(|object| object.location.to_string()).try_collect())?)
    }

    /// An object that is gone or too large fails alone. A bucket that cannot be reached fails them all.
    pub fn read(
        &self,
        names: &[String],
        check_size: impl Fn(u64) -> Result<()> + Copy + Send + 'static,
        mut visit: impl FnMut(&str, Result<Vec<u8>>) -> Result<()>,
    ) -> Result<()> {
        // In tasks of their own, or they would time out while `visit` waits for room in the queue.
        let start = |name: &String| self.runtime.spawn(fetch(self.objects.clone(), name.clone(), check_size));
        let mut fetched = futures::stream::iter(names).map(start).buffered(PREFETCH);
        names.iter().try_for_each(|name| {
            let content = self.runtime.block_on(fetched.next()).ok_or("the listing ended early")???;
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
        Err(object_store::Error::NotFound { .. }) => return Ok(Err("the object no longer exists".into())),
        object => object?,
    };
    match check_size(object.meta.size) {
        Ok(()) => Ok(Ok(object.bytes().await?.into())),
        Err(too_large) => Ok(Err(too_large)),
    }
}
