//! Expectation propagation for a probit Gaussian-process classifier whose answers may be wrong.
//!
//! The posterior over the answered items is kept explicitly, so adding, changing or removing an answer
//! is a few rank-one updates and nothing is ever factorised. Latent values exclude the prior mean.

use exnav_index::simd::add_scaled;
use ndarray::Array2;

fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z * std::f64::consts::FRAC_1_SQRT_2)
}

fn normal_density(z: f64) -> f64 {
    libm::exp(-0.5 * z * z) / std::f64::consts::TAU.sqrt()
}

#[derive(Clone, Copy)]
pub(crate) struct Observation {
    pub relevant: bool,
    /// The chance that the answer is a slip.
    pub flip: f64,
}

/// The Gaussian that stands in for one answer's likelihood, in natural parameters.
#[derive(Clone, Copy, Default)]
struct Site {
    precision: f64,
    shift: f64,
}

/// What an answer would do to a latent value believed to be `mean` give or take `variance`.
pub(crate) struct Surprise {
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
        let likelihood = self.flip + (1.0 - 2.0 * self.flip) * normal_cdf(z);
        let ratio = (1.0 - 2.0 * self.flip) * normal_density(z) / likelihood;
        // A likely slip would widen the posterior, which makes the fit unstable; it only moves the mean.
        let curvature = (ratio * (z + ratio) / (1.0 + variance)).max(0.0);
        Surprise {
            likelihood,
            slope: sign * ratio / spread,
            curvature,
        }
    }
}

pub(crate) struct Posterior {
    pub prior_mean: f64,
    observations: Vec<Observation>,
    sites: Vec<Site>,
    means: Vec<f64>,
    covariance: Vec<Vec<f64>>,
    /// `ln det(I + K T)`, where `T` holds the sites' precisions.
    log_determinant: f64,
}

impl Posterior {
    pub fn new(prior_mean: f64) -> Self {
        let (observations, sites, means, covariance) = Default::default();
        Self {
            prior_mean,
            observations,
            sites,
            means,
            covariance,
            log_determinant: 0.0,
        }
    }

    /// Adds an answer on an item with prior covariances `kernel` to the earlier ones and variance `own`.
    pub fn push(&mut self, observation: Observation, kernel: &[f64], own: f64) {
        let mut column = kernel.to_vec();
        for ((row, site), k) in self.covariance.iter().zip(&self.sites).zip(kernel) {
            add_scaled(&mut column, -site.precision * k, row);
        }
        let explained: f64 = self
            .sites
            .iter()
            .zip(kernel)
            .zip(&column)
            .map(|((s, k), c)| s.precision * k * c)
            .sum();
        let mean = self
            .weights()
            .zip(kernel)
            .map(|(weight, k)| weight * k)
            .sum();
        self.covariance
            .iter_mut()
            .zip(&column)
            .for_each(|(row, &value)| row.push(value));
        column.push((own - explained).max(1e-6));
        self.covariance.push(column);
        self.means.push(mean);
        self.sites.push(Site::default());
        self.observations.push(observation);
        let last = self.sites.len() - 1;
        self.set(last, self.proposal(last).0);
    }

    /// Forgets an answer; the last one takes its position.
    pub fn swap_remove(&mut self, at: usize) {
        self.set(at, Site::default());
        self.observations.swap_remove(at);
        self.sites.swap_remove(at);
        self.means.swap_remove(at);
        self.covariance.swap_remove(at);
        self.covariance
            .iter_mut()
            .for_each(|row| _ = row.swap_remove(at));
    }

    /// Refits the sites that are furthest from their fixed point, at most `budget` times over.
    pub fn settle(&mut self, budget: usize, tolerance: f64) {
        const PER_SURVEY: usize = 4;
        for _ in 0..budget.div_ceil(PER_SURVEY) {
            let errors = (0..self.sites.len()).map(|at| self.proposal(at).1);
            let worst = errors.map(|error| {
                if error > tolerance {
                    error as f32
                } else {
                    f32::NEG_INFINITY
                }
            });
            let worst = exnav_index::simd::top(worst, PER_SURVEY);
            if worst.is_empty() {
                return;
            }
            worst
                .into_iter()
                .for_each(|at| self.set(at, self.proposal(at).0));
        }
    }

