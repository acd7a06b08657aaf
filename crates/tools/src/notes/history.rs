//! Looking through notes without a query: `note_history` and `list_notes`.

use moorline_memory::notes::{Anchor, Event, Kind, Note, ReadScope, Status, Tier};
use moorline_store::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::filters::Filters;
use super::view::{self, Item};
use crate::arguments::{Count, Name, Phrase};
use crate::results::Success;
use crate::{Call, Result, Spec, Tool};

/// Every version of a note and every change of its status, oldest first, with who and when.
/// restore_note goes back to one.
#[derive(Deserialize, JsonSchema)]
pub(super) struct NoteHistory {
    /// Its item_id
    note_id: Name,
}

#[derive(Serialize)]
pub(super) struct History {
    status: Success,
    note_id: String,
    versions: Vec<State>,
}

#[derive(Serialize)]
struct State {
    version: u32,
    action: Event,
    at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<String>,
    provenance: moorline_memory::notes::Provenance,
    status: Status,
    title: String,
    /// Given where it is new, not again with each change of status.
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
    kind: Kind,
    tier: Tier,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    anchors: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    superseded_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Tool for NoteHistory {
    const SPEC: Spec = Spec::reads("note_history").rooted();
    type Output = History;

    fn run(self, call: &Call) -> Result<History> {
        let states = call.memory()?.notes().history(&self.note_id)?;
        let note_id = states.first().map(|note| note.id.clone()).unwrap_or_default();
        let mut shown = 0;
        let state = |note: Note| State {
            version: note.version,
            action: note.change.event,
            at: note.change.at,
            author: note.change.by,
            provenance: note.origin.provenance,
            status: note.status,
            title: note.text.title,
            content: (std::mem::replace(&mut shown, note.version) != note.version)
                .then_some(note.text.content),
            kind: note.text.kind,
            tier: note.text.tier,
            tags: note.text.tags,
            anchors: note.text.anchors.iter().map(Anchor::reference).collect(),
            superseded_by: note.superseded_by,
            reason: note.reason,
        };
        Ok(History {
            status: Success::Ok,
            note_id,
            versions: states.into_iter().map(state).collect(),
        })
    }
}

/// List notes of every tier, most recently updated first. Active ones, unless `status` says
/// otherwise. For a topic use semantic_search.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ListNotes {
    /// hybrid: project and global
    #[serde(default)]
    scope: ReadScope,
    /// Default active
    #[serde(default)]
    status: Vec<StatusFilter>,
    #[serde(flatten)]
    filters: Filters,
    #[serde(flatten)]
    room: view::Budget,
    /// Not needed: only notes are listed
    #[serde(rename = "source_filter")]
    #[schemars(extend("x-unlisted" = true))]
    _source_filter: Option<Name>,
    /// Up to 200
    #[serde(default)]
    limit: Count<20, 200>,
    /// The last page's next_cursor
    cursor: Option<Phrase>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum StatusFilter {
    Active,
    Archived,
    Superseded,
    All,
}

#[derive(Serialize)]
pub(super) struct Notes {
    status: Success,
    items: Vec<Item>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

impl Tool for ListNotes {
    const SPEC: Spec = Spec::reads("list_notes").rooted();
    type Output = Notes;

    fn check(&self, _: &Call) -> Result<()> {
        self.filters.check()
    }

    fn run(self, call: &Call) -> Result<Notes> {
        let wanted =
            if self.status.is_empty() { &[StatusFilter::Active][..] } else { &self.status };
        let statuses = wanted.iter().flat_map(|status| match status {
            StatusFilter::Active => &[Status::Active],
            StatusFilter::Archived => &[Status::Archived],
            StatusFilter::Superseded => &[Status::Superseded],
            StatusFilter::All => Status::ALL,
        });
        let page = call.memory()?.notes().list(
            self.scope,
            &statuses.copied().collect::<Vec<_>>(),
            &self.filters.into_filter(),
            (self.limit.0, self.cursor.as_deref()),
        )?;
        let notes = call.moored_notes()?;
        let items = view::list(page.items.into_iter().map(|note| notes.judged(note)), self.room);
        Ok(Notes { status: Success::Ok, items, next_cursor: page.next_cursor })
    }
}
