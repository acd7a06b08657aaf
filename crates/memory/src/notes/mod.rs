//! Notes: what an agent learned, with every version and change of status.

pub mod shared;
pub mod team;

mod earlier_forms;
mod erase;
mod history;
mod import;
pub(crate) mod indexing;
mod lint;
mod merge;
mod moored;
mod plan;
pub(crate) mod private_anchors;
mod recall;
mod recent;
mod remember;
mod revise;
mod search;
mod seen;

pub(crate) use erase::index_anew;
pub use history::NoteWithHistory;
pub use import::{Histories, ImportOutcome};
pub use lint::{Doubts, Label};
pub use moored::Reanchoring;
use moorline_store::notes::moored_within;
pub use moorline_store::notes::{
    Anchor, AnchorQuery, Event, Kind, Listing, Note, NoteText, Origin, Provenance, Reach,
    ReadScope, Scope, Status, Tier,
};
pub use private_anchors::Withholder;
pub use recall::NoteFilter;
pub use remember::{Draft, Remembered, Similar};
pub use revise::{Edit, Revised};
pub use search::{Findings, Found, Item, Search};
pub use seen::Seen;

use moorline_secrets::Redactor;
use moorline_store::masking::Mask;

use crate::limits::check_note_text;
use crate::project::Neighbour;
use crate::{Code, Error, Notes, Place, Result, quote};

impl Notes<'_> {
    /// What a scope means for this caller. Outside any project, every scope is the global one.
    pub fn reach(&self, scope: ReadScope) -> Result<Reach> {
        let projects = if scope == ReadScope::Global { Vec::new() } else { self.projects()? };
        Ok(Reach {
            projects: projects.into_iter().map(|project| project.id).collect(),
            global: scope != ReadScope::Project || matches!(self.place, Place::Nowhere),
            borrowed: Vec::new(),
            has_files: scope != ReadScope::Global && self.note_files()?.is_some(),
            hidden: if scope == ReadScope::Global { Vec::new() } else { self.hidden_ids()? },
        })
    }

    /// The same with other projects' notes on code that is in the caller's tree too. Of a project
    /// inside the caller's it covers every note, unless both are repositories.
    fn reach_with_neighbours(&self, scope: ReadScope) -> Result<Reach> {
        let mut reach = self.reach(scope)?;
        if scope == ReadScope::Global {
            return Ok(reach);
        }
        let is_plain = matches!(&self.place, Place::Checkout(it) if !it.is_repository());
        for Neighbour { checkout, projects, path_to_here } in self.registry().neighbours()? {
            let folder = path_to_here.as_ref().map_or_else(String::new, |path| format!("{path}/"));
            for project in projects {
                if path_to_here.is_some() || (!is_plain && checkout.is_repository()) {
                    let ids = self.read(|tx| Ok(moored_within(tx, &project, &folder)?))?;
                    reach.borrowed.extend((!ids.is_empty()).then_some((project, ids)));
                } else if !reach.projects.contains(&project) {
                    reach.projects.push(project);
                }
            }
        }
        reach.borrowed.sort();
        reach.borrowed.dedup();
        Ok(reach)
    }

    /// Masks the credentials in a note, and gives the warning if there were any.
    fn mask(&self, text: &mut NoteText) -> Result<Option<String>> {
        let mut redactor = Redactor::new(self.redact);
        text.mask(&mut redactor);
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
