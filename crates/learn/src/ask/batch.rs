//! The questions chosen so far, and the items that are left to choose from.

use crate::view::SessionView;
use exnav_index::{Direction, Random, Row, random};
use rand::seq::SliceRandom;

/// How many items are drawn for each random question before the open ones are listed instead.
const DRAWS_A_QUESTION: usize = 200;

/// Why an item is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Boundary,
    Discovery,
    LikelyMatch,
    SecondLook,
    Random,
    Audit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question {
    pub row: Row,
    pub reason: Reason,
}

pub(super) struct Batch<'a> {
    pub view: SessionView<'a>,
    /// How many questions are wanted.
    pub count: usize,
    questions: Vec<Question>,
    /// Rows that someone else has been asked.
    taken: &'a [Row],
    /// What was asked lately, in the fine view.
    recent: Vec<Direction>,
}

impl<'a> Batch<'a> {
    pub fn new(view: SessionView<'a>, count: usize, taken: &'a [Row]) -> Self {
        let latest = view
            .answers
            .latest()
            .take(view.tuning().variety.recent_answers)
            .map(|(row, _)| row);
        let recent = latest
            .chain(taken.iter().copied())
            .map(|row| view.pool.point(row).fine)
            .collect();
        Self {
            view,
            count,
            questions: Vec::new(),
            taken,
            recent,
        }
    }

    pub fn into_questions(self) -> Vec<Question> {
        self.questions
    }

    /// A stream that starts alike each time, until the next answer. So the same call gives the same questions.
    pub fn random(&self) -> Random {
        random(self.view.seed, self.view.answers.len() as u64)
    }

    pub fn is_full(&self) -> bool {
        self.questions.len() >= self.count
    }

    /// Whether it is in this batch or in someone else's.
    pub fn is_spoken_for(&self, row: Row) -> bool {
        self.taken.contains(&row) || self.questions.iter().any(|question| question.row == row)
    }

    pub fn is_unasked(&self, row: Row) -> bool {
        !self.view.answers.is_answered(row) && !self.is_spoken_for(row)
    }

    /// Unasked, and in no pruned bag.
    pub fn is_open(&self, row: Row) -> bool {
        self.is_unasked(row) && !self.view.is_pruned(row)
    }

    /// Asks about `row`, come what may.
    pub fn push(&mut self, row: Row, reason: Reason) {
        self.recent.push(self.view.pool.point(row).fine);
        self.questions.push(Question { row, reason });
    }

    /// Asks about `row` unless the batch is full, the row has been asked, or a near copy of it has just been.
    pub fn offer(&mut self, row: Row, reason: Reason) -> bool {
        let is_accepted = !self.is_full()
            && self.is_unasked(row)
            && !self.view.pool.is_near_copy(row, &self.recent);
        if is_accepted {
            self.push(row, reason);
        }
        is_accepted
    }

    /// Offers each of `rows` in turn.
    pub fn offer_all(&mut self, rows: impl IntoIterator<Item = Row>, reason: Reason) {
        for row in rows {
            self.offer(row, reason);
        }
    }

    /// For each sampled item, whether nobody has been asked about it.
    pub fn unasked_sample(&self) -> Vec<bool> {
        let pool = self.view.pool;
        let chosen = self.questions.iter().map(|question| question.row);
        let asked = self
            .view
            .answers
            .answered_rows()
            .chain(self.taken.iter().copied())
            .chain(chosen);
        let mut unasked = vec![true; pool.sample.len()];
        for at in asked.filter_map(|row| pool.position(row)) {
            unasked[at] = false;
        }
        unasked
    }

    /// Near copies come only when nothing else is left.
    pub fn fill_at_random(&mut self) {
        let (view, mut random) = (self.view, self.random());
        let draws = DRAWS_A_QUESTION * self.count;
        for _ in 0..draws {
            if self.is_full() {
                return;
            }
            let row = view.pool.draw(&mut random);
            if self.is_open(row) {
                self.offer(row, Reason::Random);
            }
        }
        let kept_cells =
            (0..view.pool.index.cell_count()).filter(|&cell| !view.bags.is_pruned(cell));
        let open = kept_cells
            .flat_map(|cell| view.pool.members(cell))
            .filter(|&row| self.is_unasked(row));
        let mut left: Vec<_> = open.take(draws).collect();
        left.shuffle(&mut random);
        left.retain(|&row| !self.offer(row, Reason::Random));
        left.truncate(self.count - self.questions.len());
        for near_copy in left {
            self.push(near_copy, Reason::Random);
        }
    }
}
