use moorline_memory::notes::{Kind, Scope};
use moorline_moored::MooredNotes;
use moorline_moored::review::{Blind, Query, Review};
use moorline_test_support::git;

use crate::shop::{CART, ROUNDING, Shop, TOTAL, draft, strings};

fn review(shop: &Shop, query: Query<'_>) -> Review {
    shop.notes().review(query).unwrap()
}

fn since(shop: &Shop, base: &str) -> usize {
    review(shop, Query { base: Some(base), ..Query::ALL }).stale.len()
}

fn blindness(shop: &Shop, allow_empty: bool) -> Option<Blind> {
    shop.notes().blindness(&review(shop, Query::ALL).tally, allow_empty).unwrap()
}

#[test]
fn pages_count_each_note_once() {
    let shop = Shop::new();
    for (number, anchor) in ["total", "clear", "total", "clear", "total"].into_iter().enumerate() {
        shop.remember(&format!("Fact {number}."), &[anchor]);
    }
    shop.round_to(3);
    let first = review(&shop, Query { limit: 2, ..Query::ALL });
    let second = review(&shop, Query { cursor: first.next_cursor.as_deref(), ..Query::ALL });
    assert_eq!([first.stale.len(), second.stale.len()], [2, 1]);
    assert_eq!([first.tally.checked, second.tally.checked], [3, 2]);
}

#[test]
fn a_note_that_was_stale_at_the_base_is_not_the_branchs_fault() {
    let (shop, _) = Shop::with_stale_note();
    shop.commit();
    git(&shop.root, "checkout -qb feature");
    assert_eq!([since(&shop, "main"), since(&shop, "main~1")], [0, 1]);
}

#[test]
fn a_note_written_on_the_branch_counts_once_the_branch_makes_it_stale() {
    let shop = Shop::new();
    git(&shop.root, "checkout -qb feature");
    shop.write("fee.py", "def fee():\n    return 1\n");
    shop.remember("It is flat.", &["fee.py::fee"]);
    shop.write("fee.py", "def fee():\n    return 2\n");
    assert_eq!(since(&shop, "main"), 1);
}

#[test]
fn the_gate_sees_when_every_note_was_checked() {
    let shop = Shop::new();
    shop.remember(ROUNDING, &[]);
    assert_eq!(blindness(&shop, false), None);
}

#[test]
fn the_gate_is_blind_in_an_unknown_project_even_if_it_may_be_empty() {
    assert_eq!(blindness(&Shop::new(), true), Some(Blind::UnknownProject));
}

#[test]
fn the_gate_is_blind_without_moored_notes_unless_that_is_allowed() {
    let shop = Shop::new();
    shop.remember("We ship on Fridays.", &[]);
    assert_eq!([blindness(&shop, false), blindness(&shop, true)], [Some(Blind::NoNotes), None]);
}

#[test]
fn the_gate_is_blind_to_code_that_cannot_be_read_and_names_it() {
    let shop = Shop::new();
    let id = shop.remember(ROUNDING, &[]);
    shop.write("cart.py", [0_u8, 1, 2, 0, 0, 0, 7, 0, 0]);
    assert_eq!(blindness(&shop, true), Some(Blind::UnreadableCode));
    let unreadable = &review(&shop, Query::ALL).tally.unreadable[0];
    assert_eq!((&*unreadable.item_id, &*unreadable.reference), (&*id, TOTAL));
}

#[test]
fn the_gate_is_blind_to_an_anchor_that_was_stored_without_a_tree() {
    let shop = Shop::new();
    let note = draft("Cents.", Kind::Fact, Scope::Project);
    MooredNotes::new(shop.memory(), None).remember(note, &strings(&[TOTAL])).unwrap();
    assert_eq!(blindness(&shop, true), Some(Blind::UnreadableCode));
}

#[test]
fn conflict_markers_in_anchored_code_never_pass_the_gate() {
    let shop = Shop::new();
    shop.remember(ROUNDING, &[]);
    let line = "        return round(amount, 2) * self.tax\n";
    let conflict = format!("<<<<<<< HEAD\n{line}=======\n        return amount\n>>>>>>> other\n");
    shop.write("cart.py", CART.replace(line, &conflict));
    let stale = review(&shop, Query::ALL).stale;
    assert!(blindness(&shop, true).is_some() || stale[0].raises_alarm());
}
