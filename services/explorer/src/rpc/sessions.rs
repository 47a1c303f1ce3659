use crate::Explorer;
use crate::indexes::{self, with_retry};
use crate::live::Setup;
use exnav_learn::tabular::{Factorization, Way};
use exnav_learn::{self as learn, Settings};
use exnav_proto::*;
use exnav_store::{self as store, Kind};
use exnav_wire::{Error, Page, Result, Visible, invalid, known, required, short};
use tonic::Request;

const OUTSIDE_EXAMPLES: usize = 32;
const GROUPS: usize = 12;
const WAYS: usize = 64;
const FILTER_IDS: usize = 1_000_000;

const STRATEGIES: [(Strategy, learn::Strategy); 6] = [
    (Strategy::Unspecified, learn::Strategy::Adaptive),
    (Strategy::Raru, learn::Strategy::Raru),
    (Strategy::Uncertainty, learn::Strategy::Uncertainty),
    (Strategy::RandomizedUncertainty, learn::Strategy::RandomizedUncertainty),
    (Strategy::Random, learn::Strategy::Random),
    (Strategy::MostRelevant, learn::Strategy::MostRelevant),
];

const LEARNERS: [(Learner, learn::Learner); 5] = [
    (Learner::GaussianProcess, learn::Learner::GaussianProcess),
    (Learner::Gbdt, learn::Learner::BoostedTrees),
    (Learner::NaiveBayes, learn::Learner::NaiveBayes),
    (Learner::VersionSpace, learn::Learner::VersionSpace),
    (Learner::Rules, learn::Learner::Rules),
];

/// A session's settings for `corpus`, without what has to be embedded, and the names of its groups.
pub fn settings(request: &CreateSessionRequest, corpus: &store::Corpus) -> Result<(Settings, Vec<String>)> {
    let (strategy, learner): (Strategy, Learner) =
        (known("strategy", request.strategy)?, known("learner", request.learner)?);
    let best = if corpus.profile.kind == Kind::Table { learn::Learner::Rules } else { learn::Learner::GaussianProcess };
    let strategy = STRATEGIES.into_iter().find(|pair| pair.0 == strategy).map(|pair| pair.1).unwrap_or_default();
    let learner = LEARNERS.into_iter().find(|pair| pair.0 == learner).map_or(best, |pair| pair.1);
    let (factorization, group_names) = factorization(request, &corpus.profile)?;
    if factorization != Factorization::default()
        && !matches!(learner, learn::Learner::Rules | learn::Learner::VersionSpace)
    {
        return Err(invalid("learner", "only LEARNER_RULES and LEARNER_VERSION_SPACE take columns and groups"));
    }
    // Within what JSON holds exactly, in any language.
    let seed = request.random_seed.unwrap_or_else(|| rand::random::<u32>().into()) as u64;
    Ok((Settings { strategy, learner, seed, factorization, ..Default::default() }, group_names))
}

fn column(field: &str, profile: &store::Profile, name: &str) -> Result<String> {
    let found = profile
        .columns
        .iter()
        .find(|own| *own == name)
        .or_else(|| profile.columns.iter().find(|own| own.eq_ignore_ascii_case(name.trim())));
    found
        .cloned()
        .ok_or_else(|| invalid(field, format!("there is no column {name:?}; the columns are {:?}", profile.columns)))
}

/// The named groups as a bit mask.
pub(super) fn group_mask(field: &str, all: &[String], names: &[String]) -> Result<u32> {
    names.iter().try_fold(0, |mask, name| match all.iter().position(|own| own == name) {
        Some(at) => Ok(mask | 1 << at),
        None => Err(invalid(field, format!("there is no group {name:?}; the groups are {all:?}"))),
    })
}

