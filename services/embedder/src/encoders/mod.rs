//! Turns texts and images into vectors with ONNX models. Each item runs alone, so no vector depends on its batch.

mod catalog;
mod config;
mod files;
mod image;
mod onnx;
pub mod picture;
mod resnet;
mod runtime;
mod text;
mod wheels;

pub use catalog::ModelChoice;
pub use runtime::Device;

use crate::Problem;
use crate::item::Content;
use exnav_index::lexical::Term;
use exnav_store::{Kind, Profile};
use exnav_wire::{Error, Result};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// To be stored.
    Corpus,
    /// To be compared with what is stored, as its like.
    Comparison,
    /// To search with.
    Query,
}

#[derive(Default)]
pub struct Encoded {
    /// Of unit length.
    pub vector: Vec<f32>,
    pub terms: Vec<Term>,
    pub thumbnail: Vec<u8>,
    pub shortened: bool,
}

enum Model {
    Text(text::TextEncoder),
    Image(image::ImageEncoder),
}

pub struct Encoder {
    model: Model,
    /// Stands for the weights and the preprocessing.
    pub fingerprint: String,
}

impl Encoder {
    pub fn encode(&self, content: &Content, purpose: Purpose) -> Result<Encoded, String> {
        let encode = || match (&self.model, content) {
            (Model::Text(encoder), Content::Text(text)) => encoder.encode(text, purpose),
            (Model::Image(encoder), Content::Image(bytes)) => encoder.encode(bytes, purpose),
            _ => Err("the content does not suit the corpus's encoder".into()),
        };
        // libjpeg reports its errors by unwinding, and any decoder may panic on a damaged file.
        let encoded =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(encode)).map_err(|panic| {
                format!(
                    "the item is damaged or cut short ({})",
                    panic.downcast_ref::<String>().map_or("no details", |m| m)
                )
            })?;
        let encoded = encoded.map_err(|problem| problem.to_string())?;
        Ok(Encoded {
            vector: crate::item::unit(encoded.vector)?,
            ..encoded
        })
    }

    pub fn check(&self, profile: &Profile) -> Result<()> {
        if profile.fingerprint.is_empty() || profile.fingerprint == self.fingerprint {
            return Ok(());
        }
        Err(Error::Precondition(format!(
            "model {} has other weights or settings than the corpus was embedded with; restore it, or use a new corpus",
            profile.model
        )))
    }
}

type Slot = Arc<Mutex<Option<Arc<Encoder>>>>;

/// The encoders of one process, each loaded on first use.
pub struct Encoders {
    /// Where downloads are kept.
    folder: PathBuf,
    device: Device,
    loaded: Mutex<HashMap<(String, Kind), Slot>>,
    /// Apart from the threads that answer questions, so that an ingest does not hold those up.
    pub(crate) threads: rayon::ThreadPool,
}

impl Encoders {
    /// With `threads` of 0, as many as the machine or the container's CPU limit allows.
    pub fn new(folder: PathBuf, device: Device, threads: usize) -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Self {
            folder,
            device,
            loaded: Mutex::default(),
            threads: threads.map_err(|error| Error::Internal(error.to_string()))?,
        })
    }

    /// The corpus's encoder, if its kind has one. Blocks while it is fetched and loaded.
    pub fn for_corpus(&self, profile: &Profile) -> Result<Option<Arc<Encoder>>> {
        if !matches!(profile.kind, Kind::Texts | Kind::Images) {
            return Ok(None);
        }
        let key = (profile.model.clone(), profile.kind);
        // A lock for each model, so that one download holds up no other model's calls.
        let slot = self
            .loaded
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.is_none() {
            let encoder = catalog::load(&profile.model, profile.kind, &self.folder, self.device);
            let unusable = |problem| {
                Error::Precondition(format!("cannot use model {}: {problem}", profile.model))
            };
            *slot = Some(Arc::new(encoder.map_err(unusable)?));
        }
        slot.iter().try_for_each(|encoder| encoder.check(profile))?;
        Ok(slot.clone())
    }

    /// Fails if a GPU was asked for and cannot be had.
    pub fn check_device(&self) -> Result<()> {
        let check =
            || runtime::start(&self.folder).and_then(|()| runtime::builder(self.device).map(drop));
        if self.device == Device::Cpu {
            Ok(())
        } else {
            check().map_err(|problem| Error::Precondition(problem.to_string()))
        }
    }

    /// Fetches ONNX Runtime alone, and returns its path.
    pub fn fetch_runtime(&self) -> Result<PathBuf> {
        wheels::library(&self.folder).map_err(|problem| Error::Precondition(problem.to_string()))
    }
}
