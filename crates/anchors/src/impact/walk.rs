//! A breadth-first walk against the direction of use, which notes what it could not follow.

use moorline_graph::{Claim, ClaimId, Edge, GapReason, Leads, Reader, Reason, Relation};
use moorline_syntax::ClaimScope;
use rustc_hash::FxHashSet;

use super::{Gap, Reached, Use};
use crate::Result;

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
pub(super) const MOST_REACHED: usize = 5000;
pub(super) const MOST_LEADS: usize = 50;
/// The most symbols further out whose leads are named. One is enough to say that some may be missing.
const MOST_DOUBTED: usize = 3;

#[derive(Default)]
pub(super) struct Walk {
    pub(super) reached: Vec<Reached>,
    pub(super) gaps: Vec<Gap>,
    seen: FxHashSet<ClaimId>,
    /// How many reached symbols were found to have leads.
    doubted: usize,
}

impl Walk {
    pub(super) fn add(&mut self, reached: Reached) {
        if self.reached.len() < MOST_REACHED && self.seen.insert(reached.by.claim.id) {
            self.reached.push(reached);
        }
    }

    /// Adds the code that uses `used`, and the tests that it sets up.
    pub(super) fn add_users(
        &mut self,
        reader: &Reader<'_>,
        used: &Claim,
        depth: u32,
    ) -> Result<()> {
        let is_asked = !used.is_test && (depth == 1 || self.doubted < MOST_DOUBTED);
        let (edges, leads) = users(reader, used, depth, if is_asked { MOST_LEADS } else { 0 })?;
        for edge in &edges {
            if self.is_news(edge, used)
                && let Some(claim) = reader.claim(edge.source)?
            {
                let by = Use { claim, relation: edge.relation, lines: edge.lines.clone() };
                self.add(Reached { by, uses: used.qualname.clone(), depth, is_broken: false });
            }
        }
        for claim in reader.tests_set_up_by(used, !edges.is_empty())? {
            let by = Use { lines: vec![claim.line_start], claim, relation: Relation::Injects };
            self.add(Reached { by, uses: used.qualname.clone(), depth, is_broken: false });
        }
        let before = self.gaps.len();
        self.add_leads(reader, used, leads)?;
        self.doubted += usize::from(depth > 1 && self.gaps.len() > before);
        Ok(())
    }

    /// Says that the walk ended too soon, if any of `frontier` has users that it did not reach.
    pub(super) fn note_depth(
        &mut self,
        reader: &Reader<'_>,
        frontier: &[Claim],
        depth: u32,
    ) -> Result<()> {
        for used in frontier {
            if users(reader, used, depth + 1, 0)?.0.iter().any(|edge| self.is_news(edge, used)) {
                let detail = format!(
                    "it has users beyond depth {depth}, so more tests may reach the change"
                );
                self.gap(&used.qualname, "depth_limit", detail);
                break;
            }
        }
        Ok(())
    }

    fn is_news(&self, edge: &Edge, used: &Claim) -> bool {
        edge.source != used.id
            && !self.seen.contains(&edge.source)
            && self.reached.len() < MOST_REACHED
    }

    /// Turns the leads to `used` into gaps, but for those in code that is listed anyway.
    pub(super) fn add_leads(
        &mut self,
        reader: &Reader<'_>,
        used: &Claim,
        mut leads: Leads,
    ) -> Result<()> {
        leads.possible.retain(|lead| {
            let is_import = matches!(lead.reason, Reason::UnknownImport | Reason::Imported);
            let is_beside = |it: &Reached| lead.from.is_in(&it.by.claim.path);
            !(self.seen.contains(&lead.from) || is_import && self.reached.iter().any(is_beside))
        });
        let places = reader.places_gap(used.qualname.clone(), &used.name, &leads.possible)?;
        for gap in places.into_iter().chain(leads.gaps) {
            match gap.reason {
                // The tests that a framework runs it for are listed.
                GapReason::ImplicitCalls if used.is_test_code() => {}
                GapReason::ImplicitCalls => {
                    self.gap(&used.qualname, gap.reason.as_str(), gap.detail);
                }
                _ => self.gap(&gap.at, gap.reason.as_str(), gap.detail),
            }
        }
        Ok(())
    }

    /// Adds a gap, unless the place has one for that reason.
    pub(super) fn gap(&mut self, at: &str, reason: &'static str, detail: impl Into<String>) {
        if !self.gaps.iter().any(|gap| gap.at == at && gap.reason == reason) {
            self.gaps.push(Gap { at: at.to_owned(), reason, detail: detail.into() });
        }
    }
}

/// The edges by which code depends on `used`, and up to `limit` places that may.
fn users(
    reader: &Reader<'_>,
    used: &Claim,
    depth: u32,
    limit: usize,
) -> Result<(Vec<Edge>, Leads)> {
    let (mut edges, mut leads) = (Vec::new(), None);
    if matches!(used.scope, ClaimScope::Function | ClaimScope::Class) {
        let is_function = used.scope == ClaimScope::Function;
        let callers = reader.callers(used, if is_function { limit } else { 0 })?;
        edges.extend(callers.direct.into_iter().chain(callers.via_supertypes));
        leads = is_function.then_some(Leads { possible: callers.possible, gaps: callers.gaps });
    }
    // Naming a type is no reason to be shaken by what that type merely uses.
    let is_shaken = depth == 1 || used.scope != ClaimScope::Class;
    if is_shaken {
        edges.extend(reader.incoming(used.id, &OTHER_USES)?);
    }
    if let Some(variable) = used.variable() {
        edges.extend(reader.incoming(variable, &[Relation::ReadsEnv])?);
    }
    let leads = match leads {
        Some(leads) => leads,
        None => reader.leads(
            used,
            &edges.iter().collect::<Vec<_>>(),
            if is_shaken { limit } else { 0 },
        )?,
    };
    Ok((edges, leads))
}
