//! The inner loops, each compiled once per instruction set and chosen at run time.
//!
//! Integer dot products are exact, so every machine computes the same similarities and asks the same questions.

use multiversion::multiversion;

/// Writes `scale` times the dot product of `query` with each of `rows`.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn dots<T: Copy + Into<i32>, const N: usize>(
    rows: &[[T; N]],
    query: &[i16; N],
    scale: f32,
    out: &mut [f32],
) {
    for (row, out) in rows.iter().zip(out) {
        let mut sum = 0i32;
        for i in 0..N {
            sum = sum.wrapping_add(row[i].into().wrapping_mul(i32::from(query[i])));
        }
        *out = sum as f32 * scale;
    }
}

/// Turns cosines into `exp(sharpness * (cos - 1))`, nearly: a 16th power is as valid a kernel and far cheaper.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn sharpen(cosines: &mut [f32], sharpness: f32) {
    for value in cosines {
        let mut power = 1.0 + sharpness / 16.0 * (*value - 1.0);
        for _ in 0..4 {
            power *= power;
        }
        *value = power;
    }
}

/// `sums += weight * values`.
#[multiversion(targets("x86_64+avx2"))]
pub fn add_scaled<T, F>(sums: &mut [F], weight: F, values: &[T])
where
    T: Copy + Into<F>,
    F: Copy + std::ops::Mul<Output = F> + std::ops::AddAssign,
{
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += weight * value.into();
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for i in 0..16 {
            lanes[i] += a[i] * b[i];
        }
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Scales to unit length. A zero vector stays zero.
pub fn normalise(vector: &mut [f32]) {
    let scale = 1.0 / dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value *= scale);
}

/// The positions of the `count` largest scores, largest first; ties go to the earlier.
pub(crate) fn top(scores: impl IntoIterator<Item = f32>, count: usize) -> Vec<usize> {
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    let (mut best, mut floor) = (Vec::new(), f32::NEG_INFINITY);
    for (position, score) in scores.into_iter().enumerate() {
        if score > floor {
            best.push((position, score));
            if best.len() > count.saturating_mul(2) {
                floor = best.select_nth_unstable_by(count, order).1.1;
                best.truncate(count);
            }
        }
    }
    best.sort_unstable_by(order);
    best.into_iter().take(count).map(|(position, _)| position).collect()
}
