//! Plays a simulated user, with the same session logic as any caller.

mod interests;
mod report;
mod schemes;
mod trial;

use super::reading::Reading;
use super::{ingest, job};
use crate::client::Client;
use crate::options::Setup;
use crate::output;
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use exnav_explorer::Loaded;
use exnav_learn::simulation::{self, User};
use exnav_learn::{Pool, Settings, Tuning};
use exnav_proto::CreateSessionRequest;
use exnav_store::{Corpus, Store};
use interests::Task;
use schemes::Scheme;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Copy, ValueEnum)]
enum Pruning {
    /// No bag is pruned
    None,
    /// The paper's user prunes exactly the bags with nothing relevant
    AllSeeing,
    /// A person prunes the bags whose examples show nothing relevant
    ByExamples,
}

fn name(value: impl ValueEnum) -> String {
    value
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}

#[derive(Args)]
pub struct Simulate {
    /// A source to ingest first
    #[arg(required_unless_present_any = ["corpus", "print_tuning"])]
    path: Option<String>,
    /// The corpus to play on
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
    /// The learners and strategies to compare [default: default,random,request,tu,raru; for a table, default,version-space]
    #[arg(long, value_delimiter = ',')]
    scheme: Vec<Scheme>,
    /// How the user prunes bags before the first question; each is played [default: none,all-seeing; for a table, none]
    #[arg(long, value_delimiter = ',')]
    pruning: Vec<Pruning>,
    /// Runs to average
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Labels after which a run gives up
    #[arg(long, default_value_t = 3000, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    max_labels: u32,
    /// Questions asked at a time
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=100))]
    batch: u16,
    /// The values of F1 to count labels to
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "0.6,0.7,0.8",
        value_name = "F1"
    )]
    target: Vec<f64>,
    /// Also report F1 and recall after these many labels
    #[arg(long, value_delimiter = ',', value_name = "N")]
    at: Vec<usize>,
    /// Start with no labels, instead of one relevant and one irrelevant item
    #[arg(long)]
    cold: bool,
    /// The share of answers that are wrong
    #[arg(long, default_value_t = 0.0, value_name = "SHARE")]
    noise: f64,
    /// At the last of --at, audit each run with this many questions, and report how often the ranges held the truth
    #[arg(long, requires = "at", value_name = "N")]
    audit: Option<usize>,
    /// Picks the tasks and the questions
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u32,
    /// A TOML file with some of the learner's tuned numbers, to try in place of the defaults
    #[arg(long, value_name = "FILE")]
    tuning: Option<PathBuf>,
    /// Print all the tuned numbers in that form, and play nothing
    #[arg(long)]
    print_tuning: bool,
    /// Where to plot F1 against labels, as SVG
    #[arg(long, default_value = "simulation.svg", value_name = "FILE")]
    plot: PathBuf,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    interests: interests::Options,
    #[command(flatten)]
    reading: Reading,
}

impl Simulate {
    pub async fn run(self, setup: Setup) -> Result<()> {
        let tuning = self.tuning()?;
        if self.print_tuning {
            return output::line(toml::to_string(&tuning)?.trim_end());
        }
        self.check()?;
        let (store, corpus) = self.corpus(setup).await?;
        let index = Loaded::open(&store, &corpus).await?.index;
        let tasks = self
            .interests
            .tasks(&store, &corpus, &index, self.runs, self.seed)
            .await?;
        let plan = trial::Plan {
            max_labels: self.max_labels as usize,
            targets: &self.target,
            at: &self.at,
            audit: self.audit,
        };
        let rows = self.play(
            &plan,
            &Arc::new(Pool::tuned(index, tuning)),
            &corpus,
            &tasks,
        )?;
        if self.json {
            output::line(serde_json::to_string(&rows)?)?;
        } else {
            report::table(&rows, &plan)?;
        }
        report::plot(&rows, &self.plot)
    }

    fn check(&self) -> Result<()> {
        ensure!(
            (0.0..=0.5).contains(&self.noise),
            "--noise must be from 0 to 0.5"
        );
        ensure!(
            self.target
                .iter()
                .all(|target| (0.0..=1.0).contains(target)),
            "--target must be from 0 to 1"
        );
        ensure!(
            self.at.iter().all(|&at| at <= self.max_labels as usize),
            "--at must not be beyond --max-labels"
        );
        Ok(())
    }

    fn tuning(&self) -> Result<Tuning> {
        let Some(path) = &self.tuning else {
            return Ok(Tuning::default());
        };
        let tuning: Tuning = toml::from_slice(&exnav_server::read(path)?)
            .with_context(|| path.display().to_string())?;
        tuning.check().with_context(|| path.display().to_string())?;
        Ok(tuning)
    }

    /// Ingests the source first, if there is one.
    async fn corpus(&self, setup: Setup) -> Result<(Store, Corpus)> {
        let mut client =
            Client::local(&self.reading.apply_model(setup), self.path.is_some()).await?;
        let id = self
            .corpus
            .clone()
            .or(self.path.as_deref().map(ingest::corpus_for))
            .unwrap_or_default();
        if let Some(path) = &self.path {
            let job = ingest::start(&mut client, path, &id, self.reading.clone()).await?;
            job::conclude(&mut client, job).await?;
        }
        let store = client.local.expect("the client is local").store;
        let corpus = store.corpus(&id).await?;
        Ok((store, corpus))
    }

    /// Plays each task by each scheme, with each way of pruning.
    fn play(
        &self,
        plan: &trial::Plan,
        pool: &Arc<Pool>,
        corpus: &Corpus,
        tasks: &[Task],
    ) -> Result<Vec<report::Row>> {
        let is_table = pool.index.is_table();
        let schemes = if self.scheme.is_empty() {
            &Scheme::usual(is_table)
        } else {
            &self.scheme
        };
        let prunings = match &self.pruning[..] {
            [] if is_table => &[Pruning::None][..],
            [] => &[Pruning::None, Pruning::AllSeeing],
            chosen => chosen,
        };
        let bar =
            indicatif::ProgressBar::new((tasks.len() * schemes.len() * prunings.len()) as u64);
        let mut rows = Vec::new();
        for task in tasks {
            for scheme in schemes {
                let request = CreateSessionRequest {
                    learner: scheme.learner.into(),
                    ..task.session.clone()
                };
                let settings = Settings {
                    strategy: scheme.strategy,
                    ..exnav_explorer::settings(&request, corpus)?.0
                };
                for &pruning in prunings {
                    let outcome = plan.play(
                        pool,
                        &settings,
                        self.user(pruning),
                        &task.interests,
                        self.seed,
                    );
                    rows.push(report::Row {
                        task: task.name.clone(),
                        scheme: scheme.name.clone(),
                        pruning: name(pruning),
                        outcome,
                    });
                    bar.inc(1);
                }
            }
        }
        bar.finish_and_clear();
        Ok(rows)
    }

    fn user(&self, pruning: Pruning) -> User {
        let pruning = match pruning {
            Pruning::None => simulation::Pruning::None,
            Pruning::AllSeeing => simulation::Pruning::AllSeeing,
            Pruning::ByExamples => simulation::Pruning::ByExamples,
        };
        User {
            seeded: !self.cold,
            slip_rate: self.noise,
            pruning,
            batch: self.batch.into(),
        }
    }
}
