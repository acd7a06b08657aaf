use moorline_anchors::State::{Changed, Fresh, Missing, Moved};

use crate::project::{CART, Project};

const LEVY: &str = "def levy(amount, region):\n    rate = RATES.get(region, DEFAULT_RATE)\n    return amount * rate\n";

#[test]
fn each_kind_of_edit_gets_its_verdict() {
    let project = Project::new(&[("cart.py", CART)]);
    let anchor = project.moor("Cart.total");
    let renamed = CART.replace("total", "sum_up");
    let (head, tail) = (CART.find("    def total").unwrap(), CART.find("    def clear").unwrap());
    let without = [&CART[..head], &CART[tail..]].concat();
    for (text, state, moved_to) in [
        (format!("import os\n\n{}", CART.replace("[]", "list()")), Fresh, None),
        (
            CART.replace("amount, 2)", "\n  amount,  # cents\n  2,\n)").replace('\n', "\r\n"),
            Fresh,
            None,
        ),
        (CART.replace(", 2", ", 3"), Changed, None),
        (CART.replace("    def total", "    @cache\n    def total"), Changed, None),
        (renamed.clone(), Moved, Some("cart.py::Cart.sum_up")),
        (CART.replace("Cart", "Basket"), Moved, Some("cart.py::Basket.total")),
        (renamed.replace(", 2", ", 3"), Changed, Some("cart.py::Cart.sum_up")),
        (
            format!("{without}\n    def count(self, items):\n        return len(items)\n"),
            Missing,
            None,
        ),
        (CART.replace("items):", "items:"), Changed, None),
        (CART.to_owned(), Fresh, None),
    ] {
        project.write("cart.py", &text);
        project.assert(&anchor, state, moved_to);
    }
    assert!(!project.is_indexed());
}

#[test]
fn a_diff_has_the_lines_of_both_days() {
    let project = Project::new(&[("cart.py", CART)]);
    let anchor = project.moor("Cart.total");
    project.write("cart.py", format!("import os\n{}", CART.replace(", 2", ", 3")));
    let diff = project.judge(&anchor).diff.unwrap();
    assert!(diff.starts_with("@@ -2,3 +3,3 @@\n"), "{diff}");
    assert!(diff.ends_with(
        "-        return round(amount, 2) * self.tax\n+        return round(amount, 3) * self.tax\n"
    ));
}

#[test]
fn a_move_is_followed_whatever_the_state_of_the_index() {
    for index_at in 0..3 {
        let project = Project::new(&[("tax.py", LEVY), ("cart.py", CART)]);
        let anchor = project.moor("levy");
        (index_at == 1).then(|| project.index());
        project.remove("tax.py");
        for (text, state, name) in [
            (LEVY.to_owned(), Moved, "levy"),
            (LEVY.replace("levy", "duty"), Moved, "duty"),
            (LEVY.replace("* rate", "* rate + 1"), Changed, "levy"),
        ] {
            project.write("money/rates.py", text);
            (index_at == 2).then(|| project.index());
            project.assert(&anchor, state, Some(&format!("money/rates.py::{name}")));
        }
        project.remove("money/rates.py");
        project.assert(&anchor, Missing, None);
    }
}

#[test]
fn a_twin_that_was_always_there_is_not_where_it_went() {
    let twin = LEVY.replace("levy", "duty");
    let project = Project::new(&[("tax.py", &format!("{LEVY}\n{twin}")), ("old/tax.py", LEVY)]);
    let anchor = project.moor("tax.py::levy");
    project.write("tax.py", &twin);
    project.assert(&anchor, Missing, None);
    project.rename("tax.py", "duties.py");
    project.assert(&anchor, Missing, None);
}

#[test]
fn a_rename_is_a_move_even_if_the_body_calls_a_namesake() {
    let text = "def get(cache, key):\n    return cache.get(key)\n";
    let project = Project::new(&[("a.py", text)]);
    let anchor = project.moor("get");
    project.write("a.py", text.replace("def get", "def fetch"));
    project.assert(&anchor, Moved, Some("a.py::fetch"));
}

