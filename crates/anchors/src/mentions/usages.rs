//! Names that a project uses and does not declare: environment variables, flags, keys, others' APIs.

use std::sync::Arc;

use moorline_statement::words::{occurrences, subwords};
use moorline_statement::{Denial, Mention, Shape, TermKind, Terms, lines};
use moorline_syntax::ClaimScope;

use super::Obstacle;
use super::file_roles::{is_aside, is_tooling};
use super::search::{LEAD, Part, Search};
use crate::Result;
use crate::judge::CodeSpan;
use crate::tree_view::{Document, own_name, words};

const MOST_NAMES: usize = 16;
const FILES_READ: usize = 8;
/// How many lines on either side of a use speak for it.
const LINES_AROUND: u32 = 8;

/// A line that spells a name.
struct Use {
    score: f32,
    /// How much of the note stands around it.
    evidence: f32,
    document: Arc<Document>,
    line: u32,
}

impl<'a> Search<'a> {
    pub(super) fn find_usages(&mut self) -> Result<()> {
        for mention in self.open_mentions(is_worth_finding).into_iter().take(MOST_NAMES) {
            let spellings = spellings(mention);
            if spellings.iter().any(|it| self.is_spelt_in_parts(it)) {
                self.settled.push(&mention.text);
            } else if !self.is_full() {
                self.find_usage(mention, &spellings)?;
            }
        }
        Ok(())
    }

    /// A field, an error class or a type says little by its declaration. What a note says of it is
    /// done by the code that uses it.
    pub(super) fn follow_thin_declarations(&mut self) -> Result<()> {
        let is_thin = |it: &&Part| {
            let (text, name) =
                (it.span.document.excerpt(it.span.lines), own_name(&it.span.qualname));
            let others = it.terms - self.statement.terms.held_by(&it.span.qualname);
            let has_value = !(others & self.statement.terms.of_kind(TermKind::Value)).is_empty();
            let symbol = it.span.document.symbol_by_key(&it.span.key);
            let has_body =
                symbol.is_some_and(|it| it.scope() == ClaimScope::Function && !it.is_abstract);
            !has_body
                && !it.span.document.is_config()
                && !name.is_empty()
                && !has_value
                && others.len() <= 1
                && lines(&it.span.document.path, text, &Terms::default()).len() <= 2
        };
        let thin: Vec<CodeSpan> =
            self.parts.iter().filter(is_thin).map(|it| it.span.clone()).take(3).collect();
        for span in thin {
            let name = own_name(&span.qualname);
            let spells = |it: &Part| {
                it.span.key != span.key
                    && occurrences(it.span.document.excerpt(it.span.lines), name).next().is_some()
            };
            if self.parts.iter().any(spells) || !self.settled.iter().any(|it| it.ends_with(name)) {
                continue;
            }
            let uses = self.uses(name, &[name.to_owned()])?;
            let needed = |it: &Use| if it.document.path == span.document.path { 1.0 } else { 2.0 };
            if let Some(best) = uses.first().filter(|it| it.evidence >= needed(it)) {
                self.add_at(&best.document, best.line);
            }
        }
        Ok(())
    }

