//! Plays several runs of one scheme on one task, and averages them.

use exnav_learn::simulation::{Interest, Quality, Run, User, checkpoints};
use exnav_learn::{Event, Pool, Settings};
use rayon::prelude::*;
use serde::Serialize;
use std::sync::Arc;

pub struct Plan<'a> {
    pub max_labels: usize,
    pub targets: &'a [f64],
    pub at: &'a [usize],
    pub audit: Option<usize>,
}

#[derive(Serialize)]
pub struct Reached {
    pub f1: f64,
    /// The mean, with a run that gave up counted at the cap.
    pub labels: f64,
    pub gave_up: usize,
}

#[derive(Clone, Serialize)]
pub struct Point {
    pub labels: usize,
    pub f1: f64,
    pub recall: f64,
}

/// For precision and for recall: the share of runs whose range held the truth, and its mean width.
#[derive(Serialize)]
pub struct Audited {
    pub coverage: [f64; 2],
    pub width: [f64; 2],
}

#[derive(Serialize)]
pub struct Outcome {
    pub reached: Vec<Reached>,
    /// Means, until the mean F1 reaches the last target.
    pub curve: Vec<Point>,
    pub audit: Option<Audited>,
    /// For a table, each run's results as SQL at the end of the curve.
    pub descriptions: Vec<Described>,
}

#[derive(Serialize)]
pub struct Described {
    where_clause: String,
    agreement: f64,
    factors: Vec<Vec<String>>,
}

struct Player {
    run: Run,
    quality: Quality,
    /// For each target, the labels at which it was first seen.
    reached: Vec<Option<usize>>,
}

impl Player {
    fn advance(&mut self, labels: usize, targets: &[f64]) {
        self.run.advance(labels);
        self.quality = self.run.quality();
        for (reached, _) in self
            .reached
            .iter_mut()
            .zip(targets)
            .filter(|(_, target)| self.quality.f1 >= **target)
        {
            reached.get_or_insert(self.run.labels);
        }
    }

    /// Whether each range holds the truth, and its width.
    fn audit(&mut self, questions: usize) -> [(f64, f64); 2] {
        let plan = self.run.session.plan_audit(questions);
        self.run.session.apply(&Event::Audit(plan));
        let asked = self
            .run
            .session
            .audit()
            .map_or_default(|audit| audit.questions);
        self.run
            .session
            .questions(asked, &[])
            .into_iter()
            .for_each(|question| self.run.answer(question.row, false));
        let report = self.run.session.audit().expect("an audit has begun");
        let judge = |[low, high]: [f64; 2], truth: f64| {
            (
                f64::from((low - 1e-9..=high + 1e-9).contains(&truth)),
                high - low,
            )
        };
        [
            judge(report.precision, self.quality.precision),
            judge(report.recall, self.quality.recall),
        ]
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

impl Plan<'_> {
    pub fn play(
        &self,
        pool: &Arc<Pool>,
        settings: &Settings,
        user: User,
        interests: &[Interest],
        seed: u32,
    ) -> Outcome {
        let start = |(number, interest): (usize, &Interest)| Player {
            run: Run::start(
                pool.clone(),
                Settings {
                    seed: u64::from(seed) << 16 | number as u64,
                    ..settings.clone()
                },
                user,
                interest,
            ),
            quality: Quality::default(),
            reached: vec![None; self.targets.len()],
        };
        let mut players: Vec<_> = interests.par_iter().enumerate().map(start).collect();
        let mut stops = [&checkpoints(self.max_labels), self.at].concat();
        stops.sort_unstable();
        stops.dedup();
        let last_target = self.targets.iter().copied().fold(0.0, f64::max);
        let last_at = self.at.iter().copied().max().unwrap_or(0);
        let (mut stops, mut curve) = (stops.into_iter(), Vec::new());
        for labels in stops.by_ref() {
            players
                .par_iter_mut()
                .with_max_len(1)
                .for_each(|player| player.advance(labels, self.targets));
            let [f1, recall] = [|q: Quality| q.f1, |q: Quality| q.recall]
                .map(|part| mean(players.iter().map(|player| part(player.quality))));
            curve.push(Point { labels, f1, recall });
            if labels >= last_at && (f1 >= last_target || self.audit.is_some()) {
                break;
            }
        }
        let describe = |player: &Player| {
            let found = player.run.session.describe();
            Described {
                where_clause: found.where_clause,
                agreement: found.agreement,
                factors: found.factors,
            }
        };
        let descriptions = players
            .par_iter()
            .filter(|_| pool.index.is_table())
            .map(describe)
            .collect();
        let audit = self.audit.map(|questions| {
            let audits: Vec<_> = players
                .par_iter_mut()
                .map(|player| player.audit(questions))
                .collect();
            Audited {
                coverage: [0, 1].map(|i| mean(audits.iter().map(|a| a[i].0))),
                width: [0, 1].map(|i| mean(audits.iter().map(|a| a[i].1))),
            }
        });
        players.par_iter_mut().with_max_len(1).for_each(|player| {
            let mut later = stops.clone();
            while player.reached.contains(&None)
                && let Some(labels) = later.next()
            {
                player.advance(labels, self.targets);
            }
        });
        let reached = |(at, &f1): (usize, &f64)| Reached {
            f1,
            labels: mean(
                players
                    .iter()
                    .map(|player| player.reached[at].unwrap_or(self.max_labels) as f64),
            ),
            gave_up: players
                .iter()
                .filter(|player| player.reached[at].is_none())
                .count(),
        };
        Outcome {
            reached: self.targets.iter().enumerate().map(reached).collect(),
            curve,
            audit,
            descriptions,
        }
    }
}
