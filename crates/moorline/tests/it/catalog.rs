use serde_json::{Value, json};

use crate::support::{Sandbox, column};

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
    assert!(names.len() <= 20 && size <= 18_000, "{} tools in {size} bytes", names.len());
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
            assert_plain(schema, name);
        }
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
