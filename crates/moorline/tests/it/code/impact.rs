use serde_json::{Value, json};

use crate::support::{Sandbox, column, fact};

const TAX: &str = "\
def levy(amount):
    return amount * RATE + SURCHARGE

def exempt(region):
    return region in FREE_PORTS

def untouched():
    return 0
";
const PAY: &str = "\
from tax import levy, exempt

def pay(amount):
    return levy(amount)

def ship(region):
    return exempt(region)

def checkout():
    return pay(1)
";

fn shop() -> Sandbox {
    let sandbox = Sandbox::offline();
    sandbox.write("tax.py", TAX);
    sandbox.write("pay.py", PAY);
    sandbox
        .write("tests/test_pay.py", "from pay import pay\n\ndef test_pay():\n    assert pay(1)\n");
    sandbox
        .write("README.md", "# Shop\n\nWe levy nothing here.\n\n## Tax\n\nCall `levy()` once.\n");
    sandbox.commit("start");
    sandbox
}

/// Each item of a list as the words of these keys.
fn rows(list: &Value, keys: &[&str]) -> Vec<String> {
    let words = |item: &Value| {
        keys.iter()
            .filter_map(|key| item.get(key))
            .map(|it| it.to_string().replace('"', ""))
            .collect::<Vec<_>>()
            .join(" ")
    };
    list.as_array().unwrap().iter().map(words).collect()
}

#[test]
fn a_change_leads_to_its_callers_tests_notes_and_documents() {
    let sandbox = shop();
    let mut server = sandbox.serve();
    for (title, name) in [("Own", "levy"), ("Caller's", "pay.pay"), ("Other", "untouched")] {
        server.remember(fact(title, &format!("About `{name}`.")));
    }
    sandbox.write("tax.py", format!("# Rates\n{}", TAX.replace("return 0", "return (0)")));
    assert_eq!(server.call("change_impact", json!({}))["changed"], json!([]));

    sandbox.git(&["checkout", "-qb", "feature"]);
    sandbox.write("tax.py", TAX.replace("levy(amount)", "levy(amount, region)"));
    sandbox.commit("signature");
    sandbox.write("fees.py", "def fee():\n    return 1\n");
    let impact = server.call("change_impact", json!({ "base": "main" }));
    assert_eq!(rows(&impact["changed"], &["change", "qualname"]), ["signature levy", "added fee"]);
    assert_eq!(
        rows(&impact["callers"], &["qualname", "depth", "lines"]),
        ["pay 1 [4]", "checkout 2 [10]"]
    );
    assert_eq!(column(&impact["tests"], "qualname"), ["test_pay"]);
    assert_eq!(column(&impact["notes"], "title"), ["Own", "Caller's"]);
    assert_eq!(rows(&impact["docs"], &["source_path", "heading_path"]), ["README.md [Shop,Tax]"]);
    assert_eq!(impact["branch"], "feature");

    let near =
        server.call("change_impact", json!({ "base": "main", "depth": 1, "paths": ["tax.py"] }));
    assert_eq!(
        [column(&near["changed"], "qualname"), column(&near["callers"], "qualname")],
        [["levy"], ["pay"]]
    );
    assert_eq!(column(&server.call("change_impact", json!({}))["changed"], "qualname"), ["fee"]);
}

#[test]
fn work_on_the_base_since_the_branch_parted_is_not_the_branchs() {
    let sandbox = shop();
    sandbox.git(&["branch", "feature"]);
    sandbox.write("tax.py", TAX.replace("return 0", "return 1"));
    sandbox.commit("later");
    sandbox.git(&["checkout", "-q", "feature"]);
    assert!(
        sandbox.text(&["impact", "--base", "main"]).starts_with("Nothing has changed since main")
    );
}

#[test]
fn the_callers_of_what_was_removed_or_renamed_are_broken_until_they_are_mended() {
    let sandbox = shop();
    let mut server = sandbox.serve();
    sandbox.write(
        "tax.py",
        TAX.replace("levy", "duty")
            .replace("def exempt(region):\n    return region in FREE_PORTS\n", ""),
    );
    server.call("tmf_warm", json!({}));
    let impact = server.call("change_impact", json!({ "depth": 1 }));
    assert_eq!(
        rows(&impact["changed"], &["change", "qualname", "was"]),
        ["removed exempt", "renamed duty tax.py::levy"]
    );
    assert_eq!(
        rows(&impact["callers"], &["qualname", "target", "broken"]),
        ["ship exempt true", "pay levy true"]
    );

    sandbox.write(
        "pay.py",
        PAY.replace("levy", "duty").replace(", exempt", "").replace("exempt(region)", "False"),
    );
    let impact = server.call("change_impact", json!({ "depth": 1, "paths": ["tax.py"] }));
    assert_eq!(rows(&impact["callers"], &["qualname", "target", "broken"]), ["pay duty"]);
}