fn factorization(request: &CreateSessionRequest, profile: &store::Profile) -> Result<(Factorization, Vec<String>)> {
    let columns =
        |field, names: &[String]| names.iter().map(|name| column(field, profile, name)).collect::<Result<Vec<_>>>();
    if profile.kind != Kind::Table && !(request.columns.is_empty() && request.groups.is_empty()) {
        return Err(invalid(
            "columns",
            format!("only a table has columns to learn from, and this corpus is of kind {}", profile.kind),
        ));
    } else if request.groups.len() > GROUPS || request.any_of.len() > WAYS {
        return Err(invalid("groups", format!("at most {GROUPS} groups and {WAYS} alternatives are allowed")));
    }
    let (mut groups, mut names) = (Vec::new(), Vec::new());
    for group in &request.groups {
        let members = columns("groups.columns", &group.columns)?;
        let name =
            if group.name.is_empty() { members.join("+") } else { short("groups.name", &group.name, 256)?.into() };
        if members.is_empty() || names.contains(&name) {
            return Err(invalid("groups", format!("group {name:?} needs a column, and a name of its own")));
        }
        groups.push(members);
        names.push(name);
    }
    let way = |set: &GroupSet| match (
        group_mask("any_of.passing", &names, &set.passing)?,
        group_mask("any_of.failing", &names, &set.failing)?,
    ) {
        (passing, failing) if passing & failing == 0 && passing | failing != 0 => Ok(Way { passing, failing }),
        _ => Err(invalid("any_of", "each alternative needs a group, and none may both pass and fail")),
    };
    let ways = request.any_of.iter().map(way).collect::<Result<_>>()?;
    let columns = columns("columns", &request.columns)?;
    if let Some(stray) = columns.iter().find(|name| !groups.is_empty() && !groups.concat().contains(name)) {
        return Err(invalid("columns", format!("{stray:?} is in no group")));
    }
    Ok((Factorization { columns, groups, ways }, names))
}

fn session(stored: store::Session<Setup>) -> Session {
    let Setup { settings, query_text, group_names, .. } = stored.settings;
    let groups =
        group_names.into_iter().zip(settings.factorization.groups).map(|(name, columns)| ColumnGroup { name, columns });
    Session {
        session_id: stored.id,
        corpus_id: stored.corpus_id,
        name: stored.name,
        strategy: STRATEGIES.into_iter().find(|pair| pair.1 == settings.strategy).map_or(0, |pair| pair.0.into()),
        learner: LEARNERS.into_iter().find(|pair| pair.1 == settings.learner).map_or(0, |pair| pair.0.into()),
        query_text,
        random_seed: settings.seed as i64,
        create_time_ms: stored.created_at,
        columns: settings.factorization.columns,
        groups: groups.collect(),
    }
}

impl Explorer {
    /// The keys of items that must all exist.
    pub(super) async fn keys(&self, corpus: i64, field: &str, ids: &[&str]) -> Result<Vec<learn::Key>> {
        let found = self.store.look_up(corpus, ids).await?;
        let missing =
            |id| Error::Missing { field: field.into(), cause: format!("there is no item {id:?} in the corpus") };
        ids.iter().map(|&id| found.get(id).map(|(key, _)| *key).ok_or_else(|| missing(id))).collect()
    }

    pub(super) async fn filter(&self, corpus: &store::Corpus, filter: Option<Filter>) -> Result<indexes::Filter> {
        let Filter { metadata, item_ids } = filter.unwrap_or_default();
        if item_ids.len() > FILTER_IDS {
            return Err(invalid(
                "filter.item_ids",
                format!("has {} ids, and at most {FILTER_IDS} are allowed", item_ids.len()),
            ));
        }
        let metadata =
            metadata.into_iter().map(|(name, value)| Ok((column("filter.metadata", &corpus.profile, &name)?, value)));
        let metadata = metadata.collect::<Result<_>>()?;
        let mut keys = self
            .keys(corpus.number, "filter.item_ids", &item_ids.iter().map(String::as_str).collect::<Vec<_>>())
            .await?;
        keys.sort_unstable();
        Ok(indexes::Filter { metadata, keys: Some(keys).filter(|keys| !keys.is_empty()) })
    }

