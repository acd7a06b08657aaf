//! What a change does to the lines that hold a note's terms.
//!
//! Refactoring rewrites such lines and keeps their terms together. A change of behaviour takes terms
//! away, brings new ones, alters an operator or puts a new condition among them.

use super::edits::{Edits, held, replaced};
use super::weights::Weights;
use crate::code::{Line, strings};
use crate::{Denial, Statement, TermKind, TermSet};

/// In a change of no more lines, each is its purpose.
const FOCUSED: usize = 6;
/// Each new line is compared with all others, and the first ones show enough.
const MOST_INSERTED: usize = 500;

/// Each is about 1 where it shows clearly: the weight of the line or terms in which it shows most.
#[derive(Debug, Default)]
pub(super) struct Signs {
    /// Words of the note that the code no longer has, and those that it has only now.
    pub(super) vanished: f32,
    pub(super) appeared: f32,
    /// What the note denies is on more lines than before.
    pub(super) denied: f32,
    /// Terms that shared a line no longer do.
    pub(super) separated: f32,
    /// An operator, a number or an order has changed, and little else on its line; or a line has
    /// come under a condition.
    pub(super) altered: f32,
    /// A list or a condition has grown, or a branch or an exit is new or gone.
    pub(super) new_case: f32,
    /// Another line is new.
    pub(super) added: f32,
    /// A small change brings a condition, wherever it stands.
    pub(super) guarded: f32,
    /// It raises or catches more errors, or fewer.
    pub(super) raises: f32,
    /// Whether any line that does something differs.
    pub(super) has_effect: bool,
    /// Whether a comparison or a negation is among what is altered.
    pub(super) compares_otherwise: bool,
}

impl Signs {
    pub(super) fn of(statement: &Statement, edits: &Edits, weights: &Weights) -> Self {
        let comments = |lines: &mut dyn Iterator<Item = &Line>| {
            lines.map(|it| it.comment_terms).collect::<TermSet>()
        };
        let explained = comments(&mut edits.added_lines())
            - comments(&mut edits.before.iter())
            - held(&edits.before);
        let count = |lines: &[Line], at: usize| lines.iter().filter(|it| it.terms.has(at)).count();
        let denied = weights.telling & statement.terms.select(|it| it.denial == Denial::Direct);
        let has_grown = |at: usize| count(&edits.after, at) > count(&edits.before, at);
        // One logging call for another leaves all as it was.
        let removed = edits
            .removed_lines()
            .filter(|(old, new)| !new.is_some_and(|new| has_same_effect(old, new)));
        let touched: TermSet = removed.map(|it| it.0.terms).collect();
        let growth = |words: &str| uses(&edits.after, words).cmp(&uses(&edits.before, words));
        let is_focused = edits.removed.len() + edits.added.len() <= FOCUSED;
        let mut signs = Self {
            vanished: f32::from(!(edits.vanished() & touched & weights.telling).is_empty()),
            appeared: ((edits.appeared() | explained) & weights.telling).len().min(2) as f32 / 2.0,
            denied: f32::from(
                edits
                    .added_lines()
                    .filter(|it| !is_inert(it))
                    .any(|line| (line.terms & denied).places().any(has_grown)),
            ),
            guarded: f32::from(
                is_focused && growth("if unless guard case when elif elsif").is_gt(),
            ),
            raises: f32::from(growth("throw raise panic bail catch except rescue").is_ne()),
            ..Self::default()
        };
        for (old, new) in &edits.removed {
            signs.note_removed(statement, edits, weights, *old, *new);
        }
        for at in edits.inserted().take(MOST_INSERTED) {
            signs.note_inserted(edits, weights, at);
        }
        signs
    }

    fn note_inserted(&mut self, edits: &Edits, weights: &Weights, at: usize) {
        let (line, weight) = (&edits.after[at], weights.governing(&edits.after, at));
        raise(if is_branch(line) { &mut self.new_case } else { &mut self.added }, weight);
        self.has_effect |= !is_inert(line);
        // The note lists the members of something that has gained one.
        let is_type = |it: &str| matches!(it, "interface" | "enum" | "trait" | "protocol");
        let is_in_type = line.parent.is_some_and(|at| edits.after[at].tokens().any(is_type));
        let is_member = |it: &Line| is_in_type || it.tokens().count() <= 4;
        let is_listed =
            |it: &&Line| it.parent == line.parent && is_member(it) && !it.terms.is_empty();
        if is_member(line) && edits.after.iter().filter(is_listed).count() > 1 && !is_inert(line) {
            raise(&mut self.new_case, 1.5);
        }
        if line.tokens().any(|it| matches!(it, "if" | "unless")) {
            let inside =
                (at + 1..edits.after.len()).take_while(|it| edits.after[*it].parent == Some(at));
            let kept = inside.filter(|it| edits.added.binary_search(it).is_err());
            raise(&mut self.altered, weights.sum(kept.map(|it| edits.after[it].terms).collect()));
        }
    }

