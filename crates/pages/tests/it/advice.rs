use moorline_moored::{Severity, State};
use moorline_tree::Block;

use crate::shop::{BILLING, Shop};

#[test]
fn the_briefing_names_what_is_dead_in_the_pages_that_were_loaded() {
    let says = "See `src/app.py`.\n";
    let pages = [
        ("CLAUDE.md", "@docs/style.md\n"),
        ("docs/style.md", says),
        ("web/AGENTS.md", says),
        ("README.md", says),
    ];
    let shop = Shop::with(&pages);
    assert!(shop.pages().briefing(None).is_empty());
    shop.remove("src/app.py");
    assert_eq!(shop.pages().briefing(None)[1..], ["- docs/style.md:1: src/app.py is gone"]);
    assert_eq!(shop.pages().briefing(Some(&shop.path("web"))).len(), 3);
}

#[test]
fn an_edit_is_told_only_what_it_broke() {
    let shop = Shop::with(&[("README.md", "`MAX_RETRIES` is 3. See `src/app.py`.\n")]);
    shop.remove("src/app.py");
    shop.edit("src/billing.py", "reduced", "less");
    assert!(shop.pages().advise_on_edit("src/billing.py", BILLING).is_empty());
    shop.edit("src/billing.py", "= 3", "= 5");
    let [advice] = &shop.pages().advise_on_edit("src/billing.py", BILLING)[..] else { panic!() };
    assert!(
        advice.text.starts_with("This edit broke README.md:1: the page says 3, the code says 5")
    );
    assert_eq!(shop.pages().advise_on_removal().len(), 2);
}

#[test]
fn each_way_in_which_an_edit_breaks_a_page_is_told() {
    for (says, old, new) in [
        ("Call `net_price()`.", "def net_price(", "def price_after_discount("),
        ("Set `SHOP_DEBUG` to see more.", "SHOP_DEBUG", "STORE_VERBOSE"),
        ("`Cart.clear` empties it.", "def clear(self):\n        self.items = []", ""),
        ("See `src/billing.py`.", BILLING, ""),
    ] {
        let shop = Shop::with(&[("README.md", says)]);
        if old == BILLING {
            shop.remove("src/billing.py");
        } else {
            shop.edit("src/billing.py", old, new);
        }
        assert_eq!(shop.pages().advise_on_edit("src/billing.py", BILLING).len(), 1, "{says}");
    }
}

#[test]
fn a_credential_is_no_reference_and_no_stated_value() {
    let says = "`DB_PASSWORD` is `Zx9qW4rT7uLp2Kd8` in `conf.py`.\n";
    let shop =
        Shop::with(&[("AGENTS.md", says), ("conf.py", "DB_PASSWORD = 'Zx9qW4rT7uLp2Kd8'\n")]);
    shop.edit("conf.py", "Zx9q", "Yy8r");
    shop.commit("rotate");
    assert!(shop.pages().briefing(None).is_empty());
    shop.remove("conf.py");
    let told = shop.pages().briefing(None).join("\n");
    assert!(told.contains("conf.py") && !told.contains("W4rT7"), "{told}");
}

#[test]
fn a_passage_has_the_verdict_of_its_own_lines() {
    let lines = [
        "See `src/app.py`.",
        "`is_debug` reads it.",
        "Be kind.",
        "`net_price` rounds the reduced amount.",
    ];
    let shop = Shop::with(&[("README.md", &lines.join("\n\n"))]);
    shop.remove("src/app.py");
    shop.edit("src/billing.py", "round(reduced * currency_factor(amount), 2)", "amount");
    let verdict = |line| {
        let (id, title, heading_path, text, updated_at) = Default::default();
        let path = "README.md".to_owned();
        let block = Block {
            id,
            path,
            title,
            heading_path,
            text,
            line_start: line,
            line_end: line,
            updated_at,
        };
        shop.pages().freshness(&block).map(|it| (it.state, it.severity))
    };
    assert_eq!(verdict(1), Some((State::Missing, Some(Severity::Suspect))));
    assert_eq!(verdict(3), Some((State::Fresh, None)));
    assert_eq!(verdict(5), None);
    assert_eq!(verdict(7), Some((State::Changed, Some(Severity::Suspect))));
}
