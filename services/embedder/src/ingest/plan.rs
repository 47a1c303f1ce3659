//! Decides what an ingest means. This is pure: everything after it only carries the plan out.
//!
//! - A label never moves to other content: an item and a row pair up only by a lasting id or by what they hold.
//! - No label is erased: a removed item is remembered, and returns under its old key.
//! - A row that cannot be read is unknown, not absent.
//! - An id that counts only within one file, such as a row number, pairs nothing across files.

use super::marks::{Mark, Marks};
use super::pairing::Pairing;
use super::refusal::Refusal;
use super::sides::{Held, Origin, Row, Setting};
use exnav_item::{Ids, Kind};
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Keep,
    /// Only the metadata differs, so nothing is embedded.
    Update,
    Change,
    Add,
    /// A departed item comes back.
    Return,
    Fail,
}

/// What becomes of one row.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fate {
    pub action: Action,
    /// The position of its item among those held.
    pub item: Option<usize>,
    /// Its id in the corpus, where that is not its id in the source.
    pub id: Option<String>,
    /// Whether its item takes the row's id in place of its own.
    pub renames: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct Plan {
    /// One for each row.
    pub fates: Vec<Fate>,
    /// Positions among the held items.
    pub removals: Vec<usize>,
    /// Whether the corpus will hold nothing but this source's rows, under their own ids.
    pub mirrors_source: bool,
}

/// How a row's id and its item's are reconciled.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// The source is the corpus's own, so its ids rule.
    BySource,
    /// The source is one of several. Items keep their ids, and new ones get ids that are free.
    ByCorpus { may_alter: bool },
}

/// The refusals that need no look at any item, for a corpus that has had some.
pub(super) fn check(setting: &Setting) -> Result<(), Refusal> {
    if setting.changes_ids() && !setting.replace {
        return Err(Refusal::OtherIds {
            corpus: setting.corpus_ids.clone(),
            source: setting.source_ids.clone(),
        });
    }
    Ok(())
}

/// `settled` counts the rows that equal the item with their id. Those pairs may be left out of `held` and `rows`.
pub(super) fn plan(
    setting: &Setting,
    held: &[Held],
    rows: &[Row],
    settled: usize,
) -> Result<Plan, Refusal> {
    let planner = Planner {
        setting,
        held,
        rows,
        settled,
    };
    let mut pairing = Pairing::new(held, rows);
    if setting.trusts_ids() {
        pairing.by_id();
    }
    if setting.replace {
        planner.replace(pairing)
    } else if setting.trusts_ids() {
        Ok(planner.fates(&planner.follow_mended_ids(pairing), Naming::BySource))
    } else {
        planner.merge(pairing)
    }
}

struct Planner<'a> {
    setting: &'a Setting,
    held: &'a [Held],
    rows: &'a [Row],
    settled: usize,
}

impl<'a> Planner<'a> {
    fn items_in_corpus(&self) -> usize {
        self.settled + self.held.iter().filter(|item| item.is_present()).count()
    }

    /// The corpus becomes the source: items take their rows' ids, and those with no row go.
    fn replace(&self, mut pairing: Pairing) -> Result<Plan, Refusal> {
        // A node is nothing but its name.
        if self.setting.kind != Kind::Graph {
            pairing.by_marks(Mark::ALL);
        }
        let unknown_row = self.account_for_unreadable_rows(&mut pairing);
        let removals: Vec<_> = pairing.lacking().collect();
        if let Some(Err(failure)) = unknown_row
            .filter(|_| !removals.is_empty())
            .map(|at| &self.rows[at].marks)
        {
            return Err(Refusal::UnknownRow {
                reason: failure.reason.clone(),
            });
        }
        let paired = self.settled + pairing.paired();
        let items = self.items_in_corpus();
        let is_unrelated =
            !self.setting.trusts_ids() && 2 * paired < items.min(self.settled + self.rows.len());
        if is_unrelated && removals.iter().any(|&item| self.held[item].is_labelled) {
            return Err(Refusal::Unrelated { paired, items });
        }
        Ok(Plan {
            removals,
            mirrors_source: true,
            ..self.fates(&pairing, Naming::BySource)
        })
    }

    /// Returns the first unreadable row that could be any item.
    fn account_for_unreadable_rows(&self, pairing: &mut Pairing) -> Option<usize> {
        let setting = self.setting;
        if setting.source_ids == Ids::RowNumbers && setting.corpus_ids == Ids::RowNumbers {
            return pairing.by_place();
        }
        self.rows.iter().position(|row| {
            let is_told_by_id = setting.trusts_ids() && !row.id.is_empty();
            row.marks.as_ref().is_err_and(|failure| !failure.is_blank) && !is_told_by_id
        })
    }

