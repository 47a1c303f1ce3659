//! Gaussian naive Bayes on the leading components: the learner of REQUEST, the paper's baseline.

use super::refitted::{Classifier, Example};
use exnav_index::{LEADING, Leading, Random};

struct Class {
    log_prior: f32,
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
        Self {
            log_prior: count.ln(),
            means,
            variances: std::array::from_fn(|i| (spread(i) + borrowed[i]) / count),
        }
    }

    fn log_density(&self, features: &Leading) -> f32 {
        let term = |i: usize| (features[i] - self.means[i]).powi(2) / self.variances[i];
        self.log_prior - 0.5 * (0..LEADING).map(term).sum::<f32>()
    }
}

pub(super) struct NaiveBayes {
    classes: [Class; 2],
}

impl Classifier for NaiveBayes {
    fn fit(examples: &[Example], _: &mut Random) -> Self {
        let overall = Class::fit(
            &examples
                .iter()
                .map(|(features, _)| features)
                .collect::<Vec<_>>(),
            &[1e-9; LEADING],
        );
        let classes = [false, true].map(|class| {
            let members: Vec<_> = examples
                .iter()
                .filter(|e| e.1 == class)
                .map(|(features, _)| features)
                .collect();
            let mut class = Class::fit(&members, &overall.variances);
            class.log_prior -= 0.5
                * class
                    .variances
                    .iter()
                    .map(|variance| variance.ln())
                    .sum::<f32>();
            class
        });
        Self { classes }
    }

    fn log_odds(&self, features: &Leading) -> f32 {
        self.classes[1].log_density(features) - self.classes[0].log_density(features)
    }
}
