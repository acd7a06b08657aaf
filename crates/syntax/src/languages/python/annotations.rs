//! Type annotations and aliases.

use super::{Walker, last_name, last_name_text, string_contents};
use crate::languages::text::split_outside;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{
    BindingKind, Callable, Expr, ExprId, List, Parameter, ReferenceKind, ScopeKind, SymbolKind,
};
use crate::recorder::Declaration;

/// Annotations inside strings are read to this depth.
const MAX_QUOTED_DEPTH: usize = 8;

/// The prelude's class for a name of `typing` or `collections` that takes type arguments.
fn container(name: &str) -> Option<&'static str> {
    Some(match name {
        "List" | "list" | "Sequence" | "MutableSequence" | "Collection" | "Deque" | "deque" => {
            "list"
        }
        "Set" | "set" | "FrozenSet" | "frozenset" | "AbstractSet" | "MutableSet" => "set",
        "Dict" | "dict" | "Mapping" | "MutableMapping" | "DefaultDict" | "defaultdict"
        | "OrderedDict" => "dict",
        "Iterable"
        | "Iterator"
        | "Generator"
        | "AsyncIterable"
        | "AsyncIterator"
        | "AsyncGenerator"
        | "ContextManager"
        | "AsyncContextManager"
        | "AbstractContextManager"
        | "AbstractAsyncContextManager" => "Iterator",
        _ => return None,
    })
}

/// Whether subscripting this makes a type, so that assigning the result declares an alias.
pub(super) fn is_type_former(base: Node<'_>) -> bool {
    let name = last_name_text(base);
    container(name).is_some()
        || matches!(
            name,
            "Union" | "Optional" | "Annotated" | "Callable" | "Tuple" | "tuple" | "Type"
        )
}

impl<'a> WalkTypes<'a> for Walker<'a, '_> {
    fn ty(&mut self, node: Node<'a>) -> ExprId {
        match node.kind() {
            "type" | "parenthesized_expression" => {
                node.first_named().map_or(ExprId::UNKNOWN, |ty| self.ty(ty))
            }
            "identifier" | "attribute" | "member_type" => self.named_type(node.text(), node),
            "string" => self.quoted(string_contents(node).unwrap_or_default(), node, 0),
            "union_type" | "binary_operator" => {
                let sides = self.types(node);
                self.out.union(&sides)
            }
            "generic_type" | "subscript" => self.generic(node),
            "list" => {
                let items = self.types(node);
                self.out.tuple(&items)
            }
            "ellipsis" => self.out.expr(Expr::Spread),
            _ => self.visit(node),
        }
    }
}

