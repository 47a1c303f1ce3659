//! Learners for tables, whose columns mean something: rules and version spaces, whole or factorized.

mod categories;
mod chain;
mod factorized;
mod hit_and_run;
mod judge;
mod proposals;
mod rules;
mod version_space;

pub(super) use factorized::Factorized;
