use moorline_test_support::transcript::{Format, Transcript};
use serde_json::json;

use crate::support::{Sandbox, column, fact};

const TAX: &str =
    "def levy(amount):\n    return amount * lookup(RATE)\n\ndef exempt():\n    return 0\n";

/// A cache was tried in `levy`, and taken back.
fn shop(sandbox: Sandbox) -> Sandbox {
    sandbox.write("src/tax.py", TAX);
    sandbox.commit("Add taxes");
    sandbox.write("src/tax.py", TAX.replace("lookup", "cached"));
    sandbox.commit("Cache the rate");
    sandbox.write("src/tax.py", TAX);
    sandbox.commit("Revert \"Cache the rate\"\n\nCustomers were overcharged after midnight.");
    sandbox
}

#[test]
fn why_gives_a_symbols_notes_then_its_reverts_and_commits() {
    let sandbox = shop(Sandbox::offline());
    let mut server = sandbox.serve();
    server.remember(fact("Net amounts", "`levy` takes the net amount."));
    server.remember(fact("Other", "`exempt` is a stub."));
    let answer = server.call("why", json!({ "target": "levy" }));
    assert_eq!(answer["target"], "src/tax.py::levy");
    assert_eq!(column(&answer["items"], "kind"), ["note", "revert", "commit"]);
    assert_eq!(column(&answer["items"], "still_there"), ["yes", "yes", "yes"]);
    let revert = &answer["items"][1];
    assert_eq!(revert["because"], "Customers were overcharged after midnight.");
    assert_eq!(
        (&revert["tried"]["subject"], &revert["tried"]["still_there"]),
        (&json!("Cache the rate"), &json!("no"))
    );
}

#[test]
fn a_long_history_fits_the_budget_with_its_last_change_among_the_first_three() {
    let sandbox = shop(Sandbox::offline());
    for number in 1..12 {
        sandbox.write("src/tax.py", TAX.replace("RATE", &format!("RATE, {number}")));
        sandbox.commit(&format!(
            "Fix case {number}\n\n{}",
            "It failed because of rounding. ".repeat(60)
        ));
    }
    sandbox.write("src/tax.py", TAX.replace("RATE", "LEVEL"));
    sandbox.commit("Tidy");
    let answer = sandbox.json(&["why", "src/tax.py:2"]);
    assert!(answer.to_string().len() <= 1900, "{answer}");
    assert_eq!(answer["items"][2]["subject"], "Tidy");
    let all = sandbox.json(&["why", "src/tax.py:2", "--all"]);
    let shown = answer["items"].as_array().unwrap().len() as u64;
    assert_eq!(
        shown + answer["more"].as_u64().unwrap(),
        all["items"].as_array().unwrap().len() as u64
    );
}

#[test]
fn the_command_words_a_revert_and_takes_paths_from_the_current_folder() {
    let sandbox = shop(Sandbox::offline());
    let mut command = sandbox.command(&["why", "tax.py::levy", "why", "no", "cache?"]);
    let output = command.current_dir(sandbox.project.join("src")).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.starts_with("src/tax.py::levy\n\n1. Tried: Cache the rate\n"), "{text}");
    assert!(text.contains("because:\n   > Customers were overcharged after midnight."), "{text}");
}

#[test]
fn a_target_that_names_no_code_is_refused_with_what_may_be_meant() {
    let sandbox = shop(Sandbox::offline());
    let mut server = sandbox.serve();
    for (arguments, said) in [
        (json!({}), "`target` is missing"),
        (json!({ "target": "levvy" }), "src/tax.py::levy"),
        (json!({ "target": "src" }), "is a folder"),
        (json!({ "target": "src/tax.py:90" }), "past the end"),
        (json!({ "target": "../data" }), "outside the project"),
    ] {
        let refusal = server.refused("why", arguments, "invalid_args").to_string();
        assert!(refusal.contains(said), "{refusal}");
    }
}

#[test]
fn history_is_searched_only_when_asked_and_a_hit_opens() {
    let sandbox = shop(Sandbox::offline());
    let mut server = sandbox.serve();
    for source in [json!(null), json!("all")] {
        let asked = json!({ "query": "overcharged", "source_filter": source });
        assert_eq!(server.call("semantic_search", asked)["items"], json!([]));
    }
    let asked = json!({ "query": "overcharged", "source_filter": "history" });
    let hit = server.call("semantic_search", asked)["items"][0].take();
    assert_eq!((&hit["source_kind"], &hit["paths"]), (&json!("commit"), &json!(["src/tax.py"])));
    let opened = server.call("hydrate", json!({ "item_id": hit["item_id"] }));
    assert_eq!(opened["item"]["content"], "Customers were overcharged after midnight.");
    let earlier =
        json!({ "query": "overcharged", "source_filter": "history", "until": "2020-01-01" });
    assert_eq!(server.call("semantic_search", earlier)["items"], json!([]));
    let answer = server.call("why", json!({ "question": "was the rate cached?" }));
    assert_eq!(answer["items"][0]["tried"]["subject"], "Cache the rate");
}

