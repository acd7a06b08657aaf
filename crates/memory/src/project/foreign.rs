//! Which project of this store is meant by one that an import or a login describes.

use moorline_store::projects::{self, AliasKind, Profile, Project};
use moorline_store::{Tx, new_id};
use moorline_tree::{Identity, Kinship};
use serde::{Deserialize, Serialize};

use super::checkout;
use super::placement::{Known, close};
use crate::{Place, Registry, Result};

/// A project, as it is known outside this store.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Description {
    /// Its id there.
    pub id: String,
    /// Its name there.
    pub name: String,
    /// Its remotes and history.
    pub identity: Identity,
    /// Where its checkouts were.
    pub folders: Vec<String>,
    /// The file system's ids of those folders.
    pub folder_ids: Vec<String>,
    /// The ids there of the projects that it inherits from.
    pub inherits: Vec<String>,
}

/// The project here that stands for a [`Description`].
#[derive(Debug, Clone)]
pub struct Adopted {
    /// The project.
    pub project: Project,
    /// Whether the store had it already.
    pub was_known: bool,
}

impl Registry<'_> {
    /// Finds or makes a project for each of one source's. `taken` stand for others of that source.
    pub fn adopt_projects(
        &self,
        theirs: &[Description],
        taken: &[String],
        dry_run: bool,
    ) -> Result<Vec<Adopted>> {
        let here = self.projects()?.into_iter().next().map(|it| it.id);
        let intake = Intake { theirs, taken, here: here.as_deref() };
        if !dry_run {
            return self.write(|tx| intake.store(tx));
        }
        let known = self.read(Known::load)?;
        let adopted =
            theirs.iter().zip(intake.matches(&known)).map(|(theirs, found)| match found {
                Match::Same(ours) => Adopted { project: ours.project.clone(), was_known: true },
                Match::ForkOf(_) | Match::None => {
                    let project = Project { id: theirs.id.clone(), name: theirs.name.clone() };
                    Adopted { project, was_known: false }
                }
            });
        Ok(adopted.collect())
    }

    /// Lets the caller's project read what an earlier import of `theirs` left where no checkout looks.
    pub fn claim_imported(&self, theirs: &Description) -> Result<()> {
        let Some(here) = self.home_project()? else { return Ok(()) };
        self.write(|tx| {
            let known = Known::load(tx)?;
            let (Some(left), Some(ours)) = (known.profile(&theirs.id), known.profile(&here.id))
            else {
                return Ok(());
            };
            let is_import = left.has(AliasKind::ImportedAs, &theirs.id)
                || left.identity.kinship(&ours.identity).is_related();
            let is_read = projects::lineage(tx, &here.id)?.contains(&left.project);
            if is_import && !is_read && !known.has_checkout(left) {
                inherit(tx, &here.id, left)?;
            }
            Ok(())
        })
    }

    /// The caller's checkout and its project's history, with an empty id if it has no project yet.
    pub fn describe_checkout(&self) -> Result<Option<Description>> {
        let Place::Checkout(checkout) = &self.place else { return Ok(None) };
        let project = self.projects()?.into_iter().next();
        let (record, commits) = self.read(|tx| {
            let commits =
                project.iter().map(|it| projects::aliases(tx, &it.id, AliasKind::RootCommit));
            let commits = commits.collect::<Result<Vec<_>, _>>()?.concat();
            Ok((checkout::recorded(tx, checkout)?, commits))
        })?;
        let record = record.unwrap_or_else(|| checkout::inspect(checkout));
        let mut identity = record.identity;
        let others = commits.into_iter().filter(|it| !identity.first_commits.contains(it));
        identity.first_commits.extend(others.collect::<Vec<_>>());
        identity.first_commits.truncate(Identity::MOST_COMMITS);
        let Project { id, name } =
            project.unwrap_or(Project { id: String::new(), name: String::new() });
        let (folders, folder_ids) = (vec![record.folder], Vec::from_iter(record.folder_id));
        Ok(Some(Description { id, name, identity, folders, folder_ids, inherits: Vec::new() }))
    }

    /// The ids of the projects that are marked as logged in.
    pub fn logged_in_projects(&self) -> Result<Vec<String>> {
        self.read(|tx| Ok(projects::with_any_alias(tx, AliasKind::Login)?))
    }

    /// Marks the project in which a login was made, and gives its id. It is made if the store has
    /// lost it. From then on it keeps that id, and stays with the first of `theirs.folders`.
    pub fn mark_logged_in(&self, theirs: &Description) -> Result<String> {
        self.write(|tx| {
            let known = Known::load(tx)?;
            let project = if let Some(ours) = find_same(&known, theirs) {
                projects::successor(tx, ours.project.clone())?
            } else {
                let project = projects::create(tx, &new_id(), &theirs.name)?;
                add_free_aliases(tx, &project.id, theirs).map(|()| project)?
            };
            unmark(tx, &project.id)?;
            let folder = theirs.folders.first().map_or("", String::as_str);
            projects::add_alias(tx, &project.id, AliasKind::Login, folder)?;
            Ok(project.id)
        })
    }

    /// Takes that mark away.
    pub fn mark_logged_out(&self, project: &str) -> Result<()> {
        self.write(|tx| unmark(tx, project))
    }
}

