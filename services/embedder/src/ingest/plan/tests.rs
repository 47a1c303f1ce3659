//! Plays edits of a file against a corpus in memory, which does just what each plan says.

use super::*;
use crate::ingest::marks::{Marker, Side};
use crate::ingest::sides::Standing;
use exnav_index::{Key, Random, random};
use exnav_item::{Content, Metadata, RawItem, failure};
use rand::RngExt;
use rand::seq::SliceRandom;
use std::assert_matches;
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
struct Line {
    /// Used only where the file has ids.
    id: String,
    text: String,
    tag: String,
    is_garbled: bool,
}

fn line(id: impl ToString, text: &str) -> Line {
    Line {
        id: id.to_string(),
        text: text.into(),
        tag: "tag".into(),
        is_garbled: false,
    }
}

fn lines(texts: &[&str]) -> Vec<Line> {
    texts
        .iter()
        .zip(1..)
        .map(|(text, id)| line(id, text))
        .collect()
}

#[derive(Clone, Debug, PartialEq)]
struct Stored {
    item: RawItem,
    standing: Standing,
}

/// Every third item has a label. An item's key is its position, so none can be lost.
#[derive(Clone)]
struct Corpus {
    items: Vec<Stored>,
    setting: Setting,
}

impl Corpus {
    fn of(ids: Ids, lines: &[Line]) -> Self {
        let setting = Setting {
            kind: Kind::Texts,
            corpus_ids: ids.clone(),
            source_ids: ids,
            origin: Origin::Same,
            file_name: "b.ris".into(),
            replace: false,
            has_sessions: true,
            is_reread: false,
        };
        let mut corpus = Self {
            items: Vec::new(),
            setting,
        };
        corpus.ingest(lines, false).unwrap();
        corpus
    }

    fn raw_items(&self, lines: &[Line]) -> Vec<RawItem> {
        let item = |(number, line): (usize, &Line)| RawItem {
            id: if self.setting.source_ids == Ids::RowNumbers {
                number.to_string()
            } else {
                line.id.clone()
            },
            content: Content::Text(line.text.clone()),
            metadata: Metadata::from([("tag".into(), line.tag.clone())]),
        };
        lines.iter().enumerate().map(item).collect()
    }

    fn marks(&self, item: &RawItem, is_detailed: bool) -> Marks {
        let side = Side::new(&self.setting.source_ids, item.metadata.keys());
        let mut marks = Marks::new(Kind::Texts, item.hash(), Some(item.content_hash()));
        if is_detailed {
            Marker::new(Kind::Texts, &side, &side).detail(
                &mut marks,
                &side,
                &item.id,
                item.text(),
                &item.metadata,
            );
        }
        marks
    }

    /// As `gathering` does, with the settled pairs left out.
    fn sides(&self, lines: &[Line], items: &[RawItem]) -> (Vec<Held>, Vec<Row>) {
        let is_read = |item: &RawItem| {
            items
                .iter()
                .zip(lines)
                .any(|(read, line)| read == item && !line.is_garbled)
        };
        let is_in_place =
            |stored: &Stored| stored.standing == Standing::Present && is_read(&stored.item);
        let at_stake: Vec<_> = self
            .items
            .iter()
            .step_by(3)
            .filter(|stored| !is_in_place(stored))
            .map(|stored| stored.item.hash())
            .collect();
        let twins_matter = self.setting.replace && !self.setting.trusts_ids();
        let is_settled = |key: Key| {
            let stored = &self.items[key as usize];
            is_in_place(stored)
                && !(twins_matter
                    && !key.is_multiple_of(3)
                    && at_stake.contains(&stored.item.hash()))
        };
        let held = (0..).zip(&self.items).filter(|(key, _)| !is_settled(*key));
        let held = held.map(|(key, Stored { item, standing })| Held {
            key,
            id: item.id.clone(),
            marks: self.marks(item, *standing == Standing::Present),
            standing: *standing,
            is_labelled: key % 3 == 0,
        });
        let mut rows = Vec::new();
        for (position, (line, item)) in lines.iter().zip(items).enumerate() {
            if line.is_garbled {
                let id = if self.setting.source_ids == Ids::RowNumbers {
                    &item.id
                } else {
                    ""
                };
                rows.push(Row {
                    position,
                    id: id.into(),
                    marks: Err(failure(id, "garbled")),
                });
            } else if !self
                .present()
                .any(|(key, present)| present == item && is_settled(key))
            {
                rows.push(Row {
                    position,
                    id: item.id.clone(),
                    marks: Ok(self.marks(item, true)),
                });
            }
        }
        (held.collect(), rows)
    }

