//! Writes results or labels as CSV, JSON Lines or Parquet, a batch at a time.

use exnav_proto::ExportFormat;
use exnav_store::Item;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, FloatType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use std::borrow::Cow;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// What an export has before the metadata.
pub const OWN_COLUMNS: [&str; 6] = [
    "id",
    "probability",
    "verdict",
    "author",
    "failed_groups",
    "text",
];
const PROBABILITY: usize = 1;

/// What the session says of an item.
#[derive(Clone, Default)]
pub(crate) struct Judgement {
    pub probability: f32,
    pub verdict: &'static str,
    pub author: String,
    pub failed_groups: String,
}

enum Sink {
    Csv,
    JsonLines,
    Parquet(Box<SerializedFileWriter<Vec<u8>>>),
}

pub(crate) struct Exporter {
    sink: Sink,
    /// Positions in `OWN_COLUMNS` followed by the metadata, each with its header.
    columns: Vec<(usize, String)>,
    metadata: Vec<String>,
}

/// Whether a spreadsheet would run a cell, now or once it has dropped some leading apostrophes.
fn is_formula(cell: &str) -> bool {
    let bare = cell.trim_start_matches('\'');
    let is_number = bare.parse::<f64>().is_ok_and(f64::is_finite);
    (bare.trim_start().starts_with(['=', '+', '-', '@']) && !is_number)
        || bare.starts_with(['\t', '\r'])
}

fn escape_cell(cell: &str) -> Cow<'_, str> {
    if is_formula(cell) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

/// Reverses what a CSV export does to a cell.
pub fn unescape_cell(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| is_formula(rest))
        .unwrap_or(cell)
}

fn csv_lines<'a>(
    mut bytes: Vec<u8>,
    rows: impl IntoIterator<Item = Vec<Cow<'a, str>>>,
) -> Result<Vec<u8>> {
    // Quoted throughout, so that a spreadsheet that splits at semicolons finds no formula inside a cell either.
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(&mut bytes);
    for row in rows {
        writer.write_record(row.iter().map(|cell| escape_cell(cell).into_owned()))?;
    }
    drop(writer);
    Ok(bytes)
}

impl Exporter {
    /// Returns the exporter and the start of the file.
    pub fn new(
        format: ExportFormat,
        has_groups: bool,
        has_text: bool,
        metadata: Vec<String>,
    ) -> Result<(Self, Vec<u8>)> {
        let own = OWN_COLUMNS.into_iter().enumerate().filter(|(_, name)| {
            (has_groups || *name != "failed_groups") && (has_text || *name != "text")
        });
        let mut columns: Vec<_> = own.map(|(at, name)| (at, name.to_owned())).collect();
        for (at, name) in metadata.iter().enumerate() {
            let mut header = name.clone();
            while columns
                .iter()
                .any(|(_, other)| other.eq_ignore_ascii_case(&header))
            {
                header.insert_str(0, "metadata.");
            }
            columns.push((OWN_COLUMNS.len() + at, header));
        }
        let (sink, start) = match format {
            ExportFormat::JsonLines => (Sink::JsonLines, Vec::new()),
            ExportFormat::Parquet => (Sink::Parquet(parquet_writer(&columns)?.into()), Vec::new()),
            // Without the byte-order mark, Excel garbles all but ASCII.
            _ => (
                Sink::Csv,
                csv_lines(
                    "\u{feff}".into(),
                    [columns.iter().map(|(_, header)| header.into()).collect()],
                )?,
            ),
        };
        Ok((
            Self {
                sink,
                columns,
                metadata,
            },
            start,
        ))
    }

    pub fn write(&mut self, batch: &[(Item, &Judgement)]) -> Result<Vec<u8>> {
        let Self {
            sink,
            columns,
            metadata,
        } = self;
        let cell = |row: usize, column: usize| -> Cow<str> {
            let (item, judgement) = &batch[row];
            match column {
                0 => item.id.as_str().into(),
                PROBABILITY => judgement.probability.to_string().into(),
                2 => judgement.verdict.into(),
                3 => judgement.author.as_str().into(),
                4 => judgement.failed_groups.as_str().into(),
                5 => item.text.as_str().into(),
                _ => item
                    .metadata
                    .get(&metadata[column - OWN_COLUMNS.len()])
                    .map_or_default(String::as_str)
                    .into(),
            }
        };
        let rows = 0..batch.len();
        match sink {
            Sink::Csv => csv_lines(
                Vec::new(),
                rows.map(|row| {
                    columns
                        .iter()
                        .map(|(column, _)| cell(row, *column))
                        .collect()
                }),
            ),
            Sink::JsonLines => rows.into_iter().try_fold(Vec::new(), |mut bytes, row| {
                let value = |column| {
                    if column == PROBABILITY {
                        cell(row, column).parse()
                    } else {
                        Ok(cell(row, column).into())
                    }
                };
                let fields = columns
                    .iter()
                    .map(|(column, header)| Ok((header.clone(), value(*column)?)));
                serde_json::to_writer(
                    &mut bytes,
                    &fields.collect::<Result<serde_json::Map<_, _>>>()?,
                )?;
                bytes.push(b'\n');
                Ok(bytes)
            }),
            Sink::Parquet(writer) => {
                let mut group = writer.next_row_group()?;
                for (column, _) in columns.iter() {
                    let mut out = group.next_column()?.ok_or("the schema has every column")?;
                    if *column == PROBABILITY {
                        out.typed::<FloatType>().write_batch(
                            &batch
                                .iter()
                                .map(|row| row.1.probability)
                                .collect::<Vec<_>>(),
                            None,
                            None,
                        )?;
                    } else {
                        let cells: Vec<ByteArray> = rows
                            .clone()
                            .map(|row| cell(row, *column).as_ref().into())
                            .collect();
                        out.typed::<ByteArrayType>()
                            .write_batch(&cells, None, None)?;
                    }
                    out.close()?;
                }
                group.close()?;
                Ok(std::mem::take(writer.inner_mut()))
            }
        }
    }

    /// The end of the file.
    pub fn finish(self) -> Result<Vec<u8>> {
        if let Sink::Parquet(writer) = self.sink {
            Ok(writer.into_inner()?)
        } else {
            Ok(Vec::new())
        }
    }
}

fn parquet_writer(columns: &[(usize, String)]) -> Result<SerializedFileWriter<Vec<u8>>> {
    let field = |(column, header): &(usize, String)| {
        let (physical, logical) = if *column == PROBABILITY {
            (Physical::FLOAT, None)
        } else {
            (Physical::BYTE_ARRAY, Some(LogicalType::String))
        };
        Ok(Type::primitive_type_builder(header, physical)
            .with_logical_type(logical)
            .with_repetition(Repetition::REQUIRED)
            .build()?
            .into())
    };
    let schema = Type::group_type_builder("exnav")
        .with_fields(columns.iter().map(field).collect::<Result<_>>()?)
        .build()?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .build();
    Ok(SerializedFileWriter::new(
        Vec::new(),
        schema.into(),
        properties.into(),
    )?)
}
