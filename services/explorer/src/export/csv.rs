//! CSV that is safe to open in a spreadsheet.

use super::writer::{Cells, Column, Result, Writer};
use std::borrow::Cow;

/// Without it, Excel garbles all but ASCII.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) struct Csv;

pub(super) fn header(columns: &[Column]) -> Result<Vec<u8>> {
    let names = columns
        .iter()
        .map(|column| column.header.as_str().into())
        .collect();
    Ok([BYTE_ORDER_MARK.into(), Csv.write(&[names])?].concat())
}

impl Writer for Csv {
    fn write(&mut self, rows: &[Cells]) -> Result<Vec<u8>> {
        // Quoted throughout, so that a spreadsheet that splits at semicolons finds no formula inside a cell either.
        let mut writer = csv::WriterBuilder::new()
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(Vec::new());
        for cells in rows {
            writer.write_record(cells.iter().map(|cell| escape_cell(cell).into_owned()))?;
        }
        Ok(writer.into_inner()?)
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;
    use rand::seq::IndexedRandom;

    #[test]
    fn formulas_are_escaped_and_numbers_are_not() {
        assert_eq!(escape_cell("=1+1"), "'=1+1");
        assert_eq!(escape_cell(" @cmd"), "' @cmd");
        assert_eq!(escape_cell("'=1"), "''=1");
        assert_eq!(escape_cell("-1.5"), "-1.5");
        assert_eq!(escape_cell("'tis"), "'tis");
    }

    #[test]
    fn any_cell_comes_back_as_it_was() {
        let mut random = exnav_index::random(0, 0);
        let characters: Vec<_> = "'=+-@ \t\r1.a".chars().collect();
        for _ in 0..20_000 {
            let length = random.random_range(0..6);
            let cell: String = (0..length)
                .filter_map(|_| characters.choose(&mut random))
                .collect();
            assert_eq!(unescape_cell(&escape_cell(&cell)), cell);
        }
    }
}