#[test]
fn an_overload_is_told_from_its_fellows() {
    let text =
        "class Oven {\n  int heat(int by) { return by; }\n  int heat(String by) { return 0; }\n}\n";
    let project = Project::new(&[("Oven.java", text)]);
    let (_, candidates) = project.refusal("Oven.heat");
    let anchor = project.moor(candidates[0].split(' ').next().unwrap());
    project.write("Oven.java", text.replace("return 0", "return 1"));
    project.assert(&anchor, Fresh, None);
    project.write("Oven.java", text.replace("int by", "long by"));
    project.assert(&anchor, Changed, None);
    project.write("Oven.java", text.replace("  int heat(int by) { return by; }\n", ""));
    project.assert(&anchor, Missing, None);
}

#[test]
fn every_confirmed_state_stays_fresh() {
    let project = Project::new(&[("cart.py", CART)]);
    let mut anchor = project.moor("Cart.total");
    let mut states: Vec<String> = (3..9).map(|n| CART.replace(", 2", &format!(", {n}"))).collect();
    states.push(CART.replace("total", "sum_up"));
    for text in &states {
        project.write("cart.py", text);
        assert_ne!(project.judge(&anchor).state, Fresh);
        anchor = project.tree_view().confirm(&anchor).unwrap();
    }
    for text in states.iter().map(String::as_str).chain([CART]) {
        project.write("cart.py", format!("{text}\nother = 1\n"));
        project.assert(&anchor, Fresh, None);
    }
    project.write("cart.py", CART.replace(", 2", ", 0"));
    project.assert(&anchor, Changed, None);
}

#[test]
fn a_changed_callee_is_named_until_it_is_confirmed() {
    let caller = "from tax import levy\n\ndef pay(amount):\n    return levy(amount, 'eu')\n";
    let project = Project::new(&[("tax.py", LEVY), ("pay.py", caller)]);
    let mut anchor = project.moor("pay");
    project.write("tax.py", format!("# rates\n{LEVY}"));
    assert!(project.judge(&anchor).callees_changed.is_empty());
    project.write("tax.py", LEVY.replace("* rate", "/ rate"));
    let verdict = project.judge(&anchor);
    assert_eq!((verdict.state, verdict.callees_changed), (Fresh, vec!["levy".to_owned()]));

    anchor = project.tree_view().confirm(&anchor).unwrap();
    assert!(project.judge(&anchor).callees_changed.is_empty());
    project.write("tax.py", "from rates import levy\n");
    project.write("rates.py", LEVY);
    assert!(project.judge(&anchor).callees_changed.is_empty());
}

#[test]
fn a_key_of_a_secret_file_is_judged_by_a_value_that_is_kept_nowhere() {
    let text = "[db]\nport = 5432\nword = \"swordfish\"\n";
    let project = Project::new(&[
        ("secrets.toml", text),
        (".env", "A=1\nWORD=swordfish\n"),
        (".npmrc", "a=swordfish\n"),
    ]);
    let spellings = [
        "secrets.toml::db.word",
        "secrets.toml",
        "secrets.toml:3",
        ".env",
        ".env::WORD",
        ".env:2",
        ".npmrc",
    ];
    let anchors = spellings.map(|it| project.moor(it));
    let port = project.moor("secrets.toml::db.port");
    project.write("secrets.toml", text.replace("swordfish", "marlin").replace(" = 5", "=5"));
    project.write(".env", "A=1\nWORD=marlin\n");
    project.write(".npmrc", "a=marlin\n");
    project.assert(&port, Fresh, None);
    for anchor in anchors {
        project.assert(&anchor, Changed, None);
        let all = format!("{anchor:?} {:?}", project.judge(&anchor));
        assert!(!all.contains("swordfish") && !all.contains("marlin"), "{all}");
    }
}

#[test]
fn the_text_of_an_ignored_file_is_not_kept() {
    let project =
        Project::new(&[(".gitignore", "local.py\n"), ("local.py", "WORD = 'swordfish'\n")]);
    assert!(!format!("{:?}", project.moor("local.py::WORD")).contains("swordfish"));
}
