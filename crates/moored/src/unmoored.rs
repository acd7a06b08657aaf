//! Telling a writer which of its names led to no anchor, and how to settle that.

use moorline_anchors::{Anchor, Obstacle};
use moorline_memory::notes::Note;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A name in a note that was ambiguous or unknown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unmoored {
    /// As the note spells it.
    pub name: String,
    /// Which of the two.
    pub reason: Obstacle,
    /// What may have been meant, the likeliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    /// The call that moors it to the first of them.
    pub hint: String,
}

impl Unmoored {
    pub(crate) fn all(note: &Note, names: Vec<moorline_anchors::Unmoored>) -> Vec<Self> {
        // `anchors` replaces all, and a path that is given is judged by all its text.
        let kept = note.text.anchors.iter().filter(|it| !it.is_judged_on_existence());
        let kept: Vec<String> = kept.map(Anchor::reference).collect();
        let one = |it: moorline_anchors::Unmoored| {
            let wanted = it.candidates.first().map_or("path::Name", String::as_str);
            let anchors: Value = kept.iter().map(String::as_str).chain([wanted]).collect();
            let hint = format!("update_note(note_id=\"{}\", anchors={anchors})", note.id);
            Self { name: it.name, reason: it.reason, candidates: it.candidates, hint }
        };
        names.into_iter().map(one).collect()
    }
}
