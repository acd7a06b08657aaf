//! What a change touches: the symbols, what reaches them, and what is written about them.

mod changes;
mod documents;
mod users;
mod walk;

use std::collections::BTreeSet;

use moorline_graph::{Claim, Reader, Reason, Relation, UnresolvedCall, is_program};
use moorline_syntax::{ClaimScope, is_test_path};

pub use self::changes::{Change, ChangeKind};
pub use self::documents::Mention;
pub use self::users::{FormerUsers, Use};
use self::walk::{MOST_LEADS, MOST_REACHED, Walk};
use crate::Result;
use crate::tree_view::TreeView;

/// The most lost names whose former users are resolved.
const MOST_LOST: usize = 200;
/// The most changed files that are named because they are not read as code.
const MOST_UNREAD: usize = 5;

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
    pub gaps: Vec<Gap>,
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
pub struct Gap {
    /// A symbol or a path.
    pub at: String,
    /// One word for programs.
    pub reason: &'static str,
    /// A sentence for people.
    pub detail: String,
}

impl TreeView {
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
        for level in 1.. {
            if level == depth + 1 {
                // A test is near however many fixtures and helpers stand before it.
                let (support, others): (Vec<_>, Vec<_>) =
                    frontier.into_iter().partition(Claim::is_test_code);
                walk.note_depth(reader, &others, depth)?;
                frontier = support;
            }
            if frontier.is_empty() {
                break;
            }
            for claim in &frontier {
                self.deadline.check()?;
                walk.add_users(reader, claim, level)?;
            }
            let newest = walk.reached.iter().filter(|it| it.depth == level).map(|it| &it.by.claim);
            frontier = newest.filter(|it| level <= depth || it.is_test_code()).cloned().collect();
        }
        if walk.reached.len() >= MOST_REACHED {
            walk.gap("", "too_many_callers", format!("the walk stopped at {MOST_REACHED} symbols"));
        }
        self.note_unread(&mut walk, before, changes);
        let is_test = |it: &Reached| {
            let claim = &it.by.claim;
            claim.is_test || (claim.scope == ClaimScope::File && is_test_path(&claim.path))
        };
        walk.reached.retain(|it| it.depth <= depth || is_test(it));
        walk.reached.sort_by_key(|it| (!it.is_broken, is_test_path(&it.by.claim.path), it.depth));
        let (tests, callers) = walk.reached.into_iter().partition(is_test);
        Ok(Impact { callers, tests, docs: self.mentions(changes)?, gaps: walk.gaps })
    }

    /// Names the changed files whose symbols are not all known.
    fn note_unread(&self, walk: &mut Walk, before: &Self, changes: &[Change]) {
        let paths: BTreeSet<_> = changes.iter().map(|it| &it.claim.path).collect();
        let mut unread = Vec::new();
        for path in paths {
            let Some(document) = self.load_uncached(path).or_else(|| before.load_uncached(path))
            else {
                continue;
            };
            if document.has_errors() {
                walk.gap(
                    path,
                    "syntax_errors",
                    "it does not parse, so some of its changes may be missed",
                );
            } else if document.record().is_none()
                && document.text().is_some_and(|it| is_program(path, it))
            {
                unread.push(path);
            }
        }
        for path in unread.iter().take(MOST_UNREAD) {
            walk.gap(
                path,
                "unread_file",
                "it is not read as code, so what changed in it and who uses that is unknown",
            );
        }
        if let more @ 1.. = unread.len().saturating_sub(MOST_UNREAD) {
            walk.gap(".", "unread_file", format!("{more} more changed files are not read as code"));
        }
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
        let FormerUsers { mut uses, is_complete, .. } = self.former_users(before, old)?;
        if !is_complete {
            walk.gap(
                &old.qualname,
                "common_name",
                format!("not every file that names `{name}` could be resolved"),
            );
        }
        // Code that is new since `before` may call the old name too.
        for call in reader.unresolved_named(name, MOST_LEADS)? {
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
        if change.kind != ChangeKind::Moved {
            walk.add_leads(reader, old, reader.leads(old, &[], MOST_LEADS)?)?;
        }
        Ok(())
    }
}
