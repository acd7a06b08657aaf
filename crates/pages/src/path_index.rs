//! Files and folders by the ends of their paths, and the arithmetic of relative paths.

use moorline_tree::file_name;
use rustc_hash::FxHashMap;

/// By each name, the paths that end in it. A folder's ends in `/`.
pub(crate) struct PathIndex(FxHashMap<String, Vec<String>>);

impl PathIndex {
    /// From files in the order of their paths.
    pub(crate) fn of<'p>(files: impl Iterator<Item = &'p str>) -> Self {
        let (mut by_name, mut last) = (FxHashMap::<String, Vec<String>>::default(), "");
        for file in files {
            let folders = file.match_indices('/').map(|it| &file[..=it.0]);
            for path in folders.filter(|it| !last.starts_with(it)).chain([file]) {
                by_name.entry(name(path).to_owned()).or_default().push(path.to_owned());
            }
            last = file;
        }
        Self(by_name)
    }

    /// Those whose last parts are `ending`, which need not end in `/` to mean a folder.
    pub(crate) fn ending_in<'a>(&'a self, ending: &str) -> impl Iterator<Item = &'a str> {
        let ending = ending.trim_end_matches('/');
        self.0.get(name(ending)).into_iter().flatten().map(String::as_str).filter(move |path| {
            let rest = path.trim_end_matches('/').strip_suffix(ending);
            rest.is_some_and(|it| it.is_empty() || it.ends_with('/'))
        })
    }

    /// The path as it is listed.
    pub(crate) fn get(&self, path: &str) -> Option<&str> {
        let path = path.trim_end_matches('/');
        self.ending_in(path).find(|it| it.trim_end_matches('/') == path)
    }
}

/// The last part of the path of a file or folder.
pub(crate) fn name(path: &str) -> &str {
    file_name(path.trim_end_matches('/'))
}

/// What follows the last dot of a file's name.
pub(crate) fn ending(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |it| it.1)
}

/// The folder of a file, with its `/`. The root is empty.
pub(crate) fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |it| it + 1)]
}

/// That folder and those above it, the nearest first.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|it| &path[..=it.0]).chain([""])
}

/// Where `relative` leads from a folder, unless that is outside the tree.
pub(crate) fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The way from a folder to a path.
pub(crate) fn relative(from: &str, path: &str) -> String {
    let mut above = folders_above(from).enumerate();
    let (ups, rest) =
        above.find_map(|it| Some((it.0, path.strip_prefix(it.1)?))).unwrap_or((0, path));
    "../".repeat(ups) + rest
}
