//! A bounded walk from one claim, in which every step is checked against the source.

use moorline_syntax::{ClaimScope, Word};
use moorline_tree::Result;
use rustc_hash::FxHashSet;

use super::Gap;
use crate::{Claim, ClaimId, Edge, Judged, JudgedEdge, Reader, Relation};

/// The relations whose ends are where state changes hands.
const EFFECTS: [Relation; 2] = [Relation::Writes, Relation::PublishesTo];

/// How far a walk goes.
#[derive(Debug, Clone)]
pub struct Walk {
    /// The edges to follow, in both directions.
    pub relations: Vec<Relation>,
    /// The most steps from the entry.
    pub hop_limit: u32,
    /// The most verified edges; also the most stale ones.
    pub max_edges: usize,
    /// The most claims, with the entry.
    pub max_nodes: usize,
    /// The claims that are reported, but not walked from.
    pub boundaries: Boundaries,
}

/// Which claims end a branch. The entry never does.
#[derive(Debug, Clone)]
pub enum Boundaries {
    /// Either end of a `writes` or `publishes_to` edge. Nor does the walk go on after a message.
    Semantic,
    /// Claims of these scopes.
    Scopes(Vec<ClaimScope>),
}

/// Why a walk ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The entry has changed, so nothing was walked.
    EntryStale,
    /// Another edge was waiting.
    MaxEdges,
    /// The next edge led to one claim too many.
    MaxNodes,
    /// Claims at the greatest distance were not walked from.
    HopLimit,
    /// Nothing was left.
    FrontierExhausted,
}

/// One edge of a walk.
#[derive(Debug, Clone)]
pub struct Hop {
    /// Its distance from the entry, from 1.
    pub hop: u32,
    /// The edge.
    pub edge: JudgedEdge,
}

/// What a walk found.
#[derive(Debug, Clone)]
pub struct Fragment {
    /// Where it began.
    pub entry: Judged,
    /// The edges that still hold.
    pub verified: Vec<Hop>,
    /// The edges that may not, and were not crossed.
    pub stale: Vec<Hop>,
    /// The boundaries reached, each with its distance.
    pub boundaries: Vec<(Claim, u32)>,
    /// What may be missing.
    pub gaps: Vec<Gap>,
    /// Why it ended.
    pub stop: Stop,
}

impl Stop {
    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::EntryStale => "entry_stale_or_unknown",
            Self::MaxEdges => "max_edges",
            Self::MaxNodes => "max_nodes",
            Self::HopLimit => "hop_limit",
            Self::FrontierExhausted => "frontier_exhausted",
        }
    }
}

impl Hop {
    /// Whether it passes through a topic or an event, so that the other side runs later.
    pub fn is_async(&self) -> bool {
        use Relation::{ListensType, PublishesTo, PublishesType, SubscribesTo};
        matches!(self.edge.relation, PublishesTo | SubscribesTo | PublishesType | ListensType)
    }
}

impl Fragment {
    /// Whether nothing within the walk's bounds can be missing.
    pub fn is_complete(&self) -> bool {
        self.stop == Stop::FrontierExhausted && self.gaps.is_empty() && self.stale.is_empty()
    }
}

/// Whether code that has this relation to a claim of this scope spells the claim's name.
fn is_by_name(relation: Relation, scope: ClaimScope) -> bool {
    match relation {
        Relation::Calls => matches!(scope, ClaimScope::Function | ClaimScope::Class),
        Relation::Reads | Relation::Writes => scope == ClaimScope::Declaration,
        Relation::Inherits | Relation::UsesType | Relation::Injects => scope == ClaimScope::Class,
        _ => false,
    }
}

