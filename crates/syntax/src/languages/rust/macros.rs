//! Macros: their definitions, and the code in their arguments.
//!
//! A macro is a function symbol, bound under its name and a `!`. Nothing is expanded.

use rustc_hash::FxHashSet;

use super::expressions::CALLABLE;
use super::{Walker, identifier, last_name, string_contents};
use crate::languages::text::is_capitalised;
use crate::languages::walk::Walk;
use crate::parse::{Node, Reparse};
use crate::record::{BindingKind, Expr, ExprId, ReferenceKind, Space, SymbolKind};

pub(super) const GRAFT: Reparse = Reparse {
    opaque: "token_tree",
    except_under: &["attribute", "token_repetition"],
    disguise,
    readings: |opening| match opening {
        b'{' => &[("{", "}"), ("[", "];")],
        _ => &[("[", "];"), ("{", "}")],
    },
};

/// Makes a macro's `$name` an identifier, and the `static ref` of `lazy_static!` an ordinary static.
fn disguise(text: &str) -> String {
    let mut parts = text.split('$');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        plain.push(if part.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            '_'
        } else {
            '$'
        });
        plain.push_str(part);
    }
    plain.replace("static ref ", "static mut ")
}

/// Macros whose arguments are quoted, not run.
const QUOTING: [&str; 6] =
    ["quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "cfg"];

impl Walker<'_> {
    pub(super) fn macro_definition(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let symbol = self.declare(SymbolKind::Function, name, node, "!");
        let binding =
            self.out.bind(&format!("{}!", identifier(name)), BindingKind::Hoisted, ExprId::UNKNOWN);
        (binding.symbol, binding.space) = (Some(symbol), Space::VALUE);
        let callable = self.out.new_callable();
        self.out.record[symbol].callables.push(callable);
        // Only a path from the crate's root means the same wherever the macro is used.
        let owner = std::mem::replace(&mut self.out.owner, symbol);
        for start in node.descendants().filter(|part| part.text() == "$crate") {
            let mut paths = start.ancestors();
            let call = paths
                .find(|path| path.kind() != "scoped_identifier")
                .filter(|c| c.kind() == "call_expression");
            if let Some(function) = call.and_then(|call| call.field("function"))
                && !is_capitalised(last_name(function).text())
            {
                let callee = self.path(function, CALLABLE);
                self.out.refer(ReferenceKind::Handler, callee, last_name(function));
            }
        }
        self.out.owner = owner;
    }

    pub(super) fn macro_invocation(&mut self, node: Node<'_>) -> ExprId {
        let (Some(path), Some(input)) = (node.field("macro"), node.named_children().last()) else {
            return ExprId::UNKNOWN;
        };
        let name = identifier(last_name(path));
        let definition = match path.field("path") {
            Some(module) => {
                let module = self.path(module, Space::TYPE);
                self.out.member(module, &format!("{name}!"), Space::VALUE)
            }
            None => self.macro_named(name),
        };
        self.out.refer(ReferenceKind::Handler, definition, last_name(path));
        match (name, input.kind()) {
            _ if QUOTING.contains(&name) => {}
            ("env" | "option_env", _) => {
                let variable = self
                    .out
                    .text(input.first_named().and_then(string_contents).unwrap_or_default());
                self.out.refer(ReferenceKind::ReadsEnv, variable, node);
            }
            ("vec", "array_expression") => return self.sequence("Vec", input),
            ("dbg" | "pin" | "ready", "array_expression") => return self.last_value(input),
            _ => self.macro_input(input),
        }
        if matches!(name, "format" | "concat") { self.out.text("") } else { ExprId::UNKNOWN }
    }

    /// A macro that `use` brought in is sought where that points, and any other by its name.
    fn macro_named(&mut self, name: &str) -> ExprId {
        let import = self.out.bound(name).filter(|binding| binding.import.is_some());
        match import.map(|binding| self.out.record[binding.value]) {
            Some(Expr::Member { object, name, .. }) => {
                let name = format!("{}!", &self.out.record[name]);
                self.out.member(object, &name, Space::VALUE)
            }
            _ => self.out.lookup(&format!("{name}!"), Space::VALUE),
        }
    }

    /// Declares the types that macros among a module's items seem to define: a name after `struct` or `enum`, as in
    /// `bitflags!`, or one that is otherwise unknown and has an `impl` block here, as in `id_type!(CartId)`.
    pub(super) fn types_of_macros(&mut self, module: Node<'_>) {
        let blocks = module
            .children()
            .filter(|item| item.kind() == "impl_item" && item.field("trait").is_none());
        let implemented: FxHashSet<_> = blocks.map(|block| block.field_text("type")).collect();
        let items = module.children().map(|item| item.child("macro_invocation").unwrap_or(item));
        for invocation in items.filter(|item| item.kind() == "macro_invocation") {
            for name in invocation
                .named_children()
                .skip(1)
                .flat_map(Node::children)
                .filter(|it| it.kind() == "identifier")
            {
                let is_declared =
                    name.previous().is_some_and(|word| matches!(word.text(), "struct" | "enum"));
                let may_be_imported = !self.out.record[self.out.scope].wildcards.is_empty();
                if (is_declared || implemented.contains(name.text()) && !may_be_imported)
                    && self.out.bound_in(self.out.scope, name.text()).is_none()
                {
                    let symbol = self.declare(SymbolKind::Class, name, invocation, "");
                    self.out.bind_symbol(symbol, BindingKind::Hoisted).space = Space::TYPE;
                    // Whatever else the macro gives it, its constants and variants are most likely of its own type.
                    self.out.open_members(symbol);
                    let own = self.out.subject();
                    let body = name
                        .onwards()
                        .skip(1)
                        .take(8)
                        .find(|group| is_declared && group.text().starts_with('{'));
                    for member in body
                        .into_iter()
                        .flat_map(Node::descendants)
                        .filter(|it| it.kind() == "identifier" && is_capitalised(it.text()))
                    {
                        self.bind_value(member.text(), own, None);
                    }
                    self.out.close_scope();
                }
            }
        }
    }

    fn macro_input(&mut self, input: Node<'_>) {
        match input.kind() {
            "token_tree" => self.loose_tokens(input),
            // In the scope around, since items in a macro such as `thread_local!` are declared there.
            _ => self.children(input),
        }
    }

    /// Finds `a::b(…).c(…).d` among tokens that are not code as a whole, as in `json!` and `select!`.
    fn loose_tokens(&mut self, tree: Node<'_>) {
        let tokens: Vec<_> = tree.children().collect();
        let mut rest = &tokens[..];
        while let [token, after @ ..] = rest {
            let is_declared = token
                .previous()
                .is_some_and(|before| matches!(before.text(), "fn" | "." | "'" | "$" | "#"));
            rest = match token.kind() {
                "identifier" | "self" | "super" | "crate" if !is_declared => self.loose_chain(rest),
                "token_tree" | "array_expression" | "block"
                    if token.previous().is_none_or(|t| t.text() != "#") =>
                {
                    self.loose_group(*token);
                    after
                }
                _ => after,
            };
        }
    }

    fn loose_group(&mut self, group: Node<'_>) -> Vec<ExprId> {
        match group.kind() {
            "token_tree" => self.loose_tokens(group),
            "array_expression" => return self.values(group),
            _ => drop(self.visit(group)),
        }
        vec![self.out.expr(Expr::Spread)]
    }

    /// Reads one chain from the start of `tokens`, and gives the tokens after it.
    fn loose_chain<'t, 'a>(&mut self, tokens: &'t [Node<'a>]) -> &'t [Node<'a>] {
        let [first, ref after @ ..] = *tokens else { return tokens };
        let (mut path, mut name, mut rest) = (vec![identifier(first)], first, after);
        while let [colons, next, ref after @ ..] = *rest
            && colons.text() == "::"
            && next.kind() == "identifier"
        {
            path.push(identifier(next));
            (name, rest) = (next, after);
        }
        let is_call =
            |rest: &[Node<'_>]| rest.first().is_some_and(|group| group.text().starts_with('('));
        let mut value = if path == ["self"] {
            self.out.lookup("self", Space::VALUE)
        } else {
            self.segments(&path, CALLABLE)
        };
        loop {
            if is_call(rest) && !is_capitalised(name.text()) {
                let arguments = self.loose_group(rest[0]);
                (value, rest) = (self.out.call(value, &arguments), &rest[1..]);
                self.out.refer(ReferenceKind::Call, value, name);
            } else if name != first || is_capitalised(name.text()) {
                self.out.refer(ReferenceKind::Read, value, name);
            }
            while let [mark, ref after @ ..] = *rest
                && mark.text() == "?"
            {
                (value, rest) = (self.out.result_of(value, "unwrap"), after);
            }
            match *rest {
                [dot, next, ref after @ ..]
                    if dot.text() == "."
                        && matches!(next.kind(), "identifier" | "integer_literal") =>
                {
                    let space = if is_call(after) { Space::METHOD } else { Space::VALUE };
                    (value, name, rest) =
                        (self.out.member(value, identifier(next), space), next, after);
                }
                _ => return rest,
            }
        }
    }
}
