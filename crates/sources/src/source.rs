//! A source that has been checked, and can be read any number of times.

use exnav_item::{Entry, Ids, Kind};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Why a source cannot be read, for the user to read.
pub type Problem = Box<dyn std::error::Error + Send + Sync>;
pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

/// Takes each entry in turn. An error from it stops the reading.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(Entry) -> Result<()>;
/// Says whether the entry at a position, from 0, is wanted.
pub(crate) type Wanted<'a> = &'a dyn Fn(usize) -> bool;
pub(crate) type Reader = Box<dyn Fn(Wanted, Sink) -> Result<()> + Send + Sync>;

pub struct Source {
    pub kind: Kind,
    /// The names of the metadata.
    pub columns: Vec<String>,
    /// How many entries it has, the unreadable ones too.
    pub count: usize,
    pub ids: Ids,
    /// What was inferred, for the user to check.
    pub summary: String,
    pub(crate) reader: Reader,
}

impl Source {
    pub fn read(&self, sink: Sink) -> Result<()> {
        self.read_some(&|_| true, sink)
    }

    /// Gives only the wanted entries, in order. A folder does not even open the other files.
    pub fn read_some(&self, wanted: Wanted, sink: Sink) -> Result<()> {
        without_panics(|| (self.reader)(wanted, sink))
    }
}

/// A reader for a format that can only be read from its start to its end.
pub(crate) fn from_the_start(read: impl Fn(Sink) -> Result<()> + Send + Sync + 'static) -> Reader {
    Box::new(move |wanted, sink| {
        let mut position = 0;
        read(&mut |entry| {
            position += 1;
            if wanted(position - 1) {
                sink(entry)
            } else {
                Ok(())
            }
        })
    })
}

/// Some formats' libraries panic on a damaged file.
pub(crate) fn without_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| "the file is damaged")?
}

/// Such as "1 text" or "7 texts".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
