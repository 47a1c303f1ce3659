//! Edge lists that have no header, or whose cells only spaces separate. Others are files with columns.

use crate::columns::Place;
use crate::columns::edges::Edges;
use crate::format::{Format, PLAIN_TEXT};
use crate::stream::File;
use crate::{Options, Result, Source};
use exnav_item::{Kind, plain};
use std::borrow::Cow;

/// How many lines tell whether a file is an edge list.
const LINES_LOOKED_AT: usize = 50;
/// Two nodes, a weight, and one more to tell that a line is no edge.
const CELLS_LOOKED_AT: usize = 4;

pub(super) struct EdgeList;

impl Format for EdgeList {
    fn extensions(&self) -> &'static [&'static str] {
        &["edges", "edgelist", "el"]
    }

    fn claims(&self, file: &File, options: &Options) -> Result<bool> {
        let may_be_one =
            file.has_extension(PLAIN_TEXT) || file.has_extension(super::delimited::EXTENSIONS);
        Ok(file.has_extension(self.extensions()) || may_be_one && is_bare_list(file, options)?)
    }

    fn open(&self, file: File, options: &Options) -> Result<Source> {
        let mut edges = Edges::default();
        file.head()?;
        file.lines(|number, line| {
            let cells = cells(line);
            if !(is_comment(line) || cells.is_empty() || edges.is_empty() && is_header(&cells)) {
                let edge = [0, 1, 2].map(|at| cells.get(at).map_or_default(Cow::as_ref));
                edges.push(
                    Place {
                        unit: "line",
                        number,
                    },
                    edge,
                    options,
                )?;
            }
            Ok(())
        })?;
        Ok(edges.into_source())
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(['#', '%'])
}

/// Names may hold spaces only where something else separates them.
fn cells(line: &str) -> Vec<Cow<'_, str>> {
    let line = line.trim();
    match (*b"\t;,")
        .into_iter()
        .find(|&delimiter| line.as_bytes().contains(&delimiter) && !line.contains('{'))
    {
        Some(delimiter) if line.contains('"') => {
            let record = super::delimited::reader(delimiter, line.as_bytes())
                .into_records()
                .flatten()
                .next()
                .unwrap_or_default();
            record
                .iter()
                .take(CELLS_LOOKED_AT)
                .map(|cell| cell.trim().to_owned().into())
                .collect()
        }
        Some(delimiter) => line
            .split(char::from(delimiter))
            .take(CELLS_LOOKED_AT)
            .map(|cell| cell.trim().into())
            .collect(),
        None if line.contains('{') => line.splitn(3, char::is_whitespace).map(Cow::from).collect(),
        None => line
            .split_whitespace()
            .take(CELLS_LOOKED_AT)
            .take_while(|cell| !cell.starts_with('#'))
            .map(Cow::from)
            .collect(),
    }
}

fn is_header(cells: &[Cow<str>]) -> bool {
    let names = [
        ["source", "target"],
        ["from", "to"],
        ["src", "dst"],
        ["node_1", "node_2"],
        ["node1", "node2"],
    ];
    matches!(cells, [a, b, ..] if names.contains(&[plain(a).as_str(), plain(b).as_str()]))
}

/// Whether a file is an edge list that has no header, or that only spaces separate.
fn is_bare_list(file: &File, options: &Options) -> Result<bool> {
    let head = file.head()?;
    let lines: Vec<_> = head
        .lines()
        .filter(|line| !line.trim().is_empty() && !is_comment(line))
        .take(LINES_LOOKED_AT)
        .collect();
    let Some(first) = lines.first() else {
        return Ok(false);
    };
    let is_edge = |line: &&str| matches!(&cells(line)[..], [a, b] | [a, b, _] if a.parse::<u64>().is_ok() && b.parse::<u64>().is_ok());
    Ok(match options.kind {
        Some(Kind::Graph) | None if is_header(&cells(first)) => !first.contains([',', ';', '\t']),
        // Names above numbered nodes are a header, whatever they are.
        Some(Kind::Graph)
            if first.contains([',', ';', '\t'])
                && !is_edge(first)
                && lines[1..].iter().all(is_edge) =>
        {
            lines.len() == 1
        }
        Some(Kind::Graph) => !lines
            .iter()
            .take(10)
            .any(|line| cells(line).iter().any(|cell| plain(cell) == "source")),
        Some(_) => false,
        None => lines.iter().all(is_edge),
    })
}