    /// The mean and variance of an answered item's latent value, by all the other answers.
    fn cavity(&self, at: usize) -> (f64, f64) {
        let (site, variance) = (self.sites[at], self.covariance[at][at]);
        let cavity_variance = 1.0 / (1.0 / variance - site.precision).max(1e-6);
        (
            cavity_variance * (self.means[at] / variance - site.shift),
            cavity_variance,
        )
    }

    /// The site that matches the moments now, and how far it would move the posterior.
    fn proposal(&self, at: usize) -> (Site, f64) {
        let (mean, variance) = self.cavity(at);
        let Surprise {
            slope, curvature, ..
        } = self.observations[at].surprise(self.prior_mean + mean, variance);
        let shrink = (1.0 - variance * curvature).max(1e-6);
        let site = Site {
            precision: curvature / shrink,
            shift: (slope + mean * curvature) / shrink,
        };
        let current = self.covariance[at][at];
        let moved = (mean + variance * slope - self.means[at]).abs() / current.sqrt();
        (
            site,
            moved + (variance * shrink / current - 1.0).abs() / 2.0,
        )
    }

    fn set(&mut self, at: usize, site: Site) {
        let precision = site.precision - self.sites[at].precision;
        let shift = site.shift - self.sites[at].shift;
        let column = self.covariance[at].clone();
        let scale = (1.0 + precision * column[at]).max(1e-9);
        let pull = (shift - precision * self.means[at]) / scale;
        add_scaled(&mut self.means, pull, &column);
        for (row, value) in self.covariance.iter_mut().zip(&column) {
            add_scaled(row, -precision / scale * value, &column);
        }
        self.log_determinant += libm::log(scale);
        self.sites[at] = site;
    }

    /// A new item's latent mean is the prior mean plus these weights times its prior covariances.
    pub fn weights(&self) -> impl Iterator<Item = f64> {
        self.sites
            .iter()
            .zip(&self.means)
            .map(|(site, mean)| site.shift - site.precision * mean)
    }

    /// The matrix `R` for which the posterior covariance of two new items is their prior one less `k' R k`.
    pub fn reduction(&self) -> Array2<f32> {
        let mut values = Vec::with_capacity(self.sites.len().pow(2));
        for (at, (row, own)) in self.covariance.iter().zip(&self.sites).enumerate() {
            let start = values.len();
            values.extend(
                row.iter()
                    .zip(&self.sites)
                    .map(|(c, other)| (-own.precision * c * other.precision) as f32),
            );
            values[start + at] = (own.precision - own.precision * row[at] * own.precision) as f32;
        }
        Array2::from_shape_vec((self.sites.len(), self.sites.len()), values)
            .expect("the covariance is square")
    }

    /// The probability of an answer being right, judged by the other answers alone.
    pub fn support(&self, at: usize) -> f64 {
        let (mean, variance) = self.cavity(at);
        // A lone "yes" is how every region begins, but a "no" amid a region is more suspect than the variance admits.
        let sign = if self.observations[at].relevant {
            1.0
        } else {
            -1.5
        };
        normal_cdf(sign * (self.prior_mean + mean) / (1.0 + variance).sqrt())
    }

    /// How much of the uncertainty about its item an answer removes, from 0 to 1.
    pub fn information(&self, at: usize) -> f64 {
        self.sites[at].precision * self.covariance[at][at]
    }

