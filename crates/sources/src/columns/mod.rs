//! What all formats with columns share: from records to the kind of corpus, its ids, its content and its metadata.

mod cell;
mod dates;
pub(crate) mod edges;
mod faults;
pub(crate) mod grid;
mod layout;
pub(crate) mod numbers;
pub(crate) mod quotes;
mod record;
pub(crate) mod survey;

pub(crate) use cell::{Cell, SHORTEST_UNNAMED_VECTOR};
pub(crate) use layout::open;
pub(crate) use record::{Place, Record, Records, Visit};
