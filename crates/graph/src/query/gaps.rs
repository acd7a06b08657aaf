//! What an answer may be missing.

use std::collections::BTreeSet;

use moorline_resolve::{Subject, steers_imports};
use moorline_syntax::{Language, Word};
use moorline_tree::{Result, file_name};
use rustc_hash::FxHashSet;

use crate::id::{FileKey, Mention, Strength};
use crate::{Claim, Reader};

/// The most files that are named for one reason, or parsed to see if only their layout changed.
const NAMED_FILES: usize = 20;

/// With less of the source parsed than this, any search of it may miss the answer.
const MOSTLY_PARSED: f32 = 0.9;

/// The most calls that are quoted for one claim.
const QUOTED_CALLS: usize = 5;

/// A place where the graph may lack something.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    /// A claim's id, a file's path, or `.` for the whole tree.
    pub at: String,
    /// What is wrong there.
    pub reason: GapReason,
    /// The particulars, for a person to read.
    pub detail: String,
}

/// Why the graph may lack something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GapReason {
    /// Calls whose target is unknown.
    UnresolvedCalls,
    /// A file that changed since it was indexed.
    UnindexedChanges,
    /// A file that parsed only in part.
    SyntaxErrors,
    /// A file that is not read as code.
    UnreadFile,
    /// The language or a framework may call it without naming it.
    ImplicitCalls,
}

impl GapReason {
    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::UnresolvedCalls => "unresolved_calls",
            Self::UnindexedChanges => "unindexed_changes",
            Self::SyntaxErrors => "syntax_errors",
            Self::UnreadFile => "unread_file",
            Self::ImplicitCalls => "implicit_calls",
        }
    }
}

