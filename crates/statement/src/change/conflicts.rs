//! Where the code now says otherwise than the note, in so many words.

use super::edits::{Edits, held, replaced};
use super::signature::parameters;
use super::{Change, Conflict};
use crate::code::{Line, Number, quantities, strings};
use crate::words::{fold, is_letter, occurrences, subwords};
use crate::{Denial, Statement, TermKind, TermSet};

/// A conflict, with the line of today's code that shows it.
pub(super) type Finding<'e> = (Conflict, &'e Line);

pub(super) fn find<'e>(
    statement: &Statement,
    change: &Change<'_>,
    edits: &'e Edits,
) -> Vec<Finding<'e>> {
    let mut found = Vec::new();
    for (place, (old, new)) in edits.removed.iter().map(|it| it.0).zip(edits.removed_lines()) {
        let Some(new) = new else { continue };
        let conflicts = (values(statement, edits, place, new).into_iter())
            .chain(name(statement, edits, old, new))
            .chain(phrase(statement, edits, old, new))
            .chain(switch(statement, old, new));
        found.extend(conflicts.map(|it| (it, new)));
    }
    found.extend(signature(statement, change, edits));
    found.extend(present(statement, edits));
    // Of "vitest 2 (^2.1.9)", the more exact is enough.
    found.sort_by_key(|it| (it.1.number, std::cmp::Reverse(it.0.note_says.len())));
    found.dedup_by(|later, first| {
        later.0.code_says == first.0.code_says || later.0.note_says == first.0.note_says
    });
    found
}

/// The stated values that the line at `place` held, and for which `new` has others.
fn values(statement: &Statement, edits: &Edits, place: usize, new: &Line) -> Vec<Conflict> {
    let (terms, old) = (&statement.terms, &edits.before[place]);
    if set_unrelated_names(old, new) {
        return Vec::new();
    }
    let (olds, news) = (quantities(&old.text), quantities(&new.text));
    let is_in =
        |number: &Number, others: &[Number]| others.iter().any(|it| it.quantity == number.quantity);
    let lost = (old.terms - new.terms) & terms.of_kind(TermKind::Value);
    let conflict = |term: usize| {
        if !is_where_stated(statement, edits, place, term) {
            return None;
        }
        let stated = |it: &Number| terms.describing(&it.quantity).has(term);
        let gone: Vec<&Number> = olds.iter().filter(|it| !is_in(it, &news)).collect();
        gone.iter().find(|it| stated(it))?;
        let fresh: Vec<&Number> = news.iter().filter(|it| !is_in(it, &olds)).collect();
        let is_only_unit =
            |number: &Number| spelling(&new.text, number) == spelling(&old.text, gone[0]);
        let code_says = match fresh[..] {
            [] => constant(statement, edits, (old, new), term)?,
            [number] if gone.len() == 1 && !is_only_unit(number) => spelling(&new.text, number),
            // Which has replaced which is for the reader to see.
            _ => super::shortened(new.text.trim()),
        };
        Some(Conflict { note_says: terms.get(term).text.clone(), code_says })
    };
    lost.places().filter_map(conflict).collect()
}

/// One setting has gone and another has come, and their lines only look alike.
fn set_unrelated_names(old: &Line, new: &Line) -> bool {
    let words = |line: &Line| {
        let head = line.text.split(['=', ':']).next().filter(|it| it.len() < line.text.len())?;
        let name = head.split_whitespace().next_back().filter(|it| it.chars().all(is_letter))?;
        Some(subwords(name).map(fold).collect::<Vec<_>>())
    };
    words(old).zip(words(new)).is_some_and(|(old, new)| !old.iter().any(|it| new.contains(it)))
}

/// Whether the line at `place` is the one that a value of the note comes from. Another line may hold
/// the same number by chance, and then shares fewer of the note's words.
fn is_where_stated(statement: &Statement, edits: &Edits, place: usize, term: usize) -> bool {
    let context = |lines: &[Line], line: &Line| {
        let above = line.parent.map(|at| lines[at].terms).unwrap_or_default();
        2 * (line.terms - TermSet::of(term)).len()
            + ((line.comment_terms | above) - line.terms).len()
    };
    let own = context(&edits.before, &edits.before[place]);
    let mut rivals = edits.after.iter().filter(|it| it.terms.has(term));
    (own > 0 || !statement.terms.get(term).is_commonplace())
        && rivals.all(|it| context(&edits.after, it) < own)
}

/// With its unit, where that is not a part of the number.
fn spelling(line: &str, number: &Number) -> String {
    let digits = &line[number.bytes.clone()];
    let has_bare_unit = number.quantity.unit.is_some() && digits.ends_with(char::is_numeric);
    let value = line.split_once(" = ").filter(|it| it.0.len() < number.bytes.start).map(|it| it.1);
    let value = value.filter(|it| has_bare_unit && it.len() <= 40).unwrap_or(digits);
    value.trim_end_matches([';', ',']).to_owned()
}

/// The other value of a constant that has taken a stated number's place.
fn constant(
    statement: &Statement,
    edits: &Edits,
    (old, new): (&Line, &Line),
    term: usize,
) -> Option<String> {
    let (_, put) = replaced(old, new);
    let name = put.last()?;
    let line =
        edits.elsewhere.iter().find(|it| crate::declared_names(&it.text).any(|it| it == *name))?;
    let [number] = &quantities(&line.text)[..] else { return None };
    (!statement.terms.describing(&number.quantity).has(term)).then(|| spelling(&line.text, number))
}

