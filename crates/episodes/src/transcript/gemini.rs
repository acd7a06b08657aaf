//! Gemini CLI: a message is written again whenever it grows, with its calls and their results.
//! Older versions keep all messages in one JSON document.

use moorline_tree::ContentHash;
use serde_json::Value;

use super::{Event, Log};
use crate::action::{Action, Outcome, Status, text_of};
use crate::text::is_in;

/// How the messages start that Gemini CLI writes itself.
const CLIENTS_OWN: [&str; 5] = [
    "<session_context>",
    "<state_snapshot>",
    "This is the Gemini CLI. We are setting up",
    "System: ",
    "I ran the following shell command:",
];

pub(super) fn is_its(record: &Value) -> bool {
    let is_message = record["id"].is_string()
        && record.get("content").is_some()
        && matches!(record["type"].as_str(), Some("user" | "gemini"));
    is_message
        || ["projectHash", "$set"].iter().any(|key| record.get(key).is_some())
        || (record["sessionId"].is_string() && record["messages"].is_array())
}

pub(super) fn read(record: &Value, log: &mut Log) -> bool {
    if record["type"].is_string() {
        return message(record, log);
    }
    let header = record.get("$set").unwrap_or(record);
    log.set_id(&header["sessionId"]);
    log.session.is_delegated |= header["kind"] == "subagent";
    let messages = header["messages"].as_array().into_iter().flatten();
    let unknown = messages.filter(|it| !message(it, log)).count();
    unknown == 0
        && ["sessionId", "$set", "$patch", "$rewindTo"].iter().any(|key| record.get(key).is_some())
}

fn message(message: &Value, log: &mut Log) -> bool {
    let (id, kind) = (message["id"].to_string(), message["type"].as_str().unwrap_or_default());
    log.set_time(&message["timestamp"]);
    let text = words(
        message.get("displayContent").filter(|it| !it.is_null()).unwrap_or(&message["content"]),
    );
    if let Some((_, rest)) =
        text.split_once("Workspace Directories:**").filter(|_| text.starts_with(CLIENTS_OWN[0]))
    {
        log.set_folder(rest.trim_start().lines().next().and_then(|it| it.strip_prefix("- ")));
    }
    let is_heard = !text.is_empty()
        && !CLIENTS_OWN.iter().any(|it| text.starts_with(it))
        && is_new(&[&id, &text], log);
    match kind {
        "user" if is_heard => log.user(&text),
        "gemini" if is_heard => log.agent(&text),
        "info" if is_heard && text.starts_with("Request cancelled") => {
            log.push(Event::Stopped(None));
        }
        _ => {}
    }
    for (position, call) in message["toolCalls"].as_array().into_iter().flatten().enumerate() {
        let status = match call["status"].as_str() {
            Some("success") => Status::Passed,
            Some("error") => Status::Failed,
            Some("cancelled") => Status::Unfinished,
            _ => continue,
        };
        let own_id = call["id"].as_str().map_or_else(|| position.to_string(), str::to_owned);
        if !is_new(&[&id, "call", &own_id], log) {
            continue;
        }
        log.set_time(&call["timestamp"]);
        let mut action = Action::of(call["name"].as_str().unwrap_or_default(), &call["args"]);
        action.learn(&call["resultDisplay"]);
        if status == Status::Unfinished {
            log.push(Event::Stopped(Some(action)));
        } else {
            let result = call["result"].get(0).unwrap_or(&call["result"]);
            let response = result.pointer("/functionResponse/response").unwrap_or(result);
            log.done(own_id, action, Outcome::of(response, status));
        }
    }
    is_in("user gemini info warning error", kind)
}

/// A message's words, without thoughts, what hooks added, and the files that it refers to.
fn words(content: &Value) -> String {
    let parts = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    let texts: Vec<String> = parts.iter().filter(|it| it["thought"] != true).map(text_of).collect();
    let text = texts.join("\n");
    let text = text.split("--- Content from referenced files ---").next().unwrap_or_default();
    let mut pieces = text.split("<hook_context>");
    let first = pieces.next().unwrap_or_default();
    let others = pieces.filter_map(|it| Some(it.split_once("</hook_context>")?.1));
    std::iter::once(first).chain(others).collect::<String>().trim().to_owned()
}

fn is_new(parts: &[&str], log: &mut Log) -> bool {
    let hash = u64::from_str_radix(&ContentHash::of(parts).hex(6), 16);
    log.session.seen.insert(hash.unwrap_or_default())
}
