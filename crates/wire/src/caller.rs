//! Who is making a call, as the server's guard found it.

use crate::{Error, Result, short};
use std::sync::Arc;

const AUTHOR_BYTES: usize = 256;

/// In whose name a caller may answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Authority {
    Anyone,
    /// Anyone who has no token of their own.
    AnyoneBut(Arc<[String]>),
    OnlyItself,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    /// Its token's name, if that has one.
    pub name: String,
    /// Stands for its token as the maker of a session. Empty where no token is needed.
    pub identity: String,
    pub manages: bool,
    /// The only corpora that it may use.
    pub corpora: Option<Vec<String>>,
    pub authority: Authority,
}

impl Default for Caller {
    /// Where no token is needed, everyone may do everything.
    fn default() -> Self {
        Self {
            name: String::new(),
            identity: String::new(),
            manages: true,
            corpora: None,
            authority: Authority::Anyone,
        }
    }
}

impl Caller {
    /// Splits a request into its caller and its message.
    pub fn of<T>(request: tonic::Request<T>) -> (Arc<Self>, T) {
        let caller = request.extensions().get::<Arc<Self>>().cloned();
        (caller.unwrap_or_default(), request.into_inner())
    }

    pub fn may_see(&self, corpus_id: &str) -> bool {
        self.corpora
            .as_ref()
            .is_none_or(|corpora| corpora.iter().any(|own| own == corpus_id))
    }

    /// The author that a request's `field` gives, if this caller may speak for them. By default it is the caller.
    pub fn author<'a>(&'a self, field: &str, given: &'a str) -> Result<&'a str> {
        if short(field, given, AUTHOR_BYTES)?.is_empty() || given == self.name {
            return Ok(&self.name);
        }
        let is_allowed = match &self.authority {
            Authority::Anyone => true,
            Authority::AnyoneBut(names) => !names.iter().any(|name| name == given),
            Authority::OnlyItself => false,
        };
        is_allowed.then_some(given).ok_or_else(|| {
            Error::Denied(format!("{field}: this token may not answer as {given:?}; that takes one with acts_for_others"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn authors(name: &str, authority: Authority) -> [Option<String>; 3] {
        let caller = Caller {
            name: name.into(),
            authority,
            ..Default::default()
        };
        ["", "first", "second"].map(|given| caller.author("author", given).ok().map(String::from))
    }

    #[test]
    fn a_caller_answers_only_as_those_that_it_may_speak_for() {
        let some = |name: &str| Some(name.to_owned());
        assert_eq!(
            authors("first", Authority::OnlyItself),
            [some("first"), some("first"), None]
        );
        assert_eq!(
            authors("backend", Authority::Anyone),
            [some("backend"), some("first"), some("second")]
        );
        assert_eq!(
            authors("", Authority::AnyoneBut(["first".into()].into())),
            [some(""), None, some("second")]
        );
    }
}
