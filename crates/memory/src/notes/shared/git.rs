//! What git's history says of the note files.

use std::collections::{BTreeSet, HashMap};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use moorline_note_file::{Page, id_in_name};
use moorline_store::{Deadline, Time};
use moorline_tree::{Checkout, file_name};

use super::{NOTES_FOLDER, NoteFiles};
use crate::Result;

/// The most commits of one file that a note's history shows.
const MOST_VERSIONS: usize = 100;

/// The commit that gave a file its claim.
#[derive(Clone)]
pub(super) struct Dating {
    pub(super) commit: String,
    /// Whether a shallow clone starts with it, so that an earlier one may be the true one.
    pub(super) is_boundary: bool,
}

/// What one commit did to one file.
struct FileChange {
    commit: String,
    has_parent: bool,
    time: Time,
    /// Each with its path and blob.
    before: (String, String),
    after: (String, String),
}

/// A running git, which is ended when it is dropped.
struct Git {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Git {
    fn start(checkout: &Checkout, arguments: &[&str]) -> Option<Self> {
        let mut command = checkout.is_git().then(|| checkout.git_command())?;
        // A partial clone would fetch what it lacks.
        command.env("GIT_ALLOW_PROTOCOL", "").arg("--literal-pathspecs").args(arguments);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        Some(Self { output: BufReader::new(child.stdout.take()?), child })
    }

    fn until(&mut self, end: u8) -> Option<String> {
        let mut bytes = Vec::new();
        self.output.read_until(end, &mut bytes).ok()?;
        (bytes.pop()? == end).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Asks `cat-file --batch` for the page in a blob.
    fn page(&mut self, blob: &str, path: &str, time: Time) -> Option<Page> {
        (!blob.contains('\n')).then_some(())?;
        self.child.stdin.as_mut()?.write_all(format!("{blob}\n").as_bytes()).ok()?;
        let size: u64 = self.until(b'\n')?.rsplit(' ').next()?.parse().ok()?;
        let mut bytes = Vec::new();
        self.output.by_ref().take(size + 1).read_to_end(&mut bytes).ok()?;
        bytes.pop();
        Page::read(&moorline_formats::decode(&bytes).ok()?, path, time).ok()
    }
}

impl Drop for Git {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The changes at or below a path, newest first. Git walks only as far as they are read.
fn changes(checkout: &Checkout, range: &str, path: &str) -> impl Iterator<Item = FileChange> {
    let log =
        "-c log.showRoot=true -c log.follow=false log -z --raw --no-abbrev --no-show-signature -M";
    let arguments: Vec<&str> =
        log.split(' ').chain(["--format=%H %ct %P", range, "--", path]).collect();
    let (mut git, mut header) = (Git::start(checkout, &arguments), String::new());
    std::iter::from_fn(move || {
        let git = git.as_mut()?;
        loop {
            let field = git.until(0)?;
            let Some(entry) = field.trim_start().strip_prefix(':') else {
                header = field;
                continue;
            };
            let [_, _, old, new, status] = entry.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let from = git.until(0)?;
            let to = if status.starts_with(['R', 'C']) { git.until(0)? } else { from.clone() };
            let mut words = header.split_whitespace();
            return Some(FileChange {
                commit: words.next()?.to_owned(),
                time: Time(words.next()?.parse::<i64>().ok()?.saturating_mul(1_000_000)),
                has_parent: words.next().is_some(),
                before: (from, old.to_owned()),
                after: (to, new.to_owned()),
            });
        }
    })
}

impl NoteFiles {
    fn checkout(&self) -> &Checkout {
        self.tree.checkout()
    }

