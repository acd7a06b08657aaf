//! Imports and exports, of ES modules and CommonJS, and namespaces.

use super::{Walker, arguments, is_function, property_name, string_contents, unwrapped};
use crate::languages::walk::Walk;
use crate::parse::Node;
use crate::record::{
    BindingKind, Expr, ExprId, ImportId, ReferenceKind, ScopeId, ScopeKind, Space,
};

/// The name under which `module.exports = x` and `export = x` export their value.
pub(super) const WHOLE: &str = "=";
/// A time after all of a file's code has run.
const END: u32 = u32::MAX - 1;

/// The module named by `require("m")` or `import("m")`.
pub(super) fn required(call: Node<'_>) -> Option<&str> {
    let is_import = call.kind() == "call_expression"
        && matches!(call.field_text("function"), "require" | "import");
    arguments(call).next().filter(|_| is_import).and_then(string_contents)
}

/// The start of the paths that ``import(`./pages/${name}`)``, `import.meta.glob("./pages/*")` and their
/// like choose among.
fn required_prefix(call: Node<'_>) -> Option<&str> {
    let loaders = ["require", "import", "import.meta.glob", "require.context"];
    let path = arguments(call).next().filter(|_| loaders.contains(&call.field_text("function")))?;
    path.descendants()
        .find(|part| part.kind() == "string_fragment")?
        .text()
        .split(['*', '{'])
        .next()
}

/// The module that `require("m")`, `require("m").x` or `await import("m")` takes a value from.
pub(super) fn required_within(value: Node<'_>) -> Option<&str> {
    let value = unwrapped(value);
    match value.kind() {
        "member_expression" | "await_expression" => required_within(value.first_named()?),
        _ => required(value),
    }
}

