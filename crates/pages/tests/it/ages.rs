use std::time::Duration;

use moorline_pages::Source;

use crate::shop::{NOTHING, Shop};

const PAGE: &str =
    "# Shop\n\nPrices come from `net_price`, and `MAX_RETRIES` is 3 for each call.\n";
const BOTH: [&str; 2] = ["gone net_price", "contradicted MAX_RETRIES"];

fn broken() -> Shop {
    let shop = Shop::saying(PAGE);
    shop.write("src/billing.py", "import os\n\nMAX_RETRIES = 5\n");
    shop.commit("break");
    shop
}

#[test]
fn reflowing_keeps_the_age() {
    let shop = broken();
    shop.write(
        "AGENTS.md",
        "# Shop\n\nPrices come\nfrom `net_price`, and `MAX_RETRIES` is\n3 for each call.\n",
    );
    assert_eq!(shop.found(), BOTH);
    shop.commit("reflow");
    assert_eq!(shop.found(), BOTH);
}

#[test]
fn moving_the_file_keeps_the_age() {
    let shop = broken();
    shop.rename("AGENTS.md", "CLAUDE.md");
    assert_eq!(shop.found(), BOTH);
    shop.commit("move");
    assert_eq!(shop.found(), BOTH);
}

#[test]
fn moving_a_paragraph_to_another_page_keeps_the_age() {
    let shop = broken();
    shop.write("AGENTS.md", "# Shop\n");
    shop.write(".claude/rules/prices.md", format!("Other words.\n\n{PAGE}"));
    shop.commit("split");
    assert_eq!(shop.found(), BOTH);
}

#[test]
fn what_was_written_after_the_change_is_not_about_the_old_code() {
    let shop = broken();
    shop.write("AGENTS.md", "# Shop\n");
    shop.commit("clear");
    shop.write("AGENTS.md", "In the other shop `net_price` rounds.\n");
    shop.commit("write");
    assert_eq!(shop.found(), NOTHING);
}

#[test]
fn a_clients_memory_is_dated_by_its_files_time() {
    let shop = Shop::with(&[]);
    let name = shop.root.to_string_lossy().replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    let path = format!("../claude/projects/{name}/memory/MEMORY.md");
    shop.write(&path, PAGE);
    shop.write("src/billing.py", "import os\n\nMAX_RETRIES = 5\n");
    shop.commit_later("break", Duration::from_hours(2));
    assert_eq!(shop.found(), BOTH);
    assert_eq!(shop.findings()[0].source, Source::Memory);
}
