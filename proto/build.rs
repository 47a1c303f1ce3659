use prost::Message;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=exnav");
    let services = [
        "exnav/v1/corpus.proto",
        "exnav/v1/embedding.proto",
        "exnav/v1/exploration.proto",
    ];
    let descriptors = protox::compile(services, ["."])?;
    std::fs::write(
        PathBuf::from(std::env::var("OUT_DIR")?).join("descriptors.bin"),
        descriptors.encode_to_vec(),
    )?;
    let mut config = tonic_prost_build::Config::new();
    config.enable_type_names();
    Ok(tonic_prost_build::configure()
        .btree_map(".")
        .compile_fds_with_config(descriptors, config)?)
}
