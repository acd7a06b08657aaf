//! The projects of an organisation, as a person sees them.

use moorline_store::Tx;
use moorline_store::projects::contents::{self, Contents};
use moorline_store::projects::{self, AliasKind, Profile};
use moorline_tree::Kinship;
use serde::{Deserialize, Serialize};

use super::placement::Known;
use super::remote;
use crate::{Code, Error, Registry, Result, quote};

/// One project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// Never changes.
    pub id: String,
    /// Unique in its organisation.
    pub name: String,
    /// Whether it is the caller's.
    pub current: bool,
    /// Whether it is logged in to a team's server.
    pub logged_in: bool,
    /// The remotes by which it is known.
    pub origins: Vec<String>,
    /// The commits that its history begins with.
    pub first_commits: Vec<String>,
    /// Where its checkouts were last seen.
    pub folders: Vec<String>,
    /// All that it reads.
    #[serde(flatten)]
    pub contents: Contents,
}

/// A project, and those that may be parts of it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Overview {
    /// None for a caller that has written nothing yet.
    pub project: Option<Summary>,
    /// What [`Registry::merge_projects`] might be asked to join to it.
    pub related: Vec<Relative>,
}

/// A project that resembles another.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Relative {
    /// What they have in common, and what keeps them apart.
    pub reason: String,
    /// Whether they have one remote, and so may have been split by a rewritten history.
    pub shares_origin: bool,
    /// The project.
    #[serde(flatten)]
    pub project: Summary,
}

impl Registry<'_> {
    /// Every project that can be written to, by name.
    pub fn list_projects(&self) -> Result<Vec<Summary>> {
        let here = self.projects()?.into_iter().next().map(|it| it.id);
        self.read(|tx| {
            let known = Known::load(tx)?;
            open(&known).map(|it| summarise(tx, &known, it, here.as_deref())).collect()
        })
    }

    /// The project with this name, origin or id, or else the caller's.
    pub fn show_project(&self, name: Option<&str>) -> Result<Overview> {
        let here = self.describe_checkout()?.unwrap_or_default();
        let current = self.projects()?.into_iter().next().map(|it| it.id);
        self.read(|tx| {
            let known = Known::load(tx)?;
            let own = match name {
                Some(name) => Some(find(tx, name)?),
                None => current.as_ref().and_then(|id| known.profile(id)).cloned(),
            };
            let summary = |profile| summarise(tx, &known, profile, current.as_deref());
            let project = own.as_ref().map(summary).transpose()?;
            let identity = own.as_ref().map_or(&here.identity, |it| &it.identity);
            let folders = project.as_ref().map_or(&here.folders, |it| &it.folders);
            let mut related = Vec::new();
            for other in open(&known).filter(|it| Some(*it) != own.as_ref()) {
                let shares_folder = folders_of(&known, other).iter().any(|it| folders.contains(it));
                let reason = match identity.kinship(&other.identity) {
                    Kinship::Same => "the same remote",
                    Kinship::Copy => "the same first commit, and one of them has no remote",
                    Kinship::Fork => "the same first commit, and another remote",
                    Kinship::Unrelated if identity.shares_origin(&other.identity) => {
                        "the same remote, and another history"
                    }
                    _ if shares_folder => "another repository in the same folder",
                    Kinship::Unrelated | Kinship::Unknown => continue,
                };
                let (reason, shares_origin) =
                    (reason.to_owned(), identity.shares_origin(&other.identity));
                related.push(Relative { reason, shares_origin, project: summary(other)? });
            }
            Ok(Overview { project, related })
        })
    }
}

/// The project that a person means.
pub(super) fn find(tx: &Tx<'_>, name: &str) -> Result<Profile> {
    let project = match projects::named(tx, name)? {
        None => projects::get(tx, name)?,
        named => named,
    };
    let found = match project {
        Some(project) => Some(projects::profile(tx, projects::successor(tx, project)?)?),
        None => remote::find_named(tx, name)?,
    };
    found.ok_or_else(|| {
        Error::new(Code::NotFound, format!("no project has the name, origin or id {}", quote(name)))
            .with_hint("`moorline project list` shows them.")
    })
}

/// The projects that none inherits from.
fn open(known: &Known) -> impl Iterator<Item = &Profile> {
    let inherited: std::collections::HashSet<&str> =
        known.profiles.iter().flat_map(|it| it.aliases(AliasKind::Inherits)).collect();
    known.profiles.iter().filter(move |it| !inherited.contains(it.project.id.as_str()))
}

fn folders_of(known: &Known, profile: &Profile) -> Vec<String> {
    let checkouts = known.placed().filter(|it| it.project == profile.project.id);
    let folders: std::collections::BTreeSet<&String> = checkouts.map(|it| &it.root).collect();
    folders.into_iter().cloned().collect()
}

pub(super) fn summarise(
    tx: &Tx<'_>,
    known: &Known,
    profile: &Profile,
    current: Option<&str>,
) -> Result<Summary> {
    let Profile { project, identity, .. } = profile.clone();
    let read: Vec<String> =
        projects::lineage(tx, &project.id)?.into_iter().map(|it| it.id).collect();
    Ok(Summary {
        current: current == Some(&project.id),
        logged_in: profile.has_any(AliasKind::Login),
        id: project.id,
        name: project.name,
        origins: identity.origins,
        first_commits: identity.first_commits,
        folders: folders_of(known, profile),
        contents: contents::count(tx, &read)?,
    })
}
