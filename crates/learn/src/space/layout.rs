//! Lays items out in two dimensions. Neighbours attract and random pairs repel, as in UMAP.
//!
//! The numbers here were chosen by eye. They change no question and no result.

use exnav_index::simd::top;
use exnav_index::{Direction, Random, cosines, random};
use rand::RngExt;

const MOST_POINTS: usize = 2500;
const NEIGHBOURS: usize = 10;
const ROUNDS: usize = 150;
/// Brings a direction's fixed-point components to the scale on which the forces work.
const START_SCALE: f32 = 2000.0;
/// Parts items that would start on one spot.
const START_NOISE: f32 = 0.1;
const FIRST_RATE: f32 = 0.5;
const LONGEST_STEP: f32 = 2.0;
const ATTRACTION: f32 = 0.6;
const REPULSION: f32 = 6.0;
/// The squared distances within which each force levels off.
const ATTRACTION_CORE: f32 = 0.5;
const REPULSION_CORE: f32 = 0.05;

pub(crate) type Place = [f32; 2];

/// Some of the positions in `all`, each with its place, from 0 to 1.
pub(super) fn lay_out(all: &[Direction]) -> Vec<(usize, Place)> {
    let shown: Vec<_> = (0..all.len())
        .step_by(all.len().div_ceil(MOST_POINTS).max(1))
        .collect();
    let directions: Vec<_> = shown.iter().map(|&at| all[at]).collect();
    let neighbours: Vec<_> = directions
        .iter()
        .map(|one| top(cosines(&directions, one), NEIGHBOURS + 1))
        .collect();
    let mut random = random(0, 0);
    let mut places: Vec<_> = directions
        .iter()
        .map(|one| start(one, &mut random))
        .collect();
    for round in 0..ROUNDS {
        let rate = FIRST_RATE * (1.0 - round as f32 / ROUNDS as f32);
        for (item, near) in neighbours.iter().enumerate() {
            for &neighbour in near {
                let stranger = random.random_range(0..shown.len() as u32) as usize;
                places[item] = moved(places[item], places[neighbour], attraction, rate);
                places[item] = moved(places[item], places[stranger], repulsion, rate);
            }
        }
    }
    fit_into_unit_square(&mut places);
    shown.into_iter().zip(places).collect()
}

/// By its two leading components.
fn start(direction: &Direction, random: &mut Random) -> Place {
    [0, 1].map(|axis| {
        f32::from(direction[axis]) / START_SCALE + random.random_range(-START_NOISE..START_NOISE)
    })
}

fn attraction(square: f32) -> f32 {
    -ATTRACTION * square / (ATTRACTION_CORE + square)
}

fn repulsion(square: f32) -> f32 {
    REPULSION / (REPULSION_CORE + square)
}

/// Where `place` is after `other` has pushed it with a force that depends on their squared distance.
fn moved(place: Place, other: Place, force: fn(f32) -> f32, rate: f32) -> Place {
    let offset = [place[0] - other[0], place[1] - other[1]];
    let square = offset[0] * offset[0] + offset[1] * offset[1];
    let push = force(square) / (1.0 + square);
    [0, 1].map(|axis| place[axis] + rate * (push * offset[axis]).clamp(-LONGEST_STEP, LONGEST_STEP))
}

fn fit_into_unit_square(places: &mut [Place]) {
    for axis in 0..2 {
        let values = || places.iter().map(|place| place[axis]);
        let (low, high) = (
            values().fold(f32::MAX, f32::min),
            values().fold(f32::MIN, f32::max),
        );
        for place in places.iter_mut() {
            place[axis] = (place[axis] - low) / (high - low).max(f32::EPSILON);
        }
    }
}
