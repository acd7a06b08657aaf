use std::time::Duration;

use moorline_memory::notes::{Kind, ReadScope, Scope};

use crate::shop::{Shop, draft};

fn briefing(shop: &Shop) -> String {
    shop.notes().briefing(Duration::from_hours(1)).unwrap().join("\n")
}

fn with_handoff(sentences: usize) -> (Shop, String) {
    let shop = Shop::new();
    let text = format!("{}Next: fill the tax table.", "Moved the rates over. ".repeat(sentences));
    shop.save(draft(&text, Kind::Handoff, Scope::Project), &[]);
    for number in 0..8 {
        shop.remember(&format!("Fact {number}."), &[]);
    }
    (shop, text)
}

fn with_old_global_preference() -> Shop {
    let shop = Shop::new();
    shop.save(draft("Answer in French.", Kind::Preference, Scope::Global), &[]);
    for number in 0..12 {
        shop.remember(&format!("Fact {number}."), &[]);
    }
    shop
}

fn recent_has_preference(scope: Option<ReadScope>) -> bool {
    let notes = with_old_global_preference().memory().notes().recent(scope, &[], 10).unwrap();
    notes.iter().any(|note| note.text.kind == Kind::Preference)
}

#[test]
fn the_handoff_comes_first_and_whole() {
    let (shop, text) = with_handoff(60);
    assert!(briefing(&shop).lines().nth(1).unwrap().ends_with(&text));
}

#[test]
fn a_handoff_that_cannot_fit_keeps_its_next_steps() {
    let told = briefing(&with_handoff(1000).0);
    assert!(told.contains("Next: fill the tax table.") && told.len() < 9000, "{told}");
}

#[test]
fn an_old_global_preference_is_in_the_briefing() {
    assert!(briefing(&with_old_global_preference()).contains("Answer in French."));
}

#[test]
fn recent_notes_have_global_preferences_by_default() {
    assert!(recent_has_preference(None));
}

#[test]
fn the_project_scope_has_no_global_preferences() {
    assert!(!recent_has_preference(Some(ReadScope::Project)));
}

#[test]
fn a_stale_note_is_named_with_its_place() {
    let (shop, id) = Shop::with_stale_note();
    let line = format!("- [{id}] A note (cart.py::Cart.total changed)");
    assert!(briefing(&shop).lines().any(|it| it == line), "{}", briefing(&shop));
}

#[test]
fn a_briefing_says_when_its_time_ran_out() {
    let (shop, id) = Shop::with_stale_note();
    let told = shop.notes().briefing(Duration::ZERO).unwrap().join("\n");
    assert!(told.contains(&id) && told.contains("Time ran out"), "{told}");
}