impl<'a> Walker<'a, '_> {
    pub(super) fn import(&mut self, node: Node<'a>) {
        let clause = node.child("import_require_clause");
        let Some(specifier) = clause.unwrap_or(node).field("source").and_then(string_contents)
        else {
            return;
        };
        for item in node.descendants() {
            let (name, alias) = match (item.kind(), item.parent_kind()) {
                ("import_specifier", _) => specified(item),
                ("identifier", "import_clause") => ("default", item.text()),
                ("identifier", "namespace_import" | "import_require_clause") => ("*", item.text()),
                _ => continue,
            };
            let (value, import) = self.imported(specifier, name, alias, item);
            self.out.bind(alias, BindingKind::Hoisted, value).import = Some(import);
        }
    }

    /// Records the import that a call makes, and gives its value if it names one module.
    pub(super) fn import_by_call(&mut self, call: Node<'a>) -> Option<ExprId> {
        let Some(specifier) = required(call) else {
            let prefix = required_prefix(call)?;
            let slash = if call.field_text("function") == "require.context" { "/" } else { "" };
            self.out.import(&format!("{prefix}{slash}*"), "", "", call);
            return None;
        };
        let module = self.out.module(specifier);
        self.out.import(specifier, "", "", call);
        crate::words(specifier).for_each(|(_, word)| self.out.explained.declared(word));
        if call.field_text("function") != "import" {
            return Some(module);
        }
        // Whoever is handed the promise, as a router or `lazy` is, runs the default export.
        if !matches!(
            call.parent_kind(),
            "await_expression" | "expression_statement" | "member_expression"
        ) {
            let default = self.out.member(module, "default", Space::ANY);
            self.out.refer(ReferenceKind::Handler, default, call);
            self.out.refer(ReferenceKind::Read, default, call);
        }
        Some(self.out.literal("Promise", &[module]))
    }

    fn imported(
        &mut self,
        specifier: &str,
        name: &str,
        alias: &str,
        node: Node<'a>,
    ) -> (ExprId, ImportId) {
        let module = self.out.module(specifier);
        let value = if name == "*" { module } else { self.out.member(module, name, Space::ANY) };
        (value, self.out.import(specifier, name, alias, node))
    }

    /// `import A = B.C`.
    pub(super) fn import_alias(&mut self, node: Node<'a>) {
        if let (Some(alias), Some(target)) = (node.first_named(), node.named_children().nth(1)) {
            let value = self.dotted(target.text(), Space::ANY);
            self.out.bind(alias.text(), BindingKind::Hoisted, value);
        }
    }

    pub(super) fn export(&mut self, node: Node<'a>) {
        if let Some(specifier) = node.field("source").and_then(string_contents) {
            return self.re_export(node, specifier);
        }
        let is_default = node.child("default").is_some();
        if let Some(declaration) = node.field("declaration").or_else(|| node.child("import_alias"))
        {
            let before = self.out.record.bindings.len();
            self.visit(declaration);
            let made = self.out.record.bindings[before..]
                .iter()
                .filter(|binding| binding.scope == self.out.scope);
            let names: Vec<_> =
                made.map(|binding| self.out.record[binding.name].to_owned()).collect();
            for name in &names {
                self.export_name(name, if is_default { "default" } else { name });
            }
        } else if let Some(clause) = node.child("export_clause") {
            clause
                .named_children()
                .map(specified)
                .for_each(|(name, alias)| self.export_name(name, alias));
        } else if let Some(value) =
            node.named_children().last().filter(|_| is_default || node.child("=").is_some())
        {
            self.export_whole(if is_default { "default" } else { WHOLE }, value, node);
        }
    }

    /// Exports an expression. A function or class without a name of its own is called `default`.
    pub(super) fn export_whole(
        &mut self,
        exported_as: &str,
        value: Node<'a>,
        statement: Node<'a>,
    ) -> ExprId {
        let inner = unwrapped(value);
        let value = if inner.kind() == "identifier" {
            self.final_value(inner.text())
        } else if is_function(inner) || inner.kind() == "class" {
            let name = inner.field("name");
            let place = super::functions::Place::new(
                name.or(statement.children().next()).unwrap_or(inner),
                statement,
            );
            let symbol =
                self.named_value(value, place.named(name.map_or("default", Node::text)), None);
            symbol.map_or(ExprId::UNKNOWN, |symbol| self.out.expr(Expr::Symbol(symbol)))
        } else {
            self.visit(value)
        };
        self.out.bind_in(self.out.record.exports, exported_as, BindingKind::Assigned, value);
        value
    }

    /// What a name holds once the file has run.
    pub(super) fn final_value(&mut self, name: &str) -> ExprId {
        // Exporting is no use: the importers' occurrences are.
        self.out.explained.declared(name);
        let name = self.out.name(name);
        self.out.expr(Expr::Name { name, scope: self.out.scope, at: END, space: Space::ANY })
    }

    fn export_name(&mut self, name: &str, alias: &str) {
        let exports = self.out.record.exports;
        // Overloads, and a type and a value of one name, are exported once.
        if self.out.scope == ScopeId::FILE
            && self.out.bound_in(exports, alias).is_none_or(|it| it.import.is_some())
        {
            let value = self.final_value(name);
            // Its users spell the other name, so they are no leads to it.
            if alias != name {
                self.out.explained.used(name, value);
            }
            self.out.bind_in(exports, alias, BindingKind::Hoisted, value);
        }
    }

    fn re_export(&mut self, node: Node<'a>, specifier: &str) {
        let exports = self.out.record.exports;
        let items: Vec<_> = match (node.child("export_clause"), node.child("namespace_export")) {
            (Some(clause), _) => {
                clause.named_children().map(|item| (specified(item), item)).collect()
            }
            (_, Some(all)) => vec![(("*", all.children().last().map_or("", property_name)), all)],
            _ => {
                let (source, import) = self.imported(specifier, "*", "", node);
                self.out.record[exports]
                    .wildcards
                    .push(crate::Wildcard { source, import: Some(import) });
                return;
            }
        };
        for ((name, alias), item) in items {
            let (value, import) = self.imported(specifier, name, alias, item);
            self.out.bind_in(exports, alias, BindingKind::Hoisted, value).import = Some(import);
        }
    }

    /// Whether `node` is CommonJS's `exports` or `module.exports`.
    pub(super) fn is_exports(&self, node: Node<'a>) -> bool {
        match node.kind() {
            "identifier" => node.text() == "exports" && self.out.bound("exports").is_none(),
            "member_expression" => {
                node.field_text("object") == "module" && node.field_text("property") == "exports"
            }
            _ => false,
        }
    }

    pub(super) fn namespace(&mut self, node: Node<'a>) {
        let (Some(name), Some(body)) = (node.field("name"), node.field("body")) else { return };
        let (outer, outer_body) = (self.out.scope, self.body.scope);
        for part in name.text().split('.').take(8) {
            let scope = self.out.new_scope(ScopeKind::Module);
            self.out.record[scope].name = self.out.name(part);
            let value = self.out.expr(Expr::Namespace(scope));
            self.out.bind(part, BindingKind::Hoisted, value);
            self.out.scope = scope;
        }
        self.body.scope = self.out.scope;
        self.children(body);
        (self.out.scope, self.body.scope) = (outer, outer_body);
    }

    /// The namespaces around, as the start of a qualname; `None` inside a symbol or outside any namespace.
    pub(super) fn namespace_qualifier(&self) -> Option<String> {
        let record = &self.out.record;
        if self.out.scope == ScopeId::FILE || self.out.owner != crate::SymbolId::FILE {
            return None;
        }
        let names = record.scope_chain(self.out.scope).map(|scope| &record[record[scope].name]);
        let mut names: Vec<_> =
            names.filter(|name| !name.is_empty() && !name.starts_with(['"', '\''])).collect();
        names.reverse();
        Some(names.join("."))
    }
}

/// The name and alias in `name as alias`.
fn specified(item: Node<'_>) -> (&str, &str) {
    let name = item.field("name").map_or("", property_name);
    (name, item.field("alias").map_or(name, property_name))
}
