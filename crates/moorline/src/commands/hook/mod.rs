//! `hook`: memory that reaches an agent without being asked for. Each event has a file.
//!
//! A hook only advises. Whatever goes wrong it prints nothing and exits 0, since a client shows
//! other statuses to the user, and blocks the agent on 2.

mod after_tool;
mod said;
mod session_end;
mod session_start;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Subcommand;
use moorline_store::Deadline;
use moorline_tools::Call;
use moorline_tree::Checkout;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Flags;
use crate::failure::{Failure, Result};
use crate::session::{Lifetime, Session};
use crate::{environment, terminal};

/// The agent waits for a hook, so it gives up after this long.
const PATIENCE: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Subcommand)]
pub(super) enum Hook {
    /// Print the last handoff, the recent notes and what went stale
    SessionStart,
    /// Print the notes on a file that was read, or those that an edit made stale
    AfterTool,
    /// Keep the session's transcript, if setting `chat.capture` is on
    SessionEnd,
}

/// What Claude Code, Codex or Cursor sends. Each event has only some of it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    conversation_id: Option<String>,
    workspace_roots: Option<Vec<PathBuf>>,
    agent_id: Option<String>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    source: Option<String>,
    tool_name: Option<String>,
    tool_input: Value,
    tool_response: Value,
}

impl Hook {
    pub(super) fn run(self, flags: Flags) {
        if !flags.verbose {
            std::panic::set_hook(Box::new(|_| {}));
        }
        let respond = || {
            let event = Event::read()?;
            match self {
                Self::SessionStart => session_start::run(&event, flags),
                Self::AfterTool => after_tool::run(&event, flags),
                Self::SessionEnd => session_end::run(&event, flags),
            }
        };
        if let Ok(Err(failure)) = catch_unwind(AssertUnwindSafe(respond)) {
            tracing::debug!(?failure, "the hook gave up");
        }
    }
}

/// Whether a command line that was not understood is a hook's.
pub(crate) fn is_hook(arguments: impl Iterator<Item = OsString>) -> bool {
    let mut is_value = false;
    let mut words = arguments.skip(1).filter(|argument| {
        let takes_value = argument == "--project" || argument == "--org";
        !std::mem::replace(&mut is_value, takes_value)
            && !argument.as_encoded_bytes().starts_with(b"-")
    });
    words.next().is_some_and(|verb| verb == "hook")
}

impl Event {
    fn read() -> Result<Self> {
        let text =
            if std::io::stdin().is_terminal() { String::new() } else { terminal::read_input()? };
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut event: Self = serde_json::from_str(&text)
            .map_err(|error| Failure::usage(error.to_string(), "Send a hook's JSON."))?;
        let root = event.workspace_roots.take().and_then(|roots| roots.into_iter().next());
        event.cwd = event.cwd.filter(|cwd| !cwd.as_os_str().is_empty()).or(root);
        event.session_id = event.session_id.or(event.conversation_id.take());
        Ok(event)
    }

    /// A session in the worktree that holds `folder`, since agents move between worktrees. Outside
    /// git only the usual project can tell where the root is.
    fn open(&self, mut flags: Flags, folder: Option<&Path>) -> Result<(Session, Call)> {
        let is_named = ["MOORLINE_PROJECT", "CLAUDE_PROJECT_DIR"]
            .iter()
            .any(|it| environment::variable(it).is_some());
        let worktree = folder.filter(|it| it.is_dir() && Checkout::discover(it).is_git());
        let cwd = self.cwd.clone().filter(|_| !is_named);
        flags.project = worktree.map(Path::to_owned).or(flags.project).or(cwd);
        let session = Session::start(&flags, Lifetime::OneCommand)?;
        let mut call = Call::new(Arc::clone(&session.service), session.caller.clone());
        call.deadline = Deadline::after(PATIENCE);
        Ok((session, call))
    }

    /// A session where the agent works, unless `--project` says otherwise.
    fn open_here(&self, flags: Flags) -> Result<(Session, Call)> {
        let folder = self.cwd.as_deref().filter(|_| flags.project.is_none());
        self.open(flags, folder)
    }
}

/// Adds to the agent's context, and decides nothing.
fn advise(event: &Event, event_name: &str, text: &str) -> Result<()> {
    // Cursor alone starts its events' names in lower case.
    if event.hook_event_name.as_ref().is_some_and(|name| name.starts_with(char::is_lowercase)) {
        return terminal::print_json(&json!({ "additional_context": text }));
    }
    let output = json!({ "hookEventName": event_name, "additionalContext": text });
    terminal::print_json(&json!({ "hookSpecificOutput": output }))
}
