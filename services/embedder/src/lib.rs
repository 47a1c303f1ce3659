//! The embedding worker: sources in, vectors and an index out, all through the shared store.

mod corpus_service;
mod embedding_service;
pub mod encoders;
mod indexing;
mod ingest;
mod item;
mod pairing;
mod paths;
mod roots;
pub mod sources;
mod staging;
mod worker;

pub use corpus_service::Corpora;
pub use ingest::Ingester;
pub use roots::Roots;
pub use worker::Worker;

/// Why a source or a model cannot be used, for the user to read.
pub type Problem = Box<dyn std::error::Error + Send + Sync>;
