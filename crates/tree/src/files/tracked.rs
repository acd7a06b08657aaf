//! The files that git tracks, which its ignore files do not hide.

use std::collections::BTreeSet;
use std::ops::Bound;

use super::Stamp;
use crate::Checkout;

/// The paths in git's index, and in those of its submodules.
#[derive(Default)]
pub(super) struct Tracked {
    index: Option<Stamp>,
    paths: BTreeSet<Box<str>>,
}

impl Tracked {
    /// Asks git again if its index was written since, and gives the paths that came or went.
    pub(super) fn refresh(&mut self, checkout: &Checkout) -> Vec<Box<str>> {
        // Git replaces its index by a rename, so even a stamp that has not settled differs.
        let stamp = checkout.git_dir().and_then(|git| Stamp::of(&git.join("index")));
        let index = stamp.map(|stamp| Stamp { settled: true, ..stamp });
        if index == self.index {
            return Vec::new();
        }
        let arguments = ["ls-files", "-z", "--recurse-submodules"];
        let output = index.and_then(|_| checkout.git_command().args(arguments).output().ok());
        let listed = output.map(|output| output.stdout).unwrap_or_default();
        let paths =
            String::from_utf8_lossy(&listed).split_terminator('\0').map(Box::from).collect();
        let before = std::mem::replace(self, Self { index, paths });
        before.paths.symmetric_difference(&self.paths).cloned().collect()
    }

    /// Whether `path` is a tracked file, or a folder that holds one.
    pub(super) fn covers(&self, path: &str) -> bool {
        let folder = format!("{path}/");
        let mut from_folder =
            self.paths.range::<str, _>((Bound::Included(&*folder), Bound::Unbounded));
        self.paths.contains(path) || from_folder.next().is_some_and(|it| it.starts_with(&folder))
    }
}
