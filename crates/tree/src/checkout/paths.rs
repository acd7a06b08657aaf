//! Paths as people and agents give them.

use std::path::Path;

use super::{Checkout, canonical};
use crate::relative_path;

impl Checkout {
    /// `given` from the root, with `/` between its parts and none at its end. It need not exist.
    /// Nothing if it leads out of the tree or into `.git`.
    pub fn tree_path(&self, given: &str) -> Option<String> {
        // On Unix a backslash or an outer space is a letter like any other, if a file has one.
        let is_literal = !cfg!(windows)
            && (given.contains('\\') || given.trim() != given)
            && self.root.join(given).is_file();
        let given = if is_literal { given } else { given.trim() };
        let given = given.strip_prefix("file://").unwrap_or(given);
        let relative = if Path::new(given).has_root() {
            self.below_root(Path::new(given))?
        } else {
            given.to_owned()
        };
        let mut parts = Vec::new();
        for part in relative.split(|it| it == '/' || (it == '\\' && !is_literal)) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                _ if part.eq_ignore_ascii_case(".git") => return None,
                _ => parts.push(part),
            }
        }
        Some(parts.join("/"))
    }

    /// The way to the root may lead through links.
    fn below_root(&self, path: &Path) -> Option<String> {
        let is_root = |folder: &&Path| canonical(folder).is_ok_and(|real| real == self.root);
        relative_path(&self.root, path)
            .or_else(|| relative_path(path.ancestors().find(is_root)?, path))
    }
}
