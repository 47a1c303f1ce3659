//! Seeded random numbers.

use rand::SeedableRng;

/// A generator whose stream is the same on every platform. What `rand` draws from it may change with its version.
pub type Random = rand_chacha::ChaCha8Rng;

/// One of the independent streams that follow from a seed.
pub fn random(seed: u64, stream: u64) -> Random {
    let mut random = Random::seed_from_u64(seed);
    random.set_stream(stream);
    random
}
