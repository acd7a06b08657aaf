//! Any other folder: the Markdown notes and the transcripts in it.

use std::path::{Path, PathBuf};

use moorline_formats::Encoding;
use moorline_formats::markdown::is_markdown;
use moorline_memory::Result;

use super::markdown::Notes;
use super::recognise::{Source, foreign};
use super::transcript::Transcripts;
use crate::import::Importer;
use crate::input::Input;

/// Reads a folder, or one Markdown file.
pub(super) fn read(root: &Path, into: &mut Importer<'_>) -> Result<()> {
    let mut files: Vec<(PathBuf, Source)> = Vec::new();
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp);
    for entry in walk.filter_entry(|entry| entry.file_name() != "node_modules").build() {
        match entry.map(ignore::DirEntry::into_path) {
            Ok(path) if path != root && path.is_symlink() && !path.is_file() => {
                into.report.skip("links that lead to no file");
            }
            Ok(path) if !path.is_file() => {}
            Ok(path) if path == root || is_markdown(&path.to_string_lossy()) => {
                files.push((path, Source::Markdown));
            }
            Ok(path) if is_transcript(&path, into.options.encoding) => {
                files.push((path, Source::Transcript));
            }
            Ok(_) => into.report.skip("files of other kinds"),
            Err(error) => into.report.reject(root.display(), error.to_string()),
        }
    }
    if files.is_empty() {
        return Err(foreign(root, "a folder with no notes, transcripts or store in it"));
    }
    let (mut notes, mut transcripts) = (Notes::default(), Transcripts::default());
    for (done, (file, source)) in (1..).zip(&files) {
        let name = relative_name(root, file);
        if *source == Source::Markdown {
            notes.read(file, &name, into)?;
        } else {
            transcripts.read(
                &Input::open(file)?.in_encoding(into.options.encoding),
                Some(&name),
                into,
            )?;
        }
        (into.progress)(done, files.len() as u64);
    }
    notes.link(into)
}

fn is_transcript(file: &Path, encoding: Encoding) -> bool {
    moorline_episodes::past::may_be_transcript(file)
        && Source::of(file, encoding).is_ok_and(|source| source == Source::Transcript)
}

/// A file's path from `root`, the same on every platform.
pub(super) fn relative_name(root: &Path, file: &Path) -> String {
    let base = if root == file { root.parent().unwrap_or(root) } else { root };
    let parts = file.strip_prefix(base).unwrap_or(file).iter().map(|it| it.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
