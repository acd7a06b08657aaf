//! Sharing memory: organisations and their tokens, members' clients, and partner links.
//!
//! Nothing that matters is held in the process. Tokens, terms, budgets and leases are rows, read on
//! every request and judged by the store's clock, so any number of servers may share one store.

pub mod links;
pub mod login;
pub mod oidc;
pub mod projects;

mod address;
mod client;
mod directory;
mod expiry;
pub mod secret;

pub use address::Address;
pub use directory::Directory;
pub use expiry::Expiry;
pub use moorline_store::directory::{Role, Token};
