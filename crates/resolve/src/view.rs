//! The project as one file's resolution sees it: every question is noted, so that the answer can be
//! recomputed exactly when it may have changed.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use moorline_syntax::{FileRecord, Language};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::{Question, is_settings_file};
use crate::{FileId, FileList, Probe, Project, languages, paths};

type Computed = (Arc<dyn Any + Send + Sync>, Vec<Probe>);

/// What all threads of one resolver share.
pub(crate) struct Loaded<'p> {
    pub(crate) files: &'p FileList,
    project: &'p dyn Project,
    records: Vec<OnceLock<Option<Arc<FileRecord>>>>,
    manifests: Vec<OnceLock<Option<String>>>,
    computed: Mutex<FxHashMap<(TypeId, String), Arc<Computed>>>,
}

impl<'p> Loaded<'p> {
    pub(crate) fn new(files: &'p FileList, project: &'p dyn Project) -> Self {
        Self {
            files,
            project,
            records: files.ids().map(|_| OnceLock::new()).collect(),
            manifests: files.ids().map(|_| OnceLock::new()).collect(),
            computed: Mutex::default(),
        }
    }

    pub(crate) fn record(&self, file: FileId) -> Option<&FileRecord> {
        self.records
            .get(file.0 as usize)?
            .get_or_init(|| self.project.record(self.files.path(file)))
            .as_deref()
    }
}

pub(crate) struct View<'a> {
    loaded: &'a Loaded<'a>,
    probes: RefCell<FxHashSet<Probe>>,
    read: RefCell<FxHashSet<FileId>>,
    framed: RefCell<FxHashSet<FileId>>,
    merged: RefCell<Vec<Arc<Computed>>>,
}

impl<'a> View<'a> {
    pub(crate) fn new(loaded: &'a Loaded<'a>) -> Self {
        Self {
            loaded,
            probes: RefCell::default(),
            read: RefCell::default(),
            framed: RefCell::default(),
            merged: RefCell::default(),
        }
    }

    pub(crate) fn into_probes(self) -> Vec<Probe> {
        let mut probes: Vec<_> = self.probes.into_inner().into_iter().collect();
        let files = self.loaded.files;
        probes.extend(
            self.read
                .into_inner()
                .into_iter()
                .map(|file| Question::Contents.about(files.path(file))),
        );
        probes.extend(
            self.framed
                .into_inner()
                .into_iter()
                .map(|file| Question::Frame.about(files.path(file))),
        );
        probes.extend(self.merged.into_inner().iter().flat_map(|computed| &computed.1));
        probes.sort_unstable();
        probes.dedup();
        probes
    }

    fn note(&self, question: Question, subject: &str) {
        self.probes.borrow_mut().insert(question.about(subject));
    }

