//! Edge lists. A graph is embedded as a whole, and its nodes then go on as vectors.

use super::stream::File;
use super::{
    Content, Options, RawItem, Record, Records, Result, Sink, Source, counted, delimited, numbers,
    plain,
};
use crate::item::failure;
use exnav_index::graph::Graph;
use exnav_store::{Failure, Ids, Kind};
use std::borrow::Cow;
use std::collections::HashMap;

/// How many neighbours a node is shown with.
const SHOWN_NEIGHBOURS: usize = 12;

#[derive(Default)]
struct Edges {
    names: Vec<String>,
    numbers: HashMap<String, u32>,
    edges: Vec<(u32, u32, f32)>,
    failures: Vec<Failure>,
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
            let record = delimited::reader(delimiter, line.as_bytes())
                .into_records()
                .flatten()
                .next()
                .unwrap_or_default();
            record
                .iter()
                .map(|cell| cell.trim().to_owned().into())
                .collect()
        }
        Some(delimiter) => line
            .split(char::from(delimiter))
            .map(|cell| cell.trim().into())
            .collect(),
        None if line.contains('{') => line.splitn(3, char::is_whitespace).map(Cow::from).collect(),
        None => line
            .split_whitespace()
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
pub(super) fn is_bare_list(file: &File, options: &Options) -> Result<bool> {
    let head = file.head()?;
    let lines: Vec<_> = head
        .lines()
        .filter(|line| !line.trim().is_empty() && !is_comment(line))
        .take(50)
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

pub(super) fn open_list(file: &File, options: &Options) -> Result<Source> {
    let mut edges = Edges::default();
    file.head()?;
    file.lines(|number, line| {
        let cells = cells(line);
        if !(is_comment(line) || cells.is_empty() || edges.edges.is_empty() && is_header(&cells)) {
            edges.push(
                ("line", number),
                [0, 1, 2].map(|at| cells.get(at).map_or_default(Cow::as_ref)),
                options,
            );
        }
        Ok(())
    })?;
    Ok(edges.into_source())
}

/// `role` says whether a column holds the sources (0), the targets (1) or the weights (2).
pub(super) fn open_columns(
    records: &Records,
    role: impl Fn(&str) -> Option<usize>,
    options: &Options,
) -> Result<Source> {
    let mut edges = Edges::default();
    records(&mut |Record { place, cells }| {
        let mut parts: [String; 3] = Default::default();
        match cells {
            Err(fault) => edges.fail(place, &fault),
            Ok(cells) => {
                cells.iter().for_each(|(name, cell)| {
                    role(name)
                        .into_iter()
                        .for_each(|role| parts[role] = cell.text())
                });
                if !(parts[0].starts_with('#') && parts[1].is_empty()) {
                    edges.push(place, parts.each_ref().map(String::as_str), options);
                }
            }
        }
        Ok(())
    })?;
    Ok(edges.into_source())
}

impl Edges {
    fn fail(&mut self, (unit, number): (&str, usize), reason: &str) {
        self.failures
            .push(failure("", format!("{unit} {number}: {reason}")));
    }

    fn node(&mut self, name: &str) -> u32 {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            self.names.push(name.into());
            *self
                .numbers
                .entry(name.into())
                .or_insert(self.names.len() as u32 - 1)
        })
    }

    fn push(
        &mut self,
        place: (&str, usize),
        [source, target, weight]: [&str; 3],
        options: &Options,
    ) {
        // NetworkX writes a weight as {'weight': 2}.
        let weight = weight
            .trim_matches(['{', '}'])
            .trim_start_matches("'weight':")
            .trim();
        let marks = options.decimal_mark.map_or(['.', ','], |mark| [mark; 2]);
        let read = || {
            marks
                .into_iter()
                .find_map(|mark| numbers::read(weight, mark))?
                .parse::<f32>()
                .ok()
        };
        match if weight.is_empty() { Some(1.0) } else { read() } {
            _ if source.is_empty() || target.is_empty() => {
                self.fail(place, "an edge needs two nodes")
            }
            Some(weight @ 0.0..1e30) => {
                let edge = (self.node(source), self.node(target), weight);
                self.edges.push(edge);
            }
            _ => self.fail(
                place,
                &format!("the weight {weight:?} is not a number of zero or more"),
            ),
        }
    }

    fn into_source(self) -> Source {
        let Self {
            names,
            edges,
            failures,
            ..
        } = self;
        let summary = format!(
            "a graph of {} and {}, starting with {:?}; ids are node names",
            counted(names.len(), "node"),
            counted(edges.len(), "edge"),
            &names[..names.len().min(2)]
        );
        let count = if names.is_empty() {
            0
        } else {
            names.len() + failures.len()
        };
        let reader = Box::new(move |sink: Sink| {
            failures
                .into_iter()
                .try_for_each(|failure| sink(Err(failure)))?;
            let graph = Graph::new(names.len(), &edges);
            drop(edges);
            for (node, vector) in graph.embed().into_iter().enumerate() {
                let mut neighbours = graph.neighbours(node).to_vec();
                neighbours.sort_by(|a, b| b.1.total_cmp(&a.1));
                let shown: Vec<_> = neighbours
                    .iter()
                    .take(SHOWN_NEIGHBOURS)
                    .map(|(other, _)| names[*other as usize].as_str())
                    .collect();
                let metadata = [
                    ("degree".into(), neighbours.len().to_string()),
                    ("neighbours".into(), shown.join(", ")),
                ]
                .into();
                sink(Ok(RawItem {
                    id: names[node].clone(),
                    content: Content::vector(vector.into())?,
                    metadata,
                }))?;
            }
            Ok(())
        });
        Source {
            kind: Kind::Graph,
            columns: vec!["degree".into(), "neighbours".into()],
            count,
            ids: Ids::Own,
            summary,
            reader,
        }
    }
}
