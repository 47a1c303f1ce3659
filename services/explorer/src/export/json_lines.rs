//! One JSON object a line.

use super::writer::{Cells, Column, Result, Type, Writer};
use serde_json::{Map, Value};

pub(super) struct JsonLines {
    pub columns: Vec<Column>,
}

fn value(column: &Column, cell: &str) -> Result<Value> {
    Ok(match column.holds {
        Type::Text => cell.into(),
        Type::Integer => column.integer(cell)?.into(),
        Type::Probability | Type::Real => column.number::<f64>(cell)?.into(),
    })
}

impl Writer for JsonLines {
    fn write(&mut self, rows: &[Cells]) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for cells in rows {
            let mut object = Map::new();
            for (column, cell) in self.columns.iter().zip(cells) {
                object.insert(column.header.clone(), value(column, cell)?);
            }
            serde_json::to_writer(&mut bytes, &object)?;
            bytes.push(b'\n');
        }
        Ok(bytes)
    }
}
