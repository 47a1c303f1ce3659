//! Which columns an export has, and what goes into each.

use super::writer::{Cells, Column, Type};
use exnav_index::Key;
use exnav_item::Kind;
use exnav_learn::{Standing, Verdict};
use exnav_store::{Item, Profile};
use std::borrow::Cow;
use std::collections::HashMap;

/// What an export may have before the metadata.
pub const OWN_COLUMNS: [&str; 10] = [
    "id",
    "probability",
    "verdict",
    "author",
    "failed_groups",
    "text",
    "copy_of",
    "item_removed",
    "sent_by_token",
    "session_strategy",
];
/// From here on in that list, a column is there only if some line needs it, but no metadata ever takes its name.
const FIRST_OCCASIONAL: usize = 6;

/// What the session says of an item.
#[derive(Clone, Default)]
pub(crate) struct Judgement {
    pub key: Key,
    /// Missing for a skipped item that the model cannot see.
    pub probability: Option<f32>,
    pub verdict: Option<Verdict>,
    pub author: String,
    /// The token's name, where that is not the author's.
    pub token: String,
    pub failed_groups: u32,
    /// The item that was answered in this one's stead.
    pub copy_of: Option<Key>,
}

impl Judgement {
    pub fn of(standing: Standing) -> Self {
        let label = standing.label;
        Self {
            key: standing.key,
            probability: label.verdict.relevant().map(f32::from),
            verdict: Some(label.verdict),
            author: label.author.clone(),
            token: if label.token == label.author {
                String::new()
            } else {
                label.token.clone()
            },
            failed_groups: label.failed_groups,
            copy_of: standing.copy_of(),
        }
    }
}

/// One line of an export.
pub(crate) struct Line<'a> {
    pub judgement: &'a Judgement,
    /// Missing if it has left the corpus.
    pub item: Option<Item>,
}

pub(crate) struct Layout {
    pub profile: Profile,
    /// The types of the metadata that is not text.
    pub types: HashMap<String, Type>,
    pub group_names: Vec<String>,
    /// The session's strategy, if it is to be named.
    pub strategy: Option<String>,
    /// The ids of the items that lines refer to or have lost.
    pub ids: HashMap<Key, String>,
    pub has_copies: bool,
    pub has_removed_items: bool,
    pub has_tokens: bool,
}

impl Layout {
    fn own_columns(&self) -> impl Iterator<Item = &'static str> {
        OWN_COLUMNS.into_iter().filter(|&name| match name {
            "failed_groups" => !self.group_names.is_empty(),
            "text" => self.profile.kind == Kind::Texts,
            "copy_of" => self.has_copies,
            "item_removed" => self.has_removed_items,
            "sent_by_token" => self.has_tokens,
            "session_strategy" => self.strategy.is_some(),
            _ => true,
        })
    }

    pub fn columns(&self) -> Vec<Column> {
        let own = |name: &str| Column {
            header: name.into(),
            holds: if name == "probability" {
                Type::Probability
            } else {
                Type::Text
            },
        };
        let mut columns: Vec<_> = self.own_columns().map(own).collect();
        for name in &self.profile.columns {
            let is_taken = |header: &str| {
                let headers = columns.iter().map(|column| column.header.as_str());
                headers
                    .chain(OWN_COLUMNS[FIRST_OCCASIONAL..].iter().copied())
                    .any(|other| other.eq_ignore_ascii_case(header))
            };
            let mut header = name.clone();
            while is_taken(&header) {
                header.insert_str(0, "metadata.");
            }
            let holds = self.types.get(name).copied().unwrap_or(Type::Text);
            columns.push(Column { header, holds });
        }
        columns
    }

    pub fn cells<'a>(&'a self, line: &'a Line) -> Cells<'a> {
        let metadata = |name| {
            let value = line.item.as_ref().and_then(|item| item.metadata.get(name));
            value.map_or_default(Cow::from)
        };
        let own = self.own_columns().map(|name| self.own_cell(name, line));
        own.chain(self.profile.columns.iter().map(metadata))
            .collect()
    }

    fn own_cell<'a>(&'a self, name: &str, Line { judgement, item }: &'a Line) -> Cow<'a, str> {
        let id_of = |key: Key| self.ids.get(&key).map_or_default(Cow::from);
        match name {
            "id" => item
                .as_ref()
                .map_or_else(|| id_of(judgement.key), |item| Cow::from(&item.id)),
            "probability" => judgement
                .probability
                .map_or_default(|value| value.to_string().into()),
            "verdict" => judgement.verdict.map_or_default(Verdict::name).into(),
            "author" => Cow::from(&judgement.author),
            "failed_groups" => crate::log::named_groups(&self.group_names, judgement.failed_groups)
                .join(";")
                .into(),
            "text" => item.as_ref().map_or_default(|item| Cow::from(&item.text)),
            "copy_of" => judgement.copy_of.map_or_default(id_of),
            "item_removed" => if item.is_none() { "true" } else { "" }.into(),
            "sent_by_token" => Cow::from(&judgement.token),
            "session_strategy" => self.strategy.as_ref().map_or_default(Cow::from),
            _ => unreachable!("{name} is not one of the export's own columns"),
        }
    }
}
