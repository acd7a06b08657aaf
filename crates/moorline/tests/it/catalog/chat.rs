use serde_json::{Value, json};

use crate::support::{Sandbox, column, with};

fn turn(id: &str, conversation: &str, content: &str, time: &str) -> Value {
    json!({ "id": id, "conversation_id": conversation, "role": "user", "content": content, "timestamp": time })
}

#[test]
fn turns_are_found_by_meaning_and_read_in_order() {
    let sandbox = Sandbox::with_model();
    let mut server = sandbox.serve();
    let items = json!([
        turn("z", "pets", "Tell me about your week.", "2026-03-01 09:00"),
        with(
            turn("y", "pets", "We adopted a kitten from the shelter.", "2026-03-01 09:00"),
            json!({ "speaker": "Owner" })
        ),
        turn("x", "pets", "Lovely news!", "2026-03-01 09:00"),
        turn("w", "pets", "Hello.", "2026-03-01 08:00"),
        with(
            turn("v", "work", "The quarterly invoices are overdue.", "2026-04-01"),
            json!({ "provider": "local" })
        ),
    ]);
    assert_eq!(server.call("chatlog_write_bulk", json!({ "items": items }))["stored"], 5);
    assert_eq!(
        server.call("chatlog_write", turn("y", "pets", "other words", "2026-03-02"))["action"],
        "unchanged"
    );
    server.settle();

    let best =
        &server.call("chatlog_search", json!({ "query": "who got a new cat" }))["results"][0];
    assert_eq!(
        (&best["id"], &best["speaker"], &best["created_at"]),
        (&json!("y"), &json!("Owner"), &json!("2026-03-01T09:00:00Z"))
    );
    for filter in [
        json!({ "conversation_id": "work" }),
        json!({ "since": "2026-03-15" }),
        json!({ "provider": "local" }),
    ] {
        let found = server.call("chatlog_search", with(json!({ "query": "kitten" }), filter));
        assert_eq!(column(&found["results"], "id"), ["v"]);
    }
    for (filter, latest) in [
        (json!({ "k": 3 }), &["v", "x", "y"][..]),
        (json!({ "conversation_id": "pets", "until": "2026-03-01 08:30" }), &["w"]),
        (json!({ "provider": "local" }), &["v"]),
    ] {
        let listed = server.call("chatlog_search", with(json!({ "query": "" }), filter));
        assert_eq!(column(&listed["results"], "id"), latest);
    }
    let around = server.call("chatlog_get", json!({ "id": "y" }));
    assert_eq!(
        (column(&around["before"], "id"), column(&around["after"], "id")),
        (vec!["w", "z"], vec!["x"])
    );
    let listed = server.call("chatlog_list_conversations", json!({}));
    assert_eq!(column(&listed["conversations"], "first_turn_id"), ["v", "w"]);
    let mut elsewhere = sandbox.serve_in(&sandbox.repository("blog"));
    elsewhere.refused("chatlog_get", json!({ "id": "y" }), "not_found");
}

#[test]
fn a_turn_is_masked_promoted_and_erased() {
    let sandbox = Sandbox::offline();
    sandbox.open_gate();
    let mut server = sandbox.serve();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    server.call(
        "chatlog_write",
        turn("a", "c", &format!("Deploy by walnut with {token}"), "2026-03-01"),
    );
    server.call("chatlog_write", turn("b", "c", "private zyxwvutsrq", "2026-03-01"));
    server.call("chatlog_promote", json!({ "ids": ["a"], "kind": "decision" }));
    assert_eq!(server.call("chatlog_delete", json!({ "conversation_id": "c" }))["deleted"], 2);
    assert_eq!(server.call("chatlog_search", json!({ "query": "walnut private" }))["count"], 0);
    assert_eq!(server.search("walnut").len(), 1);
    assert!(!sandbox.home_holds(token.as_bytes()) && !sandbox.home_holds(b"wvutsrq"));
}
