use crate::shop::{BILLING, NOTHING, Shop};

#[test]
fn a_renamed_function_is_followed_and_fixed() {
    let shop = Shop::saying("Call `net_price(a, b)` first.\n");
    shop.edit("src/billing.py", "net_price", "final_price");
    shop.commit("rename");
    assert_eq!(shop.found(), ["moved net_price to src/billing.py::final_price"]);
    shop.edit("src/billing.py", "final_price", "last_price");
    shop.commit("again");
    shop.fix();
    assert_eq!(shop.read("AGENTS.md"), "Call `last_price(a, b)` first.\n");
}

#[test]
fn a_name_that_is_left_only_in_a_comment_is_gone() {
    let shop = Shop::saying("net_price() rounds.\n");
    shop.write("src/billing.py", "# net_price is done by the server now\n");
    shop.commit("drop");
    assert_eq!(shop.found(), ["gone net_price"]);
}

#[test]
fn the_commit_is_the_one_that_removed_it_from_its_last_file() {
    let shop = Shop::saying("`net_price` rounds.\n");
    shop.write("src/billing.py", "");
    shop.write("src/app.py", BILLING);
    shop.commit("move");
    assert_eq!(shop.found(), NOTHING);
    shop.write("src/app.py", "");
    shop.commit("drop");
    assert_eq!(shop.findings()[0].changed_by.as_ref().unwrap().subject, "drop");
}

#[test]
fn a_function_that_has_left_the_file_that_is_given_has_moved() {
    let shop = Shop::saying("`net_price()` is in `src/billing.py`.\n\n`net_price()` rounds.\n");
    shop.write("src/billing.py", "MAX_RETRIES = 3\n");
    shop.write("src/prices.py", BILLING);
    shop.commit("move");
    assert_eq!(shop.found(), ["moved net_price to src/prices.py::net_price"]);
}

#[test]
fn a_method_is_gone_though_another_class_has_its_name() {
    let order = "class Order:\n    def total(self):\n        return self.paid\n";
    let shop = Shop::with(&[("AGENTS.md", "Use `Cart.total`.\n"), ("src/order.py", order)]);
    shop.edit(
        "src/billing.py",
        "    def total(self, items):\n        return sum(item.price for item in items)\n",
        "",
    );
    shop.commit("drop");
    assert_eq!(shop.found(), ["gone Cart.total"]);
}

#[test]
fn a_variable_that_nothing_reads_any_more_is_gone() {
    let shop = Shop::with(&[("README.md", "```sh\nSHOP_DEBUG=1 OTHER_TOOL=1 shop\n```\n")]);
    shop.edit("src/billing.py", "os.environ.get(\"SHOP_DEBUG\")", "False");
    shop.commit("drop");
    assert_eq!(shop.found(), ["gone SHOP_DEBUG"]);
}

#[test]
fn a_flag_that_nothing_reads_any_more_is_gone() {
    let code = "def main(parser):\n    parser.add_argument(\"--skip-tax\")\n";
    let shop = Shop::with(&[("README.md", "Run `shop --skip-tax`.\n"), ("src/cli.py", code)]);
    shop.write("src/cli.py", "def main(parser):\n    pass\n");
    shop.commit("drop");
    assert_eq!(shop.found(), ["gone --skip-tax"]);
}

#[test]
fn scripts_and_targets_are_checked_and_a_runners_own_commands_are_not() {
    let page =
        "Run `make lint`, then:\n\n```bash\nnpm install\nnpm run test:unit\nnpm run build\n```\n";
    let manifest =
        "{\n  \"scripts\": {\n    \"test:unit\": \"vitest\",\n    \"build\": \"tsc\"\n  }\n}\n";
    let shop = Shop::with(&[
        ("README.md", page),
        ("package.json", manifest),
        ("Makefile", "lint:\n\truff check\n"),
    ]);
    shop.edit("package.json", "    \"test:unit\": \"vitest\",\n", "");
    shop.write("Makefile", "all:\n\techo lint\n");
    shop.commit("drop");
    assert_eq!(shop.found(), ["gone lint", "gone test:unit"]);
}

#[test]
fn a_dependency_that_was_dropped_is_gone() {
    let manifest = "{\n  \"dependencies\": {\n    \"left-pad\": \"1.0.0\",\n    \"jest\": \"29.0.0\",\n    \"zod\": \"3.0.0\"\n  }\n}\n";
    let shop = Shop::with(&[
        ("AGENTS.md", "We pad with `left-pad`.\n\nWe test with Jest.\n"),
        ("package.json", manifest),
    ]);
    shop.write("package.json", "{\n  \"dependencies\": {\n    \"zod\": \"3.0.0\"\n  }\n}\n");
    shop.commit("drop");
    assert_eq!(shop.found(), ["gone left-pad", "gone Jest"]);
}

#[test]
fn a_manuals_example_is_not_taken_for_a_test_of_the_same_name() {
    let shop = Shop::with(&[
        ("docs/guide.md", "Write `make_user()`.\n"),
        ("tests/test_a.py", "def make_user():\n    pass\n"),
    ]);
    shop.remove("tests/test_a.py");
    shop.commit("drop");
    assert_eq!(shop.found(), NOTHING);
}

#[test]
fn a_licence_a_dependency_and_an_anchor_of_the_page_name_no_code() {
    let shop = Shop::with(&[
        ("AGENTS.md", "[](){#net_price}\n\nPrices are rounded.\n"),
        ("LICENSE.md", "`net_price` is given as it is.\n"),
        ("deps/money/README.md", "Call `net_price`.\n"),
    ]);
    shop.write("src/billing.py", "");
    shop.commit("drop");
    assert_eq!(shop.found(), NOTHING);
}
