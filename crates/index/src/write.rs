//! Writes the items that a builder has gathered, in the order that [`Index::open`] reads.

use crate::build::{Builder, Origin, Pending, lottery};
use crate::file::{write_column, write_parts};
use crate::index::{Head, NO_ROW};
use crate::lexical::{self, Term, VOCABULARY};
use crate::simd::top;
use crate::{Code, Direction, Index, LANDMARKS, Reduced, Row, cosines, direction, smoothing};
use bytemuck::Pod;
use rayon::prelude::*;
use std::cell::LazyCell;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

/// How many landmarks near a cell's centre its members look through for their neighbours.
const LANDMARKS_NEAR_CELL: usize = 160;
/// How many items, and how many cells, are written at a time.
const ITEMS_AT_ONCE: usize = 8192;
const CELLS_AT_ONCE: usize = 128;

struct Landmarks {
    rows: Vec<Row>,
    directions: Vec<Direction>,
    smoothed: Vec<Reduced>,
}

impl Builder {
    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.items.par_sort_by_key(|item| (item.cell, item.key));
        let landmarks = self.landmarks();
        let mut fit = self.fit.clone();
        fit.sources.extend(
            landmarks
                .rows
                .iter()
                .map(|&row| self.items[row as usize].place),
        );
        let head = Head {
            projection: self.projection.clone(),
            fit,
            fields: self.table.fields.clone(),
        };
        let start_of = |cell| {
            self.items
                .partition_point(|item| usize::from(item.cell) < cell) as Row
        };
        let starts: Vec<_> = (0..=self.centres.len()).map(start_of).collect();
        let mut rows = vec![
            NO_ROW;
            self.items
                .iter()
                .map(|item| item.key as usize + 1)
                .max()
                .unwrap_or(0)
        ];
        self.items
            .iter()
            .zip(0..)
            .for_each(|(item, row)| rows[item.key as usize] = row);

