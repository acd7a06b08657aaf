//! What a change touches: the symbols, what reaches them, and what is written about them.

mod changes;
mod documents;
mod users;

use std::collections::BTreeSet;

use moorline_graph::{Claim, ClaimId, Edge, Reader, Reason, Relation, UnresolvedCall};
use moorline_syntax::{ClaimScope, is_test_path};
use rustc_hash::FxHashSet;

pub use self::changes::{Change, ChangeKind};
pub use self::documents::Mention;
pub use self::users::Use;
use crate::Result;
use crate::survey::Survey;

/// The ways in which code depends on a symbol, besides calling it.
const OTHER_USES: [Relation; 7] = [
    Relation::Reads,
    Relation::Writes,
    Relation::Inherits,
    Relation::Overrides,
    Relation::UsesType,
    Relation::ReadsConfigKey,
    Relation::Injects,
];
/// A walk stops at this many claims.
const MOST_REACHED: usize = 5000;
/// The most lost names whose former users are resolved.
const MOST_LOST: usize = 200;
const MOST_UNRESOLVED: usize = 50;

/// What some changes reach.
#[derive(Debug, Default)]
pub struct Impact {
    /// The code that depends on them: what is broken first, then the nearest.
    pub callers: Vec<Reached>,
    /// The tests that do, in the same order.
    pub tests: Vec<Reached>,
    /// The Markdown that names them.
    pub docs: Vec<Mention>,
    /// What may be missing from the above.
    pub gaps: Vec<Shortfall>,
}

/// Code that depends on a change.
#[derive(Debug, Clone)]
pub struct Reached {
    /// The code, and its use of `uses`.
    pub by: Use,
    /// The qualified name of what it uses.
    pub uses: String,
    /// 1 if that is the changed symbol itself.
    pub depth: u32,
    /// Whether what it uses no longer exists.
    pub is_broken: bool,
}

/// A reason why an impact may be understated.
#[derive(Debug, Clone)]
pub struct Shortfall {
    /// A symbol or a path.
    pub at: String,
    /// One word for programs.
    pub reason: &'static str,
    /// A sentence for people.
    pub detail: String,
}

/// A breadth-first walk against the direction of use.
#[derive(Default)]
struct Walk {
    reached: Vec<Reached>,
    seen: FxHashSet<ClaimId>,
    gaps: Vec<Shortfall>,
}

impl Survey {
    /// What depends on `changes` since `before`, up to `depth` uses away. `reader` must be current.
    pub fn impact(
        &self,
        before: &Self,
        changes: &[Change],
        reader: &Reader<'_>,
        depth: u32,
    ) -> Result<Impact> {
        let mut walk = Walk::default();
        let lost = changes
            .iter()
            .filter(|it| it.kind <= ChangeKind::Moved && it.claim.scope != ClaimScope::File);
        for (count, change) in lost.enumerate() {
            if count == MOST_LOST {
                walk.gap(
                    &change.claim.qualname,
                    "too_many_changes",
                    "from here on, users of removed and renamed symbols are not listed",
                );
                break;
            }
            self.add_broken(&mut walk, before, change, reader)?;
        }
        let standing = changes.iter().filter(|it| it.kind != ChangeKind::Removed);
        let mut frontier: Vec<Claim> = standing.map(|it| it.claim.clone()).collect();
        for level in 1..=depth {
            for claim in &frontier {
                self.deadline.check()?;
                walk.add_users(reader, claim, level)?;
            }
            let newest = walk.reached.iter().filter(|it| it.depth == level);
            frontier = newest.map(|it| it.by.claim.clone()).collect();
        }
        if walk.reached.len() >= MOST_REACHED {
            walk.gap("", "too_many_callers", format!("the walk stopped at {MOST_REACHED} symbols"));
        }
        let paths: BTreeSet<_> = changes.iter().map(|it| &it.claim.path).collect();
        for path in
            paths.into_iter().filter(|path| self.glance(path).is_some_and(|it| it.has_errors()))
        {
            walk.gap(
                path,
                "syntax_errors",
                "it does not parse, so some of its changes may be missed",
            );
        }
        let is_test = |it: &Reached| {
            let claim = &it.by.claim;
            claim.is_test || (claim.scope == ClaimScope::File && is_test_path(&claim.path))
        };
        walk.reached.sort_by_key(|it| (!it.is_broken, is_test_path(&it.by.claim.path), it.depth));
        let (tests, callers) = walk.reached.into_iter().partition(is_test);
        Ok(Impact { callers, tests, docs: self.mentions(changes)?, gaps: walk.gaps })
    }

