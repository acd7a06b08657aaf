//! What a member keeps of its team's other records: all tasks, links, erasures and revocations,
//! and the chat and entries that it wrote. The server stays their only reader, and gets them back
//! if it does not know how far the member has come.

use std::time::{Duration, Instant};

use moorline_store::Tx;
use moorline_store::journal::kept;

use super::copy::CopyState;
use super::refill::{MOST_BYTES, MOST_CHANGES};
use super::{JournalPage, JournalPosition, Offer, Team, TeamCopy};
use crate::Result;

/// How long a call spends on this before it leaves the rest to the next.
const TURN: Duration = Duration::from_secs(2);

impl TeamCopy<'_> {
    /// Sends back what the server may lack, and follows its journal up to the number `latest`.
    pub(super) fn follow_journal(&self, team: &Team, source: &str, latest: i64) -> Result<()> {
        let (key, started) = (Team::key(Some(team)), Instant::now());
        let (mut source, mut goal) = (source.to_owned(), latest);
        while started.elapsed() < TURN {
            let offer = self.memory.read(|tx| {
                let position = CopyState::load(tx, &self.project)?.journal;
                Ok(Offer { position, changes: kept::waiting(tx, &key, MOST_CHANGES, MOST_BYTES)? })
            })?;
            let JournalPosition { source: known, after, .. } = &offer.position;
            if offer.changes.is_empty() && *known == source && *after == goal {
                break;
            }
            let page = self.ask(|| self.server.exchange(&offer, &self.memory.deadline))?;
            let store = |tx: &Tx<'_>| self.keep_page(tx, team, &offer, &page);
            if page.changes.iter().any(|it| it.record.is_none()) {
                self.memory.erase(store)?;
            } else {
                self.memory.write(store)?;
            }
            (source, goal) = (page.position.source, page.position.latest);
        }
        Ok(())
    }

    /// A page that another process has overtaken is dropped.
    fn keep_page(&self, tx: &Tx<'_>, team: &Team, offer: &Offer, page: &JournalPage) -> Result<()> {
        let (now, key) = (CopyState::load(tx, &self.project)?, Team::key(Some(team)));
        let is_current = now.journal == offer.position && now.team.as_ref() == Some(team);
        if is_current && page.restart {
            kept::queue_all(tx, &key)?;
        } else if is_current {
            let sent: Vec<String> = offer.changes.iter().map(|it| it.id.clone()).collect();
            kept::mark_sent(tx, &key, &sent)?;
            page.changes.iter().try_for_each(|change| kept::put(tx, &key, change))?;
        }
        CopyState::change(tx, &self.project, |state| {
            page.notices.iter().for_each(|notice| state.tell(notice.clone()));
            if is_current {
                state.journal = page.position.clone();
            }
        })
    }
}
