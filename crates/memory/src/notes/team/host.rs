//! The server's side. What members send is held to the same limits as a tool's arguments. Its
//! project is the server's to say, and so are the author and time of what the team never had.

use moorline_index::Embed;
use moorline_secrets::Redactor;
use moorline_store::masking::Mask;
use moorline_store::notes::{self, changes, erasure_keys};
use moorline_store::{Time, Tx, journal};

use super::erasures::{check_keys, keys_of};
use super::pull::conflict_notice;
use super::{Changes, Delivery, Position, Receipt, Revision};
use crate::limits::{LABELS, TextLimit, check_note_text, check_size};
use crate::notes::history::Replacement;
use crate::notes::indexing::IndexChanges;
use crate::notes::plan::Plan;
use crate::notes::remember::{Retiring, arrived_before, link_sources};
use crate::notes::revise::retire;
use crate::notes::{
    Note, NoteText, NoteWithHistory, Remembered, Scope, Status, Withholder, bare_id,
};
use crate::{Code, Error, Result, TeamHost, quote};

const PAGE_NOTES: usize = 200;
const PAGE_BYTES: usize = 4 << 20;
const MOST_REVISIONS: usize = 100_000;

impl TeamHost<'_> {
    /// The next page of changes to the caller's project.
    pub fn changes_since(&self, since: &Position) -> Result<Changes> {
        self.registry().join_by_new_remote()?;
        let source = self.projects()?.into_iter().next().map(|it| it.id).unwrap_or_default();
        let org = self.org.as_str().to_owned();
        // It also starts the journal, which must have the write that makes the project.
        let secret = self.erasure_secret()?;
        if source.is_empty() {
            return Ok(Changes {
                org,
                restart: *since != Position::default(),
                // A restored server may have lost the project itself, which a member can refill.
                journal: Some(0),
                ..Changes::default()
            });
        }
        self.read(|tx| {
            let restart = since.source != source || !changes::is_known(tx, &source, since.change)?;
            let (mut change, mut bytes) = (if restart { 0 } else { since.change }, 0);
            let mut page = Changes { org, restart, ..Changes::default() };
            for (id, number) in changes::since(tx, &source, change, PAGE_NOTES)? {
                let note = notes::get(tx, &id)?;
                page.keys.insert(id.clone(), keys_of(tx, &secret, &id, note.is_none())?);
                if let Some(note) = note {
                    let mut note = NoteWithHistory::load(tx, note)?;
                    Withholder::new(self).strip(&mut note);
                    bytes += serde_json::to_vec(&note).map_or(0, |json| json.len());
                    page.notes.push(note);
                } else {
                    page.erased.push(id);
                }
                change = number;
                if bytes > PAGE_BYTES {
                    break;
                }
            }
            let more = change < changes::latest(tx, &source)?;
            page.journal = Some(journal::latest(tx)?);
            Ok(Changes { more, position: Position { source, change }, ..page })
        })
    }

    /// Stores what the caller's project lacks of a member's note.
    pub fn receive(&self, mut delivery: Delivery) -> Result<Receipt> {
        let masked = self.admit(&mut delivery)?;
        let Delivery { note, supersedes, seen, late, is_copy, keys } = delivery;
        let retiring = Retiring { seen: Some(&seen), is_late: late };
        let is_new = !is_copy && note.history.is_empty() && note.note.status == Status::Active;
        let mut outcome = if is_new && self.read(|tx| arrived_before(tx, &note.note))?.is_none() {
            let stored = self.notes().store_new(&note.note, &supersedes, retiring)?;
            if late && stored.note.id != note.note.id {
                // Its writer was told its id, which must lead to the note that says the same.
                self.merge_delivery(&note, &keys)?;
                self.notes().revise(&note.note.id, |it| retire(it, Some(&stored.note.id), None))?;
            }
            stored
        } else {
            let mut merged = self.merge_delivery(&note, &keys)?;
            if !supersedes.is_empty() && merged.note.status == Status::Active {
                merged.superseded =
                    self.notes().store_new(&merged.note, &supersedes, retiring)?.superseded;
            }
            merged
        };
        outcome.warnings.extend(masked);
        let mut ids = [&note.note.id, &outcome.note.id].map(String::clone).to_vec();
        ids.extend(supersedes.iter().cloned());
        let mut notes = self.read(|tx| NoteWithHistory::load_many(tx, &ids))?;
        let mut withholder = Withholder::new(self);
        for note in notes.values_mut() {
            withholder.strip(note);
        }
        withholder.strip_state(&mut outcome.note);
        let unretired = supersedes.iter().filter(|id| !outcome.superseded.contains(id));
        for old in unretired.filter_map(|id| notes.get(id)) {
            let what = match old.note.status {
                Status::Active => "was changed by a teammate since, so both are active",
                Status::Archived | Status::Superseded => "had been retired by then",
            };
            let old = quote(&old.note.id);
            outcome
                .warnings
                .push(format!("It was to replace note {old}, which {what}. Compare them."));
        }
        let secret = self.erasure_secret()?;
        let keys = self.read(|tx| keys_of(tx, &secret, &note.note.id, false))?;
        Ok(Receipt { outcome, notes: notes.into_values().collect(), keys })
    }

    /// Checks a delivery and makes it this project's. Gives the warning if it masked credentials.
    fn admit(&self, delivery: &mut Delivery) -> Result<Option<String>> {
        let Delivery { note, supersedes, late, is_copy, keys, .. } = delivery;
        check_size("supersedes", supersedes.len(), LABELS, "items")?;
        check_keys(keys)?;
        note.states().try_for_each(check)?;
        let in_order = |one: &&Note, next: &&Note| {
            one.revision < next.revision
                && one.version <= next.version
                && one.change.at <= next.change.at
        };
        if !note.states().is_sorted_by(in_order) {
            return Err(Error::invalid("`history` must be in order, oldest first"));
        }
        let (id, now) = (note.note.id.clone(), Time::now());
        let project = self.home_project()?.map(|project| project.id).unwrap_or_default();
        let mut warning = None;
        for state in note.states_mut() {
            (state.id, state.project, state.scope) = (id.clone(), project.clone(), Scope::Project);
            warning = self.mask_state(state)?;
            if !*is_copy {
                (state.origin.author, state.change.by) = (self.author.clone(), self.author.clone());
                for time in [&mut state.created_at, &mut state.updated_at, &mut state.change.at] {
                    *time = if *late { now.min(*time) } else { now };
                }
                state.listed_at = None;
            }
        }
        Ok(warning)
    }

    /// Stores a note that has a past, or that is here already.
    fn merge_delivery(&self, theirs: &NoteWithHistory, keys: &[String]) -> Result<Remembered> {
        let plan = |tx: &Tx<'_>| {
            let before = arrived_before(tx, &theirs.note)?;
            let before = before.map(|note| NoteWithHistory::load(tx, note)).transpose()?;
            let (after, is_conflict) = match &before {
                None => (theirs.clone(), false),
                Some(ours) if ours.includes(theirs) => (ours.clone(), false),
                Some(ours) => {
                    let merged = ours.merge(theirs);
                    (merged.note, merged.is_conflict)
                }
            };
            Ok(DeliveryPlan { replacement: Replacement { before, after }, keys, is_conflict })
        };
        let (plan, _) = self.notes().commit_plan(self.read(plan)?, Embed::Later, plan)?;
        let Replacement { before, after } = plan.replacement;
        Ok(Remembered {
            is_repeat: before.as_ref() == Some(&after),
            is_queued: false,
            superseded: Vec::new(),
            similar: Vec::new(),
            warnings: Vec::from_iter(plan.is_conflict.then(|| conflict_notice(&after.note.id))),
            note: after.note,
        })
    }

    /// Stores a note's next state, as a member worked it out from the one before.
    pub fn receive_revision(&self, revision: Revision) -> Result<Note> {
        let Revision { mut next, follows } = revision;
        check(&next)?;
        self.mask_state(&mut next)?;
        let revised = self.notes().revise(&next.id, |note| {
            if note.revision + 1 != next.revision || follows.is_some_and(|at| at != note.change.at)
            {
                return Err(Error::new(Code::Conflict, "a teammate has just changed the note"));
            }
            let sent = next.clone();
            // A confirmation makes no new version, so it must not change what the note says.
            note.text = match sent.change.event {
                event if event.keeps_version() => {
                    NoteText { anchors: sent.text.anchors, ..note.text.clone() }
                }
                _ => sent.text,
            };
            (note.status, note.superseded_by, note.reason) =
                (sent.status, sent.superseded_by, sent.reason);
            note.earlier_forms = sent.earlier_forms;
            (note.pinned, note.read_at) = (sent.pinned, sent.read_at);
            Ok(sent.change.event)
        });
        let mut note = revised?.note;
        Withholder::new(self).strip_state(&mut note);
        Ok(note)
    }

    pub(super) fn mask_state(&self, state: &mut Note) -> Result<Option<String>> {
        let warning = self.notes().mask(&mut state.text)?;
        state.mask(&mut Redactor::new(self.redact));
        Ok(warning)
    }
}

