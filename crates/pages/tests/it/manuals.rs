//! A user's manual also speaks of its site, of other packages and of the reader's own project.

use std::time::Duration;

use crate::shop::{BILLING, NOTHING, Shop};

fn after_emptying(files: &[(&str, &str)]) -> Vec<String> {
    let shop = Shop::with(files);
    shop.write("src/billing.py", "");
    shop.commit("drop");
    shop.found()
}

#[test]
fn a_name_that_is_imported_from_another_package_is_not_ours() {
    for (import, is_found) in [
        ("from prices.net import net_price", false),
        ("import { net_price } from '@shop/prices'", false),
        ("from billing import net_price", true),
        ("import { net_price } from '@shop/core/net'", true),
        ("import { net_price } from './net'", true),
    ] {
        let found = after_emptying(&[
            ("docs/guide.md", "Call `net_price`.\n"),
            ("docs/set-up.md", &format!("```js\n{import}\n```\n")),
            ("package.json", "{\n  \"name\": \"@shop/core\"\n}\n"),
        ]);
        assert_eq!(found.len(), usize::from(is_found), "{import}");
    }
}

#[test]
fn a_package_that_was_named_after_the_removal_vouches_and_a_rewording_does_not() {
    let shop = Shop::with(&[("docs/guide.md", "Call `net_price`.\n")]);
    shop.write("src/billing.py", "");
    shop.commit("drop");
    shop.write("docs/guide.md", "Just call `net_price`.\n");
    shop.commit("reword");
    assert_eq!(shop.found(), ["gone net_price"]);
    shop.write("docs/guide.md", "Just call `net_price`.\n\nThe prices package has `net_price`.\n");
    shop.commit("point");
    assert_eq!(shop.found(), NOTHING);
}

#[test]
fn announcements_and_the_pages_of_a_release_are_left_alone() {
    for (page, is_found) in [
        ("docs/announce/prices.md", false),
        ("docs/migrating-to-2/README.md", false),
        ("docs/shop-2.1.0.md", false),
        ("sep/sep-012.md", false),
        ("docs/step-1.md", true),
        ("docs/2.1-prices.md", true),
    ] {
        let found = after_emptying(&[(page, "Call `net_price`.\n")]);
        assert_eq!(found.len(), usize::from(is_found), "{page}");
    }
}

#[test]
fn a_piece_of_a_changelog_is_no_code() {
    let files =
        [("AGENTS.md", "Call `net_price`.\n"), ("changelog/12.removal", "net_price goes\n")];
    assert_eq!(after_emptying(&files), ["gone net_price"]);
}

#[test]
fn the_code_in_a_tab_is_an_example() {
    let page = "=== \"Python\"\n    ```python\n    net_price(1, 2)\n\n    pay()\n    ```\n";
    assert_eq!(after_emptying(&[("docs/guide.md", page)]), NOTHING);
}

#[test]
fn variables_of_libraries_and_of_fetched_scripts_are_not_ours() {
    let page = "Set `XDG_DATA_HOME`.\n\n```sh\ncurl https://example.com/i | SHOP_DEBUG=1 sh\n```\n";
    let code = BILLING.replace("import os", "HOME = os.environ[\"XDG_DATA_HOME\"]");
    assert_eq!(after_emptying(&[("docs/guide.md", page), ("src/billing.py", &code)]), NOTHING);
}

#[test]
fn a_link_to_a_page_that_is_now_built_holds_only_in_the_built_manual() {
    let shop = Shop::with(&[
        ("docs/guide.md", "See [the API](api/cart.html).\n"),
        ("README.md", "See [the API](docs/api/cart.html).\n"),
        ("docs/api/cart.html", "<p>Cart</p>\n"),
    ]);
    shop.remove("docs/api/cart.html");
    shop.write(".gitignore", "docs/api/\n");
    shop.commit("generate");
    assert_eq!(shop.found(), ["gone docs/api/cart.html"]);
}

