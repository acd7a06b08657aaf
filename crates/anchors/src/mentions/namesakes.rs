//! Choosing among the declarations of one name by the rest of the note.

use std::sync::Arc;

use moorline_statement::words::{fold, occurrences, subwords};
use moorline_statement::{Cue, Mention, Shape, TermSet, declared_names};
use moorline_syntax::{Language, PROTOTYPE, SymbolKind};

use super::file_roles::is_aside;
use super::parts::is_in_test;
use super::search::{LEAD, Search};
use crate::Result;
use crate::judge::CodeSpan;
use crate::moor::named_in;
use crate::tree_view::{Document, Vocabulary, own_name};

/// How many files are read for one name.
pub(super) const FILES_READ: usize = 12;
/// How many lines of a declaration are read to rank it.
const LINES_READ: usize = 80;

/// A file that seems to declare a name.
pub(super) struct Candidate {
    pub(super) document: Arc<Document>,
    pub(super) score: f32,
}

impl Search<'_> {
    /// The outlined languages declare in too many ways for a line to show it, so the likeliest files
    /// that hold the name are parsed.
    pub(super) fn defined_in_outlines(
        &self,
        mention: &Mention,
        name: &str,
    ) -> Result<Vec<(f32, Vec<CodeSpan>)>> {
        let may_define = |file: &Vocabulary| {
            Language::of_path(&file.path).is_some_and(Language::is_outlined)
                && file.has_name(own_name(name))
        };
        let mut found: Vec<(f32, Vec<CodeSpan>)> = Vec::new();
        for (score, path) in self.ranked_files(may_define)?.into_iter().take(FILES_READ) {
            if found.first().is_some_and(|best| best.0 - score >= LEAD) {
                break;
            }
            self.view.deadline.check()?;
            let spans = self.view.document(&path).map(|it| self.best_in(&it, mention, name));
            found.extend(spans.map(|spans| (score, spans)).filter(is_defined));
        }
        Ok(found)
    }

    /// Scores a file by the lines that follow what looks like the declaration, without parsing it.
    pub(super) fn candidate(&self, path: &str, score: f32, name: &str) -> Option<Candidate> {
        let document = self.view.document(path)?;
        Language::of(path, document.text()?)?;
        let (text, last) = (document.text()?, own_name(name));
        let blocks: Vec<&str> = if document.is_config() {
            lines_with(text, last).take(8).map(block).collect()
        } else {
            declarations(text, last).take(8).collect()
        };
        let own = self.statement.terms.held_by(last);
        let evidence = |block: &str| self.evidence(self.statement.terms.held_by(block) - own);
        let best = blocks.into_iter().map(evidence).max_by(f32::total_cmp)?;
        let has_qualifier = name.rsplit('.').nth(1).is_some_and(|qualifier| {
            path.split(['/', '.']).any(|it| fold(it) == fold(qualifier))
                || text.lines().any(|line| {
                    line.contains(qualifier) && declared_names(line).any(|it| it == qualifier)
                })
        });
        let signs = [(has_qualifier, 6.0), (document.is_config() && !self.is_named(path), -1.5)];
        let score = score + best + signs.iter().filter(|it| it.0).map(|it| it.1).sum::<f32>();
        Some(Candidate { document, score })
    }

    /// The symbols of a file that fit a mention best.
    pub(super) fn best_in(
        &self,
        document: &Arc<Document>,
        mention: &Mention,
        name: &str,
    ) -> Vec<CodeSpan> {
        let mut spans = named_in(document, name);
        // Ruby's and Elixir's names may end in a mark, which a mention leaves to its sentence.
        if spans.is_empty() {
            spans.extend(
                ["?", "!"].iter().flat_map(|it| named_in(document, &format!("{name}{it}"))),
            );
        }
        // `app.run()` goes through a variable, and `json.dumps` may be no part of the project.
        let is_exact = !spans.is_empty();
        if !is_exact && !document.is_config() {
            spans = named_in(document, own_name(name));
        }
        let is_sure = is_distinctive(mention)
            && !mention.may_be_product()
            && (is_exact || subwords(own_name(name)).count() > 1);
        let own = self.statement.terms.held_by(name);
        let scored = spans.into_iter().filter_map(|span| {
            let owner = span.qualname.rsplit_once('.').map_or("", |it| it.0);
            let around =
                self.statement.terms.held_by(owner) - self.statement.terms.held_by(own_name(name));
            let inside = self.statement.terms.held_by(first_lines(&span)) - own;
            let symbol = document.symbol_by_key(&span.key)?;
            // A test beside the source often bears the name of what it tests.
            if !is_aside(&document.path)
                && is_in_test(document, span.lines.0)
                && !self.speaks_of_tests()
            {
                return None;
            }
            // The code that uses a field says more of it than its declaration does.
            let is_field = symbol.kind == SymbolKind::Variable && !owner.is_empty();
            if is_field
                && self.is_spelt_in_parts(&symbol.name)
                && (subwords(&symbol.name).count() < 2 || !self.has_part_in(&document.path))
                && !name.contains('.')
            {
                return None;
            }
            let is_plausible =
                is_sure || self.is_plausible(mention, &span, inside | around, is_exact);
            let is_function = symbol.kind != SymbolKind::Variable;
            let score =
                self.evidence(inside) + 2.0 * self.evidence(around) + f32::from(is_function);
            is_plausible.then_some((score, span))
        });
        let mut scored: Vec<_> = scored.collect();
        // A factory may return a function of its own name.
        let outer: Vec<_> = scored.iter().map(|it| it.1.lines).collect();
        scored.retain(|(_, span)| {
            !outer.iter().any(|it| it.0 < span.lines.0 && span.lines.1 <= it.1)
        });
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let Some((best, qualname)) = scored.first().map(|it| (it.0, it.1.qualname.clone())) else {
            return Vec::new();
        };
        let is_close = |it: &(f32, CodeSpan)| {
            best - it.0 < LEAD || (it.1.qualname == qualname && best - it.0 < 2.0 * LEAD)
        };
        scored.into_iter().filter(is_close).map(|it| it.1).collect()
    }

    pub(super) fn speaks_of_tests(&self) -> bool {
        !self.statement.terms.held_by("test").is_empty()
            || self.statement.mentions.iter().any(|it| it.text.starts_with("test"))
    }

    /// Whether a word that may be only English is meant as this symbol.
    fn is_plausible(
        &self,
        mention: &Mention,
        span: &CodeSpan,
        shared: TermSet,
        is_exact: bool,
    ) -> bool {
        let path = &*span.document.path;
        let is_known = self.is_named(path) || self.has_part_in(path);
        let evidence = self.evidence(
            shared | (self.path_terms(path) - self.statement.terms.held_by(&mention.text)),
        );
        let symbol = span.document.symbol_by_key(&span.key);
        let is_class =
            symbol.is_some_and(|it| matches!(it.kind, SymbolKind::Class | SymbolKind::Interface));
        let is_variable = symbol.is_some_and(|it| it.kind == SymbolKind::Variable);
        let is_field = is_variable && span.qualname.contains('.');
        let needed =
            match (mention.is_marked, mention.cue) {
                _ if is_aside(path) && !is_known => return false,
                _ if !is_exact => 2.0 + f32::from(is_field),
                (true, _) if (span.document.is_config() || is_field) && !is_known => 1.0,
                (true, _) => 0.0,
                (false, _) if mention.may_be_constant() => {
                    if is_field || span.document.is_config() { 1.0 } else { 0.0 }
                }
                (false, _) if span.document.is_config() && !is_known => return false,
                (false, _) if mention.shape == Shape::Name => f32::from(is_variable),
                (false, _) if is_field => 3.0,
                (false, Cue::Code) => f32::from(!is_class),
                (false, _) if is_class => 2.0,
                (false, _) => 3.0,
            };
        evidence >= needed
    }
}

