//! HCL. Blocks have the names by which Terraform refers to them, such as `var.region` and `aws_vpc.main`.

use super::prelude::*;

pub(crate) static FRONTEND: Frontend = frontend!(tree_sitter_hcl::LANGUAGE, OUTLINE);

static OUTLINE: Outline = Outline {
    rules: &[
        qualifier(&["block"]).when("identifier=locals").called("local"),
        symbol(Variable, &["block"])
            .when("identifier:first &*=variable/output")
            .named_by(block)
            .with_members(),
        symbol(Class, &["block"]).named_by(block),
        symbol(Variable, &["attribute"]).name("identifier"),
    ],
    uses: &[Use::Call(&["function_call"], "identifier"), Use::Read(&["get_attr"], "identifier")],
    bodies: "=|block_start",
    comment: "#",
    doc: |block| {
        select(block, "body attribute identifier=description ^attribute expression literal_value string_lit template_literal").pop().map(Node::text)
    },
    formatting: Formatting {
        optional: &[(&[","], &["object"])],
        brackets: &[(&["object_elem"], "", ",")],
        strings: &["string_lit", "quoted_template"],
        indented: &["heredoc_template"],
        interpolations: &["template_interpolation"],
        ..Formatting::DEFAULT
    },
    ..Outline::DEFAULT
};

fn block<'a>(_: &Outline, block: Node<'a>) -> Vec<Named<'a>> {
    let labels = select(block, "identifier|string_lit");
    let mut words: Vec<_> = labels.iter().map(|label| label.text().trim_matches('"')).collect();
    match &mut words[..] {
        ["resource" | "dynamic", _, ..] => drop(words.remove(0)),
        [first @ "variable", _] => *first = "var",
        _ => {}
    }
    labels.last().map(|&name| Named::dotted(name, &words.join("."))).into_iter().collect()
}
