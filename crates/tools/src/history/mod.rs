//! Why the code is as it is: `why`, and commits among the hits of a search.

mod budget;
mod matches;
pub(crate) mod reason;
mod sessions;
mod sources;
pub(crate) mod why;

use moorline_history::{Entry as Commit, Findings, Search};
use moorline_memory::quote;

use crate::{Call, Code, Entry, Error, Result};

pub(crate) fn tools() -> Vec<Entry> {
    vec![Entry::of::<why::Why>()]
}

impl Call {
    /// The commits of the checked-out branch that match.
    pub(crate) fn search_history(&self, search: &Search<'_>) -> Result<Findings> {
        let (workspace, progress) = (self.require_workspace()?, self.reporter("Indexing history"));
        workspace.history.search(search, &self.deadline, &progress).map_err(failure)
    }

    /// The commit that a search gave this id.
    pub(crate) fn commit(&self, item_id: &str) -> Result<Commit> {
        let found = self.require_workspace()?.history.entry(item_id, &self.deadline);
        found.map_err(failure)?.ok_or_else(|| {
            Error::new(Code::NotFound, format!("no commit has the id {}", quote(item_id)))
        })
    }
}

/// A failure to read history, as a caller is told of it.
pub fn failure(error: moorline_history::Error) -> Error {
    match error {
        moorline_history::Error::Tree(error) => error.into(),
        git @ moorline_history::Error::Git(_) => Error::new(Code::Unavailable, git.to_string())
            .with_hint("Check that `git log` works in the project, as the user who runs Moorline."),
    }
}
