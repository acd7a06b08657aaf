use moorline_history::{Deed, Extent, Question, StillThere};

use crate::{CART, Repository, subjects};

const TOTAL: &str = "\
def total(items, region):
    subtotal = sum(item.price for item in items)
    tax = rates.lookup(region) * subtotal
    return round(subtotal + tax, 2)
";

#[test]
fn a_symbol_has_its_own_commits_and_not_its_neighbours() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "tax, 2", "tax, 3", "Keep three places");
    repository.edit("cart.py", "len(items) == 0", "not items", "Shorten empty");
    let trace = repository.symbol("cart.py", "total");
    assert_eq!(subjects(&trace), ["Keep three places", "Add the cart"]);
    assert_eq!(trace.changes[1].deed, Deed::Added);
    assert_eq!((trace.cut, trace.is_uncommitted), (None, false));
}

#[test]
fn losing_the_last_statement_or_a_decorator_is_a_change() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "tax, 2)\n", "tax, 2)\n    log()\n", "Log");
    repository.edit("cart.py", "def total", "@cached\ndef total", "Cache");
    repository.edit("cart.py", "    log()\n", "", "Drop the log");
    repository.edit("cart.py", "@cached\n", "", "Drop the cache");
    let trace = repository.symbol("cart.py", "total");
    assert_eq!(subjects(&trace)[..2], ["Drop the cache", "Drop the log"]);
}

#[test]
fn formatting_comments_and_line_endings_are_left_out_for_each_kind_of_target() {
    let repository = Repository::with_cart();
    let wrapped = "round(\n        subtotal + tax,\n        2,\n    )";
    repository.edit("cart.py", "round(subtotal + tax, 2)", wrapped, "Format");
    repository.edit("cart.py", "    tax =", "    # Regional rates\n    tax =", "Explain");
    repository.edit("cart.py", "\n", "\r\n", "Save on Windows");
    for trace in [
        repository.symbol("cart.py", "total"),
        repository.trace("cart.py", &Extent::File),
        repository.line("cart.py", "subtotal + tax"),
    ] {
        assert_eq!(subjects(&trace), ["Add the cart"]);
        assert!(trace.left_out.layout > 0);
        assert_eq!(trace.changes[0].still_there, StillThere::Yes);
    }
}

#[test]
fn a_renamed_file_is_followed_for_each_kind_of_target() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "tax, 2", "tax, 3", "Keep three places");
    repository.0.rename("cart.py", "shop/basket [new].py");
    repository.commit_all("Move into a package", "");
    let path = "shop/basket [new].py";
    for trace in [
        repository.symbol(path, "total"),
        repository.trace(path, &Extent::File),
        repository.line(path, "round"),
    ] {
        assert_eq!(subjects(&trace), ["Keep three places", "Add the cart"]);
        assert_eq!(trace.former_paths, ["cart.py"]);
    }
}

#[test]
fn code_that_moved_to_another_file_is_followed() {
    let repository = Repository::with_cart();
    repository.commit("sums.py", "ZERO = 0\n", "Add sums");
    repository.replace("cart.py", TOTAL, "");
    repository.commit("sums.py", &format!("ZERO = 0\n\n\n{TOTAL}"), "Move total");
    assert_eq!(subjects(&repository.symbol("sums.py", "total")), ["Add the cart"]);
    assert_eq!(subjects(&repository.line("sums.py", "rates.lookup")), ["Add the cart"]);
}

#[test]
fn code_that_moved_within_its_file_is_followed() {
    let repository = Repository::with_cart();
    repository.commit("cart.py", &format!("{}\n\n{TOTAL}", CART.replace(TOTAL, "")), "Reorder");
    for name in ["total", "empty"] {
        assert_eq!(subjects(&repository.symbol("cart.py", name)), ["Add the cart"]);
    }
    assert_eq!(subjects(&repository.line("cart.py", "rates.lookup")), ["Add the cart"]);
}

#[test]
fn a_copy_is_new_code() {
    let repository = Repository::with_cart();
    repository.replace("cart.py", "== 0", "< 1");
    repository.commit("quote.py", TOTAL, "Add quotes");
    assert_eq!(subjects(&repository.symbol("quote.py", "total")), ["Add quotes"]);
}

#[test]
fn a_renamed_symbol_is_followed() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "def total", "def gross", "Call it gross");
    let trace = repository.symbol("cart.py", "gross");
    assert_eq!(subjects(&trace), ["Call it gross", "Add the cart"]);
    assert_eq!(trace.changes[0].deed, Deed::Renamed);
}

#[test]
fn a_method_is_followed_through_the_renaming_of_its_class() {
    let repository = Repository::with_cart();
    repository.commit("a.py", "class Old:\n    def size(self):\n        return 1\n", "Add size");
    repository.edit("a.py", "Old", "New", "Rename the class");
    assert_eq!(subjects(&repository.symbol("a.py", "New.size")), ["Add size"]);
}

#[test]
fn an_overload_is_followed_through_a_new_parameter() {
    let repository = Repository::with_cart();
    let java = "class A {\n  int f(int a) { return a + limit + offset; }\n  int f(String s) { return parse(s); }\n}\n";
    repository.commit("A.java", java, "Add f");
    repository.edit("A.java", "parse(s)", "parse(s.trim())", "Trim");
    repository.edit("A.java", "int a)", "int a, int b)", "Take b");
    assert_eq!(subjects(&repository.symbol("A.java", "A.f")), ["Take b", "Add f"]);
}

