//! Go: a package is a folder, and a type implements an interface by having its methods.

mod libraries;
mod modules;

use std::sync::Arc;

use moorline_syntax::{Language, ScopeId, SymbolKind};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Dialect, Located, Module, Rules};
use crate::view::View;
use crate::words::Words;
use crate::{FileId, SymbolRef, paths};

pub(super) struct Go;

static DIALECT: Dialect = Dialect {
    prelude: ("prelude.go", include_str!("prelude.go")),
    string_type: "string",
    deref_member: "(underlying)",
    builtins: Words(
        "any bool byte comparable complex64 complex128 float32 float64 int int8 int16 int32 int64 rune uint \
        uint8 uint16 uint32 uint64 uintptr cap clear close complex copy delete imag len make new panic print println \
        real recover",
    ),
    extensions: true,
    build_variants: true,
    structural_interfaces: true,
    libraries: libraries::CALLS,
    ..Dialect::PLAIN
};

/// In a larger project, a type is matched only with the interfaces of its own package and of those that it imports.
/// Otherwise every changed signature would have every file resolved again.
const MAX_FILES_FOR_ALL_INTERFACES: usize = 1500;

type Index<T> = FxHashMap<SmolStr, Vec<T>>;

/// What the Go files of one folder declare.
#[derive(Default)]
struct Folder {
    /// A file of the package that an import gives. Tests and generators may be of others.
    importable: Option<FileId>,
    /// The files that declare each top-level name.
    names: Index<FileId>,
    /// The files that hold methods of each type.
    methods: Index<FileId>,
    /// Interfaces, each under one of its own methods, or under "" if it only embeds others.
    interfaces: Index<SymbolRef>,
}

impl Folder {
    fn at(view: &View<'_>, folder: &str) -> Arc<Self> {
        view.shared(folder, |view| {
            let mut index = Self::default();
            for &file in
                view.files_in(folder).iter().filter(|&&file| view.is_in(file, Language::Go))
            {
                let Some(record) = view.record(file) else { continue };
                if !is_test(view, file) && record.package != "main" {
                    index.importable.get_or_insert(file);
                }
                for binding in
                    record.bindings_in(ScopeId::FILE).iter().filter(|it| it.import.is_none())
                {
                    index.names.entry(record[binding.name].into()).or_default().push(file);
                }
                for name in
                    record.extensions.iter().filter_map(|method| record.last_name(method.target))
                {
                    index.methods.entry(name.into()).or_default().push(file);
                }
                for (symbol, interface) in
                    record.symbols().filter(|(_, it)| it.kind == SymbolKind::Interface)
                {
                    let first =
                        interface.members.and_then(|members| record.bindings_in(members).first());
                    let method = first.map_or("", |method| &record[method.name]);
                    index
                        .interfaces
                        .entry(method.into())
                        .or_default()
                        .push(SymbolRef { file, symbol });
                }
            }
            index.methods.values_mut().for_each(Vec::dedup);
            index
        })
    }
}

fn is_test(view: &View<'_>, file: FileId) -> bool {
    view.path(file).ends_with("_test.go")
}

fn package_name<'a>(view: &View<'a>, file: FileId) -> &'a str {
    view.record(file).map_or("", |record| &record.package)
}

/// Those of `files` that are in the package of `member`, and that code in `from` is compiled with.
fn of_package(
    view: &View<'_>,
    files: Option<&Vec<FileId>>,
    member: FileId,
    from: FileId,
) -> Vec<FileId> {
    let sees_tests =
        is_test(view, from) && paths::folder(view.path(from)) == paths::folder(view.path(member));
    let files =
        files.into_iter().flatten().copied().filter(|&file| sees_tests || !is_test(view, file));
    files.filter(|&file| package_name(view, file) == package_name(view, member)).collect()
}

/// The project's folders that a file imports.
fn imported_folders(view: &View<'_>, from: FileId) -> Vec<String> {
    let Some(record) = view.record(from) else { return Vec::new() };
    record
        .imports
        .iter()
        .filter_map(|import| modules::folder_of(view, from, &record[import.module]))
        .collect()
}

/// A package's members are found through its folder's index, since its files' imports are none of them.
fn package(folder: &str) -> Located {
    Located::Module(Module { path: folder.into(), ..Module::default() })
}

impl Rules for Go {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    /// Without a `go.mod`, nothing says which import paths are the project's.
    fn is_dependency(&self, view: &View<'_>, _from: FileId, _path: &str) -> bool {
        !view.files_named("go.mod").is_empty()
    }

    fn locate(&self, view: &View<'_>, from: FileId, _scope: ScopeId, specifier: &str) -> Located {
        match modules::folder_of(view, from, specifier) {
            Some(folder) => package(&folder),
            None => Located::Outside(specifier.into()),
        }
    }

    fn member_files(
        &self,
        view: &View<'_>,
        from: FileId,
        package: &Module,
        name: &str,
    ) -> Vec<FileId> {
        let folder = Folder::at(view, &package.path);
        folder
            .importable
            .map(|member| of_package(view, folder.names.get(name), member, from))
            .unwrap_or_default()
    }

    fn siblings(&self, view: &View<'_>, from: FileId, name: &str) -> Vec<FileId> {
        of_package(
            view,
            Folder::at(view, paths::folder(view.path(from))).names.get(name),
            from,
            from,
        )
    }

    /// A package need not be named like its folder.
    fn global(&self, view: &View<'_>, from: FileId, name: &str) -> Option<Located> {
        let is_named = |folder: &String| {
            Folder::at(view, folder).importable.is_some_and(|it| package_name(view, it) == name)
        };
        imported_folders(view, from)
            .into_iter()
            .find(is_named)
            .map(|folder| package(&folder))
            .or_else(|| {
                let record = view.record(from)?;
                let mut paths = record.imports.iter().map(|import| &record[import.module]);
                let is_near =
                    |path: &&str| paths::file_name(path).replace(['-', '_'], "").contains(name);
                paths.find(is_near).map(|path| Located::Outside(path.into()))
            })
    }

    fn is_standard(&self, path: &str) -> bool {
        matches!(path, "iter" | "sync/atomic")
    }

    fn extension_files(
        &self,
        view: &View<'_>,
        from: FileId,
        declared_in: FileId,
        name: &str,
    ) -> Vec<FileId> {
        let folder = Folder::at(view, paths::folder(view.path(declared_in)));
        of_package(view, folder.methods.get(name), declared_in, from)
    }

    fn implicit_interfaces(
        &self,
        view: &View<'_>,
        from: FileId,
        methods: &[&str],
    ) -> Vec<SymbolRef> {
        let all = view.shared("go folders", |view| {
            let files: Vec<_> =
                view.files_under("").filter(|&file| view.is_in(file, Language::Go)).collect();
            let mut folders: Vec<_> =
                files.iter().map(|&file| paths::folder(view.path(file)).to_owned()).collect();
            folders.sort_unstable();
            folders.dedup();
            (files.len() <= MAX_FILES_FOR_ALL_INTERFACES).then_some(folders)
        });
        let mut near = Vec::new();
        if all.is_none() {
            near = imported_folders(view, from);
            near.push(paths::folder(view.path(from)).to_owned());
        }
        let mut found = Vec::new();
        for folder in all.iter().flatten().chain(&near) {
            let folder = Folder::at(view, folder);
            found.extend(
                methods
                    .iter()
                    .chain(&[""])
                    .filter_map(|&method| folder.interfaces.get(method))
                    .flatten(),
            );
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
