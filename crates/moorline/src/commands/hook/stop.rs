//! When the agent ends its turn: keeps the work, and asks once for a lesson that went unsaved.

use std::time::Duration;

use super::Event;
use super::scene::Scene;
use super::session_record::SessionRecord;
use crate::failure::Result;
use crate::flags::Flags;
use crate::settings;

const TIME_TO_CAPTURE: Duration = Duration::from_millis(800);
/// In a session's record once the agent has been asked, or has saved something.
const SETTLED: &str = "nothing more to ask";
/// How much of the transcript has been reviewed.
const REVIEWED: &str = "reviewed";

pub(super) fn run(event: &Event, flags: &Flags) -> Result<()> {
    let scene = Scene::here(event, flags)?;
    scene.capture(TIME_TO_CAPTURE, |capture, own| {
        let Some((path, id)) = own else { return Ok(()) };
        capture.follow(path, id, false)?;
        capture.follow_subagents(path, id)
    });
    let may_ask = scene.session.settings.flag(&settings::ASK_TO_SAVE)
        && !event.is_prodded
        && event.agent.is_none();
    let Some((transcript, checkout)) =
        event.transcript.as_deref().zip(scene.call.checkout()).filter(|_| may_ask)
    else {
        return Ok(());
    };
    if !transcript.is_file() {
        return Ok(());
    }
    let mut record = SessionRecord::of_session(scene.home(), event);
    if record.has(SETTLED) {
        return Ok(());
    }
    let Ok(review) =
        moorline_episodes::review(transcript, record.number(REVIEWED), checkout, scene.redacts())
    else {
        return Ok(());
    };
    record.set_number(REVIEWED, review.offset);
    // A request that could not be recorded might be made again and again, so it is not made.
    let is_recorded = (review.has_saved || review.request.is_some()) && record.add(SETTLED);
    review
        .request
        .filter(|_| is_recorded && !review.has_saved)
        .map_or(Ok(()), |it| scene.request(&it))
}
