//! One immutable version of a corpus, reduced to what questions and search need. Rows are in cell order.

mod build;
pub(crate) mod cells;
pub mod dates;
mod file;
mod projection;
mod search;
pub(crate) mod smoothing;
pub mod table;
mod tokens;
mod write;

pub use build::{Builder, Entry, Listed};
pub use file::Bytes;
pub use tokens::Vocabulary;

use crate::lexical::{self, Term};
use crate::{Error, Key, Row};
use file::{Column, Reader};
use projection::Projection;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;

/// How many principal components are kept.
pub const DIMENSIONS: usize = 128;
/// How many leading components the paper's learners see.
pub const LEADING: usize = 32;
/// Room for those and one more, in whole vector registers.
pub(crate) const COARSE: usize = 48;
/// The size of the random sample that stands for a larger corpus in smoothing and discovery.
pub(crate) const LANDMARKS: usize = 10_000;
const NO_ROW: Row = Row::MAX;

pub(crate) type Reduced = [f32; DIMENSIONS];
pub(crate) type Code = [i8; DIMENSIONS];
pub type Leading = [f32; LEADING];

/// How long the projection and the cells may be kept.
#[derive(Clone, Serialize, Deserialize)]
struct Fit {
    /// How many more items may come or go.
    changes_left: isize,
    /// The places of the items that the fit and the smoothing were drawn from, and so hold traces of.
    sources: BTreeSet<u64>,
}

#[derive(Serialize, Deserialize)]
struct Head {
    projection: Projection,
    fit: Fit,
    fields: Vec<table::Field>,
}

pub struct Index {
    head: Head,
    pub(crate) centres: Column<Reduced>,
    cell_starts: Column<Row>,
    pub(crate) landmarks: Column<Row>,
    pub(crate) smoothed_landmarks: Column<Reduced>,
    rows: Column<Row>,
    keys: Column<Key>,
    places: Column<u64>,
    /// Each item's squared distance from the mean, before any component is dropped.
    energies: Column<f32>,
    codes: Column<Code>,
    pub(crate) smoothed: Column<Code>,
    term_starts: Column<u64>,
    terms: Column<Term>,
    /// Pairs of a term's number and how many texts have it, in order.
    frequencies: Column<[u32; 2]>,
    pub table: table::Table,
    centre_codes: Vec<Code>,
    centre_energies: Vec<f32>,
}

impl Index {
    /// Reads what [`Builder::finish`] wrote, without copying it.
    pub fn open(bytes: Bytes) -> Result<Self, Error> {
        let mut file = Reader { bytes, at: 0 };
        let head: Head = postcard::from_bytes(&file.column::<u8>()?)
            .map_err(|error| Error::BadIndex(error.to_string()))?;
        let centres: Column<Reduced> = file.column()?;
        Ok(Self {
            centre_codes: centres
                .iter()
                .map(|centre| head.projection.encode(centre))
                .collect(),
            centre_energies: centres
                .iter()
                .map(|centre| crate::simd::dot(centre, centre))
                .collect(),
            centres,
            cell_starts: file.column()?,
            landmarks: file.column()?,
            smoothed_landmarks: file.column()?,
            rows: file.column()?,
            keys: file.column()?,
            places: file.column()?,
            energies: file.column()?,
            codes: file.column()?,
            smoothed: file.column()?,
            term_starts: file.column()?,
            terms: file.column()?,
            frequencies: file.column()?,
            table: table::Table {
                columns: head
                    .fields
                    .iter()
                    .map(|_| file.column())
                    .collect::<Result<_, _>>()?,
                fields: head.fields.clone(),
            },
            head,
        })
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn is_table(&self) -> bool {
        !self.table.fields.is_empty()
    }

    /// The length of the encoder's vectors.
    pub fn width(&self) -> usize {
        self.head.projection.mean.len()
    }

    pub fn row(&self, key: Key) -> Option<Row> {
        self.rows
            .get(key as usize)
            .copied()
            .filter(|&row| row != NO_ROW)
    }

    pub fn key(&self, row: Row) -> Key {
        self.keys[row as usize]
    }

    /// What the builder was given as [`Entry::place`].
    pub fn place(&self, row: Row) -> u64 {
        self.places[row as usize]
    }

    pub fn leading(&self, row: Row) -> Leading {
        let code = &self.codes[row as usize];
        let steps = &self.head.projection.steps[..LEADING];
        std::array::from_fn(|i| f32::from(code[i]) * steps[i])
    }

    /// The variance along each component that the data spans.
    pub fn variances(&self) -> &[f32] {
        self.head.projection.variances()
    }

    pub(crate) fn projection(&self) -> &Projection {
        &self.head.projection
    }

    pub(crate) fn reduced(&self, row: Row) -> Reduced {
        self.head.projection.decode(&self.codes[row as usize])
    }

    pub(crate) fn cell_count(&self) -> usize {
        self.centres.len()
    }

    pub(crate) fn cell(&self, cell: usize) -> Range<Row> {
        self.cell_starts[cell]..self.cell_starts[cell + 1]
    }

    pub(crate) fn cell_of(&self, row: Row) -> usize {
        self.cell_starts.partition_point(|&start| start <= row) - 1
    }

    pub(crate) fn has_terms(&self) -> bool {
        !self.terms.is_empty()
    }

    pub(crate) fn terms(&self, row: Row) -> &[Term] {
        let bounds = self.term_starts.get(row as usize..row as usize + 2);
        bounds.map_or_default(|bounds| &self.terms[bounds[0] as usize..bounds[1] as usize])
    }

    /// Weighs the terms of a text from outside as the corpus's own are weighed.
    pub(crate) fn weigh(&self, terms: &[Term]) -> Vec<Term> {
        let found = |number| {
            self.frequencies
                .binary_search_by_key(&number, |pair| pair[0])
        };
        lexical::weigh(terms, self.len(), |number| {
            found(number).map_or(1, |at| self.frequencies[at][1])
        })
    }
}
