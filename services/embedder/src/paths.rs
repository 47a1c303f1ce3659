//! Ingests a file or a folder, once it is known to suit its corpus.

use crate::Ingester;
use crate::ingest::check_name;
use crate::pairing::{self, FOLLOWING};
use crate::staging::{Stager, add_columns};
use exnav_item::{Entry, Ids, Kind, plain};
use exnav_sources::{self as sources, Options, Source};
use exnav_store::{Corpus, Error as StoreError, Job, Profile};
use exnav_wire::{Error, Result, blocking, invalid};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

/// Items read ahead of the shard being stored, in batches of at most so many bytes.
const BATCH: (usize, usize) = (512, 4 << 20);

async fn open(path: &str, options: &Options) -> Result<Source> {
    let (opened, options) = (path.to_owned(), options.clone());
    let source = blocking(move || sources::open(&opened, &options)).await?;
    source.map_err(|error| invalid("path", format!("{path}: {error}")))
}

/// Whether the source gives other ids to the items that the corpus has.
fn changes_ids(corpus: &Corpus, source: &Source) -> bool {
    corpus.changes > 0
        && match (&corpus.profile.ids, &source.ids) {
            (Ids::RowNumbers, Ids::Column(_)) | (Ids::Column(_), Ids::RowNumbers) => true,
            (Ids::Column(old), Ids::Column(new)) => plain(old) != plain(new),
            _ => false,
        }
}

fn check_suits(
    corpus: &Corpus,
    source: &Source,
    is_other_source: bool,
    replace: bool,
) -> Result<()> {
    let origin = |ids: &Ids| {
        if let Ids::Column(name) = ids {
            format!("ids from {name:?}")
        } else {
            "no id column".into()
        }
    };
    let Corpus { id, profile, .. } = corpus;
    Err(Error::Precondition(if profile.kind != source.kind {
        format!(
            "corpus {id:?} is of kind {}, and the source is of kind {}",
            profile.kind, source.kind
        )
    } else if source.kind == Kind::Graph && is_other_source && !replace {
        "a graph is embedded as a whole; pass --replace to replace the corpus's".into()
    } else if changes_ids(corpus, source) && !replace {
        format!(
            "corpus {id:?} has {}, and the source has {}; use another corpus, or pass --replace. {FOLLOWING}",
            origin(&profile.ids),
            origin(&source.ids)
        )
    } else {
        return Ok(());
    }))
}

impl Ingester {
    /// Checks the whole source, then starts reading it in the background. Returns the job and how it is read.
    pub async fn path(
        &self,
        corpus_id: &str,
        path: &str,
        options: Options,
        replace: bool,
    ) -> Result<(Job, String)> {
        check_name(corpus_id)?;
        let (resolved, confine) = self.roots.admit(path)?;
        let earlier = match self.store.corpus(corpus_id).await {
            Err(StoreError::NotFound { .. }) => Profile::default(),
            found => found?.profile,
        };
        let remembered_id_column = if let Ids::Column(name) = &earlier.ids {
            Some(name.clone())
        } else {
            None
        };
        let options = Options {
            confine,
            remembered_id_column,
            remembered_text_columns: earlier.text_columns.clone(),
            ..options
        };
        // Opened by the name given, as a link's target may have no extension.
        let source = open(path, &options).await?;
        let mut corpus = match self.store.corpus(corpus_id).await {
            Err(StoreError::NotFound { .. }) => self.create(corpus_id, source.kind).await?,
            found => found?,
        };
        let jobs = self.store.jobs(corpus.number, "", 1000).await?;
        let is_other_source = jobs
            .iter()
            .find(|job| job.ingested + job.unchanged > 0)
            .is_some_and(|job| job.source != resolved);
        check_suits(&corpus, &source, is_other_source, replace)?;

        let is_numbered = source.ids == Ids::RowNumbers;
        let is_renaming =
            replace && corpus.changes > 0 && (is_numbered || changes_ids(&corpus, &source));
        let refuse_changes = is_numbered
            && !replace
            && (is_other_source || self.store.has_sessions(corpus.number).await?);
        let amend = |profile: &mut Profile| {
            let known: Vec<_> = profile.columns.iter().map(|name| plain(name)).collect();
            add_columns(
                profile,
                source
                    .columns
                    .iter()
                    .filter(|name| !known.contains(&plain(name))),
            );
            if !is_renaming {
                profile.ids.clone_from(&source.ids);
            }
        };
        corpus.profile = self.store.amend_profile(corpus.number, amend).await?;
        let job = self
            .store
            .start_job(corpus.number, &resolved, source.count)
            .await?;
        let started = (job.clone(), source.summary.clone());
        let (this, path) = (self.clone(), path.to_owned());
        tokio::spawn(async move {
            let work = async {
                if is_renaming {
                    corpus.profile =
                        pairing::rename(&this.store, &job, &earlier, open(&path, &options).await?)
                            .await?;
                }
                let deletes_unseen = replace || source.kind == Kind::Graph;
                let mut stager = Stager::new(&this.store, corpus, &job, &this.work_waiting);
                stager.refuse_changes = refuse_changes;
                stager.take_all(read_in_background(source)).await?;
                if deletes_unseen {
                    stager.delete_unseen().await?;
                }
                if !options.text_columns.is_empty() {
                    this.store
                        .amend_profile(job.corpus, |profile| {
                            profile.text_columns = options.text_columns
                        })
                        .await?;
                }
                Ok(())
            };
            // The job records the outcome.
            this.run(&job, work).await.ok();
        });
        Ok(started)
    }
}

fn read_in_background(source: Source) -> ReceiverStream<Result<Vec<Entry>>> {
    let (sender, receiver) = mpsc::channel(16);
    tokio::task::spawn_blocking(move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let mut collect = |entry: Entry| {
            bytes += entry
                .as_ref()
                .map_or_default(|item| item.content.bytes().len() + item.metadata_bytes());
            batch.push(entry);
            if batch.len() >= BATCH.0 || bytes >= BATCH.1 {
                bytes = 0;
                sender
                    .blocking_send(Ok(std::mem::take(&mut batch)))
                    .map_err(|_| "the job has stopped")?;
            }
            Ok(())
        };
        // A reader that ended early without a word would pass for a complete source.
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| source.read(&mut collect)));
        let outcome = outcome.unwrap_or_else(|_| Err("the file is damaged".into()));
        sender
            .blocking_send(
                outcome
                    .map(|()| batch)
                    .map_err(|error| invalid("path", error)),
            )
            .ok();
    });
    ReceiverStream::new(receiver)
}
