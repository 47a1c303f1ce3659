//! Reads a file of labels, in any format that ExNav reads.

use anyhow::{Result, anyhow, bail};
use exnav_item::{Entry, Metadata};
use exnav_proto::Verdict;
use exnav_sources::{self as sources};

/// A row that has a cell in the column asked for.
pub struct Row {
    /// As it stands in the file, with any spaces around it.
    pub id: String,
    pub value: String,
    others: Metadata,
}

impl Row {
    pub fn has_other_cells(&self) -> bool {
        !self.others.is_empty()
    }

    pub fn cell(&self, name: &str) -> Option<&str> {
        let (_, cell) = self
            .others
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name))?;
        Some(cell)
    }

    pub fn verdict(&self) -> Result<Verdict> {
        Ok(match self.value.to_lowercase().trim_prefix("verdict_") {
            "relevant" | "yes" | "y" | "1" | "true" => Verdict::Relevant,
            "irrelevant" | "no" | "n" | "0" | "false" => Verdict::Irrelevant,
            "skip" => Verdict::Skip,
            _ => bail!(
                "item {:?} has the verdict {:?}, which is none of relevant, irrelevant and skip",
                self.id,
                self.value
            ),
        })
    }
}

/// The rows that have a cell in `column`. A row that cannot be read is an error.
pub fn rows_with(path: &str, column: &str) -> Result<Vec<Row>> {
    let options = sources::Options {
        id_column: Some("id".into()),
        verbatim_ids: true,
        text_columns: vec![column.into()],
        ..Default::default()
    };
    let is_csv = path.to_lowercase().trim_suffix(".gz").ends_with(".csv");
    let plain = |cell: &str| -> String {
        if is_csv {
            exnav_explorer::unescape_cell(cell)
        } else {
            cell
        }
        .into()
    };
    let mut rows = Vec::new();
    let mut collect = |entry: Entry| {
        match entry {
            Ok(item) => rows.push(Row {
                id: plain(&item.id),
                value: item.text().into(),
                others: item
                    .metadata
                    .iter()
                    .map(|(name, cell)| (plain(name), plain(cell)))
                    .collect(),
            }),
            Err(failure) if failure.is_blank => {}
            Err(failure) => return Err(failure.reason.into()),
        }
        Ok(())
    };
    tokio::task::block_in_place(|| sources::open(path, &options)?.read(&mut collect))
        .map_err(|problem| anyhow!("{path}: {problem}"))?;
    Ok(rows)
}
