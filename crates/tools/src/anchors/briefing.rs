//! What to tell an agent when its session starts.

use std::time::Duration;

use moorline_memory::notes::{Kind, Note, ReadScope, Tier};

use super::advice::{gist, one_line};
use super::freshness::worst;
use crate::{Agenda, Call, Result};

const RECENT_NOTES: usize = 6;
const STALE_NOTES: usize = 3;
/// The most characters for the handoff, for all other notes together, and for each of those.
const HANDOFF_CHARS: usize = 700;
const NOTES_CHARS: usize = 900;
const NOTE_CHARS: usize = 150;
const TIME_FOR_STALE_NOTES: Duration = Duration::from_secs(1);

impl Call {
    /// This worktree's last handoff, the pinned and newest notes, what went stale and what is
    /// waiting, a line for each.
    pub fn briefing(&self) -> Result<Vec<String>> {
        self.pull_briefly();
        let surveyor = self.surveyor()?;
        let memory = &surveyor.memory;
        let mut notes = memory.recent_notes(ReadScope::Hybrid, &[], RECENT_NOTES)?;
        notes.retain(|note| !memory.is_anothers_handoff(note));
        let line = |note: &Note, most: usize| {
            let state = surveyor.freshness(note, super::Detail::Brief).map(|it| it.state);
            let label =
                state.filter(|it| it.is_stale()).map(|it| format!(", stale: code {}", it.as_str()));
            let (kind, id, day) =
                (note.text.kind, &note.id, note.updated_at.timestamp().strftime("%Y-%m-%d"));
            let gist = gist(&note.text.title, &note.text.content, most);
            format!("- [{kind} {id}, {day}{}] {gist}", label.unwrap_or_default())
        };
        let mut lines = Vec::new();
        if let Some(handoff) = notes.first().filter(|note| note.text.kind == Kind::Handoff) {
            lines.extend(["Where work was left:".to_owned(), line(handoff, HANDOFF_CHARS)]);
        }
        // Earlier handoffs are of work that the last one has overtaken.
        notes.retain(|note| note.text.kind != Kind::Handoff);
        lines.extend((!notes.is_empty()).then(|| "Pinned and recent notes:".to_owned()));
        let mut room = NOTES_CHARS;
        lines.extend(notes.iter().map(|note| line(note, NOTE_CHARS)).take_while(|line| {
            let had_room = room > 0;
            room = room.saturating_sub(line.chars().count());
            had_room
        }));
        lines.extend(self.stale_lines().unwrap_or_default());
        lines.extend(Agenda::of(memory)?.lines().iter().map(|line| one_line(line, NOTE_CHARS)));
        Ok(lines)
    }

    fn stale_lines(&self) -> Result<Vec<String>> {
        let hurried = Self { deadline: self.deadline.within(TIME_FOR_STALE_NOTES), ..self.clone() };
        let (page, _) =
            hurried.surveyor()?.stale((STALE_NOTES, None), &[Tier::Durable], |_| Ok(true))?;
        let mut lines = Vec::new();
        for judged in &page.items {
            let state = worst(&judged.verdicts);
            let Some(verdict) = judged.verdicts.iter().find(|it| Some(it.state) == state) else {
                continue;
            };
            let (title, place) =
                (one_line(&judged.note.text.title, 70), one_line(&verdict.reference, 80));
            lines.push(format!(
                "- [{}] {title} ({place} {})",
                judged.note.id,
                verdict.state.as_str()
            ));
        }
        if !lines.is_empty() {
            lines.insert(
                0,
                "Stale, since their code changed (confirm_note, update_note or deprecate_note):"
                    .to_owned(),
            );
        }
        lines.extend(page.next_cursor.map(|_| "- and more: stale_notes lists them.".to_owned()));
        Ok(lines)
    }
}
