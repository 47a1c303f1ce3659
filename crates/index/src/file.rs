//! The index as bytes: length-prefixed, aligned columns that are used in place.

use bytemuck::Pod;
use std::io::{self, Write};
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// Memory that holds an index, such as a mapped file.
pub type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

#[derive(Debug, thiserror::Error)]
#[error("the index is unreadable: {0}")]
pub struct BadIndex(pub(crate) String);

const ALIGNMENT: usize = 64;

pub(crate) fn write_column<T: Pod>(out: &mut dyn Write, values: &[T]) -> io::Result<()> {
    write_parts(out, values.len(), [values])
}

/// Writes a column of `length` values that come a part at a time.
pub(crate) fn write_parts<T: Pod>(
    out: &mut dyn Write,
    length: usize,
    parts: impl IntoIterator<Item = impl AsRef<[T]>>,
) -> io::Result<()> {
    let bytes = length * size_of::<T>();
    let mut header = [0; ALIGNMENT];
    header[..8].copy_from_slice(&(bytes as u64).to_le_bytes());
    out.write_all(&header)?;
    parts
        .into_iter()
        .try_for_each(|part| out.write_all(bytemuck::cast_slice(part.as_ref())))?;
    out.write_all(&[0; ALIGNMENT][..bytes.next_multiple_of(ALIGNMENT) - bytes])
}

pub(crate) struct Reader {
    pub bytes: Bytes,
    pub at: usize,
}

impl Reader {
    pub fn column<T: Pod>(&mut self) -> Result<Column<T>, BadIndex> {
        let cut = || {
            BadIndex(format!(
                "a column at byte {} is cut short or misaligned",
                self.at
            ))
        };
        let bytes = (*self.bytes).as_ref();
        let length = bytes
            .get(self.at..)
            .and_then(<[u8]>::first_chunk)
            .ok_or_else(cut)?;
        let start = self.at + ALIGNMENT;
        let range = start..start.saturating_add(u64::from_le_bytes(*length) as usize);
        bytemuck::try_cast_slice::<u8, T>(bytes.get(range.clone()).ok_or_else(cut)?)
            .map_err(|_| cut())?;
        self.at = range.end.next_multiple_of(ALIGNMENT);
        Ok(Column {
            bytes: self.bytes.clone(),
            range,
            values: PhantomData,
        })
    }
}

pub(crate) struct Column<T> {
    bytes: Bytes,
    range: Range<usize>,
    values: PhantomData<T>,
}

impl<T: Pod> Deref for Column<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&(*self.bytes).as_ref()[self.range.clone()])
    }
}
