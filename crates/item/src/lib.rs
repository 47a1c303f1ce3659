//! What every part of ExNav means by an item, and the limits on one.

mod columns;
mod item;
mod kind;
mod pictures;

pub use columns::{find_column, plain};
pub use item::*;
pub use kind::{Ids, Kind};
pub use pictures::{PICTURE_FORMATS, unsupported_picture};
