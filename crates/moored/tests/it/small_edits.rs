//! Short notes without anchors, and the one edit that follows.

use moorline_memory::notes::{Edit, Kind, Scope};
use moorline_moored::{Freshness, Severity};

use crate::shop::{Shop, draft};

fn after(note: &str, (path, source): (&str, &str), (old, new): (&str, &str)) -> Freshness {
    let shop = Shop::new();
    shop.write(path, source);
    let id = shop.remember(note, &[]);
    assert!(source.contains(old));
    shop.write(path, source.replace(old, new));
    shop.freshness(&id).unwrap()
}

#[test]
fn a_value_is_found_in_a_product_with_brackets() {
    let file = ("line_buffer.rs", "const BUFFER_CAPACITY: usize = 64 * (1 << 10);\n");
    let freshness = after("The line buffer starts at 64 KB.", file, ("64", "128"));
    assert_eq!(freshness.severity, Some(Severity::Contradicted));
    let file = ("limits.py", "MAX_HEADER = 1024 * (80 + 32)\n");
    let freshness = after("MAX_HEADER is 112 KB.", file, ("80", "96"));
    assert_eq!(freshness.severity, Some(Severity::Contradicted));
}

#[test]
fn a_value_is_found_with_its_digits_grouped() {
    let file = ("app.py", "defaults = {\n    'form_parts': 1_000,\n}\n");
    let freshness = after("A form has at most 1000 parts.", file, ("1_000", "5_000"));
    assert_eq!(freshness.severity, Some(Severity::Contradicted));
}

#[test]
fn a_status_is_found_by_its_name() {
    for (path, source, old, new) in [
        (
            "throttle.go",
            "package mw\n\nfunc Throttle() {\n\tcode = http.StatusTooManyRequests\n}\n",
            "TooManyRequests",
            "ServiceUnavailable",
        ),
        (
            "throttle.py",
            "def Throttle():\n    return status.HTTP_429_TOO_MANY_REQUESTS\n",
            "429_TOO_MANY_REQUESTS",
            "403_FORBIDDEN",
        ),
    ] {
        let freshness = after("Throttle() rejects with 429.", (path, source), (old, new));
        assert_eq!(freshness.severity, Some(Severity::Contradicted), "{path}");
    }
}

#[test]
fn a_limit_is_stated_even_after_never() {
    let file = (
        "help.py",
        "def layout(terminal):\n    width = max(terminal.columns, 50)\n    return width\n",
    );
    let note = "Help is never narrower than 50 columns, however small the terminal.";
    assert!(after(note, file, ("50", "40")).raises_alarm());
}

#[test]
fn the_least_version_of_a_language_is_the_manifests() {
    let manifest = "[project]\nrequires-python = \">=3.10\"\n\n[tool.tox]\nsupported_python = [\"3.10\", \"3.11\"]\n";
    let note = "pyproject.toml still supports Python 3.10.";
    let freshness = after(note, ("pyproject.toml", manifest), (">=3.10", ">=3.11"));
    assert_eq!(freshness.severity, Some(Severity::Contradicted));
}

#[test]
fn another_wording_of_an_error_is_incidental() {
    let source = "def set_limit(limit):\n    if limit < 0:\n        raise ValueError('Invalid nesting limit given: ' + limit)\n    state.limit = limit\n";
    let edit = ("Invalid nesting limit given", "The nesting limit must be positive");
    assert!(
        !after("set_limit() raises the nesting limit.", ("reader.py", source), edit).raises_alarm()
    );
}

#[test]
fn a_quoted_string_is_found() {
    let file = ("sessions.py", "class Signer:\n    salt = \"cookie-session\"\n");
    let freshness = after("The salt is \"cookie-session\".", file, ("cookie-session", "other"));
    assert_eq!(freshness.severity, Some(Severity::Contradicted));
}

#[test]
fn another_unit_is_shown() {
    let file = ("app.py", "SESSION_LIFETIME = timedelta(days=31)\n");
    let freshness = after("SESSION_LIFETIME is 31 days.", file, ("days", "hours"));
    assert!(freshness.conflicts[0].to_string().contains("hours=31"));
}

#[test]
fn a_message_that_repeats_the_old_value_hides_nothing() {
    let source = "def address():\n    warn('PORT is not set, so port 8080 is used')\n    prepare()\n    return 8080\n";
    let note = "address() uses port 8080 unless PORT is set.";
    assert!(after(note, ("net.py", source), ("return 8080", "return 3000")).raises_alarm());
}

