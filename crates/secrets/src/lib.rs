//! Finds credentials in prose, configuration and source, and masks them.
//!
//! A value is a credential if its issuer's prefix says so, or if the text gives it a credential's
//! name and it is no reference, placeholder or technical term. Randomness alone is no evidence:
//! hashes and ids are what notes about code are made of.
//!
//! The text is read without a grammar, so the same rules serve a source file, a snippet of it in a
//! note, and a language that is not parsed. Nothing is compiled at start-up, and every look ahead
//! is bounded, so the time is linear.

mod bindings;
mod calls;
mod commands;
mod files;
mod issuers;
mod layouts;
mod literals;
mod names;
mod redactor;
mod syntax;
mod text;
mod values;

use std::ops::Range;

pub use files::{Secrecy, secrecy};
pub use redactor::{Redactor, mask_file, without_masks};
pub use syntax::Syntax;

/// The kind of a credential that is known only by its name.
const NAMED: &str = "secret value";

/// One credential in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    /// Its bytes.
    pub range: Range<usize>,
    /// What its mask calls it.
    pub kind: &'static str,
}

/// The credentials in `text`, in order and apart from each other.
pub fn find(text: &str, syntax: Syntax) -> Vec<Secret> {
    let mut found = Vec::new();
    issuers::find(text, &mut found);
    let mut named = Vec::new();
    bindings::find(text, syntax, &mut named);
    commands::find(text, &mut named);
    layouts::find(text, &mut named);
    found.extend(
        named.into_iter().map(|it| Secret { range: text::range_in(text, it), kind: NAMED }),
    );
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}
