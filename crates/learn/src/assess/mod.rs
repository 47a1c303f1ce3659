//! Says how good a session's results are, and how much of the corpus it has seen.

mod audit;
mod map;
mod progress;

pub use audit::{AuditPlan, AuditReport};
pub use map::Ground;
pub(crate) use map::layout;
pub(crate) use progress::History;
pub use progress::{Advice, Progress, stopping_p_value};
