//! The tools that change a note after it is written.

use moorline_memory::notes::{Edit, Event, Kind, ReadScope, Revised, Tier};
use moorline_moored::{MooredNotes, Unmoored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::remember::check_anchors;
use super::view::Item;
use crate::arguments::{Labels, Name, Phrase, Title};
use crate::results::Success;
use crate::{Call, Error, Result, RunsOn, Spec, Tool};

#[derive(Serialize, Deserialize)]
pub struct Changed {
    pub status: Success,
    pub action: String,
    pub item: Item,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmoored: Vec<Unmoored>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Changed {
    pub(crate) fn new(notes: &MooredNotes, Revised { note, changed, warnings }: Revised) -> Self {
        let action = if changed { note.change.event.as_str() } else { "unchanged" };
        let item = Item::detailed(&note).with_freshness(notes.freshness(&note));
        Self {
            status: Success::Ok,
            action: action.to_owned(),
            item,
            unmoored: Vec::new(),
            warnings,
        }
    }
}

/// Correct a note: a new version under the same id, with the old one kept. If it no longer
/// applies at all, use deprecate_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct UpdateNote {
    /// Its item_id
    note_id: Name,
    /// New title
    title: Option<Title>,
    /// New text, whole
    content: Option<String>,
    /// New kind
    kind: Option<Kind>,
    /// New tier
    #[schemars(extend("x-unlisted" = true))]
    tier: Option<Tier>,
    /// Replaces all tags
    tags: Option<Labels>,
    /// Replaces all anchors
    anchors: Option<Labels<Phrase>>,
    /// Fail unless at this version
    if_version: Option<u32>,
    /// true: keep it as a file from now on, to commit
    #[schemars(extend("x-unlisted" = true))]
    #[serde(default)]
    shared: bool,
}

impl Tool for UpdateNote {
    const SPEC: Spec = Spec::writes("update_note").listed().rooted().uses_model();
    type Output = Changed;

    fn check(&self, call: &Call) -> Result<()> {
        match self {
            Self {
                title: None,
                content: None,
                kind: None,
                tier: None,
                tags: None,
                anchors: None,
                shared: false,
                ..
            } => Err(Error::invalid(
                "nothing to change: give `title`, `content`, `kind`, `tier`, `tags` or `anchors`",
            )),
            _ => self.anchors.iter().try_for_each(|given| check_anchors(call, given)),
        }
    }

    fn run(self, call: &Call) -> Result<Changed> {
        let given = self.anchors.map(Labels::into_strings);
        let edit = Edit {
            title: self.title.map(String::from),
            content: self.content,
            kind: self.kind,
            tier: self.tier,
            tags: self.tags.map(Labels::into_strings),
            if_version: self.if_version,
            ..Edit::default()
        };
        let notes = call.moored_notes()?;
        if self.shared {
            call.require_workspace()?;
        }
        let (mut revised, unmoored) = notes.update(&self.note_id, &edit, given.as_deref())?;
        if self.shared && revised.note.here.file.is_none() {
            let mut sharing =
                notes.memory().notes().share(std::slice::from_ref(&revised.note.id))?;
            revised.warnings.append(&mut sharing.warnings);
            if let Some(shared) = sharing.shared.pop() {
                (revised.note, revised.changed) = (shared.note, true);
                revised.note.change.event = Event::Updated;
            }
        }
        Ok(Changed { unmoored, ..Changed::new(&notes, revised) })
    }
}

/// Retire a note that is no longer true, so that searches skip it; its history stays. To correct
/// it, use update_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct DeprecateNote {
    /// Its item_id
    note_id: Name,
    /// The note that replaces it
    replacement_note_id: Option<Name>,
    /// Why
    reason: Option<Phrase>,
    /// Not needed: ids are unique
    #[serde(rename = "scope")]
    _scope: Option<ReadScope>,
    /// Not needed: ids are unique
    #[serde(rename = "replacement_scope")]
    #[schemars(extend("x-unlisted" = true))]
    _replacement_scope: Option<ReadScope>,
}

impl Tool for DeprecateNote {
    const SPEC: Spec = Spec::writes("deprecate_note").listed().rooted();
    type Output = Changed;

    fn run(self, call: &Call) -> Result<Changed> {
        let (replacement, reason) =
            (self.replacement_note_id.as_deref(), self.reason.map(String::from));
        Ok(Changed::new(
            &call.moored_notes()?,
            call.memory()?.notes().deprecate(&self.note_id, replacement, reason)?,
        ))
    }
}

/// Make a note global, so that every project finds it with scope "hybrid" or "global". It keeps
/// its id, and its own project still finds it.
#[derive(Deserialize, JsonSchema)]
pub(super) struct PromoteNote {
    /// Its item_id
    note_id: Name,
}

impl Tool for PromoteNote {
    const SPEC: Spec = Spec::writes("promote_note").rooted().uses_model();
    type Output = Changed;

    fn run(self, call: &Call) -> Result<Changed> {
        Ok(Changed::new(&call.moored_notes()?, call.memory()?.notes().promote(&self.note_id)?))
    }
}

/// Make a retired note active again, or take a note back to an earlier version. That makes a new
/// version, so nothing is lost; note_history lists them.
#[derive(Deserialize, JsonSchema)]
pub(super) struct RestoreNote {
    /// Its item_id
    note_id: Name,
    /// The version to go back to
    version: Option<u32>,
}

impl Tool for RestoreNote {
    const SPEC: Spec = Spec::writes("restore_note").rooted().uses_model();
    type Output = Changed;

    fn run(self, call: &Call) -> Result<Changed> {
        Ok(Changed::new(
            &call.moored_notes()?,
            call.memory()?.notes().restore(&self.note_id, self.version)?,
        ))
    }
}

/// Pin a note, so that recent_context and the start of every session show it. Each pin costs
/// tokens in every session, so pin few.
#[derive(Deserialize, JsonSchema)]
pub(super) struct PinNote {
    /// Its item_id
    note_id: Name,
    /// false unpins
    pinned: Option<bool>,
}

impl Tool for PinNote {
    const SPEC: Spec = Spec::writes("pin_note").rooted();
    type Output = Changed;

    fn run(self, call: &Call) -> Result<Changed> {
        Ok(Changed::new(
            &call.moored_notes()?,
            call.memory()?.notes().pin(&self.note_id, self.pinned.unwrap_or(true))?,
        ))
    }
}

/// Erase a note for good, with its versions, vectors, index terms and links. To retire one and
/// keep its history, use deprecate_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct DeleteNote {
    /// Its item_id
    note_id: Name,
}

#[derive(Serialize)]
pub(super) struct Deleted {
    status: Success,
    action: &'static str,
    note_id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Tool for DeleteNote {
    const SPEC: Spec = Spec::erases("delete_note").rooted().runs_on(RunsOn::Holder);
    type Output = Deleted;

    fn is_local(&self, call: &Call) -> Result<bool> {
        call.memory()?.notes().is_only_here(&self.note_id)
    }

    fn run(self, call: &Call) -> Result<Deleted> {
        let (note_id, warnings) = call.memory()?.notes().delete(&self.note_id)?;
        Ok(Deleted { status: Success::Ok, action: "deleted", note_id, warnings })
    }
}
