//! Comparing a corpus with the disk.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use moorline_store::files;
use moorline_tree::File;
use serde::Serialize;

use super::IngestedFile;
use super::walk::{MOST_BYTES, walk};
use crate::{Files, Result};

/// How a file on disk compares with what was ingested.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OnDisk {
    /// The same bytes.
    Fresh,
    /// Other bytes.
    Changed,
    /// Gone.
    Missing,
}

/// Looks at the disk.
pub fn on_disk(file: &IngestedFile) -> OnDisk {
    let path = Path::new(&file.path);
    let found = path
        .parent()
        .zip(path.file_name())
        .and_then(|(folder, name)| File::find(folder, name.to_str()?, MOST_BYTES));
    match found {
        Some(found) if found.holds(&file.version) => OnDisk::Fresh,
        Some(_) => OnDisk::Changed,
        None => OnDisk::Missing,
    }
}

/// What in a corpus is out of date, as sorted paths.
#[derive(Debug, Default)]
pub struct Review {
    /// How many files were compared.
    pub checked: usize,
    /// Files with other bytes.
    pub changed: BTreeSet<String>,
    /// Files that are gone.
    pub missing: BTreeSet<String>,
    /// Files in an ingested folder that are not in the corpus.
    pub new: BTreeSet<String>,
}

impl Files<'_> {
    /// Compares the files of some corpora that lie under `within` with the disk. Changes nothing.
    pub fn review(&self, corpora: &[String], within: &Path, data_dir: &Path) -> Result<Review> {
        let mut review = Review::default();
        for corpus in corpora {
            let mut held: Vec<IngestedFile> = self.read(|tx| Ok(files::in_corpus(tx, corpus)?))?;
            held.retain(|file| Path::new(&file.path).starts_with(within));
            review.checked += held.len();
            for file in &held {
                self.deadline.check()?;
                match on_disk(file) {
                    OnDisk::Fresh => false,
                    OnDisk::Changed => review.changed.insert(file.path.clone()),
                    OnDisk::Missing => review.missing.insert(file.path.clone()),
                };
            }
            let known: HashSet<&Path> = held.iter().map(|file| Path::new(&file.path)).collect();
            let roots: BTreeSet<&Path> = held.iter().map(|file| Path::new(&file.root)).collect();
            for root in roots.into_iter().filter(|root| root.is_dir()) {
                let paths = walk(root, data_dir, &self.deadline)?.into_iter().map(|(path, _)| path);
                let new = paths
                    .filter(|path| path.starts_with(within) && !known.contains(path.as_path()));
                review.new.extend(new.map(|path| path.to_string_lossy().into_owned()));
            }
        }
        Ok(review)
    }
}
