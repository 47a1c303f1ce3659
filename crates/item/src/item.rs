//! An item between its source and its encoder.

use crate::Kind;
use exnav_index::simd::normalise;
use half::f16;
use half::slice::HalfFloatSliceExt;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub const ID_BYTES: usize = 1024;
/// A text, or a row of any file.
pub const TEXT_BYTES: usize = 16 << 20;
/// Keeps any one item within the 4 MiB that gRPC clients accept by default.
pub const METADATA_BYTES: usize = 1 << 20;
pub const IMAGE_BYTES: usize = 256 << 20;
pub const DIMENSIONS: usize = 4096;
pub const COLUMNS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Text(String),
    Image(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Little-endian `f16`s, of unit length.
    Vector(#[serde(with = "serde_bytes")] Vec<u8>),
    /// A table's row, which is all metadata.
    Cells,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RawItem {
    pub id: String,
    pub content: Content,
    pub metadata: Metadata,
}

pub type Metadata = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub item_id: String,
    pub reason: String,
    /// The row was read, and holds no item: its text is empty, or it holds totals.
    #[serde(skip)]
    pub is_blank: bool,
}

/// An item, or why it could not be read.
pub type Entry = Result<RawItem, Failure>;

pub fn failure(item_id: &str, reason: impl ToString) -> Failure {
    Failure {
        item_id: item_id[..item_id.floor_char_boundary(ID_BYTES)].into(),
        reason: reason.to_string(),
        is_blank: false,
    }
}

pub fn halves(vector: &[f32]) -> Vec<f16> {
    let mut halves = vec![f16::ZERO; vector.len()];
    halves.convert_from_f32_slice(vector);
    halves
}

pub fn unit(mut vector: Vec<f32>) -> Result<Vec<f32>, String> {
    let largest = vector
        .iter()
        .fold(0.0, |most: f32, value| most.max(value.abs()));
    if vector.len() > DIMENSIONS {
        return Err(format!(
            "the vector has {} values, and at most {DIMENSIONS} are allowed",
            vector.len()
        ));
    } else if !vector.iter().all(|value| value.is_finite()) {
        return Err("the vector holds NaN or infinity".into());
    } else if largest == 0.0 {
        return Err("the vector is empty or all zero, so it has no direction".into());
    }
    vector.iter_mut().for_each(|value| *value /= largest);
    normalise(&mut vector);
    Ok(vector)
}

impl Content {
    pub fn vector(values: Vec<f32>) -> Result<Self, String> {
        Ok(Self::Vector(
            bytemuck::cast_slice(&halves(&unit(values)?)).to_vec(),
        ))
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Image(bytes) | Self::Vector(bytes) => bytes,
            Self::Cells => &[],
        }
    }

    /// The length of a vector.
    pub fn width(&self) -> Option<usize> {
        matches!(self, Self::Vector(_)).then(|| self.bytes().len() / size_of::<f16>())
    }

    pub fn check(&self, kind: Kind) -> Result<(), String> {
        match (self, kind) {
            (Self::Text(text), Kind::Texts) if text.trim().is_empty() => {
                Err("the text is empty".into())
            }
            (Self::Text(text), Kind::Texts) if text.contains('\0') => {
                Err("the text holds a NUL character".into())
            }
            (Self::Text(text), Kind::Texts) if text.len() > TEXT_BYTES => {
                Err("the text is over 16 MiB".into())
            }
            (Self::Text(_), Kind::Texts)
            | (Self::Image(_), Kind::Images)
            | (Self::Cells, Kind::Table) => Ok(()),
            (Self::Vector(_), Kind::Vectors | Kind::Graph) => Ok(()),
            (Self::Text(_), _) => Err(format!("a text does not suit a corpus of kind {kind}")),
            (Self::Image(_), _) => Err(format!("an image does not suit a corpus of kind {kind}")),
            (Self::Vector(_), _) => Err(format!("a vector does not suit a corpus of kind {kind}")),
            (Self::Cells, _) => Err("there is no content".into()),
        }
    }
}

impl RawItem {
    pub fn metadata_bytes(&self) -> usize {
        self.metadata
            .iter()
            .map(|(name, value)| name.len() + value.len())
            .sum()
    }

    pub fn check(&self, kind: Kind) -> Result<(), String> {
        if self.id.is_empty() || self.id.len() > ID_BYTES || self.id.contains('\0') {
            return Err(format!(
                "an id needs from 1 to {ID_BYTES} bytes, and no NUL character"
            ));
        } else if self.metadata_bytes() > METADATA_BYTES {
            return Err("the metadata is over 1 MiB".into());
        }
        self.content.check(kind)
    }

    /// Of the content and the metadata. Stores hold it, so it must never change.
    pub fn hash(&self) -> i64 {
        hash(self.content.bytes(), &self.metadata)
    }

    /// Of the content alone.
    pub fn content_hash(&self) -> i64 {
        content_hash(self.content.bytes())
    }

    /// Empty unless it is a text.
    pub fn text(&self) -> &str {
        if let Content::Text(text) = &self.content {
            text
        } else {
            ""
        }
    }
}

/// The same as the hash of an item with this content and no metadata.
pub fn content_hash(content: &[u8]) -> i64 {
    hash(content, &Metadata::new())
}

fn hash(content: &[u8], metadata: &Metadata) -> i64 {
    let metadata = postcard::to_stdvec(metadata).expect("strings serialise");
    xxh3_64_with_seed(content, xxh3_64(&metadata)) as i64
}
