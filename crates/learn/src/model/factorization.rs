//! Groups of columns that the user judges apart, and how their verdicts make the row's.

use serde::{Deserialize, Serialize};

/// One way for a row to be relevant, as bit masks over the groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Way {
    pub passing: u32,
    pub failing: u32,
}

/// How a session sees a table. Columns go by name, so that it outlives the index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Factorization {
    /// The columns to learn from when there are no groups; empty for all.
    pub columns: Vec<String>,
    pub groups: Vec<Vec<String>>,
    /// Empty if every group must pass.
    pub ways: Vec<Way>,
}

impl Factorization {
    pub(crate) fn ways(&self) -> Vec<Way> {
        let all = Way {
            passing: (1 << self.groups.len().max(1)) - 1,
            failing: 0,
        };
        if self.ways.is_empty() {
            vec![all]
        } else {
            self.ways.clone()
        }
    }

    /// The names of all the columns to learn from; empty for all.
    pub(crate) fn all_columns(&self) -> Vec<String> {
        if self.groups.is_empty() {
            self.columns.clone()
        } else {
            self.groups.concat()
        }
    }

    /// The verdict on a row that fails the groups in the mask `failed`.
    pub fn verdict(&self, failed: u32) -> bool {
        self.ways()
            .iter()
            .any(|way| way.passing & failed == 0 && way.failing & !failed == 0)
    }
}

impl Way {
    /// Whether a group must pass or must fail, if it matters.
    pub(crate) fn needs(self, group: usize) -> Option<bool> {
        let is_in = |mask: u32| mask >> group & 1 == 1;
        (is_in(self.passing) || is_in(self.failing)).then_some(is_in(self.passing))
    }
}

/// The chance that one of `ways` holds, when each group passes independently with its chance in `passes`.
pub(super) fn chance(ways: &[Way], passes: &[f32]) -> f32 {
    chance_from(ways, passes, 0)
}

/// The same, where the groups before `first` are known to suit all of `ways`.
fn chance_from(ways: &[Way], passes: &[f32], first: usize) -> f32 {
    match ways {
        [] => 0.0,
        _ if first == passes.len() => 1.0,
        [way] => {
            let suits = |group: usize| match way.needs(group) {
                Some(true) => passes[group],
                Some(false) => 1.0 - passes[group],
                None => 1.0,
            };
            (first..passes.len()).map(suits).product()
        }
        _ => {
            let given = |outcome: bool| {
                let open: Vec<_> = ways
                    .iter()
                    .copied()
                    .filter(|way| way.needs(first) != Some(!outcome))
                    .collect();
                chance_from(&open, passes, first + 1)
            };
            passes[first] * given(true) + (1.0 - passes[first]) * given(false)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;

    #[test]
    fn the_chance_is_the_sum_over_every_outcome_of_the_groups() {
        const GROUPS: usize = 4;
        let mut random = exnav_index::random(0, 0);
        for _ in 0..200 {
            let count = random.random_range(1..4);
            let mut way = |_| {
                let passing = random.random_range(0..1 << GROUPS);
                Way {
                    passing,
                    failing: random.random_range(0..1 << GROUPS) & !passing,
                }
            };
            let factorization = Factorization {
                ways: (0..count).map(&mut way).collect(),
                ..Default::default()
            };
            let passes: [f32; GROUPS] = random.random();
            let of_outcome = |failed: u32| -> f32 {
                (0..GROUPS)
                    .map(|at| {
                        if failed >> at & 1 == 1 {
                            1.0 - passes[at]
                        } else {
                            passes[at]
                        }
                    })
                    .product()
            };
            let exact: f32 = (0..1 << GROUPS)
                .filter(|&failed| factorization.verdict(failed))
                .map(of_outcome)
                .sum();
            assert!(
                (chance(&factorization.ways, &passes) - exact).abs() < 1e-5,
                "{factorization:?}"
            );
        }
    }
}
