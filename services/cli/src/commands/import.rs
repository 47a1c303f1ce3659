//! Adds labels from a file to a session.

use crate::client::{Client, Connection};
use crate::options::Setup;
use crate::output;
use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use exnav_item::RawItem;
use exnav_proto::*;
use exnav_sources::{self as sources};

const LABELS_A_CALL: usize = 10_000;

#[derive(Args)]
pub struct Import {
    /// A file with the columns `id` and `verdict` (relevant, irrelevant or skip; yes or no; 1 or 0), as `export --labels` writes
    file: String,
    /// The session to add them to
    #[arg(
        long,
        value_name = "ID",
        required_unless_present = "corpus",
        conflicts_with = "corpus"
    )]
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
    let options = sources::Options {
        id_column: Some("id".into()),
        text_columns: vec![column.into()],
        ..Default::default()
    };
    let mut rows = Vec::new();
    let mut collect = |entry: exnav_item::Entry| {
        match entry {
            Ok(item) => rows.push((
                String::from_utf8_lossy(item.content.bytes()).into_owned(),
                item,
            )),
            Err(failure) if failure.reason.ends_with("the text is empty") => {}
            Err(failure) => return Err(failure.reason.into()),
        }
        Ok(())
    };
    tokio::task::block_in_place(|| sources::open(path, &options)?.read(&mut collect))
        .map_err(|problem| anyhow!("{path}: {problem}"))?;
    Ok(rows)
}

/// What stays of a cell when a spreadsheet saves it.
fn letters(cell: &str) -> String {
    cell.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

fn alike(a: &str, b: &str) -> bool {
    a.parse::<f64>()
        .ok()
        .zip(b.parse::<f64>().ok())
        .map_or_else(|| letters(a) == letters(b), |(a, b)| a == b)
}

impl Import {
    fn plain<'a>(&self, cell: &'a str) -> &'a str {
        if self.file.to_lowercase().ends_with(".csv") {
            exnav_explorer::unescape_cell(cell)
        } else {
            cell
        }
    }

    fn cell<'a>(&self, row: &'a RawItem, name: &str) -> Option<&'a str> {
        row.metadata
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name))
            .map(|(_, cell)| self.plain(cell))
    }

    /// A row number means another item in another version of a file, which the row's own content gives away.
    async fn check_content(
        &self,
        client: &mut Client,
        corpus_id: &str,
        row: &RawItem,
    ) -> Result<()> {
        if row.metadata.is_empty() {
            return Ok(());
        }
        let request = GetItemRequest {
            corpus_id: corpus_id.into(),
            item_id: row.id.clone(),
        };
        let item = client
            .corpora
            .get_item(request)
            .await?
            .into_inner()
            .item
            .unwrap_or_default();
        let is_comparable =
            |name: &str| !exnav_explorer::OWN_COLUMNS.contains(&name.to_lowercase().as_str());
        let mut cells = item.metadata.iter().filter(|(name, _)| is_comparable(name));
        let is_alike = match self.cell(row, "text").filter(|_| !item.text.is_empty()) {
            // An item's text may join several columns.
            Some(text) => letters(&item.text).contains(&letters(text)),
            None => {
                cells.all(|(name, own)| self.cell(row, name).is_none_or(|cell| alike(cell, own)))
            }
        };
        ensure!(
            is_alike,
            "{}: its item {} is not the corpus's item of that id. To carry labels to a new version of a file, ingest it \
             into their own corpus with --replace; to import them by id alone, keep only the columns id and verdict",
            self.file,
            row.id
        );
        Ok(())
    }

    fn label(&self, verdict: &str, item: &RawItem) -> Result<Label> {
        let cell = |name| self.cell(item, name).unwrap_or_default();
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
        Ok(Label {
            item_id: self.plain(&item.id).into(),
            verdict: verdict.into(),
            author: cell("author").into(),
            failed_groups,
        })
    }

    pub async fn run(self, setup: Setup) -> Result<()> {
        let rows = rows_with(&self.file, "verdict")?;
        let labels = rows
            .iter()
            .map(|(verdict, row)| self.label(verdict, row))
            .collect::<Result<Vec<_>>>()?;
        let mut client = Client::new(&setup, &self.connection).await?;
        let corpus_id = match &self.session {
            Some(session) => client.session(session).await?.corpus_id,
            None => self.corpus.clone().unwrap_or_default(),
        };
        let corpus = client
            .corpora
            .get_corpus(GetCorpusRequest {
                corpus_id: corpus_id.clone(),
            })
            .await?
            .into_inner()
            .corpus;
        let is_numbered = corpus.is_some_and(|corpus| corpus.numbered);
        for (_, row) in rows.iter().filter(|_| is_numbered) {
            self.check_content(&mut client, &corpus_id, row).await?;
        }
        let mut explorer = client.explorer;
        let session_id = match self.session {
            Some(session_id) => session_id,
            None => {
                let created = explorer
                    .create_session(CreateSessionRequest {
                        corpus_id,
                        ..Default::default()
                    })
                    .await?;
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
                explorer
                    .delete_session(DeleteSessionRequest {
                        session_id: session_id.clone(),
                    })
                    .await?;
            }
            outcome?;
        }
        match self.json {
            true => output::line(
                serde_json::json!({ "session_id": session_id, "imported": labels.len() }),
            ),
            false => output::line(format!(
                "Imported {} labels into session {session_id}.",
                labels.len()
            )),
        }
    }
}
