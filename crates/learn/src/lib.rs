//! ExNav's mathematics: the index, the learners and the choice of questions. No I/O, async or protobuf.

mod answers;
mod ask;
mod assess;
mod bags;
mod error;
mod exploration;
pub mod graph;
pub mod index;
pub mod lexical;
pub mod linalg;
mod model;
mod points;
mod pool;
mod results;
pub mod simd;
pub mod simulation;
pub mod tabular;

pub use answers::{Label, Verdict};
pub use ask::{Question, Reason, Strategy};
pub use assess::{Advice, AuditPlan, AuditReport, Ground, Progress, stopping_p_value};
pub use bags::{BagSummary, Split};
pub use error::Error;
pub use exploration::{Event, Exploration, Settings};
pub use index::Index;
pub use model::Learner;
pub use points::Outsider;
pub use pool::Pool;
pub use results::Ranked;

use rand::SeedableRng;

/// An item's place in one version of the index.
pub type Row = u32;

/// An item's number in its corpus, which outlives any index.
pub type Key = u32;

/// A generator whose stream is the same on every platform. What `rand` draws from it may change with its version.
pub type Random = rand_chacha::ChaCha8Rng;

/// One of the independent streams that follow from a seed.
pub fn random(seed: u64, stream: u64) -> Random {
    let mut random = Random::seed_from_u64(seed);
    random.set_stream(stream);
    random
}