#[test]
fn some_sites_find_a_moved_page_by_its_name() {
    let shop =
        Shop::with(&[("docs/a.md", "See [B](b.md).\n"), ("docs/b.md", "# B\n\nAll of B.\n")]);
    shop.rename("docs/b.md", "docs/more/b.md");
    shop.commit("move");
    assert_eq!(shop.found(), ["moved b.md to docs/more/b.md"]);
    shop.write("mix.exs", "");
    assert_eq!(shop.found(), NOTHING);
}

#[test]
fn the_words_of_a_permanent_link_are_of_its_revision() {
    let page = "See [src/billing.py](https://github.com/a/shop/blob/94ea67e/src/billing.py).\n";
    let shop = Shop::saying(page);
    shop.remove("src/billing.py");
    assert_eq!(shop.found(), NOTHING);
}

#[test]
fn a_templates_files_and_tasks_are_the_readers() {
    let shop = Shop::with(&[
        ("docs/guide.md", "Edit `config/dev.py`, and run `make assets`.\n"),
        ("templates/app/config/dev.py", "DEBUG = True\n"),
        ("templates/app/Makefile", "assets:\n\tesbuild\n"),
    ]);
    shop.git("rm -qr templates");
    shop.commit("drop");
    assert_eq!(shop.found(), NOTHING);
}

#[test]
fn a_package_and_its_version_are_ours_only_where_they_are_required() {
    for (text, is_found) in [
        ("It requires Rails 5.0.", true),
        ("Rails 5.0 has a mode for use as an API.", false),
        ("Install `redux` to use it.", false),
    ] {
        let shop = Shop::with(&[
            ("docs/guide.md", text),
            ("Gemfile", "gem \"rails\", \"5.0\"\n"),
            ("package.json", "{\n  \"devDependencies\": {\n    \"redux\": \"4.0.0\"\n  }\n}\n"),
            ("src/store.js", "export const redux = 1;\n"),
        ]);
        shop.edit("Gemfile", "5.0", "8.1");
        shop.write("package.json", "{}\n");
        shop.commit("bump");
        assert_eq!(shop.found().len(), usize::from(is_found), "{text}");
    }
}

#[test]
fn a_signature_is_read_over_its_continued_lines() {
    let page = ".. function:: net_price(amount, \\\n      *, discount=0)\n\n   Rounds.\n";
    let shop = Shop::with(&[("docs/api.rst", page)]);
    shop.edit("src/billing.py", "net_price(amount, discount)", "net_price(amount, rate)");
    shop.commit("rename");
    assert_eq!(shop.findings()[0].conflicts[0].note_says, "net_price(amount, discount=0)");
}

#[test]
fn a_name_that_a_manual_has_long_outlived_is_only_suspect() {
    let pages = ["AGENTS.md", "docs/guide.md"];
    let shop = Shop::with(&pages.map(|it| (it, "Call `net_price`.\n")));
    shop.write("src/billing.py", "");
    shop.commit("drop");
    for quarter in 1..=5 {
        assert_eq!(shop.found().len(), 2);
        for page in pages {
            shop.write(page, format!("{}\nMore.\n", shop.read(page)));
        }
        shop.commit_later("more", Duration::from_hours(quarter * 90 * 24));
    }
    let paths: Vec<_> = shop.findings().into_iter().map(|it| it.path).collect();
    assert_eq!(paths, ["AGENTS.md"]);
}

#[test]
fn what_is_refused_printed_or_another_types_is_not_checked() {
    for text in [
        "Add the prices up instead of calling `net_price`.\n",
        "```bash\n> shop list\nSHOP_DEBUG=1\n```\n",
        "Do not call `net_price`.\n",
        "Run `shop price <net_price>`.\n",
        "Use `Money.net_price`.\n",
    ] {
        assert_eq!(after_emptying(&[("docs/guide.md", text)]), NOTHING, "{text}");
    }
}

#[test]
fn a_page_that_includes_another_may_have_its_headings() {
    let shop = Shop::with(&[("README.md", "[A](guide.md#set-up)\n"), ("guide.md", "## Set up\n")]);
    shop.write("guide.md", "--8<-- \"CONTRIBUTING.md\"\n");
    shop.commit("include");
    assert_eq!(shop.found(), NOTHING);
}
