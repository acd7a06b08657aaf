//! Storing where a checkout belongs.

use std::path::Path;

use moorline_store::projects::checkouts::{self, CheckoutRecord};
use moorline_store::projects::{self, AliasKind, Profile, Project};
use moorline_store::{Tx, new_id};
use moorline_tree::{Kinship, is_same_origin};

use super::{Placement, Tie};
use crate::Result;

impl Placement<'_> {
    /// Gives the id of the checkout's project, which is empty if it has none and `create` is off.
    pub(in crate::project) fn record(&self, tx: &Tx<'_>, create: bool) -> Result<String> {
        self.forget_earlier(tx)?;
        let mut own: Option<Profile> = match self.tie {
            Tie::None => None,
            Tie::Stays(own) => Some(own.clone()),
            Tie::TakesAlong(own) => {
                self.give_up_remote(tx, own)?;
                Some(own.clone())
            }
            Tie::Splits(shared) | Tie::Inherits(shared) => {
                close(tx, &shared.project)?;
                let heir = self.create(tx)?;
                projects::add_alias(tx, &heir.id, AliasKind::Inherits, &shared.project.id)?;
                Some(projects::profile(tx, heir)?)
            }
        };
        if own.is_none() && self.same.is_empty() && create {
            own = Some(projects::profile(tx, self.create(tx)?)?);
        }
        let project = join(tx, own.as_ref(), &self.same)?.unwrap_or_default();
        checkouts::put(tx, &CheckoutRecord { project: project.clone(), ..self.now.clone() })?;
        if !project.is_empty() {
            self.add_aliases(tx, &project)?;
        }
        Ok(project)
    }

    fn create(&self, tx: &Tx<'_>) -> Result<Project> {
        let folder = Path::new(&self.now.folder);
        let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
        Ok(projects::create(tx, &new_id(), &name)?)
    }

    /// Takes this folder, and the one that the checkout had, from the projects that had them.
    fn forget_earlier(&self, tx: &Tx<'_>) -> Result<()> {
        let folder = &self.now.folder;
        for before in self.known.records.iter().filter(|it| it.folder == *folder) {
            projects::remove_alias(tx, &before.project, AliasKind::Folder, folder)?;
        }
        let Some(earlier) = self.earlier else { return Ok(()) };
        if self.known.record(earlier.key()) == Some(earlier) {
            checkouts::delete(tx, earlier.key())?;
        }
        projects::remove_alias(tx, &earlier.project, AliasKind::Folder, &earlier.folder)?;
        if let Tie::Stays(own) | Tie::TakesAlong(own) = self.tie
            && own.has(AliasKind::Login, &earlier.folder)
        {
            projects::remove_alias(tx, &earlier.project, AliasKind::Login, &earlier.folder)?;
            projects::add_alias(tx, &earlier.project, AliasKind::Login, folder)?;
        }
        Ok(())
    }

    fn give_up_remote(&self, tx: &Tx<'_>, own: &Profile) -> Result<()> {
        let old = self.earlier.map_or(&[][..], |it| &it.identity.origins);
        for origin in &own.identity.origins {
            if old.iter().any(|it| is_same_origin(it, origin)) {
                projects::remove_alias(tx, &own.project.id, AliasKind::Origin, origin)?;
            }
        }
        Ok(())
    }

    fn add_aliases(&self, tx: &Tx<'_>, project: &str) -> Result<()> {
        let CheckoutRecord { folder, folder_id, identity, .. } = self.now;
        let lists = [
            (AliasKind::Origin, identity.origins.as_slice()),
            (AliasKind::RootCommit, &identity.first_commits),
            (AliasKind::Folder, std::slice::from_ref(folder)),
            (AliasKind::FolderId, folder_id.as_slice()),
        ];
        for (kind, values) in lists {
            values.iter().try_for_each(|value| projects::add_alias(tx, project, kind, value))?;
        }
        Ok(())
    }
}

/// Makes one project of a checkout's own and the others of its repository, and gives its id.
/// One that is logged in holds a team's copy, so it takes in the others, and none takes it in.
fn join(tx: &Tx<'_>, own: Option<&Profile>, same: &[&Profile]) -> Result<Option<String>> {
    let is_logged_in = |profile: &&Profile| profile.has_any(AliasKind::Login);
    let all = || own.into_iter().chain(same.iter().copied());
    let Some(head) = all().find(is_logged_in).or(same.first().copied()).or(own) else {
        return Ok(None);
    };
    for other in all().filter(|it| it.project != head.project && !is_logged_in(it)) {
        if Some(other) == own || other.identity.kinship(&head.identity) != Kinship::Unrelated {
            projects::bequeath(tx, &other.project.id, &head.project.id)?;
        }
    }
    Ok(Some(head.project.id.clone()))
}

/// Ends the writes to a project: a new one takes its name and checkouts, and inherits from it.
pub(in crate::project) fn close(tx: &Tx<'_>, project: &Project) -> Result<()> {
    projects::rename(tx, &project.id, &format!("{}-earlier", project.name))?;
    let heir = projects::create(tx, &new_id(), &project.name)?;
    Ok(projects::bequeath(tx, &project.id, &heir.id)?)
}