/// A member's note, joined with the server's.
struct DeliveryPlan<'a> {
    replacement: Replacement,
    keys: &'a [String],
    is_conflict: bool,
}

impl Plan for DeliveryPlan<'_> {
    fn index_changes(&self) -> IndexChanges {
        let mut changes = IndexChanges::default();
        self.replacement.index(&mut changes);
        changes
    }

    fn is_current(&self, tx: &Tx<'_>) -> Result<bool> {
        let Replacement { before, after } = &self.replacement;
        Ok(arrived_before(tx, &after.note)?.as_ref() == before.as_ref().map(|it| &it.note))
    }

    /// A repeat is written too, so that the member's next pull lists the note.
    fn store(&self, tx: &Tx<'_>) -> Result<()> {
        let Replacement { before, after } = &self.replacement;
        // Whoever could add a hash to a note that is here could erase that note.
        if before.is_none() {
            erasure_keys::add(tx, &after.note.id, self.keys)?;
            link_sources(tx, &after.note)?;
        }
        Replacement::store_all(tx, std::slice::from_ref(&self.replacement))
    }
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
    let forms = &note.earlier_forms;
    check_size("earlier_forms", forms.len(), LABELS * LABELS, "items")?;
    let mut parts = forms.iter().flat_map(|it| it.paths.iter().chain([&it.note, &it.digest]));
    parts.try_for_each(|it| TextLimit::Query.check("earlier_forms", it))?;
    check_note_text(&note.text)
}
