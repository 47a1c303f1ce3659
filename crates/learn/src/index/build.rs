//! Builds an index in one pass over the items, in time and memory linear in their number.

use super::file::write_column;
use super::projection::Projection;
use super::table::Typed;
use super::{Code, Fit, Head, Index, LANDMARKS, NO_ROW, Reduced, cells, smoothing};
use crate::lexical::{self, Term, VOCABULARY};
use crate::points::{cosines, direction};
use crate::simd::top;
use crate::{Key, Row, random};
use ndarray::{Array2, ArrayView2, Axis, s};
use rand::seq::index::sample;
use rayon::prelude::*;
use std::io::{self, Write};
use std::sync::Arc;

/// How many landmarks near a cell's centre its members look through for their neighbours.
const LANDMARKS_NEAR_CELL: usize = 160;
const PCA_SAMPLE: usize = 20_000;

/// One item on its way into an index.
pub struct Entry<'a> {
    pub key: Key,
    /// Where the caller keeps the item's full vector.
    pub place: u64,
    /// Of unit length.
    pub vector: Vec<f32>,
    pub terms: &'a [Term],
}

/// What is kept of an entry until all have been seen.
struct Pending {
    key: Key,
    place: u64,
    cell: u16,
    energy: f32,
    code: Code,
    terms: std::ops::Range<usize>,
}

pub struct Builder {
    projection: Projection,
    centres: Vec<Reduced>,
    fit: Fit,
    table: Typed,
    items: Vec<Pending>,
    terms: Vec<Term>,
}

impl Builder {
    /// The positions, among `items`, whose vectors [`Builder::fit`] wants, in the order that it wants them.
    pub fn sample(items: usize) -> Vec<usize> {
        sample(&mut random(0, 0), items, items.min(20 * cells::count_for(items))).into_vec()
    }

    /// Fits the projection and the cells for a corpus of `items`, whose places end at `last_place`.
    pub fn fit(sample: ArrayView2<f32>, items: usize, last_place: u64) -> Self {
        let projection = Projection::fit(sample.slice(s![..sample.nrows().min(PCA_SAMPLE), ..]));
        let reduce = |row| projection.reduce(&sample.row(row).to_vec());
        let reduced: Vec<_> = (0..sample.nrows()).into_par_iter().map(reduce).collect();
        let centres = cells::fit(&reduced, cells::count_for(items));
        Self::new(projection, centres, Fit { items, last_place }, items)
    }

    /// Keeps the projection and the cells of `index` if the corpus, whose items have `places`, has only grown,
    /// and by at most a quarter. A fit holds traces of its items, so it never outlives one.
    pub fn extend(index: &Index, places: impl ExactSizeIterator<Item = u64>) -> Option<Self> {
        let (Head { projection, fit, .. }, items) = (&index.head, places.len());
        let unchanged = places.filter(|&place| place <= fit.last_place).count() == fit.items;
        (unchanged && items <= fit.items + fit.items / 4)
            .then(|| Self::new(projection.clone(), index.centres.to_vec(), *fit, items))
    }

    fn new(projection: Projection, centres: Vec<Reduced>, fit: Fit, items: usize) -> Self {
        Self { projection, centres, fit, items: Vec::with_capacity(items), terms: Vec::new(), table: Typed::default() }
    }

    /// A builder that holds a whole table, whose rows have `keys`.
    pub fn of_table(table: Typed, keys: &[Key]) -> Self {
        let sample: Vec<_> = Self::sample(keys.len()).into_iter().map(|at| table.vector(at)).collect();
        let sample = Array2::from_shape_fn((sample.len(), sample[0].len()), |(row, i)| sample[row][i]);
        let mut builder = Self::fit(sample.view(), keys.len(), 0);
        builder.projection.keep_lengths();
        let entry = |at: usize| Entry { key: keys[at], place: at as u64, vector: table.vector(at), terms: &[] };
        for start in (0..keys.len()).step_by(8192) {
            builder.add(&(start..keys.len().min(start + 8192)).map(entry).collect::<Vec<_>>());
        }
        Self { table, ..builder }
    }

    pub fn add(&mut self, entries: &[Entry]) {
        let reduced: Vec<_> = entries.par_iter().map(|entry| self.projection.reduce(&entry.vector)).collect();
        for ((entry, reduced), cell) in entries.iter().zip(&reduced).zip(cells::assign(&reduced, &self.centres)) {
            let energy = entry.vector.iter().zip(&self.projection.mean).map(|(x, mean)| (x - mean).powi(2)).sum();
            let start = self.terms.len();
            self.terms.extend_from_slice(entry.terms);
            let (code, terms) = (self.projection.encode(reduced), start..self.terms.len());
            self.items.push(Pending { key: entry.key, place: entry.place, cell, energy, code, terms });
        }
    }

    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.items.par_sort_unstable_by_key(|item| (item.cell, item.key));
        let items = &self.items;
        let start_of = |cell| items.partition_point(|item| usize::from(item.cell) < cell) as Row;
        let starts: Vec<_> = (0..=self.centres.len()).map(start_of).collect();
        let mut landmarks = sample(&mut random(0, 1), items.len(), items.len().min(LANDMARKS)).into_vec();
        landmarks.sort_unstable();
        let fine: Vec<_> = landmarks.iter().map(|&row| self.fine(&items[row])).collect();
        let smoothed = smoothing::smooth_landmarks(&fine);
        let mut rows = vec![NO_ROW; items.iter().map(|item| item.key as usize + 1).max().unwrap_or(0)];
        items.iter().zip(0..).for_each(|(item, row)| rows[item.key as usize] = row);

