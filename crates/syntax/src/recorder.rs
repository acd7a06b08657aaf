//! Builds a [`FileRecord`] while a language walks its syntax tree.
//!
//! Visit a value before binding it: a name sees the bindings made before it.

mod constants;
mod routes;
mod symbols;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

pub(crate) use routes::{join_route, nested_prefix};
pub(crate) use symbols::Declaration;

use crate::Fingerprint;
use crate::cpu_limit::Budget;
use crate::occurrences::Explained;
use crate::parse::Node;
use crate::record::{
    Binding, BindingKind, Callable, CallableId, Expected, Expr, ExprId, FileRecord, Import,
    ImportId, List, Name, Reference, ReferenceKind, Scope, ScopeId, ScopeKind, Space, SymbolId,
    Wildcard,
};

/// Longer strings name no topic, key or path, and are not kept.
const MAX_TEXT: usize = 120;
/// A value that may be more things than this tells nothing.
const MAX_ALTERNATIVES: usize = 24;

pub(crate) struct Recorder {
    pub(crate) record: FileRecord,
    /// The scope in which names are sought and bound.
    pub(crate) scope: ScopeId,
    /// The symbol that references come from, and the parent of new symbols.
    pub(crate) owner: SymbolId,
    /// Where each symbol's body starts.
    pub(crate) bodies: Vec<u32>,
    /// Whether the file's path says that it holds tests.
    pub(crate) in_test_file: bool,
    pub(crate) budget: Budget,
    pub(crate) explained: Explained,
    names: FxHashMap<SmolStr, Name>,
    /// Expressions that mean the same wherever they stand are stored once.
    constants: FxHashMap<Expr, ExprId>,
    latest: FxHashMap<(ScopeId, Name), usize>,
    clock: u32,
}

impl Recorder {
    pub(crate) fn new(record: FileRecord, budget: Budget) -> Self {
        Self {
            record,
            scope: ScopeId::FILE,
            owner: SymbolId::FILE,
            bodies: vec![0],
            in_test_file: false,
            budget,
            explained: Explained::default(),
            names: FxHashMap::from_iter([Default::default()]),
            constants: FxHashMap::default(),
            latest: FxHashMap::default(),
            clock: 0,
        }
    }

    /// Whether the file has taken all the work that it may. Ask in a loop that is costly and visits nothing.
    pub(crate) fn must_stop(&mut self) -> bool {
        self.budget.take_step().is_err()
    }

    pub(crate) fn name(&mut self, text: &str) -> Name {
        if let Some(&name) = self.names.get(text) {
            return name;
        }
        let name = self.record.names.push(text);
        self.names.insert(text.into(), name);
        name
    }

    pub(crate) fn expr(&mut self, expr: Expr) -> ExprId {
        let next = ExprId(self.record.exprs.len() as u32);
        if matches!(
            expr,
            Expr::Null | Expr::Spread | Expr::Text(_) | Expr::Builtin(_) | Expr::Instance(_)
        ) {
            let id = *self.constants.entry(expr).or_insert(next);
            if id != next {
                return id;
            }
        }
        self.record.exprs.push(expr);
        next
    }

    pub(crate) fn list(&mut self, items: &[ExprId]) -> List {
        if items.is_empty() {
            return List::default();
        }
        let start = self.record.lists.len() as u32;
        self.record.lists.extend_from_slice(items);
        List { start, len: items.len() as u32 }
    }

    /// A use of `name` here and now.
    pub(crate) fn lookup(&mut self, text: &str, space: Space) -> ExprId {
        let name = self.name(text);
        let expr = self.expr(Expr::Name { name, scope: self.scope, at: self.clock, space });
        self.explained.used(text, expr);
        expr
    }

    pub(crate) fn member(&mut self, object: ExprId, text: &str, space: Space) -> ExprId {
        let name = self.name(text);
        let expr = self.expr(Expr::Member { object, name, space });
        self.explained.used(text, expr);
        expr
    }