impl<'a> Walker<'a, '_> {
    fn named_type(&mut self, dotted: &str, node: Node<'a>) -> ExprId {
        match dotted.rsplit('.').next() {
            Some("Self") => self.out.this(),
            Some("None") => self.out.expr(Expr::Null),
            Some("Any" | "object" | "") => ExprId::UNKNOWN,
            _ => {
                let ty = self.dotted(dotted);
                self.out.refer(ReferenceKind::UsesType, ty, node);
                ty
            }
        }
    }

    fn generic(&mut self, node: Node<'a>) -> ExprId {
        let Some(base) = node.first_named() else { return ExprId::UNKNOWN };
        let holder = node.child("type_parameter");
        let arguments = holder.unwrap_or(node).named_children().skip(usize::from(holder.is_none()));
        if last_name_text(base) == "Literal" {
            let values: Vec<_> = arguments.map(|value| self.visit(value)).collect();
            return self.out.union(&values);
        }
        let arguments: Vec<_> = arguments.map(|argument| self.ty(argument)).collect();
        self.applied(base.text(), &arguments, base)
    }

    /// The type `base[arguments]`.
    fn applied(&mut self, base: &str, arguments: &[ExprId], node: Node<'a>) -> ExprId {
        let name = base.rsplit('.').next().unwrap_or(base);
        let first = arguments.first().copied().unwrap_or_default();
        match name {
            "Optional" | "ClassVar" | "Final" | "Required" | "NotRequired" | "Awaitable"
            | "Mapped" => first,
            "Coroutine" => arguments.last().copied().unwrap_or_default(),
            "Annotated" => self.annotated(first, arguments),
            "Union" => self.out.union(arguments),
            "Type" | "type" => self.out.wrap(Expr::TypeOf, first),
            "Tuple" | "tuple"
                if arguments.last().is_some_and(|&last| self.out.record[last] == Expr::Spread) =>
            {
                self.out.builtin("list", &[first])
            }
            "Tuple" | "tuple" => self.out.tuple(arguments),
            "Callable" => self.function_type(first, arguments.get(1).copied().unwrap_or_default()),
            _ => {
                let class = self.named_type(base, node);
                let is_own = self.out.bound(base).is_some_and(|binding| {
                    binding.import.is_none_or(|import| {
                        let module = &self.out.record[self.out.record[import].module];
                        !["typing", "collections", "contextlib"]
                            .iter()
                            .any(|known| module.starts_with(known))
                    })
                });
                match container(name).filter(|_| !is_own) {
                    Some(container) => self.out.builtin(container, arguments),
                    None => self.out.apply(class, arguments),
                }
            }
        }
    }

    /// `Annotated[T, Depends(provider)]` is `T`, and remembers the provider for those who use it through an alias.
    fn annotated(&mut self, ty: ExprId, arguments: &[ExprId]) -> ExprId {
        let record = &self.out.record;
        let provider = arguments.iter().find_map(|&argument| match record[argument] {
            Expr::Call { arguments, .. }
                if matches!(record.last_name(argument), Some("Depends" | "Security")) =>
            {
                Some(record[arguments].first().copied().unwrap_or(ty))
            }
            _ => None,
        });
        provider.map_or(ty, |provider| self.out.expr(Expr::Injected { ty, provider }))
    }

    fn function_type(&mut self, parameters: ExprId, returns: ExprId) -> ExprId {
        let parameters = match self.out.record[parameters] {
            Expr::Tuple(types) => self.out.record[types]
                .iter()
                .map(|&ty| Parameter { ty, ..Parameter::default() })
                .collect(),
            _ => Vec::new(),
        };
        let callable = self.out.new_callable();
        self.out.record[callable] = Callable { parameters, returns, ..Callable::default() };
        self.out.expr(Expr::Lambda(callable))
    }

    /// A forward reference: an annotation inside a string.
    fn quoted(&mut self, text: &str, node: Node<'a>, depth: usize) -> ExprId {
        if depth > MAX_QUOTED_DEPTH {
            return ExprId::UNKNOWN;
        }
        let parts = |walker: &mut Self, text: &str, separator| -> Vec<_> {
            split_outside(text, separator, ['[', ']'])
                .map(|part| walker.quoted(part, node, depth + 1))
                .collect()
        };
        let text = text.trim().trim_matches(['"', '\'']);
        if split_outside(text, '|', ['[', ']']).nth(1).is_some() {
            let sides = parts(self, text, '|');
            return self.out.union(&sides);
        }
        match text.strip_suffix(']').and_then(|text| text.split_once('[')) {
            Some((base, _)) if base.ends_with("Literal") => self.out.text(""),
            Some((base, inside)) => {
                let arguments = parts(self, inside, ',');
                if base.is_empty() {
                    self.out.tuple(&arguments)
                } else {
                    self.applied(base, &arguments, node)
                }
            }
            None if text == "..." => self.out.expr(Expr::Spread),
            None if text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.')) => {
                self.named_type(text, node)
            }
            None => ExprId::UNKNOWN,
        }
    }

    /// Binds the `[T, U: Bound]` of a class, function or alias in the current scope.
    pub(super) fn type_parameters(&mut self, list: Option<Node<'a>>) -> List {
        let mut variables = Vec::new();
        for parameter in
            list.into_iter().flat_map(Node::named_children).filter_map(Node::first_named)
        {
            let mut parts = parameter.named_children();
            let variable = self.out.type_variable(parts.next().unwrap_or(parameter).text());
            let bound = parts.next().map_or(ExprId::UNKNOWN, |bound| self.ty(bound));
            self.out.record[variable] = Expr::TypeVariable { bound };
            variables.push(variable);
        }
        self.out.list(&variables)
    }

    pub(super) fn type_alias(&mut self, node: Node<'a>) {
        let (Some(left), Some(right)) =
            (node.field("left").and_then(Node::first_named), node.field("right"))
        else {
            return;
        };
        // The grammar also reads `type(x).name = value` as an alias.
        match last_name(left.first_named().unwrap_or(left))
            .filter(|_| matches!(left.kind(), "identifier" | "generic_type"))
        {
            Some(name) => self.alias(name, node, right, left.child("type_parameter")),
            None => self.children(node),
        }
    }

    pub(super) fn alias(
        &mut self,
        name: Node<'a>,
        node: Node<'a>,
        ty: Node<'a>,
        parameters: Option<Node<'a>>,
    ) {
        let declaration = Declaration::new(SymbolKind::Alias, name, node);
        let symbol = self.out.declare(Declaration { body: ty.bytes().start, ..declaration });
        let outer = std::mem::replace(&mut self.out.owner, symbol);
        self.out.open_scope(ScopeKind::Block);
        self.out.record[symbol].type_parameters = self.type_parameters(parameters);
        self.out.record[symbol].ty = self.ty(ty);
        self.out.close_scope();
        self.out.owner = outer;
        self.out.bind_symbol(symbol, BindingKind::Assigned);
    }
}
