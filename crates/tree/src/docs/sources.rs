//! What is indexed: all of a git work tree, the paths that were named, and the clients' memories.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use moorline_formats::markdown::is_markdown;
use moorline_sql::Deadline;
use parking_lot::Mutex;

use super::{ClientMemory, MARKDOWN_BYTES, Mode};
use crate::packing::{pack, unpack};
use crate::tree::Site;
use crate::{
    Error, Files, PathProblem, Result, Selection, Snapshot, WorkLock, canonical, relative_path,
};

pub(super) const MARKDOWN: Selection = Selection { wants: is_markdown, max_bytes: MARKDOWN_BYTES };

/// Named paths cannot be worked out again, so they are kept beside the index and not in it.
const NAMED_FILE: &str = "named-paths";

pub(super) struct Sources {
    site: Arc<Site>,
    pub(super) client_memory: ClientMemory,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    walkers: BTreeMap<String, Files>,
    parts: Vec<Snapshot>,
    merged: Snapshot,
}

impl Sources {
    pub(super) fn new(site: Arc<Site>) -> Self {
        let client_memory = ClientMemory::new(&site, &site.options.clients);
        Self { site, client_memory, state: Mutex::default() }
    }

    /// Every Markdown file that belongs in the index now.
    pub(super) fn snapshot(&self, deadline: &Deadline) -> Result<Snapshot> {
        let starts = self.starts();
        let mut state = self.state.lock();
        state.walkers.retain(|start, _| starts.contains(start));
        let mut parts = vec![self.client_memory.snapshot(deadline)?];
        for start in starts {
            let walker = state
                .walkers
                .entry(start)
                .or_insert_with_key(|start| self.site.files(start, MARKDOWN));
            parts.push(walker.snapshot(deadline)?);
        }
        if !parts.iter().map(Arc::as_ptr).eq(state.parts.iter().map(Arc::as_ptr)) {
            state.merged = Arc::new(parts.iter().flat_map(|part| (**part).clone()).collect());
            state.parts = parts;
        }
        Ok(Arc::clone(&state.merged))
    }

    /// Checks all of `paths` and then keeps them. Gives them as paths from the root.
    pub(super) fn remember(
        &self,
        paths: &[PathBuf],
        mode: Mode,
        deadline: &Deadline,
    ) -> Result<Vec<String>> {
        let mut starts =
            paths.iter().map(|path| self.start_of(path)).collect::<Result<Vec<_>>>()?;
        if paths.is_empty() {
            starts.push(String::new());
        }
        let data = &self.site.data;
        data.prepare()?;
        let _lock =
            WorkLock::acquire(&data.folder.join(NAMED_FILE).with_extension("lock"), deadline)?;
        let mut named =
            if mode == Mode::Full && !paths.is_empty() { BTreeSet::new() } else { self.named() };
        named.extend(starts.iter().cloned());
        if self.site.checkout.is_repository() || named.contains("") {
            named.retain(|start| {
                start.is_empty() || !self.site.files(start, MARKDOWN).is_within_tree_walk()
            });
        }
        data.replace_file(NAMED_FILE, &pack(&named)?)?;
        Ok(starts)
    }

    pub(super) fn roots(&self) -> Vec<String> {
        self.starts()
            .into_iter()
            .map(|start| if start.is_empty() { ".".to_owned() } else { start })
            .collect()
    }

    fn starts(&self) -> BTreeSet<String> {
        let mut starts = self.named();
        starts.extend(self.site.checkout.is_repository().then(String::new));
        starts
    }

    /// Read each time, because another process may have added to them. Damage forgets them.
    fn named(&self) -> BTreeSet<String> {
        let sealed = fs::read(self.site.data.folder.join(NAMED_FILE)).unwrap_or_default();
        unpack(&sealed).unwrap_or_default()
    }

    fn start_of(&self, path: &Path) -> Result<String> {
        let root = self.site.checkout.root();
        let refuse = |problem| Error::BadPath { path: path.to_owned(), problem };
        let with_slashes = path.to_string_lossy().replace('\\', "/");
        let real = canonical(&root.join(path)).or_else(|_| canonical(&root.join(with_slashes)));
        let real = real.map_err(|_| refuse(PathProblem::Missing))?;
        let start = relative_path(root, &real)
            .ok_or_else(|| refuse(PathProblem::Outside(root.to_owned())))?;
        if !real.is_dir() && !is_markdown(&start) {
            return Err(refuse(PathProblem::NotMarkdown));
        }
        if self.site.files(&start, MARKDOWN).is_barred() {
            return Err(refuse(PathProblem::Barred));
        }
        Ok(start)
    }
}
