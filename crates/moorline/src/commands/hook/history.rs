//! The one line of history about some code, and what is known about a command that failed.

use moorline_episodes::{FailedCommand, Reminder};
use moorline_history::Touch;
use moorline_memory::episodes::Episode;
use moorline_moored::advice::Advice;

use super::scene::Scene;
use super::session_record::SessionRecord;
use crate::failure::Result;

/// In a session's record once its context has been compacted.
pub(super) const COMPACTED: &str = "compacted";
/// How the key of a line of history starts, and that of a commit that fixed something.
pub(super) const HISTORY: &str = "history";
const FIXING_COMMIT: &str = "history, a fix";
/// The characters that a context gets of the lines whose keys start so. Fixes are everywhere, so
/// they must leave room for the rarer reverts and corrections.
pub(super) const BUDGETS: [(&str, u64); 2] = [(HISTORY, 1200), (FIXING_COMMIT, 350)];

/// At most one line about some lines of a file: a user's correction, a revert or a fix.
pub(super) fn on_code(scene: &Scene<'_>, path: &str, touch: Touch) -> Result<Option<Advice>> {
    let (Some(workspace), Some(checkout)) = (scene.call.workspace(), scene.call.checkout()) else {
        return Ok(None);
    };
    let (Touch::Read(lines) | Touch::Edit(lines)) = touch;
    if let Some(memory) = scene.memory()? {
        let correction =
            moorline_episodes::correction_on(&memory, checkout, (path, lines), |it| {
                is_known(scene, it)
            })?;
        if let Some(advice) = correction.and_then(|it| news(scene, HISTORY, it)) {
            return Ok(Some(advice));
        }
    }
    Ok(workspace.history.caution(path, touch, &scene.call.deadline).and_then(|it| {
        let kind = if it.is_revert { HISTORY } else { FIXING_COMMIT };
        news(scene, kind, Reminder { key: it.key, text: it.text })
    }))
}

/// The note about a command or its error, and what made it pass the last time.
pub(super) fn on_failure(scene: &Scene<'_>, failed: &FailedCommand) -> Result<Vec<Advice>> {
    let mut advice = Vec::new();
    if let Some(notes) = scene.notes()? {
        advice.extend(notes.advise_on_failure(&failed.keywords(), |text| failed.fit(text))?);
    }
    if let Some(memory) = scene.memory()? {
        let fix = moorline_episodes::earlier_fix(&memory, failed, |it| is_known(scene, it))?;
        advice.extend(fix.and_then(|it| news(scene, HISTORY, it)));
    }
    Ok(advice)
}

/// Whether the agent still has an episode in its context.
fn is_known(scene: &Scene<'_>, episode: &Episode) -> bool {
    let event = scene.event;
    event.session.as_ref() == Some(&episode.session)
        && event.agent.is_none()
        && !SessionRecord::of_session(scene.home(), event).has(COMPACTED)
}

/// A line, unless it has been said or its budget is spent.
fn news(scene: &Scene<'_>, kind: &str, Reminder { key, text }: Reminder) -> Option<Advice> {
    let (key, told) = (format!("{kind}: {key}"), scene.told());
    let is_spent = |(name, most): &(&str, u64)| key.starts_with(name) && told.number(name) >= *most;
    (!told.has(&key) && !BUDGETS.iter().any(is_spent)).then_some(Advice {
        key,
        text,
        is_urgent: false,
    })
}
