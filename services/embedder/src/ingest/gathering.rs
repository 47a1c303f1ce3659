//! Gathers what a plan needs from the store and the source, and no more.

use super::admission::Admission;
use super::marks::{Marker, Marks, Side};
use super::patience::Patient;
use super::reading::{self, Batches};
use super::sides::{Held, Row, Setting, Standing};
use exnav_index::Key;
use exnav_item::{Entry, Kind, RawItem};
use exnav_sources::Source;
use exnav_store::{Departed, Item};
use exnav_wire::{Error, Result};
use futures::TryStreamExt;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

const ITEMS_AT_ONCE: usize = 4096;

/// The two sides of a plan, without the rows that equal the item with their id. Those are most of a second ingest.
#[derive(Default)]
pub(super) struct Gathered {
    pub held: Vec<Held>,
    pub rows: Vec<Row>,
    pub settled: Vec<Settled>,
    /// The keys of the other items that have one of the rows' ids.
    namesakes: Vec<Key>,
    entries: usize,
}

/// A row that equals the item with its id.
pub(super) struct Settled {
    pub key: Key,
    position: usize,
    hash: i64,
}

pub(super) struct Gatherer {
    pub patient: Patient,
    /// `None` while the corpus is known to be empty.
    pub corpus: Option<i64>,
    pub setting: Setting,
    pub admission: Admission,
}

impl Gatherer {
    /// For entries that are planned apart from the rest of their source. Also returns the readable rows' items.
    ///
    /// If `may_be_outdated`, another job's shard may be about to change any item, so none counts as known.
    pub async fn batch(
        &mut self,
        entries: Vec<Entry>,
        may_be_outdated: bool,
    ) -> Result<(Gathered, Vec<RawItem>)> {
        let mut gathered = Gathered::default();
        let items = self
            .sift(
                &mut gathered,
                entries,
                self.corpus.filter(|_| !may_be_outdated),
            )
            .await?;
        self.hold_namesakes(&mut gathered).await?;
        Ok((gathered, items))
    }

    pub async fn whole(&mut self, source: &Arc<Source>) -> Result<Gathered> {
        let mut gathered = Gathered::default();
        let mut batches = reading::all(source);
        while let Some(entries) = batches.try_next().await? {
            self.sift(&mut gathered, entries, self.corpus).await?;
        }
        let Some(corpus) = self.corpus else {
            return Ok(gathered);
        };
        if self.setting.needs_whole_corpus() {
            self.hold_all(&mut gathered, corpus, source).await?;
        } else {
            self.hold_namesakes(&mut gathered).await?;
        }
        let labelled = self
            .patient
            .persist(|store| store.labelled_keys(corpus))
            .await?;
        for item in &mut gathered.held {
            item.is_labelled = labelled.contains(&item.key);
        }
        if self.setting.replace && !self.setting.trusts_ids() {
            self.unsettle_twins(&mut gathered, corpus, &labelled)
                .await?;
        }
        Ok(gathered)
    }

    /// Where a file has lost one of two equal rows, the labelled item is the one to stay, whichever kept its number.
    async fn unsettle_twins(
        &self,
        gathered: &mut Gathered,
        corpus: i64,
        labelled: &HashSet<Key>,
    ) -> Result<()> {
        let Gathered {
            held,
            rows,
            settled,
            ..
        } = gathered;
        let at_stake: HashSet<_> = held
            .iter()
            .filter(|item| item.is_labelled)
            .map(|item| item.marks.whole)
            .collect();
        let twins = settled.extract_if(.., |pair| {
            at_stake.contains(&pair.hash) && !labelled.contains(&pair.key)
        });
        let positions: HashMap<_, _> = twins.map(|pair| (pair.key, pair.position)).collect();
        let mut keys: Vec<_> = positions.keys().copied().collect();
        keys.sort_unstable();
        let unsettle = |item: Item| {
            let twin = self.present(&item);
            rows.push(Row {
                position: positions[&item.key],
                id: item.id,
                marks: Ok(twin.marks.clone()),
            });
            held.push(twin);
        };
        self.visit_items(corpus, &keys, unsettle).await?;
        rows.sort_by_key(|row| row.position);
        Ok(())
    }

