//! Whether an anchor still holds.

mod callees;
mod carried;
mod diff;
mod first_edition;
mod lines;
mod moves;
mod recovery;
mod span;
mod unparsed;
mod verdict;

use std::sync::Arc;

use moorline_store::notes::{Anchor, AnchorKind, CodeSnapshot};

pub(crate) use self::first_edition::EarlierFiles;
pub(crate) use self::span::CodeSpan;
pub use self::verdict::{Place, State, Verdict};
use crate::Result;
use crate::private::{KEPT_ELSEWHERE, is_withheld};
pub(crate) use crate::tree_view::own_name;
use crate::tree_view::{Document, TreeView, words};

/// What became of an anchor's code.
pub(crate) enum Outcome<'a> {
    /// It is as at this snapshot, where it was.
    Intact(&'a CodeSnapshot, Option<CodeSpan>),
    /// The code of this snapshot is there now, in the given state.
    Found(&'a CodeSnapshot, CodeSpan, State),
    Unreadable(String),
    Gone,
}

impl TreeView {
    /// Compares an anchor with the tree.
    pub fn judge(&self, anchor: &Anchor) -> Result<Verdict> {
        let anchor = &*self.with_private_snapshots(anchor);
        let kind = anchor.kind;
        let mut verdict = match self.locate(anchor)? {
            Outcome::Unreadable(reason) => return Ok(Verdict::unchecked(anchor, reason)),
            Outcome::Intact(seen, span) => {
                let lines = span.as_ref().map_or(seen.lines, |span| span.lines);
                let key = span.as_ref().map_or(&seen.key, |span| &span.key);
                Verdict {
                    place: Some(place(kind, &seen.path, key, lines)),
                    ..Verdict::new(kind.reference(&seen.path, &seen.qualname, lines), State::Fresh)
                }
            }
            Outcome::Found(seen, span, state) => {
                let is_elsewhere =
                    *span.document.path != seen.path || span.qualname != seen.qualname;
                let mut verdict = Verdict {
                    moved_to: is_elsewhere.then(|| span.reference(kind)),
                    place: Some(place(kind, &span.document.path, &span.key, span.lines)),
                    ..Verdict::new(seen.reference(kind), state)
                };
                if state == State::Changed {
                    verdict.changed_to = Some(span.state());
                    verdict.today = self.shown_text(&span);
                    verdict.diff = self.diff(kind, seen, Some(&span));
                    let why_no_diff = if has_same_text(seen, &span) {
                        "its text is the same, but parses differently where it now stands"
                    } else if seen.source.is_some() && seen.source == self.shown_text(&span) {
                        "only a masked credential differs"
                    } else {
                        "its text is not kept or shown, so there is no diff"
                    };
                    verdict.reason = verdict.diff.is_none().then(|| why_no_diff.to_owned());
                }
                verdict
            }
            Outcome::Gone => {
                let diff =
                    self.diff(kind, anchor.latest(), None).filter(|_| kind != AnchorKind::File);
                return Ok(Verdict { diff, ..Verdict::new(anchor.reference(), State::Missing) });
            }
        };
        verdict.callees_changed = self.changed_callees(anchor)?;
        Ok(verdict)
    }

    /// What became of an anchor's code. Any span is as today's rules see it.
    pub(crate) fn locate<'a>(&self, anchor: &'a Anchor) -> Result<Outcome<'a>> {
        let current = |span| self.in_current_edition(anchor.kind, span);
        Ok(match self.search(anchor)? {
            Outcome::Intact(seen, span) => Outcome::Intact(seen, span.map(current)),
            Outcome::Found(seen, span, state) => Outcome::Found(seen, current(span), state),
            other => other,
        })
    }

    fn search<'a>(&self, anchor: &'a Anchor) -> Result<Outcome<'a>> {
        self.deadline.check()?;
        if is_withheld(anchor) {
            return Ok(Outcome::Unreadable(KEPT_ELSEWHERE.into()));
        }
        if is_unresolved(anchor) {
            return Ok(Outcome::Unreadable("it was stored where there was no working tree".into()));
        }
        let (mut edited, mut unreadable) = (None, None);
        for seen in anchor.snapshots().rev() {
            match self.in_own_file(anchor, seen) {
                Outcome::Gone => {}
                Outcome::Unreadable(reason) => {
                    unreadable.get_or_insert(reason);
                }
                Outcome::Found(seen, span, _) => {
                    edited.get_or_insert((seen, span));
                }
                // An old snapshot without a context cannot vouch against a later one with it.
                Outcome::Intact(seen, Some(span))
                    if seen.edition < anchor.latest().edition
                        && span.fingerprint == anchor.latest().fingerprint
                        && self.as_it_was(anchor.kind, seen).is_none() => {}
                intact @ Outcome::Intact(..) => return Ok(intact),
            }
        }
        // A name from one confirmation may meet the body from another.
        let is_accepted = |span: &CodeSpan| {
            let is_other = |it: &&CodeSnapshot| {
                it.edition > 0 || *span.document.path != it.path || span.key != it.key
            };
            anchor.kind != AnchorKind::Lines
                && anchor.snapshots().filter(is_other).any(|it| span.is_as(it))
        };
        match (edited, unreadable) {
            (Some((seen, span)), _) if is_accepted(&span) => Ok(Outcome::Intact(seen, Some(span))),
            (Some((seen, span)), _) => Ok(Outcome::Found(seen, span, State::Changed)),
            (None, Some(reason)) => Ok(Outcome::Unreadable(reason)),
            (None, None) => Ok(match self.follow(anchor)? {
                Outcome::Gone => self.out_of_sight(anchor),
                found => found,
            }),
        }
    }

    fn in_own_file<'a>(&self, anchor: &Anchor, seen: &'a CodeSnapshot) -> Outcome<'a> {
        let (kind, path) = (anchor.kind, &seen.path);
        if kind == AnchorKind::Folder && self.has_folder(path) {
            return Outcome::Intact(seen, None);
        }
        let Some(document) = self.document(path).filter(|_| kind != AnchorKind::Folder) else {
            return if self.is_not_checked_out(path) {
                Outcome::Unreadable(format!("{path} is not checked out"))
            } else {
                Outcome::Gone
            };
        };
        if anchor.is_judged_on_existence() || document.is_exactly(seen.file) {
            return Outcome::Intact(seen, None);
        }
        if let Some(obstacle) = obstacle(&document, seen) {
            return Outcome::Unreadable(format!("{path}{obstacle}"));
        }
        match compare(kind, seen, &document.as_for(seen)) {
            (Some(span), true) if !self.has_other_context(kind, seen, &span) => {
                Outcome::Intact(seen, Some(span))
            }
            (Some(span), _) => Outcome::Found(seen, span, State::Changed),
            (None, _) => Outcome::Gone,
        }
    }

    /// Whether code that is intact by the rules of 0.1.0 has changed by today's.
    fn has_other_context(&self, kind: AnchorKind, seen: &CodeSnapshot, span: &CodeSpan) -> bool {
        if seen.edition > 0 {
            return false;
        }
        let today = self.in_current_edition(kind, span.clone());
        match self.as_it_was(kind, seen) {
            Some(then) => {
                (then.fingerprint, then.context) != (today.fingerprint, today.context)
                    && then.text() != today.text()
            }
            // A whole file's stored text has its directives.
            None if kind == AnchorKind::File && span.document.record().is_some() => {
                seen.source.as_ref().is_some_and(|source| {
                    let then = Document::of_bytes(&self.cache.graph, &seen.path, source.as_bytes());
                    !source.contains(char::REPLACEMENT_CHARACTER)
                        && then.symbols().first().map(|it| it.context.fingerprint)
                            != today.document.symbols().first().map(|it| it.context.fingerprint)
                })
            }
            // 0.1.0 read configuration only up to its first error.
            None => {
                kind == AnchorKind::Symbol
                    && seen.had_errors
                    && today.document.is_config()
                    && today.lines != span.lines
            }
        }
    }

    /// The last places to look for code that was found nowhere.
    fn out_of_sight<'a>(&self, anchor: &'a Anchor) -> Outcome<'a> {
        let (seen, path) = (anchor.latest(), &anchor.latest().path);
        let Some(document) = self.document(path).map(|it| it.as_for(seen)) else {
            return self.namesake_not_checked_out(path).map_or(Outcome::Gone, |other| {
                Outcome::Unreadable(format!(
                    "{path} may have moved to {other}, which is not checked out"
                ))
            });
        };
        let needs_record =
            anchor.kind == AnchorKind::Symbol || seen.run.is_some_and(|run| run.of_tokens);
        if !needs_record || (document.record().is_some() && !document.has_errors()) {
            return Outcome::Gone;
        }
        let edited = match anchor.kind {
            AnchorKind::Symbol => unparsed::edited_symbol(&document, seen),
            _ => lines::by_words(&document, seen),
        };
        let name = words::split(own_name(&seen.qualname)).last().unwrap_or_default();
        let is_named = document.text().is_none_or(|text| text.contains(name));
        let was_understood = !seen.had_errors || document.record().is_none();
        match edited {
            Some(span)
                if seen.own_source().is_some_and(|it| Some(it) != self.shown_own_text(&span)) =>
            {
                Outcome::Found(seen, span, State::Changed)
            }
            _ if is_named && was_understood => {
                Outcome::Unreadable(format!("{path} does not parse"))
            }
            _ => Outcome::Gone,
        }
    }
}

