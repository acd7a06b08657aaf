//! Notes: what an agent learned, with every version and change of status.

pub mod team;

mod adopt;
mod erase;
pub(crate) mod indexing;
mod lint;
mod moored;
mod plan;
mod recall;
mod recent;
mod remember;
mod revise;
mod search;

pub use adopt::{Adoption, Life};
pub use lint::{Doubts, Label};
pub use moorline_store::notes::{
    Anchor, Event, Kind, Listing, Note, NoteText, Origin, Provenance, Reach, ReadScope, Scope,
    Status, Tier, Vicinity,
};
pub use recall::NoteFilter;
pub use remember::{Draft, Remembered, Similar};
pub use revise::{Edit, Revised};
pub use search::{Findings, Found, Item, Search};

use crate::limits::check_note_text;
use crate::redaction::Redactor;
use crate::{Code, Error, Memory, Place, Result, quote};

impl Memory {
    /// What a scope means for this caller. Outside any project, every scope is the global one.
    pub fn reach(&self, scope: ReadScope) -> Result<Reach> {
        let projects = if scope == ReadScope::Global { Vec::new() } else { self.projects()? };
        Ok(Reach {
            projects: projects.into_iter().map(|project| project.id).collect(),
            global: scope != ReadScope::Project || matches!(self.place, Place::Nowhere),
        })
    }

    /// Masks the credentials in a note, and gives the warning if there were any.
    fn mask(&self, text: &mut NoteText) -> Result<Option<String>> {
        let mut redactor = Redactor::new(self.redact);
        let labels = text.tags.iter_mut().chain(&mut text.source_refs);
        for part in [&mut text.title, &mut text.content].into_iter().chain(labels) {
            redactor.mask(part);
        }
        text.metadata.values_mut().for_each(|value| redactor.mask_json(value));
        let warning = redactor.warning();
        if warning.is_some() {
            // A mask can be longer than what it hides.
            check_note_text(text).map_err(|error| Error {
                message: format!("with its credentials masked, {error}"),
                ..error
            })?;
        }
        Ok(warning)
    }
}

/// A title for a note that was given none: the start of its first line.
pub fn title_for(content: &str, redact: bool) -> String {
    let mut title = content.trim().lines().next().unwrap_or_default().to_owned();
    // Cut short, a credential would no longer be recognised.
    Redactor::new(redact).mask(&mut title);
    shorten(&mut title, 80);
    title
}

/// Cuts a text to at most `most` characters, the last of which is then `…`.
pub fn shorten(text: &mut String, most: usize) {
    if text.chars().nth(most).is_some() {
        *text = text.chars().take(most.saturating_sub(1)).chain(['…']).collect();
    }
}

/// The id in `ID` or `note://ID`.
fn bare_id(id: &str) -> &str {
    id.trim().trim_start_matches("note://")
}

/// The same answer for an id that was never used and for another organisation's.
fn no_such_note(id: &str) -> Error {
    Error::new(Code::NotFound, format!("no note has the id {}", quote(id)))
        .with_hint("`semantic_search` and `recent_context` give each note's `item_id`.")
}
