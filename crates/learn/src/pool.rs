//! The items that a session may show, and the sample of them that every question considers.

use crate::points::{Outsider, Point, Points};
use exnav_index::simd::top;
use exnav_index::{
    Direction, Index, LANDMARKS, Random, Row, cosines, direction, random, smoothing,
};
use rand::RngExt;
use rayon::prelude::*;
use std::sync::{Arc, OnceLock};

/// The share of a corpus that a topic is expected to have.
const TOPIC_SHARE: f32 = 0.012;
const SCOUTS: usize = 16;

/// A sampled item and the chance that it shares a topic with another.
pub(crate) type Affinity = (u16, f32);

/// What ranking the whole sample for discovery needs.
pub(crate) struct Outline {
    /// A few of each item's affinities, side by side, for a quick first ranking.
    pub scouts: Vec<[Affinity; SCOUTS]>,
    /// Each item's weight, about 1 on average, such that a loose topic counts nearly as much as a tight one.
    pub rarities: Vec<f32>,
}

/// Shared by every session on one index, unless a session is limited to some items.
pub struct Pool {
    pub index: Arc<Index>,
    /// The rows to which the session is limited, in order.
    limit: Option<Vec<Row>>,
    /// Every row, if there are few; in order.
    pub(crate) sample: Vec<Row>,
    pub(crate) points: Points,
    pub(crate) cells: Vec<u16>,
    /// Worked out on demand, as only questions need them all.
    affinities: Vec<OnceLock<Vec<Affinity>>>,
    outline: OnceLock<Outline>,
    /// The cosine in the fine view above which two items count as copies.
    copy_cosine: f32,
    landmark_directions: OnceLock<Vec<Direction>>,
    layout: OnceLock<Vec<(usize, [f32; 2])>>,
}

impl Pool {
    pub fn whole(index: Arc<Index>) -> Self {
        Self::new(index.landmarks().to_vec(), None, index)
    }

    /// `rows` are in order.
    pub fn limited(index: Arc<Index>, rows: Vec<Row>) -> Self {
        let picks =
            rand::seq::index::sample(&mut random(0, 0), rows.len(), rows.len().min(LANDMARKS));
        let mut sample: Vec<_> = picks.iter().map(|at| rows[at]).collect();
        sample.sort_unstable();
        Self::new(sample, Some(rows), index)
    }

    fn new(sample: Vec<Row>, limit: Option<Vec<Row>>, index: Arc<Index>) -> Self {
        let points = Points::of(&index, &sample);
        Self {
            cells: sample
                .iter()
                .map(|&row| index.cell_of(row) as u16)
                .collect(),
            affinities: vec![OnceLock::new(); sample.len()],
            outline: OnceLock::new(),
            // A table's rows differ by less than their directions can tell.
            copy_cosine: if index.is_table() {
                f32::MAX
            } else {
                copy_cosine(&points.fine)
            },
            landmark_directions: OnceLock::new(),
            layout: OnceLock::new(),
            index,
            limit,
            sample,
            points,
        }
    }

    /// Works out now what the first question would otherwise wait for.
    pub fn warm(&self) {
        self.points.postings();
        self.outline();
    }

    /// The affinities of the sampled item at `at`.
    pub(crate) fn affinities(&self, at: usize) -> &[Affinity] {
        self.affinities[at].get_or_init(|| self.affinities_of(&self.points.smooth[at]))
    }

    pub(crate) fn outline(&self) -> &Outline {
        if let Some(outline) = self.outline.get() {
            return outline;
        }
        // Outside the cell: a thread that waits for parallel work takes on other work, which may want this cell too.
        let few = |all: &[Affinity]| {
            std::array::from_fn(|at| all[(2 * at + 1) * all.len() / (2 * SCOUTS)])
        };
        // The tenth keeps a lone outlier from counting as a whole topic.
        let describe = |at| {
            (
                few(self.affinities(at)),
                (self.kin(at) + self.topic_size() / 10.0).recip(),
            )
        };
        let (scouts, mut rarities): (_, Vec<_>) =
            (0..self.sample.len()).into_par_iter().map(describe).unzip();
        let mean = rarities.iter().sum::<f32>() / rarities.len() as f32;
        rarities.iter_mut().for_each(|rarity| *rarity /= mean);
        self.outline.get_or_init(|| Outline { scouts, rarities })
    }

