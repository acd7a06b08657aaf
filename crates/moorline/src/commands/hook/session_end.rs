//! When a session ends: keeps its episodes and its conversation, for those who asked for that.

use std::time::Duration;

use super::Event;
use super::scene::Scene;
use crate::failure::Result;
use crate::flags::Flags;
use crate::settings;

/// The client allows 1.5 s. What is left over is read by a later hook.
const TIME_FOR_EPISODES: Duration = Duration::from_millis(300);
const TIME_FOR_CHAT: Duration = Duration::from_millis(800);
const TIME_IN_ALL: Duration = Duration::from_millis(1300);

pub(super) fn run(event: &Event, flags: &Flags) -> Result<()> {
    let mut scene = Scene::here(event, flags)?;
    scene.call.deadline = scene.call.deadline.within(TIME_IN_ALL);
    scene.capture(TIME_FOR_EPISODES, |capture, own| {
        let Some((path, id)) = own else { return Ok(()) };
        capture.follow(path, id, true)?;
        capture.follow_subagents(path, id)
    });
    let wanted = scene.session.settings.flag(&settings::CHAT_CAPTURE);
    if let Some(transcript) = event.transcript.as_deref().filter(|_| wanted) {
        scene.call.memory()?.chat().capture_transcript(transcript, TIME_FOR_CHAT)?;
    }
    Ok(())
}
