//! The names and shapes that programs rely on. Wording may change, and anything may be added.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use super::tour::Tour;
use super::{RELEASES, load, save};
use crate::process::reference::all_help;
use crate::support::column;

type Set = BTreeSet<String>;

#[derive(Clone)]
pub(super) struct Interface {
    /// Each tool's input schema.
    schemas: BTreeMap<String, Value>,
    /// Each command's help, in lines.
    help: BTreeMap<String, Vec<String>>,
    /// The keys of what each tool and command gave on the tour.
    results: BTreeMap<String, Set>,
    /// Settings, routes, listed tools and prompts.
    names: BTreeMap<String, Set>,
}

impl Interface {
    pub(super) fn of(tour: &Tour) -> Self {
        let (sandbox, mut server) = (&tour.sandbox, tour.sandbox.serve_by_keyword());
        let mut schemas = BTreeMap::new();
        for tool in column(&server.call("m3_index", json!({}))["tools"], "name") {
            let mut described = server.call("m3_index", json!({ "tool": tool }));
            schemas.insert(tool.to_owned(), described["tools"][0]["input_schema"].take());
        }
        let in_lines =
            |(command, help): (_, String)| (command, help.lines().map(Into::into).collect());
        let mut listed = |kind: &str| {
            let reply = server.request(&format!("{kind}/list"), json!({}));
            column(&reply["result"][kind], "name").into_iter().map(Into::into).collect()
        };
        let settings = sandbox.text(&["config", "list"]);
        let settings = settings.lines().filter(|line| !line.starts_with(' '));
        let http = sandbox.serve_http(&[]);
        let mut routes: Set =
            ["/mcp", "/healthz", "/readyz", "/metrics", "/console/", "/partner/v1"]
                .into_iter()
                .filter(|path| http.get(path).status() != 404)
                .map(Into::into)
                .collect();
        let openapi: Value = serde_json::from_str(http.get("/v1/openapi.json").body()).unwrap();
        routes.extend(openapi["paths"].as_object().unwrap().keys().cloned());
        let names = [
            ("setting", settings.filter_map(|it| Some(it.split_once(" =")?.0.into())).collect()),
            ("route", routes),
            ("listed tool", listed("tools")),
            ("prompt", listed("prompts")),
        ];
        Self {
            schemas,
            help: all_help(sandbox, &[]).into_iter().map(in_lines).collect(),
            results: tour.results.clone(),
            names: names.map(|(kind, names)| (kind.to_owned(), names)).into(),
        }
    }

    pub(super) fn save(&self, release: &Path) {
        save(&release.join("schemas.json"), &self.schemas);
        save(&release.join("help.json"), &self.help);
        save(&release.join("results.json"), &self.results);
        save(&release.join("names.json"), &self.names);
    }

    fn load(release: &Path) -> Self {
        Self {
            schemas: load(&release.join("schemas.json")),
            help: load(&release.join("help.json")),
            results: load(&release.join("results.json")),
            names: load(&release.join("names.json")),
        }
    }

    /// How a program written against `old` could fail now.
    fn breaks_since(&self, old: &Self) -> Vec<String> {
        let mut breaks: Vec<_> =
            old.offers().difference(&self.offers()).map(|it| format!("gone: {it}")).collect();
        for (tool, schema) in &old.schemas {
            narrowings(tool, schema, self.schemas.get(tool).unwrap_or(schema), &mut breaks);
        }
        for (command, help) in &old.help {
            if self.help.get(command).is_some_and(|now| demands(now) > demands(help)) {
                breaks.push(format!("`{command}` requires more"));
            }
        }
        breaks
    }

    fn offers(&self) -> Set {
        let mut offers = Set::new();
        for (owner, parts) in self.results.iter().chain(&self.names) {
            offers.extend(parts.iter().map(|part| format!("{owner} {part}")));
        }
        for (command, help) in &self.help {
            offers.insert(command.clone());
            offers.extend(help.iter().flat_map(|it| flags(it)).map(|it| format!("{command} {it}")));
        }
        offers.extend(self.schemas.keys().map(|tool| format!("the tool {tool}")));
        offers
    }
}

