//! What changed about one claim, and the least that must be read again.

use moorline_tree::Result;

use super::unified_diff;
use crate::{Claim, ClaimId, Judged, JudgedEdge, PreviousVersion, Reader, Relation, Staleness};

/// The most edited or new files that are searched for a claim that moved.
const FILES_SEARCHED: usize = 50;

/// The most edges of one claim that are judged.
const EDGES_JUDGED: usize = 200;

const CONTEXT_LINES: usize = 3;

/// A reading plan for one claim.
#[derive(Debug, Clone)]
pub struct Slice {
    /// The claim; nothing if a refresh has removed it.
    pub current: Option<Judged>,
    /// What `diff` starts from: the claim as indexed if it is stale, else before its last change.
    pub former: Option<PreviousVersion>,
    /// A unified diff. There is none for configuration, or if nothing is known to have changed.
    pub diff: Option<String>,
    /// What to read again, most needed first.
    pub required: Vec<(Claim, ReadReason)>,
    /// The edges whose other end is unchanged, those that fit the question first.
    pub neighbours: Vec<JudgedEdge>,
}

/// Why something must be read again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReadReason {
    /// It is the claim, and it changed.
    Changed,
    /// It has the body that the claim had.
    Moved,
    /// It held the claim, which is gone.
    HeldIt,
    /// The claim uses it, and it changed.
    DependencyChanged,
}

impl ReadReason {
    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Moved => "moved_here",
            Self::HeldIt => "removed_from_here",
            Self::DependencyChanged => "dependency_changed",
        }
    }
}

impl Reader<'_> {
    /// Says what changed about a claim. Nothing if the index has never had it.
    pub fn slice(&self, id: ClaimId, question: &str) -> Result<Option<Slice>> {
        let indexed = self.claim(id)?;
        let current = indexed.clone().map(|claim| self.judge(claim)).transpose()?;
        let former = match (&indexed, &current) {
            (Some(claim), Some(Judged { stale: Some(_), .. })) if !id.is_shared() => {
                Some(PreviousVersion::new(claim, self.indexed_text(&claim.path)?.as_deref()))
            }
            _ => self.former(id)?,
        };
        if current.is_none() && former.is_none() {
            return Ok(None);
        }
        let mut slice =
            Slice { current, former, diff: None, required: Vec::new(), neighbours: Vec::new() };
        self.add_own_change(&mut slice)?;

        for edge in self.incident(id, &Relation::ALL)?.iter().take(EDGES_JUDGED) {
            let Some(edge) = self.judge_edge(edge)? else { continue };
            let Judged { claim, stale } = edge.other_end(id);
            let is_listed =
                claim.id == id || slice.required.iter().any(|(listed, _)| listed.id == claim.id);
            match stale {
                _ if is_listed => {}
                None => slice.neighbours.push(edge),
                Some(Staleness::Changed) if edge.source.claim.id == id => {
                    slice.required.push((claim.clone(), ReadReason::DependencyChanged));
                }
                Some(_) => {}
            }
        }
        let question = question.to_lowercase();
        let words: Vec<_> =
            question.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2).collect();
        slice.neighbours.sort_by_cached_key(|edge| {
            let claim = &edge.other_end(id).claim;
            let about = format!("{} {} {}", claim.qualname, claim.path, claim.doc).to_lowercase();
            (
                std::cmp::Reverse(words.iter().filter(|word| about.contains(**word)).count()),
                edge.relation != Relation::Calls,
            )
        });
        Ok(Some(slice))
    }

    fn add_own_change(&self, slice: &mut Slice) -> Result<()> {
        let Some(former) = &slice.former else { return Ok(()) };
        let (new_source, new_line) = match &slice.current {
            Some(judged @ Judged { stale: None | Some(Staleness::Changed), claim }) => {
                slice.required.push((claim.clone(), ReadReason::Changed));
                (self.source(judged)?.unwrap_or_default(), claim.line_start)
            }
            Some(Judged { stale: Some(Staleness::Unreadable), claim }) => {
                slice.required.push((claim.clone(), ReadReason::Changed));
                return Ok(());
            }
            _ => {
                slice.required.extend(self.whereabouts(former)?);
                (String::new(), former.line_start)
            }
        };
        let diff = former.source.as_ref().map(|old| {
            unified_diff((old, former.line_start), (&new_source, new_line), CONTEXT_LINES)
        });
        slice.diff = diff.filter(|diff| !diff.is_empty());
        Ok(())
    }

    /// Where the body of a claim that is gone stands now, or else the file that held it.
    fn whereabouts(&self, former: &PreviousVersion) -> Result<Option<(Claim, ReadReason)>> {
        let backlog = self.backlog()?;
        let mut today: Vec<Claim> = backlog
            .to_read()
            .take(FILES_SEARCHED)
            .flat_map(|file| self.claims_today(file))
            .collect();
        for claim in self.with_body(former.body)? {
            let judged = self.judge(claim)?;
            today.extend(
                (judged.stale.is_none() && !today.contains(&judged.claim)).then_some(judged.claim),
            );
        }
        today.retain(|claim| claim.fingerprints.body == former.body && claim.scope == former.scope);
        // One of several equal bodies would be a guess.
        if let [moved] = today.as_slice() {
            return Ok(Some((moved.clone(), ReadReason::Moved)));
        }
        let file = self
            .claims_in(&former.path)?
            .into_iter()
            .next()
            .map(|file| self.judge(file))
            .transpose()?;
        Ok(file
            .filter(|file| file.stale != Some(Staleness::FileMissing))
            .map(|file| (file.claim, ReadReason::HeldIt)))
    }
}
