//! A member's requests about the projects of its team's server.

use std::time::Duration;

use moorline_memory::Result;
use moorline_memory::project::{MergeRequest, Merged, Overview, Summary};
use moorline_store::Deadline;

use crate::login::Login;

/// Where a server lists the projects of the caller's organisation.
pub const LIST_PATH: &str = "/v1/projects/list";
/// Where it describes one.
pub const SHOW_PATH: &str = "/v1/projects/show";
/// Where it makes one of two.
pub const MERGE_PATH: &str = "/v1/projects/merge";

const READ_LIMIT: Duration = Duration::from_secs(15);
const MERGE_LIMIT: Duration = Duration::from_mins(10);

impl Login {
    /// The organisation's projects.
    pub fn list_projects(&self, deadline: &Deadline) -> Result<Vec<Summary>> {
        self.post(LIST_PATH, &(), deadline.cap(READ_LIMIT))
    }

    /// The project with this name, origin or id, or else the login's.
    pub fn show_project(&self, name: Option<&str>, deadline: &Deadline) -> Result<Overview> {
        self.post(SHOW_PATH, &name, deadline.cap(READ_LIMIT))
    }

    /// Merges two of them, which takes an admin's token.
    pub fn merge_projects(&self, request: &MergeRequest, deadline: &Deadline) -> Result<Merged> {
        self.post(MERGE_PATH, request, deadline.cap(MERGE_LIMIT))
    }
}
