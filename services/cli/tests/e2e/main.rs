//! The real binary, with the real models and the embedded store.

mod commands;
mod corpora;
mod edits;
mod harness;
mod security;
mod sessions;
