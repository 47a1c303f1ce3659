//! From a model's name to its encoder: the pinned models, a hub repository or a folder.

use super::files::Repository;
use super::image::{ImageEncoder, Preprocessing};
use super::resnet::{self, Architecture};
use super::runtime::{self, Network};
use super::text::{Reading, TextEncoder};
use super::{Device, Encoder, Model, Problem, config};
use exnav_store::Kind;
use std::path::Path;
use xxhash_rust::xxh3::Xxh3;

const MINILM: (&str, &str) = (
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
);
const MINILM_TOKENIZER: &str = "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0";
const MINILM_INT8: (&str, &str) = (
    "onnx/model_quantized.onnx",
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
);
const MINILM_FP32: (&str, &str) = (
    "onnx/model.onnx",
    "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
);
const RESNET18: (&str, &str, &str) = (
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
);
const RESNET50: (&str, &str, &str) = (
    "timm/resnet50.a1_in1k",
    "767268603ca0cb0bfe326fa87277f19c419566ef",
    "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
);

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

enum Parts {
    Text {
        tokenizer: Vec<u8>,
        reading: Reading,
    },
    Image(Preprocessing),
}

pub(super) fn load(
    name: &str,
    kind: Kind,
    cache: &Path,
    device: Device,
) -> Result<Encoder, Problem> {
    runtime::start(cache)?;
    let minilm = |(file, checksum)| -> Result<_, Problem> {
        let repository = Repository::hub(cache, MINILM.0, MINILM.1)?;
        let tokenizer = repository.pinned("tokenizer.json", MINILM_TOKENIZER)?;
        Ok((
            repository.pinned(file, checksum)?,
            Parts::Text {
                tokenizer,
                reading: Reading::mean_of(256),
            },
        ))
    };
    let resnet = |(repository, revision, checksum), architecture| -> Result<_, Problem> {
        let weights =
            Repository::hub(cache, repository, revision)?.pinned("model.safetensors", checksum)?;
        Ok((
            resnet::graph(&weights, architecture)?,
            Parts::Image(Preprocessing::IMAGENET),
        ))
    };
    let (graph, parts) = match (name, kind) {
        ("minilm", Kind::Texts) => minilm(MINILM_INT8)?,
        ("minilm-fp32", Kind::Texts) => minilm(MINILM_FP32)?,
        ("resnet18", Kind::Images) => resnet(RESNET18, Architecture::RESNET18_INT8)?,
        ("resnet18-fp32", Kind::Images) => resnet(RESNET18, Architecture::RESNET18)?,
        ("resnet50", Kind::Images) => resnet(RESNET50, Architecture::RESNET50)?,
        _ => described(&Repository::named(cache, name)?, kind)?,
    };
    let mut fingerprint = Xxh3::new();
    fingerprint.update(&graph);
    let network = Network::new(graph, device)?;
    let model = match parts {
        Parts::Text { tokenizer, reading } => {
            fingerprint.update(&tokenizer);
            fingerprint.update(&postcard::to_stdvec(&reading)?);
            Model::Text(TextEncoder::new(network, &tokenizer, reading)?)
        }
        Parts::Image(preprocessing) => {
            fingerprint.update(&postcard::to_stdvec(&preprocessing)?);
            Model::Image(ImageEncoder::new(network, preprocessing)?)
        }
    };
    Ok(Encoder {
        model,
        fingerprint: format!("{:032x}", fingerprint.digest128()),
    })
}

/// A model that describes itself in its own config files.
fn described(repository: &Repository, kind: Kind) -> Result<(Vec<u8>, Parts), Problem> {
    let graphs: &[_] = match kind {
        Kind::Texts => &["onnx/model.onnx", "model.onnx"],
        _ => &["onnx/vision_model.onnx", "onnx/model.onnx", "model.onnx"],
    };
    let graph = graphs
        .iter()
        .find_map(|file| repository.file(file).transpose());
    let Some(graph) = graph.transpose()? else {
        repository.forget_absences();
        return Err(format!("it has none of {}", graphs.join(", ")).into());
    };
    let parts = match kind {
        Kind::Texts => {
            let tokenizer = repository
                .file("tokenizer.json")?
                .ok_or("it has no tokenizer.json")?;
            Parts::Text {
                tokenizer,
                reading: config::reading(repository)?,
            }
        }
        _ => Parts::Image(config::preprocessing(repository)?),
    };
    Ok((graph, parts))
}
