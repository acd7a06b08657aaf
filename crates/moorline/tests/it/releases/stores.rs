//! Each release's stores and export must give the answers that the release itself gave.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::interface::TODAY;
use super::tour::{Tour, VARYING_KEYS, project};
use super::{RELEASES, load, save};
use crate::support::{Member, Sandbox, fact, postgres};

#[derive(Serialize, Deserialize)]
struct Answers {
    /// It admits to the fixture, and to nothing else.
    token: String,
    link: String,
    /// What the organisation `local` holds, and so an export does too.
    exported: Vec<(String, Value, Value)>,
    /// Commands about the rest of the store.
    administered: Vec<(Vec<String>, Value)>,
}

pub(super) fn record(tour: &Tour, release: &Path) {
    let (sandbox, file) = (&tour.sandbox, |name| release.join(name).display().to_string());
    let mut server = sandbox.serve();
    server.settle();
    let ask = |(tool, arguments): &(&str, Value)| {
        let answer = lasting(server.call(tool, arguments.clone()));
        ((*tool).to_owned(), arguments.clone(), answer)
    };
    let run = |words: &[&str]| {
        (words.iter().map(|&it| it.into()).collect(), lasting(sandbox.json(words)))
    };
    let answers = Answers {
        token: tour.token.clone(),
        link: tour.link.clone(),
        exported: tour.questions.iter().map(ask).collect(),
        administered: vec![
            run(&["org", "list"]),
            run(&["link", "audit", &tour.link]),
            run(&["config", "get", "index.exclude"]),
        ],
    };
    save(&release.join("answers.json"), &answers);
    fs::copy(sandbox.home.join("config.toml"), file("config.toml")).unwrap();
    sandbox.json(&["export", &file("export.jsonl")]);
    sandbox.json(&["backup", &file("store.db")]);
    let url = postgres::new_database(&postgres::server().expect("a release needs PostgreSQL"));
    sandbox.json(&["store", "copy", "main", &url]);
    fs::write(file("store.postgres.sql"), dump(sandbox, &url, "--inserts")).unwrap();
}

/// An answer without what may rightly change.
fn lasting(mut answer: Value) -> Value {
    match &mut answer {
        Value::Object(members) => {
            members.retain(|key, _| !VARYING_KEYS.contains(&key.as_str()));
            members.retain(|key, _| {
                !["score", "distance", "confidence_state"].contains(&key.as_str())
            });
            members.values_mut().for_each(|member| *member = lasting(member.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| *item = lasting(item.take())),
        _ => {}
    }
    answer
}

/// Whether `now` is `then`, but for added keys and those that no result has any more, which
/// `interface` judges.
fn includes(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::Object(then)) => then.iter().all(|(key, member)| {
            includes(&now[key], member) || (now.get(key).is_none() && !TODAY.has_key(key))
        }),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| includes(now, then))
        }
        _ => now == then,
    }
}

fn assert_holds_the_export(sandbox: &Sandbox, release: &Path) {
    let mut server = sandbox.serve();
    server.settle();
    for (tool, arguments, then) in load::<Answers>(&release.join("answers.json")).exported {
        let now = server.call(&tool, arguments.clone());
        assert!(includes(&now, &then), "{tool} {arguments}\ngave  {then}\ngives {now}");
    }
    server.remember(fact("New", "a hazelnut"));
    assert_eq!(server.search("hazelnut")[0], "New");
    assert_eq!(sandbox.store_faults(), [""; 0]);
}

fn assert_holds_the_store(sandbox: &Sandbox, release: &Path) {
    fs::create_dir_all(&sandbox.home).unwrap();
    fs::copy(release.join("config.toml"), sandbox.home.join("config.toml")).unwrap();
    let Answers { token, link, administered, .. } = load(&release.join("answers.json"));
    for (words, then) in administered {
        let now = sandbox.json(&words.iter().map(String::as_str).collect::<Vec<_>>());
        assert!(includes(&now, &then), "{words:?}\ngave  {then}\ngives {now}");
    }
    let server = sandbox.serve_http(&[]);
    let member = Member { url: server.url.clone(), token, project: "default" };
    let question = json!({ "sentence": "When do we ship?", "link_id": link });
    assert_eq!(
        member.call("search_partner_memory", &question)["hits"][0]["summary"],
        "We ship daily."
    );
    assert_holds_the_export(sandbox, release);
}

fn sqlite_tables(sandbox: &Sandbox) -> String {
    let store = rusqlite::Connection::open(sandbox.store_location()).unwrap();
    let definitions = "SELECT group_concat(sql, char(10) ORDER BY name) FROM sqlite_schema";
    store.query_row(definitions, [], |row| row.get(0)).unwrap()
}

fn dump(sandbox: &Sandbox, url: &str, form: &str) -> String {
    let output = sandbox.program("pg_dump").args(["--no-owner", form, url]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let is_statement = |line: &&str| !line.starts_with("--") && !line.starts_with('\\');
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().filter(is_statement).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn every_released_sqlite_store_opens_whole_with_todays_tables() {
    let fresh = Sandbox::offline().on_sqlite();
    fresh.database();
    for release in RELEASES.iter() {
        let sandbox = project().on_sqlite();
        fs::create_dir_all(&sandbox.home).unwrap();
        fs::write(sandbox.store_location(), fs::read(release.join("store.db")).unwrap()).unwrap();
        assert_holds_the_store(&sandbox, release);
        assert_eq!(sqlite_tables(&sandbox), sqlite_tables(&fresh));
    }
}

#[test]
fn every_released_postgres_store_opens_whole_with_todays_tables() {
    let Some(server) = postgres::server() else { return };
    let fresh = Sandbox::offline().on(&postgres::new_database(&server));
    fresh.database();
    let tables = |it: &Sandbox| dump(it, &it.store_location(), "--schema-only");
    for release in RELEASES.iter() {
        let sandbox = project().on(&postgres::new_database(&server));
        let mut psql = sandbox.program("psql");
        psql.args(["--set", "ON_ERROR_STOP=1", &sandbox.store_location(), "--file"]);
        let output = psql.arg(release.join("store.postgres.sql")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_holds_the_store(&sandbox, release);
        assert_eq!(tables(&sandbox), tables(&fresh));
    }
}

#[test]
fn every_released_export_imports_whole() {
    for release in RELEASES.iter() {
        let sandbox = project();
        sandbox.json(&["import", release.join("export.jsonl").to_str().unwrap()]);
        assert_holds_the_export(&sandbox, release);
    }
}
