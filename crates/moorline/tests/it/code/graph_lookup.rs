//! The graph tools that refresh first.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, column};

const PRICE: &str = "RATE = 2\n\ndef net(amount):\n    \"\"\"The price before tax.\"\"\"\n    return amount * RATE\n\ndef set_rate(rate):\n    global RATE\n    RATE = rate\n";
const CART: &str = "import price\n\nclass Cart:\n    def __init__(self):\n        self.items = []\n\n    def total(self):\n        return price.net(1) + price.net(2)\n\nclass Gift(Cart):\n    def total(self):\n        return 0\n";
const TILL: &str = "import os\nfrom cart import Cart\n\ndef pay(card):\n    cart = Cart()\n    card.total()\n    return cart.total(), os.getenv('TILL_KEY')\n";

pub(crate) fn with_shop(sandbox: Sandbox) -> Sandbox {
    for (path, text) in [("price.py", PRICE), ("cart.py", CART), ("till.py", TILL)] {
        sandbox.write(path, text);
    }
    sandbox
}

fn callers(server: &mut Client, name: &str) -> Value {
    server.call("tmf_callers", json!({ "qualname": name }))
}

#[test]
fn callers_are_bound_inherited_or_only_possible() {
    let sandbox = with_shop(Sandbox::offline());
    let mut server = sandbox.serve();
    for name in ["net", "price.net", "price.py::net", "net()"] {
        let net = callers(&mut server, name);
        assert_eq!(column(&net["callers"], "caller_qualname"), ["Cart.total"], "{name}");
        assert_eq!(
            (&net["callers"][0]["lines"], &net["callers"][0]["evidence"]),
            (&json!([8]), &json!("observed"))
        );
        assert_eq!((&net["coverage"], &net["branch"]), (&json!("complete"), &json!("main")));
    }
    let gift = callers(&mut server, "Gift.total");
    assert_eq!((&gift["total"], &gift["coverage"]), (&json!(0), &json!("partial")));
    assert_eq!(column(&gift["via_supertypes"], "callee_qualname"), ["Cart.total"]);
    assert_eq!(column(&gift["possible"], "expr"), ["card.total"]);
    for name in ["Cart", "Cart.__init__"] {
        assert_eq!(column(&callers(&mut server, name)["callers"], "caller_qualname"), ["pay"]);
    }

    let ambiguous = callers(&mut server, "total");
    assert_eq!(
        (&ambiguous["status"], column(&ambiguous["candidates"], "qualname")),
        (&json!("ambiguous"), vec!["Cart.total", "Gift.total"])
    );
    assert_eq!(callers(&mut server, "Till.net")["status"], "not_found");
    server.refused("tmf_callers", json!({}), "invalid_args");
    server.refused("tmf_callers", json!({ "qualname": "net", "cursor": "next" }), "invalid_args");
    server.refused("tmf_callers", json!({ "claim_id": "net" }), "not_found");
}

#[test]
fn readers_writers_and_subtypes() {
    let sandbox = with_shop(Sandbox::offline());
    sandbox.write(
        "Shapes.java",
        "interface Shape {}\ninterface Solid extends Shape {}\nclass Disc implements Shape {}\n",
    );
    sandbox.write(".env", "TILL_KEY=1\n");
    sandbox.write("bag.py", "class Bag:\n    @property\n    def size(self): ...\n\ndef weigh(bag: Bag):\n    return bag.size\n");
    let mut server = sandbox.serve();
    let mut names = |tool: &str, name: &str, list: &str, key: &str| -> Vec<String> {
        column(&server.call(tool, json!({ "qualname": name }))[list], key)
            .into_iter()
            .map(str::to_owned)
            .collect()
    };
    assert_eq!(names("tmf_readers", "RATE", "readers", "reader_qualname"), ["net"]);
    assert_eq!(names("tmf_readers", "TILL_KEY", "readers", "reader_path"), ["till.py"]);
    assert!(
        names("tmf_writers", "RATE", "writers", "writer_qualname").contains(&"set_rate".to_owned())
    );
    assert_eq!(names("tmf_readers", ".env::TILL_KEY", "readers", "reader_path"), ["till.py"]);
    assert_eq!(names("tmf_readers", "size", "readers", "reader_qualname"), ["weigh"]);
    assert_eq!(names("tmf_callers", "size", "callers", "caller_qualname"), ["weigh"]);
    assert_eq!(names("tmf_subtypes", "Shape", "subtypes", "child_qualname"), ["Solid"]);
    assert_eq!(names("tmf_subtypes", "Shape", "implementors", "child_qualname"), ["Disc"]);
}

#[test]
fn an_edit_a_branch_and_another_worktree_are_each_seen_at_once() {
    let sandbox = with_shop(Sandbox::offline());
    sandbox.commit("shop");
    let mut server = sandbox.serve();
    let id = callers(&mut server, "net")["node_id"].clone();
    sandbox.git(&["checkout", "-q", "-b", "rename"]);
    sandbox.write("cart.py", CART.replace("total", "tally"));
    let renamed = callers(&mut server, "net");
    assert_eq!(
        (column(&renamed["callers"], "caller_qualname"), &renamed["node_id"]),
        (vec!["Cart.tally"], &id)
    );
    sandbox.commit("rename");
    drop(server);

    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.git(&["worktree", "add", "-q", "../other", "rename"]);
    let mut server = sandbox.serve();
    assert_eq!(column(&callers(&mut server, "net")["callers"], "caller_qualname"), ["Cart.total"]);
    let root = sandbox.path("other");
    assert_eq!(server.call("tmf_warm", json!({ "root": root }))["parsed_files"], 0);
    let other = server.call("tmf_callers", json!({ "claim_id": id, "root": root }));
    assert_eq!(
        (column(&other["callers"], "caller_qualname"), &other["root"], &other["branch"]),
        (vec!["Cart.tally"], &json!(root), &json!("rename"))
    );
}

