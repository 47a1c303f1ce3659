//! What a strategy is.

use super::batch::Batch;

pub(super) trait Chooser: Sync {
    /// In snake case. Sessions are stored with it, so it never changes.
    fn name(&self) -> &'static str;

    /// Offers questions to `batch`, best first. Whatever room it leaves is filled at random.
    fn choose(&self, batch: &mut Batch);

    /// Whether it is for reading every relevant item. Such a session has other kernels, and a stopping test.
    fn is_reading(&self) -> bool {
        false
    }
}
