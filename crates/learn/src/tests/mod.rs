//! Whole sessions on seeded corpora.

mod learning;
mod revisions;
mod sessions;
mod tables;
