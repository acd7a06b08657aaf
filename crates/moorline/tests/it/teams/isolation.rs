//! Roles and organisations, tried on every tool of the catalog.

use moorline_memory::limits::TextLimit;
use moorline_tools::arguments::{Field, Shape};
use moorline_tools::{Entry, Role, catalog};
use serde_json::{Map, Value, json};

use crate::support::mock_provider::MockProvider;
use crate::support::{Member, Sandbox, column, exchange, fact, with};

/// The least that a tool accepts, and every argument that is an id. Each id and name is `id`.
pub(crate) fn arguments(fields: &[Field], id: &str) -> Value {
    fn example(shape: &Shape, id: &str) -> Value {
        match shape {
            Shape::Text(TextLimit::Name) => id.into(),
            Shape::Text(_) | Shape::LocalPath => "word".into(),
            Shape::Word(words) => words[0].clone().into(),
            Shape::Integer(_) | Shape::Number(_) => 1.into(),
            Shape::Time => "2026-03-04".into(),
            Shape::Boolean => true.into(),
            Shape::List(item, _) => json!([example(item, id)]),
            Shape::Record(fields) => arguments(fields, id),
            Shape::Metadata | Shape::Raw(_) => json!({}),
        }
    }
    let is_id = |name: &str| {
        name.ends_with("id") || ["ids", "supersedes", "title", "question"].contains(&name)
    };
    let wanted = fields.iter().filter(|field| field.required || is_id(&field.name));
    let value = |field: &Field| {
        if field.name.ends_with("uri") {
            format!("note://{id}").into()
        } else {
            example(&field.shape, id)
        }
    };
    wanted.map(|field| (field.name.clone(), value(field))).collect::<Map<_, _>>().into()
}

pub(crate) fn tools() -> impl Iterator<Item = &'static Entry> {
    let named = catalog::all().iter().filter(|entry| entry.spec.name != "m3_call");
    named.flat_map(|entry| [entry].into_iter().chain(entry.without_namespace.as_deref()))
}

/// Writes one thing of each kind, each with the word `quagga`, and gives their ids.
fn furnish(owner: &Member) -> Vec<String> {
    let id = "0123456789abcdef";
    let note = owner.remember(&with(fact("quagga", "quagga word"), json!({ "user_id": id })));
    owner.call("memory_upsert", &json!({ "namespace": id, "id": id, "text": "quagga word" }));
    let turn = json!({ "id": id, "conversation_id": id, "role": "user", "content": "quagga word" });
    owner.call("chatlog_write", &turn);
    let task = owner.call("task_create", &json!({ "title": "quagga", "created_by": "a" }));
    vec![id.to_owned(), note, task["task"]["id"].as_str().unwrap().to_owned()]
}

fn contents(owner: &Member) -> Vec<Value> {
    let listings = ["list_notes", "memory_namespaces", "chatlog_list_conversations", "task_list"];
    listings.iter().map(|tool| owner.call(tool, &json!({}))).collect()
}

/// A server, and the holders of its own tokens or of a provider's.
struct Team {
    server: crate::support::Server,
    provider: Option<MockProvider>,
    sandbox: Sandbox,
}

impl Team {
    fn new(has_provider: bool) -> Self {
        let sandbox = Sandbox::offline();
        sandbox.open_gate();
        let provider = has_provider.then(|| MockProvider::of(&sandbox));
        Self { server: sandbox.serve_http(&[]), provider, sandbox }
    }

    fn member(&self, org: &str, role: &str) -> Member {
        match &self.provider {
            Some(provider) => provider.member(&self.sandbox, &self.server, org, role),
            None => self.sandbox.member(&self.server, org, role),
        }
    }
}

#[test]
fn every_tool_obeys_every_role_on_every_route() {
    try_every_role(&Team::new(false));
}

#[test]
fn every_tool_obeys_the_role_of_a_providers_token() {
    try_every_role(&Team::new(true));
}

fn try_every_role(team: &Team) {
    let roles = [("viewer", Role::Viewer), ("member", Role::Member), ("admin", Role::Admin)];
    let members = roles.map(|(name, role)| (team.member("acme", name), role));
    let note = furnish(&members[2].0).remove(1);
    let before = contents(&members[0].0);

    for (member, role) in &members {
        for entry in tools() {
            let (tool, args) = (entry.spec.name, arguments(&entry.signature().fields, &note));
            let call = json!({ "tool": tool, "args": args });
            let over_mcp = member.mcp("tools/call", &json!({ "name": tool, "arguments": args }));
            let dispatched =
                member.mcp("tools/call", &json!({ "name": "m3_call", "arguments": call }));
            let errors = [
                dispatched["structuredContent"]["error"].clone(),
                member.attempt(tool, &args).1["error"].take(),
                over_mcp["structuredContent"]["error"].clone(),
                member.call("m3_call", &json!({ "batch": [call] }))["batch"][0]["error"].take(),
                member.attempt("m3_call", &with(call, json!({ "dry_run": true }))).1["error"]
                    .take(),
            ];
            let is_refused = entry.spec.local_only || *role < entry.spec.role();
            for error in errors {
                assert_eq!(error == "forbidden", is_refused, "{tool} as {role:?}: {error}");
                assert_ne!(error, "internal", "{tool}");
            }
        }
        if *role == Role::Viewer {
            assert_eq!(contents(member), before);
            let found = member.call("semantic_search", &json!({ "query": "quagga" }));
            assert_eq!(found["result_count"], 1);
        }
    }
}

