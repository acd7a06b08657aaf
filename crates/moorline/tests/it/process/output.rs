//! What a person sees, as snapshots. `UPDATE_EXPECT=1` writes them anew.
#![allow(clippy::needless_raw_string_hashes, reason = "`expect_test` writes them")]

use expect_test::{Expect, expect};
use serde_json::json;

use crate::code::anchors::CART;
use crate::support::Sandbox;

const PAY: &str = "from cart import Cart\n\ndef pay(cart: Cart):\n    return cart.total([])\n";

/// Compares a command's two streams and its exit status, with ids and dates hidden.
#[track_caller]
fn check(sandbox: &Sandbox, arguments: &[&str], expected: &Expect) {
    let output = sandbox.run(arguments);
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    // Why the model is missing depends on the machine.
    let lines = text.lines().filter(|line| !line.starts_with("degraded:"));
    let text: String = lines.flat_map(|line| [line, "\n"]).collect();
    let text =
        regex::Regex::new(r"[0-9a-f]{16,}|\b[0-9a-f]{7}\b").unwrap().replace_all(&text, "ID");
    let text = regex::Regex::new(r"\d{4}-\d\d-\d\d").unwrap().replace_all(&text, "DATE");
    expected.assert_eq(&format!("{text}[exit {}]", output.status.code().unwrap()));
}

fn shop() -> Sandbox {
    let sandbox = Sandbox::offline();
    sandbox.write("cart.py", CART);
    sandbox.write("pay.py", PAY);
    sandbox.write("guide.md", "# Prices\n\nAll rounding is done by `Cart.total`.\n");
    sandbox.commit("start");
    sandbox
}

fn remember(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let stored = sandbox.json(&[&["remember"], arguments].concat());
    stored["item"]["item_id"].as_str().unwrap().to_owned()
}

fn with_stale_note() -> (Sandbox, String) {
    let sandbox = shop();
    let note = [
        "Rounding",
        "`Cart.total` rounds before tax.",
        "--tag",
        "money",
        "--ref",
        "https://example.com/tax",
    ];
    let id = remember(&sandbox, &note);
    sandbox.write("cart.py", CART.replace(", 2", ", 3"));
    (sandbox, id)
}

