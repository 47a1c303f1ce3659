//! `CorpusService` and `EmbeddingService`: each handler validates and converts, then calls the rest of this crate.

mod content;
mod corpora;
mod embedding;
mod messages;
mod options;

pub use corpora::Corpora;