fn unmark(tx: &Tx<'_>, project: &str) -> Result<()> {
    for folder in projects::aliases(tx, project, AliasKind::Login)? {
        projects::remove_alias(tx, project, AliasKind::Login, &folder)?;
    }
    Ok(())
}

struct Intake<'a> {
    theirs: &'a [Description],
    taken: &'a [String],
    /// The caller's project.
    here: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum Match<'k> {
    Same(&'k Profile),
    /// It has another remote or a rewritten history. It stays a project, which this one reads.
    ForkOf(&'k Profile),
    None,
}

impl Intake<'_> {
    fn is_inherited(&self, id: &String) -> bool {
        self.theirs.iter().any(|it| it.inherits.contains(id))
    }

    /// The sure matches come first, so that a fork does not take the place of its upstream.
    fn matches<'k>(&self, known: &'k Known) -> Vec<Match<'k>> {
        let same = |theirs: &Description| {
            let is_bare = theirs.identity.is_empty() && theirs.folders.is_empty();
            let named = || known.profiles.iter().find(|it| it.project.name == theirs.name);
            let by_name = || named().filter(|_| is_bare && !self.is_inherited(&theirs.id));
            find_same(known, theirs).or_else(by_name)
        };
        let sure: Vec<Option<&Profile>> = self.theirs.iter().map(same).collect();
        let mut taken: Vec<&String> =
            sure.iter().flatten().map(|it| &it.project.id).chain(self.taken).collect();
        let mut relative = |theirs: &Description| {
            let kinship = |ours: &Profile| theirs.identity.kinship(&ours.identity);
            let is_near = |it: &Profile| {
                kinship(it).is_related() || theirs.identity.shares_origin(&it.identity)
            };
            let is_free = |it: &&Profile| is_near(it) && !taken.contains(&&it.project.id);
            let free: Vec<&Profile> = known.profiles.iter().filter(is_free).collect();
            let here = free.iter().find(|it| Some(it.project.id.as_str()) == self.here);
            let Some(&ours) = here.or(free.first().filter(|_| free.len() == 1)) else {
                return Match::None;
            };
            taken.push(&ours.project.id);
            if kinship(ours) == Kinship::Copy { Match::Same(ours) } else { Match::ForkOf(ours) }
        };
        let each = self.theirs.iter().zip(&sure);
        each.map(|(theirs, sure)| sure.map_or_else(|| relative(theirs), Match::Same)).collect()
    }

    fn store(&self, tx: &Tx<'_>) -> Result<Vec<Adopted>> {
        // What has been split there since an earlier import is split here too.
        for ours in Known::load(tx)?.profiles.iter().filter(|it| self.is_inherited(&it.project.id))
        {
            close_if_open(tx, ours)?;
        }
        let known = Known::load(tx)?;
        let mut adopted = Vec::new();
        for (theirs, found) in self.theirs.iter().zip(self.matches(&known)) {
            let (project, was_known) = match found {
                Match::Same(ours) => (ours.project.clone(), true),
                Match::ForkOf(_) | Match::None => {
                    (projects::create(tx, &theirs.id, &theirs.name)?, false)
                }
            };
            let is_open = projects::successor(tx, project.clone())? == project;
            if is_open && !self.is_inherited(&theirs.id) {
                add_free_aliases(tx, &project.id, theirs)?;
                if !was_known || project.id != theirs.id {
                    projects::add_alias(tx, &project.id, AliasKind::ImportedAs, &theirs.id)?;
                }
            }
            if let Match::ForkOf(ours) = found {
                inherit(tx, &ours.project.id, &projects::profile(tx, project.clone())?)?;
            }
            adopted.push(Adopted { project, was_known });
        }
        for (theirs, heir) in self.theirs.iter().zip(&adopted) {
            for id in &theirs.inherits {
                let Some(earlier) = projects::get(tx, id)? else { continue };
                if !projects::lineage(tx, id)?.contains(&heir.project) {
                    inherit(tx, &heir.project.id, &projects::profile(tx, earlier)?)?;
                }
            }
        }
        Ok(adopted)
    }
}