        let head = Head { projection: self.projection.clone(), fit: self.fit, fields: self.table.fields.clone() };
        write_column(out, &postcard::to_stdvec(&head).map_err(io::Error::other)?)?;
        write_column(out, &self.centres)?;
        write_column(out, &starts)?;
        write_column(out, &landmarks.iter().map(|&row| row as Row).collect::<Vec<_>>())?;
        write_column(out, &smoothed)?;
        write_column(out, &rows)?;
        write_column(out, &self.column(|item| item.key))?;
        write_column(out, &self.column(|item| item.place))?;
        write_column(out, &self.column(|item| item.energy))?;
        write_column(out, &self.column(|item| item.code))?;
        write_column(out, &self.smooth_all(&starts, &landmarks, &fine, &smoothed))?;
        self.write_terms(out)?;
        self.table
            .columns
            .iter()
            .try_for_each(|values| write_column(out, &self.column(|item| values[item.place as usize])))
    }

    /// Finishes into memory.
    pub fn into_index(self) -> Index {
        let mut bytes = Vec::new();
        self.finish(&mut bytes).expect("writing to memory succeeds");
        Index::open(Arc::new(Aligned(bytemuck::pod_collect_to_vec(&bytes)))).expect("a fresh index is sound")
    }

    fn column<T>(&self, field: impl Fn(&Pending) -> T) -> Vec<T> {
        self.items.iter().map(field).collect()
    }

    fn fine(&self, item: &Pending) -> Reduced {
        self.projection.emphasise(&self.projection.decode(&item.code))
    }

    fn smooth_all(&self, starts: &[Row], landmarks: &[usize], fine: &[Reduced], smoothed: &[Reduced]) -> Vec<Code> {
        let directions: Vec<_> = fine.iter().map(direction).collect();
        let smooth_cell = |(centre, bounds): (&Reduced, &[Row])| -> Vec<Code> {
            let near = top(cosines(&directions, &direction(&self.projection.emphasise(centre))), LANDMARKS_NEAR_CELL);
            let among: Vec<_> = near.iter().map(|&landmark| directions[landmark]).collect();
            let smooth = |row| match landmarks.binary_search(&row) {
                Ok(landmark) => smoothed[landmark],
                Err(_) => smoothing::smooth_one(&self.fine(&self.items[row]), &among, |i| &smoothed[near[i]]),
            };
            (bounds[0] as usize..bounds[1] as usize).map(smooth).map(smoothing::encode).collect()
        };
        let by_cell: Vec<_> = self.centres.par_iter().zip(starts.par_windows(2)).map(smooth_cell).collect();
        by_cell.into_iter().flatten().collect()
    }

    fn write_terms(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut starts, mut weighed, mut frequencies) = (vec![0u64], Vec::new(), Vec::new());
        if !self.terms.is_empty() {
            let mut texts_with = vec![0u32; VOCABULARY];
            self.terms.iter().for_each(|term| texts_with[term.number as usize] += 1);
            for item in &self.items {
                let terms = &self.terms[item.terms.clone()];
                weighed.extend(lexical::weigh(terms, self.items.len(), |number| texts_with[number as usize]));
                starts.push(weighed.len() as u64);
            }
            frequencies.extend((0u32..).zip(texts_with).filter(|(_, texts)| *texts > 1).map(<[u32; 2]>::from));
        }
        write_column(out, &starts)?;
        write_column(out, &weighed)?;
        write_column(out, &frequencies)
    }
}

impl Index {
    /// An index in memory over unit vectors, keyed by their positions. `terms` may be empty.
    pub fn of(vectors: &Array2<f32>, terms: &[Vec<Term>]) -> Self {
        let items = vectors.nrows();
        let mut builder = Builder::fit(vectors.select(Axis(0), &Builder::sample(items)).view(), items, items as u64);
        let entry = |at: usize| Entry {
            key: at as Key,
            place: at as u64,
            vector: vectors.row(at).to_vec(),
            terms: terms.get(at).map_or(&[], Vec::as_slice),
        };
        builder.add(&(0..items).map(entry).collect::<Vec<_>>());
        builder.into_index()
    }
}

struct Aligned(Vec<u64>);

impl AsRef<[u8]> for Aligned {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}
