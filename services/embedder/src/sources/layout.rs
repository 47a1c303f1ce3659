//! Works out what a file with columns holds, and turns its records into items.

use super::numbers::{self, Evidence};
use super::stream::tidy;
use super::{Cell, Content, Entry, Options, RawItem, Record, Records, Result, Sink, Source, counted, graph, plain};
use crate::item::failure;
use exnav_store::{Kind, Metadata};
use std::collections::HashMap;

/// A shorter list of numbers is more likely a position or some tags than an embedding.
const SHORTEST_VECTOR: usize = 2;
pub(super) const SHORTEST_UNNAMED_VECTOR: usize = 8;
const COLUMNS: usize = 2000;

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

pub(super) fn is_known_name(name: &str) -> bool {
    let name = plain(name);
    ["id", "source", "target"].iter().chain(&TEXT_NAMES).chain(&VECTOR_NAMES).any(|known| *known == name)
}

#[derive(Default)]
struct Column {
    name: String,
    plain: String,
    filled: usize,
    words: usize,
    lists: usize,
    longest_list: usize,
    /// Hashes of some of its values.
    distinct: std::collections::HashSet<u64>,
    evidence: Evidence,
}

impl Column {
    /// How many of its first cells are looked at for words.
    const SAMPLE: usize = 2000;

    /// Several words a cell, and seldom the same ones: not a category such as "front wheel drive".
    fn is_free_text(&self) -> bool {
        let sampled = self.filled.min(Self::SAMPLE);
        sampled > 0 && self.words >= 4 * sampled && 2 * self.distinct.len() > sampled
    }

    /// Its place in a joined text, if its name is like `title` or `article_title` and its cells agree.
    fn text_rank(&self) -> Option<usize> {
        let rank =
            TEXT_NAMES.iter().position(|name| self.plain == *name || self.plain.rsplit('_').next() == Some(name))?;
        (self.plain == "text"
            || self.filled > 0 && (SURE_TEXT_NAMES.contains(&self.plain.as_str()) || self.is_free_text()))
        .then_some(rank)
    }
}

/// What a first pass over the file finds.
#[derive(Default)]
struct Survey {
    columns: Vec<Column>,
    /// Every spelling of a column's name.
    positions: HashMap<String, usize>,
    records: usize,
    faults: usize,
    first_fault: Option<String>,
}

fn words(text: &str) -> usize {
    // Scripts without spaces take about two characters a word.
    let unspaced = text.chars().filter(|&c| c >= '\u{2e80}' || ('\u{e00}'..'\u{e80}').contains(&c)).count();
    text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count() + unspaced / 2
}

/// A list in a text cell, as pandas and NumPy write one.
fn list(cell: &Cell) -> Option<Vec<f32>> {
    match cell {
        Cell::List(values) => Some(values.clone()),
        Cell::Text(text) => {
            let values = text
                .trim()
                .strip_prefix('[')?
                .strip_suffix(']')?
                .split([',', ' ', '\n'])
                .filter(|value| !value.is_empty());
            values
                .map(|value| value.parse().ok())
                .collect::<Option<Vec<_>>>()
                .filter(|values| values.len() >= SHORTEST_VECTOR)
        }
        Cell::Number(_) => None,
    }
}

pub(super) fn text(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) | Cell::Number(text) => tidy(text),
        Cell::List(values) => format!("{values:?}"),
    }
}

impl Survey {
    fn position(&mut self, name: &str) -> Result<usize> {
        if let Some(&position) = self.positions.get(name) {
            return Ok(position);
        }
        let plain = plain(name);
        let position = self.columns.iter().position(|column| column.plain == plain).unwrap_or(self.columns.len());
        if position == COLUMNS {
            return Err(format!("it has over {COLUMNS} columns").into());
        } else if position == self.columns.len() {
            self.columns.push(Column { name: name.trim().into(), plain, ..Default::default() });
        }
        self.positions.insert(name.into(), position);
        Ok(position)
    }

    fn see(&mut self, Record { place: (unit, number), cells }: Record) -> Result<()> {
        self.records += 1;
        if let Err(fault) = &cells {
            self.faults += 1;
            self.first_fault.get_or_insert_with(|| format!("{unit} {number}: {fault}"));
        }
        for (name, cell) in cells.unwrap_or_default() {
            let position = self.position(name)?;
            let column = &mut self.columns[position];
            match (list(&cell), &cell) {
                (Some(values), _) => {
                    (column.lists, column.longest_list) = (column.lists + 1, column.longest_list.max(values.len()))
                }
                (_, Cell::Text(text)) if text.trim().is_empty() => continue,
                (_, Cell::Text(text)) => {
                    if column.filled < Column::SAMPLE {
                        column.words += words(text);
                        column.distinct.insert(xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
                    }
                    column.evidence.see(text.trim(), || format!("{unit} {number}"));
                }
                _ => column.evidence.typed_number(),
            }
            column.filled += 1;
        }
        Ok(())
    }

    fn named(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.plain == plain(name))
    }