    pub(super) async fn create_session(&self, request: CreateSessionRequest) -> Result<CreateSessionResponse> {
        let corpus = self.store.corpus(required("corpus_id", &request.corpus_id)?).await?;
        let (settings, group_names) = settings(&request, &corpus)?;
        let name = short("name", &request.name, 256)?;
        if request.examples.len() > OUTSIDE_EXAMPLES {
            return Err(invalid(
                "examples",
                format!("has {}, and at most {OUTSIDE_EXAMPLES} are allowed", request.examples.len()),
            ));
        } else if !request.examples.is_empty()
            && matches!(settings.learner, learn::Learner::Rules | learn::Learner::VersionSpace)
        {
            return Err(invalid(
                "examples",
                "this learner takes only the corpus's own items; label one of those instead",
            ));
        }
        let filter = self.filter(&corpus, request.filter).await?;
        let allowed = with_retry(async || {
            self.indexes.current(&self.store.corpus(&corpus.id).await?).await?.allowed(&filter).await
        })
        .await?;
        if allowed.is_some_and(|allowed| !allowed.contains(&true)) {
            return Err(invalid("filter", "no item passes it"));
        }
        let query_text = short("query_text", request.query_text.trim(), 64 << 10)?.to_owned();
        let query =
            (!query_text.is_empty()).then(|| Content { content: Some(content::Content::Text(query_text.clone())) });
        let hint = self.embed(&corpus.id, "query_text", query.into_iter().collect(), true).await?.pop();
        let examples = self.embed(&corpus.id, "examples", request.examples, false).await?;
        let setup = Setup { settings: Settings { hint, examples, ..settings }, filter, query_text, group_names };
        let id = self.store.create_session(corpus.number, name, &setup, None).await?;
        Ok(CreateSessionResponse { session: Some(session(self.store.session(&id).await?)) })
    }

    pub(super) async fn get_session(&self, request: GetSessionRequest) -> Result<GetSessionResponse> {
        Ok(GetSessionResponse {
            session: Some(session(self.store.session(required("session_id", &request.session_id)?).await?)),
        })
    }

    pub(super) async fn list_sessions(&self, request: Request<ListSessionsRequest>) -> Result<ListSessionsResponse> {
        let (visible, request) = (Visible::to(&request), request.into_inner());
        let page = Page::<String>::new(request.page_size, &request.page_token)?;
        let corpus = match short("corpus_id", &request.corpus_id, 4096)? {
            "" => None,
            id => Some(self.store.corpus(id).await?.number),
        };
        let (mut sessions, mut before) = (Vec::new(), page.after.clone().unwrap_or_default());
        while sessions.len() <= page.size
            && let more @ [.., last] = &self.store.sessions::<Setup>(corpus, &before, page.size + 1).await?[..]
        {
            before.clone_from(&last.id);
            sessions.extend(more.iter().filter(|stored| visible(&stored.corpus_id)).cloned().map(session));
        }
        let next_page_token = page.cut(&mut sessions, |last| last.session_id.clone());
        Ok(ListSessionsResponse { sessions, next_page_token })
    }

    pub(super) async fn fork_session(&self, request: ForkSessionRequest) -> Result<ForkSessionResponse> {
        let original: store::Session<Setup> = self.store.session(required("session_id", &request.session_id)?).await?;
        let name = Some(short("name", &request.name, 256)?).filter(|name| !name.is_empty()).unwrap_or(&original.name);
        let id = self.store.create_session(original.corpus, name, &original.settings, Some(&original.id)).await?;
        Ok(ForkSessionResponse { session: Some(session(self.store.session(&id).await?)) })
    }

    pub(super) async fn delete_session(&self, request: DeleteSessionRequest) -> Result<DeleteSessionResponse> {
        self.store.delete_session(required("session_id", &request.session_id)?).await?;
        self.sessions.forget(&request.session_id).await;
        Ok(DeleteSessionResponse {})
    }
}
