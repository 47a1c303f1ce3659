//! Checks each entry against its corpus, before anything is planned for it.

use exnav_item::{COLUMNS, Entry, RawItem, failure, plain};
use exnav_store::Profile;
use std::collections::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_128;

/// What a corpus's items have in common. The first vector sets the width, and any item may bring new columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Shape {
    pub width: usize,
    pub columns: Vec<String>,
}

impl Shape {
    /// Another job may have changed the profile meanwhile, and what it set stays.
    pub fn extend(&self, profile: &mut Profile) {
        if profile.width == 0 {
            profile.width = self.width;
        }
        for name in &self.columns {
            if !profile.columns.contains(name) && profile.columns.len() < COLUMNS {
                profile.columns.push(name.clone());
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Admission {
    kind: exnav_item::Kind,
    pub shape: Shape,
    /// Each column's name, under itself and under its plain form.
    spellings: HashMap<String, String>,
    /// Hashes of the ids so far.
    seen: HashSet<u128>,
}

impl Admission {
    /// The source's `columns` come after the corpus's own, in their order.
    pub fn new(profile: &Profile, columns: &[String]) -> Self {
        let shape = Shape {
            width: profile.width,
            columns: Vec::new(),
        };
        let mut admission = Self {
            kind: profile.kind,
            shape,
            spellings: HashMap::new(),
            seen: HashSet::new(),
        };
        for name in &profile.columns {
            admission.add_column(name);
        }
        for name in columns {
            if !admission.spellings.contains_key(&plain(name)) {
                admission.add_column(name);
            }
        }
        admission
    }

    pub fn admit(&mut self, entry: Entry) -> Entry {
        let mut item = entry?;
        self.respell(&mut item);
        match self.check(&item) {
            Ok(()) => Ok(item),
            Err(reason) => Err(failure(&item.id, reason)),
        }
    }

    /// Gives metadata the corpus's own spelling of each column's name.
    pub fn respell(&self, item: &mut RawItem) {
        let strangers: Vec<_> = item
            .metadata
            .keys()
            .filter(|name| !self.has_column(name))
            .cloned()
            .collect();
        for name in strangers {
            if let Some(spelling) = self.spellings.get(&plain(&name))
                && !item.metadata.contains_key(spelling)
                && let Some(value) = item.metadata.remove(&name)
            {
                item.metadata.insert(spelling.clone(), value);
            }
        }
    }

    fn check(&mut self, item: &RawItem) -> Result<(), String> {
        item.check(self.kind)?;
        let width = self.shape.width;
        match item.content.width() {
            Some(found) if width == 0 => self.shape.width = found,
            Some(found) if found != width => {
                return Err(format!(
                    "the vector has {found} values, and the corpus's have {width}"
                ));
            }
            _ => {}
        }
        let is_first = self.seen.insert(xxh3_128(item.id.as_bytes()));
        is_first.ok_or("duplicate id: only the first item with it is kept")?;
        for name in item.metadata.keys() {
            let fits = self.has_column(name) || self.add_column(name);
            fits.ok_or_else(|| format!("a corpus has at most {COLUMNS} columns"))?;
        }
        Ok(())
    }

    fn has_column(&self, name: &str) -> bool {
        self.spellings
            .get(name)
            .is_some_and(|spelling| spelling == name)
    }

    /// Returns whether there was room for it.
    fn add_column(&mut self, name: &str) -> bool {
        let has_room = self.shape.columns.len() < COLUMNS;
        if has_room {
            self.shape.columns.push(name.into());
            self.spellings
                .entry(plain(name))
                .or_insert_with(|| name.into());
            self.spellings.insert(name.into(), name.into());
        }
        has_room
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use exnav_item::{Content, Kind};

    #[test]
    fn columns_take_the_corpuss_spelling_and_vectors_its_width() {
        let profile = Profile {
            kind: Kind::Vectors,
            columns: vec!["Unit Price".into()],
            ..Default::default()
        };
        let mut admission = Admission::new(&profile, &[]);
        let mut admit = |id: &str, values: &[f32], column: &str| {
            let item = RawItem {
                id: id.into(),
                content: Content::vector(values.into()).unwrap(),
                metadata: [(column.into(), "1".into())].into(),
            };
            admission
                .admit(Ok(item))
                .map(|item| item.metadata.into_keys().collect::<String>())
                .map_err(|failure| failure.reason)
        };
        assert_eq!(admit("a", &[1.0, 0.0], "unit_price").unwrap(), "Unit Price");
        assert!(
            admit("b", &[1.0], "tag")
                .unwrap_err()
                .contains("the corpus's have 2")
        );
        assert_eq!(admit("b", &[0.0, 1.0], "Tag").unwrap(), "Tag");
        assert!(
            admit("a", &[0.0, 1.0], "tag")
                .unwrap_err()
                .contains("duplicate id")
        );
        assert_eq!(admission.shape.columns, ["Unit Price", "Tag"]);
    }
}
