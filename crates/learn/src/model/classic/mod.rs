//! The learners of the ExNav paper, on the leading components. They are baselines, so their numbers stay out of `Tuning`.

mod bayes;
mod refitted;
mod trees;

pub(super) use bayes::NaiveBayes;
pub(super) use refitted::Refitted;
pub(super) use trees::BoostedTrees;
