//! What to tell an agent when its session starts.

use std::sync::Arc;
use std::time::Duration;

use moorline_memory::notes::{Kind, Note, ReadScope, Tier};
use moorline_memory::{Code, Result};

use crate::advice::{gist, one_line, origin_label};
use crate::review::Query;
use crate::{Agenda, Judged, MooredNotes, raises_alarm};

/// How long a briefing may look for stale notes.
pub const TIME_FOR_STALE_NOTES: Duration = Duration::from_secs(1);

const RECENT_NOTES: usize = 6;
const STALE_NOTES: usize = 3;
/// The most characters for the handoff, for all other notes together, and for each of those.
/// Claude Code puts a hook's text in a file, out of sight, if it exceeds 10,000.
const HANDOFF_CHARS: usize = 6000;
const NOTES_CHARS: usize = 900;
const NOTE_CHARS: usize = 150;

/// A handoff on one line. One that is too long loses its middle, since the next steps come last.
pub fn handoff_text(content: &str) -> String {
    let text = one_line(content, usize::MAX);
    let length = text.chars().count();
    if length <= HANDOFF_CHARS {
        return text;
    }
    let start: String = text.chars().take(HANDOFF_CHARS / 2).collect();
    let end: String = text.chars().skip(length - HANDOFF_CHARS / 2).collect();
    format!("{start} [… `hydrate` gives the part that is left out …] {end}")
}

impl MooredNotes {
    /// This worktree's last handoff, the pinned and newest notes, what was found stale within
    /// `time_for_stale` and what is waiting, a line for each.
    pub fn briefing(&self, time_for_stale: Duration) -> Result<Vec<String>> {
        let memory = &self.memory;
        let mut notes = memory.notes().recent(Some(ReadScope::Hybrid), &[], RECENT_NOTES)?;
        notes.retain(|note| !memory.notes().is_anothers_handoff(note));
        // Read before any judging, which may use up the caller's time.
        let agenda = Agenda::of(memory)?;
        let problems = memory.notes().file_problems()?;
        let mut lines = Vec::new();
        let is_own_handoff =
            |note: &&Note| note.text.kind == Kind::Handoff && note.here.file.is_none();
        if let Some(handoff) = notes.first().filter(is_own_handoff) {
            let text = gist(&handoff.text.title, &handoff_text(&handoff.text.content), usize::MAX);
            lines.extend(["Where work was left:".to_owned(), self.line(handoff, &text)]);
        }
        // Earlier handoffs are of work that the last one has overtaken.
        notes.retain(|note| note.text.kind != Kind::Handoff);
        lines.extend((!notes.is_empty()).then(|| "Pinned and recent notes:".to_owned()));
        let mut room = NOTES_CHARS;
        let line = |it: &Note| self.line(it, &gist(&it.text.title, &it.text.content, NOTE_CHARS));
        lines.extend(notes.iter().map(line).take_while(|line| {
            let had_room = room > 0;
            room = room.saturating_sub(line.chars().count());
            had_room
        }));
        lines.extend(self.within(time_for_stale).stale_lines());
        let problems = problems.iter().take(STALE_NOTES);
        lines.extend(
            problems.map(|it| {
                one_line(&format!("Note file {}: {}", it.path, it.reason), 2 * NOTE_CHARS)
            }),
        );
        lines.extend(agenda.lines().iter().map(|line| one_line(line, NOTE_CHARS)));
        Ok(lines)
    }

    fn line(&self, note: &Note, text: &str) -> String {
        let stale = self.verdict(note).filter(crate::Freshness::raises_alarm);
        let label = stale.map(|it| format!(", stale: {}", it.cause()));
        let (kind, id, day) =
            (note.text.kind, &note.id, note.updated_at.timestamp().strftime("%Y-%m-%d"));
        format!("- [{kind} {id}, {day}{}{}] {text}", origin_label(note), label.unwrap_or_default())
    }

    fn within(&self, limit: Duration) -> Self {
        let mut memory = self.memory.clone();
        memory.deadline = memory.deadline.within(limit);
        let tree = self.tree.as_ref().map(|tree| Arc::new(tree.with_timeout(limit)));
        let (projects, branch) = (self.projects.clone(), self.branch.clone());
        let (neighbours, commits_sought) = (self.neighbours.clone(), Arc::default());
        Self { memory, tree, neighbours, projects, branch, commits_sought, ..*self }
    }

    fn stale_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let query = Query { limit: STALE_NOTES, tiers: &[Tier::Durable], ..Query::ALL };
        let scanned = self.scan(query, |judged| stale_line(&judged).map(|line| lines.push(line)));
        lines.truncate(STALE_NOTES);
        if !lines.is_empty() {
            let heading =
                "Stale, since their code changed (confirm_note, update_note or deprecate_note):";
            lines.insert(0, heading.to_owned());
        }
        let last = match scanned {
            Ok(page) => page.next_cursor.map(|_| "- and more"),
            Err(error) if error.code == Code::Timeout => {
                Some("Time ran out before every note was checked")
            }
            Err(_) => Some("Not every note could be checked"),
        };
        lines.extend(last.map(|start| format!("{start}: stale_notes lists the stale ones.")));
        lines
    }
}

fn stale_line(judged: &Judged) -> Option<String> {
    let alarms = judged.anchors().map(|it| it.1).filter(|it| raises_alarm(it));
    let worst = alarms.min_by_key(|it| std::cmp::Reverse((it.severity, it.state)))?;
    let (title, place) = (one_line(&judged.note.text.title, 70), one_line(&worst.reference, 80));
    let conflict = judged.conflict().map(|it| format!(": {it}")).unwrap_or_default();
    let (id, origin) = (&judged.note.id, origin_label(&judged.note));
    Some(format!("- [{id}{origin}] {title} ({place} {}{conflict})", worst.state.as_str()))
}
