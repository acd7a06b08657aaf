//! What an answer may be missing.

use std::collections::BTreeSet;

use moorline_resolve::steers_imports;
use moorline_syntax::{ClaimScope, Language, is_test_path};
use moorline_tree::Result;

use crate::id::FileKey;
use crate::{Claim, Reader};

/// The most files that are named for one reason, or parsed to see if only their layout changed.
const NAMED_FILES: usize = 20;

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
}

impl GapReason {
    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::UnresolvedCalls => "unresolved_calls",
            Self::UnindexedChanges => "unindexed_changes",
            Self::SyntaxErrors => "syntax_errors",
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

    /// The files with syntax errors that hold one of `claims`, steer the imports of its language, or
    /// whose text has one of `words`.
    pub fn broken_file_gaps(&self, claims: &[&Claim], words: &[&str]) -> Result<Vec<Gap>> {
        let paths: BTreeSet<&str> = claims.iter().map(|claim| &*claim.path).collect();
        let has_a_word = |text: Option<String>| {
            text.is_some_and(|text| words.iter().any(|word| has_word(&text, word)))
        };
        let languages: BTreeSet<_> = paths.iter().filter_map(|it| Language::of_path(it)).collect();
        let steers =
            |path| !is_test_path(path) && languages.iter().any(|it| steers_imports(path, *it));
        let mut gaps = Vec::new();
        let entries = self.catalog()?.entries.iter();
        for entry in entries.filter(|entry| entry.summary.has_errors || entry.links.has_failed) {
            let path = &*entry.summary.path;
            if gaps.len() < NAMED_FILES
                && (paths.contains(path) || steers(path) || has_a_word(self.indexed_text(path)?))
            {
                let detail = "only part of it could be read".to_owned();
                gaps.push(Gap { at: path.to_owned(), reason: GapReason::SyntaxErrors, detail });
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

    /// The unresolved calls elsewhere that bear a function's name, if there are any.
    pub(crate) fn possible_callers_gap(&self, claim: &Claim) -> Result<Option<Gap>> {
        let name = self.called_as(claim)?;
        let is_called = claim.scope == ClaimScope::Function
            && self.unresolved_named(&name, NAMED_FILES)?.iter().any(|call| call.reason.is_gap());
        let detail = format!("some calls of `{name}` are unresolved, and may reach it");
        Ok(is_called.then(|| Gap {
            at: claim.id.to_string(),
            reason: GapReason::UnresolvedCalls,
            detail,
        }))
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let is_inside_name = |c: char| c.is_alphanumeric() || c == '_';
    !word.is_empty()
        && text.match_indices(word).any(|(at, _)| {
            !text[..at].ends_with(is_inside_name)
                && !text[at + word.len()..].starts_with(is_inside_name)
        })
}
