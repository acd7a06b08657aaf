use moorline_pages::Query;
use moorline_test_support::{Sandbox, git};
use moorline_tree::Options;

use crate::shop::{Shop, brief, pages_of};

#[test]
fn without_git_it_says_what_it_could_not_judge() {
    let folder = Sandbox::with(&[("AGENTS.md", "See `a.py`. See `src/b.py`.\n"), ("a.py", "")]);
    let report = pages_of(folder.tree(Options::default())).check(Query::default()).unwrap();
    assert_eq!((report.checked, report.findings.len()), (1, 0));
    assert!(report.unchecked[0].reason.contains("not a git repository"));
    assert!(report.unchecked[1].reason.ends_with("src/b.py"));
}

#[test]
fn a_shallow_clone_judges_what_its_history_shows() {
    let shop = Shop::saying("See `src/app.py`. See `src/billing.py`.\n");
    shop.remove("src/app.py");
    shop.commit("drop");
    git(&shop.root, &format!("clone -q --depth 1 file://{} shallow", shop.root.display()));
    shop.remove("shallow/src/billing.py");
    let check = || {
        pages_of(shop.tree_at("shallow", "data", Options::default()))
            .check(Query::default())
            .unwrap()
    };
    assert_eq!(brief(&check()), ["gone src/billing.py"]);
    assert!(check().unchecked[0].reason.contains("shallow"));
    assert!(check().unchecked[1].reason.ends_with("src/app.py"));
    git(&shop.path("shallow"), "fetch -q --unshallow");
    assert_eq!((check().findings.len(), check().unchecked.len()), (2, 0));
}

#[test]
fn an_uncommitted_page_is_judged_against_the_last_commit() {
    let shop = Shop::with(&[(".gitignore", "*.local.md\n")]);
    shop.write("CLAUDE.local.md", "`net_price` rounds.\n");
    shop.write("src/billing.py", "");
    assert_eq!(shop.found(), ["gone net_price"]);
    assert_eq!(shop.findings()[0].changed_by, None);
}

#[test]
fn a_page_that_cannot_be_read_is_named() {
    let shop = Shop::saying("See `src/app.py`.\n");
    shop.write("docs/odd.md", [0, 1, 2, 0, 0, 0, 159, 0, 7]);
    shop.remove("src/app.py");
    let report = shop.check(Query::default());
    assert_eq!((report.findings.len(), &*report.unchecked[0].path), (1, "docs/odd.md"));
}

#[cfg(unix)]
#[test]
fn a_link_to_a_page_is_checked_once() {
    let shop = Shop::saying("See `src/app.py`.\n");
    std::os::unix::fs::symlink("AGENTS.md", shop.path("CLAUDE.md")).unwrap();
    shop.remove("src/app.py");
    let report = shop.check(Query::default());
    assert_eq!((report.findings.len(), report.unchecked.len()), (1, 0));
}
