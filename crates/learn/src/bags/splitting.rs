//! Divides cells into groups. A group is stored as some of its items, its witnesses, as cells change with the index.

use exnav_index::simd::add_scaled;
use exnav_index::{Index, Key, LEADING, Reduced, cells};
use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_clustering::KMeans;
use linfa_ndarray::{Array1, Array2};

const WITNESSES: usize = 128;
/// Bags are only a rough guide, so k-means is not run to the end.
const KMEANS_ROUNDS: u64 = 20;
const KMEANS_TOLERANCE: f32 = 1e-3;

fn centres_of(index: &Index, cells: &[usize]) -> Vec<Reduced> {
    cells.iter().map(|&cell| index.centres()[cell]).collect()
}

/// Clusters `cells` into at most `count` groups, and returns the witnesses of each.
pub(super) fn witnesses(index: &Index, cells: &[usize], count: usize) -> Vec<Vec<Key>> {
    let clusters = cluster(&centres_of(index, cells), count);
    let of_cluster = |number: usize| {
        let own_cells = cells
            .iter()
            .zip(&clusters)
            .filter(|(_, cluster)| **cluster == number);
        let ranges = own_cells.map(|(&cell, _)| index.cell(cell));
        let size: usize = ranges.clone().map(|rows| rows.len()).sum();
        let rows = ranges.flatten().step_by(size.div_ceil(WITNESSES).max(1));
        rows.map(|row| index.key(row)).collect::<Vec<_>>()
    };
    (0..count)
        .map(of_cluster)
        .filter(|keys| !keys.is_empty())
        .collect()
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
        .max_n_iterations(KMEANS_ROUNDS)
        .tolerance(KMEANS_TOLERANCE);
    let clusters: Array1<usize> = settings
        .fit(&records)
        .expect("there are more cells than bags")
        .predict(&records);
    clusters.to_vec()
}

/// Gives each of `cells` to the group whose witnesses' mean is nearest. Returns each group's position with its cells.
///
/// A group whose witnesses have all been deleted is left out.
pub(super) fn share_out(
    index: &Index,
    cells: &[usize],
    witnesses: &[Vec<Key>],
) -> Vec<(usize, Vec<usize>)> {
    let located = witnesses
        .iter()
        .enumerate()
        .filter_map(|(number, keys)| Some((number, mean(index, keys)?)));
    let (numbers, means): (Vec<_>, Vec<_>) = located.unzip();
    let mut groups: Vec<_> = numbers
        .into_iter()
        .map(|number| (number, Vec::new()))
        .collect();
    if !means.is_empty() {
        for (&cell, nearest) in cells
            .iter()
            .zip(cells::assign(&centres_of(index, cells), &means))
        {
            groups[usize::from(nearest)].1.push(cell);
        }
    }
    groups
}

fn mean(index: &Index, keys: &[Key]) -> Option<Reduced> {
    let rows: Vec<_> = keys.iter().filter_map(|&key| index.row(key)).collect();
    let mut mean: Reduced = [0.0; _];
    for &row in &rows {
        add_scaled(&mut mean, (rows.len() as f32).recip(), &index.reduced(row));
    }
    (!rows.is_empty()).then_some(mean)
}
