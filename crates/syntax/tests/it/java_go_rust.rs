use crate::fingerprints::assert_pairs;
use crate::{outline, record};

#[test]
fn formatting_rust_changes_nothing() {
    assert_pairs(
        "a.rs",
        true,
        &[
            (
                "fn f<T>(a: T) where T: A { g(a) } // note",
                "/// Doc.\nfn f<T,>(\r\n a: T,\r\n)\nwhere T: A,\n{ g(a,) }",
            ),
            ("fn f() { g(|x| x + 1) }", "fn f() { g(|x| { (x + 1) }) }"),
            (
                "fn f() { match a { A | B => b(), C => return } }",
                "fn f() { match a { | A | B => { b() } C => { return; }, } }",
            ),
            (
                "fn f() { match a { _ => break (1, 2) } }",
                "fn f() { match a { _ => { break (1, 2); } } }",
            ),
            (
                "fn f() { while a {}; S { a: a, b: 0xff } }",
                "fn f() { while a {} S { a, b: 0xFF } }",
            ),
            ("fn f() { m!(a, |x| { x }); vec!(1) }", "fn f() { m!(a, |x| x,); vec![1,] }"),
            ("fn f() { \"one two\" }", "fn f() { \"one \\\n    two\" }"),
            (
                "macro_rules! m { ($n:ident) => { fn $n() { g(|| { 1 }) } } }",
                "macro_rules! m { ($n:ident) => { fn $n() { g(|| 1) } }; }",
            ),
            (
                "use b::{d, c, self}; #[cfg(x)] use a; mod z; mod y;",
                "#[cfg(x)] use a; use b; use b::c; use b::{d}; mod y; mod z;",
            ),
            (
                "#[derive(A)] #[derive(B)] pub(in crate) struct S;",
                "#[derive(A, B,)] pub(crate) struct S;",
            ),
            ("extern fn f() {}", "#[doc = \"Doc.\"] extern \"C\" fn f() {}"),
        ],
    );
}

#[test]
fn every_real_change_to_rust_counts() {
    assert_pairs(
        "a.rs",
        false,
        &[
            ("fn f() { (a,) }", "fn f() { (a) }"),
            ("fn f((a,): (A,)) {}", "fn f((a,): (A)) {}"),
            ("fn f() { m!(x => (a,)) }", "fn f() { m!(x => (a)) }"),
            ("fn f() { g() }", "fn f() { g(); }"),
            ("fn f() { match a {} }", "fn f() { match a {}; }"),
            ("fn f() { || { g(); } }", "fn f() { || g() }"),
            ("fn f() { (a.b)() }", "fn f() { a.b() }"),
            ("fn f() { (a + b) * c }", "fn f() { a + b * c }"),
            ("fn f() { vec![a; b] }", "fn f() { vec![a, b] }"),
            ("fn f() { { let a = g(); } h() }", "fn f() { let a = g(); h() }"),
            ("fn f() { \"a  b\" }", "fn f() { \"a b\" }"),
            ("fn f() { 1.0 }", "fn f() { 1 }"),
            ("#[inline] fn f() {}", "fn f() {}"),
            ("use a::b;", "use a::b as c;"),
            ("use a::b;", "pub use a::b;"),
            ("#[cfg(x)] use a; use b;", "use a; #[cfg(x)] use b;"),
            ("#[cfg(x = \"a\")] use a;", "#[cfg(x = \"b\")] use a;"),
            ("#[macro_use] mod a; mod b;", "mod b; #[macro_use] mod a;"),
        ],
    );
}

#[test]
fn formatting_go_changes_nothing() {
    assert_pairs(
        "a.go",
        true,
        &[
            ("import (\"b\"; x \"a\")\n", "import x \"a\"\nimport \"b\" // note\n"),
            (
                "func f() (int) { if (a) { g(1, 0XAB); }; }",
                "func f() int {\r\n\tif a {\r\n\t\tg(\n1, 0xAB,\n)\n\t}\n}",
            ),
            ("func f() { for ; a; {}; for ;; {} }", "func f() { for a {}\n for {} }"),
            ("type T struct { a int; b int }\n", "type T struct {\n\ta int\n\tb int\n}\n"),
        ],
    );
}

#[test]
fn every_real_change_to_go_counts() {
    assert_pairs(
        "a.go",
        false,
        &[
            ("import \"a\"\n", "import _ \"a\"\n"),
            ("func f() { return\ng() }", "func f() { return g() }"),
            ("func f() { for a();; {} }", "func f() { for ;; a() {} }"),
            ("func f() { _ = (a + b) * c }", "func f() { _ = a + b*c }"),
            ("func f() { (*a).b() }", "func f() { *a.b() }"),
            ("func f() (a, b int)\n", "func f() (a, b, int)\n"),
            ("type T struct { a b }\n", "type T struct { a; b }\n"),
            ("type T struct { a int `x:\"a\"` }\n", "type T struct { a int `x:\"b\"` }\n"),
            ("var s = \" a\"\n", "var s = \"a\"\n"),
        ],
    );
}

