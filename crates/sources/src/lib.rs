//! Reads corpora as people have them. A source is checked whole before any of it is ingested.

mod columns;
mod folders;
mod format;
mod formats;
mod open;
mod options;
mod source;
mod stream;

pub use open::open;
pub use options::{Encoding, Options};
pub use source::{Problem, Source};

use source::{Result, counted};
