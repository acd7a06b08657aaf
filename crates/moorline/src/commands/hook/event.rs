//! A hook's input, in the same shape whichever client sent it.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use moorline_episodes::action::{Action, Outcome, Status};
use serde::Deserialize;
use serde_json::Value;

use super::dialect::Dialect;
use crate::failure::{Failure, Result};
use crate::terminal;

/// What happened. Each kind of event has only some of it.
pub(super) struct Event {
    pub(super) dialect: Dialect,
    /// The client's name for the event, which an answer must repeat.
    pub(super) name: Option<String>,
    pub(super) session: Option<String>,
    /// The subagent, which has a context of its own.
    pub(super) agent: Option<String>,
    pub(super) folder: Option<PathBuf>,
    pub(super) transcript: Option<PathBuf>,
    pub(super) start: Start,
    /// Whether the agent is only going on because a hook told it to.
    pub(super) is_prodded: bool,
    /// The id of a call to one of Moorline's own tools.
    pub(super) own_call: Option<String>,
    pub(super) action: Action,
    pub(super) outcome: Outcome,
}

/// How a session starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    New,
    /// With the context that it had.
    Resumed,
    /// With a summary in place of its context.
    Compacted,
}

/// The members that the clients send, under each of their names.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Sent {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    #[serde(rename = "hookEventName")]
    event_name: Option<String>,
    #[serde(rename = "sessionId")]
    session: Option<String>,
    conversation_id: Option<String>,
    agent_id: Option<String>,
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    transcript_path: Option<PathBuf>,
    source: Option<String>,
    stop_hook_active: Option<bool>,
    tool_name: Option<String>,
    tool_use_id: Option<String>,
    tool_input: Value,
    #[serde(alias = "tool_output")]
    tool_response: Value,
    #[serde(alias = "error_message")]
    error: Value,
    is_interrupt: Option<bool>,
}

impl Event {
    pub(super) fn read() -> Result<Self> {
        let text =
            if std::io::stdin().is_terminal() { String::new() } else { terminal::read_input()? };
        let sent = serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text });
        sent.map(Self::of).map_err(|error| Failure::usage(error.to_string(), "Send a hook's JSON."))
    }

    fn of(sent: Sent) -> Self {
        let is_given = |path: &PathBuf| !path.as_os_str().is_empty();
        let dialect = Dialect::of(sent.hook_event_name.as_deref().unwrap_or_default());
        let transcript = sent.transcript_path.clone().filter(is_given);
        let transcript = transcript.filter(|_| dialect.has_readable_transcript());
        let mut action =
            Action::of(sent.tool_name.as_deref().unwrap_or_default(), &sent.tool_input);
        action.learn(&sent.tool_response);
        let root = sent.workspace_roots.iter().flatten().next().cloned();
        Self {
            outcome: outcome(&sent, &action, transcript.as_deref()),
            dialect,
            own_call: sent
                .tool_use_id
                .filter(|_| sent.tool_name.is_some_and(|it| it.contains("moorline"))),
            name: sent.hook_event_name.or(sent.event_name),
            session: sent.session_id.or(sent.session).or(sent.conversation_id),
            agent: sent.agent_id,
            folder: sent.cwd.filter(is_given).or(root),
            transcript,
            start: match sent.source.as_deref() {
                Some("resume") => Start::Resumed,
                Some("compact" | "compress") => Start::Compacted,
                _ => Start::New,
            },
            is_prodded: sent.stop_hook_active == Some(true),
            action,
        }
    }

    /// A path that a tool was given, in full.
    pub(super) fn absolute(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        std::path::absolute(self.folder.as_deref().unwrap_or(Path::new("")).join(path)).ok()
    }
}

fn outcome(sent: &Sent, action: &Action, transcript: Option<&Path>) -> Outcome {
    if sent.is_interrupt == Some(true) {
        return Outcome::new(Status::Unfinished, "");
    }
    if !sent.error.is_null() {
        return Outcome { status: Status::Failed, ..Outcome::of(&sent.error, Status::Failed) };
    }
    // Codex gives a command's output alone, and its status only to the transcript.
    let is_bare = sent.tool_response.is_string() && matches!(action, Action::Run { .. });
    let recorded =
        || moorline_episodes::transcript::status_of(transcript?, sent.tool_use_id.as_deref()?);
    let status = if is_bare { recorded().unwrap_or(Status::Unknown) } else { Status::Passed };
    Outcome::of(&sent.tool_response, status)
}
