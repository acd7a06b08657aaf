//! How notes appear in the search index.
//!
//! An active note is a document in its project's collection, or in the global one. A version that
//! is no longer believed moves to one collection of the past, which only `as_of` reads.

use std::collections::{BTreeMap, HashSet};

use moorline_index::{Document, Embed, Prepared};
use moorline_store::Tx;

use super::{Note, NoteWithHistory, Reach, Scope, Status};
use crate::{Memory, Result};

pub(crate) const GLOBAL: &str = "notes/global";
pub(super) const PAST: &str = "notes/past";

pub(super) fn collection(note: &Note) -> String {
    match note.scope {
        Scope::Project => project_collection(&note.project),
        Scope::Global => GLOBAL.to_owned(),
    }
}

pub(crate) fn project_collection(project: &str) -> String {
    format!("notes/project/{project}")
}

/// The collections to search. The global one is always among them, since a promoted note is
/// still found in its own project; [`owner_facets`] narrows it.
pub(super) fn collections(reach: &Reach) -> Vec<String> {
    reach.projects.iter().map(|id| project_collection(id)).chain([GLOBAL.to_owned()]).collect()
}

/// The facets of which a note within `reach` has one, or `None` if all do.
pub(super) fn owner_facets(reach: &Reach) -> Option<Vec<String>> {
    (!reach.global).then(|| reach.projects.iter().map(|id| facet("project", id)).collect())
}

pub(crate) fn facet(name: &str, value: impl std::fmt::Display) -> String {
    format!("{name}:{value}").to_lowercase()
}

pub(super) fn past_key(id: &str, version: u32) -> String {
    format!("{id}@{version}")
}

/// The id of the note that a hit in `collection` is about.
pub(super) fn note_id<'k>(collection: &str, key: &'k str) -> &'k str {
    key.rsplit_once('@').filter(|_| collection == PAST).map_or(key, |(id, _)| id)
}

pub(super) fn document(note: &Note, key: String) -> Document {
    let text = &note.text;
    let mut facets =
        vec![facet("project", &note.project), facet("kind", text.kind), facet("tier", text.tier)];
    facets.extend(text.tags.iter().map(|tag| facet("tag", tag)));
    Document {
        key,
        title: text.title.clone(),
        keywords: [text.tags.as_slice(), &text.source_refs].concat().join("\n"),
        text: text.content.clone(),
        facets,
        time: note.updated_at.0,
        ..Document::default()
    }
}

/// What changes to notes mean for the index, collected so that they can be analysed together.
#[derive(Default)]
pub(crate) struct IndexChanges {
    removals: BTreeMap<String, Vec<String>>,
    additions: BTreeMap<String, Vec<Document>>,
}

/// [`IndexChanges`] that need only a transaction.
pub(crate) struct PreparedChanges {
    removals: BTreeMap<String, Vec<String>>,
    additions: BTreeMap<String, Prepared>,
}

impl IndexChanges {
    /// Notes that `before`, if there was one, has become `after`.
    pub(crate) fn record(&mut self, before: Option<&Note>, after: &Note) {
        let before = before.filter(|note| note.status == Status::Active);
        let active = after.status == Status::Active;
        let same_version = active && before.is_some_and(|note| note.version == after.version);
        let same_place = before.is_some_and(|note| collection(note) == collection(after));
        if let Some(before) = before {
            if !same_version {
                self.record_past(before);
            }
            if !(active && same_place) {
                self.removals.entry(collection(before)).or_default().push(before.id.clone());
            }
        }
        if active && !(same_version && same_place) {
            self.additions
                .entry(collection(after))
                .or_default()
                .push(document(after, after.id.clone()));
        }
    }

    /// Notes that `before` has moved to another project, with every version.
    pub(crate) fn record_move(&mut self, before: &Note, after: &NoteWithHistory) {
        if before.status == Status::Active && before.scope == Scope::Project {
            self.removals.entry(collection(before)).or_default().push(before.id.clone());
        }
        self.record_states(None, &after.history, &after.note);
    }

    /// Notes that `indexed` has become `present`, by way of `past`, some of which were believed.
    pub(crate) fn record_states(&mut self, indexed: Option<&Note>, past: &[Note], present: &Note) {
        let is_active = |note: &&Note| note.status == Status::Active;
        let mut versions: HashSet<u32> =
            indexed.into_iter().chain([present]).filter(is_active).map(|it| it.version).collect();
        for state in past.iter().filter(is_active) {
            if versions.insert(state.version) {
                self.record_past(state);
            }
        }
        self.record(indexed, present);
    }

    /// Notes that a note leaves the index, with all its versions.
    pub(crate) fn record_removal(&mut self, note: &Note) {
        self.removals.entry(collection(note)).or_default().push(note.id.clone());
        let versions = (1..=note.version).map(|version| past_key(&note.id, version));
        self.removals.entry(PAST.to_owned()).or_default().extend(versions);
    }

    /// Notes a version that was once active.
    pub(crate) fn record_past(&mut self, past: &Note) {
        let key = past_key(&past.id, past.version);
        self.additions.entry(PAST.to_owned()).or_default().push(document(past, key));
    }

    pub(crate) fn prepare(self, memory: &Memory, embed: Embed) -> PreparedChanges {
        let additions = (self.additions.into_iter())
            .map(|(collection, documents)| (collection, memory.prepare(documents, embed)))
            .collect();
        PreparedChanges { removals: self.removals, additions }
    }
}

impl PreparedChanges {
    /// What goes into a collection.
    pub(super) fn added_to(&self, collection: &str) -> Option<&Prepared> {
        self.additions.get(collection)
    }

    /// Takes over the vectors that `earlier` has for the same texts.
    pub(super) fn with_vectors_of(mut self, earlier: Self) -> Self {
        for (collection, earlier) in earlier.additions {
            if let Some(prepared) = self.additions.get_mut(&collection) {
                prepared.take_vectors_of(earlier);
            }
        }
        self
    }

    pub(crate) fn apply(&self, memory: &Memory, tx: &Tx<'_>) -> Result<()> {
        for (collection, keys) in &self.removals {
            memory.store.index.remove(tx, collection, keys)?;
        }
        for (collection, prepared) in &self.additions {
            memory.store.index.put(tx, collection, prepared)?;
        }
        Ok(())
    }
}
