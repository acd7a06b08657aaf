use crate::{Error, Result};

/// The tables of one kind of database, as the steps that build them.
#[derive(Debug, Clone, Copy)]
pub struct Schema {
    /// What to call such a database in a message: "store", "document index".
    pub kind: &'static str,
    /// Tells a file of this kind from any other SQLite file.
    pub application_id: i32,
    /// `migrations[n]` holds the scripts that take format version `n` to `n + 1`.
    /// A released step is never edited.
    pub migrations: &'static [&'static [&'static str]],
}

impl Schema {
    /// The format version that this build writes.
    pub fn version(&self) -> i64 {
        self.migrations.len() as i64
    }

    /// Refuses a database that a later build has written.
    pub(crate) fn accept(&self, found: i64, location: &str) -> Result<()> {
        if found > self.version() {
            let (location, supported) = (location.to_owned(), self.version());
            return Err(Error::TooNew { location, found, supported });
        }
        Ok(())
    }

    /// The scripts that bring a database of version `found` up to date.
    pub(crate) fn scripts_after(&self, found: i64) -> impl Iterator<Item = &'static str> {
        self.migrations.iter().skip(found.max(0) as usize).flat_map(|step| step.iter().copied())
    }
}
