//! Bags: a tree of groups of cells that the user prunes, restores and splits.

use crate::index::{LEADING, Reduced, cells};
use crate::points::cosines;
use crate::simd::{add_scaled, top};
use crate::{Error, Pool, Row, random};
use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_clustering::KMeans;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

/// Enough of a bag's members to choose spread-out examples from.
const EXAMPLE_CANDIDATES: usize = 1000;

/// Divides a bag, or with an empty `parent` the corpus. The centres are encoder vectors, so they outlive the index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub parent: String,
    pub centres: Vec<Vec<f32>>,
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
        let cells = (0..count).filter(|&cell| pool.members(cell).len() > 0).collect();
        Self {
            bags: vec![Bag { id: String::new(), cells, divided: false, pruned: false }],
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
        self.leaves().find(|bag| bag.cells.contains(&cell)).map(|bag| bag.id.as_str())
    }

    pub fn check(&self, id: &str) -> Result<(), Error> {
        self.bags[1..].iter().any(|bag| bag.id == id).then_some(()).ok_or_else(|| Error::UnknownBag(id.into()))
    }

    /// Clusters a bag's cells into at most `count` finer bags.
    pub fn plan(&self, pool: &Pool, parent: &str, count: usize) -> Result<Split, Error> {
        let bag = self.bags.iter().find(|bag| bag.id == parent).ok_or_else(|| Error::UnknownBag(parent.into()))?;
        if bag.divided || (bag.cells.len() < 2 && !parent.is_empty()) {
            return Err(Error::Indivisible(parent.into()));
        }
        let centres: Vec<_> = bag.cells.iter().map(|&cell| pool.index.centres[cell]).collect();
        let mut sums = vec![([0.0; _], 0.0); count];
        for (centre, cluster) in centres.iter().zip(cluster(&centres, count)) {
            add_scaled(&mut sums[cluster].0, 1.0f32, centre);
            sums[cluster].1 += 1.0;
        }
        let means = sums.iter().filter(|(_, cells)| *cells > 0.0).map(|(sum, cells)| sum.map(|sum| sum / cells));
        Ok(Split { parent: parent.into(), centres: means.map(|mean| pool.index.projection().restore(&mean)).collect() })
    }

    pub fn divide(&mut self, pool: &Pool, split: &Split) {
        let Some(parent) = self.bags.iter_mut().find(|bag| bag.id == split.parent && !bag.divided) else { return };
        parent.divided = true;
        let centres: Vec<_> = split.centres.iter().map(|centre| pool.index.projection().reduce(centre)).collect();
        let nearest = cells::assign(&parent.cells.iter().map(|&c| pool.index.centres[c]).collect::<Vec<_>>(), &centres);
        let child = |number: u16| Bag {
            id: format!("{}.{}", parent.id, number + 1).trim_start_matches('.').into(),
            cells: parent.cells.iter().zip(&nearest).filter(|(_, n)| **n == number).map(|(&cell, _)| cell).collect(),
            divided: false,
            pruned: parent.pruned,
        };
        let children: Vec<_> = (0..centres.len() as u16).map(child).collect();
        self.bags.extend(children);
    }

    /// Prunes or restores a bag with all the bags inside it.
    pub fn set_pruned(&mut self, id: &str, pruned: bool) {
        let inside = |other: &str| other.strip_prefix(id).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        for bag in self.bags.iter_mut().filter(|bag| inside(&bag.id)) {
            bag.pruned = pruned;
            bag.cells.iter().for_each(|&cell| self.pruned_cells[cell] = pruned);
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
        let mut summaries: Vec<_> = self.leaves().map(summary).filter(|bag| bag.size > 0).collect();
        summaries
            .sort_by_cached_key(|bag| bag.id.split('.').map(|part| part.parse().ok()).collect::<Vec<Option<u16>>>());
        summaries
    }

    /// The rows in the bag called `id`.
    pub fn members<'a>(&'a self, pool: &'a Pool, id: &'a str) -> impl Iterator<Item = Row> {
        self.bags.iter().filter(move |bag| bag.id == id).flat_map(|bag| &bag.cells).flat_map(|&c| pool.members(c))
    }
}

fn cluster(centres: &[Reduced], count: usize) -> Vec<usize> {
    if centres.len() <= count {
        return (0..centres.len()).collect();
    }
    let records = DatasetBase::from(Array2::from_shape_fn((centres.len(), LEADING), |(row, i)| centres[row][i]));
    let settings = KMeans::params_with_rng(count, random(0, 0)).n_runs(1).max_n_iterations(20).tolerance(1e-3);
    let clusters: Array1<usize> = settings.fit(&records).expect("there are more cells than bags").predict(&records);
    clusters.to_vec()
}

/// Examples that between them stand for as much of the bag as possible.
fn spread_out(pool: &Pool, cells: &[usize], count: usize) -> Vec<Row> {
    let in_bag = |at: &usize| cells.binary_search(&usize::from(pool.cells[*at])).is_ok();
    let sampled: Vec<_> = (0..pool.sample.len()).filter(in_bag).collect();
    let sampled: Vec<_> = sampled.iter().copied().step_by(sampled.len().div_ceil(EXAMPLE_CANDIDATES).max(1)).collect();
    let directions: Vec<_> = sampled.iter().map(|&at| pool.points.smooth[at]).collect();
    let typicality: Vec<f32> = sampled.iter().map(|&at| pool.affinities[at].iter().map(|a| a.1).sum()).collect();
    let (mut distances, mut examples) = (vec![2.0f32; sampled.len()], Vec::new());
    for _ in 0..count.min(sampled.len()) {
        let next = top(distances.iter().zip(&typicality).map(|(distance, typical)| distance * (typical + 1.0)), 1)[0];
        examples.push(pool.sample[sampled[next]]);
        let apart = cosines(&directions, &directions[next]).into_iter().map(|cosine| 1.0 - cosine);
        distances.iter_mut().zip(apart).for_each(|(distance, apart)| *distance = distance.min(apart));
        distances[next] = -1.0;
    }
    // A small bag of a large corpus has few sampled members.
    let others: Vec<_> =
        cells.iter().flat_map(|&c| pool.members(c)).filter(|row| !examples.contains(row)).take(count).collect();
    examples.into_iter().chain(others).take(count).collect()
}
