//! One record of a transcript, and the words in it.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::user_text;
use crate::chat::{Role, Turn, new_turn};
use crate::limits::TextLimit;
use crate::when::When;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record<'a> {
    #[serde(rename = "type")]
    kind: Option<Cow<'a, str>>,
    uuid: Option<String>,
    session_id: Option<String>,
    timestamp: Option<Cow<'a, str>>,
    pub(super) cwd: Option<String>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    is_api_error_message: Option<bool>,
    subtype: Option<Cow<'a, str>>,
    operation: Option<Cow<'a, str>>,
    #[serde(borrow)]
    origin: Option<&'a RawValue>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow)]
    attachment: Option<&'a RawValue>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message<'a> {
    model: Option<String>,
    #[serde(borrow)]
    content: &'a RawValue,
}

/// What was typed while the model was at work.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attachment<'a> {
    #[serde(rename = "type")]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    prompt: &'a RawValue,
    command_mode: Option<Cow<'a, str>>,
    is_meta: Option<bool>,
    #[serde(borrow)]
    origin: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct ContentBlock<'a> {
    #[serde(rename = "type")]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    text: Option<&'a RawValue>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

/// What a record holds.
pub(super) enum Words {
    /// They reached the conversation.
    Spoken(Turn),
    /// They were typed in mid-turn, and a later record may repeat them.
    Queued(Turn),
    /// These left the queue for a turn in progress.
    Taken(Turn),
    /// These were taken back into the editor, or turn out to be another agent's.
    Withdrawn(Turn),
    /// The client or another agent wrote in the user's name.
    NotTheUsers,
}

impl Record<'_> {
    pub(super) fn words(&self, line: &str) -> Option<Words> {
        if self.is_sidechain == Some(true) {
            return None;
        }
        let flags = [self.is_meta, self.is_compact_summary, self.is_api_error_message];
        let is_clients = flags.contains(&Some(true)) || !is_human(self.origin);
        let (text, is_clients, wrap): (_, _, fn(Turn) -> Words) = match self.kind.as_deref()? {
            "assistant" => {
                let Message { model, content } = parse(self.message?)?;
                let is_clients =
                    flags.contains(&Some(true)) || model.as_deref() == Some("<synthetic>");
                let mut turn = self
                    .turn(line, Role::Assistant, &spoken(content, false)?)
                    .filter(|_| !is_clients)?;
                turn.metadata
                    .extend(model.filter(is_usable).map(|it| ("model_id".to_owned(), it.into())));
                return Some(Words::Spoken(turn));
            }
            "user" => (
                spoken(parse::<Message<'_>>(self.message?)?.content, true)?,
                is_clients,
                Words::Spoken,
            ),
            "system" if self.subtype.as_deref() == Some("local_command") => (
                text(self.content?).filter(|it| it.contains("<command-args>"))?,
                false,
                Words::Spoken,
            ),
            "attachment" => {
                let it = parse::<Attachment<'_>>(self.attachment?)
                    .filter(|it| it.kind == "queued_command")?;
                let is_typed = matches!(it.command_mode.as_deref(), None | Some("prompt" | "bash"));
                let is_clients = !is_typed || it.is_meta == Some(true) || !is_human(it.origin);
                (spoken(it.prompt, false)?, is_clients, Words::Spoken)
            }
            "queue-operation" => {
                let wrap = match self.operation.as_deref()? {
                    "enqueue" => Words::Queued,
                    "remove" => Words::Taken,
                    "popAll" => Words::Withdrawn,
                    _ => return None,
                };
                return self
                    .turn(line, Role::User, &user_text::typed(&spoken(self.content?, false)?))
                    .map(wrap);
            }
            _ => return None,
        };
        let turn = self.turn(line, Role::User, &user_text::typed(&text));
        match turn {
            _ if text.trim().is_empty() => None,
            Some(turn) if is_clients => Some(Words::Withdrawn(turn)),
            Some(turn) => Some(wrap(turn)),
            None => Some(Words::NotTheUsers),
        }
    }

    fn turn(&self, line: &str, role: Role, content: &str) -> Option<Turn> {
        let content = Some(content.trim().replace('\0', "\u{fffd}")).filter(|it| !it.is_empty())?;
        let derived = || blake3::hash(line.as_bytes()).to_hex()[..32].to_owned();
        let id = self.uuid.clone().filter(is_usable).unwrap_or_else(derived);
        let session = self.session_id.clone().filter(is_usable);
        let mut turn = new_turn(id, session.unwrap_or_else(|| "unknown".to_owned()), role, content);
        if let Some(when) = self.timestamp.as_ref().and_then(|text| text.parse::<When>().ok()) {
            turn.created_at = when.start;
        }
        turn.metadata.insert("host_agent".to_owned(), "claude-code".into());
        Some(turn)
    }
}

fn parse<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Option<T> {
    serde_json::from_str(json.get()).ok()
}

#[allow(clippy::ptr_arg, reason = "it filters an `Option<String>`")]
fn is_usable(name: &String) -> bool {
    TextLimit::Name.check("id", name).is_ok()
}

/// Background tasks and other agents write into the user's turn too, and say so.
fn is_human(origin: Option<&RawValue>) -> bool {
    #[derive(Deserialize)]
    struct Origin {
        kind: String,
    }

    origin.and_then(parse::<Origin>).is_none_or(|it| matches!(&*it.kind, "human" | "user"))
}

/// A string, or the `text` blocks of a list, and if wanted the user's words in tools' results.
fn spoken(content: &RawValue, with_results: bool) -> Option<String> {
    text(content).or_else(|| {
        let blocks: Vec<ContentBlock<'_>> = parse(content)?;
        let texts = blocks.iter().filter_map(|block| match &*block.kind {
            "text" => text(block.text?),
            "tool_result" if with_results => {
                let result = spoken(block.content?, false)?;
                user_text::feedback(&result).or_else(|| user_text::answers(&result)).map(Into::into)
            }
            _ => None,
        });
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
