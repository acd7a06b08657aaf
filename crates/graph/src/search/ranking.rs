//! From evidence to an order. The weights are log odds, rounded from one fit to fixes, bug reports
//! and short questions in ten languages. Most signs count as a share of the best file's.

use moorline_scoring::fusion::reciprocal;
use moorline_syntax::{ClaimScope, PROTOTYPE, words};
use rustc_hash::FxHashMap;

use super::Question;
use super::reading::{ReadFile, SymbolEvidence};
use super::standing::Standing;
use crate::Claim;

// For a file, against the other files.
const BODY: f32 = 1.8;
const HEADLINE: f32 = 0.5;
const BEST_SYMBOL: f32 = 1.4;
const BEST_THREE_SYMBOLS: f32 = 0.7;
const TERMS_IN_ONE_SYMBOL: f32 = 1.0;
const WORD_PAIRS: f32 = 0.6;
const DECLARES_NAME: f32 = 0.9;
const USED_BY_BEST: f32 = 0.5;
const FILE_NAME: f32 = 1.5;
const FOLDERS: f32 = 1.0;
const FRAME: f32 = 1.6;
const QUOTED_MESSAGE: f32 = 1.2;
const DECLARES_MEMBER: f32 = 0.5;
const HISTORY: f32 = 0.9;
/// For a long report and for a brief question, which more often means the file that is named for it.
const WHOLE_FILE_NAME: (f32, f32) = (0.2, 1.4);
const LOG_LENGTH: (f32, f32) = (0.06, 0.24);
/// A question of so many terms is halfway between the two.
const BRIEF_TERMS: f32 = 20.0;
const MEANING: f32 = 1.5;
/// Meaning counts for this much more if no file has any word of the first line.
const MEANING_ALONE: f32 = 12.0;

// For a symbol, against the others of its file.
const OWN_BODY: f32 = 2.2;
const OWN_NAME: f32 = 2.6;
const OWNERS_NAME: f32 = 1.5;
const IS_NAMED: f32 = 1.2;
const IS_NAMED_WITH_OWNER: f32 = 2.0;
const OWN_PAIRS: f32 = 1.3;
const OWN_FRAME: f32 = 3.0;
const OWN_MESSAGE: f32 = 2.0;
const OWN_LOG_LENGTH: f32 = 0.6;
const IS_TEST: f32 = -2.5;

/// A message counts from three words in a row, and in full from five.
fn message(symbol: &SymbolEvidence) -> f32 {
    (symbol.quoted.saturating_sub(2) as f32 / 3.0).min(1.0)
}

/// The largest share of the first line's worth that any of the files has.
pub(super) fn coverage(files: &[ReadFile]) -> f32 {
    files.iter().map(|file| file.evidence.coverage).fold(0.0, f32::max)
}

/// Scores the files and their symbols, and sorts the files.
pub(super) fn rank(files: &mut [ReadFile], question: &Question, coverage: f32) {
    let wants_tests = question.words.is_about_tests();
    let brevity = 1.0 / (1.0 + (question.words.terms.len() as f32 / BRIEF_TERMS).powi(2));
    let by_brevity = |(long, brief): (f32, f32)| long + brevity * (brief - long);
    let mut declarers = FxHashMap::<u16, f32>::default();
    for file in files.iter().filter(|file| file.standing == Standing::Source) {
        for term in declared(file).into_keys() {
            *declarers.entry(term).or_default() += 1.0;
        }
    }
    let weights: Vec<f32> = files.iter().map(|file| weight(file, question)).collect();
    let signs = files.iter().zip(&weights).map(|(file, weight)| {
        signs(file, &declarers, wants_tests).map(|(worth, sign)| (worth, sign * weight))
    });
    let signs: Vec<_> = signs.collect();
    let most =
        |of: &dyn Fn(usize) -> f32| (0..weights.len()).map(of).fold(f32::MIN_POSITIVE, f32::max);
    let best: [f32; SIGNS] = std::array::from_fn(|sign| most(&|file| signs[file][sign].1));
    let best_path =
        most(&|at| weights[at] * (files[at].evidence.name.0 + files[at].evidence.folders));

    for ((file, signs), weight) in files.iter_mut().zip(signs).zip(weights) {
        score_symbols(file, question, wants_tests);
        let (candidate, evidence) = (&file.candidate, &file.evidence);
        let is_member = |claim| is_named_with_owner(claim, question);
        let named = file.text.claims.iter().zip(&file.symbols).filter(|it| it.1.named.is_some());
        let absolute = by_brevity(WHOLE_FILE_NAME) * evidence.name.1.powi(2)
            + FOLDERS * evidence.folders / best_path
            + FRAME * candidate.places.iter().map(|place| place.1).fold(0.0, f32::max)
            + QUOTED_MESSAGE * file.symbols.iter().map(message).fold(0.0, f32::max)
            + DECLARES_MEMBER * f32::from(named.map(|it| it.0).any(is_member))
            + HISTORY * candidate.history.sqrt()
            + by_brevity(LOG_LENGTH) * (evidence.words as f32 + 20.0).ln()
            + (MEANING + MEANING_ALONE * (1.0 - coverage).powi(3))
                * candidate.dense_rank.map_or(0.0, reciprocal);
        let shares = signs.iter().zip(best).map(|((worth, sign), best)| worth * sign / best);
        file.score = weight * absolute + shares.sum::<f32>();
    }
    files.sort_by(|one, other| {
        other
            .score
            .total_cmp(&one.score)
            .then_with(|| one.candidate.path.cmp(&other.candidate.path))
    });
}