/// A string or name that the note gives, where only that has been replaced.
fn name(statement: &Statement, edits: &Edits, old: &Line, new: &Line) -> Option<Conflict> {
    let terms = &statement.terms;
    let gone = old.terms & edits.vanished();
    let (olds, news) = (strings(&old.text), strings(&new.text));
    let (taken, put) = replaced(old, new);
    let changed: Vec<_> = olds.iter().zip(&news).filter(|it| it.0 != it.1).collect();
    let (was, is, is_string) = match (&changed[..], &taken[..], &put[..]) {
        ([(was, is)], ..) if olds.len() == news.len() => (**was, **is, true),
        (_, [was], [is]) if is.starts_with(is_letter) => (*was, *is, false),
        _ => return None,
    };
    // A setting's bare value is as good as a string.
    let is_value = is_string
        || old.spelling.ends_with(&format!(": {was} "))
        || old.spelling.ends_with(&format!("= {was} "));
    let is_whole = |at: &usize| {
        let term = terms.get(*at);
        term.denial == Denial::None
            && fold(&term.text) == fold(was)
            && (term.kind == TermKind::Name || (term.kind == TermKind::Word && is_value))
    };
    let term = gone.places().find(is_whole)?;
    Some(Conflict { note_says: terms.get(term).text.clone(), code_says: is.to_owned() })
}

/// A string of several words that the note spells out, where another has taken its place.
fn phrase(statement: &Statement, edits: &Edits, old: &Line, new: &Line) -> Option<Conflict> {
    let (olds, news) = (strings(&old.text), strings(&new.text));
    let mut changed = olds.iter().zip(&news).filter(|it| it.0 != it.1 && olds.len() == news.len());
    let is_kept =
        |text: &str| edits.after.iter().chain(&edits.elsewhere).any(|it| it.text.contains(text));
    let (was, is) = changed
        .find(|(was, is)| statement.spells(was) && !statement.spells(is) && !is_kept(was))?;
    Some(Conflict { note_says: (*was).to_owned(), code_says: super::shortened(is) })
}

/// A setting that the note names, turned from what it says to the opposite.
fn switch(statement: &Statement, old: &Line, new: &Line) -> Option<Conflict> {
    let truth = |word: &str| word.to_ascii_lowercase().parse::<bool>().ok();
    let (taken, put) = replaced(old, new);
    let ([was], [is]) = (&taken[..], &put[..]) else { return None };
    let was = truth(was).filter(|was| truth(is) == Some(!was))?;
    let (_, word) = statement.switches.iter().find(|it| it.0 == was)?;
    (!old.terms.is_empty())
        .then(|| Conflict { note_says: word.clone(), code_says: (*is).to_owned() })
}

/// A call as the note spells or counts it, which no longer fits the parameters.
fn signature<'e>(
    statement: &Statement,
    change: &Change<'_>,
    edits: &'e Edits,
) -> Option<Finding<'e>> {
    let (old, _) = parameters(&edits.before, change.name)?;
    let (new, line) = parameters(&edits.after, change.name).filter(|it| it.0 != old)?;
    let code_says = format!("{}({})", change.name, new.names.join(", "));
    let spelt =
        statement.calls.iter().filter(|it| it.0 == change.name).find_map(|(name, arguments)| {
            (old.fit(arguments) && !(new.fit(arguments) && old.names_hold(&new, arguments)))
                .then(|| format!("{name}({})", arguments.join(", ")))
        });
    let counted =
        statement.arity.as_ref().filter(|(count, _)| old.take(*count) && !new.take(*count));
    let is_dropped = |name: &&String| {
        let term =
            statement.terms.names_and_words_in(name) & statement.terms.of_kind(TermKind::Name);
        !new.names.contains(name) && !(term & edits.vanished()).is_empty()
    };
    // `**options` may have taken it in, and a call that never fitted is of another function.
    let is_another = statement.calls.iter().any(|it| it.0 == change.name && !old.fit(&it.1));
    let is_absorbed = new.is_variadic && !old.is_variadic;
    let dropped =
        old.names.iter().find(is_dropped).filter(|_| !is_another && !is_absorbed).cloned();
    let note_says = spelt.or_else(|| counted.map(|it| it.1.clone())).or(dropped)?;
    Some((Conflict { note_says, code_says }, line))
}

/// What the note says is absent, and was.
fn present<'e>(statement: &Statement, edits: &'e Edits) -> Option<Finding<'e>> {
    let terms = &statement.terms;
    let denied = terms.select(|it| it.denial == Denial::Direct && it.kind != TermKind::Value);
    let term = (denied & edits.appeared()).places().find(|at| {
        let term = terms.get(*at);
        let is_whole = |line: &Line| occurrences(&line.text, &term.text).next().is_some();
        // Of a phrase, all must be there.
        term.kind == TermKind::Name && edits.added_lines().any(is_whole)
            || (denied - held(&edits.after)).is_empty()
    })?;
    let line = edits
        .added_lines()
        .filter(|it| it.terms.has(term))
        .min_by_key(|it| (denied - it.terms).len())?;
    let note_says = format!("no {}", terms.get(term).text);
    Some((Conflict { note_says, code_says: super::shortened(line.text.trim()) }, line))
}
