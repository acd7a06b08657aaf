//! The parts of a file or class that a note speaks of.

use std::cmp::Reverse;
use std::sync::Arc;

use moorline_statement::words::is_letter;
use moorline_statement::{Line, TermKind, TermSet, Terms};
use moorline_store::notes::AnchorKind;
use moorline_syntax::{Language, Symbol, SymbolKind};

use super::file_roles::is_aside;
use super::search::{Part, Search};
use crate::Result;
use crate::judge::CodeSpan;
use crate::tree_view::Document;

/// How many parts one file may add.
const MOST_PARTS: usize = 4;
/// A longer key is a section, and a longer class too much to be one subject.
const KEY_LINES: u32 = 12;
const BLOCK_LINES: u32 = 40;
const CLASS_LINES: u32 = 300;
pub(super) const SCRIPT_LINES: usize = 30;

/// Lines that belong together, and the terms that they hold.
pub(super) struct Group {
    pub(super) lines: (u32, u32),
    pub(super) terms: TermSet,
    /// Those that are a whole key or value there, and not a part of a longer one.
    whole: TermSet,
    /// Those that are a whole string there.
    quoted: TermSet,
}

pub(super) fn is_class(symbol: &Symbol) -> bool {
    matches!(symbol.kind, SymbolKind::Class | SymbolKind::Interface)
}

fn is_variable(span: &CodeSpan) -> bool {
    span.document
        .symbol_by_key(&span.key)
        .is_some_and(|it| it.kind == SymbolKind::Variable && span.run.is_none())
}

/// The function, declaration or short key that a line is in.
fn symbol_at(document: &Document, line: u32) -> Option<&Symbol> {
    let around =
        document.declared().iter().filter(|it| (it.line_start..=it.line_end).contains(&line));
    let height = |it: &Symbol| it.line_end - it.line_start;
    let symbol = around.min_by_key(|it| (height(it), it.qualname.len()))?;
    let is_section = is_class(symbol) || (document.is_config() && !is_recipe(document));
    (!is_section || height(symbol) < KEY_LINES).then_some(symbol)
}

pub(super) fn is_recipe(document: &Document) -> bool {
    matches!(Language::of_path(&document.path), Some(Language::Make | Language::Just))
}

pub(super) fn is_in_test(document: &Document, line: u32) -> bool {
    let is_test = |it: &Symbol| it.is_test || it.qualname.starts_with("tests.");
    document
        .declared()
        .iter()
        .any(|it| is_test(it) && (it.line_start..=it.line_end).contains(&line))
}

/// What a note about this line is tied to: its symbol, or else the line with its block.
pub(super) fn part_at(
    document: &Arc<Document>,
    line: u32,
    terms: &Terms,
) -> Option<(AnchorKind, CodeSpan)> {
    if let Some(symbol) = symbol_at(document, line) {
        // Of several keys on one line, the smallest that holds all that the line does.
        let text = document.text().unwrap_or_default();
        let held =
            |it: &Symbol| (terms.held_by(it.source(text)) | terms.held_by(&it.qualname)).len();
        let beside = document
            .declared()
            .iter()
            .filter(|it| document.is_config() && (it.line_start, it.line_end) == (line, line));
        let symbol =
            beside.take(256).max_by_key(|it| (held(it), Reverse(it.bytes.len()))).unwrap_or(symbol);
        return Some((AnchorKind::Symbol, CodeSpan::of_symbol(document, symbol)));
    }
    let lines = block(document, line);
    Some((
        AnchorKind::Lines,
        CodeSpan::of_lines(document, lines).filter(|_| line <= document.line_count())?,
    ))
}

