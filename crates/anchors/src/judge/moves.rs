//! Where code went that is no longer where it was.
//!
//! The few files that share most of its words are parsed, and their pieces compared with it. The
//! same search runs when an anchor is made: what it finds then was there all along, and so is
//! never taken for a move.

use std::sync::Arc;

use moorline_store::notes::{Anchor, AnchorKind, Sighting};
use moorline_syntax::{Language, Symbol};
use moorline_tree::file_name;

use super::{Outcome, Spot, State, is_judged_on_existence, lines};
use crate::Result;
use crate::survey::{Document, Survey, words};

/// How many other files are parsed in search of one anchor.
const FILES_TRIED: usize = 8;
/// How many confirmations back a search goes.
const SIGHTINGS_TRIED: usize = 3;
/// With fewer words than this, code is too slight to be known by its body alone.
const SUBSTANTIAL: usize = 3;

/// A piece of code that may be where another went.
struct Candidate {
    spot: Spot,
    is_same: bool,
    /// 2 for the same qualified name, 1 for the same last part.
    naming: u8,
    likeness: f32,
}

impl Survey {
    pub(super) fn follow<'a>(&self, anchor: &'a Anchor) -> Result<Outcome<'a>> {
        let mut edited = None;
        for seen in anchor.sightings().rev().take(SIGHTINGS_TRIED) {
            match self.successor(anchor.kind, seen)? {
                Some(it) if it.is_same || is_judged_on_existence(anchor) => {
                    return Ok(Outcome::Found(seen, it.spot, State::Moved));
                }
                Some(it) => {
                    edited.get_or_insert(Outcome::Found(seen, it.spot, State::Changed));
                }
                None => {}
            }
        }
        Ok(edited.unwrap_or(Outcome::Gone))
    }

    /// Notes in a new sighting what resembles it already.
    pub(crate) fn note_lookalikes(&self, kind: AnchorKind, seen: &mut Sighting) -> Result<()> {
        let mut others = self.candidates(kind, seen)?;
        others.retain(|it| *it.spot.document.path != seen.path || it.spot.key != seen.key);
        let mut files: Vec<&str> = others.iter().map(|it| &*it.spot.document.path).collect();
        files.dedup();
        seen.is_common = files.iter().filter(|path| **path != seen.path).count() > FILES_TRIED / 2;
        // Neighbours in its own file move with it, so they are noted without a path.
        let mark = |it: &Candidate| mark(kind, &it.spot, *it.spot.document.path != seen.path);
        seen.lookalikes = others.iter().map(mark).collect();
        Ok(())
    }

    fn successor(&self, kind: AnchorKind, seen: &Sighting) -> Result<Option<Candidate>> {
        let file_is_gone = self.document(&seen.path).is_none();
        let is_home = |it: &Candidate| *it.spot.document.path == seen.path;
        let has_file_name =
            |it: &Candidate| file_name(&it.spot.document.path) == file_name(&seen.path);
        let mut candidates = self.candidates(kind, seen)?;
        candidates.retain(|it| {
            let was_there = [true, false]
                .iter()
                .any(|path| seen.lookalikes.contains(&mark(kind, &it.spot, *path)));
            let went_with_file = file_is_gone && it.is_same && it.naming == 2 && has_file_name(it);
            !was_there && (!seen.is_common || is_home(it) || went_with_file)
        });
        let rank = |it: &Candidate| {
            let is_in_place = is_home(it) && it.naming == 2;
            (
                it.is_same,
                is_in_place,
                it.naming,
                (it.likeness * 100.0) as u32,
                is_home(it),
                has_file_name(it),
            )
        };
        Ok(candidates.into_iter().rev().max_by_key(rank))
    }

    fn candidates(&self, kind: AnchorKind, seen: &Sighting) -> Result<Vec<Candidate>> {
        let mut candidates = Vec::new();
        if kind == AnchorKind::Folder {
            return Ok(candidates);
        }
        let wanted =
            seen.source.as_deref().map(|source| words::of(source, own_name(&seen.qualname)));
        let home = (kind == AnchorKind::Symbol).then(|| (seen.path.as_str().into(), 1.0));
        for (path, share) in home.into_iter().chain(self.likely_files(seen)?) {
            self.deadline.check()?;
            let Some(document) = self.document(&path).filter(|it| it.obstacle().is_none()) else {
                continue;
            };
            match kind {
                AnchorKind::Symbol => {
                    candidates.extend(symbols_like(&document, seen, wanted.as_deref()));
                }
                AnchorKind::Lines => {
                    candidates.extend(lines_like(&document, seen, wanted.as_deref()));
                }
                _ => candidates.extend(file_like(&document, seen, wanted.as_deref(), share)),
            }
        }
        Ok(candidates)
    }

    /// The other files that may hold the code of `seen`, each with the share of its clues that it has.
    fn likely_files(&self, seen: &Sighting) -> Result<Vec<(Arc<str>, f32)>> {
        let family = family(&seen.path);
        let files = self.files_like(&seen.path)?.values();
        let files =
            files.filter(|file| **file.path() != seen.path && self::family(file.path()) == family);
        let name: Vec<u32> = words::split(own_name(&seen.qualname)).map(words::hash).collect();
        let mut ranked = Vec::new();
        for file in self.vocabularies(files)? {
            let found = seen.clues.iter().filter(|clue| file.has(**clue)).count();
            let share =
                if seen.clues.is_empty() { 0.4 } else { found as f32 / seen.clues.len() as f32 };
            let has_name = !name.is_empty() && name.iter().all(|word| file.has(*word));
            let has_file_name = file_name(&file.path) == file_name(&seen.path);
            let score =
                share + if has_name { 0.3 } else { 0.0 } + if has_file_name { 0.2 } else { 0.0 };
            if score >= 0.55 {
                ranked.push((score, share, file));
            }
        }
        // A large file has many words by chance.
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.2.size().cmp(&b.2.size())));
        ranked.truncate(FILES_TRIED);
        Ok(ranked.into_iter().map(|(_, share, file)| (Arc::clone(&file.path), share)).collect())
    }
}

