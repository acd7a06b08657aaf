//! Whether a change that contradicts nothing touches what a note speaks of.
//!
//! Some signs are enough alone. The others add up, together with how little the note gives to go
//! by. Their weights are those of a logistic regression on `benchmarks/anchors/notes/development.jsonl`, rounded.

use super::edits::{Edits, held};
use super::signs::Signs;
use super::weights::Weights;
use super::{Change, Role};
use crate::note::Reach;
use crate::{Denial, Statement, TermKind};

/// The sum that makes a note suspect.
const ENOUGH: f32 = 4.7;
/// Code that holds less of a note than this gives no lines to go by, and more than that all of it.
const LOCATED: f32 = 1.0;
const BORNE_OUT: f32 = 10.0;
/// In code of no more lines, nothing is elsewhere.
const SHORT: usize = 3;
/// The weight of a word that only one line has.
const ONE_WORD: f32 = 0.5;

pub(super) fn is_raised(
    statement: &Statement,
    change: &Change<'_>,
    edits: &Edits,
    weights: &Weights,
) -> bool {
    let terms = &statement.terms;
    let distinctive = weights.telling & terms.select(crate::Term::is_distinctive);
    let denied = weights.telling & terms.select(|it| it.denial != Denial::None);
    if !(edits.vanished() & distinctive).is_empty() || !(edits.appeared() & denied).is_empty() {
        return true;
    }
    if edits.removed.is_empty() && edits.added.is_empty() {
        return edits.is_rearranged(weights.telling, statement.states_order)
            || change.before == change.after;
    }
    let located = weights.telling & held(&edits.before);
    let has_values = !(located & terms.of_kind(TermKind::Value)).is_empty();
    if edits.is_only_a_bump() && !has_values && !statement.speaks_of_versions {
        return false;
    }
    if statement.snippets.iter().any(|it| edits.has_lost(it))
        || (statement.states_order && edits.is_rearranged(distinctive, true))
    {
        return true;
    }
    let signs = Signs::of(statement, edits, weights);
    // A change that only alters the logic of one of the note's lines is aimed at it.
    let is_one_line = edits.removed.len() == 1 && edits.added.len() == 1;
    if is_one_line && signs.altered >= ONE_WORD && (signs.compares_otherwise || !has_values) {
        return true;
    }
    let support = weights.of_body(&edits.before);
    let is_blind =
        change.role == Role::Subject && (support < LOCATED || edits.before.len() <= SHORT);
    let is_absolute = f32::from(statement.reach != Reach::Partial);
    let weighted = [
        (1.4, signs.vanished),
        (1.0, signs.appeared),
        (0.6, signs.denied),
        (1.0, signs.separated),
        (0.6, signs.altered),
        (0.6, signs.added),
        (0.6, signs.guarded),
        (0.5, signs.raises),
        // Any new case may be the exception that a note does not allow.
        (0.6, is_absolute * signs.new_case),
        (0.6, is_absolute),
        (0.5, f32::from(statement.denies_more())),
        (0.8, f32::from(statement.warns)),
        // A note that gives values is mostly about them, and they hold.
        (1.0, f32::from(!has_values)),
        // A setting means what its words say. Code can change its behaviour and keep them.
        (0.8, f32::from(change.is_program)),
        (0.6, f32::from(change.is_program && is_blind && !has_values)),
        (1.0, 1.0 - support.min(BORNE_OUT) / BORNE_OUT),
        (1.4, 1.0 - located.len() as f32 / weights.telling.len().max(1) as f32),
        (0.3, f32::from(change.role != Role::Context)),
    ];
    signs.has_effect && weighted.iter().map(|(weight, sign)| weight * sign).sum::<f32>() >= ENOUGH
}
