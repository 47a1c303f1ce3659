//! The k-means cells that results, bags and search all work through.

use crate::linalg::matrix;
use crate::simd::{add_scaled, dot, top};
use crate::{DIMENSIONS, Reduced};
use ndarray::s;
use rayon::prelude::*;

const ROUNDS: usize = 8;

/// How many cells a corpus gets. The cap keeps building linear in the items.
pub fn count_for(items: usize) -> usize {
    (4 * items.isqrt()).min(4096)
}

/// Lloyd's algorithm on a shuffled sample, by matrix products.
pub fn fit(sample: &[Reduced], count: usize) -> Vec<Reduced> {
    let mut centres = sample[..count.min(sample.len())].to_vec();
    for _ in 0..ROUNDS {
        let mut sums = vec![([0.0; DIMENSIONS], 0.0); centres.len()];
        for (vector, cell) in sample.iter().zip(assign(sample, &centres)) {
            let (sum, members) = &mut sums[usize::from(cell)];
            add_scaled(sum, 1.0f32, vector);
            *members += 1.0;
        }
        centres = sums
            .iter()
            .filter(|(_, members)| *members > 0.0)
            .map(|(sum, n)| sum.map(|sum| sum / n))
            .collect();
    }
    centres
}

/// The nearest of `centres` to each vector.
pub fn assign(vectors: &[Reduced], centres: &[Reduced]) -> Vec<u16> {
    let offsets: Vec<_> = centres
        .iter()
        .map(|centre| dot(centre, centre) / 2.0)
        .collect();
    // A table of a few columns leaves most components at zero.
    let used = centres
        .iter()
        .filter_map(|centre| centre.iter().rposition(|&value| value != 0.0))
        .max()
        .unwrap_or(0);
    let centres = matrix(centres).slice_move(s![.., ..=used]);
    let block = |block: &[Reduced]| -> Vec<u16> {
        let products = matrix(block).slice(s![.., ..=used]).dot(&centres.t());
        let nearest = |products: &[f32]| {
            top(
                products.iter().zip(&offsets).map(|(p, offset)| p - offset),
                1,
            )[0] as u16
        };
        products
            .as_standard_layout()
            .as_slice()
            .expect("standard layout")
            .chunks(offsets.len())
            .map(nearest)
            .collect()
    };
    vectors.par_chunks(256).flat_map_iter(block).collect()
}
