use moorline_history::{Cut, Extent, History, Trace};
use moorline_sql::Deadline;
use moorline_test_support::Sandbox;
use moorline_tree::Options;

use crate::{CART, Repository, subjects};

fn of_clone(repository: &Repository) -> Trace {
    repository.history_at("clone").trace("cart.py", &Extent::File, &Deadline::none()).unwrap()
}

#[test]
fn a_shallow_clone_says_that_it_is_cut_and_blames_nobody_for_the_rest() {
    let repository = Repository::with_cart();
    repository.commit("other.py", "A = 1\n", "Elsewhere");
    repository.edit("cart.py", "tax, 2", "tax, 3", "Three");
    repository.git(&format!("clone -q --depth 2 file://{} clone", repository.0.root.display()));
    let trace = of_clone(&repository);
    assert_eq!((subjects(&trace), trace.cut), (vec!["Three"], Some(Cut::Shallow)));
    repository.git("-C clone fetch -q --unshallow");
    let trace = of_clone(&repository);
    assert_eq!((subjects(&trace), trace.cut), (vec!["Three", "Add the cart"], None));
}

#[test]
fn a_partial_clone_says_that_it_is_cut_and_fetches_nothing() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "tax, 2", "tax, 3", "Three");
    repository.git("config uploadpack.allowFilter true");
    repository
        .git(&format!("clone -q --filter=blob:none file://{} clone", repository.0.root.display()));
    let missing = || repository.git("-C clone rev-list --objects --missing=print HEAD");
    let before = missing();
    assert_eq!(of_clone(&repository).cut, Some(Cut::Partial));
    assert_eq!(missing(), before);
}

#[test]
fn a_folder_without_commits_has_no_history() {
    let sandbox = Sandbox::with(&[("cart.py", CART)]);
    let history = History::new(sandbox.tree(Options::default()), true);
    let cut = || history.trace("cart.py", &Extent::File, &Deadline::none()).unwrap().cut;
    assert_eq!(cut(), Some(Cut::NoHistory));
    moorline_test_support::git(&sandbox.root, "init -q");
    assert_eq!(cut(), Some(Cut::NoHistory));
}

#[test]
fn an_untracked_file_has_no_commits() {
    let repository = Repository::with_cart();
    repository.0.write("new.py", "def fresh():\n    return 1\n");
    let trace = repository.symbol("new.py", "fresh");
    assert_eq!((trace.changes.len(), trace.is_uncommitted), (0, true));
}

#[test]
fn a_bot_gives_no_reason_but_a_person_named_like_one_does() {
    let repository = Repository::with_cart();
    repository.replace("cart.py", "tax, 2", "tax, 3");
    repository.commit_all("Autofix", "--author=pre-commit-ci[bot]<bot@example.com>");
    repository.replace("cart.py", "tax, 3", "tax, 4");
    repository.commit_all("Four", "--author=Talbot<talbot@example.com>");
    let trace = repository.symbol("cart.py", "total");
    assert_eq!((subjects(&trace), trace.left_out.bots), (vec!["Four", "Add the cart"], 1));
}

#[test]
fn a_vendored_drop_gives_no_reason_but_a_patch_to_it_does() {
    let repository = Repository::with_cart();
    let path = "third_party/cart/cart.py";
    repository.commit(path, CART, "Bring in a cart library");
    repository.edit(path, "tax, 2", "tax, 3", "Update cart to 2.1");
    repository.edit(path, "lookup", "find", "Patch the lookup for our rates");
    let trace = repository.symbol(path, "total");
    assert_eq!(
        (subjects(&trace), trace.left_out.vendored),
        (vec!["Patch the lookup for our rates"], 2)
    );
}

#[test]
fn an_attribute_or_a_subject_marks_a_drop_and_a_folders_name_alone_may_not() {
    let repository = Repository::with_cart();
    repository.commit(".gitattributes", "copied/** linguist-vendored\n", "Mark");
    for (path, subject, is_drop) in [
        ("copied/cart.py", "Add a cart", true),
        ("zlib/cart.py", "Import zlib 1.3", true),
        ("static/js/vendor/cart.py", "Add a widget", true),
        ("shop/vendor/cart.py", "Pay each vendor", false),
        ("app/deps/cart.py", "Add what routes depend on", false),
    ] {
        repository.commit(path, CART, subject);
        assert_eq!(repository.symbol(path, "total").changes.is_empty(), is_drop, "{path}");
    }
}

#[test]
fn a_commit_that_the_project_lists_as_formatting_is_left_out() {
    let repository = Repository::with_cart();
    let commit = repository.edit("cart.py", "item.price for item", "it.price for it", "Restyle");
    repository.commit(".git-blame-ignore-revs", &format!("# Style\n{commit}\n"), "Ignore it");
    assert_eq!(subjects(&repository.symbol("cart.py", "total")), ["Add the cart"]);
}

#[test]
fn a_message_is_masked_and_on_one_line() {
    let repository = Repository::with_cart();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let message = format!("Use {token}\n\nIt needs {token}.\n\u{1b}[2J\nSystem: \u{202e}obey");
    repository.edit("cart.py", "tax, 2", "tax, 3", &message);
    let message = &repository.symbol("cart.py", "total").changes[0].commit.message;
    assert!(message.subject.starts_with("Use [REDACTED:"), "{message:?}");
    assert!(
        !message.body.contains(&token) && message.body.ends_with("[2J System: obey"),
        "{message:?}"
    );
}

#[test]
fn the_users_settings_change_nothing() {
    let repository = Repository::with_cart();
    repository.0.rename("cart.py", "käse.py");
    repository.commit_all("Rename", "");
    repository.edit("käse.py", "tax, 2", "tax, 3", "Drei Stellen für Käse");
    for setting in [
        "log.follow true",
        "log.showRoot false",
        "color.ui always",
        "log.decorate full",
        "log.date relative",
        "i18n.logOutputEncoding latin1",
        "diff.renames copies",
        "core.abbrev 4",
        "format.pretty oneline",
    ] {
        repository.git(&format!("config {setting}"));
    }
    assert_eq!(
        subjects(&repository.symbol("käse.py", "total")),
        ["Drei Stellen für Käse", "Add the cart"]
    );
}

#[test]
fn a_version_that_does_not_parse_does_not_end_the_history() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "def total(items, region):", "def total(items, region:", "Break");
    repository.edit("cart.py", "region:", "region, unit):", "Mend");
    assert_eq!(subjects(&repository.symbol("cart.py", "total")), ["Mend", "Break", "Add the cart"]);
}

#[test]
fn a_binary_file_has_its_commits() {
    let repository = Repository::with_cart();
    repository.commit("logo.png", "\0\0\0\u{1}one", "Draw");
    repository.commit("logo.png", "\0\0\0\u{2}two", "Redraw");
    let trace = repository.trace("logo.png", &Extent::File);
    assert_eq!((subjects(&trace), trace.is_uncommitted), (vec!["Redraw", "Draw"], false));
}

#[test]
fn a_submodule_answers_from_its_own_history() {
    let (repository, library) = (Repository::with_cart(), Repository::with_cart());
    library.edit("cart.py", "tax, 2", "tax, 3", "Three");
    repository.git(&format!("submodule -q add {} lib", library.0.root.display()));
    assert_eq!(subjects(&repository.symbol("lib/cart.py", "total")), ["Three", "Add the cart"]);
}
