//! Reading notes by id, and listing them.

use moorline_store::{Time, Tx, notes};

use super::{Kind, Listing, Note, ReadScope, Status, Tier, bare_id, no_such_note};
use crate::paging::{self, Page};
use crate::{Memory, Result};

/// Rows read at a time when a filter may discard most of them.
const SCAN_STEP: usize = 500;

/// What a search or a listing is narrowed to. An empty list admits all.
#[derive(Debug, Clone, Default)]
pub struct NoteFilter {
    /// One of these tiers.
    pub tiers: Vec<Tier>,
    /// One of these kinds.
    pub kinds: Vec<Kind>,
    /// All of these tags, in any case.
    pub tags: Vec<String>,
    /// Updated at or after.
    pub since: Option<Time>,
    /// Updated at or before.
    pub until: Option<Time>,
    /// The notes as they stood at this instant.
    pub as_of: Option<Time>,
}

impl NoteFilter {
    fn admits(&self, note: &Note) -> bool {
        let text = &note.text;
        (self.tiers.is_empty() || self.tiers.contains(&text.tier))
            && (self.kinds.is_empty() || self.kinds.contains(&text.kind))
            && self.tags.iter().all(|tag| text.has_tag(tag))
            && self.since.is_none_or(|since| note.updated_at >= since)
            && self.until.is_none_or(|until| note.updated_at <= until)
    }
}

impl Memory {
    pub(crate) fn load(tx: &Tx<'_>, id: &str) -> Result<Note> {
        notes::get(tx, bare_id(id))?.ok_or_else(|| no_such_note(id))
    }

    /// A note of any status.
    pub fn note(&self, id: &str) -> Result<Note> {
        self.read(|tx| Self::load(tx, id))
    }

    /// Every state that a note has had, oldest first.
    pub fn note_history(&self, id: &str) -> Result<Vec<Note>> {
        self.read(|tx| {
            let present = Self::load(tx, id)?;
            let mut states = notes::history(tx, &present.id)?;
            states.push(present);
            Ok(states)
        })
    }

    /// The number of active notes.
    pub fn count_notes(&self, scope: ReadScope) -> Result<u64> {
        let reach = self.reach(scope)?;
        self.read(|tx| Ok(notes::count_active(tx, &reach)?))
    }

    /// Notes with one of `statuses`, most recently updated first.
    pub fn list_notes(
        &self,
        scope: ReadScope,
        statuses: &[Status],
        filter: &NoteFilter,
        (limit, cursor): (usize, Option<&str>),
    ) -> Result<Page<Note>> {
        // The columns describe today, so the past is filtered note by note.
        let mut listing = match filter.as_of {
            Some(_) => Listing::default(),
            None => Listing {
                statuses: statuses.to_vec(),
                kinds: filter.kinds.clone(),
                tiers: filter.tiers.clone(),
                since: filter.since,
                ..Listing::default()
            },
        };
        listing.after = cursor.map(read_position).transpose()?;
        self.scan_notes(scope, listing, limit, |tx, note| {
            let state = match filter.as_of {
                Some(instant) => notes::state_at(tx, &note.id, instant)?,
                None => Some(note),
            };
            let has_status = |it: &Note| statuses.is_empty() || statuses.contains(&it.status);
            Ok(state.filter(|state| has_status(state) && filter.admits(state)))
        })
    }

    /// Goes through a listing until `pick` has accepted a page of its notes.
    pub(crate) fn scan_notes<T>(
        &self,
        scope: ReadScope,
        mut listing: Listing,
        limit: usize,
        mut pick: impl FnMut(&Tx<'_>, Note) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        let reach = self.reach(scope)?;
        let mut picked = Vec::new();
        let mut step = limit.saturating_add(1).min(SCAN_STEP);
        self.read(|tx| {
            loop {
                let batch = notes::list(tx, &reach, &listing, step)?;
                let exhausted = batch.len() < step;
                for note in batch {
                    let position = format!("{} {}", note.position().0, note.id);
                    listing.after = Some((note.position(), note.id.clone()));
                    picked.extend(pick(tx, note)?.map(|item| (position, item)));
                    if picked.len() > limit {
                        return Ok(());
                    }
                }
                if exhausted {
                    return Ok(());
                }
                self.deadline.check()?;
                step = SCAN_STEP;
            }
        })?;
        let Page { items, next_cursor } =
            Page::cut(picked, limit, |(position, _)| position.clone());
        Ok(Page { items: items.into_iter().map(|(_, item)| item).collect(), next_cursor })
    }
}

/// Where the listing that gave `cursor` stopped.
pub(crate) fn read_position(cursor: &str) -> Result<(Time, String)> {
    paging::resume(cursor, |position| {
        let (time, id) = position.split_once(' ')?;
        Some((Time(time.parse().ok()?), id.to_owned()))
    })
}