/// Whether it is only the words that someone gave: see [`crate::as_given`].
pub(crate) fn is_unresolved(anchor: &Anchor) -> bool {
    anchor.kind == AnchorKind::File
        && anchor.written.file.0 == 0
        && anchor.written.private.is_none()
}

/// Keeps a note fresh if a later Moorline hashes the same text differently. Stored text that was
/// masked never equals the file's, and a key of configuration may have parts beyond its lines.
fn has_same_text(seen: &CodeSnapshot, span: &CodeSpan) -> bool {
    let is_same = |source: &String| match seen.edition {
        0 => *source == span.own_text() || span.document.was_decoded_as(source, span.lines),
        _ => *source == span.text() && !source.contains(char::REPLACEMENT_CHARACTER),
    };
    !span.document.is_config() && seen.source.as_ref().is_some_and(is_same)
}

/// Why a file cannot be compared, as the rest of a sentence.
fn obstacle(document: &Document, seen: &CodeSnapshot) -> Option<String> {
    let quotes_markers = seen.source.as_ref().is_some_and(|it| it.contains("\n>>>>>>>"));
    if document.conflicts() > seen.conflicts && !(seen.edition == 0 && quotes_markers) {
        return Some(" has merge conflict markers".to_owned());
    }
    let was_pointer = seen.source.as_ref().is_some_and(|it| it.starts_with("version https:"));
    if document.is_lfs_pointer() && !was_pointer {
        return Some(" is not checked out from Git LFS".to_owned());
    }
    document.obstacle().map(|obstacle| format!(": {obstacle}"))
}

