use moorline_memory::notes::{Kind, Scope};
use moorline_memory::{Code, Place};
use moorline_moored::{MooredNotes, State};

use crate::shop::{ROUNDING, Shop, TOTAL, draft, strings};

#[test]
fn a_note_that_names_no_code_has_no_verdict() {
    let shop = Shop::new();
    assert!(shop.freshness(&shop.remember("We ship on Fridays.", &[])).is_none());
}

#[test]
fn given_anchors_take_the_place_of_mentions() {
    let shop = Shop::new();
    assert_eq!(shop.references(&shop.remember(ROUNDING, &["Cart.clear"])), ["cart.py::Cart.clear"]);
}

#[test]
fn two_spellings_of_one_symbol_make_one_anchor() {
    let shop = Shop::new();
    assert_eq!(shop.references(&shop.remember("Cents.", &["Cart.total", TOTAL])), [TOTAL]);
}

#[test]
fn a_global_note_is_not_moored_to_what_it_mentions() {
    let shop = Shop::new();
    assert!(shop.freshness(&shop.save(draft(ROUNDING, Kind::Fact, Scope::Global), &[])).is_none());
}

#[test]
fn a_misspelled_anchor_is_refused_with_candidates() {
    let shop = Shop::new();
    let note = draft(ROUNDING, Kind::Fact, Scope::Project);
    let error = shop.notes().remember(note, &strings(&["Cart.totl"])).unwrap_err();
    assert!(error.code == Code::InvalidArgs && error.message.contains(TOTAL), "{error}");
}

#[test]
fn a_note_has_the_state_of_its_worst_anchor() {
    let shop = Shop::new();
    let id = shop.remember("Cents.", &["Cart.clear", "Cart.total"]);
    shop.remove_total();
    assert_eq!(shop.state(&id), State::Missing);
}

#[test]
fn a_list_shows_only_the_anchors_with_something_to_report() {
    let shop = Shop::new();
    let id = shop.remember("Cents.", &["Cart.clear", "Cart.total"]);
    shop.round_to(3);
    let brief = shop.freshness(&id).unwrap().brief();
    assert_eq!(brief.anchors.iter().map(|it| &*it.reference).collect::<Vec<_>>(), [TOTAL]);
}

#[test]
fn a_stale_note_weighs_less_than_a_fresh_one() {
    let (shop, stale) = Shop::with_stale_note();
    let fresh = shop.remember("Empties it.", &["Cart.clear"]);
    let weight = |id| shop.freshness(id).unwrap().weight();
    assert!(weight(&stale) < weight(&fresh));
}

#[test]
fn another_projects_tree_says_nothing_about_a_note() {
    let (shop, id) = Shop::with_stale_note();
    let memory = shop.memory_at(Place::Named("blog".to_owned()));
    let note = memory.notes().get(&id).unwrap();
    let stranger = MooredNotes::new(memory, Some(shop.tree_view()));
    assert_eq!(stranger.freshness(&note).unwrap().state, State::Unchecked);
}

#[test]
fn without_a_tree_a_note_is_unchecked() {
    let (shop, id) = Shop::with_stale_note();
    let note = shop.memory().notes().get(&id).unwrap();
    let freshness = MooredNotes::new(shop.memory(), None).freshness(&note).unwrap();
    assert_eq!(freshness.state, State::Unchecked);
}

#[test]
fn a_retired_note_has_no_call_that_settles_it() {
    let (shop, id) = Shop::with_stale_note();
    shop.memory().notes().deprecate(&id, None, None).unwrap();
    assert_eq!(shop.freshness(&id).unwrap().hint, None);
}
