//! Leases tasks from the store and does them.

mod embedding;
mod indexing;
mod setbacks;
mod tasks;
mod timing;

pub use tasks::Worker;