    fn chosen(&self, name: &str) -> Result<usize> {
        let names = || self.columns.iter().map(|column| &column.name).collect::<Vec<_>>();
        Ok(self.named(name).ok_or_else(|| format!("it has no column {name:?}; its columns are {:?}", names()))?)
    }

    fn matching(&self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&at| test(&self.columns[at])).collect()
    }

    fn vector_column(&self, options: &Options) -> Result<Option<usize>> {
        let is_long =
            |c: &Column| c.longest_list >= SHORTEST_UNNAMED_VECTOR || VECTOR_NAMES.contains(&c.plain.as_str());
        let forced = options.kind == Some(Kind::Vectors);
        match (&options.vector_column, &self.matching(|c| 2 * c.lists > c.filled && (forced || is_long(c)))[..]) {
            (Some(name), _) => self.chosen(name).map(Some),
            (None, []) => Ok(None),
            (None, [only]) => Ok(Some(*only)),
            _ => Err("several columns hold vectors; choose one with --vector-column".into()),
        }
    }

    fn text_columns(&self, options: &Options) -> Result<Vec<usize>> {
        if !options.text_columns.is_empty() {
            return options.text_columns.iter().map(|name| self.chosen(name)).collect();
        }
        let mut named = self.matching(|column| column.text_rank().is_some());
        named.sort_by_key(|&at| self.columns[at].text_rank());
        let others = self.matching(|column| column.plain != "id" && column.words > 0);
        let free = self.matching(|column| column.plain != "id" && column.is_free_text());
        if let Some(&odd) = free.iter().find(|&&at| named.is_empty() && self.columns[at].plain.split('_').count() >= 4)
        {
            let name = &self.columns[odd].name;
            return Err(format!(
                "the header {name:?} reads like a text; add a header, or confirm this one with --text-column"
            )
            .into());
        }
        let forced = if options.kind == Some(Kind::Texts) { others } else { Vec::new() };
        Ok([named, free, forced].into_iter().find(|columns| !columns.is_empty()).unwrap_or_default())
    }
}

/// How each record becomes an item.
struct Layout {
    survey: Survey,
    kind: Kind,
    id: Option<usize>,
    /// The columns of the text, or the one of vectors.
    content: Vec<usize>,
    /// For a table, each numeric column's decimal mark.
    marks: Vec<Option<char>>,
}

pub(super) fn open(records: Records, options: &Options) -> Result<Source> {
    let mut survey = Survey::default();
    let remark = records(&mut |record| survey.see(record))?;
    if survey.columns.is_empty() {
        return Err(survey.first_fault.unwrap_or_else(|| "it holds no items".into()).into());
    }
    let implied = [(options.vector_column.is_some(), Kind::Vectors), (!options.text_columns.is_empty(), Kind::Texts)];
    let wanted = options.kind.or(implied.into_iter().find_map(|(given, kind)| given.then_some(kind)));
    let may_be = |kind| wanted.is_none_or(|wanted| wanted == kind);
    let (kind, content) = if may_be(Kind::Vectors)
        && let Some(column) = survey.vector_column(options)?
    {
        (Kind::Vectors, vec![column])
    } else if may_be(Kind::Graph)
        && let Some(ends) = graph_columns(&survey, wanted.is_some())
    {
        return graph::open_columns(
            &records,
            |name| ends.iter().position(|end| *end == survey.positions.get(name).copied()),
            options,
        );
    } else if may_be(Kind::Texts)
        && let columns @ [_, ..] = &survey.text_columns(options)?[..]
    {
        (Kind::Texts, columns.to_vec())
    } else if may_be(Kind::Table) {
        (Kind::Table, Vec::new())
    } else {
        return Err(format!("no column suits the kind {}", wanted.unwrap_or_default()).into());
    };
    let inferred_id = survey.named("id").filter(|&at| 2 * survey.columns[at].filled >= survey.records - survey.faults);
    let id = options.id_column.as_deref().map(|name| survey.chosen(name)).transpose()?.or(inferred_id);
    let (mut marks, no_evidence) = (Vec::new(), Evidence::default());
    if kind == Kind::Table {
        let columns = survey.columns.iter().enumerate();
        let evidence: Vec<_> =
            columns.map(|(at, c)| (c.name.as_str(), if Some(at) == id { &no_evidence } else { &c.evidence })).collect();
        marks = numbers::marks(&evidence, options.decimal_mark)?;
    }
    Ok(Layout { survey, kind, id, content, marks }.into_source(records, &remark))
}

