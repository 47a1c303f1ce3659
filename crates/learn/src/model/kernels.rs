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
        View::Fine => sharpen(&mut values, t!("SF", 1.0)),
        View::Coarse => sharpen(&mut values, t!("SC", 1.0)),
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
    pub fn all(lexical: bool) -> Vec<Self> {
        let k = |variances: [f32; 4], z: f32, log_prior| Self { variances, prior_mean: -z * variances.iter().sum::<f32>().sqrt(), log_prior, level: variances.iter().sum::<f32>() * if variances[0] < 1.0 && variances[3] > 0.0 { t!("DL", 0.3) } else { t!("LEVEL", 0.0) }, flip: if variances[0] < 1.0 && variances[3] > 0.0 { t!("DF", 0.0005) } else { t!("FLIP", 0.02) }.into() };
        let mut all = vec![
            k([t!("A0", 25.0), t!("A1", 3.0), t!("A2", 0.0), 0.0], t!("AZ", 1.0), 0.0),
            k([t!("B0", 25.0), t!("B1", 50.0), t!("B2", 10.0), 0.0], t!("BZ", 1.0), t!("BP", -1.0)),
            k([t!("C0", 2.0), t!("C1", 5.0), t!("C2", 80.0), 0.0], t!("CZ", 1.0), t!("CP", -2.0)),
        ];
        if lexical {
            all.push(k([t!("D0", 0.3), t!("D1", 0.5), t!("D2", 0.0), t!("D3", 8.0)], t!("DZ", 1.0), t!("DP", -2.0)));
            all.push(k([t!("E0", 20.0), t!("E1", 20.0), t!("E2", 0.0), t!("E3", 30.0)], t!("EZ", 1.0), t!("EP", -1.0)));
        }
        all
    }

    pub fn variance(&self) -> f32 {
        self.level + self.variances.iter().sum::<f32>()
    }
}
