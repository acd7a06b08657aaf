use std::time::Duration;

use moorline_syntax::{Skip, extract, extract_within};

use crate::{outline, record};

#[test]
fn a_file_with_a_syntax_error_gives_what_parses() {
    for (path, text) in [
        ("a.py", "def good(): ...\ndef bad(:\n"),
        ("a.go", "package p\nfunc good() {}\nfunc bad( {\n"),
        ("a.rs", "fn good() {}\nfn bad( {\n"),
        ("a.ts", "function good() {}\nfunction bad( {\n"),
    ] {
        let record = extract(path, text).unwrap();
        assert!(record.has_errors && record.symbol_by_key("function:good").is_some(), "{path}");
    }
}

#[test]
fn files_that_are_not_source_are_skipped_with_the_reason() {
    let skip = |path, text: &str| extract(path, text).err();
    assert_eq!(skip("a.txt", "a"), Some(Skip::Unsupported));
    assert_eq!(skip("a.py", "\0\u{1}\0ELF\0"), Some(Skip::Binary));
    assert_eq!(skip("a.js", &"function a(b){return b+1};".repeat(200)), Some(Skip::Minified));
    assert_eq!(skip("a.js", &format!("const logo = '{}';", "QUJD".repeat(2000))), None);
    assert_eq!(skip("a.py", &" ".repeat(17 << 20)), Some(Skip::TooLarge));
    assert_eq!(skip(".env", &"A=1\n".repeat(6000)), Some(Skip::TooManyKeys));
}

#[test]
fn deep_nesting_is_read_or_skipped() {
    let forms = [
        ("a.py", "x = ", "f(", "1", ")"),
        ("a.py", "x: ", "A[", "B", "]"),
        ("a.py", "x = ", "lambda: ", "1", ""),
        ("a.py", "x = ", "", "1", " + 1"),
        ("a.ts", "x = ", "{a: () => (", "1", ")}"),
        ("a.ts", "type X = ", "{a: ", "B", "}"),
        ("a.ts", "", "function f() {", "", "}"),
        ("a.ts", "", "", "app", ".get('/', f)"),
        ("A.java", "", "{ if (a) ", "b();", "}"),
        ("A.java", "", "class A {", "", "}"),
        ("a.go", "var x = ", "T{", "1", "}"),
        ("a.rs", "", "m!{", "fn f() {}", "}"),
        ("a.rs", "", "mod m {", "", "}"),
        ("a.tsx", "x = ", "<A>", "text", "</A>"),
    ];
    for (path, start, open, middle, close) in forms {
        let nested =
            |depth| format!("{start}{}{middle}{}", open.repeat(depth), close.repeat(depth));
        for depth in [15, 70, 600] {
            record(path, &nested(depth));
        }
        assert_eq!(extract(path, &nested(3500)).err(), Some(Skip::TooDeep), "{open}{close}");
    }
    for (path, start) in [("a.json", ""), ("a.yaml", ""), ("a.toml", "a = ")] {
        let outcome = extract(path, &format!("{start}{}", "[".repeat(50_000)));
        assert!(
            outcome.map_or_else(|skip| skip == Skip::TooDeep, |record| record.has_errors),
            "{path}"
        );
    }
}

#[test]
fn a_parse_that_ran_out_of_time_leaves_nothing_behind() {
    assert_eq!(
        extract_within("a.py", &"x = f(1)\n".repeat(5000), Duration::ZERO).err(),
        Some(Skip::TimedOut)
    );
    assert_eq!(outline(&record("b.py", "def next(): ...")), ["function:next 1-1"]);
}

#[test]
fn scrambled_text_gives_symbols_that_lie_within_it() {
    let paths = [
        "a.py",
        "a.test.js",
        "a.tsx",
        "A.java",
        "a.go",
        "a.rs",
        "a.json",
        "a.toml",
        "a.yaml",
        "a.properties",
        ".env",
    ];
    let words: Vec<_> = "def class function fn func impl import from export default const self this module.exports it app.get \
        require f x é 字 1 0x . , : ; = => -> ( ) [ ] { } < > </ @ # /** */ // \\ ' \" ` f\" ${ * & ? ! - \n \n\t \r\n"
        .split(' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let text: String = (0..random.usize(..40))
            .flat_map(|_| [words[random.usize(..words.len())], &" "[random.usize(..2)..]])
            .collect();
        for path in paths {
            for symbol in extract(path, &text).unwrap().symbols {
                let bytes = symbol.bytes.start as usize..symbol.bytes.end as usize;
                assert!(
                    text.get(bytes).is_some() && symbol.line_start <= symbol.line_end,
                    "{path}: {text:?}"
                );
            }
        }
    }
}

#[test]
fn thousands_of_comment_lines_are_still_comments() {
    let commented = |lines| {
        format!("def f():\n    a()\n{}    b()\ndef g(): ...", "    # note\n\n".repeat(lines))
    };
    let long = record("a.py", &commented(20_000));
    assert_eq!(outline(&long), ["function:f 1-40003", "function:g 40004-40004"]);
    assert_eq!(long.fingerprint(), record("a.py", &commented(0)).fingerprint());
}
