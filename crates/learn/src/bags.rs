//! Bags: a tree of groups of cells that the user prunes, restores and splits.

use crate::{Error, Pool};
use exnav_index::simd::{add_scaled, top};
use exnav_index::{Key, LEADING, Reduced, Row, cells, cosines};
use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_clustering::KMeans;
use linfa_ndarray::{Array1, Array2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Enough of a bag's members to choose spread-out examples from.
const EXAMPLE_CANDIDATES: usize = 1000;
const WITNESSES: usize = 128;

/// Divides a bag, or with an empty `parent` the corpus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub parent: String,
    /// For each new bag, some of its members. Their mean is its centre, in this index or in any later one.
    pub witnesses: Vec<Vec<Key>>,
}

#[derive(Debug, PartialEq)]
pub struct BagSummary {
    pub id: String,
    pub size: usize,
    pub pruned: bool,
    pub examples: Vec<Row>,
}

struct Bag {
    /// Its path in the tree, such as `3.1`.
    id: String,
    cells: Vec<usize>,
    divided: bool,
    pruned: bool,
}

pub(crate) struct Bags {
    /// The corpus itself comes first.
    bags: Vec<Bag>,
    pruned_cells: Vec<bool>,
}

impl Bags {
    pub fn new(pool: &Pool) -> Self {
        let count = pool.index.cell_count();
        let cells = (0..count)
            .filter(|&cell| pool.members(cell).len() > 0)
            .collect();
        Self {
            bags: vec![Bag {
                id: String::new(),
                cells,
                divided: false,
                pruned: false,
            }],
            pruned_cells: vec![false; count],
        }
    }

    pub fn is_pruned(&self, cell: usize) -> bool {
        self.pruned_cells[cell]
    }

    pub fn any_pruned(&self) -> bool {
        self.leaves().any(|bag| bag.pruned)
    }

    fn leaves(&self) -> impl Iterator<Item = &Bag> {
        self.bags[1..].iter().filter(|bag| !bag.divided)
    }

    pub fn id_of(&self, cell: usize) -> Option<&str> {
        self.leaves()
            .find(|bag| bag.cells.contains(&cell))
            .map(|bag| bag.id.as_str())
    }

    pub fn check(&self, id: &str) -> Result<(), Error> {
        self.bags[1..]
            .iter()
            .any(|bag| bag.id == id)
            .ok_or_else(|| Error::UnknownBag(id.into()))
    }

    /// Clusters a bag's cells into at most `count` finer bags.
    pub fn plan(&self, pool: &Pool, parent: &str, count: usize) -> Result<Split, Error> {
        let bag = self
            .bags
            .iter()
            .find(|bag| bag.id == parent)
            .ok_or_else(|| Error::UnknownBag(parent.into()))?;
        if bag.divided || bag.cells.len() < if parent.is_empty() { 1 } else { 2 } {
            return Err(Error::Indivisible(parent.into()));
        }
        let clusters = cluster(
            &bag.cells
                .iter()
                .map(|&cell| pool.index.centres()[cell])
                .collect::<Vec<_>>(),
            count,
        );
        let witnesses = |number: usize| {
            let cells = bag
                .cells
                .iter()
                .zip(&clusters)
                .filter(|(_, cluster)| **cluster == number)
                .map(|(&cell, _)| pool.index.cell(cell));
            let stride = cells
                .clone()
                .map(|rows| rows.len())
                .sum::<usize>()
                .div_ceil(WITNESSES)
                .max(1);
            cells
                .flatten()
                .step_by(stride)
                .map(|row| pool.index.key(row))
                .collect::<Vec<_>>()
        };
        Ok(Split {
            parent: parent.into(),
            witnesses: (0..count)
                .map(witnesses)
                .filter(|keys| !keys.is_empty())
                .collect(),
        })
    }

    pub fn divide(&mut self, pool: &Pool, split: &Split) {
        let Some(parent) = self
            .bags
            .iter_mut()
            .find(|bag| bag.id == split.parent && !bag.divided)
        else {
            return;
        };
        let centre = |(number, keys): (u16, &Vec<Key>)| {
            let mut mean: Reduced = [0.0; _];
            let rows: Vec<_> = keys.iter().filter_map(|&key| pool.index.row(key)).collect();
            rows.iter().for_each(|&row| {
                add_scaled(
                    &mut mean,
                    (rows.len() as f32).recip(),
                    &pool.index.reduced(row),
                )
            });
            (!rows.is_empty()).then_some((number, mean))
        };
        let (numbers, centres): (Vec<_>, Vec<_>) =
            (0..).zip(&split.witnesses).filter_map(centre).unzip();
        if centres.is_empty() {
            return;
        }
        parent.divided = true;
        let nearest = cells::assign(
            &parent
                .cells
                .iter()
                .map(|&c| pool.index.centres()[c])
                .collect::<Vec<_>>(),
            &centres,
        );
        let nearest: Vec<_> = nearest
            .into_iter()
            .map(|at| numbers[usize::from(at)])
            .collect();
        let child = |number: u16| Bag {
            id: format!("{}.{}", parent.id, number + 1)
                .trim_start_matches('.')
                .into(),
            cells: parent
                .cells
                .iter()
                .zip(&nearest)
                .filter(|(_, n)| **n == number)
                .map(|(&cell, _)| cell)
                .collect(),
            divided: false,
            pruned: parent.pruned,
        };
        let children: Vec<_> = numbers.iter().copied().map(child).collect();
        self.bags.extend(children);
    }

