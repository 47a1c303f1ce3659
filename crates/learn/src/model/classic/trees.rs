//! The paper's learner: gradient-boosted trees on the leading components.
//!
//! Shallow trees with random thresholds do not memorise a handful of labels, as stock settings do.

use super::refitted::{Classifier, Example};
use crate::model::probit::logistic;
use exnav_index::{LEADING, Leading, Random};
use rand::RngExt;
use rand::seq::index::sample;

const TREES: usize = 100;
const LEARNING_RATE: f32 = 0.3;
const COLUMNS_PER_TREE: usize = 10;
/// Keeps a leaf's value finite when its items are already fitted.
const LEAF_PENALTY: f32 = 1e-3;

#[derive(Clone, Copy, Default)]
struct Split {
    column: usize,
    threshold: f32,
}

impl Split {
    fn side(self, features: &Leading) -> usize {
        usize::from(features[self.column] > self.threshold)
    }
}

/// A tree of depth two.
struct Tree {
    root: Split,
    children: [Split; 2],
    leaves: [[f32; 2]; 2],
}

impl Tree {
    fn predict(&self, features: &Leading) -> f32 {
        let side = self.root.side(features);
        self.leaves[side][self.children[side].side(features)]
    }
}

/// An example with the gradient and curvature of its loss.
type Residual<'a> = (&'a Leading, [f32; 2]);

pub(crate) struct BoostedTrees {
    base: f32,
    trees: Vec<Tree>,
}

impl Classifier for BoostedTrees {
    fn fit(examples: &[Example], random: &mut Random) -> Self {
        let positives = examples.iter().filter(|(_, relevant)| *relevant).count() as f32;
        let base = (positives / (examples.len() as f32 - positives)).ln();
        let mut scores = vec![base; examples.len()];
        let mut trees = Vec::new();
        for _ in 0..TREES {
            let residuals = examples
                .iter()
                .zip(&scores)
                .map(|((features, relevant), &score)| {
                    let p = logistic(score);
                    (features, [f32::from(*relevant) - p, p * (1.0 - p)])
                });
            let tree = grow(residuals.collect(), random);
            for (score, (features, _)) in scores.iter_mut().zip(examples) {
                *score += tree.predict(features);
            }
            trees.push(tree);
        }
        Self { base, trees }
    }

    fn log_odds(&self, features: &Leading) -> f32 {
        self.base
            + self
                .trees
                .iter()
                .map(|tree| tree.predict(features))
                .sum::<f32>()
    }
}

fn grow(residuals: Vec<Residual>, random: &mut Random) -> Tree {
    let columns = sample(random, LEADING, COLUMNS_PER_TREE).into_vec();
    let root = best_split(&residuals, &columns, random);
    let sides: (Vec<_>, Vec<_>) = residuals
        .into_iter()
        .partition(|(features, _)| root.side(features) == 0);
    let sides = <[_; 2]>::from(sides);
    let children = sides
        .each_ref()
        .map(|side| best_split(side, &columns, random));
    let value =
        |[gradient, curvature]: [f32; 2]| LEARNING_RATE * gradient / (curvature + LEAF_PENALTY);
    Tree {
        root,
        children,
        leaves: [0, 1].map(|side| sums(&sides[side], children[side]).map(value)),
    }
}

/// The best of one random threshold a column, each between two examples.
fn best_split(residuals: &[Residual], columns: &[usize], random: &mut Random) -> Split {
    if residuals.is_empty() {
        return Split::default();
    }
    let mut pick = |column: usize| {
        residuals[random.random_range(0..residuals.len() as u32) as usize].0[column]
    };
    let gain = |split| {
        sums(residuals, split)
            .iter()
            .map(|[gradient, curvature]| gradient * gradient / (curvature + LEAF_PENALTY))
            .sum::<f32>()
    };
    let splits = columns.iter().map(|&column| Split {
        column,
        threshold: (pick(column) + pick(column)) / 2.0,
    });
    splits
        .map(|split| (gain(split), split))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .expect("there are columns")
        .1
}

fn sums(residuals: &[Residual], split: Split) -> [[f32; 2]; 2] {
    let mut sums = [[0.0; 2]; 2];
    for (features, [gradient, curvature]) in residuals {
        let sum = &mut sums[split.side(features)];
        *sum = [sum[0] + gradient, sum[1] + curvature];
    }
    sums
}
