//! Writing a new note.

use std::collections::BTreeMap;

use moorline_index::{Embed, Filter, Prepared, Source};
use moorline_store::links::{self, Link};
use moorline_store::{Time, Tx, new_id, notes};
use serde::{Deserialize, Serialize};

use super::indexing::{self, IndexChanges};
use super::plan::Plan;
use super::revise::{Transition, require_active, retire};
use super::{Kind, Note, NoteText, Origin, Provenance, Reach, ReadScope, Scope, Status};
use crate::links::{check_ends, is_uri};
use crate::{Code, Error, Notes, Place, Result, quote};

const MOST_SIMILAR: usize = 4;
/// How close two notes must be to have one subject, and to say nearly the same. Closeness runs
/// from 0 for unrelated texts to 1, whatever the model.
const SAME_SUBJECT: f32 = 0.6;
const NEARLY_THE_SAME: f32 = 0.8;

/// A note that is yet to be written.
#[derive(Debug, Clone)]
pub struct Draft {
    /// What it says.
    pub text: NoteText,
    /// Who should see it.
    pub scope: Scope,
    /// Where the knowledge came from.
    pub provenance: Provenance,
    /// The person whose data it is.
    pub user_id: Option<String>,
    /// The notes that it retires.
    pub supersedes: Vec<String>,
    /// Whether it is to be a file of the project; by default as the project has chosen.
    pub shared: Option<bool>,
}

impl Draft {
    /// An agent's note that replaces nothing.
    pub fn new(text: NoteText, scope: Scope) -> Self {
        Self {
            text,
            scope,
            provenance: Provenance::Agent,
            user_id: None,
            supersedes: Vec::new(),
            shared: None,
        }
    }
}

/// The outcome of a write.
#[derive(Debug, Serialize, Deserialize)]
pub struct Remembered {
    /// The note as stored.
    pub note: Note,
    /// Whether exactly this note was there already.
    pub is_repeat: bool,
    /// Whether it waits here for the team's server.
    #[serde(skip)]
    pub is_queued: bool,
    /// The notes that it replaces.
    pub superseded: Vec<String>,
    /// Active notes that it may duplicate or contradict.
    pub similar: Vec<Similar>,
    /// What the writer should know.
    pub warnings: Vec<String>,
}

/// A note that is close in meaning to another.
#[derive(Debug, Serialize, Deserialize)]
pub struct Similar {
    /// The note.
    pub note: Note,
    /// From 0 for unrelated notes to 1.
    pub closeness: f32,
    /// Whether it is so close that the new note probably replaces it.
    pub likely_replaced: bool,
}

/// Which of the notes that a new one supersedes are retired. By default all, or the write fails.
#[derive(Clone, Copy, Default)]
pub(super) struct Retiring<'a> {
    /// A digest of each as a member of a team saw it. One that says something else stays.
    pub(super) seen: Option<&'a BTreeMap<String, String>>,
    /// Whether one that is gone or retired is passed over.
    pub(super) is_late: bool,
}

impl Retiring<'_> {
    fn load(self, tx: &Tx<'_>, ids: &[String], successor: &str) -> Result<Vec<Note>> {
        let mut named = if self.is_late {
            notes::get_many(tx, ids)?
        } else {
            ids.iter().map(|id| Notes::load(tx, id)).collect::<Result<_>>()?
        };
        named.retain(|old| {
            let was_seen = match self.seen.and_then(|seen| seen.get(&old.id)) {
                Some(digest) => *digest == words_digest(old),
                None => !self.is_late || old.version == 1,
            };
            old.superseded_by.as_deref() == Some(successor)
                || (was_seen && (!self.is_late || old.status == Status::Active))
        });
        Ok(named)
    }
}

/// Tells whether a note still says what it did.
pub(super) fn words_digest(note: &Note) -> String {
    let words = serde_json::json!([note.text.title, note.text.content]).to_string();
    blake3::hash(words.as_bytes()).to_hex()[..16].to_owned()
}

/// A new note, and what it retires.
struct NewNotePlan<'a> {
    new: &'a Note,
    /// The notes that it is no repeat of, whatever they say.
    passed_over: &'a [String],
    repeat: Option<Note>,
    replaced: Vec<String>,
    retirements: Vec<Transition>,
}

impl NewNotePlan<'_> {
    fn note(&self) -> &Note {
        self.repeat.as_ref().unwrap_or(self.new)
    }
}

