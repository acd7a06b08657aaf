//! Who calls a function.

use moorline_syntax::{ClaimScope, SymbolKind, component_name};
use moorline_tree::Result;

use super::{Gap, GapReason};
use crate::{Claim, ClaimId, Edge, Reader, Relation, UnresolvedCall};

/// Everything that may call a function.
#[derive(Debug, Clone, Default)]
pub struct Callers {
    /// Calls that are bound to it.
    pub direct: Vec<Edge>,
    /// Calls that are bound to a method that it overrides, or a constructor that it inherits.
    pub via_supertypes: Vec<Edge>,
    /// The likeliest places that may call it.
    pub possible: Vec<UnresolvedCall>,
    /// Where else a caller may be.
    pub gaps: Vec<Gap>,
}

impl Reader<'_> {
    /// The callers of a function, or those that construct a class.
    pub fn callers(&self, claim: &Claim, possible_limit: usize) -> Result<Callers> {
        let mut targets = vec![claim.id];
        let mut inherited = Vec::new();
        if claim.scope == ClaimScope::Class {
            targets.extend(self.constructors(claim)?);
            if targets.len() == 1 {
                for ancestor in self.ancestors(claim.id, Relation::Inherits)? {
                    if let Some(class) = self.claim(ancestor)?.filter(|_| inherited.is_empty()) {
                        inherited = self.constructors(&class)?;
                    }
                }
            }
        } else {
            inherited = self.ancestors(claim.id, Relation::Overrides)?;
        }
        // A property runs whenever it is read or assigned.
        let relations: &[Relation] = match claim.kind {
            Some(SymbolKind::Property) => &[Relation::Calls, Relation::Reads, Relation::Writes],
            Some(SymbolKind::Function) => &[Relation::Calls, Relation::Injects],
            _ => &[Relation::Calls],
        };
        let calls_to = |ids: &[ClaimId]| -> Result<Vec<Edge>> {
            Ok(ids
                .iter()
                .map(|id| self.incoming(*id, relations))
                .collect::<Result<Vec<_>>>()?
                .concat())
        };
        let (direct, via_supertypes) = (calls_to(&targets)?, calls_to(&inherited)?);
        let known: Vec<_> = direct.iter().chain(&via_supertypes).collect();
        let mut leads = self.leads(claim, &known, possible_limit)?;
        if possible_limit > 0 && leads.is_empty() {
            let why = self.implicit_caller(claim, &inherited, known.is_empty())?;
            leads.gaps.extend(why.map(|why| Gap {
                at: claim.id.to_string(),
                reason: GapReason::ImplicitCalls,
                detail: format!("{} may be called without its name: {why}", claim.qualname),
            }));
        }
        Ok(Callers { direct, via_supertypes, possible: leads.possible, gaps: leads.gaps })
    }

    /// What a claim inherits from or overrides, at any distance, nearest first.
    pub fn ancestors(&self, id: ClaimId, relation: Relation) -> Result<Vec<ClaimId>> {
        let (mut found, mut next) = (vec![id], 0);
        while let Some(current) = found.get(next).copied() {
            for edge in self.outgoing(current, &[relation])? {
                found.extend((!found.contains(&edge.target)).then_some(edge.target));
            }
            next += 1;
        }
        Ok(found.split_off(1))
    }

    /// The name that a call of it bears: a constructor's is its class's.
    pub(crate) fn called_as(&self, claim: &Claim) -> Result<String> {
        if claim.scope == ClaimScope::File {
            return Ok(component_name(&claim.path));
        }
        let class = claim.parent.filter(|_| claim.kind == Some(SymbolKind::Constructor));
        Ok(class
            .map(|id| self.claim(id))
            .transpose()?
            .flatten()
            .map_or_else(|| claim.name.to_string(), |class| class.name.to_string()))
    }

    fn constructors(&self, class: &Claim) -> Result<Vec<ClaimId>> {
        let is_its_constructor = |claim: &Claim| {
            claim.parent == Some(class.id) && claim.kind == Some(SymbolKind::Constructor)
        };
        Ok(self
            .claims_in(&class.path)?
            .into_iter()
            .filter(is_its_constructor)
            .map(|claim| claim.id)
            .collect())
    }
}