#[test]
fn history_is_found_by_meaning() {
    let sandbox = shop(Sandbox::with_model());
    let found = sandbox.json(&["search", "--source", "history", "buyers paid too much at night"]);
    assert_eq!(found["items"][0]["title"], "Revert \"Cache the rate\"");
    assert_eq!(sandbox.json(&["index", "--history"])["commits"], 3);
}

#[test]
fn a_credential_in_a_message_is_neither_shown_nor_kept() {
    let sandbox = shop(Sandbox::offline());
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    sandbox.write("src/tax.py", TAX.replace("RATE", "REMOTE"));
    sandbox.commit(&format!("Ask the service\n\nIt takes {token} for now."));
    for arguments in [&["why", "levy"][..], &["search", "--source", "history", "service"]] {
        assert!(sandbox.text(arguments).contains("It takes [REDACTED:"));
    }
    assert!(!sandbox.home_holds(token.as_bytes()));
}

#[test]
fn a_session_that_edited_a_symbol_is_given_after_a_rename_and_opens() {
    let sandbox = shop(Sandbox::offline().on_sqlite());
    let mut session = Transcript::new(Format::Claude, "past", &sandbox.project);
    session.user("Round the levy").edit(
        "src/tax.py",
        "return amount * lookup(RATE)",
        "return round(amount * lookup(RATE))",
    );
    session.agent("Done.").user("No, keep mills: the ledger rejects fewer.");
    let (cents, mills) =
        ("return round(amount * lookup(RATE))", "return round(amount * lookup(RATE), 3)");
    session.edit("src/tax.py", cents, mills).agent("It keeps mills.");
    let transcript = session.save(&sandbox.path("transcripts"));
    sandbox.text(&["episodes", "take", transcript.to_str().unwrap()]);
    sandbox.commit("Round");
    let text = std::fs::read_to_string(sandbox.project.join("src/tax.py")).unwrap();
    std::fs::remove_file(sandbox.project.join("src/tax.py")).unwrap();
    sandbox.write("src/duty.py", text.replace("levy", "duty"));
    sandbox.commit("Call it duty");

    let mut server = sandbox.serve();
    for arguments in [
        json!({ "target": "duty" }),
        json!({ "target": "src/duty.py" }),
        json!({ "question": "what does the ledger reject?" }),
    ] {
        let first = server.call("why", arguments)["items"][0].take();
        assert!(first["said"].as_str().unwrap().contains("the ledger rejects fewer"), "{first}");
        let opened = server.call("hydrate", json!({ "item_id": first["item_id"] }));
        assert!(opened["item"]["content"].as_str().unwrap().contains("Round the levy"));
    }
    assert_eq!(server.call("why", json!({ "target": "duty" }))["items"][0]["still_there"], "yes");
    assert_eq!(
        column(&server.call("why", json!({ "target": "exempt" }))["items"], "kind"),
        ["commit"]
    );
}

#[test]
fn a_question_that_names_code_brings_its_history() {
    let sandbox = shop(Sandbox::offline());
    let answer = sandbox.json(&["why", "--question", "is `levy` slow on purpose?"]);
    // The revert has none of the question's words.
    let mut items = answer["items"].as_array().unwrap().iter();
    assert!(items.any(|it| it["tried"]["subject"] == "Cache the rate"), "{answer}");
}

#[test]
fn a_session_without_a_vector_yet_is_not_buried_and_its_amendment_leads() {
    let sandbox = shop(Sandbox::with_model().on_sqlite());
    sandbox.text(&["index", "--history"]);
    let take = |name: &str, hour, said: &str| {
        let mut session = Transcript::new(Format::Claude, name, &sandbox.project);
        let file =
            session.at_hour(hour).user(said).agent("Agreed.").save(&sandbox.path("transcripts"));
        sandbox.text(&["episodes", "take", file.to_str().unwrap()]);
    };
    let ask =
        || sandbox.json(&["why", "--question", "Do buyers pay for gift wrap?"])["items"].take();
    take("one", 1, "Gift wrap is free for buyers whose parcel weighs under two kilos.");
    assert_eq!(ask()[0]["kind"], "session", "{}", ask());
    take("two", 9, "From now on a parcel is free only if it weighs under one kilo.");
    let items = ask();
    assert!(items[0]["said"].as_str().unwrap().contains("under one kilo"), "{items}");
    let mut items = items.as_array().unwrap().iter();
    let later = &items.next().unwrap()["item_id"];
    assert!(items.any(|it| it["perhaps_amended_by"] == *later));
}
