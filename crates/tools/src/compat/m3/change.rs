//! `memory_update`, `memory_pin`, `memory_unpin`, and `memory_delete` without a namespace.

use moorline_memory::limits::check_metadata;
use moorline_memory::namespaces::Metadata;
use moorline_memory::notes::{Edit, Revised, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::columns;
use crate::arguments::{Name, Title, as_metadata, kept_as_metadata};
use crate::notes::Changed;
use crate::{Call, Result, RunsOn, Spec, Tool};

#[derive(Serialize)]
pub(crate) struct Done {
    id: String,
    #[serde(flatten)]
    changed: Changed,
}

impl Done {
    pub(super) fn new(call: &Call, revised: Revised) -> Result<Self> {
        Ok(Self {
            id: revised.note.id.clone(),
            changed: Changed::new(&call.moored_notes()?, revised),
        })
    }
}

/// Correct a note with M3's arguments. Prefer update_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryUpdate {
    /// The note's id
    id: Name,
    /// New text, whole
    content: Option<String>,
    /// New title
    title: Option<Title>,
    /// Replaces its metadata
    metadata: Option<Metadata>,
    /// Not needed: a changed text is always embedded again
    #[serde(rename = "reembed")]
    _reembed: Option<bool>,
    #[serde(flatten)]
    extras: Extras,
}

kept_as_metadata! {
    Extras { importance: f64, refresh_on: Name, refresh_reason: Title, conversation_id: Name, }
}

impl Tool for MemoryUpdate {
    const SPEC: Spec = Spec::writes("memory_update").rooted().uses_model();
    type Output = Done;

    fn run(mut self, call: &Call) -> Result<Done> {
        let notes = call.moored_notes()?;
        // M3's default, -1, leaves it alone.
        self.extras.importance.take_if(|it| *it < 0.0);
        let mut edit =
            Edit { title: self.title.map(String::from), content: self.content, ..Edit::default() };
        let given = as_metadata(&self.extras);
        if self.metadata.is_some() || !given.is_empty() {
            let note = notes.memory().notes().get(&self.id)?;
            let mut metadata = match self.metadata {
                Some(own) => own.into_iter().chain(columns(&note)).collect(),
                None => note.text.metadata,
            };
            metadata.extend(given);
            check_metadata("metadata", &metadata.clone().into())?;
            (edit.metadata, edit.if_version) = (Some(metadata), Some(note.version));
        }
        let (revised, unmoored) = notes.update(&self.id, &edit, None)?;
        let mut done = Done::new(call, revised)?;
        done.changed.unmoored = unmoored;
        Ok(done)
    }
}

/// M3's name for pin_note, which shows the note at the start of every session.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryPin {
    /// The note's id
    id: Name,
}

impl Tool for MemoryPin {
    const SPEC: Spec = Spec::writes("memory_pin").rooted();
    type Output = Done;

    fn run(self, call: &Call) -> Result<Done> {
        Done::new(call, call.memory()?.notes().pin(&self.id, true)?)
    }
}

/// M3's name for pin_note with pinned:false.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryUnpin {
    /// The note's id
    id: Name,
}

impl Tool for MemoryUnpin {
    const SPEC: Spec = Spec::writes("memory_unpin").rooted();
    type Output = Done;

    fn run(self, call: &Call) -> Result<Done> {
        Done::new(call, call.memory()?.notes().pin(&self.id, false)?)
    }
}

/// Without `namespace`, retire a note as M3's soft delete does. To erase it use delete_note.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct MemoryDelete {
    /// The note's id
    id: Name,
    /// As in M3, it is still only retired
    #[serde(default)]
    hard: bool,
}

impl Tool for MemoryDelete {
    const SPEC: Spec = Spec::erases("memory_delete").rooted().runs_on(RunsOn::Holder);
    type Output = Done;

    fn is_local(&self, call: &Call) -> Result<bool> {
        call.memory()?.notes().is_only_here(&self.id)
    }

    fn run(self, call: &Call) -> Result<Done> {
        let memory = call.memory()?;
        let mut revised = match memory.notes().get(&self.id)? {
            note if note.status == Status::Active => {
                memory.notes().deprecate(&self.id, None, None)?
            }
            note => Revised { note, changed: false, warnings: Vec::new() },
        };
        revised.warnings.extend(
            self.hard.then(|| "It is retired, not erased. `delete_note` erases it.".to_owned()),
        );
        Done::new(call, revised)
    }
}
