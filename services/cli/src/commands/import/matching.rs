//! Finds the item that a row of a label file means.

use super::file::Row;
use crate::client::Client;
use anyhow::{Result, ensure};
use exnav_proto::{Corpus, GetItemRequest, Item};
use tonic::Code;

pub struct Matcher<'a> {
    pub client: &'a mut Client,
    pub corpus: &'a Corpus,
}

impl Matcher<'_> {
    /// The id of the row's item, or `None` if the row says that it was removed, and it is not back.
    pub async fn item_id(&mut self, row: &Row) -> Result<Option<String>> {
        // A space that was typed by accident is no part of the id, but a caller's id may really have one.
        let trimmed = row.id.trim();
        let is_verbatim = trimmed != row.id && self.item(&row.id).await?.is_some();
        if row.cell("item_removed").is_some() {
            // A removed row's number has gone to another row.
            let is_back =
                !self.corpus.numbered && (is_verbatim || self.item(&row.id).await?.is_some());
            return Ok(is_back.then(|| row.id.clone()));
        }
        let id = if is_verbatim { &row.id } else { trimmed };
        if self.corpus.numbered
            && row.has_other_cells()
            && let Some(item) = self.item(id).await?
        {
            ensure!(
                has_same_content(row, &item),
                "its item {id} is not the corpus's item of that id. To carry labels to a new version of a file, ingest it \
                 into their own corpus with --replace; to import them by id alone, keep only the columns id and verdict"
            );
        }
        Ok(Some(id.into()))
    }

    async fn item(&mut self, id: &str) -> Result<Option<Item>> {
        let request = GetItemRequest {
            corpus_id: self.corpus.corpus_id.clone(),
            item_id: id.into(),
        };
        match self.client.corpora.get_item(request).await {
            Err(status) if status.code() == Code::NotFound => Ok(None),
            response => Ok(response?.into_inner().item),
        }
    }
}

/// A row number means another item in another version of a file, which the row's own content gives away.
fn has_same_content(row: &Row, item: &Item) -> bool {
    if let Some(text) = row.cell("text").filter(|_| !item.text.is_empty()) {
        // An item's text may join several columns.
        return letters(&item.text).contains(&letters(text));
    }
    let is_comparable =
        |name: &str| !exnav_explorer::OWN_COLUMNS.contains(&name.to_lowercase().as_str());
    let mut cells = item.metadata.iter().filter(|(name, _)| is_comparable(name));
    cells.all(|(name, own)| row.cell(name).is_none_or(|cell| are_alike(cell, own)))
}

/// What stays of a cell when a spreadsheet saves it.
fn letters(cell: &str) -> String {
    cell.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

fn are_alike(a: &str, b: &str) -> bool {
    match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) => a == b,
        _ => letters(a) == letters(b),
    }
}