    /// The best use in each of the likeliest files, the best first.
    fn uses(&self, name: &str, spellings: &[String]) -> Result<Vec<Use>> {
        let hashes: Vec<Vec<u32>> =
            spellings.iter().map(|it| words::split(it).map(words::hash).collect()).collect();
        let mut files = self
            .ranked_files(|file| hashes.iter().any(|it| it.iter().all(|word| file.has(*word))))?;
        // That a test spells a name says nothing of the source that the note is about.
        if self.parts.iter().any(|it| !is_aside(&it.span.document.path)) {
            files.retain(|it| !is_aside(&it.1) || self.is_named(&it.1));
        }
        let own = self.statement.terms.held_by(name);
        let mut uses = Vec::new();
        let documents = files
            .iter()
            .take(8 * FILES_READ)
            .filter_map(|it| Some((it.0, self.view.document(&it.1)?)));
        let spells =
            |text: &str| spellings.iter().position(|it| occurrences(text, it).next().is_some());
        for (place, document) in documents
            .filter(|it| spells(it.1.text().unwrap_or_default()).is_some())
            .take(FILES_READ)
        {
            // Rust keeps its tests at the end of the file.
            let lines = document
                .text()
                .unwrap_or_default()
                .lines()
                .take_while(|it| *it != "mod tests {")
                .zip(1u32..);
            let scored = lines.filter_map(|(line, number)| {
                let is_no_use = ["#", "//", "*", "import ", "from ", "use "]
                    .iter()
                    .any(|it| line.trim_start().starts_with(it));
                let spelling =
                    spells(line).filter(|_| !is_no_use || line.trim_start().starts_with("#["))?;
                let is_taken = |it: &Part| {
                    it.span.document.path == document.path
                        && (it.span.lines.0..=it.span.lines.1).contains(&number)
                };
                if self.parts.iter().any(is_taken) {
                    return None;
                }
                let around =
                    document.excerpt((number.saturating_sub(LINES_AROUND), number + LINES_AROUND));
                let evidence = self.evidence(
                    self.statement.terms.held_by(&around[..around.floor_char_boundary(4096)]) - own,
                );
                // An error is about the place that raises it.
                let raises = ["raise ", "throw ", "Err("].iter().any(|it| line.contains(it));
                let score = place + evidence + f32::from(spelling == 0) + 3.0 * f32::from(raises);
                Some((score, evidence, number))
            });
            let best = scored.take(16).reduce(|best, it| if it.0 > best.0 { it } else { best });
            uses.extend(best.map(|(score, evidence, line)| Use {
                score,
                evidence,
                document,
                line,
            }));
        }
        uses.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(uses)
    }

    fn find_usage(&mut self, mention: &'a Mention, spellings: &[String]) -> Result<()> {
        let mut uses = self.uses(&mention.text, spellings)?;
        // Workflows and scripts only pass on what the source reads.
        let is_source = |it: &Use| !is_tooling(&it.document.path) && !is_aside(&it.document.path);
        if uses.first().is_some_and(is_source) {
            uses.retain(is_source);
        }
        let Some(best) = uses.first() else { return Ok(()) };
        self.settled.push(&mention.text);
        // A setting is the project's own wherever it is read. Any other name needs more to go on.
        let is_setting = matches!(mention.shape, Shape::Flag | Shape::Path)
            || !mention.text.contains(char::is_lowercase);
        let needed = if is_setting && !mention.is_in_snippet {
            if mention.is_deliberate() { 0.0 } else { 2.0 }
        } else if self.parts.is_empty()
            && mention.is_deliberate()
            && subwords(&mention.text).count() > 1
        {
            f32::from(uses.len() > 1)
        } else {
            3.0
        };
        let close: Vec<_> = uses.iter().filter(|it| best.score - it.score < LEAD).collect();
        if best.evidence >= needed && close.len() <= if is_setting { 3 } else { 1 } {
            for Use { document, line, .. } in close {
                self.add_at(document, *line);
            }
        } else if self.parts.is_empty() {
            let candidates =
                uses.iter().map(|it| format!("{}:{}", it.document.path, it.line)).collect();
            self.report(mention, Obstacle::Ambiguous, candidates);
        }
        Ok(())
    }
}

fn is_worth_finding(mention: &Mention) -> bool {
    let is_distinctive = match mention.shape {
        Shape::Name => !mention.may_be_product(),
        // Within a command it is as likely to be another program's.
        Shape::Flag => !mention.is_in_snippet || mention.text[2..].contains('-'),
        Shape::Task(_) => subwords(&mention.text).count() > 1,
        Shape::Path => true,
        Shape::Word | Shape::Hyphenated => mention.is_marked || mention.may_be_constant(),
    };
    is_distinctive && (mention.denial != Denial::Direct || mention.is_marked)
}

/// A flag may be declared as a field, without its dashes.
fn spellings(mention: &Mention) -> Vec<String> {
    let mut spellings = vec![mention.text.clone()];
    if let Some(name) = mention.text.strip_prefix("--") {
        spellings.push(format!("\"{name}\""));
        spellings.extend(name.contains('-').then(|| name.replace('-', "_")));
    } else if let Some((_, last)) = mention.text.rsplit_once(['.', ':', '#']) {
        spellings.extend((subwords(last).count() > 1).then(|| last.to_owned()));
    }
    spellings
}
