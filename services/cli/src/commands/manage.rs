//! What an operator does over gRPC, as commands.

use super::{ingest, terminal};
use crate::client::{Client, Connection, all_pages};
use crate::options::Setup;
use crate::output::{self, line, printable, word};
use anyhow::Result;
use clap::{Args, Subcommand};
use exnav_proto::*;

const PAGE: u32 = 1000;

#[derive(Args)]
pub struct Family<A: Subcommand> {
    #[command(subcommand)]
    pub action: A,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

pub struct Context {
    client: Client,
    json: bool,
}

impl<A: Subcommand> Family<A> {
    pub async fn context(&self, setup: &Setup) -> Result<Context> {
        Ok(Context { client: Client::new(setup, &self.connection).await?, json: self.json })
    }
}

impl Context {
    /// Prints a message as JSON, or else a field a line.
    fn show(&self, message: &impl prost::Name) -> Result<()> {
        let json = output::json(message)?;
        let field = |(name, value): (&String, &serde_json::Value)| {
            vec![name.clone(), value.as_str().map_or_else(|| value.to_string(), String::from)]
        };
        if self.json { line(json) } else { output::table(json.as_object().into_iter().flatten().map(field).collect()) }
    }

    fn say(&self, message: &impl prost::Name, text: &str) -> Result<()> {
        if self.json { self.show(message) } else { line(printable(text)) }
    }

