//! Where the lines that left some code may have gone, so that a refactoring is not taken for a loss.

use std::sync::Arc;

use moorline_statement::words::{fold, occurrences};
use moorline_statement::{Statement, Term, TermSet};
use moorline_store::notes::{Anchor, CodeSnapshot, NoteText};
use moorline_tree::file_name;

use crate::judge::CodeSpan;
use crate::mentions::{declarations, statement_of};
use crate::tree_view::{Document, TreeView, own_name, words};
use crate::{Result, Verdict};

/// How much of the code that changed code has come to rely on is read.
const MOST_HELPER_BYTES: usize = 64 << 10;
/// How many calls deep that goes.
const HELPER_DEPTH: usize = 2;
/// How many functions of other files are looked for, and how many namesakes are too many.
const MOST_FOREIGN: usize = 6;
const MOST_NAMESAKES: usize = 2;

impl TreeView {
    /// Anchors on the constants and helpers to which the note's names and values have gone. Without
    /// them, a confirmation would leave nothing to check those against.
    pub fn moor_extracted(&self, text: &NoteText, verdicts: &[Verdict]) -> Result<Vec<Anchor>> {
        let terms = statement_of(&text.title, &text.content).terms;
        let held = |it: &Anchor| terms.held_by(it.latest().source.as_deref().unwrap_or_default());
        let changed: Vec<(TermSet, &str)> = (text.anchors.iter().zip(verdicts))
            .filter_map(|(anchor, verdict)| {
                let today = verdict.today.as_deref()?;
                let lost = (held(anchor) - terms.held_by(today)) & terms.select(Term::is_stated);
                (!lost.is_empty()).then_some((lost, today))
            })
            .collect();
        if changed.is_empty() {
            return Ok(Vec::new());
        }
        let mut found = self.moor_mentions(text)?.anchors;
        found.retain(|new| {
            let name = own_name(&new.latest().qualname);
            changed.iter().any(|(lost, today)| {
                !(*lost & held(new)).is_empty()
                    && !name.is_empty()
                    && occurrences(today, name).next().is_some()
            })
        });
        Ok(found)
    }

    pub(super) fn rest_of_file(&self, document: &Arc<Document>, own: Option<(u32, u32)>) -> String {
        let (first, last) = own.unwrap_or((1, 0));
        let text = |lines| self.shown_text(&CodeSpan { lines, ..CodeSpan::of_file(document) });
        let parts = [(1, first.saturating_sub(1)), (last + 1, document.line_count())];
        let parts = parts
            .into_iter()
            .filter(|it| it.0 <= it.1 && document.excerpt(*it).len() <= 4 * MOST_HELPER_BYTES);
        parts.filter_map(text).collect::<Vec<_>>().join("\n")
    }

    /// The functions and constants of its file that the code uses only now.
    pub(super) fn new_helpers(
        &self,
        document: &Arc<Document>,
        before: &str,
        after: &str,
    ) -> String {
        let spells = |text: &str, name: &str| occurrences(text, name).next().is_some();
        let mut unused: Vec<_> = document
            .declared()
            .iter()
            .filter(|it| !it.name.is_empty() && !spells(before, &it.name))
            .collect();
        let (mut helpers, mut users) = (String::new(), after.to_owned());
        for _ in 0..HELPER_DEPTH {
            let used = unused.extract_if(.., |it| spells(&users, &it.name));
            let used = used.filter(|it| it.bytes.len() <= MOST_HELPER_BYTES / 4).take(32);
            let texts = used.filter_map(|it| self.shown_text(&CodeSpan::of_symbol(document, it)));
            users = texts.filter(|it| !after.contains(it)).map(|it| it + "\n").collect();
            helpers.push_str(&users[..users.floor_char_boundary(MOST_HELPER_BYTES / HELPER_DEPTH)]);
        }
        helpers
    }

    /// The functions and constants of other files that the code uses only now, found without parsing.
    pub(super) fn foreign_helpers(&self, path: &str, before: &str, after: &str) -> Option<String> {
        let is_new = |word: &&str| {
            word.len() > 5
                && occurrences(before, word).next().is_none()
                && (after.contains(&format!("{word}(")) || !word.contains(char::is_lowercase))
        };
        let mut names: Vec<&str> =
            words::split(after).filter(is_new).take(8 * MOST_FOREIGN).collect();
        names.sort_unstable();
        names.dedup();
        names.first()?;
        let inventory = self.inventory().ok()?;
        let files =
            self.vocabularies(inventory.own.iter().filter(|it| &**it.path() != path)).ok()?;
        let mut helpers = String::new();
        for name in names.into_iter().take(MOST_FOREIGN) {
            let declaring: Vec<_> =
                files.iter().filter(|it| it.declares(words::hash(name))).collect();
            for file in declaring.iter().filter(|_| declaring.len() <= MOST_NAMESAKES) {
                let text = self
                    .document(&file.path)
                    .and_then(|it| self.shown_text(&CodeSpan::of_file(&it)))
                    .unwrap_or_default();
                helpers.extend(
                    declarations(&text, name).take(MOST_NAMESAKES).flat_map(|it| ["\n", it]),
                );
            }
        }
        Some(helpers).filter(|it| !it.is_empty())
    }

    /// Code that the note does not name was only where its terms stood. This is the new code to which
    /// they would lead today.
    pub(super) fn successors(
        &self,
        statement: &Statement,
        seen: &CodeSnapshot,
        verdicts: &[Verdict],
    ) -> Option<String> {
        if names_file(statement, seen) {
            return None;
        }
        let is_anchored = |span: &CodeSpan| {
            verdicts.iter().filter_map(|it| it.place.as_ref()).any(|place| {
                let overlaps = |it: (u32, u32)| it.0 <= span.lines.1 && span.lines.0 <= it.1;
                place.path == *span.document.path && place.lines.is_some_and(overlaps)
            })
        };
        let today = self.spoken_of(statement).ok()?;
        let texts = today.iter().filter(|it| !is_anchored(it)).filter_map(|it| self.shown_text(it));
        Some(texts.map(|it| it + "\n").collect::<String>()).filter(|it| !it.is_empty())
    }

    /// The text of what the note means today by the name of code that is gone, as when a setting has
    /// left `setup.cfg` for `pyproject.toml`. A note that gives the old file is wrong all the same.
    pub(super) fn namesake(&self, statement: &Statement, seen: &CodeSnapshot) -> Option<String> {
        let last = |qualname: &str| fold(own_name(qualname).rsplit(':').next().unwrap_or_default());
        let names_file = names_file(statement, seen);
        let has_left = |it: &CodeSpan| {
            *it.document.path == seen.path || (!names_file && self.document(&seen.path).is_none())
        };
        let today = self.spoken_of(statement).ok()?;
        let same = today.iter().find(|it| {
            !it.qualname.is_empty() && last(&it.qualname) == last(&seen.qualname) && has_left(it)
        })?;
        self.shown_text(same)
    }
}

pub(super) fn names_file(statement: &Statement, seen: &CodeSnapshot) -> bool {
    statement.mentions.iter().any(|it| it.text.contains(file_name(&seen.path)))
}
