//! The HTTP server, its organisations and links, and PostgreSQL.

mod http;
pub(crate) mod isolation;
mod login;
mod partner_links;
mod postgres;
