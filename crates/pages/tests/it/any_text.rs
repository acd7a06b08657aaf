use moorline_pages::Query;

use crate::shop::Shop;

const PIECES: [&str; 48] = [
    "`",
    "``",
    "```sh\n",
    "```\n",
    "\n",
    "\n\n",
    " ",
    "    ",
    "[",
    "]",
    "(",
    ")",
    "](",
    "]: ",
    "<",
    ">",
    "<!--",
    "-->",
    "{/*",
    "*/}",
    "moorline-ignore",
    "#",
    "# ",
    "|",
    "---\n",
    "===\n",
    "é",
    "。",
    "├── ",
    "$ ",
    "../",
    "/",
    ".",
    ". ",
    "::",
    ".. ",
    ":func:",
    "~",
    "%",
    "src/billing.py",
    "src/app.py",
    "net_price",
    "Cart.total",
    "MAX_RETRIES",
    " 3",
    "--skip",
    "npm run ",
    " href=\"",
];

#[test]
fn any_page_is_checked_and_fixed_without_a_panic() {
    let (shop, mut random) = (Shop::with(&[]), fastrand::Rng::with_seed(7));
    for number in 0..600 {
        let text: String = (0..60).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        shop.write(&format!("docs/{number}.{}", ["md", "rst"][number % 2]), text);
    }
    shop.commit("write");
    shop.rename("src/app.py", "src/main.py");
    shop.edit("src/billing.py", "= 3", "= 5");
    let findings = shop.pages().check(Query::default()).unwrap().findings;
    let repairs = moorline_pages::fix::repairs(&shop.root, &findings);
    assert!(!repairs.is_empty());
    assert!(repairs.iter().all(|it| it.1.is_ok()));
}
