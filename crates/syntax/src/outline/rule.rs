//! What a node declares, and under which names.

use super::select::{Selector, select};
use super::{Kinds, Outline};
use crate::parse::Node;
use crate::record::SymbolKind;
use crate::summary;

/// What the nodes of some kinds declare.
#[derive(Clone, Copy)]
#[allow(clippy::struct_excessive_bools, reason = "independent options of a table's row")]
pub(super) struct Rule {
    pub(super) nodes: Kinds,
    pub(super) role: Role,
    name: Naming,
    when: Option<Selector>,
    unless: Option<Selector>,
    qualifier: Option<Selector>,
    overload: Option<Selector>,
    tag: &'static str,
    pub(super) body: Option<Selector>,
    pub(super) has_members: bool,
    pub(super) is_of_class: bool,
    pub(super) has_clauses: bool,
    pub(super) is_test: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Symbol(SymbolKind),
    /// It is no symbol, but qualifies those in its body, or else those after it: a namespace or extension.
    Qualifier,
    /// Nothing in it is declared or used.
    Ignored,
}

#[derive(Clone, Copy)]
enum Naming {
    At(Selector),
    Fixed(&'static str),
    By(for<'a> fn(&Outline, Node<'a>) -> Vec<Named<'a>>),
}

/// One name that a node declares.
pub(super) struct Named<'a> {
    pub(super) node: Node<'a>,
    /// What the declaration itself puts before the name, dotted.
    pub(super) qualifier: String,
    pub(super) name: String,
    /// What tells it from others of its name.
    pub(super) overload: String,
    /// Its kind, if not the rule's.
    pub(super) kind: Option<SymbolKind>,
    /// Whether what is declared inside the node is declared inside this symbol.
    pub(super) is_owner: bool,
}

impl<'a> Named<'a> {
    /// `name`, taken whole.
    pub(super) fn new(node: Node<'a>, name: impl Into<String>) -> Self {
        let (qualifier, overload) = Default::default();
        Self { node, qualifier, name: name.into(), overload, kind: None, is_owner: true }
    }

    pub(super) fn dotted(node: Node<'a>, dotted: &str) -> Self {
        match dotted.rsplit_once('.').filter(|(_, name)| !name.is_empty()) {
            Some((outer, name)) => Self { qualifier: outer.to_owned(), ..Self::new(node, name) },
            None => Self::new(node, dotted),
        }
    }
}

pub(super) const fn symbol(kind: SymbolKind, nodes: Kinds) -> Rule {
    Rule {
        nodes,
        role: Role::Symbol(kind),
        name: Naming::At(".name:first"),
        when: None,
        unless: None,
        qualifier: None,
        overload: None,
        tag: "",
        has_members: matches!(kind, SymbolKind::Class | SymbolKind::Interface),
        body: None,
        is_of_class: false,
        has_clauses: false,
        is_test: false,
    }
}

pub(super) const fn qualifier(nodes: Kinds) -> Rule {
    Rule { role: Role::Qualifier, ..symbol(SymbolKind::Class, nodes) }
}

pub(super) const fn ignored(nodes: Kinds) -> Rule {
    Rule { role: Role::Ignored, ..symbol(SymbolKind::Class, nodes).called("ignored") }
}

impl Rule {
    /// Where its names are, if not in the field `name`.
    pub(super) const fn name(self, selector: Selector) -> Self {
        Self { name: Naming::At(selector), ..self }
    }

    /// Its name, which is not written out.
    pub(super) const fn called(self, name: &'static str) -> Self {
        Self { name: Naming::Fixed(name), ..self }
    }

