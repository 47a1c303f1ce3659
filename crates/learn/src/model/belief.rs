//! A joint Gaussian belief about some items' latent values, and what an answer would do to it.

use super::probit::Observation;
use ndarray::Array2;

pub(crate) struct Belief {
    pub(super) means: Vec<f32>,
    pub(super) variances: Vec<f32>,
    /// Of the first few items, which may be asked, with all of them.
    pub(super) covariances: Array2<f32>,
    /// The chance that an answer is a slip.
    pub(super) slip: f64,
}

/// One of the two answers that a question may get.
#[derive(Clone, Copy)]
struct Outcome {
    likelihood: f32,
    /// As in `Surprise`.
    slope: f32,
    curvature: f32,
}

/// A sigmoid within 0.02 of the probit, without a call that would keep a loop from being vectorised.
fn quick_probability(mean: f32, variance: f32) -> f32 {
    const LINEAR: f32 = 0.8;
    const CUBIC: f32 = 0.2;
    let z = mean / (1.0 + variance).sqrt();
    let stretched = z * (LINEAR + CUBIC * z * z);
    0.5 + 0.5 * stretched / (1.0 + stretched * stretched).sqrt()
}

impl Outcome {
    /// Another item's probability after this answer.
    fn probability(self, mean: f32, variance: f32, covariance: f32) -> f32 {
        let variance = (variance - covariance * covariance * self.curvature).max(0.0);
        quick_probability(mean + covariance * self.slope, variance)
    }
}

impl Belief {
    pub fn probability(&self, at: usize) -> f32 {
        quick_probability(self.means[at], self.variances[at])
    }

    /// "Yes", then "no".
    fn outcomes(&self, at: usize) -> [Outcome; 2] {
        [true, false].map(|relevant| {
            let answer = Observation {
                relevant,
                slip: self.slip,
            };
            let surprise = answer.surprise(self.means[at].into(), self.variances[at].into());
            Outcome {
                likelihood: surprise.likelihood as f32,
                slope: surprise.slope as f32,
                curvature: surprise.curvature as f32,
            }
        })
    }

    /// How far an answer on `at` is expected to lower the squared error of the probabilities, summed over the items.
    pub fn gain(&self, at: usize, own_gain: f32) -> f32 {
        let [yes, no] = self.outcomes(at);
        let swing = |((&mean, &variance), &covariance): ((&f32, &f32), &f32)| {
            (yes.probability(mean, variance, covariance)
                - no.probability(mean, variance, covariance))
            .powi(2)
        };
        let items = self
            .means
            .iter()
            .zip(&self.variances)
            .zip(self.covariances.row(at));
        // Squared, as one step of looking ahead overrates answers that are nearly foregone. The 4 keeps an even
        // question's value as it was.
        let suspense = 4.0 * (yes.likelihood * no.likelihood).powi(2);
        suspense * (own_gain + items.map(swing).sum::<f32>())
    }

    /// Shrinks the uncertainty as an answer on `at` would on average, leaving the means.
    pub fn assume_asked(&mut self, at: usize) {
        let shrink: f32 = self
            .outcomes(at)
            .iter()
            .map(|outcome| outcome.likelihood * outcome.curvature)
            .sum();
        let column = self.covariances.row(at).to_owned();
        for (variance, covariance) in self.variances.iter_mut().zip(&column) {
            *variance = (*variance - shrink * covariance * covariance).max(0.0);
        }
        for (mut row, covariance) in self.covariances.rows_mut().into_iter().zip(&column) {
            row.scaled_add(-shrink * covariance, &column);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::probit::normal_cdf;

    #[test]
    fn the_quick_sigmoid_stays_near_the_probit() {
        for z in (-600..=600).map(|step| step as f32 / 100.0) {
            assert!(
                (f64::from(quick_probability(z, 0.0)) - normal_cdf(z.into())).abs() < 0.02,
                "{z}"
            );
        }
    }

    #[test]
    fn an_item_with_a_twin_is_worth_more_until_the_twin_is_asked() {
        let covariances = ndarray::array![[9.0, 8.9, 0.0], [8.9, 9.0, 0.0], [0.0, 0.0, 9.0]];
        let mut belief = Belief {
            means: vec![0.0; 3],
            variances: vec![9.0; 3],
            covariances,
            slip: 0.01,
        };
        assert!(belief.gain(1, 0.0) > 1.9 * belief.gain(2, 0.0));
        let before = belief.gain(1, 0.0);
        belief.assume_asked(0);
        assert!(belief.gain(1, 0.0) < before);
        assert_eq!(belief.variances[2], 9.0);
    }
}
