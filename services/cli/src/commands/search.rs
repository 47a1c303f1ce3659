use crate::client::{Client, Connection};
use crate::options::Setup;
use crate::output;
use anyhow::{Context, Result};
use clap::Args;
use exnav_proto::*;
use exnav_server::read;
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
#[group(id = "query", multiple = false)]
pub(super) struct By {
    /// An item of the corpus
    #[arg(long, value_name = "ID")]
    item: Option<String>,
    /// A text
    #[arg(long)]
    text: Option<String>,
    /// An image file
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
}

impl By {
    pub(super) fn query(self) -> Result<Option<Query>> {
        let image = self
            .image
            .as_deref()
            .map(read)
            .transpose()?
            .map(content::Content::Image);
        let content = self
            .text
            .map(content::Content::Text)
            .or(image)
            .map(|content| {
                query::Query::Content(Content {
                    content: Some(content),
                })
            });
        Ok(self
            .item
            .map(query::Query::ItemId)
            .or(content)
            .map(|query| Query { query: Some(query) }))
    }
}

#[derive(Args, Default, PartialEq)]
pub(super) struct Filtering {
    /// Only items with this metadata; may be repeated
    #[arg(long, value_name = "COLUMN=VALUE")]
    filter: Vec<String>,
}

impl Filtering {
    pub(super) fn filter(&self) -> Result<Filter> {
        let pair = |text: &String| {
            text.split_once('=')
                .map(|(name, value)| (name.into(), value.into()))
                .context("--filter takes COLUMN=VALUE")
        };
        Ok(Filter {
            metadata: self.filter.iter().map(pair).collect::<Result<_>>()?,
            ..Default::default()
        })
    }
}

#[derive(Args)]
pub struct Search {
    /// The corpus to search
    #[arg(long, value_name = "NAME", requires = "query")]
    corpus: String,
    #[command(flatten)]
    by: By,
    /// How many matches, up to 1,000
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    filtering: Filtering,
    /// Print an array of `item_id` and `score`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Search {
    pub async fn run(self, setup: Setup) -> Result<()> {
        let filter = Some(self.filtering.filter()?);
        let request = SearchSimilarRequest {
            corpus_id: self.corpus,
            query: self.by.query()?,
            limit: self.limit,
            filter,
        };
        let matches = Client::new(&setup, &self.connection)
            .await?
            .explorer
            .search_similar(request)
            .await?
            .into_inner()
            .matches;
        let item = |found: &Match| found.item.clone().unwrap_or_default();
        if self.json {
            return output::line(json!(
                matches
                    .iter()
                    .map(|found| json!({ "item_id": item(found).item_id, "score": found.score }))
                    .collect::<Vec<_>>()
            ));
        }
        output::list(false, &matches, ["ID", "SCORE", "ITEM"], |found| {
            [
                item(found).item_id,
                format!("{:.3}", found.score),
                output::gist(&item(found)),
            ]
        })
    }
}
