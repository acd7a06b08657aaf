//! What a release's docs showed to programs: tools, arguments, result keys, commands, flags,
//! settings and routes. None of it may go or narrow without an upgrade step in the changelog.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tour::Tour;
use super::{RELEASES, load, save};
use crate::process::reference::all_help;
use crate::support::column;
use crate::support::disk::files_under;

type Set = BTreeSet<String>;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub(super) static TODAY: LazyLock<Interface> = LazyLock::new(|| Interface::of(&Tour::take()));

#[derive(Clone)]
pub(super) struct Interface {
    /// Each tool's input schema.
    schemas: BTreeMap<String, Value>,
    commands: BTreeMap<String, Usage>,
    /// The keys of what each tool and command gave on the tour, as `.path.to.key: type`.
    results: BTreeMap<String, Set>,
    /// Settings, routes, listed tools and prompts.
    names: BTreeMap<String, Set>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Usage {
    /// Each with `=` if it takes a value.
    flags: Set,
    /// How many values the command needs.
    required: usize,
}

/// One way in which a program that follows a release's docs could fail now.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Break {
    /// The tool, argument, key, flag or other name that its upgrade step must mention.
    name: String,
    what: String,
}

impl Interface {
    pub(super) fn of(tour: &Tour) -> Self {
        let (sandbox, mut server) = (&tour.sandbox, tour.sandbox.serve_by_keyword());
        let mut schemas = BTreeMap::new();
        for tool in column(&server.call("m3_index", json!({}))["tools"], "name") {
            let mut described = server.call("m3_index", json!({ "tool": tool }));
            schemas.insert(tool.to_owned(), described["tools"][0]["input_schema"].take());
        }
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
        let usages = all_help(sandbox, &[]).into_iter();
        Self {
            schemas,
            commands: usages.map(|(command, help)| (command, Usage::of(&help))).collect(),
            results: tour.results.clone(),
            names: names.map(|(kind, names)| (kind.to_owned(), names)).into(),
        }
    }

    /// Records it, without the result keys that the docs never name.
    pub(super) fn save(&self, release: &Path) {
        let repository = Path::new(REPOSITORY);
        let pages = ["README.md", "docs"].map(|it| files_under(&repository.join(it)));
        let pages = pages.iter().flat_map(BTreeMap::values).map(|it| String::from_utf8_lossy(it));
        let docs = pages.collect::<Vec<_>>().join("\n");
        let documented: BTreeSet<&str> = words(&docs).collect();
        let mut results = self.results.clone();
        for keys in results.values_mut() {
            keys.retain(|key| key_path(key).all(|part| documented.contains(part)));
        }
        save(&release.join("schemas.json"), &self.schemas);
        save(&release.join("commands.json"), &self.commands);
        save(&release.join("results.json"), &results);
        save(&release.join("names.json"), &self.names);
    }

    fn load(release: &Path) -> Self {
        Self {
            schemas: load(&release.join("schemas.json")),
            commands: load(&release.join("commands.json")),
            results: load(&release.join("results.json")),
            names: load(&release.join("names.json")),
        }
    }

    /// Whether any result has a key of this name.
    pub(super) fn has_key(&self, name: &str) -> bool {
        self.results.values().flatten().any(|key| key_path(key).any(|part| part == name))
    }

    fn breaks_since(&self, old: &Self) -> Vec<Break> {
        let offers = self.offers();
        let mut breaks: Vec<_> =
            old.offers().into_iter().filter(|it| !offers.contains(it)).collect();
        for (tool, schema) in &old.schemas {
            narrowings(tool, schema, self.schemas.get(tool).unwrap_or(schema), &mut breaks);
        }
        for (command, usage) in &old.commands {
            if self.commands.get(command).is_some_and(|now| now.required > usage.required) {
                let what = format!("{command} requires more");
                breaks.push(Break { name: command.clone(), what });
            }
        }
        breaks
    }

    /// Everything that it has, as the break that its removal would be.
    fn offers(&self) -> BTreeSet<Break> {
        let mut offers = BTreeSet::new();
        let mut offer = |name: &str, owner: &str, part: &str| {
            offers.insert(Break { name: name.to_owned(), what: format!("gone: {owner} {part}") });
        };
        for (owner, keys) in &self.results {
            for key in keys {
                offer(key_path(key).last().unwrap_or(owner), owner, key);
            }
        }
        for (kind, names) in &self.names {
            for name in names {
                offer(name, kind, name);
            }
        }
        for (command, usage) in &self.commands {
            offer(command, "the command", command);
            usage.flags.iter().for_each(|flag| offer(flag.trim_end_matches('='), command, flag));
        }
        self.schemas.keys().for_each(|tool| offer(tool, "the tool", tool));
        offers
    }
}

impl Usage {
    fn of(help: &str) -> Self {
        let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
        Self {
            flags: help.lines().flat_map(flags).collect(),
            required: usage.split(' ').filter(|word| word.starts_with('<')).count(),
        }
    }
}

