//! Editing clients' JSON files, keeping their comments, order and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value, json};

use super::NAME;
use super::clients::Hook;
use super::launch::{Server, is_our_hook};

/// What earlier releases wrote. Any other matcher is the user's choice.
const FORMER_MATCHERS: [&str; 2] = ["Read|Edit|MultiEdit|Write|NotebookEdit|Bash", "Read|Write"];

/// Comments and trailing commas, as editors allow; but no guess at a missing comma or quote.
fn options() -> ParseOptions {
    ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    }
}

pub(super) fn value_of(text: &str) -> Result<Value, String> {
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

pub(super) fn set_server(
    text: &str,
    section: &str,
    server: Option<&Server>,
) -> Result<String, String> {
    let now = &value_of(text)?[section][NAME];
    let (root, top) = open(text)?;
    match server {
        None if now.is_null() => return Ok(text.to_owned()),
        None => {
            member(&top, section)?.get(NAME).into_iter().for_each(CstObjectProp::remove);
            remove_if_empty(&top, section);
        }
        Some(server) if now.is_null() => {
            set(&member(&top, section)?, &Value::Null, NAME, &server.to_json());
        }
        // An entry for a team's server is the user's choice.
        Some(_) if now["url"].is_string() || now["httpUrl"].is_string() => {}
        Some(server) => {
            let entry = member(&member(&top, section)?, NAME)?;
            set(&entry, now, "command", &json!(server.command));
            let args: Vec<String> = serde_json::from_value(now["args"].clone()).unwrap_or_default();
            set(&entry, now, "args", &json!(server.args_keeping(&args)));
            for (name, value) in &server.variables {
                set(&member(&entry, "env")?, &now["env"], name, &json!(value));
            }
        }
    }
    Ok(root.to_string())
}

pub(super) fn set_list_server(text: &str, server: Option<&Server>) -> Result<String, String> {
    let now = &value_of(text)?["mcp"][NAME];
    let Some(server) = server.filter(|_| !now["url"].is_string()) else {
        return set_server(text, "mcp", server);
    };
    let words: Vec<String> = serde_json::from_value(now["command"].clone()).unwrap_or_default();
    let own = server.args_keeping(words.get(1..).unwrap_or_default());
    let (root, top) = open(text)?;
    let entry = member(&member(&top, "mcp")?, NAME)?;
    set(&entry, now, "type", &json!("local"));
    set(&entry, now, "command", &json!([std::slice::from_ref(&server.command), &own].concat()));
    for (name, value) in &server.variables {
        set(&member(&entry, "environment")?, &now["environment"], name, &json!(value));
    }
    Ok(root.to_string())
}

/// Puts `words` into the list at `section.key`, or takes them out of it.
pub(super) fn set_in_list(
    text: &str,
    [section, key]: [&str; 2],
    words: &[String],
    is_wanted: bool,
) -> Result<String, String> {
    let now = value_of(text)?[section][key].as_array().cloned().unwrap_or_default();
    if words.iter().all(|word| now.contains(&json!(word)) == is_wanted) {
        return Ok(text.to_owned());
    }
    let (root, top) = open(text)?;
    let parent = member(&top, section)?;
    let list =
        parent.array_value_or_create(key).ok_or_else(|| format!("its `{key}` is not a list"))?;
    if is_wanted {
        for word in words.iter().map(|it| json!(it)).filter(|it| !now.contains(it)) {
            list.append(input(&word));
        }
    } else {
        let ours = list
            .elements()
            .into_iter()
            .zip(&now)
            .filter(|(_, it)| words.iter().any(|word| *it == word));
        ours.for_each(|(node, _)| node.remove());
        parent
            .get(key)
            .filter(|_| list.elements().is_empty())
            .into_iter()
            .for_each(CstObjectProp::remove);
        remove_if_empty(&top, section);
    }
    Ok(root.to_string())
}

/// Removes a member that held nothing but what was Moorline's.
fn remove_if_empty(parent: &CstObject, name: &str) {
    let is_bare = |it: CstObject| it.to_string().trim_matches(['{', '}']).trim().is_empty();
    if let Some(member) = parent.get(name).filter(|it| it.object_value().is_some_and(is_bare)) {
        member.remove();
    }
}

/// Hooks that come in groups have a `timeout`.
pub(super) fn set_hooks(
    text: &str,
    hooks: &[Hook],
    timeout: Option<u32>,
    command_for: impl Fn(&str) -> Option<Value>,
) -> Result<String, String> {
    let now = value_of(text)?;
    let (root, top) = open(text)?;
    let mut changed = false;
    for (event, matcher, verb) in hooks {
        let wanted = command_for(verb);
        let mut entries = now["hooks"][event].as_array().into_iter().flatten();
        let is_outdated = entries.any(|it| {
            let is_ours = !our_commands(&json!([it])).is_empty();
            is_ours && it["matcher"].as_str().is_some_and(|own| FORMER_MATCHERS.contains(&own))
        });
        if !is_outdated
            && our_commands(&now["hooks"][event])
                == Vec::from_iter(wanted.as_ref().and_then(command_line))
        {
            continue;
        }
        changed = true;
        if timeout.is_none() && top.get("version").is_none() {
            top.append("version", input(&json!(1)));
        }
        let events = member(&top, "hooks")?;
        let entries = events
            .array_value_or_create(event)
            .ok_or_else(|| format!("its `{event}` is not a list"))?;
        remove_ours(&entries, &now["hooks"][event]);
        if let Some(Value::Object(command)) = wanted {
            let mut entry = matcher.map_or(json!({}), |matcher| json!({ "matcher": matcher }));
            let mut hook = &mut entry;
            if timeout.is_some() {
                hook["hooks"] = json!([{}]);
                hook = &mut hook["hooks"][0];
            }
            hook["type"] = "command".into();
            for (key, value) in command {
                hook[key] = value;
            }
            if let Some(timeout) = timeout.filter(|_| hook["timeout"].is_null()) {
                hook["timeout"] = timeout.into();
            }
            entries.append(input(&entry));
        } else if let Some(emptied) = events.get(event).filter(|_| entries.elements().is_empty()) {
            emptied.remove();
            remove_if_empty(&top, "hooks");
        }
    }
    Ok(if changed { root.to_string() } else { text.to_owned() })
}

/// A hook's `command`, with its `args` if it has any.
fn command_line(hook: &Value) -> Option<String> {
    let args = hook["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
    Some([hook["command"].as_str()?].into_iter().chain(args).collect::<Vec<_>>().join(" "))
}

/// Moorline's commands among an event's entries, in either shape.
fn our_commands(entries: &Value) -> Vec<String> {
    let entries = entries.as_array().into_iter().flatten();
    let commands = entries
        .flat_map(|entry| our_commands(&entry["hooks"]).into_iter().chain(command_line(entry)));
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
        if is_emptied || command_line(entry).is_some_and(|it| is_our_hook(&it)) {
            node.remove();
        }
    }
}
