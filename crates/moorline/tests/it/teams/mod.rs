//! The HTTP server, its organisations and links, and PostgreSQL.

mod both_sides;
mod http;
pub(crate) mod isolation;
pub(crate) mod login;
mod outages;
mod partner_links;
mod postgres;
mod private_anchors;
mod projects;
mod sign_on;
