//! The items as the learners see them, and which of them belong together.

mod coverage;
mod layout;
mod outsider;
mod points;
mod pool;
mod targets;
mod topics;

pub(crate) use coverage::Coverage;
pub(crate) use outsider::Leads;
pub use outsider::Outsider;
pub(crate) use points::{Point, Points, View};
pub use pool::Pool;
pub(crate) use targets::Targets;
pub(crate) use topics::Affinity;