/// What stands in its file for the code of `seen`, and whether that is unchanged.
fn compare(
    kind: AnchorKind,
    seen: &CodeSnapshot,
    document: &Arc<Document>,
) -> (Option<CodeSpan>, bool) {
    let is_broken = document.has_errors() || seen.had_errors || document.record().is_none();
    match kind {
        AnchorKind::Lines => match lines::intact(document, seen) {
            Some(span) if span.context == seen.context => (Some(span), true),
            found => {
                let span = found.or_else(|| lines::edited(document, seen));
                // Lines keep their text when they are commented out, so for them it is not enough.
                let is_intact = span.as_ref().is_some_and(|span| {
                    lines::has_same_values(seen, span)
                        || (lines::has_become_last_item(seen, span) && has_same_text(seen, span))
                        || (seen.edition == 0
                            && span.own_text().contains(char::REPLACEMENT_CHARACTER)
                            && has_same_text(seen, span))
                        || (is_broken
                            && span.run.is_some_and(|it| it.of_tokens)
                            && unparsed::are_intact_lines(seen, span))
                });
                (span, is_intact)
            }
        },
        AnchorKind::Symbol => match CodeSpan::of_namesake(document, seen) {
            (Some(span), is_intact) if is_intact || has_same_text(seen, &span) => {
                (Some(span), true)
            }
            (span, _) => {
                let by_text =
                    is_broken.then(|| unparsed::intact_symbol(document, seen, span.as_ref()));
                by_text.flatten().map_or((span, false), |span| (Some(span), true))
            }
        },
        _ => {
            let span = CodeSpan::of_file(document);
            let is_intact = span.is_as(seen) || has_same_text(seen, &span);
            (Some(span), is_intact)
        }
    }
}

fn place(kind: AnchorKind, path: &str, key: &str, lines: (u32, u32)) -> Place {
    Place {
        path: path.to_owned(),
        key: if kind == AnchorKind::Symbol { key.to_owned() } else { String::new() },
        lines: matches!(kind, AnchorKind::Symbol | AnchorKind::Lines).then_some(lines),
    }
}
