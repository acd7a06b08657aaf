//! One answer after which an agent can start to edit: source, callers and tests, as plain text.
//!
//! More is gathered than will fit. The caller then finds the notes on it, outside any
//! transaction, and the layout shares the room that they leave.

mod excerpt;
mod layout;
mod outline;
mod relations;

use std::sync::Arc;

use moorline_syntax::ClaimScope;
use moorline_tree::{Result, is_within};

use self::excerpt::{Excerpt, Sources};
use self::outline::Listing;
use crate::search::reading::ReadFile;
use crate::search::{Question, Search};
use crate::{Claim, Reader};

/// The files whose symbols compete for room, and how many of them may win.
const FILES_SHOWN: usize = 10;
const SYMBOLS_SHOWN: usize = 40;
/// A symbol that is this much less likely than the best is not worth its tokens.
const FAINT: f32 = 0.015;
/// The bearers of one name whose source is shown, and how much room each gets beside the one before.
const BEARERS_SHOWN: usize = 4;
const NEXT_BEARER: f32 = 0.3;
const OTHERS_NAMED: usize = 30;

/// How an exploration is shown.
#[derive(Debug, Clone, Copy)]
pub struct Showing {
    /// Whether credentials in source are masked.
    pub masks_credentials: bool,
    /// Whether each symbol has its claim's id.
    pub has_ids: bool,
}

/// What was found, to be fitted to a size.
pub struct Exploration {
    body: Body,
    showing: Showing,
    /// Whether a search went without vectors that it could have used.
    pub is_degraded: bool,
}

enum Body {
    Source {
        /// The likeliest first.
        excerpts: Vec<Excerpt>,
        /// Each file in the order of the ranking, with its best symbol; or each bearer of a name.
        ranked: Vec<Claim>,
    },
    Listing(Listing),
}

impl Reader<'_> {
    /// A path gives its outline, a name its symbol, and anything else the source that answers it.
    pub fn explore(&self, question: &Question, showing: Showing) -> Result<Exploration> {
        let mut sources = Sources::new(self, showing);
        if let Some(body) = self.explore_path(question, &mut sources)? {
            return Ok(Exploration { body, showing, is_degraded: false });
        }
        let search = self.search(question, 0)?;
        let mut ranked = self.bearers(question, &search)?;
        let mut excerpts = Vec::new();
        if ranked.is_empty() {
            for (file, position, share) in likeliest(&search) {
                excerpts.push(sources.around_matches(file, position, share));
            }
        }
        for (rank, claim) in (0..).zip(ranked.iter().take(BEARERS_SHOWN)) {
            if rank == 0 || claim.is_test_code() == ranked[0].is_test_code() {
                excerpts.push(sources.whole(claim, NEXT_BEARER.powi(rank), None)?);
            }
        }
        self.relate(&mut excerpts, &search.files, !ranked.is_empty())?;
        if ranked.is_empty() {
            let best = |file: &ReadFile| {
                file.text.claims[file.best_symbols().first().map_or(0, |(at, _)| *at)].clone()
            };
            ranked.extend(search.files.iter().take(OTHERS_NAMED).map(best));
        }
        let is_degraded = !search.degraded.is_empty();
        Ok(Exploration { body: Body::Source { excerpts, ranked }, showing, is_degraded })
    }

    /// The answer to a file, a folder or `file:line`, if the question is one.
    fn explore_path(&self, question: &Question, sources: &mut Sources<'_>) -> Result<Option<Body>> {
        let (text, catalog) = (question.text.trim_matches('`'), self.catalog()?);
        let all = || catalog.entries.iter().map(|entry| &entry.summary);
        let given = self.tree_path(text);
        if let Some(entry) = catalog.entry(&given) {
            return Ok(Some(Body::Listing(self.outline_of(&entry.summary.path, sources)?)));
        }
        if !question.is_one_word() || text.contains("::") {
            return Ok(None);
        }
        // A bare word is more likely a name or a subject than a folder.
        if (text.contains(['/', '\\']) || text == ".")
            && all().any(|it| is_within(&it.path, &given))
        {
            return Ok(Some(Body::Listing(Listing::of_folder(&given, all()))));
        }
        let [place] = &question.words.places[..] else { return Ok(None) };
        let best = all().filter_map(|it| place.agreement(&it.path)).max();
        let meant: Vec<_> =
            all().filter(|it| best.is_some() && place.agreement(&it.path) == best).collect();
        let at_root = meant.iter().find(|it| *it.path == place.path).map(std::slice::from_ref);
        Ok(match (at_root.unwrap_or(&meant), place.line) {
            ([], _) => None,
            ([file], None) => Some(Body::Listing(self.outline_of(&file.path, sources)?)),
            ([file], Some(line)) => Some(self.explore_line(&file.path, line, sources)?),
            (files, _) => Some(Body::Listing(Listing::of_namesakes(&place.path, files))),
        })
    }

    fn explore_line(&self, path: &Arc<str>, line: u32, sources: &mut Sources<'_>) -> Result<Body> {
        let source = sources.get(path)?;
        let is_around = |it: &&Claim| (it.line_start..=it.line_end).contains(&line);
        let function =
            source.claims.iter().filter(|it| it.scope == ClaimScope::Function).rfind(is_around);
        let Some(claim) = function.or(source.claims.iter().rfind(is_around)) else {
            return Ok(Body::Listing(self.outline_of(path, sources)?));
        };
        let mut excerpts = vec![sources.whole(claim, 1.0, Some(line))?];
        self.relate(&mut excerpts, &[], true)?;
        Ok(Body::Source { excerpts, ranked: vec![claim.clone()] })
    }
}

