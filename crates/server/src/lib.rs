//! Puts gRPC services on a port: TLS, tokens, limits, probes, and the bridge from JSON.

mod access;
mod admission;
mod bridge;
mod channel;
mod contract;
mod files;
mod frames;
mod guard;
mod listen;
mod observe;
mod options;
mod page;
mod probes;
mod tls;
mod tokens;
mod upkeep;

pub use access::{Resource, Role, access_to};
pub use channel::{Channel, Credentials};
pub use contract::CONTRACT;
pub use files::read;
pub use listen::{App, Server};
pub use options::Listening;
pub use page::PageFile;
pub use upkeep::every;
