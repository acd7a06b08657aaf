//! Keeping what was written later in its place when the clock goes back.
//!
//! A record dated ahead of the clock was still written before now. Either that date or the clock
//! is wrong, and nothing here can tell which, so no stored date is ever corrected.

use std::collections::HashMap;

use moorline_store::{Time, Tx, chat, notes};

use crate::chat::Turn;
use crate::notes::{Listing, Note, Reach, ReadScope};
use crate::{Memory, Result};

/// Puts a note that has just been updated before all within `reach` that are dated ahead of the clock.
pub(crate) fn list_first(tx: &Tx<'_>, reach: &Reach, note: &mut Note) -> Result<()> {
    let mut reach = reach.clone();
    if !reach.projects.contains(&note.project) {
        reach.projects.push(note.project.clone());
    }
    let first = notes::list(tx, &reach, &Listing::default(), 1)?.pop();
    let ahead = first.map(|it| it.position()).filter(|at| *at > Time::now());
    note.listed_at = ahead.map(Time::just_after).filter(|at| *at > note.updated_at);
    Ok(())
}

impl Memory {
    /// [`list_first`] among all that the caller sees.
    pub(crate) fn list_first(&self, note: &mut Note) -> Result<()> {
        let reach = self.reach(ReadScope::Hybrid)?;
        self.read(|tx| list_first(tx, &reach, note))
    }

    /// Moves turns that were dated by the clock to the end of their conversations, if the clock
    /// has gone back since those were last written to.
    pub fn continue_conversations<'t>(
        &self,
        undated: impl Iterator<Item = &'t mut Turn>,
    ) -> Result<()> {
        let projects = self.project_ids()?;
        let mut ends: HashMap<String, Option<(Time, i64)>> = HashMap::new();
        self.read(|tx| {
            for turn in undated {
                let conversation = &turn.conversation_id;
                let mut end = match ends.get(conversation) {
                    Some(end) => *end,
                    None => chat::end_of(tx, &projects, conversation)?,
                };
                if let Some((time, arrival)) = end.filter(|(_, arrival)| *arrival >= turn.arrival) {
                    turn.created_at = turn.created_at.max(time);
                    turn.arrival = arrival.saturating_add(1);
                    end = Some((turn.created_at, turn.arrival));
                }
                ends.insert(conversation.clone(), end);
            }
            Ok(())
        })
    }
}
