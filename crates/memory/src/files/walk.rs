//! Which files of a folder belong in a corpus.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use moorline_formats::document::Format;
use moorline_formats::gzip;
use moorline_store::Deadline;
use moorline_tree::{Checkout, File, Files, Selection};

use super::Ingest;
use crate::{Error, Result, quote};

/// The limit for PDF, DOCX and HTML, most of whose bytes are not text.
pub(super) const MOST_BYTES: u64 = 64 << 20;

/// The format of a file that may be packed.
pub(super) fn format_of(name: &str) -> Option<Format> {
    Format::of_name(gzip::unpacked_name(name))
}

/// The supported files at or below `path`, with their absolute paths.
pub(super) fn walk(
    path: &Path,
    data_dir: &Path,
    deadline: &Deadline,
) -> Result<Vec<(PathBuf, Arc<File>)>> {
    let checkout =
        Checkout::discover(if path.is_dir() { path } else { path.parent().unwrap_or(path) });
    let start = moorline_tree::relative_path(checkout.root(), path)
        .ok_or_else(|| Error::invalid(format!("`path` {} is not valid Unicode", path.display())))?;
    let selection = Selection { wants: |name| format_of(name).is_some(), max_bytes: MOST_BYTES };
    let walker =
        Files::new(&checkout, &start, selection, data_dir, &moorline_tree::Options::default());
    let snapshot = walker.snapshot(deadline)?;
    Ok(snapshot
        .values()
        .map(|file| (checkout.root().join(&**file.path()), Arc::clone(file)))
        .collect())
}

/// What the caller has narrowed an ingestion to.
pub(super) struct Filter {
    include: GlobSet,
    exclude: GlobSet,
    max_depth: Option<usize>,
}

impl Filter {
    pub(super) fn of(ingest: &Ingest<'_>) -> Result<Self> {
        Ok(Self {
            include: globs("include", ingest.include)?,
            exclude: globs("exclude", ingest.exclude)?,
            max_depth: ingest.max_depth,
        })
    }

    /// `root` is the folder that was walked, or `path` itself.
    pub(super) fn admits(&self, root: &Path, path: &Path) -> bool {
        let below = path.strip_prefix(root).unwrap_or(path);
        let depth = below.components().count().saturating_sub(1);
        let name = if path == root { path } else { below };
        self.max_depth.is_none_or(|most| depth <= most)
            && !self.exclude.is_match(name)
            && (self.include.is_empty() || self.include.is_match(name))
    }
}

/// As in an ignore file, a pattern matches at any depth, and a folder stands for all that is in it.
fn globs(argument: &str, patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let bare = pattern.trim_start_matches("./").trim_matches('/');
        for glob in [format!("**/{bare}"), format!("**/{bare}/**")] {
            let glob = GlobBuilder::new(&glob).literal_separator(true).build();
            set.add(glob.map_err(|error| {
                Error::invalid(format!(
                    "`{argument}` {} is no glob: {}",
                    quote(pattern),
                    error.kind()
                ))
            })?);
        }
    }
    set.build().map_err(|error| Error::invalid(format!("`{argument}`: {error}")))
}
