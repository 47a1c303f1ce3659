//! Progress that costs no labels: counts of what has been seen, never extrapolations from it.

use crate::{Exploration, Strategy, Verdict};
use exnav_index::Row;
use statrs::distribution::{DiscreteCDF, Hypergeometric};

/// Answers between two looks at the results; more in a long session.
const INTERVAL: usize = 10;
const SETTLED_CHANGE: f32 = 0.05;
const EXPLORED_ENOUGH: f32 = 0.15;
const TARGET_RECALL: f64 = 0.95;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    NothingFound,
    StillChanging,
    MuchUnexplored,
    Stop,
}

#[derive(Debug)]
pub struct Progress {
    pub relevant: usize,
    pub irrelevant: usize,
    pub skipped: usize,
    pub results: usize,
    pub change: f32,
    pub unexplored: f32,
    pub advice: Advice,
    pub stopping_p_value: Option<f64>,
    /// Counts of answers, each with the number of results then.
    pub history: Vec<(usize, usize)>,
}

/// The results at intervals, within the pool's sample and the answers.
#[derive(Default)]
pub(crate) struct History {
    counts: Vec<(usize, usize)>,
    /// The last two, oldest first.
    snapshots: [Vec<Row>; 2],
}

impl History {
    pub fn is_due(&self, answers: usize) -> bool {
        answers >= self.counts.last().map_or_default(|last| last.0) + INTERVAL.max(answers / 20)
    }

    pub fn record(&mut self, answers: usize, (rows, estimate): (Vec<Row>, usize)) {
        self.counts.push((answers, estimate));
        self.snapshots = [std::mem::take(&mut self.snapshots[1]), rows];
    }
}

impl Exploration {
    /// For each sampled item, whether it is a result.
    pub(crate) fn sampled_results(&self) -> Vec<bool> {
        let pool = &self.pool;
        let scores = self.model.sample_scores(&self.pool);
        let is_result = |at: usize| {
            self.answers
                .relevant(pool.sample[at])
                .unwrap_or(scores[at] > 0.0 && !self.bags.is_pruned(pool.cells[at].into()))
        };
        (0..scores.len()).map(is_result).collect()
    }

    /// The results among the sample and the answers, in order, and an estimate of how many there are in all.
    pub(crate) fn snapshot(&self) -> (Vec<Row>, usize) {
        let pool = &self.pool;
        let sampled = pool
            .sample
            .iter()
            .zip(self.sampled_results())
            .filter(|&(&row, is)| is && self.answers.relevant(row).is_none());
        let mut rows: Vec<_> = sampled.map(|(&row, _)| row).collect();
        let guessed = rows.len();
        rows.extend(self.answers.yes_rows().filter(|&row| pool.contains(row)));
        rows.sort_unstable();
        let estimate = rows.len() - guessed + guessed * pool.len() / pool.sample.len().max(1);
        (rows, estimate)
    }

    pub fn progress(&self) -> Progress {
        let labels = self.labels();
        let count = |verdict| {
            labels
                .iter()
                .filter(|(_, label)| label.verdict == verdict)
                .count()
        };
        let (rows, results) = self.snapshot();
        let earlier = &self.history.snapshots[0];
        let shared = rows
            .iter()
            .filter(|row| earlier.binary_search(row).is_ok())
            .count();
        let change = 1.0 - shared as f32 / (rows.len() + earlier.len() - shared).max(1) as f32;
        let uncovered = self
            .coverage
            .uncovered()
            .into_iter()
            .zip(self.sampled_results())
            .zip(&self.pool.sample);
        let uncovered = uncovered
            .filter(|&((_, is_result), &row)| !is_result && self.answers.times_answered(row) == 0);
        let unexplored = uncovered.map(|((chance, _), _)| chance).sum::<f32>()
            / self.pool.sample.len().max(1) as f32;
        let own = labels.iter().filter(|(row, _)| self.pool.contains(*row));
        // A skipped item may be relevant, so it counts as unread.
        let read: Vec<_> = own
            .clone()
            .filter_map(|(_, label)| label.verdict.relevant())
            .collect();
        let p_value = (self.settings.strategy == Strategy::MostRelevant)
            .then(|| stopping_p_value(&read, self.pool.len()));
        let advice = match p_value {
            _ if own.count() == self.pool.len() => Advice::Stop,
            _ if results == 0 => Advice::NothingFound,
            Some(p_value) if p_value < 0.05 => Advice::Stop,
            Some(_) => Advice::StillChanging,
            None if change > SETTLED_CHANGE => Advice::StillChanging,
            None if unexplored > EXPLORED_ENOUGH => Advice::MuchUnexplored,
            None => Advice::Stop,
        };
        let answers = self.answers.history.len();
        let history = self
            .history
            .counts
            .iter()
            .copied()
            .filter(|(then, _)| *then < answers)
            .chain([(answers, results)])
            .collect();
        let [relevant, irrelevant, skipped] =
            [Verdict::Relevant, Verdict::Irrelevant, Verdict::Skip].map(count);
        let change = if rows.is_empty() && earlier.is_empty() {
            0.0
        } else {
            change
        };
        Progress {
            relevant,
            irrelevant,
            skipped,
            results,
            change,
            unexplored,
            advice,
            stopping_p_value: p_value,
            history,
        }
    }
}

/// The test of Callaghan and Müller-Hansen (2020) that recall is under 95%, after `read` of `total` items.
///
/// Each latest stretch of reading is taken as a random draw from what was then unread, which is cautious
/// where the likeliest are read first.
pub fn stopping_p_value(read: &[bool], total: usize) -> f64 {
    let found: Vec<_> = (0..read.len()).filter(|&at| read[at]).collect();
    let too_many = (found.len() as f64 / TARGET_RECALL + 1e-9).floor() as usize + 1;
    let starts = [0]
        .into_iter()
        .chain(found.iter().map(|at| at + 1))
        .enumerate();
    // Stretches with many finds never give the least value, and would make this quadratic.
    let stretches = starts.skip(found.len().saturating_sub(300));
    let p_value = |(before, start): (usize, usize)| {
        let urn = Hypergeometric::new(
            (total - start) as u64,
            (too_many - before) as u64,
            (read.len() - start) as u64,
        );
        // An urn too small to hold that many relevant items rules them out.
        urn.map_or(0.0, |urn| urn.cdf((found.len() - before) as u64))
    };
    stretches.map(p_value).fold(1.0, f64::min)
}
