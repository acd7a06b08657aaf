//! The few changed lines by which a reader can settle a note.

use super::edits::Edits;
use super::shortened;
use super::weights::Weights;
use crate::code::Line;

const MOST_LINES: usize = 6;

/// A line that was removed, added, or rewritten.
struct Edit<'e> {
    old: Option<&'e Line>,
    new: Option<&'e Line>,
    weight: f32,
}

/// The excerpt, and its most telling line. `conflicts` are the numbers of today's lines that hold one.
pub(super) fn of(edits: &Edits, weights: &Weights, conflicts: &[u32]) -> (String, Option<String>) {
    let reworded = edits.reworded.iter().map(|(old, new)| (Some(*old), Some(*new)));
    let removed = edits.removed.iter().map(|(old, new)| (Some(*old), *new)).chain(reworded);
    let weigh =
        |lines: &[Line], at: Option<usize>| at.map_or(0.0, |at| weights.governing(lines, at));
    let mut all: Vec<Edit<'_>> = (removed.chain(edits.inserted().map(|at| (None, Some(at)))))
        .map(|(old, new)| {
            let weight = weigh(&edits.before, old).max(weigh(&edits.after, new));
            let (old, new) = (old.map(|at| &edits.before[at]), new.map(|at| &edits.after[at]));
            let is_conflict = new.is_some_and(|it| conflicts.contains(&it.number));
            Edit { old, new, weight: if is_conflict { f32::MAX } else { weight } }
        })
        .collect();
    all.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let witness = all.first().and_then(|it| it.new.or(it.old)).map(|it| it.text.trim().to_owned());
    let height =
        |edit: &Edit<'_>| usize::from(edit.old.is_some()) + usize::from(edit.new.is_some());
    let total: usize = all.iter().map(height).sum();
    let mut room = MOST_LINES;
    all.retain(|edit| room.checked_sub(height(edit)).inspect(|left| room = *left).is_some());
    let side = |sign: char, mut lines: Vec<&Line>| {
        lines.sort_by_key(|it| it.number);
        lines.into_iter().map(|it| format!("{sign}{}", shortened(&it.text))).collect::<Vec<_>>()
    };
    let mut lines = side('-', all.iter().filter_map(|it| it.old).collect());
    lines.extend(side('+', all.iter().filter_map(|it| it.new).collect()));
    let hidden = total - lines.len();
    lines.extend((hidden > 0).then(|| format!("… and {hidden} more")));
    (lines.join("\n"), witness)
}
