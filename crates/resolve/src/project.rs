//! What the resolver needs of a project, and how it says what it has used.

use std::sync::Arc;

use moorline_syntax::{FileRecord, Language};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::languages::is_bundler_file;
use crate::paths;

/// A project's files, loaded when asked for. Each is asked for at most once by one [`crate::Resolver`].
pub trait Project: Sync {
    /// The record of a source or configuration file; `None` if it was skipped.
    fn record(&self, path: &str) -> Option<Arc<FileRecord>>;

    /// The text of a file for which [`is_manifest`] holds.
    fn manifest(&self, path: &str) -> Option<String>;
}

/// Whether the file's text may steer imports. Such files belong in the [`FileList`] even if they have no language.
pub fn is_manifest(path: &str) -> bool {
    let name = paths::file_name(path);
    matches!(name, "setup.cfg" | "go.mod" | "go.work" | "Cargo.toml")
        || is_bundler_file(name)
        // A `tsconfig.json` may extend a file of any name.
        || Language::of_path(name) == Some(Language::Json)
}

/// A file's place in a [`FileList`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// The hash of one question put to the project, such as "is there a file at this path?".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Probe(pub u64);

#[derive(Clone, Copy)]
pub(crate) enum Question {
    /// Anything that a file declares.
    Contents,
    /// What is seen of a file without asking for a name.
    Frame,
    FileExists,
    FolderExists,
    FilesIn,
    FilesUnder,
    FilesNamed,
    SettingsFiles,
    BundlerFiles,
}

impl Probe {
    /// What the file at `path` binds `name` to, at its top or in any of its types.
    pub(crate) fn name(path: &str, name: &str) -> Self {
        Self(xxh3_64_with_seed(name.as_bytes(), Question::Frame.about(path).0))
    }
}

impl Question {
    pub(crate) fn about(self, subject: &str) -> Probe {
        Probe(xxh3_64_with_seed(subject.as_bytes(), self as u64))
    }
}

/// The paths of a project's source files, configuration files and manifests: relative, with `/` between parts.
#[derive(Clone, Debug, Default)]
pub struct FileList {
    paths: Vec<Arc<str>>,
    ids: FxHashMap<Arc<str>, FileId>,
    by_name: FxHashMap<Box<str>, Vec<FileId>>,
    by_folder: FxHashMap<Box<str>, Vec<FileId>>,
}

impl FileList {
    /// A list of these paths, in whatever order they come.
    pub fn new<P: AsRef<str>>(paths: impl IntoIterator<Item = P>) -> Self {
        let mut paths: Vec<Arc<str>> = paths.into_iter().map(|path| path.as_ref().into()).collect();
        paths.sort_unstable();
        paths.dedup();
        let mut list = Self::default();
        for (id, path) in (0..).map(FileId).zip(&paths) {
            list.ids.insert(path.clone(), id);
            list.by_name.entry(paths::file_name(path).into()).or_default().push(id);
            list.by_folder.entry(paths::folder(path).into()).or_default().push(id);
        }
        Self { paths, ..list }
    }

    /// The id of the file at `path`.
    pub fn id(&self, path: &str) -> Option<FileId> {
        self.ids.get(path).copied()
    }

    /// The path of a file of this list.
    pub fn path(&self, file: FileId) -> &str {
        self.paths.get(file.0 as usize).map_or("", |path| path)
    }

    /// Every file, in order of path.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..self.paths.len() as u32).map(FileId)
    }

    /// The probes whose answers may have changed, sorted. Resolve again each file that consulted one,
    /// and each file that was itself edited.
    ///
    /// `self` is the list after the change. `edited` are the files that gained or lost their record, and
    /// the manifests whose text changed. For any other edit see [`crate::disturbed_by_edit`].
    pub fn disturbed(&self, added_or_removed: &[&str], edited: &[&str]) -> Vec<Probe> {
        let whole = |path: &&str| [Question::Contents.about(path), Question::Frame.about(path)];
        let mut probes: Vec<_> = edited.iter().chain(added_or_removed).flat_map(whole).collect();
        let mut added_under: FxHashMap<&str, usize> = FxHashMap::default();
        for path in added_or_removed {
            probes.extend([
                Question::FileExists.about(path),
                Question::FilesIn.about(paths::folder(path)),
                Question::FilesNamed.about(paths::file_name(path)),
            ]);
            if is_settings_file(path) {
                probes.push(Question::SettingsFiles.about(""));
            }
            if is_bundler_file(paths::file_name(path)) {
                probes.push(Question::BundlerFiles.about(""));
            }
            for folder in paths::ancestors(path) {
                *added_under.entry(folder).or_default() += usize::from(self.id(path).is_some());
            }
        }
        for (folder, added) in added_under {
            probes.push(Question::FilesUnder.about(folder));
            if self.under(folder).len() <= added {
                probes.push(Question::FolderExists.about(folder));
            }
        }
        probes.sort_unstable();
        probes.dedup();
        probes
    }

    pub(crate) fn named(&self, name: &str) -> &[FileId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn directly_in(&self, folder: &str) -> &[FileId] {
        self.by_folder.get(folder).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn under(&self, folder: &str) -> impl ExactSizeIterator<Item = FileId> + use<> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let start = self.paths.partition_point(|path| **path < *prefix);
        let len = self.paths[start..].partition_point(|path| path.starts_with(&prefix));
        (start as u32..(start + len) as u32).map(FileId)
    }
}

/// Whether a key that code reads without naming a file may be in this one.
pub(crate) fn is_settings_file(path: &str) -> bool {
    const STEMS: [&str; 6] =
        ["app", "bootstrap", "conf", "settings", "default", "microprofile-config"];
    const FOLDERS: [&str; 4] = ["config", "configs", "conf", "settings"];
    match Language::of_path(path) {
        Some(Language::Properties) => true,
        Some(Language::Json | Language::Toml | Language::Yaml) => {
            let name = paths::file_name(path).to_ascii_lowercase();
            STEMS.iter().any(|stem| name.starts_with(stem))
                || FOLDERS.contains(&paths::file_name(paths::folder(path)))
        }
        _ => false,
    }
}