/// The spellings that a line of help defines, each with `=` if it takes a value.
fn flags(line: &str) -> Vec<String> {
    let is_definition = line.starts_with("  -") || line.starts_with("      --");
    let words = line.trim_start().split("  ").next().filter(|_| is_definition).unwrap_or_default();
    let suffix = if words.contains('<') { "=" } else { "" };
    let names = words.split([' ', ',']).filter(|word| word.starts_with('-'));
    names.map(|name| format!("{name}{suffix}")).collect()
}

/// How many values a command's usage line says that it needs.
fn demands(help: &[String]) -> usize {
    let usage = help.iter().find(|line| line.starts_with("Usage:")).unwrap();
    usage.split(' ').filter(|word| word.starts_with('<')).count()
}

/// Each way in which `new` refuses or reads otherwise a value that `old` took.
fn narrowings(at: &str, old: &Value, new: &Value, breaks: &mut Vec<String>) {
    let list = |schema: &Value, key: &str| schema[key].as_array().cloned().unwrap_or_default();
    let within = |part: Vec<Value>, whole: Vec<Value>| part.iter().all(|it| whole.contains(it));
    let bound = |schema: &Value, key: &str, none| schema[key].as_f64().unwrap_or(none);
    let mut check = |holds: bool, key: &str| {
        breaks
            .extend((!holds).then(|| format!("{at}: {key} was {} and is {}", old[key], new[key])));
    };
    check(old["type"] == new["type"], "type");
    check(old["default"].is_null() || old["default"] == new["default"], "default");
    check(within(list(new, "required"), list(old, "required")), "required");
    let keeps_values = old["enum"].is_array() && within(list(old, "enum"), list(new, "enum"));
    check(new["enum"].is_null() || keeps_values, "enum");
    for key in ["maximum", "maxLength", "maxItems"] {
        check(bound(new, key, f64::MAX) >= bound(old, key, f64::MAX), key);
    }
    for key in ["minimum", "minLength", "minItems"] {
        check(bound(new, key, f64::MIN) <= bound(old, key, f64::MIN), key);
    }
    if old["items"].is_object() {
        narrowings(&format!("{at}[]"), &old["items"], &new["items"], breaks);
    }
    for (name, member) in old["properties"].as_object().into_iter().flatten() {
        narrowings(&format!("{at}.{name}"), member, &new["properties"][name], breaks);
    }
}

#[test]
fn a_program_written_against_any_release_keeps_working() {
    let now = Interface::of(&Tour::take());
    for tool in now.schemas.keys() {
        assert!(now.results.contains_key(tool), "the tour should call {tool}");
    }
    for release in RELEASES.iter() {
        assert_eq!(now.breaks_since(&Interface::load(release)), [""; 0], "{}", release.display());
    }
}

#[test]
fn each_kind_of_break_is_noticed_and_an_addition_is_not() {
    let old = Interface::load(&RELEASES[0]);
    let after = |change: &dyn Fn(&mut Interface)| {
        let mut new = old.clone();
        change(&mut new);
        new.breaks_since(&old).len()
    };
    let note = |pointer: &'static str, value: Value| {
        after(&|new| {
            let schema = new.schemas.get_mut("remember_note").unwrap();
            *schema.pointer_mut(pointer).unwrap() = value.clone();
        })
    };
    let reworded = |from: &str, to: &str| {
        after(&|new| {
            let help = new.help.get_mut("moorline search").unwrap();
            *help = help.iter().map(|line| line.replace(from, to)).collect();
        })
    };
    let breaks = [
        after(&|new| drop(new.schemas.remove("hydrate"))),
        after(&|new| drop(new.results.get_mut("hydrate").unwrap().pop_first())),
        after(&|new| drop(new.names.get_mut("setting").unwrap().pop_first())),
        note("/properties/title", Value::Null),
        note("/properties/tags/items/type", json!("integer")),
        note("/properties/kind/enum", json!(["fact"])),
        note("/required", json!(["title", "tags"])),
        reworded("--limit", "--count"),
        reworded("[OPTIONS]", "--scope <SCOPE>"),
    ];
    assert_eq!(breaks, [1; 9]);
    assert_eq!([note("/required", json!([])), reworded("How many", "The number of")], [0, 0]);
}