#[test]
fn formatting_java_changes_nothing() {
    assert_pairs(
        "A.java",
        true,
        &[
            ("import b.B; import static a.A.*;", "import static a.A.*;\n\n/** Doc. */ import b.B;"),
            (
                "class A { @X static public final long a = (1l); };",
                "class A {\n  @X\n  public static final long a = 1L;\n}",
            ),
            ("enum E { A, B, ; }", "enum E { A, B }"),
            (
                "class A { int[] a = {1,}; F f = (x) -> x; }",
                "class A { int[] a = {1}; F f = x -> x; }",
            ),
            (
                "class A { String s = \"\"\"\n  a\n   b\"\"\"; }",
                "class A { String s = \"\"\"\n      a\n       b\"\"\"; }",
            ),
        ],
    );
}

#[test]
fn every_real_change_to_java_counts() {
    assert_pairs(
        "A.java",
        false,
        &[
            ("import a.A;", "import b.A;"),
            ("class A { @Transactional void f() {} }", "class A { void f() {} }"),
            ("class A { static final int a; }", "class A { final int a; }"),
            ("class A { int a = (b + c) * d; }", "class A { int a = b + c * d; }"),
            ("class A { A a = ((A) b).c; }", "class A { A a = (A) b.c; }"),
            ("class A {{ if (a); b(); }}", "class A {{ if (a) b(); }}"),
            ("class A {{ for (a();;) {} }}", "class A {{ for (;;a()) {} }}"),
            (
                "class A { String s = \"\"\"\n  a\n   b\"\"\"; }",
                "class A { String s = \"\"\"\n  a\n  b\"\"\"; }",
            ),
        ],
    );
}

#[test]
fn a_rust_symbol_takes_in_its_attributes_and_is_keyed_by_its_trait() {
    let text = "/// A cart.\n#[derive(Debug)]\npub struct Cart {\n  total: u8,\n}
impl<T> From<(T, u8,)> for Cart { fn from(_: (T, u8)) -> Self {} }
impl From<u8> for Cart { fn from(_: u8) -> Self {} }
mod tests {\n  #[tokio::test]\n  async fn adds() {}\n}";
    let file = record("a.rs", text);
    assert_eq!(
        outline(&file),
        [
            "class:Cart 2-5",
            "declaration:Cart.total 4-4",
            "function:Cart.from<From<(T,u8)>> 6-6",
            "function:Cart.from<From<u8>> 7-7",
            "function:tests.adds 9-10",
        ]
    );
    let (cart, adds) = (&file.symbols[1], &file.symbols[5]);
    assert_eq!((&*cart.signature, &*cart.doc), ("pub struct Cart", "A cart."));
    assert!(adds.is_test && !file.symbols[4].is_test);
}

#[test]
fn a_go_method_is_named_by_its_receiver() {
    let text = "package p\n// Cart holds items.\ntype Cart[T any] struct {\n  a, b T\n}
func (c *Cart[T]) Add(item T) error { const local = 1 }\nconst (\n  Low = iota\n  High\n)\nfunc TestAdd() {}";
    let file = record("a_test.go", text);
    assert_eq!(
        outline(&file),
        [
            "class:Cart 3-5",
            "declaration:Cart.a 4-4",
            "declaration:Cart.b 4-4",
            "function:Cart.Add 6-6",
            "declaration:Low 8-8",
            "declaration:High 9-9",
            "function:TestAdd 11-11",
        ]
    );
    assert_eq!(file.symbols[1].doc, "Cart holds items.");
    assert_eq!(file.symbols[4].signature, "func (c *Cart[T]) Add(item T) error");
    assert!(file.symbols[7].is_test && !file.symbols[4].is_test);
}

#[test]
fn a_java_method_is_keyed_by_its_erased_parameters() {
    let text = "class Cart {\n  /** Adds them.\n   * @param all items */\n  @Deprecated
  public void add(java.util.List<Item> all, int... counts) {}\n  @Test void add() {}\n  Cart(int a[]) {}\n}";
    let file = record("Cart.java", text);
    assert_eq!(
        outline(&file),
        [
            "class:Cart 1-8",
            "function:Cart.add(List,int[]) 4-5",
            "function:Cart.add() 6-6",
            "function:Cart.Cart(int[]) 7-7",
        ]
    );
    let add = &file.symbols[2];
    assert_eq!(add.signature, "public void add(java.util.List<Item> all, int... counts)");
    assert_eq!(add.doc, "Adds them.");
    assert!(file.symbols[3].is_test && !add.is_test);
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    for (path, text) in [
        ("A.java", "package p;\n/** Doc. */\nclass A {\n  void f() {}\n}\n"),
        ("a.go", "package p\n// Doc.\nfunc f() {\n\tg(`a\nb`)\n}\n"),
        ("a.rs", "use a;\n/// Doc.\nfn f() {\n    m!(\"a\nb\");\n}\n"),
    ] {
        let (plain, windows) =
            (record(path, text), record(path, &format!("\u{feff}{}", text.replace('\n', "\r\n"))));
        assert_eq!(outline(&plain), outline(&windows));
        assert_eq!(
            (plain.fingerprint(), &plain.symbols[1].doc),
            (windows.fingerprint(), &windows.symbols[1].doc)
        );
    }
}

#[test]
fn nested_annotations_are_each_read_once() {
    let text = format!("class A {{ {}1{} void f() {{}} }}", "@Queue(".repeat(60), ")".repeat(60));
    assert!(record("A.java", &text).references.len() < 200);
}