impl Reader<'_> {
    /// The files that were edited, added or removed since indexing, in more than their layout.
    pub fn unindexed_gaps(&self) -> Result<Vec<Gap>> {
        let backlog = self.backlog()?;
        let gap = |at: &str, detail: String| Gap {
            at: at.to_owned(),
            reason: GapReason::UnindexedChanges,
            detail,
        };
        let mut files: Vec<(&str, &str)> = Vec::new();
        for (position, file) in backlog.changed.iter().enumerate() {
            if position >= NAMED_FILES || !self.has_same_tokens(FileKey::of(file.path()))? {
                files.push((file.path(), "edited"));
            }
        }
        files.extend(backlog.added.iter().map(|file| (&**file.path(), "added")));
        files.extend(backlog.removed.iter().map(|path| (path.as_str(), "removed")));

        let mut gaps: Vec<_> = files
            .iter()
            .take(NAMED_FILES)
            .map(|(path, what)| gap(path, format!("{what} since indexing")))
            .collect();
        if files.len() > NAMED_FILES {
            gaps.push(gap(".", format!("and {} more files", files.len() - NAMED_FILES)));
        }
        if !self.catalog()?.is_complete() {
            gaps.push(gap(".", "a refresh has not finished resolving references".to_owned()));
        }
        Ok(gaps)
    }

    /// The faults that bear on `claims` themselves: lines of theirs that did not parse, a file that
    /// could not be resolved, and broken manifests that steer their imports.
    pub fn broken_gaps(&self, claims: &[&Claim]) -> Result<Vec<Gap>> {
        let mut gaps = Vec::new();
        for entry in &self.catalog()?.entries {
            let (path, errors) = (&*entry.summary.path, &entry.summary.error_lines);
            if errors.is_empty() && !entry.links.has_failed {
                continue;
            }
            let bears_on = |claim: &&Claim| {
                if *claim.path == *path {
                    let is_within = |it: &std::ops::Range<u32>| {
                        it.start <= claim.line_end && claim.line_start < it.end
                    };
                    return entry.links.has_failed || errors.iter().any(is_within);
                }
                claim.path.starts_with(&path[..path.len() - file_name(path).len()])
                    && Language::of_path(&claim.path).is_some_and(|it| steers_imports(path, it))
            };
            if gaps.len() < NAMED_FILES && claims.iter().any(bears_on) {
                let detail = "only part of it could be read".to_owned();
                gaps.push(Gap { at: path.to_owned(), reason: GapReason::SyntaxErrors, detail });
            }
        }
        Ok(gaps)
    }

    /// What a search for `words` that found `claims` may have missed.
    pub fn search_gaps(&self, claims: &[&Claim], words: &[&str]) -> Result<Vec<Gap>> {
        let words: Vec<_> = words.iter().map(|word| Word::of(word)).collect();
        let mut gaps = self.broken_gaps(claims)?;
        gaps.extend(self.unparsed_gaps(&words, &FxHashSet::default())?);
        let mut unread = self.catalog()?.entries.iter().map(|entry| &entry.summary);
        let holder = unread.find(|summary| {
            summary.is_program
                && words.iter().any(|word| summary.words.contains(Mention::word(*word)))
        });
        let understood = self.understood()?;
        if holder.is_some() || understood.unread > 0 && understood.parsed_share() < MOSTLY_PARSED {
            let (kinds, share) = (understood.unread_kinds(), 100.0 * understood.parsed_share());
            gaps.push(Gap {
                at: holder.map_or(".", |summary| &summary.path).to_owned(),
                reason: GapReason::UnreadFile,
                detail: format!("{share:.0}% of the source is read; not these files: {kinds}"),
            });
        }
        Ok(Gap::distinct(gaps))
    }

    /// The files in which one of `words` stands on a line that did not parse, and is not `taken`.
    pub(crate) fn unparsed_gaps(
        &self,
        words: &[Word],
        taken: &FxHashSet<(FileKey, u32)>,
    ) -> Result<Vec<Gap>> {
        let mention = |word: &Word| Mention::lead(&Subject::Word(*word), Strength::Unparsed);
        let mentions: Vec<_> = words.iter().map(mention).collect();
        let broken = self.catalog()?.entries.iter().filter(|it| !it.summary.error_lines.is_empty());
        let mut gaps = Vec::new();
        for entry in broken {
            if gaps.len() < NAMED_FILES
                && mentions.iter().any(|it| entry.links.mentioned.contains(*it))
                && let Some(lead) = self
                    .stored_leads(entry.key, &mentions)?
                    .iter()
                    .find(|it| !taken.contains(&(entry.key, it.line)))
            {
                let detail = format!("line {} has the name, and did not parse", lead.line);
                let at = entry.summary.path.to_string();
                gaps.push(Gap { at, reason: GapReason::SyntaxErrors, detail });
            }
        }
        Ok(gaps)
    }

    /// The calls that a claim makes to unknown targets, if there are any.
    pub fn unresolved_gap(&self, claim: &Claim) -> Result<Option<Gap>> {
        let calls = self.unresolved_from(claim.id)?;
        let mut seen = BTreeSet::new();
        let callees: Vec<&str> = calls
            .iter()
            .filter(|call| call.reason.is_gap())
            .map(|call| call.expr.as_str())
            .filter(|expr| seen.insert(*expr))
            .collect();
        let (quoted, rest) = callees.split_at(callees.len().min(QUOTED_CALLS));
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        let detail = format!("{} calls {}{more}", claim.qualname, quoted.join(", "));
        Ok((!callees.is_empty()).then(|| Gap {
            at: claim.id.to_string(),
            reason: GapReason::UnresolvedCalls,
            detail,
        }))
    }

    /// Whatever may use a claim besides the `known` edges to it, as gaps.
    pub fn lead_gaps(&self, claim: &Claim, known: &[&crate::Edge]) -> Result<Vec<Gap>> {
        let leads = self.leads(claim, known, NAMED_FILES)?;
        let places =
            self.places_gap(claim.id.to_string(), &self.called_as(claim)?, &leads.possible)?;
        Ok(places.into_iter().chain(leads.gaps).collect())
    }
}

impl Gap {
    /// The first gap for each file and reason. Those of claims all stay.
    pub fn distinct(mut gaps: Vec<Self>) -> Vec<Self> {
        let mut seen = BTreeSet::new();
        gaps.retain(|gap| {
            matches!(gap.reason, GapReason::UnresolvedCalls | GapReason::UnindexedChanges)
                || seen.insert((gap.at.clone(), gap.reason.as_str()))
        });
        gaps
    }
}
