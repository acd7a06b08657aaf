//! Reading across an organisation's projects and namespaces, for itself or for a partner.

use moorline_index::{Filter, Hit, Mode, Source, snippet};
pub use moorline_store::partners::Domain;
use moorline_store::{Time, Tx, entries, notes, projects};
use serde_json::Value;

use crate::namespaces::{self, Entry};
use crate::notes::indexing::{GLOBAL, facet, project_collection};
use crate::notes::{Kind, Note, Scope, Status, Tier};
use crate::{Code, Error, Memory, Result, quote};

const SUMMARY_CHARS: usize = 400;
/// The metadata key under which a namespace's entry has its tags.
const TAGS: &str = "tags";

/// What a read may see: active durable notes other than handoffs, and entries.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// In these domains.
    pub domains: Vec<Domain>,
    /// If there are any, only what has one of these tags.
    pub tags: Vec<String>,
    /// Global notes too.
    pub global: bool,
}

/// A note or an entry, with only what may leave the organisation.
#[derive(Debug, Clone)]
pub struct Excerpt {
    /// Its id.
    pub id: String,
    /// Where it is; nowhere for a global note.
    pub domain: Option<Domain>,
    /// A note's title.
    pub title: Option<String>,
    /// Its whole text.
    pub text: String,
    /// When it was last written.
    pub updated_at: Time,
}

/// A hit.
#[derive(Debug, Clone)]
pub struct Match {
    /// What matched.
    pub excerpt: Excerpt,
    /// Its title and the passage that matched.
    pub summary: String,
    /// From 0 to 1.
    pub score: f32,
}

/// Whether `spelling`, with or without `project:` or `namespace:`, can mean this domain.
pub fn is_spelling_of(domain: &Domain, spelling: &str) -> bool {
    let (Domain::Project(name) | Domain::Namespace(name)) = domain;
    spelling == name || spelling == qualified(domain)
}

/// A domain's name with its kind before it.
pub fn qualified(domain: &Domain) -> String {
    match domain {
        Domain::Project(name) => format!("project:{name}"),
        Domain::Namespace(name) => format!("namespace:{name}"),
    }
}

/// The shortest spelling that means only this domain among `all`.
pub fn label(domain: &Domain, all: &[Domain]) -> String {
    let (Domain::Project(name) | Domain::Namespace(name)) = domain;
    let is_ambiguous = all.iter().any(|other| other != domain && is_spelling_of(other, name));
    if is_ambiguous { qualified(domain) } else { name.clone() }
}

impl Memory {
    /// Every project and namespace of the organisation.
    pub fn domains(&self) -> Result<Vec<Domain>> {
        self.read(|tx| {
            let projects = projects::all(tx)?.into_iter().map(|it| Domain::Project(it.name));
            let namespaces = entries::namespaces(tx)?.into_iter().map(|it| Domain::Namespace(it.0));
            Ok(projects.chain(namespaces).collect())
        })
    }

    /// The one domain that a person means. With its kind before it, it need not exist yet.
    pub fn resolve_domain(&self, spelling: &str) -> Result<Domain> {
        match spelling.split_once(':').filter(|(_, name)| !name.is_empty()) {
            Some(("project", name)) => return Ok(Domain::Project(name.to_owned())),
            Some(("namespace", name)) => return Ok(Domain::Namespace(name.to_owned())),
            _ => {}
        }
        let all = self.domains()?;
        let hint = format!("Write project:{spelling} or namespace:{spelling}.");
        match &all.iter().filter(|it| is_spelling_of(it, spelling)).collect::<Vec<_>>()[..] {
            [one] => Ok((*one).clone()),
            [] => {
                let known: Vec<_> = all.iter().take(20).map(|it| label(it, &all)).collect();
                let message = format!(
                    "no project or namespace is named {}; there are {known:?}",
                    quote(spelling)
                );
                Err(Error::new(Code::NotFound, message)
                    .with_hint(format!("Is it yet to be written to? {hint}")))
            }
            _ => {
                let message = format!("{} is both a project and a namespace", quote(spelling));
                Err(Error::invalid(message).with_hint(hint))
            }
        }
    }

    /// The best matches, and why they may be less than complete.
    pub fn search_domains(
        &self,
        selection: &Selection,
        text: &str,
        limit: usize,
    ) -> Result<(Vec<Match>, Vec<String>)> {
        let query = self.query(text, Mode::Hybrid, limit);
        self.read(|tx| {
            let view = View::open(tx, selection)?;
            let sources: Vec<_> = [view.note_source(), view.entry_source()]
                .into_iter()
                .map(|(collections, filter)| Source {
                    index: &self.store.index,
                    tx,
                    collections,
                    filter,
                })
                .collect();
            let ranking = moorline_index::search(&query, &sources)?;
            let mut matches = Vec::new();
            for hit in &ranking.hits {
                matches.extend(view.hit(hit)?.map(|excerpt| {
                    let passage = snippet(&hit.passage, text, SUMMARY_CHARS);
                    let title = excerpt.title.iter().map(|title| format!("{title}: "));
                    let summary = title.chain([passage]).collect();
                    Match { excerpt, summary, score: hit.score }
                }));
            }
            Ok((matches, ranking.degraded))
        })
    }

