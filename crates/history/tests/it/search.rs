use std::time::Duration;

use moorline_history::{Findings, Search, StillThere};
use moorline_sql::Deadline;

use crate::{CART, Repository};

impl Repository {
    fn search_at(&self, folder: &str, query: &str) -> Findings {
        let search = Search { query, limit: 10, since: None, until: None };
        self.history_at(folder).search(&search, &Deadline::none(), &|_, _| {}).unwrap()
    }

    fn found(&self, query: &str) -> Vec<String> {
        let found = self.search_at("", query).found;
        found.into_iter().map(|it| it.entry.commit.message.subject).collect()
    }
}

#[test]
fn a_commit_is_found_by_its_body_and_opened_by_its_id() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "tax, 2", "tax, 3", "Three\n\nThe ledger keeps mills.");
    let found = repository.search_at("", "ledgers").found.remove(0);
    assert_eq!(
        (&found.entry.paths, found.still_there),
        (&vec!["cart.py".to_owned()], Some(StillThere::Yes))
    );
    let open = |id: &str| repository.history().entry(id, &Deadline::none()).unwrap();
    assert_eq!(open(&found.entry.item_id()), Some(found.entry));
    assert_eq!((open("commit-0123456789"), open("commit---all")), (None, None));
}

#[test]
fn the_index_is_true_to_the_checked_out_branch() {
    let repository = Repository::with_cart();
    repository.git("checkout -q -b side");
    repository.commit("a.py", "A = 1\n", "Ledger on the side");
    assert_eq!(repository.found("ledger"), ["Ledger on the side"]);
    repository.git("checkout -q main");
    repository.commit("b.py", "B = 1\n", "Ledger on main");
    assert_eq!(repository.found("ledger"), ["Ledger on main"]);
    repository.commit_all("Ledger, amended", "--amend");
    repository.git("reflog expire --expire=now --all");
    repository.git("gc -q --prune=now");
    assert_eq!(repository.found("ledger"), ["Ledger, amended"]);
}

#[test]
fn a_lost_or_damaged_index_is_made_again() {
    let repository = Repository::with_cart();
    assert_eq!(repository.found("cart"), ["Add the cart"]);
    let folder = repository.0.tree(moorline_tree::Options::default()).data_file("").unwrap();
    let files = std::fs::read_dir(&folder).unwrap().flatten().map(|it| it.path());
    let index = files.into_iter().find(|it| it.extension().is_some_and(|it| it == "db")).unwrap();
    std::fs::write(index, [7; 9000]).unwrap();
    assert_eq!(repository.found("cart"), ["Add the cart"]);
    std::fs::remove_dir_all(folder).unwrap();
    assert_eq!(repository.found("cart"), ["Add the cart"]);
}

#[test]
fn merges_bots_and_vendored_drops_are_not_found() {
    let repository = Repository::with_cart();
    repository.git("checkout -q -b ledger");
    repository.commit("vendor/ledger/books.py", CART, "Add the ledger library");
    repository.0.write("requirements.txt", "ledger==2\n");
    repository.commit_all("Bump ledger", "--author=dependabot[bot]<bot@example.com>");
    repository.commit("books.py", "import ledger\n", "Use the ledger");
    repository.git("checkout -q main");
    repository.git("merge -q --no-ff --no-edit ledger");
    assert_eq!(repository.found("ledger"), ["Use the ledger"]);
}

#[test]
fn a_commit_that_was_reverted_says_so() {
    let repository = Repository::with_cart();
    let commit =
        repository.edit("cart.py", "rates.lookup", "rates.cached", "Cache\n\nIt spares a query.");
    let revert = repository.revert(&commit, "");
    let found = repository.search_at("", "spare a query").found.remove(0);
    assert_eq!((found.revert.unwrap().0.id, found.still_there), (revert, Some(StillThere::No)));
}

#[test]
fn a_shallow_clone_says_so_until_it_is_deepened() {
    let repository = Repository::with_cart();
    repository.commit("other.py", "A = 1\n", "Elsewhere");
    repository.git(&format!("clone -q --depth 1 file://{} clone", repository.0.root.display()));
    let is_cut = |it: &Findings| it.degraded.iter().any(|it| it.contains("shallow"));
    let before = repository.search_at("clone", "cart");
    assert!(before.found.is_empty() && is_cut(&before));
    repository.git("-C clone fetch -q --unshallow");
    let after = repository.search_at("clone", "cart");
    assert!(after.found.len() == 1 && !is_cut(&after));
    assert_eq!(repository.search_at("clone", "elsewhere").found[0].entry.paths, ["other.py"]);
}

#[test]
fn words_lead_to_the_files_that_their_commits_changed() {
    let repository = Repository::with_cart();
    repository.commit("books.py", "A = 1\n", "Balance the ledger");
    let files = repository.history().files_for("ledger", 20, Duration::ZERO, &Deadline::none());
    assert_eq!(files.unwrap(), [("books.py".to_owned(), 1.0)]);
}
