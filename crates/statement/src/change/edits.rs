//! Which lines a change removes, adds and rewrites. A line that only moves or wraps is none of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Change;
use super::rewording::Rewording;
use super::signs::is_branch;
use crate::code::{Line, lines, quantities};
use crate::{TermSet, Terms};

/// The share of their tokens by which a line is recognised after an edit.
const RECOGNISABLE: f32 = 0.45;
/// In a larger change, lines are not paired: it would take their number squared.
const MOST_COMPARISONS: usize = 100_000;

/// The two texts of a change, line by line.
pub(super) struct Edits {
    pub(super) before: Vec<Line>,
    pub(super) after: Vec<Line>,
    pub(super) elsewhere: Vec<Line>,
    /// The terms that the note's other code held before.
    pub(super) held_elsewhere: TermSet,
    /// Places in `before`, each with the place in `after` of what it has become.
    pub(super) removed: Vec<(usize, Option<usize>)>,
    /// Places in `after`.
    pub(super) added: Vec<usize>,
    /// Places in both of the lines that are rewritten to no effect, which those lists leave out.
    pub(super) reworded: Vec<(usize, usize)>,
}

impl Edits {
    pub(super) fn of(change: &Change<'_>, terms: &Terms) -> Self {
        let read = |text| lines(change.path, text, terms);
        let (before, after, elsewhere) =
            (read(change.before), read(change.after), read(change.elsewhere));
        let mut removed = surplus(&before, &after);
        let mut added = surplus(&after, &before);
        let others = read(change.others_before);
        let brought = stream(&others);
        // A line that differs from a removed one only in its numbers is that one, whoever else has it.
        let shapes: FxHashSet<_> = removed.iter().map(|at| sorted_tokens(&before[*at])).collect();
        added.retain(|at| {
            let line = &after[*at];
            line.tokens().count() < 3
                || !brought.contains(&line.spelling)
                || shapes.contains(&sorted_tokens(line))
        });
        let relocated = stream(&elsewhere);
        let mut pairs = pair(&removed, &added, &before, &after);
        // What left for a helper function is not gone, unless an edited copy took its place.
        removed.retain(|at| {
            let line = &before[*at];
            pairs.contains_key(at)
                || line.tokens().count() < 2
                || !relocated.contains(&line.spelling)
        });
        let rewritten = removed.iter().filter_map(|at| Some((*at, *pairs.get(at)?)));
        let as_lines = |(old, new): (usize, usize)| (&before[old], &after[new]);
        let rewording =
            Rewording::of(change.name, (&before, &after), rewritten.clone().map(as_lines));
        let reworded: Vec<_> =
            rewritten.filter(|it| rewording.explains(&before[it.0], &after[it.1])).collect();
        let (olds, news): (FxHashSet<usize>, FxHashSet<usize>) = reworded.iter().copied().unzip();
        removed.retain(|at| !olds.contains(at));
        added.retain(|at| !news.contains(at));
        let removed = removed.into_iter().map(|at| (at, pairs.remove(&at))).collect();
        Self { before, after, elsewhere, held_elsewhere: held(&others), removed, added, reworded }
    }

    pub(super) fn removed_lines(&self) -> impl Iterator<Item = (&Line, Option<&Line>)> {
        self.removed.iter().map(|(old, new)| (&self.before[*old], new.map(|at| &self.after[at])))
    }

    pub(super) fn added_lines(&self) -> impl Iterator<Item = &Line> {
        self.added.iter().map(|at| &self.after[*at])
    }

    /// The places of the added lines that are no rewriting of another.
    pub(super) fn inserted(&self) -> impl Iterator<Item = usize> {
        let rewritten: FxHashSet<usize> = self.removed.iter().filter_map(|it| it.1).collect();
        self.added.iter().copied().filter(move |at| !rewritten.contains(at))
    }

    /// Whether lines with some terms have only changed their places: into another block or, where
    /// `order_counts` or nothing else has changed, past each other.
    pub(super) fn is_rearranged(&self, terms: TermSet, order_counts: bool) -> bool {
        let is_only_change = self.removed.is_empty() && self.added.is_empty();
        let places = |own: &'_ [Line], other: &[Line]| -> Vec<(String, Option<String>)> {
            let once = |lines: &[Line], line: &Line| {
                lines.iter().filter(|it| it.spelling == line.spelling).count() == 1
            };
            let kept = own
                .iter()
                .filter(|it| !(it.terms & terms).is_empty())
                .take(64)
                .filter(|it| once(own, it) && once(other, it));
            let block = |line: &Line| {
                line.parent
                    .filter(|at| is_only_change && is_branch(&own[*at]))
                    .map(|at| own[at].spelling.clone())
            };
            kept.map(|it| (it.spelling.clone(), block(it))).collect()
        };
        (order_counts || is_only_change)
            && places(&self.before, &self.after) != places(&self.after, &self.before)
    }

    /// Whether nothing but versions has changed.
    pub(super) fn is_only_a_bump(&self) -> bool {
        let words = |line: &Line| line.text.replace(|it: char| !it.is_alphabetic(), "");
        let has_version =
            |line: &Line| quantities(&line.text).iter().any(|it| it.quantity.is_version);
        self.removed.len() == self.added.len()
            && self.removed_lines().all(|(old, new)| {
                new.is_some_and(|new| {
                    (has_version(old) || has_version(new)) && words(old) == words(new)
                })
            })
    }

    /// Whether the code had these tokens in a row, and no longer has.
    pub(super) fn has_lost(&self, spelling: &str) -> bool {
        let has = |lines: &[Line]| stream(lines).contains(spelling);
        has(&self.before) && !has(&self.after) && !has(&self.elsewhere)
    }

    /// The terms that the code held, and that neither it nor its helpers hold now.
    pub(super) fn vanished(&self) -> TermSet {
        held(&self.before) - held(&self.after) - held(&self.elsewhere)
    }

    /// The terms that it holds only now.
    pub(super) fn appeared(&self) -> TermSet {
        held(&self.after)
            - held(&self.before)
            - (self.held_elsewhere - self.added_lines().map(|it| it.terms).collect())
    }
}

