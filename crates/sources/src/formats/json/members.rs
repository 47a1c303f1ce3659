//! Goes through a JSON list or object a member at a time, without building any.

use crate::Result;
use serde::Deserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// Visits each member with its name, which is empty in a list.
pub(super) fn visit<'a>(
    container: &'a RawValue,
    visit: impl FnMut(&str, &'a RawValue) -> Result<()>,
) -> Result<()> {
    let mut members = Members {
        visit,
        outcome: Ok(()),
    };
    let parsed = container.deserialize_any(&mut members);
    members.outcome?;
    Ok(parsed?)
}

struct Members<F> {
    visit: F,
    /// Kept aside, as serde would turn it into an error of its own.
    outcome: Result<()>,
}

impl<'a, F: FnMut(&str, &'a RawValue) -> Result<()>> Members<F> {
    fn see<E: Error>(&mut self, name: &str, member: &'a RawValue) -> Result<(), E> {
        self.outcome = (self.visit)(name, member);
        self.outcome.is_ok().ok_or_else(|| E::custom("stopped"))
    }
}

impl<'a, F: FnMut(&str, &'a RawValue) -> Result<()>> Visitor<'a> for &mut Members<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(member) = list.next_element()? {
            self.see("", member)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some((name, member)) = object.next_entry::<String, _>()? {
            self.see(&name, member)?;
        }
        Ok(())
    }
}