        write_column(out, &postcard::to_stdvec(&head).map_err(io::Error::other)?)?;
        write_column(out, &self.centres)?;
        write_column(out, &starts)?;
        write_column(out, &landmarks.rows)?;
        write_column(out, &landmarks.smoothed)?;
        write_column(out, &rows)?;
        self.write_field(out, |item| item.key)?;
        self.write_field(out, |item| item.place)?;
        self.write_field(out, |item| self.energy(item))?;
        self.write_field(out, |item| *self.code(item))?;
        self.write_smoothed(out, &starts, &landmarks)?;
        self.write_terms(out)?;
        self.table
            .columns
            .iter()
            .try_for_each(|values| self.write_field(out, |item| values[item.place as usize]))
    }

    /// Finishes into memory.
    pub fn into_index(self) -> Index {
        let mut bytes = Vec::new();
        self.finish(&mut bytes).expect("writing to memory succeeds");
        Index::open(Arc::new(Aligned(bytemuck::pod_collect_to_vec(&bytes))))
            .expect("a fresh index is sound")
    }

    fn earlier(&self) -> &Index {
        self.earlier
            .as_ref()
            .expect("only an earlier index has rows to keep")
    }

    fn energy(&self, item: &Pending) -> f32 {
        match item.origin {
            Origin::Kept(row) => self.earlier().energies[row as usize],
            Origin::Added(at) => self.added[at as usize].energy,
        }
    }

    fn code(&self, item: &Pending) -> &Code {
        match item.origin {
            Origin::Kept(row) => &self.earlier().codes[row as usize],
            Origin::Added(at) => &self.added[at as usize].code,
        }
    }

    /// A kept item's are weighed already.
    fn terms(&self, item: &Pending) -> &[Term] {
        match item.origin {
            Origin::Kept(row) => self.earlier().terms(row),
            Origin::Added(at) => &self.terms[self.added[at as usize].terms.clone()],
        }
    }

    fn fine(&self, row: Row) -> Reduced {
        self.projection
            .emphasise(&self.projection.decode(self.code(&self.items[row as usize])))
    }

    fn landmarks(&self) -> Landmarks {
        let drawn = lottery(self.items.iter().map(|item| item.key), LANDMARKS);
        let mut rows: Vec<_> = drawn.into_iter().map(|row| row as Row).collect();
        rows.sort_unstable();
        let fine: Vec<_> = rows.iter().map(|&row| self.fine(row)).collect();
        let places = rows.iter().map(|&row| self.items[row as usize].place);
        let smoothed = match &self.earlier {
            Some(earlier) if places.eq(earlier.landmarks.iter().map(|&row| earlier.place(row))) => {
                earlier.smoothed_landmarks.to_vec()
            }
            _ => smoothing::smooth_landmarks(&fine),
        };
        Landmarks {
            rows,
            directions: fine.iter().map(direction).collect(),
            smoothed,
        }
    }

    fn write_field<T: Pod>(
        &self,
        out: &mut dyn Write,
        field: impl Fn(&Pending) -> T,
    ) -> io::Result<()> {
        let parts = self
            .items
            .chunks(ITEMS_AT_ONCE)
            .map(|items| items.iter().map(&field).collect::<Vec<_>>());
        write_parts(out, self.items.len(), parts)
    }

    fn write_smoothed(
        &self,
        out: &mut dyn Write,
        starts: &[Row],
        landmarks: &Landmarks,
    ) -> io::Result<()> {
        let cells: Vec<_> = self.centres.iter().zip(starts.windows(2)).collect();
        let smooth = |&(centre, bounds): &(&Reduced, &[Row])| {
            self.smooth_cell(centre, bounds[0]..bounds[1], landmarks)
        };
        let parts = cells
            .chunks(CELLS_AT_ONCE)
            .flat_map(|cells| cells.par_iter().map(smooth).collect::<Vec<_>>());
        write_parts(out, self.items.len(), parts)
    }

    fn smooth_cell(&self, centre: &Reduced, rows: Range<Row>, landmarks: &Landmarks) -> Vec<Code> {
        let centre = direction(&self.projection.emphasise(centre));
        let near =
            LazyCell::new(|| top(cosines(&landmarks.directions, &centre), LANDMARKS_NEAR_CELL));
        let among = LazyCell::new(|| {
            near.iter()
                .map(|&landmark| landmarks.directions[landmark])
                .collect::<Vec<_>>()
        });
        let smooth = |row: Row| match (
            landmarks.rows.binary_search(&row),
            self.items[row as usize].origin,
        ) {
            (Ok(landmark), _) => smoothing::encode(landmarks.smoothed[landmark]),
            (_, Origin::Kept(row)) => self.earlier().smoothed[row as usize],
            (_, Origin::Added(_)) => {
                smoothing::encode(smoothing::smooth_one(&self.fine(row), &among, |at| {
                    &landmarks.smoothed[near[at]]
                }))
            }
        };
        rows.map(smooth).collect()
    }

    fn write_terms(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut starts = vec![0u64];
        let mut weighed = Vec::new();
        let mut frequencies = Vec::new();
        if self.items.iter().any(|item| !self.terms(item).is_empty()) {
            let mut counts = vec![0u32; VOCABULARY];
            self.items
                .iter()
                .flat_map(|item| self.terms(item))
                .for_each(|term| counts[term.number as usize] += 1);
            let texts_with = |number: u32| counts[number as usize];
            for item in &self.items {
                match item.origin {
                    Origin::Kept(_) => weighed.extend(
                        self.terms(item)
                            .iter()
                            .filter(|term| texts_with(term.number) > 1),
                    ),
                    Origin::Added(_) => weighed.extend(lexical::weigh(
                        self.terms(item),
                        self.items.len(),
                        texts_with,
                    )),
                }
                starts.push(weighed.len() as u64);
            }
            frequencies.extend(
                (0u32..)
                    .zip(counts)
                    .filter(|(_, texts)| *texts > 1)
                    .map(<[u32; 2]>::from),
            );
        }
        write_column(out, &starts)?;
        write_column::<Term>(out, &weighed)?;
        write_column(out, &frequencies)
    }
}

struct Aligned(Vec<u64>);

impl AsRef<[u8]> for Aligned {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}
