use super::{Context, PAGE};
use crate::client::all_pages;
use crate::output::{self, word};
use anyhow::Result;
use clap::Subcommand;
use exnav_proto::*;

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
            anyhow::Ok(
                client
                    .get_job(GetJobRequest { job_id: id.clone() })
                    .await?
                    .into_inner()
                    .job
                    .unwrap_or_default(),
            )
        };
        match self {
            Self::Show { job } => context.show(&get(job).await?),
            Self::Watch { job } => context.conclude(get(job).await?).await,
            Self::Cancel { job } => context.show(
                &client
                    .cancel_job(CancelJobRequest {
                        job_id: job.clone(),
                    })
                    .await?
                    .into_inner()
                    .job
                    .unwrap_or_default(),
            ),
            Self::List { corpus } => {
                let jobs = all_pages(async |page_token| {
                    let page = client
                        .list_jobs(ListJobsRequest {
                            corpus_id: corpus.clone(),
                            page_size: PAGE,
                            page_token,
                        })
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
                output::list(
                    context.json,
                    &jobs.await?,
                    ["JOB", "STATE", "INGESTED", "FAILED", "SOURCE"],
                    cells,
                )
            }
            Self::Failures { job } => {
                let failures = all_pages(async |page_token| {
                    let page = client
                        .list_failures(ListFailuresRequest {
                            job_id: job.clone(),
                            page_size: PAGE,
                            page_token,
                        })
                        .await?
                        .into_inner();
                    Ok((page.failures, page.next_page_token))
                });
                output::list(
                    context.json,
                    &failures.await?,
                    ["ID", "REASON"],
                    |failure| [failure.item_id.clone(), failure.reason.clone()],
                )
            }
        }
    }
}
