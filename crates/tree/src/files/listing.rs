//! A tree's folders and files in memory, and how they are brought up to date.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use moorline_sql::Deadline;

use super::rules::{GENERATED_MARKS, IGNORE_FILES, Patterns, Rules};
use super::tracked::Tracked;
use super::watch::Watcher;
use super::{File, Scope, Skip, Snapshot, Stamp, folders_above, is_reserved, join};
use crate::{Checkout, Result};

/// Stamps are compared this often even with a watcher, which is not told of a write through a
/// hard link elsewhere.
const SWEEP_INTERVAL: Duration = Duration::from_mins(5);

pub(super) struct FileList {
    scope: Arc<Scope>,
    folders: BTreeMap<Arc<str>, Folder>,
    files: Snapshot,
    /// What must be looked at again. A folder sorts before its contents, so it goes first.
    stale_folders: BTreeSet<Arc<str>>,
    stale_files: BTreeSet<Arc<str>>,
    tracked: Tracked,
    watcher: Option<Watcher>,
    swept: Instant,
}

#[derive(Default)]
struct Folder {
    inherited: Rules,
    /// Those of its own ignore files.
    patterns: Patterns,
    /// Its stamp and theirs, from before they were read.
    stamps: Vec<(String, Stamp)>,
    watch: Option<i32>,
    files: BTreeSet<Arc<str>>,
    folders: BTreeSet<Arc<str>>,
}

struct Entry {
    name: String,
    is_folder: bool,
    is_unicode: bool,
}

impl FileList {
    /// A listing that has yet to be read, or without `rules` one that stays empty.
    pub(super) fn new(scope: Arc<Scope>, rules: Option<Rules>) -> Self {
        let start = Arc::clone(&scope.start);
        let is_folder = scope.root.join(&*start).is_dir();
        let mut listing = Self {
            watcher: scope
                .watches
                .as_ref()
                .filter(|_| is_folder && rules.is_some())
                .and_then(Watcher::new),
            scope,
            folders: BTreeMap::new(),
            files: Snapshot::default(),
            stale_folders: BTreeSet::new(),
            stale_files: BTreeSet::new(),
            tracked: Tracked::default(),
            swept: Instant::now(),
        };
        match rules {
            Some(rules) if is_folder => listing.add_folder(start, rules),
            Some(_) => listing.stale_files.extend([start]),
            None => {}
        }
        listing
    }

    /// Notes what may have changed. False if that cannot be known, and all must be read anew.
    pub(super) fn collect_changes(&mut self) -> bool {
        let complete = self.flush_watcher();
        if self.watcher.is_none() || self.swept.elapsed() > SWEEP_INTERVAL {
            self.sweep();
        }
        complete
    }

    /// Reads what is stale. After a timeout, the next call goes on from there.
    pub(super) fn update(&mut self, deadline: &Deadline) -> Result<Snapshot> {
        self.follow_git();
        if !self.stale_folders.is_empty() {
            let data_path = self.scope.data_path();
            while let Some(folder) = self.stale_folders.pop_first() {
                self.relist(&folder, data_path.as_deref());
                deadline.check()?;
            }
        }
        while let Some(path) = self.stale_files.pop_first() {
            let parent = self.folders.get(path.rsplit_once('/').map_or("", |(folder, _)| folder));
            let is_listed = path == self.scope.start
                || parent.is_some_and(|folder| folder.files.contains(&path));
            if is_listed && self.files.get(&path).is_none_or(|file| file.is_stamped()) {
                let file =
                    File::at(&self.scope.root, Arc::clone(&path), self.scope.selection.max_bytes);
                self.set_file(path, file);
            }
        }
        Ok(Arc::clone(&self.files))
    }

    /// A file that git starts or ceases to track may be one that its ignore files hide.
    fn follow_git(&mut self) {
        if self.folders.is_empty() {
            return;
        }
        for path in self.tracked.refresh(&self.scope.checkout) {
            let listed = folders_above(&path).filter_map(|it| self.folders.get_key_value(it));
            self.stale_folders.extend(listed.map(|(folder, _)| Arc::clone(folder)));
        }
    }

    fn flush_watcher(&mut self) -> bool {
        let Some(watcher) = &mut self.watcher else { return true };
        let mut replaced = Vec::new();
        let complete = watcher.flush(|event| {
            let shapes_folder = IGNORE_FILES
                .iter()
                .chain(&GENERATED_MARKS)
                .chain(&[".git"])
                .any(|name| *name == event.name);
            let is_wanted = !event.is_folder && (self.scope.selection.wants)(event.name);
            if shapes_folder || event.is_folder || (is_wanted && event.relists) {
                self.stale_folders.insert(event.folder.into());
            }
            if is_wanted {
                self.stale_files.insert(join(event.folder, event.name).into());
            } else if event.is_folder {
                replaced.push((join(event.folder, event.name), event.relists));
            }
        });
        for (folder, is_another) in replaced {
            if is_another {
                self.remove_folder(&folder);
            } else {
                self.stale_folders.insert(folder.into());
            }
        }
        complete
    }

    fn sweep(&mut self) {
        self.swept = Instant::now();
        let root = &self.scope.root;
        let is_unchanged = |path: &str, before: &Stamp| {
            Stamp::of(&root.join(path)).is_some_and(|now| before.vouches_for(&now))
        };
        let folders = self.folders.iter().filter(|(_, folder)| {
            !folder.stamps.iter().all(|(path, stamp)| is_unchanged(path, stamp))
        });
        self.stale_folders.extend(folders.map(|(path, _)| Arc::clone(path)));
        let files = self.files.iter().filter(|(path, file)| !is_unchanged(path, &file.stamp));
        self.stale_files.extend(files.map(|(path, _)| Arc::clone(path)));
    }

