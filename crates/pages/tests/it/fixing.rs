use crate::shop::{BILLING, NOTHING, Shop};

fn after_move(page: &str, before: &[u8]) -> Vec<u8> {
    let shop = Shop::with(&[]);
    shop.write(page, before);
    shop.commit("write");
    shop.rename("src/billing.py", "src/prices.py");
    shop.commit("move");
    shop.fix();
    assert_eq!(shop.found(), NOTHING);
    std::fs::read(shop.path(page)).unwrap()
}

#[test]
fn no_other_byte_changes() {
    let page = |name: &str| {
        let line = format!(
            " `lib/src/billing.py`, `src/{name}.py`  \r\n\tand [`src/{name}.py`](./src/{name}.py#L3)"
        );
        [b"\xef\xbb\xbf# Caf\xc3\xa9\r\n\r\n\xff", line.as_bytes()].concat()
    };
    assert_eq!(after_move("AGENTS.md", &page("billing")), page("prices"));
}

#[test]
fn utf_16_stays_so() {
    let page = |name: &str| -> Vec<u8> {
        format!("\u{feff}See `src/{name}.py`.\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    assert_eq!(after_move("AGENTS.md", &page("billing")), page("prices"));
}

#[test]
fn a_link_stays_relative_to_its_page() {
    assert_eq!(
        after_move("docs/a/b.md", b"[x](../../src/billing.py)\n"),
        b"[x](../../src/prices.py)\n"
    );
}

#[test]
fn a_link_that_its_pages_move_broke_is_fixed() {
    let shop = Shop::with(&[
        ("guide.md", "See [prices](src/billing.py) and [more](other.md).\n"),
        ("other.md", "More\n"),
    ]);
    shop.write("docs/guide.md", shop.read("guide.md"));
    shop.remove("guide.md");
    shop.commit("move");
    shop.fix();
    assert_eq!(
        shop.read("docs/guide.md"),
        "See [prices](../src/billing.py) and [more](../other.md).\n"
    );
}

#[test]
fn a_file_that_became_two_is_not_fixed() {
    let shop = Shop::saying("See `src/billing.py`.\n");
    shop.remove("src/billing.py");
    shop.write("a/billing.py", BILLING);
    shop.write("b/billing.py", BILLING);
    shop.commit("split");
    shop.fix();
    assert_eq!(shop.findings().len(), 1);
    assert_eq!(shop.read("AGENTS.md"), "See `src/billing.py`.\n");
}
