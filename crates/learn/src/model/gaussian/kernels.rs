//! The kernels among which the answers choose.

use crate::space::View;
use crate::tuning::{self, Kernels};

/// One value for each of [`View::ALL`].
pub(super) type ByView<T> = [T; View::ALL.len()];

#[derive(Clone, Copy)]
pub(super) struct Kernel {
    /// The variance that each view contributes.
    pub variances: ByView<f32>,
    pub prior_mean: f32,
    /// The variance common to all items.
    pub level: f32,
    pub log_prior: f32,
}

impl Kernel {
    fn new(tuned: &tuning::Kernel) -> Self {
        let variances = [tuned.smooth, tuned.fine, tuned.coarse, tuned.words];
        Self {
            variances,
            prior_mean: -tuned.depth * variances.iter().sum::<f32>().sqrt(),
            level: tuned.level,
            log_prior: tuned.log_prior,
        }
    }

    pub fn all(tuning: &Kernels, has_words: bool, is_reading: bool) -> Vec<Self> {
        let listed = if has_words && is_reading {
            &tuning.reading
        } else {
            &tuning.exploring
        };
        listed
            .iter()
            .filter(|kernel| has_words || kernel.words == 0.0)
            .map(Self::new)
            .collect()
    }

    pub fn of(&self, view: View) -> f32 {
        self.variances[view as usize]
    }

    /// An item's prior variance.
    pub fn variance(&self) -> f32 {
        self.level + self.variances.iter().sum::<f32>()
    }

    /// Whether it cuts across topics, instead of following them.
    pub fn is_regional(&self) -> bool {
        self.of(View::Coarse) > self.of(View::Smooth)
    }
}
