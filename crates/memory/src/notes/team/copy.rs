//! A member's copy as a whole: whose it is, how far it has come, and what its user is yet to hear.

use std::time::{Duration, Instant};

use moorline_store::journal::kept;
use moorline_store::notes::mirror;
use moorline_store::projects::contents::{self, Contents};
use moorline_store::{Time, Tx, entries, marks};
use serde::{Deserialize, Serialize};

use super::{JournalPosition, Position, TeamServer};
use crate::paging::Page;
use crate::tasks::Task;
use crate::{Code, Error, Memory, Result};

/// After a failure that took this long, calls do without the server for [`REST`].
const SLOW_FAILURE: Duration = Duration::from_secs(2);
const REST: Duration = Duration::from_secs(20);
const MOST_NOTICES: usize = 20;

/// The copy of a project that is logged in.
#[derive(Clone)]
pub struct TeamCopy<'a> {
    pub(super) memory: &'a Memory,
    pub(super) server: &'a dyn TeamServer,
    /// The project's id in this store.
    pub(super) project: String,
    is_patient: bool,
}

/// A project on a team's server.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Team {
    /// The server.
    pub url: String,
    /// The organisation there.
    pub org: String,
    /// What it calls the project.
    pub project: String,
    /// Whether a person chose that name.
    pub is_named: bool,
}

/// How much of a project is on this machine alone.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[allow(missing_docs, reason = "each counts what its name says")]
pub struct LocalOnly {
    pub notes: u64,
    pub links: u64,
    pub tasks: u64,
    pub chat_turns: u64,
    /// Namespaces belong to no project, so these are all of the store's.
    pub namespace_entries: u64,
}

/// What is stored about a copy. It outlasts the login.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct CopyState {
    pub(super) team: Option<Team>,
    pub(super) position: Position,
    pub(super) journal: JournalPosition,
    /// When it was last up to date.
    pub(super) at: Option<Time>,
    silent_until: Option<Time>,
    notices: Vec<String>,
}

impl CopyState {
    pub(super) fn load(tx: &Tx<'_>, project: &str) -> Result<Self> {
        let mark = marks::get(tx, &format!("mirror.{project}"))?;
        Ok(mark.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
    }

    pub(super) fn change<T>(
        tx: &Tx<'_>,
        project: &str,
        change: impl FnOnce(&mut Self) -> T,
    ) -> Result<T> {
        let mut state = Self::load(tx, project)?;
        let outcome = change(&mut state);
        marks::set(tx, &format!("mirror.{project}"), &serde_json::json!(state).to_string())?;
        Ok(outcome)
    }

    /// Keeps something for the next answer, whichever process gives that.
    pub(super) fn tell(&mut self, notice: String) {
        if self.notices.len() == MOST_NOTICES {
            self.notices.push("More happened than is told here; see `moorline doctor`.".to_owned());
        } else if self.notices.len() < MOST_NOTICES && !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }
}

impl Team {
    /// How the notes of a former team name it.
    pub(super) fn key(team: Option<&Self>) -> String {
        serde_json::json!(team).to_string()
    }
}

/// Prepares for the notes of one project to move to another, whose team must not get them.
pub(crate) fn move_copy(tx: &Tx<'_>, from: &str, into: &str) -> Result<()> {
    let [old, new] = [CopyState::load(tx, from)?.team, CopyState::load(tx, into)?.team];
    let new = new.map(|team| Team::key(Some(&team))).unwrap_or_default();
    Ok(mirror::switch_team(tx, from, &Team::key(old.as_ref()), &new)?)
}

impl Memory {
    /// The copy of the caller's project, if that is logged in.
    pub fn team_copy(&self) -> Result<Option<TeamCopy<'_>>> {
        let Some(server) = self.team.as_deref() else { return Ok(None) };
        let project = match self.projects()?.into_iter().next() {
            None => self.home_project()?,
            known => known,
        };
        Ok(project.map(|it| TeamCopy { memory: self, server, project: it.id, is_patient: false }))
    }

    /// The team that the caller's project is or last was logged in to.
    pub fn last_team(&self) -> Result<Option<Team>> {
        let Some(project) = self.projects()?.into_iter().next() else { return Ok(None) };
        Ok(self.read(|tx| CopyState::load(tx, &project.id))?.team)
    }
}

