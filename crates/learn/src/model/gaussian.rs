//! The default learner: Gaussian-process classifiers over several kernels, weighted by their evidence.

use super::ep::{Observation, Posterior};
use super::kernels::{Kernel, column};
use super::{Model, Targets, logistic};
use crate::answers::Answers;
use crate::points::{Point, Points, View};
use crate::{Pool, Ranked};
use exnav_index::simd::{add_scaled, dot, top};
use exnav_index::{DIMENSIONS, Row, cosines};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use std::sync::{Arc, OnceLock};

/// Beyond this many answers the least informative one gives way, which bounds the cost of a step.
const ACTIVE_ANSWERS: usize = 512;
/// The chance that a hint points away from what the user wants.
const HINT_FLIP: f64 = 0.15;
/// The logistic slope that matches probabilities to outcomes. The probit's own, about 1.7, is too timid.
const CALIBRATION: f32 = 3.5;
/// While answers are few, F1 gains from counting in a little more than the even odds of the posterior.
const LEAN: f32 = 0.28;
/// How many sites may be refitted after an answer, and how far from its fixed point one must be, in standard deviations.
const SITES_PER_ANSWER: usize = 12;
const TOLERANCE: f64 = 0.05;
const VIEWS: [View; 4] = View::ALL;
const FIXED_POINT: f32 = 65_535.0;

struct Active {
    /// Missing for a hint or an outside example.
    row: Option<Row>,
    point: Point,
    /// By view, its covariance with the pool's sample, in fixed point.
    columns: [OnceLock<Vec<u16>>; VIEWS.len()],
}

struct Fit {
    kernel: Kernel,
    posterior: Posterior,
}

/// What prediction needs, worked out once after each change.
struct Summary {
    leader: usize,
    prior_mean: f32,
    /// By view, each active answer's weight in the mean.
    weights: [Vec<f32>; VIEWS.len()],
    topicality: f32,
    reduction: OnceLock<Array2<f32>>,
}

pub(crate) struct GaussianProcess {
    pool: Arc<Pool>,
    active: Vec<Active>,
    fits: Vec<Fit>,
    summary: OnceLock<Summary>,
}

/// A joint Gaussian belief about some items' latent values.
pub(crate) struct Belief {
    pub means: Vec<f32>,
    pub variances: Vec<f32>,
    /// Of the first few items with all of them.
    pub covariances: Array2<f32>,
}

fn probability(mean: f32, variance: f32) -> f32 {
    logistic(CALIBRATION * mean / (1.0 + variance).sqrt())
}

fn standardised(mut values: Vec<f32>) -> Vec<f32> {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    let scale = (dot(&values, &values) / values.len() as f32 - mean * mean)
        .max(1e-12)
        .sqrt()
        .recip();
    values
        .iter_mut()
        .for_each(|value| *value = (*value - mean) * scale);
    values
}

impl GaussianProcess {
    pub fn new(pool: Arc<Pool>, hint: Option<&Point>, examples: &[Point], reading: bool) -> Self {
        let fit = |kernel: Kernel| Fit {
            kernel,
            posterior: Posterior::new(kernel.prior_mean.into()),
        };
        let fits = Kernel::all(pool.index.has_terms(), reading)
            .into_iter()
            .map(fit)
            .collect();
        let mut model = Self {
            pool,
            active: Vec::new(),
            fits,
            summary: OnceLock::new(),
        };
        hint.into_iter()
            .for_each(|hint| model.push(None, hint.clone(), true, |_| HINT_FLIP));
        examples
            .iter()
            .for_each(|example| model.push(None, example.clone(), true, |flip| flip));
        model
    }

