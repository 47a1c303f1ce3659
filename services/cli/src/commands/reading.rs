//! The flags that say how to read a source.

use crate::options::Setup;
use clap::{Args, ValueEnum};
use exnav_proto::*;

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
    /// The column of ids; the corpus remembers it
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// A column of the text; repeat it to join several. The corpus remembers them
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
    /// Make the corpus match the source: delete the items that it lacks, and let labels follow rows that have moved
    #[arg(long)]
    replace: bool,
    /// The encoder, whether of texts or of images: see --text-model and --image-model
    #[arg(long)]
    pub model: Option<String>,
}

impl Reading {
    pub fn apply_model(&self, mut setup: Setup) -> Setup {
        if self.model.is_some() {
            (setup.text_model, setup.image_model) = (self.model.clone(), self.model.clone());
        }
        setup
    }

    pub fn options(self) -> SourceOptions {
        let kind = self
            .kind
            .map_or(CorpusKind::Unspecified, |kind| match kind {
                Kind::Texts => CorpusKind::Texts,
                Kind::Images => CorpusKind::Images,
                Kind::Vectors => CorpusKind::Vectors,
                Kind::Graph => CorpusKind::Graph,
                Kind::Table => CorpusKind::Table,
            });
        let [
            id_column,
            vector_column,
            encoding,
            delimiter,
            sheet,
            decimal_mark,
        ] = [
            self.id_column,
            self.vector_column,
            self.encoding,
            self.delimiter,
            self.sheet,
            self.decimal_mark,
        ]
        .map(Option::unwrap_or_default);
        let kind = kind.into();
        let text_columns = self.text_column;
        let replace = self.replace;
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
