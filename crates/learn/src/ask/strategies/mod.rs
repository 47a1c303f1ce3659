//! The strategies. To add one, write a file with a `Chooser` here, and name it in the list below.

mod adaptive;
mod most_relevant;
mod random;
mod randomized_uncertainty;
mod raru;
mod uncertainty;

use super::batch::Batch;
use super::chooser::Chooser;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The default comes first.
const ALL: &[&dyn Chooser] = &[
    &adaptive::Adaptive,
    &most_relevant::MostRelevant,
    &raru::Raru,
    &uncertainty::Uncertainty,
    &randomized_uncertainty::RandomizedUncertainty,
    &random::AtRandom,
];

/// How a session chooses its questions.
#[derive(Clone, Copy)]
pub struct Strategy(&'static dyn Chooser);

impl Strategy {
    pub fn all() -> impl Iterator<Item = Self> {
        ALL.iter().copied().map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|strategy| strategy.name() == name)
    }

    /// Such as `most_relevant`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// Whether it is for reading every relevant item.
    pub fn is_reading(self) -> bool {
        self.0.is_reading()
    }

    pub(super) fn choose(self, batch: &mut Batch) {
        self.0.choose(batch);
    }
}

impl Default for Strategy {
    fn default() -> Self {
        Self(ALL[0])
    }
}

impl PartialEq for Strategy {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl std::fmt::Debug for Strategy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Serialize for Strategy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Strategy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| D::Error::custom(format!("there is no strategy {name:?}")))
    }
}
