//! JSON and JSON Lines.

mod members;

use crate::columns::{self, Cell, Place, Record, Records, SHORTEST_UNNAMED_VECTOR, Visit};
use crate::format::Format;
use crate::stream::{File, NOT_UTF8};
use crate::{Options, Result, Source};
use exnav_item::COLUMNS;
use regex::{Captures, Regex};
use serde_json::Value;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::io::Read;
use std::sync::LazyLock;

/// A JSON document is held in memory whole.
const DOCUMENT_BYTES: u64 = 512 << 20;
/// A value takes about 70 bytes once it is parsed.
const VALUES_A_RECORD: usize = 500_000;
/// Matches a string, so that what is inside one is passed over.
const STRING: &str = r#""(?:[^"\\]|\\.)*""#;
const NO_RECORDS: &str = "it must be a list of records, as pandas writes with orient=\"records\", or an object that holds exactly one";

pub(super) struct JsonDocument;

impl Format for JsonDocument {
    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    fn open(&self, file: File, options: &Options) -> Result<Source> {
        columns::open(document(file), options)
    }
}

pub(super) struct JsonLines;

impl Format for JsonLines {
    fn extensions(&self) -> &'static [&'static str] {
        &["jsonl", "ndjson"]
    }

    fn open(&self, file: File, options: &Options) -> Result<Source> {
        columns::open(lines(file), options)
    }
}

/// Only a list that looks like an embedding is rounded to `f32`; any other keeps its digits.
pub(super) fn cell(value: &Value) -> Cell {
    match value {
        Value::Null => Cell::Text(String::new()),
        Value::String(text) => Cell::Text(text.clone()),
        Value::Number(number) => Cell::Number(number.to_string()),
        Value::Array(values)
            if values.len() >= SHORTEST_UNNAMED_VECTOR
                && values.iter().all(Value::is_number)
                && values.iter().any(Value::is_f64) =>
        {
            Cell::List(
                values
                    .iter()
                    .filter_map(Value::as_f64)
                    .map(|value| value as f32)
                    .collect(),
            )
        }
        other => Cell::Text(other.to_string()),
    }
}

/// Python writes a missing number as a bare `NaN`, which JSON does not allow. It becomes `null`, outside strings.
fn standard(json: &str) -> Cow<'_, str> {
    static STRING_OR_NAN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("{STRING}|NaN|-?Infinity")).expect("the pattern is valid")
    });
    if !json.contains("NaN") && !json.contains("Infinity") {
        return json.into();
    }
    STRING_OR_NAN.replace_all(json, |found: &Captures| {
        if found[0].starts_with('"') {
            &found[0]
        } else {
            "null"
        }
        .to_owned()
    })
}

fn record<'a>(place: Place, value: &'a Value) -> Record<'a> {
    let cells = match value {
        Value::Object(fields) => Ok(fields
            .iter()
            .map(|(name, value)| (name.as_str(), cell(value)))
            .collect()),
        Value::String(text) => Ok(vec![("text", Cell::Text(text.clone()))]),
        Value::Array(values) if values.iter().all(Value::is_number) => {
            Ok(vec![("vector", cell(value))])
        }
        _ => Err("it is not an object, a text or a vector".into()),
    };
    Record { place, cells }
}

/// Counts without building them, as a value takes many times the memory of its text.
fn has_too_many_values(json: &str) -> bool {
    static STRING_OR_MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"{STRING}|[,\[{{]")).expect("the pattern is valid"));
    json.len() > VALUES_A_RECORD
        && STRING_OR_MARK
            .find_iter(json)
            .nth(VALUES_A_RECORD)
            .is_some()
}

/// Parses one record and visits it. Only a record at a time is ever held as values.
fn visit_text(place: Place, json: &str, visit: Visit) -> Result<()> {
    let fault = if has_too_many_values(json) {
        format!("it holds over {VALUES_A_RECORD} values")
    } else {
        match serde_json::from_str(json) {
            Ok(value) => return visit(record(place, &value)),
            // A document's syntax has been checked by now, so only a limit can fail one of its records.
            Err(error) if place.unit == "record" => format!("invalid JSON: {error}"),
            Err(error) => format!("invalid JSON at column {}", error.column()),
        }
    };
    visit(Record {
        place,
        cells: Err(fault),
    })
}

fn lines(file: File) -> Records {
    Box::new(move |visit: Visit| {
        // Such files are often an ordinary JSON document under another name.
        if file
            .head()?
            .trim_start()
            .strip_prefix('[')
            .is_some_and(|rest| rest.trim_start().starts_with('{'))
        {
            return document(file.clone())(visit);
        }
        file.lines(|number, line| {
            visit_text(
                Place {
                    unit: "line",
                    number,
                },
                &standard(line),
                visit,
            )
        })?;
        Ok(String::new())
    })
}

/// A list of records, an object that holds one such list, or records one after another.
fn document(file: File) -> Records {
    Box::new(move |visit: Visit| {
        let text = whole_text(&file)?;
        let text = standard(&text);
        let values = || serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>();
        let invalid = |error| format!("invalid JSON: {error}");
        let mut place = Place {
            unit: "record",
            number: 0,
        };
        let mut visit_next = |value: &RawValue| {
            place.number += 1;
            visit_text(place, value.get(), visit)
        };
        let first_two: Vec<_> = values()
            .take(2)
            .collect::<Result<_, _>>()
            .map_err(invalid)?;
        if let [only] = first_two[..]
            && let Some((list, remark)) = list_of_records(only)?
        {
            members::visit(list, |_, value| visit_next(value))?;
            return Ok(remark);
        }
        for value in values() {
            visit_next(value.map_err(invalid)?)?;
        }
        Ok(String::new())
    })
}

fn whole_text(file: &File) -> Result<String> {
    let mut bytes = Vec::new();
    if file
        .text()?
        .take(DOCUMENT_BYTES + 1)
        .read_to_end(&mut bytes)? as u64
        > DOCUMENT_BYTES
    {
        return Err("a JSON document may have at most 512 MiB; JSON Lines has no limit".into());
    }
    String::from_utf8(bytes).map_err(|error| {
        let sound = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        format!(
            "line {} {NOT_UTF8}",
            sound.split(|&byte| byte == b'\n').count()
        )
        .into()
    })
}

/// The list in a document's only value, with a remark for the summary. `None` if that value is itself one record.
fn list_of_records(value: &RawValue) -> Result<Option<(&RawValue, String)>> {
    if !value.get().starts_with('{') {
        return Ok(value.get().starts_with('[').then(|| (value, String::new())));
    }
    let (mut lists, mut has_plain_value, mut fields) = (Vec::new(), false, 0);
    members::visit(value, |name, member| {
        fields += 1;
        let json = member.get();
        has_plain_value |= !json.starts_with(['[', '{']);
        if json
            .strip_prefix('[')
            .is_some_and(|rest| rest.trim_start().starts_with('{'))
        {
            lists.push((member, format!("read from the list {name:?}")));
        }
        match fields {
            ..=COLUMNS => Ok(()),
            _ if has_plain_value => Err(format!("it has over {COLUMNS} columns").into()),
            _ => Err(NO_RECORDS.into()),
        }
    })?;
    match lists.len() {
        0 if has_plain_value => Ok(None),
        1 => Ok(lists.pop()),
        _ => Err(NO_RECORDS.into()),
    }
}
