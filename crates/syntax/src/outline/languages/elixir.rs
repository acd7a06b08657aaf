//! Elixir, in which every declaration is a call. The clauses of a function are one symbol.

use super::prelude::*;

pub(crate) static FRONTEND: Frontend = frontend!(tree_sitter_elixir::LANGUAGE, OUTLINE);

const CALL: Kinds = &["call"];
const ATTRIBUTE: Kinds = &["unary_operator"];

static OUTLINE: Outline = Outline {
    rules: &[
        symbol(Class, CALL).when(".target=defmodule").name("arguments alias|atom|dot"),
        symbol(Interface, CALL).when(".target=defprotocol").name("arguments alias"),
        symbol(Class, CALL).when(".target=defimpl").named_by(implementation),
        symbol(Function, CALL)
            .when(".target=def/defp/defmacro/defmacrop/defguard/defguardp/defdelegate/defn/defnp")
            .named_by(|_, call| head(select(call, "arguments *:first")))
            .in_clauses(),
        symbol(Variable, &["pair"]).when("^keywords ^list? ^arguments ^call .target=defstruct/defexception").name(".key").body(".value"),
symbol(Variable, &["atom"]).when("^list ^arguments ^call .target=defstruct/defexception").name("&atom"),
ignored(CALL).when(".target=type/typep/opaque/callback/macrocallback ^call ^unary_operator"),
        symbol(Function, CALL).when(".target=test/property").name("arguments string:first").test(),
        symbol(Function, ATTRIBUTE)
            .when(".operand .target=callback/macrocallback")
            .named_by(|_, attribute| head(select(attribute, ".operand arguments *:first"))),
        symbol(Alias, ATTRIBUTE)
            .when(".operand .target=type/typep/opaque")
            .named_by(|_, attribute| head(select(attribute, ".operand arguments *:first"))),
        ignored(ATTRIBUTE).when(
            ".operand .target=doc/moduledoc/typedoc/spec/impl/behaviour/derive/tag/moduletag/compile/dialyzer/deprecated",
        ),
        symbol(Variable, ATTRIBUTE).when("@").name(".operand .target").body("arguments"),
    ],
    uses: &[Use::Call(CALL, ".target")],
    paths: &["dot"],
    bodies: "do_block|keywords",
    comment: "#",
    doc,
    formatting: Formatting {
        optional: &[(&[";"], &[]), (&["(", ")"], &["arguments", "block"])],
        brackets: &[(&["arguments"], "(", ")")],
        indented: &["string", "charlist", "sigil"],
        strings: &["quoted_atom"],
        interpolations: &["interpolation"],
        numbers: &["integer", "float"],
        ..Formatting::DEFAULT
    },
    ..Outline::DEFAULT
};

/// The name and arity in `total(a, b) when a > 0`, `total(a) :: b` or `a + b`.
fn head(mut found: Vec<Node<'_>>) -> Vec<Named<'_>> {
    let is_guarded = |head: &Node<'_>| matches!(head.field_text("operator"), "when" | "::");
    let heads =
        std::iter::successors(found.pop(), |head| head.field("left").filter(|_| is_guarded(head)));
    let named = heads.last().and_then(|head| {
        let (name, arity) = match head.kind() {
            "identifier" => (head, 0),
            "call" => {
                (head.field("target").filter(|it| it.is_leaf())?, select(head, "arguments *").len())
            }
            _ => (head.field("operator")?, head.named_children().count()),
        };
        Some(Named { overload: format!("/{arity}"), ..Named::new(name, name.text()) })
    });
    named.into_iter().collect()
}

/// `defimpl Protocol, for: Type` makes the module `Protocol.Type`.
fn implementation<'a>(_: &Outline, call: Node<'a>) -> Vec<Named<'a>> {
    let mut names = select(call, "arguments alias:first");
    names.extend(select(call, "arguments keywords pair:first .value &alias, arguments keywords pair:first .value alias:first"));
    let dotted = names.iter().map(|name| name.text()).collect::<Vec<_>>().join(".");
    names.first().map(|&name| Named::dotted(name, &dotted)).into_iter().collect()
}

/// The `@moduledoc` in a module, or the `@doc` among the attributes before a function.
fn doc(node: Node<'_>) -> Option<&str> {
    const TEXT: &str =
        ".operand .target=doc/moduledoc/typedoc ^call arguments string|sigil quoted_content:first";
    let attributes = if matches!(node.field_text("target"), "defmodule" | "defprotocol") {
        select(node, "do_block unary_operator:first")
    } else if node.kind() == "call" {
        node.preceding()
            .take_while(|it| it.kind() == "unary_operator" && !it.text().starts_with("@moduledoc"))
            .collect()
    } else {
        node.previous()
            .into_iter()
            .filter(|it| it.text().starts_with("@typedoc") || it.text().starts_with("@doc"))
            .collect()
    };
    attributes.into_iter().find_map(|it| select(it, TEXT).pop()).map(Node::text)
}
