//! A sample of the corpus in two dimensions, with what is known of each part.

use crate::{Exploration, Pool};
use exnav_index::simd::top;
use exnav_index::{cosines, random};
use rand::RngExt;

const POINTS: usize = 2500;
const NEIGHBOURS: usize = 10;
const ROUNDS: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    Unexplored,
    Covered,
    Relevant,
    Pruned,
}

/// Positions in the pool's sample with their places, from 0 to 1. Neighbours attract and random pairs repel, as in UMAP.
pub(crate) fn layout(pool: &Pool) -> Vec<(usize, [f32; 2])> {
    let shown: Vec<_> = (0..pool.sample.len())
        .step_by(pool.sample.len().div_ceil(POINTS).max(1))
        .collect();
    let directions: Vec<_> = shown.iter().map(|&at| pool.points.smooth[at]).collect();
    let neighbours: Vec<_> = directions
        .iter()
        .map(|one| top(cosines(&directions, one), NEIGHBOURS + 1))
        .collect();
    let mut random = random(0, 0);
    let start = |one: &[i16; _]| {
        [0, 1].map(|axis| f32::from(one[axis]) / 2000.0 + random.random_range(-0.1..0.1))
    };
    let mut places: Vec<[f32; 2]> = directions.iter().map(start).collect();
    for round in 0..ROUNDS {
        let rate = 0.5 * (1.0 - round as f32 / ROUNDS as f32);
        for (from, &to) in neighbours
            .iter()
            .enumerate()
            .flat_map(|(from, near)| near.iter().map(move |to| (from, to)))
        {
            for (other, attracts) in [
                (to, true),
                (random.random_range(0..shown.len() as u32) as usize, false),
            ] {
                let offset = [0, 1].map(|axis| places[from][axis] - places[other][axis]);
                let square = offset[0] * offset[0] + offset[1] * offset[1];
                let force = if attracts {
                    -0.6 * square / (0.5 + square)
                } else {
                    6.0 / (0.05 + square)
                } / (1.0 + square);
                (0..2).for_each(|axis| {
                    places[from][axis] += rate * (force * offset[axis]).clamp(-2.0, 2.0)
                });
            }
        }
    }
    let ranges = [0, 1].map(|axis| {
        places
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), place| {
                (low.min(place[axis]), high.max(place[axis]))
            })
    });
    let scale = |place: [f32; 2]| {
        [0, 1].map(|axis| {
            (place[axis] - ranges[axis].0) / (ranges[axis].1 - ranges[axis].0).max(1e-6)
        })
    };
    shown
        .into_iter()
        .zip(places.into_iter().map(scale))
        .collect()
}

impl Exploration {
    pub fn map(&self) -> Vec<([f32; 2], Ground)> {
        let is_result = self.sampled_results();
        let uncovered = self.coverage.uncovered();
        let ground = |at: usize| match () {
            () if is_result[at] => Ground::Relevant,
            () if self.bags.is_pruned(self.pool.cells[at].into()) => Ground::Pruned,
            () if uncovered[at] < 0.5 => Ground::Covered,
            () => Ground::Unexplored,
        };
        self.pool
            .layout()
            .iter()
            .map(|&(at, place)| (place, ground(at)))
            .collect()
    }
}