    fn topic_size(&self) -> f32 {
        (self.sample.len() as f32 * TOPIC_SHARE).max(8.0)
    }

    /// How many sampled items are expected to share a topic with the one at `at`.
    pub(crate) fn kin(&self, at: usize) -> f32 {
        self.affinities(at)
            .iter()
            .map(|(_, affinity)| affinity)
            .sum()
    }

    /// The sampled items likely to share a topic with the item at `smooth`: the near ones, by rank and by angle.
    pub(crate) fn affinities_of(&self, smooth: &Direction) -> Vec<Affinity> {
        let topic = self.topic_size();
        let cosines = cosines(&self.points.smooth, smooth);
        let affinity = |(rank, at): (usize, usize)| {
            let by_rank = 1.0 / (1.0 + (rank as f32 / topic).powi(2));
            (at as u16, by_rank * cosines[at].max(0.0).powi(3))
        };
        top(cosines.iter().copied(), (2.0 * topic) as usize)
            .into_iter()
            .enumerate()
            .map(affinity)
            .collect()
    }

    pub(crate) fn is_copy(&self, row: Row, of: &[Direction]) -> bool {
        cosines(of, &Point::of(&self.index, row).fine)
            .into_iter()
            .any(|cosine| cosine > self.copy_cosine)
    }

    pub(crate) fn layout(&self) -> &[(usize, [f32; 2])] {
        self.layout.get_or_init(|| crate::assess::layout(self))
    }

    /// Roughly the memory held, if it is not shared with other sessions.
    pub(crate) fn own_bytes(&self) -> usize {
        self.limit
            .as_ref()
            .map_or_default(|rows| 4 * rows.len() + 3000 * self.sample.len())
    }

    pub fn len(&self) -> usize {
        self.limit.as_ref().map_or(self.index.len(), Vec::len)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn contains(&self, row: Row) -> bool {
        self.limit
            .as_ref()
            .is_none_or(|rows| rows.binary_search(&row).is_ok())
    }

    /// Whether the sample holds every item.
    pub(crate) fn is_small(&self) -> bool {
        self.sample.len() == self.len()
    }

    pub(crate) fn nth(&self, at: usize) -> Row {
        self.limit.as_ref().map_or(at as Row, |rows| rows[at])
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row> {
        (0..self.len()).map(|at| self.nth(at))
    }

    pub(crate) fn draw(&self, random: &mut Random) -> Row {
        self.nth(random.random_range(0..self.len() as u32) as usize)
    }

    pub(crate) fn members(&self, cell: usize) -> impl ExactSizeIterator<Item = Row> {
        let cell = self.index.cell(cell);
        let position = |row| {
            self.limit
                .as_ref()
                .map_or(row as usize, |rows| rows.partition_point(|&r| r < row))
        };
        (position(cell.start)..position(cell.end)).map(|at| self.nth(at))
    }

    /// Places something from outside the corpus among its items.
    pub(crate) fn place(&self, outsider: &Outsider) -> Point {
        let (index, projection) = (&self.index, self.index.projection());
        let fine = |&row| direction(&projection.emphasise(&index.reduced(row)));
        let among = self
            .landmark_directions
            .get_or_init(|| index.landmarks().iter().map(fine).collect());
        let reduced = projection.reduce(&outsider.vector);
        let smoothed = smoothing::smooth_one(&projection.emphasise(&reduced), among, |at| {
            &index.smoothed_landmarks()[at]
        });
        Point::new(index, &reduced, &smoothed, index.weigh(&outsider.terms))
    }
}

/// Copies are far closer than an item usually is to its near neighbours, however few dimensions the vectors have.
fn copy_cosine(fine: &[Direction]) -> f32 {
    let gap = |one: &Direction| {
        let cosines = cosines(fine, one);
        1.0 - top(cosines.iter().copied(), fine.len() / 50 + 2)
            .last()
            .map_or(0.0, |&at| cosines[at])
    };
    let gaps: Vec<_> = fine.iter().step_by(fine.len() / 64 + 1).map(gap).collect();
    1.0 - (gaps.iter().sum::<f32>() / gaps.len().max(1) as f32 / 12.0).clamp(0.002, 0.05)
}
