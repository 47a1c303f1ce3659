//! Texts as bags of hashed words and word pairs, for interests that turn on keywords.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How many distinct term numbers there are.
pub(crate) const VOCABULARY: usize = 1 << 22;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub struct Term {
    pub number: u32,
    pub weight: f32,
}

/// The words and adjacent pairs of a text, each weighted `1 + ln(count)`.
pub fn terms<'a>(words: impl Iterator<Item = &'a str>) -> Vec<Term> {
    let mut numbers = Vec::new();
    let mut previous = None;
    for word in words {
        let word = word.to_lowercase();
        let hash = xxh3_64(word.as_bytes());
        numbers.push(hash);
        numbers.extend(previous.replace(hash).map(|seed| xxh3_64_with_seed(word.as_bytes(), seed)));
    }
    numbers.iter_mut().for_each(|number| *number %= VOCABULARY as u64);
    numbers.sort_unstable();
    let term = |run: &[u64]| Term { number: run[0] as u32, weight: 1.0 + (run.len() as f32).ln() };
    numbers.chunk_by(u64::eq).map(term).collect()
}

/// TF-IDF at unit length, without the terms that no other text shares, which add to no similarity.
pub(crate) fn weigh(terms: &[Term], texts: usize, texts_with: impl Fn(u32) -> u32) -> Vec<Term> {
    let rarity = |term: &Term| 1.0 + ((1 + texts) as f32 / (1 + texts_with(term.number)) as f32).ln();
    let mut weighed: Vec<_> = terms.iter().map(|term| Term { weight: term.weight * rarity(term), ..*term }).collect();
    let length = weighed.iter().map(|term| term.weight.powi(2)).sum::<f32>().sqrt();
    weighed.retain(|term| texts_with(term.number) > 1);
    weighed.iter_mut().for_each(|term| term.weight /= length);
    weighed
}
