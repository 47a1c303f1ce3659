//! A first pass over a file with columns, which finds what each column holds.

use super::cell::{Cell, SHORTEST_UNNAMED_VECTOR};
use super::dates::Forms;
use super::faults::Faults;
use super::numbers::Evidence;
use super::record::Record;
use crate::{Options, Result};
use exnav_item::{COLUMNS, Kind, plain};
use std::collections::HashMap;

/// In the order in which they are joined into one text.
const TEXT_NAMES: [&str; 12] = [
    "title",
    "headline",
    "subject",
    "abstract",
    "summary",
    "text",
    "body",
    "content",
    "description",
    "message",
    "comment",
    "sentence",
];
/// Names that mean text whatever the cells look like.
const SURE_TEXT_NAMES: [&str; 3] = ["text", "title", "abstract"];
const VECTOR_NAMES: [&str; 5] = ["vector", "vectors", "embedding", "embeddings", "emb"];

pub(crate) fn is_known_name(name: &str) -> bool {
    let name = plain(name);
    ["id", "source", "target"]
        .iter()
        .chain(&TEXT_NAMES)
        .chain(&VECTOR_NAMES)
        .any(|known| *known == name)
}

#[derive(Default)]
pub(crate) struct Column {
    pub name: String,
    plain: String,
    pub filled: usize,
    words: usize,
    lists: usize,
    longest_list: usize,
    /// Hashes of some of its values.
    distinct: std::collections::HashSet<u64>,
    pub evidence: Evidence,
    pub dates: Forms,
}

impl Column {
    /// How many of its first cells are looked at for words.
    const SAMPLE: usize = 2000;

    /// Several words a cell, and seldom the same ones: not a category such as "front wheel drive".
    fn is_free_text(&self) -> bool {
        let sampled = self.filled.min(Self::SAMPLE);
        sampled > 0 && self.words >= 4 * sampled && 2 * self.distinct.len() > sampled
    }

    /// Its place in a joined text, if its name is like `title`, `article_title` or `abstract_note`, and its cells agree.
    fn text_rank(&self) -> Option<usize> {
        let ends = [self.plain.split('_').next(), self.plain.rsplit('_').next()];
        let rank = TEXT_NAMES
            .iter()
            .position(|name| ends.contains(&Some(name)))?;
        (self.plain == "text"
            || self.filled > 0
                && (SURE_TEXT_NAMES.contains(&self.plain.as_str()) || self.is_free_text()))
        .then_some(rank)
    }
}

/// What a first pass over the file finds.
#[derive(Default)]
pub(crate) struct Survey {
    pub columns: Vec<Column>,
    /// Every spelling of a column's name.
    pub positions: HashMap<String, usize>,
    pub records: usize,
    pub faults: Faults,
}

fn words(text: &str) -> usize {
    // Scripts without spaces take about two characters a word.
    let unspaced = text
        .chars()
        .filter(|&c| c >= '\u{2e80}' || ('\u{e00}'..'\u{e80}').contains(&c))
        .count();
    text.split_whitespace()
        .filter(|word| word.contains(char::is_alphabetic))
        .count()
        + unspaced / 2
}

impl Survey {
    fn position(&mut self, name: &str) -> Result<usize> {
        if let Some(&position) = self.positions.get(name) {
            return Ok(position);
        }
        let plain = plain(name);
        let position = self
            .columns
            .iter()
            .position(|column| column.plain == plain)
            .unwrap_or(self.columns.len());
        if position == COLUMNS {
            return Err(format!("it has over {COLUMNS} columns").into());
        } else if position == self.columns.len() {
            self.columns.push(Column {
                name: name.trim().into(),
                plain,
                ..Default::default()
            });
        }
        self.positions.insert(name.into(), position);
        Ok(position)
    }

