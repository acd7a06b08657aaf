//! What a note says of the files that build and run a project, without naming them.

use std::sync::Arc;

use moorline_statement::words::subwords;
use moorline_statement::{Cue, Denial, Line, TermKind, TermSet};
use moorline_tree::{File, file_name};

use super::file_roles::{depth, is_aside, is_tooling};
use super::parts::{SCRIPT_LINES, is_in_test};
use super::search::Search;
use crate::Result;
use crate::tree_view::Document;

/// How many files are read for one question, nearest to the root first.
pub(super) const FILES_READ: usize = 64;
/// A larger one is data.
const MOST_BYTES: u64 = 64 << 10;
/// Words for a language, and how the line of a manifest begins that sets its least version.
const LEAST_VERSIONS: [(&str, &str); 7] = [
    ("python", "requires-python"),
    ("python", "python_requires"),
    ("python", "python ="),
    ("rust msrv", "rust-version"),
    ("node", "\"node\":"),
    ("php", "\"php\":"),
    ("go golang", "go "),
];

impl Search<'_> {
    /// The likeliest of some files, first to last.
    pub(super) fn likeliest<'f>(
        &self,
        files: impl IntoIterator<Item = &'f Arc<File>>,
        most: usize,
    ) -> Result<Vec<Arc<Document>>> {
        self.view.deadline.check()?;
        let files = files.into_iter().filter(|it| it.size() <= MOST_BYTES);
        let score = |path: &str| {
            self.place_score(path) - 0.5 * depth(path.trim_start_matches(".github/")) as f32
        };
        let mut paths: Vec<_> = files.map(|it| (score(it.path()), it.path())).collect();
        paths.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(paths.iter().take(most).filter_map(|it| self.view.document(it.1)).collect())
    }

    /// A version or limit that the note states, where a setting has it next to one of the note's words.
    pub(super) fn find_settings(&mut self) -> Result<()> {
        let terms = &self.statement.terms;
        let values = terms.select(|it| {
            it.kind == TermKind::Value && !it.is_commonplace() && it.denial == Denial::None
        });
        self.find_least_version(values)?;
        if (values - self.covered()).is_empty() {
            return Ok(());
        }
        let versioned = self.statement.mentions.iter().filter(|it| it.cue == Cue::Version);
        let versioned: TermSet = versioned.map(|it| terms.held_by(&it.text)).collect();
        let mut files = self.known_files();
        let has_code = self.parts.iter().any(|it| !is_tooling(&it.span.document.path));
        files.extend(self.likeliest(&self.view.inventory()?.tooling, FILES_READ)?);
        for value in values.places().take(8) {
            if self.covered().has(value) {
                continue;
            }
            let term = terms.get(value);
            let digits = term.digits();
            let holding = files.iter().filter(|it| {
                self.has_part_in(&it.path) || it.text().is_some_and(|text| text.contains(&digits))
            });
            let best = self.best_line(holding, |document, line| {
                let (own, path) = (
                    line.terms.has(value).then_some(line.terms - values)?,
                    self.path_terms(&document.path),
                );
                let key = document.declared().iter().rfind(|it| {
                    document.is_config() && (it.line_start..=it.line_end).contains(&line.number)
                });
                let around = key.map(|it| terms.held_by(&it.qualname)).unwrap_or_default();
                let evidence = self.evidence(own)
                    + 0.6 * self.evidence((around | path | line.comment_terms) - own);
                let is_cued = !((own | around | path) & versioned).is_empty();
                let needed = if term.is_dotted() {
                    0.5
                } else if self.has_part_in(&document.path)
                    || (is_cued && !has_code)
                    || (self.parts.is_empty() && digits.len() > 1)
                {
                    1.0
                } else {
                    2.0
                };
                (evidence >= needed
                    && !is_in_test(document, line.number)
                    && !line.text.starts_with("<?xml"))
                .then_some(2.0 * (evidence + f32::from(is_cued)))
            });
            if let Some((document, line)) = best {
                self.add_at(&document, line);
            }
        }
        Ok(())
    }

    /// Many files repeat the oldest version of its language that a project supports. One key decides it.
    fn find_least_version(&mut self, values: TermSet) -> Result<()> {
        let is_said = |words: &str| !self.statement.terms.held_by(words).is_empty();
        let keys: Vec<&str> =
            LEAST_VERSIONS.iter().filter(|it| is_said(it.0)).map(|it| it.1).collect();
        if keys.is_empty() || values.is_empty() {
            return Ok(());
        }
        let inventory = self.view.inventory()?;
        let manifests = inventory.manifests.iter().filter(|it| !is_aside(it.path()));
        let files = self.likeliest(manifests, FILES_READ / 8)?;
        let best = self.best_line(files.iter(), |_, line| {
            let is_key = keys.iter().any(|it| line.text.trim_start().starts_with(it));
            (is_key && !(line.terms & values).is_empty()).then_some(0.0)
        });
        if let Some((document, line)) = best {
            self.add_at(&document, line);
        }
        Ok(())
    }

    /// "The pre-commit hook fails on untracked files": a file that is described, and not named.
    pub(super) fn find_topic(&mut self) -> Result<()> {
        let terms = &self.statement.terms;
        let is_workflow =
            |path: &str| path.starts_with(".github/workflows/") || path.contains("-ci.");
        let of_ci =
            terms.held_by("ci workflow pipeline") & terms.select(|it| it.denial == Denial::None);
        let speaks_of_ci = !of_ci.is_empty();
        let has_code = self.parts.iter().any(|it| !is_tooling(&it.span.document.path));
        if (has_code && !speaks_of_ci) || self.paths.iter().any(|it| !it.path.ends_with('/')) {
            return Ok(());
        }
        let described = |path: &str| {
            self.path_terms(path) | if is_workflow(path) { of_ci } else { TermSet::default() }
        };
        let is_described = |path: &str| {
            let stem =
                file_name(path).trim_start_matches('.').split('.').next().unwrap_or_default();
            let is_stated = |word: &str| !terms.held_by(word).is_empty();
            if is_workflow(path) {
                speaks_of_ci
            } else {
                !has_code && depth(path) <= 2 && subwords(stem).all(is_stated)
            }
        };
        let inventory = self.view.inventory()?;
        let files = self
            .likeliest(inventory.tooling.iter().filter(|it| is_described(it.path())), FILES_READ)?;
        let scored = files.iter().filter_map(|document| {
            let path = described(&document.path);
            let inside =
                self.lines_of(document).iter().map(|it| it.terms).collect::<TermSet>() - path;
            let (path, inside) = (path.len() as f32, self.evidence(inside));
            (path + inside.min(3.0) >= 4.0 || (path >= 2.0 && inside >= 1.0)).then_some((
                2.0 * path + inside,
                document,
                described(&document.path),
            ))
        });
        if let Some((_, document, path)) = scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)) {
            if document.declared().is_empty() && self.lines_of(document).len() <= SCRIPT_LINES {
                self.add_script(document);
            } else {
                self.add_parts(document, (1, u32::MAX), path, true);
            }
        }
        Ok(())
    }

    /// The line that scores highest, with its file's place. Earlier files win a tie.
    pub(super) fn best_line<'d>(
        &self,
        files: impl Iterator<Item = &'d Arc<Document>>,
        score: impl Fn(&Document, &Line) -> Option<f32>,
    ) -> Option<(Arc<Document>, u32)> {
        let mut best: Option<(f32, &Arc<Document>, u32)> = None;
        for document in files {
            let place = self.place_score(&document.path);
            for line in self.lines_of(document).iter().filter(|it| !it.terms.is_empty()) {
                let score = score(document, line).map(|it| it + 0.5 * place);
                if let Some(score) = score.filter(|it| best.is_none_or(|best| *it > best.0)) {
                    best = Some((score, document, line.number));
                }
            }
        }
        best.map(|it| (Arc::clone(it.1), it.2))
    }
}
