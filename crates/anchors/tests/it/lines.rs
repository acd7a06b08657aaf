use moorline_anchors::State::{Changed, Fresh, Missing, Moved};

use crate::project::{CART, Project};

const SCHEMA: &str = "\
-- The shop
CREATE TABLE carts (id INT);
CREATE TABLE orders (
  cart_id INT REFERENCES carts,
  total_cents INT NOT NULL
);
CREATE INDEX orders_by_cart ON orders (cart_id);
";

#[test]
fn lines_of_code_follow_their_tokens() {
    let project = Project::new(&[("cart.py", CART)]);
    let anchor = project.moor("cart.py:3-4");
    project.write(
        "cart.py",
        format!("import os\n\n{}", CART.replace("amount, 2)", "\n  amount,\n  2,\n)")),
    );
    let verdict = project.judge(&anchor);
    assert_eq!((verdict.state, verdict.reference.as_str()), (Fresh, "cart.py:5-9"));

    project.write("cart.py", format!("import os\n{}", CART.replace(", 2", ", 3")));
    let verdict = project.judge(&anchor);
    assert_eq!((verdict.state, verdict.place.unwrap().lines), (Changed, Some((4, 5))));
    assert!(verdict.diff.unwrap().contains("+        return round(amount, 3)"));
    let confirmed = project.tree_view().confirm(&anchor).unwrap();
    project.assert(&confirmed, Fresh, None);
}

#[test]
fn lines_of_any_text_are_followed() {
    let project = Project::new(&[("schema.sql", SCHEMA)]);
    let anchor = project.moor("schema.sql:4-5");
    let edited = SCHEMA.replace("cents INT", "cents BIGINT");
    let both = "  cart_id INT REFERENCES carts,\n  total_cents INT NOT NULL\n";
    for (text, state) in [
        (format!("\u{feff}BEGIN;\n\n{SCHEMA}").replace('\n', "\r\n"), Fresh),
        (edited.clone(), Changed),
        (edited.replace("TABLE orders", "TABLE sales").replace("INDEX", "UNIQUE INDEX"), Changed),
        (SCHEMA.replace("carts,\n", "carts,\n  note TEXT,\n"), Changed),
        (SCHEMA.replace(both, ""), Missing),
        (String::new(), Missing),
    ] {
        project.write("schema.sql", text);
        project.assert(&anchor, state, None);
    }
    project.remove("schema.sql");
    project.write("db/tables.sql", format!("BEGIN;\n{SCHEMA}"));
    project.assert(&anchor, Moved, Some("db/tables.sql:5-6"));
}

#[test]
fn a_copy_elsewhere_does_not_vouch_for_an_edited_line() {
    let text =
        "def a(x):\n    x.open()\n    return None\n\ndef b(x):\n    x.open()\n    return None\n";
    let project = Project::new(&[("a.py", text)]);
    let (first, second) = (project.moor("a.py:3"), project.moor("a.py:7"));
    project.write("a.py", text.replacen("None", "x", 1));
    project.assert(&first, Changed, None);
    project.assert(&second, Fresh, None);
}

#[test]
fn a_line_that_gains_tokens_at_either_end_has_changed() {
    let around = |line: &str| {
        format!(
            "async def a(order):\n    check(order)\n    {line}\n    log(1)\n\ndef b(order):\n    save(order)\n"
        )
    };
    let project = Project::new(&[("a.py", &around("save(order)"))]);
    let anchor = project.moor("a.py:3");
    for line in ["await save(order)", "x = db.save(order)", "save(order).result()"] {
        project.write("a.py", around(line));
        let verdict = project.judge(&anchor);
        assert_eq!(verdict.state, Changed, "{line}");
        assert!(verdict.diff.unwrap().contains(&format!("+    {line}")));
        project.assert(&project.tree_view().confirm(&anchor).unwrap(), Fresh, None);
    }
    project.write("a.py", around("save(order)  # why").replace("check", "test").replace('1', "2"));
    project.assert(&anchor, Fresh, None);
}

#[test]
fn a_line_that_is_joined_to_its_neighbours_or_lies_in_a_long_string_has_not() {
    let text = "f(\n    one,\n    two,\n    three,\n)\nsql = \"\"\"\nSELECT 1\n\"\"\"\n";
    let project = Project::new(&[("a.py", text)]);
    let anchors = [project.moor("a.py:3"), project.moor("a.py:7")];
    project.write("a.py", text.replace("\n    ", " ").replace(",\n)", ")"));
    project.assert(&anchors[0], Fresh, None);
    project.write("a.py", text.replace("sql", "query"));
    project.assert(&anchors[1], Fresh, None);
}

#[test]
fn an_item_of_a_list_is_fresh_whether_or_not_others_follow_it() {
    for (path, start, item, other, end) in [
        ("a.py", "X = [\n    1,\n", "    22,\n", "    9,\n", "]\n"),
        ("a.rs", "struct S {\n    a: u8,\n", "    b: u16,\n", "    c: u32,\n", "}\n"),
        ("a.ts", "const x = {\n  a: 1,\n", "  b: 22,\n", "  c: 3,\n", "}\n"),
        ("a.go", "package a\nvar x = []int{1,\n", "\t22,\n", "\t9,\n", "}\n"),
        ("A.java", "enum A {\n  B,\n", "  C,\n", "  D,\n", "}\n"),
    ] {
        let (short, long) = ([start, item, end].concat(), [start, item, other, end].concat());
        for (before, after) in [(&short, &long), (&long, &short)] {
            let project = Project::new(&[(path, before)]);
            let anchor = project.moor(&format!("{path}:3"));
            project.write(path, after);
            project.assert(&anchor, Fresh, None);
            project.write(path, [start, item.trim_end(), other, other, end].concat());
            project.assert(&anchor, Changed, None);
        }
    }
}

#[test]
fn a_line_that_keeps_its_text_inside_a_string_has_changed() {
    let project = Project::new(&[("a.py", "X = [\n    1,\n    22,\n    9,\n]\n")]);
    let anchor = project.moor("a.py:3");
    project.write("a.py", "X = [\n    1,\n\"\"\"\n    22,\n\"\"\"\n]\n");
    project.assert(&anchor, Changed, None);
}

#[test]
fn a_line_of_a_long_token_is_judged_without_the_rest() {
    for (path, text) in [
        ("a.py", "sql = \"\"\"\nSELECT other\nFROM mine\nLIMIT 1\n\"\"\"\n"),
        ("a.go", "package a\nimport (\n\t\"mine\"\n\t\"other\"\n)\n"),
    ] {
        let project = Project::new(&[(path, text)]);
        let anchor = project.moor(&format!("{path}:3"));
        project.write(path, text.replace("other", "another"));
        project.assert(&anchor, Fresh, None);
        project.write(path, text.replace("mine", "yours"));
        let verdict = project.judge(&anchor);
        assert_eq!(verdict.state, Changed);
        assert!(!verdict.diff.unwrap().contains("other"));
    }
}

#[test]
fn a_comment_can_be_moored_to() {
    let project = Project::new(&[("a.py", "x = 1\n# never retry\ny = 2\n")]);
    let anchor = project.moor("a.py#L2");
    project.write("a.py", "x = 1\n# always retry\ny = 2\n");
    project.assert(&anchor, Changed, None);
}