    /// A mended reader may give the same file's items other ids. That shows as most of its new rows being old items.
    fn follow_mended_ids(&self, by_id: Pairing<'a>) -> Pairing<'a> {
        if !self.setting.is_reread || !self.setting.source_ids.are_lasting() {
            return by_id;
        }
        let mut by_content = by_id.clone();
        by_content.by_marks(Mark::ALL);
        if 2 * by_content.new_rows().count() < by_id.new_rows().count() {
            by_content
        } else {
            by_id
        }
    }

    /// For ids that count only within their file, when nothing is to be removed.
    fn merge(&self, mut pairing: Pairing) -> Result<Plan, Refusal> {
        let setting = self.setting;
        // In another file, a row that is merely like an item is another item.
        let is_same_file = setting.origin == Origin::Same;
        pairing.by_marks(
            Mark::ALL
                .into_iter()
                .filter(|mark| is_same_file || mark.is_sure()),
        );

        let has_most_items = 2 * (self.settled + pairing.paired_present()) > self.items_in_corpus();
        let is_new_version = is_same_file || setting.origin == Origin::Other && has_most_items;
        if setting.source_ids != Ids::RowNumbers || !is_new_version {
            return Ok(self.fates(
                &pairing,
                Naming::ByCorpus {
                    may_alter: is_same_file,
                },
            ));
        }
        match self.first_misplaced_row(&pairing) {
            Some(row) => Err(Refusal::RowsMoved { id: row.id.clone() }),
            None => Ok(self.fates(&pairing, Naming::BySource)),
        }
    }

    /// The first row whose id is another item's, or whose item has another id.
    fn first_misplaced_row(&self, pairing: &Pairing) -> Option<&Row> {
        let taken: HashSet<_> = pairing
            .lacking()
            .map(|item| self.held[item].id.as_str())
            .collect();
        let is_misplaced = |(at, row): &(usize, &Row)| {
            let item = pairing
                .item_of(*at)
                .map(|item| &self.held[item])
                .filter(|item| item.is_present());
            // A mended reader may number the same rows differently.
            let has_moved = item.is_some_and(|item| item.id != row.id) && !self.setting.is_reread;
            row.marks.is_ok() && (has_moved || taken.contains(row.id.as_str()))
        };
        self.rows
            .iter()
            .enumerate()
            .find(is_misplaced)
            .map(|(_, row)| row)
    }

    fn fates(&self, pairing: &Pairing, naming: Naming) -> Plan {
        let mut fates: Vec<_> = self
            .rows
            .iter()
            .enumerate()
            .map(|(at, row)| self.fate(row, pairing.item_of(at), naming))
            .collect();
        if naming != Naming::BySource {
            self.give_free_ids(&mut fates);
        }
        let mirrors_source =
            pairing.lacking().next().is_none() && fates.iter().all(|fate| fate.id.is_none());
        Plan {
            fates,
            removals: Vec::new(),
            mirrors_source,
        }
    }

    fn fate(&self, row: &Row, partner: Option<usize>, naming: Naming) -> Fate {
        let item = partner.map(|item| &self.held[item]);
        let action = match (&row.marks, item) {
            (Err(_), _) => Action::Fail,
            (Ok(_), None) => Action::Add,
            (Ok(_), Some(item)) if !item.is_present() => Action::Return,
            (Ok(_), Some(_)) if naming == (Naming::ByCorpus { may_alter: false }) => Action::Keep,
            (Ok(marks), Some(item)) => difference(&item.marks, marks),
        };
        let other_id = item
            .filter(|item| item.is_present() && item.id != row.id)
            .map(|item| item.id.clone());
        match naming {
            Naming::BySource => Fate {
                action,
                item: partner,
                renames: other_id.is_some(),
                id: None,
            },
            Naming::ByCorpus { .. } => Fate {
                action,
                item: partner,
                renames: false,
                id: other_id,
            },
        }
    }

    /// New items keep their own ids if all of those are free, and are otherwise named like `second.ris#1`.
    fn give_free_ids(&self, fates: &mut [Fate]) {
        let present = self.held.iter().filter(|item| item.is_present());
        let mut taken: HashSet<String> = present.map(|item| item.id.clone()).collect();
        let mut arrivals: Vec<_> = fates.iter_mut().zip(self.rows).collect();
        arrivals.retain(|(fate, _)| matches!(fate.action, Action::Add | Action::Return));
        // A lasting id that is free now may be given to another item later.
        let must_leave_free =
            self.setting.corpus_ids.are_lasting() && self.setting.origin != Origin::Same;
        if !must_leave_free && arrivals.iter().all(|(_, row)| !taken.contains(&row.id)) {
            return;
        }
        for (fate, row) in arrivals {
            let name = format!("{}#{}", self.setting.file_name, row.id);
            let numbered = (2..).map(|count| format!("{name}~{count}"));
            fate.id = [name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|id| taken.insert(id.clone()));
        }
    }
}

fn difference(item: &Marks, row: &Marks) -> Action {
    if item.whole == row.whole {
        Action::Keep
    } else if row.content.is_some() && item.content == row.content {
        Action::Update
    } else {
        Action::Change
    }
}

#[cfg(test)]
mod tests;
