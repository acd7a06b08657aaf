//! Notes on the code of a repository inside another project, from either side.

use serde_json::{Value, json};

use super::hooks::hook_saying;
use crate::support::{Sandbox, fact, with};

const CART: &str = "def total(items):\n    return sum(items)\n";

fn moored(title: &str, anchor: &str) -> Value {
    with(fact(title, "A marker."), json!({ "anchors": [anchor] }))
}

/// The project, with a repository at `core`.
fn with_nested_clone() -> Sandbox {
    let sandbox = Sandbox::offline();
    sandbox.write("app.py", "import core\n");
    sandbox.commit("start");
    let core = sandbox.repository("shop/core");
    sandbox.write("core/cart.py", CART);
    sandbox.git_in(&core, &["add", "-A"]);
    sandbox.git_in(&core, &["commit", "-q", "-m", "core"]);
    sandbox
}

#[track_caller]
fn assert_shown_from_either_side(sandbox: &Sandbox, found_outside: &[&str]) {
    let core = sandbox.project.join("core");
    let (mut outer, mut inner) = (sandbox.serve(), sandbox.serve_in(&core));
    let outers = outer.remember(moored("Outer", "core/cart.py::total"));
    outer.remember(moored("Elsewhere", "app.py"));
    inner.remember(moored("Inner", "cart.py::total"));
    inner.remember(fact("Loose", "A marker."));
    let sorted = |mut titles: Vec<String>| {
        titles.sort();
        titles
    };
    assert_eq!(sorted(inner.search("marker")), ["Inner", "Loose", "Outer"]);
    assert_eq!(sorted(outer.search("marker")), found_outside);
    for (side, path) in [(&mut outer, "core/cart.py"), (&mut inner, "cart.py")] {
        let listed = side.titles("recent_context", json!({ "paths": [path] }));
        assert_eq!(sorted(listed), ["Inner", "Outer"]);
    }

    for side in [&mut outer, &mut inner] {
        let answer = side.call("tmf_context", json!({ "question": "total" })).to_string();
        assert!(answer.contains("Inner") && answer.contains("Outer"), "{answer}");
    }

    let file = json!({ "file_path": core.join("cart.py") });
    let read = json!({ "tool_name": "Read", "tool_input": file });
    hook_saying(sandbox, "after-tool", &read, &["Inner", "Outer"]);
    sandbox.write("core/cart.py", CART.replace("sum", "max"));
    let edit = with(file, json!({ "old_string": "sum", "new_string": "max" }));
    let edit = json!({ "tool_name": "Edit", "tool_input": edit });
    hook_saying(sandbox, "after-tool", &edit, &["Inner", "Outer", "root="]);

    let freshness = |server: &mut crate::support::Client| {
        server.call("hydrate", json!({ "item_id": outers }))["item"]["freshness"].take()
    };
    let stale = freshness(&mut inner);
    assert_eq!([&stale["state"], &stale["root"]], [&json!("changed"), &json!(sandbox.project)]);
    inner.call("confirm_note", json!({ "note_id": outers, "root": stale["root"] }));
    assert_eq!(freshness(&mut outer)["state"], "fresh");
}

#[test]
fn a_nested_clone() {
    assert_shown_from_either_side(&with_nested_clone(), &["Elsewhere", "Inner", "Outer"]);
}

#[test]
fn a_submodule() {
    let sandbox = with_nested_clone();
    sandbox.git(&["submodule", "add", "-q", "https://example.com/acme/core", "core"]);
    sandbox.git(&["submodule", "absorbgitdirs"]);
    assert_shown_from_either_side(&sandbox, &["Elsewhere", "Inner", "Outer"]);
}

#[test]
fn a_plain_folder_above_a_repository() {
    let sandbox = with_nested_clone();
    std::fs::remove_dir_all(sandbox.project.join(".git")).unwrap();
    assert_shown_from_either_side(&sandbox, &["Elsewhere", "Inner", "Loose", "Outer"]);
}