    /// Returns the actions on the rows that were not settled.
    fn ingest(&mut self, lines: &[Line], replace: bool) -> Result<Vec<Action>, Refusal> {
        self.setting.replace = replace;
        let items = self.raw_items(lines);
        let (held, rows) = self.sides(lines, &items);
        let plan = plan(&self.setting, &held, &rows, lines.len() - rows.len())?;
        for &at in &plan.removals {
            self.items[held[at].key as usize].standing = Standing::Departed {
                returns_by_id: self.setting.trusts_ids(),
            };
        }
        for (row, fate) in rows.iter().zip(&plan.fates) {
            let id = fate.id.clone().unwrap_or(row.id.clone());
            let read = Stored {
                item: RawItem {
                    id,
                    ..items[row.position].clone()
                },
                standing: Standing::Present,
            };
            match (
                fate.action,
                fate.item.map(|at| &mut self.items[held[at].key as usize]),
            ) {
                (Action::Add, None) => self.items.push(read),
                (Action::Keep | Action::Fail, Some(stored)) if fate.renames => {
                    stored.item.id = read.item.id
                }
                (Action::Keep | Action::Fail, _) => {}
                (Action::Update, Some(stored)) => {
                    assert_eq!(
                        stored.item.content, read.item.content,
                        "an update embeds nothing"
                    );
                    *stored = read;
                }
                (Action::Change | Action::Return, Some(stored)) => *stored = read,
                other => panic!("{other:?} makes no sense"),
            }
        }
        assert_eq!(
            self.by_id().len(),
            self.present().count(),
            "ids stay distinct"
        );
        Ok(plan.fates.iter().map(|fate| fate.action).collect())
    }

    fn present(&self) -> impl Iterator<Item = (Key, &RawItem)> {
        (0..)
            .zip(&self.items)
            .filter(|(_, stored)| stored.standing == Standing::Present)
            .map(|(key, stored)| (key, &stored.item))
    }

    fn by_id(&self) -> BTreeMap<&str, &RawItem> {
        self.present()
            .map(|(_, item)| (item.id.as_str(), item))
            .collect()
    }

    /// Each item as `id text`, in the order of their keys.
    fn listing(&self) -> Vec<String> {
        self.present()
            .map(|(_, item)| format!("{} {}", item.id, item.text()))
            .collect()
    }
}

/// One thing that people do to a file. `serial` makes new texts and ids unlike all others.
fn edit(lines: &mut Vec<Line>, serial: usize, random: &mut Random) {
    let at = random.random_range(0..lines.len());
    match random.random_range(0..9) {
        0 => lines.insert(at, line(serial, &format!("new {serial}"))),
        1 if lines.len() > 1 => drop(lines.remove(at)),
        2 => lines[at].text = format!("rewritten {serial}"),
        3 => lines[at].tag = format!("tag {serial}"),
        4 => lines[at].is_garbled = true,
        5 => lines.truncate(at + 1),
        6 => lines.shuffle(random),
        7 => lines.push(Line {
            id: serial.to_string(),
            ..lines[at].clone()
        }),
        _ => lines.iter_mut().for_each(|line| line.is_garbled = false),
    }
}

fn check_step(before: &Corpus, after: &Corpus, lines: &[Line]) {
    let are_lasting = after.setting.source_ids.are_lasting();
    for (old, new) in before.items.iter().zip(&after.items) {
        let is_same_item =
            old.item.content == new.item.content || are_lasting && old.item.id == new.item.id;
        assert!(is_same_item, "a label moved from {old:?} to {new:?}");
        if !after.setting.replace && old.standing == Standing::Present {
            assert_eq!(
                (&new.item.id, new.standing),
                (&old.item.id, old.standing),
                "only --replace removes or renames"
            );
        }
    }
    let by_id = after.by_id();
    for (item, _) in after
        .raw_items(lines)
        .iter()
        .zip(lines)
        .filter(|(_, line)| !line.is_garbled)
    {
        if after.setting.source_ids != Ids::InFile || after.setting.replace {
            assert_eq!(by_id.get(item.id.as_str()), Some(&item));
        } else {
            assert!(
                by_id
                    .values()
                    .any(|own| (&own.content, &own.metadata) == (&item.content, &item.metadata))
            );
        }
    }
    assert!(!after.setting.replace || by_id.len() <= lines.len());
}

/// Ingests the first version of the file again, which must bring every label back.
fn check_return(mut corpus: Corpus, original: &[Line], seed: u64) {
    let before = corpus.items.clone();
    corpus
        .ingest(original, true)
        .unwrap_or_else(|refusal| panic!("seed {seed}: {refusal}"));
    for (key, first) in corpus.raw_items(original).iter().enumerate().step_by(3) {
        // A row is the item that it equals, rather than one that it has only its text in common with.
        let equals_first = |stored: &Stored| stored.item.hash() == first.hash();
        let is_another = !equals_first(&before[key]) && before.iter().any(equals_first);
        let has_label = |(key, item): (Key, &RawItem)| key % 3 == 0 && item.text() == first.text();
        assert!(
            is_another || corpus.present().any(has_label),
            "seed {seed}: the label on {first:?} does not count again"
        );
    }
}