    pub fn see(&mut self, Record { place, cells }: Record) -> Result<()> {
        self.records += 1;
        if let Err(fault) = &cells {
            self.faults
                .note(place, fault, self.records - 1 - self.faults.count)?;
        }
        for (name, cell) in cells.unwrap_or_default() {
            let position = self.position(name)?;
            let column = &mut self.columns[position];
            match (cell.list(), &cell) {
                (Some(values), _) => {
                    (column.lists, column.longest_list) =
                        (column.lists + 1, column.longest_list.max(values.len()))
                }
                (_, Cell::Text(text)) if text.trim().is_empty() => continue,
                (_, Cell::Text(text)) => {
                    if column.filled < Column::SAMPLE {
                        column.words += words(text);
                        column
                            .distinct
                            .insert(xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
                    }
                    column.dates.see(text.trim());
                    column.evidence.see(text.trim(), || place.to_string());
                }
                _ => column.evidence.typed_number(),
            }
            column.filled += 1;
        }
        Ok(())
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.columns
            .iter()
            .position(|column| column.plain == plain(name))
    }

    pub fn chosen(&self, name: &str) -> Result<usize> {
        let names = || {
            self.columns
                .iter()
                .map(|column| &column.name)
                .collect::<Vec<_>>()
        };
        Ok(self
            .named(name)
            .ok_or_else(|| format!("it has no column {name:?}; its columns are {:?}", names()))?)
    }

    fn matching(&self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.columns.len())
            .filter(|&at| test(&self.columns[at]))
            .collect()
    }

    pub fn id_column(&self, options: &Options) -> Result<Option<usize>> {
        let inferred = self
            .named("id")
            .filter(|&at| 2 * self.columns[at].filled >= self.records - self.faults.count);
        match (&options.id_column, &options.remembered_id_column) {
            (Some(name), _) => self.chosen(name).map(Some),
            (None, Some(name)) => Ok(self.named(name).or(inferred)),
            (None, _) => Ok(inferred),
        }
    }

    pub fn vector_column(&self, options: &Options) -> Result<Option<usize>> {
        let is_long = |c: &Column| {
            c.longest_list >= SHORTEST_UNNAMED_VECTOR || VECTOR_NAMES.contains(&c.plain.as_str())
        };
        let forced = options.kind == Some(Kind::Vectors);
        match (
            &options.vector_column,
            &self.matching(|c| 2 * c.lists > c.filled && (forced || is_long(c)))[..],
        ) {
            (Some(name), _) => self.chosen(name).map(Some),
            (None, []) => Ok(None),
            (None, [only]) => Ok(Some(*only)),
            _ => Err("several columns hold vectors; choose one with --vector-column".into()),
        }
    }

    pub fn text_columns(&self, options: &Options) -> Result<Vec<usize>> {
        if !options.text_columns.is_empty() {
            return options
                .text_columns
                .iter()
                .map(|name| self.chosen(name))
                .collect();
        }
        let earlier: Option<Vec<_>> = options
            .remembered_text_columns
            .iter()
            .map(|name| self.named(name))
            .collect();
        if let Some(columns) = earlier.filter(|columns| !columns.is_empty()) {
            return Ok(columns);
        }
        let mut named = self.matching(|column| column.text_rank().is_some());
        named.sort_by_key(|&at| self.columns[at].text_rank());
        let others = self.matching(|column| column.plain != "id" && column.words > 0);
        let free = self.matching(|column| column.plain != "id" && column.is_free_text());
        if let Some(&odd) = free
            .iter()
            .find(|&&at| named.is_empty() && self.columns[at].plain.split('_').count() >= 4)
        {
            let name = &self.columns[odd].name;
            return Err(format!(
                "the header {name:?} reads like a text; add a header, or confirm this one with --text-column"
            )
            .into());
        }
        let forced = if options.kind == Some(Kind::Texts) {
            others
        } else {
            Vec::new()
        };
        Ok([named, free, forced]
            .into_iter()
            .find(|columns| !columns.is_empty())
            .unwrap_or_default())
    }
}
