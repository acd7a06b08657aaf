//! The symbols that differ between two states of some files.

use std::sync::Arc;

use moorline_graph::Claim;
use moorline_syntax::{ClaimScope, Language, Symbol};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::judge::CodeSpan;
use crate::tree_view::{Document, Resemblance, SUBSTANTIAL, TreeView, words};

/// Beyond this many pairs, only exact renames are looked for.
const MOST_COMPARED: usize = 250_000;

/// How a symbol differs, the likeliest to break its users first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// It is gone.
    Removed,
    /// It has another name.
    Renamed,
    /// It is in another file.
    Moved,
    /// Its head differs.
    Signature,
    /// Only its body differs.
    Body,
    /// It is new.
    Added,
}

impl ChangeKind {
    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Moved => "moved",
            Self::Signature => "signature",
            Self::Body => "body",
            Self::Added => "added",
        }
    }
}

/// One symbol that differs.
#[derive(Debug, Clone)]
pub struct Change {
    /// How.
    pub kind: ChangeKind,
    /// As it is today, or as it was if it is gone.
    pub claim: Claim,
    /// As it was, unless it is new.
    pub before: Option<Claim>,
}

/// A symbol that is on one side only.
struct Loose {
    claim: Claim,
    words: words::Words,
}

impl TreeView {
    /// What differs in these files since `before`: the innermost symbols only, and a file itself
    /// only if none of its symbols does.
    pub fn changes(&self, before: &Self, paths: &[String]) -> Result<Vec<Change>> {
        let (mut changes, mut gone, mut new) = (Vec::new(), Vec::new(), Vec::new());
        let parsable = paths.iter().filter(|path| Language::of_path(path).is_some());
        let sides: Vec<_> = parsable.flat_map(|path| [(before, path), (self, path)]).collect();
        sides.par_iter().try_for_each(|(side, path)| {
            let _parsed = side.load_uncached(path).map(|it| it.record().is_some());
            self.deadline.check()
        })?;
        for path in paths {
            self.deadline.check()?;
            let (old, today) = (before.load_uncached(path), self.load_uncached(path));
            let (old, today) = (old.as_ref(), today.as_ref());
            let loose = gone.len() + new.len();
            // What a broken file seems to have lost may only be hidden by the fault.
            let is_broken = today.is_some_and(|it| it.record().is_none_or(|it| it.has_errors))
                && !old.is_some_and(|it| it.has_errors());
            if !is_broken {
                gone.extend(only_in(old, today));
            }
            new.extend(only_in(today, old));
            let edited = old.zip(today).map(|(old, today)| edited(old, today)).unwrap_or_default();
            if edited.is_empty() && gone.len() + new.len() == loose {
                changes.extend(whole_file(old, today));
            }
            changes.extend(edited);
        }
        changes.extend(pair_up(gone, new));
        // A class's body differs whenever a member does, and a new class has only new members.
        let parents: FxHashSet<_> = changes
            .iter()
            .flat_map(|it| [Some(&it.claim), it.before.as_ref()])
            .filter_map(|it| it?.parent)
            .collect();
        let added: FxHashSet<_> = changes
            .iter()
            .filter(|it| it.kind == ChangeKind::Added)
            .map(|it| it.claim.id)
            .collect();
        changes.retain(|it| match it.kind {
            ChangeKind::Body => {
                it.claim.scope == ClaimScope::Function || !parents.contains(&it.claim.id)
            }
            ChangeKind::Added => {
                it.claim.scope == ClaimScope::Function
                    || it.claim.parent.is_none_or(|it| !added.contains(&it))
            }
            _ => true,
        });
        // The members of a class that moved must not crowd out the edits.
        let moved: FxHashSet<_> = changes
            .iter()
            .filter(|it| it.kind == ChangeKind::Moved)
            .map(|it| it.claim.id)
            .collect();
        changes.sort_by_cached_key(|Change { kind, claim, .. }| {
            let is_carried =
                *kind == ChangeKind::Moved && claim.parent.is_some_and(|it| moved.contains(&it));
            (claim.is_test_code(), is_carried, *kind, Arc::clone(&claim.path), claim.line_start)
        });
        Ok(changes)
    }
}

fn by_key(document: Option<&Arc<Document>>) -> FxHashMap<&str, &Symbol> {
    let symbols = document.map_or(&[][..], |it| it.declared());
    symbols.iter().map(|it| (it.key.as_str(), it)).collect()
}

fn only_in(document: Option<&Arc<Document>>, other: Option<&Arc<Document>>) -> Vec<Loose> {
    let (Some(document), others) = (document, by_key(other)) else { return Vec::new() };
    if document.declared().iter().all(|it| others.contains_key(it.key.as_str())) {
        return Vec::new();
    }
    let symbols =
        document.symbols_with_words().filter(|(it, _)| !others.contains_key(it.key.as_str()));
    symbols.map(|(it, words)| Loose { claim: document.claim(it), words: words.clone() }).collect()
}

