//! A large index is revised, not fitted again, when its corpus changes a little.

use crate::Pool;
use crate::simulation::fixtures::*;
use crate::simulation::{Run, User};
use exnav_index::lexical::{self, Term};
use exnav_index::{Builder, Entry, Index, Key, Listed, Row};
use ndarray::Array2;
use std::sync::{Arc, LazyLock};

const ITEMS: usize = 24_000;
static ALL: LazyLock<Array2<f32>> = LazyLock::new(|| vectors(ITEMS + 7000, 0.9));

fn words(key: Key) -> Vec<Term> {
    lexical::terms([format!("t{}", key as usize % TOPICS).as_str()].into_iter())
}

fn first_index() -> Index {
    let terms: Vec<_> = (0..ITEMS as Key).map(words).collect();
    Index::of(&ALL.slice(ndarray::s![..ITEMS, ..]).to_owned(), &terms)
}

fn listed(keys: std::ops::Range<usize>) -> Vec<Listed> {
    keys.map(|key| (key as u64, key as Key)).collect()
}

/// The next index, and how many items had to be added to it. An item's vector is the one at its place.
fn revise(index: Index, items: &[Listed]) -> Option<(Index, usize)> {
    let (mut builder, new) = Builder::revise(index, items)?;
    for &(place, key) in &new {
        builder.add(&[Entry {
            key,
            place,
            vector: ALL.row(place as usize).to_vec(),
            terms: &words(key),
        }]);
    }
    assert!(!builder.is_outgrown());
    Some((builder.into_index(), new.len()))
}

#[test]
fn only_new_and_replaced_items_are_added_and_all_are_found() {
    let mut items = listed(0..ITEMS + 1000);
    let sampled = Builder::sample(&items[..ITEMS]);
    let unsampled: Vec<_> = items
        .iter()
        .copied()
        .filter(|item| !sampled.contains(item))
        .take(2)
        .collect();
    let (deleted, replaced) = (unsampled[0].1, unsampled[1].1);
    items.retain(|item| !unsampled.contains(item));
    items.push((ITEMS as u64 + 2000, replaced));
    let (index, added) = revise(first_index(), &items).unwrap();
    assert_eq!(
        (added, index.len(), index.row(deleted)),
        (1001, items.len(), None)
    );
    assert!(
        items
            .iter()
            .all(|&(place, key)| index.place(index.row(key).unwrap()) == place)
    );
    for &(place, key) in items.iter().rev().step_by(500) {
        assert_eq!(
            index.key(index.shortlist(&ALL.row(place as usize).to_vec(), 1, |_| true)[0]),
            key
        );
    }

    let pool = Arc::new(Pool::whole(index.into()));
    let mut run = Run::start(
        pool.clone(),
        seeded(0),
        User::default(),
        &topics(&pool, &[5]),
    );
    run.advance(30);
    assert!(run.quality().f1 > 0.95);
    let is_new = |row: Row| pool.index.key(row) as usize >= ITEMS;
    assert!(
        run.session
            .results()
            .iter()
            .filter(|result| is_new(result.row))
            .count()
            >= 1000 / TOPICS - 1
    );
}

#[test]
fn a_fit_outlives_neither_an_item_that_it_was_drawn_from_nor_a_quarter_of_change() {
    let mut items = listed(0..ITEMS);
    let source = Builder::sample(&items)[0];
    items.retain(|&item| item != source);
    assert!(revise(first_index(), &items).is_none());

    let (grown, _) = revise(first_index(), &listed(0..ITEMS + 3500)).unwrap();
    assert!(revise(grown, &listed(0..ITEMS + 7000)).is_none());
}

#[test]
fn a_topic_that_the_projection_cannot_hold_brings_a_new_fit() {
    let flat = Array2::from_shape_fn((ITEMS, 41), |(n, i)| if i < 40 { ALL[[n, i]] } else { 0.0 });
    let (mut builder, new) =
        Builder::revise(Index::of(&flat, &[]), &listed(0..ITEMS + ITEMS / 100)).unwrap();
    let upright = |&(place, key): &Listed| Entry {
        key,
        place,
        vector: [&[0.0; 40][..], &[1.0]].concat(),
        terms: &[],
    };
    builder.add(&new[..10].iter().map(upright).collect::<Vec<_>>());
    assert!(!builder.is_outgrown());
    builder.add(&new[10..].iter().map(upright).collect::<Vec<_>>());
    assert!(builder.is_outgrown());
}
