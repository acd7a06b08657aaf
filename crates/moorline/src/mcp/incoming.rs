//! Turning input lines into messages, so that no line goes unanswered.
//!
//! A client waits for ever on a request that is dropped, so one that is too long, nested too deep or
//! holds half an emoji gets an error with its id. A line that is no JSON at all has none.

use std::io::{self, BufRead, BufReader, Read};

use moorline_memory::limits::check_json_parts;
use rmcp::model::ClientJsonRpcMessage;
use serde::Deserialize;
use serde_json::{Value, json};

const MOST_BYTES: usize = 16 << 20;
/// The replies to a list are all held until the last is ready.
const MOST_IN_LIST: usize = 1000;
/// How far an oversized line is read for its id, which clients often write last.
const MOST_BYTES_FOR_ID: u64 = 64 << 20;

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
            let mut rest = RestOfLine { input, has_ended: false };
            let id = id_of(BufReader::new(bytes.chain(&mut rest).take(MOST_BYTES_FOR_ID)));
            if !rest.has_ended {
                input.skip_until(b'\n')?;
            }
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

/// Reads up to the next line break.
struct RestOfLine<'a, R> {
    input: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
        let (mut piece, most) = (Vec::new(), if self.has_ended { 0 } else { buffer.len() });
        self.input.by_ref().take(most as u64).read_until(b'\n', &mut piece)?;
        self.has_ended |= piece.ends_with(b"\n");
        io::Write::write(&mut buffer, &piece)
    }
}

fn parse(bytes: &[u8]) -> Line {
    let refuse = |code, message: &str| {
        let id = id_of(bytes);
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
    // The server asks a client for its roots, so a reply is a message too.
    let is_reply = id.is_some() && ["result", "error"].iter().any(|it| value[it].is_object());
    if !value["method"].is_string() && !is_reply {
        return Err(refuse("the message names no `method`"));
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

/// The id of a message. Its other members are passed over, which their size and depth do not hinder.
fn id_of(message: impl Read) -> Option<Value> {
    #[derive(Deserialize)]
    struct Envelope {
        id: Value,
    }
    serde_json::from_reader(message).ok().map(|it: Envelope| it.id).filter(is_id)
}
