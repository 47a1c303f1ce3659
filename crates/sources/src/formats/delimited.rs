//! CSV and its relatives.

use crate::columns::grid::Grid;
use crate::columns::quotes::QuoteCheck;
use crate::columns::survey::is_known_name;
use crate::columns::{self, Cell, Records, Visit};
use crate::format::{Format, PLAIN_TEXT};
use crate::stream::{File, NOT_UTF8};
use crate::{Options, Result, Source};
use exnav_item::plain;
use std::io::Read;

pub(super) const EXTENSIONS: &[&str] = &["csv", "tsv", "tab", "psv"];
const DELIMITERS: [u8; 4] = *b",;\t|";
/// For a file of one column, whose commas are text: the unit separator, which no text has.
const NO_DELIMITER: u8 = 0x1f;

pub(super) struct Delimited;

impl Format for Delimited {
    fn extensions(&self) -> &'static [&'static str] {
        EXTENSIONS
    }

    fn claims(&self, file: &File, options: &Options) -> Result<bool> {
        Ok(file.has_extension(EXTENSIONS)
            || file.has_extension(PLAIN_TEXT) && starts_with_header(file, options)?)
    }

    fn open(&self, file: File, options: &Options) -> Result<Source> {
        columns::open(records(file, options)?, options)
    }
}

/// The delimiter by which `line` is a header with a known name.
fn header_delimiter(line: &str) -> Option<u8> {
    let names = |delimiter: &u8| {
        line.split(char::from(*delimiter))
            .filter(|cell| is_known_name(cell))
            .count()
    };
    let present = DELIMITERS
        .into_iter()
        .filter(|&delimiter| line.contains(char::from(delimiter)));
    present
        .filter(|delimiter| names(delimiter) > 0)
        .max_by_key(names)
        .or(is_known_name(line).then_some(NO_DELIMITER))
}

/// Whether a `.txt` file has columns.
fn starts_with_header(file: &File, options: &Options) -> Result<bool> {
    let head = file.head()?;
    let first = head
        .lines()
        .find(|line| !line.trim().is_empty())
        .unwrap_or_default();
    let is_name = |cell: &str| {
        plain(cell).split('_').count() <= 4 && !cell.trim_end().ends_with(['.', '?', '!'])
    };
    let is_header = header_delimiter(first)
        .is_some_and(|delimiter| first.split(char::from(delimiter)).all(is_name));
    Ok(is_header
        || options.delimiter.is_some()
        || options.id_column.is_some()
        || !options.text_columns.is_empty())
}

fn delimiter(file: &File) -> Result<u8> {
    let head = file.head()?;
    let lines: Vec<_> = head
        .lines()
        .filter(|line| !line.trim().is_empty())
        .take(200)
        .collect();
    // A known name may also be a title or a cell, so the rows below it must agree.
    let header = |at: usize| {
        let widths = |delimiter| {
            let below = lines[at + 1..].join("\n");
            reader(delimiter, below.as_bytes())
                .into_byte_records()
                .flatten()
                .map(|record| record.len())
                .collect::<Vec<_>>()
        };
        let is_grid = |widths: Vec<usize>| {
            widths.len() > 1 && widths.iter().all(|&width| width > 1 && width == widths[0])
        };
        header_delimiter(lines[at]).filter(|&found| match found {
            NO_DELIMITER => {
                at == 0 && plain(lines[0]) == "text"
                    || !DELIMITERS.map(widths).into_iter().any(is_grid)
            }
            _ => {
                at == 0
                    || 2 * widths(found).iter().filter(|&&width| width > 1).count()
                        > widths(found).len()
            }
        })
    };
    if let Some(delimiter) = (0..lines.len().min(10))
        .filter_map(header)
        .min_by_key(|&found| found == NO_DELIMITER)
    {
        return Ok(delimiter);
    }
    let sniffed = csv_nose::Sniffer::new()
        .sniff_bytes(head.as_bytes())
        .map(|found| found.dialect.delimiter);
    Ok(sniffed
        .ok()
        .filter(|delimiter| DELIMITERS.contains(delimiter))
        .unwrap_or(b','))
}

pub(super) fn reader<R: Read>(delimiter: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

fn records(file: File, options: &Options) -> Result<Records> {
    let delimiter = options.delimiter.map_or_else(|| delimiter(&file), Ok)?;
    Ok(Box::new(move |visit: Visit| {
        let mut reader = reader(delimiter, QuoteCheck::new(file.text()?, delimiter));
        let mut grid = Grid::new("line", visit);
        let mut record = csv::ByteRecord::new();
        while reader.read_byte_record(&mut record)? {
            // Counted back from the record's end, as its start would be that of any blank lines before it.
            let breaks = record
                .as_slice()
                .iter()
                .filter(|&&byte| byte == b'\n')
                .count();
            let line = (reader.position().line() as usize).saturating_sub(breaks + 1);
            let cell = |bytes| {
                Ok(Cell::Text(
                    str::from_utf8(bytes)
                        .map_err(|_| format!("line {line} {NOT_UTF8}"))?
                        .into(),
                ))
            };
            grid.push(line, record.iter().map(cell).collect::<Result<_>>()?)?;
        }
        grid.finish()
    }))
}