/// By its id, its remote, or its folder unless that has held another repository.
fn find_same<'k>(known: &'k Known, theirs: &Description) -> Option<&'k Profile> {
    let kinship = |ours: &Profile| theirs.identity.kinship(&ours.identity);
    let has_folder = |ours: &&Profile| {
        let has_two_remotes =
            !theirs.identity.origins.is_empty() && !ours.identity.origins.is_empty();
        let may_be_it = kinship(ours) == Kinship::Same
            || (kinship(ours) != Kinship::Unrelated && !has_two_remotes);
        may_be_it
            && (theirs.folders.iter().any(|it| ours.has(AliasKind::Folder, it))
                || theirs.folder_ids.iter().any(|it| ours.has(AliasKind::FolderId, it)))
    };
    let same = || known.profiles.iter().filter(|it| kinship(it) == Kinship::Same);
    (known.profile(&theirs.id))
        .or_else(|| known.profiles.iter().find(|it| it.has(AliasKind::ImportedAs, &theirs.id)))
        .or_else(|| same().find(has_folder))
        .or_else(|| same().next())
        .or_else(|| known.profiles.iter().find(has_folder))
}

/// A folder stays with the project that has it here.
fn add_free_aliases(tx: &Tx<'_>, project: &str, theirs: &Description) -> Result<()> {
    let lists = [
        (AliasKind::Origin, &theirs.identity.origins),
        (AliasKind::RootCommit, &theirs.identity.first_commits),
        (AliasKind::Folder, &theirs.folders),
        (AliasKind::FolderId, &theirs.folder_ids),
    ];
    for (kind, values) in lists {
        for value in values {
            let is_shared = matches!(kind, AliasKind::Origin | AliasKind::RootCommit);
            if is_shared || projects::with_alias(tx, kind, value)?.is_empty() {
                projects::add_alias(tx, project, kind, value)?;
            }
        }
    }
    Ok(())
}

/// A team's copy is for its own checkouts alone.
fn inherit(tx: &Tx<'_>, heir: &str, earlier: &Profile) -> Result<()> {
    if !earlier.has_any(AliasKind::Login) {
        close_if_open(tx, earlier)?;
        projects::add_alias(tx, heir, AliasKind::Inherits, &earlier.project.id)?;
    }
    Ok(())
}

fn close_if_open(tx: &Tx<'_>, profile: &Profile) -> Result<()> {
    let is_open = !profile.identity.is_empty() || profile.has_any(AliasKind::Folder);
    if is_open && !profile.has_any(AliasKind::Login) { close(tx, &profile.project) } else { Ok(()) }
}
