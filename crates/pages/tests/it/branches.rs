use moorline_pages::Query;

use crate::shop::{NOTHING, Shop, brief};

const PAGE: &str = "See `src/app.py`.\n\n`is_debug` reads it.\n\n`MAX_RETRIES` is 3.\n";

fn since(shop: &Shop, base: &str) -> Vec<String> {
    brief(&shop.check(Query { base: Some(base), ..Query::default() }))
}

#[test]
fn a_branch_answers_only_for_what_it_broke() {
    let shop = Shop::saying(PAGE);
    shop.remove("src/app.py");
    shop.commit("earlier");
    shop.git("branch base");
    assert_eq!(since(&shop, "base"), NOTHING);
    shop.edit("src/billing.py", "= 3", "= 5");
    shop.commit("raise");
    shop.edit("src/billing.py", "def is_debug():\n    return", "DEBUG =");
    assert_eq!(since(&shop, "base"), ["gone is_debug", "contradicted MAX_RETRIES"]);
    assert_eq!(since(&shop, "HEAD"), ["gone is_debug"]);
}

#[test]
fn what_a_merge_brought_from_the_base_is_the_bases_and_names_its_own_commit() {
    let shop = Shop::saying(PAGE);
    shop.git("branch work");
    shop.git("checkout -q -b base");
    shop.remove("src/app.py");
    shop.commit("drop");
    shop.git("checkout -q work");
    shop.commit("other");
    shop.git("merge -q --no-ff --no-edit base");
    assert_eq!(since(&shop, "base"), NOTHING);
    assert_eq!(shop.findings()[0].changed_by.as_ref().unwrap().subject, "drop");
}

#[test]
fn a_line_that_was_written_on_a_branch_is_dated_by_what_the_branch_had_seen() {
    let shop = Shop::with(&[]);
    shop.git("checkout -q -b work");
    shop.write("AGENTS.md", PAGE);
    shop.commit("write");
    shop.git("checkout -q -");
    shop.remove("src/app.py");
    shop.edit("src/billing.py", "def is_debug():\n    return", "DEBUG =");
    shop.commit("drop");
    shop.git("merge -q --no-ff --no-edit work");
    assert_eq!(shop.found(), ["gone src/app.py", "gone is_debug"]);
}

#[test]
fn what_was_found_on_one_branch_is_not_remembered_on_another() {
    let shop = Shop::saying(PAGE);
    shop.git("tag start");
    for subject in ["one", "two"] {
        shop.git("checkout -q start");
        shop.remove("src/app.py");
        shop.commit(subject);
        shop.commit("later");
        assert_eq!(shop.findings()[0].changed_by.as_ref().unwrap().subject, subject);
    }
}