#[test]
fn a_key_of_a_configuration_file_has_its_own_commits() {
    let repository = Repository::with_cart();
    repository.commit("app.yaml", "pool:\n  size: 5\n  wait: 1\n", "Configure");
    repository.edit("app.yaml", "size: 5", "size: 9", "Grow the pool");
    repository.edit("app.yaml", "wait: 1", "wait: 2", "Wait longer");
    assert_eq!(
        subjects(&repository.symbol("app.yaml", "pool.size")),
        ["Grow the pool", "Configure"]
    );
}

#[test]
fn a_line_of_a_file_without_a_grammar_has_its_own_commits() {
    let repository = Repository::with_cart();
    repository.commit("nginx.txt", "listen 80\nworkers 4\n", "Configure");
    repository.commit("nginx.txt", "user www\nlisten 80\nworkers 8\n", "More workers");
    assert_eq!(subjects(&repository.line("nginx.txt", "workers")), ["More workers", "Configure"]);
    assert_eq!(subjects(&repository.line("nginx.txt", "listen")), ["Configure"]);
}

#[test]
fn both_sides_of_a_merge_count_and_the_merge_does_not() {
    let repository = Repository::with_cart();
    repository.git("checkout -q -b side");
    repository.edit("cart.py", "(items, region)", "(items, region=None)", "Default the region");
    repository.git("checkout -q main");
    repository.edit("cart.py", "tax, 2", "tax, 3", "Keep three places");
    repository.git("merge -q --no-edit side");
    let trace = repository.symbol("cart.py", "total");
    let mut found = subjects(&trace);
    found.sort_unstable();
    assert_eq!(found, ["Add the cart", "Default the region", "Keep three places"]);
}

#[test]
fn an_edit_under_the_old_name_on_another_branch_is_found() {
    let repository = Repository::with_cart();
    repository.git("checkout -q -b side");
    repository.0.rename("cart.py", "basket.py");
    repository.commit_all("Rename", "");
    repository.git("checkout -q main");
    repository.edit("cart.py", "tax, 2", "tax, 3", "Keep three places");
    repository.git("merge -q --no-edit side");
    assert_eq!(
        subjects(&repository.symbol("basket.py", "total")),
        ["Keep three places", "Add the cart"]
    );
}

#[test]
fn a_subtree_keeps_the_history_of_its_own_repository() {
    let repository = Repository::with_cart();
    repository.git("checkout -q --orphan library");
    repository.git("rm -qrf .");
    repository.commit("sums.py", TOTAL, "Write the library");
    repository.git("checkout -q main");
    repository.git("merge -q -s ours --no-commit --allow-unrelated-histories library");
    repository.git("read-tree --prefix=lib/ -u library");
    repository.commit_all("Merge the library", "");
    assert_eq!(subjects(&repository.symbol("lib/sums.py", "total")), ["Write the library"]);
}

#[test]
fn each_change_says_whether_its_code_is_still_there() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "tax, 2", "tax, 3", "Three");
    repository.edit("cart.py", "    tax =", "    check(region)\n    tax =", "Check");
    repository.edit("cart.py", "tax, 3", "tax, 4", "Four");
    let trace = repository.symbol("cart.py", "total");
    let standing: Vec<_> = trace.changes.iter().map(|it| it.still_there).collect();
    assert_eq!(standing, [StillThere::Yes, StillThere::Yes, StillThere::No, StillThere::Partly]);
}

#[test]
fn uncommitted_edits_and_moves_count_for_today() {
    let repository = Repository::with_cart();
    repository.edit("cart.py", "tax, 2", "tax, 3", "Three");
    assert_eq!(repository.symbol("cart.py", "total").changes[0].still_there, StillThere::Yes);
    repository.replace("cart.py", "tax, 3", "tax, 4");
    repository.0.rename("cart.py", "basket.py");
    let trace = repository.symbol("basket.py", "total");
    assert_eq!(subjects(&trace), ["Three", "Add the cart"]);
    assert_eq!((trace.changes[0].still_there, trace.is_uncommitted), (StillThere::No, true));
}

#[test]
fn a_kept_answer_follows_new_commits_and_checkouts() {
    let repository = Repository::with_cart();
    let first = repository.symbol("cart.py", "total");
    repository.commit("other.py", "A = 1\n", "Elsewhere");
    assert_eq!(repository.symbol("cart.py", "total"), first);
    // The file is then as it was.
    let tried = repository.edit("cart.py", "tax, 2", "tax, 3", "Three");
    repository.revert(&tried, "");
    assert_eq!(repository.symbol("cart.py", "total").changes.len(), 2);
    repository.git("checkout -q HEAD~2");
    assert_eq!(repository.symbol("cart.py", "total"), first);
}

#[test]
fn a_stated_reason_leads_unless_the_question_asks_for_another() {
    let repository = Repository::with_cart();
    let fix = "Fix lost cents\n\nThe ledger keeps mills, so rounding to cents lost money.";
    repository.edit("cart.py", "tax, 2", "tax, 3", fix);
    repository.edit("cart.py", "item.price", "item.net_price", "Update");
    repository.edit("cart.py", "lookup", "find", "Follow the library");
    let trace = repository.symbol("cart.py", "total");
    let leader = |question: &str| {
        let weights = trace.weights(&Question::new(question));
        subjects(&trace).into_iter().zip(weights).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
    };
    assert_eq!(leader(""), "Fix lost cents");
    assert_eq!(leader("which libraries?"), "Follow the library");
    assert_eq!(leader("why the net price?"), "Update");
}
