//! The rows of a file with columns, whatever its format.

use super::cell::Cell;
use crate::Result;

/// Where a record is in its file, such as line 7.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// "line", "row" or "record".
    pub unit: &'static str,
    pub number: usize,
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} {}", self.unit, self.number)
    }
}

pub(crate) struct Record<'a> {
    pub place: Place,
    /// Each with its column's name, or else why the record cannot be read.
    pub cells: Result<Vec<(&'a str, Cell)>, String>,
}

pub(crate) type Visit<'a> = &'a mut dyn FnMut(Record) -> Result<()>;

/// Visits a file's records from its start, and returns any remark for the summary.
pub(crate) type Records = Box<dyn Fn(Visit) -> Result<String> + Send + Sync>;