    pub(crate) fn module(&mut self, specifier: &str) -> ExprId {
        let specifier = self.name(specifier);
        self.expr(Expr::Module { specifier, scope: self.scope })
    }

    /// A string literal with these contents.
    pub(crate) fn text(&mut self, contents: &str) -> ExprId {
        let name = self.name(if contents.len() > MAX_TEXT || contents.contains('\n') {
            ""
        } else {
            contents
        });
        self.expr(Expr::Text(name))
    }

    /// The built-in type `name<arguments>`.
    pub(crate) fn builtin(&mut self, name: &str, arguments: &[ExprId]) -> ExprId {
        let name = self.name(name);
        let base = self.expr(Expr::Builtin(name));
        self.apply(base, arguments)
    }

    /// A value of the built-in type `name`, whose type arguments are the types of `contents`.
    pub(crate) fn literal(&mut self, name: &str, contents: &[ExprId]) -> ExprId {
        let known = if contents.iter().any(|value| value.is_known()) { contents } else { &[] };
        let arguments: Vec<_> = known.iter().map(|&value| self.wrap(Expr::TypeOf, value)).collect();
        let ty = self.builtin(name, &arguments);
        self.expr(Expr::Instance(ty))
    }

    /// `variant(inner)`, unless nothing is known of `inner`.
    pub(crate) fn wrap(&mut self, variant: fn(ExprId) -> Expr, inner: ExprId) -> ExprId {
        if inner.is_known() { self.expr(variant(inner)) } else { inner }
    }

    pub(crate) fn apply(&mut self, base: ExprId, arguments: &[ExprId]) -> ExprId {
        if arguments.is_empty() {
            return base;
        }
        let arguments = self.list(arguments);
        self.expr(Expr::Apply { base, arguments })
    }

    pub(crate) fn tuple(&mut self, items: &[ExprId]) -> ExprId {
        let items = self.list(items);
        self.expr(Expr::Tuple(items))
    }

    pub(crate) fn union(&mut self, alternatives: &[ExprId]) -> ExprId {
        self.combine(Expr::Union, alternatives)
    }

    pub(crate) fn all(&mut self, parts: &[ExprId]) -> ExprId {
        self.combine(Expr::All, parts)
    }

    fn combine(&mut self, variant: fn(List) -> Expr, parts: &[ExprId]) -> ExprId {
        let mut parts = parts[..parts.len().min(MAX_ALTERNATIVES)].to_vec();
        parts.dedup();
        match parts[..] {
            [] => ExprId::UNKNOWN,
            [only] => only,
            _ => {
                let parts = self.list(&parts);
                self.expr(variant(parts))
            }
        }
    }

    /// `callee(arguments)`. It is no reference until [`Recorder::refer`] makes it one.
    pub(crate) fn call(&mut self, callee: ExprId, arguments: &[ExprId]) -> ExprId {
        let list = self.list(arguments);
        self.invocation(Expr::Call { callee, arguments: list }, arguments)
    }

    /// `new class(arguments)`.
    pub(crate) fn construct(&mut self, class: ExprId, arguments: &[ExprId]) -> ExprId {
        let list = self.list(arguments);
        self.invocation(Expr::New { class, arguments: list }, arguments)
    }

    fn invocation(&mut self, expr: Expr, arguments: &[ExprId]) -> ExprId {
        let call = self.expr(expr);
        for (position, &argument) in (0..).zip(arguments) {
            self.expect(argument, Expected::Argument { call, position });
        }
        call
    }

    /// If `value` is a lambda, says what types its parameters.
    pub(crate) fn expect(&mut self, value: ExprId, expected: Expected) {
        match self.record[value] {
            Expr::Lambda(callable) => self.record[callable].expected = expected,
            Expr::Keyword { value, .. } => self.expect(value, expected),
            _ => {}
        }
    }

