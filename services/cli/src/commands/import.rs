//! Adds labels from a file to a session.

use crate::client::{Client, Connection};
use crate::options::Setup;
use crate::output;
use anyhow::{Result, anyhow, bail};
use clap::Args;
use exnav_embedder::sources::{self, RawItem};
use exnav_proto::*;

const LABELS_A_CALL: usize = 10_000;

#[derive(Args)]
pub struct Import {
    /// A file with the columns `id` and `verdict` (relevant, irrelevant or skip; yes or no; 1 or 0), as `export --labels` writes
    file: String,
    /// The session to add them to
    #[arg(long, value_name = "ID", required_unless_present = "corpus", conflicts_with = "corpus")]
    session: Option<String>,
    /// Start a new session on this corpus instead
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
    /// Print the session's id and the count as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

/// The rows of any file that ExNav reads, each with its cell in `column` as its text. A row that cannot be read is an error.
pub fn rows_with(path: &str, column: &str) -> Result<Vec<(String, RawItem)>> {
    let options =
        sources::Options { id_column: Some("id".into()), text_columns: vec![column.into()], ..Default::default() };
    let mut rows = Vec::new();
    let mut collect = |entry: sources::Entry| {
        match entry {
            Ok(item) => rows.push((String::from_utf8_lossy(item.content.bytes()).into_owned(), item)),
            Err(failure) if failure.reason.ends_with("the text is empty") => {}
            Err(failure) => return Err(failure.reason.into()),
        }
        Ok(())
    };
    tokio::task::block_in_place(|| sources::open(path, &options)?.read(&mut collect))
        .map_err(|problem| anyhow!("{path}: {problem}"))?;
    Ok(rows)
}

impl Import {
    fn label(&self, verdict: &str, item: &RawItem) -> Result<Label> {
        let is_csv = self.file.to_lowercase().ends_with(".csv");
        let plain = |cell: &str| String::from(if is_csv { exnav_explorer::unescape_cell(cell) } else { cell });
        let cell = |name: &str| {
            item.metadata
                .iter()
                .find(|(own, _)| own.eq_ignore_ascii_case(name))
                .map(|(_, cell)| plain(cell))
                .unwrap_or_default()
        };
        let verdict = match verdict.to_lowercase().trim_start_matches("verdict_") {
            "relevant" | "yes" | "y" | "1" | "true" => Verdict::Relevant,
            "irrelevant" | "no" | "n" | "0" | "false" => Verdict::Irrelevant,
            "skip" => Verdict::Skip,
            _ => bail!(
                "{}: item {:?} has the verdict {verdict:?}, which is none of relevant, irrelevant and skip",
                self.file,
                item.id
            ),
        };
        let failed_groups = cell("failed_groups")
            .split(';')
            .filter(|name| !name.is_empty() && self.session.is_some())
            .map(String::from)
            .collect();
        Ok(Label { item_id: plain(&item.id), verdict: verdict.into(), author: cell("author"), failed_groups })
    }

    pub async fn run(self, setup: Setup) -> Result<()> {
        let labels = rows_with(&self.file, "verdict")?
            .iter()
            .map(|(verdict, item)| self.label(verdict, item))
            .collect::<Result<Vec<_>>>()?;
        let mut explorer = Client::new(&setup, &self.connection).await?.explorer;
        let session_id = match self.corpus.clone() {
            None => self.session.unwrap_or_default(),
            Some(corpus_id) => {
                let created = explorer.create_session(CreateSessionRequest { corpus_id, ..Default::default() }).await?;
                created.into_inner().session.unwrap_or_default().session_id
            }
        };
        for labels in labels.chunks(LABELS_A_CALL) {
            let outcome = explorer
                .submit_labels(SubmitLabelsRequest {
                    session_id: session_id.clone(),
                    labels: labels.into(),
                    ..Default::default()
                })
                .await;
            if outcome.is_err() && self.corpus.is_some() {
                explorer.delete_session(DeleteSessionRequest { session_id: session_id.clone() }).await?;
            }
            outcome?;
        }
        match self.json {
            true => output::line(serde_json::json!({ "session_id": session_id, "imported": labels.len() })),
            false => output::line(format!("Imported {} labels into session {session_id}.", labels.len())),
        }
    }
}
