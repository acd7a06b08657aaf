//! Choosing the Markdown to lint, and linting it.

use std::path::Path;

use moorline_formats::markdown::is_markdown;
use moorline_memory::quote;
use moorline_tree::lint::{Faults, lint};
use moorline_tree::{Checkout, ContentHash, Files, MARKDOWN_BYTES, Selection, Snapshot};
use serde::Serialize;

use crate::arguments::LocalPath;
use crate::{Call, Error, Result};

/// How the project's own root is written.
const WHOLE_PROJECT: &str = ".";

/// A file or folder that was checked.
#[derive(Serialize)]
pub(super) struct Root {
    pub(super) root_id: String,
    /// From the project's root.
    pub(super) path: String,
    file_count: usize,
}

/// What was checked, and what is wrong with it.
#[derive(Default)]
pub(super) struct Checked {
    pub(super) roots: Vec<Root>,
    pub(super) file_count: usize,
    pub(super) faults: Faults,
}

/// Lints the Markdown under `paths`, or all of it. Without a working tree there is none.
pub(super) fn check(call: &Call, paths: &[LocalPath]) -> Result<Checked> {
    let Some(checkout) = call.checkout() else { return Ok(Checked::default()) };
    let named = within_project(call, paths)?;
    let files = files(call, checkout, &named)?;
    let starts = if named.is_empty() { vec![WHOLE_PROJECT.to_owned()] } else { named };
    let wanted = |path: &str| starts.iter().any(|start| holds(start, path));
    let root = |start: &String| Root {
        root_id: format!("mdroot-{}", ContentHash::of([start]).hex(8)),
        path: start.clone(),
        file_count: files.keys().filter(|path| holds(start, path)).count(),
    };
    Ok(Checked {
        roots: starts.iter().map(root).collect(),
        file_count: files.keys().filter(|path| wanted(path)).count(),
        faults: lint(checkout.root(), &files, wanted, &call.deadline)?,
    })
}

/// Each path as written from the project's root.
pub(super) fn within_project(call: &Call, paths: &[LocalPath]) -> Result<Vec<String>> {
    let from_root = |LocalPath(path): &LocalPath| {
        let workspace = call.require_workspace()?;
        let root = workspace.tree.checkout().root();
        let real = moorline_tree::canonical(&root.join(path)).ok();
        match real.and_then(|real| moorline_tree::relative_path(root, &real)) {
            Some(start) if start.is_empty() => Ok(WHOLE_PROJECT.to_owned()),
            Some(start) => Ok(start),
            None => Err(Error::invalid(format!(
                "`paths` has {}, which is not in the project",
                quote(path)
            ))),
        }
    };
    paths.iter().map(from_root).collect()
}

/// What is indexed, and what was asked for even if git ignores it.
fn files(call: &Call, checkout: &Checkout, named: &[String]) -> Result<Snapshot> {
    let indexed =
        call.require_workspace()?.tree.docs().read(&call.deadline, |it| Ok(it.files().clone()))?;
    let mut files = (*indexed).clone();
    files.retain(|path, _| !moorline_tree::is_client_memory(path));
    let options = &call.service.options;
    let unwatched = moorline_tree::Options { watch: false, ..options.tree.clone() };
    let selection = Selection { wants: is_markdown, max_bytes: MARKDOWN_BYTES };
    for start in named {
        let start = if start == WHOLE_PROJECT { "" } else { start };
        let walker = Files::new(checkout, start, selection, &options.home, &unwatched);
        files.extend((*walker.snapshot(&call.deadline)?).clone());
    }
    Ok(files.into())
}

/// Whether `path` is `start` or lies under it.
pub(super) fn holds(start: &str, path: &str) -> bool {
    start == WHOLE_PROJECT || Path::new(path).starts_with(start)
}
