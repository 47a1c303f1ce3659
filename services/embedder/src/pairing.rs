//! Where rows have moved or ids have changed, pairs a corpus's items with a source's rows, so that labels follow them.

use exnav_item::{Content, Entry, Ids, Kind, Metadata, plain};
use exnav_sources::Source;
use exnav_store::{Job, Profile, Store};
use exnav_wire::{Error, Result, blocking, invalid};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

pub const FOLLOWING: &str =
    "Labels then follow their rows, and those on rewritten or removed rows go";
const ITEMS_AT_ONCE: usize = 4096;

/// What may show that an item and a row are the same, surest first.
type Marks = [Option<u64>; 6];
/// These many marks are shared only by true copies, which pair up in order. The others count only where unique.
const SURE_MARKS: usize = 3;

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Marks items and rows alike. Columns go by their plain names.
struct Marker {
    kind: Kind,
    /// The column that holds the ids on one side, and is metadata on the other.
    link: Option<String>,
    /// The columns that both sides have.
    shared: HashSet<String>,
    /// Whether those are all that the items have.
    is_whole: bool,
}

impl Marker {
    /// `filled` are the columns that the items have. The profile also lists those of sources that were refused.
    fn new(corpus: &Profile, filled: &HashSet<String>, source: &Source) -> Self {
        let old: HashSet<_> = filled.iter().map(|name| plain(name)).collect();
        let new: HashSet<_> = source.columns.iter().map(|name| plain(name)).collect();
        let link = [(&source.ids, &old), (&corpus.ids, &new)]
            .into_iter()
            .find_map(|(ids, others)| match ids {
                Ids::Column(name) => others.get(&plain(name)).cloned(),
                _ => None,
            });
        Self {
            kind: corpus.kind,
            link,
            shared: &old & &new,
            is_whole: old.is_subset(&new),
        }
    }

    fn marks(&self, ids: &Ids, id: &str, hash: i64, text: &str, metadata: &Metadata) -> Marks {
        let mut cells: BTreeMap<_, _> = metadata
            .iter()
            .map(|(name, cell)| (plain(name), cell.as_str()))
            .collect();
        let linked = self.link.as_ref().and_then(|link| match ids {
            Ids::Column(name) if plain(name) == *link => Some(id),
            _ => cells.get(link).copied(),
        });
        if linked.is_some() {
            return [linked.map(digest), None, None, None, None, None];
        }
        let is_told_by_cells = matches!(self.kind, Kind::Texts | Kind::Table);
        let mut unnamed: Vec<_> = cells.values().copied().collect();
        unnamed.sort_unstable();
        cells.retain(|name, _| self.shared.contains(name));
        let shared = is_told_by_cells.then(|| digest((text, cells)));
        [
            None,
            Some(hash as u64),
            shared.filter(|_| self.is_whole),
            is_told_by_cells.then(|| digest((text, unnamed))),
            shared,
            (self.kind == Kind::Texts).then(|| digest(text)),
        ]
    }

    /// Each readable row's id and marks.
    fn read(&self, source: Source) -> Result<Vec<(String, Marks)>> {
        let ids = source.ids.clone();
        let mut seen = HashSet::new();
        let mut rows = Vec::new();
        let mut mark = |entry: Entry| {
            if let Ok(row) = entry
                && row.check(self.kind).is_ok()
                && seen.insert(digest(&row.id))
            {
                let text = if let Content::Text(text) = &row.content {
                    text
                } else {
                    ""
                };
                rows.push((
                    row.id.clone(),
                    self.marks(&ids, &row.id, row.hash(), text, &row.metadata),
                ));
            }
            Ok(())
        };
        source
            .read(&mut mark)
            .map_err(|error| invalid("path", error))?;
        Ok(rows)
    }
}

/// For each item, the position of its row.
fn pair<A, B>(items: &[(A, Marks)], rows: &[(B, Marks)]) -> Vec<Option<usize>> {
    let mut partners = vec![None; items.len()];
    let mut is_taken = vec![false; rows.len()];
    for kind in 0..Marks::default().len() {
        let mut alike = HashMap::<_, (Vec<_>, Vec<_>)>::new();
        for at in (0..items.len()).filter(|&at| partners[at].is_none()) {
            items[at].1[kind]
                .into_iter()
                .for_each(|mark| alike.entry(mark).or_default().0.push(at));
        }
        for at in (0..rows.len()).filter(|&at| !is_taken[at]) {
            rows[at].1[kind]
                .into_iter()
                .for_each(|mark| alike.entry(mark).or_default().1.push(at));
        }
        for (items, rows) in alike
            .into_values()
            .filter(|(items, rows)| kind < SURE_MARKS || items.len() * rows.len() == 1)
        {
            for (item, row) in items.into_iter().zip(rows) {
                partners[item] = Some(row);
                is_taken[row] = true;
            }
        }
    }
    partners
}

/// Gives each item its row's id, and deletes those that have no row. Returns the corpus's new profile.
pub async fn rename(store: &Store, job: &Job, corpus: &Profile, source: Source) -> Result<Profile> {
    let mut filled = HashSet::new();
    store
        .scan(job.corpus, |item| filled.extend(item.metadata.into_keys()))
        .await?;
    let marker = Marker::new(corpus, &filled, &source);
    let ids = source.ids.clone();
    let mut items = Vec::new();
    for listed in store.places(job.corpus).await?.chunks(ITEMS_AT_ONCE) {
        let keys: Vec<_> = listed.iter().map(|&(_, key)| key).collect();
        for item in store.items(job.corpus, &keys).await?.into_iter().flatten() {
            let marks = marker.marks(&corpus.ids, &item.id, item.hash, &item.text, &item.metadata);
            items.push(((item.key, item.id), marks));
        }
    }
    let rows = blocking(move || marker.read(source)).await??;
    let (mut renamed, mut gone) = (Vec::new(), Vec::new());
    for (((key, id), _), partner) in items.iter().zip(pair(&items, &rows)) {
        match partner {
            None => gone.push(*key),
            Some(at) if rows[at].0 != *id => renamed.push((*key, rows[at].0.clone())),
            Some(_) => {}
        }
    }
    let paired = items.len() - gone.len();
    if 2 * paired < items.len().min(rows.len()) && store.has_sessions(job.corpus).await? {
        return Err(Error::Precondition(format!(
            "only {paired} of the corpus's {} items are in the source, so its sessions would lose their labels; \
             use another corpus, or delete the sessions",
            items.len()
        )));
    }
    store.delete_items(job, &gone).await?;
    let amend = |profile: &mut Profile| {
        profile
            .columns
            .retain(|name| !matches!(&ids, Ids::Column(column) if plain(column) == plain(name)));
        profile.ids = ids;
    };
    Ok(store.rename_items(job, &renamed, amend).await?)
}
