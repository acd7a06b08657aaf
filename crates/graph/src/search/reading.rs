//! The second stage: what a file, and each symbol in it, has of the question.

use moorline_scoring::code::{Line, Scanner, saturation};
use moorline_syntax::{ClaimScope, SymbolKind};
use moorline_tree::{File, Result};

use super::blocks::blocks;
use super::documents::{names_by_line, unparsed_text};
use super::shortlist::{Candidate, Worths};
use super::standing::Standing;
use crate::store::shared;
use crate::{Claim, Reader, SOURCE_BYTES};

// BM25's `k` and `b`. A file that returns to a word again and again is about it.
const IN_FILE: (f32, f32) = (3.0, 0.5);
const IN_HEADLINE: (f32, f32) = (1.2, 0.75);
const IN_SYMBOL: (f32, f32) = (1.2, 0.75);
const USUAL_SYMBOL_WORDS: f32 = 80.0;

/// What is declared in a function of up to this many lines is a part of it.
const SHORT_FUNCTION: u32 = 60;
/// Files that stand for their folder.
const FOLDER_MODULES: [&str; 6] = ["__init__", "index", "init", "lib", "main", "mod"];

/// A file as it is searched.
#[derive(Clone)]
pub(crate) struct Text {
    pub(crate) lines: String,
    /// The file's own first. If it is not parsed, the rest stand for its blocks.
    pub(crate) claims: Vec<Claim>,
    /// `lines` has only its names, since it is configuration or holds secrets.
    pub(crate) is_withheld: bool,
}

pub(crate) struct ReadFile {
    pub(crate) candidate: Candidate,
    pub(crate) standing: Standing,
    pub(crate) text: Text,
    /// One for each of the text's claims.
    pub(crate) symbols: Vec<SymbolEvidence>,
    /// For each line, the position of the symbol that it belongs to, and the worth of its terms.
    pub(crate) lines: Vec<(usize, f32)>,
    pub(super) evidence: FileEvidence,
    /// Log odds that it is the file that is asked for, but for a constant.
    pub(crate) score: f32,
}

#[derive(Default)]
pub(super) struct FileEvidence {
    pub(super) words: u32,
    pub(super) body: f32,
    pub(super) headline: f32,
    /// The share of the first line's worth that it has.
    pub(super) coverage: f32,
    /// The worth of the words in its name, and the share of them that the question has.
    pub(super) name: (f32, f32),
    pub(super) folders: f32,
    /// How much the best other files use it.
    pub(super) used: f32,
}

#[derive(Default, Clone)]
pub(crate) struct SymbolEvidence {
    pub(super) words: u32,
    pub(super) body: f32,
    /// The worth of the terms that it has, however often.
    pub(super) distinct: f32,
    pub(super) name: f32,
    /// The term that is its name and is written as code, with its worth.
    pub(super) named: Option<(u16, f32)>,
    pub(super) pairs: f32,
    pub(super) quoted: u32,
    /// How much the best other symbols use it, or how close it is in meaning.
    pub(super) favour: f32,
    /// Log odds that it is the file's symbol that is asked for, if anything speaks for it.
    pub(crate) score: Option<f32>,
}

impl Reader<'_> {
    /// The environment variables and topics.
    pub(super) fn shared_claims(&self) -> Result<Vec<Claim>> {
        Ok(shared::all(self.tx)?)
    }

    /// The file at `path`, which must be in the index.
    pub(crate) fn searched_text(&self, path: &std::sync::Arc<str>) -> Result<Text> {
        let claims = self.claims_in(path)?;
        if claims.is_empty() {
            let file = File::find(self.graph.tree().checkout().root(), path, SOURCE_BYTES);
            let whole = file.and_then(|file| file.read().1.ok()).unwrap_or_default();
            let lines = unparsed_text(path, &whole);
            let file = Claim::of_unparsed(path, whole.lines().count() as u32);
            let blocks = blocks(&lines).into_iter().map(|block| Claim {
                name: block.name.into(),
                line_start: block.first,
                line_end: block.last,
                ..file.clone()
            });
            let claims = [file.clone()].into_iter().chain(blocks).collect();
            return Ok(Text { is_withheld: lines.is_empty() && !whole.is_empty(), lines, claims });
        }
        let text = self.indexed_text(path)?;
        let names = || names_by_line(claims[1..].iter().map(|it| (it.line_start, &*it.qualname)));
        Ok(Text { is_withheld: text.is_none(), lines: text.unwrap_or_else(names), claims })
    }

    pub(super) fn read_file(
        &self,
        candidate: Candidate,
        scanner: &mut Scanner<'_>,
        worths: &Worths,
        shared: &[Claim],
    ) -> Result<ReadFile> {
        self.tx.deadline().check()?;
        let mut text = self.searched_text(&candidate.path)?;
        let standing = Standing::of(&candidate.path, &text.lines, text.claims.len() - 1);
        let (lines, owners) = (scanner.lines(&text.lines), text.owners());
        text.claims.extend(shared.iter().filter(|it| it.path == candidate.path).cloned());

        let mut own_lines: Vec<Vec<&Line>> = vec![Vec::new(); text.claims.len()];
        for (line, owner) in lines.iter().zip(&owners) {
            own_lines[*owner].push(line);
        }
        let symbols =
            text.claims.iter().zip(own_lines).enumerate().map(|(position, (claim, lines))| {
                let name = if position == 0 { "" } else { claim.name.as_str() };
                SymbolEvidence::of(name, &lines, scanner, worths)
            });
        let worth = |line: &Line| {
            let pairs = line.pairs.iter().map(|pair| pair_worth(*pair, worths)).sum::<f32>();
            pairs
                + counted(line.terms.clone())
                    .iter()
                    .map(|(term, _)| worths.text[*term])
                    .sum::<f32>()
        };
        Ok(ReadFile {
            symbols: symbols.collect(),
            evidence: FileEvidence::of(&candidate.path, &lines, scanner, worths),
            lines: owners.into_iter().zip(lines.iter().map(worth)).collect(),
            candidate,
            standing,
            text,
            score: 0.0,
        })
    }
}