    fn note_removed(
        &mut self,
        statement: &Statement,
        edits: &Edits,
        weights: &Weights,
        at: usize,
        new: Option<usize>,
    ) {
        let (old, weight) = (&edits.before[at], weights.governing(&edits.before, at));
        if new.is_some_and(|it| has_same_effect(old, &edits.after[it])) {
            return;
        }
        let apart =
            edits.after.iter().chain(&edits.elsewhere).map(|it| weights.sum(old.terms - it.terms));
        raise(&mut self.separated, apart.fold(weights.sum(old.terms), f32::min));
        self.has_effect |= !is_inert(old);
        let Some(new) = new.map(|it| &edits.after[it]) else {
            if is_branch(old) {
                raise(&mut self.new_case, weight);
            }
            return;
        };
        if is_another_item(statement, old, new) {
            return;
        }
        let (taken, put) = replaced(old, new);
        let lost = taken.iter().filter(|it| !put.contains(it));
        let differing: Vec<&str> =
            lost.chain(put.iter().filter(|it| !taken.contains(it))).copied().collect();
        let values = statement.terms.of_kind(TermKind::Value) & weights.telling;
        let is_slight = taken.len().min(put.len()) <= 3 && taken.len().max(put.len()) <= 12;
        let is_logic = differing.iter().any(|it| is_logic(it))
            || (differing.is_empty() && taken.len() == put.len());
        // A new parameter with a default changes nothing for those who leave it out.
        let is_new_parameter = taken.is_empty() && put.contains(&"=");
        let compares = differing
            .iter()
            .any(|it| matches!(*it, "<" | ">" | "<=" | ">=" | "==" | "!=" | "!" | "not"))
            && taken.len().max(put.len()) <= 2;
        // A value that still holds has only been spelt anew.
        let is_respelt = !(old.terms & new.terms & values).is_empty() && !compares;
        if is_slight && is_logic && !is_new_parameter && !is_respelt {
            self.compares_otherwise |= compares;
            raise(&mut self.altered, weight);
        } else if taken.iter().all(|it| put.contains(it)) {
            raise(&mut self.new_case, weight);
        } else {
            raise(&mut self.added, weight);
        }
    }
}

/// Whether of several parameters or arguments on a line, only those changed that the note has no word of.
fn is_another_item(statement: &Statement, old: &Line, new: &Line) -> bool {
    let (old, new): (Vec<_>, Vec<_>) =
        (old.text.split(", ").collect(), new.text.split(", ").collect());
    let is_apart = |(was, is): (&&str, &&str)| {
        let is_named = was.contains('=') && !was.contains("==");
        was == is
            || (is_named && (statement.terms.held_by(was) | statement.terms.held_by(is)).is_empty())
    };
    old.len() > 2 && old.len() == new.len() && old.iter().zip(&new).all(is_apart)
}

fn raise(sign: &mut f32, weight: f32) {
    *sign = sign.max(weight.min(1.5));
}

fn uses(lines: &[Line], words: &str) -> usize {
    lines
        .iter()
        .flat_map(Line::tokens)
        .filter(|token| words.split(' ').any(|it| it == *token))
        .count()
}

fn is_logic(token: &str) -> bool {
    const LOGIC: &str =
        "+ - * / % ! < > <= >= == != | & ^ $ not and or true false True False unless if await";
    token.starts_with(char::is_numeric) || LOGIC.split(' ').any(|it| it == token)
}

pub(super) fn is_branch(line: &Line) -> bool {
    const BRANCHES: &str = "if else elif elsif unless for while with try case when catch except rescue return throw raise \
                            continue break bail panic";
    line.tokens().any(|token| BRANCHES.split(' ').any(|it| it == token))
}

/// Both lines only log, or differ only in the wording of a message and keep the note's terms.
fn has_same_effect(old: &Line, new: &Line) -> bool {
    let code = |line: &Line| {
        strings(&line.text).iter().fold(line.text.clone(), |text, it| text.replacen(it, "", 1))
    };
    (is_inert(old) && is_inert(new))
        || (new.is_message() && (old.terms - new.terms).is_empty() && code(old) == code(new))
}

/// Logging and the like, which no note depends on unless it says so.
fn is_inert(line: &Line) -> bool {
    const OUTPUT: &str =
        "log logger logging console tracing print println debug trace info warn metrics";
    let first = line.tokens().find(|it| !matches!(*it, "self" | "this" | "." | "_"));
    line.spelling.starts_with(" error ! ")
        || first.is_some_and(|first| {
            OUTPUT.split(' ').any(|it| it.eq_ignore_ascii_case(first.trim_start_matches('_')))
        })
}
