//! What only PostgreSQL does. With `MOORLINE_TEST_STORE=postgres` every other test runs on it too.

use moorline_sql::{Deadline, Org};
use serde_json::{Value, json};

use crate::support::postgres::{administer, new_database, server};
use crate::support::{Sandbox, column, fact, with};

#[test]
fn replicas_that_start_together_share_one_store_and_one_gate() {
    let Some(server) = server() else { return };
    let url = new_database(&server);
    let replicas: Vec<Sandbox> = (0..6).map(|_| Sandbox::offline().on(&url)).collect();
    std::thread::scope(|scope| {
        for (number, replica) in replicas.iter().enumerate() {
            let entry = json!({ "namespace": "n", "id": number, "text": "marker" }).to_string();
            scope.spawn(move || replica.json(&["call", "memory_upsert", &entry]));
        }
    });
    let mut other = replicas[1].serve();
    other.refused("memory_delete", json!({ "namespace": "n" }), "destructive_gated");
    replicas[0].open_gate();
    assert_eq!(replicas[2].json(&["config", "get", "mcp.allow_destructive"])["value"], true);
    assert_eq!(other.call("memory_delete", json!({ "namespace": "n" }))["deleted"], 6);
    other.refused("list_notes", json!({ "database": replicas[1].path("side.db") }), "invalid_args");
}

#[test]
fn a_store_goes_to_postgres_and_back_with_its_vectors() {
    let Some(server) = server() else { return };
    let (url, sandbox) = (new_database(&server), Sandbox::with_model().on_sqlite());
    let mut local = sandbox.serve();
    local.settle();
    let id = local.remember(fact("Deploys", "Never ship on a Monday."));
    local.call(
        "update_note",
        json!({ "note_id": id, "content": "Never ship to production on a Friday." }),
    );
    local.remember(fact("Fonts", "Headings use a serif typeface."));
    local.settle();

    let back = sandbox.path("back.db");
    let there = sandbox.json(&["store", "copy", "main", &url]);
    let mut here = sandbox.json(&["store", "copy", &url, back.to_str().unwrap()]);
    // Episodes never go to a server, so only a copy into a file counts their tables.
    here["tables"].as_object_mut().unwrap().retain(|name, _| !name.starts_with("episode"));
    assert_eq!(here["tables"], there["tables"]);
    assert_eq!(sandbox.run(&["store", "copy", "main", &url]).status.code(), Some(1));
    sandbox.json(&["store", "copy", "main", &url, "--replace"]);

    sandbox.text(&["config", "set", "stores.shared.url", &url]);
    let mut reader = sandbox.serve();
    reader.settle();
    for place in [json!({ "store": "shared" }), json!({ "database": back })] {
        assert_eq!(reader.call("health", place.clone())["pending_embeddings"], 0);
        let question =
            with(json!({ "query": "avoid releasing just ahead of the weekend" }), place.clone());
        assert_eq!(reader.titles("semantic_search", question), ["Deploys", "Fonts"]);
        let history = reader.call("note_history", with(json!({ "note_id": id }), place));
        assert_eq!(history, local.call("note_history", json!({ "note_id": id })));
    }
}

#[test]
fn calls_fail_while_the_database_is_away_and_work_when_it_returns() {
    let Some(server) = server() else { return };
    let url = new_database(&server);
    let (name, sandbox) = (url.rsplit('/').next().unwrap(), Sandbox::offline().on(&url));
    let mut replica = sandbox.serve();
    replica.remember(fact("before", "marker"));
    administer(&server, &format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false"));
    administer(
        &server,
        &format!(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
        ),
    );
    replica.refused("remember_note", fact("during", "marker"), "unavailable");
    assert_eq!(replica.call("health", json!({}))["status"], "unavailable");
    administer(&server, &format!("ALTER DATABASE {name} ALLOW_CONNECTIONS true"));
    replica.remember(fact("after", "marker"));
    assert_eq!(replica.titles("list_notes", json!({})), ["after", "before"]);
}

#[test]
fn a_host_that_accepts_and_says_nothing_is_passed_over() {
    let Some(server) = server() else { return };
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let hosts = format!("@{},", silent.local_addr().unwrap());
    let url = new_database(&server).replacen('@', &hosts, 1) + "?connect_timeout=1";
    let sandbox = Sandbox::offline().on(&url);
    let mut replica = sandbox.serve();
    replica.remember(fact("stored", "marker"));
    assert_eq!(replica.search("marker"), ["stored"]);
}

#[test]
fn each_wrong_address_gets_one_message_without_the_password() {
    let Some(server) = server() else { return };
    let url = new_database(&server);
    let role = format!("plain_{}", moorline_store::new_id());
    administer(&server, &format!("CREATE ROLE {role} LOGIN"));
    administer(
        &server,
        &format!("ALTER DATABASE {} OWNER TO {role}", url.rsplit('/').next().unwrap()),
    );
    let login = |user: &str| url.replacen("moorline@", &format!("{user}:hunter2@"), 1);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (wrong, cause) in [
        (login(&role), "CREATE EXTENSION vector"),
        (login("nobody"), "\"nobody\" does not exist"),
        (login("moorline") + "?sslmode=verify-full", "TLS"),
        (login("moorline") + "?sslmode=perhaps", "sslmode must be"),
        (format!("postgres://app:hunter2@{closed}/memory"), "refused"),
        ("mysql://app:hunter2@localhost/memory".to_owned(), "postgres://"),
    ] {
        let output = Sandbox::offline().on(&wrong).run(&["recent"]);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && said.contains(cause) && !said.contains("hunter2"),
            "{said}"
        );
    }
}

