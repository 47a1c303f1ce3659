//! Seeded corpora with known topics.

use super::{Interest, Run, User};
use crate::{Event, Exploration, Label, Pool, Settings, Strategy, Verdict};
use exnav_index::{Index, Row, random, simd};
use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;
use std::sync::{Arc, LazyLock};

pub const TOPICS: usize = 50;
pub static VECTORS: LazyLock<Array2<f32>> = LazyLock::new(|| vectors(2500, 0.9));
pub static POOL: LazyLock<Arc<Pool>> = LazyLock::new(|| pool(&VECTORS));

/// Unit vectors around `TOPICS` centres. Item `n` is on topic `n % TOPICS`.
pub fn vectors(items: usize, noise: f32) -> Array2<f32> {
    let mut random = random(7, 0);
    let centres =
        Array2::from_shape_simple_fn((TOPICS, 40), || random.sample::<f32, _>(StandardNormal));
    let mut vectors = Array2::from_shape_fn((items, 40), |(n, i)| {
        centres[[n % TOPICS, i]] + noise * random.sample::<f32, _>(StandardNormal)
    });
    vectors
        .rows_mut()
        .into_iter()
        .for_each(|row| simd::normalise(row.into_slice().unwrap()));
    vectors
}

pub fn pool(vectors: &Array2<f32>) -> Arc<Pool> {
    Pool::whole(Index::of(vectors, &[]).into()).into()
}

pub fn topic_of(pool: &Pool, row: Row) -> usize {
    pool.index.key(row) as usize % TOPICS
}

pub fn topics(pool: &Pool, wanted: &[usize]) -> Interest {
    (0..pool.len() as Row)
        .filter(|&row| wanted.contains(&topic_of(pool, row)))
        .collect()
}

pub fn play(settings: Settings, user: User, wanted: &[usize], labels: usize) -> Run {
    let mut run = Run::start(POOL.clone(), settings, user, &topics(&POOL, wanted));
    run.advance(labels);
    run
}

pub fn seeded(seed: usize) -> Settings {
    Settings {
        seed: seed as u64,
        ..Default::default()
    }
}

pub fn strategy(name: &str) -> Strategy {
    Strategy::named(name).unwrap()
}

pub fn mean(runs: usize, value: impl Fn(usize) -> f64) -> f64 {
    (0..runs).map(value).sum::<f64>() / runs as f64
}

pub fn tell(session: &mut Exploration, key: u32, relevant: bool) {
    session.apply(&Event::Labels(vec![Label::new(key, Verdict::of(relevant))]));
}
