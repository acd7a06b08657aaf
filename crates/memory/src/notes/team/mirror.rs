//! Keeping a member's copy of the project's notes equal to the server's.

use std::collections::HashMap;
use std::time::Duration;

use moorline_index::Embed;
use moorline_store::notes::{self, mirror};
use moorline_store::{Time, Tx, marks, new_id};
use serde::{Deserialize, Serialize};

use super::{Changes, Position, TeamServer};
use crate::notes::adopt::index_states;
use crate::notes::indexing::IndexChanges;
use crate::notes::{Life, Note, Scope};
use crate::{Memory, Result};

/// Up to this many notes get their vectors at once, and more from the queue.
const EMBEDDED_AT_ONCE: usize = 16;
/// How old the record of the last pull may get, so that most reads write nothing.
const PULL_RECORDED_EVERY: Duration = Duration::from_mins(1);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Pulled {
    position: Position,
    at: Option<Time>,
}

fn mark_name(project: &str) -> String {
    format!("mirror.{project}")
}

impl Pulled {
    fn load(tx: &Tx<'_>, project: &str) -> Result<Self> {
        let mark = marks::get(tx, &mark_name(project))?;
        Ok(mark.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
    }

    fn save(&self, tx: &Tx<'_>, project: &str) -> Result<()> {
        Ok(marks::set(tx, &mark_name(project), &serde_json::json!(self).to_string())?)
    }
}

impl Memory {
    /// The server and the project that mirrors it here, if the caller is logged in.
    pub(super) fn mirror(&self) -> Result<Option<(&dyn TeamServer, String)>> {
        let Some(server) = self.team.as_deref() else { return Ok(None) };
        let project = match self.projects()?.into_iter().next() {
            None => self.home_project()?,
            known => known,
        };
        Ok(project.map(|project| (server, project.id)))
    }

    /// Brings the mirror up to date.
    pub fn pull(&self) -> Result<()> {
        let Some((server, project)) = self.mirror()? else { return Ok(()) };
        // Where the server was when first asked. Another process may get there before this one.
        let mut goal: Option<Position> = None;
        loop {
            let last = self.read(|tx| Pulled::load(tx, &project))?;
            if goal.as_ref().is_some_and(|goal| last.position.has_reached(goal)) {
                return Ok(());
            }
            let page = server.changes(&last.position, &self.deadline)?;
            let is_recent = (last.at.map(|at| at.plus(PULL_RECORDED_EVERY)))
                .is_some_and(|due| due.is_pending(Time::now(), PULL_RECORDED_EVERY));
            if page.position == last.position && is_recent {
                return Ok(());
            }
            if page.restart && !last.position.source.is_empty() {
                self.erase(|tx| self.drop_copies(tx, &project))?;
                goal = None;
                continue;
            }
            let is_last = !page.more;
            goal = goal.or_else(|| is_last.then(|| page.position.clone()));
            if self.take_page(&project, &last.position, page)? && is_last {
                return Ok(());
            }
        }
    }

    /// When the mirror was last up to date, to within a minute.
    pub fn pulled_at(&self) -> Result<Option<Time>> {
        let Some((_, project)) = self.mirror()? else { return Ok(None) };
        Ok(self.read(|tx| Pulled::load(tx, &project))?.at)
    }

    /// Erases the copies of a team's notes, but for those that were uploaded or promoted here.
    /// Counts the notes that were never sent, which stay too.
    pub fn leave_team(&self) -> Result<u64> {
        let mut unsent = 0;
        for project in self.projects()? {
            let leave = |tx: &Tx<'_>| {
                self.drop_copies(tx, &project.id)?;
                Ok(mirror::release_outbox(tx, &project.id)?)
            };
            unsent += self.erase(leave)?.0;
        }
        Ok(unsent)
    }

    fn drop_copies(&self, tx: &Tx<'_>, project: &str) -> Result<()> {
        self.erase_notes(tx, &mirror::release_copies(tx, project)?)?;
        Pulled::default().save(tx, project)
    }

    /// Gives `false` if another process got in between, so that the page must be asked for again.
    fn take_page(&self, project: &str, from: &Position, page: Changes) -> Result<bool> {
        let Changes { notes: mut lives, erased, position, .. } = page;
        let ids: Vec<_> = lives.iter().map(|it| it.note.id.clone()).chain(erased.clone()).collect();
        let held_now = |tx: &Tx<'_>| -> Result<HashMap<String, Note>> {
            Ok(notes::get_many(tx, &ids)?.into_iter().map(|it| (it.id.clone(), it)).collect())
        };
        let held = self.read(held_now)?;
        let mut doomed: Vec<Note> = erased.iter().filter_map(|id| held.get(id).cloned()).collect();
        let (mut changes, mut rescued) = (IndexChanges::default(), Vec::<Note>::new());
        for life in &mut lives {
            let here = held.get(&life.note.id);
            // Each member decides alone what is global on its machine.
            let scope = here.map_or(Scope::Project, |note| note.scope);
            life.states_mut().for_each(|it| (it.project, it.scope) = (project.to_owned(), scope));
            let diverged = here.filter(|note| !life.has_state(note));
            let known = here.filter(|_| diverged.is_none());
            let is_unseen = |state: &&Note| known.is_none_or(|it| state.revision > it.revision);
            let unseen: Vec<_> =
                life.history.iter().filter(is_unseen).chain([&life.note]).collect();
            index_states(&mut changes, known, &unseen);
            doomed.extend(diverged.cloned());
            rescued.extend(diverged.and_then(|note| life.rescue(note)));
        }
        for note in &rescued {
            changes.record(None, note);
        }
        let is_quick = lives.len() <= EMBEDDED_AT_ONCE && self.store.index.embedder().is_ready();
        let embed = if is_quick { Embed::Now } else { Embed::Later };
        let changes = changes.prepare(self, embed);

        let take = |tx: &Tx<'_>| {
            if Pulled::load(tx, project)?.position != *from || held_now(tx)? != held {
                return Ok(false);
            }
            self.erase_notes(tx, &doomed)?;
            for life in &lives {
                for (state, next) in life.states().zip(life.states().skip(1)) {
                    notes::put_history(tx, state, next.change.at)?;
                }
                mirror::mark(tx, project, &life.note.id, held.contains_key(&life.note.id))?;
            }
            notes::put(tx, &lives.iter().map(|it| &it.note).chain(&rescued).collect::<Vec<_>>())?;
            changes.apply(self, tx)?;
            Pulled { position, at: Some(Time::now()) }.save(tx, project).map(|()| true)
        };
        if doomed.is_empty() { self.write(take) } else { Ok(self.erase(take)?.0) }
    }
}

impl Life {
    fn has_state(&self, note: &Note) -> bool {
        let is_same = |it: &Note| it.status == note.status && it.text == note.text;
        self.states().any(|state| state.revision == note.revision && is_same(state))
    }

    /// An edit that was made here while logged out, and that the server never had, as a new note.
    fn rescue(&self, note: &Note) -> Option<Note> {
        let is_lost = note.version > 1 && self.states().all(|state| state.text != note.text);
        let Note { project, text, origin, updated_at, .. } = note.clone();
        is_lost.then(|| Note::new(new_id(), project, text, origin, updated_at))
    }
}
