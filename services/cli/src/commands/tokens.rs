use super::search::By;
use crate::client::{Client, Connection};
use crate::options::Setup;
use crate::output;
use anyhow::Result;
use clap::{Args, ValueEnum};
use exnav_proto::*;
use serde_json::json;

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Kmeans,
    Projections,
}

#[derive(Args)]
pub struct Tokens {
    /// The corpus to export or, with a query, whose vocabulary to use
    #[arg(long, value_name = "NAME")]
    corpus: String,
    /// Random k-means, or random projections
    #[arg(long, default_value = "kmeans")]
    method: Method,
    /// Tokens an item, up to 1,000
    #[arg(long, default_value_t = 100, value_name = "N")]
    count: u32,
    #[command(flatten)]
    by: By,
    #[command(flatten)]
    connection: Connection,
}

impl Tokens {
    pub async fn run(self, setup: Setup) -> Result<()> {
        let method = match self.method {
            Method::Kmeans => TokenMethod::RandomKmeans,
            Method::Projections => TokenMethod::RandomProjections,
        };
        let request = ExportTokensRequest {
            corpus_id: self.corpus,
            method: method.into(),
            count: self.count,
            query: self.by.query()?,
        };
        let mut batches = Client::new(&setup, &self.connection)
            .await?
            .explorer
            .export_tokens(request)
            .await?
            .into_inner();
        while let Some(ExportTokensResponse { items, vocabulary }) = batches.message().await? {
            items.iter().try_for_each(|item| {
                output::line(json!({ "item_id": item.item_id, "tokens": item.tokens, "vocabulary": vocabulary }))
            })?;
        }
        Ok(())
    }
}
