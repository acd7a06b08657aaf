use moorline_transfer::Options;
use serde_json::{Value, json};

use crate::support::{Site, assert_begin};

fn imported(page: &str) -> Value {
    let site = Site::new();
    site.import(&site.file("page.md", page));
    site.records("note").remove(0)
}

#[test]
fn a_description_and_a_nested_type_are_kept() {
    let page = "---\nname: Tests\ndescription: walnut fixtures\nmetadata:\n  type: preference\n  \
                owners: [{team: ops}]\n---\nUse a real database.\n";
    let text = &imported(page)["text"];
    assert_eq!(text["content"], "walnut fixtures\n\nUse a real database.");
    assert_eq!(text["kind"], "preference");
    assert_eq!(text["metadata"]["owners"], json!([{ "team": "ops" }]));
}

#[test]
fn a_description_that_the_body_repeats_is_not_doubled() {
    let page = "+++\ndescription = 'Walnuts.'\n[extra]\nweight = 3\n+++\nWalnuts. And more.";
    let text = &imported(page)["text"];
    assert_eq!(
        [&text["content"], &text["metadata"]["extra"]["weight"]],
        ["Walnuts. And more.", "3"]
    );
}

#[test]
fn an_index_is_no_note_unless_it_says_more() {
    let site = Site::new();
    let index = "# Memory\n\n- [Tests](tests.md) — what they use\n";
    site.file("a/tests.md", "Use a real database.");
    site.file("a/MEMORY.md", index);
    site.file("a/other/MEMORY.md", format!("{index}- The port is 8080.\n"));
    let report = site.import(&site.path("a"));
    assert_eq!((report.counts["notes"].added, report.skipped.len()), (2, 1));
    assert!(site.note("Memory")["text"]["content"].as_str().unwrap().ends_with("8080."));
}

#[test]
fn a_page_in_another_encoding_waits_for_its_name() {
    let site = Site::new();
    site.file("a/good.md", "Fine.");
    site.file("a/old.md", b"# Old\n\n\xCA\xFD\xF8\n");
    let report = site.try_import(&site.path("a"), &Options::default()).unwrap();
    assert_begin(&[report.problems[0].reason.clone()], &["it cannot be read: line 3 is not valid"]);
    let options = Options { encoding: "cp1251".parse().unwrap(), ..Options::default() };
    site.try_import(&site.path("a"), &options).unwrap();
    assert_eq!(site.note("Old")["text"]["content"], "# Old\n\nКэш");
}

#[test]
fn a_superseded_record_says_by_what() {
    let note = imported(
        "# 2. Use MySQL\n\n## Status\n\nSuperseded by [5. Use SQLite](5.md)\n\n## Decision\n\nYes.",
    );
    assert_eq!(
        [&note["reason"], &note["text"]["kind"]],
        ["Superseded by 5. Use SQLite", "decision"]
    );
}

macro_rules! statuses {
    ($($name:ident: $status:literal, $page:literal;)+) => {$(
        #[test]
        fn $name() {
            assert_eq!(imported($page)["status"], $status);
        }
    )+};
}

statuses! {
    a_section_may_retire: "archived", "# A\n\n## Status\n\n❌ **Deprecated** (2026-01-02)\n\n## Context\nB";
    a_later_line_may_retire: "superseded", "# A\n\nStatus\n------\nAccepted\n\nSuperceded by [B](b.md)";
    a_list_item_may_retire: "superseded", "# A\n\n* Date: 2026-01-02\n* Status: superseded by ADR-7";
    a_bold_label_may_retire: "archived", "# A\n\n**Status:** Rejected\n\nB";
    a_table_may_retire: "archived", "# A\n\n| Field | Value |\n|---|---|\n| Status | Withdrawn |";
    a_heading_may_retire: "superseded", "# A\n\n## Context\nB\n\n## Status: ~~Accepted~~ Replaced by B";
    front_matter_may_retire: "superseded", "---\nstatus: Accepted, superseded by B\n---\nA";
    a_successor_retires: "superseded", "---\nsuperseded_by: b\n---\nA";
    the_successor_stays_active: "active", "# A\n\n## Status\n\nAccepted\n\nSupersedes [Rejected idea](b.md)";
    a_partly_superseded_record_stays_active: "active", "# A\n\n## Status\n\nPartially superseded by B";
    a_templates_choices_retire_nothing: "active", "# A\n\n* Status: [proposed | rejected | superseded by B]";
    a_sentence_retires_nothing: "active", "# A\n\n## Status\n\nRejected requests are retried.";
    an_options_status_retires_nothing: "active", "# A\n\n## Option 2\n\nStatus: rejected";
    code_retires_nothing: "active", "# A\n\n```yaml\nstatus: deprecated\n```";
    an_exported_status_outranks_the_body: "active", "---\nstatus: active\n---\nStatus: rejected";
}
