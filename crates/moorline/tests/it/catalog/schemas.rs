use serde_json::{Value, json};

use crate::support::{Sandbox, column, fact, with};
use crate::teams::isolation::{arguments, tools};

/// Checks a schema against the subset that every client accepts.
fn assert_plain(schema: &Value, at: &str) {
    const KEYWORDS: &[&str] = &[
        "type",
        "description",
        "properties",
        "required",
        "items",
        "enum",
        "default",
        "minimum",
        "maximum",
    ];
    assert!(
        schema.as_object().unwrap().keys().all(|key| KEYWORDS.contains(&key.as_str())),
        "{at}: {schema}"
    );
    assert!(schema["type"].is_string(), "{at}");
    if schema["type"] == "array" {
        assert_plain(&schema["items"], at);
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        assert!(property["description"].as_str().is_some_and(|it| !it.is_empty()), "{at}.{name}");
        assert_plain(property, &format!("{at}.{name}"));
    }
}

#[test]
fn the_default_list_is_small() {
    let listing = Sandbox::offline().serve().request("tools/list", json!({}));
    let (names, size) = (column(&listing["result"]["tools"], "name"), listing.to_string().len());
    assert!(names.len() <= 22 && size <= 18_000, "{} tools in {size} bytes", names.len());
    assert!(names.contains(&"m3_index") && !names.contains(&"health"));
}

#[test]
fn every_schema_is_valid_plain_and_described() {
    let sandbox = Sandbox::offline();
    sandbox.text(&["config", "set", "tools.list", "all"]);
    let mut server = sandbox.serve();
    let listing = server.request("tools/list", json!({}));
    let tools = listing["result"]["tools"].as_array().unwrap();
    assert_eq!(server.call("m3_index", json!({}))["count"], tools.len());
    for tool in tools {
        let name = tool["name"].as_str().unwrap();
        let in_full = server.call("m3_index", json!({ "tool": name }));
        for schema in [&tool["inputSchema"], &in_full["tools"][0]["input_schema"]] {
            assert!(jsonschema::meta::is_valid(schema), "{name}");
            let strict = jsonschema::options().should_validate_formats(true);
            assert!(strict.should_ignore_unknown_formats(false).build(schema).is_ok(), "{name}");
            assert_plain(schema, name);
        }
        assert_eq!(tool.get("outputSchema"), None, "{name}");
        assert!(tool["description"].as_str().unwrap().len() > 30, "{name}");
        let hints = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
        assert!(hints.iter().all(|hint| tool["annotations"][hint].is_boolean()), "{name}");
    }
}

#[test]
fn the_index_finds_tools_by_domain_and_by_words() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let links = server.call("m3_index", json!({ "domain": "links" }));
    assert_eq!(
        column(&links["tools"], "name"),
        ["get_related_entities", "link_entities", "unlink_entities"]
    );
    assert_eq!(
        server.call("m3_index", json!({ "query": "history of a note" }))["tools"][0]["name"],
        "note_history"
    );
    server.refused("m3_index", json!({ "domain": "weather" }), "invalid_args");
}

#[test]
fn any_option_of_any_tool_may_be_left_out_or_null() {
    let sandbox = Sandbox::offline();
    sandbox.open_gate();
    sandbox.write("word/page.md", "# Page");
    let mut server = sandbox.serve();
    // Each of these needs one of its options.
    let choosers = [
        "confirm_note",
        "why",
        "update_note",
        "task_update",
        "chatlog_promote",
        "memory_supersede",
        "tmf_callers",
        "tmf_readers",
        "tmf_writers",
        "tmf_subtypes",
    ];
    for entry in tools() {
        let (tool, fields) = (entry.spec.name, &entry.signature().fields);
        let mut given = arguments(fields, "default");
        given.as_object_mut().unwrap().retain(|name, _| {
            choosers.contains(&tool) || fields.iter().any(|it| it.name == *name && it.required)
        });
        if tool == "save_memory" {
            given = json!({ "summary": "word" });
        }
        let nulls = fields.iter().map(|field| (field.name.clone(), Value::Null)).collect();
        for args in [with(nulls, given.clone()), given] {
            server.call("m3_call", json!({ "tool": tool, "args": args, "dry_run": true }));
        }
    }
}

#[test]
fn lists_and_numbers_inside_strings_are_read_through_the_dispatcher() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    for number in 0..7 {
        let tags = if number == 6 { json!(["a"]) } else { json!(["a", "b"]) };
        server.remember(with(
            fact("walnut", &format!("{{\"n\": {number}}}")),
            json!({ "tags": tags }),
        ));
    }
    let native = json!({ "query": "walnut", "tags": ["a", "b"], "limit": 5 });
    let native = server.call("semantic_search", native);
    let encoded = json!({ "query": "walnut", "tags": r#"["a", "b"]"#, "limit": "5" }).to_string();
    let dispatched = server.call("m3_call", json!({ "tool": "semantic_search", "args": encoded }));
    assert_eq!(dispatched["result"], native);
    assert_eq!(column(&native["items"], "compressed_summary").len(), 5);
    assert_eq!(native["items"][0]["compressed_summary"], r#"{"n": 5}"#);
}

#[test]
fn a_misspelt_argument_runs_nothing_directly_or_through_the_dispatcher() {
    let sandbox = Sandbox::offline().on_sqlite();
    let mut server = sandbox.serve();
    let args = json!({ "namspace": "faq", "query": "refunds" });
    let call = json!({ "tool": "memory_search", "args": args });
    for said in [
        server.refused("memory_search", args, "invalid_args").to_string(),
        server.refused("m3_call", call, "invalid_args").to_string(),
    ] {
        assert!(said.contains("namspace") && said.contains("`namespace`"), "{said}");
    }
    assert!(!sandbox.home.join("store.db").exists(), "a search would have opened the store");
}

#[test]
fn descriptions_and_hints_say_how_to_call_a_tool_that_is_not_listed() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let listing = server.request("tools/list", json!({}));
    let tools = listing["result"]["tools"].as_array().unwrap();
    let partner = tools.iter().find(|tool| tool["name"] == "search_partner_memory").unwrap();
    let description = partner["description"].as_str().unwrap();
    assert!(description.ends_with("Call search_memory through m3_call."), "{description}");

    let note = json!({ "note_id": server.remember(crate::support::fact("Old", "Gone soon.")) });
    server.call("deprecate_note", note.clone());
    let refusal = server.refused("confirm_note", note, "conflict");
    assert!(refusal["hint"].as_str().unwrap().ends_with("Call restore_note through m3_call."));
}
