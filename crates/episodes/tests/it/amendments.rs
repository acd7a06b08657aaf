use moorline_episodes::{amendment_of, correction_on};
use moorline_test_support::transcript::Format;

use crate::shop::Shop;

const AMENDMENT: &str = "Change of plan from finance: invoice totals no longer round half cents down. \
                         The ledger now wants half cents rounded to even.";

fn talk(shop: &Shop, hour: u32, said: &str) {
    let mut session = shop.session(Format::Claude, &format!("at {hour}"));
    shop.take(session.at_hour(hour).user(said).agent("Understood."));
}

fn decide(shop: &Shop) {
    let mut session = shop.session(Format::Claude, "first");
    session.at_hour(5).user("How should `Cart.total` round an invoice?").agent("Half up, I think.");
    shop.take(
        session.user("No, finance wants half cents to go down, or the ledger rejects the totals."),
    );
}

/// What was asked in the episode that amends the decision.
fn amendment(shop: &Shop) -> Option<String> {
    let decision = shop.episodes().into_iter().find(|it| it.session == "first").unwrap();
    amendment_of(&shop.memory, &decision).unwrap().map(|it| it.asked)
}

#[test]
fn talk_that_names_no_code_amends_a_decision_and_is_told_in_its_place() {
    let shop = Shop::new();
    talk(&shop, 9, AMENDMENT);
    decide(&shop);
    assert_eq!(amendment(&shop).unwrap(), AMENDMENT);
    let told = correction_on(&shop.memory, &shop.checkout, ("cart.py", (4, 6)), |_| false);
    let told = told.unwrap().unwrap().text;
    assert!(told.contains("rounded to even") && !told.contains("to go down"), "{told}");
}

#[test]
fn the_last_of_several_amendments_counts() {
    let shop = Shop::new();
    decide(&shop);
    talk(&shop, 9, AMENDMENT);
    let last = "Scratch that plan: the ledger no longer wants half cents rounded to even, but up.";
    talk(&shop, 12, last);
    assert_eq!(amendment(&shop).unwrap(), last);
}

#[test]
fn earlier_talk_another_subject_and_mere_mention_amend_nothing() {
    let shop = Shop::new();
    decide(&shop);
    talk(&shop, 1, AMENDMENT);
    talk(&shop, 9, "From now on we deploy the ledger on Tuesdays, after the finance meeting.");
    talk(
        &shop,
        12,
        "Explain why finance wants the ledger's invoice totals to round half cents down.",
    );
    assert_eq!(amendment(&shop), None);
}
