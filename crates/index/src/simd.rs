//! The inner loops, each compiled once per instruction set and chosen at run time.
//!
//! Integer dot products are exact, so every machine computes the same similarities and asks the same questions.

use multiversion::multiversion;

/// Writes `scale` times the dot product of `query` with each of `rows`. `N` is a multiple of 16.
pub fn dots<T: Copy + Into<i16>, const N: usize>(
    rows: &[[T; N]],
    query: &[i16; N],
    scale: f32,
    out: &mut [f32],
) {
    // Left to the compiler, this loop is three times slower than with the instruction named.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        let pairs = |a, b| {
            pulp::cast(avx2.multiply_wrapping_add_adjacent_i16x16(pulp::cast(a), pulp::cast(b)))
        };
        return avx2.vectorize(
            #[inline(always)]
            || dots_by(pairs, rows, query, scale, out),
        );
    }
    let pairs = |a: [i16; 16], b: [i16; 16]| {
        std::array::from_fn(|i| {
            i32::from(a[2 * i]) * i32::from(b[2 * i])
                + i32::from(a[2 * i + 1]) * i32::from(b[2 * i + 1])
        })
    };
    dots_by(pairs, rows, query, scale, out);
}

/// `pairs` multiplies lane by lane, and adds each two adjacent products.
#[inline(always)]
fn dots_by<T: Copy + Into<i16>, const N: usize>(
    pairs: impl Fn([i16; 16], [i16; 16]) -> [i32; 8],
    rows: &[[T; N]],
    query: &[i16; N],
    scale: f32,
    out: &mut [f32],
) {
    for (row, out) in rows.iter().zip(out) {
        // Unit vectors and bytes cannot overflow these, and a check would stop the loop being vectorised.
        let mut sums = [0i32; 8];
        for (row, query) in row.as_chunks::<16>().0.iter().zip(query.as_chunks().0) {
            let products = pairs(row.map(Into::into), *query);
            for lane in 0..8 {
                sums[lane] = sums[lane].wrapping_add(products[lane]);
            }
        }
        *out = sums.iter().sum::<i32>() as f32 * scale;
    }
}

/// Turns cosines into `exp(sharpness * (cos - 1))`, nearly: a 16th power is as valid a kernel and far cheaper.
#[multiversion(targets("x86_64+avx2"))]
pub fn sharpen(cosines: &mut [f32], sharpness: f32) {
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
    let (a, a_rest) = a.as_chunks::<16>();
    let (b, b_rest) = b.as_chunks::<16>();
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

/// The positions of the `count` largest scores, largest first; ties go to the earlier. Minus infinity is never chosen.
pub fn top(scores: impl IntoIterator<Item = f32>, count: usize) -> Vec<usize> {
    let scores: Vec<_> = scores.into_iter().collect();
    let mut best = contenders(&scores, count);
    best.sort_unstable();
    best.into_iter().take(count).map(position).collect()
}

/// A score and its position as one integer, the least for the best.
fn rank(score: f32, position: usize) -> u64 {
    let bits = score.to_bits();
    u64::from(if score.is_sign_negative() {
        bits
    } else {
        i32::MAX as u32 - bits
    }) << 32
        | position as u64
}

fn position(rank: u64) -> usize {
    rank as u32 as usize
}

/// The ranks of some scores, among which are the `count` best.
#[multiversion(targets("x86_64+avx2"))]
fn contenders(scores: &[f32], count: usize) -> Vec<u64> {
    const LANES: usize = 16;
    let (mut best, mut floor) = (Vec::new(), f32::NEG_INFINITY);
    for (number, block) in scores.chunks(LANES).enumerate() {
        // Most blocks hold no contender, which takes a few instructions to see.
        if block.as_array::<LANES>().is_some_and(|block| {
            !block
                .iter()
                .fold(false, |any, &score| any | (score > floor))
        }) {
            continue;
        }
        best.extend(
            (number * LANES..)
                .zip(block)
                .filter(|(_, score)| **score > floor)
                .map(|(at, &score)| rank(score, at)),
        );
        if best.len() > count.saturating_mul(2) {
            floor = scores[position(*best.select_nth_unstable(count.saturating_sub(1)).1)];
            best.truncate(count);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    #[test]
    fn top_agrees_with_a_stable_sort() {
        let mut random = crate::random(0, 0);
        for _ in 0..500 {
            let score = |_| {
                if random.random_bool(0.1) {
                    f32::NEG_INFINITY
                } else {
                    random.random_range(-40..40) as f32 / 8.0
                }
            };
            let scores: Vec<_> = (0..300).map(score).collect();
            let count = random.random_range(0..20usize).pow(2);
            let mut sorted: Vec<_> = (0..scores.len())
                .filter(|&at| scores[at].is_finite())
                .collect();
            sorted.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
            sorted.truncate(count);
            assert_eq!(super::top(scores, count), sorted);
        }
    }
}
