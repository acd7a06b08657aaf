//! Who used a symbol before it changed. A current index cannot say: its edges went with the symbol.

use std::sync::Arc;

use moorline_graph::{Claim, GapReason, Relation, may_be_source, naming_words};
use moorline_syntax::{ClaimScope, Language, SymbolKind, Word};
use moorline_tree::file_name;
use rayon::prelude::*;

use crate::Result;
use crate::judge::own_name;
use crate::tree_view::{Document, Links, TreeView};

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

/// Who used a symbol, and still spells that use.
#[derive(Debug, Default)]
pub struct FormerUsers {
    /// The code that was bound to it.
    pub uses: Vec<Use>,
    /// How many more of those there are.
    pub more: usize,
    /// The places that may use it too: a path, with a line if that is known.
    pub possible: Vec<String>,
    /// Whether every file that may hold a use was resolved.
    pub is_complete: bool,
}

impl TreeView {
    /// The code that used `old` in the tree `before`, from the files alone.
    pub fn former_users(&self, before: &Self, old: &Claim) -> Result<FormerUsers> {
        let (name, owner) = (used_as(old), owner(old));
        let is_code = |path: &str| {
            !Language::of_path(path).is_some_and(Language::is_config)
                && !moorline_graph::is_style_sheet(path)
        };
        let listed = self.cache.graph.files().snapshot(&self.deadline)?;
        let mut files = self.vocabularies(listed.values().filter(|it| is_code(it.path())))?;
        files.retain(|file| file.has_name(name));
        files.sort_by_key(|file| {
            (file.path != old.path, !may_be_source(&file.path), !file.has_name(owner))
        });
        let read = &files[..files.len().min(MOST_FILES)];
        let uses: Vec<Vec<Use>> = read
            .par_iter()
            .map(|file| self.former_users_in(&file.path, before, old))
            .collect::<Result<_>>()?;
        let is_complete = files[read.len()..].iter().all(|it| !may_be_source(&it.path));
        let mut found = FormerUsers { is_complete, ..FormerUsers::default() };
        for (file, uses) in read.iter().zip(uses) {
            let links = before.links(&file.path)?;
            found.is_complete &= !links.has_failed;
            if uses.is_empty() && file.path != old.path {
                let line = self.unbound_use(&file.path, &links, name);
                found.possible.extend(line.map(|line| format!("{}:{line}", file.path)));
            }
            found.uses.extend(uses);
        }
        Ok(found)
    }

    /// The first line of a file on which `name` may be used without an edge.
    fn unbound_use(&self, path: &str, links: &Links, name: &str) -> Option<u32> {
        let (document, word) = (self.document(path)?, Word::of(name));
        if document.record().is_some() {
            links.unbound.iter().filter(|it| it.0 == word).map(|it| it.1).min()
        } else {
            naming_words(path, document.text()?).iter().find(|it| it.0 == word).map(|it| it.1)
        }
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
        for (from, relation, lines) in bound.chain(passed).take(super::walk::MOST_REACHED) {
            self.deadline.check()?;
            let former = then.symbol(from).map(|it| then.claim(it));
            uses.extend(former.and_then(|it| still_uses(&today, &it, name, relation, lines)));
        }
        Ok(uses)
    }

    /// The first `limit` callers of `old` as the index has them. `None` if it does not hold `old`.
    /// This reads only their files.
    pub fn indexed_callers(&self, old: &Claim, limit: usize) -> Result<Option<FormerUsers>> {
        let graph = &self.cache.graph;
        if !graph.exists() {
            return Ok(None);
        }
        Ok(graph.read(&self.deadline, |reader| {
            let Some(claim) = reader.claim(old.id)? else { return Ok(None) };
            let callers = reader.callers(&claim, limit)?;
            let mut possible = Vec::new();
            for lead in &callers.possible {
                let Some(user) = reader.claim(lead.from)? else { continue };
                let today = self.document(&user.path);
                let symbol = today.as_ref().and_then(|it| it.symbol_by_key(&user.key));
                let (Some(today), Some(symbol)) = (&today, symbol) else { continue };
                let lines = (symbol.line_start, symbol.line_end);
                if symbol.fingerprints.whole == user.fingerprints.whole
                    || user.path != old.path && today.excerpt(lines).contains(used_as(old))
                {
                    let line = (lead.line + symbol.line_start).saturating_sub(user.line_start);
                    possible.push(format!("{}:{line}", user.path));
                }
            }
            let files = callers.gaps.into_iter().filter(|it| it.reason != GapReason::ImplicitCalls);
            possible.extend(files.map(|gap| gap.at));
            possible.dedup();
            let mut edges = callers.direct;
            edges.retain(|edge| matches!(edge.relation, Relation::Calls | Relation::Injects));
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
            Ok(Some(FormerUsers { uses, more: edges.len(), possible, is_complete: true }))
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
