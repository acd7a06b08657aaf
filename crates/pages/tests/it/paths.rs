use moorline_pages::Source;

use crate::shop::{NOTHING, Shop};

fn after_removal(page: &str, text: &str) -> Vec<String> {
    let shop = Shop::with(&[(page, text)]);
    assert_eq!(shop.found(), NOTHING);
    shop.remove("src/billing.py");
    shop.commit("drop");
    shop.found()
}

#[test]
fn a_removed_file_is_reported_with_its_line_and_commit() {
    let shop = Shop::saying("# Shop\n\nPrices are worked out\nin `src/billing.py`.\n");
    shop.remove("src/billing.py");
    shop.commit("drop");
    shop.commit("later");
    let [finding] = &shop.findings()[..] else { panic!() };
    assert_eq!(
        (finding.source, &*finding.path, finding.line),
        (Source::Instructions, "AGENTS.md", 4)
    );
    assert_eq!(finding.changed_by.as_ref().unwrap().subject, "drop");
    assert_eq!(finding.statement, "Prices are worked out in `src/billing.py`.");
}

#[test]
fn paths_are_read_in_prose_tables_commands_links_and_drawings() {
    for text in [
        "See src/billing.py for prices.\n",
        "| File | Job |\n|---|---|\n| `src/billing.py` | Prices |\n",
        "```sh\npython src/billing.py --help\n```\n",
        "See [prices](src/billing.py).\n",
        "See [prices].\n\n[prices]: src/billing.py\n",
        "<a href=\"src/billing.py\">Prices</a>\n",
        "```\nshop/\n└── src/\n    ├── app.py\n    └── billing.py  # Prices\n```\n",
    ] {
        assert_eq!(after_removal("AGENTS.md", text), ["gone src/billing.py"], "{text}");
    }
}

#[test]
fn every_format_is_read() {
    for (page, text) in [
        ("docs/a.mdx", "import X from 'y'\n\nSee `src/billing.py`.\n"),
        (".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nSee `src/billing.py`.\n"),
        ("docs/a.rst", "Title\n=====\n\nSee :file:`src/billing.py`.\n"),
        ("docs/b.rst", ".. code-block:: console\n\n    $ python src/billing.py\n"),
        ("README.MD", "\u{feff}# Shop\r\n\r\nSee ``src/billing.py``.\r\n"),
    ] {
        assert_eq!(after_removal(page, text), ["gone src/billing.py"], "{page}");
    }
}

#[test]
fn what_never_existed_is_no_finding() {
    let text = "Avoid getters/setters, `src/<name>/billing.py`, `path/to/file.py` and `other_lib()`. \
                See [x](nowhere.md), `lib/billing.py` and https://example.com/src/billing.py.\n";
    assert_eq!(after_removal("AGENTS.md", text), NOTHING);
}

#[test]
fn the_past_and_plans_are_left_alone() {
    let says = "Prices are in `src/billing.py`.\n";
    for (page, text) in [
        ("CHANGELOG.md", says.to_owned()),
        ("docs/plans/prices.md", says.to_owned()),
        (
            "docs/adr/0001-prices.md",
            format!("# Prices\n\n## Status\n\nSuperseded by 2\n\n## Decision\n\n{says}"),
        ),
        ("docs/adr/0002-prices.md", format!("---\nstatus: deprecated\n---\n{says}")),
        ("README.md", format!("# Shop\n\n## Changelog\n\n### Fixes\n\n{says}")),
        ("AGENTS.md", "Prices were formerly in `src/billing.py`.\n".to_owned()),
    ] {
        assert_eq!(after_removal(page, &text), NOTHING, "{page}");
    }
    let accepted = format!("# Prices\n\nStatus: accepted\n\n## Decision\n\n{says}");
    assert_eq!(after_removal("docs/adr/0003-prices.md", &accepted), ["gone src/billing.py"]);
}

#[test]
fn a_manuals_bare_file_name_may_be_the_readers_own() {
    assert_eq!(after_removal("docs/guide.md", "Put this in `billing.py`.\n"), NOTHING);
    assert_eq!(
        after_removal("CONTRIBUTING.md", "Prices are in `billing.py`.\n"),
        ["gone billing.py"]
    );
}

#[test]
fn a_file_is_followed_through_moves_and_edits() {
    let shop = Shop::saying("See `src/billing.py` in `src/`.\n");
    shop.git("mv src lib");
    shop.commit("move");
    assert_eq!(shop.found(), ["moved src/billing.py to lib/billing.py", "moved src/ to lib/"]);
    shop.edit("lib/billing.py", "= 3", "= 4");
    shop.rename("lib/billing.py", "lib/prices.py");
    shop.commit("rename");
    assert_eq!(shop.found()[0], "moved src/billing.py to lib/prices.py");
}

#[test]
fn a_file_that_is_now_generated_is_no_finding() {
    let shop = Shop::saying("See `src/billing.py`.\n");
    shop.remove("src/billing.py");
    shop.write(".gitignore", "billing.py\n");
    shop.commit("generate");
    assert_eq!(shop.found(), NOTHING);
}

#[test]
fn a_link_to_a_heading_that_is_gone_is_reported() {
    let shop = Shop::with(&[
        ("README.md", "[A](guide.md#set-up), [B](guide.md#never)\n"),
        ("guide.md", "## Set up\n"),
    ]);
    shop.write("guide.md", "## Installing\n");
    shop.commit("retitle");
    assert_eq!(shop.found(), ["gone guide.md#set-up"]);
}

#[test]
fn a_link_to_the_repositorys_own_branch_is_checked_and_a_permanent_one_is_not() {
    let url = |repository, revision| {
        format!("https://github.com/a/{repository}/blob/{revision}/src/billing.py")
    };
    let text = [url("shop", "main"), url("shop", "v1.0"), url("other", "main")]
        .map(|it| format!("[x]({it})\n"));
    assert_eq!(
        after_removal("README.md", &text.concat()),
        [format!("gone {}", url("shop", "main"))]
    );
}

#[test]
fn instruction_files_come_first() {
    let says = "See `src/billing.py`.\n";
    let shop =
        Shop::with(&[("ABOUT.md", says), ("CLAUDE.md", says), (".claude/skills/a/SKILL.md", says)]);
    shop.remove("src/billing.py");
    let paths: Vec<_> = shop.findings().into_iter().map(|it| it.path).collect();
    assert_eq!(paths, ["CLAUDE.md", ".claude/skills/a/SKILL.md", "ABOUT.md"]);
}

#[test]
fn a_long_path_is_ours_even_in_an_example_and_a_short_one_may_be_the_readers() {
    for (path, is_found) in [("packages/client/src/auth.ts", true), ("src/app/page.tsx", false)] {
        let page = format!("Helpers (for example, those in `{path}`) need it.\n");
        let shop = Shop::with(&[("docs/faq.md", &page), (path, "export const one = 1;\n")]);
        shop.remove(path);
        shop.commit("drop");
        assert_eq!(!shop.found().is_empty(), is_found, "{path}");
    }
}

#[test]
fn a_commands_bare_file_is_not_one_in_a_folder_below() {
    assert_eq!(after_removal("AGENTS.md", "```sh\npython billing.py\n```\n"), NOTHING);
}
