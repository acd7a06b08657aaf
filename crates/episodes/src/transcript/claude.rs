//! Claude Code: a record for each message, whose blocks are words, calls and results.

use moorline_memory::chat::user_text;
use serde_json::Value;

use super::{Event, Log};
use crate::action::{Action, Outcome, Status, text_of};
use crate::text::is_in;

const BOOKKEEPING: &str = "agent-color agent-name agent-setting ai-title api-request \
    api-request-blob api-request-route api-request-shape atis-latch call-started custom-title \
    file-history-delta file-history-snapshot last-prompt mode permission-mode pr-link progress \
    summary system tag tools-used worktree-state";
const REFUSALS: [&str; 3] = [
    "The user doesn't want to",
    "Permission for this tool use was denied",
    "[Request interrupted by user",
];

pub(super) fn is_its(record: &Value) -> bool {
    let kind = record["type"].as_str().unwrap_or_default();
    (matches!(kind, "user" | "assistant") && record["message"].is_object())
        || (!kind.is_empty() && record["sessionId"].is_string())
        || matches!(kind, "summary" | "file-history-snapshot")
}

pub(super) fn read(record: &Value, log: &mut Log) -> bool {
    let kind = record["type"].as_str().unwrap_or_default();
    let is_sidechain = record["isSidechain"] == true;
    if matches!(kind, "user" | "assistant") && log.session.id.is_none() {
        log.session.is_delegated = is_sidechain;
        log.set_id(&record["sessionId"]);
    }
    log.set_folder(record["cwd"].as_str());
    // Older versions write a subagent's records among its parent's. Only its deeds count there.
    let is_heard = is_sidechain == log.session.is_delegated && is_spoken(record);
    match kind {
        "user" | "assistant" => return message(record, kind == "user", is_heard, log),
        "attachment" => {
            let it = &record["attachment"];
            let is_typed = matches!(it["commandMode"].as_str(), None | Some("prompt"));
            if it["type"] == "queued_command" && is_typed && is_heard && is_spoken(it) {
                log.user(&text_of(&it["prompt"]));
            }
        }
        "queue-operation" if record["operation"] == "remove" => {
            log.user(&text_of(&record["content"]));
        }
        _ => return kind == "queue-operation" || is_in(BOOKKEEPING, kind),
    }
    true
}

/// The client and other agents write in the user's name too, and say so.
fn is_spoken(record: &Value) -> bool {
    ["isMeta", "isCompactSummary", "isApiErrorMessage"].iter().all(|flag| record[flag] != true)
        && matches!(record["origin"]["kind"].as_str(), None | Some("human" | "user"))
        && record["message"]["model"] != "<synthetic>"
}

fn message(record: &Value, is_users: bool, is_heard: bool, log: &mut Log) -> bool {
    let content = &record["message"]["content"];
    let blocks = content.as_array().map(Vec::as_slice).unwrap_or_default();
    let texts =
        blocks.iter().filter(|it| it["type"] == "text").filter_map(|it| it["text"].as_str());
    let text = texts.chain(content.as_str()).collect::<Vec<_>>().join("\n\n");
    if !is_users && is_heard {
        log.agent(&text);
    }
    for block in blocks {
        if block["type"] == "tool_use" {
            let name = block["name"].as_str().unwrap_or_default();
            log.call(&block["id"], Action::of(name, &block["input"]));
        } else if block["type"] == "tool_result" {
            result(block, &record["toolUseResult"], log);
        }
    }
    if is_users && text.starts_with("Stop hook feedback:") {
        log.push(Event::Prodded);
    } else if is_users && is_heard && !text.is_empty() {
        if text.starts_with("[Request interrupted by user") {
            log.push(Event::Stopped(None));
        }
        log.calls.clear();
        if !text.starts_with("<bash-input>") {
            log.user(&text);
        }
    }
    content.is_array() || content.is_string()
}

fn result(block: &Value, details: &Value, log: &mut Log) {
    let call = log.take_call(&block["tool_use_id"]);
    let text = text_of(&block["content"]);
    let is_error = block["is_error"] == true;
    // A file or a command's output may begin with any words at all.
    let is_plain = call.as_ref().is_none_or(|it| it.action == Action::Other);
    if (is_error || is_plain) && REFUSALS.iter().any(|it| text.starts_with(it)) {
        log.push(Event::Stopped(call.map(|it| it.action)));
        log.user(user_text::feedback(&text).unwrap_or_default());
    } else if let Some(answers) = user_text::answers(&text).filter(|_| is_plain) {
        log.push(Event::Answers(answers.to_owned()));
    } else if let Some(mut call) = call {
        call.action.learn(details);
        let is_refused = ["<tool_use_error>", "Permission to use", "Claude requested permissions"];
        let outcome = if is_error && is_refused.iter().any(|it| text.starts_with(it))
            || details["backgroundTaskId"].is_string()
            || details["interrupted"] == true
        {
            Outcome::new(Status::Unfinished, "")
        } else if is_error {
            Outcome { status: Status::Failed, ..Outcome::of(&Value::String(text), Status::Failed) }
        } else {
            Outcome::new(Status::Passed, &text)
        };
        log.done(call.id, call.action, outcome);
    }
}
