use moorline_moored::review::Query;
use moorline_moored::{Severity, State};
use moorline_test_support::git;

use crate::shop::{CART, Shop, TOTAL};

const DIGITS: &str = "Cart.total rounds to 2 digits.";
const CLASS: &str = "`Cart` sums the price of each item, and rounds the amount before tax.";

fn severity(shop: &Shop, id: &str) -> (State, Option<Severity>) {
    let freshness = shop.freshness(id).unwrap();
    (freshness.state, freshness.severity)
}

fn change_clear(shop: &Shop) {
    shop.write("cart.py", CART.replace("= []", "= None"));
}

#[test]
fn a_contradiction_names_both_sides_and_the_commit() {
    let shop = Shop::new();
    let id = shop.remember(DIGITS, &[]);
    shop.round_to(3);
    assert_eq!(shop.freshness(&id).unwrap().anchors[0].changed_by, None);
    git(&shop.root, "commit -q -a -m Mills");
    shop.write("cart.py", CART.replace(", 2", ", 3").replace("= []", "= None"));
    shop.commit();
    let freshness = shop.freshness(&id).unwrap();
    assert_eq!(freshness.conflicts[0].reference, TOTAL);
    assert_eq!(freshness.conflicts[0].to_string(), "the note says 2, the code says 3");
    assert_eq!(freshness.anchors[0].changed_by.as_ref().unwrap().subject, "Mills");
}

#[test]
fn an_incidental_change_is_labelled_and_otherwise_quiet() {
    let shop = Shop::new();
    let id = shop.remember(CLASS, &[]);
    change_clear(&shop);
    assert_eq!(severity(&shop, &id), (State::Changed, Some(Severity::Incidental)));
    let freshness = shop.freshness(&id).unwrap();
    assert!(!freshness.raises_alarm() && freshness.hint.is_none() && freshness.weight() >= 1.0);
    let advice = shop.notes().advise_on_read("cart.py", (1, 9)).unwrap();
    assert!(advice.iter().all(|it| !it.is_urgent));
}

#[test]
fn incidental_notes_come_last_across_pages() {
    let shop = Shop::new();
    let wrong = shop.remember("Cart.clear leaves `items` as `[]`, never None.", &[]);
    let quiet = [CLASS, &CLASS.replace("sums", "adds")].map(|it| shop.remember(it, &[]));
    change_clear(&shop);
    let (mut listed, mut cursor, mut checked) = (Vec::new(), None::<String>, 0);
    loop {
        let page = shop
            .notes()
            .review(Query { limit: 1, cursor: cursor.as_deref(), ..Query::ALL })
            .unwrap();
        listed.extend(page.stale.into_iter().map(|it| it.note.id));
        (cursor, checked) = (page.next_cursor, checked + page.tally.checked);
        if cursor.is_none() {
            break;
        }
    }
    assert_eq!((listed, checked), (vec![wrong, quiet[1].clone(), quiet[0].clone()], 3));
}

#[test]
fn a_subject_that_is_gone_is_suspect() {
    let shop = Shop::new();
    let id = shop.remember(DIGITS, &[]);
    shop.remove_total();
    assert_eq!(severity(&shop, &id), (State::Missing, Some(Severity::Suspect)));
}

#[test]
fn a_rename_contradicts_only_a_note_that_gives_the_old_name() {
    let shop = Shop::new();
    let (named, silent) = (shop.remember(DIGITS, &[]), shop.remember("Cents.", &[TOTAL]));
    shop.write("cart.py", CART.replace("total", "gross"));
    assert_eq!(severity(&shop, &named), (State::Moved, Some(Severity::Contradicted)));
    assert_eq!(severity(&shop, &silent), (State::Moved, None));
}

#[test]
fn a_setting_that_went_to_another_file_is_still_judged() {
    let shop = Shop::new();
    shop.write("setup.cfg", "[flake8]\nmax_complexity = 12\n");
    let id = shop.remember("We allow a max_complexity of 12.", &[]);
    std::fs::remove_file(shop.path("setup.cfg")).unwrap();
    shop.write("pyproject.toml", "[tool.lint]\nmax_complexity = 12\n");
    assert!(!shop.freshness(&id).unwrap().raises_alarm());
    shop.notes().confirm(&id, &[]).unwrap();
    shop.write("pyproject.toml", "[tool.lint]\nmax_complexity = 20\n");
    assert_eq!(severity(&shop, &id), (State::Changed, Some(Severity::Contradicted)));
}

