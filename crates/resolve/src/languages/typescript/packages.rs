//! The project's own packages, by the `name`, `exports`, `imports` and `main` of each `package.json`.

use serde_json::Value;

use super::{best_pattern, module_file, read_json, source_file};
use crate::view::View;
use crate::{FileId, paths};

const MANIFEST: &str = "package.json";
/// Folders that a build writes, and that are rarely in the working tree.
const BUILT: [&str; 8] = ["dist", "build", "out", "lib", "esm", "cjs", "es", "types"];

/// The name and folder of every package.
struct Workspace(Vec<(String, String)>);

pub(super) fn locate(view: &View<'_>, from: &str, specifier: &str) -> Option<FileId> {
    if specifier.starts_with('#') {
        let folder = paths::ancestors(from)
            .find(|folder| view.file(&paths::child(folder, MANIFEST)).is_some())?;
        let manifest = read_json(view, &paths::child(folder, MANIFEST));
        let (target, star) = best_pattern(&manifest["imports"], specifier)?;
        return first_source(view, folder, target, star);
    }
    let (folder, subpath) = find(view, from, specifier)?;
    let unlisted = |base: &str| module_file(view, &paths::join(base, &subpath)?);
    entry(view, &folder, &subpath)
        .or_else(|| unlisted(&folder))
        .or_else(|| unlisted(&paths::child(&folder, "src")))
}

/// Whether `path` starts with a package that a `package.json` above `from` depends on, and that is not
/// the project's own.
pub(super) fn is_declared(view: &View<'_>, from: &str, path: &str) -> bool {
    const TABLES: [&str; 4] =
        ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
    let ends = path.match_indices(['.', '/']).map(|(end, _)| end).chain([path.len()]);
    let names: Vec<_> = ends.map(|end| &path[..end]).collect();
    paths::ancestors(from).any(|folder| {
        let manifest = read_json(view, &paths::child(folder, MANIFEST));
        let is_listed = |name: &str| TABLES.iter().any(|table| manifest[*table][name].is_string());
        names.iter().any(|name| is_listed(name) && find(view, from, name).is_none())
    })
}

/// The folder of the package that `specifier` starts with, and the rest as `.` or `./rest`.
pub(super) fn find(view: &View<'_>, from: &str, specifier: &str) -> Option<(String, String)> {
    let workspace = view.shared("", |view| {
        let manifests = view.files_named(MANIFEST).iter().map(|&file| view.path(file));
        let named = |path| {
            Some((
                read_json(view, path)["name"].as_str()?.to_owned(),
                paths::folder(path).to_owned(),
            ))
        };
        Workspace(manifests.filter_map(named).collect())
    });
    let fitting = workspace.0.iter().rev().filter_map(|(name, folder)| {
        let rest =
            specifier.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        Some((folder.clone(), format!(".{rest}")))
    });
    fitting.max_by_key(|(folder, _)| paths::nearness(from, &paths::child(folder, MANIFEST)))
}

/// The source that the package in `folder` declares for `subpath`.
pub(super) fn entry(view: &View<'_>, folder: &str, subpath: &str) -> Option<FileId> {
    let path = paths::child(folder, MANIFEST);
    view.file(&path)?;
    let manifest = read_json(view, &path);
    let exports = &manifest["exports"];
    let has_subpaths =
        exports.as_object().is_some_and(|table| table.keys().any(|key| key.starts_with('.')));
    let listed = best_pattern(exports, subpath)
        .and_then(|(target, star)| first_source(view, folder, target, star));
    if subpath != "." {
        return listed;
    }
    let fields = ["source", "module", "main", "types"].map(|field| &manifest[field]);
    let mut targets = (!has_subpaths).then_some(exports).into_iter().chain(fields);
    listed.or_else(|| targets.find_map(|target| first_source(view, folder, target, "")))
}

/// The first file among a target's conditions that is in the project. Code wins over its declarations.
fn first_source(view: &View<'_>, folder: &str, target: &Value, star: &str) -> Option<FileId> {
    let mut pending = vec![target];
    let mut found = Vec::new();
    while let Some(target) = pending.pop() {
        match target {
            Value::String(path) => found.extend(source_of(view, folder, &path.replace('*', star))),
            Value::Array(targets) => pending.extend(targets.iter().rev()),
            Value::Object(conditions) => pending.extend(conditions.values().rev()),
            _ => {}
        }
    }
    found.iter().find(|&&file| !view.path(file).ends_with(".d.ts")).or(found.first()).copied()
}

/// The file at `path`, or the one under `src` that it is built from.
fn source_of(view: &View<'_>, folder: &str, path: &str) -> Option<FileId> {
    let path = path.trim_start_matches("./");
    let file = |base: &str, path: &str| {
        let path = paths::join(base, path)?;
        source_file(view, &path).or_else(|| source_file(view, &paths::child(&path, "index")))
    };
    let unbuilt =
        path.split('/').skip_while(|part| BUILT.contains(part)).collect::<Vec<_>>().join("/");
    let original =
        (unbuilt != path).then(|| file(&paths::child(folder, "src"), &unbuilt)).flatten();
    original.or_else(|| file(folder, path)).or_else(|| file(folder, &unbuilt))
}
