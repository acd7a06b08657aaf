//! `serve --http`: its routes, its tokens, and what it refuses.

use serde_json::{Value, json};

use crate::support::{Member, Sandbox, column, eventually, exchange, fact};

#[test]
fn both_eras_of_mcp_and_plain_json_reach_one_memory() {
    let sandbox = Sandbox::offline();
    let server = sandbox.serve_http(&[]);
    assert!(server.url.starts_with("http://127.0.0.1:"));
    let member = sandbox.member(&server, "acme", "member");

    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    assert_eq!(member.mcp("initialize", &hello)["protocolVersion"], "2025-11-25");
    let listed = member.mcp("tools/list", &json!({}));
    let names = column(&listed["tools"], "name");
    assert!(names.contains(&"search_partner_memory") && !names.contains(&"tmf_context"));
    let write =
        json!({ "name": "remember_note", "arguments": fact("Refunds", "They take a week.") });
    assert_eq!(member.mcp("tools/call", &write)["structuredContent"]["action"], "stored");

    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let query = json!({ "query": "refunds" });
    let params = json!({ "name": "semantic_search", "arguments": query, "_meta": meta });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let headers = [
        ("MCP-Protocol-Version", "2026-07-28"),
        ("Mcp-Method", "tools/call"),
        ("Mcp-Name", "semantic_search"),
    ];
    let (_, reply) = member.post("/mcp", &headers, &request.to_string());
    assert_eq!(reply["result"]["structuredContent"]["items"][0]["author"], "member", "{reply}");

    let bearer = format!("bearer {}", member.token);
    let count_in = |project: &str| {
        let url = format!("{}/v1/tools/semantic_search{project}", server.url);
        let reply = exchange("POST", &url, &[("Authorization", &bearer)], &query.to_string());
        serde_json::from_str::<Value>(reply.body()).unwrap()["result_count"].clone()
    };
    assert_eq!([count_in("?project=shop"), count_in("")], [1, 0]);

    let document: Value = serde_json::from_str(server.get("/v1/openapi.json").body()).unwrap();
    let operation = &document["paths"]["/v1/tools/remember_note"]["post"];
    let schema = &operation["requestBody"]["content"]["application/json"]["schema"];
    assert!(jsonschema::is_valid(schema, &fact("a", "b")) && !jsonschema::is_valid(schema, &query));
    assert!(document["paths"]["/v1/tools/index_paths"].is_null());

    assert_eq!([server.get("/healthz").status(), server.get("/readyz").status()], [200, 200]);
    let metrics = server.get("/metrics").into_body();
    assert!(metrics.contains("moorline_tool_calls_total{tool=\"semantic_search\"} 3"), "{metrics}");
    eventually("the log", || server.log().contains("openapi"));
    let log = server.log();
    assert!(log.contains(r#""tool":"remember_note","org":"acme""#), "{log}");
    assert!(!log.contains("efunds") && !log.contains(&member.token));
}

#[test]
fn a_token_is_kept_only_as_a_digest_and_stops_when_revoked_or_expired() {
    let sandbox = Sandbox::offline();
    let server = sandbox.serve_http(&[]);
    let member = sandbox.member(&server, "acme", "member");
    let status = |member: &Member| member.attempt("memory_namespaces", &json!({})).0;
    assert_eq!(status(&member), 200);
    assert_eq!(status(&Member { token: format!("{}x", member.token), ..member.clone() }), 401);
    for path in ["/mcp", "/", "/v1/tools/health"] {
        let reply = exchange("POST", &format!("{}{path}", server.url), &[], "{}");
        assert_eq!(reply.status(), 401);
        assert_eq!(reply.headers()["www-authenticate"], "Bearer");
    }

    let listed = sandbox.json(&["token", "list"]);
    assert!(!listed.to_string().contains(&member.token));
    sandbox.text(&["token", "revoke", column(&listed["tokens"], "token_id")[0]]);
    assert_eq!(status(&member), 401);

    let brief = sandbox.text(&["token", "create", "--org", "acme", "--expires", "1s"]);
    let brief = Member { token: brief.trim().to_owned(), ..member.clone() };
    assert!(brief.token.starts_with("mlt_"));
    eventually("expiry", || status(&brief) == 401);
    assert!(!sandbox.home_holds(member.token.as_bytes()));
}

#[test]
fn an_unknown_organisation_is_an_error_and_a_name_is_taken_once() {
    let sandbox = Sandbox::offline();
    sandbox.text(&["org", "create", "acme"]);
    for command in [
        &["token", "create", "--org", "acne"][..],
        &["recent", "--org", "acne"],
        &["org", "create", "acme"],
        &["org", "create", "local"],
        &["org", "create", ""],
    ] {
        assert_eq!(sandbox.run(command).status.code(), Some(1), "{command:?}");
    }
    assert_eq!(sandbox.json(&["org", "list"])["orgs"], json!(["local", "acme"]));
}

#[test]
fn bad_requests_get_their_status_and_the_server_goes_on() {
    let sandbox = Sandbox::offline();
    let flags = ["--allow-host", "memory.example", "--allow-origin", "https://desk.example"];
    let server = sandbox.serve_http(&flags);
    let admin = sandbox.member(&server, "acme", "admin");
    let id = admin.remember(&fact("Refunds", "They take a week."));

    let with_header = |name, value| admin.post("/v1/tools/recent_context", &[(name, value)], "");
    for (name, value) in
        [("Origin", "https://other.example"), ("Origin", "null"), ("Host", "other.example")]
    {
        let (status, reply) = with_header(name, value);
        assert!(status == 403 && !reply.to_string().contains("Refunds"), "{value}: {reply}");
    }
    let foreign = exchange(
        "POST",
        &format!("{}/mcp", server.url),
        &[("Origin", "https://other.example")],
        "{}",
    );
    assert!(
        foreign.status() == 403 && !foreign.headers().contains_key("access-control-allow-origin")
    );
    for (name, value) in [("Origin", &*server.url), ("Origin", flags[3]), ("Host", flags[1])] {
        assert_eq!(with_header(name, value).0, 200, "{value}");
    }

    let browsed = server.get("/");
    assert!(browsed.status() == 405 && browsed.body().contains("/console"), "{browsed:?}");

    let oversized = " ".repeat(17 << 20);
    for path in ["/mcp", "/v1/tools/health"] {
        assert_eq!(admin.post(path, &[], &oversized).0, 413);
        assert_eq!(admin.post(path, &[], "{\"a\":").0, 400);
    }
    let elsewhere = sandbox.path("other.db");
    for (tool, arguments, status) in [
        ("no_such_tool", json!({}), 404),
        ("hydrate", json!({ "item_id": "nothing" }), 404),
        ("hydrate", json!({}), 400),
        ("update_note", json!({ "note_id": id, "title": "x", "if_version": 9 }), 409),
        ("delete_note", json!({ "note_id": id }), 403),
        ("index_paths", json!({}), 403),
        ("m3_call", json!({ "tool": "health", "database": elsewhere }), 403),
    ] {
        assert_eq!(admin.attempt(tool, &arguments).0, status, "{tool} {arguments}");
    }
    assert!(!elsewhere.exists());
    let marked =
        admin.post("/v1/tools/hydrate", &[], &format!("\u{feff}{}", json!({ "item_id": id })));
    assert_eq!(marked.1["item"]["title"], "Refunds");
}

#[test]
fn each_token_has_its_own_rate_limit() {
    let sandbox = Sandbox::offline();
    let server = sandbox.serve_http(&["--rate-limit", "1"]);
    let [one, other] = ["member", "viewer"].map(|role| sandbox.member(&server, "acme", role));
    let statuses = [&one, &one, &other].map(|it| it.attempt("memory_namespaces", &json!({})).0);
    assert_eq!(statuses, [200, 429, 200]);
}

#[test]
fn a_server_whose_store_cannot_be_read_is_alive_and_not_ready() {
    let sandbox = Sandbox::offline().on_sqlite();
    let server = sandbox.serve_http(&[]);
    let store = rusqlite::Connection::open(sandbox.home.join("store.db")).unwrap();
    store.pragma_update(None, "user_version", 999).unwrap();
    assert_eq!([server.get("/healthz").status(), server.get("/readyz").status()], [200, 503]);
}

#[cfg(unix)]
#[test]
fn a_request_under_way_is_finished_before_the_server_stops() {
    use std::io::{Read, Write};
    use std::net::TcpStream;

    use rustix::process::{Pid, Signal, kill_process};

    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve_http(&[]);
    let token = sandbox.member(&server, "acme", "member").token;
    let body = fact("Last", "Written during the shutdown.").to_string();
    let mut stream = TcpStream::connect(server.address()).unwrap();
    let head = format!(
        "POST /v1/tools/remember_note HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\
         Expect: 100-continue\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    stream.write_all(head.as_bytes()).unwrap();
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue".len()]).unwrap();

    kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
    stream.write_all(body.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.contains(r#""action":"stored""#), "{reply}");
    assert!(server.child.wait().unwrap().success());
}

/// Only on Linux does `SSL_CERT_FILE` tell the client whom to trust.
#[cfg(target_os = "linux")]
#[test]
fn a_partner_is_reached_over_tls_only_if_its_certificate_is_trusted() {
    let (provider, mut reader) = (Sandbox::offline(), Sandbox::offline());
    let [certificate, key] =
        ["cert.pem", "key.pem"].map(|it| provider.path(it).display().to_string());
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let mut openssl = provider.program("openssl");
    openssl.args(request.split_whitespace()).args(["-out", &certificate, "-keyout", &key]);
    assert!(openssl.output().expect("this test needs openssl").status.success());
    let swapped =
        provider.run(&["serve", "--http", "0", "--tls-cert", &key, "--tls-key", &certificate]);
    assert_eq!(swapped.status.code(), Some(1));

    let server = provider.serve_http(&["--tls-cert", &certificate, "--tls-key", &key]);
    assert!(server.url.starts_with("https://"));
    let made =
        provider.json(&["link", "invite", "--domain", "namespace:faq", "--url", &server.url]);
    let redeem = ["link", "redeem", made["invite"].as_str().unwrap()];
    assert!(!reader.run(&redeem).status.success());
    let token = provider.json(&["token", "create"])["token"].as_str().unwrap().to_owned();
    let said = reader
        .command(&["login", &server.url])
        .env("MOORLINE_TOKEN", token)
        .output()
        .unwrap()
        .stderr;
    assert!(String::from_utf8_lossy(&said).contains("is not trusted"));
    reader.variables.push(("SSL_CERT_FILE", certificate));
    assert_eq!(reader.json(&redeem)["state"], "pending");
}

#[test]
fn a_read_does_not_queue_behind_writes_that_wait_for_the_lock() {
    use std::io::{Read, Write};
    let sandbox = Sandbox::offline();
    let server = sandbox.serve_http(&[]);
    let member = sandbox.member(&server, "acme", "member");
    member.remember(&fact("Nut", "walnut"));
    let start_write = |number: usize| {
        let body = json!({ "namespace": "n", "id": number, "text": "pebble" }).to_string();
        let mut stream = std::net::TcpStream::connect(server.address()).unwrap();
        let head = format!(
            "Host: localhost\r\nConnection: close\r\nAuthorization: Bearer {}",
            member.token
        );
        let length = body.len();
        write!(stream, "POST /v1/tools/memory_upsert HTTP/1.1\r\n{head}\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
        stream
    };
    let (org, never) = (moorline_sql::Org::new("acme"), moorline_sql::Deadline::none());
    let writers = sandbox.database().rehearse(&org, &never, |_| {
        let writers: Vec<_> = (0..160).map(start_write).collect();
        let search = json!({ "tool": "semantic_search", "args": { "query": "walnut" } });
        for _ in 0..5 {
            assert_eq!(member.call("m3_call", &search)["result"]["result_count"], 1);
        }
        Ok(writers)
    });
    // Had a read waited for a place, it would have had that of a write that gave up.
    for mut writer in writers.unwrap() {
        let mut reply = String::new();
        writer.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
    }
}
