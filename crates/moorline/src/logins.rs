//! Which projects are logged in to which servers, in a file that only the user can read.

use std::path::{Path, PathBuf};

use moorline_disk::{Access, Draft};
use moorline_team::login::Login;
use moorline_tools::{Code, Error, Result};
use moorline_tree::Checkout;
use serde::{Deserialize, Serialize};

use crate::environment;
use crate::text_file::TextFile;

pub(crate) const URL_VARIABLE: &str = "MOORLINE_URL";
pub(crate) const TOKEN_VARIABLE: &str = "MOORLINE_TOKEN";

/// A login holds for every worktree of its folder, and for every clone of its origin.
#[derive(Serialize, Deserialize)]
struct Record {
    folder: String,
    origin: Option<String>,
    #[serde(flatten)]
    login: Login,
}

impl Record {
    fn covers(&self, checkout: &Checkout) -> bool {
        self.folder == checkout.main_folder().to_string_lossy()
            || (self.origin.is_some() && self.origin == checkout.origin())
    }
}

pub(crate) struct Logins(PathBuf);

impl Logins {
    pub(crate) fn in_home(home: &Path) -> Self {
        Self(home.join("logins.json"))
    }

    /// The login in force: that of the environment, or else the project's own.
    pub(crate) fn current(&self, checkout: Option<&Checkout>) -> Result<Option<Login>> {
        let Some(url) = environment::variable(URL_VARIABLE) else {
            return checkout.map_or(Ok(None), |checkout| self.saved(checkout));
        };
        let token = environment::variable(TOKEN_VARIABLE).ok_or_else(|| {
            Error::invalid(format!("{URL_VARIABLE} is set, and {TOKEN_VARIABLE} is not"))
                .with_hint("Set both, or neither.")
        })?;
        let project = checkout.map(project_name).unwrap_or_default();
        Ok(Some(Login { url, token: token.trim().to_owned(), project, org: None, author: None }))
    }

    pub(crate) fn saved(&self, checkout: &Checkout) -> Result<Option<Login>> {
        Ok(self.read()?.into_iter().find(|it| it.covers(checkout)).map(|record| record.login))
    }

    /// Replaces a project's login, or removes it.
    pub(crate) fn save(&self, checkout: &Checkout, login: Option<Login>) -> Result<()> {
        let _lock = moorline_disk::lock(&self.0).map_err(|error| self.unusable(&error))?;
        let mut records = self.read()?;
        records.retain(|record| !record.covers(checkout));
        let folder = checkout.main_folder().to_string_lossy().into_owned();
        records.extend(login.map(|login| Record { folder, origin: checkout.origin(), login }));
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

/// What a team's server calls a project, unless a person says otherwise.
pub(crate) fn project_name(checkout: &Checkout) -> String {
    let folder =
        || checkout.main_folder().file_name().unwrap_or_default().to_string_lossy().into_owned();
    checkout.origin().unwrap_or_else(folder)
}
