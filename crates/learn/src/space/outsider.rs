//! Things that are not in the corpus.

use exnav_index::lexical::Term;
use serde::{Deserialize, Serialize};

/// A text or an image from outside the corpus, as its encoder saw it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outsider {
    pub vector: Vec<f32>,
    pub terms: Vec<Term>,
}

/// What a session knew before its first answer.
#[derive(Clone, Copy)]
pub(crate) struct Leads<'a> {
    /// Where to look first. It may be wrong.
    pub hint: Option<&'a Outsider>,
    /// These are relevant.
    pub examples: &'a [Outsider],
}

impl<'a> Leads<'a> {
    pub fn all(self) -> impl Iterator<Item = &'a Outsider> {
        self.hint.into_iter().chain(self.examples)
    }

    pub fn is_empty(self) -> bool {
        self.all().next().is_none()
    }
}
