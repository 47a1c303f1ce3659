//! Works out what a file with columns holds, and turns its records into items.

use super::cell::Cell;
use super::numbers::{self, Evidence};
use super::record::{Record, Records};
use super::survey::Survey;
use super::{dates, edges};
use crate::source::from_the_start;
use crate::{Options, Result, Source, counted};
use exnav_item::{Content, Entry, Failure, Ids, Kind, Metadata, RawItem, failure, plain};

/// How each record becomes an item.
struct Layout {
    survey: Survey,
    kind: Kind,
    id: Option<usize>,
    verbatim_ids: bool,
    /// The columns of the text, or the one of vectors.
    content: Vec<usize>,
    /// For a table, each numeric column's decimal mark.
    marks: Vec<Option<char>>,
}

pub(crate) fn open(records: Records, options: &Options) -> Result<Source> {
    let mut survey = Survey::default();
    let remark = records(&mut |record| survey.see(record))?;
    if survey.columns.is_empty() {
        return Err(survey
            .faults
            .first
            .unwrap_or_else(|| "it holds no items".into())
            .into());
    }
    let implied = [
        (options.vector_column.is_some(), Kind::Vectors),
        (!options.text_columns.is_empty(), Kind::Texts),
    ];
    let wanted = options.kind.or(implied
        .into_iter()
        .find_map(|(given, kind)| given.then_some(kind)));
    let may_be = |kind| wanted.is_none_or(|wanted| wanted == kind);
    let (kind, content) = if may_be(Kind::Vectors)
        && let Some(column) = survey.vector_column(options)?
    {
        (Kind::Vectors, vec![column])
    } else if may_be(Kind::Graph)
        && let Some(ends) = graph_columns(&survey, wanted.is_some())
    {
        return edges::open_columns(
            &records,
            |name| {
                ends.iter()
                    .position(|end| *end == survey.positions.get(name).copied())
            },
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
    let id = survey.id_column(options)?;
    let (mut marks, no_evidence) = (Vec::new(), Evidence::default());
    if kind == Kind::Table {
        let columns = survey.columns.iter().enumerate();
        let evidence: Vec<_> = columns
            .map(|(at, c)| {
                (
                    c.name.as_str(),
                    if Some(at) == id {
                        &no_evidence
                    } else {
                        &c.evidence
                    },
                )
            })
            .collect();
        marks = numbers::marks(&evidence, options.decimal_mark)?;
    }
    Ok(Layout {
        survey,
        kind,
        id,
        verbatim_ids: options.verbatim_ids,
        content,
        marks,
    }
    .into_source(records, &remark))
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

    fn date_form(&self, at: usize) -> Option<&'static str> {
        self.survey.columns[at]
            .dates
            .settled()
            .filter(|_| self.kind == Kind::Table)
    }

    fn into_source(self, records: Records, remark: &str) -> Source {
        let name = |at: usize| self.survey.columns[at].name.clone();
        let columns: Vec<_> = (0..self.survey.columns.len())
            .filter(|&at| self.is_metadata(at))
            .map(name)
            .collect();
        let kind = self.kind;
        let count = self.survey.records;
        let content = self
            .content
            .iter()
            .map(|&at| format!("{:?}", name(at)))
            .collect::<Vec<_>>()
            .join(" and ");
        let numeric = self.marks.iter().flatten().count();
        let what = match kind {
            Kind::Table => format!(
                "a table of {}, with {} and {} of categories or dates",
                counted(count, "row"),
                counted(numeric, "numeric column"),
                columns.len() - numeric
            ),
            Kind::Vectors => format!("{} from {content}", counted(count, "vector")),
            _ => format!("{} from {content}", counted(count, "text")),
        };
        let origin = self.id.map_or("ids are row numbers".into(), |at| {
            format!("ids from {:?}", name(at))
        });
        let ids = self.id.map_or(Ids::RowNumbers, |at| Ids::Column(name(at)));
        let unclear = self
            .survey
            .columns
            .iter()
            .filter(|column| kind == Kind::Table && column.dates.is_ambiguous());
        let unclear = unclear.map(|column| {
            format!(
                "{:?} is read as categories, as its days and months could be either; write them like 2024-01-31",
                column.name
            )
        });
        let parts = [what, origin, remark.into()].into_iter().chain(unclear);
        let summary = parts
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("; ");
        let reader = from_the_start(move |sink| {
            let mut numbers = 0..;
            records(&mut |record| sink(self.entry(numbers.next().unwrap_or(0), record))).map(drop)
        });
        Source {
            kind,
            columns,
            count,
            ids,
            summary,
            reader,
        }
    }

    fn entry(&self, number: usize, Record { place, cells }: Record) -> Entry {
        let mut id = if self.id.is_none() {
            number.to_string()
        } else {
            String::new()
        };
        let fail = |id: &str, reason: &str| failure(id, format!("{place}: {reason}"));
        let mut parts: Vec<_> = self.content.iter().map(|_| None).collect();
        let mut metadata = Metadata::new();
        let cells = cells.map_err(|fault| fail(&id, &fault))?;
        let is_total = |(_, cell): &(&str, Cell)| {
            ["total", "totals", "grand_total"].contains(&plain(&cell.text()).as_str())
        };
        let is_footer = self.kind == Kind::Table
            && number + 1 == self.survey.records
            && cells.first().is_some_and(is_total);
        for (name, cell) in cells {
            let at = *self
                .survey
                .positions
                .get(name)
                .ok_or_else(|| fail(&id, "the file changed while it was read"))?;
            if Some(at) == self.id {
                id = match &cell {
                    Cell::Text(text) if self.verbatim_ids => text.clone(),
                    _ => cell.text(),
                };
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
            Kind::Vectors => parts
                .find_map(Cell::list)
                .ok_or("it has no vector".into())
                .and_then(Content::vector),
            Kind::Texts => Ok(Content::Text(
                parts
                    .map(Cell::text)
                    .filter(|part| !part.is_empty())
                    .collect::<Vec<_>>()
                    .join("\n\n"),
            )),
            _ => Ok(Content::Cells),
        };
        let is_blank = is_footer || matches!(&content, Ok(Content::Text(text)) if text.is_empty());
        let content = content
            .and_then(|content| content.check(self.kind).map(|()| content))
            .map_err(|reason| Failure {
                is_blank,
                ..fail(&id, &reason)
            })?;
        Ok(RawItem {
            id,
            content,
            metadata,
        })
    }

    /// A table's numbers and dates are stored in plain notation.
    fn value(&self, at: usize, cell: &Cell) -> String {
        match (cell, self.marks.get(at)) {
            (Cell::Text(text), Some(&Some(mark))) => {
                numbers::read(text.trim(), mark).unwrap_or_default()
            }
            (Cell::Text(text), _) if let Some(form) = self.date_form(at) => {
                dates::read(text.trim(), form).unwrap_or_default()
            }
            _ => cell.text(),
        }
    }
}
