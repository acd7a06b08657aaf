//! Vectors for commits. Nothing embeds them in the background: a search of history pays for the
//! newest, and the rest wait until somebody asks for them.

use std::time::Duration;

use moorline_index::Drained;
use moorline_sql::{Deadline, Error as DbError};
use moorline_tree::Progress;

use super::RECENT;
use crate::{History, Result};

/// How long one search embeds.
const TIME_TO_EMBED: Duration = Duration::from_secs(5);

impl History {
    /// Indexes and embeds every commit, however long that takes, and counts them. Says why if it
    /// could not embed.
    pub fn index_all(
        &self,
        deadline: &Deadline,
        progress: Progress<'_>,
    ) -> Result<(u64, Option<String>)> {
        let Some(repository) = self.repository()? else { return Ok((0, None)) };
        self.update(&repository, Duration::MAX, deadline, progress)?;
        let stalled = match self.index.drain(deadline, progress)? {
            Drained::Empty => None,
            Drained::Stalled(reason) => {
                Some(format!("commits are found by keyword only: {reason}"))
            }
        };
        let sql = "SELECT count(*) FROM commits WHERE org = :org AND entry IS NOT NULL";
        Ok((self.index.with(|open| open.read(deadline, |tx| Ok(tx.count(sql, &[])?)))?, stalled))
    }

    pub(super) fn embed_recent(&self, deadline: &Deadline, progress: Progress<'_>) -> Result<()> {
        let time = deadline.remaining().map_or(TIME_TO_EMBED, |left| TIME_TO_EMBED.min(left / 2));
        let turn = Deadline::after(time);
        // The queue serves its shortest collection first, and that may be the older commits'.
        let stop_when_done = |done, total| {
            progress(done, total);
            let waiting = self
                .index
                .with(|open| open.read(deadline, |tx| Ok(open.search.pending_in(tx, RECENT)?)));
            if !waiting.is_ok_and(|it| it > 0) {
                turn.cancel();
            }
        };
        match self.index.drain(&turn, &stop_when_done) {
            Ok(_) | Err(moorline_tree::Error::Db(DbError::TimedOut | DbError::Cancelled)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}
