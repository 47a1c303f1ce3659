use crate::client::{Client, Connection};
use crate::options::Setup;
use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use exnav_proto::*;
use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    #[value(alias = "ndjson")]
    Jsonl,
    Parquet,
}

#[derive(Args)]
pub struct Export {
    /// The session's id
    session: String,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format [default: as the file's extension says, or csv]
    #[arg(long)]
    format: Option<Format>,
    /// Short for --format jsonl
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Export the labels instead of the results
    #[arg(long)]
    labels: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Export {
    pub async fn run(self, setup: Setup) -> Result<()> {
        let extension = self
            .output
            .as_deref()
            .and_then(Path::extension)
            .map(|extension| extension.to_string_lossy());
        let format = match (
            self.format.or(self.json.then_some(Format::Jsonl)),
            extension,
        ) {
            (None, Some(extension)) => Format::from_str(&extension, true)
                .map_err(|_| anyhow!("name the file .csv, .jsonl or .parquet, or pass --format"))?,
            (format, _) => format.unwrap_or(Format::Csv),
        };
        let format = match format {
            Format::Csv => ExportFormat::Csv,
            Format::Jsonl => ExportFormat::JsonLines,
            Format::Parquet => ExportFormat::Parquet,
        };
        let mut client = Client::new(&setup, &self.connection).await?;
        if let Some(existing) = self
            .output
            .as_ref()
            .and_then(|path| path.canonicalize().ok())
        {
            let corpus_id = client.session(&self.session).await?.corpus_id;
            let jobs = client
                .corpora
                .list_jobs(ListJobsRequest {
                    corpus_id,
                    page_size: 1000,
                    ..Default::default()
                })
                .await?;
            let is_source = jobs
                .into_inner()
                .jobs
                .iter()
                .any(|job| Path::new(&job.source) == existing);
            ensure!(
                !is_source,
                "{} is what the session explores; export to another file",
                existing.display()
            );
        }
        let request = ExportRequest {
            session_id: self.session,
            format: format.into(),
            labels: self.labels,
        };
        let mut parts = client.explorer.export(request).await?.into_inner();
        let mut copy = async |out: &mut dyn Write| {
            while let Some(part) = parts.message().await? {
                out.write_all(&part.data)?;
            }
            anyhow::Ok(out.flush()?)
        };
        let Some(path) = self.output else {
            return copy(&mut std::io::stdout()).await;
        };
        // An export that breaks off leaves any earlier file as it was.
        let folder = std::path::absolute(&path)?
            .parent()
            .context("the output must be a file")?
            .to_owned();
        let mut file = tempfile::Builder::new()
            .permissions(
                path.metadata()
                    .map_or(Permissions::from_mode(0o666), |earlier| {
                        earlier.permissions()
                    }),
            )
            .tempfile_in(folder)
            .with_context(|| format!("cannot write {}", path.display()))?;
        copy(&mut file).await?;
        Ok(file.persist(&path).map(drop)?)
    }
}
