use moorline_pages::Query;
use moorline_pages::baseline::{Baseline, FILE};

use crate::shop::{NOTHING, Shop};

fn lines_found(page: &str, text: &str) -> Vec<u32> {
    let shop = Shop::with(&[(page, text)]);
    shop.remove("src/billing.py");
    shop.findings().iter().map(|it| it.line).collect()
}

#[test]
fn a_comment_accepts_its_line_or_the_block_below() {
    for (page, text, lines) in [
        ("a.md", "- `src/billing.py` <!-- moorline-ignore -->\n- `src/billing.py`\n", &[2][..]),
        ("a.md", "<!-- moorline-ignore -->\n`src/billing.py`\n\n`src/billing.py`\n", &[4]),
        ("a.md", "<!-- moorline-ignore -->\n```sh\nls\n\ncat src/billing.py\n```\n", &[]),
        ("a.md", "```sh\ncat src/billing.py # moorline-ignore\ncat src/billing.py\n```\n", &[3]),
        ("a.mdx", "{/* moorline-ignore */}\n\n`src/billing.py`\n\n`src/billing.py`\n", &[5]),
        ("a.rst", ".. moorline-ignore\n\n``src/billing.py``\n\n``src/billing.py``\n", &[5]),
        ("a.md", "`src/billing.py`\n\n<!-- moorline-ignore-file -->\n", &[]),
        ("a.md", "Write `<!-- moorline-ignore -->` by `src/billing.py`\n", &[1]),
    ] {
        assert_eq!(lines_found(page, text), lines, "{text}");
    }
}

#[test]
fn a_baseline_accepts_todays_findings_wherever_their_lines_go_and_no_others() {
    let shop = Shop::saying("`net_price` rounds. See `src/app.py`.\n");
    shop.write("src/billing.py", "");
    Baseline::write(&shop.root, &[], &shop.findings()).unwrap();
    shop.edit("AGENTS.md", "`net", "# Shop\n\n`net");
    shop.commit("adopt");
    assert_eq!(shop.found(), NOTHING);
    assert_eq!(shop.check(Query::default()).accepted, 1);
    assert_eq!(shop.check(Query { without_baseline: true, ..Query::default() }).findings.len(), 1);
    shop.remove("src/app.py");
    assert_eq!(shop.found(), ["gone src/app.py"]);
}

#[test]
fn a_damaged_baseline_is_named() {
    let shop = Shop::with(&[(FILE, "<<<<<<< HEAD\n")]);
    assert!(shop.pages().check(Query::default()).unwrap_err().message.starts_with(FILE));
}
