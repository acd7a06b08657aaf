//! Editing clients' JSON files, keeping their comments, order and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::clients::Hook;
use super::launch::{Server, is_our_hook};
use super::{Launch, NAME};

/// Comments and trailing commas, as editors allow; but no guess at a missing comma or quote.
fn options() -> ParseOptions {
    ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    }
}

fn value_of(text: &str) -> Result<Value, String> {
    let value: Option<Value> =
        jsonc_parser::parse_to_serde_value(text, &options()).map_err(|it| it.to_string())?;
    Ok(value.unwrap_or_default())
}

fn open(text: &str) -> Result<(CstRootNode, CstObject), String> {
    let root = CstRootNode::parse(text, &options()).map_err(|error| error.to_string())?;
    let top = root.object_value_or_create().ok_or("it is not a JSON object")?;
    Ok((root, top))
}

fn member(parent: &CstObject, name: &str) -> Result<CstObject, String> {
    // An edit would go to the first, and the client reads the last.
    let names = parent.properties().into_iter().filter_map(|it| it.name()?.decoded_value().ok());
    if names.filter(|other| other == name).count() > 1 {
        return Err(format!("it has `{name}` twice"));
    }
    parent.object_value_or_create(name).ok_or_else(|| format!("its `{name}` is not an object"))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(name, it)| (name.clone(), input(it))).collect(),
        ),
    }
}

/// Gives a member a value, unless it has it already.
fn set(object: &CstObject, now: &Value, name: &str, value: &Value) {
    match object.get(name) {
        Some(_) if now[name] == *value => {}
        Some(property) => property.set_value(input(value)),
        None => drop(object.append(name, input(value))),
    }
}

pub(super) fn registered(text: &str, section: &str) -> Result<Option<String>, String> {
    let entry = &value_of(text)?[section][NAME];
    Ok(["command", "url", "httpUrl"].iter().find_map(|key| entry[key].as_str()).map(str::to_owned))
}

pub(super) fn set_server(
    text: &str,
    section: &str,
    server: Option<&Server>,
) -> Result<String, String> {
    let now = &value_of(text)?[section][NAME];
    let (root, top) = open(text)?;
    match server {
        None if now.is_null() => return Ok(text.to_owned()),
        None => member(&top, section)?
            .get(NAME)
            .into_iter()
            .for_each(jsonc_parser::cst::CstObjectProp::remove),
        Some(server) if now.is_null() => {
            set(&member(&top, section)?, &Value::Null, NAME, &server.to_json());
        }
        // An entry for a team's server is the user's choice.
        Some(_) if now["url"].is_string() || now["httpUrl"].is_string() => {}
        Some(server) => {
            let entry = member(&member(&top, section)?, NAME)?;
            set(&entry, now, "command", &json!(server.command));
            if !server.accepts_args(
                &serde_json::from_value::<Vec<String>>(now["args"].clone()).unwrap_or_default(),
            ) {
                set(&entry, now, "args", &json!(server.args));
            }
            if let Some(home) = &server.home {
                set(&member(&entry, "env")?, &now["env"], "MOORLINE_HOME", &json!(home));
            }
        }
    }
    Ok(root.to_string())
}

pub(super) fn set_hooks(
    text: &str,
    hooks: &[Hook],
    grouped: bool,
    launch: Option<&Launch>,
) -> Result<String, String> {
    let now = value_of(text)?;
    let (root, top) = open(text)?;
    let mut changed = false;
    for (event, matcher, verb) in hooks {
        let wanted = launch.map(|launch| launch.hook(verb));
        if our_commands(&now["hooks"][event]) == Vec::from_iter(wanted.as_deref()) {
            continue;
        }
        changed = true;
        if !grouped && top.get("version").is_none() {
            top.append("version", input(&json!(1)));
        }
        let events = member(&top, "hooks")?;
        let entries = events
            .array_value_or_create(event)
            .ok_or_else(|| format!("its `{event}` is not a list"))?;
        remove_ours(&entries, &now["hooks"][event]);
        if let Some(command) = wanted {
            let mut entry = matcher.map_or(json!({}), |matcher| json!({ "matcher": matcher }));
            if grouped {
                entry["hooks"] = json!([{ "type": "command", "command": command, "timeout": 10 }]);
            } else {
                entry["command"] = command.into();
            }
            entries.append(input(&entry));
        } else if let Some(emptied) = events.get(event).filter(|_| entries.elements().is_empty()) {
            emptied.remove();
        }
    }
    Ok(if changed { root.to_string() } else { text.to_owned() })
}

/// Moorline's commands among an event's entries, in either shape.
fn our_commands(entries: &Value) -> Vec<&str> {
    let entries = entries.as_array().into_iter().flatten();
    let commands = entries.flat_map(|entry| {
        our_commands(&entry["hooks"]).into_iter().chain(entry["command"].as_str())
    });
    commands.filter(|command| is_our_hook(command)).collect()
}

/// Removes Moorline's commands, and a group that held nothing else.
fn remove_ours(entries: &CstArray, now: &Value) {
    for (node, entry) in entries.elements().into_iter().zip(now.as_array().into_iter().flatten()) {
        let inner = node.as_object().and_then(|group| group.array_value("hooks"));
        let inner = inner.filter(|_| !our_commands(&entry["hooks"]).is_empty());
        let is_emptied = inner.is_some_and(|inner| {
            remove_ours(&inner, &entry["hooks"]);
            inner.elements().is_empty()
        });
        if is_emptied || entry["command"].as_str().is_some_and(is_our_hook) {
            node.remove();
        }
    }
}