fn edited(old: &Arc<Document>, today: &Document) -> Vec<Change> {
    let before = by_key(Some(old));
    let change = |symbol: &Symbol| {
        let was = before.get(symbol.key.as_str()).filter(|it| {
            it.fingerprints.whole != symbol.fingerprints.whole || is_set_anew(it, symbol)
        })?;
        let is_same_head = was.fingerprints.signature == symbol.fingerprints.signature
            || symbol.scope() == ClaimScope::Declaration;
        let kind = if is_same_head { ChangeKind::Body } else { ChangeKind::Signature };
        Some(Change { kind, claim: today.claim(symbol), before: Some(old.claim(was)) })
    };
    today.declared().iter().filter_map(change).collect()
}

/// Whether a variable or key gets another value from elsewhere in its file.
fn is_set_anew(was: &Symbol, symbol: &Symbol) -> bool {
    matches!(symbol.scope(), ClaimScope::Declaration | ClaimScope::Config)
        && was.context.fingerprint != symbol.context.fingerprint
}

fn whole_file(old: Option<&Arc<Document>>, today: Option<&Arc<Document>>) -> Option<Change> {
    let claim = |document: &Arc<Document>| {
        let file = Symbol {
            key: "file:".into(),
            line_start: 1,
            line_end: document.line_count().max(1),
            ..Symbol::default()
        };
        Claim::of(&document.path, &file, &[])
    };
    let kind = match (old, today) {
        (Some(old), Some(today))
            if CodeSpan::of_file(old).state() == CodeSpan::of_file(today).state()
                || today.obstacle().is_some() =>
        {
            return None;
        }
        (Some(_), Some(_)) => ChangeKind::Body,
        (Some(_), None) => ChangeKind::Removed,
        (None, _) => ChangeKind::Added,
    };
    Some(Change { kind, claim: claim(today.or(old)?), before: old.map(claim) })
}

impl Loose {
    /// How `new` resembles it, if that is enough to take one for the other.
    fn became(&self, new: &Self) -> Option<Resemblance> {
        let (old_claim, claim) = (&self.claim, &new.claim);
        let resemblance = Resemblance {
            is_same: old_claim.fingerprints.body == claim.fingerprints.body,
            naming: Resemblance::naming(&old_claim.qualname, &claim.qualname),
            is_home: old_claim.path == claim.path,
            likeness: words::likeness(&self.words, &new.words),
        };
        let distinct_words = self.words.chunk_by(u32::eq).take(SUBSTANTIAL).count();
        (old_claim.scope == claim.scope
            && resemblance.suffices(&old_claim.qualname, distinct_words))
        .then_some(resemblance)
    }
}

/// Matches what went with what came. Those that share a sign are compared first, the surest first.
fn pair_up(mut gone: Vec<Loose>, mut new: Vec<Loose>) -> Vec<Change> {
    let mut changes = Vec::new();
    let signs: [fn(&Claim) -> String; 5] = [
        |it| format!("{} {}", it.qualname, it.fingerprints.body),
        |it| format!("{} {}", it.path, it.qualname),
        |it| format!("{} {} {}", it.path, it.name, it.fingerprints.body),
        |it| format!("{} {}", it.path, it.fingerprints.body),
        |it| it.fingerprints.body.to_string(),
    ];
    for sign in signs {
        let mut waiting: FxHashMap<_, Vec<Loose>> = FxHashMap::default();
        for loose in new.drain(..).rev() {
            waiting.entry((loose.claim.scope, sign(&loose.claim))).or_default().push(loose);
        }
        gone.retain(|old| {
            let alike = waiting.get_mut(&(old.claim.scope, sign(&old.claim)));
            let found = alike.and_then(|alike| alike.pop_if(|it| old.became(it).is_some()));
            found.map(|today| changes.push(paired(old, today))).is_none()
        });
        new.extend(waiting.into_values().flatten());
        new.sort_by_key(|it| (Arc::clone(&it.claim.path), it.claim.line_start));
    }
    let is_affordable = gone.len() * new.len() <= MOST_COMPARED;
    for old in gone {
        let compared = new.iter().enumerate().take_while(|_| is_affordable);
        let alike = compared.filter_map(|(at, it)| Some((at, old.became(it)?)));
        changes.push(match alike.max_by_key(|(_, resemblance)| resemblance.rank()) {
            Some((at, _)) => paired(&old, new.remove(at)),
            None => Change {
                kind: ChangeKind::Removed,
                before: Some(old.claim.clone()),
                claim: old.claim,
            },
        });
    }
    changes.extend(new.into_iter().map(|it| Change {
        kind: ChangeKind::Added,
        claim: it.claim,
        before: None,
    }));
    changes
}

fn paired(old: &Loose, today: Loose) -> Change {
    let kind =
        match (old.claim.qualname == today.claim.qualname, old.claim.path == today.claim.path) {
            (false, _) => ChangeKind::Renamed,
            (true, false) => ChangeKind::Moved,
            // An overload's key holds its parameters' types.
            (true, true) => ChangeKind::Signature,
        };
    Change { kind, claim: today.claim, before: Some(old.claim.clone()) }
}
