//! Writes results or labels as a file, a batch at a time.

mod csv;
mod json_lines;
mod layout;
mod numbers;
mod parquet;
mod writer;

pub use csv::unescape_cell;
pub use layout::OWN_COLUMNS;
pub(crate) use layout::{Judgement, Layout, Line};
pub(crate) use numbers::column_types;
pub(crate) use writer::Result;

use exnav_proto::ExportFormat;
use writer::{Column, Writer};

/// Returns the writer and the start of the file.
pub(crate) fn start(
    format: ExportFormat,
    columns: Vec<Column>,
) -> Result<(Box<dyn Writer>, Vec<u8>)> {
    Ok(match format {
        ExportFormat::Unspecified | ExportFormat::Csv => {
            (Box::new(csv::Csv), csv::header(&columns)?)
        }
        ExportFormat::JsonLines => (Box::new(json_lines::JsonLines { columns }), Vec::new()),
        ExportFormat::Parquet => (Box::new(parquet::Parquet::new(columns)?), Vec::new()),
    })
}
