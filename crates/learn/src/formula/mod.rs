//! Conditions on a table's rows, and their SQL.

mod block;
mod condition;
pub(crate) mod sql;

pub(crate) use block::{Block, fields, positions};
pub(crate) use condition::{Condition, Formula, narrow};
