//! What Claude Code and Codex remember of a project, read where they keep it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use moorline_sql::Deadline;
use parking_lot::Mutex;

use super::sources::MARKDOWN;
use crate::tree::Site;
use crate::{Checkout, File, Files, Options, Result, Skip, Snapshot, Version};

/// The folders of the clients' own settings, such as `~/.claude`.
#[derive(Debug, Clone, Default)]
pub struct ClientFolders {
    /// Claude Code's, with a folder of memories for each project.
    pub claude: Option<PathBuf>,
    /// Codex's, whose memories of all projects share their files.
    pub codex: Option<PathBuf>,
}

/// The clients' memory files for one project, by their absolute paths.
pub struct ClientMemory {
    walkers: Vec<Files>,
    shared_folder: Option<PathBuf>,
    project_folders: Vec<String>,
    /// What the walkers last gave, and what was made of it.
    last: Mutex<(Vec<Snapshot>, Snapshot)>,
}

impl ClientMemory {
    pub(super) fn new(site: &Site, clients: &ClientFolders) -> Self {
        let folders = [site.checkout.main_folder(), site.checkout.root()];
        let mut project_folders = Vec::from(folders.map(|it| it.to_string_lossy().into_owned()));
        project_folders.dedup();
        let own = clients.claude.iter().flat_map(|claude| {
            let name = |it: &str| it.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
            project_folders.iter().map(move |it| claude.join("projects").join(name(it)))
        });
        let shared_folder = clients.codex.as_ref().map(|it| it.join("memories"));
        let walker = |folder: PathBuf| {
            let folder = Checkout::at(crate::canonical(&folder).unwrap_or(folder));
            Files::new(&folder, "", MARKDOWN, &site.data.home, &Options::default())
        };
        let walkers = own.map(|it| it.join("memory")).chain(shared_folder.clone()).map(walker);
        Self {
            walkers: walkers.collect(),
            shared_folder: shared_folder.map(|it| crate::canonical(&it).unwrap_or(it)),
            project_folders,
            last: Mutex::default(),
        }
    }

    /// The files that say something of this project.
    pub fn snapshot(&self, deadline: &Deadline) -> Result<Snapshot> {
        let parts = self.walkers.iter().map(|it| it.snapshot(deadline));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let mut last = self.last.lock();
        if !parts.iter().map(Arc::as_ptr).eq(last.0.iter().map(Arc::as_ptr)) {
            let files = parts.iter().flat_map(|it| it.values()).map(|it| it.by_absolute_path());
            let is_ours = |file: &File| {
                !self.is_shared(file) || self.read(file).1.is_ok_and(|it| !it.trim().is_empty())
            };
            let files = files.filter(is_ours).map(|it| (Arc::clone(it.path()), Arc::new(it)));
            let files: BTreeMap<_, _> = files.collect();
            *last = (parts, Arc::new(files));
        }
        Ok(Arc::clone(&last.1))
    }

    /// The text of any file, with empty lines for what Codex remembers of other projects.
    pub fn read(&self, file: &File) -> (Version, Result<String, Skip>) {
        let (version, text) = file.read();
        (version, text.map(|text| if self.is_shared(file) { self.own_part(&text) } else { text }))
    }

    fn is_shared(&self, file: &File) -> bool {
        self.shared_folder.as_ref().is_some_and(|it| Path::new(&**file.path()).starts_with(it))
    }

    /// The first `cwd` under a heading, or above all headings, says whose lines follow.
    fn own_part(&self, text: &str) -> String {
        let mut parts = vec![Vec::new()];
        for line in text.lines() {
            if line.starts_with("# ") || line.starts_with("## Thread") {
                parts.push(Vec::new());
            }
            parts.last_mut().into_iter().for_each(|part| part.push(line));
        }
        let owner = |part: &[&str]| {
            let line = part.iter().find(|it| it.contains("cwd=") || it.contains("cwd:"))?;
            Some(self.project_folders.iter().any(|folder| names_folder(line, folder)))
        };
        let of_file = owner(&parts[0]);
        let lines = parts.iter().flat_map(|part| {
            let is_ours = owner(part).or(of_file).unwrap_or(false);
            part.iter().flat_map(move |line| [if is_ours { *line } else { "" }, "\n"])
        });
        lines.collect()
    }
}

/// Whether a line gives `folder`, or one inside it, and not only a path that is spelt like it.
fn names_folder(line: &str, folder: &str) -> bool {
    line.match_indices(folder).any(|(at, _)| {
        let after = line[at + folder.len()..].trim_end();
        line[..at].ends_with([' ', '=', ':', '`', '"', '\'', '\\'])
            && (after.is_empty()
                || after.starts_with(['/', '\\', ';', ',', ')', '`', '"', '\''])
                || after.starts_with(" and "))
    })
}

/// Whether a page's path is that of a client's memory, and not of a file in the tree.
pub fn is_client_memory(path: &str) -> bool {
    Path::new(path).is_absolute()
}
