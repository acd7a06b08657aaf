//! Keeping a team's copy up to date without keeping anyone waiting.

use std::time::{Duration, Instant};

use moorline_memory::notes::team::TeamCopy;
use moorline_memory::{Error, Memory, Result};

use crate::Context;

/// How long a call spends on the outbox before it does its own work.
const OUTBOX_TURN: Duration = Duration::from_secs(2);
const HOOK_TURN: Duration = Duration::from_secs(2);

impl Context {
    /// Pulls for a hook, which must not keep its client waiting and makes do with the copy.
    /// Gives what its user should know.
    pub fn pull_briefly(&self) -> Result<Vec<String>> {
        let memory = self.memory()?;
        let hurried = Memory { deadline: self.deadline.within(HOOK_TURN), ..memory.clone() };
        let (Some(copy), Some(hurried)) = (memory.team_copy()?, hurried.team_copy()?) else {
            return Ok(Vec::new());
        };
        let mut lines = Vec::from_iter(hurried.pull().err().map(|error| error.message));
        lines.extend(copy.take_notices()?);
        Ok(lines)
    }

    /// Sends what waits for the team's server, and says whether nothing is left to do. While the
    /// server is silent this keeps trying it, so that no call need wait to find out.
    pub(crate) fn empty_outbox(&self) -> bool {
        let attempt = || {
            let memory = self.login()?.map(|_| self.memory()).transpose()?;
            let Some(copy) = memory.as_ref().map(Memory::team_copy).transpose()?.flatten() else {
                return Ok(true);
            };
            if copy.is_outbox_empty()? && !copy.is_server_silent()? {
                return Ok(true);
            }
            sync_for_a_turn(&copy.clone().patient())?.map_or_else(|| copy.is_outbox_empty(), Err)
        };
        attempt().inspect_err(|error| tracing::debug!(%error, "the outbox waits")).unwrap_or(false)
    }
}

/// Pulls, and sends the outbox for a short while. Gives why a note could not be sent.
pub fn sync_for_a_turn(copy: &TeamCopy<'_>) -> Result<Option<Error>> {
    let mut started = None;
    copy.sync(|| started.get_or_insert_with(Instant::now).elapsed() < OUTBOX_TURN)
}
