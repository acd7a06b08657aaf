//! Who used a symbol before it changed. A current index cannot say: its edges went with the symbol.

use std::sync::Arc;

use moorline_graph::{Claim, Relation};
use moorline_syntax::{ClaimScope, Language, SymbolKind};
use moorline_tree::file_name;
use rayon::prelude::*;

use crate::Result;
use crate::judge::own_name;
use crate::survey::{Document, Survey};

/// The most files that are resolved for one symbol.
const MOST_FILES: usize = 100;

/// Code of today that uses some symbol.
#[derive(Debug, Clone)]
pub struct Use {
    /// The user.
    pub claim: Claim,
    /// How it uses the symbol.
    pub relation: Relation,
    /// Where.
    pub lines: Vec<u32>,
}

impl Survey {
    /// The code that used `old` in the tree `before`, and still spells that use. The second value
    /// says whether every file that may hold one was read.
    pub fn former_users(&self, before: &Self, old: &Claim) -> Result<(Vec<Use>, bool)> {
        let (name, owner) = (used_as(old), owner(old));
        let is_code = |path: &str| Language::of_path(path).is_some_and(|it| !it.is_config());
        let mut files =
            self.vocabularies(self.source_files()?.values().filter(|it| is_code(it.path())))?;
        files.retain(|file| file.has_name(name));
        files.sort_by_key(|file| (file.path != old.path, !file.has_name(owner)));
        let read = &files[..files.len().min(MOST_FILES)];
        let uses: Vec<Vec<Use>> = read
            .par_iter()
            .map(|file| self.former_users_in(&file.path, before, old))
            .collect::<Result<_>>()?;
        Ok((uses.concat(), read.len() == files.len()))
    }

    fn former_users_in(&self, path: &Arc<str>, before: &Self, old: &Claim) -> Result<Vec<Use>> {
        let (Some(then), Some(today), Some(target)) =
            (before.document(path), self.document(path), before.document(&old.path))
        else {
            return Ok(Vec::new());
        };
        let (links, name) = (before.links(path)?, used_as(old));
        let bound = links.uses.iter().filter(|it| {
            it.path == old.path && target.symbol(it.to).is_some_and(|it| it.key == old.key)
        });
        let bound = bound.map(|it| (it.from, it.relation, &it.lines[..]));
        let passed =
            links.passed.iter().filter(|it| it.name == name && old.scope == ClaimScope::Function);
        let passed = passed.map(|it| (it.from, Relation::Reads, std::slice::from_ref(&it.line)));
        let mut uses = Vec::new();
        for (from, relation, lines) in bound.chain(passed).take(super::MOST_REACHED) {
            self.deadline.check()?;
            let former = then.symbol(from).map(|it| then.claim(it));
            uses.extend(former.and_then(|it| still_uses(&today, &it, name, relation, lines)));
        }
        Ok(uses)
    }

    /// The first `limit` callers of `old` as the index has them that still spell the call, and how
    /// many more it has. `None` if it does not hold `old`. This reads no other file.
    pub fn indexed_callers(&self, old: &Claim, limit: usize) -> Result<Option<(Vec<Use>, usize)>> {
        let graph = &self.moorings.graph;
        if !graph.exists() {
            return Ok(None);
        }
        Ok(graph.read(&self.deadline, |reader| {
            let Some(claim) = reader.claim(old.id)? else { return Ok(None) };
            let mut edges = reader.callers(&claim, 0)?.direct;
            edges.retain(|edge| edge.relation == Relation::Calls);
            edges.extend(reader.incoming(claim.id, &[Relation::Reads, Relation::Writes])?);
            let mut edges = edges.into_iter();
            let mut uses = Vec::new();
            while uses.len() < limit {
                let Some(edge) = edges.next() else { break };
                let Some(caller) = reader.claim(edge.source)? else { continue };
                let today = self.document(&caller.path);
                uses.extend(today.and_then(|it| {
                    still_uses(&it, &caller, used_as(old), edge.relation, &edge.lines)
                }));
            }
            Ok(Some((uses, edges.len())))
        })?)
    }
}

/// The name that a use bears: a constructor's is its class's.
pub(super) fn used_as(claim: &Claim) -> &str {
    if claim.kind == Some(SymbolKind::Constructor) { owner(claim) } else { &claim.name }
}

/// The name of its class, or else of its file.
fn owner(claim: &Claim) -> &str {
    match claim.qualname.rsplit_once('.') {
        Some((outer, _)) => own_name(outer),
        None => file_name(&claim.path).split('.').next().unwrap_or_default(),
    }
}

/// `user` as it is today, if it names `name` or, perhaps through an alias, is as it was.
fn still_uses(
    today: &Document,
    user: &Claim,
    name: &str,
    relation: Relation,
    old_lines: &[u32],
) -> Option<Use> {
    let record = today.record()?;
    let (id, symbol) = record.symbols().find(|(_, it)| it.key == user.key)?;
    let own = record
        .references
        .iter()
        .filter(|it| it.from == id && record.last_name(it.expr) == Some(name));
    let mut lines: Vec<u32> = own.map(|it| it.line).collect();
    if lines.is_empty() && symbol.fingerprints.whole == user.fingerprints.whole {
        lines.extend(
            old_lines.iter().map(|line| (line + symbol.line_start).saturating_sub(user.line_start)),
        );
    }
    lines.sort_unstable();
    lines.dedup();
    (!lines.is_empty()).then(|| Use { claim: today.claim(symbol), relation, lines })
}
