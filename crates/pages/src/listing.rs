//! Which pages there are, and reading them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use moorline_memory::{Error, Result, quote};
use moorline_moored::error::failure;
use moorline_tree::{
    File, MARKDOWN_BYTES, Skip, canonical, is_client_memory, is_within, relative_path,
};
use rayon::prelude::*;

use crate::history::FileTimes;
use crate::page::{Page, is_left_alone, is_page};
use crate::path_index::folders_above;
use crate::{Pages, Report, Source, Unchecked};

/// Git is told to ignore these, and agents read them all the same.
const PRIVATE_PAGES: [&str; 5] =
    ["CLAUDE.local.md", "AGENTS.override.md", "CLAUDE.md", "AGENTS.md", "GEMINI.md"];

/// A page that has been read.
pub(crate) struct Listed {
    pub(crate) path: Arc<str>,
    pub(crate) source: Source,
    pub(crate) page: Arc<Page>,
    pub(crate) times: FileTimes,
}

pub(crate) type Files = BTreeMap<Arc<str>, (Source, Arc<File>)>;

impl Pages {
    /// The pages at or below some paths, or all of them.
    pub(crate) fn list(&self, paths: &[String]) -> Result<Files> {
        let root = self.tree.checkout().root();
        let memories = self.tree.docs().client_memory().snapshot(&self.deadline)?;
        let listed = self.view.files().map_err(failure)?.values().chain(memories.values());
        let named = PRIVATE_PAGES.into_iter().chain(paths.iter().map(String::as_str));
        let ignored = named.filter_map(|it| File::find(root, it, MARKDOWN_BYTES)).map(Arc::new);
        let is_wanted = |path: &str| paths.is_empty() || paths.iter().any(|it| is_within(path, it));
        // A submodule's pages have another history.
        let is_nested = |path: &str| {
            !is_client_memory(path)
                && folders_above(path)
                    .any(|it| !it.is_empty() && root.join(it).join(".git").exists())
        };
        let mut files = Files::new();
        for file in
            listed.cloned().chain(ignored).filter(|it| is_page(it.path()) && is_wanted(it.path()))
        {
            let source = Source::of(file.path());
            let file = self.behind_link(&file).map_or(file, Arc::new);
            if !is_nested(file.path()) {
                let known = files.entry(Arc::clone(file.path())).or_insert((source, file));
                known.0 = known.0.min(source);
            }
        }
        if let Some(path) = paths.iter().find(|it| root.join(it).is_file() && !is_page(it)) {
            let message = format!("{} is no Markdown, MDX or reStructuredText file", quote(path));
            return Err(
                Error::invalid(message).with_hint("Name pages, or the folders that hold them.")
            );
        }
        Ok(files)
    }

    /// `CLAUDE.md` is often a link to `AGENTS.md`, which is then checked once.
    fn behind_link(&self, file: &File) -> Option<File> {
        let root = self.tree.checkout().root();
        let link = Some(root.join(&**file.path())).filter(|it| it.is_symlink())?;
        File::find(root, &relative_path(root, &canonical(&link).ok()?)?, MARKDOWN_BYTES)
    }

    /// Counts and names in the report those that are not checked.
    pub(crate) fn read_all(&self, mut files: Files, report: &mut Report) -> Result<Vec<Listed>> {
        let all = files.len();
        files.retain(|path, _| !is_left_alone(path));
        report.left_alone = (all - files.len()) as u64;
        let read = files.par_iter().map(|(path, (source, file))| {
            self.deadline.check()?;
            Ok(self
                .read(*source, file)
                .map_err(|it| Unchecked { path: path.to_string(), reason: it.to_string() }))
        });
        let mut pages = Vec::new();
        for page in read.collect::<Result<Vec<_>>>()? {
            match page {
                Ok(it) if it.page.is_left_alone => report.left_alone += 1,
                Ok(it) => pages.push(it),
                Err(unchecked) => report.unchecked.push(unchecked),
            }
        }
        report.pages = pages.len() as u64;
        Ok(pages)
    }

    pub(crate) fn read(&self, source: Source, file: &File) -> Result<Listed, Skip> {
        let (path, size) = (file.path(), file.size());
        if size > MARKDOWN_BYTES {
            return Err(Skip::TooLarge { size, limit: MARKDOWN_BYTES });
        }
        let kept = self.cache.parsed.get(&self.tree, &path.to_string());
        // The time of a memory is its date, so one that was only touched is read again.
        let is_current = |version| {
            if source == Source::Memory {
                file.is_vouched_for(version)
            } else {
                file.holds(version)
            }
        };
        let (version, page) = if let Some(kept) = kept.as_ref().filter(|it| is_current(&it.0)) {
            kept.clone()
        } else {
            let (version, text) = self.tree.docs().client_memory().read(file);
            let page = Arc::new(Page::parse(path, &text?));
            self.cache.parsed.put(&self.tree, path.to_string(), (version, Arc::clone(&page)));
            (version, page)
        };
        let saved = version.modified() / 1_000_000;
        let made = self.tree.checkout().root().join(&**path).metadata().and_then(|it| it.created());
        let made =
            made.ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok()).filter(|it| !it.is_zero());
        let times =
            FileTimes { made: made.map_or(saved, |it| saved.min(it.as_secs() as i64)), saved };
        Ok(Listed { path: Arc::clone(path), source, page, times })
    }
}