    /// The note with this id, or else the entry of the first namespace that has it.
    pub fn excerpt(&self, selection: &Selection, id: &str) -> Result<Option<Excerpt>> {
        self.read(|tx| {
            let view = View::open(tx, selection)?;
            let mut found = notes::get(tx, id)?.and_then(|note| view.note(note));
            for namespace in view.namespaces() {
                if found.is_none() {
                    found = view.entry_by_id(namespace, id)?;
                }
            }
            Ok(found)
        })
    }

    /// Visits all that a selection shows.
    pub fn each_excerpt(
        &self,
        selection: &Selection,
        mut visit: impl FnMut(Excerpt),
    ) -> Result<()> {
        const PAGE: usize = 500;
        self.read(|tx| {
            let view = View::open(tx, selection)?;
            let projects = view.projects.iter().map(|project| project.id.clone()).collect();
            let reach = notes::Reach { projects, global: selection.global };
            let mut listing = notes::Listing::default();
            loop {
                let page = notes::list(tx, &reach, &listing, PAGE)?;
                let Some(last) = page.last() else { break };
                listing.after = Some((last.updated_at, last.id.clone()));
                page.into_iter().filter_map(|note| view.note(note)).for_each(&mut visit);
            }
            for namespace in view.namespaces() {
                let mut after = String::new();
                loop {
                    let page = entries::page(tx, namespace, &after, PAGE)?;
                    let Some(last) = page.last() else { break };
                    after.clone_from(&last.id);
                    page.into_iter()
                        .filter_map(|it| view.entry(namespace, it))
                        .for_each(&mut visit);
                }
            }
            Ok(())
        })
    }
}

/// A selection on one snapshot. The index's filters only rank; `note` and `entry` decide.
struct View<'a> {
    tx: &'a Tx<'a>,
    selection: &'a Selection,
    projects: Vec<projects::Project>,
}

impl<'a> View<'a> {
    fn open(tx: &'a Tx<'a>, selection: &'a Selection) -> Result<Self> {
        let mut projects = Vec::new();
        for domain in &selection.domains {
            if let Domain::Project(name) = domain {
                projects.extend(projects::named(tx, name)?);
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

    fn note_source(&self) -> (Vec<String>, Filter) {
        let collections = self.projects.iter().map(|project| project_collection(&project.id));
        let global = self.selection.global.then(|| GLOBAL.to_owned());
        let kinds = Kind::ALL.iter().filter(|kind| **kind != Kind::Handoff);
        let mut all =
            vec![vec![facet("tier", Tier::Durable)], kinds.map(|it| facet("kind", it)).collect()];
        all.extend(self.any_tag(|tag| facet("tag", tag)));
        (collections.chain(global).collect(), Filter { all, ..Filter::default() })
    }

    fn entry_source(&self) -> (Vec<String>, Filter) {
        let all = Vec::from_iter(self.any_tag(|tag| namespaces::facet(TAGS, &tag.into())));
        let collections = self.namespaces().map(namespaces::collection).collect();
        (collections, Filter { all, ..Filter::default() })
    }

    fn hit(&self, hit: &Hit) -> Result<Option<Excerpt>> {
        match self.namespaces().find(|name| namespaces::collection(name) == hit.collection) {
            Some(namespace) => self.entry_by_id(namespace, &hit.key),
            None => Ok(notes::get(self.tx, &hit.key)?.and_then(|note| self.note(note))),
        }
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
        let has = |tag: &String| text.tags.iter().any(|it| it.to_lowercase() == tag.to_lowercase());
        let is_shown = note.status == Status::Active
            && text.tier == Tier::Durable
            && text.kind != Kind::Handoff
            && (wanted.is_empty() || wanted.iter().any(has));
        let (id, title, updated_at) = (note.id, Some(text.title), note.updated_at);
        is_shown.then_some(Excerpt { id, domain, title, text: text.content, updated_at })
    }

    fn entry_by_id(&self, namespace: &str, id: &str) -> Result<Option<Excerpt>> {
        let found = entries::get(self.tx, namespace, &[id.to_owned()])?.pop();
        Ok(found.and_then(|entry| self.entry(namespace, entry)))
    }

    fn entry(&self, namespace: &str, entry: Entry) -> Option<Excerpt> {
        let Entry { id, text, metadata, updated_at } = entry;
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