    fn push(&mut self, row: Option<Row>, point: Point, relevant: bool, flip: impl Fn(f64) -> f64) {
        // Words are looked up in the new point, as indexing all the earlier ones' again would cost far more.
        let new = Points::from_iter([point.clone()]);
        let earlier = Points::from_iter(self.active.iter().map(|a| a.point.without_words()));
        let used = |view: usize| self.fits.iter().any(|fit| fit.kernel.variances[view] > 0.0);
        let with_active = |view: usize| match VIEWS[view] {
            View::Lexical => self
                .active
                .iter()
                .map(|a| column(View::Lexical, &new, &a.point)[0])
                .collect(),
            dense => column(dense, &earlier, &point),
        };
        let columns: Vec<_> = (0..VIEWS.len())
            .filter(|&view| used(view))
            .map(|view| (view, with_active(view)))
            .collect();
        for Fit { kernel, posterior } in &mut self.fits {
            let mut covariances = vec![f64::from(kernel.level); self.active.len()];
            columns.iter().for_each(|(view, column)| {
                add_scaled(&mut covariances, kernel.variances[*view].into(), column)
            });
            // The jitter covers fixed-point rounding, which could make the kernel of exact copies indefinite.
            posterior.push(
                Observation {
                    relevant,
                    flip: flip(kernel.flip),
                },
                &covariances,
                f64::from(kernel.variance()) * 1.002,
            );
        }
        self.active.push(Active {
            row,
            point,
            columns: Default::default(),
        });
    }

    fn remove(&mut self, at: usize) {
        self.active.swap_remove(at);
        self.fits
            .iter_mut()
            .for_each(|fit| fit.posterior.swap_remove(at));
    }

    /// Keeps the answers that say most, under the one kernel that they have chosen by now.
    fn make_room(&mut self) {
        if self.fits.len() > 1 {
            self.fits = vec![self.fits.swap_remove(top(self.shares(), 1)[0])];
        }
        let posterior = &self.fits[0].posterior;
        self.remove(
            top(
                (0..self.active.len()).map(|at| -posterior.information(at) as f32),
                1,
            )[0],
        );
    }

    /// Each kernel's posterior probability; the negligible ones get none.
    fn shares(&self) -> Vec<f32> {
        let score = |fit: &Fit| fit.posterior.evidence() as f32 + fit.kernel.log_prior;
        let scores: Vec<_> = self.fits.iter().map(score).collect();
        let best = scores.iter().copied().fold(f32::MIN, f32::max);
        let odds: Vec<_> = scores
            .iter()
            .map(|s| {
                if s - best > -4.0 {
                    libm::expf(s - best)
                } else {
                    0.0
                }
            })
            .collect();
        let total: f32 = odds.iter().sum();
        odds.into_iter().map(|odds| odds / total).collect()
    }

