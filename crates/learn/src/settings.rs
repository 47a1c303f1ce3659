//! What a session is started with. It is stored, so its fields belong to the store's format.

use crate::ask::Strategy;
use crate::model::{Factorization, Learner};
use crate::space::Outsider;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub strategy: Strategy,
    pub learner: Learner,
    pub seed: u64,
    /// Where to look first. It may be wrong.
    pub hint: Option<Outsider>,
    /// Things from outside the corpus that are relevant.
    pub examples: Vec<Outsider>,
    pub factorization: Factorization,
}
