//! The bearer tokens that a server takes, and who each stands for.

use crate::access::Role;
use crate::files::Watched;
use anyhow::{Context, Result, ensure};
use exnav_wire::{Authority, Caller};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::path::Path;
use std::sync::Arc;
use subtle::ConstantTimeEq;

const SHORTEST_SECRET: usize = 16;
/// As for a label's author.
const NAME_BYTES: usize = 256;
const FILE_SHAPE: &str = "[[token]] tables, each with a secret and a role of \"explore\" or \"manage\", \
                          and optionally a name, acts_for_others and a list of corpora";

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Token {
    secret: String,
    role: Role,
    corpora: Option<Vec<String>>,
    name: Option<String>,
    #[serde(default)]
    acts_for_others: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TokensFile {
    #[serde(default)]
    token: Vec<Token>,
}

/// Each secret with the caller that it stands for.
type Callers = Vec<(String, Arc<Caller>)>;

#[derive(Clone)]
pub(crate) struct Tokens(Arc<Watched<Callers>>);

impl Tokens {
    /// `None` if neither is given, and so no call needs a token. A file that is emptied later lets nobody in.
    pub fn new(master: Option<&str>, file: Option<&Path>) -> Result<Option<Self>> {
        if master.is_none() && file.is_none() {
            return Ok(None);
        }
        let master = master.map(|secret| Token {
            secret: secret.trim().into(),
            role: Role::Manage,
            corpora: None,
            name: None,
            acts_for_others: true,
        });
        let shape = format!(
            "{} must hold {FILE_SHAPE}",
            file.unwrap_or(Path::new("")).display()
        );
        let complaint = shape.clone();
        let parse = move |files: &[Vec<u8>]| {
            let mut tokens = Vec::from_iter(master.clone());
            for content in files {
                // The parser's own report would quote the line, secret and all.
                tokens.extend(
                    toml::from_slice::<TokensFile>(content)
                        .ok()
                        .context(complaint.clone())?
                        .token,
                );
            }
            callers(tokens)
        };
        let watched = Watched::new(file.map(Path::to_owned).into_iter().collect(), parse)?;
        ensure!(!watched.current().is_empty(), shape);
        Ok(Some(Self(watched)))
    }

    pub fn follow_changes(&self) {
        self.0.follow_changes();
    }

    pub fn caller(&self, secret: &str) -> Option<Arc<Caller>> {
        let callers = self.0.current();
        let (_, caller) = callers
            .iter()
            .find(|(own, _)| own.as_bytes().ct_eq(secret.as_bytes()).into())?;
        Some(caller.clone())
    }
}

fn callers(tokens: Vec<Token>) -> Result<Callers> {
    let names: Arc<[String]> = tokens
        .iter()
        .filter_map(|token| token.name.clone())
        .collect();
    let mut callers = Vec::new();
    for token in tokens {
        token.check()?;
        callers.push((token.secret.clone(), Arc::new(token.into_caller(&names))));
    }
    Ok(callers)
}

impl Token {
    fn check(&self) -> Result<()> {
        ensure!(
            self.secret.len() >= SHORTEST_SECRET
                && self.secret.bytes().all(|byte| byte.is_ascii_graphic()),
            "a token needs at least {SHORTEST_SECRET} ASCII characters and no spaces; try `openssl rand -hex 32`"
        );
        let is_sound = |name: &String| {
            (1..=NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control)
        };
        ensure!(
            self.name.as_ref().is_none_or(is_sound),
            "a token's name needs from 1 to {NAME_BYTES} bytes, on one line"
        );
        Ok(())
    }

    fn into_caller(self, names: &Arc<[String]>) -> Caller {
        let authority = match &self.name {
            _ if self.acts_for_others => Authority::Anyone,
            Some(_) => Authority::OnlyItself,
            None if self.role == Role::Manage => Authority::Anyone,
            None => Authority::AnyoneBut(names.clone()),
        };
        let identity = match &self.name {
            Some(name) => format!("name:{name}"),
            None => {
                let digest = Sha256::digest(&self.secret);
                format!(
                    "secret:{:x}",
                    u64::from_be_bytes(*digest.first_chunk().expect("a digest has 32 bytes"))
                )
            }
        };
        Caller {
            name: self.name.unwrap_or_default(),
            identity,
            manages: self.role == Role::Manage,
            corpora: self.corpora,
            authority,
        }
    }
}
