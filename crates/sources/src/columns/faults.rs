//! Gives up on a file in which next to nothing can be read, instead of reporting millions of rows.

use super::record::Place;
use crate::Result;

/// So many faults are always put up with.
const FAULTS_ALLOWED: usize = 10_000;
/// Beyond those, there may be so many for each sound record.
const FAULTS_A_SOUND_RECORD: usize = 9;

#[derive(Default)]
pub(crate) struct Faults {
    pub count: usize,
    /// With its place.
    pub first: Option<String>,
}

impl Faults {
    /// Counts a fault that comes after so many `sound` records.
    pub fn note(&mut self, place: Place, fault: &str, sound: usize) -> Result<()> {
        self.count += 1;
        let first = self
            .first
            .get_or_insert_with(|| format!("{place}: {fault}"));
        if self.count > FAULTS_ALLOWED.max(FAULTS_A_SOUND_RECORD * sound) {
            return Err(format!(
                "over nine in ten of its records cannot be read; the first is {first}"
            )
            .into());
        }
        Ok(())
    }
}