pub(super) fn held(lines: &[Line]) -> TermSet {
    lines.iter().map(|it| it.terms).collect()
}

fn stream(lines: &[Line]) -> String {
    lines.iter().map(|it| it.spelling.trim_end()).chain([" "]).collect()
}

/// The lines of `own` that `other` has fewer of, however it is wrapped.
fn surplus(own: &[Line], other: &[Line]) -> Vec<usize> {
    let mut unmatched: FxHashMap<&str, usize> = FxHashMap::default();
    for line in other {
        *unmatched.entry(&line.spelling).or_default() += 1;
    }
    let mut is_surplus = |line: &Line| match unmatched.get_mut(&*line.spelling) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    };
    let mut places: Vec<usize> = (0..own.len()).filter(|at| is_surplus(&own[*at])).collect();
    if places.len() * other.len() <= 10 * MOST_COMPARISONS {
        let (ours, theirs) = (stream(own), stream(other));
        // With its neighbour's first token, lest `x = 3` be found in `x = 3 * 60`.
        let is_rewrapped = |at: usize| {
            let spelling = &own[at].spelling;
            theirs.matches(spelling).count() >= ours.matches(spelling).count()
                && own
                    .get(at + 1)
                    .and_then(|it| it.tokens().next())
                    .is_none_or(|next| theirs.contains(&format!("{spelling}{next} ")))
                && !other.iter().any(|it| at + 1 == own.len() && it.spelling.starts_with(spelling))
        };
        places.retain(|at| !is_rewrapped(*at));
    }
    places
}

fn pair(
    removed: &[usize],
    added: &[usize],
    before: &[Line],
    after: &[Line],
) -> FxHashMap<usize, usize> {
    let mut pairs = FxHashMap::default();
    if removed.len() * added.len() > MOST_COMPARISONS {
        return pairs;
    }
    let (old, new): (Vec<_>, Vec<_>) = (
        removed.iter().map(|at| sorted_tokens(&before[*at])).collect(),
        added.iter().map(|at| sorted_tokens(&after[*at])).collect(),
    );
    let neighbour =
        |lines: &'_ [Line], at: usize| at.checked_sub(1).map(|it| lines[it].spelling.clone());
    let mut scored = Vec::new();
    for (old, from) in old.iter().zip(removed) {
        for (new, to) in new.iter().zip(added) {
            let score = likeness(old, new);
            if score >= RECOGNISABLE / 2.0 {
                let is_in_place = neighbour(before, *from) == neighbour(after, *to);
                scored.push((
                    score + if is_in_place { RECOGNISABLE / 2.0 } else { 0.0 },
                    *from,
                    *to,
                ));
            }
        }
    }
    scored.retain(|it| it.0 >= RECOGNISABLE);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut is_taken = vec![false; after.len()];
    for (_, from, to) in scored {
        if !pairs.contains_key(&from) && !std::mem::replace(&mut is_taken[to], true) {
            pairs.insert(from, to);
        }
    }
    pairs
}

/// Its words, with any number as good as another.
fn sorted_tokens(line: &Line) -> Vec<&str> {
    let words = line.tokens().filter(|it| it.starts_with(crate::words::is_letter));
    let mut tokens: Vec<&str> =
        words.map(|it| if it.starts_with(char::is_numeric) { "0" } else { it }).collect();
    tokens.sort_unstable();
    tokens.dedup();
    tokens
}

fn likeness(one: &[&str], other: &[&str]) -> f32 {
    let shared = one.iter().filter(|it| other.binary_search(it).is_ok()).count();
    (2 * shared) as f32 / (one.len() + other.len()).max(1) as f32
}

/// What an edit takes out of a line and puts in, without what both begin and end with.
pub(super) fn replaced<'l>(old: &'l Line, new: &'l Line) -> (Vec<&'l str>, Vec<&'l str>) {
    let (mut old, mut new): (Vec<_>, Vec<_>) = (old.tokens().collect(), new.tokens().collect());
    while old.last().is_some() && old.last() == new.last() {
        old.pop();
        new.pop();
    }
    let common = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    (old.split_off(common), new.split_off(common))
}
