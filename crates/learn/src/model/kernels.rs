//! The kernels among which the answers choose.

use crate::points::{Point, Points, View};
use exnav_index::simd::sharpen;

/// The chance that an answer is a slip.
pub(crate) const FLIP: f64 = 0.012;
/// In reading, a "yes" comes about as seldom as a slip would, and must not be taken for one.
const READING_FLIP: f64 = 0.0005;

/// The prior covariance in one view, from 0 to 1, of `query` with each of `points`.
pub(super) fn column(view: View, points: &Points, query: &Point) -> Vec<f32> {
    let mut values = points.cosines(view, query);
    match view {
        View::Smooth => sharpen(&mut values, 2.0),
        View::Fine => sharpen(&mut values, 0.7),
        View::Coarse => sharpen(&mut values, 0.8),
        View::Lexical => {}
    }
    values
}

/// One idea of what kind of thing the user wants.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    /// The variance that each view contributes: smooth, fine, coarse and lexical.
    pub variances: [f32; View::ALL.len()],
    /// Negative, as what is far from every "yes" is irrelevant until shown otherwise.
    pub prior_mean: f32,
    /// The variance of a level common to all items, which lets the answers correct the prior mean.
    pub level: f32,
    pub flip: f64,
    pub log_prior: f32,
}

impl Kernel {
    /// `depth` is how many standard deviations the prior mean lies below zero.
    fn new(variances: [f32; View::ALL.len()], depth: f32, log_prior: f32) -> Self {
        let prior_mean = -depth * variances.iter().sum::<f32>().sqrt();
        Self {
            variances,
            prior_mean,
            level: 0.0,
            flip: FLIP,
            log_prior,
        }
    }

    /// The most lexical one comes last. `reading` is for asking about the likeliest items first.
    pub fn all(has_words: bool, reading: bool) -> Vec<Self> {
        let topic = Self::new([40.0, 5.0, 0.0, 0.0], 1.3, 0.0);
        let fine_distinction = Self::new([35.0, 70.0, 10.0, 0.0], 1.0, -1.0);
        let region = Self::new([2.0, 30.0, 200.0, 0.0], 0.8, -2.0);
        let topic_with_keywords = Self::new([15.0, 30.0, 0.0, 60.0], 1.0, -1.0);
        let keywords = Self {
            level: 2.0,
            ..Self::new([0.0, 3.0, 0.0, 100.0], 0.3, -3.0)
        };
        // Reading ends with the least typical items, which weak, wordy kernels rank best; it takes strong evidence to leave them.
        let weak = |fine, log_prior| Self {
            level: 0.15,
            ..Self::new([0.0, fine, 0.0, 10.0], 2.1, log_prior)
        };
        let all = match (has_words, reading) {
            (true, true) => vec![weak(6.0, -30.0), weak(0.5, -12.0), weak(0.07, 0.0)],
            (true, false) => vec![
                topic,
                fine_distinction,
                region,
                topic_with_keywords,
                keywords,
            ],
            (false, _) => vec![topic, fine_distinction, region],
        };
        all.into_iter()
            .map(|kernel| Self {
                flip: if reading { READING_FLIP } else { FLIP },
                ..kernel
            })
            .collect()
    }

    pub fn variance(&self) -> f32 {
        self.level + self.variances.iter().sum::<f32>()
    }

    /// Whether it cuts across topics, instead of following them.
    pub fn is_regional(&self) -> bool {
        self.variances[View::Coarse as usize] > self.variances[View::Smooth as usize]
    }
}
