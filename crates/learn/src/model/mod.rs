//! The learners. Each gives probabilities, so each works with every strategy.

mod bayes;
pub(crate) mod ep;
pub(crate) mod gaussian;
pub(crate) mod kernels;
mod refitted;
mod trees;

use crate::answers::Answers;
use crate::points::{Outsider, Points};
use crate::tabular::Factorized;
use crate::{Pool, Ranked, Settings};
use exnav_index::Row;
use gaussian::GaussianProcess;
use refitted::Refitted;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Learner {
    #[default]
    GaussianProcess,
    BoostedTrees,
    NaiveBayes,
    VersionSpace,
    Rules,
}

/// What to predict for.
#[derive(Clone, Copy)]
pub(crate) enum Targets<'a> {
    Rows(&'a [Row]),
    Outsiders(&'a [Outsider]),
}

impl Targets<'_> {
    fn points(self, pool: &Pool) -> Points {
        match self {
            Self::Rows(rows) => Points::of(&pool.index, rows),
            Self::Outsiders(each) => each.iter().map(|outsider| pool.place(outsider)).collect(),
        }
    }
}

pub(crate) trait Model: Send + Sync {
    /// Takes in a new, changed or withdrawn answer on `row`.
    fn observe(&mut self, row: Row, answers: &Answers);

    /// Cheaper than probabilities, roughly in their order, and positive exactly where they pass one half.
    fn scores(&self, targets: Targets) -> Vec<f32>;

    fn probabilities(&self, targets: Targets) -> Vec<f32>;

    /// Those of `rows` that are likelier relevant than not.
    fn likely(&self, rows: &[Row]) -> Vec<Ranked> {
        let judged = rows.iter().zip(self.probabilities(Targets::Rows(rows)));
        judged
            .filter(|&(_, probability)| probability > 0.5)
            .map(|(&row, probability)| Ranked { row, probability })
            .collect()
    }

    /// The scores of the pool's sample, which every question needs.
    fn sample_scores(&self, pool: &Pool) -> Vec<f32> {
        self.scores(Targets::Rows(&pool.sample))
    }

    /// Answered rows, each with the probability that its answer was a slip.
    fn doubts(&self) -> Vec<(Row, f32)> {
        Vec::new()
    }

    /// For strategies that can use a joint belief.
    fn as_gaussian(&self) -> Option<&GaussianProcess> {
        None
    }

    /// For strategies that can bisect a set of hypotheses.
    fn as_factorized(&self) -> Option<&Factorized> {
        None
    }

    /// Roughly the memory held.
    fn bytes(&self) -> usize;
}

pub(crate) fn new(pool: Arc<Pool>, settings: &Settings) -> Box<dyn Model> {
    let Settings {
        seed,
        hint,
        examples,
        ..
    } = settings;
    match settings.learner {
        Learner::BoostedTrees => {
            Box::new(Refitted::<trees::BoostedTrees>::new(pool, *seed, examples))
        }
        Learner::NaiveBayes => Box::new(Refitted::<bayes::NaiveBayes>::new(pool, *seed, examples)),
        Learner::VersionSpace | Learner::Rules => {
            Box::new(Factorized::new(pool.index.clone(), settings))
        }
        Learner::GaussianProcess => {
            let hint = hint.as_ref().map(|hint| pool.place(hint));
            let examples: Vec<_> = examples.iter().map(|example| pool.place(example)).collect();
            Box::new(GaussianProcess::new(
                pool,
                hint.as_ref(),
                &examples,
                settings.strategy == crate::Strategy::MostRelevant,
            ))
        }
    }
}

fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-log_odds))
}
