//! Source that a note describes and does not name. Many of its words must agree, since any two may by chance.

use std::sync::Arc;

use moorline_statement::words::subwords;
use moorline_statement::{Denial, Line, TermKind, TermSet};
use moorline_syntax::{Language, Symbol};
use moorline_tree::file_name;

use super::file_roles::{is_aside, is_tooling, is_types};
use super::parts::{groups, is_in_test};
use super::search::Search;
use crate::Result;
use crate::tree_view::{Document, words};

const FILES_READ: usize = 6;
const FILES_PARSED: usize = 2;
/// How many of the note's words one function must hold, beside those of its file's name.
const LEAST_WORDS: usize = 4;

impl Search<'_> {
    /// "Keep-alive times out after 72 seconds": a line with the value and the words for it.
    pub(super) fn find_values(&mut self) -> Result<()> {
        let terms = &self.statement.terms;
        let values = terms.of_kind(TermKind::Value);
        // "Never under 50" states 50.
        let stated = values
            & terms.select(|it| {
                it.denial != Denial::Direct && !it.is_commonplace() && !it.is_dotted()
            });
        for value in stated.places().take(4) {
            let digits = terms.get(value).digits();
            if self.covered().has(value) || digits.len() < 2 {
                continue;
            }
            let spellings: Vec<u32> =
                terms.get(value).spellings().iter().map(|it| words::hash(it)).collect();
            self.add_best_site(&spellings, |line| {
                line.terms.has(value).then_some(line.terms - values)
            })?;
        }
        Ok(())
    }

    /// `The session salt is "cookie-session"`: a line with that very string, and a word for it.
    pub(super) fn find_strings(&mut self) -> Result<()> {
        let terms = &self.statement.terms;
        for name in terms
            .select(|it| it.kind == TermKind::Name && it.denial == Denial::None)
            .places()
            .take(4)
        {
            if !self.parts.is_empty() || !self.paths.is_empty() {
                break;
            }
            let word = words::hash(&terms.get(name).text);
            self.add_best_site(&[word], |line| {
                let is_quoted = terms.quoted_in(&line.text).has(name);
                let others = line.terms - terms.held_by(&terms.get(name).text);
                (is_quoted && !others.is_empty()).then_some(line.terms)
            })?;
        }
        Ok(())
    }

    /// Moors to the best line in the source files that hold one of some words. `own_terms` gives
    /// what a line itself bears out, or `None` if it cannot be the site.
    fn add_best_site(
        &mut self,
        words: &[u32],
        own_terms: impl Fn(&Line) -> Option<TermSet>,
    ) -> Result<()> {
        let files = self
            .ranked_files(|file| words.iter().any(|it| file.has(*it)) && is_source(&file.path))?;
        let files = files.iter().take(FILES_READ).filter_map(|it| self.view.document(&it.1));
        let best = self.best_line(files.collect::<Vec<_>>().iter(), |document, line| {
            self.score_of_site(document, line, own_terms(line)?)
        });
        if let Some((document, line)) = best {
            self.add_at(&document, line);
        }
        Ok(())
    }

    /// How well a line with some terms of its `own`, and what stands around it, bear out the note.
    fn score_of_site(&self, document: &Document, line: &Line, own: TermSet) -> Option<f32> {
        if is_in_test(document, line.number) {
            return None;
        }
        let is_around = |it: &&Symbol| (it.line_start..=it.line_end).contains(&line.number);
        let symbol = document.declared().iter().rfind(is_around);
        let around = self.statement.terms.held_by(symbol.map_or("", |it| &it.qualname))
            | self.path_terms(&document.path)
            | line.comment_terms;
        let evidence = self.evidence(own) + 0.6 * self.evidence(around - own);
        (evidence > 1.5).then(|| if line.is_message() { evidence } else { 2.0 * evidence })
    }

    /// "The listener retries a failed accept": a function of the file that is called so.
    pub(super) fn find_described(&mut self) -> Result<()> {
        if !self.parts.is_empty() || self.paths.iter().any(|it| !it.path.ends_with('/')) {
            return Ok(());
        }
        let terms = &self.statement.terms;
        let is_described = |path: &str| {
            let stem = file_name(path).split('.').next().unwrap_or_default();
            !stem.is_empty() && subwords(stem).all(|word| !terms.held_by(word).is_empty())
        };
        let inventory = self.view.inventory()?;
        let files =
            inventory.own.iter().filter(|it| is_described(it.path()) && is_source(it.path()));
        let held = |it: &Document| {
            terms.held_by(it.text().unwrap_or_default()) - self.path_terms(&it.path)
        };
        let mut files: Vec<(usize, Arc<Document>)> = self
            .likeliest(files, FILES_READ)?
            .into_iter()
            .map(|it| (held(&it).len(), it))
            .collect();
        files.retain(|it| it.0 >= LEAST_WORDS);
        files.sort_by_key(|it| std::cmp::Reverse(it.0));
        let scored = files.iter().take(FILES_PARSED).filter_map(|(_, document)| {
            let groups = groups(document, &self.lines_of(document), terms, (1, u32::MAX));
            let own = |it: TermSet| (it - self.path_terms(&document.path)).len();
            let best = groups.iter().rev().max_by_key(|it| own(it.terms))?;
            Some((own(best.terms), document, best.lines.0))
        });
        let best = scored.rev().max_by_key(|it| it.0).filter(|it| it.0 >= LEAST_WORDS);
        if let Some((_, document, line)) = best {
            self.add_at(document, line);
            if !terms.select(|it| it.denial == Denial::Direct).is_empty() {
                self.add_path(document.path.to_string());
            }
        }
        Ok(())
    }
}

fn is_source(path: &str) -> bool {
    Language::of_path(path).is_some() && !is_tooling(path) && !is_aside(path) && !is_types(path)
}
