//! `memory_get` without a namespace, `memory_history` and `memory_export`.

use moorline_memory::limits::check_size;
use moorline_memory::notes::{Note, NoteFilter, ReadScope, Status};
use moorline_memory::quote;
use moorline_store::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::{Row, column, has_type};
use crate::arguments::{Count, Moment, Name};
use crate::{Call, Code, Error, Result, Spec, Tool};

/// How M3 shortens an id.
const PREFIX_CHARS: usize = 8;
const PAGE: usize = 500;
const MOST_EXPORTED: usize = 10_000;

/// Without `namespace`, read a note as M3's row.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct MemoryGet {
    /// The note's id, or its first 8 characters
    id: Name,
}

impl Tool for MemoryGet {
    const SPEC: Spec = Spec::reads("memory_get").rooted();
    type Output = Row;

    fn run(self, call: &Call) -> Result<Row> {
        let notes = call.moored_notes()?;
        let note = match notes.memory().notes().get_as_shown(&self.id) {
            Err(error) if error.code == Code::NotFound && self.id.len() == PREFIX_CHARS => {
                let begins = |it: &Note| it.id.starts_with(&*self.id);
                match &every_note(call, Status::ALL, None, begins)?[..] {
                    [] => return Err(error),
                    [only] => notes.memory().notes().get_as_shown(&only.id)?,
                    _ => {
                        return Err(Error::invalid(format!(
                            "several ids begin with {}",
                            quote(&self.id)
                        )));
                    }
                }
            }
            found => found?,
        };
        Ok(Row::new(&note, notes.freshness(&note)))
    }
}

/// The project's and the global notes that are `wanted`.
fn every_note(
    call: &Call,
    statuses: &[Status],
    since: Option<Time>,
    wanted: impl Fn(&Note) -> bool,
) -> Result<Vec<Note>> {
    let (memory, filter) = (call.memory()?, NoteFilter { since, ..NoteFilter::default() });
    let (mut notes, mut cursor) = (Vec::new(), None);
    loop {
        let page =
            memory.notes().list(ReadScope::Hybrid, statuses, &filter, (PAGE, cursor.as_deref()))?;
        notes.extend(page.items.into_iter().filter(&wanted));
        check_size("the answer", notes.len(), MOST_EXPORTED, "notes")
            .map_err(|error| error.with_hint("Narrow it, or run `moorline export` in a shell."))?;
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(notes);
        }
    }
}

/// A note's changes as M3's events, oldest first. Prefer note_history.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryHistory {
    /// The note's id
    memory_id: Name,
    /// The latest so many, up to 1,000
    #[serde(default)]
    limit: Count<20, 1000>,
    /// Not needed: results are always records
    #[serde(rename = "as_records")]
    _as_records: Option<bool>,
}

#[derive(Serialize)]
pub(super) struct Events {
    count: usize,
    items: Vec<Event>,
    memory_id: String,
}

#[derive(Serialize)]
struct Event {
    event: &'static str,
    field: &'static str,
    prev_value: Option<String>,
    new_value: Option<String>,
    actor_id: String,
    created_at: Time,
}

impl Event {
    /// What M3 would have recorded between two states.
    fn between(before: Option<&Note>, after: &Note) -> Vec<Self> {
        let event = |event, field, prev_value: Option<&String>, new_value: Option<&String>| Self {
            event,
            field,
            prev_value: prev_value.cloned(),
            new_value: new_value.cloned(),
            actor_id: after.change.by.clone().unwrap_or_default(),
            created_at: after.change.at,
        };
        let new = &after.text;
        let Some(Note { text: old, status, .. }) = before else {
            return vec![event("create", "content", None, Some(&new.content))];
        };
        let edits = [("content", &old.content, &new.content), ("title", &old.title, &new.title)];
        let edits = edits.into_iter().filter(|(_, old, new)| old != new);
        let moved = (*status != after.status).then(|| match after.status {
            Status::Active => event("restore", "content", None, Some(&new.content)),
            Status::Archived => event("delete", "content", Some(&new.content), None),
            Status::Superseded => event("supersede", "content", None, after.superseded_by.as_ref()),
        });
        edits
            .map(|(field, old, new)| event("update", field, Some(old), Some(new)))
            .chain(moved)
            .collect()
    }
}

impl Tool for MemoryHistory {
    const SPEC: Spec = Spec::reads("memory_history").rooted();
    type Output = Events;

    fn run(self, call: &Call) -> Result<Events> {
        let states = call.memory()?.notes().history(&self.memory_id)?;
        let earlier = [None].into_iter().chain(states.iter().map(Some));
        let mut items: Vec<_> = earlier
            .zip(&states)
            .flat_map(|(before, after)| Event::between(before, after))
            .collect();
        items.drain(..items.len().saturating_sub(self.limit.0));
        Ok(Events { count: items.len(), items, memory_id: self.memory_id.into() })
    }
}

/// The active notes as M3's rows, without vectors. For everything, run `moorline export`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryExport {
    /// Only this agent's
    agent_filter: Option<Name>,
    /// Only this M3 type
    type_filter: Option<Name>,
    /// Created from
    since: Option<Moment>,
}

#[derive(Serialize)]
pub(super) struct Export {
    exported_at: Time,
    item_count: usize,
    items: Vec<Exported>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<&'static str>,
}

#[derive(Serialize)]
struct Exported {
    #[serde(flatten)]
    row: Row,
    relationships: Vec<Relationship>,
}

#[derive(Serialize)]
struct Relationship {
    to_id: String,
    relationship_type: String,
    created_at: Time,
}

impl Tool for MemoryExport {
    const SPEC: Spec = Spec::reads("memory_export").rooted();
    type Output = Export;

    fn run(self, call: &Call) -> Result<Export> {
        let since = self.since.map(|it| it.0.start);
        let wanted = |note: &Note| {
            has_type(note, self.type_filter.as_deref())
                && self
                    .agent_filter
                    .as_deref()
                    .is_none_or(|it| column(note, "agent_id") == Some(it))
                && since.is_none_or(|it| note.created_at >= it)
        };
        let (memory, mut items) = (call.memory()?, Vec::new());
        for note in every_note(call, &[Status::Active], since, wanted)? {
            let links = memory.links().related(&note.uri(), None, ReadScope::Hybrid, 1)?.links;
            let outgoing = links.into_iter().map(|it| it.0).filter(|it| it.source == note.uri());
            let relationships = outgoing.filter_map(|link| {
                let to_id = link.target.strip_prefix("note://")?.to_owned();
                Some(Relationship {
                    to_id,
                    relationship_type: link.relation,
                    created_at: link.created_at,
                })
            });
            items.push(Exported {
                relationships: relationships.collect(),
                row: Row::new(&note, None),
            });
        }
        let caveat = "the links on the team's server are left out; `memory_graph` gives them";
        let degraded = Vec::from_iter(call.login()?.map(|_| caveat));
        Ok(Export { exported_at: Time::now(), item_count: items.len(), items, degraded })
    }
}