impl Search<'_> {
    pub(super) fn add_at(&mut self, document: &Arc<Document>, line: u32) {
        if let Some((kind, span)) = part_at(document, line, &self.statement.terms) {
            self.add(kind, span);
        }
    }

    /// Replaces each named file, and each class that is only the way to its members, by its parts.
    pub(super) fn narrow_containers(&mut self) -> Result<()> {
        let is_container = |part: &Part| {
            part.span.document.symbol_by_key(&part.span.key).is_some_and(is_class)
                && part.kind == AnchorKind::Symbol
        };
        let classes: Vec<CodeSpan> =
            self.parts.iter().filter(|it| is_container(it)).map(|it| it.span.clone()).collect();
        for class in classes {
            self.view.deadline.check()?;
            let is_itself = |it: &Part| {
                it.span.document.path == class.document.path && it.span.key == class.key
            };
            let is_member = |it: &Part| {
                it.span.document.path == class.document.path
                    && !is_itself(it)
                    && (class.lines.0..=class.lines.1).contains(&it.span.lines.0)
            };
            let methods = self.parts.iter().filter(|it| is_member(it) && !is_variable(&it.span));
            let in_methods: Option<TermSet> = methods.map(|it| it.terms).reduce(|a, b| a | b);
            let own = self.statement.terms.held_by(&class.qualname);
            let in_class: TermSet =
                self.parts.iter().filter(|it| is_itself(it)).map(|it| it.terms).collect();
            let says_more = in_methods.is_none_or(|it| self.evidence(in_class - it - own) >= 3.0)
                || self.statement.denies_more();
            if says_more && class.lines.1 - class.lines.0 < CLASS_LINES {
                let is_named = |it: &Part| {
                    !is_variable(&it.span) || it.span.qualname.ends_with(char::is_uppercase)
                };
                self.parts.retain(|it| !is_member(it) || is_named(it));
                continue;
            }
            self.parts.retain(|it| !is_itself(it));
            self.add_parts(&class.document, class.lines, own, says_more);
            if in_methods.is_none() && self.statement.denies_more() {
                self.large_classes.push(Arc::clone(&class.document));
            }
            if !self.parts.iter().any(is_member) {
                self.add(AnchorKind::Symbol, class.clone());
            }
        }
        for document in self.known_files() {
            self.view.deadline.check()?;
            let is_shell = document.text().is_some_and(|it| it.starts_with("#!"));
            let is_script = (is_shell || document.declared().is_empty())
                && (1..=SCRIPT_LINES).contains(&self.lines_of(&document).len());
            if self.is_named(&document.path) && is_script && !self.has_part_in(&document.path) {
                self.add_script(&document);
            } else if self.is_named(&document.path) {
                let by_words = !self.has_part_in(&document.path) || document.is_config();
                self.add_parts(&document, (1, u32::MAX), TermSet::default(), by_words);
            }
        }
        Ok(())
    }

    /// A short file without symbols is one part, if the note says anything of its text.
    pub(super) fn add_script(&mut self, document: &Arc<Document>) {
        let held: TermSet = self.lines_of(document).iter().map(|it| it.terms).collect();
        let whole = CodeSpan::of_lines(document, (1, document.line_count()));
        if let Some(whole) = whole.filter(|_| !(held - self.path_terms(&document.path)).is_empty())
        {
            self.add(AnchorKind::Lines, whole);
        }
    }

    /// Adds the groups of lines that hold the names and values not found yet and, `by_words`, those
    /// that hold most of the note's other words.
    pub(super) fn add_parts(
        &mut self,
        document: &Arc<Document>,
        within: (u32, u32),
        ignored: TermSet,
        by_words: bool,
    ) {
        let terms = &self.statement.terms;
        let groups = groups(document, &self.lines_of(document), &self.statement.terms, within);
        let hard = terms
            .select(|it| it.kind != TermKind::Word && !it.is_commonplace() && !it.is_english());
        // A word that is all over the file points nowhere.
        let rarity =
            |at: usize| 1.0 / (groups.iter().filter(|it| it.terms.has(at)).count() as f32).sqrt();
        let rarities: Vec<f32> = terms.select(|_| true).places().map(rarity).collect();
        for round in 0..MOST_PARTS {
            let open = terms.select(|_| true) - self.covered() - ignored;
            let weigh = |set: TermSet| {
                set.places().map(|at| rarities[at] * self.evidence(TermSet::of(at))).sum::<f32>()
            };
            let least =
                match (round == 0 && !self.has_part_in(&document.path), document.is_config()) {
                    (true, true) => 0.9,
                    (true, false) => 1.2,
                    (false, _) => 1.9,
                };
            let is_setting = |it: &Group| {
                (document.is_config() || (round == 0 && document.declared().is_empty()))
                    && weigh(it.whole & open) >= 0.9
            };
            let qualifies = |it: &&Group| {
                !(it.terms & open & hard).is_empty()
                    || (by_words && weigh(it.quoted & open) >= 0.7)
                    || (by_words && (weigh(it.terms & open) >= least || is_setting(it)))
            };
            let score = |it: &Group| {
                weigh(it.terms & open)
                    + 0.5 * weigh((it.terms - open - ignored) | (it.whole & open))
            };
            let best =
                groups.iter().rev().filter(qualifies).max_by(|a, b| score(a).total_cmp(&score(b)));
            let Some(best) = best else { break };
            self.add_at(document, best.lines.0);
        }
    }
}

pub(super) fn groups(
    document: &Document,
    lines: &[Line],
    terms: &Terms,
    within: (u32, u32),
) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let skips_tests = !is_aside(&document.path);
    for line in lines.iter().filter(|it| (within.0..=within.1).contains(&it.number)) {
        let is_import = ["import ", "from ", "use ", "using ", "require ", "#include", "package "]
            .iter()
            .any(|it| line.text.starts_with(it));
        if line.terms.is_empty()
            || (is_import && !document.is_config())
            || (skips_tests && is_in_test(document, line.number))
        {
            continue;
        }
        let around = symbol_at(document, line.number).map(|it| (it.line_start, it.line_end));
        let is_whole = |at: &usize| {
            let mut tokens = line.text.split(|it| !is_letter(it) && it != '-');
            tokens.any(|it| it.eq_ignore_ascii_case(&terms.get(*at).text))
        };
        let whole = line.terms.places().filter(is_whole).map(TermSet::of).collect();
        let quoted = terms.quoted_in(&line.text) & line.terms;
        let last = around.map_or(line.number, |it| it.1);
        match groups
            .last_mut()
            .filter(|it| around.is_some_and(|around| around.0 <= it.lines.0) && it.lines.1 == last)
        {
            Some(group) => {
                (group.terms, group.whole) = (group.terms | line.terms, group.whole | whole);
                group.quoted |= quoted;
            }
            None => {
                groups.push(Group { lines: (line.number, last), terms: line.terms, whole, quoted });
            }
        }
    }
    groups
}

/// A line with the few below it that are indented more.
fn block(document: &Document, first: u32) -> (u32, u32) {
    let most = if Language::of_path(&document.path) == Some(Language::Yaml) {
        KEY_LINES
    } else {
        BLOCK_LINES
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = document.excerpt((first, first.saturating_add(most + 1))).lines();
    let own = lines.next().map_or(0, indent);
    let below = lines.zip(1..).filter(|it| !it.0.trim().is_empty());
    let below = below.take_while(|it| indent(it.0) > own).last().map_or(0, |it| it.1);
    (first, if below > most { first } else { first + below })
}
