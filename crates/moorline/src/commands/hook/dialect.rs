//! The shapes in which clients take a hook's answer. Which events each has is in `setup/clients.rs`.

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Claude Code's, which most others share.
    Claude,
    /// The same, except that nothing can be said before a tool's call.
    Gemini,
    Cursor,
}

impl Dialect {
    /// The names of their events tell them apart.
    pub(super) fn of(event: &str) -> Self {
        match event {
            "AfterTool" | "AfterAgent" => Self::Gemini,
            _ if event.starts_with(char::is_lowercase) => Self::Cursor,
            _ => Self::Claude,
        }
    }

    pub(super) fn has_readable_transcript(self) -> bool {
        self != Self::Cursor
    }

    pub(super) fn listens_before_tools(self) -> bool {
        self == Self::Claude
    }

    /// Adds to the agent's context, and decides nothing.
    pub(super) fn context(self, event: &str, text: &str) -> Value {
        match self {
            Self::Cursor => json!({ "additional_context": text }),
            Self::Claude | Self::Gemini => {
                json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
            }
        }
    }
}
