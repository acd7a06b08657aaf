//! The Model Context Protocol, in all five revisions, over the catalog.

mod incoming;
mod progress;
mod prompts;
mod resources;
mod server;
mod stdio;
pub(crate) mod whereabouts;

pub(crate) use server::{Listing, Server};
pub(crate) use stdio::serve_stdio;
