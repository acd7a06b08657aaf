//! From an import path to a folder, by the project's `go.mod` files.

use std::sync::Arc;

use crate::view::View;
use crate::words::Words;
use crate::{FileId, paths};

/// A module's path, and the folder that holds it.
struct Root {
    path: String,
    folder: String,
}

/// Every module of the project, and every `replace` that points at a folder of it.
fn roots(view: &View<'_>) -> Arc<Vec<Root>> {
    view.shared("go modules", |view| {
        let mut roots = Vec::new();
        for &file in view.files_named("go.mod").iter().chain(view.files_named("go.work")) {
            let folder = paths::folder(view.path(file));
            roots.extend(
                view.manifest(file)
                    .unwrap_or_default()
                    .lines()
                    .filter_map(|line| root(line, folder)),
            );
        }
        roots
    })
}

fn root(line: &str, folder: &str) -> Option<Root> {
    let line = line.split("//").next()?;
    let words: Vec<_> = line.split_whitespace().map(|word| word.trim_matches(['"', '`'])).collect();
    let (path, relative) = match words[..] {
        ["module", path] => (path, "."),
        ["replace", path, .., "=>", target] | [path, .., "=>", target]
            if target.starts_with('.') =>
        {
            (path, target)
        }
        _ => return None,
    };
    Some(Root { path: path.to_owned(), folder: paths::join(folder, relative)? })
}

/// The project's folder for `import`, if one of its modules claims that path.
pub(super) fn folder_of(view: &View<'_>, from: FileId, import: &str) -> Option<String> {
    let importer = view.path(from);
    if import.starts_with('.') {
        return paths::join(paths::folder(importer), import);
    }
    let roots = roots(view);
    if roots.is_empty() {
        return without_modules(view, import);
    }
    let claims = roots.iter().filter_map(|root| {
        let rest = import
            .strip_prefix(&root.path)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        Some((root, paths::join(&root.folder, rest)?))
    });
    let best = claims.max_by_key(|(root, _)| {
        (root.path.len(), paths::nearness(importer, &paths::child(&root.folder, "go.mod")))
    });
    // `example.com/shop/plugins` may be another repository's module.
    best.map(|(_, folder)| folder).filter(|folder| view.has_folder(folder))
}

/// With no `go.mod` to say what the project is called, the longest end of the path that is a folder.
/// The first part is always taken for the project's name, so that `errors` stays the standard library's.
fn without_modules(view: &View<'_>, import: &str) -> Option<String> {
    const STANDARD_TREES: Words = Words(
        "archive compress container crypto database encoding hash io log math net os path runtime sync text",
    );
    let (_, rest) = import.split_once('/').filter(|(first, _)| !STANDARD_TREES.has(first))?;
    let mut ends =
        std::iter::successors(Some(rest), |path| path.split_once('/').map(|(_, rest)| rest));
    ends.find(|end| !view.files_in(end).is_empty()).map(str::to_owned)
}
