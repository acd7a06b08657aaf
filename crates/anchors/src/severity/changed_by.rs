//! The commit that made a change.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::tree_view::TreeView;
use crate::{Anchor, Verdict};

/// How many answers a process keeps.
const MOST_KEPT: usize = 4096;
const SUBJECT_BYTES: usize = 120;

/// A commit, as a reader would recognise it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    /// Its abbreviated id.
    pub commit: String,
    /// The first line of its message.
    pub subject: String,
    /// The day on which it was made.
    pub date: String,
}

/// The commits that were found, by their file, its content and the line. History does not change
/// while these stay, except that an edit gets committed: so only finds are kept.
#[derive(Default)]
pub(crate) struct Commits(Mutex<FxHashMap<(String, u64, String), Commit>>);

impl TreeView {
    /// The last commit that added or removed the most telling line of a change. `None` while the
    /// change is not committed, or where git cannot say.
    pub fn changed_by(&self, anchor: &Anchor, verdict: &Verdict) -> Option<Commit> {
        let assessment = verdict.assessment.as_ref().filter(|_| self.checkout().is_git())?;
        let path = verdict.place.as_ref().map_or(&anchor.latest().path, |it| &it.path);
        let document = self.document(path);
        // What follows a masked value is not what the file has.
        let line = assessment
            .witness
            .as_deref()
            .and_then(|it| it.split("[REDACTED").next())
            .unwrap_or_default();
        let key = (path.clone(), document.as_ref().map_or(0, |it| it.hash().0), line.to_owned());
        if let Some(known) = self.cache.commits.0.lock().get(&key) {
            return Some(known.clone());
        }
        self.deadline.check().ok()?;
        let git = |arguments: &[&str]| {
            let output = self
                .checkout()
                .git_command()
                .arg("--literal-pathspecs")
                .args(arguments)
                .output()
                .ok()?;
            output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
        };
        let committed = git(&["cat-file", "blob", &format!("HEAD:./{path}")]);
        let today = document.as_ref().and_then(|it| it.text());
        let is_committed = match (committed.as_deref(), today) {
            (Some(committed), Some(today)) if !line.is_empty() => {
                committed.matches(line).count() == today.matches(line).count()
            }
            (committed, today) => committed.is_none() && today.is_none(),
        };
        if !is_committed {
            return None;
        }
        let pickaxe =
            if line.is_empty() { "--diff-filter=AD".to_owned() } else { format!("-S{line}") };
        let format = "--format=%h%n%cs%n%p%n%s";
        let found = git(&[
            "log",
            "-1",
            "--no-show-signature",
            "--no-textconv",
            format,
            &pickaxe,
            "HEAD",
            "--",
            path,
        ])?;
        let [commit, date, parents, subject] = found.lines().collect::<Vec<_>>()[..] else {
            return None;
        };
        // The oldest commit of a shallow clone seems to have added everything.
        if parents.is_empty() {
            return None;
        }
        let mut subject = subject[..subject.floor_char_boundary(SUBJECT_BYTES)].to_owned();
        moorline_secrets::Redactor::new(self.cache.masks_credentials).mask(&mut subject);
        let commit = Commit { commit: commit.to_owned(), subject, date: date.to_owned() };
        let mut kept = self.cache.commits.0.lock();
        if kept.len() == MOST_KEPT {
            kept.clear();
        }
        kept.insert(key, commit.clone());
        Some(commit)
    }
}
