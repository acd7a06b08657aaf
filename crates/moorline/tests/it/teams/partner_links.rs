//! Links between organisations. The first test is the walk-through of `docs/partner-links.md`.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::support::{Member, Sandbox, Server, column, eventually, fact, with};

/// An organisation with a server of its own.
struct Party {
    server: Server,
    member: Member,
    sandbox: Sandbox,
    org: &'static str,
}

impl Party {
    fn new(org: &'static str, sandbox: Sandbox) -> Self {
        let server = sandbox.serve_http(&[]);
        Self { member: sandbox.member(&server, org, "member"), server, sandbox, org }
    }

    fn link(&self, words: &[&str]) -> Value {
        self.sandbox.json(&[&["link"], words, &["--org", self.org]].concat())
    }

    fn is_refused(&self, words: &[&str]) -> bool {
        self.sandbox.run(&[&["link"], words, &["--org", self.org]].concat()).status.code()
            == Some(1)
    }

    /// Invites, and gives the link's id and its invite.
    fn invite(&self, terms: &[&str]) -> (String, String) {
        let made = self.link(&[&["invite", "--url", &self.server.url], terms].concat());
        ["link_id", "invite"].map(|key| made[key].as_str().unwrap().to_owned()).into()
    }
}

fn search(reader: &Member, link: &str, more: Value) -> Value {
    let question = json!({ "sentence": "How long do refunds take?", "link_id": link });
    reader.call("search_partner_memory", &with(question, more))
}

/// `ok`, or why not.
fn outcome(reader: &Member, link: &str) -> String {
    let result = search(reader, link, json!({}));
    result.get("reason").unwrap_or(&result["status"]).as_str().unwrap().to_owned()
}

#[test]
fn two_servers_are_linked_and_every_reason_is_provoked() {
    let (acme, birch) =
        (Party::new("acme", Sandbox::with_model()), Party::new("birch", Sandbox::offline()));
    let reader = &birch.member;
    eventually("the model", || acme.member.call("health", &json!({}))["model"]["ready"] == true);
    let note = acme.member.remember(&fact("Money back", "A repayment needs five working days."));
    acme.member.remember(&fact("Logo", "The logo is green."));
    acme.member.call("memory_upsert", &json!({ "namespace": "faq", "text": "We ship daily." }));
    assert_eq!(outcome(reader, "none"), "no_links");
    assert_eq!(reader.call("list_partner_links", &json!({}))["links"], json!([]));

    // A budget refills at midnight UTC.
    eventually("a minute is left of the day", || {
        std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() % 86_400 < 86_400 - 60
    });
    let (link, invite) = acme.invite(&["--domain", "shop", "--budget", "3"]);
    assert!(acme.is_refused(&["accept", &link]));
    assert_eq!(birch.link(&["redeem", &invite])["link_id"], link);
    assert!(!birch.sandbox.run(&["link", "redeem", &invite]).status.success(), "single use");
    assert_eq!(outcome(reader, "none"), "link_not_found");
    birch.link(&["accept", &link]);
    assert_eq!(outcome(reader, &link), "link_not_active");

    acme.link(&["accept", &link]);
    let listed = &reader.call("list_partner_links", &json!({}))["links"][0];
    assert_eq!([&listed["usable"], &listed["domains"]], [&json!(true), &json!(["shop"])]);
    assert_eq!(acme.member.call("list_partner_links", &json!({}))["provided_link_count"], 1);
    let found = search(reader, &link, json!({ "top_n": 1 }));
    assert_eq!(
        (column(&found["hits"], "event_id"), &found["remote_org"]),
        (vec![&*note], &json!("acme"))
    );
    let page =
        reader.call("get_partner_memory_content", &json!({ "link_id": link, "event_id": note }));
    assert_eq!(page["content"], "A repayment needs five working days.");
    assert_eq!(search(reader, &link, json!({ "domain": "faq" }))["reason"], "domain_not_shared");
    assert_eq!([outcome(reader, &link), outcome(reader, &link)], ["ok", "budget_exceeded"]);
    assert!(!birch.sandbox.home_holds(b"repayment") && !acme.sandbox.home_holds(invite.as_bytes()));

    let audit = acme.link(&["audit", &link]);
    let read =
        audit["events"].as_array().unwrap().iter().find(|it| it["returned"].is_array()).unwrap();
    assert_eq!(
        [&read["asked"], &read["returned"]],
        [&json!("How long do refunds take?"), &json!([note])]
    );

    acme.link(&["amend", &link, "--domain", "shop", "--domain", "faq", "--budget", "100"]);
    assert_eq!(outcome(reader, &link), "contract_version_too_old");
    assert_eq!(
        reader.call("list_partner_links", &json!({}))["links"][0]["reconsent"],
        json!(["reader"])
    );
    birch.link(&["accept", &link]);
    assert_eq!(search(reader, &link, json!({ "domain": "faq" }))["count"], 1);

    for (side, other) in [(&acme, &birch), (&birch, &acme)] {
        side.link(&["suspend", &link]);
        assert!(other.is_refused(&["resume", &link]));
        assert_eq!(outcome(reader, &link), "link_not_active");
        side.link(&["resume", &link]);
        assert_eq!(outcome(reader, &link), "ok");
    }
    acme.link(&["amend", &link, "--expires", "1s"]);
    eventually("expiry", || outcome(reader, &link) == "link_expired");
    acme.link(&["revoke", &link]);
    assert_eq!(outcome(reader, &link), "link_not_active");

    // The provider goes away, and something that does not answer takes its port.
    let address = acme.server.address();
    drop(acme);
    assert_eq!(outcome(reader, &link), "remote_failure");
    let silent = TcpListener::bind(address).unwrap();
    std::thread::scope(|scope| {
        let first = scope.spawn(|| outcome(reader, &link));
        let connection = silent.accept().unwrap();
        let question = json!({ "sentence": "Anything?", "link_id": link }).to_string();
        let from_another_process = ["call", "search_partner_memory", &question, "--org", "birch"];
        assert_eq!(birch.sandbox.json(&from_another_process)["reason"], "busy");
        reader.remember(&fact("Own", "My own memory works on."));
        drop(connection);
        assert_eq!(first.join().unwrap(), "remote_failure");
    });
}