#[test]
fn no_run_of_edits_moves_or_loses_a_label() {
    let mut accepted = 0;
    for seed in 0..900 {
        let mut random = random(seed, 0);
        let ids =
            [Ids::RowNumbers, Ids::Column("id".into()), Ids::InFile][seed as usize % 3].clone();
        let original: Vec<_> = (0..12).map(|n| line(n, &format!("text {n}"))).collect();
        let mut corpus = Corpus::of(ids, &original);
        let mut lines = original.clone();
        for round in 1..=5 {
            for step in 0..random.random_range(1..4) {
                edit(&mut lines, 100 * round + step, &mut random);
            }
            let (before, replace) = (corpus.clone(), random.random_bool(0.7));
            if corpus.ingest(&lines, replace).is_ok() {
                accepted += 1;
                check_step(&before, &corpus, &lines);
                let again = corpus
                    .clone()
                    .ingest(&lines, replace)
                    .unwrap_or_else(|refusal| panic!("seed {seed}: {refusal}"));
                assert!(
                    again
                        .iter()
                        .all(|action| matches!(action, Action::Keep | Action::Fail)),
                    "seed {seed}: {again:?}"
                );
            }
        }
        // An item that took a copy's lasting id goes on as that copy, whatever becomes of its text.
        let has_become_a_copy = corpus.setting.source_ids.are_lasting()
            && corpus
                .items
                .iter()
                .zip(&original)
                .any(|(stored, line)| stored.item.id != line.id);
        if !has_become_a_copy {
            check_return(corpus, &original, seed);
        }
    }
    assert!(
        accepted > 3000,
        "most edits must go through, and {accepted} of 4,500 did"
    );
}

#[test]
fn an_unreadable_row_keeps_its_item_even_when_the_rows_above_it_move() {
    let mut file = lines(&["a", "b", "c", "d"]);
    let mut corpus = Corpus::of(Ids::RowNumbers, &file);
    file.remove(0);
    file[1].is_garbled = true;
    corpus.ingest(&file, true).unwrap();
    assert_eq!(corpus.listing(), ["0 b", "1 c", "2 d"]);
}

#[test]
fn nothing_is_removed_while_an_unreadable_row_could_be_any_item() {
    let mut file = lines(&["a", "b", "c"]);
    let mut corpus = Corpus::of(Ids::Column("id".into()), &file);
    file[1].is_garbled = true;
    assert_matches!(corpus.ingest(&file, true), Err(Refusal::UnknownRow { .. }));
    assert_eq!(corpus.ingest(&file, false).unwrap(), [Action::Fail]);
}

#[test]
fn another_files_ids_pair_nothing() {
    for ids in [Ids::InFile, Ids::RowNumbers] {
        let first = if ids == Ids::InFile { 1 } else { 0 };
        let mut corpus = Corpus::of(ids, &lines(&["mulch", "noise"]));
        corpus.setting.origin = Origin::Other;
        corpus.ingest(&lines(&["salt"]), false).unwrap();
        corpus.setting.origin = Origin::Mixed;
        corpus
            .ingest(&lines(&["noise", "salt", "mulch"]), false)
            .unwrap();
        assert_eq!(
            corpus.listing(),
            [
                format!("{first} mulch"),
                format!("{} noise", first + 1),
                format!("b.ris#{first} salt")
            ]
        );
    }
}

#[test]
fn a_paper_keeps_its_label_when_its_abstract_is_mended_but_not_when_its_id_goes_to_another() {
    let mut corpus = Corpus::of(Ids::InFile, &lines(&["Mulch\n\nDraft", "Noise\n\nDocks"]));
    let actions = corpus
        .ingest(&lines(&["Mulch\n\nFinal", "Salt\n\nSteel"]), false)
        .unwrap();
    assert_eq!(actions, [Action::Change, Action::Add]);
    assert_eq!(
        corpus.listing(),
        [
            "1 Mulch\n\nFinal",
            "2 Noise\n\nDocks",
            "b.ris#2 Salt\n\nSteel"
        ]
    );
}

#[test]
fn labels_follow_the_ids_of_a_mended_reader_and_of_no_other() {
    let mended = [line("00001", "a"), line("00002", "b")];
    let mut corpus = Corpus::of(Ids::Column("id".into()), &lines(&["a", "b"]));
    assert_eq!(
        corpus.clone().ingest(&mended, false).unwrap(),
        [Action::Add; 2]
    );
    corpus.setting.is_reread = true;
    corpus.ingest(&mended, false).unwrap();
    assert_eq!(corpus.listing(), ["00001 a", "00002 b"]);
}

#[test]
fn an_item_deleted_by_hand_comes_back_only_with_its_content() {
    let mut corpus = Corpus::of(Ids::Own, &lines(&["a", "b"]));
    for stored in &mut corpus.items {
        stored.standing = Standing::Departed {
            returns_by_id: false,
        };
    }
    assert_eq!(
        corpus.ingest(&lines(&["a", "other"]), false).unwrap(),
        [Action::Return, Action::Add]
    );
}