#[test]
fn passing_a_removed_function_as_a_value_is_broken_too() {
    let sandbox = shop();
    sandbox.write(
        "batch.py",
        "import tax\n\ndef all_of(amounts):\n    return map(tax.untouched, amounts)\n",
    );
    sandbox.commit("batch");
    sandbox.write("tax.py", TAX.replace("def untouched():\n    return 0\n", ""));
    assert_eq!(
        rows(&sandbox.json(&["impact"])["callers"], &["qualname", "broken"]),
        ["all_of true"]
    );
}

#[test]
fn a_moved_file_breaks_those_who_import_it_from_the_old_place() {
    let sandbox = shop();
    sandbox.git(&["mv", "tax.py", "duties.py"]);
    let impact = sandbox.json(&["impact", "--depth", "1"]);
    assert_eq!(column(&impact["changed"], "change"), ["moved"; 3]);
    assert_eq!(rows(&impact["callers"], &["qualname", "broken"]), ["pay true", "ship true"]);
    sandbox.write("pay.py", PAY.replace("from tax", "from duties"));
    assert_eq!(
        rows(&sandbox.json(&["impact", "--depth", "1"])["callers"], &["qualname", "broken"]),
        ["pay", "ship"]
    );
}

#[test]
fn a_large_impact_is_cut_to_its_budget_with_room_for_every_list() {
    let sandbox = shop();
    let callers: Vec<String> =
        (0..300).map(|n| format!("def user{n}():\n    return levy({n})\n")).collect();
    sandbox.write("many.py", format!("from tax import levy\n{}", callers.concat()));
    sandbox.commit("many");
    sandbox.write("tax.py", TAX.replace("* RATE", "/ RATE"));
    let impact = sandbox.serve().call("change_impact", json!({}));
    assert!(impact.to_string().len() <= 12_000 && impact["truncated"] == true);
    assert_eq!(
        (&impact["totals"]["callers"], column(&impact["tests"], "qualname")),
        (&json!(302), vec!["test_pay"])
    );
}

#[test]
fn markdown_keeps_users_text_as_text() {
    let sandbox = shop();
    sandbox.text(&["remember", "<img> [a](b) @team", "About `levy`."]);
    sandbox.write("tax.py", TAX.replace("+ SURCHARGE", "+ len('```')"));
    let report = sandbox.text(&["impact", "--format", "markdown"]);
    assert!(
        report.starts_with("## Impact since `HEAD`\n\n1 change, 2 callers, 1 test, 1 note."),
        "{report}"
    );
    assert!(report.contains(r"\<img\> \[a\](b)") && !report.contains("@team"), "{report}");
    assert!(
        report.contains("````diff\n") && report.contains("- **body** `levy` (`tax.py:1`)"),
        "{report}"
    );
}

#[test]
fn what_git_cannot_compare_gets_a_plain_message() {
    let sandbox = Sandbox::offline();
    let complaint = |arguments: &[&str]| {
        let output = sandbox.run(arguments);
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(complaint(&["impact"]).contains("no commit yet"));
    sandbox.commit("start");
    for base in ["--base=nowhere", "--base=--output=x", "--base=HEAD..HEAD"] {
        assert!(complaint(&["impact", base]).contains("is not a revision"), "{base}");
    }
    assert!(complaint(&["stale", "--base", "nowhere"]).contains("is not a revision"));
    std::fs::create_dir(sandbox.path("plain")).unwrap();
    assert!(complaint(&["impact", "--project", "../plain"]).contains("not a git repository"));
    sandbox.write(".git/config", "[core]\nrepositoryformatversion = 99\n");
    assert!(complaint(&["impact"]).contains("git failed: fatal:"));
}

#[test]
fn a_deleted_file_is_named_from_the_current_folder() {
    let sandbox = shop();
    std::fs::remove_file(sandbox.project.join("tests/test_pay.py")).unwrap();
    let mut command = sandbox.command(&["impact", "test_pay.py"]);
    let output = command.current_dir(sandbox.project.join("tests")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("removed   test_pay"), "{output:?}");
}

#[test]
fn the_members_of_a_moved_class_come_after_the_edits() {
    let sandbox = shop();
    sandbox.write("cart.py", crate::code::anchors::CART);
    sandbox.commit("cart");
    sandbox.git(&["mv", "cart.py", "basket.py"]);
    sandbox.write("tax.py", TAX.replace("* RATE", "/ RATE"));
    let impact = sandbox.json(&["impact"]);
    assert_eq!(column(&impact["changed"], "qualname")[..3], ["Cart", "levy", "Cart.total"]);
}

#[test]
fn a_touched_file_is_no_change_and_gits_index_is_left_alone() {
    let sandbox = shop();
    let touched = std::fs::File::options().write(true).open(sandbox.project.join("tax.py"));
    touched.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let index = || std::fs::read(sandbox.project.join(".git/index")).unwrap();
    let before = index();
    assert_eq!(sandbox.json(&["impact"])["changed"], json!([]));
    assert!(index() == before);
}
