//! Which project a call belongs to.
//!
//! A checkout is known by its origin, by its folder and, once that folder is gone, by its birthmark
//! or root commit, so neither a move nor a change of remote orphans its notes.

use std::path::Path;

use moorline_store::projects::{self, AliasKind, Project};
use moorline_store::{Tx, new_id};
use moorline_tree::{Checkout, birthmark, normalise_origin};

use crate::{Memory, Result};

/// Where a caller works.
#[derive(Debug, Clone)]
pub enum Place {
    /// In a working tree on this machine.
    Checkout(Checkout),
    /// On another machine, in the project with this name or origin.
    Named(String),
    /// In no project, such as the home folder.
    Nowhere,
}

impl Memory {
    /// The projects whose notes the caller reads: none before the first write, and two where a
    /// checkout with notes of its own has taken the remote of another project.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.identify(false)
    }

    /// The project that the caller writes to, made if need be.
    pub fn home_project(&self) -> Result<Option<Project>> {
        Ok(self.identify(true)?.into_iter().next())
    }

    /// The ids under which the caller reads chat and tasks. Outside any project that is the empty one.
    pub(crate) fn project_ids(&self) -> Result<Vec<String>> {
        let nowhere = matches!(self.place, Place::Nowhere).then(String::new);
        Ok(self.projects()?.into_iter().map(|project| project.id).chain(nowhere).collect())
    }

    /// The id under which the caller writes chat and tasks.
    pub(crate) fn home_project_id(&self) -> Result<String> {
        Ok(self.home_project()?.map(|project| project.id).unwrap_or_default())
    }

    fn identify(&self, writing: bool) -> Result<Vec<Project>> {
        match &self.place {
            Place::Nowhere => Ok(Vec::new()),
            Place::Named(name) => self.identify_named(name, writing),
            Place::Checkout(checkout) => self.identify_checkout(checkout, writing),
        }
    }

    fn identify_named(&self, name: &str, writing: bool) -> Result<Vec<Project>> {
        let origin = name.contains(['/', ':']).then(|| {
            let as_url = || normalise_origin(&format!("https://{name}"));
            normalise_origin(name).or_else(as_url).unwrap_or_else(|| name.to_owned())
        });
        let find = |tx: &Tx<'_>| -> Result<Vec<Project>> {
            Ok(match &origin {
                Some(origin) => projects::with_alias(tx, AliasKind::Origin, origin)?,
                None => projects::named(tx, name)?.into_iter().collect(),
            })
        };
        let known = self.read(find)?;
        if !known.is_empty() || !writing {
            return Ok(known);
        }
        self.write(|tx| {
            if find(tx)?.is_empty() {
                let short = origin.as_deref().and_then(|it| it.rsplit('/').next()).unwrap_or(name);
                let project = projects::create(tx, &new_id(), short)?;
                if let Some(origin) = &origin {
                    projects::add_alias(tx, &project.id, AliasKind::Origin, origin)?;
                }
            }
            find(tx)
        })
    }

    fn identify_checkout(&self, checkout: &Checkout, writing: bool) -> Result<Vec<Project>> {
        let identity = Identity::of(checkout);
        let (known, worth_registering) = self.read(|tx| {
            let found = identity.look_up(tx)?;
            Ok((found.projects(), identity.is_news(tx, &found, writing)?))
        })?;
        if !worth_registering {
            return Ok(known);
        }
        let commit = checkout.root_commit();
        self.write(|tx| identity.register(tx, commit.as_deref(), writing))
    }
}

/// What a checkout is called.
struct Identity {
    origin: Option<String>,
    folder: String,
    birthmark: Option<String>,
    name: String,
    has_history: bool,
}

/// What its aliases lead to.
struct Found {
    by_origin: Option<Project>,
    by_folder: Option<Project>,
}

impl Found {
    fn projects(&self) -> Vec<Project> {
        let mut projects: Vec<_> = self.by_origin.iter().chain(&self.by_folder).cloned().collect();
        projects.dedup();
        projects
    }
}

impl Identity {
    fn of(checkout: &Checkout) -> Self {
        let folder = checkout.main_folder();
        let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned();
        Self {
            origin: checkout.origin(),
            folder: folder.to_string_lossy().into_owned(),
            birthmark: birthmark(folder),
            name,
            has_history: checkout.may_have_commits(),
        }
    }

    fn look_up(&self, tx: &Tx<'_>) -> Result<Found> {
        let first = |kind, value: &str| -> Result<_> {
            Ok(projects::with_alias(tx, kind, value)?.into_iter().next())
        };
        let by_origin =
            self.origin.as_deref().map_or(Ok(None), |it| first(AliasKind::Origin, it))?;
        Ok(Found { by_origin, by_folder: first(AliasKind::Folder, &self.folder)? })
    }

