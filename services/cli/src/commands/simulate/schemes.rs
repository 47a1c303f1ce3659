//! A scheme is a learner with a strategy.

use clap::ValueEnum;
use clap::builder::PossibleValue;
use exnav_learn::Strategy;
use exnav_proto::Learner;
use std::sync::LazyLock;

#[derive(Clone)]
pub struct Scheme {
    pub name: String,
    about: String,
    pub strategy: Strategy,
    pub learner: Learner,
}

/// Names, learners, strategies and descriptions. Each other strategy is a scheme too, with the default learner.
const PAIRINGS: [(&str, Learner, &str, &str); 8] = [
    (
        "default",
        Learner::Unspecified,
        "adaptive",
        "ExNav's default learner and strategy",
    ),
    (
        "most-relevant",
        Learner::Unspecified,
        "most_relevant",
        "The default learner, most relevant first",
    ),
    (
        "version-space",
        Learner::VersionSpace,
        "adaptive",
        "The version space, by bisection",
    ),
    (
        "gaussian-process",
        Learner::GaussianProcess,
        "adaptive",
        "The Gaussian process, which is the default for all but tables",
    ),
    (
        "random",
        Learner::Gbdt,
        "random",
        "Boosted trees, asked at random",
    ),
    (
        "request",
        Learner::NaiveBayes,
        "raru",
        "Naive Bayes with RARU",
    ),
    (
        "tu",
        Learner::Gbdt,
        "uncertainty",
        "Boosted trees with traditional uncertainty",
    ),
    ("raru", Learner::Gbdt, "raru", "Boosted trees with RARU"),
];

static ALL: LazyLock<Vec<Scheme>> = LazyLock::new(|| {
    let paired = PAIRINGS.map(|(name, learner, strategy, about)| Scheme {
        name: name.into(),
        about: about.into(),
        strategy: Strategy::named(strategy).expect("the strategy is listed"),
        learner,
    });
    let plain = Strategy::all().skip(1).map(|strategy| Scheme {
        name: strategy.name().replace('_', "-"),
        about: "The default learner with this strategy".into(),
        strategy,
        learner: Learner::Unspecified,
    });
    let others: Vec<_> = plain
        .filter(|scheme| paired.iter().all(|other| other.name != scheme.name))
        .collect();
    paired.into_iter().chain(others).collect()
});

impl Scheme {
    /// Those that are compared unless others are asked for.
    pub fn usual(is_table: bool) -> Vec<Self> {
        let names: &[_] = if is_table {
            &["default", "version-space"]
        } else {
            &["default", "random", "request", "tu", "raru"]
        };
        ALL.iter()
            .filter(|scheme| names.contains(&scheme.name.as_str()))
            .cloned()
            .collect()
    }
}

impl ValueEnum for Scheme {
    fn value_variants<'a>() -> &'a [Self] {
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let own = ALL.iter().find(|scheme| scheme.name == self.name)?;
        Some(PossibleValue::new(own.name.as_str()).help(&own.about))
    }
}
