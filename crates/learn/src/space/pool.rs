//! The items that a session may show, and the sample of them that every question considers.

use super::layout::{Place, lay_out};
use super::outsider::Outsider;
use super::points::{Point, Points};
use super::topics::{self, Topics};
use crate::tuning::{Tuning, Variety};
use exnav_index::simd::top;
use exnav_index::{
    Direction, Index, LANDMARKS, Random, Row, cosines, direction, random, smoothing,
};
use rand::RngExt;
use std::sync::{Arc, OnceLock};

/// How many items the usual distance between neighbours is measured on.
const GAPS_MEASURED: usize = 64;

/// Shared by every session on one index, unless a session is limited to some items.
pub struct Pool {
    pub index: Arc<Index>,
    pub(crate) tuning: Tuning,
    /// The rows to which the session is limited, in order.
    limit: Option<Vec<Row>>,
    /// Every row, if there are few; in order. A position in it is called `at`.
    pub(crate) sample: Vec<Row>,
    /// The sample's points, and their cells.
    pub(crate) points: Points,
    pub(crate) cells: Vec<u16>,
    topics: topics::Cache,
    /// The cosine in the fine view above which two items count as near copies.
    copy_cosine: f32,
    landmark_directions: OnceLock<Vec<Direction>>,
    layout: OnceLock<Vec<(usize, Place)>>,
}

impl Pool {
    pub fn whole(index: Arc<Index>) -> Self {
        Self::tuned(index, Tuning::default())
    }

    /// The whole corpus, for sessions that try other numbers than the defaults.
    pub fn tuned(index: Arc<Index>, tuning: Tuning) -> Self {
        Self::new(index.landmarks().to_vec(), None, index, tuning)
    }

    /// `rows` are in order.
    pub fn limited(index: Arc<Index>, rows: Vec<Row>) -> Self {
        let picks =
            rand::seq::index::sample(&mut random(0, 0), rows.len(), rows.len().min(LANDMARKS));
        let mut sample: Vec<_> = picks.iter().map(|at| rows[at]).collect();
        sample.sort_unstable();
        Self::new(sample, Some(rows), index, Tuning::default())
    }

    fn new(sample: Vec<Row>, limit: Option<Vec<Row>>, index: Arc<Index>, tuning: Tuning) -> Self {
        let points = Points::of(&index, &tuning.views, &sample);
        Self {
            cells: sample
                .iter()
                .map(|&row| index.cell_of(row) as u16)
                .collect(),
            topics: topics::Cache::new(sample.len()),
            // A table's rows differ by less than their directions can tell.
            copy_cosine: if index.is_table() {
                f32::MAX
            } else {
                copy_cosine(&points.fine, &tuning.variety)
            },
            landmark_directions: OnceLock::new(),
            layout: OnceLock::new(),
            index,
            tuning,
            limit,
            sample,
            points,
        }
    }

    /// Works out now what the first question would otherwise wait for.
    pub fn warm(&self) {
        self.points.postings();
        self.topics().outline();
    }

    pub(crate) fn topics(&self) -> Topics<'_> {
        Topics {
            sample: &self.points.smooth,
            tuning: &self.tuning.topics,
            cache: &self.topics,
        }
    }

    /// Positions in the sample, with their places on the map.
    pub(crate) fn layout(&self) -> &[(usize, Place)] {
        self.layout.get_or_init(|| lay_out(&self.points.smooth))
    }

    pub(crate) fn point(&self, row: Row) -> Point {
        Point::of(&self.index, &self.tuning.views, row)
    }

    pub(crate) fn points_of(&self, rows: &[Row]) -> Points {
        Points::of(&self.index, &self.tuning.views, rows)
    }

    /// Where a row is in the sample, if it is.
    pub(crate) fn position(&self, row: Row) -> Option<usize> {
        self.sample.binary_search(&row).ok()
    }

    /// `others` are in the fine view.
    pub(crate) fn is_near_copy(&self, row: Row, others: &[Direction]) -> bool {
        cosines(others, &self.point(row).fine)
            .into_iter()
            .any(|cosine| cosine > self.copy_cosine)
    }

    /// Roughly the memory held, if it is not shared with other sessions.
    pub(crate) fn own_bytes(&self) -> usize {
        let Some(rows) = &self.limit else {
            return 0;
        };
        size_of_val(&rows[..]) + self.points.bytes() + self.topics().bytes()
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
        Point::new(
            index,
            &self.tuning.views,
            &reduced,
            &smoothed,
            index.weigh(&outsider.terms),
        )
    }
}

/// Near copies are far closer than an item usually is to its neighbours, however few dimensions the vectors have.
fn copy_cosine(fine: &[Direction], variety: &Variety) -> f32 {
    // The item itself, and at least one more.
    let neighbours = fine.len() / variety.neighbours_one_in + 2;
    let gap_to_last_neighbour = |one: &Direction| {
        let cosines = cosines(fine, one);
        1.0 - top(cosines.iter().copied(), neighbours)
            .last()
            .map_or(0.0, |&at| cosines[at])
    };
    let gaps: Vec<_> = fine
        .iter()
        .step_by(fine.len() / GAPS_MEASURED + 1)
        .map(gap_to_last_neighbour)
        .collect();
    let usual_gap = gaps.iter().sum::<f32>() / gaps.len().max(1) as f32;
    1.0 - (usual_gap / variety.copy_closeness)
        .clamp(variety.least_copy_gap, variety.greatest_copy_gap)
}