/// Whether its spelling alone shows it to be a name.
pub(super) fn is_distinctive(mention: &Mention) -> bool {
    mention.shape == Shape::Name || (mention.shape == Shape::Hyphenated && mention.is_marked)
}

/// Whether they are one declaration, written once for each platform or build.
pub(super) fn are_variants(found: &[(f32, Vec<CodeSpan>)], is_qualified: bool) -> bool {
    const PLATFORMS: &str = "common main non jvm js wasm native android ios apple darwin macos linux \
                             unix posix win windows";
    let place = |span: &CodeSpan| {
        let path = &*span.document.path;
        // A package declares a name once, whatever its files are called.
        let is_packaged =
            is_qualified && Language::of_path(path).is_some_and(Language::is_packaged);
        let path = if is_packaged { path.rsplit_once('/').map_or("", |it| it.0) } else { path };
        let is_platform =
            |word: &&str| PLATFORMS.split(' ').any(|it| it.eq_ignore_ascii_case(word));
        (subwords(path).filter(|it| !is_platform(it)).collect::<String>(), span.qualname.clone())
    };
    let mut places = found.iter().flat_map(|it| &it.1).map(place);
    places.next().is_some_and(|first| places.all(|it| it == first))
}

/// Whether each but one hands its work on to a namesake, as an override or a facade does.
pub(super) fn are_one_chain(spans: &[&CodeSpan]) -> bool {
    let hands_on = |span: &CodeSpan| {
        let (text, name) = (first_lines(span), own_name(&span.qualname));
        let calls = occurrences(text, name).filter(|at| text[at + name.len()..].starts_with('('));
        calls.count() > 1 || occurrences(text, "super").next().is_some()
    };
    spans.iter().filter(|it| !hands_on(it)).count() <= 1
}

pub(super) fn is_defined((_, spans): &(f32, Vec<CodeSpan>)) -> bool {
    spans.iter().any(|it| !it.key.contains(PROTOTYPE))
}

pub(super) fn first_lines(span: &CodeSpan) -> &str {
    span.document.excerpt((span.lines.0, span.lines.1.min(span.lines.0 + 4 * LINES_READ as u32)))
}

/// What looks like each declaration of a name, with its body. Nothing is parsed.
pub(crate) fn declarations<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    let declares =
        move |rest: &&str| rest.lines().take(1).flat_map(declared_names).any(|it| it == name);
    lines_with(text, name).filter(declares).map(block)
}

/// The text from each line that holds a name.
fn lines_with<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    occurrences(text, name).map(|at| &text[text[..at].rfind('\n').map_or(0, |it| it + 1)..])
}

/// The first line of `text`, and those after it that are indented more.
pub fn block(text: &str) -> &str {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.split_inclusive('\n').take(LINES_READ);
    let head = lines.next().unwrap_or_default();
    let is_inside = |line: &&str| {
        line.trim().is_empty()
            || indent(line) > indent(head)
            || line.trim_start().starts_with([')', '{'])
    };
    &text[..text.floor_char_boundary(
        (head.len() + lines.take_while(is_inside).map(str::len).sum::<usize>()).min(8 << 10),
    )]
}
