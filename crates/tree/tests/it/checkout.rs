use moorline_testbed::{Sandbox, git};
use moorline_tree::{Checkout, normalise_origin};

#[test]
fn every_spelling_of_a_remote_is_one_origin() {
    for url in [
        "git@example.com:acme/shop.git",
        "example.com:/acme/shop",
        "https://user:p@ss@Example.COM:8443/acme/shop.git/",
        "ssh://git@example.com:22/acme/shop",
    ] {
        assert_eq!(normalise_origin(url).as_deref(), Some("example.com/acme/shop"), "{url}");
    }
    for path in ["/srv/shop.git", "../shop", r"C:\shop", "file:///srv/shop"] {
        assert_eq!(normalise_origin(path), None, "{path}");
    }
}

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
    assert_eq!(linked.origin().as_deref(), Some("example.com/acme/shop"));
    assert_eq!(linked.branch().as_deref(), Some("fix/cart"));
    assert_eq!(linked.root_commit(), Some(git(&sandbox.root, "rev-parse HEAD")));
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
    assert!(inner.origin().unwrap().ends_with("/library"));
}

#[test]
fn a_plain_folder_stands_for_itself() {
    let sandbox = Sandbox::repository();
    let plain = Checkout::discover(&sandbox.dir);
    assert_eq!(plain.root(), sandbox.dir);
    assert!(!plain.is_git());
    assert_eq!((plain.origin(), plain.branch(), plain.root_commit()), (None, None, None));
}
