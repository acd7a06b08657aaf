//! Codex: what the model sent and got, and events that tell the same with more detail.
//!
//! Which of the two a version writes varies, so both are read and the repeats are dropped.

use serde_json::Value;

use super::{Event, Log, element};
use crate::action::{Action, FileChange, Outcome, Status, hunks_of_diff, text_of};
use crate::text::is_in;

const ENVELOPES: &str = "session_meta turn_context response_item event_msg compacted world_state";
const ITEMS: &str = "message reasoning function_call function_call_output custom_tool_call \
    custom_tool_call_output local_shell_call";
const BOOKKEEPING: &str = "compacted compaction context_compaction ghost_snapshot \
    image_generation_call reasoning token_usage_record tool_search_call tool_search_output \
    web_search_call world_state";
/// How the messages start that Codex writes in the user's name, other than elements.
const CLIENTS_OWN: [&str; 3] =
    ["# AGENTS.md instructions", "Warning: ", "Another language model started to solve"];

pub(super) fn is_its(record: &Value) -> bool {
    match record["type"].as_str() {
        Some(kind) if record["payload"].is_object() => is_in(ENVELOPES, kind),
        // The first versions wrote bare items, after a bare header.
        Some(kind) => {
            is_in(ITEMS, kind) && (record["content"].is_array() || record["call_id"].is_string())
        }
        None => {
            record["record_type"].is_string()
                || (record["id"].is_string() && record.get("instructions").is_some())
        }
    }
}

pub(super) fn read(record: &Value, log: &mut Log) -> bool {
    let payload = &record["payload"];
    match record["type"].as_str() {
        Some("session_meta") => {
            if log.session.id.is_none() {
                log.session.is_delegated = payload["source"].get("subagent").is_some();
            }
            log.set_id(&payload["session_id"]);
            log.set_id(&payload["id"]);
            log.set_folder(payload["cwd"].as_str());
        }
        Some("turn_context") => log.set_folder(payload["cwd"].as_str()),
        Some("event_msg") => event(payload, log),
        Some("response_item") => return item(payload, log),
        Some(_) => return item(record, log),
        None if is_its(record) => log.set_id(&record["id"]),
        None => return false,
    }
    true
}

fn item(item: &Value, log: &mut Log) -> bool {
    let name = item["name"].as_str().unwrap_or_default();
    match item["type"].as_str().unwrap_or_default() {
        "message" if item["role"] == "assistant" => log.agent(&text_of(&item["content"])),
        "message" if item["role"] == "user" => user(&item["content"], log),
        "message" => {}
        "function_call" => {
            let arguments = item["arguments"].as_str().and_then(|it| serde_json::from_str(it).ok());
            let arguments: Value = arguments.unwrap_or_else(|| item["arguments"].clone());
            let process = arguments["session_id"].to_string();
            let mut running = log.calls.iter_mut().filter(|_| name == "write_stdin");
            match running.find(|it| it.process.as_ref().is_some_and(|it| it.0 == process)) {
                Some(call) => item["call_id"].as_str().unwrap_or_default().clone_into(&mut call.id),
                None => log.call(&item["call_id"], Action::of(name, &arguments)),
            }
        }
        "custom_tool_call" => log.call(&item["call_id"], Action::of(name, &item["input"])),
        "local_shell_call" => log.call(&item["call_id"], Action::of("shell", &item["action"])),
        "function_call_output" | "custom_tool_call_output" => output(item, log),
        other => return is_in(BOOKKEEPING, other),
    }
    true
}

fn user(content: &Value, log: &mut Log) {
    let parts = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    let mut typed = Vec::new();
    for text in parts.iter().map(text_of) {
        let text = text.trim();
        if text.starts_with("<hook_prompt") {
            log.push(Event::Prodded);
        } else if text.starts_with("<environment_context>") {
            log.set_folder(element(text, "cwd"));
        } else if !(is_element(text) || CLIENTS_OWN.iter().any(|it| text.starts_with(it))) {
            // An editor puts its open files before the request.
            let request = text.rsplit("## My request for Codex:").next().unwrap_or(text);
            typed.push(request.trim().to_owned());
        }
    }
    if !typed.is_empty() {
        log.calls.retain(|call| call.process.is_none());
        log.user(&typed.join("\n\n"));
    }
}

