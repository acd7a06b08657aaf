use moorline_pages::Query;

use crate::shop::{NOTHING, Shop, brief};

#[test]
fn a_stated_value_is_contradicted() {
    for text in [
        "`MAX_RETRIES` is 3.\n",
        "| Name | Default |\n|---|---|\n| `MAX_RETRIES` | 3 |\n",
        "## `MAX_RETRIES`\n\nDefault: 3\n",
    ] {
        let shop = Shop::saying(text);
        shop.edit("src/billing.py", "= 3", "= 5");
        shop.commit("raise");
        let [finding] = &shop.findings()[..] else { panic!("{text}") };
        assert_eq!(
            finding.message,
            "the page says 3, the code says 5 (src/billing.py::MAX_RETRIES)"
        );
        assert_eq!(finding.changed_by.as_ref().unwrap().subject, "raise");
    }
}

#[test]
fn a_value_that_was_updated_with_the_code_holds() {
    let shop = Shop::saying("`MAX_RETRIES` is 3.\n");
    shop.edit("src/billing.py", "= 3", "= 5");
    shop.commit("raise");
    shop.edit("AGENTS.md", "3", "5");
    assert_eq!(shop.found(), NOTHING);
}

#[test]
fn rewording_does_not_vouch_for_an_old_value() {
    let shop = Shop::saying("`MAX_RETRIES` is 3.\n");
    shop.edit("src/billing.py", "= 3", "= 5");
    shop.commit("raise");
    shop.edit("AGENTS.md", "is", "equals");
    shop.commit("reword");
    assert_eq!(shop.found(), ["contradicted MAX_RETRIES"]);
}

#[test]
fn a_dependencys_version_is_contradicted() {
    let manifest =
        "[project]\nrequires-python = \">=3.9\"\ndependencies = [\n  \"requests==2.31.0\",\n]\n";
    let shop = Shop::with(&[
        ("README.md", "We pin `requests==2.31.0`.\n\nIt needs Python 3.9.\n"),
        ("pyproject.toml", manifest),
    ]);
    shop.edit("pyproject.toml", "2.31.0", "2.32.3");
    shop.edit("pyproject.toml", "3.9", "3.11");
    shop.commit("bump");
    let stated: Vec<_> =
        shop.findings().into_iter().map(|it| it.conflicts[0].note_says.clone()).collect();
    assert_eq!(stated, ["requests==2.31.0", "3.9"]);
}

#[test]
fn the_number_of_a_step_or_of_a_release_is_no_stated_value() {
    let manifest = "[project]\nversion = \"0.21.0\"\ndependencies = [\n  \"mcp>=1.19.0, <2\",\n]\n";
    let page = "### 2) Use MCP tools\n\nVersion 0.21.0 requires `mcp`.\n";
    let shop = Shop::with(&[("AGENTS.md", page), ("pyproject.toml", manifest)]);
    shop.edit("pyproject.toml", "<2", "<3");
    shop.edit("pyproject.toml", "0.21.0", "0.22.0");
    shop.commit("bump");
    assert_eq!(shop.found(), NOTHING);
}

#[test]
fn a_change_that_only_touches_its_subject_is_shown_on_request() {
    let shop = Shop::saying("`net_price` rounds the reduced amount.\n");
    shop.edit("src/billing.py", "round(reduced * currency_factor(amount), 2)", "amount");
    shop.commit("simplify");
    assert_eq!(shop.found(), NOTHING);
    assert_eq!(brief(&shop.check(Query { all: true, ..Query::default() })), ["suspect net_price"]);
}

#[test]
fn a_newer_pinned_runtime_does_not_contradict_the_least_version() {
    let shop =
        Shop::with(&[("AGENTS.md", "We need Python 3.12+.\n"), (".python-version", "3.12\n")]);
    shop.write(".python-version", "3.14\n");
    shop.commit("bump");
    assert_eq!(shop.found(), NOTHING);
}
