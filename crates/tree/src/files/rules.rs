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

/// The text of one folder's ignore files.
#[derive(Default, PartialEq)]
pub(super) struct Patterns {
    /// Git's, which say nothing of a file that it tracks.
    git: String,
    /// The others'.
    own: String,
}

impl Patterns {
    /// Those of the ignore files among `paths`.
    pub(super) fn read(root: &Arc<Path>, paths: impl IntoIterator<Item = String>) -> Self {
        let mut patterns = Self::default();
        for file in paths.into_iter().filter_map(|it| File::at(root, it.into(), IGNORE_FILE_BYTES))
        {
            let is_git = file.path().ends_with(IGNORE_FILES[0]);
            let kept = if is_git { &mut patterns.git } else { &mut patterns.own };
            kept.extend(file.read().1.map(|text| text + "\n"));
        }
        patterns
    }

    pub(super) fn of_git(git: String) -> Self {
        Self { git, own: String::new() }
    }
}

/// The patterns in force in one folder, outermost first.
#[derive(Clone, Default)]
pub(super) struct Rules {
    levels: Vec<Arc<Level>>,
    /// The folder is ignored, and is entered only for what git tracks in it.
    is_ignored: bool,
}

struct Level {
    folder: String,
    matcher: Gitignore,
    is_git: bool,
}

impl Rules {
    /// Rules that hide tracked files too, written from the root.
    pub(super) fn of(patterns: &str) -> Self {
        Self::default().with("", &Patterns { git: String::new(), own: patterns.to_owned() })
    }

    /// These rules and then `patterns`, which are written from `folder`. As in git, a line that
    /// is no pattern matches nothing.
    pub(super) fn with(&self, folder: &str, patterns: &Patterns) -> Self {
        let mut rules = self.clone();
        let texts = [(&patterns.git, true), (&patterns.own, false)];
        for (text, is_git) in texts.into_iter().filter(|(text, _)| !text.is_empty()) {
            let mut builder = GitignoreBuilder::new(".");
            for line in text.lines() {
                if let Err(error) = builder.add_line(None, line) {
                    tracing::warn!(folder, %error, "an ignore pattern was passed over");
                }
            }
            let level = |matcher| Arc::new(Level { folder: folder.to_owned(), matcher, is_git });
            rules.levels.extend(builder.build().map(level));
        }
        rules
    }

    /// The rules that the subfolder at `path` inherits.
    pub(super) fn within(&self, path: &str) -> Self {
        Self { levels: self.levels.clone(), is_ignored: self.hide(path, true) }
    }

    /// Whether `path` is left out, unless git tracks it.
    pub(super) fn hide(&self, path: &str, is_folder: bool) -> bool {
        self.is_ignored || ignores(self.levels.iter(), path, is_folder)
    }

    /// Whether `path` is left out by a pattern that is not git's.
    pub(super) fn hide_tracked(&self, path: &str, is_folder: bool) -> bool {
        ignores(self.levels.iter().filter(|level| !level.is_git), path, is_folder)
    }
}

/// What the innermost pattern that matches says.
fn ignores<'r>(
    levels: impl DoubleEndedIterator<Item = &'r Arc<Level>>,
    path: &str,
    is_folder: bool,
) -> bool {
    let verdict = levels.rev().find_map(|level| {
        let below = path.strip_prefix(level.folder.as_str())?.trim_start_matches('/');
        let found = level.matcher.matched(below, is_folder);
        (!found.is_none()).then(|| found.is_ignore())
    });
    verdict.unwrap_or(false)
}
