//! What the best symbols say of the others: by their edges, and by their meaning.

use std::time::Duration;

use moorline_scoring::fusion::reciprocal;
use moorline_syntax::ClaimScope;
use moorline_tree::Result;
use rustc_hash::FxHashMap;

use super::Question;
use super::ranking::score_symbols;
use super::reading::ReadFile;
use crate::{Reader, Relation};

/// The symbols whose edges are followed: so many in each of so many files.
const LEADING_FILES: usize = 5;
const LEADING_SYMBOLS: usize = 3;
/// What a symbol gains if the best one calls it.
const CALLED_BY_BEST: f32 = 0.7;

/// Symbols are embedded only if no file has this share of the question's first line.
const FEW_WORDS: f32 = 0.5;
const EMBEDDED_SYMBOLS: usize = 16;
const EMBEDDED_BYTES: usize = 240;
const EMBEDDING_TIME: Duration = Duration::from_millis(300);
const CLOSEST_IN_MEANING: f32 = 6.0;

impl Reader<'_> {
    /// A report names the function that misbehaves, and the fault is often in one that it calls.
    pub(super) fn credit_neighbours(&self, files: &mut [ReadFile]) -> Result<()> {
        let (top, mut credits) = (files.first().map_or(0.0, |it| it.score), FxHashMap::default());
        for file in files.iter().take(LEADING_FILES) {
            let symbols = file.best_symbols();
            for (position, score) in symbols.iter().take(LEADING_SYMBOLS) {
                let likelihood = (0.5 * (file.score - top + score - symbols[0].1)).exp();
                let id = file.text.claims[*position].id;
                for edge in
                    self.outgoing(id, &[Relation::Calls, Relation::Reads, Relation::UsesType])?
                {
                    let (any, foreign) = credits.entry(edge.target).or_insert((0.0, 0.0));
                    *any = likelihood.max(*any);
                    *foreign += f32::from(edge.target.file != id.file) * likelihood;
                }
            }
        }
        for file in files {
            let best = file.symbols.iter().map(|it| it.body).fold(f32::MIN_POSITIVE, f32::max);
            for (symbol, claim) in file.symbols.iter_mut().zip(&file.text.claims) {
                // Only what has the question's words too, or common helpers would win.
                if let Some((any, foreign)) = credits.get(&claim.id).filter(|_| symbol.body > 0.0) {
                    symbol.favour = CALLED_BY_BEST * any;
                    file.evidence.used += foreign * symbol.body / best;
                }
            }
        }
        Ok(())
    }

    /// Where the words say little, orders the symbols of the best file by meaning.
    pub(super) fn order_by_meaning(
        &self,
        files: &mut [ReadFile],
        question: &Question,
        coverage: f32,
    ) {
        let is_needed = coverage < FEW_WORDS && !question.text.contains('\n');
        let Some(file) = files.first_mut().filter(|_| is_needed) else { return };
        let mut positions: Vec<usize> = (1..file.symbols.len()).collect();
        positions.sort_by_key(|at| {
            let symbol = &file.symbols[*at];
            let is_function = file.text.claims[*at].scope == ClaimScope::Function;
            (!is_function, symbol.score.is_none(), std::cmp::Reverse(symbol.words))
        });
        positions.truncate(EMBEDDED_SYMBOLS);
        let texts = positions.iter().map(|at| {
            let claim = &file.text.claims[*at];
            let mut text = format!("{}\n{}\n{}", claim.name, claim.signature, claim.doc);
            text.truncate(text.floor_char_boundary(EMBEDDED_BYTES));
            text
        });
        let texts: Vec<String> = texts.collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let deadline = self.tx.deadline().within(EMBEDDING_TIME);
        let cosines = self.open.search.closeness(&question.query, &texts, &deadline);
        let mut closest: Vec<_> = positions.into_iter().zip(cosines.unwrap_or_default()).collect();
        closest.sort_by(|one, other| other.1.total_cmp(&one.1));
        for (rank, (position, _)) in (1..).zip(closest) {
            file.symbols[position].favour += CLOSEST_IN_MEANING * reciprocal(rank).powi(2);
        }
        score_symbols(file, question, question.words.is_about_tests());
    }
}