impl TeamCopy<'_> {
    /// The same copy, for work that tries the server even if that has just been silent.
    pub fn patient(self) -> Self {
        Self { is_patient: true, ..self }
    }

    pub(super) fn state(&self) -> Result<CopyState> {
        self.memory.read(|tx| CopyState::load(tx, &self.project))
    }

    pub(super) fn change_state<T>(&self, change: impl FnOnce(&mut CopyState) -> T) -> Result<T> {
        self.memory.write(|tx| CopyState::change(tx, &self.project, change))
    }

    /// Whether the server has lately kept a call waiting in vain.
    pub fn is_server_silent(&self) -> Result<bool> {
        Ok(self.state()?.silent_until.is_some_and(|end| end.is_pending(Time::now(), REST)))
    }

    /// Makes a request, so that only one call of any process waits for a server that is silent.
    pub fn ask<T>(&self, request: impl FnOnce() -> Result<T>) -> Result<T> {
        let was_silent = self.is_server_silent()?;
        if was_silent && !self.is_patient {
            let url = self.server.url();
            let message =
                format!("the team's server {url} is away (it did not answer a moment ago)");
            return Err(Error::new(Code::Unavailable, message).with_hint("Try again shortly."));
        }
        let started = Instant::now();
        let answer = request();
        let is_silent = started.elapsed() >= SLOW_FAILURE
            && answer.as_ref().is_err_and(|error| error.code == Code::Unavailable);
        if is_silent || was_silent {
            let until = is_silent.then(|| Time::now().plus(REST));
            // The answer matters more than this record of it.
            let _ = self.change_state(|state| state.silent_until = until);
        }
        answer
    }

    pub(crate) fn open_tasks(&self, limit: usize) -> Result<Page<Task>> {
        self.ask(|| self.server.open_tasks(limit, &self.memory.deadline))
    }

    /// Whether the server had this project at the last pull.
    pub fn is_known_to_server(&self) -> Result<bool> {
        Ok(!self.state()?.position.source.is_empty())
    }

    /// When the copy was last up to date, to within a minute.
    pub fn pulled_at(&self) -> Result<Option<Time>> {
        Ok(self.state()?.at)
    }

    /// What happened to notes while nobody was looking. Each is given once.
    pub fn take_notices(&self) -> Result<Vec<String>> {
        if self.state()?.notices.is_empty() {
            return Ok(Vec::new());
        }
        self.change_state(|state| std::mem::take(&mut state.notices))
    }

    /// What the team does not have, and is not being sent.
    pub fn local_only(&self) -> Result<LocalOnly> {
        let projects = self.memory.project_ids()?;
        self.memory.read(|tx| {
            let Contents { links, tasks, turns: chat_turns, .. } = contents::count(tx, &projects)?;
            let notes = projects.iter().map(|id| mirror::count_unshared(tx, id));
            let notes = notes.sum::<Result<u64, _>>()?;
            let namespace_entries = entries::namespaces(tx)?.iter().map(|(_, count)| count).sum();
            Ok(LocalOnly { notes, links, tasks, chat_turns, namespace_entries })
        })
    }

    /// Puts the notes that are only here in the outbox. What others wrote for a former team goes
    /// too only if that was this organisation, whose server may have moved.
    pub fn queue_unshared(&self) -> Result<()> {
        let projects = self.memory.projects()?;
        self.memory.write(|tx| {
            let team = CopyState::load(tx, &self.project)?.team;
            for key in kept::teams(tx)? {
                let former = serde_json::from_str::<Team>(&key).ok();
                let has_moved =
                    |(old, new): (Team, &Team)| Team { url: new.url.clone(), ..old } == *new;
                if former.zip(team.as_ref()).is_some_and(has_moved) {
                    kept::move_team(tx, &key, &Team::key(team.as_ref()))?;
                }
            }
            let org = team.map(|team| team.org);
            for key in mirror::former_teams(tx, &self.project)? {
                let former = serde_json::from_str::<Team>(&key).ok();
                if former.is_none_or(|team| Some(team.org) == org) {
                    mirror::take_over(tx, &self.project, &key)?;
                }
            }
            projects
                .iter()
                .try_for_each(|it| Ok(mirror::queue_unshared(tx, &it.id, &self.project)?))
        })
    }

    /// Erases the copies of teammates' notes that the server has just shown to have whole.
    /// Gives their number, and a warning if a file still has the bytes.
    pub fn erase_teammates_notes(&self) -> Result<(usize, Option<String>)> {
        let team = self.pull()?;
        let logged_out = Memory { team: None, ..self.memory.clone() };
        logged_out.erase(|tx| {
            kept::delete_sent(tx, &Team::key(Some(&team)))?;
            CopyState::change(tx, &self.project, |it| it.journal = JournalPosition::default())?;
            let copies = mirror::teammates_copies(tx, &self.project)?;
            logged_out.notes().erase_notes(tx, &copies)
        })
    }
}
