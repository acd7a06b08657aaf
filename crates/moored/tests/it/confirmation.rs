use moorline_memory::Code;
use moorline_memory::notes::{Edit, Event};
use moorline_moored::State;

use crate::shop::{CART, Shop};

fn seen(shop: &Shop, id: &str) -> Vec<String> {
    vec![shop.freshness(id).unwrap().code_state.unwrap()]
}

#[test]
fn a_confirmation_accepts_todays_code_and_still_the_old() {
    let (shop, id) = Shop::with_stale_note();
    assert_eq!(shop.notes().confirm(&id, &[]).unwrap().note.version, 1);
    assert_eq!(shop.state(&id), State::Fresh);
    shop.round_to(2);
    assert_eq!(shop.state(&id), State::Fresh);
}

#[test]
fn code_that_is_gone_cannot_be_confirmed() {
    let (shop, id) = Shop::with_stale_note();
    shop.remove_total();
    assert_eq!(shop.notes().confirm(&id, &[]).unwrap_err().code, Code::Conflict);
}

#[test]
fn the_state_that_was_seen_can_be_confirmed_and_the_call_retried() {
    let (shop, id) = Shop::with_stale_note();
    let seen = seen(&shop, &id);
    shop.notes().confirm(&id, &seen).unwrap();
    shop.notes().confirm(&id, &seen).unwrap();
    assert_eq!(shop.state(&id), State::Fresh);
}

#[test]
fn code_that_changed_again_since_it_was_seen_is_refused() {
    let (shop, id) = Shop::with_stale_note();
    let seen = seen(&shop, &id);
    shop.round_to(4);
    assert_eq!(shop.notes().confirm(&id, &seen).unwrap_err().code, Code::Conflict);
    assert_eq!(shop.state(&id), State::Changed);
}

#[test]
fn a_second_anchor_that_changed_since_the_first_was_seen_is_refused() {
    let shop = Shop::new();
    let id = shop.remember("Cents.", &["Cart.total", "Cart.clear"]);
    shop.round_to(3);
    let seen = seen(&shop, &id);
    shop.write("cart.py", CART.replace(", 2", ", 3").replace("[]", "list()"));
    assert_eq!(shop.notes().confirm(&id, &seen).unwrap_err().code, Code::Conflict);
}

#[test]
fn an_edit_elsewhere_in_the_file_leaves_the_seen_state_good() {
    let (shop, id) = Shop::with_stale_note();
    let seen = seen(&shop, &id);
    shop.write("cart.py", format!("import os\n\n{}", CART.replace(", 2", ", 3")));
    shop.notes().confirm(&id, &seen).unwrap();
}

#[test]
fn one_notes_code_state_does_not_confirm_another() {
    let shop = Shop::new();
    let [one, other] = ["Cents.", "Tax last."].map(|it| shop.remember(it, &["Cart.total"]));
    shop.round_to(3);
    assert_eq!(shop.notes().confirm(&other, &seen(&shop, &one)).unwrap_err().code, Code::Conflict);
}

#[test]
fn a_confirmation_that_is_taken_back_leaves_the_note_stale_at_the_same_version() {
    let (shop, id) = Shop::with_stale_note();
    shop.notes().confirm(&id, &[]).unwrap();
    let note = shop.notes().unconfirm(&id).unwrap().note;
    assert_eq!((note.version, note.change.event), (1, Event::Unconfirmed));
    assert_eq!(shop.state(&id), State::Changed);
}

#[test]
fn confirmations_are_taken_back_newest_first() {
    let (shop, id) = Shop::with_stale_note();
    shop.notes().confirm(&id, &[]).unwrap();
    shop.round_to(4);
    shop.notes().confirm(&id, &[]).unwrap();
    shop.notes().unconfirm(&id).unwrap();
    assert_eq!(shop.state(&id), State::Changed);
    shop.round_to(3);
    assert_eq!(shop.state(&id), State::Fresh);
    shop.notes().unconfirm(&id).unwrap();
    assert_eq!(shop.state(&id), State::Changed);
}

#[test]
fn a_confirmation_can_be_taken_back_after_a_repeat_and_a_new_title() {
    let (shop, id) = Shop::with_stale_note();
    shop.notes().confirm(&id, &[]).unwrap();
    shop.notes().confirm(&id, &[]).unwrap();
    let edit = Edit { title: Some("Precision".to_owned()), ..Edit::default() };
    shop.notes().update(&id, &edit, None).unwrap();
    assert_eq!(shop.notes().unconfirm(&id).unwrap().note.text.title, "Precision");
    assert_eq!(shop.state(&id), State::Changed);
}

#[test]
fn a_note_that_was_never_confirmed_has_nothing_to_take_back() {
    let (shop, id) = Shop::with_stale_note();
    assert_eq!(shop.notes().unconfirm(&id).unwrap_err().code, Code::Conflict);
}
