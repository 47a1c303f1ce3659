//! From answers to models, questions and estimates. No I/O, async or protobuf.

mod answers;
mod ask;
mod assess;
mod bags;
mod error;
mod exploration;
mod label;
mod ledger;
mod model;
mod points;
mod pool;
mod results;
pub mod simulation;
pub mod tabular;

pub use ask::{Question, Reason, Strategy};
pub use assess::{Advice, AuditPlan, AuditReport, Ground, Progress, stopping_p_value};
pub use bags::{BagSummary, Split};
pub use error::Error;
pub use exploration::{Event, Exploration, Settings};
pub use label::{Label, Standing, Verdict};
pub use ledger::Ledger;
pub use model::Learner;
pub use points::Outsider;
pub use pool::Pool;
pub use results::Ranked;
