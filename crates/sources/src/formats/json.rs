//! JSON and JSON Lines.

use crate::columns::{self, Cell, Place, Record, Records, SHORTEST_UNNAMED_VECTOR, Visit};
use crate::format::Format;
use crate::stream::{File, NOT_UTF8};
use crate::{Options, Result, Source};
use regex::{Captures, Regex};
use serde_json::Value;
use std::borrow::Cow;
use std::io::Read;
use std::sync::LazyLock;

/// A JSON document is held in memory whole.
const DOCUMENT_BYTES: u64 = 512 << 20;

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
        Regex::new(r#""(?:[^"\\]|\\.)*"|NaN|-?Infinity"#).expect("the pattern is valid")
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
        file.lines(|number, line| match serde_json::from_str(&standard(line)) {
            Ok(value) => visit(record(
                Place {
                    unit: "line",
                    number,
                },
                &value,
            )),
            Err(error) => visit(Record {
                place: Place {
                    unit: "line",
                    number,
                },
                cells: Err(format!("invalid JSON at column {}", error.column())),
            }),
        })?;
        Ok(String::new())
    })
}

/// A list of records, an object that holds one such list, or records one after another.
fn document(file: File) -> Records {
    Box::new(move |visit: Visit| {
        let mut bytes = Vec::new();
        if file
            .text()?
            .take(DOCUMENT_BYTES + 1)
            .read_to_end(&mut bytes)? as u64
            > DOCUMENT_BYTES
        {
            return Err("a JSON document may have at most 512 MiB; JSON Lines has no limit".into());
        }
        let line_of = |end: usize| bytes[..end].split(|&byte| byte == b'\n').count();
        let text = str::from_utf8(&bytes)
            .map_err(|error| format!("line {} {NOT_UTF8}", line_of(error.valid_up_to())))?;
        let values: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(&standard(text))
            .into_iter()
            .collect();
        let values = values.map_err(|error| format!("invalid JSON: {error}"))?;
        let (records, remark) = match &values[..] {
            [Value::Array(records)] => (records, String::new()),
            [Value::Object(fields)] => {
                let lists = fields
                    .iter()
                    .filter_map(|(name, value)| Some((name, value.as_array()?)));
                match lists
                    .filter(|(_, list)| list.first().is_some_and(Value::is_object))
                    .collect::<Vec<_>>()[..]
                {
                    [(name, records)] => (records, format!("read from the list {name:?}")),
                    [] if !fields
                        .values()
                        .all(|value| value.is_object() || value.is_array()) =>
                    {
                        (&values, String::new())
                    }
                    _ => {
                        return Err(
                            "it must be a list of records, as pandas writes with orient=\"records\", or an object that holds exactly one".into()
                        );
                    }
                }
            }
            _ => (&values, String::new()),
        };
        records.iter().zip(1..).try_for_each(|(value, number)| {
            visit(record(
                Place {
                    unit: "record",
                    number,
                },
                value,
            ))
        })?;
        Ok(remark)
    })
}