/// Reads a request of the protocol, whose body is one object.
fn receive(listener: &TcpListener) -> TcpStream {
    let mut stream = listener.accept().unwrap().0;
    let mut byte = [0];
    while byte != *b"}" {
        stream.read_exact(&mut byte).unwrap();
    }
    stream
}

#[test]
fn nonsense_is_a_remote_failure_and_a_crashed_readers_lease_lapses() {
    let acme = Party::new("acme", Sandbox::offline());
    let birch = Party::new("birch", Sandbox::offline().on_sqlite());
    let (link, invite) = acme.invite(&["--domain", "namespace:faq"]);
    birch.link(&["redeem", &invite]);
    let address = acme.server.address();
    drop(acme);
    let mock = TcpListener::bind(&address).unwrap();

    let no_hits = r#"{"reply":"hits","hits":[]}"#;
    let redirect = format!("307 Moved\r\nLocation: {}/healthz", birch.server.url);
    for (status, body, expected) in [
        ("200 OK", no_hits.to_owned(), "ok"),
        ("200 OK", "<html>".to_owned(), "remote_failure"),
        ("200 OK", r#"{"reply":"content","found":true}"#.to_owned(), "remote_failure"),
        ("200 OK", no_hits.to_owned() + &" ".repeat(2 << 20), "remote_failure"),
        ("500 Oops", no_hits.to_owned(), "remote_failure"),
        (&redirect, String::new(), "remote_failure"),
    ] {
        std::thread::scope(|scope| {
            let head =
                format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}", body.len());
            let (mock, reply) = (&mock, format!("{head}\r\n\r\n{body}"));
            scope.spawn(move || receive(mock).write_all(reply.as_bytes()));
            assert_eq!(outcome(&birch.member, &link), expected, "{status}");
        });
    }
    assert!(!birch.server.get("/metrics").body().contains("/healthz"), "no redirect is followed");

    let question = json!({ "sentence": "Anything?", "link_id": link }).to_string();
    let mut command =
        birch.sandbox.command(&["call", "search_partner_memory", &question, "--org", "birch"]);
    let mut doomed = command.spawn().unwrap();
    let connection = receive(&mock);
    doomed.kill().unwrap();
    doomed.wait().unwrap();
    drop((connection, mock));
    assert_eq!(outcome(&birch.member, &link), "busy");
    let store = rusqlite::Connection::open(birch.sandbox.home.join("store.db")).unwrap();
    store.execute("UPDATE link_leases SET expires_at = expires_at - 12000000", []).unwrap();
    assert_eq!(outcome(&birch.member, &link), "remote_failure");
    assert!(birch.sandbox.text(&["link", "list", "--org", "birch"]).contains("server failed"));
    assert_eq!(birch.link(&["revoke", &link])["state"], "revoked");
    assert_eq!(outcome(&birch.member, &link), "link_not_active");
}