const CORS: &str = "\
export function cors(options) {
  const opts = {
    origin: '*',
    methods: ['GET'],
    ...options,
  }
  const origin = findOrigin(opts.origin)
  if (origin) allowOrigin(origin)
  return allowed(origin)
}
";

#[test]
fn a_new_literal_matters_only_under_a_word_of_the_note() {
    let (note, file) = ("cors() allows the origin of each caller by default.", ("cors.js", CORS));
    assert!(after(note, file, ("'*'", "[]")).raises_alarm());
    assert!(!after(note, file, ("['GET']", "['GET', 'PUT']")).raises_alarm());
}

#[test]
fn another_parameter_on_the_same_line_is_incidental() {
    let source = "def rotate(name, max_files=0, locking=False):\n    if max_files == 0:\n        return\n    prune(name, max_files)\n    release(name, locking)\n";
    let (note, file) = ("rotate() keeps its files because max_files is 0.", ("logs.py", source));
    assert!(!after(note, file, ("locking=False", "locking=True")).raises_alarm());
    assert!(after(note, file, ("max_files=0", "max_files=7")).raises_alarm());
}

#[test]
fn a_constant_with_the_notes_words_is_moored_too() {
    let source = "const TYPES = ['gzip', 'deflate']\n\nexport function compress(body) {\n  return encode(body, pick(TYPES))\n}\n";
    let note = "compress() supports only gzip and deflate.";
    assert!(after(note, ("compress.js", source), ("['gzip'", "['br', 'gzip'")).raises_alarm());
}

#[test]
fn a_constant_that_is_no_longer_used_is_not_shown_as_deleted() {
    let file = ("limits.py", "MAX_HEADER = 80\n\nMAX_BODY = MAX_HEADER\n");
    let freshness = after("MAX_BODY is small.", file, ("= MAX_HEADER", "= 256"));
    let diff = freshness.anchors[0].diff.as_deref().unwrap();
    assert!(diff.contains("+MAX_BODY = 256") && !diff.contains("MAX_HEADER = 80"), "{diff}");
}

#[test]
fn a_confirmation_follows_a_value_into_its_new_constant() {
    let shop = Shop::new();
    let source =
        "export function compress(body) {\n  return body.length < 1024 ? body : gzip(body)\n}\n";
    shop.write("compress.js", source);
    let id = shop.remember("compress() skips a body under 1024 bytes.", &[]);
    let extracted = format!("const LEAST = 1024\n\n{}", source.replace("1024", "LEAST"));
    shop.write("compress.js", &extracted);
    shop.notes().confirm(&id, &[]).unwrap();
    assert!(!shop.state(&id).is_stale());
    shop.write("compress.js", extracted.replace("1024", "4096"));
    assert_eq!(shop.freshness(&id).unwrap().severity, Some(Severity::Contradicted));
}

#[test]
fn a_correction_renews_a_derived_title_and_is_told_what_it_left() {
    let shop = Shop::new();
    shop.write("pay.py", "RETRIES = 3\n");
    let mut note = draft("RETRIES is 3", Kind::Fact, Scope::Project);
    note.text.title.clone_from(&note.text.content);
    let id = shop.save(note, &[]);
    let correct = |text: &str| {
        let edit = Edit { content: Some(text.to_owned()), ..Edit::default() };
        shop.notes().update(&id, &edit, None).unwrap().0
    };
    shop.write("pay.py", "RETRIES = 5\n");
    let revised = correct("RETRIES is 5");
    assert_eq!((&*revised.note.text.title, revised.warnings.len()), ("RETRIES is 5", 0));
    shop.write("pay.py", "RETRIES = 7\n");
    assert!(correct("RETRIES is 5, really").warnings[0].contains("the code says 7"));
}

#[test]
fn neither_a_credential_nor_its_mask_comes_back_as_an_unknown_name() {
    let shop = Shop::new();
    for value in ["Zq8vLm2pXw91", "[REDACTED:secret value]"] {
        let text = format!("The Redis password is {value}. See frob_nicate().");
        let draft = draft(&text, Kind::Fact, Scope::Project);
        let unmoored = format!("{:?}", shop.notes().remember(draft, &[]).unwrap().1);
        assert!(unmoored.contains("frob_nicate"), "{unmoored}");
        assert!(!unmoored.contains("Zq8v") && !unmoored.contains("REDACTED"), "{unmoored}");
    }
}
