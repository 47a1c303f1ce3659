//! Pulls each item towards its neighbours, so that a topic becomes one tight region.

use crate::simd::{add_scaled, normalise, top};
use crate::{Code, DIMENSIONS, Direction, Reduced, cosines, direction};
use rayon::prelude::*;

const NEIGHBOURS: usize = 10;
const ROUNDS: usize = 20;
/// The share of its own vector that an item keeps in each round.
const KEEP: f32 = 0.15;

/// Smooths unit vectors over their symmetric nearest-neighbour graph.
pub fn smooth_landmarks(landmarks: &[Reduced]) -> Vec<Reduced> {
    let directions: Vec<_> = landmarks.iter().map(direction).collect();
    let k = NEIGHBOURS.min(landmarks.len().isqrt() / 3);
    let nearest: Vec<_> = directions
        .par_iter()
        .map(|query| top(cosines(&directions, query), k + 1))
        .collect();
    // Neighbours that share few neighbours are most often bridges between topics.
    let weight = |a: usize, b: usize| {
        nearest[a]
            .iter()
            .filter(|other| nearest[b].contains(other))
            .count() as f32
    };
    let mut graph = vec![Vec::new(); landmarks.len()];
    for (from, nearest) in nearest.iter().enumerate() {
        for &to in nearest.iter().filter(|&&to| to != from) {
            graph[from].push((to, weight(from, to)));
            graph[to].push((from, weight(from, to)));
        }
    }
    let mut smoothed = landmarks.to_vec();
    for _ in 0..ROUNDS {
        let step = |(own, edges): (&Reduced, &Vec<(usize, f32)>)| {
            blend(
                own,
                edges.iter().map(|&(to, weight)| (&smoothed[to], weight)),
            )
        };
        smoothed = landmarks.par_iter().zip(&graph).map(step).collect();
    }
    smoothed
}

/// One smoothing step for a vector that is not a landmark, from the nearest of the given landmarks.
pub fn smooth_one<'a>(
    own: &Reduced,
    among: &[Direction],
    smoothed: impl Fn(usize) -> &'a Reduced,
) -> Reduced {
    let nearest = top(cosines(among, &direction(own)), 5);
    blend(
        own,
        nearest
            .into_iter()
            .map(|landmark| (smoothed(landmark), 1.0)),
    )
}

fn blend<'a>(own: &Reduced, neighbours: impl Iterator<Item = (&'a Reduced, f32)>) -> Reduced {
    let (mut sum, mut total) = ([0.0; DIMENSIONS], f32::MIN_POSITIVE);
    for (neighbour, weight) in neighbours {
        add_scaled(&mut sum, weight, neighbour);
        total += weight;
    }
    std::array::from_fn(|i| KEEP * own[i] + (1.0 - KEEP) * (sum[i] / total))
}

/// A byte a component, scaled by the largest, as only the direction is used.
pub fn encode(mut smoothed: Reduced) -> Code {
    normalise(&mut smoothed);
    let scale = 127.0
        / smoothed
            .iter()
            .fold(f32::EPSILON, |most, value| most.max(value.abs()));
    smoothed.map(|value| (value * scale).round() as i8)
}
