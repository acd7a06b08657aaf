use moorline_memory::notes::{Edit, Seen};
use moorline_memory::{Code, Memory};
use moorline_moored::State;

use crate::shop::{ROUNDING, Shop, TOTAL, strings};

fn content(text: &str) -> Edit {
    Edit { content: Some(text.to_owned()), ..Edit::default() }
}

fn retagged(edit: Edit) -> Edit {
    Edit { tags: Some(strings(&["money"])), ..edit }
}

/// The state of a stale note after an edit.
fn after(edit: &Edit, anchors: Option<&[&str]>) -> State {
    let (shop, id) = Shop::with_stale_note();
    shop.notes().update(&id, edit, anchors.map(strings).as_deref()).unwrap();
    shop.state(&id)
}

#[test]
fn a_new_tag_leaves_a_note_stale() {
    assert_eq!(after(&retagged(Edit::default()), None), State::Changed);
}

#[test]
fn a_new_title_leaves_a_note_stale() {
    let edit = Edit { title: Some("Precision".to_owned()), ..content(ROUNDING) };
    assert_eq!(after(&edit, None), State::Changed);
}

#[test]
fn the_same_content_with_a_new_tag_leaves_a_note_stale() {
    assert_eq!(after(&retagged(content(ROUNDING)), None), State::Changed);
}

#[test]
fn content_that_is_only_wrapped_anew_leaves_a_note_stale() {
    assert_eq!(after(&content(&ROUNDING.replace(' ', "\r\n")), None), State::Changed);
}

#[test]
fn sending_the_whole_note_back_leaves_it_stale() {
    assert_eq!(after(&retagged(content(ROUNDING)), Some(&[TOTAL])), State::Changed);
}

#[test]
fn content_that_differs_only_by_a_masked_credential_leaves_a_note_stale() {
    let shop = Shop::new();
    let text = format!("{ROUNDING} Use {}.", ["AKIA", "ABCDEFGHIJKLMNOP"].concat());
    let id = shop.remember(&text, &[]);
    shop.round_to(3);
    shop.notes().update(&id, &retagged(content(&text)), None).unwrap();
    assert_eq!(shop.state(&id), State::Changed);
}

#[test]
fn new_words_moor_a_note_to_todays_code() {
    assert_eq!(after(&content("`Cart.total` keeps three digits."), None), State::Fresh);
}

#[test]
fn new_words_that_name_nothing_are_about_the_same_code() {
    assert_eq!(after(&content("Three digits now."), None), State::Fresh);
}

#[test]
fn other_anchors_moor_a_note_to_todays_code() {
    assert_eq!(after(&Edit::default(), Some(&["Cart.clear"])), State::Fresh);
}

#[test]
fn no_anchors_unmoor_a_note() {
    let (shop, id) = Shop::with_stale_note();
    shop.notes().update(&id, &Edit::default(), Some(&[])).unwrap();
    assert!(shop.freshness(&id).is_none());
}

#[test]
fn a_given_anchor_whose_code_is_gone_outlasts_new_words() {
    let shop = Shop::new();
    let id = shop.remember("Cents.", &["Cart.total", "Cart.clear"]);
    shop.remove_total();
    let revised = shop.notes().update(&id, &content("Whole cents."), None).unwrap().0;
    assert_eq!(shop.state(&id), State::Missing);
    assert!(revised.warnings[0].contains("`anchors`"), "{:?}", revised.warnings);
}

#[test]
fn gone_code_that_new_words_still_mention_keeps_a_note_stale() {
    let shop = Shop::new();
    let id = shop.remember(ROUNDING, &[]);
    shop.remove_total();
    shop.notes().update(&id, &content("`Cart.total` rounds; `Cart.clear` not."), None).unwrap();
    assert_eq!(shop.state(&id), State::Missing);
}

#[test]
fn gone_code_that_new_words_leave_out_is_let_go() {
    let shop = Shop::new();
    let id = shop.remember(ROUNDING, &[]);
    shop.remove_total();
    shop.notes().update(&id, &content("`Cart.clear` drops subtotals."), None).unwrap();
    assert_eq!(shop.references(&id), ["cart.py::Cart.clear"]);
}

#[test]
fn saving_a_stale_note_again_confirms_nothing() {
    let (shop, id) = Shop::with_stale_note();
    assert_eq!(shop.remember(ROUNDING, &[]), id);
    assert_eq!(shop.state(&id), State::Changed);
}

#[test]
fn a_change_is_refused_once_the_note_is_not_as_it_was_seen() {
    let shop = Shop::new();
    let (id, other) = (shop.remember(ROUNDING, &[]), shop.remember("We ship on Fridays.", &[]));
    let seen = Some(Seen::of(&shop.memory().notes().get(&id).unwrap()));
    let person = Memory { seen, ..shop.memory() };
    person.notes().pin(&id, true).unwrap();
    assert_eq!(person.notes().deprecate(&id, None, None).unwrap_err().code, Code::Conflict);
    assert!(person.notes().deprecate(&other, None, None).unwrap().changed);
}
