//! Checks a CSV file's quotes on its way to the parser.

use exnav_item::TEXT_BYTES;
use std::io::{self, Read};

/// Four times what a spreadsheet can hold. A cell takes far more memory than its separator.
const CELLS_A_ROW: usize = 65_536;

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Bare,
    Quoted,
    AfterQuote,
}

/// Fails where the `csv` crate would silently join rows: at a quote that is never closed. It also bounds a row,
/// and ends every row with a line feed alone.
pub(crate) struct QuoteCheck<R> {
    text: R,
    delimiter: u8,
    state: State,
    line: usize,
    opened_on: usize,
    /// Whether the quoted cell holds a line ending.
    spans_lines: bool,
    length: usize,
    separators: usize,
}

impl<R: io::BufRead> QuoteCheck<R> {
    pub fn new(text: R, delimiter: u8) -> Self {
        Self {
            text,
            delimiter,
            state: State::CellStart,
            line: 1,
            opened_on: 1,
            spans_lines: false,
            length: 0,
            separators: 0,
        }
    }

    fn unclosed(&self) -> io::Error {
        io::Error::other(format!(
            "line {}: a quote opens a cell and is never closed",
            self.opened_on
        ))
    }

    fn step(&mut self, byte: u8) -> io::Result<()> {
        self.length += 1;
        self.state = match (self.state, byte) {
            (State::Quoted, b'"') => State::AfterQuote,
            (State::Quoted, _) | (State::AfterQuote, b'"') => State::Quoted,
            (State::CellStart, b'"') => {
                self.opened_on = self.line;
                self.spans_lines = false;
                State::Quoted
            }
            (_, b'\n') => {
                self.length = 0;
                self.separators = 0;
                State::CellStart
            }
            _ if byte == self.delimiter => {
                self.separators += 1;
                State::CellStart
            }
            (State::AfterQuote, _) if self.spans_lines => return Err(self.unclosed()),
            _ => State::Bare,
        };
        self.spans_lines |= matches!(byte, b'\n' | b'\r');
        self.line += usize::from(byte == b'\n');
        let line = self.line;
        if self.length > TEXT_BYTES {
            Err(io::Error::other(format!(
                "line {line}: the row is over 16 MiB"
            )))
        } else if self.separators >= CELLS_A_ROW {
            Err(io::Error::other(format!(
                "line {line}: the row has over {CELLS_A_ROW} cells"
            )))
        } else {
            Ok(())
        }
    }

    fn next_byte(&mut self) -> io::Result<Option<u8>> {
        let Some(&byte) = self.text.fill_buf()?.first() else {
            return Ok(None);
        };
        self.text.consume(1);
        if self.state == State::Quoted {
            return Ok(Some(byte));
        }
        if byte == b'\r' && self.text.fill_buf()?.first() == Some(&b'\n') {
            self.text.consume(1);
        }
        Ok(Some(if byte == b'\r' { b'\n' } else { byte }))
    }
}

impl<R: io::BufRead> Read for QuoteCheck<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        for (filled, slot) in buffer.iter_mut().enumerate() {
            *slot = match self.next_byte()? {
                Some(byte) => byte,
                None if self.state == State::Quoted => return Err(self.unclosed()),
                None if self.length > 0 => b'\n',
                None => return Ok(filled),
            };
            self.step(*slot)?;
        }
        Ok(buffer.len())
    }
}
