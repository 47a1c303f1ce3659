use super::job::{finish, report};
use super::reading::Reading;
use crate::client::{Client, Connection};
use crate::options::Setup;
use crate::output::{self, printable};
use anyhow::{Context, Result, ensure};
use clap::Args;
use exnav_proto::*;

#[derive(Args)]
pub struct Ingest {
    /// A file, a folder, a zip archive or an `s3://` address; with --server, as the server sees it
    path: String,
    /// The corpus, which is created if need be
    #[arg(long, value_name = "NAME")]
    corpus: String,
    /// Print the finished job as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    connection: Connection,
}

impl Ingest {
    pub async fn run(self, setup: Setup) -> Result<()> {
        let mut client =
            Client::connect(&self.reading.apply_model(setup), &self.connection, true).await?;
        let (job, summary) = start(&mut client, &self.path, &self.corpus, self.reading).await?;
        let job = finish(&mut client, job).await?;
        if self.json {
            let mut json = output::json(&job)?;
            json["summary"] = summary.into();
            output::line(json)?;
        }
        report(&mut client, &job).await
    }
}

/// The corpus that a path gets when none is named: files of one name in different folders are kept apart.
pub fn corpus_for(path: &str) -> String {
    let full = std::fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let stem = full.file_stem().unwrap_or_default().to_string_lossy();
    let name: String = stem
        .chars()
        .take(60)
        .map(|c| if c.is_alphanumeric() { c } else { '-' })
        .collect();
    format!(
        "{name}-{:08x}",
        xxhash_rust::xxh3::xxh3_64(full.as_os_str().as_encoded_bytes()) as u32
    )
}

/// Checks the source and starts its job. Returns the job and how the source is read.
pub async fn start(
    client: &mut Client,
    path: &str,
    corpus: &str,
    reading: Reading,
) -> Result<(Job, String)> {
    if reading.model.is_some() {
        let local = client.local.as_ref().context(
            "a server's operator chooses its models, so --model cannot go with --server",
        )?;
        if let Ok(existing) = local.store.corpus(corpus).await {
            let has = existing.profile.model;
            let wanted = local.ingester.models.for_kind(existing.profile.kind);
            ensure!(
                has == wanted,
                "corpus {corpus:?} is embedded with {has}, not {wanted}; use another corpus"
            );
        }
    }
    let request = IngestPathRequest {
        corpus_id: corpus.into(),
        path: path.into(),
        options: Some(reading.options()),
    };
    let IngestPathResponse { job, summary } =
        client.corpora.ingest_path(request).await?.into_inner();
    eprintln!("Reading {}.", printable(&summary));
    Ok((job.unwrap_or_default(), summary))
}
