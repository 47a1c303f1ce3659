//! From a request's strategy, learner, columns and groups to the core's settings.

use exnav_item::Kind;
use exnav_learn::{self as learn, Factorization, Settings, Way};
use exnav_proto::*;
use exnav_store::{self as store};
use exnav_wire::{Result, at_most, invalid, known, short};

const GROUPS: usize = 12;
const WAYS: usize = 64;

/// The contract's `STRATEGY_RARU` is the core's `raru`, and so on. Unspecified, it is the default.
fn core_strategy(public: Strategy) -> learn::Strategy {
    let name = public.as_str_name().trim_prefix("STRATEGY_").to_lowercase();
    learn::Strategy::named(&name).unwrap_or_default()
}

pub(super) fn public_strategy(core: learn::Strategy) -> Strategy {
    Strategy::from_str_name(&format!("STRATEGY_{}", core.name().to_uppercase())).unwrap_or_default()
}

/// As `--strategy` spells it, such as `most-relevant`. The default has no name.
pub(super) fn strategy_name(strategy: learn::Strategy) -> Option<String> {
    (strategy != learn::Strategy::default()).then(|| strategy.name().replace('_', "-"))
}

pub(super) const LEARNERS: [(Learner, learn::Learner); 5] = [
    (Learner::GaussianProcess, learn::Learner::GaussianProcess),
    (Learner::Gbdt, learn::Learner::BoostedTrees),
    (Learner::NaiveBayes, learn::Learner::NaiveBayes),
    (Learner::VersionSpace, learn::Learner::VersionSpace),
    (Learner::Rules, learn::Learner::Rules),
];

/// A session's settings for `corpus`, without what has to be embedded, and the names of its groups.
pub fn settings(
    request: &CreateSessionRequest,
    corpus: &store::Corpus,
) -> Result<(Settings, Vec<String>)> {
    let strategy = core_strategy(known("strategy", request.strategy)?);
    let learner: Learner = known("learner", request.learner)?;
    let best = if corpus.profile.kind == Kind::Table {
        learn::Learner::Rules
    } else {
        learn::Learner::GaussianProcess
    };

    let learner = LEARNERS
        .into_iter()
        .find(|pair| pair.0 == learner)
        .map_or(best, |pair| pair.1);
    let (factorization, group_names) = factorization(request, &corpus.profile)?;
    if factorization != Factorization::default()
        && !matches!(
            learner,
            learn::Learner::Rules | learn::Learner::VersionSpace
        )
    {
        return Err(invalid(
            "learner",
            "only LEARNER_RULES and LEARNER_VERSION_SPACE take columns and groups",
        ));
    }
    // Within what JSON holds exactly, in any language.
    let seed = request
        .random_seed
        .unwrap_or_else(|| rand::random::<u32>().into()) as u64;
    Ok((
        Settings {
            strategy,
            learner,
            seed,
            factorization,
            ..Default::default()
        },
        group_names,
    ))
}

pub(super) fn column(field: &str, profile: &store::Profile, name: &str) -> Result<String> {
    let found = exnav_item::find_column(&profile.columns, name);
    found.cloned().ok_or_else(|| {
        invalid(
            field,
            format!(
                "there is no column {name:?}; the columns are {:?}",
                profile.columns
            ),
        )
    })
}

/// The named groups as a bit mask.
pub(super) fn group_mask(field: &str, all: &[String], names: &[String]) -> Result<u32> {
    names.iter().try_fold(0, |mask, name| {
        match all.iter().position(|own| own == name) {
            Some(at) => Ok(mask | 1 << at),
            None => Err(invalid(
                field,
                format!("there is no group {name:?}; the groups are {all:?}"),
            )),
        }
    })
}

fn factorization(
    request: &CreateSessionRequest,
    profile: &store::Profile,
) -> Result<(Factorization, Vec<String>)> {
    let columns = |field, names: &[String]| {
        names
            .iter()
            .map(|name| column(field, profile, name))
            .collect::<Result<Vec<_>>>()
    };
    if profile.kind != Kind::Table && !(request.columns.is_empty() && request.groups.is_empty()) {
        return Err(invalid(
            "columns",
            format!(
                "only a table has columns to learn from, and this corpus is of kind {}",
                profile.kind
            ),
        ));
    }
    at_most("groups", &request.groups, GROUPS)?;
    at_most("any_of", &request.any_of, WAYS)?;
    let (mut groups, mut names) = (Vec::new(), Vec::new());
    for group in &request.groups {
        let members = columns("groups.columns", &group.columns)?;
        let name = if group.name.is_empty() {
            members.join("+")
        } else {
            short("groups.name", &group.name, 256)?.into()
        };
        if members.is_empty() || names.contains(&name) {
            return Err(invalid(
                "groups",
                format!("group {name:?} needs a column, and a name of its own"),
            ));
        }
        groups.push(members);
        names.push(name);
    }
    let way = |set: &GroupSet| match (
        group_mask("any_of.passing", &names, &set.passing)?,
        group_mask("any_of.failing", &names, &set.failing)?,
    ) {
        (passing, failing) if passing & failing == 0 && passing | failing != 0 => {
            Ok(Way { passing, failing })
        }
        _ => Err(invalid(
            "any_of",
            "each alternative needs a group, and none may both pass and fail",
        )),
    };
    let ways = request.any_of.iter().map(way).collect::<Result<_>>()?;
    let columns = columns("columns", &request.columns)?;
    if let Some(stray) = columns
        .iter()
        .find(|name| !groups.is_empty() && !groups.concat().contains(name))
    {
        return Err(invalid("columns", format!("{stray:?} is in no group")));
    }
    Ok((
        Factorization {
            columns,
            groups,
            ways,
        },
        names,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_strategy_of_the_contract_is_one_of_the_core() {
        for public in (0..).map_while(|number| Strategy::try_from(number).ok()) {
            assert_eq!(public_strategy(core_strategy(public)), public);
        }
    }
}