#[test]
fn a_link_on_one_server_shows_only_what_its_terms_share() {
    let acme = Party::new("acme", Sandbox::offline());
    let (sandbox, owner) = (&acme.sandbox, &acme.member);
    let [birch, cedar] = ["birch", "cedar"].map(|org| sandbox.member(&acme.server, org, "viewer"));
    let note = |member: &Member, title: &str, more| {
        member.remember(&with(with(fact(title, "refunds"), json!({ "tags": ["Open"] })), more))
    };
    let shared = note(owner, "shared", json!({}));
    let hidden = [
        note(owner, "untagged", json!({ "tags": [] })),
        note(owner, "handoff", json!({ "kind": "handoff", "tier": "durable" })),
        note(owner, "episodic", json!({ "tier": "episodic" })),
        note(owner, "global", json!({ "scope": "global" })),
        note(&Member { project: "payroll", ..owner.clone() }, "elsewhere", json!({})),
        note(owner, "retired", json!({})),
        note(owner, "promoted", json!({})),
        "missing".to_owned(),
    ];
    owner.call("deprecate_note", &json!({ "note_id": hidden[5] }));
    owner.call("promote_note", &json!({ "note_id": hidden[6] }));
    let long = "refunds é ".repeat(900);
    for (namespace, id, text, tag) in [
        ("faq", "1", "refunds", "open"),
        ("shop", "1", &*long, "open"),
        ("faq", "2", "refunds", "shut"),
    ] {
        let entry = json!({ "namespace": namespace, "id": id, "text": text, "metadata": { "tags": [tag] } });
        owner.call("memory_upsert", &entry);
    }

    assert!(acme.is_refused(&["invite", "--domain", "shop"]), "it is a project and a namespace");
    assert!(acme.is_refused(&["invite", "--domain", "fqa"]));
    let terms = "invite --domain project:shop --domain namespace:shop --domain faq --tag open";
    let terms: Vec<_> = terms.split(' ').collect();
    assert_eq!(acme.link(&[&terms[..], &["--dry-run"]].concat())["count"], 3);
    assert_eq!(acme.link(&["list"])["links"], json!([]));
    let connect = |provider: &str, terms: &[&str], reader: &str| {
        let made = sandbox.json(&[&["link", "--org", provider], terms].concat());
        sandbox.text(&["link", "redeem", "--org", reader, made["invite"].as_str().unwrap()]);
        let link = made["link_id"].as_str().unwrap().to_owned();
        sandbox.text(&["link", "accept", "--org", provider, &link]);
        link
    };
    let link = connect("acme", &terms, "birch");

    let found = search(&birch, &link, json!({ "top_n": 500 }));
    let mut ids = column(&found["hits"], "event_id");
    ids.retain(|id| *id != shared);
    ids.sort_unstable();
    assert_eq!((ids, &found["count"]), (vec!["1", "namespace:shop/1"], &json!(3)));
    let content = |id: &str, offset: &Value| {
        birch.call(
            "get_partner_memory_content",
            &json!({ "link_id": link, "event_id": id, "offset": offset }),
        )
    };
    let first = content("namespace:shop/1", &Value::Null);
    let pages = json!([first, content("namespace:shop/1", &first["next_offset"])]);
    assert!(column(&pages, "content").concat() == long && pages[1]["next_offset"].is_null());
    for id in hidden.iter().map(String::as_str).chain(["2", "namespace:faq/2"]) {
        assert_eq!(
            content(id, &Value::Null),
            with(content("none", &Value::Null), json!({ "found": false }))
        );
    }

    let onward = connect("birch", &["invite", "--domain", "project:shop"], "cedar");
    assert_eq!(search(&cedar, &onward, json!({}))["count"], 0);
    assert_eq!(outcome(&cedar, &link), "link_not_found");
    let own = |member: &Member, more| {
        member.call("search_memory", &with(json!({ "query": "refunds" }), more))
    };
    note(&Member { project: "blog", ..owner.clone() }, "refunds", json!({}));
    assert_eq!(column(&own(owner, json!({ "domain": "blog" }))["hits"], "summary"), ["refunds"]);
    assert!(own(owner, json!({ "domain": "payrol" }))["warnings"].is_array());
    assert_eq!([&own(owner, json!({}))["count"], &own(&birch, json!({}))["count"]], [9, 0]);
    assert_eq!(
        column(&own(owner, json!({ "domain": "payroll" }))["hits"], "event_id"),
        [&hidden[4]]
    );
}
