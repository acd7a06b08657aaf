//! Hashes of what other files can learn from a file, and so which of them an edit disturbs.
//!
//! They cover the declarations and every expression that can be reached from them, such as what an
//! unannotated function returns. Lines, comments and the rest of a body are not covered.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use moorline_syntax::{
    Binding, CallableId, Expected, Expr, ExprId, FileRecord, List, ScopeId, ScopeKind, SymbolId,
    SymbolKind,
};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::Probe;
use crate::evaluate::names::{END, Use};
use crate::project::Question;

/// The scopes that others reach only by asking for a name, each with a key that outlasts edits.
type NamedScopes<'r> = FxHashMap<ScopeId, &'r str>;

/// The probes whose answers an edit of the file at `path` may have changed, sorted.
pub fn disturbed_by_edit(path: &str, before: &FileRecord, after: &FileRecord) -> Vec<Probe> {
    if whole(before) == whole(after) {
        return Vec::new();
    }
    let (before, after) = (answers(path, before), answers(path, after));
    let asked = before.keys().chain(after.keys());
    let mut probes: Vec<_> =
        asked.filter(|probe| before.get(probe) != after.get(probe)).copied().collect();
    probes.push(Question::Contents.about(path));
    probes.sort_unstable();
    probes.dedup();
    probes
}

/// The answer to [`Question::Contents`].
fn whole(record: &FileRecord) -> u64 {
    let none = NamedScopes::default();
    let mut walk = Walk::of_frame(record, &none);
    record.symbols().for_each(|(symbol, _)| walk.part(Part::Symbol(symbol)));
    walk.finish()
}

/// The answers to [`Question::Frame`] and to every [`Probe::name`] that has one.
fn answers(path: &str, record: &FileRecord) -> BTreeMap<Probe, u64> {
    // An interface's methods are also listed, to see what implements it.
    let owners = record.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Interface);
    let mut named: NamedScopes =
        owners.filter_map(|symbol| Some((symbol.members?, &*symbol.key))).collect();
    named.extend([(record.exports, "<exports>"), (ScopeId::FILE, "<file>")]);
    named.retain(|&scope, _| has_askable_names(record[scope].kind));

    let mut answers =
        BTreeMap::from([(Question::Frame.about(path), Walk::of_frame(record, &named).finish())]);
    for (&scope, key) in &named {
        for bindings in record.bindings_in(scope).chunk_by(|one, other| one.name == other.name) {
            let mut walk = Walk::new(record, &named);
            walk.put(key);
            for binding in bindings {
                walk.binding(binding);
            }
            // A sum, so that the order of the scopes does not count.
            let sum = answers.entry(Probe::name(path, &record[bindings[0].name])).or_default();
            *sum = sum.wrapping_add(walk.finish());
        }
    }
    answers
}

/// Whether a look-up in such a scope of another file must be noted.
pub(crate) fn has_askable_names(kind: ScopeKind) -> bool {
    matches!(kind, ScopeKind::Module | ScopeKind::Members)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Expr(ExprId),
    Scope(ScopeId),
    Callable(CallableId),
    Symbol(SymbolId),
}

struct Walk<'r> {
    record: &'r FileRecord,
    /// The walk leaves out what these bind, because whoever looks there notes the name.
    named: &'r NamedScopes<'r>,
    hasher: Xxh3,
    /// Parts are numbered as they are reached, since their ids shift with any edit above them.
    numbers: FxHashMap<Part, u32>,
    queue: Vec<Part>,
}

impl<'r> Walk<'r> {
    fn new(record: &'r FileRecord, named: &'r NamedScopes<'r>) -> Self {
        Self {
            record,
            named,
            hasher: Xxh3::new(),
            numbers: FxHashMap::default(),
            queue: Vec::new(),
        }
    }

    /// Starts from what is seen of a file without asking for a name.
    fn of_frame(record: &'r FileRecord, named: &'r NamedScopes<'r>) -> Self {
        let mut walk = Self::new(record, named);
        walk.put((record.language, &record.package));
        walk.part(Part::Scope(ScopeId::FILE));
        walk.part(Part::Scope(record.exports));
        for extension in &record.extensions {
            walk.exprs(&[extension.target, extension.interface]);
            walk.part(Part::Scope(extension.members));
        }
        walk
    }

    fn finish(mut self) -> u64 {
        while let Some(part) = self.queue.pop() {
            match part {
                Part::Expr(expr) => self.expr(expr),
                Part::Scope(scope) => self.scope(scope),
                Part::Callable(callable) => self.callable(callable),
                Part::Symbol(symbol) => self.symbol(symbol),
            }
        }
        self.hasher.finish()
    }

    fn symbol(&mut self, id: SymbolId) {
        let symbol = &self.record[id];
        self.put((&symbol.key, &symbol.name, symbol.kind, symbol.is_static, symbol.is_abstract));
        self.put((symbol.parent.is_some(), symbol.members.is_some(), symbol.callables.len()));
        symbol.parent.into_iter().for_each(|parent| self.part(Part::Symbol(parent)));
        symbol.members.into_iter().for_each(|scope| self.part(Part::Scope(scope)));
        symbol.callables.iter().for_each(|&callable| self.part(Part::Callable(callable)));
        self.list(symbol.supertypes);
        self.list(symbol.type_parameters);
        self.exprs(&[symbol.ty]);
    }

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
        let key = self.named.get(&id);
        let bindings = if key.is_some() { &[] } else { record.bindings_in(id) };
        self.put((scope.kind, &record[scope.name], key, bindings.len()));
        self.exprs(&[scope.subject]);
        self.wildcards(id);
        for binding in bindings {
            self.binding(binding);
        }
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
            binding.symbol.is_some(),
        ));
        binding.symbol.into_iter().for_each(|symbol| self.part(Part::Symbol(symbol)));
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
            if has_askable_names(kind) {
                self.part(Part::Scope(scope));
            } else if !record[scope].wildcards.is_empty() {
                self.wildcards(scope);
            }
            if !bindings.is_empty() {
                self.put(bindings.len() as u32);
                if !self.named.contains_key(&scope) {
                    return bindings.into_iter().for_each(|binding| self.binding(binding));
                }
                // What they hold is the name's own answer. Which of them reach this use is not.
                let all = record.bindings_of(scope, name.name);
                for one in all {
                    self.put(bindings.iter().any(|other| std::ptr::eq(*other, one)));
                }
                return;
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
            Expr::Symbol(symbol) => self.part(Part::Symbol(symbol)),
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
