use expect_test::expect;
use serde_json::{Value, json};

use crate::code::hooks::hook_saying;
use crate::support::{Sandbox, fact};

const BILLING: &str = "MAX_RETRIES = 3\n\n\ndef net_price(amount):\n    return amount * 0.9\n";

/// With a moved file, a removed function and a changed value, all in the commit after `start`.
fn shop() -> Sandbox {
    let sandbox = Sandbox::offline();
    sandbox.write("src/billing.py", BILLING);
    sandbox.write("src/app.py", "print('the shop is open today')\n");
    sandbox
        .write("AGENTS.md", "# Shop\n\nStart `src/app.py`.\n\n`net_price()` takes a tenth off.\n");
    sandbox.write("README.md", "# Retries\n\n`MAX_RETRIES` is 3.\n");
    sandbox.commit("start");
    sandbox.git(&["tag", "start"]);
    sandbox.git(&["mv", "src/app.py", "src/main.py"]);
    sandbox.write("src/billing.py", "MAX_RETRIES = 5\n");
    sandbox.commit("Tidy up");
    sandbox
}

/// The exit status, and what is printed with the commit's id and date made constant.
fn check(sandbox: &Sandbox, arguments: &[&str]) -> (i32, String) {
    let output = sandbox.run(&[&["check"], arguments].concat());
    let commit = sandbox.program("git").args(["log", "-1", "--format=%h on %cs"]).output().unwrap();
    let commit = String::from_utf8(commit.stdout).unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    (output.status.code().unwrap(), printed.replace(commit.trim(), "COMMIT"))
}

fn json_of(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&check(sandbox, arguments).1).unwrap()
}

