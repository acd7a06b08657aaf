//! The names inside declarators, such as `f` in `*(*f)(int)`.

use super::TYPES;
use crate::outline::Outline;
use crate::outline::lexer::{Dialect, Sort, lex};
use crate::outline::rule::{Named, spelling};
use crate::parse::Node;
use crate::record::{PROTOTYPE, SymbolKind};

/// The functions or variables that a declaration declares.
pub(super) fn declarators<'a>(outline: &Outline, node: Node<'a>) -> Vec<Named<'a>> {
    let is_definition = node.kind() == "function_definition";
    let defines_type =
        node.field("type").is_some_and(|ty| has_body(ty) && ty.field("name").is_some());
    let declare = |declarator: Node<'a>| {
        let (name, function) = unwrap(declarator)?;
        if let Some(made) =
            function.filter(|_| is_definition).and_then(|it| made_by_macro(node, name, it))
        {
            return Some(made);
        }
        let mut named = name_of(outline, name);
        named.is_owner = !defines_type;
        if let Some(function) = function.or_else(|| cast_parameters(name)) {
            // Without a type, and outside a class, it is the use of a macro.
            let is_member =
                node.ancestors().take(3).any(|it| it.kind() == "field_declaration_list");
            if !is_definition && !is_member && node.field("type").is_none() {
                return None;
            }
            named.kind = Some(SymbolKind::Function);
            if node.is_of(&super::CPP.grammar) {
                named.overload = parameter_types(function);
            }
        }
        let is_extern = node.children().any(|it| it.text() == "extern")
            && declarator.kind() != "init_declarator";
        if !is_definition && (named.kind.is_some() || is_extern) {
            named.overload.push_str(PROTOTYPE);
        }
        Some(named)
    };
    node.fields("declarator").filter_map(declare).collect()
}

/// The names that a `typedef` gives, and the tag of the type that it defines.
pub(super) fn type_names<'a>(outline: &Outline, node: Node<'a>) -> Vec<Named<'a>> {
    let names = node.fields("declarator").filter_map(unwrap);
    let mut names: Vec<_> = names.map(|(name, _)| name_of(outline, name)).collect();
    let ty = node.field("type").filter(|ty| TYPES.contains(&ty.kind()));
    let tag = ty.and_then(|ty| ty.field("name"));
    if ty.is_some_and(has_body) {
        let tag = tag.filter(|tag| names.iter().all(|it| it.name != tag.text()));
        names.extend(tag.map(|tag| name_of(outline, tag)));
        return names;
    }
    for named in &mut names {
        named.kind = Some(SymbolKind::Alias);
        if tag.is_some_and(|tag| tag.text() == named.name) {
            named.overload.push_str(PROTOTYPE);
        }
    }
    names
}

fn has_body(ty: Node<'_>) -> bool {
    ty.field("body").is_some()
}

/// The name in a declarator, and the declarator with its parameters if it names a function.
fn unwrap(mut declarator: Node<'_>) -> Option<(Node<'_>, Option<Node<'_>>)> {
    let mut function = None;
    while declarator.kind().ends_with("_declarator") {
        function = match declarator.kind() {
            "function_declarator" => Some(declarator),
            "parenthesized_declarator" | "attributed_declarator" => function,
            _ => None,
        };
        let is_inner = |it: &Node<'_>| {
            it.kind().ends_with("declarator")
                || it.kind().contains("identifier")
                || it.kind().ends_with("name")
        };
        declarator = declarator
            .field("declarator")
            .or_else(|| declarator.named_children().find(is_inner))?;
    }
    Some((declarator, function))
}

fn name_of<'a>(outline: &Outline, name: Node<'a>) -> Named<'a> {
    let mut dotted = outline.dotted(name);
    // `operator bool() const`
    if cast_parameters(name).is_some() {
        dotted.truncate(dotted.find('(').unwrap_or(dotted.len()));
        dotted = dotted.replacen("operator", "operator ", 1);
    }
    Named::dotted(name, &dotted)
}

fn cast_parameters(name: Node<'_>) -> Option<Node<'_>> {
    let last = std::iter::successors(Some(name), |it| it.field("name")).last()?;
    let cast = Some(last).filter(|it| it.kind() == "operator_cast")?;
    cast.descendants().find(|it| it.kind() == "abstract_function_declarator")
}

/// `(int,constCart&)const`: the parameters without their names and defaults.
fn parameter_types(function: Node<'_>) -> String {
    let ty = |parameter: Node<'_>| {
        let parts = parameter.children().take_while(|it| it.kind() != "=");
        let leaves = parts
            .flat_map(Node::descendants)
            .filter(|it| it.is_leaf() && it.kind() != "identifier");
        leaves.map(Node::text).collect::<String>()
    };
    let types: Vec<_> = function.items("parameters").map(ty).filter(|it| it != "void").collect();
    let qualifiers =
        function.children().filter(|it| matches!(it.kind(), "type_qualifier" | "ref_qualifier"));
    format!("({}){}", types.join(","), qualifiers.map(spelling).collect::<String>())
}

/// `TEST(Cart, Total) {}` defines `Cart.Total`, and `TEST_CASE("empty") {}` defines `empty`.
fn made_by_macro<'a>(
    definition: Node<'a>,
    name: Node<'a>,
    function: Node<'a>,
) -> Option<Named<'a>> {
    let word = name.source(definition.bytes().start..name.bytes().end);
    if !super::macros::is_macro(word) || definition.parent_kind() == "field_declaration_list" {
        return None;
    }
    let arguments: Vec<_> = lex(function.field_text("parameters"), Dialect::C).collect();
    let words: Vec<_> = arguments.iter().filter(|it| it.sort != Sort::Mark).collect();
    let mut named = Named::new(name, words.first()?.text.trim_matches('"'));
    if let [suite, case] = words[..]
        && case.sort == Sort::Word
    {
        named = Named { qualifier: suite.text.to_owned(), ..Named::new(name, case.text) };
    }
    Some(Named { kind: Some(SymbolKind::Function), ..named })
}
