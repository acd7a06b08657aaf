//! Which projects are logged in to which servers, in a file that only the user can read.

use std::path::{Path, PathBuf};

use moorline_atomic_file::{Access, Draft};
use moorline_memory::Memory;
use moorline_memory::project::Description;
use moorline_team::login::Login;
use moorline_tools::{Code, Error, Result};
use moorline_tree::{Checkout, Identity};
use serde::{Deserialize, Serialize};

use crate::environment;
use crate::text_file::TextFile;

pub(crate) const URL_VARIABLE: &str = "MOORLINE_URL";
pub(crate) const TOKEN_VARIABLE: &str = "MOORLINE_TOKEN";

/// A login holds for a project of the local store, and so wherever that project's notes are found.
/// The checkout in which it was made finds the project again if the store is replaced.
#[derive(Serialize, Deserialize)]
struct Record {
    /// Release 0.1.0 wrote none.
    #[serde(default)]
    local_project: String,
    folder: String,
    folder_id: Option<String>,
    origin: Option<String>,
    #[serde(default)]
    first_commits: Vec<String>,
    #[serde(flatten)]
    login: Login,
}

impl Record {
    fn description(&self) -> Description {
        let origins = Vec::from_iter(self.origin.clone());
        Description {
            id: self.local_project.clone(),
            name: folder_name(Path::new(&self.folder)),
            identity: Identity { origins, first_commits: self.first_commits.clone() },
            folders: vec![self.folder.clone()],
            folder_ids: Vec::from_iter(self.folder_id.clone()),
            inherits: Vec::new(),
        }
    }
}

pub(crate) struct Logins(PathBuf);

impl Logins {
    pub(crate) fn in_home(home: &Path) -> Self {
        Self(home.join("logins.json"))
    }

    /// The login in force: that of the environment, or else the project's own. `memory` opens the
    /// store, which is needed only if there is any login.
    pub(crate) fn current(
        &self,
        checkout: Option<&Checkout>,
        memory: &dyn Fn() -> Result<Memory>,
    ) -> Result<Option<Login>> {
        let Some(url) = environment::variable(URL_VARIABLE) else {
            let has_none = checkout.is_none() || self.read()?.is_empty();
            return if has_none { Ok(None) } else { self.saved(&memory()?) };
        };
        let token = environment::variable(TOKEN_VARIABLE).ok_or_else(|| {
            Error::invalid(format!("{URL_VARIABLE} is set, and {TOKEN_VARIABLE} is not"))
                .with_hint("Set both, or neither.")
        })?;
        let project = checkout.map(project_name).unwrap_or_default();
        let token = token.trim().to_owned();
        let login = Login { url, token, project, is_derived: true, ..Login::default() };
        Ok(Some(if checkout.is_some() { with_repository(login, &memory()?)? } else { login }))
    }

    /// The login of the caller's project.
    pub(crate) fn saved(&self, memory: &Memory) -> Result<Option<Login>> {
        // First, since a mark decides where a checkout with a new remote belongs.
        let records = self.read_marked(memory)?;
        let Some(here) = memory.registry().describe_checkout()? else { return Ok(None) };
        let own = records.into_iter().find(|it| it.local_project == here.id);
        Ok(own.map(|it| Login { repository: here.identity, ..it.login }))
    }

    /// The login of the project with this id.
    pub(crate) fn of_project(&self, memory: &Memory, id: &str) -> Result<Option<Login>> {
        Ok(self
            .read_marked(memory)?
            .into_iter()
            .find(|it| it.local_project == id)
            .map(|it| it.login))
    }

    /// Replaces the login of the caller's project, or removes it.
    pub(crate) fn save(&self, memory: &Memory, login: Option<Login>) -> Result<()> {
        self.read_marked(memory)?;
        if login.is_some() {
            memory.home_project()?;
        }
        let Some(here) = memory.registry().describe_checkout()? else { return Ok(()) };
        let Some(login) = login else { return self.remove(memory, &here.id) };
        self.change(|records| {
            let local_project = memory.registry().mark_logged_in(&here)?;
            records.retain(|it| it.local_project != local_project);
            let Description { identity, mut folders, mut folder_ids, .. } = here;
            let Identity { mut origins, first_commits } = identity;
            let (folder, folder_id) = (folders.pop().unwrap_or_default(), folder_ids.pop());
            let origin = origins.pop();
            records.push(Record { local_project, folder, folder_id, origin, first_commits, login });
            Ok(())
        })
    }

    /// Removes the login of the project with this id.
    pub(crate) fn remove(&self, memory: &Memory, id: &str) -> Result<()> {
        self.change(|records| {
            records.retain(|it| it.local_project != id);
            Ok(())
        })?;
        memory.registry().mark_logged_out(id)
    }

    /// The records, each with a project that the store has marked as logged in.
    fn read_marked(&self, memory: &Memory) -> Result<Vec<Record>> {
        let (records, marked) = (self.read()?, memory.registry().logged_in_projects()?);
        if records.iter().all(|it| marked.contains(&it.local_project)) {
            return Ok(records);
        }
        self.change(|records| {
            let marked = memory.registry().logged_in_projects()?;
            for record in records.iter_mut().filter(|it| !marked.contains(&it.local_project)) {
                record.local_project = memory.registry().mark_logged_in(&record.description())?;
            }
            Ok(())
        })?;
        self.read()
    }

    fn change(&self, edit: impl FnOnce(&mut Vec<Record>) -> Result<()>) -> Result<()> {
        let _lock = moorline_atomic_file::lock(&self.0).map_err(|error| self.unusable(&error))?;
        let mut records = self.read()?;
        edit(&mut records)?;
        let text = format!("{:#}\n", serde_json::json!(records));
        Draft::holding(&self.0, Access::Private, text.as_bytes())
            .and_then(Draft::commit)
            .map_err(|error| self.unusable(&error))
    }

    fn read(&self) -> Result<Vec<Record>> {
        let text = TextFile::read(&self.0).map_err(|error| self.unusable(&error))?.text;
        if text.is_empty() {
            return Ok(Vec::new());
        }
        serde_json::from_str(&text).map_err(|error| self.unusable(&error))
    }

    fn unusable(&self, cause: &dyn std::fmt::Display) -> Error {
        Error::new(Code::Unavailable, format!("{} cannot be used: {cause}", self.0.display()))
            .with_hint("Mend or remove it, and run `moorline login` again.")
    }
}

/// A login that tells its server which repository calls.
pub(crate) fn with_repository(login: Login, memory: &Memory) -> Result<Login> {
    memory.home_project()?;
    let repository = memory.registry().describe_checkout()?.unwrap_or_default().identity;
    Ok(Login { repository, ..login })
}

/// What a team's server calls a project, unless a person says otherwise.
pub(crate) fn project_name(checkout: &Checkout) -> String {
    checkout.origin().ok().flatten().unwrap_or_else(|| folder_name(checkout.main_folder()))
}

fn folder_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