impl Plan for NewNotePlan<'_> {
    fn index_changes(&self) -> IndexChanges {
        let mut changes = IndexChanges::default();
        if self.repeat.is_none() {
            changes.record(None, self.new);
        }
        for retirement in &self.retirements {
            changes.record(Some(&retirement.before), &retirement.after);
        }
        changes
    }

    fn is_current(&self, tx: &Tx<'_>) -> Result<bool> {
        for Transition { before, .. } in &self.retirements {
            if notes::get(tx, &before.id)?.is_none_or(|now| now.revision != before.revision) {
                return Ok(false);
            }
        }
        Ok(find_repeat(tx, self.new, self.passed_over)? == self.repeat)
    }

    fn store(&self, tx: &Tx<'_>) -> Result<()> {
        // A repeat is written too: its first commit may not have reached a standby.
        notes::put(tx, &[self.note()])?;
        link_sources(tx, self.note())?;
        self.retirements.iter().try_for_each(|it| it.store(tx))
    }
}

impl Notes<'_> {
    /// Stores a note and retires those that it supersedes, in one transaction.
    /// An exact repeat stores nothing, so a retry is safe.
    pub fn remember(&self, draft: Draft) -> Result<Remembered> {
        let wants_file = self.wants_file(&draft)?;
        let Draft { mut text, scope, provenance, user_id, supersedes, .. } = draft;
        let mut warnings: Vec<String> = self.mask(&mut text)?.into_iter().collect();
        if scope == Scope::Project && matches!(self.place, Place::Nowhere) {
            let warning = "This folder is no project, so the note is global. Start Moorline in \
                           a project, or with --project DIR.";
            warnings.push(warning.to_owned());
        }
        let project = if scope == Scope::Project { self.home_project()? } else { None };
        let project = project.map(|project| project.id).unwrap_or_default();
        let mut note =
            Note::new(new_id(), project, text, self.origin(provenance, user_id), Time::now());
        let olds = supersedes.iter().map(|id| self.get(id)).collect::<Result<Vec<_>>>()?;
        let ids: Vec<String> = olds.iter().map(|it| it.id.clone()).collect();
        let repeat = self.repeat_in_files(&note, &ids)?;
        // No transaction spans a file, so there the old notes are retired one by one afterwards.
        let is_file = wants_file || repeat.is_some();
        let (later, at_once): (Vec<&Note>, _) =
            olds.iter().partition(|it| is_file || it.here.file.is_some());
        let retry =
            if later.is_empty() { None } else { repeat.or(self.stored_repeat(&note, &ids)?) };
        let is_done = |old: &Note| {
            retry.as_ref().is_some_and(|it| old.superseded_by.as_ref() == Some(&it.id))
        };
        later.iter().filter(|it| !is_done(it)).try_for_each(|it| require_active(it))?;
        for old in &at_once {
            note.earlier_forms.extend(self.forms_after_correction(old)?);
        }
        let at_once: Vec<String> = at_once.iter().map(|it| it.id.clone()).collect();
        let mut remembered = if is_file {
            self.remember_in_file(&note, &ids)?
        } else if let Some(remembered) = self.remember_for_team(&note, &at_once)? {
            remembered
        } else {
            self.store_new(&note, &at_once, Retiring::default())?
        };
        for old in later {
            if !is_done(old) && !remembered.superseded.contains(&old.id) {
                self.retire_here(&old.id, Some(&remembered.note.id), None)?;
            }
            remembered.superseded.push(old.id.clone());
        }
        remembered.similar.retain(|it| !ids.contains(&it.note.id));
        remembered.warnings.extend(warnings);
        Ok(remembered)
    }

    /// The note of the store that says exactly what `new` does.
    pub(super) fn stored_repeat(&self, new: &Note, supersedes: &[String]) -> Result<Option<Note>> {
        let passed_over = [supersedes, &self.hidden_ids()?].concat();
        self.read(|tx| find_repeat(tx, new, &passed_over))
    }

    fn origin(&self, provenance: Provenance, user_id: Option<String>) -> Origin {
        let (branch, worktree) = self.whereabouts();
        Origin { provenance, author: self.author.clone(), user_id, branch, worktree }
    }

    /// Stores a note that is ready, unless it is a repeat.
    pub(super) fn store_new(
        &self,
        new: &Note,
        supersedes: &[String],
        retiring: Retiring<'_>,
    ) -> Result<Remembered> {
        let passed_over = &[supersedes, &self.hidden_ids()?].concat();
        let plan = |tx: &Tx<'_>| {
            let repeat = find_repeat(tx, new, passed_over)?;
            let mut planned = NewNotePlan {
                new,
                passed_over,
                repeat,
                replaced: Vec::new(),
                retirements: Vec::new(),
            };
            let (successor, at) = (planned.note().id.clone(), planned.note().change.at);
            for old in retiring.load(tx, supersedes, &successor)? {
                let is_done = old.superseded_by.as_ref() == Some(&successor)
                    || planned.replaced.contains(&old.id);
                planned.replaced.push(old.id.clone());
                if !is_done {
                    let change = |note: &mut Note| {
                        let forms = new.earlier_forms.iter().filter(|it| it.note == note.id);
                        note.earlier_forms = forms.cloned().collect();
                        retire(note, Some(&successor), None)
                    };
                    planned.retirements.push(self.transition(old, change)?.at(at));
                }
            }
            Ok(planned)
        };
        let (planned, changes) = self.commit_plan(self.read(plan)?, Embed::Now, plan)?;
        let prepared = changes.added_to(&indexing::collection(planned.note()));
        Ok(Remembered {
            // The note is committed, so a failure to look around must not be reported as a failed write.
            similar: prepared
                .and_then(|it| self.similar_to(planned.note(), it).ok())
                .unwrap_or_default(),
            note: planned.note().clone(),
            is_repeat: planned.repeat.is_some(),
            is_queued: false,
            superseded: planned.replaced,
            warnings: Vec::new(),
        })
    }

    pub(super) fn similar_to(&self, note: &Note, prepared: &Prepared) -> Result<Vec<Similar>> {
        let own = if note.here.file.is_some() {
            self.reach(ReadScope::Project)?.projects
        } else {
            vec![note.project.clone()]
        };
        let collections = indexing::collections(&Reach { projects: own, ..Reach::default() });
        let visible = Filter { except: self.hidden_ids()?, ..Filter::default() };
        let mut near = self.read(|tx| {
            Ok(self.store.index.similar(tx, &collections, &visible, prepared, MOST_SIMILAR)?)
        })?;
        if let Some(copy) = self.note_files()? {
            near.extend(copy.read(&self.deadline, |files| {
                let Source { index, tx, collections, filter } = files.source(Filter::default());
                Ok(index.similar(tx, &collections, &filter, prepared, MOST_SIMILAR)?)
            })?);
        }
        near.retain(|it| it.similarity >= SAME_SUBJECT);
        near.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        let similar = near.into_iter().take(MOST_SIMILAR).map(|near| {
            let other = self.get_as_shown(&near.key)?;
            let likely_replaced =
                near.similarity >= NEARLY_THE_SAME && other.text.kind == note.text.kind;
            Ok(Similar { note: other, closeness: near.similarity, likely_replaced })
        });
        similar.collect()
    }
}

