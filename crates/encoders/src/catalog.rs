//! From a model's name to its encoder: the pinned models, a hub repository or a folder.

use crate::encoder::Encoder;
use crate::files::Repository;
use crate::image::{ImageEncoder, Preprocessing};
use crate::resnet::{self, Architecture};
use crate::text::{Reading, TextEncoder};
use crate::{Device, Problem, config, runtime};
use exnav_item::Kind;
use std::path::Path;

type Loaded = Result<Box<dyn Encoder>, Problem>;

/// A model that has a short name.
struct Named {
    name: &'static str,
    kind: Kind,
    /// Takes the folder of downloads.
    load: fn(&Path, Device) -> Loaded,
}

const NAMED: [Named; 5] = [
    Named {
        name: "minilm",
        kind: Kind::Texts,
        load: |cache, device| minilm(MINILM_INT8, cache, device),
    },
    Named {
        name: "minilm-fp32",
        kind: Kind::Texts,
        load: |cache, device| minilm(MINILM_FP32, cache, device),
    },
    Named {
        name: "resnet18",
        kind: Kind::Images,
        load: |cache, device| resnet(RESNET18, Architecture::RESNET18_INT8, cache, device),
    },
    Named {
        name: "resnet18-fp32",
        kind: Kind::Images,
        load: |cache, device| resnet(RESNET18, Architecture::RESNET18, cache, device),
    },
    Named {
        name: "resnet50",
        kind: Kind::Images,
        load: |cache, device| resnet(RESNET50, Architecture::RESNET50, cache, device),
    },
];

/// One exact file on the hub.
struct Pinned {
    repository: &'static str,
    revision: &'static str,
    file: &'static str,
    sha256: &'static str,
}

const MINILM_TOKENIZER: Pinned = Pinned {
    repository: "Xenova/all-MiniLM-L6-v2",
    revision: "751bff37182d3f1213fa05d7196b954e230abad9",
    file: "tokenizer.json",
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};
const MINILM_INT8: Pinned = Pinned {
    file: "onnx/model_quantized.onnx",
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ..MINILM_TOKENIZER
};
const MINILM_FP32: Pinned = Pinned {
    file: "onnx/model.onnx",
    sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    ..MINILM_TOKENIZER
};
/// How many tokens MiniLM reads at a time, by its sentence-transformers config.
const MINILM_WINDOW: usize = 256;
const RESNET18: Pinned = Pinned {
    repository: "timm/resnet18.a1_in1k",
    revision: "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    file: "model.safetensors",
    sha256: "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
};
const RESNET50: Pinned = Pinned {
    repository: "timm/resnet50.a1_in1k",
    revision: "767268603ca0cb0bfe326fa87277f19c419566ef",
    file: "model.safetensors",
    sha256: "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
};

impl Pinned {
    fn read(&self, cache: &Path) -> Result<Vec<u8>, Problem> {
        Repository::hub(cache, self.repository, self.revision)?.pinned(self.file, self.sha256)
    }
}

/// The encoders that new corpora get.
#[derive(Clone, Debug, Default)]
pub struct ModelChoice {
    pub text: Option<String>,
    pub image: Option<String>,
    pub device: Device,
}

impl ModelChoice {
    pub fn for_kind(&self, kind: Kind) -> String {
        let (chosen, default) = match (kind, self.device) {
            (Kind::Texts, Device::Cpu) => (&self.text, "minilm"),
            (Kind::Images, Device::Cpu) => (&self.image, "resnet18"),
            // The GPU provider does not run these quantised operators.
            (Kind::Texts, Device::Cuda) => (&self.text, "minilm-fp32"),
            (Kind::Images, Device::Cuda) => (&self.image, "resnet18-fp32"),
            _ => return String::new(),
        };
        let name = chosen.as_deref().unwrap_or(default);
        let folder = Path::new(name)
            .canonicalize()
            .ok()
            .filter(|path| name.contains(['/', '.']) && path.is_dir());
        folder.map_or(name.into(), |folder| folder.to_string_lossy().into_owned())
    }
}

pub(crate) fn load(name: &str, kind: Kind, cache: &Path, device: Device) -> Loaded {
    runtime::start(cache)?;
    match NAMED
        .iter()
        .find(|named| named.name == name && named.kind == kind)
    {
        Some(named) => (named.load)(cache, device),
        None if name.contains('/') => described(&Repository::named(cache, name)?, kind, device),
        None => {
            let names: Vec<_> = NAMED
                .iter()
                .filter(|named| named.kind == kind)
                .map(|named| named.name)
                .collect();
            let names = names.join(", ");
            Err(format!(
                "for {kind}, use {names}, a hub repository as owner/name[@revision], or a folder"
            )
            .into())
        }
    }
}

fn minilm(graph: Pinned, cache: &Path, device: Device) -> Loaded {
    let tokenizer = MINILM_TOKENIZER.read(cache)?;
    let reading = Reading::mean_of(MINILM_WINDOW);
    Ok(Box::new(TextEncoder::new(
        graph.read(cache)?,
        &tokenizer,
        reading,
        device,
    )?))
}

fn resnet(weights: Pinned, architecture: Architecture, cache: &Path, device: Device) -> Loaded {
    let graph = resnet::graph(&weights.read(cache)?, architecture)?;
    Ok(Box::new(ImageEncoder::new(
        graph,
        Preprocessing::IMAGENET,
        device,
    )?))
}

/// A model that describes itself in its own config files.
fn described(repository: &Repository, kind: Kind, device: Device) -> Loaded {
    if kind == Kind::Texts {
        let graph = first_of(repository, &["onnx/model.onnx", "model.onnx"])?;
        let tokenizer = repository
            .file("tokenizer.json")?
            .ok_or("it has no tokenizer.json")?;
        let reading = config::reading(repository)?;
        return Ok(Box::new(TextEncoder::new(
            graph, &tokenizer, reading, device,
        )?));
    }
    let graph = first_of(
        repository,
        &["onnx/vision_model.onnx", "onnx/model.onnx", "model.onnx"],
    )?;
    let preprocessing = config::preprocessing(repository)?;
    Ok(Box::new(ImageEncoder::new(graph, preprocessing, device)?))
}

fn first_of(repository: &Repository, files: &[&str]) -> Result<Vec<u8>, Problem> {
    for file in files {
        if let Some(bytes) = repository.file(file)? {
            return Ok(bytes);
        }
    }
    repository.forget_absences();
    Err(format!("it has none of {}", files.join(", ")).into())
}
