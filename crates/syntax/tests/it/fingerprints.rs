use moorline_syntax::Fingerprint;

use crate::record;

/// Asserts of each pair of texts whether the files' fingerprints are equal.
#[track_caller]
pub(crate) fn assert_pairs(path: &str, are_equal: bool, pairs: &[(&str, &str)]) {
    let wrong = pairs.iter().filter(|(a, b)| {
        (record(path, a).fingerprint() == record(path, b).fingerprint()) != are_equal
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn formatting_python_changes_nothing() {
    assert_pairs(
        "a.py",
        true,
        &[
            ("f(a,b)  # note", "f(\n    a,\n    b,\n)"),
            ("if (a): x = 1; y = 2", "if a:\n\tx = 1\n\ty = 2"),
            ("x = a + \\\n  b * c", "x = (a + (b * c))"),
            ("x = 'it\\'s'", "x = u\"it's\""),
            ("x = 'a' 'b' f'{c+1}' '{'", "x = f\"ab{c + 1}{{\""),
            ("x = '\\xAB', 0XFF, 1E+5, .5", "x = ('\\xab', 0xff, 1e5, 0.5)"),
            ("for (a, b) in c: del (a, b)", "for a, b in c: del a, b"),
            (
                "def f():\n  '''  One\n  two. '''\n  return (1,)",
                "def f():\n  \"\"\"One two.\"\"\"\n  return 1,",
            ),
            ("class A(): f((x for x in y))", "class A: f(x for x in y)"),
            ("with (a as b, c as d,): pass", "with a as b, c as d: pass"),
            ("a(), b", "(a(), b,)"),
            ("x: a[b] | c.d[e] | None = 1", "x: (a[b] | c.d[e] | None) = 1"),
            (r#"x = r"\"""#, r#"x = r'\"'"#),
            ("from a import (b, c,)", "from a import b, c"),
        ],
    );
}

#[test]
fn every_real_change_to_python_counts() {
    assert_pairs(
        "a.py",
        false,
        &[
            ("x = (a,)", "x = (a)"),
            ("x[a,]", "x[a]"),
            ("(a,) = b", "(a) = b"),
            ("x = (a + b) * c", "x = a + b * c"),
            ("x = a - (b - c)", "x = a - b - c"),
            ("x = (a < b) < c", "x = a < b < c"),
            ("f((a, b))", "f(a, b)"),
            ("assert (a, b)", "assert a, b"),
            ("f\n(a)", "f(a)"),
            ("if a:\n  b\n  c", "if a:\n  b\nc"),
            ("for a in b:\n  if c: d\n  else: e", "for a in b:\n  if c: d\nelse: e"),
            ("@cache\ndef f(): ...", "def f(): ..."),
            ("def f(a: int): ...", "def f(a: str): ..."),
            ("def f(): 'One.'", "def f(): 'Two.'"),
            ("x = 'a  b'", "x = 'a b'"),
            ("x = ['a', 'b']", "x = ['a' 'b']"),
            ("x = r'\\n'", "x = '\\n'"),
            ("x = b'a'", "x = 'a'"),
            ("x = f'{a}'", "x = '{a}'"),
            ("x = f'{a: >3}'", "x = f'{a:>3}'"),
            ("x = f'{a = }'", "x = f'{a=}'"),
            (r#"x = r"\"""#, r"x = r'\''"),
            ("x = 1.0", "x = 1"),
            ("x = '# a'", "x = '# b'"),
        ],
    );
}

#[test]
fn formatting_typescript_changes_nothing() {
    assert_pairs(
        "a.tsx",
        true,
        &[
            ("f('a', [1, 2]) // note", "f(\n  \"a\",\n  [1, 2,],\n);"),
            ("const f = x => (x)", "const f = (x) => x;"),
            (
                "x = {'a': new B, 1: 0XAB, c: 1.50, d: 5.}",
                "x = { a: new B(), '1': 0xab, c: 1.5, d: 5 }",
            ),
            ("x = a && (b && c) || d % 2 * 3", "x = (a && b && c) || (d % 2) * 3"),
            ("type A = | 'a' | ('b')", "type A = \"a\" | \"b\";"),
            ("interface A { a: 1, b(): void }", "interface A {\n  a: 1;\n  b(): void;\n}"),
            (
                "interface F {\n  <T>(a: T): T;\n  <T>(): T[];\n}",
                "interface F {\n  <T>(a: T): T\n  <T>(): T[]\n}",
            ),
            ("#!/bin/node\nf()", "#!/bin/node\r\nf()"),
            (";[1].map(f)", "[1].map(f);"),
            ("x = /a/gi", "x = /a/ig"),
            (
                "x = <p a='1'>one two <b>c</b> <i/></p>",
                "x = (\n<p a=\"1\">\n  one\n  two{\" \"}\n  <b>c</b>{' '}\n  <i />\n</p>\n)",
            ),
        ],
    );
}

#[test]
fn every_real_change_to_typescript_counts() {
    assert_pairs(
        "a.tsx",
        false,
        &[
            ("function f() { return\nx }", "function f() { return x }"),
            ("a;\n(b)", "a\n(b)"),
            ("if (a); b", "if (a) b"),
            ("for (a;;) {}", "for (;a;) {}"),
            ("x = [a,,]", "x = [a,]"),
            ("x = (a?.b).c", "x = a?.b.c"),
            ("x = a && (b || c)", "x = a && b || c"),
            ("x = new (a())", "x = new a()"),
            ("f((a, b))", "f(a, b)"),
            ("(function f() {})", "function f() {}"),
            ("f = () => ({})", "f = () => {}"),
            ("x = `a ${b}`", "x = `a  ${b}`"),
            ("x = { a: 'b' }", "x = { a: b }"),
            ("interface A<in out T> {}", "interface A<out T> {}"),
            ("export type * from 'a'", "export * from 'a'"),
            ("type A = (B | C)[]", "type A = B | C[]"),
            ("x = <p>a <b/></p>", "x = <p>a<b/></p>"),
            ("x = <p><a/> <b/></p>", "x = <p><a/>\n<b/></p>"),
        ],
    );
}

#[test]
fn a_symbol_has_fingerprints_for_its_signature_and_for_following_a_rename() {
    let of = |text| record("a.py", text).symbols.pop().unwrap().fingerprints;
    let original = of("def f(n):\n  return f(n - 1)");
    assert_eq!(original, of("import x\nclass A:\n  def f(n):\n    return f(n - 1)"));
    let (renamed, edited, retyped) = (
        of("def g(n):\n  return g(n - 1)"),
        of("def f(n):\n  go()\n  return 1"),
        of("def f(n: int):\n  return f(n - 1)"),
    );
    assert!(renamed.body == original.body && renamed.whole != original.whole);
    assert!(edited.signature == original.signature && edited.body != original.body);
    assert_ne!(retyped.signature, original.signature);
}

#[test]
fn an_import_keeps_its_fingerprint_beside_new_names() {
    let of = |text| record("a.py", text).imports.pop().unwrap().fingerprint;
    assert_eq!(of("from a import f"), of("from a import (e,\n f)"));
    assert_ne!(of("from a import f"), of("from b import f"));
    assert_ne!(of("from a import f"), of("from a import e as f"));
}

#[test]
fn the_tokens_of_some_lines_do_not_depend_on_the_lines_around() {
    let of = |text, lines: std::ops::RangeInclusive<u32>| {
        let mut tokens = moorline_syntax::tokens("a.py", text).unwrap();
        tokens.retain(|token| lines.contains(&token.line));
        Fingerprint::of_tokens(&tokens)
    };
    let original = of("def f():\n  a(1)\n  b(2)", 2..=3);
    assert_eq!(original, of("def f():\n  z()\n  a(\n1)\n  b(2)\n  c()", 3..=5));
    assert_ne!(original, of("def f():\n  a(1)\nb(2)", 2..=3));
}