impl Break {
    /// Whether a code span under one of the changelog's "Upgrading" headings names it.
    fn has_upgrade_step(&self, changelog: &str) -> bool {
        let name: Vec<_> = words(&self.name).collect();
        let is_upgrading = |it: &&str| it.trim_start_matches(['#', ' ']).starts_with("Upgrading");
        let sections = changelog.split("\n#").filter(is_upgrading);
        let mut spans = sections.flat_map(|section| section.split('`').skip(1).step_by(2));
        spans.any(|span| words(span).collect::<Vec<_>>().windows(name.len()).any(|it| it == name))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

/// The names in `.items[].title: string`, without the type.
fn key_path(key: &str) -> impl Iterator<Item = &str> {
    words(key.rsplit_once(": ").unwrap().0)
}

/// The spellings that a line of help defines, each with `=` if it takes a value.
fn flags(line: &str) -> Vec<String> {
    let is_definition = line.starts_with("  -") || line.starts_with("      --");
    let words = line.trim_start().split("  ").next().filter(|_| is_definition).unwrap_or_default();
    let suffix = if words.contains('<') { "=" } else { "" };
    let names = words.split([' ', ',']).filter(|word| word.starts_with('-'));
    names.map(|name| format!("{name}{suffix}")).collect()
}

/// Each way in which `new` refuses or reads otherwise a value that `old` took.
fn narrowings(at: &str, old: &Value, new: &Value, breaks: &mut Vec<Break>) {
    let list = |schema: &Value, key: &str| schema[key].as_array().cloned().unwrap_or_default();
    let within = |part: Vec<Value>, whole: Vec<Value>| part.iter().all(|it| whole.contains(it));
    let bound = |schema: &Value, key: &str, none| schema[key].as_f64().unwrap_or(none);
    let mut check = |holds: bool, key: &str| {
        breaks.extend((!holds).then(|| Break {
            name: words(at).last().unwrap().to_owned(),
            what: format!("{at}: {key} was {} and is {}", old[key], new[key]),
        }));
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
fn whatever_breaks_a_program_that_follows_a_releases_docs_has_an_upgrade_step() {
    for tool in TODAY.schemas.keys() {
        assert!(TODAY.results.contains_key(tool), "the tour should call {tool}");
    }
    let changelog = fs::read_to_string(Path::new(REPOSITORY).join("CHANGELOG.md"));
    let changelog = changelog.unwrap_or_default();
    for release in RELEASES.iter() {
        let mut breaks = TODAY.breaks_since(&Interface::load(release));
        breaks.retain(|it| !it.has_upgrade_step(&changelog));
        assert!(
            breaks.is_empty(),
            "undo each break since {}, or name it under \"Upgrading\" in CHANGELOG.md: {breaks:#?}",
            release.display()
        );
    }
}

/// The names of what a change to a release's interface breaks.
fn broken_by(change: impl FnOnce(&mut Interface)) -> Vec<String> {
    let old = Interface::load(&RELEASES[0]);
    let mut new = old.clone();
    change(&mut new);
    new.breaks_since(&old).into_iter().map(|it| it.name).collect()
}

fn broken_by_setting(pointer: &str, value: Value) -> Vec<String> {
    broken_by(|it| {
        *it.schemas.get_mut("remember_note").unwrap().pointer_mut(pointer).unwrap() = value;
    })
}

#[test]
fn a_removed_tool_key_setting_or_flag_is_a_break() {
    let names = broken_by(|it| {
        it.schemas.remove("hydrate");
        it.results.get_mut("an error").unwrap().remove(".message: string");
        it.names.get_mut("setting").unwrap().remove("redact");
        it.commands.get_mut("moorline search").unwrap().flags.remove("--limit=");
    });
    assert_eq!(names, ["--limit", "hydrate", "message", "redact"]);
}

#[test]
fn a_removed_or_narrowed_argument_is_a_break() {
    assert_eq!(broken_by_setting("/properties/title", Value::Null), ["title"]);
    assert_eq!(broken_by_setting("/properties/tags/items/type", json!("integer")), ["tags"]);
    assert_eq!(broken_by_setting("/properties/kind/enum", json!(["fact"])), ["kind"]);
}

#[test]
fn requiring_more_is_a_break_and_requiring_less_is_not() {
    assert_eq!(broken_by_setting("/required", json!(["title", "tags"])), ["remember_note"]);
    assert_eq!(broken_by_setting("/required", json!([])), [""; 0]);
    let names = broken_by(|it| it.commands.get_mut("moorline search").unwrap().required += 1);
    assert_eq!(names, ["moorline search"]);
}

#[test]
fn only_a_name_under_upgrading_is_an_upgrade_step() {
    let changelog =
        "# Changelog\n## Upgrading\n- For `search --limit`, say count.\n## New\n- `tags`";
    let has_step = |name: &str| {
        Break { name: name.to_owned(), what: String::new() }.has_upgrade_step(changelog)
    };
    assert_eq!(["--limit", "count", "tags", "lim"].map(has_step), [true, false, false, false]);
}
