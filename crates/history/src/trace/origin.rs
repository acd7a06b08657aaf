//! The other file that some code came from.

use std::cmp::Reverse;
use std::rc::Rc;

use moorline_sql::Deadline;
use moorline_syntax::Language;
use moorline_tree::file_name;
use rustc_hash::FxHashSet;

use super::on_disk;
use crate::Result;
use crate::code::{Counterpart, Difference, Region, Shape, Version};
use crate::git::{Blobs, FileChange, Repository};

/// Of a sweeping commit, this many files are read, the likeliest first, and this many parsed.
const MOST_READ: usize = 300;
const MOST_PARSED: usize = 12;
/// The share of its lines that a renamed file keeps, as for git.
const SAME_FILE: f32 = 0.5;
/// One that also keeps its name needs less.
const SAME_FILE_WITH_ITS_NAME: f32 = 0.25;
/// Shorter lines, such as a closing bracket, stand in every file.
const TELLING_LINE_BYTES: usize = 8;

/// Code as it was before it came to its file.
pub(super) struct Origin {
    pub(super) region: Region,
    pub(super) difference: Difference,
    /// Whether its whole file moved.
    pub(super) is_renamed_file: bool,
}

pub(super) struct Search<'a> {
    pub(super) repository: &'a Repository,
    pub(super) blobs: &'a mut Blobs,
    pub(super) deadline: &'a Deadline,
    pub(super) region: &'a Region,
}

impl Search<'_> {
    /// Looks among the files that changed while the code appeared.
    pub(super) fn among(
        &mut self,
        mut files: Vec<FileChange>,
        is_new_file: bool,
    ) -> Result<Option<Origin>> {
        let own = &self.region.version;
        let family = |path: &str| Language::of_path(path).map(Language::family);
        let is_copy = |it: &FileChange| it.before.as_ref() == Some(&own.id);
        files.retain(|it| {
            let may_be_renamed = is_new_file && it.is_deleted;
            let may_have_held =
                self.region.shape != Shape::File && family(&it.path) == family(&own.path);
            it.before.is_some() && it.path != own.path && (may_be_renamed || may_have_held)
        });
        files.sort_by_key(|it| {
            let shared = it.path.bytes().zip(own.path.bytes()).take_while(|(a, b)| a == b).count();
            Reverse((is_copy(it), stem(&it.path) == stem(&own.path), it.is_deleted, shared))
        });
        let (of_file, of_region) = (telling_lines(own.text()), telling_lines(self.region.text()));
        let (mut renamed, mut holders) = (Vec::new(), Vec::new());
        for file in files.iter().take(MOST_READ) {
            self.deadline.check()?;
            let before = file.before.as_ref().and_then(|id| self.blobs.read(id, &file.path));
            let Some(before) = before else { continue };
            let lines = telling_lines(before.text());
            let keeps_name = stem(&file.path) == stem(&own.path);
            let kept = lines.intersection(&of_file).count() as f32
                / lines.len().max(of_file.len()).max(1) as f32;
            let is_same = if own.is_empty() {
                keeps_name && before.is_empty()
            } else {
                is_copy(file) || (!own.text().is_empty() && before.text() == own.text())
            };
            let least = if keeps_name { SAME_FILE_WITH_ITS_NAME } else { SAME_FILE };
            if is_new_file && file.is_deleted && (is_same || kept >= least) {
                renamed.push((kept + f32::from(u8::from(keeps_name)), Rc::clone(&before)));
                if is_same || (keeps_name && kept >= SAME_FILE) {
                    break;
                }
            }
            let held =
                lines.intersection(&of_region).count() as f32 / of_region.len().max(1) as f32;
            let has_name = self.region.name().is_some_and(|name| before.text().contains(name));
            if self.region.shape != Shape::File && (has_name || held >= SAME_FILE) {
                holders.push((held, file, Rc::clone(&before)));
            }
        }
        let likest = renamed.into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((region, difference)) = likest.and_then(|it| self.region.find_in(&it.1)) {
            return Ok(Some(Origin { region, difference, is_renamed_file: true }));
        }
        holders.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut holders = holders.into_iter().take(MOST_PARSED);
        let found = holders.find_map(|(_, file, before)| self.moved_from(file, &before));
        Ok(found.map(|(region, difference)| Origin { region, difference, is_renamed_file: false }))
    }

    fn moved_from(&mut self, file: &FileChange, before: &Rc<Version>) -> Option<Counterpart> {
        let after = match &file.after {
            _ if file.is_deleted => None,
            Some(id) => Some(self.blobs.read(id, &file.path)?),
            None => Some(on_disk(&self.repository.checkout, &file.path)),
        };
        match self.region.shape {
            Shape::Symbol(_) => self.region.find_moved_symbol(before, after.as_ref()),
            _ => self.region.find_moved_lines(before, after.as_ref()),
        }
    }
}

fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').filter(|it| !it.0.is_empty()).map_or(name, |it| it.0)
}

fn telling_lines(text: &str) -> FxHashSet<&str> {
    text.lines().map(str::trim).filter(|it| it.len() >= TELLING_LINE_BYTES).collect()
}
