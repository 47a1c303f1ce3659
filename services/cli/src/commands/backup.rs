//! Copies a whole store to a folder, and back.

use crate::options::Setup;
use crate::output;
use anyhow::Result;
use clap::Args;
use exnav_sources::counted;
use exnav_store::Manifest;
use std::path::PathBuf;

#[derive(Args)]
pub struct Backup {
    /// The backup's folder
    dir: PathBuf,
    /// Print what it holds as JSON
    #[arg(long)]
    json: bool,
}

impl Backup {
    pub async fn write(self, setup: Setup) -> Result<()> {
        let manifest = setup.existing_store().await?.back_up(&self.dir).await?;
        self.report("Backed up", &manifest)
    }

    pub async fn restore(self, setup: Setup) -> Result<()> {
        let manifest = setup.store().await?.restore(&self.dir).await?;
        self.report("Restored", &manifest)
    }

    fn report(&self, done: &str, manifest: &Manifest) -> Result<()> {
        if self.json {
            return output::line(serde_json::to_value(manifest)?);
        }
        let corpora = if manifest.corpora == 1 {
            "corpus"
        } else {
            "corpora"
        };
        output::line(format!(
            "{done} {} {corpora} with {} and {}.",
            manifest.corpora,
            counted(manifest.items as usize, "item"),
            counted(manifest.sessions as usize, "session")
        ))
    }
}