impl Reader<'_> {
    /// Walks breadth first from `entry`. Nothing if the index has no such claim.
    pub fn fragment(&self, entry: ClaimId, walk: &Walk) -> Result<Option<Fragment>> {
        let gaps = self.unindexed_gaps()?;
        let Some(entry) = self.judged(entry)? else { return Ok(None) };
        let mut visited = vec![entry.claim.clone()];
        let mut fragment = Fragment {
            entry,
            verified: Vec::new(),
            stale: Vec::new(),
            boundaries: Vec::new(),
            gaps,
            stop: Stop::EntryStale,
        };
        if fragment.entry.stale.is_some() {
            return Ok(Some(fragment));
        }
        fragment.stop = self.walk(walk, &mut fragment, &mut visited)?;

        if walk.relations.contains(&Relation::Calls) {
            for claim in &visited {
                fragment.gaps.extend(self.unresolved_gap(claim)?);
            }
        }
        fragment.gaps.extend(self.broken_gaps(&visited.iter().collect::<Vec<_>>())?);
        let names: Vec<_> = visited.iter().map(|claim| Word::of(&claim.name)).collect();
        fragment.gaps.extend(self.unparsed_gaps(&names, &FxHashSet::default())?);
        // Any other answer is partial already, so it is spared all but the entry's leads.
        let is_whole = fragment.is_complete();
        for claim in visited.iter().take(if is_whole { usize::MAX } else { 1 }) {
            let is_walked = fragment.boundaries.iter().all(|(boundary, _)| boundary.id != claim.id);
            if is_walked && walk.relations.iter().any(|relation| is_by_name(*relation, claim.scope))
            {
                let known = self.incoming(claim.id, &Relation::ALL)?;
                fragment.gaps.extend(self.lead_gaps(claim, &known.iter().collect::<Vec<_>>())?);
            }
        }
        fragment.gaps = Gap::distinct(fragment.gaps);
        Ok(Some(fragment))
    }

    /// A claim's edges in both directions: what it uses, then its users, with tests last.
    pub fn incident(&self, id: ClaimId, relations: &[Relation]) -> Result<Vec<Edge>> {
        let (mut edges, mut incoming) =
            (self.outgoing(id, relations)?, self.incoming(id, relations)?);
        incoming.retain(|edge| edge.source != id);
        edges.extend(incoming);
        Ok(edges)
    }

    fn walk(&self, walk: &Walk, fragment: &mut Fragment, visited: &mut Vec<Claim>) -> Result<Stop> {
        let mut seen = FxHashSet::default();
        let mut frontier = vec![fragment.entry.claim.id];
        for hop in 1..=walk.hop_limit {
            for node in std::mem::take(&mut frontier) {
                self.tx.deadline().check()?;
                for edge in self.incident(node, &walk.relations)? {
                    if !seen.insert((edge.source, edge.relation, edge.target)) {
                        continue;
                    }
                    let Some(edge) = self.judge_edge(&edge)? else { continue };
                    let far = edge.other_end(node).claim.clone();
                    let is_new =
                        edge.stale.is_none() && visited.iter().all(|claim| claim.id != far.id);
                    let list = if edge.stale.is_none() {
                        &mut fragment.verified
                    } else {
                        &mut fragment.stale
                    };
                    if list.len() >= walk.max_edges {
                        return Ok(Stop::MaxEdges);
                    }
                    if is_new && visited.len() >= walk.max_nodes {
                        return Ok(Stop::MaxNodes);
                    }
                    let step = Hop { hop, edge };
                    let ends_here =
                        step.is_async() && matches!(walk.boundaries, Boundaries::Semantic);
                    list.push(step);
                    if is_new {
                        if self.is_boundary(&far, &walk.boundaries)? {
                            fragment.boundaries.push((far.clone(), hop));
                        } else if !ends_here {
                            frontier.push(far.id);
                        }
                        visited.push(far);
                    }
                }
            }
        }
        Ok(if frontier.is_empty() { Stop::FrontierExhausted } else { Stop::HopLimit })
    }

    fn is_boundary(&self, claim: &Claim, boundaries: &Boundaries) -> Result<bool> {
        let can_be_target = matches!(claim.scope, ClaimScope::Declaration | ClaimScope::Topic);
        Ok(match boundaries {
            Boundaries::Scopes(scopes) => scopes.contains(&claim.scope),
            Boundaries::Semantic => {
                !self.outgoing(claim.id, &EFFECTS)?.is_empty()
                    || (can_be_target && self.has_incoming(claim.id, &EFFECTS)?)
            }
        })
    }
}
