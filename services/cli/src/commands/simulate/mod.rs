//! Plays a simulated user, with the same session logic as any caller.

mod interests;
mod report;
mod trial;

use super::reading::Reading;
use super::{ingest, job};
use crate::client::Client;
use crate::options::Setup;
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use exnav_explorer::Loaded;
use exnav_learn::Pool;
use exnav_learn::simulation::{self, User};
use exnav_proto::{CreateSessionRequest, Learner, Strategy};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Copy, ValueEnum)]
enum Scheme {
    /// ExNav's default learner and strategy
    Default,
    /// The default learner, most relevant first
    MostRelevant,
    /// The version space, by bisection
    VersionSpace,
    /// The Gaussian process, which is the default for all but tables
    GaussianProcess,
    /// Boosted trees, asked at random
    Random,
    /// Naive Bayes with RARU
    Request,
    /// Boosted trees with traditional uncertainty
    Tu,
    /// Boosted trees with RARU
    Raru,
}

impl Scheme {
    fn session(self) -> (Strategy, Learner) {
        match self {
            Self::Default => (Strategy::Unspecified, Learner::Unspecified),
            Self::MostRelevant => (Strategy::MostRelevant, Learner::Unspecified),
            Self::VersionSpace => (Strategy::Unspecified, Learner::VersionSpace),
            Self::GaussianProcess => (Strategy::Unspecified, Learner::GaussianProcess),
            Self::Random => (Strategy::Random, Learner::Gbdt),
            Self::Request => (Strategy::Raru, Learner::NaiveBayes),
            Self::Tu => (Strategy::Uncertainty, Learner::Gbdt),
            Self::Raru => (Strategy::Raru, Learner::Gbdt),
        }
    }
}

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
    #[arg(required_unless_present = "corpus")]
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
        let index = Loaded::open(&store, &corpus).await?.index;
        let tasks = self
            .interests
            .tasks(&store, &corpus, &index, self.runs, self.seed)
            .await?;
        let (schemes, prunings): (&[_], &[_]) = match index.is_table() {
            true => (&[Scheme::Default, Scheme::VersionSpace], &[Pruning::None]),
            false => (
                &[
                    Scheme::Default,
                    Scheme::Random,
                    Scheme::Request,
                    Scheme::Tu,
                    Scheme::Raru,
                ],
                &[Pruning::None, Pruning::AllSeeing],
            ),
        };
        let schemes = if self.scheme.is_empty() {
            schemes
        } else {
            &self.scheme
        };
        let prunings = if self.pruning.is_empty() {
            prunings
        } else {
            &self.pruning
        };
        let (pool, mut rows) = (Arc::new(Pool::whole(index)), Vec::new());
        let plan = trial::Plan {
            max_labels: self.max_labels as usize,
            targets: &self.target,
            at: &self.at,
            audit: self.audit,
        };
        let bar =
            indicatif::ProgressBar::new((tasks.len() * schemes.len() * prunings.len()) as u64);
        for (task, &scheme, &pruning) in tasks.iter().flat_map(|t| {
            schemes
                .iter()
                .flat_map(move |s| prunings.iter().map(move |p| (t, s, p)))
        }) {
            let (strategy, learner) = scheme.session();
            let request = CreateSessionRequest {
                strategy: strategy.into(),
                learner: learner.into(),
                ..task.session.clone()
            };
            let (settings, _) = exnav_explorer::settings(&request, &corpus)?;
            let outcome = plan.play(
                &pool,
                &settings,
                self.user(pruning),
                &task.interests,
                self.seed,
            );
            rows.push(report::Row {
                task: task.name.clone(),
                scheme: name(scheme),
                pruning: name(pruning),
                outcome,
            });
            bar.inc(1);
        }
        bar.finish_and_clear();
        if self.json {
            crate::output::line(serde_json::to_string(&rows)?)
        } else {
            report::table(&rows, &plan)
        }?;
        report::plot(&rows, &self.plot)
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
