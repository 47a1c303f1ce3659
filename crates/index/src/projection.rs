//! PCA, from the encoder's vectors to a byte a component.

use crate::linalg::eigen;
use crate::simd::{add_scaled, normalise};
use crate::{COARSE, Code, DIMENSIONS, LEADING, Reduced};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Projection {
    pub mean: Vec<f32>,
    /// One row of `DIMENSIONS` for each input dimension; components beyond the data's rank are zero.
    axes: Vec<f32>,
    variances: Vec<f32>,
    /// What one unit of each byte is worth.
    pub steps: Vec<f32>,
    /// Lifts the minor components part of the way to equal variance.
    emphasis: Vec<f32>,
    /// The share of the variance that the components hold.
    pub retained: f32,
    /// A constant that takes the place of the last component.
    lift: f32,
}

impl Projection {
    pub fn fit(sample: ArrayView2<f32>) -> Self {
        let mean = sample
            .mean_axis(Axis(0))
            .unwrap_or_else(|| Array1::zeros(sample.ncols()));
        let centred = &sample - &mean;
        let (mut variances, vectors) =
            eigen((centred.t().dot(&centred) / sample.nrows().max(1) as f32).view());
        let noise = (variances[0] * 1e-6).max(1e-10);
        let rank = variances
            .iter()
            .take(DIMENSIONS)
            .filter(|&&variance| variance > noise)
            .count();
        let mut axes = Array2::zeros((sample.ncols(), DIMENSIONS));
        axes.slice_mut(s![.., ..rank])
            .assign(&vectors.slice(s![.., ..rank]));
        let retained =
            variances[..rank].iter().sum::<f32>() / variances.iter().sum::<f32>().max(noise);
        variances.truncate(rank);
        let reach = centred
            .dot(&axes)
            .fold_axis(Axis(0), f32::MIN_POSITIVE, |most, value| {
                most.max(value.abs())
            });
        // The minor components of few items are mostly noise.
        let power = 0.2 * sample.nrows() as f32 / (sample.nrows() + 1000) as f32;
        let mut emphasis: Vec<_> = variances
            .iter()
            .map(|variance| variance.powf(-power))
            .collect();
        emphasis.resize(DIMENSIONS, 0.0);
        let steps = reach.iter().map(|reach| reach / 120.0).collect();
        Self {
            mean: mean.to_vec(),
            axes: axes.into_raw_vec_and_offset().0,
            variances,
            steps,
            emphasis,
            retained,
            lift: 0.0,
        }
    }

    /// For vectors whose length matters: lifted onto a sphere, their cosines follow their distances.
    pub fn keep_lengths(&mut self) {
        self.lift = 1.5
            * self
                .variances
                .iter()
                .zip(&self.emphasis)
                .map(|(v, e)| v * e * e)
                .sum::<f32>()
                .sqrt();
    }

    /// The leading components, lifted onto a sphere so that their cosines follow their distances.
    pub fn coarsen(&self, reduced: &Reduced) -> [f32; COARSE] {
        let (mut coarse, mut square) = ([0.0; COARSE], 0.0);
        for (i, variance) in self.variances.iter().take(LEADING).enumerate() {
            coarse[i] = reduced[i] * self.emphasis[i];
            square += variance * self.emphasis[i].powi(2);
        }
        coarse[LEADING] = 0.7 * square.sqrt();
        coarse
    }

    fn axes(&self) -> &[Reduced] {
        self.axes.as_chunks().0
    }

    pub fn reduce(&self, vector: &[f32]) -> Reduced {
        let mut reduced = [0.0; DIMENSIONS];
        for ((value, mean), axis) in vector.iter().zip(&self.mean).zip(self.axes()) {
            add_scaled(&mut reduced, value - mean, axis);
        }
        reduced
    }

    pub fn encode(&self, reduced: &Reduced) -> Code {
        std::array::from_fn(|i| (reduced[i] / self.steps[i]).round() as i8)
    }

    pub fn decode(&self, code: &Code) -> Reduced {
        let steps = &self.steps[..DIMENSIONS];
        std::array::from_fn(|i| f32::from(code[i]) * steps[i])
    }

    /// The direction in which the default learner sees `reduced`.
    pub fn emphasise(&self, reduced: &Reduced) -> Reduced {
        let emphasis = &self.emphasis[..DIMENSIONS];
        let mut direction = std::array::from_fn(|i| reduced[i] * emphasis[i]);
        if self.lift > 0.0 {
            direction[DIMENSIONS - 1] = self.lift;
        }
        normalise(&mut direction);
        direction
    }

    pub fn variances(&self) -> &[f32] {
        &self.variances
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_projection_finds_the_exact_principal_variances() {
        // The columns of a Hadamard matrix are orthogonal and centred, so scaling them sets the spectrum exactly.
        let sign = |row: usize, column: usize| {
            if (row & column).count_ones().is_multiple_of(2) {
                1.0
            } else {
                -1.0
            }
        };
        let scaled =
            Array2::from_shape_fn((256, 200), |(row, i)| sign(row, i + 1) / (i + 1) as f32);
        let rotation = Array2::from_shape_fn((200, 256), |(i, j)| sign(i, j) / 16.0);
        let projection = Projection::fit(scaled.dot(&rotation).view());
        assert_eq!(projection.variances().len(), 128);
        assert!(
            projection
                .variances()
                .iter()
                .zip(1..)
                .all(|(variance, i)| (variance * (i * i) as f32 - 1.0).abs() < 0.01)
        );
    }
}
