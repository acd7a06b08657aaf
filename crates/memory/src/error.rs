//! The failures that a caller is told about.

use moorline_tree::PathProblem;
use serde::{Deserialize, Serialize};

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What to do about a damaged store.
pub const DAMAGED_STORE_HINT: &str = "A damaged store is never overwritten. Save what can be read \
    with `moorline export - > FILE`, move the store away, then import that file or a back-up.";

/// The kind of a failure, which programs may rely on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// An argument is missing, unknown or wrong.
    InvalidArgs,
    /// Nothing has that id, as far as the caller may know.
    NotFound,
    /// The present state does not allow it.
    Conflict,
    /// Too large or too many.
    LimitExceeded,
    /// The caller may not.
    Forbidden,
    /// It erases for good, and that has not been allowed.
    DestructiveGated,
    /// Something that it needs cannot be reached now.
    Unavailable,
    /// It ran out of time or was cancelled.
    Timeout,
    /// A fault in Moorline.
    Internal,
    /// `m3_call` named no tool.
    MissingTool,
    /// No tool has that name.
    UnknownTool,
    /// `m3_call` cannot call itself.
    NotDispatchable,
    /// A batch has too many items.
    BatchTooLarge,
    /// A batch is not a list.
    BadBatch,
    /// An item of a batch is not a call.
    BadBatchItem,
    /// The settings have no store of that name.
    UnknownStore,
}

/// What went wrong, and what to do about it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Its kind.
    pub code: Code,
    /// Names the argument, its value and what is allowed.
    pub message: String,
    /// The next step.
    pub hint: String,
}

impl Error {
    /// A failure with its kind's usual hint.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: usual_hint(code).to_owned() }
    }

    /// An `invalid_args` failure.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgs, message)
    }

    /// Replaces the hint.
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }
}

fn usual_hint(code: Code) -> &'static str {
    match code {
        Code::InvalidArgs => "Correct the argument and call again.",
        Code::NotFound => "Check the id against a search or a listing.",
        Code::Conflict => "Read the present state, then try again.",
        Code::LimitExceeded => "Send less, or split it over several calls. Nothing was stored.",
        Code::Forbidden => "Ask an administrator of the organisation.",
        Code::DestructiveGated => {
            "A person must run `moorline config set mcp.allow_destructive true`."
        }
        Code::Unavailable => "Try again; `moorline call health` shows what is at fault.",
        Code::Timeout => "Try again, with a longer `timeout` if need be.",
        Code::Internal => "This is a fault in Moorline. Please report it.",
        Code::MissingTool | Code::UnknownTool => "`m3_index` lists every tool.",
        Code::NotDispatchable => "Put the calls in one `batch`.",
        Code::BatchTooLarge => "Split the batch. Nothing was run.",
        Code::BadBatch | Code::BadBatchItem => r#"A batch is [{"tool": NAME, "args": {…}}, …]."#,
        Code::UnknownStore => "Name `main`, or add a [stores.NAME] table to the settings.",
    }
}

/// A caller's text as a message shows it: quoted, escaped, masked and short.
pub fn quote(text: &str) -> String {
    let mut text = text[..text.floor_char_boundary(4096)].to_owned();
    moorline_secrets::Redactor::new(true).mask(&mut text);
    match text.char_indices().nth(80) {
        Some((cut, _)) => format!("{:?}…", &text[..cut]),
        None => format!("{text:?}"),
    }
}

impl From<moorline_sql::Error> for Error {
    fn from(error: moorline_sql::Error) -> Self {
        use moorline_sql::Error as Db;
        let (code, hint) = match &error {
            Db::TimedOut | Db::Cancelled => (Code::Timeout, None),
            Db::Unavailable { .. } => (Code::Unavailable, None),
            Db::Statement(_) => (Code::Internal, None),
            Db::Locked { .. } => (
                Code::Unavailable,
                Some("Nothing was stored. End the process that holds the lock, and try again."),
            ),
            Db::TooNew { .. } => {
                (Code::Unavailable, Some("Upgrade Moorline. The store has not been changed."))
            }
            Db::Foreign { .. } => {
                (Code::Unavailable, Some("Name another file. This one has not been changed."))
            }
            Db::Corrupt { .. } | Db::BadValue(_) => (Code::Unavailable, Some(DAMAGED_STORE_HINT)),
            Db::OutcomeUnknown { .. } => {
                (Code::Unavailable, Some("Send the same write again: a repeat is stored once."))
            }
        };
        Self::new(code, error.to_string()).with_hint(hint.unwrap_or(usual_hint(code)))
    }
}

impl From<moorline_tree::Error> for Error {
    fn from(error: moorline_tree::Error) -> Self {
        match error {
            moorline_tree::Error::Db(error) => error.into(),
            moorline_tree::Error::BadPath { problem: PathProblem::Outside(_), .. } => {
                Self::invalid(error.to_string())
                    .with_hint("`files_ingest` reads folders outside the project.")
            }
            moorline_tree::Error::BadPath { .. } => Self::invalid(error.to_string()),
        }
    }
}