    pub(crate) fn path(&self, file: FileId) -> &'a str {
        self.loaded.files.path(file)
    }

    pub(crate) fn is_in(&self, file: FileId, language: Language) -> bool {
        Language::of_path(self.path(file)) == Some(language)
    }

    /// The first of those `files` that share the most folders with `from`.
    pub(crate) fn nearest(
        &self,
        from: FileId,
        files: impl Iterator<Item = FileId>,
    ) -> Option<FileId> {
        files.min_by_key(|&file| Reverse(paths::nearness(self.path(from), self.path(file))))
    }

    pub(crate) fn file(&self, path: &str) -> Option<FileId> {
        self.note(Question::FileExists, path);
        self.loaded.files.id(path)
    }

    /// Whether any file lies in or below `folder`.
    pub(crate) fn has_folder(&self, folder: &str) -> bool {
        self.note(Question::FolderExists, folder);
        self.loaded.files.under(folder).len() > 0
    }

    /// The files directly in `folder`.
    pub(crate) fn files_in(&self, folder: &str) -> &'a [FileId] {
        self.note(Question::FilesIn, folder);
        self.loaded.files.directly_in(folder)
    }

    /// The files in or below `folder`.
    pub(crate) fn files_under(&self, folder: &str) -> impl Iterator<Item = FileId> + use<> {
        self.note(Question::FilesUnder, folder);
        self.loaded.files.under(folder)
    }

    /// The files of this name, in any folder.
    pub(crate) fn files_named(&self, name: &str) -> &'a [FileId] {
        self.note(Question::FilesNamed, name);
        self.loaded.files.named(name)
    }

    /// The configuration files that look like an application's settings.
    pub(crate) fn settings_files(&self) -> Arc<Vec<FileId>> {
        self.shared("settings files", |view| {
            view.note(Question::SettingsFiles, "");
            view.loaded.files.ids().filter(|&file| is_settings_file(view.path(file))).collect()
        })
    }

    /// The files that may declare aliases for imports. Ask within [`View::shared`].
    pub(crate) fn bundler_files(&self) -> impl Iterator<Item = FileId> {
        self.note(Question::BundlerFiles, "");
        let is_bundlers =
            |file: &FileId| languages::is_bundler_file(paths::file_name(self.path(*file)));
        self.loaded.files.ids().filter(is_bundlers)
    }

    /// Use only what [`crate::disturbed_by_edit`] compares: no lines, references or fingerprints of symbols.
    pub(crate) fn record(&self, file: FileId) -> Option<&'a FileRecord> {
        self.read.borrow_mut().insert(file);
        self.loaded.record(file)
    }

    /// The same, for a caller that goes through [`View::note_name`] before each look-up and lists
    /// nothing, so that an edit to one declaration leaves alone those who asked for others.
    pub(crate) fn record_by_name(&self, file: FileId) -> Option<&'a FileRecord> {
        self.framed.borrow_mut().insert(file);
        let is_by_name = |record: &&FileRecord| {
            languages::rules(record.language).is_some_and(|rules| rules.dialect().looks_up_by_name)
        };
        self.loaded.record(file).filter(is_by_name).or_else(|| self.record(file))
    }

    pub(crate) fn note_name(&self, file: FileId, name: &str) {
        if self.framed.borrow().contains(&file) && !self.read.borrow().contains(&file) {
            self.probes.borrow_mut().insert(Probe::name(self.path(file), name));
        }
    }

    pub(crate) fn manifest(&self, file: FileId) -> Option<&'a str> {
        self.read.borrow_mut().insert(file);
        let path = self.path(file);
        let load =
            || crate::is_manifest(path).then(|| self.loaded.project.manifest(path)).flatten();
        let text = self.loaded.manifests.get(file.0 as usize)?.get_or_init(load).as_deref()?;
        Some(text.trim_start_matches('\u{feff}'))
    }

    /// Computes something once for all files: a parsed manifest, an index of a package.
    /// `compute` must depend only on its type, on `key` and on the view that it is given.
    pub(crate) fn shared<T: Any + Send + Sync>(
        &self,
        key: &str,
        compute: impl Fn(&View<'a>) -> T,
    ) -> Arc<T> {
        let key = (TypeId::of::<T>(), key.to_owned());
        let known = self.loaded.computed.lock().get(&key).cloned();
        // Two threads may both compute it; they get the same answer, and neither waits under the lock.
        let computed = known.unwrap_or_else(|| {
            let view = View::new(self.loaded);
            let value: Arc<dyn Any + Send + Sync> = Arc::new(compute(&view));
            self.loaded
                .computed
                .lock()
                .entry(key)
                .or_insert(Arc::new((value, view.into_probes())))
                .clone()
        });
        let value = computed.0.clone().downcast().unwrap_or_else(|_| Arc::new(compute(self)));
        let mut merged = self.merged.borrow_mut();
        if !merged.iter().any(|other| Arc::ptr_eq(other, &computed)) {
            merged.push(computed);
        }
        value
    }
}
