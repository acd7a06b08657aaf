//! Which project a call belongs to.
//!
//! [`Identity::kinship`](moorline_tree::Identity::kinship) says whether two repositories are one.
//! The modules here apply it to a checkout, a member of a team and an import. A project is joined
//! or split without moving a record: its heir reads it too, and takes all later writes.

mod checkout;
mod foreign;
mod merge;
mod nesting;
mod overview;
mod placement;
mod remote;

pub use foreign::{Adopted, Description};
pub use merge::{MergeRequest, Merged};
use moorline_store::projects::Project;
pub use moorline_store::projects::contents::Contents;
use moorline_tree::Checkout;
pub use moorline_tree::Identity;
pub use nesting::{Neighbour, enclosing_folder};
pub use overview::{Overview, Relative, Summary};
pub use remote::Claim;

use crate::project_cache::cached;
use crate::{Memory, Result};

/// Where a caller works.
#[derive(Debug, Clone)]
pub enum Place {
    /// In a working tree on this machine.
    Checkout(Checkout),
    /// On another machine, in the project with this name or origin.
    Named(String),
    /// On another machine, in a checkout that is logged in here.
    Member(Claim),
    /// In no project, such as the home folder.
    Nowhere,
}

impl Memory {
    /// The projects whose records the caller reads: its own, and then those that it inherits from.
    /// None before the first write.
    pub fn projects(&self) -> Result<Vec<Project>> {
        cached(self, false, || self.identify(false))
    }

    /// The project that the caller writes to, made if need be.
    pub fn home_project(&self) -> Result<Option<Project>> {
        Ok(cached(self, true, || self.identify(true))?.into_iter().next())
    }

    /// The ids under which the caller reads chat and tasks. Outside any project that is the empty one.
    pub(crate) fn project_ids(&self) -> Result<Vec<String>> {
        let nowhere = matches!(self.place, Place::Nowhere).then(String::new);
        Ok(self.projects()?.into_iter().map(|project| project.id).chain(nowhere).collect())
    }

    /// The id under which the caller writes chat and tasks.
    pub fn home_project_id(&self) -> Result<String> {
        Ok(self.home_project()?.map(|project| project.id).unwrap_or_default())
    }

    fn identify(&self, writing: bool) -> Result<Vec<Project>> {
        match &self.place {
            Place::Nowhere => Ok(Vec::new()),
            Place::Named(name) => remote::identify(self, &Claim::named(name), writing),
            Place::Member(claim) => remote::identify(self, claim, writing),
            Place::Checkout(checkout) => checkout::identify(self, checkout, writing),
        }
    }
}
