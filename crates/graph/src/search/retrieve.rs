//! A list of claims, by exact name and then by words and meaning.

use moorline_index::Confidence;
use moorline_scoring::code::Scanner;
use moorline_syntax::{ClaimScope, SymbolKind};
use moorline_tree::Result;
use rustc_hash::FxHashSet;

use super::ranking::score_symbols;
use super::reading::ReadFile;
use super::standing::Standing;
use super::{Question, Search};
use crate::id::Mention;
use crate::{Claim, ClaimId, Reader, Relation};

/// More bearers of one name than this are not asked for their callers.
const WEIGHED_BEARERS: usize = 300;
/// A longer text is no name.
const LONGEST_NAME: usize = 1000;

/// What each further symbol of a file gives way by, in log odds, so that other files are seen.
const REPEATED_FILE: f32 = 2.5;
/// The log odds by which a score falls to about a third.
const SCORE_SCALE: f32 = 6.0;

/// A claim that answers a question.
#[derive(Debug, Clone)]
pub struct Found {
    /// The claim.
    pub claim: Claim,
    /// From 0 to 1.
    pub score: f32,
}

/// The answer to a question.
#[derive(Debug, Clone)]
pub struct Retrieved {
    /// Best first.
    pub found: Vec<Found>,
    /// How many claims match. A file that matched too faintly to be read counts as one.
    pub total: usize,
    /// Whether the best are likely to answer it.
    pub confidence: Confidence,
    /// Why the answer may be less than complete.
    pub degraded: Vec<String>,
}

impl Reader<'_> {
    /// The best `limit` claims. Those that bear the name asked for come first.
    pub fn retrieve(&self, question: &Question, limit: usize) -> Result<Retrieved> {
        let search = self.search(question, limit)?;
        let named = self.bearers(question, &search)?;
        let Search { files, unread, worths, degraded } = search;
        let confidence = confidence(&files, &named);
        // What is named outranks all that only resembles the question.
        let ceiling = if named.is_empty() { 1.0 } else { 0.5 };
        let top = files.first().map_or(0.0, |file| file.score);
        let mut ranked: Vec<_> = files.iter().flat_map(odds_of_claims).collect();
        ranked.sort_by(|one, other| other.1.total_cmp(&one.1));
        let ranked = ranked.into_iter().map(|(claim, odds)| Found {
            claim: claim.clone(),
            score: ceiling * ((odds - top) / SCORE_SCALE).exp(),
        });
        let named = named.into_iter().map(|claim| Found { claim, score: 1.0 });
        let mut seen = FxHashSet::default();
        let mut found: Vec<_> = named.chain(ranked).filter(|it| seen.insert(it.claim.id)).collect();

        let mut files_left = moorline_index::count_matches(&question.query, &self.sources())?
            .saturating_sub(files.len());
        let mut scanner = Scanner::new(&question.words);
        for candidate in unread {
            if found.len() >= limit {
                break;
            }
            let mut file = self.read_file(candidate, &mut scanner, &worths, &[])?;
            score_symbols(&mut file, question, question.words.is_about_tests());
            let claims = odds_of_claims(&file).into_iter().filter(|(it, _)| seen.insert(it.id));
            found.extend(claims.map(|(claim, _)| Found { claim: claim.clone(), score: 0.0 }));
            files_left = files_left.saturating_sub(1);
        }
        let total = found.len() + if found.len() < limit { 0 } else { files_left };
        found.truncate(limit);
        Ok(Retrieved { found, total, confidence, degraded })
    }

    /// The claims that the whole question is the id, path or name of, the likeliest first.
    pub(crate) fn bearers(&self, question: &Question, search: &Search) -> Result<Vec<Claim>> {
        let (name, catalog) = (&*question.text, self.catalog()?);
        if name.len() > LONGEST_NAME || name.contains('\n') {
            return Ok(Vec::new());
        }
        if let Some(id) = ClaimId::parse(name) {
            return Ok(self.claim(id)?.into_iter().collect());
        }
        if let Some(entry) = catalog.entry(&self.tree_path(name.trim_matches('`'))) {
            return Ok(self
                .searched_text(&entry.summary.path)?
                .claims
                .into_iter()
                .take(1)
                .collect());
        }
        let mut claims = self.candidates(name, None, &[&ClaimScope::ALL])?;
        if claims.is_empty() {
            let blocks = search.files.iter().flat_map(|file| file.text.claims.iter().skip(1));
            claims.extend(
                blocks.filter(|it| it.scope == ClaimScope::File && it.name == name).cloned(),
            );
        }
        let is_weighed = claims.len() <= WEIGHED_BEARERS;
        let likelihood = |claim: &Claim| {
            let file = search.files.iter().find(|file| file.candidate.path == claim.path);
            let edges =
                [Relation::Calls, Relation::UsesType].map(|it| Mention::target(claim.id, it));
            let users = if is_weighed { catalog.mentioning(&edges).len() } else { 0 };
            let kind = match claim.scope {
                ClaimScope::Class => 4.0,
                ClaimScope::Function if claim.kind != Some(SymbolKind::Constructor) => 2.0,
                _ => 0.0,
            };
            let odds =
                file.map_or(0.0, |it| it.score) + kind + 2.0 * f32::from(claim.qualname == name);
            let standing = file.map_or_else(|| Standing::of(&claim.path, "", 0), |it| it.standing);
            let is_minor = claim.is_test_code() || standing != Standing::Source;
            (is_minor, -((odds + (users as f32).ln_1p()) * 1000.0) as i32)
        };
        claims.sort_by_cached_key(likelihood);
        Ok(claims)
    }
}

/// A file's matching claims, best first. One that matches only by its path or meaning stands for itself.
fn odds_of_claims(file: &ReadFile) -> Vec<(&Claim, f32)> {
    let mut symbols = file.best_symbols();
    let best = symbols.first().map_or(0.0, |(_, score)| *score);
    symbols.extend(symbols.is_empty().then_some((0, 0.0)));
    let odds = |(rank, (position, score)): (usize, (usize, f32))| {
        let repeats = REPEATED_FILE * (rank as f32).sqrt();
        (&file.text.claims[position], file.score + 0.5 * (score - best) - repeats)
    };
    symbols.into_iter().enumerate().map(odds).collect()
}

/// By how much of the first line the best file has, and whether anything else points to it.
fn confidence(files: &[ReadFile], named: &[Claim]) -> Confidence {
    let Some(best) = files.first() else {
        return if named.is_empty() { Confidence::Low } else { Confidence::High };
    };
    let lead = best.score - files.get(1).map_or(0.0, |second| second.score);
    match best.evidence.coverage {
        _ if !named.is_empty() => Confidence::High,
        0.75.. if lead > 1.0 => Confidence::High,
        0.4.. => Confidence::Medium,
        _ if !best.candidate.places.is_empty() => Confidence::Medium,
        _ => Confidence::Low,
    }
}
