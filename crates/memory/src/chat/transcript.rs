//! Claude Code's transcripts: one JSON record a line, of which only what was said is kept.
//!
//! The format is the client's own and changes without notice, so whatever is not recognised is
//! passed over.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Role, Turn, new_turn};
use crate::limits::TextLimit;
use crate::when::When;

/// A longer line is a picture or a tool's output.
const MOST_LINE_BYTES: u64 = 32 << 20;
const MOST_TURN_BYTES: usize = 1 << 20;
/// What the client itself puts into a user's turn: reminders, and the output of commands.
const CLIENT_TAGS: &[&str] = &[
    "system-reminder",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "bash-stdout",
    "bash-stderr",
    "task-notification",
    "command-name",
    "command-message",
    "command-args",
];

/// What one line of a transcript turned out to be.
#[derive(Debug)]
pub enum Said {
    /// A turn, with the folder that the session worked in.
    Turn(Box<Turn>, Option<String>),
    /// Bookkeeping, thinking, a tool's call or output, or a blank line.
    Nothing,
    /// No JSON record, and why.
    Unreadable(String),
    /// A line of over 32 MiB, which was not looked at.
    TooLong,
    /// A last line that is still being written.
    Unfinished,
}

/// The lines of a transcript.
pub struct Transcript<R> {
    input: R,
    bytes_read: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: Option<Cow<'a, str>>,
    uuid: Option<String>,
    session_id: Option<String>,
    timestamp: Option<Cow<'a, str>>,
    cwd: Option<String>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message<'a> {
    model: Option<String>,
    #[serde(borrow)]
    content: &'a RawValue,
}

#[derive(Deserialize)]
struct ContentBlock<'a> {
    #[serde(rename = "type")]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    text: Option<&'a RawValue>,
}

impl<R: BufRead> Transcript<R> {
    /// Reads UTF-8 from the start of a line.
    pub fn new(input: R) -> Self {
        Self { input, bytes_read: 0 }
    }

    /// The length of the finished lines so far: where a later reading may resume.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    fn read_line(&mut self) -> io::Result<Option<Said>> {
        let mut line = Vec::new();
        let length = (&mut self.input).take(MOST_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        let finished = line.ends_with(b"\n");
        if length == MOST_LINE_BYTES && !finished {
            self.bytes_read += length + self.input.skip_until(b'\n')? as u64;
            return Ok(Some(Said::TooLong));
        }
        Ok(match interpret(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim()) {
            _ if length == 0 => None,
            Said::Unreadable(_) if !finished => Some(Said::Unfinished),
            said => {
                self.bytes_read += length;
                Some(said)
            }
        })
    }
}

impl<R: BufRead> Iterator for Transcript<R> {
    type Item = io::Result<Said>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_line().transpose()
    }
}

fn interpret(line: &str) -> Said {
    match serde_json::from_str::<Record<'_>>(line) {
        Ok(mut record) => {
            let cwd = record.cwd.take();
            turn(record, line).map_or(Said::Nothing, |turn| Said::Turn(Box::new(turn), cwd))
        }
        // A record of another type may use the same names for other things.
        Err(error) if line.is_empty() || error.is_data() => Said::Nothing,
        Err(error) => Said::Unreadable(error.to_string()),
    }
}

fn turn(record: Record<'_>, line: &str) -> Option<Turn> {
    let role =
        Role::parse(&record.kind?).filter(|role| matches!(role, Role::User | Role::Assistant))?;
    if [record.is_sidechain, record.is_meta, record.is_compact_summary].contains(&Some(true)) {
        return None;
    }
    let message: Message<'_> = serde_json::from_str(record.message?.get()).ok()?;
    let mut content = spoken(message.content)?;
    if role == Role::User {
        for tag in CLIENT_TAGS {
            remove_element(&mut content, tag);
        }
    }
    let mut content = content.trim().replace('\0', "\u{fffd}");
    content.truncate(content.floor_char_boundary(MOST_TURN_BYTES));
    if content.is_empty() {
        return None;
    }

    let usable = |name: &String| TextLimit::Name.check("id", name).is_ok();
    let id = record
        .uuid
        .filter(usable)
        .unwrap_or_else(|| blake3::hash(line.as_bytes()).to_hex()[..32].to_owned());
    let conversation = record.session_id.filter(usable).unwrap_or_else(|| "unknown".to_owned());
    let mut turn = new_turn(id, conversation, role, content);
    if let Some(when) = record.timestamp.and_then(|text| text.parse::<When>().ok()) {
        turn.created_at = when.start;
    }
    turn.metadata.insert("host_agent".to_owned(), "claude-code".into());
    turn.metadata
        .extend(message.model.filter(usable).map(|model| ("model_id".to_owned(), model.into())));
    Some(turn)
}

/// A string, or the `text` blocks of a list.
fn spoken(content: &RawValue) -> Option<String> {
    text(content).or_else(|| {
        let blocks: Vec<ContentBlock<'_>> = serde_json::from_str(content.get()).ok()?;
        let texts = blocks
            .iter()
            .filter(|block| block.kind == "text")
            .filter_map(|block| text(block.text?));
        Some(texts.collect::<Vec<_>>().join("\n\n"))
    })
}

/// A JSON string, even one that JavaScript cut in the middle of an emoji.
fn text(json: &RawValue) -> Option<String> {
    struct Lossy;

    impl serde::de::Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }

    serde::Deserializer::deserialize_bytes(
        &mut serde_json::Deserializer::from_str(json.get()),
        Lossy,
    )
    .ok()
}

fn remove_element(text: &mut String, tag: &str) {
    let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
    let (mut kept, mut rest) = (String::new(), text.as_str());
    while let Some((before, inside)) = rest.split_once(&open)
        && let Some((_, after)) = inside.split_once(&close)
    {
        kept.push_str(before);
        rest = after;
    }
    *text = kept + rest;
}
