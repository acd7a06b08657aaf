use moorline_statement::{Change, Role, Severity, Statement};

use crate::{FETCH, assess};

macro_rules! contradicted {
    ($($name:ident: $note:literal, $code:expr, $from:literal => $to:literal, $says:literal, $is:literal;)+) => {$(
        #[test]
        fn $name() {
            let found = assess($note, $code, $from, $to);
            let conflicts: Vec<_> = found.conflicts.iter().map(|it| (&*it.note_says, &*it.code_says)).collect();
            assert_eq!((found.severity, conflicts), (Severity::Contradicted, vec![($says, $is)]));
        }
    )+};
}

macro_rules! holds {
    ($($name:ident: $note:literal, $code:expr, $from:literal => $to:literal;)+) => {$(
        #[test]
        fn $name() {
            let found = assess($note, $code, $from, $to);
            assert_eq!(found.severity, Severity::Incidental, "{found:?}");
        }
    )+};
}

const PIN: (&str, &str, &str) = ("pyproject.toml", "requests", r#"  "requests==2.31.0","#);
const RANGE: (&str, &str, &str) = ("package.json", "vitest", r#""vitest": "^2.1.9","#);
const TTL: (&str, &str, &str) = ("cache.py", "TTL", "TTL = timedelta(minutes=10)");
const GO: (&str, &str, &str) = ("poll.go", "interval", "const interval = 250 * time.Millisecond");
const SIZE: (&str, &str, &str) = ("limits.rs", "UPLOAD", "const UPLOAD: usize = 32 << 20;");
const SETTING: (&str, &str, &str) = ("app.yaml", "driver", "  driver: postgres");
const MATRIX: (&str, &str, &str) = ("ci.yml", "python", r#"python: ["3.9", "3.10"]"#);
const PHRASE: (&str, &str, &str) = ("status.ex", "", r#"422 => "Unprocessable Entity","#);
const TLS: (&str, &str, &str) = ("tls.py", "PROTOCOL", r#"PROTOCOL = "TLSv1.2""#);
const JAVA: (&str, &str, &str) =
    ("build.gradle", "", "sourceCompatibility = JavaVersion.VERSION_17");
const PRICE: (&str, &str, &str) =
    ("billing.py", "net_price", "def net_price(item):\n    return item.amount * 0.8\n");

contradicted! {
    a_number: "fetch() makes 3 attempts.", FETCH, "range(3)" => "range(5)", "3", "5";
    a_number_in_words: "fetch() makes three attempts.", FETCH, "range(3)" => "range(5)", "three", "5";
    thousands: "fetch() reads 5k of the body.", FETCH, "5_000" => "8_000", "5k", "8_000";
    thousands_with_a_comma: "fetch() reads 5,000 bytes.", FETCH, "5_000" => "8_000", "5,000 bytes", "8_000";
    a_duration_that_is_a_product: "The timeout is ten minutes.", FETCH, "10 * 60" => "5 * 60", "ten minutes", "5 * 60";
    the_same_number_of_another_unit: "Entries live for 10 minutes.", TTL, "minutes" => "seconds", "10 minutes", "timedelta(seconds=10)";
    a_unit_after_the_number: "We poll every 250 ms.", GO, "250" => "500", "250 ms", "500 * time.Millisecond";
    a_size_that_is_a_shift: "Uploads stop at 32 MB.", SIZE, "32" => "64", "32 MB", "64 << 20";
    a_pin: "We pin `requests==2.31`.", PIN, "2.31.0" => "2.32.3", "2.31", "2.32.3";
    a_major_version: "Tests run on vitest 2.", RANGE, "2.1.9" => "4.0.1", "2", "4.0.1";
    a_version_that_is_stated_twice: "We are on vitest 2 (`^2.1.9`).", RANGE, "2.1.9" => "4.0.1", "^2.1.9", "4.0.1";
    a_version_that_is_no_decimal: "CI runs Python 3.10.", MATRIX, "3.10" => "3.1", "3.10", "3.1";
    a_string: "fetch() decodes as `utf-8`.", FETCH, "utf-8" => "latin-1", "utf-8", "latin-1";
    a_phrase: "For 422 we send Unprocessable Entity.", PHRASE, "Entity" => "Content", "Unprocessable Entity", "Unprocessable Content";
    a_version_within_a_name: "We allow only TLS 1.2.", TLS, "1.2" => "1.3", "1.2", "v1.3";
    a_version_of_java: "We compile for Java 17.", JAVA, "17" => "21", "17", "21";
    a_bare_value: "The driver is postgres.", SETTING, "postgres" => "mysql", "postgres", "mysql";
    a_name: "fetch() raises GaveUp in the end.", FETCH, "GaveUp" => "Exhausted", "GaveUp", "Exhausted";
    a_switch: "verify is on by default in fetch().", FETCH, "True" => "False", "on", "False";
    a_spelt_call: "Call `fetch(url, timeout)`.", FETCH, "(url, timeout=10" => "(url, token, timeout=10", "fetch(url, timeout)", "fetch(url, token, timeout, verify)";
    a_count_of_arguments: "net_price() takes one argument.", PRICE, "(item)" => "(item, rate)", "one argument", "net_price(item, rate)";
    what_is_said_to_be_ignored: "net_price() ignores the currency.", PRICE, "0.8" => "0.8 * rate(item.currency)", "no currency", "return item.amount * 0.8 * rate(item.currency)";
    what_is_said_to_be_unsupported: "Discounts are not supported in net_price().", PRICE, "0.8" => "0.8 - item.discount", "no discounts", "return item.amount * 0.8 - item.discount";
}

holds! {
    another_spelling_of_thousands: "fetch() reads 5k of the body.", FETCH, "5_000" => "5 * 1000";
    another_spelling_of_a_duration: "The timeout of fetch() is ten minutes.", FETCH, "10 * 60" => "600";
    another_unit_for_the_same_time: "Entries live for ten minutes.", TTL, "minutes=10" => "seconds=600";
    a_patch_of_the_stated_version: "We pin requests v2.31.", PIN, "2.31.0" => "2.31.4";
    a_minor_of_the_stated_major: "Tests run on vitest 2.", RANGE, "2.1.9" => "2.3.0";
    a_bump_of_a_version_that_is_not_stated: "Tests run on `vitest`.", RANGE, "2.1.9" => "4.0.1";
    the_same_number_elsewhere: "fetch() makes 3 attempts.", FETCH, "indent=3" => "indent=4";
    an_optional_parameter: "Call `fetch(url, timeout)` for JSON.", FETCH, "verify=True" => "verify=True, proxy=None";
}

#[test]
fn the_new_value_is_that_of_the_same_setting() {
    let before = "def run(\n    step_timeout: int = 120,\n):\n    pass\n";
    let says = |after: &str| {
        let change = Change {
            path: "a.py",
            is_program: true,
            name: "run",
            role: Role::Subject,
            before,
            after: &before.replace("step_timeout: int = 120,", after),
            elsewhere: "",
            others_before: "step_timeout: int = 180,\n",
        };
        let found = Statement::of("", "The step timeout of run() is 120.").assess(&change);
        found.conflicts.into_iter().map(|it| it.code_says).collect::<Vec<_>>()
    };
    assert_eq!(says("step_timeout: int = 180,\n    retries: int = 3,"), ["180"]);
    assert_eq!(says("retries: int = 3,"), [""; 0]);
}

#[test]
fn a_signature_of_any_length_is_read() {
    let options: Vec<_> = (0..50).map(|it| format!("    option_{it}=None,\n")).collect();
    let code = format!("def connect(\n    url,\n{}):\n    return url\n", options.concat());
    let found =
        assess("Call `connect(url)`.", ("a.py", "connect", &code), "url,", "url,\n    key,");
    assert_eq!(found.conflicts[0].note_says, "connect(url)");
}

#[test]
fn a_signature_that_still_fits_is_not_contradicted() {
    let method = ("a.py", "page", "def page(self, rows, page_size=None):\n    return rows\n");
    let overloads = "def page(self): ...\n@overload\ndef page(self, rows, page_size=None):";
    for (note, from, to) in [
        ("Override `page(self, rows)`.", ", page_size=None", ""),
        ("It is `page(*, rows)`.", "=None", "=None, order=None"),
        ("page() takes `page_size`.", "page_size=None", "**options"),
        (
            "Call `page(rows)`.",
            "(self, rows, page_size=None)",
            "(\n    self, rows, page_size=f(1)\n)",
        ),
        (
            "Call `page(rows, 1)`.",
            "(self, rows, ",
            "(\n    rows: Annotated[\n        Rows,\n    ],\n    ",
        ),
        ("Call `page(rows)`.", "def page(self, rows, page_size=None):", overloads),
    ] {
        assert_eq!(assess(note, method, from, to).conflicts, [], "{note}");
    }
}

#[test]
fn an_order_to_the_reader_denies_nothing_of_the_code() {
    let found =
        assess("Never pass a currency to net_price().", PRICE, "0.8", "0.8 * item.currency");
    assert_eq!(found.severity, Severity::Suspect);
}

#[test]
fn a_comment_does_not_make_something_present() {
    let found = assess("net_price() ignores the currency.", PRICE, "0.8", "0.9  # any currency");
    assert_eq!(found.severity, Severity::Suspect);
}
