//! `explore`.

use std::fmt::Write;

use moorline_graph::Showing;
use moorline_moored::Judged;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::retrieve;
use super::view::cut;
use crate::arguments::{Count, Report};
use crate::{Call, Error, Result, Spec, Tool};

/// Less would not hold a path and a few lines.
const LEAST_CHARS: usize = 200;
/// Notes take at most one part in so many of the answer, and each at most so much text.
const NOTES_PART: usize = 4;
const NOTE_CHARS: usize = 300;

const NOTHING: &str = "No code matches. Try other words, a name or a path.";

/// Find code before you grep or read files: gives the relevant source with line numbers, its
/// callers, tests and notes. A path gives that file's outline; a name, that symbol.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Explore {
    /// A question, a whole bug report, a name, a path or path:line
    question: Report,
    /// Size of the answer
    #[serde(default)]
    max_chars: Count<5000, 100_000>,
    /// Give the ids of symbols and notes
    #[serde(default)]
    ids: bool,
}

/// An answer in plain text.
#[derive(Serialize, Deserialize)]
pub struct Explored {
    pub text: String,
}

impl Tool for Explore {
    const SPEC: Spec = super::spec("explore").listed().plain_text();
    type Output = Explored;

    fn check(&self, call: &Call) -> Result<()> {
        if self.question.trim().is_empty() {
            return Err(Error::invalid("`question` is empty"));
        }
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Explored> {
        let budget = self.max_chars.0.max(LEAST_CHARS);
        let question = retrieve::prepare(call, &self.question)?;
        let showing = Showing { masks_credentials: call.service.options.redact, has_ids: self.ids };
        let found = call.read_graph(true, |reader| reader.explore(&question, showing))?;
        if found.is_degraded {
            call.service.leave_chores(call);
        }
        let notes = match call.existing_notes()? {
            Some(notes) => notes.about(&found.claims_within(budget))?,
            None => Vec::new(),
        };
        let notes = self.list(&notes, budget / NOTES_PART);
        let text = found.text(budget - notes.chars().count()) + &notes;
        Ok(Explored { text: if text.is_empty() { NOTHING.to_owned() } else { text } })
    }
}

impl Explore {
    /// As many as fit in `room`, each on one line.
    fn list(&self, notes: &[Judged], room: usize) -> String {
        const MORE: usize = 20;
        let mut text = String::from("\n\n## Notes");
        let each =
            (room / notes.len().clamp(1, 3)).saturating_sub(text.len() + MORE).min(NOTE_CHARS);
        for (position, judged) in notes.iter().enumerate() {
            let line = self.describe(judged, each);
            if text.chars().count() + line.chars().count() + MORE > room {
                let _ = write!(text, "\n… and {} more", notes.len() - position);
                break;
            }
            text.push_str(&line);
        }
        if notes.is_empty() { String::new() } else { text }
    }

    /// The verdict comes first, so that no cut hides it.
    fn describe(&self, Judged { note, freshness }: &Judged, chars: usize) -> String {
        let verdict =
            freshness.as_ref().map_or("unchecked".to_owned(), |it| match it.conflicts.first() {
                Some(conflict) => format!("{}: {conflict}", it.label()),
                None if it.raises_alarm() => format!("{}: check it against the code", it.label()),
                None => it.label().to_owned(),
            });
        let (title, content) = (note.text.title.trim_end_matches(['…', '.']), &note.text.content);
        let words = if content.starts_with(title) {
            content.clone()
        } else {
            format!("{title}: {content}")
        };
        let id = if self.ids { format!(" ({})", note.id) } else { String::new() };
        let line = format!(
            "[{verdict}{}] {}",
            moorline_moored::advice::origin_label(note),
            cut(&words, NOTE_CHARS)
        );
        let line: Vec<_> = line
            .split(|it: char| it.is_whitespace() || it.is_control())
            .filter(|it| !it.is_empty())
            .collect();
        format!("\n- {}{id}", cut(&line.join(" "), chars.saturating_sub(id.len()).max(40)))
    }
}