    /// What `object.method()` gives: for syntax that means a call, such as a loop or an index.
    pub(crate) fn result_of(&mut self, object: ExprId, method: &str) -> ExprId {
        if !object.is_known() {
            return object;
        }
        let callee = self.member(object, method, Space::ANY);
        self.call(callee, &[])
    }

    /// The type whose members are being declared, or [`ExprId::UNKNOWN`].
    pub(crate) fn subject(&self) -> ExprId {
        let mut subjects =
            self.record.scope_chain(self.scope).map(|scope| self.record[scope].subject);
        subjects.find(|subject| subject.is_known()).unwrap_or_default()
    }

    /// `this`, `self` or `Self` here.
    pub(crate) fn this(&mut self) -> ExprId {
        self.wrap(Expr::This, self.subject())
    }

    /// Records a use of `expr` by the current owner, on the line of `name`.
    pub(crate) fn refer(&mut self, kind: ReferenceKind, expr: ExprId, name: Node<'_>) {
        if expr.is_known() {
            self.record.references.push(Reference {
                from: self.owner,
                kind,
                expr,
                line: name.line(),
            });
        }
    }

    /// Records that `place` is assigned, and read too if the assignment is like `+=`.
    pub(crate) fn refer_write(&mut self, place: ExprId, name: Node<'_>, also_reads: bool) {
        self.refer(ReferenceKind::Write, place, name);
        if also_reads {
            self.refer(ReferenceKind::Read, place, name);
        }
    }

    /// Makes a scope inside the current one, without entering it.
    pub(crate) fn new_scope(&mut self, kind: ScopeKind) -> ScopeId {
        self.record.scopes.push(Scope { kind, parent: Some(self.scope), ..Scope::default() });
        ScopeId(self.record.scopes.len() as u32 - 1)
    }

    pub(crate) fn open_scope(&mut self, kind: ScopeKind) -> ScopeId {
        self.scope = self.new_scope(kind);
        self.scope
    }

    /// Opens the scope that holds the members of `class`.
    pub(crate) fn open_members(&mut self, class: SymbolId) -> ScopeId {
        let scope = self.open_scope(ScopeKind::Members);
        self.record[scope].subject = self.expr(Expr::Symbol(class));
        self.record[class].members = Some(scope);
        scope
    }

    pub(crate) fn close_scope(&mut self) {
        self.scope = self.record[self.scope].parent.unwrap_or_default();
    }

    pub(crate) fn scope_kind(&self) -> ScopeKind {
        self.record[self.scope].kind
    }

    /// Binds `name` in the current scope. Set the binding's other fields through the result.
    pub(crate) fn bind(&mut self, name: &str, kind: BindingKind, value: ExprId) -> &mut Binding {
        self.bind_in(self.scope, name, kind, value)
    }

    pub(crate) fn bind_in(
        &mut self,
        scope: ScopeId,
        name: &str,
        kind: BindingKind,
        value: ExprId,
    ) -> &mut Binding {
        self.explained.declared(name);
        let name = self.name(name);
        let index = self.record.bindings.len();
        self.clock += 1;
        self.latest.insert((scope, name), index);
        let binding = Binding {
            name,
            scope,
            kind,
            value,
            at: self.clock,
            until: u32::MAX,
            ..Binding::default()
        };
        self.record.bindings.push(binding);
        &mut self.record.bindings[index]
    }

    /// Binds a variable that is seen from here to the end of the current scope.
    pub(crate) fn bind_local(&mut self, name: &str, ty: ExprId, value: ExprId) {
        let binding = self.bind(name, BindingKind::Sequential, value);
        (binding.ty, binding.space) = (ty, Space::VALUE);
    }

    /// Binds a symbol's name to it in the current scope.
    pub(crate) fn bind_symbol(&mut self, symbol: SymbolId, kind: BindingKind) -> &mut Binding {
        let name = self.record[symbol].name.clone();
        let binding = self.bind(&name, kind, ExprId::UNKNOWN);
        binding.symbol = Some(symbol);
        binding
    }

