//! Parquet, with a row group for each batch.

use super::writer::{Cells, Column, Result, Type, Writer};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::{Type as Schema, TypePtr};

pub(super) struct Parquet {
    columns: Vec<Column>,
    file: SerializedFileWriter<Vec<u8>>,
}

fn field(column: &Column) -> Result<TypePtr> {
    let of = |physical| Schema::primitive_type_builder(&column.header, physical);
    let builder = match column.holds {
        Type::Text => of(Physical::BYTE_ARRAY)
            .with_logical_type(Some(LogicalType::String))
            .with_repetition(Repetition::REQUIRED),
        Type::Probability => of(Physical::FLOAT),
        Type::Integer => of(Physical::INT64),
        Type::Real => of(Physical::DOUBLE),
    };
    Ok(builder.build()?.into())
}

impl Parquet {
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        let schema = Schema::group_type_builder("exnav")
            .with_fields(columns.iter().map(field).collect::<Result<_>>()?)
            .build()?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .build();
        let file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into())?;
        Ok(Self { columns, file })
    }
}

fn write_texts(out: &mut SerializedColumnWriter, cells: &[&str]) -> Result<()> {
    let texts: Vec<ByteArray> = cells.iter().map(|&cell| cell.into()).collect();
    out.typed::<ByteArrayType>()
        .write_batch(&texts, None, None)?;
    Ok(())
}

fn write_numbers<D: DataType>(
    out: &mut SerializedColumnWriter,
    cells: &[&str],
    read: impl Fn(&str) -> Result<Option<D::T>>,
) -> Result<()> {
    let mut numbers = Vec::new();
    for cell in cells {
        numbers.extend(read(cell)?);
    }
    let are_present: Vec<_> = cells
        .iter()
        .map(|cell| i16::from(!cell.is_empty()))
        .collect();
    out.typed::<D>()
        .write_batch(&numbers, Some(&are_present), None)?;
    Ok(())
}

impl Writer for Parquet {
    fn write(&mut self, rows: &[Cells]) -> Result<Vec<u8>> {
        let mut group = self.file.next_row_group()?;
        for (at, column) in self.columns.iter().enumerate() {
            let cells: Vec<&str> = rows.iter().map(|cells| &*cells[at]).collect();
            let mut out = group.next_column()?.ok_or("the schema has every column")?;
            match column.holds {
                Type::Text => write_texts(&mut out, &cells)?,
                Type::Probability => {
                    write_numbers::<FloatType>(&mut out, &cells, |cell| column.number(cell))?
                }
                Type::Integer => {
                    write_numbers::<Int64Type>(&mut out, &cells, |cell| column.integer(cell))?
                }
                Type::Real => {
                    write_numbers::<DoubleType>(&mut out, &cells, |cell| column.number(cell))?
                }
            }
            out.close()?;
        }
        group.close()?;
        Ok(std::mem::take(self.file.inner_mut()))
    }

    fn finish(self: Box<Self>) -> Result<Vec<u8>> {
        Ok(self.file.into_inner()?)
    }
}
