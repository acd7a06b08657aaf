//! Joining two histories of one note that went their own ways, in two stores or on a server
//! before and after a restore.
//!
//! The history becomes the union of both, in order of time. The present state is a three-way merge
//! from the last state that they share. It depends on neither the clock nor on which side is ours,
//! so two stores that take each other's note end with the same one.

use std::collections::HashMap;

use moorline_store::Time;
use moorline_store::notes::Change;

use super::{Anchor, Event, Note, NoteText, NoteWithHistory, Scope, Status};

/// Two histories as one.
pub(super) struct Merged {
    pub(super) note: NoteWithHistory,
    /// Whether one side's words or retirement had to give way to the other's.
    pub(super) is_conflict: bool,
}

/// What tells a state from the note's others in any store. Its numbers do not, since a merge
/// changes them, nor does the time of a first state, which a server sets anew.
#[derive(PartialEq, Eq, Hash)]
struct StateKey<'a> {
    at: Option<Time>,
    event: &'static str,
    words: (&'a str, &'a str),
}

impl<'a> StateKey<'a> {
    fn of(state: &'a Note) -> Self {
        let Change { event, at, .. } = state.change;
        Self {
            at: (event != Event::Created).then_some(at),
            event: event.as_str(),
            words: words(state),
        }
    }
}

fn words(state: &Note) -> (&str, &str) {
    (&state.text.title, &state.text.content)
}

impl NoteWithHistory {
    fn by_key(&self) -> HashMap<StateKey<'_>, &Note> {
        self.states().map(|state| (StateKey::of(state), state)).collect()
    }

    /// Whether it has every state of `other`.
    pub fn includes(&self, other: &Self) -> bool {
        let own = self.by_key();
        other.states().all(|state| own.contains_key(&StateKey::of(state)))
    }

    /// The last state that `other` has too.
    pub(super) fn last_shared(&self, other: &Self) -> Option<&Note> {
        let theirs = other.by_key();
        self.states().rfind(|state| theirs.contains_key(&StateKey::of(state)))
    }

    /// The state in which someone gave it its present words, by an edit or by going back to them.
    fn wording(&self) -> &Note {
        let is_edit = |(before, state): &(&Note, &Note)| {
            // A state that a merge adds follows at once, and has no words of its own.
            matches!(state.change.event, Event::Updated | Event::Restored)
                && state.change.at != before.change.at.just_after()
                && words(before) != words(state)
        };
        let says_it = |state: &&Note| words(state) == words(&self.note);
        let edits = self.states().zip(self.states().skip(1)).filter(is_edit);
        let last_edit = edits.map(|(_, state)| state).filter(says_it).last();
        last_edit.or_else(|| self.states().find(says_it)).unwrap_or(&self.note)
    }

    /// This note with all that `theirs` adds. It stays in its project.
    pub(super) fn merge(&self, theirs: &Self) -> Merged {
        let (present, is_conflict) = merge_present(self, theirs);
        let mut states = union(self, theirs).into_iter();
        let mut note = Self::from(states.next().unwrap_or_else(|| self.note.clone()));
        states.for_each(|state| note.push(state));
        if let Some(event) = difference(&note.note, &present) {
            let change = Change { event, at: note.note.change.at.just_after(), by: None };
            note.push(Note { change, ..present });
        }
        renumber(&mut note, self, theirs);
        note.states_mut().for_each(|state| state.project.clone_from(&self.note.project));
        Merged { note, is_conflict }
    }
}

/// The states of both, in order of time, and each side's in its own order.
fn union(ours: &NoteWithHistory, theirs: &NoteWithHistory) -> Vec<Note> {
    let (own, mut states) = (ours.by_key(), ours.states().cloned().collect::<Vec<_>>());
    let mut earliest = Time(i64::MIN);
    for state in theirs.states() {
        let known = own.get(&StateKey::of(state));
        earliest = earliest.max(known.unwrap_or(&state).change.at);
        if known.is_none() {
            states.push(Note {
                change: Change { at: earliest, ..state.change.clone() },
                ..state.clone()
            });
        }
    }
    states.sort_by_key(|state| state.change.at);
    states
}

/// States keep their numbers for as long as they follow each other as they did on one side.
fn renumber(note: &mut NoteWithHistory, ours: &NoteWithHistory, theirs: &NoteWithHistory) {
    let kept = [ours, theirs].map(|side| {
        note.states()
            .zip(side.states())
            .take_while(|(a, b)| StateKey::of(a) == StateKey::of(b))
            .count()
    });
    let mut previous: Option<&Note> = None;
    for (position, state) in note.states_mut().enumerate() {
        if let Some(previous) = previous {
            let is_in_order =
                previous.revision < state.revision && previous.version <= state.version;
            if position >= kept[0].max(kept[1]) || !is_in_order {
                let is_new_version = if state.change.event.keeps_version() {
                    without_anchors(state) != without_anchors(previous)
                } else {
                    state.text != previous.text
                };
                state.revision = previous.revision.saturating_add(1);
                state.version = previous.version.saturating_add(is_new_version.into());
            }
        }
        previous = Some(state);
    }
}

fn without_anchors(state: &Note) -> NoteText {
    NoteText { anchors: Vec::new(), ..state.text.clone() }
}

