//! Which sampled items are likely to share a topic. Nothing is clustered: a topic is an item's near neighbours.

use crate::tuning;
use exnav_index::simd::top;
use exnav_index::{Direction, cosines};
use rayon::prelude::*;
use std::sync::OnceLock;

const SCOUTS: usize = 16;

/// A sampled item's position, and the chance that it shares a topic with another item.
pub(crate) type Affinity = (u16, f32);

/// What ranking the whole sample for discovery needs.
pub(crate) struct Outline {
    /// A few of each item's affinities, side by side, for a quick first ranking.
    pub scouts: Vec<[Affinity; SCOUTS]>,
    /// Each item's weight, about 1 on average, such that a loose topic counts nearly as much as a tight one.
    pub rarities: Vec<f32>,
}

/// Worked out on demand, as only questions need it all.
pub(super) struct Cache {
    affinities: Vec<OnceLock<Vec<Affinity>>>,
    outline: OnceLock<Outline>,
}

impl Cache {
    pub fn new(sampled: usize) -> Self {
        Self {
            affinities: vec![OnceLock::new(); sampled],
            outline: OnceLock::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Topics<'a> {
    /// The sample in the smooth view.
    pub(super) sample: &'a [Direction],
    pub(super) tuning: &'a tuning::Topics,
    pub(super) cache: &'a Cache,
}

impl<'a> Topics<'a> {
    /// How many sampled items a topic is expected to have.
    fn size(self) -> f32 {
        (self.sample.len() as f32 * self.tuning.share).max(self.tuning.least_size)
    }

    /// The sampled items likely to share a topic with the item at `smooth`: the near ones, by rank and by angle.
    pub fn affinities_of(self, smooth: &Direction) -> Vec<Affinity> {
        let size = self.size();
        let cosines = cosines(self.sample, smooth);
        let affinity = |(rank, at): (usize, usize)| {
            let by_rank = 1.0 / (1.0 + (rank as f32 / size).powi(2));
            (
                at as u16,
                by_rank * cosines[at].max(0.0).powi(self.tuning.cosine_power),
            )
        };
        let nearest = top(cosines.iter().copied(), (2.0 * size) as usize);
        nearest.into_iter().enumerate().map(affinity).collect()
    }

    /// The same for the sampled item at `at`.
    pub fn affinities(self, at: usize) -> &'a [Affinity] {
        self.cache.affinities[at].get_or_init(|| self.affinities_of(&self.sample[at]))
    }

    /// How many sampled items are expected to share a topic with the one at `at`.
    pub fn kin(self, at: usize) -> f32 {
        self.affinities(at)
            .iter()
            .map(|(_, affinity)| affinity)
            .sum()
    }

    pub fn outline(self) -> &'a Outline {
        if let Some(outline) = self.cache.outline.get() {
            return outline;
        }
        // Outside the cell: a thread that waits for parallel work takes on other work, which may want this cell too.
        let describe = |at| (self.scouts(at), self.rarity(at));
        let (scouts, mut rarities): (_, Vec<_>) =
            (0..self.sample.len()).into_par_iter().map(describe).unzip();
        let mean = rarities.iter().sum::<f32>() / rarities.len() as f32;
        for rarity in &mut rarities {
            *rarity /= mean;
        }
        self.cache
            .outline
            .get_or_init(|| Outline { scouts, rarities })
    }

    /// Evenly spaced from the nearest to the farthest.
    fn scouts(self, at: usize) -> [Affinity; SCOUTS] {
        let all = self.affinities(at);
        std::array::from_fn(|scout| all[(2 * scout + 1) * all.len() / (2 * SCOUTS)])
    }

    fn rarity(self, at: usize) -> f32 {
        (self.kin(at) + self.size() / self.tuning.outlier_kin_one_in).recip()
    }

    /// The memory that it takes once all is worked out.
    pub fn bytes(self) -> usize {
        let affinities = 2 * self.size() as usize + SCOUTS;
        self.sample.len()
            * (affinities * size_of::<Affinity>() + size_of::<OnceLock<Vec<Affinity>>>())
    }
}
