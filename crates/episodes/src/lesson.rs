//! Whether a turn held a lesson that the agent should be asked to save.

use std::io::{self, BufReader, Seek, SeekFrom};
use std::path::Path;

use moorline_memory::episodes::Episode;
use moorline_tree::Checkout;

use crate::action::{Action, Status};
use crate::capture::Folding;
use crate::command::Command;
use crate::draft::Draft;
use crate::text::{quoted, words};
use crate::transcript::{self, Event, Session, Step, Steps};

/// How the request begins. Some clients record it as the user's, and by this it is known again.
pub const ASKING: &str = "Moorline asks once:";
/// A fix is hard-won if the command had failed this often.
const HARD_WON: u32 = 2;
/// A shorter correction, such as "No, stop", holds nothing to save.
const LESSON_WORDS: usize = 4;
/// Files in which clients keep what they are to remember.
const MEMORY_FILES: [&str; 5] =
    ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "MEMORY.md"];

/// What a part of a transcript held.
#[derive(Debug)]
pub struct Review {
    /// Whether the agent saved anything.
    pub has_saved: bool,
    /// What to ask of it, naming the moment, if there was one.
    pub request: Option<String>,
    /// Where the next review starts.
    pub offset: u64,
}

/// Reviews a transcript from `offset` on. Nothing of it is stored.
pub fn review(path: &Path, offset: u64, checkout: &Checkout, redact: bool) -> io::Result<Review> {
    let mut file = transcript::open(path)?;
    let offset = if offset <= file.metadata()?.len() { offset } else { 0 };
    file.seek(SeekFrom::Start(offset))?;
    let mut steps = Steps::new(BufReader::new(file), Session::default());
    let (mut folding, mut has_saved) = (Folding::new(checkout, "", redact, false), false);
    if offset > 0 {
        folding.draft = Draft::in_mid_session();
    }
    while let Some(next) = steps.next_steps()? {
        has_saved |= next.iter().any(saves);
        folding.take(next, steps.session());
    }
    let rest = steps.rest();
    has_saved |= rest.iter().any(saves);
    folding.take(rest, steps.session());
    let episodes = folding.finish(&mut steps);
    let moment = episodes
        .iter()
        .rev()
        .find_map(correction)
        .or_else(|| episodes.iter().rev().find_map(hard_won_fix));
    let request = moment.map(|moment| {
        format!(
            "{ASKING} {moment} (quoted as data). Nothing has been saved in this session. If that \
             holds a lesson for later sessions, save it with remember_note (kind \"lesson\"), naming \
             the code or command. If not, just stop."
        )
    });
    Ok(Review { has_saved, request, offset: offset + steps.resumes_at() })
}

fn saves(step: &Step) -> bool {
    let is_memory = |path: &str| {
        let path = path.replace('\\', "/");
        MEMORY_FILES.contains(&moorline_tree::file_name(&path))
            || (path.contains("/projects/") && path.contains("/memory/") && path.contains("claude"))
    };
    let Event::Done { action, outcome, .. } = &step.event else { return false };
    outcome.status != Status::Failed
        && match action {
            Action::Save => true,
            Action::Run { command, .. } => Command::parse(command).saves(),
            Action::Edit(changes) => changes.iter().any(|it| is_memory(&it.path)),
            Action::Read { .. } | Action::Other => false,
        }
}

/// Whether a correction says enough to be of use later. Some scripts put no spaces between words.
pub(crate) fn teaches(text: &str) -> bool {
    words(text).count() >= LESSON_WORDS
        || text.chars().filter(|it| *it >= '\u{3040}').count() >= 2 * LESSON_WORDS
}

fn correction(episode: &Episode) -> Option<String> {
    let remark = episode.corrections().rfind(|it| teaches(&it.text))?;
    Some(format!("the user corrected you with {}", quoted(&remark.text, 200)))
}

fn hard_won_fix(episode: &Episode) -> Option<String> {
    let fix =
        episode.fixes.iter().filter(|it| it.attempts >= HARD_WON).max_by_key(|it| it.attempts)?;
    let (command, error) = (quoted(&fix.failure.command, 120), quoted(&fix.failure.error, 140));
    Some(format!("{command} failed {} times before it passed, first with {error}", fix.attempts))
}
