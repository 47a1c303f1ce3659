//! An audit freezes the results and draws questions at random, as the learner's own are a biased sample.

mod plan;
mod report;

pub(crate) use plan::plan_audit;
pub use report::AuditReport;
pub(crate) use report::report_audit;
