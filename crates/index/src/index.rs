//! One immutable version of a corpus, reduced to what questions and search need. Rows are in cell order.

use crate::file::{Bytes, Column, Reader};
use crate::lexical::{self, Term};
use crate::projection::Projection;
use crate::{BadIndex, Code, Key, LEADING, Leading, Reduced, Row, table};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;

/// The size of the random sample that stands for a larger corpus in smoothing and discovery.
pub const LANDMARKS: usize = 10_000;
pub(crate) const NO_ROW: Row = Row::MAX;

/// How long the projection and the cells may be kept.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Fit {
    /// How many more items may come or go.
    pub(crate) changes_left: isize,
    /// The places of the items that the fit and the smoothing were drawn from, and so hold traces of.
    pub(crate) sources: BTreeSet<u64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) projection: Projection,
    pub(crate) fit: Fit,
    pub(crate) fields: Vec<table::Field>,
}

pub struct Index {
    pub(crate) head: Head,
    pub(crate) centres: Column<Reduced>,
    pub(crate) cell_starts: Column<Row>,
    pub(crate) landmarks: Column<Row>,
    pub(crate) smoothed_landmarks: Column<Reduced>,
    pub(crate) rows: Column<Row>,
    pub(crate) keys: Column<Key>,
    pub(crate) places: Column<u64>,
    /// Each item's squared distance from the mean, before any component is dropped.
    pub(crate) energies: Column<f32>,
    pub(crate) codes: Column<Code>,
    pub(crate) smoothed: Column<Code>,
    pub(crate) term_starts: Column<u64>,
    pub(crate) terms: Column<Term>,
    /// Pairs of a term's number and how many texts have it, in order.
    pub(crate) frequencies: Column<[u32; 2]>,
    pub table: table::Table,
    pub(crate) centre_codes: Vec<Code>,
    pub(crate) centre_energies: Vec<f32>,
}

impl Index {
    /// Reads what [`Builder::finish`] wrote, without copying it.
    pub fn open(bytes: Bytes) -> Result<Self, BadIndex> {
        let mut file = Reader { bytes, at: 0 };
        let head: Head = postcard::from_bytes(&file.column::<u8>()?)
            .map_err(|error| BadIndex(error.to_string()))?;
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

    pub fn projection(&self) -> &Projection {
        &self.head.projection
    }

    pub fn reduced(&self, row: Row) -> Reduced {
        self.head.projection.decode(&self.codes[row as usize])
    }

    pub fn centres(&self) -> &[Reduced] {
        &self.centres
    }

    /// The rows that stand for the corpus, in order.
    pub fn landmarks(&self) -> &[Row] {
        &self.landmarks
    }

    pub fn smoothed_landmarks(&self) -> &[Reduced] {
        &self.smoothed_landmarks
    }

    /// A row's direction once it has been pulled towards its neighbours. Its length means nothing.
    pub fn smoothed(&self, row: Row) -> Reduced {
        self.smoothed[row as usize].map(f32::from)
    }

    pub fn cell_count(&self) -> usize {
        self.centres.len()
    }

    pub fn cell(&self, cell: usize) -> Range<Row> {
        self.cell_starts[cell]..self.cell_starts[cell + 1]
    }

    pub fn cell_of(&self, row: Row) -> usize {
        self.cell_starts.partition_point(|&start| start <= row) - 1
    }

    pub fn has_terms(&self) -> bool {
        !self.terms.is_empty()
    }

    pub fn terms(&self, row: Row) -> &[Term] {
        let bounds = self.term_starts.get(row as usize..row as usize + 2);
        bounds.map_or_default(|bounds| &self.terms[bounds[0] as usize..bounds[1] as usize])
    }

    /// Weighs the terms of a text from outside as the corpus's own are weighed.
    pub fn weigh(&self, terms: &[Term]) -> Vec<Term> {
        let found = |number| {
            self.frequencies
                .binary_search_by_key(&number, |pair| pair[0])
        };
        lexical::weigh(terms, self.len(), |number| {
            found(number).map_or(1, |at| self.frequencies[at][1])
        })
    }
}