fn is_element(text: &str) -> bool {
    let tag = text.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
    tag.is_some_and(|tag| {
        let is_clients = tag.contains('_') || is_in("skill image /image", tag);
        is_clients && text.ends_with('>')
    })
}

fn output(item: &Value, log: &mut Log) {
    let Some(mut call) = log.take_call(&item["call_id"]) else { return };
    let text = text_of(&item["output"]);
    let mut outcome = Outcome::of(&item["output"], Status::Unknown);
    if let Some((_, earlier)) = call.process.take() {
        outcome = Outcome::new(outcome.status, &(earlier + "\n" + &outcome.output));
    }
    let mut head = text.lines().take(4);
    if let Some(process) = head.find_map(|it| it.strip_prefix("Process running with session ID ")) {
        call.process = Some((process.trim().to_owned(), outcome.output));
        return log.calls.push(call);
    }
    if outcome.status == Status::Unknown {
        if text.len() < 200 && ["rejected by user", "aborted"].iter().any(|it| text.contains(it)) {
            return log.push(Event::Stopped(Some(call.action)));
        }
        if matches!(call.action, Action::Edit(_)) {
            let is_applied = text.starts_with("Success") || text.starts_with("Done");
            outcome.status = if is_applied { Status::Passed } else { Status::Failed };
        }
    }
    log.done(call.id, call.action, outcome);
}

fn event(event: &Value, log: &mut Log) {
    let is_item = event["type"] == "item_completed";
    let it = if is_item { &event["item"] } else { event };
    let id = &it[if is_item { "id" } else { "call_id" }];
    let status = match it["status"].as_str() {
        Some("declined") => Status::Unfinished,
        Some("failed") => Status::Failed,
        _ if it["success"] == false => Status::Failed,
        _ => Status::Passed,
    };
    let action = match it["type"].as_str().unwrap_or_default() {
        "user_message" => return user(&it["message"], log),
        "UserMessage" => return user(&it["content"], log),
        "agent_message" => return log.agent(&text_of(&it["message"])),
        "AgentMessage" => return log.agent(&text_of(&it["content"])),
        "task_complete" => return log.calls.clear(),
        "turn_aborted" => {
            log.calls.clear();
            return log.push(Event::Stopped(None));
        }
        "exec_command_end" | "CommandExecution" => Action::of("shell", it),
        "patch_apply_end" | "FileChange" => changes(&it["changes"]),
        "mcp_tool_call_end" | "McpToolCall" => {
            let call = it.get("invocation").unwrap_or(it);
            Action::of(
                &format!("mcp_{}", call["tool"].as_str().unwrap_or_default()),
                &call["arguments"],
            )
        }
        _ => return,
    };
    let called = log.take_call(id).map(|call| call.action);
    log.calls.retain(|call| call.process.as_ref().is_none_or(|own| it["process_id"] != own.0));
    let action = match (action, called) {
        (Action::Other, Some(called)) => called,
        (Action::Edit(changes), Some(called)) if changes.is_empty() => called,
        (action, _) => action,
    };
    let id = id.as_str().unwrap_or_default().to_owned();
    if status == Status::Unfinished {
        log.push(Event::Stopped(Some(action)));
    } else if !log.ended.contains(&id) {
        log.done(id, action, Outcome::of(it, status));
    }
}

fn changes(by_path: &Value) -> Action {
    let change = |(path, it): (&String, &Value)| FileChange {
        path: it["move_path"].as_str().unwrap_or(path).to_owned(),
        hunks: hunks_of_diff(it["unified_diff"].as_str().unwrap_or_default()),
        content: it["content"].as_str().filter(|_| it["type"] == "add").map(str::to_owned),
        before: None,
    };
    Action::Edit(by_path.as_object().into_iter().flatten().map(change).collect())
}
