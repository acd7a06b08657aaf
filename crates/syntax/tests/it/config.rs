use moorline_syntax::{Skip, extract};

use crate::fingerprints::assert_pairs;
use crate::{outline, record};

const SAMPLES: [(&str, &str); 5] = [
    ("a.json", "{ // note\n\"db\": {\n\"password\": \"hunter2\",\n\"hosts\": [{\"é\": 1}],\n}}"),
    ("a.toml", "# é\n[db]\npassword = 'hunter2'\nhosts = [{a = 1},\n]"),
    ("a.yaml", "# é\ndb:\n  password: hunter2\n  hosts:\n    - a: 1\n\n# end\n"),
    ("a.properties", "# é\n\ndb.password : hunter2\ndb.hosts=a,\\\n  b"),
    (".env", "# é\n\nexport PASSWORD=hunter2 # note\nHOSTS=\"a\nb=c\""),
];

#[test]
fn keys_are_symbols_with_their_lines() {
    let nested = ["config:db 2-5", "config:db.password 3-3", "config:db.hosts 4-5"];
    let expected: [&[&str]; 5] = [
        &[nested[0], nested[1], "config:db.hosts 4-4"],
        &[nested[0], "config:db.hosts 4-5", nested[1]],
        &nested,
        &nested[1..],
        &["config:PASSWORD 3-3", "config:HOSTS 4-5"],
    ];
    for ((path, text), expected) in SAMPLES.into_iter().zip(expected) {
        let (mut found, mut expected) = (outline(&record(path, text)), expected.to_vec());
        found.sort();
        expected.sort_unstable();
        assert_eq!(found, expected, "{path}");
    }
}

#[test]
fn a_value_is_in_its_keys_fingerprint_and_nowhere_else() {
    for (path, text) in SAMPLES {
        let (before, after) =
            (record(path, text), record(path, &text.replace("hunter2", "hunter3")));
        assert!(!format!("{before:?}").contains("hunter"), "{path}");
        for (old, new) in before.symbols.iter().zip(&after.symbols) {
            assert_eq!(
                old.fingerprints.whole == new.fingerprints.whole,
                old.key.to_lowercase().contains("hosts"),
                "{path} {}",
                old.key
            );
        }
        assert_eq!(moorline_syntax::tokens(path, text), Err(Skip::Unsupported));
    }
}

#[test]
fn a_broken_file_keeps_its_good_keys_and_makes_no_key_of_a_value() {
    for (path, text) in [
        ("a.json", "{\"good\": 1, \"password\" \"hunter2\", \"x\": 2}"),
        ("a.json", "{\"good\": 1, \"password\": 1, \"hunter2\"}"),
        ("a.toml", "good = 1\npassword = \nhunter2\n"),
        ("a.yaml", "good: 1\npassword: \"a\n"),
        (".env", "good=1\nKEY=-----BEGIN KEY-----\nhunter2=\n-----END KEY-----\n"),
        (".env", "good=1\nKEY=abc\nhunter2==\n"),
    ] {
        let record = extract(path, text).unwrap();
        assert!(record.has_errors && record.symbol_by_key("config:good").is_some(), "{text}");
        assert!(!format!("{record:?}").contains("hunter"), "{text}");
    }
}

#[test]
fn layout_does_not_count_and_types_do() {
    assert_pairs(
        "a.json",
        true,
        &[("{\"a\":[1.50,\"\\u0041\"]}", "{\n\"a\": [1.5, \"A\"], // note\n}")],
    );
    assert_pairs("a.toml", true, &[("a.b = 'x'", "[a]\nb = \"x\" # note")]);
    assert_pairs("a.yaml", true, &[("a: [x, 'z']", "a:\n- \"x\"\n- z")]);
    assert_pairs(".env", true, &[("A=x", "export A=\"x\" # note")]);
    assert_pairs(
        "a.json",
        false,
        &[
            ("{\"a\": 1}", "{\"a\": \"1\"}"),
            ("{\"a\": []}", "{\"a\": {}}"),
            ("[[1], 2]", "[[1, 2]]"),
        ],
    );
    assert_pairs("a.yaml", false, &[("a: no", "a: 'no'"), ("a: !Ref x", "a: !Sub x")]);
}

#[test]
fn a_yaml_alias_changes_with_its_anchor() {
    let of = |text| record("a.yaml", text).symbol_by_key("config:b").unwrap().fingerprints.whole;
    assert_ne!(of("a: &x {k: 1}\nb: *x"), of("a: &x {k: 2}\nb: *x"));
}