    /// What git prints, if it succeeds.
    pub(super) fn ask_git(&self, arguments: &[&str]) -> Option<String> {
        let output = self
            .checkout()
            .is_git()
            .then(|| self.checkout().git_command().args(arguments).output())?
            .ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// The same for as long as the history of what is checked out is.
    pub(super) fn history_mark(&self) -> String {
        format!("{} {}", self.checkout().head().unwrap_or_default(), self.shallow_commits())
    }

    fn shallow_commits(&self) -> String {
        let list =
            self.checkout().common_dir().and_then(|git| std::fs::read(git.join("shallow")).ok());
        list.map(|it| moorline_tree::ContentHash::of([it]).hex(8)).unwrap_or_default()
    }

    /// For each path, the commit since which its file has had the claim. One that is not committed
    /// with it is left out. Neither a rename nor a new label makes a note younger.
    pub(super) fn date(
        &self,
        claims: &[(String, String)],
        deadline: &Deadline,
    ) -> Result<HashMap<String, Dating>> {
        let mut dated = HashMap::new();
        let Some(mut blobs) = Git::start(self.checkout(), &["cat-file", "--batch"]) else {
            return Ok(dated);
        };
        let mut claim_in = |blob: &str| blobs.page(blob, "", Time::default()).map(|it| it.claim());
        let committed = claims
            .iter()
            .filter(|(path, claim)| claim_in(&format!("HEAD:{path}")).as_ref() == Some(claim));
        // By its name at the point that the walk has reached.
        let mut sought: HashMap<String, &(String, String)> =
            committed.map(|it| (it.0.clone(), it)).collect();
        let is_shallow = !self.shallow_commits().is_empty();
        let mut changes = changes(self.checkout(), "HEAD", NOTES_FOLDER);
        while let Some(change) = (!sought.is_empty()).then(|| changes.next()).flatten() {
            deadline.check()?;
            let Some(&wanted @ (path, claim)) = sought.get(&change.after.0) else { continue };
            if claim_in(&change.after.1).as_ref() != Some(claim) {
                continue;
            }
            sought.remove(&change.after.0);
            if claim_in(&change.before.1).as_ref() == Some(claim) {
                sought.insert(change.before.0, wanted);
            } else {
                let is_boundary = is_shallow && !change.has_parent;
                dated.insert(path.clone(), Dating { commit: change.commit, is_boundary });
            }
        }
        // A merge gave these their words.
        for (then, (path, _)) in sought {
            let last =
                self.ask_git(&["--literal-pathspecs", "rev-list", "-1", "HEAD", "--", &then]);
            let last = last.filter(|it| !it.is_empty());
            dated.extend(last.map(|commit| (path.clone(), Dating { commit, is_boundary: false })));
        }
        Ok(dated)
    }

    /// What a file said at each of its commits, oldest first, with the time of each.
    pub(super) fn committed_pages(&self, path: &str) -> Vec<(Time, Page)> {
        let Some(mut blobs) = Git::start(self.checkout(), &["cat-file", "--batch"]) else {
            return Vec::new();
        };
        let changes = changes(self.checkout(), "HEAD", path).take(MOST_VERSIONS);
        let mut pages: Vec<_> = changes
            .filter_map(|it| Some((it.time, blobs.page(&it.after.1, path, it.time)?)))
            .collect();
        pages.reverse();
        pages
    }

    /// The ids of all notes that the checked-out history has ever had a file for.
    pub(super) fn ids_ever_committed(&self) -> BTreeSet<String> {
        const SAVED: &str = "committed-notes";
        let Some(head) = self.checkout().head() else { return BTreeSet::new() };
        let (then, mut ids): (String, BTreeSet<String>) = self.tree.load(SAVED).unwrap_or_default();
        if then == head {
            return ids;
        }
        let range = if !then.is_empty()
            && self.ask_git(&["merge-base", "--is-ancestor", &then, &head]).is_some()
        {
            format!("{then}..{head}")
        } else {
            ids.clear();
            head.clone()
        };
        ids.extend(
            changes(self.checkout(), &range, NOTES_FOLDER)
                .filter_map(|it| id_in_name(file_name(&it.after.0))),
        );
        self.tree.save(SAVED, &(&head, &ids));
        ids
    }
}