/// The last part of a dotted name.
pub(crate) fn own_name(qualname: &str) -> &str {
    qualname.rsplit('.').next().unwrap_or(qualname)
}

/// Code moves between files of one family only.
fn family(path: &str) -> &str {
    match Language::of_path(path) {
        Some(Language::JavaScript) => Language::TypeScript.name(),
        Some(language) => language.name(),
        None => file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension),
    }
}

fn mark(kind: AnchorKind, spot: &Spot, with_path: bool) -> u32 {
    let path = if with_path { &spot.document.path } else { "" };
    let key = if kind == AnchorKind::Symbol { spot.key.as_str() } else { "" };
    words::hash(&format!("{path}\0{key}"))
}

fn symbols_like(
    document: &Arc<Document>,
    seen: &Sighting,
    wanted: Option<&[u32]>,
) -> Vec<Candidate> {
    let (name, is_home) = (own_name(&seen.qualname), *document.path == seen.path);
    let sort = |key: &str| key.split_once(':').map(|(sort, _)| sort.to_owned());
    let own_sort = sort(&seen.key);
    let is_substantial = !document.is_config() && seen.clues.len() >= SUBSTANTIAL;
    let consider = |(symbol, words): (&Symbol, &words::Words)| {
        let naming = u8::from(symbol.qualname == seen.qualname)
            + u8::from(own_name(&symbol.qualname) == name);
        let likeness = wanted.map_or(0.0, |wanted| words::likeness(wanted, words));
        let is_same = symbol.fingerprints.body.0 == seen.body.0
            || (likeness >= 0.6 && is_only_renamed(seen, &Spot::of_symbol(document, symbol)));
        let is_recognisable = match (naming, is_home) {
            (2, true) => true,
            (2, false) => is_same || likeness >= 0.4,
            (1, true) => is_same || likeness >= 0.5,
            (1, false) | (_, true) => is_same || (is_substantial && likeness >= 0.6),
            (_, false) => is_substantial && (is_same || likeness >= 0.75),
        };
        (is_recognisable && sort(&symbol.key) == own_sort).then(|| Candidate {
            spot: Spot::of_symbol(document, symbol),
            is_same,
            naming,
            likeness,
        })
    };
    document.symbols_with_words().filter_map(consider).collect()
}

/// A body's hash leaves out every use of its name, so it differs after the renaming of a `get`
/// that calls some other `get`.
fn is_only_renamed(seen: &Sighting, spot: &Spot) -> bool {
    let (old, new) = (own_name(&seen.qualname), own_name(&spot.qualname));
    let Some(source) = seen.source.as_deref().filter(|_| old != new && !old.is_empty()) else {
        return false;
    };
    let text = spot.text();
    words::occurrences(source, old)
        .any(|at| [&source[..at], new, &source[at + old.len()..]].concat() == text)
}

fn lines_like(
    document: &Arc<Document>,
    seen: &Sighting,
    wanted: Option<&[u32]>,
) -> Option<Candidate> {
    let has_file_name = file_name(&document.path) == file_name(&seen.path);
    if seen.clues.len() < SUBSTANTIAL && !has_file_name {
        return None;
    }
    let naming = 2;
    if let Some(spot) = lines::intact(document, seen) {
        return Some(Candidate { spot, is_same: true, naming, likeness: 1.0 });
    }
    let spot = lines::edited(document, seen)?;
    let likeness = words::likeness(wanted?, &words::of(&spot.text(), ""));
    (likeness >= 0.75).then_some(Candidate { spot, is_same: false, naming, likeness })
}

fn file_like(
    document: &Arc<Document>,
    seen: &Sighting,
    wanted: Option<&[u32]>,
    share: f32,
) -> Option<Candidate> {
    let has_file_name = file_name(&document.path) == file_name(&seen.path);
    let is_same = document.is_exactly(seen.file) || document.fingerprint() == seen.fingerprint;
    let (height, old_height) = (document.line_count(), seen.lines.1);
    let likeness = match wanted {
        Some(wanted) => {
            words::likeness(wanted, &words::of(document.text().unwrap_or_default(), ""))
        }
        None => share * height.min(old_height) as f32 / height.max(old_height).max(1) as f32,
    };
    let is_recognisable =
        seen.clues.len() >= SUBSTANTIAL && likeness >= if has_file_name { 0.5 } else { 0.7 };
    // Many projects have several empty files of one name, so a name counts for little.
    let naming = u8::from(has_file_name) * (1 + u8::from(!seen.clues.is_empty()));
    (is_same || is_recognisable).then(|| Candidate {
        spot: Spot::of_file(document),
        is_same,
        naming,
        likeness,
    })
}
