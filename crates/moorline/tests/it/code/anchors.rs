use serde_json::{Value, json};

use crate::support::{Client, Sandbox, column, fact, with};

pub(crate) const CART: &str = "\
class Cart:
    def total(self, items):
        amount = sum(item.price for item in items)
        return round(amount, 2) * self.tax

    def clear(self):
        self.items = []
";

pub(crate) fn rounding() -> Value {
    fact("Rounding", "`Cart.total` rounds before tax, on purpose.")
}

fn shop() -> Sandbox {
    stocked(Sandbox::offline())
}

fn stocked(sandbox: Sandbox) -> Sandbox {
    sandbox.write("src/cart.py", CART);
    sandbox.commit("start");
    sandbox
}

fn round_to(sandbox: &Sandbox, digits: u8) {
    sandbox.write("src/cart.py", CART.replace(", 2", &format!(", {digits}")));
}

fn freshness(server: &mut Client, id: &str) -> Value {
    server.call("hydrate", json!({ "item_id": id }))["item"]["freshness"].clone()
}

#[test]
fn every_answer_that_holds_a_note_holds_its_verdict() {
    let sandbox = shop();
    let mut server = sandbox.serve();
    let id = server.remember(rounding());
    let claim =
        server.call("tmf_retrieve", json!({ "query": "Cart.total" }))["claims"][0]["claim_id"]
            .clone();
    let search = json!({ "query": "rounding" });
    assert_eq!(
        server.call("semantic_search", search.clone())["items"][0]["freshness"],
        json!({ "state": "fresh" })
    );

    round_to(&sandbox, 3);
    for (tool, arguments, pointer) in [
        ("semantic_search", search, "/items/0"),
        ("recent_context", json!({}), "/items/0"),
        ("recent_context", json!({ "paths": ["src"] }), "/items/0"),
        ("list_notes", json!({}), "/items/0"),
        ("stale_notes", json!({}), "/items/0"),
        ("hydrate", json!({ "item_id": id }), "/item"),
        ("pin_note", json!({ "note_id": id }), "/item"),
        ("remember_note", rounding(), "/item"),
        ("tmf_explain", json!({ "claim_id": claim, "full": true }), "/claim/notes/0"),
        ("tmf_context", json!({ "question": "Cart.total" }), "/notes/0"),
        ("change_impact", json!({}), "/notes/0"),
    ] {
        let answer = server.call(tool, arguments);
        let item = answer.pointer(pointer).unwrap_or_else(|| panic!("{tool}: {answer}"));
        let (freshness, anchor) = (&item["freshness"], &item["freshness"]["anchors"][0]);
        assert!(item["item_id"] == id && freshness["state"] == "changed", "{tool}: {item}");
        assert_eq!(anchor["ref"], "src/cart.py::Cart.total");
        assert!(anchor["diff"].as_str().unwrap().contains("+        return round(amount, 3)"));
        assert!(
            freshness["hint"]
                .as_str()
                .unwrap()
                .contains(&format!("confirm_note(note_id=\"{id}\")"))
        );
    }
    let text = server.call("recent_context", json!({ "format": "text" }));
    assert!(text["text"].as_str().unwrap().contains("Stale at src/cart.py::Cart.total"), "{text}");
    assert!(server.titles("recent_context", json!({ "paths": ["docs"] })).is_empty());
}

#[test]
fn a_stale_note_ranks_below_its_fresh_equal_and_is_never_hidden() {
    let sandbox = shop();
    let mut server = sandbox.serve();
    for (title, anchor) in [("One", "Cart.clear"), ("Two", "Cart.total")] {
        server.remember(with(fact(title, "Carts hold cents."), json!({ "anchors": [anchor] })));
    }
    assert_eq!(server.search("cents"), ["Two", "One"]);
    round_to(&sandbox, 3);
    assert_eq!(server.search("cents"), ["One", "Two"]);
}

#[test]
fn confirming_keeps_both_branches_fresh_and_updating_starts_again() {
    let sandbox = shop();
    let mut server = sandbox.serve();
    let id = server.remember(rounding());
    sandbox.git(&["checkout", "-qb", "precision"]);
    round_to(&sandbox, 3);
    assert_eq!(freshness(&mut server, &id)["branch"], "main");

    let confirmed = server.call("confirm_note", json!({ "note_id": id }));
    assert_eq!(
        (&confirmed["action"], &confirmed["item"]["version"]),
        (&json!("confirmed"), &json!(1))
    );
    for digits in [2, 3] {
        round_to(&sandbox, digits);
        assert_eq!(freshness(&mut server, &id)["state"], "fresh");
    }
    assert_eq!(server.call("remember_note", rounding())["action"], "unchanged");

    round_to(&sandbox, 4);
    server.call("update_note", json!({ "note_id": id, "title": "Precision" }));
    assert_eq!(freshness(&mut server, &id)["state"], "changed");
    server.call("update_note", json!({ "note_id": id, "content": "Four digits now." }));
    assert_eq!(
        freshness(&mut server, &id)["anchors"],
        json!([{ "ref": "src/cart.py::Cart.total", "state": "fresh" }])
    );
    round_to(&sandbox, 2);
    let earlier = server.call("hydrate", json!({ "item_id": id }))["item"].take();
    assert!(earlier["version"] == 2 && earlier["earlier_form"].is_string(), "{earlier}");
    server.call("restore_note", json!({ "note_id": id, "version": 1 }));
    assert_eq!(freshness(&mut server, &id)["state"], "fresh");
    let history = server.call("note_history", json!({ "note_id": id }));
    assert_eq!(
        column(&history["versions"], "action"),
        ["created", "confirmed", "updated", "updated", "restored"]
    );
}

