//! The questions chosen so far, and the items that are left to choose from.

use super::{Question, Reason};
use crate::Exploration;
use crate::model::Targets;
use crate::points::Point;
use exnav_index::{Direction, Random, Row, random};
use rand::seq::{IndexedRandom, SliceRandom};

/// A copy of any of this many latest answers is not asked while there is anything else to ask.
const RECENT: usize = 8;
/// How many "yes" answers lend their neighbours to each question in a large corpus.
const ANCHORS: usize = 3;
const NEIGHBOURS: usize = 256;

pub(super) struct Batch<'a> {
    pub session: &'a Exploration,
    pub random: Random,
    pub questions: Vec<Question>,
    pub count: usize,
    /// Rows that someone else has been asked.
    taken: &'a [Row],
    recent: Vec<Direction>,
}

/// Open rows with the model's scores.
pub(super) struct Candidates {
    pub rows: Vec<Row>,
    pub scores: Vec<f32>,
}

impl<'a> Batch<'a> {
    pub fn new(session: &'a Exploration, count: usize, taken: &'a [Row]) -> Self {
        let recent = session
            .answers
            .latest_rows()
            .take(RECENT)
            .chain(taken.iter().copied());
        let recent = recent
            .map(|row| Point::of(&session.pool.index, row).fine)
            .collect();
        let random = random(session.settings.seed, session.answers.history.len() as u64);
        Self {
            session,
            random,
            questions: Vec::new(),
            count,
            taken,
            recent,
        }
    }

    pub fn is_full(&self) -> bool {
        self.questions.len() >= self.count
    }

    pub fn is_spoken_for(&self, row: Row) -> bool {
        self.taken.contains(&row) || self.questions.iter().any(|question| question.row == row)
    }

    pub fn is_unasked(&self, row: Row) -> bool {
        self.session.answers.times_answered(row) == 0 && !self.is_spoken_for(row)
    }

    pub fn is_open(&self, row: Row) -> bool {
        self.is_unasked(row) && !self.session.is_pruned(row)
    }

    pub fn push(&mut self, row: Row, reason: Reason) {
        self.recent
            .push(Point::of(&self.session.pool.index, row).fine);
        self.questions.push(Question { row, reason });
    }

    /// Asks about `row` unless the batch is full, or the row or a copy of it has just been asked.
    pub fn offer(&mut self, row: Row, reason: Reason) -> bool {
        let fresh = || self.is_unasked(row) && !self.session.pool.is_copy(row, &self.recent);
        let accepted = !self.is_full() && fresh();
        if accepted {
            self.push(row, reason);
        }
        accepted
    }

    /// For each sampled item, whether nobody has been asked about it.
    pub fn unasked_sample(&self) -> Vec<bool> {
        let sample = &self.session.pool.sample;
        let mut unasked = vec![true; sample.len()];
        let asked = self
            .session
            .answers
            .latest_rows()
            .chain(self.taken.iter().copied());
        for row in asked.chain(self.questions.iter().map(|question| question.row)) {
            sample
                .binary_search(&row)
                .into_iter()
                .for_each(|at| unasked[at] = false);
        }
        unasked
    }

    /// The open part of the pool's sample, and in a large corpus some neighbours of "yes" answers.
    pub fn candidates(&self, sample_scores: &[f32], random: &mut Random) -> Candidates {
        let (pool, unasked) = (&self.session.pool, self.unasked_sample());
        let open = (0..unasked.len())
            .filter(|&at| unasked[at] && !self.session.bags.is_pruned(pool.cells[at].into()));
        let (mut rows, mut scores): (Vec<_>, Vec<_>) =
            open.map(|at| (pool.sample[at], sample_scores[at])).unzip();
        if !pool.is_small() {
            let nearby = self.nearby(random);
            scores.extend(self.session.model.scores(Targets::Rows(&nearby)));
            rows.extend(nearby);
        }
        Candidates { rows, scores }
    }

    /// Unsampled rows around the latest "yes" and a few others, so that regions too small to be sampled are learned.
    fn nearby(&self, random: &mut Random) -> Vec<Row> {
        let session = self.session;
        let pool = &session.pool;
        let answers = &session.answers;
        let index = &session.pool.index;
        let latest = answers
            .latest_rows()
            .find(|&row| answers.relevant(row) == Some(true));
        let yes: Vec<_> = answers.yes_rows().collect();
        let anchors = latest
            .iter()
            .chain(yes.sample(random, ANCHORS - 1))
            .map(|&row| index.reduced(row));
        let outsiders = session
            .settings
            .hint
            .iter()
            .chain(&session.settings.examples)
            .take(ANCHORS);
        let outsiders = outsiders
            .filter(|_| yes.len() < ANCHORS)
            .map(|o| index.projection().reduce(&o.vector));
        let mut rows = Vec::new();
        for anchor in anchors.chain(outsiders) {
            let mut near = index.rows_near(&anchor, NEIGHBOURS, 4 * NEIGHBOURS, |row| {
                pool.contains(row)
            });
            near.retain(|&row| self.is_open(row));
            // The nearest are the likeliest matches; the boundary may lie at any distance.
            rows.extend(near.iter().take(16).chain(near.iter().skip(16).step_by(12)));
        }
        rows.sort_unstable();
        rows.dedup();
        rows.retain(|row| pool.sample.binary_search(row).is_err());
        rows
    }

    /// Fills what is left of the batch at random, with copies only when nothing else is left.
    pub fn fill(&mut self) {
        const DRAWS: usize = 200;
        let pool = &self.session.pool;
        for _ in 0..if pool.is_empty() {
            0
        } else {
            DRAWS * self.count
        } {
            let row = pool.draw(&mut self.random);
            if self.is_full() {
                return;
            } else if self.is_open(row) {
                self.offer(row, Reason::Random);
            }
        }
        let cells = (0..pool.index.cell_count()).filter(|&cell| !self.session.bags.is_pruned(cell));
        let left = cells
            .flat_map(|cell| pool.members(cell))
            .filter(|&row| self.is_unasked(row));
        let mut left: Vec<_> = left.take(DRAWS * self.count).collect();
        left.shuffle(&mut self.random);
        left.retain(|&row| !self.offer(row, Reason::Random));
        left.into_iter()
            .take(self.count - self.questions.len())
            .for_each(|row| self.push(row, Reason::Random));
    }
}
