//! The Model Context Protocol, in all five revisions, over the catalog.

mod incoming;
mod progress;
mod prompts;
mod resources;
mod server;
mod stdio;

pub(crate) use server::Server;
pub(crate) use stdio::serve_stdio;
