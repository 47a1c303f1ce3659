//! Any item: the baseline that learns nothing about what to ask.

use crate::ask::batch::Batch;
use crate::ask::chooser::Chooser;

pub(super) struct AtRandom;

impl Chooser for AtRandom {
    fn name(&self) -> &'static str {
        "random"
    }

    fn choose(&self, _: &mut Batch) {}
}
