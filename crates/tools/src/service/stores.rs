//! Choosing and opening stores.

use std::path::{Path, PathBuf};

use moorline_memory::quote;
use moorline_store::{PostgresAddress, Store};

use super::Service;
use crate::{Code, Error, Result};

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
    pub fn store(&self, location: &StoreLocation) -> Result<Store, moorline_db::Error> {
        if let Some(store) = self.stores.lock().get(location) {
            return Ok(store.clone());
        }
        let embedder = self.options.embedder.clone();
        let store = match location {
            StoreLocation::Sqlite(file) => Store::open_sqlite(file, embedder)?,
            StoreLocation::Postgres(address) => Store::open_postgres(address, embedder)?,
        };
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

    /// The location of a file that is a store, or is yet to become one.
    pub(crate) fn database_file(&self, file: &str) -> Result<StoreLocation> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("`database` {} is not a Moorline store: {cause}", quote(file)))
                .with_hint("Name a store's file, or a new one. This one has not been changed.")
        };
        if file.contains("://") || self.shares_store() {
            return Err(Error::invalid(
                "`database` names a SQLite file, and is not for PostgreSQL",
            )
            .with_hint("Add a [stores.NAME] table to the settings, and give `store`."));
        }
        let base = self.options.checkout.as_ref().map_or(Path::new(""), |it| it.root());
        let path = std::path::absolute(base.join(file)).map_err(|error| refuse(&error))?;
        if path.exists() && !path.is_file() {
            return Err(refuse(&"it is not a file"));
        }
        let location = StoreLocation::Sqlite(path);
        match location.exists().then(|| self.store(&location)) {
            Some(Err(error @ moorline_db::Error::TooNew { .. })) => Err(error.into()),
            Some(Err(error)) => Err(refuse(&error)),
            _ => Ok(location),
        }
    }
}
