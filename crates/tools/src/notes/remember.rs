//! `remember_note`.

use moorline_memory::notes::{Draft, Kind, NoteText, Provenance, Remembered, Scope, Similar, Tier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::Item;
use crate::anchors::{Detail, Freshness, Surveyor};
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
    /// Code it is about: path, path::Name, path:10-20 or a unique name. Default: names in backticks
    #[serde(default)]
    anchors: Labels<Phrase>,
    /// Ids of notes it replaces
    #[serde(default)]
    supersedes: Labels,
    /// Whose data it is, for erasure
    user_id: Option<Name>,
}

#[derive(Serialize)]
pub(crate) struct Stored {
    status: Success,
    action: &'static str,
    pub(crate) item: Item,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    superseded: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    similar_notes: Vec<SimilarNote>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

#[derive(Serialize)]
struct SimilarNote {
    item_id: String,
    title: String,
    note_kind: Kind,
    score: f64,
    suggestion: &'static str,
    hint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    freshness: Option<Freshness>,
}

impl Tool for RememberNote {
    const SPEC: Spec = Spec::writes("remember_note").listed().rooted().uses_model();
    type Output = Stored;

    fn check(&self, call: &Call) -> Result<()> {
        call.check_anchors(&self.anchors)
    }

    fn run(self, call: &Call) -> Result<Stored> {
        let text = NoteText {
            anchors: call.surveyor()?.moor(&self.anchors.into_strings())?,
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
        };
        store(call, draft)
    }
}

/// Writes a note, whichever tool it came through.
pub(crate) fn store(call: &Call, mut draft: Draft) -> Result<Stored> {
    let surveyor = call.surveyor()?;
    let memory = &surveyor.memory;
    if draft.text.anchors.is_empty() {
        draft.text.anchors = surveyor.moor_mentions(&draft.text, draft.scope)?;
    }
    let Remembered { note, is_repeat, is_queued, superseded, similar, warnings } =
        memory.remember(draft)?;
    Ok(Stored {
        status: Success::Ok,
        action: match (is_repeat, is_queued) {
            (true, _) => "unchanged",
            (_, true) => "queued",
            _ => "stored",
        },
        item: Item::detailed(&note).with_freshness(surveyor.freshness(&note, Detail::Full)),
        superseded,
        similar_notes: similar
            .into_iter()
            .map(|other| SimilarNote::new(other, &note.id, &surveyor))
            .collect(),
        warnings,
        degraded: memory.why_unembedded(),
    })
}

impl SimilarNote {
    fn new(
        Similar { note, closeness, likely_replaced }: Similar,
        new_id: &str,
        surveyor: &Surveyor,
    ) -> Self {
        Self {
            freshness: surveyor.freshness(&note, Detail::Brief),
            hint: format!(
                "If it is now wrong: deprecate_note(note_id=\"{}\", replacement_note_id=\"{new_id}\")",
                note.id
            ),
            item_id: note.id,
            title: note.text.title,
            note_kind: note.text.kind,
            score: rounded(closeness.clamp(0.0, 1.0)),
            suggestion: if likely_replaced { "supersede_candidate" } else { "review_for_conflict" },
        }
    }
}