/// The columns of sources, targets and weights.
fn graph_columns(survey: &Survey, forced: bool) -> Option<[Option<usize>; 3]> {
    let ends = survey
        .named("source")
        .zip(survey.named("target"))
        .or((forced && survey.columns.len() >= 2).then_some((0, 1)))?;
    Some([Some(ends.0), Some(ends.1), survey.named("weight")])
}

impl Layout {
    fn is_metadata(&self, at: usize) -> bool {
        Some(at) != self.id && !self.content.contains(&at) && self.survey.columns[at].filled > 0
    }

    fn into_source(self, records: Records, remark: &str) -> Source {
        let name = |at: usize| self.survey.columns[at].name.clone();
        let columns: Vec<_> = (0..self.survey.columns.len()).filter(|&at| self.is_metadata(at)).map(name).collect();
        let (kind, count, numbered) = (self.kind, self.survey.records, self.id.is_none());
        let content = self.content.iter().map(|&at| format!("{:?}", name(at))).collect::<Vec<_>>().join(" and ");
        let numeric = self.marks.iter().flatten().count();
        let what = match kind {
            Kind::Table => format!(
                "a table of {}, with {} and {} of categories",
                counted(count, "row"),
                counted(numeric, "numeric column"),
                columns.len() - numeric
            ),
            Kind::Vectors => format!("{} from {content}", counted(count, "vector")),
            _ => format!("{} from {content}", counted(count, "text")),
        };
        let ids = self.id.map_or("ids are row numbers".into(), |at| format!("ids from {:?}", name(at)));
        let summary = [&what, &ids, remark].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ");
        let reader = Box::new(move |sink: Sink| {
            let mut numbers = 0..;
            records(&mut |record| sink(self.entry(numbers.next().unwrap_or(0), record))).map(drop)
        });
        Source { kind, columns, count, numbered, summary, reader }
    }

    fn entry(&self, number: usize, Record { place: (unit, line), cells }: Record) -> Entry {
        let mut id = if self.id.is_none() { number.to_string() } else { String::new() };
        let fail = |id: &str, reason: &str| failure(id, format!("{unit} {line}: {reason}"));
        let (mut parts, mut metadata): (Vec<_>, _) = (self.content.iter().map(|_| None).collect(), Metadata::new());
        let cells = cells.map_err(|fault| fail(&id, &fault))?;
        let is_total =
            |(_, cell): &(&str, Cell)| ["total", "totals", "grand_total"].contains(&plain(&text(cell)).as_str());
        let is_footer =
            self.kind == Kind::Table && number + 1 == self.survey.records && cells.first().is_some_and(is_total);
        for (name, cell) in cells {
            let at = *self.survey.positions.get(name).ok_or_else(|| fail(&id, "the file changed while it was read"))?;
            if Some(at) == self.id {
                id = text(&cell);
            }
            if let Some(part) = self.content.iter().position(|&column| column == at) {
                parts[part] = Some(cell);
            } else if self.is_metadata(at)
                && let value = self.value(at, &cell)
                && !value.is_empty()
            {
                metadata.insert(self.survey.columns[at].name.clone(), value);
            }
        }
        let mut parts = parts.iter().flatten();
        let content = match self.kind {
            _ if is_footer => Err("the last row holds totals, so it is left out".into()),
            _ if id.is_empty() => Err("the id is empty".into()),
            Kind::Vectors => parts.find_map(list).ok_or("it has no vector".into()).and_then(Content::vector),
            Kind::Texts => {
                Ok(Content::Text(parts.map(text).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")))
            }
            _ => Ok(Content::Cells),
        };
        let content = content
            .and_then(|content| content.check(self.kind).map(|()| content))
            .map_err(|reason| fail(&id, &reason))?;
        Ok(RawItem { id, content, metadata })
    }

    /// A table's numbers are stored in plain notation.
    fn value(&self, at: usize, cell: &Cell) -> String {
        match (cell, self.marks.get(at)) {
            (Cell::Text(text), Some(&Some(mark))) => numbers::read(text.trim(), mark).unwrap_or_default(),
            _ => text(cell),
        }
    }
}
