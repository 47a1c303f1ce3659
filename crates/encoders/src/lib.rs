//! Turns texts and images into vectors with ONNX models. Each item runs alone, so no vector depends on its batch.

mod catalog;
mod config;
mod download;
mod encoder;
mod files;
mod image;
mod loader;
mod onnx;
pub mod picture;
mod resnet;
mod runtime;
mod text;
mod wheels;

pub use catalog::ModelChoice;
pub use encoder::{Encoded, Model, Problem, Purpose};
pub use loader::{Encoders, Unusable};
pub use runtime::Device;
