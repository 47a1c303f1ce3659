//! The models of one process, each loaded on first use.

use crate::{Device, Model, Problem, catalog, runtime, wheels};
use exnav_item::Kind;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

/// A model, ONNX Runtime or a device that cannot be had.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unusable(String);

impl From<Problem> for Unusable {
    fn from(problem: Problem) -> Self {
        Self(problem.to_string())
    }
}

/// A lock for each model, so that one download holds up no other model's calls.
type Slot = Arc<Mutex<Option<Arc<Model>>>>;

pub struct Encoders {
    /// Where downloads are kept.
    folder: PathBuf,
    device: Device,
    loaded: Mutex<HashMap<(String, Kind), Slot>>,
    /// Apart from the threads that answer questions, so that an ingest does not hold those up.
    pub threads: rayon::ThreadPool,
}

impl Encoders {
    /// With `threads` of 0, as many as the machine or the container's CPU limit allows.
    pub fn new(folder: PathBuf, device: Device, threads: usize) -> Result<Self, Unusable> {
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .map_err(Problem::from)?;
        Ok(Self {
            folder,
            device,
            loaded: Mutex::default(),
            threads,
        })
    }

    /// The model of that name, if the kind has models. Blocks while it is fetched and loaded.
    pub fn model(&self, name: &str, kind: Kind) -> Result<Option<Arc<Model>>, Unusable> {
        if !matches!(kind, Kind::Texts | Kind::Images) {
            return Ok(None);
        }
        let slot = self.slot(name, kind);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.is_none() {
            let encoder = catalog::load(name, kind, &self.folder, self.device)
                .map_err(|problem| Unusable(format!("cannot use model {name}: {problem}")))?;
            *slot = Some(Arc::new(Model(encoder)));
        }
        Ok(slot.clone())
    }

    fn slot(&self, name: &str, kind: Kind) -> Slot {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.entry((name.into(), kind)).or_default().clone()
    }

    /// Fails if a GPU was asked for and cannot be had.
    pub fn check_device(&self) -> Result<(), Unusable> {
        if self.device != Device::Cpu {
            runtime::start(&self.folder)?;
            runtime::builder(self.device)?;
        }
        Ok(())
    }

    /// Fetches ONNX Runtime alone, and returns its path.
    pub fn fetch_runtime(&self) -> Result<PathBuf, Unusable> {
        Ok(wheels::library(&self.folder)?)
    }
}
