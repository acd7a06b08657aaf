//! The one place that decides what a selection shows, and so what a partner may see.

use moorline_index::{Filter, Hit};
use moorline_store::{Tx, entries, notes, projects};
use serde_json::Value;

use super::{Domain, Excerpt, Selection};
use crate::Result;
use crate::namespaces::{self, Entry};
use crate::notes::indexing::{GLOBAL, facet, project_collection};
use crate::notes::{Kind, Note, Scope, Status, Tier};

/// The metadata key under which a namespace's entry has its tags.
const TAGS: &str = "tags";
const PAGE: usize = 500;

/// A selection on one snapshot. The index's filters only rank; `note` and `entry` decide.
pub(super) struct View<'a> {
    tx: &'a Tx<'a>,
    selection: &'a Selection,
    projects: Vec<projects::Project>,
}

impl<'a> View<'a> {
    pub(super) fn open(tx: &'a Tx<'a>, selection: &'a Selection) -> Result<Self> {
        let mut projects = Vec::new();
        for domain in &selection.domains {
            if let Domain::Project(name) = domain {
                let id = projects::named(tx, name)?.map(|it| it.id).unwrap_or_default();
                let lineage = projects::lineage(tx, &id)?.into_iter();
                projects.extend(lineage.map(|it| projects::Project { name: name.clone(), ..it }));
            }
        }
        Ok(Self { tx, selection, projects })
    }

    fn namespaces(&self) -> impl Iterator<Item = &'a str> {
        self.selection.domains.iter().filter_map(|domain| match domain {
            Domain::Namespace(name) => Some(name.as_str()),
            Domain::Project(_) => None,
        })
    }

    fn any_tag(&self, facet: impl Fn(&str) -> String) -> Option<Vec<String>> {
        let tags = &self.selection.tags;
        (!tags.is_empty()).then(|| tags.iter().map(|tag| facet(tag)).collect())
    }

    pub(super) fn note_source(&self) -> (Vec<String>, Filter) {
        let collections = self.projects.iter().map(|project| project_collection(&project.id));
        let global = self.selection.global.then(|| GLOBAL.to_owned());
        let kinds = Kind::ALL.iter().filter(|kind| **kind != Kind::Handoff);
        let mut all =
            vec![vec![facet("tier", Tier::Durable)], kinds.map(|it| facet("kind", it)).collect()];
        all.extend(self.any_tag(|tag| facet("tag", tag)));
        (collections.chain(global).collect(), Filter { all, ..Filter::default() })
    }

    pub(super) fn entry_source(&self) -> (Vec<String>, Filter) {
        let all = Vec::from_iter(self.any_tag(|tag| namespaces::facet(TAGS, &tag.into())));
        let collections = self.namespaces().map(namespaces::collection).collect();
        (collections, Filter { all, ..Filter::default() })
    }

    pub(super) fn hit(&self, hit: &Hit) -> Result<Option<Excerpt>> {
        match self.namespaces().find(|name| namespaces::collection(name) == hit.collection) {
            Some(namespace) => self.entry_by_id(namespace, &hit.key),
            None => Ok(notes::get(self.tx, &hit.key)?.and_then(|note| self.note(note))),
        }
    }

    pub(super) fn find(&self, id: &str) -> Result<Option<Excerpt>> {
        let mut found = notes::get(self.tx, id)?.and_then(|note| self.note(note));
        for namespace in self.namespaces() {
            if found.is_none() {
                found = self.entry_by_id(namespace, id)?;
            }
        }
        Ok(found)
    }

    pub(super) fn each(&self, mut visit: impl FnMut(Excerpt)) -> Result<()> {
        let projects = self.projects.iter().map(|project| project.id.clone()).collect();
        let reach =
            notes::Reach { projects, global: self.selection.global, ..notes::Reach::default() };
        let mut listing = notes::Listing::default();
        loop {
            let page = notes::list(self.tx, &reach, &listing, PAGE)?;
            let Some(last) = page.last() else { break };
            listing.after = Some((last.position(), last.id.clone()));
            page.into_iter().filter_map(|note| self.note(note)).for_each(&mut visit);
        }
        for namespace in self.namespaces() {
            let mut after = String::new();
            loop {
                let page = entries::page(self.tx, namespace, &after, PAGE)?;
                let Some(last) = page.last() else { break };
                after.clone_from(&last.id);
                page.into_iter().filter_map(|it| self.entry(namespace, it)).for_each(&mut visit);
            }
        }
        Ok(())
    }

    fn note(&self, note: Note) -> Option<Excerpt> {
        let domain = match note.scope {
            Scope::Global => self.selection.global.then_some(None)?,
            Scope::Project => {
                let project = self.projects.iter().find(|project| project.id == note.project)?;
                Some(Domain::Project(project.name.clone()))
            }
        };
        let (text, wanted) = (note.text, &self.selection.tags);
        let is_shown = note.status == Status::Active
            && text.tier == Tier::Durable
            && text.kind != Kind::Handoff
            && (wanted.is_empty() || wanted.iter().any(|tag| text.has_tag(tag)));
        let (id, title, updated_at) = (note.id, Some(text.title), note.updated_at);
        is_shown.then_some(Excerpt { id, domain, title, text: text.content, updated_at })
    }

    fn entry_by_id(&self, namespace: &str, id: &str) -> Result<Option<Excerpt>> {
        let found = entries::get(self.tx, namespace, &[id.to_owned()])?.pop();
        Ok(found.and_then(|entry| self.entry(namespace, entry)))
    }

    fn entry(&self, namespace: &str, entry: Entry) -> Option<Excerpt> {
        let Entry { id, text, metadata, updated_at, .. } = entry;
        let has = |tag: &String| match metadata.get(TAGS) {
            Some(Value::Array(tags)) => tags.iter().any(|it| it == tag),
            one => one.is_some_and(|it| it == tag),
        };
        let (wanted, domain) =
            (&self.selection.tags, Some(Domain::Namespace(namespace.to_owned())));
        (wanted.is_empty() || wanted.iter().any(has)).then_some(Excerpt {
            id,
            domain,
            title: None,
            text,
            updated_at,
        })
    }
}
