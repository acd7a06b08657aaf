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

#[test]
fn what_is_walked_twice_cannot_double_the_work_at_every_level() {
    let forms = [
        ("a.py", "x = %", "cast(", "A", ", 1)"),
        ("a.py", "x = %", "isinstance(x, ", "A", ") and 1"),
        ("A.java", "class A { % }", "@A(new B() { ", "int c;", " }) int a, b;"),
        ("a.go", "func f() { % }", "type T[A, B [len(func() { ", "f()", " })]int] int"),
    ];
    for (path, around, open, middle, close) in forms {
        let nested = |depth| {
            around.replace('%', &format!("{}{middle}{}", open.repeat(depth), close.repeat(depth)))
        };
        record(path, &nested(5));
        assert_eq!(extract(path, &nested(40)).err(), Some(Skip::TooDeep), "{open}{close}");
    }
}

#[test]
fn lists_of_routes_cannot_multiply_without_end() {
    let mapping = |count| {
        let (paths, verbs) = ("\"/a\",".repeat(count), "GET,".repeat(count));
        format!(
            "@RequestMapping({{{paths}}}) class A {{
                @RequestMapping(path = {{{paths}}}, method = {{{verbs}}}) void f() {{}} }}"
        )
    };
    assert_eq!(outline(&record("A.java", &mapping(3))).len(), 2 + 27);
    assert_eq!(extract("A.java", &mapping(400)).err(), Some(Skip::TooDeep));
}

#[test]
fn the_time_limit_covers_the_work_after_parsing() {
    // Each name is a symbol that spans them all.
    let names = (0..10_000).map(|number| format!("a{number}")).collect::<Vec<_>>().join(",");
    for (path, text) in [
        ("A.java", format!("class A {{ int {names}; }}")),
        ("a.go", format!("var {names} int")),
        ("a.py", format!("{names} = f()")),
        ("a.ts", format!("const [{names}] = f()")),
    ] {
        let outcome = extract_within(path, &text, Duration::from_millis(100));
        assert_eq!(outcome.err(), Some(Skip::TimedOut), "{path}");
    }
}

#[test]
fn a_name_that_looks_numbered_keeps_its_own_key() {
    assert_eq!(
        outline(&record("a.test.js", "it('a', () => {})\nit('a', () => {})\nit('a#2', () => {})")),
        ["function:a 1-1", "function:a#3 2-2", "function:a#2 3-3"]
    );
}

#[test]
fn a_line_break_in_a_key_is_the_same_on_windows() {
    let fingerprint = |text| record("a.json", text).fingerprint();
    assert_eq!(fingerprint("{\"a\r\nb\": 1}"), fingerprint("{\"a\nb\": 1}"));
}

#[test]
fn a_name_that_starts_like_an_operator_needs_no_semicolon_before_it() {
    let bare = crate::record("a.ts", "interface A {\n  id: string\n  in_reply_to?: string\n}\n");
    let formatted =
        crate::record("a.ts", "interface A {\n  id: string;\n  in_reply_to?: string;\n}\n");
    assert!(!bare.has_errors);
    assert_eq!(bare.fingerprint(), formatted.fingerprint());
}

#[test]
fn go_s_new_takes_a_value() {
    let text = "package a\nfunc f() { g(new(\"x\"), new(int64(1)), new([]int)) }\n";
    assert!(!crate::record("a.go", text).has_errors);
}