    /// The last binding of `name` made so far directly in `scope`.
    pub(crate) fn bound_in(&self, scope: ScopeId, name: &str) -> Option<Binding> {
        let index = self.latest.get(&(scope, *self.names.get(name)?))?;
        Some(self.record.bindings[*index])
    }

    /// Changes the value of the last binding of `name` in `scope`, for earlier uses too.
    pub(crate) fn rebind(&mut self, scope: ScopeId, name: &str, value: ExprId) {
        let name = self.name(name);
        if let Some(&index) = self.latest.get(&(scope, name)) {
            self.record.bindings[index].value = value;
        }
    }

    /// The last binding of `name` made so far in the scopes around, leaving out members.
    pub(crate) fn bound(&self, name: &str) -> Option<Binding> {
        let scopes = self.record.scope_chain(self.scope);
        scopes
            .filter(|&scope| self.record[scope].kind != ScopeKind::Members)
            .find_map(|scope| self.bound_in(scope, name))
    }

    /// What `name` was bound to where it was used, if it is a name that has been bound by now.
    pub(crate) fn bound_value(&self, name: ExprId) -> Option<ExprId> {
        let Expr::Name { name, scope, at, .. } = self.record[name] else { return None };
        let scopes = self.record.scope_chain(scope);
        let mut bindings = scopes.filter_map(|scope| self.bound_in(scope, &self.record[name]));
        bindings.find(|binding| binding.at <= at).map(|binding| binding.value)
    }

    /// Gives the variable `name` the type `ty` until the current branch ends.
    pub(crate) fn narrow(&mut self, name: &str, ty: ExprId) {
        let symbol = self.bound(name).and_then(|binding| binding.symbol);
        let binding = self.bind(name, BindingKind::Narrowed, ExprId::UNKNOWN);
        (binding.ty, binding.symbol, binding.space) = (ty, symbol, Space::VALUE);
    }

    /// Starts code that may not run. Give the result to [`Recorder::close_branch`].
    pub(crate) fn open_branch(&self) -> usize {
        self.record.bindings.len()
    }

    pub(crate) fn close_branch(&mut self, branch: usize) {
        self.clock += 1;
        for binding in &mut self.record.bindings[branch..] {
            binding.until = binding.until.min(self.clock);
        }
    }

    /// Records that `node` imports `name` of `module` as `alias`.
    pub(crate) fn import(
        &mut self,
        module: &str,
        name: &str,
        alias: &str,
        node: Node<'_>,
    ) -> ImportId {
        let fingerprint = Fingerprint::of_parts([module, name, alias]);
        let module = self.name(module);
        self.record.imports.push(Import { module, line: node.line(), fingerprint });
        ImportId(self.record.imports.len() as u32 - 1)
    }

    /// Makes every member of `source` visible in the current scope.
    pub(crate) fn wildcard(&mut self, source: ExprId, import: Option<ImportId>) {
        self.record[self.scope].wildcards.push(Wildcard { source, import });
    }

    /// A callable to fill in, made first so that its parameters can refer to it.
    pub(crate) fn new_callable(&mut self) -> CallableId {
        self.record.callables.push(Callable::default());
        CallableId(self.record.callables.len() as u32 - 1)
    }

    /// A function that has no declaration and gives a value of type `returns`.
    pub(crate) fn getter(&mut self, returns: ExprId) -> ExprId {
        let callable = self.new_callable();
        self.record[callable].returns = returns;
        self.expr(Expr::Lambda(callable))
    }

    /// Binds a type parameter in the current scope. Set its bound afterwards, since that may mention it.
    pub(crate) fn type_variable(&mut self, name: &str) -> ExprId {
        let variable = self.expr(Expr::TypeVariable { bound: ExprId::UNKNOWN });
        self.bind(name, BindingKind::Hoisted, variable).space = Space::TYPE;
        variable
    }
}
