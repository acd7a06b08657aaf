use moorline_syntax::{FileRecord, Language, is_test_path};

use crate::{outline, record};

const PYTHON: &str = r#"LIMIT = 3

@register
class Cart(Base):
    """Holds items
    until checkout.

    More.
    """

    def __init__(self):
        self.items = (
            []
        )
        # trailing

    @overload
    def total(self, tax: int): ...
    def total(
        self,
        tax=0,
    ) -> int:
        def rounded(): ...

    @property
    def size(self): ...
    @size.setter
    def size(self, value): ...

if old:
    def twin(): ...
else:
    def twin(): ...
"#;

const TYPESCRIPT: &str = r"/** Adds tax.
 * @param x net */
export function gross(x: number): number;
export function gross(x: any) {
  return x;
}
export const half = (x: number) =>
  x / 2;
namespace Shop {
  export interface Priced { price(): number; name: string }
}
@Injectable()
export class Cart {
  constructor(private store: Store) {}
  @Memo()
  get size() { return 0; }
  set size(value) {}
}
const api = { load() {}, retries: 3 };
export default function () {}
";

#[test]
fn python_symbols_have_keys_lines_signatures_and_summaries() {
    let record = record("cart.py", PYTHON);
    assert_eq!(
        outline(&record),
        [
            "declaration:LIMIT 1-1",
            "class:Cart 3-28",
            "function:Cart.__init__ 11-14",
            "declaration:Cart.items 12-14",
            "function:Cart.total 17-23",
            "function:Cart.total.rounded 23-23",
            "function:Cart.size 25-26",
            "function:Cart.size(setter) 27-28",
            "function:twin 31-31",
            "function:twin#2 33-33",
        ]
    );
    assert_eq!(record.symbol_by_key("class:Cart").unwrap().doc, "Holds items until checkout.");
    assert_eq!(
        record.symbol_by_key("function:Cart.total").unwrap().signature,
        "def total(self, tax=0) -> int"
    );
}

#[test]
fn typescript_symbols_take_in_overloads_decorators_and_export() {
    let record = record("cart.ts", TYPESCRIPT);
    assert_eq!(
        outline(&record),
        [
            "function:gross 3-6",
            "function:half 7-8",
            "class:Shop.Priced 10-10",
            "function:Shop.Priced.price 10-10",
            "declaration:Shop.Priced.name 10-10",
            "class:Cart 12-18",
            "function:Cart.constructor 14-14",
            "declaration:Cart.store 14-14",
            "function:Cart.size 15-16",
            "function:Cart.size(set) 17-17",
            "declaration:api 19-19",
            "function:api.load 19-19",
            "function:default 20-20",
        ]
    );
    assert_eq!(record.symbols[1].doc, "Adds tax.");
    assert_eq!(record.symbols[2].signature, "export const half = (x: number)");
    assert_eq!(record.symbol_by_key("class:Cart").unwrap().signature, "export class Cart");
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let essence = |record: &FileRecord| -> Vec<_> {
        let each = record.symbols.iter();
        each.map(|it| {
            (
                it.key.clone(),
                it.line_start,
                it.line_end,
                it.signature.clone(),
                it.doc.clone(),
                it.fingerprints,
            )
        })
        .collect()
    };
    let others = [
        ("a.json", "{\n\"a\": {\"b\": 1}\n}\n"),
        ("a.toml", "[a]\nb = \"\"\"\nx\ny\"\"\"\n"),
        ("a.yaml", "a:\n  b: |\n    x\n    y\nc: 1\n"),
        ("a.properties", "a=x\\\n  y\nb=1\n"),
        (".env", "A=\"x\ny\"\nB=1\n"),
        ("a.jsx", "const a = `x\ny`;\nconst b = <p>\n  one\n  two\n</p>;\n"),
    ];
    for (path, text) in [("a.py", PYTHON), ("a.ts", TYPESCRIPT)].into_iter().chain(others) {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(essence(&record(path, &windows)), essence(&record(path, text)), "{path}");
    }
}

#[test]
fn tests_are_marked_only_in_test_files() {
    let tests = |path, text| -> Vec<_> {
        record(path, text)
            .symbols
            .into_iter()
            .filter(|it| it.is_test)
            .map(|it| it.qualname)
            .collect()
    };
    let python = "def test_a(): ...\ndef helper(): ...\nclass TestB:\n  def test_c(self): ...";
    assert_eq!(tests("tests/unit.py", python), ["test_a", "TestB.test_c"]);
    assert!(tests("src/probe.py", python).is_empty());
    assert_eq!(
        tests("a.spec.ts", "describe('cart', () => { it.only('adds up', () => {}); });"),
        ["cart.adds up"]
    );
    assert!(is_test_path("pkg/cart_test.go") && !is_test_path("src/latest.py"));
}

#[test]
fn languages_are_told_by_name() {
    assert_eq!(Language::of_path("a/b.d.TS"), Some(Language::TypeScript));
    assert_eq!(Language::of_path("api/.env.local"), Some(Language::Env));
    assert_eq!(Language::of_path("web/package-lock.json"), None);
    assert_eq!(Language::of_path("a.py/README"), None);
}

#[test]
fn a_record_survives_serialisation() {
    let record = record("cart.ts", TYPESCRIPT);
    assert_eq!(
        postcard::from_bytes::<FileRecord>(&postcard::to_stdvec(&record).unwrap()).unwrap(),
        record
    );
}
