//! Turning input lines into messages, so that no line goes unanswered.
//!
//! A client waits for ever on a request that is dropped, so even one that is too long or not valid
//! JSON gets an error, with its id wherever that can be salvaged.

use std::io::{self, BufRead, Read};

use moorline_memory::limits::check_json_parts;
use rmcp::model::ClientJsonRpcMessage;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};

const MOST_BYTES: usize = 16 << 20;
/// The replies to a list are all held until the last is ready.
const MOST_IN_LIST: usize = 1000;
/// Some clients write the id last, so the end of an oversized line is kept too.
const TAIL_BYTES: usize = 512;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

/// A message for the server, or the error reply to one that is none.
pub(super) type Message = Result<Box<ClientJsonRpcMessage>, Value>;

pub(super) enum Line {
    Single(Message),
    /// Revision 2025-03-26 allows a list of messages, answered by a list.
    Batch(Vec<Message>),
}

/// The next line that is not blank; `None` at the end of the input.
pub(super) fn read(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    loop {
        let mut bytes = Vec::new();
        if input.take(MOST_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        if bytes.len() > MOST_BYTES && !bytes.ends_with(b"\n") {
            let tail = skip_line(input, &bytes)?;
            let id = leading_id(&bytes).or_else(|| trailing_id(&tail));
            let message =
                "the message is over the limit of 16 MiB (limit_exceeded); nothing was stored";
            return Ok(Some(Line::Single(Err(refusal(id.as_ref(), INVALID_REQUEST, message)))));
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        if !bytes.is_empty() {
            return Ok(Some(parse(bytes)));
        }
    }
}

/// Discards the rest of a line, and gives its end.
fn skip_line(input: &mut impl BufRead, head: &[u8]) -> io::Result<Vec<u8>> {
    let mut tail = head[head.len().saturating_sub(TAIL_BYTES)..].to_vec();
    while input.take(1 << 16).read_until(b'\n', &mut tail)? > 0 && !tail.ends_with(b"\n") {
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
    }
    Ok(tail)
}

fn parse(bytes: &[u8]) -> Line {
    let refuse = |code, message: &str| {
        let id = leading_id(bytes).or_else(|| trailing_id(bytes));
        Line::Single(Err(refusal(id.as_ref(), code, message)))
    };
    if let Err(error) = check_json_parts(bytes) {
        return refuse(INVALID_REQUEST, &format!("{error} (limit_exceeded); nothing was stored"));
    }
    match serde_json::from_slice(bytes) {
        Ok(Value::Array(items)) if items.len() > MOST_IN_LIST => {
            let message =
                format!("the list is over the limit of {MOST_IN_LIST} messages; none was run");
            Line::Single(Err(refusal(None, INVALID_REQUEST, &message)))
        }
        Ok(Value::Array(items)) if !items.is_empty() => {
            Line::Batch(items.into_iter().map(interpret).collect())
        }
        Ok(value) => Line::Single(interpret(value)),
        Err(error) => refuse(PARSE_ERROR, &format!("the line is not valid JSON: {error}")),
    }
}

fn interpret(mut value: Value) -> Message {
    if let Some(arguments) = value.pointer_mut("/params/arguments")
        && let Some(text) = arguments.as_str().filter(|it| check_json_parts(it.as_bytes()).is_ok())
        && let Ok(object @ Value::Object(_)) = serde_json::from_str(text)
    {
        *arguments = object;
    }
    let id = value.get("id").filter(|id| is_id(id)).cloned();
    let refuse = |why: &str| refusal(id.as_ref(), INVALID_REQUEST, why);
    if !value["method"].is_string() {
        return Err(refuse("the message names no `method`, and this server sends no requests"));
    }
    match serde_json::from_value(value) {
        // A request that does not parse as one would otherwise pass for a notification.
        Ok(ClientJsonRpcMessage::Notification(_)) if id.is_some() => {
            Err(refuse("the request is malformed"))
        }
        Ok(message) => Ok(Box::new(message)),
        Err(_) => Err(refuse("the message is not a JSON-RPC 2.0 request")),
    }
}

fn refusal(id: Option<&Value>, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}

fn is_id(value: &Value) -> bool {
    value.is_string() || value.is_number()
}

/// The id of an object that is readable at least that far.
fn leading_id(bytes: &[u8]) -> Option<Value> {
    struct FindId<'a>(&'a mut Option<Value>);

    impl<'de> Visitor<'de> for FindId<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
            while members.next_key::<String>()?.is_some_and(|key| key != "id") {
                members.next_value::<IgnoredAny>()?;
            }
            *self.0 = Some(members.next_value()?);
            Ok(())
        }
    }

    let mut id = None;
    let _ = serde_json::Deserializer::from_slice(bytes).deserialize_map(FindId(&mut id));
    id.filter(is_id)
}

/// The id among the last members of an object.
fn trailing_id(bytes: &[u8]) -> Option<Value> {
    let tail = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
    // An `id` inside the arguments is followed by more than one closing brace, and does not parse.
    let mut members: Value =
        serde_json::from_str(&format!("{{{}", &tail[tail.rfind("\"id\"")?..])).ok()?;
    Some(members["id"].take()).filter(is_id)
}
