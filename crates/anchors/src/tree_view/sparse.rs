//! What git tracks and has not put on disk: the rest of a sparse checkout, and submodules that were
//! never initialised.

use moorline_tree::file_name;

use super::TreeView;

impl TreeView {
    /// Whether a file or folder that is not on disk may only be not checked out.
    pub(crate) fn is_not_checked_out(&self, path: &str) -> bool {
        let is_related = |absent: &String| {
            absent == path
                || (path.ends_with('/') && absent.starts_with(path))
                || (absent.ends_with('/') && path.starts_with(absent))
        };
        self.not_checked_out().iter().any(is_related)
    }

    /// A file of the same name that is not checked out, where one that is gone may have moved.
    pub(crate) fn namesake_not_checked_out(&self, path: &str) -> Option<&str> {
        let mut namesakes =
            self.not_checked_out().iter().filter(|it| file_name(it) == file_name(path));
        namesakes
            .next()
            .filter(|_| !path.ends_with('/') && namesakes.next().is_none())
            .map(String::as_str)
    }

    /// A submodule's path ends in `/`.
    fn not_checked_out(&self) -> &[String] {
        self.not_checked_out.get_or_init(|| {
            let listed = self.ask_git(&["ls-files", "-z", "-t", "--stage"]).unwrap_or_default();
            let absent = listed.split('\0').filter_map(|row| {
                let (flags, path) = row.split_once('\t')?;
                if flags.contains(" 160000 ") {
                    return (!self.root().join(path).join(".git").exists())
                        .then(|| format!("{path}/"));
                }
                flags.starts_with('S').then(|| path.to_owned())
            });
            absent.collect()
        })
    }

    /// What git prints, if this is a repository and the command succeeds.
    pub(crate) fn ask_git(&self, arguments: &[&str]) -> Option<String> {
        let checkout = self.cache.graph.tree().checkout();
        let output =
            checkout.is_git().then(|| checkout.git_command().args(arguments).output())?.ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