/// A result's keys, counts and lengths. Its texts hold new ids and times, and ties have no order.
fn outline(value: &Value) -> Value {
    match value {
        Value::String(_) => Value::Null,
        Value::Array(items) => items.len().into(),
        Value::Object(members) => {
            members.iter().map(|(key, it)| (key.clone(), outline(it))).collect()
        }
        Value::Number(number) if number.is_f64() => Value::Null,
        other => other.clone(),
    }
}

#[test]
fn another_organisations_ids_are_answered_like_unknown_ones() {
    try_foreign_ids(&Team::new(false));
}

#[test]
fn a_providers_token_reaches_no_other_organisation() {
    try_foreign_ids(&Team::new(true));
}

fn try_foreign_ids(team: &Team) {
    let [owner, informed, ignorant] = ["a", "b", "c"].map(|it| team.member(it, "admin"));
    let mut ids = furnish(&owner);
    let link = team.sandbox.json(&["link", "invite", "--org", "a", "--domain", "shop"]);
    ids.push(link["link_id"].as_str().unwrap().to_owned());
    let before = contents(&owner);

    for (number, id) in ids.iter().enumerate() {
        let unknown = format!("fedcba987654321{number}");
        // The diagnostics tell of the moment, and take no id.
        for entry in tools().filter(|entry| entry.domain != "diagnostics") {
            let [told, guessed] = [(&informed, id), (&ignorant, &unknown)].map(|(member, id)| {
                let (status, reply) =
                    member.attempt(entry.spec.name, &arguments(&entry.signature().fields, id));
                assert!(!reply.to_string().contains("quagga"), "{}: {reply}", entry.spec.name);
                let shown = if status == 200 { outline(&reply) } else { reply };
                (status, shown.to_string().replace(id, "ID"))
            });
            assert_eq!(told, guessed, "{}", entry.spec.name);
        }
    }
    assert_eq!(contents(&owner), before);
}

#[test]
fn naming_a_notes_owner_does_not_reach_it() {
    let sandbox = Sandbox::offline();
    sandbox.open_gate();
    let server = sandbox.serve_http(&[]);
    let [owner, other] = ["a", "b"].map(|org| sandbox.member(&server, org, "admin"));
    let id = owner.remember(&with(fact("quagga", "quagga"), json!({ "user_id": "a" })));
    let before = contents(&owner);
    for (tool, key, more) in [
        ("hydrate", "item_id", json!({})),
        ("update_note", "note_id", json!({ "content": "taken" })),
        ("delete_note", "note_id", json!({})),
    ] {
        for naming in [json!({}), json!({ "org": "a" }), json!({ "user_id": "a" })] {
            let [told, guessed] = [&*id, "fedcba9876543210"].map(|id| {
                let arguments = with(with(json!({ key: id }), more.clone()), naming.clone());
                let path = format!("/v1/tools/{tool}?org=a");
                let (status, reply) = other.post(&path, &[], &arguments.to_string());
                (status, reply.to_string().replace(id, "ID"))
            });
            assert!(told == guessed && matches!(told.0, 400 | 404), "{told:?} {guessed:?}");
        }
        let url = format!("{}/v1/tools/{tool}", server.url);
        let arguments = with(json!({ key: id }), more).to_string();
        assert_eq!(exchange("POST", &url, &[], &arguments).status(), 401);
    }
    assert_eq!(contents(&owner), before);
}

#[test]
fn interleaved_teams_each_end_with_exactly_their_own_notes() {
    const WRITERS: usize = 4;
    const EACH: usize = 50;
    let sandbox = Sandbox::offline();
    let server = sandbox.serve_http(&[]);
    let teams = ["okapi", "tapir"].map(|word| (word, sandbox.member(&server, word, "member")));
    std::thread::scope(|scope| {
        for (writer, (word, member)) in teams.iter().cycle().take(2 * WRITERS).enumerate() {
            scope.spawn(move || {
                for number in 0..EACH {
                    member.remember(&fact(word, &format!("{writer} {number}")));
                    let found = member.call("semantic_search", &json!({ "query": "okapi tapir" }));
                    let titles = column(&found["items"], "title");
                    assert!(!titles.is_empty() && titles.iter().all(|title| title == word));
                }
            });
        }
    });
    for (_, member) in &teams {
        let stats = &member.call("server_info", &json!({}))["storage_stats"];
        assert_eq!(stats["project_notes"], WRITERS * EACH);
    }
}