    async fn conclude(&mut self, job: Job) -> Result<()> {
        let job = ingest::finish(&mut self.client, job).await?;
        if self.json {
            self.show(&job)?;
        }
        ingest::report(&mut self.client, &job).await
    }
}

#[derive(Subcommand)]
pub enum Corpora {
    /// List the corpora
    List,
    /// Describe a corpus
    Show { corpus: String },
    /// Delete a corpus with its items, jobs and sessions
    Delete { corpus: String },
    /// Print one item
    Item { corpus: String, id: String },
    /// Delete items from a corpus
    DeleteItems {
        corpus: String,
        #[arg(required = true)]
        ids: Vec<String>,
    },
}

impl Corpora {
    pub async fn run(&self, mut context: Context) -> Result<()> {
        let mut client = context.client.corpora.clone();
        match self {
            Self::List => {
                let corpora = all_pages(async |page_token| {
                    let page =
                        client.list_corpora(ListCorporaRequest { page_size: PAGE, page_token }).await?.into_inner();
                    Ok((page.corpora, page.next_page_token))
                });
                let cells = |corpus: &Corpus| {
                    [corpus.corpus_id.clone(), word(corpus.kind()), corpus.size.to_string(), corpus.model.clone()]
                };
                output::list(context.json, &corpora.await?, ["CORPUS", "KIND", "ITEMS", "MODEL"], cells)
            }
            Self::Show { corpus } => context.show(
                &client
                    .get_corpus(GetCorpusRequest { corpus_id: corpus.clone() })
                    .await?
                    .into_inner()
                    .corpus
                    .unwrap_or_default(),
            ),
            Self::Delete { corpus } => {
                let response = client.delete_corpus(DeleteCorpusRequest { corpus_id: corpus.clone() }).await?;
                context.say(response.get_ref(), &format!("Deleted corpus {corpus}."))
            }
            Self::Item { corpus, id } => {
                let item = client
                    .get_item(GetItemRequest { corpus_id: corpus.clone(), item_id: id.clone() })
                    .await?
                    .into_inner()
                    .item
                    .unwrap_or_default();
                context.say(&item, &output::gist(&item))
            }
            Self::DeleteItems { corpus, ids } => {
                let response = client
                    .delete_items(DeleteItemsRequest { corpus_id: corpus.clone(), item_ids: ids.clone() })
                    .await?;
                context.conclude(response.into_inner().job.unwrap_or_default()).await
            }
        }
    }
}

#[derive(Subcommand)]
pub enum Sessions {
    /// List the sessions, newest first
    List {
        /// Only this corpus's
        #[arg(long, value_name = "NAME")]
        corpus: Option<String>,
    },
    /// Describe a session
    Show { session: String },
    /// Say how far a session has come, and whether to go on
    Progress { session: String },
    /// List a session's likeliest results; `exnav export` gives them all
    Results { session: String },
    /// Report a session's latest audit
    Audit { session: String },
    /// Describe a table session's results as a SQL condition
    Sql { session: String },
    /// Copy a session with all its answers
    Fork { session: String },
    /// Delete a session and its labels
    Delete { session: String },
}

impl Sessions {
    pub async fn run(&self, context: Context) -> Result<()> {
        let mut client = context.client.explorer.clone();
        match self {
            Self::List { corpus } => {
                let sessions = all_pages(async |page_token| {
                    let request = ListSessionsRequest {
                        corpus_id: corpus.clone().unwrap_or_default(),
                        page_size: PAGE,
                        page_token,
                    };
                    let page = client.list_sessions(request).await?.into_inner();
                    Ok((page.sessions, page.next_page_token))
                });
                let cells = |s: &Session| [&s.session_id, &s.corpus_id, &s.name, &s.query_text].map(String::clone);
                output::list(context.json, &sessions.await?, ["SESSION", "CORPUS", "NAME", "QUERY"], cells)
            }
            Self::Show { session } => context.show(
                &client
                    .get_session(GetSessionRequest { session_id: session.clone() })
                    .await?
                    .into_inner()
                    .session
                    .unwrap_or_default(),
            ),
            Self::Progress { session } => {
                let progress =
                    client.get_progress(GetProgressRequest { session_id: session.clone() }).await?.into_inner();
                context.say(&progress, &terminal::describe_progress(&progress))
            }
            Self::Results { session } => {
                let page = client
                    .list_results(ListResultsRequest { session_id: session.clone(), ..Default::default() })
                    .await?
                    .into_inner();
                eprintln!("Showing {} of {} results.", page.results.len(), page.total_size);
                terminal::results(context.json, &page.results)
            }
            Self::Audit { session } => {
                let audit = client
                    .get_audit(GetAuditRequest { session_id: session.clone() })
                    .await?
                    .into_inner()
                    .audit
                    .unwrap_or_default();
                context.say(&audit, &terminal::describe_audit(&audit))
            }
            Self::Sql { session } => {
                let described =
                    client.describe_results(DescribeResultsRequest { session_id: session.clone() }).await?.into_inner();
                eprintln!("Its agreement with the results is {:.3}.", described.agreement);
                context.say(&described, &described.where_clause)
            }
            Self::Fork { session } => {
                let request = ForkSessionRequest { session_id: session.clone(), ..Default::default() };
                let fork = client.fork_session(request).await?.into_inner().session.unwrap_or_default();
                context.say(&fork, &fork.session_id)
            }
            Self::Delete { session } => {
                let response = client.delete_session(DeleteSessionRequest { session_id: session.clone() }).await?;
                context.say(response.get_ref(), &format!("Deleted session {session}."))
            }
        }
    }
}

#[derive(Subcommand)]
pub enum Jobs {
    /// List a corpus's jobs, newest first
    List { corpus: String },
    /// Describe a job
    Show { job: String },
    /// Wait for a job; with no server, also work on it
    Watch { job: String },
    /// Stop a job; what it has ingested stays
    Cancel { job: String },
    /// List the items that a job could not ingest
    Failures { job: String },
}

impl Jobs {
    pub async fn run(&self, mut context: Context) -> Result<()> {
        let mut client = context.client.corpora.clone();
        let mut get = async |id: &String| {
            anyhow::Ok(client.get_job(GetJobRequest { job_id: id.clone() }).await?.into_inner().job.unwrap_or_default())
        };
        match self {
            Self::Show { job } => context.show(&get(job).await?),
            Self::Watch { job } => context.conclude(get(job).await?).await,
            Self::Cancel { job } => context.show(
                &client
                    .cancel_job(CancelJobRequest { job_id: job.clone() })
                    .await?
                    .into_inner()
                    .job
                    .unwrap_or_default(),
            ),
            Self::List { corpus } => {
                let jobs = all_pages(async |page_token| {
                    let page = client
                        .list_jobs(ListJobsRequest { corpus_id: corpus.clone(), page_size: PAGE, page_token })
                        .await?
                        .into_inner();
                    Ok((page.jobs, page.next_page_token))
                });
                let cells = |job: &Job| {
                    [
                        job.job_id.clone(),
                        word(job.state()),
                        job.ingested.to_string(),
                        job.failed.to_string(),
                        job.source.clone(),
                    ]
                };
                output::list(context.json, &jobs.await?, ["JOB", "STATE", "INGESTED", "FAILED", "SOURCE"], cells)
            }
            Self::Failures { job } => {
                let failures = all_pages(async |page_token| {
                    let page = client
                        .list_failures(ListFailuresRequest { job_id: job.clone(), page_size: PAGE, page_token })
                        .await?
                        .into_inner();
                    Ok((page.failures, page.next_page_token))
                });
                output::list(context.json, &failures.await?, ["ID", "REASON"], |failure| {
                    [failure.item_id.clone(), failure.reason.clone()]
                })
            }
        }
    }
}
