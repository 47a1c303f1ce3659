//! The `exnav.v1` gRPC contract.

tonic::include_proto!("exnav.v1");

/// An encoded `FileDescriptorSet` of the contract, with its comments.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
