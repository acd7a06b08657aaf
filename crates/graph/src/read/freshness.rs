//! Judging claims and edges against the files as they are now.

use moorline_tree::Result;

use super::{Reader, Today};
use crate::id::FileKey;
use crate::{Claim, ClaimId, Edge, Relation};

/// Why a claim or an edge can no longer be vouched for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Staleness {
    /// Its tokens differ.
    Changed,
    /// Its file no longer declares it, or no longer uses it.
    Missing,
    /// Its file is gone.
    FileMissing,
    /// Its file cannot be read or parsed now.
    Unreadable,
    /// An import that bound the edge has changed.
    ImportChanged,
}

impl Staleness {
    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Changed => "tokens_changed",
            Self::Missing => "symbol_missing",
            Self::FileMissing => "file_missing",
            Self::Unreadable => "file_unreadable",
            Self::ImportChanged => "import_changed",
        }
    }
}

/// A claim with its verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Judged {
    /// The claim as it is today; as it was indexed if it is gone.
    pub claim: Claim,
    /// Nothing if it is fresh.
    pub stale: Option<Staleness>,
}

/// An edge with its verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JudgedEdge {
    /// Where it starts.
    pub source: Judged,
    /// How the ends relate.
    pub relation: Relation,
    /// Where it leads.
    pub target: Judged,
    /// Where the code says so: today's lines if the source is fresh, else those indexed.
    pub lines: Vec<u32>,
    /// How sure it was.
    pub evidence: crate::Evidence,
    /// Nothing if both ends are fresh and its imports are unchanged.
    pub stale: Option<Staleness>,
}

impl Reader<'_> {
    /// Compares a claim of this index with the working tree.
    pub fn judge(&self, claim: Claim) -> Result<Judged> {
        if claim.id.is_shared() {
            return self.judge_shared(claim);
        }
        Ok(match self.today(claim.id.file)? {
            Today::Same => Judged { claim, stale: None },
            Today::Lost(why) => Judged { claim, stale: Some(why) },
            Today::Edited(parse) => match parse.record.symbol_by_key(&claim.key) {
                None => Judged { claim, stale: Some(Staleness::Missing) },
                Some(symbol) => Judged {
                    stale: (symbol.fingerprints.whole != claim.fingerprints.whole)
                        .then_some(Staleness::Changed),
                    claim: Claim::of(&claim.path, symbol, &parse.record.symbols),
                },
            },
        })
    }

    /// The claim of this id, judged.
    pub fn judged(&self, id: ClaimId) -> Result<Option<Judged>> {
        self.claim(id)?.map(|claim| self.judge(claim)).transpose()
    }

    /// Judges an edge. Nothing if an unfinished refresh has already removed one of its ends.
    pub fn judge_edge(&self, edge: &Edge) -> Result<Option<JudgedEdge>> {
        let (Some(source), Some(mut target)) =
            (self.judged(edge.source)?, self.claim(edge.target)?)
        else {
            return Ok(None);
        };
        let is_foreign = edge.origin != edge.source.file;
        let lines = match &source.stale {
            None => self.todays_lines(
                edge.origin,
                (!is_foreign).then_some(source.claim.key.as_str()),
                &edge.lines,
                &target.name,
            )?,
            Some(_) => edge.lines.clone(),
        };
        // A variable or a topic is only a name, which stands while the code that uses it does.
        let target = if target.id.is_shared() {
            if target.path == source.claim.path {
                target.line_start = self
                    .todays_lines(edge.origin, None, &[target.line_start], "")?
                    .first()
                    .copied()
                    .unwrap_or(target.line_start);
                target.line_end = target.line_start;
            }
            Judged { claim: target, stale: None }
        } else {
            self.judge(target)?
        };
        let mut stale = source.stale.or(target.stale);
        if stale.is_none() && is_foreign && !self.has_same_tokens(edge.origin)? {
            stale = Some(Staleness::Changed);
        }
        if stale.is_none() && !self.are_imports_unchanged(edge)? {
            stale = Some(Staleness::ImportChanged);
        }
        Ok(Some(JudgedEdge {
            source,
            relation: edge.relation,
            target,
            lines,
            evidence: edge.evidence,
            stale,
        }))
    }

    /// Whether no more than a formatter could have changed the file.
    pub(crate) fn has_same_tokens(&self, file: FileKey) -> Result<bool> {
        let Some(outline) = self.outline(file)? else { return Ok(false) };
        let own = outline.claims_where(|qualname, _| qualname.is_empty())?.into_iter().next();
        Ok(own
            .map(|claim| self.judge(claim))
            .transpose()?
            .is_some_and(|judged| judged.stale.is_none()))
    }

    fn judge_shared(&self, mut claim: Claim) -> Result<Judged> {
        let uses = [Relation::ReadsEnv, Relation::PublishesTo, Relation::SubscribesTo];
        for edge in self.incoming(claim.id, &uses)? {
            if let Some(JudgedEdge { source, lines, stale: None, .. }) = self.judge_edge(&edge)? {
                let line = lines.first().copied().unwrap_or(source.claim.line_start);
                (claim.path, claim.line_start, claim.line_end) = (source.claim.path, line, line);
                return Ok(Judged { claim, stale: None });
            }
        }
        Ok(Judged { claim, stale: Some(Staleness::Changed) })
    }

    fn are_imports_unchanged(&self, edge: &Edge) -> Result<bool> {
        for (file, fingerprint) in &edge.imports {
            let is_there = match self.today(*file)? {
                Today::Same => {
                    self.refreshed.is_some()
                        || self
                            .outline(*file)?
                            .is_some_and(|outline| outline.imports.contains(fingerprint))
                }
                Today::Edited(parse) => {
                    parse.record.imports.iter().any(|import| import.fingerprint == *fingerprint)
                }
                Today::Lost(_) => false,
            };
            if !is_there {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl JudgedEdge {
    /// The end that is not `claim`.
    pub fn other_end(&self, claim: ClaimId) -> &Judged {
        if self.source.claim.id == claim { &self.target } else { &self.source }
    }
}
