/// What a caller asked for that cannot be done.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum Error {
    #[error("there is no bag {0:?} in this session")]
    UnknownBag(String),
    #[error("bag {0:?} cannot be split: it is split already, or its items are too alike")]
    Indivisible(String),
    #[error("the learner needs {0}")]
    Tuning(&'static str),
}
