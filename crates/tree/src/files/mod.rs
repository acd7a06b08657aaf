//! The files of a working tree, kept current at the cost of what changed.

mod file;
mod listing;
mod rules;
mod stamp;
mod tracked;
mod watch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use moorline_sql::Deadline;
use parking_lot::Mutex;

pub use self::file::{ContentHash, File, Skip, Version};
use self::listing::FileList;
pub use self::rules::user_ignore_file;
use self::rules::{DEFAULT_PATTERNS, IGNORE_FILES, Patterns, Rules};
pub(crate) use self::stamp::Stamp;
pub(crate) use self::watch::Watches;
use crate::{Checkout, Options, Result, canonical};

/// Where a repository keeps what it shares with Moorline.
pub const OWN_FOLDER: &str = ".moorline";

/// Files by path. While one is held, [`Arc::ptr_eq`] with a later one means that nothing changed.
pub type Snapshot = Arc<BTreeMap<Arc<str>, Arc<File>>>;

/// Which files an index is about.
#[derive(Debug, Clone, Copy)]
pub struct Selection {
    /// Picks a file by its name, without its folder.
    pub wants: fn(&str) -> bool,
    /// Larger files are listed, but not read.
    pub max_bytes: u64,
}

/// The one walker: follows the selected files at or below one path of a tree.
///
/// It honours [`Options::exclude`] and ignore files, git's only for what git does not track. It
/// includes hidden files, follows no link and never enters `.git`, `.moorline`, another worktree or Moorline's data.
pub struct Files {
    scope: Arc<Scope>,
    /// The ignore files outside the tree, weakest first.
    outer_ignores: Vec<PathBuf>,
    state: Mutex<Option<(Surroundings, FileList)>>,
}

/// What holds for a walk from start to end.
struct Scope {
    checkout: Checkout,
    root: Arc<Path>,
    start: Arc<str>,
    selection: Selection,
    excluded: Rules,
    data_dir: PathBuf,
    watches: Option<Watches>,
}

/// What decides a walk's result but lies outside the folders that it watches.
#[derive(PartialEq)]
struct Surroundings {
    start_inode: Option<u64>,
    /// Ignore patterns, each with the folder that they are written from.
    patterns: Vec<(String, Patterns)>,
}

impl Files {
    /// `start` is relative to the root, and empty for all of it. Nothing is read yet.
    pub fn new(
        checkout: &Checkout,
        start: &str,
        selection: Selection,
        data_dir: &Path,
        options: &Options,
    ) -> Self {
        Self::sharing(checkout, start, selection, data_dir, options, &Watches::default())
    }

    /// The same, with the watches of the tree's other walkers.
    pub(crate) fn sharing(
        checkout: &Checkout,
        start: &str,
        selection: Selection,
        data_dir: &Path,
        options: &Options,
        watches: &Watches,
    ) -> Self {
        let scope = Scope {
            checkout: checkout.clone(),
            root: checkout.root().into(),
            start: start.into(),
            selection,
            excluded: Rules::of(&options.exclude.join("\n")),
            data_dir: data_dir.to_owned(),
            watches: options.watch.then(|| watches.clone()),
        };
        let repository = checkout.common_dir().map(|git| git.join("info/exclude"));
        let outer_ignores = options.user_ignore_file.iter().cloned().chain(repository).collect();
        Self { scope: Arc::new(scope), outer_ignores, state: Mutex::new(None) }
    }

    /// The files as they are now, including one saved an instant ago.
    pub fn snapshot(&self, deadline: &Deadline) -> Result<Snapshot> {
        let mut state = self.state.lock();
        let now = self.surroundings();
        state.take_if(|(before, listing)| *before != now || !listing.collect_changes());
        let (_, listing) = state.get_or_insert_with(|| {
            // A start that the ignore files hide was asked for by name, which overrules them.
            let rules = self.rules_above(&now).unwrap_or_else(|| Rules::of(DEFAULT_PATTERNS));
            let is_listed = now.start_inode.is_some() && !self.is_barred();
            (now, FileList::new(Arc::clone(&self.scope), is_listed.then_some(rules)))
        });
        listing.update(deadline)
    }

    /// Whether a walk of the whole tree would reach the start.
    pub(crate) fn is_within_tree_walk(&self) -> bool {
        self.rules_above(&self.surroundings()).is_some()
    }