    /// The approximate log marginal likelihood of the answers.
    pub fn evidence(&self) -> f64 {
        let partition =
            |mean: f64, variance: f64| 0.5 * (mean * mean / variance + libm::log(variance));
        let term = |at: usize| {
            let (mean, variance) = self.cavity(at);
            let likelihood = self.observations[at]
                .surprise(self.prior_mean + mean, variance)
                .likelihood;
            libm::log(likelihood) + partition(mean, variance)
                - partition(self.means[at], self.covariance[at][at])
                + 0.5 * self.sites[at].shift * self.means[at]
        };
        (0..self.sites.len()).map(term).sum::<f64>() - 0.5 * self.log_determinant
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;

    const PRIOR_MEAN: f64 = -1.0;
    const FLIP: f64 = 0.01;
    /// Places on a line, with their answers.
    const ANSWERS: [(f64, bool); 6] = [
        (0.0, true),
        (0.4, true),
        (1.1, false),
        (-1.5, false),
        (2.5, false),
        (-0.5, true),
    ];

    fn kernel(a: f64, b: f64) -> f64 {
        4.0 * (-(a - b).powi(2) / 2.0).exp()
    }

    fn fitted(answers: &[(f64, bool)]) -> Posterior {
        let mut posterior = Posterior::new(PRIOR_MEAN);
        for (at, &(x, relevant)) in answers.iter().enumerate() {
            let earlier: Vec<_> = answers[..at]
                .iter()
                .map(|other| kernel(x, other.0))
                .collect();
            posterior.push(
                Observation {
                    relevant,
                    flip: FLIP,
                },
                &earlier,
                kernel(x, x),
            );
        }
        posterior.settle(1000, 1e-9);
        posterior
    }

    /// The exact posterior, by weighting random Fourier draws from the prior: it shares nothing with the fit.
    #[test]
    fn agrees_with_importance_sampling() {
        let mut random = exnav_index::random(0, 0);
        let probes = [0.2, 0.8, -1.0, 5.0];
        let (draws, mut evidence, mut chances) = (60_000, 0.0, [0.0; 4]);
        for _ in 0..draws {
            let mut normal = || random.sample::<f64, _>(rand_distr::StandardNormal);
            let waves: Vec<_> = (0..40).map(|_| [normal(), normal(), normal()]).collect();
            let wave = |x: f64| {
                waves
                    .iter()
                    .map(|[speed, a, b]| a * (speed * x).cos() + b * (speed * x).sin())
                    .sum::<f64>()
            };
            let chance = |x| normal_cdf(PRIOR_MEAN + 2.0 * wave(x) / 40f64.sqrt());
            let likelihood = |&(x, relevant): &(f64, bool)| {
                FLIP + (1.0 - 2.0 * FLIP) * if relevant { chance(x) } else { 1.0 - chance(x) }
            };
            let weight: f64 = ANSWERS.iter().map(likelihood).product();
            evidence += weight;
            chances
                .iter_mut()
                .zip(probes)
                .for_each(|(sum, x)| *sum += weight * chance(x));
        }
        let posterior = fitted(&ANSWERS);
        assert!((posterior.evidence() - (evidence / f64::from(draws)).ln()).abs() < 0.1);
        for (x, exact) in probes.into_iter().zip(chances) {
            let k =
                ndarray::Array1::from_iter(ANSWERS.iter().map(|answer| kernel(x, answer.0) as f32));
            let mean = PRIOR_MEAN
                + posterior
                    .weights()
                    .zip(&k)
                    .map(|(weight, &k)| weight * f64::from(k))
                    .sum::<f64>();
            let variance = kernel(x, x) - f64::from(k.dot(&posterior.reduction().dot(&k)));
            let chance = normal_cdf(mean / (1.0 + variance).sqrt());
            assert!(
                (chance - exact / evidence).abs() < 0.02,
                "at {x}: {chance} against {}",
                exact / evidence
            );
        }
    }

    #[test]
    fn removing_an_answer_leaves_the_fit_without_it() {
        let mut posterior = fitted(&ANSWERS);
        posterior.swap_remove(1);
        posterior.settle(1000, 1e-9);
        let without = fitted(&[ANSWERS[0], ANSWERS[5], ANSWERS[2], ANSWERS[3], ANSWERS[4]]);
        assert!(
            posterior
                .weights()
                .zip(without.weights())
                .all(|(a, b)| (a - b).abs() < 1e-6)
        );
        assert!((posterior.evidence() - without.evidence()).abs() < 1e-6);
    }
}
