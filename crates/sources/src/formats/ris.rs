//! RIS, as reference managers and literature databases export it.

use crate::columns::{self, Cell, Place, Record, Records, Visit};
use crate::format::{Format, PLAIN_TEXT};
use crate::stream::File;
use crate::{Options, Result, Source};
use exnav_item::Ids;
use std::collections::HashSet;

const ID: &str = "id";

/// Each column with the tags that fill it. Other tags keep their own names.
const COLUMNS: [(&str, &[&str]); 10] = [
    (ID, &["ID"]),
    ("type", &["TY"]),
    ("title", &["TI", "T1"]),
    ("abstract", &["AB", "N2"]),
    ("authors", &["AU", "A1"]),
    ("year", &["PY", "Y1"]),
    ("journal", &["JO", "JF", "T2"]),
    ("keywords", &["KW"]),
    ("doi", &["DO"]),
    ("url", &["UR"]),
];

pub(super) struct Ris;

impl Format for Ris {
    fn extensions(&self) -> &'static [&'static str] {
        &["ris"]
    }

    fn claims(&self, file: &File, _options: &Options) -> Result<bool> {
        Ok(
            file.has_extension(self.extensions())
                || file.has_extension(PLAIN_TEXT) && is_ris(file)?,
        )
    }

    fn open(&self, file: File, options: &Options) -> Result<Source> {
        let as_written = records(file);
        let records = if most_have_ids(&as_written)? {
            with_distinct_ids(as_written)
        } else {
            as_written
        };
        let mut source = columns::open(records, options)?;
        // `ID` is optional, and counts only within one library.
        if !matches!(&source.ids, Ids::Column(name) if name != ID) {
            source.ids = Ids::InFile;
        }
        Ok(source)
    }
}

/// Splits `TI  - A title` into its tag and value.
fn tagged(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.split_at_checked(2)?;
    let is_tag = tag.starts_with(|c: char| c.is_ascii_uppercase())
        && tag.ends_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit());
    is_tag.then_some((
        tag,
        rest.strip_prefix(' ')?
            .trim_start()
            .strip_prefix('-')?
            .trim(),
    ))
}

fn is_ris(file: &File) -> Result<bool> {
    let head = file.head()?;
    Ok(head
        .lines()
        .take(10)
        .filter_map(tagged)
        .any(|(tag, _)| tag == "TY")
        && head.contains("\nER "))
}

fn id_of(record: &Record) -> Option<String> {
    let (_, cell) = record
        .cells
        .iter()
        .flatten()
        .find(|(name, _)| *name == ID)?;
    Some(cell.text()).filter(|id| !id.is_empty())
}

fn most_have_ids(records: &Records) -> Result<bool> {
    let (mut all, mut with_id) = (0, 0);
    records(&mut |record| {
        all += 1;
        with_id += usize::from(id_of(&record).is_some());
        Ok(())
    })?;
    Ok(2 * with_id >= all)
}

/// Files joined from several libraries repeat ids. The second `7` becomes `7~2`, and the fifth record `~5` if it has none.
fn with_distinct_ids(records: Records) -> Records {
    Box::new(move |visit: Visit| {
        let mut taken = HashSet::new();
        records(&mut |mut record| {
            let given = id_of(&record);
            let mut id = given
                .clone()
                .unwrap_or_else(|| format!("~{}", taken.len() + 1));
            let mut count = 1;
            while !taken.insert(id.clone()) {
                // Counting on from the number of records keeps many repeats of one id from taking quadratic time.
                count = if count == 1 {
                    2
                } else {
                    count.max(taken.len()) + 1
                };
                id = format!("{}~{count}", given.as_deref().unwrap_or_default());
            }
            if let Ok(cells) = &mut record.cells {
                cells.retain(|(name, _)| *name != ID);
                cells.push((ID, Cell::Text(id)));
            }
            visit(record)
        })
    })
}

fn records(file: File) -> Records {
    Box::new(move |visit: Visit| {
        let mut fields = Vec::<(String, String)>::new();
        let mut start = 0;
        let mut last = None;
        let mut emit = |fields: &mut Vec<(String, String)>, start| {
            let cells: Vec<_> = fields
                .iter()
                .map(|(name, value)| (name.as_str(), Cell::Text(value.clone())))
                .collect();
            let outcome = if cells.is_empty() {
                Ok(())
            } else {
                visit(Record {
                    place: Place {
                        unit: "line",
                        number: start,
                    },
                    cells: Ok(cells),
                })
            };
            fields.clear();
            outcome
        };
        file.head()?;
        file.lines(|number, line| {
            let Some((tag, value)) = tagged(line) else {
                last.into_iter()
                    .for_each(|at: usize| fields[at].1.extend([" ", line.trim()]));
                return Ok(());
            };
            if tag == "TY" || tag == "ER" {
                emit(&mut fields, start)?;
                (start, last) = (number, None);
            }
            if tag != "ER" {
                let name = COLUMNS
                    .iter()
                    .find(|(_, tags)| tags.contains(&tag))
                    .map_or(tag, |(name, _)| name);
                let at = fields
                    .iter()
                    .position(|(other, _)| other == name)
                    .unwrap_or(fields.len());
                match fields.get_mut(at) {
                    None => fields.push((name.into(), value.into())),
                    Some((_, earlier)) if earlier != value => earlier.extend(["; ", value]),
                    Some(_) => {}
                }
                last = Some(at);
            }
            Ok(())
        })?;
        emit(&mut fields, start)?;
        Ok(String::new())
    })
}