/// What a file's evidence is multiplied by.
fn weight(file: &ReadFile, question: &Question) -> f32 {
    let has_tests = || file.text.claims.iter().any(|claim| claim.is_test);
    match file.standing {
        // A report that speaks of tests is seldom about one, but may be about what they are run with.
        Standing::Test if question.words.is_about_tests() => {
            if question.text.contains('\n') && has_tests() { 0.6 } else { 1.0 }
        }
        // So is a library for tests, which others import.
        Standing::Test if !has_tests() && file.symbols.len() > 1 => 0.6,
        standing => standing.weight(),
    }
}

const SIGNS: usize = 9;

/// The signs that count as a share of the best file's, each after its weight.
fn signs(
    file: &ReadFile,
    declarers: &FxHashMap<u16, f32>,
    wants_tests: bool,
) -> [(f32, f32); SIGNS] {
    let symbols = || {
        let all = file.symbols.iter().zip(&file.text.claims);
        // Rust keeps its tests beside the code.
        let counts =
            move |claim: &Claim| wants_tests || !claim.is_test || file.standing == Standing::Test;
        all.filter(move |(_, claim)| counts(claim)).map(|(symbol, _)| symbol)
    };
    let mut bodies: Vec<f32> = symbols().map(|it| it.body).collect();
    bodies.sort_unstable_by(|one, other| other.total_cmp(one));
    let shared_among = |term| declarers.get(term).copied().unwrap_or(1.0);
    [
        (BODY, file.evidence.body),
        (HEADLINE, file.evidence.headline),
        (BEST_SYMBOL, symbols().map(|it| it.body + it.name).fold(0.0, f32::max)),
        (BEST_THREE_SYMBOLS, bodies.iter().take(3).sum()),
        (TERMS_IN_ONE_SYMBOL, symbols().map(|it| it.distinct).fold(0.0, f32::max)),
        (WORD_PAIRS, symbols().map(|it| it.pairs).fold(0.0, f32::max)),
        (
            DECLARES_NAME,
            declared(file).iter().map(|(term, worth)| worth / shared_among(term)).sum(),
        ),
        (USED_BY_BEST, file.evidence.used),
        (FILE_NAME, file.evidence.name.0),
    ]
}

/// The question's names that a file declares, each with its worth.
fn declared(file: &ReadFile) -> FxHashMap<u16, f32> {
    let mut names = FxHashMap::default();
    for (symbol, claim) in file.symbols.iter().zip(&file.text.claims) {
        let share = match claim.scope {
            _ if claim.key.contains(PROTOTYPE) => 0.3,
            ClaimScope::Class => 1.0,
            ClaimScope::Declaration | ClaimScope::Config => 0.4,
            _ => 0.8,
        };
        if let Some((term, worth)) = symbol.named {
            let known: &mut f32 = names.entry(term).or_default();
            *known = known.max(share * worth);
        }
    }
    names
}

fn is_named_with_owner(claim: &Claim, question: &Question) -> bool {
    let names = question.words.qualified.iter();
    names.filter(|name| name.ends_with(claim.name.as_str())).any(|name| claim.is_named(name))
}

pub(super) fn score_symbols(file: &mut ReadFile, question: &Question, wants_tests: bool) {
    let best = file.symbols.iter().map(|it| it.body.max(it.name)).fold(f32::MIN_POSITIVE, f32::max);
    let claims = &file.text.claims;
    let owners: FxHashMap<_, _> =
        claims.iter().zip(&file.symbols).map(|(claim, it)| (claim.id, it.name)).collect();
    let frames = frames(file);
    for (position, (symbol, claim)) in file.symbols.iter_mut().zip(claims).enumerate() {
        let owner = claim.parent.and_then(|id| owners.get(&id)).copied().unwrap_or_default();
        let words = OWN_BODY * symbol.body
            + OWN_NAME * symbol.name
            + IS_NAMED * symbol.named.map_or(0.0, |(_, worth)| worth)
            + OWN_PAIRS * symbol.pairs;
        let is_member = symbol.named.is_some() && is_named_with_owner(claim, question);
        let evidence = words / best
            + IS_NAMED_WITH_OWNER * f32::from(is_member)
            + OWN_FRAME * frames.get(&position).copied().unwrap_or_default()
            + OWN_MESSAGE * message(symbol)
            + symbol.favour;
        let prior = match claim.scope {
            _ if claim.key.contains(PROTOTYPE) => -1.0,
            ClaimScope::Function => 0.9,
            _ => 0.2,
        };
        let prior = prior
            + OWNERS_NAME * owner / best
            + OWN_LOG_LENGTH * (symbol.words as f32 + 5.0).ln()
            + IS_TEST * f32::from(claim.is_test && !wants_tests && file.standing != Standing::Test);
        symbol.score = (evidence > 0.0).then_some(evidence + prior);
    }
}

/// How surely each symbol is the file's innermost frame. A trace may be of another version, so a
/// function's name counts for more than its line.
fn frames(file: &ReadFile) -> FxHashMap<usize, f32> {
    let mut frames = FxHashMap::default();
    for (depth, (place, _)) in file.candidate.places.iter().enumerate() {
        let Some(line) = place.line else { continue };
        let at_line = file.lines.get((line as usize).wrapping_sub(1)).map(|(owner, _)| *owner);
        let frame: Vec<&str> = words(&place.context).map(|(_, word)| word).collect();
        let claims = file.text.claims.iter().enumerate();
        let named = claims.filter(|(_, it)| {
            it.scope == ClaimScope::Function && frame.contains(&it.name.as_str())
        });
        let distance =
            |(at, it): &(usize, &Claim)| (Some(*at) != at_line, it.line_start.abs_diff(line));
        if let Some(position) = named.min_by_key(distance).map(|(at, _)| at).or(at_line) {
            frames.entry(position).or_insert(1.0 / (1.0 + depth as f32).sqrt());
        }
    }
    frames
}