#[test]
fn a_bad_anchor_stores_nothing() {
    let sandbox = shop();
    let mut server = sandbox.serve();
    let note = with(rounding(), json!({ "anchors": ["Cart.clear", "Cart.totl"] }));
    let refusal = server.refused("remember_note", note.clone(), "invalid_args");
    assert!(
        refusal["message"].as_str().unwrap().contains("candidates: src/cart.py::Cart.total"),
        "{refusal}"
    );
    server.refused(
        "m3_call",
        json!({ "tool": "remember_note", "args": note, "dry_run": true }),
        "invalid_args",
    );
    let many: Vec<String> = (0..65).map(|it| format!("a{it}")).collect();
    server.refused("remember_note", with(rounding(), json!({ "anchors": many })), "limit_exceeded");
    assert!(server.titles("list_notes", json!({})).is_empty());
}

#[test]
fn secrets_reach_neither_the_store_nor_a_diff() {
    let sandbox = shop();
    let key = ["AKIA", "ABCDEFGHIJKLMNOP"].concat();
    let code = format!("def connect():\n    return open_with('{key}', 1)\n");
    sandbox.write(".env", "WORD=swordfish\n");
    sandbox.write("cloud.py", &code);
    let mut server = sandbox.serve();
    let id = server
        .remember(with(fact("Keys", "Rotate them."), json!({ "anchors": [".env", "connect"] })));
    sandbox.write(".env", "WORD=marlin\n");
    sandbox.write("cloud.py", code.replace(", 1", ", 2"));
    let verdict = freshness(&mut server, &id);
    assert_eq!(column(&verdict["anchors"], "state"), ["changed", "changed"]);
    for secret in ["swordfish", "marlin", &key] {
        assert!(!verdict.to_string().contains(secret) && !sandbox.home_holds(secret.as_bytes()));
    }
}

#[test]
fn each_worktree_judges_for_itself_and_another_project_not_at_all() {
    let sandbox = shop();
    let mut server = sandbox.serve();
    let id = server.remember(rounding());
    let other = sandbox.path("other");
    sandbox.git(&["worktree", "add", "-q", other.to_str().unwrap()]);
    std::fs::rename(other.join("src/cart.py"), other.join("src/basket.py")).unwrap();
    assert_eq!(freshness(&mut server, &id)["state"], "fresh");
    let there = server.call("recent_context", json!({ "root": other, "paths": ["src/basket.py"] }));
    assert_eq!(
        there["items"][0]["freshness"]["anchors"][0]["moved_to"],
        "src/basket.py::Cart.total"
    );

    server.call("promote_note", json!({ "note_id": id }));
    let mut stranger = sandbox.serve_in(&sandbox.repository("blog"));
    assert_eq!(freshness(&mut stranger, &id)["state"], "unchecked");
    let confirmed = stranger.call("confirm_note", json!({ "note_id": id }));
    assert!(confirmed["warnings"][0].as_str().unwrap().contains("accepts no code"));
    assert!(stranger.titles("stale_notes", json!({})).is_empty());
    assert_eq!(freshness(&mut server, &id)["state"], "fresh");
}

#[test]
fn judging_leaves_the_code_index_as_it_was() {
    let sandbox = shop();
    let mut server = sandbox.serve();
    let claim =
        server.call("tmf_retrieve", json!({ "query": "Cart.total" }))["claims"][0]["claim_id"]
            .clone();
    round_to(&sandbox, 3);
    let id = server.remember(with(rounding(), json!({ "anchors": [claim] })));
    assert_eq!(freshness(&mut server, &id)["state"], "fresh");
    assert_eq!(server.call("tmf_explain", json!({ "claim_id": claim }))["claim"]["fresh"], false);
}

#[test]
fn the_check_fails_for_what_this_branch_made_stale() {
    let sandbox = stocked(Sandbox::offline().on_sqlite());
    let status = |more: &[&str]| sandbox.run(&[&["stale", "--check"], more].concat()).status.code();
    assert_eq!(status(&[]), Some(1));
    let saved = sandbox.text(&["remember", "Rounds before tax.", "--anchor", "Cart.total"]);
    assert!(saved.contains("moored to src/cart.py::Cart.total"), "{saved}");
    sandbox.text(&["remember", "Half done.", "--kind", "handoff", "--anchor", "Cart.clear"]);
    sandbox.write("src/cart.py", CART.replace("[]", "list()"));
    assert_eq!(sandbox.text(&["stale", "--check"]), "Checked 1 anchored note: 0 stale.\n");

    round_to(&sandbox, 3);
    sandbox.commit("already stale on main");
    sandbox.git(&["checkout", "-qb", "feature"]);
    assert_eq!((status(&[]), status(&["--base", "main"])), (Some(1), Some(0)));
    assert_eq!(status(&["--base", "main~1"]), Some(1));
    let listed = sandbox.text(&["stale"]);
    assert!(
        listed.contains("changed: src/cart.py::Cart.total") && listed.contains("moorline confirm"),
        "{listed}"
    );

    sandbox.write("src/new.py", "def fee():\n    return 1\n");
    let id = sandbox.json(&["remember", "`fee` is flat."])["item"]["item_id"].clone();
    sandbox.write("src/new.py", "def fee():\n    return 2\n");
    assert_eq!(status(&["--base", "main"]), Some(1));
    sandbox.text(&["confirm", id.as_str().unwrap()]);
    assert_eq!(status(&["--base", "main"]), Some(0));
}
