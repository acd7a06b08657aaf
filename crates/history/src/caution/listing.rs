//! A file's last commits, for a caller that cannot wait for them.
//!
//! Git writes the list into a file and is left to finish it, so a later call finds it whole.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use moorline_tree::{ContentHash, Tree};

use crate::git::Repository;

const MOST_COMMITS: &str = "--max-count=50";
const PATIENCE: Duration = Duration::from_millis(15);
/// Where starting git is slow, so is all else: the wait is at least this many starts.
const PATIENCE_IN_STARTS: u32 = 5;
const POLL: Duration = Duration::from_micros(500);

/// Newest first, as far as they are known by now. `start` is how long git took to start.
pub(super) fn recent_commits(
    tree: &Tree,
    repository: &Repository,
    path: &str,
    start: Duration,
) -> Option<Vec<String>> {
    let root = repository.checkout.root().to_string_lossy();
    let name = ContentHash::of([&*root, path, &repository.shallow]).hex(12);
    let file = tree.data_file("file-commits").ok()?.join(name);
    let until = Instant::now() + PATIENCE.max(start * PATIENCE_IN_STARTS);
    let known = read(&file).filter(|(head, _)| is_untouched_since(head, repository, path, until));
    if known.is_none() {
        fs::create_dir_all(file.parent()?).ok()?;
        // An earlier git may still be writing to the old one.
        let _ = fs::remove_file(&file);
        let mut output = File::create_new(&file).ok()?;
        output.write_all(format!("{}\n", repository.head).as_bytes()).ok()?;
        let mut command = repository.command();
        command.args(["rev-list", "--no-merges", MOST_COMMITS, &repository.head, "--", path]);
        let git = command.env("GIT_FLUSH", "1").stdout(output).stderr(Stdio::null()).spawn();
        succeeds_by(&mut git.ok()?, until);
    }
    Some(known.or_else(|| read(&file))?.1)
}

/// The commit that a list was made at, and the list.
fn read(file: &Path) -> Option<(String, Vec<String>)> {
    let text = fs::read_to_string(file).ok()?;
    let is_id = |line: &&str| line.len() >= 40 && line.bytes().all(|it| it.is_ascii_hexdigit());
    let lines = text.split_inclusive('\n').filter_map(|it| it.strip_suffix('\n'));
    let mut ids = lines.take_while(is_id).map(str::to_owned);
    Some((ids.next()?, ids.collect()))
}

fn is_untouched_since(head: &str, repository: &Repository, path: &str, until: Instant) -> bool {
    if head == repository.head {
        return true;
    }
    let mut command = repository.command();
    command.args(["rev-list", "-1", &format!("{head}...{}", repository.head), "--", path]);
    let Ok(mut git) = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn() else {
        return false;
    };
    let is_answered = succeeds_by(&mut git, until);
    let _ = (git.kill(), git.wait());
    is_answered && git.stdout.is_some_and(|mut it| it.read(&mut [0]).is_ok_and(|count| count == 0))
}

fn succeeds_by(git: &mut Child, until: Instant) -> bool {
    loop {
        match git.try_wait() {
            Ok(None) if Instant::now() < until => std::thread::sleep(POLL),
            status => return matches!(status, Ok(Some(status)) if status.success()),
        }
    }
}
