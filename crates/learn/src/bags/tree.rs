//! Which cells each bag holds, and which bags are pruned.

use super::examples::examples;
use super::splitting;
use crate::error::Error;
use crate::event::Split;
use crate::space::Pool;
use exnav_index::Row;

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
        // A corpus of one cell still gets its one bag.
        let fewest_cells = if parent.is_empty() { 1 } else { 2 };
        if bag.divided || bag.cells.len() < fewest_cells {
            return Err(Error::Indivisible(parent.into()));
        }
        Ok(Split {
            parent: parent.into(),
            witnesses: splitting::witnesses(&pool.index, &bag.cells, count),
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
        let child = |(number, cells): (usize, _)| Bag {
            id: format!("{}.{}", parent.id, number + 1)
                .trim_prefix('.')
                .into(),
            cells,
            divided: false,
            pruned: parent.pruned,
        };
        let groups = splitting::share_out(&pool.index, &parent.cells, &split.witnesses);
        let children: Vec<_> = groups.into_iter().map(child).collect();
        parent.divided = !children.is_empty();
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
            for &cell in &bag.cells {
                self.pruned_cells[cell] = pruned;
            }
        }
    }

    /// The undivided bags that hold any item, in the order of the tree.
    pub fn summaries(&self, pool: &Pool, shown: usize) -> Vec<BagSummary> {
        let summary = |bag: &Bag| BagSummary {
            id: bag.id.clone(),
            size: bag.cells.iter().map(|&cell| pool.members(cell).len()).sum(),
            pruned: bag.pruned,
            examples: examples(pool, &bag.cells, shown),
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
            .flat_map(|&cell| pool.members(cell))
    }
}
