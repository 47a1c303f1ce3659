//! The contract as data, for the layers that handle every RPC alike.

use prost_reflect::{DescriptorPool, MethodDescriptor};
use std::sync::LazyLock;

pub static CONTRACT: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(exnav_proto::DESCRIPTORS).expect("the build wrote valid descriptors")
});

/// The RPC that a path such as `/exnav.v1.CorpusService/GetJob` names.
pub(crate) fn method(path: &str) -> Option<MethodDescriptor> {
    let (service, method) = path.strip_prefix('/')?.split_once('/')?;
    CONTRACT
        .get_service_by_name(service)?
        .methods()
        .find(|own| own.name() == method)
}