    /// Whether the start is in a place that is never read, even when named.
    pub(crate) fn is_barred(&self) -> bool {
        let Scope { root, start, .. } = &*self.scope;
        let is_folder = root.join(&**start).is_dir();
        let data = self.scope.data_path();
        let mut steps =
            folders_above(start).skip(1).chain([&**start]).filter(|path| !path.is_empty());
        steps.any(|path| {
            is_reserved(file_name(path))
                || data.as_deref() == Some(path)
                || self.scope.excluded.hide(path, is_folder || path != &**start)
        })
    }

    fn surroundings(&self) -> Surroundings {
        let Scope { root, start, .. } = &*self.scope;
        let outer = self.outer_ignores.iter().filter_map(|path| {
            Some((
                String::new(),
                Patterns::of_git(
                    moorline_formats::decode(&fs::read(path).ok()?).ok()?.into_owned(),
                ),
            ))
        });
        let inner = folders_above(start).map(|folder| {
            (folder.to_owned(), Patterns::read(root, IGNORE_FILES.map(|name| join(folder, name))))
        });
        let location = root.join(&**start);
        let is_direct = start.is_empty() || canonical(&location).is_ok_and(|real| real == location);
        Surroundings {
            start_inode: Stamp::of(&location).filter(|_| is_direct).map(|stamp| stamp.inode),
            patterns: outer.chain(inner).collect(),
        }
    }

    /// The rules that the start inherits, unless they hide it or everything in it.
    fn rules_above(&self, surroundings: &Surroundings) -> Option<Rules> {
        let Scope { root, start, .. } = &*self.scope;
        let is_folder = root.join(&**start).is_dir();
        let mut rules = Rules::of(DEFAULT_PATTERNS);
        for (folder, patterns) in &surroundings.patterns {
            if !folder.is_empty() && rules.hide(folder, true) {
                return None;
            }
            rules = rules.with(folder, patterns);
        }
        let is_hidden = rules.hide(start, is_folder)
            || (is_folder && rules.hide(&join(start, "any.md"), false));
        (start.is_empty() || !is_hidden).then_some(rules)
    }
}

impl Scope {
    /// The data folder's path from the root, if it is inside the tree.
    fn data_path(&self) -> Option<String> {
        relative_path(&self.root, &canonical(&self.data_dir).ok()?)
    }
}

/// Whether a folder is git's, or holds the project's shared notes, and so is none of its content.
fn is_reserved(name: &str) -> bool {
    name == ".git" || name == OWN_FOLDER
}

/// The selected files at or below a folder of the tree, whatever ignore files say. It follows no link.
pub fn files_in(root: &Path, folder: &str, selection: Selection) -> io::Result<Snapshot> {
    let (root, mut files): (Arc<Path>, _) = (root.into(), Vec::new());
    let is_direct = canonical(&root.join(folder)).is_ok_and(|real| real == root.join(folder));
    let mut folders = Vec::from_iter(is_direct.then(|| folder.to_owned()));
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            let path: Arc<str> = join(&folder, &entry.file_name().to_string_lossy()).into();
            // Asking the entry spares the kernel a walk along the whole path.
            match entry.metadata() {
                Ok(metadata) if metadata.is_dir() => folders.push(path.to_string()),
                Ok(metadata) if (selection.wants)(file_name(&path)) => {
                    let file = File::of(&root, Arc::clone(&path), &metadata, selection.max_bytes);
                    files.push((path, Arc::new(file)));
                }
                _ => {}
            }
        }
    }
    Ok(Arc::new(files.into_iter().collect()))
}

/// `path` from `root` with `/` between its parts, if it is inside and valid Unicode.
pub fn relative_path(root: &Path, path: &Path) -> Option<String> {
    let parts = path.strip_prefix(root).ok()?.iter().map(|part| part.to_str());
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

/// Whether `path` is `outer` or lies below it. Everything lies below the empty path.
pub fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer)
        .is_some_and(|rest| outer.is_empty() || rest.is_empty() || rest.starts_with('/'))
}

/// The last part of a path of the tree.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The folders that lead to `path`, from the root (which is empty) down.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let root = (!path.is_empty()).then_some("");
    root.into_iter().chain(path.match_indices('/').map(|(end, _)| &path[..end]))
}

/// Cuts `files` into runs of about `bytes` of text. A larger file is a run of its own.
pub fn batches(mut files: &[Arc<File>], bytes: u64) -> impl Iterator<Item = &[Arc<File>]> {
    /// What a file costs apart from its text.
    const OVERHEAD: u64 = 1024;
    std::iter::from_fn(move || {
        let mut sum = 0;
        let fitting = files.iter().take_while(|file| {
            sum += file.size().min(bytes) + OVERHEAD;
            sum <= bytes
        });
        let (batch, rest) = files.split_at_checked(fitting.count().max(1))?;
        files = rest;
        Some(batch)
    })
}
