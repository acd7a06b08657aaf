//! Mooring old and imported notes to the code as it was when they were written.

use std::time::UNIX_EPOCH;

use moorline_anchors::{Anchor, Moment, Past, TreeView};
use moorline_memory::notes::{Event, Note, Reanchoring, Scope};
use moorline_memory::{Code, Result};
use serde::Serialize;

use crate::error::failure;
use crate::{Judged, MooredNotes};

/// What came of it.
#[derive(Debug, Default)]
pub struct CatchUp {
    /// The notes that now have anchors, as they stand today.
    pub moored: Vec<Judged>,
    /// Those that still have none.
    pub left: Left,
}

/// How many notes got no anchor, by the cause.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Left {
    /// They name nothing that the project had.
    pub name_no_code: u64,
    /// What their code was like is unknown: the clone is shallow, or there is no history and the
    /// files have been edited since.
    pub older_than_history: u64,
}

impl MooredNotes {
    /// Moors the project's notes that are tied to no code, or only to the existence of paths. A note
    /// that went false since it was written then says so.
    pub fn catch_up(&self, is_dry_run: bool, progress: &dyn Fn(u64, u64)) -> Result<CatchUp> {
        let tree = self.require_tree()?;
        let mut dated = Vec::new();
        for note in self.memory.notes().pick_active(|it| {
            it.scope == Scope::Project && it.text.anchors.iter().all(|it| it.mentioned)
        })? {
            dated.extend(self.vouched_at(&note)?.map(|time| (time, note)));
        }
        let mut done = CatchUp::default();
        if dated.is_empty() {
            return Ok(done);
        }
        // In order of time, so that each checkout changes little.
        dated.sort_by_key(|it| it.0);
        let (mut past, total) = (Checkouts { past: tree.past(), last: None }, dated.len() as u64);
        for ((time, mut note), count) in dated.into_iter().zip(0..) {
            progress(count, total);
            let Some(anchors) = past.anchors(tree, &note, time).map_err(failure)? else {
                done.left.older_than_history += 1;
                continue;
            };
            if anchors.is_empty() {
                done.left.name_no_code += u64::from(note.text.anchors.is_empty());
                continue;
            } else if anchors == note.text.anchors
                || (!note.text.anchors.is_empty() && anchors.iter().all(is_bare_path))
            {
                continue;
            }
            if is_dry_run {
                note.text.anchors = anchors;
            } else {
                let for_words = |now: &Note| {
                    if now.text == note.text { &anchors } else { &now.text.anchors }.clone()
                };
                match self
                    .memory
                    .notes()
                    .reanchor(&note.id, Reanchoring::CatchUp, |it| Ok((for_words(it), ())))
                {
                    Ok((revised, ())) => note = revised.note,
                    // Someone has retired or erased it meanwhile.
                    Err(error) if matches!(error.code, Code::NotFound | Code::Conflict) => continue,
                    Err(error) => return Err(error),
                }
            }
            done.moored.push(self.judged(note));
        }
        done.moored.sort_by_key(|it| std::cmp::Reverse(it.severity()));
        Ok(done)
    }

    /// When someone last stood by a note's words, in seconds. `None` if it has the anchors that it
    /// should have, or they were taken away on purpose.
    fn vouched_at(&self, note: &Note) -> Result<Option<i64>> {
        let states = self.memory.notes().history(&note.id)?;
        let same_words = states.iter().rev().take_while(|it| it.text.content == note.text.content);
        let same_words: Vec<&Note> = same_words.collect();
        let is_deliberate =
            note.text.anchors.is_empty() && states.iter().any(|it| !it.text.anchors.is_empty());
        // A second import brings new words, and keeps the anchors that were found for the old.
        let moored =
            states.iter().rev().take_while(|it| it.text.anchors == note.text.anchors).last();
        let is_outdated = moored.is_some_and(|it| {
            it.change.event == Event::Moored && it.text.content != note.text.content
        });
        if is_deliberate || !(is_outdated || note.text.anchors.iter().all(is_bare_path)) {
            return Ok(None);
        }
        let confirmed = same_words.iter().find(|it| it.change.event == Event::Confirmed);
        let time = confirmed
            .map_or(same_words.last().map_or(note.updated_at, |it| it.updated_at), |it| {
                it.change.at
            });
        Ok(Some(time.timestamp().as_second()))
    }
}

fn is_bare_path(anchor: &Anchor) -> bool {
    anchor.mentioned && anchor.is_judged_on_existence() && anchor.latest().lacks.is_empty()
}

/// The past, with the commit that is checked out.
struct Checkouts {
    past: Past,
    last: Option<(String, TreeView)>,
}

impl Checkouts {
    /// `None` if the code of that time is unknown.
    fn anchors(
        &mut self,
        today: &TreeView,
        note: &Note,
        time: i64,
    ) -> moorline_anchors::Result<Option<Vec<Anchor>>> {
        let (current, next) = match self.past.moment(time) {
            Moment::Between(current, next) => (current, next),
            Moment::BeforeHistory => return Ok(None),
            Moment::NoHistory => {
                let anchors = today.moor_mentions(&note.text)?.anchors;
                return Ok(anchors
                    .iter()
                    .all(|it| is_untouched_since(today, it, time))
                    .then_some(anchors));
            }
        };
        let then = self.at(&current)?.moor_mentions(&note.text)?;
        if then.unlocated == 0 {
            return Ok(Some(then.anchors));
        }
        // A note is often about work that had yet to be committed.
        let later = match next {
            Some(next) => self.at(&next)?.moor_mentions(&note.text)?,
            None => today.moor_mentions(&note.text)?,
        };
        Ok(Some(if later.unlocated < then.unlocated { later.anchors } else { then.anchors }))
    }

    fn at(&mut self, commit: &str) -> moorline_anchors::Result<&TreeView> {
        let last = match self.last.take().filter(|it| it.0 == commit) {
            Some(last) => last,
            None => (commit.to_owned(), self.past.at(commit)?),
        };
        Ok(&self.last.insert(last).1)
    }
}

fn is_untouched_since(tree: &TreeView, anchor: &Anchor, time: i64) -> bool {
    let file = tree.checkout().root().join(&anchor.written.path);
    let modified = file.metadata().and_then(|it| it.modified()).ok();
    let modified = modified.and_then(|it| it.duration_since(UNIX_EPOCH).ok());
    anchor.is_judged_on_existence() || modified.is_some_and(|it| it.as_secs() as i64 <= time)
}