#[test]
fn the_report_reads_like_a_compilers_and_needs_no_store() {
    let sandbox = shop().on_sqlite();
    let (status, text) = check(&sandbox, &[]);
    expect![[r"
        AGENTS.md:3: moved: src/app.py is now src/main.py
          | Start `src/app.py`.
          = changed by COMMIT: Tidy up

        AGENTS.md:5: gone: `net_price` is gone from src/billing.py
          | `net_price()` takes a tenth off.
          = changed by COMMIT: Tidy up

        README.md:3: contradicted: the page says 3, the code says 5 (src/billing.py::MAX_RETRIES)
          | `MAX_RETRIES` is 3.
          = changed by COMMIT: Tidy up

        Checked 3 statements in 2 pages: 3 findings; of which --fix mends 1.
    "]]
    .assert_eq(&text);
    assert_eq!(status, 1);
    assert!(!std::path::Path::new(&sandbox.store_location()).exists());
    assert_eq!(check(&sandbox, &["--base", "HEAD"]).0, 0);
    assert_eq!(check(&sandbox, &["--base", "start"]), (1, text));
}

#[test]
fn json_has_every_key_and_notes_are_checked_too() {
    let sandbox = shop();
    sandbox.serve().remember(fact("Retries", "`MAX_RETRIES` is 5."));
    sandbox.write("src/billing.py", "MAX_RETRIES = 7\n");
    let report = json_of(&sandbox, &["--json"]);
    let sources = crate::support::column(&report["findings"], "source");
    assert_eq!(sources, ["instructions", "instructions", "note", "docs"]);
    let finding = &report["findings"][0];
    let keys =
        ["path", "line", "ref", "state", "severity", "moved_to"].map(|it| finding[it].clone());
    assert_eq!(
        json!(keys),
        json!(["AGENTS.md", 3, "src/app.py", "moved", "contradicted", "src/main.py"])
    );
    assert_eq!(
        (&finding["changed_by"]["subject"], &report["checked"]),
        (&json!("Tidy up"), &json!(4))
    );
    assert_eq!(json_of(&sandbox, &["--json", "README.md"])["total"], 1);
    assert_eq!(json_of(&sandbox, &["--json", "nowhere.md"])["status"], "error");
}

#[test]
fn pull_requests_get_annotations_a_comment_or_sarif() {
    let sandbox = shop();
    expect![[r"
        ::error file=AGENTS.md,line=3,title=moved%3A src/app.py::src/app.py is now src/main.py; changed by COMMIT: Tidy up
        ::error file=AGENTS.md,line=5,title=gone%3A net_price::`net_price` is gone from src/billing.py; changed by COMMIT: Tidy up
        Checked 2 statements in 1 page: 2 findings; of which --fix mends 1.
    "]].assert_eq(&check(&sandbox, &["--format", "github", "AGENTS.md"]).1);
    expect![[r"
        ## Moorline check

        Checked 1 statement in 1 page: 1 finding.

        - `README.md:3` **contradicted**: the page says 3, the code says 5 (src/billing.py::MAX\_RETRIES)
          - `` `MAX_RETRIES` is 3. ``
          - changed by COMMIT: Tidy up
    "]].assert_eq(&check(&sandbox, &["--format", "markdown", "README.md"]).1);
    let result = &json_of(&sandbox, &["--format", "sarif"])["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "moved");
    assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 3);
}

#[test]
fn a_dry_run_prints_the_patch_that_fix_applies_and_a_baseline_accepts_the_rest() {
    let sandbox = shop();
    let page = || std::fs::read_to_string(sandbox.project.join("AGENTS.md")).unwrap();
    let before = page();
    std::fs::write(sandbox.path("patch"), check(&sandbox, &["--fix", "--dry-run"]).1).unwrap();
    assert_eq!(page(), before);
    assert_eq!(check(&sandbox, &["--fix"]).0, 1);
    assert_eq!(page(), before.replace("app.py", "main.py"));
    sandbox.git(&["apply", "--check", "--reverse", sandbox.path("patch").to_str().unwrap()]);
    assert_eq!(check(&sandbox, &["--write-baseline"]).0, 0);
    assert_eq!(check(&sandbox, &[]).0, 0);
}

#[test]
fn hits_and_impact_carry_the_verdict() {
    let sandbox = shop();
    let mut client = sandbox.serve();
    let hit = &client.call("semantic_search", json!({ "query": "MAX_RETRIES" }))["items"][0];
    assert_eq!(hit["freshness"]["conflicts"][0]["code_says"], "5");
    let whole = client.call("hydrate", json!({ "item_id": hit["item_id"] }));
    assert_eq!(whole["item"]["freshness"], hit["freshness"]);
    let impact = client.call("change_impact", json!({ "base": "start" }));
    assert_eq!(impact["broken"], client.call("check_docs", json!({}))["findings"]);
    assert_eq!(impact["totals"]["broken"], 3);
    sandbox.write("src/billing.py", BILLING);
    let hit = &client.call("semantic_search", json!({ "query": "MAX_RETRIES" }))["items"][0];
    assert_eq!(hit["freshness"]["state"], "fresh");
}

#[test]
fn hooks_tell_of_dead_instructions_and_of_what_an_edit_or_a_removal_broke() {
    let sandbox = shop();
    hook_saying(
        &sandbox,
        "session-start",
        &json!({}),
        &["AGENTS.md:3: src/app.py is now src/main.py"],
    );
    sandbox.write("README.md", "`MAX_RETRIES` is 5. Start `src/main.py`.\n");
    sandbox.commit("Update");
    sandbox.write("src/billing.py", "MAX_RETRIES = 9\n");
    let file = sandbox.project.join("src/billing.py");
    let input = json!({ "file_path": file, "old_string": "= 5", "new_string": "= 9" });
    let edit = json!({ "tool_name": "Edit", "tool_input": input });
    hook_saying(&sandbox, "after-tool", &edit, &["This edit broke README.md:1: the page says 5"]);
    sandbox.git(&["rm", "-q", "src/main.py"]);
    let removal = json!({ "tool_name": "Bash", "tool_input": { "command": "git rm src/main.py" } });
    hook_saying(&sandbox, "after-tool", &removal, &["README.md:1: src/main.py is gone"]);
}

#[test]
fn claude_codes_memory_is_searched_and_checked_and_never_written() {
    let mut sandbox = shop();
    let root = moorline_tree::canonical(&sandbox.project).unwrap();
    let name = root.to_string_lossy().replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    let file = sandbox.path(&format!("claude/projects/{name}/memory/MEMORY.md"));
    sandbox.variables.push(("CLAUDE_CONFIG_DIR", sandbox.path("claude").display().to_string()));
    let text = "The kiosk starts from `src/main.py`.\n";
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(&file, text).unwrap();
    sandbox.git(&["mv", "src/main.py", "src/kiosk.py"]);
    let hit = &sandbox.serve().call("semantic_search", json!({ "query": "kiosk" }))["items"][0];
    assert_eq!(hit["freshness"]["anchors"][0]["moved_to"], "src/kiosk.py");
    let report = json_of(&sandbox, &["--json", "--fix", file.to_str().unwrap()]);
    assert_eq!(report["findings"][0]["source"], "memory");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
}
