//! A graph's edges. A graph is embedded as a whole, and its nodes then go on as vectors.

use super::faults::Faults;
use super::numbers;
use super::record::{Place, Record, Records};
use crate::source::from_the_start;
use crate::{Options, Result, Source, counted};
use exnav_index::Reduced;
use exnav_index::graph::Graph;
use exnav_item::{Content, Failure, Ids, Kind, RawItem, failure};
use std::collections::HashMap;
use std::sync::LazyLock;

/// How many neighbours a node is shown with.
const SHOWN_NEIGHBOURS: usize = 12;

#[derive(Default)]
pub(crate) struct Edges {
    names: Vec<String>,
    numbers: HashMap<String, u32>,
    edges: Vec<(u32, u32, f32)>,
    failures: Vec<Failure>,
    faults: Faults,
}

/// `role` says whether a column holds the sources (0), the targets (1) or the weights (2).
pub(crate) fn open_columns(
    records: &Records,
    role: impl Fn(&str) -> Option<usize>,
    options: &Options,
) -> Result<Source> {
    let mut edges = Edges::default();
    records(&mut |Record { place, cells }| {
        let mut parts: [String; 3] = Default::default();
        match cells {
            Err(fault) => edges.fail(place, &fault)?,
            Ok(cells) => {
                for (name, cell) in &cells {
                    if let Some(role) = role(name) {
                        parts[role] = cell.text();
                    }
                }
                if !(parts[0].starts_with('#') && parts[1].is_empty()) {
                    edges.push(place, parts.each_ref().map(String::as_str), options)?;
                }
            }
        }
        Ok(())
    })?;
    Ok(edges.into_source())
}

impl Edges {
    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    fn fail(&mut self, place: Place, reason: &str) -> Result<()> {
        self.failures
            .push(failure("", format!("{place}: {reason}")));
        self.faults.note(place, reason, self.edges.len())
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

    pub fn push(
        &mut self,
        place: Place,
        [source, target, weight]: [&str; 3],
        options: &Options,
    ) -> Result<()> {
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
                Ok(())
            }
            _ => self.fail(
                place,
                &format!("the weight {weight:?} is not a number of zero or more"),
            ),
        }
    }

    pub fn into_source(self) -> Source {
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
        let nodes = names.len();
        let embedded = LazyLock::new(move || {
            let graph = Graph::new(nodes, &edges);
            drop(edges);
            let vectors = graph.embed();
            (graph, vectors)
        });
        let reader = from_the_start(move |sink| {
            for failure in &failures {
                sink(Err(failure.clone()))?;
            }
            let (graph, vectors) = &*embedded;
            for (node, vector) in vectors.iter().enumerate() {
                sink(Ok(item(graph, &names, node, vector)?))?;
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

/// A node, shown with its strongest neighbours.
fn item(graph: &Graph, names: &[String], node: usize, vector: &Reduced) -> Result<RawItem> {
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
    ];
    Ok(RawItem {
        id: names[node].clone(),
        content: Content::vector(vector.into())?,
        metadata: metadata.into(),
    })
}
