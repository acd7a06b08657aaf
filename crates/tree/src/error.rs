use std::path::{Path, PathBuf};

/// The result of work on a tree.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why work on a tree failed. A file that cannot be read is no failure: it is skipped by name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The index's database failed, or the deadline passed.
    #[error(transparent)]
    Db(#[from] moorline_sql::Error),
    /// A path that the caller gave cannot be indexed.
    #[error("{} cannot be indexed: {problem}", path.display())]
    BadPath {
        /// The path as given.
        path: PathBuf,
        /// What is wrong with it.
        problem: PathProblem,
    },
}

/// Why a path cannot be indexed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum PathProblem {
    #[error("there is no such file or folder")]
    Missing,
    #[error("it is outside the project, {}", .0.display())]
    Outside(PathBuf),
    #[error("it is neither a folder nor a Markdown file")]
    NotMarkdown,
    #[error("it is git's or Moorline's own data, or the setting index.exclude leaves it out")]
    Barred,
}

impl Error {
    /// A failure of a file in the data folder.
    /// A fault with a file in the data folder.
    pub fn data(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Db(moorline_sql::Error::Unavailable {
            location: path.display().to_string(),
            cause: cause.to_string(),
        })
    }
}