    /// Averages the kernels' latent means, each on the scale of the leader, whose variances serve for all.
    fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| {
            let shares = self.shares();
            let leader = top(shares.iter().copied(), 1)[0];
            let topicality = self
                .fits
                .iter()
                .zip(&shares)
                .filter(|(fit, _)| !fit.kernel.is_regional())
                .map(|(_, share)| share)
                .sum();
            let mut prior_mean = 0.0;
            let mut weights = VIEWS.map(|_| vec![0.0; self.active.len()]);
            for (Fit { kernel, posterior }, share) in self.fits.iter().zip(shares) {
                let share =
                    share * (self.fits[leader].kernel.variance() / kernel.variance()).sqrt();
                let own: Vec<_> = posterior.weights().map(|weight| weight as f32).collect();
                weights
                    .iter_mut()
                    .zip(kernel.variances)
                    .for_each(|(sum, v)| add_scaled(sum, share * v, &own));
                prior_mean += share * (kernel.prior_mean + kernel.level * own.iter().sum::<f32>());
            }
            prior_mean += LEAN
                * (self.fits[leader].kernel.variance() / (self.active.len() + 1) as f32).sqrt();
            Summary {
                leader,
                prior_mean,
                weights,
                topicality,
                reduction: OnceLock::new(),
            }
        })
    }

    /// The latent means of `points`, and if asked their prior covariances with the active answers.
    fn means(&self, points: &Points, mut covariances: Option<&mut Array2<f32>>) -> Vec<f32> {
        let summary = self.summary();
        let mut means = vec![summary.prior_mean; points.len()];
        let views = VIEWS
            .into_iter()
            .zip(&summary.weights)
            .zip(self.fits[summary.leader].kernel.variances);
        for ((view, weights), variance) in
            views.filter(|((_, weights), _)| weights.iter().any(|&w| w != 0.0))
        {
            for (at, (active, &weight)) in self.active.iter().zip(weights).enumerate() {
                let column = column(view, points, &active.point);
                add_scaled(&mut means, weight, &column);
                if let Some(covariances) = &mut covariances {
                    add_scaled(
                        covariances
                            .row_mut(at)
                            .into_slice()
                            .expect("rows are contiguous"),
                        variance,
                        &column,
                    );
                }
            }
        }
        means
    }

    fn sample_column<'a>(&self, active: &'a Active, view: usize) -> &'a [u16] {
        let compute = || {
            column(VIEWS[view], &self.pool.points, &active.point)
                .into_iter()
                .map(|value| (value * FIXED_POINT) as u16)
                .collect()
        };
        active.columns[view].get_or_init(compute)
    }

    /// How alike each sampled item is to the "yes" answers rather than the "no" answers, in standard deviations,
    /// by its unsmoothed vector or by its words.
    pub fn resemblance(&self) -> Vec<f32> {
        let mut direction = [0.0; DIMENSIONS];
        for (active, &weight) in self
            .active
            .iter()
            .zip(&self.summary().weights[View::Fine as usize])
        {
            add_scaled(&mut direction, weight, &active.point.fine);
        }
        let mut resemblance = standardised(cosines(
            &self.pool.points.fine,
            &exnav_index::direction(&direction),
        ));
        if let Some(fit) = self
            .fits
            .last()
            .filter(|fit| fit.kernel.variances[View::Lexical as usize] > 0.0)
        {
            let mut words = vec![0.0; resemblance.len()];
            for (active, weight) in self.active.iter().zip(fit.posterior.weights()) {
                add_scaled(
                    &mut words,
                    weight as f32,
                    self.sample_column(active, View::Lexical as usize),
                );
            }
            resemblance
                .iter_mut()
                .zip(standardised(words))
                .for_each(|(most, words)| *most = most.max(words.min(8.0)));
        }
        resemblance
    }

    /// The probability that the interest follows topics, instead of cutting across them.
    pub fn topicality(&self) -> f32 {
        self.summary().topicality
    }

    /// The latent means of `points`, and their prior covariances with the active answers, a column a point.
    fn compare(&self, points: &Points) -> (Vec<f32>, Array2<f32>) {
        let mut prior = Array2::from_elem(
            (self.active.len(), points.len()),
            self.leader().kernel.level,
        );
        (self.means(points, Some(&mut prior)), prior)
    }

    fn leader(&self) -> &Fit {
        &self.fits[self.summary().leader]
    }

    /// From prior covariances with the active answers: the same times the posterior's reduction, and the variances left.
    fn explain(&self, prior: &Array2<f32>) -> (Array2<f32>, Vec<f32>) {
        let Fit { kernel, posterior } = self.leader();
        let reduced = self
            .summary()
            .reduction
            .get_or_init(|| posterior.reduction())
            .dot(prior);
        let explained = (&reduced * prior).sum_axis(Axis(0));
        (
            reduced,
            explained
                .iter()
                .map(|explained| (kernel.variance() - explained).max(0.0))
                .collect(),
        )
    }

    /// The belief about `points`, with the covariances of the first `joint` of them.
    pub fn belief(&self, points: &Points, joint: usize) -> Belief {
        let kernel = &self.leader().kernel;
        let (means, prior) = self.compare(points);
        let (reduced, variances) = self.explain(&prior);
        let first: ArrayView2<f32> = prior.slice(ndarray::s![.., ..joint]);
        let mut covariances = kernel.level - first.t().dot(&reduced);
        for (at, mut row) in covariances.rows_mut().into_iter().enumerate() {
            let point = points.get(at);
            for (view, variance) in VIEWS
                .into_iter()
                .zip(kernel.variances)
                .filter(|(_, variance)| *variance > 0.0)
            {
                row.scaled_add(variance, &ndarray::aview1(&column(view, points, &point)));
            }
        }
        Belief {
            means,
            variances,
            covariances,
        }
    }
}

