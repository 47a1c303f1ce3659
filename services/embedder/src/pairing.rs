//! Where rows have moved or ids have changed, pairs a corpus's items with a source's rows, so that labels follow them.

use crate::item::{Content, Entry};
use crate::sources::{Source, plain};
use exnav_store::{Ids, Job, Kind, Metadata, Profile, Store};
use exnav_wire::{Error, Result, blocking, invalid};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

pub const FOLLOWING: &str = "Labels then follow their rows, and those on rewritten or removed rows go";
const ITEMS_AT_ONCE: usize = 4096;

/// What may show that an item and a row are the same, surest first.
type Marks = [Option<u64>; 4];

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
}

impl Marker {
    /// `filled` are the columns that the items have. The profile also lists those of sources that were refused.
    fn new(corpus: &Profile, filled: &HashSet<String>, source: &Source) -> Self {
        let old: HashSet<_> = filled.iter().map(|name| plain(name)).collect();
        let new: HashSet<_> = source.columns.iter().map(|name| plain(name)).collect();
        let link = [(&source.ids, &old), (&corpus.ids, &new)].into_iter().find_map(|(ids, others)| match ids {
            Ids::Column(name) => others.get(&plain(name)).cloned(),
            _ => None,
        });
        Self { kind: corpus.kind, link, shared: &old & &new }
    }

    fn marks(&self, ids: &Ids, id: &str, hash: i64, text: &str, metadata: &Metadata) -> Marks {
        let mut cells: BTreeMap<_, _> = metadata.iter().map(|(name, cell)| (plain(name), cell.as_str())).collect();
        let linked = self.link.as_ref().and_then(|link| match ids {
            Ids::Column(name) if plain(name) == *link => Some(id),
            _ => cells.get(link).copied(),
        });
        cells.retain(|name, _| self.shared.contains(name));
        let is_told_by_cells = self.kind == Kind::Texts || self.kind == Kind::Table && !cells.is_empty();
        [
            linked.map(digest),
            Some(hash as u64),
            is_told_by_cells.then(|| digest((text, cells))),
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
                let text = if let Content::Text(text) = &row.content { text } else { "" };
                rows.push((row.id.clone(), self.marks(&ids, &row.id, row.hash(), text, &row.metadata)));
            }
            Ok(())
        };
        source.read(&mut mark).map_err(|error| invalid("path", error))?;
        Ok(rows)
    }
}

/// For each item, the position of its row. Copies pair up in order.
fn pair<A, B>(items: &[(A, Marks)], rows: &[(B, Marks)]) -> Vec<Option<usize>> {
    let mut partners = vec![None; items.len()];
    let mut is_taken = vec![false; rows.len()];
    for kind in 0..Marks::default().len() {
        let mut free = HashMap::<_, Vec<_>>::new();
        for (at, (_, marks)) in rows.iter().enumerate().rev().filter(|(at, _)| !is_taken[*at]) {
            marks[kind].into_iter().for_each(|mark| free.entry(mark).or_default().push(at));
        }
        for (partner, (_, marks)) in partners.iter_mut().zip(items).filter(|(partner, _)| partner.is_none()) {
            *partner = marks[kind].and_then(|mark| free.get_mut(&mark)?.pop()).inspect(|&at| is_taken[at] = true);
        }
    }
    partners
}

/// Gives each item its row's id, and deletes those that have no row. Returns the corpus's new profile.
pub async fn rename(store: &Store, job: &Job, corpus: &Profile, source: Source) -> Result<Profile> {
    let mut filled = HashSet::new();
    store.scan(job.corpus, |item| filled.extend(item.metadata.into_keys())).await?;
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
        profile.columns.retain(|name| !matches!(&ids, Ids::Column(column) if plain(column) == plain(name)));
        profile.ids = ids;
    };
    Ok(store.rename_items(job, &renamed, amend).await?)
}
