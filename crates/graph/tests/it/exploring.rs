//! What `explore` shows.

use moorline_graph::Showing;
use moorline_sql::Deadline;
use moorline_test_support::Sandbox;

use crate::support::{open, read, refresh};

const SHOP: [(&str, &str); 4] = [
    ("shop/tax.py", "RATE = 2\n\ndef round_tax(cents):\n    return cents // RATE\n"),
    (
        "shop/cart.py",
        "from shop.tax import round_tax\n\nclass Cart:\n    def total(self, cents):\n        return cents + round_tax(cents)\n\n    def clear(self):\n        pass\n",
    ),
    ("shop/till.py", "from shop.cart import Cart\n\ndef pay():\n    return Cart().total(5)\n"),
    ("tests/test_cart.py", "from shop.cart import Cart\n\ndef test_sum():\n    Cart().total(1)\n"),
];

/// The answer at each of these sizes.
fn answers(files: &[(&str, &str)], text: &str, sizes: &[usize]) -> Vec<String> {
    let project = Sandbox::with(files);
    let graph = open(&project);
    refresh(&graph);
    let question = graph.question(text, &Deadline::none()).unwrap();
    let showing = Showing { masks_credentials: true, has_ids: false };
    let found = read(&graph, |reader| reader.explore(&question, showing));
    sizes.iter().map(|size| found.text(*size)).collect()
}

fn answer(files: &[(&str, &str)], text: &str) -> String {
    answers(files, text, &[5000]).remove(0)
}

fn assert_has(answer: &str, parts: &[&str]) {
    for part in parts {
        assert!(answer.contains(part), "{part:?} is not in:\n{answer}");
    }
}

#[test]
fn a_question_gives_source_calls_callers_and_tests() {
    let answer = answer(&SHOP, "the total rounds tax down");
    assert_has(
        &answer,
        &[
            "## shop/tax.py\n### round_tax 3-4\n3\tdef round_tax(cents):\n4\t    return cents // RATE\n",
            "calls: round_tax\n",
            "called by: Cart.total (shop/cart.py:5)\n",
            "tests: test_sum (tests/test_cart.py:4)",
        ],
    );
    assert!(!answer.contains("claim_"));
}

#[test]
fn a_name_gives_that_symbol() {
    let expected = "## shop/cart.py\n### Cart.total 4-5\n4\t    def total(self, cents):\n\
        5\t        return cents + round_tax(cents)\ncalls: round_tax (shop/tax.py:3)\n\
        called by: pay (shop/till.py:4)\ntests: test_sum (tests/test_cart.py:4)";
    for question in ["Cart.total", "`total()`", "shop/cart.py::Cart.total", "cart.py:5"] {
        assert_eq!(answer(&SHOP, question), expected, "{question}");
    }
}

#[test]
fn a_path_gives_its_outline() {
    let expected = "## shop/cart.py (8 lines)\n3-8 class Cart:\n  4-5 def total(self, cents)\n  7-8 def clear(self)";
    for question in ["shop/cart.py", "./shop/cart.py", "cart.py"] {
        assert_eq!(answer(&SHOP, question), expected, "{question}");
    }
    assert_has(&answer(&SHOP, "shop/"), &["cart.py (8 lines)\ntax.py (4 lines)"]);
}

#[test]
fn a_file_that_is_not_parsed_is_shown() {
    let files = [("Tax.hs", "module Tax where\n\nrounded :: Int -> Int\nrounded cents = cents\n")];
    assert_has(&answer(&files, "how are cents rounded"), &["4\trounded cents = cents"]);
    assert_has(&answer(&files, "Tax.hs"), &["not parsed", "3-4 rounded :: Int -> Int"]);
}

#[test]
fn a_long_function_is_shown_around_its_matches_within_any_size() {
    let filler = "    step_of_the_work(with_an_argument)\n".repeat(300);
    let text = format!("def run():\n{filler}    crack(walnut)\n{filler}");
    let sizes = [0, 50, 200, 500, 1000, 5000, 100_000];
    let answers = answers(&[("a.py", &text)], "cracking walnuts", &sizes);
    for (answer, size) in answers.iter().zip(sizes) {
        assert!(answer.chars().count() <= size, "{size}: {answer}");
        assert!(
            size < 500
                || answer.contains("1\tdef run():") && answer.contains("302\t    crack(walnut)")
        );
    }
    assert!(answers[5].len() > 4500 && !answers[6].contains('…'));
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let saved = SHOP.map(|(path, text)| (path, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    let saved: Vec<_> = saved.iter().map(|(path, text)| (*path, &**text)).collect();
    for question in ["the total rounds tax down", "RATE", "shop/cart.py"] {
        assert_eq!(answer(&saved, question), answer(&SHOP, question));
    }
}

#[test]
fn credentials_are_masked_and_secret_files_give_only_names() {
    let files = [
        (
            "db.py",
            "DB_PASSWORD = 'walnut93Xq7'\n\ndef connect():\n    password = (\n        'walnut93Xq7'\n    )\n",
        ),
        ("Db.hs", "dbPassword = \"walnut93Xq7\"\n"),
        (".env", "DB_PASSWORD=walnut\n"),
        ("secrets.sh", "export DB_PASSWORD=walnut\n"),
        ("app.yaml", "db:\n  host: walnut\n"),
    ];
    let paths = files.map(|(path, _)| path);
    let questions =
        ["db password host", "DB_PASSWORD", "connect", ".env:1", "secrets.sh:1", "app.yaml:2"];
    for question in paths.iter().chain(&questions) {
        let answer = answer(&files, question);
        assert!(answer.starts_with("## ") && !answer.contains("walnut"), "{question}: {answer}");
    }
    assert_has(&answer(&files, "connect"), &["[REDACTED:"]);
}