    /// Makes rows of the entries that are not settled, and returns the readable ones' items.
    async fn sift(
        &mut self,
        gathered: &mut Gathered,
        entries: Vec<Entry>,
        corpus: Option<i64>,
    ) -> Result<Vec<RawItem>> {
        let entries: Vec<_> = entries
            .into_iter()
            .map(|entry| self.admission.admit(entry))
            .collect();
        let ids: Vec<_> = entries
            .iter()
            .flatten()
            .map(|item| item.id.as_str())
            .collect();
        let known = match corpus {
            Some(corpus) => {
                self.patient
                    .persist(|store| store.look_up(corpus, &ids))
                    .await?
            }
            None => HashMap::new(),
        };
        let mut items = Vec::new();
        for entry in entries {
            let position = gathered.entries;
            gathered.entries += 1;
            let item = match entry {
                Ok(item) => item,
                Err(failure) => {
                    gathered.rows.push(Row {
                        position,
                        id: failure.item_id.clone(),
                        marks: Err(failure),
                    });
                    continue;
                }
            };
            let whole = item.hash();
            match known.get(&item.id) {
                Some(&(key, hash)) if hash == whole => gathered.settled.push(Settled {
                    key,
                    position,
                    hash,
                }),
                namesake => {
                    gathered.namesakes.extend(namesake.map(|(key, _)| key));
                    let marks = Marks::new(self.setting.kind, whole, Some(item.content_hash()));
                    gathered.rows.push(Row {
                        position,
                        id: item.id.clone(),
                        marks: Ok(marks),
                    });
                    items.push(item);
                }
            }
        }
        Ok(items)
    }

    /// Holds only the items that have, or had, the rows' ids.
    async fn hold_namesakes(&self, gathered: &mut Gathered) -> Result<()> {
        let Some(corpus) = self.corpus else {
            return Ok(());
        };
        let Gathered {
            held,
            rows,
            namesakes,
            ..
        } = gathered;
        self.visit_items(corpus, namesakes, |item| held.push(self.present(&item)))
            .await?;
        let ids: Vec<_> = rows
            .iter()
            .filter(|row| row.marks.is_ok())
            .map(|row| row.id.as_str())
            .collect();
        let departed = self
            .patient
            .persist(|store| store.departed_with_ids(corpus, &ids))
            .await?;
        held.extend(departed.into_iter().map(|item| self.departed(item)));
        Ok(())
    }

    /// Holds every item that is not settled, with all the marks that could pair it with a row.
    async fn hold_all(
        &self,
        gathered: &mut Gathered,
        corpus: i64,
        source: &Arc<Source>,
    ) -> Result<()> {
        gathered.settled.sort_unstable_by_key(|pair| pair.key);
        let places = self.patient.persist(|store| store.places(corpus)).await?;
        let mut keys: Vec<_> = places.into_iter().map(|(_, key)| key).collect();
        keys.retain(|key| {
            gathered
                .settled
                .binary_search_by_key(key, |pair| pair.key)
                .is_err()
        });
        keys.sort_unstable();

        let mut columns = HashSet::new();
        let hold = |item: Item| {
            gathered.held.push(self.present(&item));
            columns.extend(item.metadata.into_keys());
        };
        self.visit_items(corpus, &keys, hold).await?;
        let has_details = !matches!(self.setting.kind, Kind::Images | Kind::Graph)
            && (!columns.is_empty() || self.setting.kind == Kind::Texts);
        if has_details && !keys.is_empty() && gathered.rows.iter().any(|row| row.marks.is_ok()) {
            let items = Side::new(&self.setting.corpus_ids, &columns);
            self.add_details(gathered, corpus, &items, source).await?;
        }
        let departed = self.patient.persist(|store| store.departed(corpus)).await?;
        gathered
            .held
            .extend(departed.into_iter().map(|item| self.departed(item)));
        Ok(())
    }

