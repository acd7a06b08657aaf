//! Paths as people give them, and what a path says about its file.

use std::path::Path;

use moorline_syntax::Language;
use moorline_tree::{canonical, relative_path};

use super::Survey;
use crate::{Error, Result};

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether a file is of a sort that credentials are kept in, so that its text is never stored.
pub(crate) fn may_hold_secrets(path: &str) -> bool {
    const EXTENSIONS: [&str; 19] = [
        "asc", "cfg", "cnf", "conf", "config", "crt", "gpg", "ini", "json", "key", "keystore",
        "ovpn", "pem", "plist", "ppk", "tfstate", "tfvars", "yaml", "yml",
    ];
    const WORDS: [&str; 6] = ["credential", "kubeconfig", "passw", "secret", "token", "vault"];
    let path = path.to_lowercase();
    if let Some(language) = Language::of_path(&path) {
        return language.is_config();
    }
    let name = file_name(&path);
    name.starts_with('.')
        || name.starts_with("id_")
        || name.split('.').skip(1).any(|it| it == "env" || EXTENSIONS.contains(&it))
        || WORDS.iter().any(|word| path.contains(word))
}

impl Survey {
    /// A path from the tree's root, with `/` between its parts and none at its end.
    pub fn tree_path(&self, given: &str) -> Result<String> {
        let outside = || Error::bad_anchor("is outside the project");
        let given = given.trim();
        let given = given.strip_prefix("file://").unwrap_or(given);
        let relative = if Path::new(given).has_root() {
            self.below_root(Path::new(given)).ok_or_else(outside)?
        } else {
            given.to_owned()
        };
        // A backslash is a letter like any other on Unix, if a file really has one.
        let is_literal =
            relative.contains('\\') && !cfg!(windows) && self.document(&relative).is_some();
        let mut parts = Vec::new();
        for part in relative.split(|it| it == '/' || (it == '\\' && !is_literal)) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop().ok_or_else(outside)?),
                _ if part.eq_ignore_ascii_case(".git") => return Err(outside()),
                _ => parts.push(part),
            }
        }
        Ok(parts.join("/"))
    }

    /// The way to the root may lead through links. What lies below it need not exist.
    fn below_root(&self, path: &Path) -> Option<String> {
        let is_root = |folder: &&Path| canonical(folder).is_ok_and(|real| real == self.root());
        relative_path(self.root(), path)
            .or_else(|| relative_path(path.ancestors().find(is_root)?, path))
    }
}
