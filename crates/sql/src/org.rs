use std::fmt;
use std::sync::Arc;

/// An organisation: the boundary of access, and the first key of every table.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Org(Arc<str>);

impl Org {
    /// The organisation of this name. Whether it exists is the caller's question.
    pub fn new(name: &str) -> Self {
        Self(name.into())
    }

    /// The organisation of a fresh install, and of everything in a working tree's databases.
    pub fn local() -> Self {
        Self::new("local")
    }

    /// The owner of the rows that say which organisations exist and who may act for them.
    /// Its name is empty, which no real organisation's can be.
    pub fn directory() -> Self {
        Self::new("")
    }

    /// Its name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Org {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
