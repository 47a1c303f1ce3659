//! Nearest neighbours: cells first, then bytes, then the encoder's full vectors.

use crate::simd::{dots, top};
use crate::{Code, Index, Reduced, Row};

/// The fewest rows that a search looks through.
const EFFORT: usize = 4000;

/// A query, ready to be compared with codes.
struct Probe {
    weights: [i16; super::DIMENSIONS],
    scale: f32,
}

impl Probe {
    fn new(index: &Index, reduced: &Reduced) -> Self {
        let weights: Reduced = std::array::from_fn(|i| reduced[i] * index.head.projection.steps[i]);
        let step = weights
            .iter()
            .fold(1e-20, |most: f32, weight| most.max(weight.abs()))
            / f32::from(i16::MAX);
        Self {
            weights: weights.map(|weight| (weight / step) as i16),
            scale: 2.0 * step,
        }
    }

    /// Appends each code's closeness: minus its squared distance, up to a constant.
    fn measure(&self, codes: &[Code], energies: &[f32], out: &mut Vec<f32>) {
        let start = out.len();
        out.resize(start + codes.len(), 0.0);
        dots(codes, &self.weights, self.scale, &mut out[start..]);
        out[start..]
            .iter_mut()
            .zip(energies)
            .for_each(|(closeness, energy)| *closeness -= energy);
    }
}

impl Index {
    /// The `count` cells whose centres are nearest, nearest first.
    pub fn cells_near(&self, reduced: &Reduced, count: usize) -> Vec<usize> {
        let mut closeness = Vec::new();
        Probe::new(self, reduced).measure(
            &self.centre_codes,
            &self.centre_energies,
            &mut closeness,
        );
        top(closeness, count)
    }

    /// The `count` nearest wanted rows, from the nearest cells that together hold `effort` wanted rows.
    pub fn rows_near(
        &self,
        reduced: &Reduced,
        count: usize,
        effort: usize,
        wanted: impl Fn(Row) -> bool,
    ) -> Vec<Row> {
        let probe = Probe::new(self, reduced);
        let mut rows = Vec::new();
        let mut closeness = Vec::new();
        let mut found = 0;
        let mut visited = 0;
        let mut reach = 4 + 2 * effort * self.cell_count() / self.len().max(1);
        while found < effort && visited < self.cell_count() {
            for cell in self.cells_near(reduced, reach).into_iter().skip(visited) {
                let members = self.cell(cell);
                let range = members.start as usize..members.end as usize;
                let start = rows.len();
                probe.measure(
                    &self.codes[range.clone()],
                    &self.energies[range],
                    &mut closeness,
                );
                rows.extend(members.clone());
                for (row, closeness) in members.zip(&mut closeness[start..]) {
                    if wanted(row) {
                        found += 1
                    } else {
                        *closeness = f32::NEG_INFINITY
                    }
                }
                if found >= effort {
                    break;
                }
            }
            (visited, reach) = (reach, reach * 8);
        }
        top(closeness, count)
            .into_iter()
            .map(|at| rows[at])
            .collect()
    }

    /// Wanted rows among which the `limit` nearest to `vector` very likely are, to be ranked by their full vectors.
    pub fn shortlist(
        &self,
        vector: &[f32],
        limit: usize,
        wanted: impl Fn(Row) -> bool,
    ) -> Vec<Row> {
        let effort = EFFORT.max(50 * limit).max(self.len() / 250);
        self.rows_near(
            &self.head.projection.reduce(vector),
            4 * limit + 20,
            effort,
            wanted,
        )
    }
}
