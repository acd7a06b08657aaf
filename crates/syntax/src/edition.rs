//! Fingerprints as each release made them. A stored one can only be compared with its like.

use crate::{FileRecord, Language, PARSE_LIMIT, Skip, Tokens};

/// A set of rules for fingerprints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edition {
    /// Those of 0.1.0, which read few languages, and counted the order of keys, more of YAML's
    /// quotes and the separators in numbers.
    First,
    /// Today's.
    Current,
}

impl Edition {
    /// Whether these rules parse the file at `path`.
    pub fn reads(self, path: &str) -> bool {
        const FIRST: &str = "py pyi pyw js jsx mjs cjs ts mts cts tsx java go rs json jsonc toml \
            yaml yml properties env";
        let file = path.rsplit('/').next().unwrap_or(path);
        let ending = file.rsplit_once('.').map_or("", |(_, ending)| ending);
        let was_read = || {
            file.starts_with(".env.") || FIRST.split(' ').any(|it| it.eq_ignore_ascii_case(ending))
        };
        let is_known = Language::of_path(path).is_some();
        // Only its text tells whether a file without an ending is a script.
        if self == Self::Current { is_known || !file.contains('.') } else { is_known && was_read() }
    }

    /// [`crate::extract`] by these rules.
    pub fn extract(self, path: &str, text: &str) -> Result<FileRecord, Skip> {
        self.reads(path).then_some(()).ok_or(Skip::Unsupported)?;
        crate::extract_by(self, path, text, PARSE_LIMIT)
    }

    /// [`crate::tokens`] by these rules, with what surrounds each.
    pub fn tokens(self, path: &str, text: &str) -> Result<Tokens, Skip> {
        self.reads(path).then_some(()).ok_or(Skip::Unsupported)?;
        crate::tokens_by(self, path, text)
    }
}
