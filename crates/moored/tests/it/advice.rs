use moorline_memory::notes::{Kind, Scope};
use moorline_moored::advice::{Advice, FileEdit};

use crate::shop::{CART, ROUNDING, Shop, draft};

fn on_read(shop: &Shop, lines: (u32, u32)) -> Vec<Advice> {
    shop.notes().advise_on_read("cart.py", lines).unwrap()
}

fn on_edit(shop: &Shop, before: Option<&str>) -> Vec<Advice> {
    let tree = shop.tree_view();
    shop.notes().advise_on_edit(&FileEdit::new(&tree, "cart.py", before)).unwrap()
}

#[track_caller]
fn assert_callers_hear(text: &str, news: &str) {
    let shop = Shop::new();
    shop.write(
        "pay.py",
        "from cart import Cart\n\ndef pay(cart: Cart):\n    return cart.total([])\n",
    );
    shop.write("cart.py", text);
    let tree = shop.tree_view();
    let advice = FileEdit::new(&tree, "cart.py", Some(CART)).advise_on_callers();
    assert!(
        advice.iter().any(|it| it.text.contains(news) && it.text.contains("pay.py:4")),
        "{advice:?}"
    );
}

#[test]
fn a_read_brings_only_the_notes_on_its_lines() {
    let shop = Shop::new();
    shop.remember(ROUNDING, &[]);
    assert_eq!([on_read(&shop, (1, 3)).len(), on_read(&shop, (6, 7)).len()], [1, 0]);
}

#[test]
fn a_stale_note_is_urgent_on_a_read() {
    assert!(on_read(&Shop::with_stale_note().0, (1, 9))[0].is_urgent);
}

#[test]
fn a_handoff_is_no_news_to_a_reader() {
    let shop = Shop::new();
    shop.save(draft(ROUNDING, Kind::Handoff, Scope::Project), &[]);
    assert!(on_read(&shop, (1, 9)).is_empty());
}

#[test]
fn an_edit_names_the_note_that_it_made_stale() {
    let (shop, id) = Shop::with_stale_note();
    assert!(on_edit(&shop, Some(CART))[0].text.contains(&id));
}

#[test]
fn an_edit_is_not_blamed_for_a_note_that_was_stale_already() {
    let (shop, _) = Shop::with_stale_note();
    assert!(on_edit(&shop, Some(&CART.replace(", 2", ", 4"))).is_empty());
}

#[test]
fn an_edit_of_unknown_extent_brings_every_stale_note_on_the_file() {
    assert_eq!(on_edit(&Shop::with_stale_note().0, None).len(), 1);
}

#[test]
fn a_changed_signature_brings_its_callers() {
    let text = CART.replace("self, items", "self, items, region");
    assert_callers_hear(&text, "signature of Cart.total changed");
}

#[test]
fn a_rename_brings_the_callers_of_the_old_name() {
    assert_callers_hear(&CART.replace("total", "sum_up"), "Cart.total is now Cart.sum_up");
}

#[test]
fn a_removal_brings_its_callers() {
    assert_callers_hear("class Cart:\n    pass\n", "Cart.total is gone");
}

#[test]
fn a_file_that_is_not_read_may_hold_a_caller_too() {
    let shop = Shop::new();
    shop.write("page.html", "<b>{{ cart.total }}</b>\n");
    shop.write("cart.py", CART.replace("def total", "def sum_up"));
    let tree = shop.tree_view();
    let advice = FileEdit::new(&tree, "cart.py", Some(CART)).advise_on_callers();
    assert!(advice[0].text.ends_with("may still be used by page.html:1."), "{advice:?}");
}
