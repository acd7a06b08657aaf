//! Where a file or folder went. It is looked for in the step that took it away, when it was most like
//! itself and few others could be taken for it.

use moorline_anchors::State;
use moorline_statement::words::subwords;
use moorline_syntax::Language;
use moorline_tree::file_name;
use rustc_hash::FxHashMap;

use super::{Judge, Result};
use crate::history::{Change, Id, Step};

const MOST_MOVES: usize = 8;
const FILES_COMPARED: usize = 8;
/// Any number of files may hold this little by chance.
const SLIGHT_BYTES: usize = 24;

/// A new path, and whether it is certain.
type Successor = Option<(String, bool)>;

impl Judge<'_> {
    /// The step that removed a file or a folder's last file, unless it is still there.
    pub(super) fn end_of(&self, path: &str) -> Option<Step> {
        let end = |versions: &[crate::history::Version]| {
            versions.last().filter(|it| it.blob.is_none()).map(|it| it.step)
        };
        if path.ends_with('/') {
            self.history.within(path).try_fold(0, |latest, it| Some(end(it.1)?.max(latest)))
        } else {
            end(self.history.versions(path))
        }
    }

    /// What it is today, after any number of moves.
    pub(super) fn successor(&self, path: &str, mut end: Step) -> Result<Successor> {
        let (mut path, mut is_certain) = (path.to_owned(), true);
        for _ in 0..MOST_MOVES {
            let added: Vec<_> = self
                .history
                .changes(end)
                .filter(|it| it.before.is_none() && it.after.is_some())
                .collect();
            let next = if path.ends_with('/') {
                self.moved_folder(&path, end, &added)
            } else {
                self.moved_file(&path, end, added)?
            };
            let Some(next) = next else { break };
            (path, is_certain) = (next.0, is_certain && next.1);
            match self.end_of(&path) {
                Some(later) if later > end => end = later,
                Some(_) => break,
                None => return Ok(Some((path, is_certain))),
            }
        }
        Ok(None)
    }

    fn is_copy(&self, (path, old): (&str, Id), new: &Change<'_>) -> bool {
        let text = |path, blob| self.history.text(path, blob);
        new.after == Some(old)
            || (new.after == Some(Id::UNCOMMITTED)
                && Some(text(new.path, new.after))
                    .is_some_and(|it| !it.is_empty() && it == text(path, Some(old))))
    }

    fn moved_file(&self, path: &str, end: Step, mut added: Vec<Change<'_>>) -> Result<Successor> {
        let Some(old) = end.checked_sub(1).and_then(|it| self.history.blob_at(path, it)) else {
            return Ok(None);
        };
        let family = |path: &str| {
            let ending = || file_name(path).rsplit_once('.').map(|it| it.1.to_owned());
            Language::of_path(path).map(|it| it.family().to_owned()).or_else(ending)
        };
        let is_namesake = |it: &Change<'_>| file_name(it.path) == file_name(path);
        let words: Vec<&str> = subwords(path).collect();
        let shared = |it: &Change<'_>| subwords(it.path).filter(|it| words.contains(it)).count();
        added.sort_by_cached_key(|it| {
            std::cmp::Reverse((it.after == Some(old), is_namesake(it), shared(it)))
        });
        added.truncate(8 * FILES_COMPARED);
        let namesakes = added.iter().filter(|it| is_namesake(it)).count();
        let copies: Vec<_> = added.iter().filter(|it| self.is_copy((path, old), it)).collect();
        let is_slight = self.history.bytes(path, old).len() < SLIGHT_BYTES;
        match copies[..] {
            [only] if is_namesake(only) || !is_slight => {
                return Ok(Some((only.path.to_owned(), true)));
            }
            [only] => return Ok(Some((only.path.to_owned(), added.len() == 1))),
            [first, second, ..] => {
                return Ok(Some((
                    first.path.to_owned(),
                    is_namesake(first) && !is_namesake(second),
                )));
            }
            [] => {}
        }
        added.retain(|it| family(it.path) == family(path));
        added.truncate(FILES_COMPARED);
        if added.is_empty() {
            return Ok(None);
        }
        let Ok(anchor) = self.excerpt([(path, old)])?.tree_view.moor(path) else { return Ok(None) };
        let after = self.excerpt(added.iter().filter_map(|it| Some((it.path, it.after?))))?;
        let verdict = after.tree_view.judge(&anchor)?;
        Ok(verdict.place.map(|it| {
            let keeps_name = namesakes == 1 && file_name(&it.path) == file_name(path);
            (it.path, keeps_name || (verdict.state == State::Moved && namesakes == 0))
        }))
    }

    /// The folder that most of its files arrived in, under their own names.
    fn moved_folder(&self, folder: &str, end: Step, added: &[Change<'_>]) -> Successor {
        let before = end.checked_sub(1)?;
        let files = self.history.within(folder).map(|it| it.0);
        let files: Vec<_> =
            files.filter_map(|it| Some((it, self.history.blob_at(it, before)?))).collect();
        let mut by_name: FxHashMap<&str, Vec<&Change<'_>>> = FxHashMap::default();
        for change in added {
            by_name.entry(file_name(change.path)).or_default().push(change);
        }
        let mut votes: FxHashMap<&str, (usize, bool)> = FxHashMap::default();
        for &(path, blob) in &files {
            for new in by_name.get(file_name(path)).into_iter().flatten() {
                if let Some(home) =
                    new.path.strip_suffix(&path[folder.len()..]).filter(|it| it.ends_with('/'))
                {
                    let vote = votes.entry(home).or_default();
                    *vote = (vote.0 + 1, vote.1 || vote.0 >= 2 || self.is_copy((path, blob), new));
                }
            }
        }
        let mut votes: Vec<_> =
            votes.into_iter().filter(|it| it.1.1).map(|it| (it.1.0, it.0)).collect();
        votes.sort_unstable();
        let (count, home) = votes.pop().filter(|it| 2 * it.0 > files.len())?;
        let is_alone = votes.last().is_none_or(|it| 2 * it.0 < count);
        Some((home.to_owned(), is_alone && 10 * count >= 9 * files.len()))
    }
}