    /// Finds the names that no selector can.
    pub(super) const fn named_by(
        self,
        find: for<'a> fn(&Outline, Node<'a>) -> Vec<Named<'a>>,
    ) -> Self {
        Self { name: Naming::By(find), ..self }
    }

    pub(super) const fn when(self, selector: Selector) -> Self {
        Self { when: Some(selector), ..self }
    }

    pub(super) const fn unless(self, selector: Selector) -> Self {
        Self { unless: Some(selector), ..self }
    }

    /// Where it names the type that it extends.
    pub(super) const fn extending(self, selector: Selector) -> Self {
        Self { qualifier: Some(selector), ..self }
    }

    /// Where the parameters' types are that tell its overloads apart.
    pub(super) const fn overloads(self, selector: Selector) -> Self {
        Self { overload: Some(selector), ..self }
    }

    /// Tells its key from that of another sort of symbol with the same name.
    pub(super) const fn tagged(self, tag: &'static str) -> Self {
        Self { tag, ..self }
    }

    /// The variables inside it are symbols too, as those of a class are.
    pub(super) const fn with_members(self) -> Self {
        Self { has_members: true, ..self }
    }

    /// One step that matches what ends its signature, if not the language's usual one.
    pub(super) const fn body(self, step: Selector) -> Self {
        Self { body: Some(step), ..self }
    }

    /// It stands in a method, and is a member of that method's class.
    pub(super) const fn of_class(self) -> Self {
        Self { is_of_class: true, ..self }
    }

    /// Neighbours with the same key are one symbol.
    pub(super) const fn in_clauses(self) -> Self {
        Self { has_clauses: true, ..self }
    }

    /// It is a test that is named by a title, and only in a file of tests.
    pub(super) const fn test(self) -> Self {
        Self { is_test: true, ..self }
    }

    /// The names that `node` declares by this rule. None if the rule is not about it.
    pub(super) fn names<'a>(&self, outline: &Outline, node: Node<'a>) -> Vec<Named<'a>> {
        let finds = |selector| !select(node, selector).is_empty();
        if !self.when.is_none_or(finds) || self.unless.is_some_and(finds) {
            return Vec::new();
        }
        let read = |name: Node<'a>| match name.text() {
            title if self.is_test => {
                Named::new(name, summary::signature(title.trim_matches(['"', '\''])))
            }
            _ => Named::dotted(name, &outline.dotted(name)),
        };
        let mut names = match self.name {
            Naming::At(selector) => select(node, selector).into_iter().map(read).collect(),
            Naming::Fixed(name) => vec![Named::new(node, name)],
            Naming::By(find) => find(outline, node),
        };
        names.retain(|named| !named.name.is_empty());
        for named in &mut names {
            if let Some(&extended) =
                self.qualifier.map(|it| select(node, it)).iter().flatten().next()
            {
                named.qualifier = outline.dotted(extended);
            }
            if let Some(selector) = self.overload {
                let types: Vec<_> = select(node, selector).into_iter().map(spelling).collect();
                named.overload = format!("({})", types.join(","));
            }
            named.overload.push_str(self.tag);
        }
        names
    }
}

impl Outline {
    /// A name with dots between its parts, and without sigils, quotes or type arguments.
    pub(super) fn dotted(&self, name: Node<'_>) -> String {
        if self.paths.contains(&name.kind()) {
            return parts(name).map(|part| self.dotted(part)).collect::<Vec<_>>().join(".");
        }
        let text = if name.is_leaf() { name.text().trim().to_owned() } else { spelling(name) };
        if let Some(quoted) =
            text.strip_prefix(['`', '"', '\'']).and_then(|it| it.strip_suffix(['`', '"', '\'']))
        {
            return quoted.to_owned();
        }
        // In PHP the dollar is a token of its own. Elsewhere it is a letter.
        let bare = if name.is_leaf() { &text } else { text.trim_start_matches('$') }
            .trim_matches(['@', ':']);
        if bare.contains(char::is_alphanumeric) { bare.to_owned() } else { text }
    }
}

/// The names that a path is made of.
pub(super) fn parts(path: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_arguments = |kind: &str| kind.ends_with("arguments") || kind.ends_with("argument_list");
    path.named_children().filter(move |part| !is_arguments(part.kind()))
}

/// A node's text without layout or comments.
pub(super) fn spelling(node: Node<'_>) -> String {
    let leaves = node.descendants().filter(|it| it.is_leaf() && !it.is_comment());
    leaves.take(200).map(|leaf| leaf.text().trim()).collect()
}
