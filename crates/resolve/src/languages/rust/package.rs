//! How a package's files hang together: its tree of modules, and where its `impl` blocks and macros are.

use std::sync::Arc;

use moorline_syntax::{Expr, FileRecord, Language, ScopeId, ScopeKind};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::manifests::package_folder;
use crate::view::View;
use crate::{FileId, paths};

/// A file's own module, or one written inside it.
pub(super) type Place = (FileId, ScopeId);

/// `#[path]` can make modules contain each other.
const MAX_MODULE_DEPTH: usize = 64;

#[derive(Default)]
pub(super) struct Package {
    /// Where each file's `mod` declaration is.
    parents: FxHashMap<FileId, Place>,
    /// By the name of the type; a block for any type `T` is under "".
    pub(super) implementations: FxHashMap<SmolStr, Vec<FileId>>,
    /// By the macro's name with its `!`.
    pub(super) macros: FxHashMap<SmolStr, Vec<FileId>>,
}

impl Package {
    pub(super) fn at(view: &View<'_>, folder: &str) -> Arc<Self> {
        view.shared(folder, |view| {
            let mut package = Self::default();
            let sources = view.files_under(folder).filter(|&file| view.is_in(file, Language::Rust));
            for file in sources.filter(|&file| package_folder(view, file) == folder) {
                view.record(file).into_iter().for_each(|record| package.add(view, file, record));
            }
            package
        })
    }

    pub(super) fn of(view: &View<'_>, file: FileId) -> Arc<Self> {
        Self::at(view, package_folder(view, file))
    }

    fn add(&mut self, view: &View<'_>, file: FileId, record: &FileRecord) {
        let note = |index: &mut FxHashMap<SmolStr, Vec<FileId>>, name: &str| {
            let files = index.entry(name.into()).or_default();
            if files.last() != Some(&file) {
                files.push(file);
            }
        };
        for extension in &record.extensions {
            let name = record.last_name(extension.target).unwrap_or_default();
            let generics = record[extension.members].parent.unwrap_or_default();
            note(
                &mut self.implementations,
                if record.bindings_of(generics, name).is_empty() { name } else { "" },
            );
        }
        for binding in &record.bindings {
            if binding.scope == ScopeId::FILE && record[binding.name].ends_with('!') {
                note(&mut self.macros, &record[binding.name]);
            }
            if let Expr::Module { specifier, scope } = record[binding.value]
                && let Some(declaration) = record[specifier].strip_prefix("mod ")
                && let Some(child) = module_file(view, (file, scope), declaration)
            {
                self.parents.entry(child).or_insert((file, module_around(record, scope)));
            }
        }
    }

    /// The module around the given one.
    pub(super) fn parent(&self, view: &View<'_>, (file, scope): Place) -> Option<Place> {
        let record = view.record(file)?;
        match record[scope].parent {
            Some(outer) => Some((file, module_around(record, outer))),
            None => self
                .parents
                .get(&file)
                .copied()
                .or_else(|| Some((usual_parent(view, file)?, ScopeId::FILE))),
        }
    }

    /// The file at the top of the crate that `file` is in.
    pub(super) fn crate_root(&self, view: &View<'_>, file: FileId) -> FileId {
        let ancestors = std::iter::successors(Some(file), |&file| {
            Some(self.parent(view, (file, ScopeId::FILE))?.0)
        });
        ancestors.take(MAX_MODULE_DEPTH).last().unwrap_or(file)
    }
}

/// The module whose code `scope` is.
pub(super) fn module_around(record: &FileRecord, scope: ScopeId) -> ScopeId {
    record
        .scope_chain(scope)
        .find(|&scope| record[scope].kind == ScopeKind::Module)
        .unwrap_or_default()
}

/// The file of `mod NAME;`. `declaration` is the name, followed by the `#[path]` if there is one.
pub(super) fn module_file(
    view: &View<'_>,
    (file, scope): Place,
    declaration: &str,
) -> Option<FileId> {
    let (path, record) = (view.path(file), view.record(file)?);
    let mut inline: Vec<_> =
        record.scope_chain(scope).map(|scope| &record[record[scope].name]).collect();
    inline.retain(|name| !name.is_empty());
    inline.reverse();
    let (beside, below) = (paths::folder(path), path.strip_suffix(".rs").unwrap_or(path));
    let (folders, candidates) = match declaration.split_once(' ') {
        Some((_, given)) if inline.is_empty() => ([beside, beside], vec![given.to_owned()]),
        Some((_, given)) => ([below, beside], vec![given.to_owned()]),
        // A crate's root and a `mod.rs` keep their modules beside them, any other file in a folder of its name.
        None => {
            ([below, beside], vec![format!("{declaration}.rs"), format!("{declaration}/mod.rs")])
        }
    };
    let places = folders
        .iter()
        .flat_map(|folder| candidates.iter().map(move |candidate| (folder, candidate)));
    let mut found = places.filter_map(|(folder, name)| {
        view.file(&paths::join(&paths::child(folder, &inline.join("/")), name)?)
    });
    found.find(|&child| child != file)
}

/// The parent by the names of files alone, for a module that a macro declares.
fn usual_parent(view: &View<'_>, file: FileId) -> Option<FileId> {
    let path = view.path(file);
    let folder = match paths::file_name(path) {
        "lib.rs" | "main.rs" | "build.rs" => return None,
        "mod.rs" => paths::folder(paths::folder(path)),
        _ => paths::folder(path),
    };
    let mut candidates =
        ["mod.rs", "lib.rs", "main.rs"].map(|name| paths::child(folder, name)).to_vec();
    candidates.insert(1, format!("{folder}.rs"));
    candidates
        .iter()
        .filter(|_| paths::file_name(folder) != "bin")
        .find_map(|path| view.file(path))
        .filter(|&p| p != file)
}
