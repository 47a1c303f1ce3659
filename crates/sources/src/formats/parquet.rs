//! Parquet, row by row.

use super::json;
use crate::columns::{self, Cell, Place, Record, Records, SHORTEST_UNNAMED_VECTOR, Visit};
use crate::format::Format;
use crate::stream::{EXPANDS_TOO_FAR, File, expansion_limit};
use crate::{Options, Result, Source};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use std::path::PathBuf;

/// At four bytes a value, this is the usual limit on expansion. It holds for one column of one row group.
const VALUES_A_BYTE: u64 = 50;
const VALUES_ALWAYS_ALLOWED: u64 = 4 << 20;

pub(super) struct Parquet;

impl Format for Parquet {
    fn extensions(&self) -> &'static [&'static str] {
        &["parquet", "pq"]
    }

    fn open(&self, file: File, options: &Options) -> Result<Source> {
        columns::open(records(file.path), options)
    }
}

fn cell(field: &Field) -> Cell {
    let float = |field: &Field| match field {
        Field::Float16(value) => Some(value.to_f32()),
        Field::Float(value) => Some(*value),
        Field::Double(value) => Some(*value as f32),
        _ => None,
    };
    match field {
        Field::Str(text) => Cell::Text(text.clone()),
        // Widened to a JSON number, 0.1 would read 0.10000000149.
        Field::Float(value) if value.is_finite() => Cell::Number(value.to_string()),
        Field::Decimal(_) => Cell::Number(field.to_string()),
        Field::ListInternal(list) if list.len() >= SHORTEST_UNNAMED_VECTOR => {
            let floats: Option<_> = list.elements().iter().map(float).collect();
            floats.map_or_else(|| json::cell(&field.to_json_value()), Cell::List)
        }
        Field::Bytes(bytes) if let Ok(text) = bytes.as_utf8() => Cell::Text(text.into()),
        _ => json::cell(&field.to_json_value()),
    }
}

/// Runs of one value take next to no room even before compression, so the values are counted as well as the bytes.
fn expands_too_far(groups: &[RowGroupMetaData], file_size: u64) -> bool {
    let bytes = groups.iter().fold(0, |sum: u64, group| {
        sum.saturating_add(group.total_byte_size() as u64)
    });
    let most_values = file_size
        .saturating_mul(VALUES_A_BYTE)
        .max(VALUES_ALWAYS_ALLOWED);
    let mut chunks = groups.iter().flat_map(RowGroupMetaData::columns);
    bytes > expansion_limit(file_size)
        || chunks.any(|chunk| chunk.num_values() as u64 > most_values)
}

fn records(path: PathBuf) -> Records {
    Box::new(move |visit: Visit| {
        let file = std::fs::File::open(&path)?;
        let size = file.metadata()?.len();
        let reader = SerializedFileReader::new(file)?;
        if expands_too_far(reader.metadata().row_groups(), size) {
            return Err(EXPANDS_TOO_FAR.into());
        }
        for (row, number) in reader.get_row_iter(None)?.zip(1..) {
            let row = row?;
            // pandas stores its index under such a name.
            let cells = row
                .get_column_iter()
                .filter(|(name, _)| !name.starts_with("__index_level_"));
            visit(Record {
                place: Place {
                    unit: "row",
                    number,
                },
                cells: Ok(cells
                    .map(|(name, field)| (name.as_str(), cell(field)))
                    .collect()),
            })?;
        }
        Ok(String::new())
    })
}
