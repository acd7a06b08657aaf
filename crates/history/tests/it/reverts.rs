use moorline_history::{Change, Deed, StillThere};

use crate::{Repository, subjects};

fn tried(change: &Change) -> (&str, StillThere) {
    let undone = change.undid.as_ref().unwrap();
    (&undone.commit.message.subject, undone.still_there)
}

#[test]
fn a_revert_is_paired_with_what_it_undid() {
    let repository = Repository::with_cart();
    let commit = repository.edit("cart.py", "rates.lookup", "rates.cached", "Cache the rates");
    repository.edit(
        "cart.py",
        "def total(items, region)",
        "def total(items, region=None)",
        "Default",
    );
    repository.revert(&commit, "Rates change at midnight.\n\nSigned-off-by: A <a@example.com>");
    let trace = repository.symbol("cart.py", "total");
    assert_eq!(subjects(&trace), ["Revert \"Cache the rates\"", "Default", "Add the cart"]);
    assert_eq!(tried(&trace.changes[0]), ("Cache the rates", StillThere::No));
    assert_eq!(trace.changes[0].commit.message.body, "Rates change at midnight.");
}

#[test]
fn a_squashed_revert_is_paired_by_its_subject() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "rates.lookup", "rates.cached", "Cache the rates (#7)");
    repository.edit("cart.py", "tax, 2", "tax, 3", "Three");
    let message = "Revert \"Cache the rates\" (#9)\n\nReverts shop/cart#7";
    repository.edit("cart.py", "rates.cached", "rates.lookup", message);
    let revert = &repository.symbol("cart.py", "total").changes[0];
    assert_eq!((tried(revert).0, &*revert.commit.message.body), ("Cache the rates (#7)", ""));
}

#[test]
fn an_exact_undoing_is_a_revert_whatever_it_says() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "rates.lookup", "rates.cached", "Cache the rates");
    repository.edit("cart.py", "rates.cached", "rates.lookup", "Stale rates overcharged");
    assert_eq!(tried(&repository.symbol("cart.py", "total").changes[0]).0, "Cache the rates");
}

#[test]
fn what_was_reapplied_is_still_there() {
    let repository = Repository::with_cart();
    let commit = repository.edit("cart.py", "rates.lookup", "rates.cached", "Cache the rates");
    repository.revert(&repository.revert(&commit, ""), "The cache expires now.");
    let trace = repository.symbol("cart.py", "total");
    assert_eq!(trace.changes[0].deed, Deed::Reapplied);
    assert_eq!(tried(&trace.changes[1]), ("Cache the rates", StillThere::Yes));
}

#[test]
fn code_that_a_revert_brought_back_keeps_its_earlier_life() {
    let repository = Repository::with_cart();
    let empty = "def empty(items):\n    return len(items) == 0\n";
    let commit = repository.edit("cart.py", empty, "", "Drop dead code");
    repository.revert(&commit, "Plugins call it.");
    let trace = repository.symbol("cart.py", "empty");
    assert_eq!(subjects(&trace), ["Revert \"Drop dead code\"", "Add the cart"]);
    assert_eq!(tried(&trace.changes[0]), ("Drop dead code", StillThere::No));
}

#[test]
fn a_commit_that_only_speaks_of_reverting_is_none() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "tax, 2", "tax, 3", "Fix revert of a refund");
    assert_eq!(repository.symbol("cart.py", "total").changes[0].deed, Deed::Changed);
}
