//! The embedding worker: sources in, vectors and an index out, all through the shared store.

mod corpus_service;
mod embedding_service;
pub mod encoders;
mod indexing;
mod ingest;
mod item;
pub mod sources;
mod staging;
mod worker;

pub use corpus_service::Corpora;
pub use ingest::{Ingester, Roots};
pub use worker::Worker;
