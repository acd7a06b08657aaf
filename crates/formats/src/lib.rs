//! Turns files into text, and documents into sections. Nothing here opens a file.
//!
//! Every reader in Moorline starts with [`decode`], so a file means the same whichever editor
//! or system saved it.

mod decode;
pub mod document;
pub mod gzip;
pub mod markdown;
mod section;

pub use decode::{Encoding, NotText, StreamDecoder, Undecodable, decode, decode_exactly};
pub use section::{SECTION_CHARS, Section, split_text};
