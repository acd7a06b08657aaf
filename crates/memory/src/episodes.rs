//! Episodes: what agents did in a project. Only a caller on this machine ever sees one.

use std::collections::{BTreeMap, HashMap};

use moorline_index::{Document, Embed, Filter, Hit, Query, Source};
use moorline_secrets::Redactor;
use moorline_sql::{Dialect, Table};
pub use moorline_store::episodes::transcripts::{Bookmark, Position};
use moorline_store::episodes::{self, transcripts};
pub use moorline_store::episodes::{
    Edit, Episode, Failure, Fix, Handle, Place, Remark, path_endings,
};
use moorline_store::masking::Mask;
use moorline_store::{Store, Tx};

use crate::notes::ImportOutcome;
use crate::{Code, Episodes, Error, Result, quote};

/// How the names of their collections in the search index begin.
const COLLECTIONS: &str = "episodes/";

/// Which episodes to erase.
#[derive(Debug, Clone, Copy)]
pub enum Doomed<'a> {
    /// Those with these ids, and those of the sessions with these ids.
    Named(&'a [String]),
    /// All of the project's.
    All,
}

/// Whether a store may hold episodes: a database server is another machine, and often a team's.
pub fn can_hold(store: &Store) -> bool {
    store.db.dialect() == Dialect::Sqlite
}

/// Refuses a store that may not.
pub fn check_store(store: &Store) -> Result<()> {
    can_hold(store).then_some(()).ok_or_else(|| {
        Error::invalid("episodes stay on this machine, and the store is on a server")
            .with_hint("They need the SQLite store: unset `store.url`.")
    })
}

/// Narrows the tables of a store to what is neither an episode nor the index of one.
pub(crate) fn leave_out(tables: &mut Vec<Table>) {
    tables.retain(|table| !table.name.starts_with("episode"));
    let condition = format!(
        "collection NOT IN (SELECT collection FROM index_collections
                            WHERE org = :org AND name LIKE '{COLLECTIONS}%')"
    );
    for table in tables.iter_mut().filter(|it| it.has_column("collection")) {
        table.narrow(&condition);
    }
}