impl Text {
    /// For each line, the position of the innermost claim that it, or the comment above, belongs to.
    fn owners(&self) -> Vec<usize> {
        let lines: Vec<&str> = self.lines.lines().collect();
        let mut owners = vec![0; lines.len()];
        for (position, claim) in self.claims.iter().enumerate().skip(1) {
            let end = (claim.line_end as usize).min(lines.len());
            let start = (claim.line_start as usize).saturating_sub(1).min(end);
            let outer = owners.get(start).copied().unwrap_or_default();
            let around = &self.claims[outer];
            let is_part = around.scope == ClaimScope::Function
                && around.line_end.saturating_sub(around.line_start) < SHORT_FUNCTION;
            // A route and its handler have the same lines.
            if !is_part && claim.kind != Some(SymbolKind::Route) {
                let comment =
                    lines[..start].iter().rev().take_while(|line| is_comment(line)).count();
                owners[start - comment..end].fill(position);
            }
        }
        owners
    }
}

pub(crate) fn is_comment(line: &str) -> bool {
    ["//", "#", "*", "/*", "--"].iter().any(|mark| line.trim_start().starts_with(mark))
}

impl FileEvidence {
    fn of(path: &str, lines: &[Line], scanner: &mut Scanner<'_>, worths: &Worths) -> Self {
        let mut counts = vec![0; worths.text.len()];
        for term in lines.iter().flat_map(|line| &line.terms) {
            counts[*term as usize] += 1;
        }
        let words = lines.iter().map(|line| line.words).sum::<u32>();
        let score = |worth: &[f32], shape| {
            let factor = |count: &u32| saturation(*count, words as f32 / worths.mean_words, shape);
            counts.iter().zip(worth).map(|(count, worth)| worth * factor(count)).sum::<f32>()
        };

        let mut folders: Vec<&str> = path.split('/').collect();
        let file = folders.pop().unwrap_or_default().trim_start_matches('.');
        let stem = file.split('.').next().unwrap_or_default();
        let stem = folders.pop_if(|_| FOLDER_MODULES.contains(&stem)).unwrap_or(stem);
        let name = scanner.name(stem);
        let mut above: Vec<u16> = folders.iter().flat_map(|it| scanner.name(it).terms).collect();
        above.retain(|term| !name.terms.contains(term));
        let is_held = |term: usize| counts[term] > 0 || name.terms.contains(&(term as u16));
        let held = worths.headline.iter().enumerate().filter(|(term, _)| is_held(*term));
        Self {
            words,
            body: score(&worths.text, IN_FILE),
            headline: score(&worths.headline, IN_HEADLINE),
            coverage: held.map(|(_, worth)| worth).sum::<f32>()
                / worths.headline.iter().sum::<f32>().max(f32::MIN_POSITIVE),
            name: (name.terms.iter().map(|it| worths.path[*it as usize]).sum(), name.coverage),
            folders: counted(above).iter().map(|(term, _)| worths.path[*term]).sum(),
            used: 0.0,
        }
    }
}

impl SymbolEvidence {
    fn of(name: &str, lines: &[&Line], scanner: &mut Scanner<'_>, worths: &Worths) -> Self {
        let words = lines.iter().map(|line| line.words).sum::<u32>();
        let terms = counted(lines.iter().flat_map(|line| &line.terms).copied().collect());
        let factor = |count| saturation(count, words as f32 / USUAL_SYMBOL_WORDS, IN_SYMBOL);
        let mut pairs: Vec<_> = lines.iter().flat_map(|line| &line.pairs).copied().collect();
        pairs.sort_unstable();
        pairs.dedup();
        let name = scanner.name(name);
        Self {
            words,
            body: terms.iter().map(|(term, count)| worths.text[*term] * factor(*count)).sum(),
            name: name.coverage
                * name.terms.iter().map(|it| worths.text[*it as usize]).sum::<f32>(),
            distinct: terms.iter().map(|(term, _)| worths.text[*term]).sum(),
            named: name.whole.map(|it| (it, worths.code[it as usize])).filter(|it| it.1 > 0.0),
            pairs: pairs.into_iter().map(|pair| pair_worth(pair, worths)).sum(),
            quoted: lines.iter().map(|line| line.quoted).max().unwrap_or_default(),
            ..Self::default()
        }
    }
}

impl ReadFile {
    /// The position and score of each symbol that anything speaks for, best first.
    pub(crate) fn best_symbols(&self) -> Vec<(usize, f32)> {
        let scores = self.symbols.iter().enumerate().filter_map(|(at, it)| Some((at, it.score?)));
        let mut scores: Vec<_> = scores.collect();
        scores.sort_by(|one, other| other.1.total_cmp(&one.1));
        scores
    }
}

fn pair_worth((first, second): (u16, u16), worths: &Worths) -> f32 {
    worths.text[first as usize].min(worths.text[second as usize])
}

/// Each term once, with how often it is there.
fn counted(mut terms: Vec<u16>) -> Vec<(usize, u32)> {
    terms.sort_unstable();
    terms.chunk_by(u16::eq).map(|run| (run[0] as usize, run.len() as u32)).collect()
}
