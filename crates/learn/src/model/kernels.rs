//! The kernels among which the answers choose.

use crate::points::{Point, Points, View};
use crate::simd::sharpen;
use crate::t;

pub(super) const VIEWS: [View; 4] = [View::Smooth, View::Fine, View::Coarse, View::Lexical];

/// The prior covariance in one view, from 0 to 1, of `query` with each of `points`.
pub(super) fn column(view: View, points: &Points, query: &Point) -> Vec<f32> {
    let mut values = points.cosines(view, query);
    match view {
        View::Smooth => sharpen(&mut values, t!("SS", 2.0)),
        View::Fine => sharpen(&mut values, t!("SF", 0.7)),
        View::Coarse => sharpen(&mut values, t!("SC", 0.6)),
        View::Lexical => {}
    }
    values
}

/// One idea of what kind of thing the user wants.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    /// The variance that each of the `VIEWS` contributes.
    pub variances: [f32; 4],
    /// Negative, as what is far from every "yes" is irrelevant until shown otherwise.
    pub prior_mean: f32,
    /// The variance of a level common to all items, which lets the answers correct the prior mean.
    pub level: f32,
    /// The chance that an answer is a slip.
    pub flip: f64,
    pub log_prior: f32,
}

impl Kernel {
    /// `depth` is how many standard deviations the prior mean lies below zero.
    fn new(variances: [f32; 4], depth: f32, level: f32, flip: f32, log_prior: f32) -> Self {
        let total: f32 = variances.iter().sum();
        Self { variances, prior_mean: -depth * total.sqrt(), level: level * total, flip: flip.into(), log_prior }
    }

    pub fn all(lexical: bool, reading: bool) -> Vec<Self> {
        if lexical && reading {
            let k = |fine, words, prior| Self::new([t!("R0", 0.0) * fine, fine, 0.0, words], t!("RZ", 1.2), 0.3, 0.0005, prior);
            return vec![k(t!("R1", 0.08), t!("R3", 3.0), 0.0), k(t!("R4", 1.0), t!("R5", 3.0), t!("RP", -4.0)), k(t!("R6", 20.0), t!("R7", 3.0), t!("RQ", -8.0))];
        }
        let flip = if reading { 0.0005 } else { t!("FLIP", 0.012) };
        let mut all = vec![
            Self::new([t!("A0", 40.0), t!("A1", 5.0), 0.0, 0.0], t!("AZ", 1.3), t!("AL", 0.0), flip, 0.0),
            Self::new([t!("B0", 35.0), t!("B1", 70.0), t!("B2", 10.0), 0.0], t!("BZ", 1.0), t!("BL", 0.0), flip, t!("BP", -1.0)),
            Self::new([t!("C0", 2.0), t!("C1", 5.0), t!("C2", 200.0), 0.0], t!("CZ", 1.0), t!("CL", 0.0), flip * t!("CF", 1.0), t!("CP", -2.0)),
        ];
        if lexical {
            all.push(Self::new([t!("E0", 15.0), t!("E1", 30.0), 0.0, t!("E3", 60.0)], t!("EZ", 1.0), 0.0, flip, t!("EP", -1.0)));
            all.push(Self::new([0.0, t!("D1", 3.0), 0.0, t!("D3", 100.0)], t!("DZ", 0.3), 0.02, flip, t!("DP", -3.0)));
        }
        all
    }

    pub fn variance(&self) -> f32 {
        self.level + self.variances.iter().sum::<f32>()
    }
}