#[test]
fn a_script_that_only_repeated_a_name_may_go_without_an_alarm() {
    let shop = Shop::new();
    let source =
        "def encoding_of(kind):\n    return \"utf-8\" if kind == \"json\" else \"ISO-8859-1\"\n";
    shop.write("text.py", source);
    shop.write("setup.py", "with open(\"README\", \"r\", \"utf-8\") as f:\n    text = f.read()\n");
    let note = "For text, encoding_of() returns ISO-8859-1, which garbles UTF-8 pages. application/json gets utf-8.";
    let id = shop.remember(note, &[]);
    std::fs::remove_file(shop.path("setup.py")).unwrap();
    assert_eq!(severity(&shop, &id), (State::Missing, Some(Severity::Incidental)));
    shop.write("text.py", source.replace("utf-8", "ascii"));
    assert!(shop.freshness(&id).unwrap().raises_alarm());
}

#[test]
fn a_step_that_went_to_another_file_is_not_lost() {
    let shop = Shop::new();
    let pay =
        "def pay(card):\n    fee = look_up(card)\n    check_fraud(card)\n    send(card, fee)\n";
    shop.write("pay.py", pay);
    let id = shop.remember("pay() calls check_fraud.", &[]);
    shop.write("pay.py", pay.replace("check_fraud(card)", "screen_card(card, fee, strictly)"));
    assert!(shop.freshness(&id).unwrap().raises_alarm());
    shop.write("risk.py", "def screen_card(card, fee, how):\n    check_fraud(card)\n");
    assert!(!shop.freshness(&id).unwrap().raises_alarm());
}

#[test]
fn a_path_that_only_exists_is_never_fresh() {
    let shop = Shop::new();
    let id = shop.remember("Old stuff lives in cart.py.", &[]);
    assert_eq!(severity(&shop, &id), (State::Unchecked, None));
    let reason = shop.freshness(&id).unwrap().brief().anchors[0].reason.clone();
    assert_eq!(reason.as_deref(), Some("only its existence is checked"));
}

#[test]
fn what_a_file_is_said_to_lack_is_seen_to_arrive_and_can_be_confirmed() {
    let shop = Shop::new();
    let id = shop.remember("cart.py has no coupon support.", &[]);
    shop.write("cart.py", format!("{CART}\n\ndef apply_coupon(code):\n    pass\n"));
    assert_eq!(severity(&shop, &id), (State::Changed, Some(Severity::Contradicted)));
    shop.notes().confirm(&id, &[]).unwrap();
    assert_eq!(severity(&shop, &id), (State::Unchecked, None));
}

#[test]
fn what_the_project_is_said_to_lack_is_seen_to_arrive() {
    let shop = Shop::new();
    let id = shop.remember("There is no Dockerfile.", &[]);
    assert_eq!(severity(&shop, &id), (State::Unchecked, None));
    shop.write("Dockerfile", "FROM scratch\n");
    assert_eq!(severity(&shop, &id), (State::Changed, Some(Severity::Contradicted)));
}

#[test]
fn a_file_that_moves_contradicts_only_a_note_that_is_about_its_place() {
    let shop = Shop::new();
    let place = shop.remember("Old stuff lives in cart.py.", &[]);
    let pointer = shop.remember("Cart.total in cart.py is slow.", &[]);
    std::fs::rename(shop.path("cart.py"), shop.path("basket.py")).unwrap();
    assert_eq!(severity(&shop, &place), (State::Moved, Some(Severity::Contradicted)));
    assert_eq!(severity(&shop, &pointer), (State::Moved, None));
}

#[test]
fn a_variable_that_is_now_read_elsewhere_raises_no_alarm() {
    let shop = Shop::new();
    shop.write("boot.py", "def start():\n    home = getenv(\"SHOP_HOME\")\n    serve(home)\n");
    let id = shop.remember("Set SHOP_HOME first.", &[]);
    shop.write("boot.py", "def start():\n    home = places.home()\n    serve(home)\n");
    assert!(shop.freshness(&id).unwrap().raises_alarm());
    shop.write("places.py", "def home():\n    return getenv(\"SHOP_HOME\")\n");
    assert!(!shop.freshness(&id).unwrap().raises_alarm());
}

#[test]
fn a_key_does_not_move_into_a_fixture() {
    let shop = Shop::new();
    let manifest = "[tool.shop.needs]\npython = \"^3.8\"\n";
    shop.write("pyproject.toml", manifest);
    let id = shop.remember("We still run on Python 3.8.", &[]);
    shop.write("pyproject.toml", "[project]\nrequires-python = \">=3.10\"\n");
    shop.write("tests/fixtures/old/pyproject.toml", manifest);
    assert!(shop.freshness(&id).unwrap().raises_alarm());
}
