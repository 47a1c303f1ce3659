//! What a user may say about a source, in place of what would be inferred.

pub use encoding_rs::Encoding;
use exnav_item::Kind;
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub kind: Option<Kind>,
    pub id_column: Option<String>,
    /// Keeps the spaces around an id and the line endings in it, which a source of items does not.
    pub verbatim_ids: bool,
    pub text_columns: Vec<String>,
    pub vector_column: Option<String>,
    pub encoding: Option<&'static Encoding>,
    pub delimiter: Option<u8>,
    pub sheet: Option<String>,
    pub decimal_mark: Option<char>,
    /// A folder that links must not lead out of.
    pub confine: Option<PathBuf>,
    /// The column that gave the corpus its ids. A file that has it is read by it.
    pub remembered_id_column: Option<String>,
    /// The same for the columns of text.
    pub remembered_text_columns: Vec<String>,
}
