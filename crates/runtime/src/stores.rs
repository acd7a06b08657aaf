//! Choosing and opening stores.

use std::path::{Component, Path, PathBuf};

use moorline_embed::Embedder;
use moorline_memory::{Code, Error, Result, quote};
use moorline_sql::Occupant;
use moorline_store::{PostgresAddress, Store};
use moorline_tree::{Checkout, canonical};

use crate::Service;

/// Stores other than the main one are closed when more than this many are open.
const MOST_OPEN: usize = 16;

/// Where a store is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum StoreLocation {
    /// In this SQLite file.
    Sqlite(PathBuf),
    /// On this PostgreSQL server.
    Postgres(PostgresAddress),
}

impl std::fmt::Display for StoreLocation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Sqlite(file) => file.display().fmt(formatter),
            Self::Postgres(address) => address.fmt(formatter),
        }
    }
}

impl StoreLocation {
    /// Opens the store, or creates it.
    pub fn open(&self, embedder: Embedder) -> Result<Store, moorline_sql::Error> {
        match self {
            Self::Sqlite(file) => Store::open_sqlite(file, embedder),
            Self::Postgres(address) => Store::open_postgres(address, embedder),
        }
    }

    /// Whether it can be opened without being created.
    pub fn exists(&self) -> bool {
        match self {
            Self::Sqlite(file) => file.metadata().is_ok_and(|metadata| metadata.len() > 0),
            Self::Postgres(_) => true,
        }
    }
}

impl Service {
    /// The store at `location`, opened or created on first use.
    pub fn store(&self, location: &StoreLocation) -> Result<Store, moorline_sql::Error> {
        if let Some(store) = self.stores.lock().get(location) {
            return Ok(store.clone());
        }
        let store = location.open(self.options.embedder.clone())?;
        let mut stores = self.stores.lock();
        if stores.len() >= MOST_OPEN {
            stores.retain(|open, _| *open == self.options.store);
        }
        // If another thread opened it meanwhile, that one stays: it may have seen damage already.
        Ok(stores.entry(location.clone()).or_insert(store).clone())
    }

    /// Whether the main store is a server that other machines use too.
    pub fn shares_store(&self) -> bool {
        matches!(self.options.store, StoreLocation::Postgres(_))
    }

    /// The location of `main` or of a store of the settings.
    pub fn named_store(&self, name: &str) -> Result<StoreLocation> {
        let main = (name == "main").then_some(&self.options.store);
        main.or_else(|| self.options.stores.get(name)).cloned().ok_or_else(|| {
            let known: Vec<_> = std::iter::once("main")
                .chain(self.options.stores.keys().map(String::as_str))
                .collect();
            let message =
                format!("`store` is {}, but must be one of {}", quote(name), known.join(", "));
            Error::new(Code::UnknownStore, message)
        })
    }

    /// The location of a file that is a store, or may become one: agents guess at this argument, so
    /// a new store needs an absolute path outside the working tree, and takes no file's place.
    pub fn database_file(&self, file: &str) -> Result<StoreLocation> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("`database` {} is not a Moorline store: {cause}", quote(file)))
                .with_hint(
                    "Nothing was changed. Leave `database` out for the usual store, or give a \
                     store's file, or an absolute path outside the project for a new one.",
                )
        };
        if file.contains("://") || self.shares_store() {
            return Err(Error::invalid(
                "`database` names a SQLite file, and is not for PostgreSQL",
            )
            .with_hint("Add a [stores.NAME] table to the settings, and give `store`."));
        }
        let given = match (Path::new(file).strip_prefix("~"), &self.options.user_home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => PathBuf::from(file),
        };
        let root = self.options.checkout.as_ref().map(Checkout::root);
        let path = root.unwrap_or(Path::new("")).join(&given);
        let path = std::path::absolute(path).map_err(|error| refuse(&error))?;
        let location = StoreLocation::Sqlite(path.clone());
        match moorline_sql::occupant(&path, &moorline_store::SCHEMA) {
            Occupant::Other => Err(refuse(&"it would take another file's place")),
            Occupant::Nothing if !given.is_absolute() || !self.is_outside_working_tree(&path) => {
                Err(refuse(&"there is no such file"))
            }
            Occupant::Nothing => Ok(location),
            Occupant::Database => match self.store(&location) {
                Err(error @ moorline_sql::Error::TooNew { .. }) => Err(error.into()),
                opened => opened.map(|_| location).map_err(|error| refuse(&error)),
            },
        }
    }

    /// Whether a file that is yet to be made would lie outside every worktree of the project.
    fn is_outside_working_tree(&self, path: &Path) -> bool {
        let existing = path.ancestors().find_map(|it| Some((it, canonical(it).ok()?)));
        let Some((named, folder)) = existing else { return false };
        let turns_back = |rest: &Path| rest.components().any(|it| it == Component::ParentDir);
        !path.strip_prefix(named).is_ok_and(turns_back)
            && self.options.checkout.as_ref().is_none_or(|own| {
                !folder.starts_with(own.root())
                    && (!own.is_git()
                        || Checkout::discover(folder).common_dir() != own.common_dir())
            })
    }

    /// What a read sees in place of a store that has not been made, so that it makes none.
    pub fn empty_store(&self) -> StoreLocation {
        StoreLocation::Sqlite(self.options.home.join("empty.db"))
    }
}
