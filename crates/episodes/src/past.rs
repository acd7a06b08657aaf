//! Finding the transcripts of a project's past sessions, where the clients keep them.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use moorline_tree::Checkout;
use sha2::{Digest, Sha256};

use crate::places::Places;
use crate::transcript::{self, Client, Session, Steps};

/// A transcript says within this much where its session ran.
const HEAD_BYTES: u64 = 2 << 20;

/// The transcripts under a client's own folder whose sessions ran in a worktree of this clone.
pub fn sessions(client: Client, folder: &Path, checkout: &Checkout) -> Vec<PathBuf> {
    let places = Places::new(checkout, false);
    let is_own = |folder: &Path| {
        // A repository inside this one is another project.
        let is_nested = || {
            folder.is_dir() && {
                let it = Checkout::discover(folder);
                it.is_repository() && !it.is_same_clone(checkout)
            }
        };
        folder.is_absolute() && places.worktree_of(folder).is_some() && !is_nested()
    };
    let ran_here = |file: &PathBuf| folder_of(file).is_some_and(|it| is_own(Path::new(&it)));
    match client {
        Client::ClaudeCode => {
            transcripts_in(&folder.join("projects"), 4).into_iter().filter(ran_here).collect()
        }
        Client::Codex => {
            let all =
                ["sessions", "archived_sessions"].map(|it| transcripts_in(&folder.join(it), 4));
            all.into_iter().flatten().filter(ran_here).collect()
        }
        Client::Opencode => Vec::new(),
        Client::Gemini => {
            // Older versions name a project's folder by the hash of its path.
            let hashes = [checkout.root(), checkout.main_folder()]
                .map(|it| hex::encode(Sha256::digest(it.as_os_str().as_encoded_bytes())));
            let is_ours = |project: &PathBuf| {
                hashes.iter().any(|it| project.ends_with(it))
                    || recorded_root(project).is_some_and(|it| is_own(Path::new(&it)))
            };
            let projects = entries(&folder.join("tmp")).into_iter().filter(is_ours);
            projects.flat_map(|it| transcripts_in(&it.join("chats"), 2)).collect()
        }
    }
}

/// The folder that a transcript's session started in.
pub fn folder_of(file: &Path) -> Option<String> {
    let head = BufReader::new(transcript::open(file).ok()?.take(HEAD_BYTES));
    let mut steps = Steps::new(head, Session::default());
    while steps.session().first_folder.is_none() && steps.next_steps().ok()?.is_some() {}
    steps
        .session()
        .first_folder
        .clone()
        .or_else(|| file.ancestors().skip(2).take(2).find_map(recorded_root))
}

fn recorded_root(project: &Path) -> Option<String> {
    let mut root = String::new();
    transcript::open(&project.join(".project_root"))
        .ok()?
        .take(4096)
        .read_to_string(&mut root)
        .ok()?;
    Some(root.trim().to_owned())
}

/// The files that may be transcripts, up to `depth` levels below a folder, in order.
pub fn transcripts_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let below = |entry: PathBuf| match entry.is_dir() {
        true if depth > 1 => transcripts_in(&entry, depth - 1),
        false if may_be_transcript(&entry) => vec![entry],
        _ => Vec::new(),
    };
    entries(folder).into_iter().flat_map(below).collect()
}

/// Whether a file is named as one.
pub fn may_be_transcript(file: &Path) -> bool {
    match file.file_name().unwrap_or_default().to_string_lossy().to_lowercase().rsplit_once('.') {
        Some((_, "jsonl")) => true,
        Some((stem, "json")) => stem.starts_with("session-"),
        _ => false,
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<PathBuf> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    entries.sort();
    entries
}
