//! Bringing what the server has into a member's copy.

use std::collections::HashMap;
use std::time::Duration;

use moorline_index::Embed;
use moorline_store::journal::kept;
use moorline_store::notes::erasure_keys;
use moorline_store::notes::mirror::{self, SyncState, TeamNote};
use moorline_store::{Time, Tx};

use super::copy::CopyState;
use super::{Changes, JournalPosition, Position, Team, TeamCopy};
use crate::notes::history::Replacement;
use crate::notes::indexing::IndexChanges;
use crate::notes::{Note, NoteWithHistory, Scope, Withholder};
use crate::{Result, quote};

/// Up to this many notes get their vectors at once, and more from the queue.
const EMBEDDED_AT_ONCE: usize = 16;
/// How old the record of the last pull may get, so that most reads write nothing.
const PULL_RECORDED_EVERY: Duration = Duration::from_mins(1);

/// How the server's notes came.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// In a page that follows this position.
    Page(&'a Changes, &'a Position),
    /// In the answer to a write of this note, with its erasure keys. Until a pull has them, a
    /// restore could go unnoticed.
    Answer(&'a NoteWithHistory, &'a [String]),
}

/// What this store has under some ids.
#[derive(PartialEq)]
struct Held {
    notes: HashMap<String, NoteWithHistory>,
    records: HashMap<String, TeamNote>,
}

impl Held {
    fn load(tx: &Tx<'_>, ids: &[String]) -> Result<Self> {
        Ok(Self {
            notes: NoteWithHistory::load_many(tx, ids)?,
            records: mirror::get_many(tx, ids)?,
        })
    }
}

/// What the server's notes change here.
#[derive(Default)]
struct PullPlan {
    replacements: Vec<Replacement>,
    /// Each with whether the note began on this machine.
    records: Vec<(String, TeamNote, bool)>,
    doomed: Vec<Note>,
    notices: Vec<String>,
}