    /// Goes through both sides once more, as these marks depend on which columns the other side has.
    async fn add_details(
        &self,
        gathered: &mut Gathered,
        corpus: i64,
        items: &Side,
        source: &Arc<Source>,
    ) -> Result<()> {
        let rows = Side::new(&self.setting.source_ids, &source.columns);
        let marker = Marker::new(self.setting.kind, items, &rows);
        let held = &mut gathered.held;
        let keys: Vec<_> = held.iter().map(|item| item.key).collect();
        let detail = |item: Item| {
            if let Ok(at) = keys.binary_search(&item.key) {
                marker.detail(
                    &mut held[at].marks,
                    items,
                    &item.id,
                    &item.text,
                    &item.metadata,
                );
            }
        };
        self.visit_items(corpus, &keys, detail).await?;

        let mut readable: Vec<_> = gathered
            .rows
            .iter_mut()
            .filter(|row| row.marks.is_ok())
            .collect();
        let mut again = self.reread(source, readable.iter().map(|row| &**row));
        for row in &mut readable {
            let item = again.item_of(row).await?;
            if let Ok(marks) = &mut row.marks {
                marker.detail(marks, &rows, &item.id, item.text(), &item.metadata);
            }
        }
        Ok(())
    }

    /// Starts reading some readable rows again, which must then be asked for in the same order.
    pub fn reread<'a>(
        &self,
        source: &Arc<Source>,
        rows: impl Iterator<Item = &'a Row>,
    ) -> Rereading<'_> {
        let positions: Vec<_> = rows.map(|row| row.position).collect();
        let batches = (!positions.is_empty()).then(|| reading::only(source, positions));
        Rereading {
            admission: &self.admission,
            batches,
            batch: Vec::new().into_iter(),
        }
    }

    async fn visit_items(
        &self,
        corpus: i64,
        keys: &[Key],
        mut visit: impl FnMut(Item),
    ) -> Result<()> {
        for keys in keys.chunks(ITEMS_AT_ONCE) {
            let items = self
                .patient
                .persist(|store| store.items(corpus, keys))
                .await?;
            items.into_iter().flatten().for_each(&mut visit);
        }
        Ok(())
    }

    fn present(&self, item: &Item) -> Held {
        let marks = Marks::new(self.setting.kind, item.hash, item.content_hash);
        Held {
            key: item.key,
            id: item.id.clone(),
            marks,
            standing: Standing::Present,
            is_labelled: false,
        }
    }

    fn departed(&self, item: Departed) -> Held {
        let marks = Marks::new(self.setting.kind, item.hash, item.content_hash);
        let standing = Standing::Departed {
            returns_by_id: item.returns_by_id,
        };
        Held {
            key: item.key,
            id: item.id,
            marks,
            standing,
            is_labelled: false,
        }
    }
}

pub(super) struct Rereading<'a> {
    admission: &'a Admission,
    batches: Option<Batches>,
    batch: std::vec::IntoIter<Entry>,
}

impl Rereading<'_> {
    /// Fails unless the row is still what it was when it was planned.
    pub async fn item_of(&mut self, row: &Row) -> Result<RawItem> {
        let changed =
            || Error::Precondition("the source changed while it was read; ingest it again".into());
        while self.batch.len() == 0 {
            let batches = self.batches.as_mut().ok_or_else(changed)?;
            self.batch = batches.try_next().await?.ok_or_else(changed)?.into_iter();
        }
        let mut item = self.batch.next().and_then(Result::ok).ok_or_else(changed)?;
        self.admission.respell(&mut item);
        let is_same = item.id == row.id
            && row
                .marks
                .as_ref()
                .is_ok_and(|marks| marks.whole == item.hash());
        is_same.then_some(item).ok_or_else(changed)
    }
}
