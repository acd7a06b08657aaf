//! `SessionEnd`: keeps the conversation, for those who asked for that.

use std::time::Duration;

use super::{Event, Flags};
use crate::failure::Result;
use crate::settings;

/// The client allows 1.5 s. What is left over is read when the session next ends.
const TIME_TO_READ: Duration = Duration::from_millis(800);
const TIME_IN_ALL: Duration = Duration::from_millis(1300);

pub(super) fn run(event: &Event, flags: Flags) -> Result<()> {
    let (session, mut call) = event.open_here(flags)?;
    let wanted = session.settings.flag(&settings::CHAT_CAPTURE);
    if let Some(transcript) = event.transcript_path.as_deref().filter(|_| wanted) {
        call.deadline = call.deadline.within(TIME_IN_ALL);
        call.memory()?.capture_transcript(transcript, TIME_TO_READ)?;
    }
    Ok(())
}