#[test]
fn libpqs_variables_name_the_server_and_can_demand_tls() {
    let Some(server) = server() else { return };
    let url = new_database(&server);
    let (place, name) = url.split_once('@').unwrap().1.split_once('/').unwrap();
    let (host, port) = place.split_once(':').unwrap();
    let mut sandbox = Sandbox::offline().on("postgres://");
    let variables =
        [("PGHOST", host), ("PGPORT", port), ("PGUSER", "moorline"), ("PGDATABASE", name)];
    sandbox.variables.extend(variables.map(|(name, value)| (name, value.to_owned())));
    sandbox.json(&["remember", "Stored", "marker"]);
    let stored = Sandbox::offline().on(&url).tamper("UPDATE notes SET org = :org WHERE org = :org");
    assert_eq!(stored, 1);

    sandbox.variables.push(("PGSSLMODE", "require".to_owned()));
    let said = String::from_utf8(sandbox.run(&["recent"]).stderr).unwrap();
    assert!(said.contains("server does not support TLS"), "{said}");
}

#[test]
fn a_newer_format_is_refused() {
    let Some(server) = server() else { return };
    let url = new_database(&server);
    let sandbox = Sandbox::offline().on(&url);
    sandbox
        .database()
        .maintain(&["UPDATE moorline_format SET version = version + 1".to_owned()])
        .unwrap();
    let error = sandbox.serve().refused("list_notes", json!({}), "unavailable");
    assert!(error["message"].as_str().unwrap().contains("format version"), "{error}");
}

#[test]
fn a_large_collection_gets_a_graph_and_filters_still_come_before_the_cut_off() {
    let Some(server) = server() else { return };
    let url = new_database(&server);
    let sandbox = Sandbox::with_model().on(&url);
    let mut replica = sandbox.serve();
    let subjects = [
        "apples", "trains", "taxes", "violins", "glaciers", "chess", "bread", "comets", "kilns",
        "owls",
    ];
    let entry = |number: usize| {
        let (text, rare) =
            (format!("{} {}", subjects[number % 10], number / 10), number % 1000 == 1);
        json!({ "id": number, "text": text, "metadata": { "rare": rare, "fruit": number.is_multiple_of(10) } })
    };
    for start in (0..6000).step_by(1000) {
        let entries: Vec<Value> = (start..start + 1000).map(entry).collect();
        replica.call("memory_upsert_bulk", json!({ "namespace": "n", "entries": entries }));
    }
    replica.settle();
    let store = sandbox.database();
    let graphs = "SELECT count(*), :org FROM pg_index WHERE indisvalid AND pg_get_indexdef(indexrelid) LIKE '%hnsw%'";
    crate::support::eventually("the graph", || {
        store.read(&Org::local(), &Deadline::none(), |tx| tx.count(graphs, &[])).unwrap() == 1
    });
    let mut search = |filter: Value| {
        let question = json!({ "namespace": "n", "query": "apples", "mode": "semantic", "top_k": 6, "filter": filter });
        let found = replica.call("memory_search", question);
        column(&found["matches"], "text")
            .iter()
            .map(|text| text.starts_with("apples"))
            .collect::<Vec<_>>()
    };
    assert_eq!(search(json!({})), [true; 6]);
    assert_eq!(search(json!({ "rare": true })), [false; 6]);
    assert_eq!(search(json!({ "fruit": false })), [false; 6]);
}
