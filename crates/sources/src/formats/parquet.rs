//! Parquet, row by row.

use super::json;
use crate::columns::{self, Cell, Place, Record, Records, SHORTEST_UNNAMED_VECTOR, Visit};
use crate::format::Format;
use crate::stream::File;
use crate::{Options, Result, Source};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use std::path::PathBuf;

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

fn records(path: PathBuf) -> Records {
    Box::new(move |visit: Visit| {
        let file = std::fs::File::open(&path)?;
        let limit = crate::stream::expansion_limit(file.metadata()?.len());
        let reader = SerializedFileReader::new(file)?;
        if reader
            .metadata()
            .row_groups()
            .iter()
            .map(|group| group.total_byte_size() as u64)
            .sum::<u64>()
            > limit
        {
            return Err(crate::stream::EXPANDS_TOO_FAR.into());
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
