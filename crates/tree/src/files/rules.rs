//! Which paths a walk leaves out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::File;

/// Ignore files, each overruling those before it in the same folder.
pub(super) const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".moorlineignore"];

/// Files that mark their folder as a virtual environment or a build cache.
pub(super) const GENERATED_MARKS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];

/// Left out even where no ignore file says so. An ignore file can bring them back with `!`.
pub(super) const DEFAULT_PATTERNS: &str = "node_modules/\n__pycache__/\n.hg/\n.svn/\n.jj/\n";

const IGNORE_FILE_BYTES: u64 = 1 << 20;

/// The user's own git ignore file. This reads the environment, so it is for a binary to call.
pub fn user_ignore_file() -> Option<PathBuf> {
    ignore::gitignore::gitconfig_excludes_path()
}

/// The patterns in force in one folder, outermost first.
#[derive(Clone, Default)]
pub(super) struct Rules(Vec<Arc<(String, Gitignore)>>);

impl Rules {
    /// These rules and then `patterns`, which are written from `folder`. As in git, a line that
    /// is no pattern matches nothing.
    pub(super) fn with(&self, folder: &str, patterns: &str) -> Self {
        let mut rules = self.clone();
        if !patterns.is_empty() {
            let mut builder = GitignoreBuilder::new(".");
            for line in patterns.lines() {
                if let Err(error) = builder.add_line(None, line) {
                    tracing::warn!(folder, %error, "an ignore pattern was passed over");
                }
            }
            rules.0.extend(builder.build().map(|matcher| Arc::new((folder.to_owned(), matcher))));
        }
        rules
    }

    /// Whether `path` itself is left out, supposing that its folder is not.
    pub(super) fn hide(&self, path: &str, is_folder: bool) -> bool {
        let verdict = self.0.iter().rev().find_map(|level| {
            let (folder, matcher) = &**level;
            let below = path.strip_prefix(folder.as_str())?.trim_start_matches('/');
            let found = matcher.matched(below, is_folder);
            (!found.is_none()).then(|| found.is_ignore())
        });
        verdict.unwrap_or(false)
    }
}

/// The text of the ignore files among `paths`, joined.
pub(super) fn read_patterns(root: &Arc<Path>, paths: impl IntoIterator<Item = String>) -> String {
    let files = paths.into_iter().filter_map(|path| File::at(root, path.into(), IGNORE_FILE_BYTES));
    files.filter_map(|file| file.read().1.ok()).map(|text| text + "\n").collect()
}
