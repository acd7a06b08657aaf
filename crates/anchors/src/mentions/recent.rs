//! The files that an agent has just read or edited, which its next note is likely to mean.

use std::time::{Duration, SystemTime};

use crate::tree_view::TreeView;

const SAVED_AS: &str = "visits";
const MOST_VISITS: usize = 12;
const FORGOTTEN_AFTER: Duration = Duration::from_mins(30);

type Visits = Vec<(String, SystemTime)>;

impl TreeView {
    /// Records that an agent has read or edited a file. Hooks and the server are separate
    /// processes, so it is kept on disk.
    pub fn note_visit(&self, path: &str) {
        let mut visits = self.visits();
        visits.retain(|it| it.0 != path);
        visits.insert(0, (path.to_owned(), SystemTime::now()));
        visits.truncate(MOST_VISITS);
        self.cache.graph.tree().save(SAVED_AS, &visits);
    }

    pub(super) fn visits(&self) -> Visits {
        let mut visits: Visits = self.cache.graph.tree().load(SAVED_AS).unwrap_or_default();
        visits.retain(|it| it.1.elapsed().is_ok_and(|age| age < FORGOTTEN_AFTER));
        visits
    }

    /// The one of some files that has uncommitted changes, if only one has.
    pub(super) fn only_edited<'p>(&self, paths: &[&'p str]) -> Option<&'p str> {
        let mut command = self.checkout().is_git().then(|| self.checkout().git_command())?;
        command.args([
            "--no-optional-locks",
            "--literal-pathspecs",
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "-uall",
            "--",
        ]);
        let status = command.args(paths).output().ok()?.stdout;
        let status = String::from_utf8_lossy(&status);
        let is_edited = |path: &&&str| status.split('\0').any(|it| it.get(3..) == Some(path));
        let mut edited = paths.iter().filter(is_edited);
        edited.next().filter(|_| edited.next().is_none()).copied()
    }
}
