//! The likelihood of an answer that may be a slip, and the links from latent values to probabilities.

pub(super) fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-log_odds))
}

pub(super) fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z * std::f64::consts::FRAC_1_SQRT_2)
}

fn normal_density(z: f64) -> f64 {
    libm::exp(-0.5 * z * z) / std::f64::consts::TAU.sqrt()
}

#[derive(Clone, Copy)]
pub(super) struct Observation {
    pub relevant: bool,
    /// The chance that the answer is a slip.
    pub slip: f64,
}

/// What an answer would do to a latent value believed to be `mean` give or take `variance`.
pub(super) struct Surprise {
    pub likelihood: f64,
    /// The first derivative of the log likelihood by the mean.
    pub slope: f64,
    /// Minus the second.
    pub curvature: f64,
}

impl Observation {
    pub fn surprise(self, mean: f64, variance: f64) -> Surprise {
        let sign = if self.relevant { 1.0 } else { -1.0 };
        let spread = (1.0 + variance).sqrt();
        let z = sign * mean / spread;
        let likelihood = self.slip + (1.0 - 2.0 * self.slip) * normal_cdf(z);
        let ratio = (1.0 - 2.0 * self.slip) * normal_density(z) / likelihood;
        // A likely slip would widen the posterior, which makes the fit unstable; it only moves the mean.
        let curvature = (ratio * (z + ratio) / (1.0 + variance)).max(0.0);
        Surprise {
            likelihood,
            slope: sign * ratio / spread,
            curvature,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_normal_distribution_has_its_tabled_values() {
        assert!((normal_cdf(1.959_964) - 0.975).abs() < 1e-7);
        assert!((normal_density(1.0) - 0.241_970_725).abs() < 1e-9);
    }

    #[test]
    fn slope_and_curvature_are_the_derivatives_of_the_log_likelihood() {
        const STEP: f64 = 1e-4;
        for (relevant, mean, variance) in [(true, 0.3, 2.0), (false, 0.3, 0.5), (true, -1.0, 9.0)] {
            let answer = Observation {
                relevant,
                slip: 0.01,
            };
            let [below, at, above] = [-STEP, 0.0, STEP]
                .map(|step| answer.surprise(mean + step, variance).likelihood.ln());
            let surprise = answer.surprise(mean, variance);
            assert!((surprise.slope - (above - below) / (2.0 * STEP)).abs() < 1e-6);
            assert!((surprise.curvature + (above - 2.0 * at + below) / STEP.powi(2)).abs() < 1e-5);
        }
    }
}