/// What has become of a note that is sent again. One that was erased stays erased.
pub(super) fn arrived_before(tx: &Tx<'_>, sent: &Note) -> Result<Option<Note>> {
    match notes::get(tx, &sent.id)? {
        Some(note) if note.project == sent.project => Ok(Some(note)),
        Some(_) => Err(Error::new(Code::Conflict, "another project has a note with this id")),
        None if notes::changes::project_of(tx, &sent.id)?.is_some() => {
            Err(Error::new(Code::NotFound, format!("note {} was erased", quote(&sent.id))))
        }
        None => Ok(None),
    }
}

/// The active note that says exactly what `new` does, in the same place and for the same person.
fn find_repeat(tx: &Tx<'_>, new: &Note, passed_over: &[String]) -> Result<Option<Note>> {
    if let Some(itself) = arrived_before(tx, new)? {
        return Ok(Some(itself));
    }
    Ok(notes::possible_repeats(tx, new)?.into_iter().find(|old| {
        let same_place = match new.scope {
            Scope::Project => old.project == new.project,
            Scope::Global => old.scope == Scope::Global,
        };
        // Two agents may leave the same handoff, and each must find its own.
        let same_task = new.text.kind != Kind::Handoff || old.origin == new.origin;
        old.status == Status::Active
            && super::moored::say_the_same(&old.text, &new.text)
            && old.origin.user_id == new.origin.user_id
            && same_place
            && same_task
            && !passed_over.iter().any(|id| super::bare_id(id) == old.id)
    }))
}

pub(super) fn link_sources(tx: &Tx<'_>, note: &Note) -> Result<()> {
    // `src/cart.py:10` has the form of a URI, and is none.
    for target in note.text.source_refs.iter().filter(|it| it.contains("://") && is_uri(it)) {
        let (source, target, relation) = (note.uri(), target.clone(), "references".to_owned());
        // A reference that is too long for a link stays in the note all the same.
        if check_ends(&source, &target, &relation).is_ok() {
            let link = Link { source, target, relation, created_at: note.created_at };
            links::add(tx, &note.project, &link)?;
        }
    }
    Ok(())
}
