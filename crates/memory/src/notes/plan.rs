//! Storing a change to notes that other writers may be changing too.
//!
//! A change is worked out and embedded before the lock is taken. If its notes have changed by
//! then, it is worked out again under the lock: a writer that started over outside it would lose
//! to quicker ones for as long as they kept writing.

use std::time::Duration;

use moorline_index::Embed;
use moorline_store::{Deadline, Tx};

use super::indexing::{IndexChanges, PreparedChanges};
use crate::{Code, Error, Notes, Result, quote};

/// How long a change that cannot be worked out under the lock may keep losing to others.
const RACE_PATIENCE: Duration = Duration::from_secs(20);

/// A change to notes, as worked out from one snapshot.
pub(super) trait Plan {
    fn index_changes(&self) -> IndexChanges;

    /// Whether what it was worked out from still stands.
    fn is_current(&self, tx: &Tx<'_>) -> Result<bool>;

    fn store(&self, tx: &Tx<'_>) -> Result<()>;
}

impl Notes<'_> {
    /// Stores `plan`, or if that is outdated, the one that `plan_again` gives, which must be quick.
    pub(super) fn commit_plan<P: Plan>(
        &self,
        mut plan: P,
        embed: Embed,
        plan_again: impl FnOnce(&Tx<'_>) -> Result<P>,
    ) -> Result<(P, PreparedChanges)> {
        let mut changes = plan.index_changes().prepare(self, embed);
        self.write(|tx| {
            if !plan.is_current(tx)? {
                plan = plan_again(tx)?;
                changes = plan.index_changes().prepare(self, Embed::Later).with_vectors_of(changes);
            }
            plan.store(tx)?;
            changes.apply(self, tx)?;
            Ok((plan, changes))
        })
    }
}

/// For a change that needs the network or the working tree. `attempt` gives `None` if another
/// writer got in between.
pub(super) fn until_undisturbed<T>(
    id: &str,
    mut attempt: impl FnMut() -> Result<Option<T>>,
) -> Result<T> {
    let mut patience = None;
    loop {
        if let Some(done) = attempt()? {
            return Ok(done);
        }
        let patience = patience.get_or_insert_with(|| Deadline::after(RACE_PATIENCE));
        patience.check().map_err(|_| keeps_changing(id))?;
    }
}

pub(super) fn keeps_changing(id: &str) -> Error {
    Error::new(Code::Conflict, format!("others keep changing note {}", quote(id)))
        .with_hint("This change was not stored. Send it again when they are done.")
}
