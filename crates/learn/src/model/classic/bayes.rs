//! Gaussian naive Bayes on the leading components: the learner of REQUEST, the paper's baseline.

use super::refitted::{Classifier, Example};
use exnav_index::{LEADING, Leading, Random};

/// Keeps a component that never varies from dividing by zero.
const LEAST_SPREAD: f32 = 1e-9;

struct Class {
    /// The log of its prior over its density's normaliser, up to a constant.
    offset: f32,
    means: Leading,
    variances: Leading,
}

impl Class {
    /// `borrowed` counts as one more example's spread, so that a class of one has a variance.
    fn fit(members: &[&Leading], borrowed: &Leading) -> Self {
        let count = members.len() as f32;
        let means: Leading =
            std::array::from_fn(|i| members.iter().map(|member| member[i]).sum::<f32>() / count);
        let spread = |i: usize| {
            members
                .iter()
                .map(|member| (member[i] - means[i]).powi(2))
                .sum::<f32>()
        };
        let variances: Leading = std::array::from_fn(|i| (spread(i) + borrowed[i]) / count);
        let log_determinant: f32 = variances.iter().map(|variance| variance.ln()).sum();
        Self {
            offset: count.ln() - 0.5 * log_determinant,
            means,
            variances,
        }
    }

    fn log_density(&self, features: &Leading) -> f32 {
        let term = |i: usize| (features[i] - self.means[i]).powi(2) / self.variances[i];
        self.offset - 0.5 * (0..LEADING).map(term).sum::<f32>()
    }
}

pub(crate) struct NaiveBayes {
    relevant: Class,
    irrelevant: Class,
}

impl Classifier for NaiveBayes {
    fn fit(examples: &[Example], _: &mut Random) -> Self {
        let everything: Vec<_> = examples.iter().map(|(features, _)| features).collect();
        let overall = Class::fit(&everything, &[LEAST_SPREAD; LEADING]);
        let class = |wanted: bool| {
            let members = examples.iter().filter(|(_, relevant)| *relevant == wanted);
            Class::fit(
                &members.map(|(features, _)| features).collect::<Vec<_>>(),
                &overall.variances,
            )
        };
        Self {
            relevant: class(true),
            irrelevant: class(false),
        }
    }

    fn log_odds(&self, features: &Leading) -> f32 {
        self.relevant.log_density(features) - self.irrelevant.log_density(features)
    }
}
