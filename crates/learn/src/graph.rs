//! Embeds a graph's nodes by the leading eigenvectors of its normalised adjacency, found by subspace iteration.
//!
//! This is the spectral core of NetMF and ProNE. Time and memory are linear in the edges and nodes.

use crate::index::{DIMENSIONS, Reduced};
use crate::linalg::{eigen, matrix};
use crate::random;
use crate::simd::{add_scaled, normalise};
use ndarray::{Array2, Axis};
use rand::Rng;
use rayon::prelude::*;

const BLOCK: usize = 4096;
const ROUNDS: usize = 5;
/// The chance that a walk stays put, which makes the negative eigenvalues small.
const LAZINESS: f32 = 0.35;

/// An undirected, weighted graph. Repeated edges add up.
pub struct Graph {
    starts: Vec<usize>,
    edges: Vec<(u32, f32)>,
}

impl Graph {
    pub fn new(nodes: usize, edges: &[(u32, u32, f32)]) -> Self {
        let both_ways = edges.iter().filter(|(a, b, _)| a != b).flat_map(|&(a, b, w)| [(a, b, w), (b, a, w)]);
        let mut sorted: Vec<_> = both_ways.collect();
        sorted.par_sort_unstable_by_key(|&(from, to, weight)| (from, to, weight.to_bits()));
        let (mut starts, mut edges) = (vec![0; nodes + 1], Vec::with_capacity(sorted.len()));
        for repeats in sorted.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            edges.push((repeats[0].1, repeats.iter().map(|edge| edge.2).sum()));
            starts[repeats[0].0 as usize + 1] += 1;
        }
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        Self { starts, edges }
    }

    pub fn neighbours(&self, node: usize) -> &[(u32, f32)] {
        &self.edges[self.starts[node]..self.starts[node + 1]]
    }

    /// A unit vector for each node.
    pub fn embed(&self) -> Vec<Reduced> {
        let nodes = self.starts.len() - 1;
        let degrees: Vec<f64> = (0..nodes).map(|n| self.neighbours(n).iter().map(|e| f64::from(e.1)).sum()).collect();
        // Without this, tiny components and dangling chains take all the leading eigenvectors.
        let padding = 0.35 * degrees.iter().sum::<f64>() / nodes as f64 + 1e-30;
        let scales: Vec<_> = degrees.iter().map(|degree| (degree + padding).sqrt().recip() as f32).collect();
        let mut random = random(0, 0);
        let start: Vec<Reduced> = (0..nodes).map(|_| std::array::from_fn(|_| random.gen_range(-1.0..1.0))).collect();
        let (mut basis, mut spare) = (start, vec![[0.0; DIMENSIONS]; nodes]);
        let mut walk = |basis: &mut Vec<Reduced>, steps: usize| {
            for _ in 0..steps {
                self.step(&scales, basis, &mut spare);
                std::mem::swap(basis, &mut spare);
            }
        };
        for _ in 0..ROUNDS {
            walk(&mut basis, 6);
            orthonormalise(&mut basis);
        }
        // A last walk weights each direction by how slowly it fades: communities over details.
        walk(&mut basis, 7);
        for vector in &mut basis {
            // A node that the leading directions do not reach still needs a direction.
            vector.iter_mut().for_each(|value| *value += 1e-12 * random.gen_range(-1.0..1.0));
            normalise(vector);
        }
        basis
    }

    /// One step of a lazy random walk.
    fn step(&self, scales: &[f32], from: &[Reduced], to: &mut [Reduced]) {
        to.par_iter_mut().enumerate().with_min_len(256).for_each(|(node, to)| {
            *to = from[node].map(|value| LAZINESS * value);
            for &(other, weight) in self.neighbours(node) {
                add_scaled(
                    to,
                    (1.0 - LAZINESS) * weight * scales[node] * scales[other as usize],
                    &from[other as usize],
                );
            }
        });
    }
}

fn orthonormalise(basis: &mut [Reduced]) {
    let grams: Vec<_> = basis.par_chunks(BLOCK).map(|block| matrix(block).t().dot(&matrix(block))).collect();
    let gram = grams.iter().fold(Array2::zeros((DIMENSIONS, DIMENSIONS)), |sum, gram| sum + gram);
    let (values, mut rotation) = eigen(gram.view());
    for (mut column, &value) in rotation.axis_iter_mut(Axis(1)).zip(&values) {
        column *= if value > 1e-6 * values[0] { value.sqrt().recip() } else { 0.0 };
    }
    basis.par_chunks_mut(BLOCK).for_each(|block| {
        let rotated = matrix(block).dot(&rotation);
        block.as_flattened_mut().iter_mut().zip(&rotated).for_each(|(value, rotated)| *value = *rotated);
    });
}
