//! Finds ONNX Runtime, and runs graphs on it.

use super::Problem;
use super::files::{sha256, write_atomically};
use ort::session::{Session, SessionInputValue};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

const VERSION: &str = "1.23.2";

/// For each system and processor: the platform tag of Microsoft's wheel, and the wheel's SHA-256.
const WHEELS: [(&str, &str, &str, &str); 4] = [
    (
        "linux",
        "x86_64",
        "manylinux_2_28_x86_64",
        "da44b99206e77734c5819aa2142c69e64f3b46edc3bd314f6a45a932defc0b3e",
    ),
    (
        "linux",
        "aarch64",
        "manylinux_2_28_aarch64",
        "bbfd2fca76c855317568c1b36a885ddea2272c13cb0e395002c402f2360429a6",
    ),
    (
        "macos",
        "aarch64",
        "macosx_13_0_arm64",
        "6f91d2c9b0965e86827a5ba01531d5b669770b01775b23199565d6c1f136616c",
    ),
    (
        "macos",
        "x86_64",
        "macosx_13_0_x86_64",
        "87d8b6eaf0fbeb6835a60a4265fde7a3b60157cf1b2764773ac47237b4d48612",
    ),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Cpu,
    Cuda,
}

/// The library that `ORT_DYLIB_PATH` names, or else the cached one, fetched if need be.
pub(super) fn library(cache: &Path) -> Result<PathBuf, Problem> {
    if let Some(path) = std::env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()) {
        return Ok(path.into());
    }
    let name = if cfg!(target_os = "macos") {
        format!("libonnxruntime.{VERSION}.dylib")
    } else {
        format!("libonnxruntime.so.{VERSION}")
    };
    let path = cache.join("onnxruntime").join(&name);
    if !path.exists() {
        fetch(&name, &path).map_err(|problem| {
            format!(
                "cannot fetch ONNX Runtime with pip ({problem}); install pip, or get ONNX Runtime {VERSION} or later \
                 from onnxruntime.ai and set ORT_DYLIB_PATH to its library"
            )
        })?;
    }
    Ok(path)
}

/// Takes the library out of Microsoft's wheel. It needs no Python to run.
fn fetch(name: &str, path: &Path) -> Result<(), Problem> {
    let here = (std::env::consts::OS, std::env::consts::ARCH);
    let (.., platform, checksum) = WHEELS
        .into_iter()
        .find(|wheel| (wheel.0, wheel.1) == here)
        .ok_or("no wheel is pinned for this platform")?;
    tracing::info!("downloading ONNX Runtime {VERSION}");
    let spinner = indicatif::ProgressBar::new_spinner()
        .with_message(format!("Downloading ONNX Runtime {VERSION}"));
    spinner.enable_steady_tick(std::time::Duration::from_millis(100));
    let folder = tempfile::tempdir()?;
    let mut pip = Command::new("python3");
    pip.args([
        "-I",
        "-m",
        "pip",
        "download",
        "--quiet",
        "--no-deps",
        "--only-binary=:all:",
        "--python-version=3.11",
    ]);
    let output = pip
        .args([
            "--platform",
            platform,
            &format!("onnxruntime=={VERSION}"),
            "--dest",
        ])
        .arg(folder.path())
        .output()?;
    spinner.finish_and_clear();
    let Some(wheel) = std::fs::read_dir(&folder)?.next() else {
        return Err(String::from_utf8_lossy(&output.stderr).trim().into());
    };
    let wheel = std::fs::read(wheel?.path())?;
    if sha256(&wheel) != checksum {
        return Err(format!("the wheel's SHA-256 is not {checksum}").into());
    }
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(wheel))?;
    write_atomically(
        path,
        &mut archive.by_name(&format!("onnxruntime/capi/{name}"))?,
    )
}

/// The process's one environment.
static ENVIRONMENT: std::sync::OnceLock<ort::environment::Environment> = std::sync::OnceLock::new();

pub(super) fn start(cache: &Path) -> Result<(), Problem> {
    static STARTING: Mutex<()> = Mutex::new(());
    let _starting = STARTING.lock();
    if ENVIRONMENT.get().is_none() {
        let path = library(cache)?;
        let builder = ort::init_from(&path)
            .map_err(|error| format!("cannot load {}: {error}", path.display()))?;
        ENVIRONMENT.set(builder.with_telemetry(false).build()?).ok();
    }
    Ok(())
}

pub(super) struct Output {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

/// A graph that any number of threads run at once, each on a single-threaded session of its own.
pub(super) struct Network {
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

pub(super) fn builder(device: Device) -> Result<ort::session::builder::SessionBuilder, Problem> {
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
