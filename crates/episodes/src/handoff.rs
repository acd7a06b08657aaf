//! A handoff rebuilt from the last episode, where none was written.

use std::path::Path;
use std::time::Duration;

use moorline_memory::episodes::Episode;
use moorline_memory::notes::{Kind, ReadScope};
use moorline_memory::{Memory, Result};
use moorline_store::Time;
use moorline_tree::Checkout;

use crate::capture::Folding;
use crate::text::{day, listed, one_line, quoted};
use crate::transcript;

/// The last episode is looked for in this much of a transcript.
const TAIL_BYTES: u64 = 16 << 20;
const EPISODES_CONSIDERED: usize = 64;
/// A session that was last heard of before that is history, and no work to resume.
const RESUMABLE_FOR: Duration = Duration::from_hours(14 * 24);

/// The lines for a session whose context has just been compacted. They come from its transcript if
/// that can be read, and so need no capture.
pub fn after_compaction(
    (transcript, session): (Option<&Path>, &str),
    checkout: &Checkout,
    memory: Option<&Memory>,
    redact: bool,
) -> Result<Vec<String>> {
    let mut last = transcript.and_then(|it| last_episode(it, checkout, redact));
    if let Some(memory) = memory {
        if last.as_ref().is_none_or(|it| it.asked.is_empty()) {
            let stored = memory.episodes().of_session(session)?;
            last = stored.into_iter().rfind(|it| !it.is_delegated).or(last);
        }
        if last.as_ref().map_or(Ok(false), |it| has_handoff(memory, it))? {
            return Ok(Vec::new());
        }
    }
    let heading = "Your work before the compaction, from this session's transcript:";
    Ok(last.map(|it| lines(heading, &it)).unwrap_or_default())
}

fn last_episode(transcript: &Path, checkout: &Checkout, redact: bool) -> Option<Episode> {
    let mut steps = transcript::tail(transcript, TAIL_BYTES).ok()?;
    // Only the last piece of work is worth parsing files for, so a first pass finds its steps.
    let (mut outline, mut last) = (Folding::new(checkout, "", false, false), Vec::new());
    while let Some(next) = steps.next_steps().ok()? {
        for step in next {
            if outline.draft.take(&step, steps.session(), &mut outline.setting).is_some() {
                last.clear();
            }
            last.push(step);
        }
    }
    let mut folding = Folding::new(checkout, "", redact, true);
    folding.take(last, steps.session());
    folding.finish(&mut steps).pop()
}

/// The lines for a new session, if the last work in its worktree was in one that did not end.
pub fn after_crash(memory: &Memory, checkout: &Checkout, session: &str) -> Result<Vec<String>> {
    let (episodes, here) = (memory.episodes(), checkout.root().to_string_lossy());
    let is_here = |it: &Episode| !it.is_delegated && it.worktree.as_deref() == Some(&here);
    let last = episodes.latest(EPISODES_CONSIDERED)?.into_iter().find(is_here);
    let Some(episode) = last.filter(|it| it.session != session) else { return Ok(Vec::new()) };
    let mut bookmarks = episodes.bookmarks(EPISODES_CONSIDERED)?;
    bookmarks.retain(|it| it.session == episode.session);
    let heard_at = bookmarks.iter().map(|it| it.heard_at).fold(episode.ended_at, Time::max);
    // Only a session that hooks followed is known to have ended. Of another, the work must tell.
    let was_cut = bookmarks.iter().any(|it| !it.position.has_ended) || episode.closing.is_none();
    if !was_cut || heard_at.plus(RESUMABLE_FOR) < Time::now() || has_handoff(memory, &episode)? {
        return Ok(Vec::new());
    }
    let heading = format!(
        "The last session here ({}, {}) was cut off or is still running, and left no handoff. From its transcript:",
        one_line(&episode.client, 20),
        day(episode.ended_at)
    );
    Ok(lines(&heading, &episode))
}

/// Whether this worktree has a handoff that was written since the work began.
fn has_handoff(memory: &Memory, episode: &Episode) -> Result<bool> {
    let first = memory.notes().recent(Some(ReadScope::Project), &[], 0)?.into_iter().next();
    Ok(first.is_some_and(|it| it.text.kind == Kind::Handoff && it.updated_at >= episode.started_at))
}

fn lines(heading: &str, episode: &Episode) -> Vec<String> {
    let mut lines = vec![heading.to_owned()];
    lines.extend(
        (!episode.asked.is_empty()).then(|| format!("- Asked: {}", quoted(&episode.asked, 400))),
    );
    let corrections: Vec<_> = episode.corrections().collect();
    let latest = &corrections[corrections.len().saturating_sub(3)..];
    lines.extend(latest.iter().map(|it| format!("- Corrected: {}", quoted(&it.text, 200))));
    let last_reply = episode.remarks.last().filter(|it| !it.is_correction);
    lines.extend(last_reply.map(|it| format!("- Last told: {}", quoted(&it.text, 200))));
    if !episode.edits.is_empty() {
        let places = episode.edits.iter().map(|it| one_line(&it.place().to_string(), 100));
        lines.push(format!("- Edited: {}", listed(places, 8)));
    }
    lines.extend(episode.failing.iter().map(|it| {
        format!("- Last seen failing: {} with {}", quoted(&it.command, 120), quoted(&it.error, 140))
    }));
    let said = episode.closing.as_ref().or(episode.last_words.as_ref());
    lines.extend(said.map(|it| format!("- The agent last said: {}", quoted(it, 300))));
    lines
}
