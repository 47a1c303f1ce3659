//! The parts of `tests/bench/exploring.py` that are measured in process: search, and what the shortcuts cost.

use exnav_explorer::Loaded;
use exnav_index::{Key, Row};
use exnav_learn::simulation::{Interest, Run, User};
use exnav_learn::{Pool, Settings, Strategy};
use exnav_store::{Location, Store};
use rayon::prelude::*;
use std::sync::Arc;
use std::time::Instant;

const LABELS: usize = 30;

/// F1 with the shortcuts, and with every item scored for every question and for the results.
fn f1(pool: &Arc<Pool>, interest: &Interest) -> [f64; 2] {
    let start = || {
        Run::start(
            pool.clone(),
            Settings {
                strategy: Strategy::named("uncertainty").expect("it is listed"),
                ..Default::default()
            },
            User::default(),
            interest,
        )
    };
    let mut quick = start();
    let mut scanning = start();
    let rows = (0..pool.len() as Row).collect::<Vec<_>>();
    quick.advance(LABELS);
    while scanning.labels < LABELS {
        let scored = rows
            .par_chunks(512)
            .flat_map_iter(|rows| scanning.session.probabilities(rows).into_iter().zip(rows));
        let open = scored.filter(|(_, row)| scanning.session.verdict(**row).is_none());
        let (_, &row) = open
            .min_by(|a, b| (a.0 - 0.5).abs().total_cmp(&(b.0 - 0.5).abs()))
            .expect("some row is open");
        scanning.answer(row, false);
    }
    let results = scanning.session.exhaustive_results();
    let hits = results
        .iter()
        .filter(|result| interest.relevant.contains(&result.row))
        .count();
    [
        quick.quality().f1,
        2.0 * hits as f64 / (results.len() + interest.relevant.len()) as f64,
    ]
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, data_dir, corpus, input] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give DATA_DIR CORPUS INPUT".into());
    };
    let (queries, tasks): (Vec<Vec<f32>>, Vec<Vec<Key>>) =
        serde_json::from_slice(&std::fs::read(input)?)?;
    let store = Store::open(&Location {
        data_dir: data_dir.into(),
        ..Default::default()
    })
    .await?;
    let loaded = Loaded::open(&store, &store.corpus(corpus).await?).await?;
    let (mut found, mut times) = (Vec::new(), Vec::new());
    // The first pass maps the segments.
    for query in queries.iter().chain(&queries) {
        let start = Instant::now();
        let nearest = loaded.nearest(query, 10, None).await?;
        times.push(start.elapsed().as_secs_f64());
        found.push(
            nearest
                .iter()
                .map(|(row, _)| loaded.index.key(*row))
                .collect::<Vec<_>>(),
        );
    }
    let mut times = times.split_off(queries.len());
    times.sort_by(f64::total_cmp);
    let pool = Arc::new(Pool::whole(loaded.index.clone()));
    let scores: Vec<_> = tasks
        .iter()
        .map(|keys| {
            f1(
                &pool,
                &keys
                    .iter()
                    .filter_map(|&key| loaded.index.row(key))
                    .collect(),
            )
        })
        .collect();
    let [quick, scanning] =
        [0, 1].map(|at| scores.iter().map(|pair| pair[at]).sum::<f64>() / scores.len() as f64);
    let report = serde_json::json!({ "found": found[..queries.len()], "seconds": times[times.len() / 2], "f1": quick, "scanning_f1": scanning });
    println!("{report}");
    Ok(())
}
