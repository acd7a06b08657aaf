use moorline_test_support::{Sandbox, git};
use moorline_tree::Checkout;

#[test]
fn subfolders_and_worktrees_belong_to_one_repository() {
    let sandbox = Sandbox::repository();
    sandbox.write("apps/site/a.md", "");
    git(&sandbox.root, "remote add origin git@example.com:acme/shop.git");
    git(&sandbox.root, "worktree add -q -b fix/cart ../shop-fix");
    let main = Checkout::discover(sandbox.root.join("apps/site"));
    let linked = Checkout::discover(sandbox.dir.join("shop-fix"));
    assert_eq!(main.root(), sandbox.root);
    assert_eq!(linked.root(), sandbox.dir.join("shop-fix"));
    assert_eq!(linked.common_dir(), main.common_dir());
    assert_eq!(linked.origin().unwrap().as_deref(), Some("example.com/acme/shop"));
    assert_eq!(linked.branch().as_deref(), Some("fix/cart"));
    assert_eq!(linked.first_commits(), [git(&sandbox.root, "rev-parse HEAD")]);
    git(&sandbox.root, "checkout -q --detach");
    assert_eq!(main.branch(), None);
}

#[test]
fn a_submodule_is_a_checkout_of_its_own() {
    let sandbox = Sandbox::repository();
    git(&sandbox.dir, "clone -q shop library");
    git(&sandbox.root, "submodule add -q ../library vendor/library");
    let inner = Checkout::discover(sandbox.root.join("vendor/library"));
    assert_eq!(inner.root(), sandbox.root.join("vendor/library"));
    assert_ne!(inner.common_dir(), Checkout::discover(&sandbox.root).common_dir());
    assert!(inner.origin().unwrap().unwrap().ends_with("/library"));
}

#[test]
fn a_plain_folder_stands_for_itself() {
    let sandbox = Sandbox::repository();
    let plain = Checkout::discover(&sandbox.dir);
    assert_eq!(plain.root(), sandbox.dir);
    assert!(!plain.is_git());
    assert_eq!((plain.origin(), plain.branch()), (Ok(None), None));
    assert!(plain.identity().is_empty());
}

#[test]
fn a_remote_in_an_included_file_is_found() {
    let sandbox = Sandbox::repository();
    sandbox.write(".git/remotes.inc", "[remote \"origin\"]\n url = https://example.com/a/b\n");
    git(&sandbox.root, "config include.path remotes.inc");
    assert_eq!(Checkout::discover(&sandbox.root).origin(), Ok(Some("example.com/a/b".to_owned())));
}

#[test]
fn a_branch_is_known_before_its_first_commit() {
    let sandbox = Sandbox::with(&[]);
    git(&sandbox.root, "init -q -b trunk");
    let checkout = Checkout::discover(&sandbox.root);
    assert_eq!((checkout.branch().as_deref(), checkout.head()), (Some("trunk"), None));
    assert!(checkout.identity().is_empty());
}