#[test]
fn long_answers_come_in_pages_and_say_what_they_left_out() {
    let sandbox = Sandbox::offline();
    let functions: Vec<_> =
        (0..2000).map(|number| format!("def load_item_{number}():\n    fetch()\n")).collect();
    sandbox.write("items.py", format!("def fetch():\n    pass\n{}", functions.concat()));
    let mut server = sandbox.serve();
    let first = server.call("tmf_retrieve", json!({ "query": "load_item" }));
    assert!(first.to_string().len() < 3000 && first["omitted"].as_u64() >= Some(1995), "{first}");
    let second = server
        .call("tmf_retrieve", json!({ "query": "load_item", "cursor": first["next_cursor"] }));
    let mut ids = [column(&first["claims"], "id"), column(&second["claims"], "id")].concat();
    ids.sort_unstable();
    ids.dedup();
    assert_eq!(ids.len(), 10);

    let page = callers(&mut server, "fetch");
    assert_eq!((&page["total"], &page["next_cursor"]), (&json!(2000), &json!("100")));
    let last = server.call("tmf_callers", json!({ "qualname": "fetch", "cursor": "1999" }));
    assert_eq!(
        (column(&last["callers"], "caller_qualname"), &last["next_cursor"]),
        (vec!["load_item_1999"], &Value::Null)
    );
}

#[test]
fn context_fits_any_budget() {
    let sandbox = with_shop(Sandbox::offline());
    let mut server = sandbox.serve();
    for budget in [180, 400, 600, 1000, 1500, 3000] {
        let context = server.call(
            "tmf_context",
            json!({ "question": "who uses Cart.total?", "max_chars": budget }),
        );
        assert!(context.to_string().len() <= budget, "{context}");
        assert!(budget >= 1500 || context["truncated"] == true);
        assert!(budget < 600 || context["claims"][0]["qualname"] == "Cart.total", "{context}");
        assert!(
            budget < 3000 || column(&context["relations"], "from").contains(&"till.py::pay"),
            "{context}"
        );
    }
}

#[test]
fn code_is_found_by_name_by_words_and_by_meaning() {
    let sandbox = with_shop(Sandbox::with_model());
    sandbox.write("mail.py", "def send_email(recipient, body):\n    pass\n");
    sandbox.write(
        "tests/test_price.py",
        "def net():\n    pass\ndef test_refund_rounds_down():\n    pass\n",
    );
    let mut server = sandbox.serve();
    server.settle();
    for (query, path, name) in [
        ("net", "price.py", "net"),
        ("before tax", "price.py", "net"),
        ("notify somebody with a message", "mail.py", "send_email"),
        ("cart.py", "cart.py", "cart.py"),
        ("test that a refund rounds down", "tests/test_price.py", "test_refund_rounds_down"),
    ] {
        let best = &server.call("tmf_retrieve", json!({ "query": query }))["claims"][0];
        assert_eq!((&best["path"], &best["qualname"]), (&json!(path), &json!(name)), "{query}");
    }
}

#[test]
fn status_counts_without_refreshing_and_warm_names_odd_files() {
    let sandbox = with_shop(Sandbox::offline());
    sandbox.write("site/.gitignore", "gen/\n");
    for path in ["site/gen/pack.py", "core/gen/model.py", "vendor/copy.py"] {
        sandbox.write(path, "def generated():\n    pass\n");
    }
    sandbox.write("broken.py", "def (:\n");
    sandbox.write("binary.py", [0; 64]);
    sandbox.text(&["config", "set", "index.exclude", "vendor/"]);
    let mut server = sandbox.serve();
    let before = server.call("tmf_status", json!({}));
    assert_eq!(
        (&before["status"], &before["claims"], &before["unindexed_files"]),
        (&json!("incomplete"), &json!(0), &json!(6))
    );
    let warm = server.call("tmf_warm", json!({}));
    assert_eq!(
        (&warm["languages"], &warm["edge_counts"]["calls"]),
        (&json!({ "python": 5 }), &json!(3))
    );
    assert_eq!(
        (column(&warm["skipped"], "path"), &warm["syntax_errors"]),
        (vec!["binary.py"], &json!(["broken.py"]))
    );
    assert_eq!(callers(&mut server, "generated")["node"]["path"], "core/gen/model.py");
    server.refused("tmf_warm", json!({ "path": ".." }), "invalid_args");
}

#[test]
fn people_index_and_ask_for_callers() {
    let sandbox = with_shop(Sandbox::offline());
    assert!(sandbox.text(&["index", "--no-embed"]).contains("Code: 3 files with"));
    assert_eq!(sandbox.json(&["index", "--no-embed", "--full"])["code"]["changed_files"], 3);
    assert_eq!(
        sandbox.text(&["callers", "net"]),
        "net (price.py:3): 1 caller\n  cart.py:8  Cart.total\n"
    );
    let ambiguous = sandbox.run(&["callers", "total"]);
    assert_eq!(ambiguous.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&ambiguous.stdout).contains("Gift.total (cart.py:11)"));
}
