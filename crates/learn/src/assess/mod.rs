//! Says how good a session's results are, and how much of the corpus it has seen.

mod audit;
mod describe;
mod history;
mod map;
mod progress;
mod stopping;

pub use audit::AuditReport;
pub(crate) use audit::{plan_audit, report_audit};
pub use describe::Description;
pub(crate) use describe::describe;
pub(crate) use history::History;
pub use map::Ground;
pub(crate) use map::map;
pub(crate) use progress::progress;
pub use progress::{Advice, Progress};
