//! Code for a person to read. Unlike a tool's answer, none of it is cut to a budget.

use moorline_graph::{ClaimId, Language, Relation};
use moorline_moored::error::refusal;
use serde::Serialize;

use super::no_such_claim;
use super::view::Hint;
use crate::notes::view::{Item, list_in_passing};
use crate::{Call, Result};

/// A file, a symbol or some lines, as they are today.
#[derive(Serialize)]
pub struct Source {
    /// As an anchor to it is written.
    reference: String,
    path: String,
    language: Option<&'static str>,
    /// Set for a symbol.
    symbol: Option<Hint>,
    first_line: u32,
    /// Never a configuration value, or the text of a file that the graph does not hold.
    text: Option<String>,
    /// What is declared in it.
    members: Vec<Hint>,
    notes: Vec<Item>,
}

/// Every edge of a claim.
#[derive(Default, Serialize)]
pub struct Neighbours {
    incoming: Vec<Neighbour>,
    outgoing: Vec<Neighbour>,
    /// The calls that it makes of something unknown.
    unresolved: Vec<String>,
}

#[derive(Serialize)]
pub struct Neighbour {
    relation: Relation,
    #[serde(flatten)]
    hint: Hint,
}

impl Call {
    /// The code that an anchor's spelling names, with its notes.
    pub fn source(&self, spelling: &str) -> Result<Source> {
        let found = self.require_tree_view()?.subject(spelling);
        let subject = found.map_err(|error| refusal("target", spelling, error))?;
        let place = subject.place;
        let (claims, whole) = self.read_graph(true, |reader| {
            let claims = reader.claims_in(&place.path)?;
            let file = claims.iter().find(|it| it.parent.is_none()).cloned();
            let whole = file.map(|it| reader.source(&reader.judge(it)?)).transpose()?;
            Ok((claims, whole.flatten()))
        })?;
        let symbol = claims.iter().find(|it| !place.key.is_empty() && it.key == place.key);
        let (first, last) = place.lines.unwrap_or((1, u32::MAX));
        let text = whole.map(|mut whole| {
            // Before it is cut, since a credential may be known by the lines around it.
            self.mask_source(&place.path, &mut whole);
            let lines = (1..).zip(whole.split_inclusive('\n'));
            lines.filter(|(line, _)| (first..=last).contains(line)).map(|it| it.1).collect()
        });
        let members = claims.iter().filter(|it| {
            let is_inside = first <= it.line_start && it.line_end <= last;
            is_inside && it.parent.is_some() && symbol.is_none_or(|own| own.id != it.id)
        });
        let notes = list_in_passing(self, |notes| match symbol {
            Some(claim) => notes.all_about(std::slice::from_ref(claim)),
            None => notes.in_paths(std::slice::from_ref(&place.path), true),
        })?;
        Ok(Source {
            reference: subject.reference,
            language: Language::of_path(&place.path).map(Language::name),
            symbol: symbol.map(Hint::of),
            first_line: first,
            text,
            members: members.map(Hint::of).collect(),
            notes,
            path: place.path,
        })
    }

    /// What uses a claim and what it uses, as of this instant.
    pub fn neighbours(&self, claim_id: &str) -> Result<Neighbours> {
        let id = ClaimId::parse(claim_id).ok_or_else(|| no_such_claim("claim_id", claim_id))?;
        self.read_graph(true, |reader| {
            let mut found = Neighbours::default();
            for edge in reader.incident(id, &Relation::ALL)? {
                let (side, other) = if edge.source == id {
                    (&mut found.outgoing, edge.target)
                } else {
                    (&mut found.incoming, edge.source)
                };
                let relation = edge.relation;
                side.extend(
                    reader.claim(other)?.map(|it| Neighbour { relation, hint: Hint::of(&it) }),
                );
            }
            let calls = reader.unresolved_from(id)?;
            found.unresolved = calls.iter().map(|it| it.expr.to_string()).collect();
            found.unresolved.sort();
            found.unresolved.dedup();
            Ok(found)
        })
    }
}
