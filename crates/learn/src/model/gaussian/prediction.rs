//! Latent means, variances and probabilities of items, from a fit that does not change meanwhile.

use super::active::{self, Active};
use super::average::Average;
use super::ensemble::{Ensemble, Fit};
use crate::model::belief::Belief;
use crate::model::probit::logistic;
use crate::space::{Points, Pool, View};
use exnav_index::simd::{add_scaled, dot};
use exnav_index::{DIMENSIONS, cosines, direction};
use ndarray::{Array2, Axis, s};

/// An answer with less weight changes no score that matters, so its column is not worked out.
const NEGLIGIBLE_WEIGHT: f32 = 1e-3;
const LEAST_VARIANCE: f32 = 1e-12;

#[derive(Clone, Copy)]
pub(super) struct Predictor<'a> {
    pub pool: &'a Pool,
    pub ensemble: &'a Ensemble,
    pub average: &'a Average,
}

/// Some items set against the answers.
pub(super) struct Comparison {
    pub means: Vec<f32>,
    /// Their prior covariances under the leading kernel: a row for each answer, and a column for each item.
    prior: Array2<f32>,
}

impl Comparison {
    /// The same for only some of its items.
    pub fn select(&self, items: &[usize]) -> Self {
        let shape = (self.prior.nrows(), items.len());
        Self {
            means: items.iter().map(|&item| self.means[item]).collect(),
            prior: Array2::from_shape_fn(shape, |(answer, at)| self.prior[[answer, items[at]]]),
        }
    }
}

impl<'a> Predictor<'a> {
    pub fn leader(self) -> &'a Fit {
        &self.ensemble.fits[self.average.leader]
    }

    fn weighted(self, view: View) -> impl Iterator<Item = (&'a Active, f32)> {
        self.ensemble
            .active
            .iter()
            .zip(self.average.weights[view as usize].iter().copied())
    }

    /// Returns the latent means, and shows `see` each answer's position and likenesses on the way.
    fn means_with(self, points: &Points, mut see: impl FnMut(View, usize, &[f32])) -> Vec<f32> {
        let mut means = vec![self.average.base; points.len()];
        let is_used = |view: &View| self.weighted(*view).any(|(_, weight)| weight != 0.0);
        for view in View::ALL.into_iter().filter(is_used) {
            for (at, (active, weight)) in self.weighted(view).enumerate() {
                let likenesses = points.likenesses(view, &self.pool.tuning.views, &active.point);
                add_scaled(&mut means, weight, &likenesses);
                see(view, at, &likenesses);
            }
        }
        means
    }

    pub fn means(self, points: &Points) -> Vec<f32> {
        self.means_with(points, |_, _, _| {})
    }

    /// The same for the pool's sample, from the cached columns.
    pub fn sample_means(self) -> Vec<f32> {
        let mut means = vec![self.average.base; self.pool.sample.len()];
        for view in View::ALL {
            let weighted: Vec<_> = self
                .weighted(view)
                .filter(|(_, weight)| weight.abs() > NEGLIGIBLE_WEIGHT)
                .collect();
            active::add_to_sample(&mut means, self.pool, view, &weighted);
        }
        means
    }

    pub fn compare(self, points: &Points) -> Comparison {
        let kernel = &self.leader().kernel;
        let mut prior = Array2::from_elem((self.ensemble.active.len(), points.len()), kernel.level);
        let means = self.means_with(points, |view, at, likenesses| {
            let row = prior.row_mut(at).into_slice().expect("rows are contiguous");
            add_scaled(row, kernel.of(view), likenesses);
        });
        Comparison { means, prior }
    }

    /// The prior covariances times the posterior's reduction, and each item's variance that the answers leave.
    fn explain(self, Comparison { prior, .. }: &Comparison) -> (Array2<f32>, Vec<f32>) {
        let Fit { kernel, posterior } = self.leader();
        let reduced = self
            .average
            .reduction
            .get_or_init(|| posterior.reduction())
            .dot(prior);
        let explained = (&reduced * prior).sum_axis(Axis(0));
        let variances = explained
            .iter()
            .map(|explained| (kernel.variance() - explained).max(0.0))
            .collect();
        (reduced, variances)
    }

    pub fn probabilities(self, comparison: &Comparison) -> Vec<f32> {
        let (_, variances) = self.explain(comparison);
        let slope = self.pool.tuning.fit.calibration;
        let probability =
            |(mean, variance): (&f32, f32)| logistic(slope * mean / (1.0 + variance).sqrt());
        comparison
            .means
            .iter()
            .zip(variances)
            .map(probability)
            .collect()
    }

    /// The belief about `points`, with the covariances of the first `askable` of them.
    pub fn belief(self, points: &Points, askable: usize) -> Belief {
        let kernel = &self.leader().kernel;
        let comparison = self.compare(points);
        let (reduced, variances) = self.explain(&comparison);
        let mut covariances =
            kernel.level - comparison.prior.slice(s![.., ..askable]).t().dot(&reduced);
        for (at, mut row) in covariances.rows_mut().into_iter().enumerate() {
            let point = points.get(at);
            for view in View::ALL.into_iter().filter(|&view| kernel.of(view) > 0.0) {
                let likenesses = points.likenesses(view, &self.pool.tuning.views, &point);
                row.scaled_add(kernel.of(view), &ndarray::aview1(&likenesses));
            }
        }
        Belief {
            means: comparison.means,
            variances,
            covariances,
            slip: self.pool.tuning.fit.slip,
        }
    }

    /// By unsmoothed vectors or by words, whichever is greater.
    pub fn resemblance(self) -> Vec<f32> {
        let mut towards_yes = [0.0; DIMENSIONS];
        for (active, weight) in self.weighted(View::Fine) {
            add_scaled(&mut towards_yes, weight, &active.point.fine);
        }
        let mut resemblance =
            standardised(cosines(&self.pool.points.fine, &direction(&towards_yes)));
        let cap = self.pool.tuning.discovery.greatest_word_resemblance;
        for (greatest, by_words) in resemblance.iter_mut().zip(self.resemblance_by_words()) {
            *greatest = greatest.max(by_words.min(cap));
        }
        resemblance
    }

    /// Under the wordiest kernel, whatever its share. Empty if no kernel has words.
    fn resemblance_by_words(self) -> Vec<f32> {
        let words = |fit: &&Fit| fit.kernel.of(View::Lexical);
        let wordy = self.ensemble.fits.iter().filter(|fit| words(fit) > 0.0);
        let Some(wordiest) = wordy.max_by(|a, b| words(a).total_cmp(&words(b))) else {
            return Vec::new();
        };
        let weights = wordiest.posterior.weights().map(|weight| weight as f32);
        let mut sums = vec![0.0; self.pool.sample.len()];
        active::add_to_sample(
            &mut sums,
            self.pool,
            View::Lexical,
            &self.ensemble.active.iter().zip(weights).collect::<Vec<_>>(),
        );
        standardised(sums)
    }
}

fn standardised(mut values: Vec<f32>) -> Vec<f32> {
    let count = values.len() as f32;
    let mean = values.iter().sum::<f32>() / count;
    let scale = (dot(&values, &values) / count - mean * mean)
        .max(LEAST_VARIANCE)
        .sqrt()
        .recip();
    for value in &mut values {
        *value = (*value - mean) * scale;
    }
    values
}
