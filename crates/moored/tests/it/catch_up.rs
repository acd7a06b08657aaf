use moorline_memory::notes::{Edit, Kind, Scope};
use moorline_moored::catch_up::CatchUp;
use moorline_moored::{MooredNotes, Severity, State};
use moorline_tree::Checkout;

use crate::shop::{CART, Shop, draft};

/// Saves a note as a release did that could not moor it.
fn save_unmoored(shop: &Shop, content: &str) -> String {
    let notes = MooredNotes::new(shop.memory(), None);
    notes.remember(draft(content, Kind::Fact, Scope::Project), &[]).unwrap().0.note.id
}

fn commit_later(shop: &Shop) {
    let mut git = Checkout::discover(&shop.root).git_command();
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-qam",
        "later",
    ]);
    assert!(git.env("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z").status().unwrap().success());
}

fn catch_up(shop: &Shop, is_dry_run: bool) -> CatchUp {
    shop.notes().catch_up(is_dry_run, &|_, _| {}).unwrap()
}

#[test]
fn a_note_that_went_false_before_it_was_moored_says_so() {
    let shop = Shop::new();
    let id = save_unmoored(&shop, "Cart.total rounds to 2 digits.");
    save_unmoored(&shop, "We ship on Fridays.");
    shop.round_to(3);
    commit_later(&shop);
    let done = catch_up(&shop, false);
    assert_eq!((done.moored.len(), done.left.name_no_code), (1, 1));
    assert_eq!(shop.freshness(&id).unwrap().severity, Some(Severity::Contradicted));
    assert_eq!(shop.memory().notes().get(&id).unwrap().version, 1);
    assert!(catch_up(&shop, false).moored.is_empty());
}

#[test]
fn a_note_on_work_that_was_committed_after_it_is_fresh() {
    let shop = Shop::new();
    shop.write("cart.py", CART.replace(", 2", ", 4"));
    let id = save_unmoored(&shop, "Cart.total rounds to 4 digits.");
    commit_later(&shop);
    catch_up(&shop, false);
    assert_eq!(shop.state(&id), State::Fresh);
}

#[test]
fn a_dry_run_writes_nothing() {
    let shop = Shop::new();
    let id = save_unmoored(&shop, "Cart.total rounds to 2 digits.");
    assert_eq!(catch_up(&shop, true).moored.len(), 1);
    assert!(shop.freshness(&id).is_none());
}

#[test]
fn a_note_that_was_unmoored_on_purpose_stays_so() {
    let shop = Shop::new();
    let id = shop.remember("Cart.total rounds to 2 digits.", &[]);
    shop.notes().update(&id, &Edit::default(), Some(&[])).unwrap();
    assert!(catch_up(&shop, false).moored.is_empty());
}
