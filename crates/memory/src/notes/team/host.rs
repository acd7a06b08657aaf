//! The server's side. What members send is held to the same limits as a tool's arguments, and its
//! author, project and numbering are the server's to say.

use moorline_store::Time;
use moorline_store::notes::{self, changes};

use super::{Changes, Delivery, Position};
use crate::limits::{LABELS, TextLimit, check_note_text, check_size};
use crate::notes::remember::{Retiring, arrived_before};
use crate::notes::{Adoption, Event, Life, Note, NoteText, Remembered, Scope, Status, bare_id};
use crate::redaction::Redactor;
use crate::{Code, Error, Memory, Result};

const PAGE_NOTES: usize = 200;
const PAGE_BYTES: usize = 4 << 20;
const MOST_REVISIONS: usize = 100_000;

impl Memory {
    /// The next page of changes to the caller's project.
    pub fn changes_since(&self, since: &Position) -> Result<Changes> {
        let source = self.projects()?.into_iter().next().map(|it| it.id).unwrap_or_default();
        self.read(|tx| {
            let latest = changes::latest(tx, &source)?;
            let restart = since.source != source || since.change > latest;
            let (mut change, mut bytes) = (if restart { 0 } else { since.change }, 0);
            let mut page = Changes { restart, ..Changes::default() };
            for (id, number) in changes::since(tx, &source, change, PAGE_NOTES)? {
                if let Some(note) = notes::get(tx, &id)? {
                    let life = Life::load(tx, note)?;
                    bytes += serde_json::to_vec(&life).map_or(0, |json| json.len());
                    page.notes.push(life);
                } else {
                    page.erased.push(id);
                }
                change = number;
                if bytes > PAGE_BYTES {
                    break;
                }
            }
            Ok(Changes { more: change < latest, position: Position { source, change }, ..page })
        })
    }

    /// Stores a member's new note in the caller's project, unless it has come before.
    pub fn receive(&self, delivery: Delivery) -> Result<Remembered> {
        let Delivery { mut life, supersedes, late } = delivery;
        check_size("supersedes", supersedes.len(), LABELS, "items")?;
        life.states().try_for_each(check)?;
        let (id, now) = (life.note.id.clone(), Time::now());
        let project = self.home_project()?.map(|project| project.id).unwrap_or_default();
        let mut warning = None;
        for state in life.states_mut() {
            (state.id, state.project, state.scope) = (id.clone(), project.clone(), Scope::Project);
            (state.origin.author, state.change.by) = (self.author.clone(), self.author.clone());
            for time in [&mut state.created_at, &mut state.updated_at, &mut state.change.at] {
                *time = if late { now.min(*time) } else { now };
            }
            state.listed_at = None;
            warning = self.mask_state(state)?;
        }
        self.list_first(&mut life.note)?;
        let is_plain = life.history.is_empty() && life.note.status == Status::Active;
        if let Some(earlier) = self.read(|tx| arrived_before(tx, &life.note))? {
            return Ok(outcome(earlier, true));
        }
        let stored = if is_plain {
            let retiring = if late { Retiring::StillActive } else { Retiring::All };
            self.store_new(&life.note, &supersedes, retiring)?
        } else {
            self.adopt_one(&life)?
        };
        Ok(Remembered { warnings: Vec::from_iter(warning), ..stored })
    }

    /// Stores a note's next state, as a member worked it out from the one before.
    pub fn receive_revision(&self, mut next: Note) -> Result<Note> {
        check(&next)?;
        self.mask_state(&mut next)?;
        let revised = self.revise(&next.id, |note| {
            if note.revision + 1 != next.revision {
                return Err(Error::new(Code::Conflict, "a teammate has just changed the note"));
            }
            let sent = next.clone();
            // A confirmation makes no new version, so it must not change what the note says.
            note.text = match sent.change.event {
                Event::Confirmed => NoteText { anchors: sent.text.anchors, ..note.text.clone() },
                _ => sent.text,
            };
            (note.status, note.superseded_by, note.reason) =
                (sent.status, sent.superseded_by, sent.reason);
            (note.pinned, note.read_at) = (sent.pinned, sent.read_at);
            Ok(sent.change.event)
        });
        Ok(revised?.note)
    }

    fn mask_state(&self, state: &mut Note) -> Result<Option<String>> {
        if let Some(reason) = &mut state.reason {
            Redactor::new(self.redact).mask(reason);
        }
        self.mask(&mut state.text)
    }

    /// Stores a note that has a past.
    fn adopt_one(&self, life: &Life) -> Result<Remembered> {
        let in_order =
            |one: &&Note, next: &&Note| one.revision < next.revision && one.version <= next.version;
        if !life.states().is_sorted_by(in_order) {
            return Err(Error::invalid("`history` must be in order, oldest first"));
        }
        let is_repeat = self.adopt_notes(std::slice::from_ref(life), false)? != [Adoption::Added];
        Ok(outcome(life.note.clone(), is_repeat))
    }
}

fn outcome(note: Note, is_repeat: bool) -> Remembered {
    let (superseded, similar, warnings) = Default::default();
    Remembered { note, is_repeat, is_queued: false, superseded, similar, warnings }
}

fn check(note: &Note) -> Result<()> {
    let (id, origin) = (&note.id, &note.origin);
    if [id, &note.text.title, &note.text.content].iter().any(|part| part.trim().is_empty()) {
        return Err(Error::invalid("a note needs an `id`, a `title` and `content`"));
    }
    // No tool could name such a note, not even to erase it.
    if bare_id(id) != id {
        return Err(Error::invalid("a note's `id` must have no space around it, and be no URI"));
    }
    check_size("revision", note.revision.max(note.version) as usize, MOST_REVISIONS, "steps")?;
    for name in [id].into_iter().chain(&note.superseded_by).chain(&origin.user_id) {
        TextLimit::Name.check("an id", name)?;
    }
    for phrase in note.reason.iter().chain(&origin.branch).chain(&origin.worktree) {
        TextLimit::Query.check("a reason, branch or worktree", phrase)?;
    }
    check_note_text(&note.text)
}
