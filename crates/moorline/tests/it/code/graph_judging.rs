//! The graph tools that judge the index and refresh nothing.

use serde_json::{Value, json};

use crate::code::graph_lookup::with_shop;
use crate::support::{Client, Sandbox, column, with};

fn id(server: &mut Client, name: &str) -> Value {
    server.call("tmf_retrieve", json!({ "query": name }))["claims"][0]["claim_id"].clone()
}

fn arguments(entry: &Value, more: Value) -> Value {
    with(
        json!({ "entry": entry, "hop_limit": 4, "relations": ["calls"], "boundary_types": ["api"], "semantic_boundaries": false }),
        more,
    )
}

/// Each hop as its distance and the names of its ends.
fn hops(list: &Value) -> Vec<String> {
    let describe = |hop: &Value| {
        let ends = hop["endpoint_hints"].as_object().unwrap().values();
        let names: Vec<_> = ends.map(|hint| hint["qualname"].as_str().unwrap()).collect();
        format!("{} {}", hop["hop"], names.join(">"))
    };
    list.as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_fragment_stops_at_each_of_its_bounds() {
    let sandbox = with_shop(Sandbox::offline());
    let mut server = sandbox.serve();
    let net = id(&mut server, "net");
    let all = ["1 Cart.total>net", "2 pay>Cart.total", "3 pay>Cart.__init__"];
    for (bounds, count, stop) in [
        (json!({}), 3, "frontier_exhausted"),
        (json!({ "max_edges": 3, "max_nodes": 4 }), 3, "frontier_exhausted"),
        (json!({ "hop_limit": 0 }), 0, "hop_limit"),
        (json!({ "hop_limit": 2 }), 2, "hop_limit"),
        (json!({ "max_edges": 2 }), 2, "max_edges"),
        (json!({ "max_nodes": 2 }), 1, "max_nodes"),
    ] {
        let fragment = server.call("tmf_fragment", arguments(&net, bounds));
        assert_eq!(
            (hops(&fragment["verified_hops"]), &fragment["stop_reason"]),
            (all[..count].iter().map(ToString::to_string).collect(), &json!(stop))
        );
        assert_eq!(fragment["coverage"], "partial");
        assert_eq!(column(&fragment["gaps"], "reason").contains(&"unresolved_calls"), count >= 2);
    }
    let near =
        server.call("tmf_fragment", arguments(&net, json!({ "boundary_types": "Function" })));
    assert_eq!(
        (column(&near["boundaries"], "qualname"), &near["coverage"]),
        (vec!["Cart.total"], &json!("complete_for_indexed_bounded_query"))
    );
    assert_eq!(near["verified_hops"][0]["endpoints"]["callee_id"], net);

    let semantic = json!({ "relations": ["reads", "writes"], "semantic_boundaries": true, "boundary_types": ["anything"] });
    let state = server.call("tmf_fragment", arguments(&net, semantic));
    assert_eq!(
        (hops(&state["verified_hops"]), column(&state["boundaries"], "qualname")),
        (vec!["1 net>RATE".to_owned()], vec!["RATE"])
    );
}

#[test]
fn a_missing_entry_is_an_answer_and_a_bad_bound_is_an_error() {
    let sandbox = with_shop(Sandbox::offline());
    let mut server = sandbox.serve();
    let net = id(&mut server, "net");
    for entry in ["net", "price.py", "claim_0000000000000000000000"] {
        let fragment = server.call("tmf_fragment", arguments(&json!(entry), json!({})));
        assert_eq!(
            (&fragment["stop_reason"], &fragment["verified_hops"]),
            (&json!("entry_missing"), &json!([]))
        );
        assert!(fragment["hint"].as_str().unwrap().contains("tmf_retrieve"));
        for tool in ["tmf_explain", "tmf_stale_slice"] {
            server.refused(tool, json!({ "claim_id": entry }), "not_found");
        }
    }
    for bad in [
        json!({ "hop_limit": 5 }),
        json!({ "hop_limit": -1 }),
        json!({ "max_edges": 129 }),
        json!({ "max_nodes": 0 }),
        json!({ "relations": [] }),
        json!({ "relations": ["imports"] }),
        json!({ "boundary_types": [] }),
        json!({ "boundary_types": ["method"] }),
    ] {
        server.refused("tmf_fragment", arguments(&net, bad), "invalid_args");
    }
}

#[test]
fn a_walk_crosses_a_topic_only_without_semantic_boundaries() {
    let sandbox = Sandbox::offline();
    sandbox.write("orders.py", "from kafka import KafkaProducer\n\ndef place():\n    KafkaProducer().send('orders', b'')\n");
    sandbox.write("Billing.java", "import org.springframework.kafka.annotation.KafkaListener;\nclass Billing {\n  @KafkaListener(topics = \"orders\")\n  void charge(String order) {}\n}\n");
    let mut server = sandbox.serve();
    let messages = arguments(
        &id(&mut server, "place"),
        json!({ "relations": ["publishes_to", "subscribes_to"] }),
    );
    let through = server.call("tmf_fragment", messages.clone());
    assert_eq!(hops(&through["verified_hops"]), ["1 place>orders", "2 Billing.charge>orders"]);
    assert_eq!(through["verified_hops"][1]["async_handoff"], true);
    let stopped =
        server.call("tmf_fragment", with(messages, json!({ "semantic_boundaries": true })));
    assert_eq!(
        (hops(&stopped["verified_hops"]).len(), column(&stopped["boundaries"], "scope")),
        (1, vec!["topic"])
    );
}

#[test]
fn an_edit_stays_stale_until_a_refresh_is_asked_for() {
    let sandbox = with_shop(Sandbox::offline());
    let mut server = sandbox.serve();
    let (net, total) = (id(&mut server, "net"), id(&mut server, "Cart.total"));
    let text = std::fs::read_to_string(sandbox.project.join("price.py")).unwrap();
    sandbox.write("price.py", format!("\n{}", text.replace("amount * RATE", "amount / RATE")));
    server.search("price");
    drop(server);

    let mut server = sandbox.serve();
    let fragment = server.call("tmf_fragment", arguments(&total, json!({ "hop_limit": 1 })));
    assert_eq!(
        (hops(&fragment["verified_hops"]), hops(&fragment["stale_or_unknown"])),
        (vec!["1 pay>Cart.total".to_owned()], vec!["1 Cart.total>net".to_owned()])
    );
    assert_eq!(
        (&fragment["gaps"][0]["at"], &fragment["gaps"][0]["reason"]),
        (&json!("price.py"), &json!("unindexed_changes"))
    );
    assert_eq!(
        server.call("tmf_fragment", arguments(&net, json!({})))["stop_reason"],
        "entry_stale_or_unknown"
    );

    let claim = &server.call("tmf_explain", json!({ "claim_id": net, "full": true }))["claim"];
    assert_eq!(
        (&claim["fresh"], &claim["stale_reasons"], &claim["line_start"]),
        (&json!(false), &json!(["tokens_changed"]), &json!(4))
    );
    assert!(claim["source"].as_str().unwrap().ends_with("amount / RATE"));
    assert_eq!(column(&claim["edges"], "relation_kind"), ["reads", "calls"]);

    for refresh in [false, true] {
        let slice = server.call("tmf_stale_slice", json!({ "claim_id": net, "refresh": refresh }));
        assert_eq!(slice["claim_fresh"], refresh);
        assert!(
            slice["diff"]
                .as_str()
                .unwrap()
                .ends_with("-    return amount * RATE\n+    return amount / RATE\n")
        );
        assert_eq!(column(&slice["required_reads"], "qualname"), ["net"]);
        assert_eq!(column(&slice["optional_fresh_neighbors"], "qualname"), ["Cart.total", "RATE"]);
    }
}
