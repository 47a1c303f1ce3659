use crate::client::{Client, Connection};
use crate::options::Setup;
use crate::output::{self, printable, word};
use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use exnav_proto::*;
use indicatif::{ProgressBar, ProgressStyle};
use tokio_util::sync::CancellationToken;

const FAILURES_SHOWN: u32 = 10;

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    #[value(alias = "text")]
    Texts,
    #[value(alias = "image")]
    Images,
    #[value(alias = "vector")]
    Vectors,
    Graph,
    Table,
}

/// Overrides what is inferred about a source.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading the source")]
pub struct Reading {
    /// What the source holds
    #[arg(long)]
    kind: Option<Kind>,
    /// The column of ids
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// A column of the text; repeat it to join several
    #[arg(long, value_name = "NAME")]
    text_column: Vec<String>,
    /// The column of vectors
    #[arg(long, value_name = "NAME")]
    vector_column: Option<String>,
    /// Such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The character between cells, or "tab"
    #[arg(long, value_name = "CHARACTER")]
    delimiter: Option<String>,
    /// A workbook's sheet
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// A table's decimal mark, "." or ","
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<String>,
    /// Make the corpus match the source: delete the items that it lacks, and let row numbers change meaning
    #[arg(long)]
    replace: bool,
    /// The encoder, whether of texts or of images: see --text-model and --image-model
    #[arg(long)]
    model: Option<String>,
}

impl Reading {
    pub fn apply_model(&self, mut setup: Setup) -> Setup {
        if self.model.is_some() {
            (setup.text_model, setup.image_model) = (self.model.clone(), self.model.clone());
        }
        setup
    }

    fn options(self) -> SourceOptions {
        let kind = self.kind.map_or(CorpusKind::Unspecified, |kind| match kind {
            Kind::Texts => CorpusKind::Texts,
            Kind::Images => CorpusKind::Images,
            Kind::Vectors => CorpusKind::Vectors,
            Kind::Graph => CorpusKind::Graph,
            Kind::Table => CorpusKind::Table,
        });
        let [id_column, vector_column, encoding, delimiter, sheet, decimal_mark] =
            [self.id_column, self.vector_column, self.encoding, self.delimiter, self.sheet, self.decimal_mark]
                .map(Option::unwrap_or_default);
        let (kind, text_columns, replace) = (kind.into(), self.text_column, self.replace);
        SourceOptions {
            kind,
            id_column,
            text_columns,
            vector_column,
            encoding,
            delimiter,
            sheet,
            decimal_mark,
            replace,
        }
    }
}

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
        let mut client = Client::new(&self.reading.apply_model(setup), &self.connection).await?;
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
    let name: String = stem.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
    format!("{name}-{:08x}", xxhash_rust::xxh3::xxh3_64(full.as_os_str().as_encoded_bytes()) as u32)
}

/// Checks the source and starts its job. Returns the job and how the source is read.
pub async fn start(client: &mut Client, path: &str, corpus: &str, reading: Reading) -> Result<(Job, String)> {
    if reading.model.is_some() {
        let local = client
            .local
            .as_ref()
            .context("a server's operator chooses its models, so --model cannot go with --server")?;
        if let Ok(existing) = local.store.corpus(corpus).await {
            let (has, wanted) = (existing.profile.model, local.ingester.models.for_kind(existing.profile.kind));
            ensure!(has == wanted, "corpus {corpus:?} is embedded with {has}, not {wanted}; use another corpus");
        }
    }
    let request = IngestPathRequest { corpus_id: corpus.into(), path: path.into(), options: Some(reading.options()) };
    let IngestPathResponse { job, summary } = client.corpora.ingest_path(request).await?.into_inner();
    eprintln!("Reading {}.", printable(&summary));
    Ok((job.unwrap_or_default(), summary))
}

/// Waits for a job, and with no server does its work.
pub async fn finish(client: &mut Client, job: Job) -> Result<Job> {
    let Some((store, worker)) = client.local.clone().and_then(|local| Some((local.store, local.worker?))) else {
        return watch(client, job).await;
    };
    let (corpus, stop) = (store.corpus(&job.corpus_id).await?.number, CancellationToken::new());
    let working = tokio::spawn({
        let stop = stop.clone();
        async move { worker.run(Some(corpus), stop).await }
    });
    let job = tokio::select! {
        job = watch(client, job) => job,
        _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("interrupted; run the same command again to resume")),
    };
    stop.cancel();
    working.await?;
    store.collect_garbage(crate::server::BLOB_GRACE).await?;
    job
}

/// Shows a job's progress until it is over.
pub async fn watch(client: &mut Client, mut job: Job) -> Result<Job> {
    let bar = ProgressBar::new(job.total)
        .with_style(ProgressStyle::with_template("{msg:9} {bar:30} {human_pos}/{human_len}, {eta} left")?);
    let mut updates = client.corpora.watch_job(WatchJobRequest { job_id: job.job_id.clone() }).await?.into_inner();
    while let Some(update) = updates.message().await? {
        job = update.job.unwrap_or_default();
        bar.set_message(if job.state() == JobState::Indexing { "Indexing" } else { "Embedding" });
        bar.set_length(job.total);
        bar.set_position(job.ingested + job.unchanged + job.failed);
    }
    bar.finish_and_clear();
    Ok(job)
}

/// Tells how a job went, and fails if it did or if nothing could be read.
pub async fn report(client: &mut Client, job: &Job) -> Result<()> {
    let request = ListFailuresRequest { job_id: job.job_id.clone(), page_size: FAILURES_SHOWN, ..Default::default() };
    for Failure { item_id, reason } in client.corpora.list_failures(request).await?.into_inner().failures {
        eprintln!(
            "  failed{}: {}",
            if item_id.is_empty() { String::new() } else { format!(" {item_id:?}") },
            printable(&reason)
        );
    }
    if job.failed > FAILURES_SHOWN.into() {
        eprintln!("  `exnav jobs failures {}` lists all {}.", job.job_id, job.failed);
    }
    if job.state() != JobState::Done {
        bail!("the job is {}: {}", word(job.state()), if job.error.is_empty() { "on request" } else { &job.error });
    }
    let size = client
        .corpora
        .get_corpus(GetCorpusRequest { corpus_id: job.corpus_id.clone() })
        .await?
        .into_inner()
        .corpus
        .unwrap_or_default()
        .size;
    let counts =
        [(job.ingested, "ingested"), (job.unchanged, "unchanged"), (job.deleted, "deleted"), (job.failed, "failed")];
    let counts: Vec<_> =
        counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}")).collect();
    ensure!(job.failed == 0 || job.ingested + job.unchanged > 0, "no item could be read");
    eprintln!("Corpus {} is ready: {size} in all{}.", job.corpus_id, counts.concat());
    if job.shortened > 0 {
        eprintln!(
            "{} of the texts run past the 16 windows that the encoder reads. All their words still count as keywords.",
            job.shortened
        );
    }
    if !job.source.is_empty() && size > job.total {
        eprintln!("The corpus also holds items that are not in this source; --replace would delete those.");
    }
    Ok(())
}
