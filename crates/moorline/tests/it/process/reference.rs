//! `docs/reference` is made from the binary. `MOORLINE_UPDATE_DOCS=1` writes it anew.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Sandbox, column};

fn assert_current(page: &str, body: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference").join(page);
    let wanted = format!(
        "<!-- Generated from the binary; see CONTRIBUTING.md. -->\n\n{}\n",
        body.trim_end()
    );
    if std::env::var_os("MOORLINE_UPDATE_DOCS").is_some() {
        std::fs::write(&path, &wanted).unwrap();
    }
    let found = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(
        found == wanted,
        "docs/reference/{page} is out of date: run this test with MOORLINE_UPDATE_DOCS=1"
    );
}

fn argument_row(name: &str, schema: &Value, required: bool) -> String {
    let item = if schema["type"] == "array" { &schema["items"] } else { schema };
    let words = |values: Vec<&str>| {
        values.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(" ")
    };
    let kind = match (item["enum"].as_array(), item["properties"].as_object()) {
        (Some(values), _) => words(values.iter().filter_map(Value::as_str).collect()),
        (_, Some(members)) => {
            format!("{{{}}}", words(members.keys().map(String::as_str).collect()))
        }
        _ => item["type"].as_str().unwrap().to_owned(),
    };
    let (list, star) =
        (if schema["type"] == "array" { "list of " } else { "" }, if required { "*" } else { "" });
    let default =
        schema.get("default").map(|value| format!(" (default {value})")).unwrap_or_default();
    format!(
        "| `{name}`{star} | {list}{kind} | {}{default} |\n",
        schema["description"].as_str().unwrap()
    )
}

#[test]
fn the_tool_reference_is_current() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let listing = server.request("tools/list", json!({}));
    let listed = column(&listing["result"]["tools"], "name");
    let mut page = String::from(
        "# Tools\n\n`*` marks a required argument. [The catalog](../catalog.md) gives the rules that all tools share.\n",
    );
    let index = server.call("m3_index", json!({}));
    for domain in
        index["tools"].as_array().unwrap().chunk_by(|one, next| one["domain"] == next["domain"])
    {
        writeln!(page, "\n## {}", domain[0]["domain"].as_str().unwrap()).unwrap();
        for brief in domain {
            let name = brief["name"].as_str().unwrap();
            let tool = &server.call("m3_index", json!({ "tool": name }))["tools"][0];
            let marks = [
                (listed.contains(&name), " *Listed.*"),
                (tool["destructive"] == true, " *Destructive.*"),
            ];
            let marks: String =
                marks.iter().filter(|(holds, _)| *holds).map(|(_, mark)| *mark).collect();
            writeln!(page, "\n### `{name}`\n\n{}{marks}", tool["description"].as_str().unwrap())
                .unwrap();
            let row = |argument: &Value| {
                let name = argument["name"].as_str().unwrap();
                argument_row(
                    name,
                    &tool["input_schema"]["properties"][name],
                    argument["required"] == true,
                )
            };
            let rows: String = brief["args"].as_array().unwrap().iter().map(row).collect();
            if !rows.is_empty() {
                write!(page, "\n| Argument | Type | Meaning |\n|---|---|---|\n{rows}").unwrap();
            }
            let other = &tool["without_namespace"];
            if let Some(description) = other["description"].as_str() {
                write!(page, "\n{description}\n\n| Argument | Type | Meaning |\n|---|---|---|\n")
                    .unwrap();
                for (name, schema) in other["input_schema"]["properties"].as_object().unwrap() {
                    let required = other["input_schema"]["required"].as_array().unwrap();
                    if !["store", "database", "timeout"].contains(&name.as_str()) {
                        page.push_str(&argument_row(name, schema, required.contains(&json!(name))));
                    }
                }
            }
        }
    }
    assert_current("tools.md", &page);
}

/// Each command's help, and that of each command below it, by the words that run it.
pub(crate) fn all_help(sandbox: &Sandbox, words: &[&str]) -> Vec<(String, String)> {
    let help = sandbox.text(&[words, &["--help"]].concat()).replace("moorline.exe", "moorline");
    let shared = help.find("Options for every command:").filter(|_| !words.is_empty());
    let own: Vec<&str> =
        help[..shared.unwrap_or(help.len())].trim_end().lines().map(str::trim_end).collect();
    let below = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .flat_map(|name| all_help(sandbox, &[words, &[name]].concat()));
    std::iter::once(([&["moorline"], words].concat().join(" "), own.join("\n")))
        .chain(below)
        .collect()
}

#[test]
fn the_command_reference_is_current() {
    let mut page = String::from(
        "# Commands\n\nA command exits with 0, with 1 for a failure, or with 2 for wrong usage. A hook always exits with 0.\n",
    );
    for (command, help) in all_help(&Sandbox::offline().on_sqlite(), &[]) {
        writeln!(page, "\n## `{command}`\n\n```text\n{help}\n```").unwrap();
    }
    assert_current("commands.md", &page);
}

#[test]
fn the_settings_reference_is_current() {
    let page = format!(
        "# Settings\n\nThey are in `config.toml` under `MOORLINE_HOME`, and `moorline config set KEY VALUE` changes one.\n\
         A running server reads them again only where that is said. These are the defaults:\n\n```text\n{}```",
        Sandbox::offline().text(&["config", "list"]).replace(" \n", "\n")
    );
    assert_current("settings.md", &page);
}
