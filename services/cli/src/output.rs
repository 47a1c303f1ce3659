//! What commands print: tables for people, JSON for programs.

use anyhow::Result;
use exnav_proto::Item;
use exnav_server::CONTRACT;
use prost_reflect::{DynamicMessage, SerializeOptions};
use std::io::Write;

/// Keeps an item's text from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

pub fn line(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

/// A message with the contract's field names, and numbers as numbers.
pub fn json<M: prost::Name>(message: &M) -> Result<serde_json::Value> {
    let mut dynamic = DynamicMessage::new(
        CONTRACT
            .get_message_by_name(&M::full_name())
            .expect("it is in the contract"),
    );
    dynamic.transcode_from(message)?;
    let options = SerializeOptions::new()
        .use_proto_field_name(true)
        .skip_default_fields(false)
        .stringify_64_bit_integers(false);
    Ok(dynamic.serialize_with_options(serde_json::value::Serializer, &options)?)
}

/// Prints messages as a JSON array, or as a table of what `cells` makes of each.
pub fn list<M: prost::Name, const N: usize>(
    as_json: bool,
    messages: &[M],
    header: [&str; N],
    cells: impl Fn(&M) -> [String; N],
) -> Result<()> {
    if as_json {
        return line(serde_json::Value::from(
            messages.iter().map(json).collect::<Result<Vec<_>>>()?,
        ));
    }
    table(
        [header.map(String::from).to_vec()]
            .into_iter()
            .chain(messages.iter().map(|message| cells(message).to_vec()))
            .collect(),
    )
}

pub fn table(rows: Vec<Vec<String>>) -> Result<()> {
    let cell = |text: &String| {
        console::truncate_str(&printable(text).replace('\n', " "), 200, "…").into_owned()
    };
    let rows: Vec<Vec<_>> = rows
        .iter()
        .map(|row| row.iter().map(cell).collect())
        .collect();
    let width = |at: usize| {
        rows.iter()
            .map(|row| console::measure_text_width(&row[at]))
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.first().map_or_default(Vec::len))
        .map(width)
        .collect();
    let pad = |(cell, &width): (&String, &usize)| {
        console::pad_str(cell, width, console::Alignment::Left, None).into_owned()
    };
    rows.iter().try_for_each(|row| {
        line(
            row.iter()
                .zip(&widths)
                .map(pad)
                .collect::<Vec<_>>()
                .join("  ")
                .trim_end(),
        )
    })
}

/// An item's text, or else its metadata.
pub fn gist(item: &Item) -> String {
    let metadata = || {
        item.metadata
            .iter()
            .map(|(name, value)| format!("{name}: {value}"))
            .collect::<Vec<_>>()
            .join("; ")
    };
    if item.text.is_empty() {
        metadata()
    } else {
        item.text.clone()
    }
}

/// An enum's value without its type's prefix, such as "done" for `JOB_STATE_DONE`.
pub fn word(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}
