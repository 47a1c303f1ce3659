//! Bags: a tree of groups of cells that the user prunes, restores and splits.

mod examples;
mod splitting;
mod tree;

pub use tree::BagSummary;
pub(crate) use tree::Bags;
