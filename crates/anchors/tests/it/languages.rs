//! Anchors in the languages that are outlined.

use moorline_anchors::Anchor;
use moorline_anchors::State::{Changed, Fresh, Missing, Moved};

use moorline_store::notes::{Kind, NoteText};

use crate::project::Project;

/// Where a note that only mentions `spelling` is moored.
fn mentioned(project: &Project, spelling: &str) -> Vec<String> {
    let text =
        NoteText::new(String::new(), format!("`{spelling}` must stay as it is."), Kind::Fact);
    project
        .tree_view()
        .moor_mentions(&text)
        .unwrap()
        .anchors
        .iter()
        .map(Anchor::reference)
        .collect()
}

/// `Cart.total` is followed through a new layout, an edit, a move and its removal.
fn follows(path: &str, spelling: &str, text: &str) {
    let project = Project::new(&[(path, text)]);
    let anchor = project.moor(spelling);
    assert_eq!(mentioned(&project, spelling), [anchor.reference()]);
    project.write(path, text.replace('\n', "\n\n").replace("  ", "\t"));
    project.assert(&anchor, Fresh, None);
    project.write(path, text.replace("19", "21"));
    project.assert(&anchor, Changed, None);
    project.remove(path);
    project.write(&format!("billing/{path}"), text);
    project.assert(&anchor, Moved, Some(&format!("billing/{path}::{}", anchor.written.qualname)));
    project.remove(&format!("billing/{path}"));
    project.assert(&anchor, Missing, None);
}

macro_rules! follows {
    ($($name:ident: $path:literal, $spelling:literal, $text:literal;)*) => {$(
        #[test]
        fn $name() {
            follows($path, $spelling, $text);
        }
    )*};
}

follows! {
    c: "cart.c", "cart_total()", "int cart_total(int net)\n{\n  return net * rate(19);\n}\n";
    cpp: "cart.cc", "shop::Cart::total", "namespace shop {\nint Cart::total() {\n  return net * rate(19);\n}\n}\n";
    csharp: "Cart.cs", "Cart.Total", "namespace Shop;\nclass Cart {\n  int Total() => Net * Rate(19);\n}\n";
    dart: "cart.dart", "Cart.total", "class Cart {\n  int total() => net * rate(19);\n}\n";
    elixir: "cart.ex", "Shop.Cart.total/1", "defmodule Shop.Cart do\n  def total(net), do: net * rate(19)\nend\n";
    hcl: "main.tf", "var.tax_rate", "variable \"tax_rate\" {\n  default = 19\n}\n";
    kotlin: "Cart.kt", "Cart.total", "class Cart {\n  fun total() = net * rate(19)\n}\n";
    lua: "cart.lua", "cart.total", "local M = {}\nfunction M.total(net)\n  return net * rate(19)\nend\nreturn M\n";
    lua_method: "cart.lua", "Cart:total()", "function Cart:total()\n  return self.net * rate(19)\nend\n";
    php: "Cart.php", "Shop\\Cart::total", "<?php\nnamespace Shop;\nclass Cart {\n  function total() { return $this->net * rate(19); }\n}\n";
    php_property: "Cart.php", "Cart::$rate", "<?php\nclass Cart {\n  static $rate = 19;\n}\n";
    ruby: "cart.rb", "Cart#taxed?", "class Cart\n  def taxed?\n    net * rate(19) > net\n  end\nend\n";
    scala: "Cart.scala", "Cart.total", "class Cart {\n  def total = net * rate(19)\n}\n";
    scala_on_one_line: "Cart.scala", "Cart.TaxRate", "object Cart { val TaxRate = standard(19) * region.share }\n";
    shell: "cart.sh", "cart_total", "cart_total() {\n  rate 19 \"$net\"\n}\n";
    sql: "cart.sql", "carts.tax_rate", "CREATE TABLE carts (\n  id int,\n  tax_rate int DEFAULT 19\n);\n";
    swift_extension: "Cart.swift", "Cart.total", "extension Cart {\n  func total() -> Int { net * rate(19) }\n}\n";
}

#[test]
fn a_definition_stands_for_its_declaration_in_a_header() {
    let project = Project::new(&[
        ("cart.h", "class Cart {\n  int total() const;\n  virtual int size() = 0;\n};\n"),
        ("cart.cc", "int Cart::total() const { return 1; }\nCart::~Cart() {}\n"),
    ]);
    assert_eq!(project.moor("Cart::total").written.path, "cart.cc");
    assert_eq!(mentioned(&project, "Cart::total"), ["cart.cc::Cart.total"]);
    assert_eq!(project.moor("cart.h::Cart::total").written.path, "cart.h");
    assert_eq!(project.moor("Cart::~Cart").written.qualname, "Cart.~Cart");
    assert_eq!(project.moor("Cart::size").written.path, "cart.h");
}

#[test]
fn an_overload_is_named_by_its_types_and_judged_alone() {
    let text = "class Cart {\n  int Total() => 1;\n  int Total(int rate, bool net) => 2;\n}\n";
    let project = Project::new(&[("Cart.cs", text)]);
    assert!(project.refusal("Cart.Total").0.contains("ambiguous"));
    let (plain, rated) = (project.moor("Cart.Total()"), project.moor("Cart.cs::Total(int, bool)"));
    project.write(
        "Cart.cs",
        text.replace("=> 2", "=> 3").replace("{\n", "{\n  int Total(long a) => 0;\n"),
    );
    project.assert(&plain, Fresh, None);
    project.assert(&rated, Changed, None);
}

#[test]
fn a_member_is_followed_into_another_part_of_its_class() {
    let member = "  int Total() => Items.Sum(item => item.Cents);\n";
    let project = Project::new(&[
        ("Cart.cs", &format!("partial class Cart {{\n{member}}}\n")),
        ("Cart.Prices.cs", "partial class Cart {\n}\n"),
    ]);
    let anchor = project.moor("Cart.Total");
    project.write("Cart.cs", "partial class Cart {\n}\n");
    project.write("Cart.Prices.cs", format!("partial class Cart {{\n{member}}}\n"));
    project.assert(&anchor, Moved, Some("Cart.Prices.cs::Cart.Total"));
}

#[test]
fn each_branch_of_a_condition_counts_for_a_name() {
    let text = "#ifdef BIG\n#define LIMIT 50\nint size() { return 1; }\n#else\n#define LIMIT 5\nint size() { return 2; }\n#endif\n";
    let project = Project::new(&[("cart.c", text)]);
    let anchors = [project.moor("LIMIT"), project.moor("size")];
    project.write("cart.c", text.replace("LIMIT 5\n", "LIMIT 6\n").replace("return 2", "return 3"));
    for anchor in &anchors {
        project.assert(anchor, Changed, None);
    }
}

#[test]
fn a_function_is_followed_from_a_source_file_into_a_header() {
    let text = "static int clamp_count(int count) { return count > limit ? limit : count; }\n";
    let project = Project::new(&[("cart.c", text)]);
    let anchor = project.moor("clamp_count");
    project.write("cart.c", "#include \"cart.h\"\n");
    project.write("cart.h", text);
    project.assert(&anchor, Moved, Some("cart.h::clamp_count"));
}
