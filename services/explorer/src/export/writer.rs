//! What every format of export does.

use std::borrow::Cow;
use std::str::FromStr;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// One cell for each column. An empty cell of a numeric column is a missing number.
pub(crate) type Cells<'a> = Vec<Cow<'a, str>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Type {
    Text,
    Probability,
    Integer,
    Real,
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub header: String,
    pub holds: Type,
}

impl Column {
    /// `None` for an empty cell.
    pub fn number<T: FromStr>(&self, cell: &str) -> Result<Option<T>> {
        if cell.is_empty() {
            return Ok(None);
        }
        // The types come from the index, which lags behind the rows while a job runs.
        let changed = |_| {
            format!(
                "column {:?} is being changed; try again when the job is done",
                self.header
            )
        };
        Ok(Some(cell.parse().map_err(changed)?))
    }

    /// The same for a whole number, which may be written like `12.0` or `1e3`.
    pub fn integer(&self, cell: &str) -> Result<Option<i64>> {
        match cell.parse::<f64>() {
            Ok(real) if real.fract() == 0.0 => Ok(Some(cell.parse().unwrap_or(real as i64))),
            _ => self.number(cell),
        }
    }
}

pub(crate) trait Writer: Send {
    /// The next part of the file.
    fn write(&mut self, rows: &[Cells]) -> Result<Vec<u8>>;

    /// The end of the file.
    fn finish(self: Box<Self>) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
}
