//! The learners. Each gives probabilities, so each works with every strategy.

mod belief;
mod classic;
mod contract;
mod factorization;
mod gaussian;
mod probit;
mod tabular;

pub(crate) use belief::Belief;
pub(crate) use contract::{Committee, Model, Recipe};
pub use factorization::{Factorization, Way};

use classic::{BoostedTrees, NaiveBayes, Refitted};
use gaussian::GaussianProcess;
use serde::{Deserialize, Serialize};
use tabular::Factorized;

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

pub(crate) fn new(learner: Learner, recipe: Recipe) -> Box<dyn Model> {
    match learner {
        Learner::GaussianProcess => Box::new(GaussianProcess::new(recipe)),
        Learner::BoostedTrees => Box::new(Refitted::<BoostedTrees>::new(recipe)),
        Learner::NaiveBayes => Box::new(Refitted::<NaiveBayes>::new(recipe)),
        Learner::VersionSpace => Box::new(Factorized::of_version_spaces(recipe)),
        Learner::Rules => Box::new(Factorized::of_rules(recipe)),
    }
}
