//! Files as people save them.
#![allow(clippy::unwrap_used)]

mod decode;
mod documents;
mod markdown;
mod pdf;
mod worker;
