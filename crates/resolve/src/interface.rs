//! A hash of all that other files can learn from a file.

use std::hash::{Hash, Hasher};

use moorline_syntax::{
    Binding, CallableId, Expected, Expr, ExprId, FileRecord, List, ScopeId, ScopeKind,
};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::evaluate::names::{END, Use};

/// Changes whenever an edit to this file could change the edges of another.
///
/// It covers the declarations and every expression that can be reached from them, such as what an unannotated
/// function returns. Lines, comments and the rest of a body are not covered. Compare only hashes of one build.
pub fn interface_hash(record: &FileRecord) -> u64 {
    let mut walk =
        Walk { record, hasher: Xxh3::new(), numbers: FxHashMap::default(), queue: Vec::new() };
    walk.put((record.language, &record.package));
    walk.part(Part::Scope(ScopeId::FILE));
    walk.part(Part::Scope(record.exports));
    for symbol in &record.symbols {
        walk.put((
            &symbol.key,
            &symbol.name,
            symbol.kind,
            symbol.parent,
            symbol.is_static,
            symbol.is_abstract,
        ));
        walk.put((symbol.members.is_some(), symbol.callables.len()));
        symbol.members.into_iter().for_each(|scope| walk.part(Part::Scope(scope)));
        symbol.callables.iter().for_each(|&callable| walk.part(Part::Callable(callable)));
        walk.list(symbol.supertypes);
        walk.list(symbol.type_parameters);
        walk.exprs(&[symbol.ty]);
    }
    for extension in &record.extensions {
        walk.exprs(&[extension.target, extension.interface]);
        walk.part(Part::Scope(extension.members));
    }
    while let Some(part) = walk.queue.pop() {
        match part {
            Part::Expr(expr) => walk.expr(expr),
            Part::Scope(scope) => walk.scope(scope),
            Part::Callable(callable) => walk.callable(callable),
        }
    }
    walk.hasher.finish()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Expr(ExprId),
    Scope(ScopeId),
    Callable(CallableId),
}

struct Walk<'r> {
    record: &'r FileRecord,
    hasher: Xxh3,
    /// Parts are numbered as they are reached, since their ids shift with any edit above them.
    numbers: FxHashMap<Part, u32>,
    queue: Vec<Part>,
}

impl Walk<'_> {
    fn put(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    fn part(&mut self, part: Part) {
        let next = self.numbers.len() as u32;
        let number = *self.numbers.entry(part).or_insert(next);
        if number == next {
            self.queue.push(part);
        }
        self.put(number);
    }

    fn exprs(&mut self, exprs: &[ExprId]) {
        self.put(exprs.len() as u32);
        for &expr in exprs {
            self.part(Part::Expr(expr));
        }
    }

    fn list(&mut self, list: List) {
        self.exprs(&self.record[list]);
    }

    fn scope(&mut self, id: ScopeId) {
        let record = self.record;
        let scope = &record[id];
        self.put((scope.kind, &record[scope.name], record.bindings_in(id).len()));
        self.exprs(&[scope.subject]);
        self.wildcards(id);
        record.bindings_in(id).iter().for_each(|binding| self.binding(binding));
    }

    fn wildcards(&mut self, scope: ScopeId) {
        let record = self.record;
        self.put(record[scope].wildcards.len() as u32);
        for wildcard in &record[scope].wildcards {
            self.put(wildcard.import.map(|import| record[import].fingerprint));
            self.exprs(&[wildcard.source]);
        }
    }

    fn binding(&mut self, binding: &Binding) {
        let record = self.record;
        self.put((
            &record[binding.name],
            binding.space,
            binding.kind,
            binding.until > END,
            binding.symbol,
        ));
        self.put(binding.import.map(|import| record[import].fingerprint));
        self.exprs(&[binding.ty, binding.value]);
    }

    fn callable(&mut self, id: CallableId) {
        let record = self.record;
        let callable = &record[id];
        self.list(callable.type_parameters);
        self.put(callable.parameters.len() as u32);
        for parameter in &callable.parameters {
            self.put((&record[parameter.name], parameter.kind));
            self.exprs(&[parameter.ty]);
        }
        self.put(callable.returns.is_known());
        self.exprs(&[if callable.returns.is_known() { callable.returns } else { callable.result }]);
        self.put(std::mem::discriminant(&callable.expected));
        match callable.expected {
            Expected::Nothing => {}
            Expected::Type(ty) => self.exprs(&[ty]),
            Expected::Argument { call, position } => {
                self.put(position);
                self.exprs(&[call]);
            }
        }
    }

    fn name(&mut self, name: Use<'_>) {
        let record = self.record;
        self.put((name.name, name.space));
        for (scope, bindings) in name.candidates(record) {
            let kind = record[scope].kind;
            // Empty local scopes are left out, so that wrapping a statement in a block changes nothing.
            if matches!(kind, ScopeKind::Module | ScopeKind::Members) {
                self.part(Part::Scope(scope));
            } else if !record[scope].wildcards.is_empty() {
                self.wildcards(scope);
            }
            if !bindings.is_empty() {
                self.put(bindings.len() as u32);
                return bindings.into_iter().for_each(|binding| self.binding(binding));
            }
        }
    }

    fn expr(&mut self, id: ExprId) {
        let record = self.record;
        self.put(std::mem::discriminant(&record[id]));
        match record[id] {
            Expr::Unknown | Expr::Null | Expr::Spread => {}
            Expr::Text(name) | Expr::Builtin(name) | Expr::Fixture(name) => self.put(&record[name]),
            Expr::Name { name, scope, at, space } => {
                self.name(Use { name: &record[name], scope, at, space });
            }
            Expr::Symbol(symbol) => self.put(symbol),
            Expr::Module { specifier, scope } => {
                self.put(&record[specifier]);
                let modules = record
                    .scope_chain(scope)
                    .filter(|&scope| record[scope].kind == ScopeKind::Module);
                modules.for_each(|scope| self.part(Part::Scope(scope)));
            }
            Expr::Namespace(scope) | Expr::Object(scope) => self.part(Part::Scope(scope)),
            Expr::Member { object, name, space } => {
                self.put((&record[name], space));
                self.exprs(&[object]);
            }
            Expr::Keyword { name, value } => {
                self.put(&record[name]);
                self.exprs(&[value]);
            }
            Expr::Key { object, key, item } => self.exprs(&[object, key, item]),
            Expr::Injected { ty, provider } => self.exprs(&[ty, provider]),
            Expr::Call { callee: head, arguments }
            | Expr::New { class: head, arguments }
            | Expr::Apply { base: head, arguments } => {
                self.exprs(&[head]);
                self.list(arguments);
            }
            Expr::Tuple(list) | Expr::Union(list) | Expr::All(list) => self.list(list),
            Expr::Nth { tuple, index, otherwise } => {
                self.put(index);
                self.exprs(&[tuple, otherwise]);
            }
            Expr::Lambda(callable) => self.part(Part::Callable(callable)),
            Expr::Parameter { callable, index } => {
                self.put(index);
                self.part(Part::Callable(callable));
            }
            Expr::Await(inner)
            | Expr::This(inner)
            | Expr::Super(inner)
            | Expr::Instance(inner)
            | Expr::Like(inner)
            | Expr::TypeOf(inner)
            | Expr::TypeVariable { bound: inner } => self.exprs(&[inner]),
        }
    }
}