impl Episodes<'_> {
    /// The last `limit` episodes that edited a file, were corrected about it or spoke of it.
    pub fn on_file(&self, path: &str, limit: usize) -> Result<Vec<Episode>> {
        let handles: Vec<_> =
            path_endings(path).map(Handle::Name).chain([Handle::File(path)]).collect();
        self.with_handles(&handles, limit)
    }

    /// The last `limit` episodes that have one of these handles, newest first.
    pub fn with_handles(&self, handles: &[Handle<'_>], limit: usize) -> Result<Vec<Episode>> {
        self.look(|tx, projects| Ok(episodes::with_handles(tx, projects, handles, limit)?))
    }

    /// The names of files and symbols that episodes speak of.
    pub fn names(&self) -> Result<Vec<String>> {
        self.look(|tx, projects| Ok(episodes::names(tx, projects)?))
    }

    /// The last `limit` episodes, newest first.
    pub fn latest(&self, limit: usize) -> Result<Vec<Episode>> {
        self.look(|tx, projects| Ok(episodes::latest(tx, projects, limit)?))
    }

    /// A session's episodes, in order.
    pub fn of_session(&self, session: &str) -> Result<Vec<Episode>> {
        self.look(|tx, projects| Ok(episodes::of_session(tx, projects, session)?))
    }

    /// One episode of the project.
    pub fn get(&self, id: &str) -> Result<Episode> {
        let ids = [id.trim().trim_start_matches("episode://").to_owned()];
        self.look(|tx, projects| Ok(episodes::get(tx, projects, &ids)?))?.pop().ok_or_else(|| {
            Error::new(Code::NotFound, format!("this project has no episode {}", quote(id)))
                .with_hint("`moorline episodes list` gives their ids.")
        })
    }

    /// The episodes that answer a query, best first.
    pub fn search(&self, query: &Query) -> Result<Vec<(Episode, Hit)>> {
        self.look(|tx, projects| {
            let collections = projects.iter().map(|it| collection(it)).collect();
            let source =
                Source { index: &self.store.index, tx, collections, filter: Filter::default() };
            let hits = moorline_index::search(query, &[source])?.hits;
            let ids: Vec<String> = hits.iter().map(|it| it.key.clone()).collect();
            let found = episodes::get(tx, projects, &ids)?.into_iter();
            let mut found: HashMap<String, Episode> = found.map(|it| (it.id.clone(), it)).collect();
            Ok(hits.into_iter().filter_map(|hit| Some((found.remove(&hit.key)?, hit))).collect())
        })
    }

    /// The bookmarks of the project's last `limit` transcripts, newest first.
    pub fn bookmarks(&self, limit: usize) -> Result<Vec<Bookmark>> {
        self.look(|tx, projects| Ok(transcripts::latest(tx, projects, limit)?))
    }

    /// The bookmark of a transcript, in whichever project.
    pub fn bookmark(&self, path: &str) -> Result<Option<Bookmark>> {
        self.read(|tx| Ok(transcripts::get(tx, path)?))
    }

    /// Stores what a transcript gave between two bookmarks, less what has been erased. Gives
    /// nothing, and stores nothing, if another process or an erasure has moved the first.
    pub fn advance(
        &self,
        (from, to): (Option<&Bookmark>, &Bookmark),
        mut read: Vec<Episode>,
    ) -> Result<Option<Vec<ImportOutcome>>> {
        let (mut to, mut erased) = (to.clone(), Vec::new());
        let is_erased = |tx: &Tx<'_>, it: &Episode| Ok(episodes::was_erased(tx, &it.id)?);
        for episode in &mut read {
            episode.project.clone_from(&to.project);
            erased.extend(self.read(|tx| is_erased(tx, episode))?.then(|| episode.id.clone()));
        }
        read.retain(|it| !erased.contains(&it.id));
        to.draft.take_if(|draft| erased.iter().any(|id| draft.contains(id)));
        self.put(&to.project, &read, false, |tx| {
            let mut is_undisturbed = transcripts::get(tx, &to.path)?.as_ref() == from;
            for episode in &read {
                is_undisturbed &= !is_erased(tx, episode)?;
            }
            if is_undisturbed {
                transcripts::put(tx, &to)?;
            }
            Ok(is_undisturbed)
        })
    }

    /// Stores episodes of a project that come from elsewhere, and says what became of each.
    pub fn import(
        &self,
        project: &str,
        mut incoming: Vec<Episode>,
        dry_run: bool,
    ) -> Result<Vec<ImportOutcome>> {
        let mut redactor = Redactor::new(self.redact);
        for episode in &mut incoming {
            episode.mask(&mut redactor);
        }
        Ok(self.put(project, &incoming, dry_run, |_| Ok(true))?.unwrap_or_default())
    }

    /// Erases episodes for good. Gives how many, and a warning if a file still has the bytes.
    pub fn erase(&self, doomed: Doomed<'_>) -> Result<(u64, Option<String>)> {
        let projects = self.visible_projects()?;
        crate::Memory::erase(self, |tx| {
            let mut found = Vec::new();
            match doomed {
                Doomed::All => found = episodes::latest(tx, &projects, usize::MAX)?,
                Doomed::Named(ids) => {
                    for id in ids {
                        found.extend(episodes::of_session(tx, &projects, id)?);
                    }
                    let named = episodes::get(tx, &projects, ids)?.into_iter();
                    found.extend(named.filter(|it| !ids.contains(&it.session)));
                }
            }
            self.erase_episodes(tx, &found)
        })
    }

    /// Deletes episodes with their drafts, terms and vectors, as part of an erasure.
    pub(crate) fn erase_episodes(&self, tx: &Tx<'_>, doomed: &[Episode]) -> Result<u64> {
        let mut by_project: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for episode in doomed {
            episodes::erase(tx, episode)?;
            transcripts::clear_drafts(tx, &episode.session, &episode.id)?;
            by_project.entry(&episode.project).or_default().push(episode.id.clone());
        }
        for (project, ids) in &by_project {
            self.store.index.remove(tx, &collection(project), ids)?;
            self.store.index.purge(tx, &collection(project))?;
        }
        Ok(doomed.len() as u64)
    }

    /// Whether the caller is on this machine.
    pub(crate) fn are_visible(&self) -> bool {
        matches!(self.place, crate::Place::Checkout(_) | crate::Place::Nowhere)
    }

    /// The projects whose episodes the caller may read.
    pub(crate) fn visible_projects(&self) -> Result<Vec<String>> {
        if self.are_visible() { self.project_ids() } else { Ok(Vec::new()) }
    }

    fn look<T>(&self, find: impl FnOnce(&Tx<'_>, &[String]) -> Result<Vec<T>>) -> Result<Vec<T>> {
        let projects = self.visible_projects()?;
        if projects.is_empty() { Ok(Vec::new()) } else { self.read(|tx| find(tx, &projects)) }
    }

    /// Writes the episodes that are new or have grown, if `admit` agrees in their transaction.
    fn put(
        &self,
        project: &str,
        incoming: &[Episode],
        dry_run: bool,
        admit: impl Fn(&Tx<'_>) -> Result<bool>,
    ) -> Result<Option<Vec<ImportOutcome>>> {
        check_store(&self.store)?;
        let ids: Vec<String> = incoming.iter().map(|it| it.id.clone()).collect();
        let projects = [project.to_owned()];
        let held = |tx: &Tx<'_>| -> Result<HashMap<String, Episode>> {
            let held = episodes::get(tx, &projects, &ids)?.into_iter();
            Ok(held.map(|it| (it.id.clone(), it)).collect())
        };
        loop {
            let old = self.read(held)?;
            let outcome = |new: &Episode| match old.get(&new.id) {
                None => ImportOutcome::Added,
                Some(old) if old == new => ImportOutcome::Unchanged,
                Some(old) if old.ended_at > new.ended_at => ImportOutcome::Outdated,
                Some(_) => ImportOutcome::Updated,
            };
            let outcomes = incoming.iter().map(outcome).collect();
            if dry_run {
                return Ok(Some(outcomes));
            }
            let is_news = |it: &&Episode| {
                matches!(outcome(it), ImportOutcome::Added | ImportOutcome::Updated)
            };
            let news = || incoming.iter().filter(is_news);
            // An open episode is stored after every step, and embedded again only if its words change.
            let is_reworded = |it: &&Episode| old.get(&it.id).map(words) != Some(words(it));
            let documents = news().filter(is_reworded).map(|it| self.document(it)).collect();
            let prepared = self.prepare(documents, Embed::Later);
            let stored = self.write(|tx| {
                if held(tx)? != old {
                    return Ok(None);
                }
                if !admit(tx)? {
                    return Ok(Some(false));
                }
                self.store.index.put(tx, &collection(project), &prepared)?;
                news().try_for_each(|it| episodes::put(tx, it))?;
                Ok(Some(true))
            })?;
            if let Some(is_admitted) = stored {
                return Ok(is_admitted.then_some(outcomes));
            }
        }
    }

    /// An embedding server is another machine, so with one an episode is found by its words alone.
    fn document(&self, episode: &Episode) -> Document {
        let (mut text, mut keywords) = words(episode);
        if self.store.index.embedder().is_remote() {
            keywords = std::mem::replace(&mut text, "episode".to_owned()) + "\n" + &keywords;
        }
        let (key, time) = (episode.id.clone(), episode.started_at.0);
        Document { key, text, keywords, time, ..Document::default() }
    }
}

fn collection(project: &str) -> String {
    format!("{COLLECTIONS}{project}")
}

/// What was said, and the names and commands that go with it.
fn words(episode: &Episode) -> (String, String) {
    let places = episode.edits.iter().map(|it| it.place().to_string());
    let fixes = episode.fixes.iter().map(|it| [&*it.failure.command, &it.failure.error].join(" "));
    let keywords = places.chain(episode.names.iter().cloned()).chain(fixes);
    (episode.said(), keywords.collect::<Vec<_>>().join("\n"))
}
