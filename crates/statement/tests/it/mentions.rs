use moorline_statement::{Statement, code_spans, declared_names};

macro_rules! deliberate {
    ($($name:ident: $note:literal => $($mention:literal),*;)+) => {$(
        #[test]
        fn $name() {
            let mentions = Statement::of("", $note).mentions.into_iter().filter(|it| it.is_deliberate());
            let expected: &[&str] = &[$($mention),*];
            assert_eq!(mentions.map(|it| it.text).collect::<Vec<_>>(), expected);
        }
    )+};
}

deliberate! {
    a_call_and_a_file: "net_price() in billing.py ignores it." => "net_price", "billing.py";
    a_dotted_name_before_a_full_stop: "Rounding is in Cart.total." => "Cart.total";
    a_path_with_a_line: "See src/cart.py:75, at the end." => "src/cart.py:75";
    a_dunder_is_no_emphasis: "Cart.__init__ and _private_name are slow." => "Cart.__init__", "_private_name";
    a_variable_and_a_flag: "Set SHOP_DEBUG=1 or pass --dry-run." => "SHOP_DEBUG", "--dry-run";
    a_ruby_method: "In dispatch!, files come first! Then routes." => "dispatch";
    a_task: "Run `npm run lint:fix` first." => "lint:fix";
    a_name_in_a_script_without_spaces: "函数net_price()忽略货币。" => "net_price";
    a_branch_is_no_name: "Never force-push to `main`." =>;
    a_keyword_is_no_name: "Returns `None` when cold, e.g. at start." =>;
    a_product_is_no_name: "We use GitHub, TypeScript and Node.js and/or APIs." =>;
    a_link_is_no_path: "See https://example.com/a/b.html and 10.0.0.0/8." =>;
}

#[test]
fn code_spans_leave_out_fenced_blocks() {
    let text = "`one` and ``two``\n\n```\n`three`\n```\n";
    assert_eq!(code_spans(text).collect::<Vec<_>>(), ["one", "two"]);
}

macro_rules! declarations {
    ($($name:ident: $line:literal => $declares:literal;)+) => {$(
        #[test]
        fn $name() {
            assert_eq!(declared_names($line).any(|it| it == "total"), $declares);
        }
    )+};
}

declarations! {
    a_python_function: "    async def total(self):" => true;
    a_rust_function: "pub(crate) fn total<T>(items: &[T]) -> u32 {" => true;
    a_go_method: "func (c *Cart) total() int {" => true;
    a_java_method: "  public static List<Item> total(int count) {" => true;
    a_typescript_method: "  total(items: Item[]): number {" => true;
    a_cpp_definition: "int Cart::total() const {" => true;
    a_ruby_class_method: "  def self.total" => true;
    a_typed_constant: "export const total: number = 3;" => true;
    a_field: "    total int" => true;
    a_call: "    total(items)" => false;
    a_call_of_a_member: "    cart.total(items);" => false;
    a_returned_call: "    return total(items)" => false;
}