    /// Prunes or restores a bag with all the bags inside it.
    pub fn set_pruned(&mut self, id: &str, pruned: bool) {
        let inside = |other: &str| {
            other
                .strip_prefix(id)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        for bag in self.bags.iter_mut().filter(|bag| inside(&bag.id)) {
            bag.pruned = pruned;
            bag.cells
                .iter()
                .for_each(|&cell| self.pruned_cells[cell] = pruned);
        }
    }

    /// The undivided bags that hold any item, in the order of the tree.
    pub fn summaries(&self, pool: &Pool, examples: usize) -> Vec<BagSummary> {
        let summary = |bag: &Bag| BagSummary {
            id: bag.id.clone(),
            size: bag.cells.iter().map(|&cell| pool.members(cell).len()).sum(),
            pruned: bag.pruned,
            examples: spread_out(pool, &bag.cells, examples),
        };
        let mut summaries: Vec<_> = self
            .leaves()
            .map(summary)
            .filter(|bag| bag.size > 0)
            .collect();
        summaries.sort_by_cached_key(|bag| {
            bag.id
                .split('.')
                .map(|part| part.parse().ok())
                .collect::<Vec<Option<u16>>>()
        });
        summaries
    }

    /// The rows in the bag called `id`.
    pub fn members<'a>(&'a self, pool: &'a Pool, id: &'a str) -> impl Iterator<Item = Row> {
        self.bags
            .iter()
            .filter(move |bag| bag.id == id)
            .flat_map(|bag| &bag.cells)
            .flat_map(|&c| pool.members(c))
    }
}

fn cluster(centres: &[Reduced], count: usize) -> Vec<usize> {
    if centres.len() <= count {
        return (0..centres.len()).collect();
    }
    let records = DatasetBase::from(Array2::from_shape_fn(
        (centres.len(), LEADING),
        |(row, i)| centres[row][i],
    ));
    let settings = KMeans::params(count)
        .n_runs(1)
        .max_n_iterations(20)
        .tolerance(1e-3);
    let clusters: Array1<usize> = settings
        .fit(&records)
        .expect("there are more cells than bags")
        .predict(&records);
    clusters.to_vec()
}

/// Examples that between them stand for as much of the bag as possible.
fn spread_out(pool: &Pool, cells: &[usize], count: usize) -> Vec<Row> {
    let in_bag = |at: &usize| cells.binary_search(&usize::from(pool.cells[*at])).is_ok();
    let sampled: Vec<_> = (0..pool.sample.len()).filter(in_bag).collect();
    let sampled: Vec<_> = sampled
        .iter()
        .copied()
        .step_by(sampled.len().div_ceil(EXAMPLE_CANDIDATES).max(1))
        .collect();
    let directions: Vec<_> = sampled.iter().map(|&at| pool.points.smooth[at]).collect();
    let typicality: Vec<f32> = sampled.par_iter().map(|&at| pool.kin(at)).collect();
    let mut distances = vec![2.0f32; sampled.len()];
    let mut examples = Vec::new();
    for _ in 0..count.min(sampled.len()) {
        let next = top(
            distances
                .iter()
                .zip(&typicality)
                .map(|(distance, typical)| distance * (typical + 1.0)),
            1,
        )[0];
        examples.push(pool.sample[sampled[next]]);
        let apart = cosines(&directions, &directions[next])
            .into_iter()
            .map(|cosine| 1.0 - cosine);
        distances
            .iter_mut()
            .zip(apart)
            .for_each(|(distance, apart)| *distance = distance.min(apart));
        distances[next] = -1.0;
    }
    // A small bag of a large corpus has few sampled members.
    let others: Vec<_> = cells
        .iter()
        .flat_map(|&c| pool.members(c))
        .filter(|row| !examples.contains(row))
        .take(count)
        .collect();
    examples.into_iter().chain(others).take(count).collect()
}
