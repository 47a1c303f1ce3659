//! Reads corpora as people have them. A source is checked whole before any of it is ingested.

mod bucket;
mod cell;
mod dates;
mod delimited;
mod folder;
mod graph;
mod grid;
mod json;
mod layout;
mod lines;
mod npy;
mod numbers;
mod parquet;
mod quotes;
mod ris;
mod stream;
mod survey;
mod trees;
mod workbook;

pub use crate::item::{Content, Entry, RawItem};

use crate::Problem;
use cell::Cell;
use exnav_proto::SourceOptions;
use exnav_store::{Ids, Kind, Profile};
use exnav_wire::invalid;
use std::path::{Path, PathBuf};

type Result<T, E = Problem> = std::result::Result<T, E>;
type Sink<'a> = &'a mut dyn FnMut(Entry) -> Result<()>;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub kind: Option<Kind>,
    pub id_column: Option<String>,
    pub text_columns: Vec<String>,
    pub vector_column: Option<String>,
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub delimiter: Option<u8>,
    pub sheet: Option<String>,
    pub decimal_mark: Option<char>,
    pub replace: bool,
    /// A folder that links must not lead out of.
    pub confine: Option<PathBuf>,
    /// The corpus so far. A file that has its columns of ids and of text is read by them.
    pub earlier: Profile,
}

impl Options {
    /// Leaves `kind`, `confine` and `earlier` to the caller.
    pub(crate) fn from_proto(given: SourceOptions) -> exnav_wire::Result<Self> {
        let set = |value: String| Some(value).filter(|value| !value.is_empty());
        let encoding = |label: String| {
            let found = encoding_rs::Encoding::for_label_no_replacement(
                label.replace("latin-1", "latin1").as_bytes(),
            );
            found.ok_or_else(|| {
                invalid(
                    "options.encoding",
                    format!("{label:?} is not a known encoding, such as windows-1252"),
                )
            })
        };
        Ok(Self {
            id_column: set(given.id_column),
            text_columns: given.text_columns,
            vector_column: set(given.vector_column),
            encoding: set(given.encoding).map(encoding).transpose()?,
            delimiter: match given.delimiter.as_bytes() {
                [] => None,
                b"\\t" | b"tab" => Some(b'\t'),
                [single] => Some(*single),
                _ => {
                    return Err(invalid(
                        "options.delimiter",
                        "must be one ASCII character, or \"tab\"",
                    ));
                }
            },
            sheet: set(given.sheet),
            decimal_mark: match given.decimal_mark.as_str() {
                "" => None,
                "." | "," => given.decimal_mark.chars().next(),
                _ => return Err(invalid("options.decimal_mark", "must be \".\" or \",\"")),
            },
            replace: given.replace,
            ..Default::default()
        })
    }
}

pub struct Source {
    pub kind: Kind,
    /// The names of the metadata.
    pub columns: Vec<String>,
    pub count: usize,
    pub ids: Ids,
    /// What was inferred, for the user to check.
    pub summary: String,
    reader: Box<dyn FnOnce(Sink) -> Result<()> + Send>,
}

impl Source {
    pub fn read(self, sink: Sink) -> Result<()> {
        (self.reader)(sink)
    }
}

/// One row of a file with columns.
struct Record<'a> {
    /// Such as "line 7".
    place: (&'static str, usize),
    cells: Result<Vec<(&'a str, Cell)>, String>,
}

type Visit<'a> = &'a mut dyn FnMut(Record) -> Result<()>;

/// Reads a file with columns from its start, and returns any remark for the summary.
type Records = Box<dyn Fn(Visit) -> Result<String> + Send>;

/// Opens a file, a folder or an `s3://` address. Blocks, and for `s3://` needs a Tokio runtime.
pub fn open(path: &str, options: &Options) -> Result<Source> {
    let open = || match path {
        _ if path.starts_with("s3://") => bucket::open(path, options),
        _ if Path::new(path).is_dir() => folder::open(
            trees::Tree::directory(path.into(), options.confine.clone())?,
            options,
        ),
        _ => open_file(Path::new(path), options),
    };
    let source = std::panic::catch_unwind(std::panic::AssertUnwindSafe(open))
        .map_err(|_| "the file is damaged")??;
    match options.kind {
        _ if source.count == 0 => Err("it holds no items".into()),
        Some(kind) if kind != source.kind => Err(format!(
            "it is of kind {}, and cannot be read as {kind}",
            source.kind
        )
        .into()),
        _ => Ok(source),
    }
}

fn extension(name: &str) -> String {
    Path::new(name.trim())
        .extension()
        .map(|extension| extension.to_string_lossy().trim().to_lowercase())
        .unwrap_or_default()
}

fn open_file(path: &Path, options: &Options) -> Result<Source> {
    if !path.is_file() {
        return Err("it is neither a file nor a folder".into());
    }
    let name = path.to_string_lossy().trim().to_lowercase();
    let file = stream::File {
        path: path.into(),
        gzipped: name.ends_with(".gz"),
        encoding: options.encoding,
    };
    let records = match extension(name.trim_end_matches(".gz")).as_str() {
        "npy" => return npy::open(file),
        "zip" => return folder::open(trees::Tree::archive(path)?, options),
        "parquet" | "pq" => parquet::records(path.into()),
        "xlsx" | "xlsm" => workbook::records(path.into(), options)?,
        "json" => json::document(file),
        "jsonl" | "ndjson" => json::lines(file),
        "ris" => ris::records(file),
        "csv" | "tsv" | "tab" | "psv" if !graph::is_bare_list(&file, options)? => {
            delimited::records(file, options)?
        }
        "csv" | "tsv" | "tab" | "psv" | "edges" | "edgelist" | "el" => {
            return graph::open_list(&file, options);
        }
        "txt" | "text" | "log" | "md" | "dat" | "" => match () {
            () if ris::is_ris(&file)? => ris::records(file),
            () if graph::is_bare_list(&file, options)? => return graph::open_list(&file, options),
            () if delimited::starts_with_header(&file, options)? => {
                delimited::records(file, options)?
            }
            () => return lines::open(file),
        },
        other if folder::is_image(other) => {
            return Err("it is one image; give the folder that holds the images".into());
        }
        other => {
            let known = "csv, tsv, json, jsonl, parquet, xlsx, ris, txt, edges, npy and zip files, and folders";
            return Err(format!(".{other} files are not supported; ExNav reads {known}").into());
        }
    };
    layout::open(records, options)
}

/// A header as it is compared: in lower case, with underscores between its words.
pub(crate) fn plain(name: &str) -> String {
    name.trim()
        .trim_matches('"')
        .to_lowercase()
        .split([' ', '-', '_', '\u{a0}'])
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// Such as "1 text" or "7 texts".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
