//! Chooses the next questions.

mod adaptive;
mod batch;
mod bisection;
mod classic;
mod coverage;
mod refine;

pub(crate) use coverage::Coverage;

use crate::{Exploration, Learner};
use batch::Batch;
use exnav_index::Row;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    #[default]
    Adaptive,
    Raru,
    Uncertainty,
    RandomizedUncertainty,
    Random,
    MostRelevant,
}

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

pub(crate) fn questions(session: &Exploration, count: usize, taken: &[Row]) -> Vec<Question> {
    let mut batch = Batch::new(session, count, taken);
    if let Some(row) = session
        .reopened
        .filter(|&row| count > 0 && session.pool.contains(row) && batch.is_unasked(row))
    {
        batch.push(row, Reason::SecondLook);
    }
    for row in session
        .audit
        .iter()
        .flat_map(|audit| &audit.questions)
        .filter_map(|&key| session.pool.index.row(key))
    {
        if !batch.is_full() && batch.is_unasked(row) {
            batch.push(row, Reason::Audit);
        }
    }
    if session.pool.is_empty() || batch.is_full() {
        return batch.questions;
    }
    let informed = is_informed(session);
    let gaussian = session.settings.learner == Learner::GaussianProcess;
    match session.settings.strategy {
        Strategy::Random => {}
        Strategy::Adaptive if let Some(model) = session.model.as_factorized() => {
            bisection::choose(&mut batch, model)
        }
        Strategy::Adaptive if informed || gaussian => adaptive::choose(&mut batch),
        Strategy::Raru if informed => classic::raru(&mut batch),
        Strategy::Uncertainty if informed => classic::most_uncertain(&mut batch),
        Strategy::RandomizedUncertainty if informed => classic::randomized_uncertainty(&mut batch),
        Strategy::MostRelevant if informed => classic::most_relevant(&mut batch),
        Strategy::Adaptive | Strategy::MostRelevant => {
            classic::nearest_to_lead(&mut batch);
            adaptive::choose(&mut batch);
        }
        _ => classic::nearest_to_lead(&mut batch),
    }
    batch.fill();
    batch.questions
}

/// Whether the learner can tell items apart yet. Until then the paper's strategies ask at random.
fn is_informed(session: &Exploration) -> bool {
    let has = |wanted| {
        session
            .answers
            .decided()
            .any(|(_, relevant)| relevant == wanted)
    };
    let has_yes = !session.settings.examples.is_empty() || has(true);
    has_yes && (session.settings.learner == Learner::GaussianProcess || has(false))
}
