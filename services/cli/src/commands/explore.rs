use super::reading::Reading;
use super::terminal;
use super::{ingest, job};
use crate::client::{Client, read};
use crate::options::Setup;
use crate::server::{Server, Services};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use exnav_embedder::{Ingester, Roots};
use exnav_proto::*;
use std::path::PathBuf;

#[derive(Clone, Copy, ValueEnum)]
enum Choosing {
    Default,
    MostRelevant,
    Raru,
    Uncertainty,
    RandomizedUncertainty,
    Random,
}

#[derive(Args)]
pub struct Explore {
    /// A file, a folder, a zip archive or an `s3://` address
    path: String,
    /// The corpus to keep it in [default: one named after the path]
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
    /// Ask in the terminal instead of the browser
    #[arg(long)]
    terminal: bool,
    /// Print the page's address without opening it
    #[arg(long, conflicts_with = "terminal")]
    no_open: bool,
    /// The page's port on 127.0.0.1 [default: 50051 if it is free, else any]
    #[arg(long, conflicts_with = "terminal")]
    port: Option<u16>,
    /// Go on with an earlier session
    #[arg(long, value_name = "ID", conflicts_with_all = ["query", "example", "strategy", "seed"])]
    session: Option<String>,
    /// Words that say where to look first
    #[arg(long, value_name = "TEXT")]
    query: Option<String>,
    /// An image like those that you want; may be repeated
    #[arg(long, value_name = "FILE")]
    example: Vec<PathBuf>,
    /// How questions are chosen
    #[arg(long)]
    strategy: Option<Choosing>,
    /// Makes the questions repeatable
    #[arg(long, value_name = "N")]
    seed: Option<i64>,
    #[command(flatten)]
    reading: Reading,
}

impl Explore {
    pub async fn run(self, setup: Setup) -> Result<()> {
        let mut client = Client::local(&self.reading.apply_model(setup)).await?;
        let corpus = self.corpus.clone().unwrap_or_else(|| ingest::corpus_for(&self.path));
        let (job, _) = ingest::start(&mut client, &self.path, &corpus, self.reading.clone()).await?;
        if self.terminal {
            let job = job::finish(&mut client, job).await?;
            job::report(&mut client, &job).await?;
            // The ingest took over Ctrl-C. Every answer is on disk already.
            tokio::spawn(async { tokio::signal::ctrl_c().await.map(|()| std::process::exit(130)) });
            let session = self.session(&mut client, &corpus).await?;
            return terminal::explore(client, session).await;
        }
        let server = match (
            Server::bind(&format!("127.0.0.1:{}", self.port.unwrap_or(50051)), Default::default()).await,
            self.port,
        ) {
            (Err(_), None) => Server::bind("127.0.0.1:0", Default::default()).await?,
            (bound, _) => bound?,
        };
        let address = server.address;
        let mut services: Services = client.local.clone().expect("the client is local");
        // Callers on the port may not read this user's files.
        services.ingester = Ingester { roots: Roots::Only(Vec::new()), ..services.ingester };
        let has_start = self.session.is_some()
            || self.query.is_some()
            || !self.example.is_empty()
            || self.strategy.is_some()
            || self.seed.is_some();
        let prepare = async {
            if !has_start {
                self.show(&format!("http://{address}/#/corpus/{corpus}"))?;
            }
            let job = job::watch(&mut client, job).await?;
            job::report(&mut client, &job).await?;
            if has_start {
                self.show(&format!(
                    "http://{address}/#/session/{}",
                    self.session(&mut client, &corpus).await?.session_id
                ))?;
            }
            eprintln!("Answers are saved as you give them. Press Ctrl-C to stop.");
            std::future::pending().await
        };
        tokio::select! { outcome = server.run(services, true) => outcome, outcome = prepare => outcome }
    }

    fn show(&self, url: &str) -> Result<()> {
        crate::output::line(format!("Explore at {url}"))?;
        if !self.no_open && open::that_detached(url).is_err() {
            eprintln!("No browser could be opened here. Open that address, or pass --terminal.");
        }
        Ok(())
    }

    async fn session(&self, client: &mut Client, corpus: &str) -> Result<Session> {
        if let Some(session_id) = self.session.clone() {
            let session = client
                .explorer
                .get_session(GetSessionRequest { session_id })
                .await?
                .into_inner()
                .session
                .unwrap_or_default();
            ensure!(session.corpus_id == corpus, "that session explores corpus {}, not {corpus}", session.corpus_id);
            return Ok(session);
        }
        let strategy = match self.strategy.unwrap_or(Choosing::Default) {
            Choosing::Default => Strategy::Unspecified,
            Choosing::MostRelevant => Strategy::MostRelevant,
            Choosing::Raru => Strategy::Raru,
            Choosing::Uncertainty => Strategy::Uncertainty,
            Choosing::RandomizedUncertainty => Strategy::RandomizedUncertainty,
            Choosing::Random => Strategy::Random,
        };
        let image = |path: &PathBuf| Ok(Content { content: Some(content::Content::Image(read(path)?)) });
        let request = CreateSessionRequest {
            corpus_id: corpus.into(),
            strategy: strategy.into(),
            query_text: self.query.clone().unwrap_or_default(),
            examples: self.example.iter().map(image).collect::<Result<_>>()?,
            random_seed: self.seed,
            ..Default::default()
        };
        Ok(client.explorer.create_session(request).await?.into_inner().session.unwrap_or_default())
    }
}