/// The likeliest symbols, each with its file and its likelihood beside the best one's.
fn likeliest(search: &Search) -> Vec<(&ReadFile, usize, f32)> {
    let mut all = Vec::new();
    for file in search.files.iter().take(FILES_SHOWN) {
        let symbols = file.best_symbols();
        let best = symbols.first().map_or(0.0, |(_, score)| *score);
        let whole: f32 = symbols.iter().map(|(_, score)| (score - best).exp()).sum();
        all.extend(
            symbols.iter().map(|(at, score)| (file, *at, file.score + score - best - whole.ln())),
        );
    }
    all.sort_by(|one, other| other.2.total_cmp(&one.2));
    // The best file leads, even if several of its symbols share its odds.
    let leader = all.iter().position(|it| std::ptr::eq(it.0, &raw const search.files[0]));
    let best = all.first().map_or(0.0, |it| it.2);
    if let Some(leader) = leader {
        all[..=leader].rotate_right(1);
        all[0].2 = best;
    }
    let shares = all.into_iter().map(|(file, at, odds)| (file, at, (odds - best).exp()));
    shares.take_while(|it| it.2 >= FAINT).take(SYMBOLS_SHOWN).collect()
}

impl Exploration {
    /// The claims that have source in `max_chars`.
    pub fn claims_within(&self, max_chars: usize) -> Vec<Claim> {
        match &self.body {
            Body::Source { excerpts, ranked } => {
                let shown = layout::fit(excerpts, ranked, self.showing, max_chars).1;
                shown.into_iter().map(|at| excerpts[at].claim.clone()).collect()
            }
            Body::Listing(listing) => listing.claims.clone(),
        }
    }

    /// As much as fits in `max_chars`. It is empty if nothing was found.
    pub fn text(&self, max_chars: usize) -> String {
        let mut text = match &self.body {
            Body::Source { excerpts, ranked } => {
                layout::fit(excerpts, ranked, self.showing, max_chars).0
            }
            Body::Listing(listing) => listing.fit(max_chars),
        };
        if let Some((end, _)) = text.char_indices().nth(max_chars) {
            text.truncate(text[..end].rfind('\n').unwrap_or(end));
        }
        text
    }
}

/// At most `chars` characters of one line, with nothing that a terminal would obey.
fn clipped(line: &str, chars: usize) -> String {
    let shown = |it: char| if it.is_control() && it != '\t' { '\u{fffd}' } else { it };
    let line = line.trim_end();
    line.chars().take(chars).map(shown).chain(line.chars().nth(chars).map(|_| '…')).collect()
}
