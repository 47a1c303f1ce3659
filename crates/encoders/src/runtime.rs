//! Loads ONNX Runtime, and runs graphs on it.

use crate::Problem;
use crate::wheels::library;
use ort::session::{Session, SessionInputValue};
use std::path::Path;
use std::sync::Mutex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Cpu,
    Cuda,
}

/// The process's one environment.
static ENVIRONMENT: std::sync::OnceLock<ort::environment::Environment> = std::sync::OnceLock::new();

pub(crate) fn start(cache: &Path) -> Result<(), Problem> {
    static STARTING: Mutex<()> = Mutex::new(());
    let _starting = STARTING.lock();
    if ENVIRONMENT.get().is_none() {
        // The library reads this as it loads, before any call could turn its telemetry off.
        let is_silenced =
            std::env::var_os("ORT_DISABLE_TELEMETRY").is_some_and(|value| value == "1");
        is_silenced
            .ok_or("the process must set ORT_DISABLE_TELEMETRY=1 before it loads ONNX Runtime")?;
        let path = library(cache)?;
        let builder = ort::init_from(&path)
            .map_err(|error| format!("cannot load {}: {error}", path.display()))?;
        ENVIRONMENT.set(builder.with_telemetry(false).build()?).ok();
    }
    Ok(())
}

pub(crate) struct Output {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

/// A graph that any number of threads run at once, each on a single-threaded session of its own.
pub(crate) struct Network {
    graph: Vec<u8>,
    device: Device,
    idle: Mutex<Vec<Session>>,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

impl Network {
    pub fn new(graph: Vec<u8>, device: Device) -> Result<Self, Problem> {
        let first = session(&graph, device)?;
        let inputs = first
            .inputs()
            .iter()
            .map(|input| input.name().to_owned())
            .collect();
        let outputs = first
            .outputs()
            .iter()
            .map(|output| output.name().to_owned())
            .collect();
        Ok(Self {
            graph,
            device,
            idle: Mutex::new(vec![first]),
            inputs,
            outputs,
        })
    }

    /// The first of `names` that the graph has as an output.
    pub fn output(&self, names: &[&str]) -> Option<String> {
        names
            .iter()
            .find_map(|name| self.outputs.iter().find(|output| output == name))
            .cloned()
    }

    pub fn run(
        &self,
        inputs: Vec<(&str, SessionInputValue)>,
        output: &str,
    ) -> Result<Output, Problem> {
        let idle = || {
            self.idle
                .lock()
                .unwrap_or_else(|poisoned| poisoned.into_inner())
        };
        let taken = idle().pop();
        let mut session = taken.map_or_else(|| session(&self.graph, self.device), Ok)?;
        let outputs = session.run(inputs)?;
        let (shape, values) = outputs[output].try_extract_tensor::<f32>()?;
        let result = Output {
            shape: shape.iter().map(|&side| side as usize).collect(),
            values: values.to_vec(),
        };
        drop(outputs);
        idle().push(session);
        Ok(result)
    }
}

fn session(graph: &[u8], device: Device) -> Result<Session, Problem> {
    Ok(builder(device)?.commit_from_memory(graph)?)
}

pub(crate) fn builder(device: Device) -> Result<ort::session::builder::SessionBuilder, Problem> {
    let environment = ENVIRONMENT
        .get()
        .ok_or("ONNX Runtime has not been started")?;
    let mut builder = Session::builder(environment)?
        .with_intra_threads(1)
        .map_err(|error| error.to_string())?;
    if device == Device::Cuda {
        builder = builder.with_execution_providers([ort::ep::CUDA::default().build().error_on_failure()]).map_err(
            |error| format!("--device cuda needs a GPU, and ORT_DYLIB_PATH set to ONNX Runtime's GPU build ({error})"),
        )?;
    }
    Ok(builder)
}