/// The change that leads from `last` to `present`, if they differ.
fn difference(last: &Note, present: &Note) -> Option<Event> {
    let changes = [
        (without_anchors(last) != without_anchors(present), Event::Updated),
        (retirement(last) != retirement(present), status_event(present.status)),
        (last.text.anchors != present.text.anchors, Event::Confirmed),
        (
            last.pinned != present.pinned,
            if present.pinned { Event::Pinned } else { Event::Unpinned },
        ),
        (last.read_at != present.read_at, Event::Acknowledged),
        (last.scope != present.scope, Event::Promoted),
    ];
    changes.into_iter().find_map(|(differs, event)| differs.then_some(event))
}

/// The change that gives a note this status.
pub(super) fn status_event(status: Status) -> Event {
    match status {
        Status::Active => Event::Restored,
        Status::Archived => Event::Archived,
        Status::Superseded => Event::Superseded,
    }
}

fn retirement(state: &Note) -> (Status, Option<String>, Option<String>) {
    (state.status, state.superseded_by.clone(), state.reason.clone())
}

/// Two present states, and the one that both came from.
struct Sides<'a> {
    base: Option<&'a Note>,
    /// The side that counts where both have changed the same thing.
    winner: &'a Note,
    loser: &'a Note,
}

impl<'a> Sides<'a> {
    /// A part as the side that changed it has it.
    fn pick<T: PartialEq>(&self, part: impl Fn(&'a Note) -> T) -> T {
        let winners = part(self.winner);
        if self.base.is_some_and(|base| part(base) == winners) { part(self.loser) } else { winners }
    }

    fn both_changed<T: PartialEq>(&self, part: impl Fn(&'a Note) -> T) -> bool {
        let (one, other) = (part(self.winner), part(self.loser));
        one != other && self.base.map(part).is_none_or(|base| base != one && base != other)
    }
}

fn merge_present(ours: &NoteWithHistory, theirs: &NoteWithHistory) -> (Note, bool) {
    // Words that the other side never saw come first, then active ones, then the later.
    let rank = |side: &NoteWithHistory, other: &NoteWithHistory| {
        let wording = Some(side.wording()).filter(|it| words(it) != words(&other.note));
        let is_unseen = wording.is_some_and(|it| !other.by_key().contains_key(&StateKey::of(it)));
        let is_correction = is_unseen && side.note.status == Status::Active;
        let said = wording.map(|it| it.change.at);
        (is_unseen, is_correction, said, side.note.change.at)
    };
    let (our_rank, their_rank) = (rank(ours, theirs), rank(theirs, ours));
    let (winner, loser) = if our_rank > their_rank { (ours, theirs) } else { (theirs, ours) };
    let (are_both_unseen, is_correction) = (our_rank.0 && their_rank.0, our_rank.max(their_rank).1);
    let sides = Sides { base: ours.last_shared(theirs), winner: &winner.note, loser: &loser.note };

    let mut present = winner.note.clone();
    present.text = NoteText {
        title: sides.pick(|it| &it.text.title).clone(),
        content: sides.pick(|it| &it.text.content).clone(),
        kind: sides.pick(|it| it.text.kind),
        tier: sides.pick(|it| it.text.tier),
        tags: sides.pick(|it| &it.text.tags).clone(),
        source_refs: sides.pick(|it| &it.text.source_refs).clone(),
        metadata: sides.pick(|it| &it.text.metadata).clone(),
        anchors: merge_anchors(&sides),
    };
    (present.pinned, present.read_at) = (sides.pick(|it| it.pinned), sides.pick(|it| it.read_at));
    present.updated_at = present.updated_at.max(loser.note.updated_at);
    if loser.note.scope == Scope::Global {
        present.scope = Scope::Global;
    }
    // Nobody retires words that they never saw.
    let merged = sides.pick(retirement);
    let is_retirement_undone = is_correction && merged.0 != Status::Active;
    if !is_retirement_undone {
        (present.status, present.superseded_by, present.reason) = merged;
    }
    let words_clash =
        sides.both_changed(|it| &it.text.title) || sides.both_changed(|it| &it.text.content);
    (present, is_retirement_undone || (are_both_unseen && words_clash))
}

/// Confirmations add up, except those of words that only the other side has replaced since.
fn merge_anchors(sides: &Sides<'_>) -> Vec<Anchor> {
    let mut anchors = sides.pick(|it| &it.text.anchors).clone();
    if !sides.both_changed(|it| &it.text.anchors) {
        return anchors;
    }
    let content = |note: &Note| note.text.content.clone();
    if content(sides.winner) != content(sides.loser) && !sides.both_changed(content) {
        let kept = sides.pick(content);
        let editor = if content(sides.winner) == kept { sides.winner } else { sides.loser };
        return editor.text.anchors.clone();
    }
    // One side may have moored the note elsewhere, while the other only confirmed it.
    let places =
        |note: &Note| note.text.anchors.iter().map(|it| it.written.clone()).collect::<Vec<_>>();
    let mut other = sides.loser;
    if sides.pick(places) != places(sides.winner) {
        anchors.clone_from(&sides.loser.text.anchors);
        other = sides.winner;
    }
    for anchor in &mut anchors {
        let confirmed = |note: &Note| {
            let is_same = |it: &&Anchor| it.covers(anchor) || anchor.covers(it);
            note.text.anchors.iter().find(is_same).map(|it| it.confirmed.clone())
        };
        let Some(mut added) = confirmed(other) else { continue };
        let before = sides.base.and_then(confirmed).unwrap_or_default();
        anchor.confirmed.retain(|seen| added.contains(seen) || !before.contains(seen));
        added.retain(|seen| !before.contains(seen) && anchor.snapshots().all(|own| own != seen));
        anchor.confirmed.splice(..0, added);
    }
    anchors
}
