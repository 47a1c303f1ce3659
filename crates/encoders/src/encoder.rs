//! What an encoder is.

use exnav_index::lexical::Term;
use exnav_item::Content;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Why a model or a content cannot be used, for the user to read.
pub type Problem = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// To be stored.
    Corpus,
    /// To be compared with what is stored, as its like.
    Comparison,
    /// To search with.
    Query,
}

#[derive(Default)]
pub struct Encoded {
    /// Of unit length.
    pub vector: Vec<f32>,
    pub terms: Vec<Term>,
    pub thumbnail: Vec<u8>,
    pub shortened: bool,
}

/// Turns one kind of content into vectors. To add one, implement this and name it in `catalog.rs`.
pub(crate) trait Encoder: Send + Sync {
    /// The vector may be of any length but zero; it is scaled afterwards.
    fn encode(&self, content: &Content, purpose: Purpose) -> Result<Encoded, Problem>;

    /// Stands for the weights and the preprocessing. A corpus records it, so it must never change for one model.
    fn fingerprint(&self) -> &str;
}

/// An encoder that is ready to use.
pub struct Model(pub(crate) Box<dyn Encoder>);

impl Model {
    pub fn encode(&self, content: &Content, purpose: Purpose) -> Result<Encoded, String> {
        // libjpeg reports its errors by unwinding, and any decoder may panic on a damaged file.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.0.encode(content, purpose))).map_err(
            |panic| {
                let details = panic
                    .downcast_ref::<String>()
                    .map_or("no details", String::as_str);
                format!("the item is damaged or cut short ({details})")
            },
        )?;
        let encoded = outcome.map_err(|problem| problem.to_string())?;
        Ok(Encoded {
            vector: exnav_item::unit(encoded.vector)?,
            ..encoded
        })
    }

    pub fn fingerprint(&self) -> &str {
        self.0.fingerprint()
    }
}

/// A fingerprint of the bytes that decide what an encoder gives.
pub(crate) fn fingerprint_of(parts: &[&[u8]]) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for part in parts {
        hasher.update(part);
    }
    format!("{:032x}", hasher.digest128())
}