impl Model for GaussianProcess {
    fn observe(&mut self, row: Row, answers: &Answers) {
        self.summary.take();
        if let Some(at) = self
            .active
            .iter()
            .position(|active| active.row == Some(row))
        {
            self.remove(at);
        }
        if let Some(relevant) = answers.relevant(row) {
            // An answer given at a second look has been thought about twice.
            let doubt = if answers.times_answered(row) > 1 {
                0.05
            } else {
                1.0
            };
            self.push(
                Some(row),
                Point::of(&self.pool.index, row),
                relevant,
                |flip| flip * doubt,
            );
        }
        if self.active.len() > ACTIVE_ANSWERS {
            self.make_room();
        }
        self.fits
            .iter_mut()
            .for_each(|fit| fit.posterior.settle(SITES_PER_ANSWER, TOLERANCE));
    }

    fn scores(&self, targets: Targets) -> Vec<f32> {
        self.means(&targets.points(&self.pool), None)
    }

    fn probabilities(&self, targets: Targets) -> Vec<f32> {
        let Belief {
            means, variances, ..
        } = self.belief(&targets.points(&self.pool), 0);
        means
            .into_iter()
            .zip(variances)
            .map(|(mean, variance)| probability(mean, variance))
            .collect()
    }

    /// The variances cost most, so only the likely rows get one.
    fn likely(&self, rows: &[Row]) -> Vec<Ranked> {
        let (means, prior) = self.compare(&Points::of(&self.pool.index, rows));
        let likely: Vec<_> = (0..rows.len()).filter(|&at| means[at] > 0.0).collect();
        let (_, variances) = self.explain(&Array2::from_shape_fn(
            (prior.nrows(), likely.len()),
            |(a, i)| prior[[a, likely[i]]],
        ));
        let ranked = |(&at, variance): (&usize, f32)| Ranked {
            row: rows[at],
            probability: probability(means[at], variance),
        };
        likely.iter().zip(variances).map(ranked).collect()
    }

    fn sample_scores(&self, _: &Pool) -> Vec<f32> {
        let summary = self.summary();
        let mut means = vec![summary.prior_mean; self.pool.sample.len()];
        for (view, weights) in summary.weights.iter().enumerate() {
            let needed: Vec<_> = self
                .active
                .iter()
                .zip(weights)
                .filter(|(_, weight)| weight.abs() > 1e-3)
                .collect();
            let missing: Vec<_> = needed
                .iter()
                .filter(|(active, _)| active.columns[view].get().is_none())
                .collect();
            missing
                .par_iter()
                .with_min_len(4)
                .for_each(|(a, _)| _ = self.sample_column(a, view));
            for (active, weight) in needed {
                add_scaled(
                    &mut means,
                    weight / FIXED_POINT,
                    self.sample_column(active, view),
                );
            }
        }
        means
    }

    fn doubts(&self) -> Vec<(Row, f32)> {
        let Fit { kernel, posterior } = self.leader();
        let slip = |support: f64| {
            kernel.flip * (1.0 - support) / (kernel.flip * (1.0 - support) + support)
        };
        let doubt = |(at, active): (usize, &Active)| {
            Some((active.row?, slip(posterior.support(at)) as f32))
        };
        self.active.iter().enumerate().filter_map(doubt).collect()
    }

    fn as_gaussian(&self) -> Option<&Self> {
        Some(self)
    }

    fn bytes(&self) -> usize {
        let columns = self
            .active
            .iter()
            .flat_map(|active| &active.columns)
            .filter_map(OnceLock::get)
            .count();
        2 * columns * self.pool.sample.len() + 12 * self.fits.len() * self.active.len().pow(2)
    }
}