    fn relist(&mut self, path: &Arc<str>, data_path: Option<&str>) {
        let Some(before) = self.folders.remove(path) else { return };
        let root = Arc::clone(&self.scope.root);
        let stamp = |path: String| {
            let stamp = Stamp::of(&root.join(&path)).unwrap_or_default();
            (path, stamp)
        };
        // Watching and stamping come before reading, so that no change falls between them.
        let watch = before.watch.or_else(|| self.watch(path));
        let mut stamps = vec![stamp(path.to_string())];
        let entries = self.entries(path);

        let is_present = |name: &&str| entries.iter().any(|entry| entry.name == *name);
        let ignore_files: Vec<String> =
            IGNORE_FILES.into_iter().filter(is_present).map(|name| join(path, name)).collect();
        stamps.extend(ignore_files.iter().cloned().map(stamp));
        let patterns = Patterns::read(&root, ignore_files);
        let rules = before.inherited.with(path, &patterns);

        let mut now =
            Folder { inherited: before.inherited, patterns, stamps, watch, ..Folder::default() };
        let wants = self.scope.selection.wants;
        for entry in entries.iter().filter(|entry| entry.is_folder || wants(&entry.name)) {
            let child: Arc<str> = join(path, &entry.name).into();
            let is_barred = is_reserved(&entry.name) || data_path == Some(&*child);
            let is_ignored = rules.hide(&child, entry.is_folder)
                && (!self.tracked.covers(&child) || rules.hide_tracked(&child, entry.is_folder));
            if is_barred || is_ignored || self.scope.excluded.hide(&child, entry.is_folder) {
                continue;
            }
            if entry.is_folder && entry.is_unicode {
                now.folders.insert(child);
                continue;
            }
            if !entry.is_unicode {
                self.set_skipped(Arc::clone(&child), Skip::OddName);
            } else if !self.files.contains_key(&child) {
                self.stale_files.insert(Arc::clone(&child));
            }
            now.files.insert(child);
        }

        for gone in before.files.difference(&now.files) {
            self.set_file(Arc::clone(gone), None);
        }
        for folder in &before.folders {
            if now.patterns != before.patterns || !now.folders.contains(folder) {
                self.remove_folder(folder);
            }
        }
        for folder in &now.folders {
            if !self.folders.contains_key(folder) {
                self.add_folder(Arc::clone(folder), rules.within(folder));
            }
        }
        self.folders.insert(Arc::clone(path), now);
    }

    /// What a folder holds; nothing if it is not part of this tree's own content.
    fn entries(&mut self, path: &Arc<str>) -> Vec<Entry> {
        let location = self.scope.root.join(&**path);
        let entry = |entry: fs::DirEntry| {
            let name = entry.file_name();
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            Entry {
                is_unicode: name.to_str().is_some(),
                name: name.to_string_lossy().into_owned(),
                is_folder,
            }
        };
        let listed = fs::read_dir(&location)
            .and_then(|entries| entries.map(|item| item.map(entry)).collect());
        let entries: Vec<Entry> = match listed {
            Ok(entries) => entries,
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Vec::new()
            }
            Err(error) => {
                self.set_skipped(format!("{path}/").into(), error.into());
                return Vec::new();
            }
        };
        self.set_file(format!("{path}/").into(), None);
        let is_foreign = |entry: &Entry| {
            GENERATED_MARKS.contains(&&*entry.name)
                || (entry.name == ".git" && Checkout::discover(&location).is_linked_worktree())
        };
        if *path != self.scope.start && entries.iter().any(is_foreign) {
            Vec::new()
        } else {
            entries
        }
    }

    fn watch(&mut self, path: &Arc<str>) -> Option<i32> {
        let added = self.watcher.as_mut()?.add(&self.scope.root.join(&**path), path);
        added.unwrap_or_else(|error| {
            tracing::debug!(%error, "the tree cannot be watched, so stamps are compared instead");
            self.watcher = None;
            None
        })
    }

    fn add_folder(&mut self, path: Arc<str>, inherited: Rules) {
        self.folders.insert(Arc::clone(&path), Folder { inherited, ..Folder::default() });
        self.stale_folders.insert(path);
    }

    fn remove_folder(&mut self, path: &str) {
        let mut pending: Vec<Arc<str>> = vec![path.into()];
        while let Some(path) = pending.pop() {
            let Some(folder) = self.folders.remove(&path) else { continue };
            if let (Some(watcher), Some(id)) = (&mut self.watcher, folder.watch) {
                watcher.remove(id, &path);
            }
            for file in folder.files.into_iter().chain([format!("{path}/").into()]) {
                self.set_file(file, None);
            }
            pending.extend(folder.folders);
        }
    }

    fn set_skipped(&mut self, path: Arc<str>, reason: Skip) {
        if !self.files.contains_key(&path) {
            let file = File::skipped(&self.scope.root, Arc::clone(&path), reason);
            self.set_file(path, Some(file));
        }
    }

    fn set_file(&mut self, path: Arc<str>, file: Option<File>) {
        if let Some(file) = file {
            Arc::make_mut(&mut self.files).insert(path, Arc::new(file));
        } else if self.files.contains_key(&path) {
            Arc::make_mut(&mut self.files).remove(&path);
        }
    }
}
