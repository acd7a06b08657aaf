//! What a crate's name means, by the project's `Cargo.toml` files.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use toml::{Table, Value};

use crate::view::View;
use crate::{FileId, paths};

const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

/// What one `Cargo.toml` says. Names are spelt as code spells them, with `_` for `-`.
#[derive(Default)]
struct Manifest {
    package: String,
    library: String,
    library_path: String,
    dependencies: FxHashMap<String, Dependency>,
    /// What `name.workspace = true` stands for in the members.
    shared: FxHashMap<String, Dependency>,
    /// Registry packages that are replaced by folders.
    patches: FxHashMap<String, Dependency>,
}

#[derive(Clone)]
struct Dependency {
    package: String,
    is_renamed: bool,
    is_inherited: bool,
    folder: Option<String>,
}

/// The library that a crate name stands for.
pub(super) enum Crate {
    Project(FileId),
    Outside(String),
}

fn in_code(name: &str) -> String {
    name.replace('-', "_")
}

fn dependencies<'t>(
    tables: impl Iterator<Item = &'t Value>,
    folder: &str,
) -> FxHashMap<String, Dependency> {
    let entries = tables.filter_map(Value::as_table).flatten().map(|(name, entry)| {
        let text = |key| entry.get(key).and_then(Value::as_str);
        let dependency = Dependency {
            package: in_code(text("package").unwrap_or(name)),
            is_renamed: text("package").is_some(),
            is_inherited: entry.get("workspace").is_some(),
            folder: text("path").and_then(|path| paths::join(folder, path)),
        };
        (in_code(name), dependency)
    });
    entries.collect()
}

fn parse(text: &str, folder: &str) -> Option<Manifest> {
    let root = Value::Table(text.parse::<Table>().ok()?);
    let text = |table, key| root.get(table)?.get(key)?.as_str();
    let values =
        |table| root.get(table).and_then(Value::as_table).into_iter().flat_map(Table::values);
    let holders = std::iter::once(&root).chain(values("target"));
    let package = in_code(text("package", "name").unwrap_or_default());
    Some(Manifest {
        library: text("lib", "name").map_or_else(|| package.clone(), in_code),
        library_path: paths::join(folder, text("lib", "path").unwrap_or("src/lib.rs"))?,
        package,
        dependencies: dependencies(
            holders.flat_map(|holder| DEPENDENCY_TABLES.map(|t| holder.get(t))).flatten(),
            folder,
        ),
        shared: dependencies(
            root.get("workspace").and_then(|workspace| workspace.get("dependencies")).into_iter(),
            folder,
        ),
        patches: dependencies(values("patch"), folder),
    })
}

fn manifest(view: &View<'_>, folder: &str) -> Arc<Manifest> {
    view.shared(folder, |view| {
        let text =
            view.file(&paths::child(folder, "Cargo.toml")).and_then(|file| view.manifest(file));
        text.and_then(|text| parse(text, folder)).unwrap_or_default()
    })
}

/// The folder of the package that holds `file`; the project's root if there is no manifest.
pub(super) fn package_folder<'a>(view: &View<'a>, file: FileId) -> &'a str {
    let mut folders = paths::ancestors(view.path(file));
    folders
        .find(|folder| view.file(&paths::child(folder, "Cargo.toml")).is_some())
        .unwrap_or_default()
}

/// What `name` means as the start of a path in the package at `folder`, if it is a crate that the package knows.
pub(super) fn crate_named(view: &View<'_>, folder: &str, name: &str) -> Option<Crate> {
    let own = manifest(view, folder);
    if own.library == name {
        return view.file(&own.library_path).map(Crate::Project);
    }
    if let Some(dependency) = own.dependencies.get(name) {
        let dependency = settled(view, folder, name, dependency);
        let library =
            dependency.folder.and_then(|folder| view.file(&manifest(view, &folder).library_path));
        return Some(library.map_or(Crate::Outside(dependency.package), Crate::Project));
    }
    // A library may be named otherwise than its package.
    let unrenamed = own.dependencies.iter().filter(|(_, dependency)| !dependency.is_renamed);
    let folders =
        unrenamed.filter_map(|(key, dependency)| settled(view, folder, key, dependency).folder);
    let library = folders
        .map(|folder| manifest(view, &folder))
        .find(|other| other.library == name && other.package != name)?;
    view.file(&library.library_path).map(Crate::Project)
}

/// The folders of the project's packages that the one at `folder` depends on, in order of name.
pub(super) fn dependency_folders(view: &View<'_>, folder: &str) -> Vec<String> {
    let own = manifest(view, folder);
    let mut folders: Vec<_> = own
        .dependencies
        .iter()
        .filter_map(|(name, dependency)| settled(view, folder, name, dependency).folder)
        .collect();
    folders.sort_unstable();
    folders
}

/// A dependency with what its workspace says of it.
fn settled(view: &View<'_>, folder: &str, name: &str, dependency: &Dependency) -> Dependency {
    let inside = paths::child(folder, "Cargo.toml");
    let around = || paths::ancestors(&inside).map(|folder| manifest(view, folder));
    let inherited =
        dependency.is_inherited.then(|| around().find_map(|outer| outer.shared.get(name).cloned()));
    let mut dependency = inherited.flatten().unwrap_or_else(|| dependency.clone());
    if dependency.folder.is_none() {
        dependency.folder =
            around().find_map(|outer| outer.patches.get(&dependency.package)?.folder.clone());
    }
    dependency
}
