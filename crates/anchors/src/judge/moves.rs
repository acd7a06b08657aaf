//! Where code went that is no longer where it was.
//!
//! The few files that share most of its words are parsed, and their pieces compared with it. The
//! same search runs when an anchor is made: what it finds then was there all along, and so is
//! never taken for a move.

use std::sync::Arc;

use moorline_statement::declared_names;
use moorline_store::notes::{Anchor, AnchorKind, CodeSnapshot};
use moorline_syntax::{Language, Symbol};
use moorline_tree::file_name;

use super::{CodeSpan, Outcome, State, lines};
use crate::Result;
use crate::mentions::is_aside;
use crate::tree_view::{Document, Resemblance, SUBSTANTIAL, TreeView, own_name, words};

/// How many other files are parsed in search of one anchor.
const FILES_TRIED: usize = 8;
/// How many confirmations back a search goes.
const SIGHTINGS_TRIED: usize = 3;

/// A piece of code that may be where another went.
struct Candidate {
    span: CodeSpan,
    resemblance: Resemblance,
}

impl TreeView {
    pub(super) fn follow<'a>(&self, anchor: &'a Anchor) -> Result<Outcome<'a>> {
        let mut edited = None;
        for seen in anchor.snapshots().rev().take(SIGHTINGS_TRIED) {
            let mut carried = self.carried(anchor.kind, seen)?.into_iter();
            if let Some(span) = carried.find(|it| !was_there(anchor.kind, seen, it)) {
                return Ok(Outcome::Found(seen, span, State::Moved));
            }
            match self.successor(anchor.kind, seen)? {
                Some(it)
                    if (it.resemblance.is_same && it.span.context == seen.context)
                        || anchor.is_judged_on_existence() =>
                {
                    return Ok(Outcome::Found(seen, it.span, State::Moved));
                }
                Some(it) => {
                    edited.get_or_insert(Outcome::Found(seen, it.span, State::Changed));
                }
                None => {}
            }
        }
        Ok(edited.unwrap_or(Outcome::Gone))
    }

    /// Notes in a new snapshot what resembles it already.
    pub(crate) fn note_lookalikes(&self, kind: AnchorKind, seen: &mut CodeSnapshot) -> Result<()> {
        let mut others = self.candidates(kind, seen)?;
        others.retain(|it| *it.span.document.path != seen.path || it.span.key != seen.key);
        let mut files: Vec<&str> = others.iter().map(|it| &*it.span.document.path).collect();
        files.dedup();
        seen.is_common = files.iter().filter(|path| **path != seen.path).count() > FILES_TRIED / 2;
        // Neighbours in its own file move with it, so they are noted without a path.
        let mark = |it: &Candidate| mark(kind, &it.span, *it.span.document.path != seen.path);
        seen.lookalikes = others.iter().map(mark).collect();
        Ok(())
    }

    fn successor(&self, kind: AnchorKind, seen: &CodeSnapshot) -> Result<Option<Candidate>> {
        let file_is_gone = self.document(&seen.path).is_none();
        let is_home = |it: &Candidate| *it.span.document.path == seen.path;
        let has_file_name =
            |it: &Candidate| file_name(&it.span.document.path) == file_name(&seen.path);
        let mut candidates = self.candidates(kind, seen)?;
        candidates.retain(|it| {
            let went_with_file = file_is_gone
                && it.resemblance.is_same
                && it.resemblance.naming == 2
                && has_file_name(it);
            // A fixture that looks like a manifest is not where that manifest's key went.
            let is_lookalike = !file_is_gone
                && it.span.document.is_config()
                && is_aside(&it.span.document.path)
                && !is_aside(&seen.path);
            !was_there(kind, seen, &it.span)
                && !is_lookalike
                && (!seen.is_common || is_home(it) || went_with_file)
        });
        let rank = |it: &Candidate| (it.resemblance.rank(), has_file_name(it));
        Ok(candidates.into_iter().rev().max_by_key(rank))
    }

    fn candidates(&self, kind: AnchorKind, seen: &CodeSnapshot) -> Result<Vec<Candidate>> {
        let mut candidates = Vec::new();
        if kind == AnchorKind::Folder {
            return Ok(candidates);
        }
        let wanted = seen.own_source().map(|source| words::of(&source, own_name(&seen.qualname)));
        let home = (kind == AnchorKind::Symbol).then(|| (seen.path.as_str().into(), 1.0));
        for (path, share) in home.into_iter().chain(self.likely_files(seen)?) {
            self.deadline.check()?;
            let Some(document) = self.document(&path).filter(|it| it.obstacle().is_none()) else {
                continue;
            };
            if kind != AnchorKind::File && *path != seen.path && !may_hold(&document, seen) {
                continue;
            }
            let document = document.as_for(seen);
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

    /// The other files that may hold the code of `seen`, each with the share of its words that it has.
    fn likely_files(&self, seen: &CodeSnapshot) -> Result<Vec<(Arc<str>, f32)>> {
        let family = family(&seen.path);
        let files = self.files_like(&seen.path)?.values();
        let files =
            files.filter(|file| **file.path() != seen.path && self::family(file.path()) == family);
        let name: Vec<u32> = words::split(own_name(&seen.qualname)).map(words::hash).collect();
        let mut ranked = Vec::new();
        for file in self.vocabularies(files)? {
            let found = seen.word_hashes.iter().filter(|clue| file.has(**clue)).count();
            let share = if seen.word_hashes.is_empty() {
                0.4
            } else {
                found as f32 / seen.word_hashes.len() as f32
            };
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

/// Whether a file has the code's name, or half of its words close together. A large file has them
/// all somewhere, and is the dearest to parse.
fn may_hold(document: &Document, seen: &CodeSnapshot) -> bool {
    let (name, wanted) = (own_name(&seen.qualname), &seen.word_hashes);
    let height = 2 * (seen.lines.1.saturating_sub(seen.lines.0) as usize + 2);
    let mut last_seen = vec![None; wanted.len()];
    let mut lines = document.text().unwrap_or_default().lines().enumerate();
    document.is_config()
        || wanted.is_empty()
        || lines.any(|(at, line)| {
            let mut is_news = false;
            for word in words::split(line).map(words::hash) {
                if let Some(place) = wanted.iter().position(|it| *it == word) {
                    (last_seen[place], is_news) = (Some(at), true);
                }
            }
            let near = || last_seen.iter().flatten().filter(|it| at - **it <= height).count();
            (is_news && 2 * near() >= wanted.len())
                || (!name.is_empty()
                    && line.contains(name)
                    && declared_names(line).any(|it| it == name))
        })
}

/// Code moves between files of one family only.
fn family(path: &str) -> &str {
    match Language::of_path(path) {
        Some(language) => language.family(),
        None => file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension),
    }
}

fn mark(kind: AnchorKind, span: &CodeSpan, with_path: bool) -> u32 {
    let path = if with_path { &span.document.path } else { "" };
    let key = if kind == AnchorKind::Symbol { span.key.as_str() } else { "" };
    words::hash(&format!("{path}\0{key}"))
}

fn was_there(kind: AnchorKind, seen: &CodeSnapshot, span: &CodeSpan) -> bool {
    [true, false].iter().any(|with_path| seen.lookalikes.contains(&mark(kind, span, *with_path)))
}

fn symbols_like(
    document: &Arc<Document>,
    seen: &CodeSnapshot,
    wanted: Option<&[u32]>,
) -> Vec<Candidate> {
    let is_home = *document.path == seen.path;
    let sort = |key: &str| key.split_once(':').map(|(sort, _)| sort.to_owned());
    let own_sort = sort(&seen.key);
    let distinct_words = if document.is_config() { 0 } else { seen.word_hashes.len() };
    let consider = |(symbol, words): (&Symbol, &words::Words)| {
        let naming = Resemblance::naming(&seen.qualname, &symbol.qualname);
        let likeness = wanted.map_or_else(
            || likeness_by_clues(seen, symbol, words),
            |it| words::likeness(it, words),
        );
        let is_same = symbol.fingerprints.body.0 == seen.body.0
            || (likeness >= 0.6 && is_only_renamed(seen, &CodeSpan::of_symbol(document, symbol)));
        let resemblance = Resemblance { is_same, naming, is_home, likeness };
        (resemblance.suffices(&seen.qualname, distinct_words) && sort(&symbol.key) == own_sort)
            .then(|| Candidate { span: CodeSpan::of_symbol(document, symbol), resemblance })
    };
    document.symbols_with_words().filter_map(consider).collect()
}

/// For a snapshot from a file, whose text git does not have.
fn likeness_by_clues(seen: &CodeSnapshot, symbol: &Symbol, words: &[u32]) -> f32 {
    let clues = if seen.sketch.is_some() { &seen.word_hashes[..] } else { &[] };
    let share = clues.iter().filter(|it| words.binary_search(it).is_ok()).count() as f32
        / clues.len().max(1) as f32;
    let (then, now) = (
        seen.lines.1.saturating_sub(seen.lines.0) + 1,
        symbol.line_end.saturating_sub(symbol.line_start) + 1,
    );
    share * 2.0 * then.min(now) as f32 / (then + now) as f32
}

/// A body's hash leaves out every use of its name, so it differs after the renaming of a `get`
/// that calls some other `get`.
fn is_only_renamed(seen: &CodeSnapshot, span: &CodeSpan) -> bool {
    let (old, new) = (own_name(&seen.qualname), own_name(&span.qualname));
    let Some(source) = seen.own_source().filter(|_| old != new && !old.is_empty()) else {
        return false;
    };
    let text = span.own_text();
    words::occurrences(&source, old)
        .any(|at| [&source[..at], new, &source[at + old.len()..]].concat() == text)
}

fn lines_like(
    document: &Arc<Document>,
    seen: &CodeSnapshot,
    wanted: Option<&[u32]>,
) -> Option<Candidate> {
    let has_file_name = file_name(&document.path) == file_name(&seen.path);
    if seen.word_hashes.len() < SUBSTANTIAL && !has_file_name {
        return None;
    }
    let like = |is_same, likeness| Resemblance { is_same, naming: 2, is_home: false, likeness };
    if let Some(span) = lines::intact(document, seen) {
        return Some(Candidate { span, resemblance: like(true, 1.0) });
    }
    let span = lines::edited(document, seen)?;
    let likeness = words::likeness(wanted?, &words::of(&span.own_text(), ""));
    (likeness >= 0.75).then_some(Candidate { span, resemblance: like(false, likeness) })
}

fn file_like(
    document: &Arc<Document>,
    seen: &CodeSnapshot,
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
        seen.word_hashes.len() >= SUBSTANTIAL && likeness >= if has_file_name { 0.5 } else { 0.7 };
    // Many projects have several empty files of one name, so a name counts for little.
    let naming = u8::from(has_file_name) * (1 + u8::from(!seen.word_hashes.is_empty()));
    (is_same || is_recognisable).then(|| Candidate {
        span: CodeSpan::of_file(document),
        resemblance: Resemblance { is_same, naming, is_home: false, likeness },
    })
}