#[test]
fn a_note_is_saved() {
    check(
        &shop(),
        &["remember", "Rounds before tax.", "--anchor", "Cart.total"],
        &expect![[r#"
        Saved ID: Rounds before tax.
          moored to cart.py::Cart.total
        [exit 0]"#]],
    );
}

#[test]
fn a_search_finds_a_note_and_a_page() {
    check(
        &with_stale_note().0,
        &["search", "rounding"],
        &expect![[r#"
            1. Rounding
               fact  changed  DATE  #money  ID
               `Cart.total` rounds before tax.
               changed: cart.py::Cart.total
                 -        return round(amount, 2) * self.tax
                 +        return round(amount, 3) * self.tax
               Still true? moorline confirm ID

            2. Prices
               guide.md:1-3  changed  mdblk-ID
               All rounding is done by `Cart.total`.
               changed: Cart.total
            [exit 0]"#]],
    );
}

#[test]
fn a_search_says_that_global_notes_match() {
    let sandbox = shop();
    remember(&sandbox, &["Indent with tabs.", "--scope", "global"]);
    check(
        &sandbox,
        &["search", "indent", "tabs"],
        &expect![[r#"
        Nothing found.
        Global notes match too: add --scope hybrid.
        [exit 0]"#]],
    );
}

#[test]
fn recent_has_notes_global_preferences_and_tasks() {
    let sandbox = shop();
    remember(&sandbox, &["Indent with tabs.", "--scope", "global", "--kind", "preference"]);
    remember(&sandbox, &["Finish the tax table.", "--kind", "handoff"]);
    let task = json!({ "title": "Add VAT", "created_by": "planner" }).to_string();
    sandbox.text(&["call", "task_create", &task]);
    check(
        &sandbox,
        &["recent"],
        &expect![[r#"
        1. Finish the tax table.
           handoff  DATE  main  ID
           Finish the tax table.

        2. Indent with tabs.
           preference  global  DATE  ID
           Indent with tabs.

        Task, pending: Add VAT (ID)
        [exit 0]"#]],
    );
}

#[test]
fn a_stale_note_is_shown() {
    let (sandbox, id) = with_stale_note();
    check(
        &sandbox,
        &["show", &id],
        &expect![[r#"
        Rounding
        fact  changed  DATE  #money  ID

        `Cart.total` rounds before tax.

        source: https://example.com/tax
        changed: cart.py::Cart.total
          @@ -2,3 +2,3 @@
               def total(self, items):
                   amount = sum(item.price for item in items)
          -        return round(amount, 2) * self.tax
          +        return round(amount, 3) * self.tax
        Still true? moorline confirm ID
        [exit 0]"#]],
    );
}

#[test]
fn a_retired_note_is_shown() {
    let sandbox = shop();
    let old = remember(&sandbox, &["Ship on Fridays."]);
    remember(&sandbox, &["Ship on Mondays.", "--supersedes", &old]);
    check(
        &sandbox,
        &["show", &old],
        &expect![[r#"
        Ship on Fridays.
        fact  superseded  DATE  ID

        Ship on Fridays.

        replaced by: ID
        [exit 0]"#]],
    );
}

#[test]
fn the_gate_fails_on_a_stale_note() {
    check(
        &with_stale_note().0,
        &["stale", "--check"],
        &expect![[r#"
        1. Rounding
           fact  changed  DATE  #money  ID
           `Cart.total` rounds before tax.
           changed: cart.py::Cart.total
             -        return round(amount, 2) * self.tax
             +        return round(amount, 3) * self.tax
           Still true? moorline confirm ID

        Checked 1 anchored note: 1 stale.
        [exit 1]"#]],
    );
}

#[test]
fn the_gate_fails_in_an_unknown_project() {
    let sandbox = shop();
    remember(&sandbox, &["Indent with tabs.", "--scope", "global"]);
    check(
        &sandbox,
        &["stale", "--check", "--allow-empty"],
        &expect![[r#"
            Checked 0 anchored notes: 0 stale.
            error: the check is blind: the store or the team's server does not know this project
            hint: Share the notes with `moorline share`, point MOORLINE_HOME at the store, import one, or log in to the team's server.
            [exit 1]"#]],
    );
}

#[test]
fn the_gate_fails_without_notes_unless_that_is_allowed() {
    let sandbox = shop();
    remember(&sandbox, &["Ship on Mondays."]);
    check(
        &sandbox,
        &["stale", "--check"],
        &expect![[r#"
        Checked 0 anchored notes: 0 stale.
        error: the check is blind: this project has no durable note whose code can be checked
        hint: If that is expected, add --allow-empty.
        [exit 1]"#]],
    );
    check(
        &sandbox,
        &["stale", "--check", "--allow-empty"],
        &expect![[r#"
        Checked 0 anchored notes: 0 stale.
        [exit 0]"#]],
    );
}

#[test]
fn the_gate_fails_on_code_that_cannot_be_read() {
    let (sandbox, _) = with_stale_note();
    sandbox.write("cart.py", [0_u8, 1, 2, 0, 0, 0, 7, 0, 0]);
    check(
        &sandbox,
        &["stale", "--check"],
        &expect![[r#"
        Cannot check ID at cart.py::Cart.total: cart.py does not parse
        Checked 0 anchored notes: 0 stale; 1 more could not be checked.
        error: the check is blind: the code of some notes could not be read
        hint: Mend or check out the files that are named, or give those notes other anchors.
        [exit 1]"#]],
    );
}

#[test]
fn a_confirmation_is_given_and_taken_back() {
    let (sandbox, id) = with_stale_note();
    let seen = sandbox.json(&["stale"])["items"][0]["freshness"]["code_state"].take();
    check(
        &sandbox,
        &["confirm", &id, "--if-code-state", seen.as_str().unwrap()],
        &expect![[r#"
        Confirmed ID: Rounding
        [exit 0]"#]],
    );
    check(
        &sandbox,
        &["confirm", &id, "--undo"],
        &expect![[r#"
        No longer confirmed ID: Rounding
        [exit 0]"#]],
    );
}

#[test]
fn a_confirmation_of_another_state_is_refused() {
    let (sandbox, id) = with_stale_note();
    check(
        &sandbox,
        &["confirm", &id, "--if-code-state", "earlier"],
        &expect![[r#"
        error: note "ID" or its code has changed again since it was seen
        hint: Read today's diff with `hydrate`, and confirm with its `code_state`.
        [exit 1]"#]],
    );
}

#[test]
fn of_several_confirmations_one_is_refused() {
    let (sandbox, id) = with_stale_note();
    check(
        &sandbox,
        &["confirm", "nothing", &id],
        &expect![[r#"
        Refused nothing: no note has the id "nothing"
        Confirmed ID.
        [exit 1]"#]],
    );
}

#[test]
fn callers_are_listed() {
    check(
        &shop(),
        &["callers", "Cart.total"],
        &expect![[r#"
        Cart.total (cart.py:2): 1 caller
          pay.py:4  pay
        [exit 0]"#]],
    );
}

#[test]
fn an_unknown_name_has_no_callers() {
    check(
        &shop(),
        &["callers", "Cart.totl"],
        &expect![[r#"
        No function or class has that name.
        [exit 1]"#]],
    );
}

#[test]
fn an_impact_is_told_as_text() {
    check(
        &with_stale_note().0,
        &["impact"],
        &expect![[r#"
        Since HEAD: 1 change, 1 caller, 0 tests, 1 note

        Changed
          body      Cart.total (cart.py:2)

        Callers
          direct    pay (pay.py:4) calls Cart.total

        Notes
          changed   Rounding (ID)
                    cart.py::Cart.total
                    -        return round(amount, 2) * self.tax
                    +        return round(amount, 3) * self.tax

        Documents that mention it
          guide.md:1 (Prices): Cart.total
        [exit 0]"#]],
    );
}

#[test]
fn an_impact_is_told_as_markdown() {
    check(
        &with_stale_note().0,
        &["impact", "--format", "markdown"],
        &expect![[r#"
        ## Impact since `HEAD`

        1 change, 1 caller, 0 tests, 1 note.

        ### Changed

        - **body** `Cart.total` (`cart.py:2`)

        ### Callers

        - **direct** `pay` (`pay.py:4`) calls `Cart.total`

        ### Notes

        - **changed** Rounding (`ID`)
          - `cart.py::Cart.total`
            ```diff
            -        return round(amount, 2) * self.tax
            +        return round(amount, 3) * self.tax
            ```

        ### Documents that mention it

        - `guide.md:1` (Prices): `Cart.total`
        [exit 0]"#]],
    );
}

#[test]
fn indexing_is_counted() {
    check(
        &shop(),
        &["index", "--no-embed"],
        &expect![[r#"
        Markdown: 1 file with 1 section (1 changed, 0 deleted, 0 skipped)
        Code: 2 files with 7 claims (2 changed, 0 deleted, 0 skipped)
        3 texts are found by keyword only, until their vectors follow.
        [exit 0]"#]],
    );
}

#[test]
fn a_tool_is_described() {
    check(
        &shop(),
        &["tools", "pin_note"],
        &expect![[r#"
            pin_note
            Pin a note, so that recent_context and the start of every session show it. Each pin costs tokens in every session, so pin few.

              note_id*              Its item_id (string)
              pinned                false unpins (boolean)
              root                  Another worktree to use (string)
              store                 `main` or a [stores.NAME] of the settings, for this call (string)
              database              A SQLite store file, for this call (string)
              timeout               Seconds; 0 for no limit (number)
            [exit 0]"#]],
    );
}

#[test]
fn a_contradiction_is_told_with_its_commit() {
    let sandbox = shop();
    remember(&sandbox, &["Cents", "Cart.total rounds to two digits."]);
    sandbox.write("cart.py", CART.replace(", 2", ", 3"));
    sandbox.commit("Count in mills");
    check(
        &sandbox,
        &["stale", "--check"],
        &expect![[r#"
        1. Cents
           fact  contradicted  DATE  ID
           Cart.total rounds to two digits.
           contradicted: the note says two, the code says 3
           changed: cart.py::Cart.total
             -        return round(amount, 2) * self.tax
             +        return round(amount, 3) * self.tax
             changed by ID on DATE: Count in mills
           Still true? moorline confirm ID

        Checked 1 anchored note: 1 stale.
        [exit 1]"#]],
    );
}

#[test]
fn an_incidental_change_fails_only_a_strict_gate() {
    let sandbox = shop();
    remember(&sandbox, &["Rounding", "`Cart` sums the price of each item, and rounds the amount."]);
    sandbox.write("cart.py", CART.replace("= []", "= None"));
    assert!(sandbox.run(&["stale", "--check"]).status.success());
    check(
        &sandbox,
        &["stale", "--check", "--strict"],
        &expect![[r#"
        1. Rounding
           fact  incidental  DATE  ID
           `Cart` sums the price of each item, and rounds the amount.
           changed (incidental): cart.py::Cart
             -        self.items = []
             +        self.items = None

        Checked 1 anchored note: 1 stale, 1 of them only incidentally.
        [exit 1]"#]],
    );
}

#[test]
fn a_mistyped_name_is_told_with_the_right_one() {
    let sandbox = shop();
    sandbox.write("tax.py", "def net_price():\n    pass\n");
    check(
        &sandbox,
        &["remember", "net_prize() ignores the currency."],
        &expect![[r#"
        Saved ID: net_prize() ignores the currency.
          not moored to net_prize (unknown); perhaps --anchor tax.py::net_price
        [exit 0]"#]],
    );
}

#[test]
fn an_import_moors_its_notes_to_the_code_of_their_day() {
    let sandbox = shop();
    let page = "---\ntitle: Cents\ndate: 2001-01-01\n---\nCart.total rounds to two digits.\n";
    sandbox.write("old/cents.md", page);
    sandbox.write("cart.py", CART.replace(", 2", ", 3"));
    sandbox.commit("Count in mills");
    check(
        &sandbox,
        &["import", "old"],
        &expect![[r#"
        Imported a folder of Markdown notes or transcripts
          notes: 1 added
          into projects: shop
        Keywords find it now. Vectors follow from any server, or from `moorline index`.
        Moored 1 note to the code of the time; 1 stale since.
          contradicted: ID Cents (the note says two, the code says 3)
        `moorline stale` shows what changed.
        [exit 0]"#]],
    );
    check(
        &sandbox,
        &["import", "old"],
        &expect![[r#"
        Imported a folder of Markdown notes or transcripts
          notes: 0 added, 1 already here
          into projects: shop
        [exit 0]"#]],
    );
    sandbox.write("old/cents.md", page.replace("two", "three").replace("2001", "2090"));
    check(
        &sandbox,
        &["import", "old"],
        &expect![[r#"
            Imported a folder of Markdown notes or transcripts
              notes: 0 added, 1 updated
              into projects: shop
            Keywords find it now. Vectors follow from any server, or from `moorline index`.
            Moored 1 note to the code of the time; 0 stale since.
            [exit 0]"#]],
    );
    check(
        &sandbox,
        &["moor"],
        &expect![[r#"
        Moored 0 notes to the code of the time; 0 stale since.
        [exit 0]"#]],
    );
    check(
        &sandbox,
        &["stale"],
        &expect![[r#"
            Checked 1 anchored note: 0 stale.
            [exit 0]"#]],
    );
}
