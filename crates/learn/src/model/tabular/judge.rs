//! What learns one group of columns.

use crate::formula::{Block, Formula};
use exnav_index::Row;

/// Learns whether rows pass one group of columns.
pub(super) trait Judge: Send + Sync {
    /// Takes in a new, changed or withdrawn answer.
    fn observe(&mut self, row: Row, passes: Option<bool>);

    /// The share of its hypotheses by which each item passes. If `rough`, a few of them are enough.
    fn probabilities(&self, block: &Block, rough: bool) -> Vec<f32>;

    /// Roughly the memory held.
    fn bytes(&self) -> usize;

    /// How many rows can be scanned roughly for one question.
    fn scan_budget(&self) -> usize {
        usize::MAX
    }

    /// Its hypotheses as formulas, where they have that form.
    fn formulas(&self) -> Vec<Formula> {
        Vec::new()
    }

    /// Answered rows, each with the share of hypotheses that contradict its answer.
    fn doubts(&self) -> Vec<(Row, f32)> {
        Vec::new()
    }
}