impl TeamCopy<'_> {
    /// Brings the copy up to date, and says whose it is.
    pub fn pull(&self) -> Result<Team> {
        let (team, page) = self.pull_notes()?;
        if let Some(latest) = page.journal {
            // The notes are up to date, and the next call tries this again.
            let _ = self.follow_journal(&team, &page.position.source, latest);
        }
        Ok(team)
    }

    /// Also gives the last page.
    fn pull_notes(&self) -> Result<(Team, Changes)> {
        // Where the server was when first asked. Another process may get there before this one.
        let mut goal: Option<(Team, Changes)> = None;
        loop {
            let last = self.state()?;
            if let Some((team, goal)) = goal.take()
                && last.position.source == goal.position.source
                && last.position.change >= goal.position.change
            {
                return Ok((team, goal));
            }
            let page = self.ask(|| self.server.changes(&last.position, &self.memory.deadline))?;
            let (url, project) = (self.server.url().to_owned(), self.server.project().to_owned());
            let team =
                Team { url, org: page.org.clone(), project, is_named: self.server.is_named() };
            if page.restart || last.team.as_ref() != Some(&team) {
                self.memory.write(|tx| self.start_over(tx, &last, team, &page))?;
                continue;
            }
            let is_recent = (last.at.map(|at| at.plus(PULL_RECORDED_EVERY)))
                .is_some_and(|due| due.is_pending(Time::now(), PULL_RECORDED_EVERY));
            if page.position == last.position && is_recent {
                return Ok((team, page));
            }
            self.take(&page.notes, Source::Page(&page, &last.position))?;
            goal = (!page.more).then_some((team, page));
        }
    }

    /// Follows a server that was restored, made anew, moved, or is another team's.
    fn start_over(&self, tx: &Tx<'_>, last: &CopyState, team: Team, page: &Changes) -> Result<()> {
        let now = CopyState::load(tx, &self.project)?;
        if (&now.team, &now.position) != (&last.team, &last.position) {
            return Ok(());
        }
        let (source, known) = (&page.position.source, &last.position.source);
        let has_same_store = !source.is_empty() && source == known;
        let is_same_team = match &last.team {
            // A server of release 0.1.0 names no organisation.
            Some(earlier) if has_same_store => earlier.org == team.org || earlier.org.is_empty(),
            Some(earlier) => *earlier == team,
            None => has_same_store || known.is_empty(),
        };
        let (from, to) = (Team::key(last.team.as_ref()), Team::key(Some(&team)));
        if is_same_team {
            mirror::take_over(tx, &self.project, &to)?;
            kept::move_team(tx, &from, &to)?;
        } else {
            mirror::switch_team(tx, &self.project, &from, &to)?;
        }
        let restarts = page.restart || !is_same_team;
        if restarts {
            mirror::queue_all(tx, &self.project)?;
            kept::queue_all(tx, &to)?;
        }
        CopyState::change(tx, &self.project, |state| {
            state.team = Some(team);
            state.journal = JournalPosition::default();
            if restarts {
                (state.position, state.at) = (Position { source: source.clone(), change: 0 }, None);
            }
        })
    }

    /// Stores the server's notes. A page that another process has overtaken is dropped.
    pub(super) fn take(&self, theirs: &[NoteWithHistory], source: Source<'_>) -> Result<()> {
        let memory = self.memory;
        let erased = if let Source::Page(page, _) = source { &page.erased[..] } else { &[] };
        let ids: Vec<_> = theirs.iter().map(|it| &it.note.id).chain(erased).cloned().collect();
        let is_quick = theirs.len() <= EMBEDDED_AT_ONCE && memory.store.index.embedder().is_ready();
        let mut withholder = Withholder::new(memory);
        loop {
            let (held, mut plan) = (memory.read(|tx| Held::load(tx, &ids))?, PullPlan::default());
            // What replaces these has only handles, which must lead to their snapshots.
            for ours in theirs.iter().filter_map(|it| held.notes.get(&it.note.id)) {
                withholder.withhold(&mut ours.clone())?;
            }
            for note in theirs {
                self.plan_note(note.clone(), &held, source, &mut plan);
            }
            for id in erased {
                plan.doomed.extend(held.notes.get(id).map(|it| it.note.clone()));
                let record = TeamNote { is_erased: true, ..self.record(SyncState::Mirrored) };
                plan.records.push((id.clone(), record, false));
            }
            if plan.records.is_empty() && matches!(source, Source::Answer(..)) {
                return Ok(());
            }
            let mut changes = IndexChanges::default();
            plan.replacements.iter().for_each(|it| it.index(&mut changes));
            let changes = changes.prepare(memory, if is_quick { Embed::Now } else { Embed::Later });
            let store = |tx: &Tx<'_>| {
                if let Source::Page(_, from) = source
                    && CopyState::load(tx, &self.project)?.position != *from
                {
                    return Ok(true);
                }
                if Held::load(tx, &ids)? != held {
                    return Ok(false);
                }
                self.store(tx, &plan, source)?;
                changes.apply(memory, tx).map(|()| true)
            };
            if if plan.doomed.is_empty() { memory.write(store)? } else { memory.erase(store)?.0 } {
                return Ok(());
            }
        }
    }

    fn store(&self, tx: &Tx<'_>, plan: &PullPlan, source: Source<'_>) -> Result<()> {
        self.memory.notes().purge_notes(tx, &plan.doomed)?;
        Replacement::store_all(tx, &plan.replacements)?;
        for (id, record, own) in &plan.records {
            mirror::put(tx, id, record, *own)?;
        }
        match source {
            Source::Page(page, _) => {
                page.keys.iter().try_for_each(|(id, keys)| erasure_keys::add(tx, id, keys))?;
            }
            Source::Answer(sent, keys) => erasure_keys::add(tx, &sent.note.id, keys)?,
        }
        CopyState::change(tx, &self.project, |state| {
            plan.notices.iter().for_each(|notice| state.tell(notice.clone()));
            if let Source::Page(page, _) = source {
                state.position = page.position.clone();
                state.at = (!page.more).then(Time::now).or(state.at);
            }
        })
    }

    fn plan_note(
        &self,
        mut theirs: NoteWithHistory,
        held: &Held,
        source: Source<'_>,
        plan: &mut PullPlan,
    ) {
        let id = theirs.note.id.clone();
        let (ours, record) = (held.notes.get(&id), held.records.get(&id));
        let is_mirrored = record.is_some_and(|it| it.state == SyncState::Mirrored && !it.is_former);
        let sent = if let Source::Answer(sent, _) = source { Some(sent) } else { None };
        // Only a server that knows of an erasure can bring the note back on purpose.
        if record.is_some_and(|it| it.is_erased) && !(is_mirrored && sent.is_none()) {
            if !is_mirrored {
                let record = TeamNote { is_erased: true, ..self.record(SyncState::Ahead) };
                plan.records.push((id, record, false));
            }
            return;
        }
        let was_sent = sent.is_some_and(|it| it.note.id == id);
        let is_new =
            was_sent && theirs.history.is_empty() && sent.is_some_and(|it| ours != Some(it));
        let own = is_new || (ours.is_some() && record.is_none());
        if sent.is_some() && is_mirrored && ours.is_some_and(|ours| ours.includes(&theirs)) {
            plan.records.extend(own.then(|| (id, self.record(SyncState::Mirrored), own)));
            return;
        }
        // Each member decides alone what is global on its machine.
        let scope = ours.map_or(Scope::Project, |it| it.note.scope);
        // The server may have masked what it was sent, or dated it anew.
        let mut extra = ours.filter(|it| sent != Some(it) && !theirs.includes(it)).cloned();
        for state in extra.iter_mut().flat_map(NoteWithHistory::states_mut) {
            let _ = self.memory.team_host().mask_state(state);
            Withholder::new(self.memory).strip_state(state);
        }
        let extra = extra.filter(|ours| !theirs.includes(ours));
        if let Some(ours) = &extra {
            let merged = theirs.merge(ours);
            plan.notices.extend(merged.is_conflict.then(|| conflict_notice(&id)));
            theirs = merged.note;
        }
        theirs.states_mut().for_each(|it| (it.project, it.scope) = (self.project.clone(), scope));

        let mut next = self.record(SyncState::Ahead);
        match record.filter(|it| !it.supersedes.is_empty() && !was_sent) {
            // Only the answer to its delivery tells what it has retired.
            Some(it) => (next.supersedes, next.seen) = (it.supersedes.clone(), it.seen.clone()),
            None if extra.is_none() && sent.is_none() => next.state = SyncState::Mirrored,
            None => {}
        }
        plan.records.push((id, next, own));
        if ours != Some(&theirs) {
            plan.replacements.push(Replacement { before: ours.cloned(), after: theirs });
        }
    }

    /// The record of a note of this team that has nothing to retire.
    pub(super) fn record(&self, state: SyncState) -> TeamNote {
        TeamNote::new(self.project.clone(), state)
    }
}

pub(super) fn conflict_notice(id: &str) -> String {
    format!(
        "Note {} was changed both here and on the team's server. `note_history` has both changes; \
         check the one that stands.",
        quote(id)
    )
}
