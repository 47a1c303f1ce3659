//! The embedding worker: sources in, vectors and an index out, all through the shared store.

mod content;
mod corpus_service;
mod embedding_service;
mod indexing;
mod ingest;
mod models;
mod options;
mod pairing;
mod paths;
mod roots;
mod staging;
mod timing;
mod worker;

pub use corpus_service::Corpora;
pub use ingest::Ingester;
pub use roots::Roots;
pub use worker::Worker;