    /// Whether registering could change anything. It runs git and writes, so most calls skip it.
    fn is_news(&self, tx: &Tx<'_>, found: &Found, writing: bool) -> Result<bool> {
        let commits = |project: &Project| projects::aliases(tx, &project.id, AliasKind::RootCommit);
        Ok(match (&found.by_origin, &found.by_folder) {
            (None, None) => {
                writing
                    || !self.relatives(tx, None)?.is_empty()
                    || (self.has_history && !self.abandoned(tx)?.is_empty())
            }
            (Some(_), None) => true,
            (None, Some(_)) if self.origin.is_some() => true,
            (Some(home), Some(earlier)) if home != earlier => {
                let (ours, theirs) = (commits(home)?, commits(earlier)?);
                !theirs.is_empty() && !theirs.iter().any(|commit| ours.contains(commit))
            }
            (_, Some(home)) => writing && self.has_history && commits(home)?.is_empty(),
        })
    }

    /// The projects that have lost a folder, and so may have moved here.
    fn abandoned(&self, tx: &Tx<'_>) -> Result<Vec<Project>> {
        let mut abandoned = Vec::new();
        for project in projects::all(tx)? {
            let folders = projects::aliases(tx, &project.id, AliasKind::Folder)?;
            if folders.iter().any(|folder| *folder != self.folder && !Path::new(folder).exists()) {
                abandoned.push(project);
            }
        }
        Ok(abandoned)
    }

    /// The projects that had this very folder, and then those with this first commit.
    fn relatives(&self, tx: &Tx<'_>, commit: Option<&str>) -> Result<Vec<Project>> {
        let signs =
            [(AliasKind::Birthmark, self.birthmark.as_deref()), (AliasKind::RootCommit, commit)];
        let mut relatives = Vec::new();
        for (kind, value) in signs {
            relatives
                .extend(value.map_or(Ok(Vec::new()), |it| projects::with_alias(tx, kind, it))?);
        }
        Ok(relatives)
    }

    /// The project that has moved here. Its lost folders are forgotten, so it moves only once.
    fn adopt_moved(&self, tx: &Tx<'_>, commit: Option<&str>) -> Result<Option<Project>> {
        let abandoned = self.abandoned(tx)?;
        let Some(moved) = self.relatives(tx, commit)?.into_iter().find(|it| abandoned.contains(it))
        else {
            return Ok(None);
        };
        for folder in projects::aliases(tx, &moved.id, AliasKind::Folder)? {
            if !Path::new(&folder).exists() {
                projects::remove_alias(tx, &moved.id, AliasKind::Folder, &folder)?;
            }
        }
        Ok(Some(moved))
    }

    /// Whether another repository stands where `project` stood: new remote, unrelated history.
    fn has_replaced(&self, tx: &Tx<'_>, project: &Project, commit: &str) -> Result<bool> {
        let origins = projects::aliases(tx, &project.id, AliasKind::Origin)?;
        let commits = projects::aliases(tx, &project.id, AliasKind::RootCommit)?;
        let differs =
            |known: &[String], ours: &str| !known.is_empty() && known.iter().all(|it| it != ours);
        Ok(self.origin.as_deref().is_some_and(|it| differs(&origins, it))
            && differs(&commits, commit))
    }

    fn register(&self, tx: &Tx<'_>, commit: Option<&str>, create: bool) -> Result<Vec<Project>> {
        let mut found = self.look_up(tx)?;
        if let (Some(commit), Some(project)) = (commit, &found.by_folder)
            && self.has_replaced(tx, project, commit)?
        {
            projects::remove_alias(tx, &project.id, AliasKind::Folder, &self.folder)?;
            found.by_folder = None;
        }
        let mut home = found.projects().into_iter().next();
        if home.is_none() {
            home = self.adopt_moved(tx, commit)?;
        }
        let home = match home {
            Some(home) => home,
            None if create => projects::create(tx, &new_id(), &self.name)?,
            None => return Ok(Vec::new()),
        };
        let aliases = [
            (AliasKind::Origin, self.origin.as_deref()),
            (AliasKind::Folder, found.by_folder.is_none().then_some(self.folder.as_str())),
            (AliasKind::RootCommit, commit),
            (AliasKind::Birthmark, self.birthmark.as_deref()),
        ];
        for (kind, value) in aliases {
            value.map_or(Ok(()), |value| projects::add_alias(tx, &home.id, kind, value))?;
        }
        Ok(self.look_up(tx)?.projects())
    }
}
