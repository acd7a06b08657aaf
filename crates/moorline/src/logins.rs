//! Which projects are logged in to which servers, in a file that only the user can read.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use moorline_team::login::Login;
use moorline_tools::{Code, Error, Result};
use moorline_tree::Checkout;
use serde::{Deserialize, Serialize};

use crate::environment;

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
        self.folder == main_folder(checkout).to_string_lossy()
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
        let home = self.0.parent().unwrap_or(Path::new("."));
        let lock = std::fs::create_dir_all(home)
            .and_then(|()| std::fs::File::create(self.0.with_extension("lock")))
            .and_then(|file| file.lock().map(|()| file));
        let _lock = lock.map_err(|error| self.unusable(&error))?;
        let mut records = self.read()?;
        records.retain(|record| !record.covers(checkout));
        let folder = main_folder(checkout).to_string_lossy().into_owned();
        records.extend(login.map(|login| Record { folder, origin: checkout.origin(), login }));
        // A temporary file is made readable by its owner alone.
        let written = tempfile::NamedTempFile::new_in(home).and_then(|mut file| {
            writeln!(file, "{:#}", serde_json::json!(records))?;
            file.as_file().sync_all()?;
            Ok(file.persist(&self.0)?)
        });
        written.map(drop).map_err(|error| self.unusable(&error))
    }

    fn read(&self) -> Result<Vec<Record>> {
        match std::fs::read(&self.0) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| self.unusable(&error)),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(Vec::new())
            }
            Err(error) => Err(self.unusable(&error)),
        }
    }

    fn unusable(&self, cause: &dyn std::fmt::Display) -> Error {
        Error::new(Code::Unavailable, format!("{} cannot be used: {cause}", self.0.display()))
            .with_hint("Mend or remove it, and run `moorline login` again.")
    }
}

/// What a team's server calls a project, unless a person says otherwise.
pub(crate) fn project_name(checkout: &Checkout) -> String {
    let folder =
        || main_folder(checkout).file_name().unwrap_or_default().to_string_lossy().into_owned();
    checkout.origin().unwrap_or_else(folder)
}

fn main_folder(checkout: &Checkout) -> &Path {
    match checkout.common_dir() {
        Some(common) if common.ends_with(".git") => common.parent().unwrap_or(common),
        common => common.unwrap_or(checkout.root()),
    }
}