    /// Adds the code that still uses a name that is gone.
    fn add_broken(
        &self,
        walk: &mut Walk,
        before: &Self,
        change: &Change,
        reader: &Reader<'_>,
    ) -> Result<()> {
        let Some(old) = &change.before else { return Ok(()) };
        let name = users::used_as(old);
        let (mut uses, is_complete) = self.former_users(before, old)?;
        if !is_complete {
            walk.gap(
                &old.qualname,
                "common_name",
                format!("too many files name `{name}` for all to be resolved"),
            );
        }
        // Code that is new since `before` may call the old name too.
        for call in reader.unresolved_named(name, MOST_UNRESOLVED)? {
            let is_new = |it: &Claim| {
                before.document(&it.path).is_none_or(|old| {
                    old.symbol_by_key(&it.key)
                        .is_none_or(|old| old.fingerprints.whole != it.fingerprints.whole)
                })
            };
            let is_lost = matches!(call.reason, Reason::UnknownName | Reason::UnknownMember);
            let caller = reader.claim(call.from)?.filter(|it| is_lost && is_new(it));
            uses.extend(caller.map(|claim| Use {
                claim,
                relation: Relation::Calls,
                lines: vec![call.line],
            }));
        }
        for by in uses.into_iter().take(MOST_REACHED.saturating_sub(walk.reached.len())) {
            // The same words may lead somewhere again: to the new place, or to an inherited method.
            let is_passed = |it: &UnresolvedCall| it.reason == Reason::Passed && it.name == name;
            let mut is_mended = reader.unresolved_from(by.claim.id)?.iter().any(is_passed);
            for edge in reader.outgoing(by.claim.id, &[by.relation])? {
                let is_here = edge.lines.iter().any(|line| by.lines.contains(line));
                let is_heir = |it: Claim| it.id == change.claim.id || users::used_as(&it) == name;
                is_mended |= is_here && reader.claim(edge.target)?.is_some_and(is_heir);
            }
            if !is_mended || change.kind == ChangeKind::Removed {
                walk.add(Reached {
                    by,
                    uses: old.qualname.clone(),
                    depth: 1,
                    is_broken: !is_mended,
                });
            }
        }
        Ok(())
    }
}

impl Walk {
    fn add(&mut self, reached: Reached) {
        if self.seen.insert(reached.by.claim.id) {
            self.reached.push(reached);
        }
    }

    fn add_users(&mut self, reader: &Reader<'_>, used: &Claim, depth: u32) -> Result<()> {
        let mut edges: Vec<Edge> = Vec::new();
        if matches!(used.scope, ClaimScope::Function | ClaimScope::Class) {
            let callers = reader.callers(used, if depth == 1 { MOST_UNRESOLVED } else { 0 })?;
            edges.extend(callers.direct.into_iter().chain(callers.via_supertypes));
            if let Some(first) = callers.possible.first() {
                let place = reader
                    .claim(first.from)?
                    .map(|it| format!(", first at {}:{}", it.path, first.line));
                let detail = format!(
                    "{} unresolved calls of `{}` may reach it{}",
                    callers.possible.len(),
                    first.name,
                    place.unwrap_or_default()
                );
                self.gap(&used.qualname, "unresolved_calls", detail);
            }
        }
        // Naming a type is no reason to be shaken by what that type merely uses.
        if depth == 1 || used.scope != ClaimScope::Class {
            edges.extend(reader.incoming(used.id, &OTHER_USES)?);
        }
        if let Some(variable) = used.variable() {
            edges.extend(reader.incoming(variable, &[Relation::ReadsEnv])?);
        }
        for edge in edges {
            let is_news = edge.source != used.id && !self.seen.contains(&edge.source);
            if is_news
                && self.reached.len() < MOST_REACHED
                && let Some(claim) = reader.claim(edge.source)?
            {
                let by = Use { claim, relation: edge.relation, lines: edge.lines };
                self.add(Reached { by, uses: used.qualname.clone(), depth, is_broken: false });
            }
        }
        Ok(())
    }

    fn gap(&mut self, at: &str, reason: &'static str, detail: impl Into<String>) {
        self.gaps.push(Shortfall { at: at.to_owned(), reason, detail: detail.into() });
    }
}
