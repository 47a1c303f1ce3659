//! A group of categorical columns, handled exactly: a combination of levels is either answered or unknown.

use super::judge::Judge;
use crate::formula::{Block, Condition, Formula};
use exnav_index::table::Domain;
use exnav_index::{Index, Row};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// Just under even, so that a combination is not a result until it has been seen to pass.
const UNKNOWN: f32 = 0.49;

pub(super) struct Categories {
    index: Arc<Index>,
    fields: Vec<usize>,
    answers: BTreeMap<Row, bool>,
    /// For each answered combination, its passes less its failures.
    balances: HashMap<u64, i32>,
}

impl Categories {
    pub fn new(index: Arc<Index>, fields: &[usize]) -> Self {
        Self {
            index,
            fields: fields.into(),
            answers: BTreeMap::new(),
            balances: HashMap::new(),
        }
    }

    /// A hash of each item's levels.
    fn combinations(&self, block: &Block) -> Vec<u64> {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mut numbers = vec![0u64; block.len()];
        for &field in &self.fields {
            for (number, &level) in numbers.iter_mut().zip(block.column(field)) {
                *number = number.wrapping_mul(GOLDEN_RATIO).wrapping_add(level as u64);
            }
        }
        numbers
    }

    /// One answered row for each combination that passes.
    fn passing_rows(&self) -> Vec<Row> {
        let rows: Vec<_> = self.answers.keys().copied().collect();
        let combinations = self.combinations(&Block::of(&self.index, &rows));
        let passing = combinations
            .into_iter()
            .zip(rows)
            .filter(|(combination, _)| self.balances[combination] > 0);
        passing.collect::<BTreeMap<_, _>>().into_values().collect()
    }

    /// The condition that a field has the level of one of `rows`.
    fn among(&self, field: usize, rows: &[Row]) -> Formula {
        let Domain::Levels(levels) = &self.index.table.fields[field].domain else {
            unreachable!("the group is categorical")
        };
        let mut allowed = vec![false; levels.len()];
        for &row in rows {
            allowed[self.index.table.value(field, row) as usize] = true;
        }
        Formula::Test(Condition::Among {
            field,
            allowed: allowed.into(),
        })
    }
}

impl Judge for Categories {
    fn observe(&mut self, row: Row, passes: Option<bool>) {
        let before = match passes {
            Some(passes) => self.answers.insert(row, passes),
            None => self.answers.remove(&row),
        };
        let vote =
            |answer: Option<bool>| answer.map_or_default(|passes| if passes { 1 } else { -1 });
        *self
            .balances
            .entry(self.combinations(&Block::of(&self.index, &[row]))[0])
            .or_default() += vote(passes) - vote(before);
    }

    fn probabilities(&self, block: &Block, _: bool) -> Vec<f32> {
        let probability = |combination| match self.balances.get(&combination) {
            None | Some(0) => UNKNOWN,
            Some(&balance) => f32::from(balance > 0),
        };
        self.combinations(block)
            .into_iter()
            .map(probability)
            .collect()
    }

    fn bytes(&self) -> usize {
        2 * self.answers.len() * size_of::<(Row, bool, u64, i32)>()
    }

    fn formulas(&self) -> Vec<Formula> {
        let passing = self.passing_rows();
        if let [only] = self.fields[..] {
            return vec![self.among(only, &passing)];
        }
        let combination = |&row| {
            Formula::All(
                self.fields
                    .iter()
                    .map(|&field| self.among(field, &[row]))
                    .collect(),
            )
        };
        vec![Formula::Any(passing.iter().map(combination).collect())]
    }
}
