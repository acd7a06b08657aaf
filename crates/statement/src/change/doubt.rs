//! Whether a change that contradicts nothing touches what a note speaks of.
//!
//! Some signs are enough alone. The others add up, together with how little the note gives to go
//! by. Their weights are those of a logistic regression on `benchmarks/anchors/notes/development.jsonl`, rounded.

use super::edits::{Edits, held};
use super::signs::Signs;
use super::weights::Weights;
use super::{Change, Role};
use crate::note::Reach;
use crate::words::subwords;
use crate::{Denial, Line, Statement, TermKind, TermSet};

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
    // An HTTP status is the outcome of some behaviour, which may change and keep it.
    let values = terms.select(|it| it.kind == TermKind::Value && !it.may_be_status());
    let has_values = !(located & values).is_empty();
    if edits.is_only_a_bump() && !has_values && !statement.speaks_of_versions {
        return false;
    }
    if statement.snippets.iter().any(|it| edits.has_lost(it))
        || (statement.states_order && edits.is_rearranged(distinctive, true))
    {
        return true;
    }
    if is_left_only_in_messages(statement, edits)
        || (change.is_program && replaces_a_default(statement, edits, weights))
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
    let is_located = support + weights.sum(edits.held_elsewhere - located) >= LOCATED;
    let is_blind = change.role == Role::Subject && (!is_located || edits.before.len() <= SHORT);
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

/// A value has left the code, and a log message or a help text was forgotten.
fn is_left_only_in_messages(statement: &Statement, edits: &Edits) -> bool {
    let in_code = |lines: &[Line]| {
        lines.iter().filter(|it| !it.is_message()).map(|it| it.terms).collect::<TermSet>()
    };
    let values = statement.terms.select(|it| it.kind == TermKind::Value && it.is_stated());
    !((values & in_code(&edits.before)) - in_code(&edits.after) - in_code(&edits.elsewhere))
        .is_empty()
}

/// The whole change replaces a literal, which is called as the note calls the default that it describes.
fn replaces_a_default(statement: &Statement, edits: &Edits, weights: &Weights) -> bool {
    let ([(old, Some(new))], [_]) = (&edits.removed[..], &edits.added[..]) else { return false };
    let (old, new) = (&edits.before[*old], &edits.after[*new]);
    let [Some((name, value)), Some((new_name, _))] =
        [old, new].map(|it| it.text.split_once([':', '=']))
    else {
        return false;
    };
    let value = value.trim().trim_end_matches([',', ';']);
    let is_literal = value.starts_with(|it: char| "\"'[".contains(it) || it.is_ascii_digit())
        || ["nil", "none", "null"].iter().any(|it| value.eq_ignore_ascii_case(it));
    let own = name.trim_end().rsplit([' ', '\t', '.']).next().unwrap_or_default();
    let is_said = |word| !(statement.terms.held_by(word) & weights.telling).is_empty();
    statement.speaks_of_defaults()
        && is_literal
        && name == new_name
        && !name.contains('(')
        && subwords(own).next().is_some()
        && subwords(own).all(is_said)
        && (new.terms & statement.terms.of_kind(TermKind::Value)).is_empty()
}
