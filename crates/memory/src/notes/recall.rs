//! Reading notes by id, and listing them.

use moorline_store::{Time, Tx, notes};

use super::shared::{WorkingCopy, everything};
use super::{Kind, Listing, Note, Reach, ReadScope, Status, Tier, bare_id, no_such_note};
use crate::paging::{self, Page};
use crate::{Notes, Result};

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

impl Notes<'_> {
    pub(crate) fn load(tx: &Tx<'_>, id: &str) -> Result<Note> {
        notes::get(tx, bare_id(id))?.ok_or_else(|| no_such_note(id))
    }

    /// A note of any status, as it stands.
    pub fn get(&self, id: &str) -> Result<Note> {
        if let Some(copy) = self.file_of(id)? {
            return self.get_shared(copy, id);
        }
        self.refuse_lost_file(id)?;
        self.read(|tx| Self::load(tx, id))
    }

    /// The same in its earlier form, if this checkout lacks the code of a correction.
    pub fn get_as_shown(&self, id: &str) -> Result<Note> {
        self.with_earlier_form(self.get(id)?)
    }

    /// Every state that a note has had, oldest first.
    pub fn history(&self, id: &str) -> Result<Vec<Note>> {
        if let Some(copy) = self.file_of(id)? {
            return self.shared_history(copy, id);
        }
        self.read(|tx| {
            let present = Self::load(tx, id)?;
            let mut states = notes::history(tx, &present.id)?;
            states.push(present);
            Ok(states)
        })
    }

    /// The number of active notes.
    pub fn count(&self, scope: ReadScope) -> Result<u64> {
        let reach = self.reach(scope)?;
        let count = |copy: &WorkingCopy| {
            copy.read(&self.deadline, |it| Ok(notes::count_active(it.tx, &everything())?))
        };
        let shared = self.files_in(&reach).map(count).transpose()?.unwrap_or(0);
        Ok(shared + self.read(|tx| Ok(notes::count_active(tx, &reach)?))?)
    }

    /// Notes with one of `statuses`, most recently updated first.
    pub fn list(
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
                with_corrected: statuses.is_empty() || statuses.contains(&Status::Active),
                ..Listing::default()
            },
        };
        listing.after = cursor.map(read_position).transpose()?;
        let reach = self.reach_as_of(self.reach_with_neighbours(scope)?, filter.as_of)?;
        self.scan_within(&reach, listing, limit, |tx, note| {
            let state = match filter.as_of {
                Some(instant) if note.here.file.is_some() => {
                    Some(note).filter(|it| it.change.at <= instant)
                }
                Some(instant) => notes::state_at(tx, &note.id, instant)?,
                None => Some(note),
            };
            let has_status = |it: &Note| statuses.is_empty() || statuses.contains(&it.status);
            Ok(state.filter(|state| has_status(state) && filter.admits(state)))
        })
    }

    /// Goes through a listing until `pick` has accepted a page of its notes.
    pub(crate) fn scan<T>(
        &self,
        scope: ReadScope,
        listing: Listing,
        limit: usize,
        pick: impl FnMut(&Tx<'_>, Note) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        self.scan_within(&self.reach_with_neighbours(scope)?, listing, limit, pick)
    }

    /// The same without shared notes.
    pub(crate) fn scan_store<T>(
        &self,
        scope: ReadScope,
        listing: Listing,
        limit: usize,
        pick: impl FnMut(&Tx<'_>, Note) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        let reach = Reach { has_files: false, ..self.reach_with_neighbours(scope)? };
        self.scan_within(&reach, listing, limit, pick)
    }

    /// Up to `limit` notes of the store and the files, most recently updated first.
    pub(super) fn listed(
        &self,
        tx: &Tx<'_>,
        reach: &Reach,
        listing: &Listing,
        limit: usize,
    ) -> Result<Vec<Note>> {
        let mut notes = notes::list(tx, reach, listing, limit)?;
        if let Some(copy) = self.files_in(reach) {
            notes.extend(copy.list(listing, limit, &self.deadline)?);
            notes.sort_by(|one, other| {
                (other.position(), &other.id).cmp(&(one.position(), &one.id))
            });
            notes.truncate(limit);
        }
        Ok(notes)
    }

    fn scan_within<T>(
        &self,
        reach: &Reach,
        mut listing: Listing,
        limit: usize,
        mut pick: impl FnMut(&Tx<'_>, Note) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        let mut picked = Vec::new();
        let mut step = limit.saturating_add(1).min(SCAN_STEP);
        self.read(|tx| {
            loop {
                let batch = self.listed(tx, reach, &listing, step)?;
                let exhausted = batch.len() < step;
                for note in batch {
                    let position = format!("{} {}", note.position().0, note.id);
                    listing.after = Some((note.position(), note.id.clone()));
                    let note = if listing.with_corrected {
                        self.as_listed_here(note)?
                    } else {
                        Some(note)
                    };
                    let item = note.map(|note| pick(tx, note)).transpose()?.flatten();
                    picked.extend(item.map(|item| (position, item)));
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
