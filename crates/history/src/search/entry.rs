//! A commit as a search finds it.

use moorline_sql::Deadline;
use moorline_syntax::{Language, is_test_path};
use serde::{Deserialize, Serialize};

use crate::code::{Region, Shingles};
use crate::git::{Blobs, Log, Repository, Row};
use crate::trace::on_disk;
use crate::{Commit, History, Result, StillThere, noise};

const ID_PREFIX: &str = "commit-";
const FILES_JUDGED: usize = 3;
/// How many of a commit's files are kept.
const MOST_PATHS: usize = 40;

/// A commit with its files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The commit.
    pub commit: Commit,
    /// The first of the files that it changed.
    pub paths: Vec<String>,
    /// How many there are.
    pub files: u32,
}

/// Whether `id` has the form of [`Entry::item_id`], and so is no note's.
pub fn is_commit_id(id: &str) -> bool {
    id.starts_with(ID_PREFIX)
}

impl Entry {
    /// Judged by its first few files that are still there, source before tests and prose.
    pub(super) fn still_there(
        &self,
        repository: &Repository,
        blobs: &mut Blobs,
    ) -> Option<StillThere> {
        let sort = |path: &str| (Language::of_path(path).is_none(), is_test_path(path));
        let first_sort = self.paths.iter().map(|it| sort(it)).min()?;
        let judge = |path: &String| {
            let today =
                Some(on_disk(&repository.checkout, path)).filter(|it| !it.text().is_empty())?;
            let mut at =
                |commit: &str| Some(Region::whole(&blobs.read(&format!("{commit}:{path}"), path)?));
            let (after, before) =
                (at(&self.commit.id)?, self.commit.parents.first().and_then(|it| at(it)));
            let today = Region::whole(&today);
            Some(
                Shingles::of(Some(&today))
                    .keeps(&Shingles::of(before.as_ref()), &Shingles::of(Some(&after))),
            )
        };
        let paths = self.paths.iter().filter(|it| sort(it) == first_sort);
        let verdicts = paths.filter_map(judge).take(FILES_JUDGED);
        verdicts.reduce(StillThere::and)
    }

    /// Its name among the hits of a search.
    pub fn item_id(&self) -> String {
        format!("{ID_PREFIX}{}", self.commit.short_id())
    }
}

impl History {
    /// The commit that has this [`Entry::item_id`], read from git.
    pub fn entry(&self, item_id: &str, deadline: &Deadline) -> Result<Option<Entry>> {
        let is_id = |id: &&str| id.len() >= 7 && id.bytes().all(|it| it.is_ascii_hexdigit());
        let id = item_id.strip_prefix(ID_PREFIX).filter(is_id);
        let Some((id, repository)) = id.zip(self.repository()?) else { return Ok(None) };
        let commit =
            repository.ask(&["rev-parse", "--quiet", "--verify", &format!("{id}^{{commit}}")])?;
        let commits: Vec<String> = commit.lines().map(str::to_owned).collect();
        Ok(read_commits(&repository, &commits, deadline)?.pop().map(|(entry, _)| entry))
    }
}

/// Each commit with its files, and whether it may give a reason.
pub(super) fn read_commits(
    repository: &Repository,
    ids: &[String],
    deadline: &Deadline,
) -> Result<Vec<(Entry, bool)>> {
    /// Counts of a commit's vendored files, and of those that it added.
    struct Tally {
        entry: Entry,
        vendored: u32,
        added: u32,
    }
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let (mut log, mut all) = (Log::of_commits(repository, ids)?, Vec::<Tally>::new());
    while let Some(row) = log.next(deadline)? {
        match (row, all.last_mut()) {
            (Row::Commit(commit), _) => {
                let entry = Entry { commit: *commit, paths: Vec::new(), files: 0 };
                all.push(Tally { entry, vendored: 0, added: 0 });
            }
            (Row::File(file), Some(Tally { entry, vendored, added }))
                if !repository.is_cut_at(&entry.commit.id) =>
            {
                *vendored += u32::from(noise::is_vendored(&file.path));
                *added += u32::from(file.before.is_none());
                entry.files += 1;
                entry.paths.extend((entry.paths.len() < MOST_PATHS).then_some(file.path));
            }
            (Row::File(_), _) => {}
        }
    }
    let judge = |Tally { entry, vendored, added }| {
        let most = |count: u32| count > 0 && 2 * count >= entry.files;
        let is_drop = noise::is_drop(&entry.commit.message, most(vendored), most(added), || {
            vendored as usize
        });
        let gives_reason = !is_drop && !entry.commit.is_by_bot;
        (entry, gives_reason)
    };
    Ok(all.into_iter().map(judge).collect())
}
