//! `remember_note`.

use moorline_memory::notes::{Draft, Kind, NoteText, Provenance, Remembered, Scope, Similar, Tier};
use moorline_moored::{Freshness, MooredNotes, Unmoored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::Item;
use crate::arguments::{Labels, Name, Phrase, Title};
use crate::results::{Success, rounded};
use crate::{Call, Result, Spec, Tool};

/// Save what you learned for later sessions and other agents. Best called once the edit is done,
/// since the note is moored to the code as it is then. For an application's own collections use
/// memory_upsert.
#[derive(Deserialize, JsonSchema)]
pub(super) struct RememberNote {
    /// One line
    title: Title,
    /// What is so, and why
    content: String,
    /// A handoff is unfinished work
    kind: Kind,
    /// Labels to filter by
    #[serde(default)]
    tags: Labels,
    /// Paths or URLs it rests on
    #[serde(default)]
    source_refs: Labels<Phrase>,
    /// global: for every project
    scope: Option<Scope>,
    /// human-explicit if the user said so
    provenance: Option<Provenance>,
    /// Default durable; episodic for a handoff
    tier: Option<Tier>,
    /// Code it is about: path, path::Name, path:10-20 or a unique name. Default: what the text names
    #[serde(default)]
    anchors: Labels<Phrase>,
    /// Ids of notes it replaces
    #[serde(default)]
    supersedes: Labels,
    /// Whose data it is, for erasure
    user_id: Option<Name>,
    /// Keep it as a file, to commit
    shared: Option<bool>,
}

#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub status: Success,
    pub action: Storing,
    pub item: Item,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmoored: Vec<Unmoored>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub superseded: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub similar_notes: Vec<SimilarNote>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub degraded: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Storing {
    Stored,
    Queued,
    Unchanged,
}

#[derive(Serialize, Deserialize)]
pub struct SimilarNote {
    pub item_id: String,
    pub title: String,
    pub note_kind: Kind,
    pub score: f64,
    pub suggestion: String,
    pub hint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub freshness: Option<Freshness>,
}

impl Tool for RememberNote {
    const SPEC: Spec = Spec::writes("remember_note").listed().rooted().uses_model();
    type Output = Stored;

    fn check(&self, call: &Call) -> Result<()> {
        check_anchors(call, &self.anchors)
    }

    fn is_local(&self, _: &Call) -> Result<bool> {
        Ok(self.scope == Some(Scope::Global) || self.shared == Some(true))
    }

    fn run(self, call: &Call) -> Result<Stored> {
        let text = NoteText {
            tier: self.tier.unwrap_or(self.kind.default_tier()),
            tags: self.tags.into_strings(),
            source_refs: self.source_refs.into_strings(),
            ..NoteText::new(self.title.into(), self.content, self.kind)
        };
        let draft = Draft {
            text,
            scope: self.scope.unwrap_or(Scope::Project),
            provenance: self.provenance.unwrap_or(Provenance::Agent),
            user_id: self.user_id.map(String::from),
            supersedes: self.supersedes.into_strings(),
            shared: self.shared,
        };
        store(call, draft, &self.anchors.into_strings())
    }
}

pub(super) fn check_anchors(call: &Call, given: &Labels<Phrase>) -> Result<()> {
    let given = given.clone().into_strings();
    call.tree_view().map_or(Ok(()), |tree| moorline_moored::check_anchors(&tree, &given))
}

/// Writes a note, whichever tool it came through.
pub(crate) fn store(call: &Call, draft: Draft, anchors: &[String]) -> Result<Stored> {
    let notes = call.moored_notes()?;
    let (Remembered { note, is_repeat, is_queued, superseded, similar, warnings }, unmoored) =
        notes.remember(draft, anchors)?;
    Ok(Stored {
        status: Success::Ok,
        action: match (is_repeat, is_queued) {
            (true, _) => Storing::Unchanged,
            (_, true) => Storing::Queued,
            _ => Storing::Stored,
        },
        item: Item::detailed(&note).with_freshness(notes.freshness(&note)),
        unmoored,
        superseded,
        similar_notes: similar
            .into_iter()
            .map(|other| SimilarNote::new(other, &note.id, &notes))
            .collect(),
        warnings,
        degraded: notes.memory().why_unembedded(),
    })
}

impl SimilarNote {
    fn new(
        Similar { note, closeness, likely_replaced }: Similar,
        new_id: &str,
        notes: &MooredNotes,
    ) -> Self {
        Self {
            freshness: notes.freshness(&note).map(Freshness::brief),
            hint: format!(
                "If it is now wrong: deprecate_note(note_id=\"{}\", replacement_note_id=\"{new_id}\")",
                note.id
            ),
            item_id: note.id,
            title: note.text.title,
            note_kind: note.text.kind,
            score: rounded(closeness.clamp(0.0, 1.0)),
            suggestion: if likely_replaced { "supersede_candidate" } else { "review_for_conflict" }
                .to_owned(),
        }
    }
}
