//! Uniform samples from the unit ball cut by half-spaces through its centre.

use exnav_index::Random;
use ndarray::{Array1, Array2, ArrayView1, s};
use rand::RngExt;
use rand_distr::StandardNormal;

/// Rounding stops after this many cuts an answer; the body is then sampled less evenly, but from inside.
const MOST_CUTS: usize = 20_000;

/// A deeper cut would leave no ellipsoid to speak of.
const DEEPEST_CUT: f64 = 0.99;
/// These keep lengths that are divided by from being zero.
const LEAST_LENGTH: f64 = 1e-12;
const LEAST_WALL: f64 = 1e-300;

/// The points `w` with `|w| <= 1` and `normal . w >= 0` for each normal, with an ellipsoid that holds them all.
pub(super) struct Body {
    normals: Array2<f64>,
    centre: Array1<f64>,
    /// The ellipsoid is `centre + axes * ball`.
    axes: Array2<f64>,
}

impl Body {
    pub fn ball(dimensions: usize) -> Self {
        Self {
            normals: Array2::zeros((0, dimensions)),
            centre: Array1::zeros(dimensions),
            axes: Array2::eye(dimensions),
        }
    }

    /// Adds a dimension, by growing the ellipsoid that is already there instead of starting over.
    pub fn grow(&mut self) {
        let n = self.centre.len();
        let mut grown = Self::ball(n + 1);
        grown.normals = Array2::zeros((self.normals.nrows(), n + 1));
        grown.normals.slice_mut(s![.., ..n]).assign(&self.normals);
        grown.centre.slice_mut(s![..n]).assign(&self.centre);
        // The least ellipsoid around the old one times [-1, 1].
        grown
            .axes
            .slice_mut(s![..n, ..n])
            .assign(&(&self.axes * (1.0 + 1.0 / n as f64).sqrt()));
        grown.axes[[n, n]] = (n as f64 + 1.0).sqrt();
        *self = grown;
    }

    pub fn cut(&mut self, normal: ArrayView1<f64>) {
        self.normals
            .push_row(normal)
            .expect("the normal has the body's dimensions");
    }

    /// Shrinks the ellipsoid by deep and shallow cuts until its centre is well inside the body.
    pub fn round(&mut self) {
        let n = self.centre.len() as f64;
        // Each normal in the ellipsoid's own frame, kept up to date so that a cut costs no matrix product.
        let mut framed = self.normals.dot(&self.axes);
        for _ in 0..MOST_CUTS {
            let length = self.centre.dot(&self.centre).sqrt().max(LEAST_LENGTH);
            let inward = -self.axes.t().dot(&self.centre) / length;
            let margins = self.normals.dot(&self.centre);
            let walls = framed
                .rows()
                .into_iter()
                .zip(margins)
                .chain([(inward.view(), 1.0 - length)]);
            let depths = walls
                .map(|(wall, margin)| (wall, -margin / wall.dot(&wall).sqrt().max(LEAST_WALL)));
            let (wall, depth) = depths
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .expect("the ball is a wall");
            if depth < -0.5 / n {
                return;
            }
            let depth = depth.min(DEEPEST_CUT);
            let direction = &wall / wall.dot(&wall).sqrt();
            let step = (1.0 + n * depth) / (n + 1.0);
            let along = 1.0 - step;
            let across = (n * n * (1.0 - depth * depth) / (n * n - 1.0)).sqrt();
            self.centre.scaled_add(step, &self.axes.dot(&direction));
            for mut row in self.axes.rows_mut().into_iter().chain(framed.rows_mut()) {
                let component = row.dot(&direction);
                row.zip_mut_with(&direction, |value, direction| {
                    *value = across * *value + (along - across) * component * direction
                });
            }
        }
    }

    /// Hit-and-run in a rounded body, in directions drawn from its ellipsoid, with `thinning` steps before each sample.
    pub fn sample(&mut self, count: usize, thinning: usize, random: &mut Random) -> Array2<f64> {
        let mut samples = Array2::zeros((count, self.centre.len()));
        let mut point = self.centre.clone();
        let mut margins = self.normals.dot(&self.centre);
        for mut sample in samples.rows_mut() {
            let noise = Array2::from_shape_simple_fn((thinning, point.len()), || {
                random.sample::<f64, _>(StandardNormal)
            });
            let directions = noise.dot(&self.axes.t());
            for (direction, rates) in directions
                .rows()
                .into_iter()
                .zip(directions.dot(&self.normals.t()).rows())
            {
                let (low, high) = chord(point.view(), direction, margins.view(), rates);
                if low < high {
                    let step = low + random.random::<f64>() * (high - low);
                    point.scaled_add(step, &direction);
                    margins.scaled_add(step, &rates);
                }
            }
            sample.assign(&point);
        }
        samples
    }
}

/// How far `point` can move backwards and forwards along `direction` inside the body. It is `margins` inside the
/// walls, which change at `rates`.
fn chord(
    point: ArrayView1<f64>,
    direction: ArrayView1<f64>,
    margins: ArrayView1<f64>,
    rates: ArrayView1<f64>,
) -> (f64, f64) {
    let square = direction.dot(&direction);
    let along = direction.dot(&point);
    let reach = (along * along - square * (point.dot(&point) - 1.0))
        .max(0.0)
        .sqrt();
    let (mut low, mut high) = ((-along - reach) / square, (-along + reach) / square);
    for (margin, &rate) in margins.iter().zip(rates) {
        if rate > 0.0 {
            low = low.max(-margin / rate);
        } else if rate < 0.0 {
            high = high.min(-margin / rate);
        }
    }
    (low, high)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hit_and_run_is_uniform_in_bodies_of_known_volume() {
        // A sliver of the 4-ball, between two half-spaces 0.1 radians apart, on the positive side of a third.
        let mut body = Body::ball(2);
        for normal in [
            &[0.0, 1.0, 0.0][..],
            &[0.1f64.sin(), -(0.1f64.cos()), 0.0, 0.0],
        ] {
            body.grow();
            body.cut(ndarray::aview1(normal));
            body.round();
        }
        body.cut(ndarray::aview1(&[0.0, 0.0, 1.0, 0.0]));
        body.round();
        let samples = body.sample(4000, 30, &mut exnav_index::random(0, 0));
        let share = |test: &dyn Fn(&[f64]) -> bool| {
            samples
                .rows()
                .into_iter()
                .filter(|w| test(w.as_slice().unwrap()))
                .count() as f64
                / 4000.0
        };
        let square = |w: &[f64]| w.iter().map(|value| value * value).sum::<f64>();
        assert_eq!(
            share(&|w| square(w) <= 1.0 && w[2] >= 0.0 && (0.0..=0.1).contains(&w[1].atan2(w[0]))),
            1.0
        );
        assert!((share(&|w| w[1].atan2(w[0]) < 0.03) - 0.3).abs() < 0.03);
        assert!((share(&|w| square(w) < 0.64) - 0.8f64.powi(4)).abs() < 0.03);
        assert!((share(&|w| w[3] > w[2]) - 0.25).abs() < 0.03);
    }
}
