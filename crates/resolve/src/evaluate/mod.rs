//! Works out what expressions stand for.

mod calls;
mod config;
mod extensions;
mod fit;
mod hierarchy;
mod member_search;
mod members;
mod modules;
pub(crate) mod names;
mod overloads;
mod results;
mod traits;
mod types;
mod value;

use std::hash::Hash;
use std::rc::Rc;

use moorline_syntax::{Expr, ExprId, Fingerprint, List, ScopeId, Space};
use rustc_hash::FxHashMap;

pub(crate) use calls::{Callee, parts};
pub(crate) use fit::is_same_type;
pub(crate) use value::{Declared, Found, Function, Outside, Source, Substitution, Value, Variable};

use crate::languages::{Dialect, Module, Rules};
use crate::view::View;
use crate::{FileId, SymbolRef};

/// How many questions may wait on one another. It keeps the stack well under a thread's 2 MiB.
const MAX_DEPTH: u32 = 64;
/// How many questions one question may lead to.
const FUEL: u32 = 20_000;
const MAX_STEPS: usize = 32;

/// Something that an answer rests on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    /// A choice among possibilities, a convention, or a type that nothing declares.
    Guess,
    Import(FileId, Fingerprint),
}

/// Answers with what they rest on; `None` while one is being worked out.
type Memo<K, T> = FxHashMap<K, Option<(T, Rc<[Step]>)>>;

pub(crate) struct Evaluator<'a, 'v> {
    pub(crate) view: &'v View<'a>,
    pub(crate) rules: &'static dyn Rules,
    pub(crate) dialect: &'static Dialect,
    /// The file being resolved.
    pub(crate) home: Source<'a>,
    prelude: Option<Source<'a>>,
    trail: Vec<Step>,
    depth: u32,
    fuel: u32,
    is_unwrapping: bool,
    /// Only which declaration a name means is asked, and not what it holds.
    skips_values: bool,
    found: Memo<(FileId, ExprId, Space), Found<'a>>,
    callees: Memo<(FileId, ExprId), Rc<[Callee<'a>]>>,
    exported: Memo<(FileId, ScopeId, &'a str, Space), Option<Found<'a>>>,
    aliases: Memo<SymbolRef, Value<'a>>,
    lineages: Memo<SymbolRef, Rc<[hierarchy::Ancestor<'a>]>>,
    extensions: Memo<(FileId, smol_str::SmolStr), Rc<[extensions::Extended<'a>]>>,
}

impl<'a, 'v> Evaluator<'a, 'v> {
    pub(crate) fn new(view: &'v View<'a>, rules: &'static dyn Rules, home: Source<'a>) -> Self {
        let dialect = rules.dialect();
        Self {
            view,
            rules,
            dialect,
            home,
            prelude: modules::prelude(dialect),
            trail: Vec::new(),
            depth: 0,
            fuel: FUEL,
            is_unwrapping: false,
            skips_values: false,
            found: Memo::default(),
            callees: Memo::default(),
            exported: Memo::default(),
            aliases: Memo::default(),
            lineages: Memo::default(),
            extensions: Memo::default(),
        }
    }

    pub(crate) fn source(&self, id: FileId) -> Option<Source<'a>> {
        if id == Source::PRELUDE {
            self.prelude
        } else {
            self.view.record_by_name(id).map(|record| Source { id, record })
        }
    }

    pub(crate) fn guess(&mut self) {
        self.trail.push(Step::Guess);
    }

    /// What the answers since the last call rest on.
    pub(crate) fn take_trail(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.trail)
    }

    /// Asks something on the side: the answer in hand will not rest on it.
    pub(crate) fn aside<T>(&mut self, ask: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.trail.len();
        let answer = ask(self);
        self.trail.truncate(start);
        answer
    }

    /// Gives the default instead of going too deep or on for too long. Every cycle in the evaluator passes here.
    fn nested<T: Default>(&mut self, ask: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == 0 {
            self.fuel = FUEL;
        }
        if self.depth >= MAX_DEPTH || self.fuel == 0 {
            return T::default();
        }
        self.fuel -= 1;
        self.depth += 1;
        let answer = ask(self);
        self.depth -= 1;
        answer
    }

    /// Works an answer out once. A question that depends on itself gets the default.
    fn remember<K: Hash + Eq + Clone, T: Clone + Default>(
        &mut self,
        table: fn(&mut Self) -> &mut Memo<K, T>,
        key: K,
        work_out: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if let Some(known) = table(self).get(&key) {
            let Some((answer, steps)) = known.clone() else { return T::default() };
            self.trail.extend_from_slice(&steps);
            return answer;
        }
        self.nested(|evaluator| {
            table(evaluator).insert(key.clone(), None);
            let start = evaluator.trail.len();
            let skipped = std::mem::take(&mut evaluator.skips_values);
            let answer = work_out(evaluator);
            evaluator.skips_values = skipped;
            let steps = evaluator.steps_since(start);
            evaluator.trail.extend_from_slice(&steps);
            table(evaluator).insert(key, Some((answer.clone(), steps)));
            answer
        })
    }

    /// Takes the steps since `start` off the trail.
    fn steps_since(&mut self, start: usize) -> Rc<[Step]> {
        if start == self.trail.len() {
            return Rc::default();
        }
        let mut steps = self.trail.split_off(start);
        steps.sort_unstable();
        steps.dedup();
        steps.truncate(MAX_STEPS);
        steps.into()
    }

    pub(crate) fn value(&mut self, source: Source<'a>, expr: ExprId) -> Value<'a> {
        self.find(source, expr, Space::ANY).value
    }

    /// What `expr` stands for. An import or export passes on the `wanted` space of the name that led to it.
    pub(crate) fn find(&mut self, source: Source<'a>, expr: ExprId, wanted: Space) -> Found<'a> {
        match source.record[expr] {
            Expr::Unknown | Expr::Spread => Found::default(),
            Expr::Null => Value::Null.into(),
            Expr::Text(text) => Value::Text(&source.record[text]).into(),
            _ => self.remember(
                |evaluator| &mut evaluator.found,
                (source.id, expr, wanted),
                |evaluator| {
                    let found = evaluator.work_out(source, expr, wanted);
                    Found { value: found.value.bounded(), ..found }
                },
            ),
        }
    }

    /// [`Evaluator::find`] without the value of a variable, so that the answer does not rest on it.
    pub(crate) fn find_declaration(
        &mut self,
        source: Source<'a>,
        expr: ExprId,
        wanted: Space,
    ) -> Found<'a> {
        if !matches!(source.record[expr], Expr::Name { .. } | Expr::Member { .. }) {
            return self.find(source, expr, wanted);
        }
        let skipped = std::mem::replace(&mut self.skips_values, true);
        let found = self.nested(|evaluator| evaluator.work_out(source, expr, wanted));
        self.skips_values = skipped;
        found
    }

    fn work_out(&mut self, source: Source<'a>, expr: ExprId, wanted: Space) -> Found<'a> {
        let record = source.record;
        let narrowed = |space| if space == Space::ANY { wanted } else { space };
        match record[expr] {
            Expr::Name { name, scope, at, space } => {
                self.name(source, &record[name], scope, at, narrowed(space)).unwrap_or_default()
            }
            Expr::Member { object, name, space } => {
                let object = self.value(source, object);
                self.member(&object, &record[name], narrowed(space)).unwrap_or_default()
            }
            Expr::Key { object, key, item } => self.key(source, object, key, item),
            Expr::Symbol(symbol) => source.declared(symbol).found(),
            Expr::Call { .. } | Expr::New { .. } => self.result(source, expr).into(),
            _ => self.compose(source, expr).into(),
        }
    }

    fn compose(&mut self, source: Source<'a>, expr: ExprId) -> Value<'a> {
        let record = source.record;
        match record[expr] {
            Expr::Builtin(name) => self.builtin(&record[name]),
            Expr::Module { specifier, scope } => self.import(source, scope, &record[specifier]),
            Expr::Namespace(scope) => {
                Value::Module(Rc::new(Module { scope: Some(scope), ..Module::of_file(source.id) }))
            }
            Expr::Object(scope) => Value::Object(source, scope, Rc::default()),
            Expr::Keyword { value, .. } | Expr::Injected { ty: value, .. } => {
                self.value(source, value)
            }
            Expr::Await(value) => {
                let future = self.value(source, value);
                // A Rust type that implements `Future` says what it gives.
                let output =
                    self.dialect.traits.then(|| self.own_member(&future, "(awaited)")).flatten();
                output.map_or_else(|| awaited(&future), |output| output.value)
            }
            Expr::Tuple(items) => Value::Tuple(self.values(source, items).into()),
            Expr::Nth { tuple, index, otherwise } => match self.value(source, tuple) {
                Value::Tuple(items) => items.get(index as usize).cloned().unwrap_or_default(),
                _ => self.value(source, otherwise),
            },
            Expr::Union(alternatives) => {
                let alternatives = self.values(source, alternatives);
                self.either(alternatives)
            }
            Expr::All(parts) => Value::all(self.values(source, parts)),
            Expr::Lambda(callable) => {
                let substitution = Rc::default();
                Value::Functions(
                    [Function { source, callable, symbol: None, substitution, is_unbound: false }]
                        .into(),
                )
            }
            Expr::Parameter { callable, index } => self.parameter(source, callable, index as usize),
            Expr::Fixture(name) => self.fixture(source, &record[name]),
            Expr::This(ty) => match self.instance(source, ty) {
                instance @ Value::Instance(..) => Value::This(Rc::new(instance)),
                other => other,
            },
            Expr::Super(ty) => Value::Super(Rc::new(self.instance(source, ty))),
            Expr::Instance(ty) => self.instance(source, ty),
            Expr::Like(value) => match self.value(source, value) {
                Value::Text(_) => Value::Text(""),
                other => other,
            },
            Expr::TypeOf(value) => Value::class_of(self.value(source, value)),
            Expr::Apply { base, arguments } => self.apply(source, base, arguments),
            Expr::TypeVariable { .. } => {
                Value::class_of(Value::Variable(Variable { source, expr }))
            }
            _ => Value::Unknown,
        }
    }

    fn values(&mut self, source: Source<'a>, list: List) -> Vec<Value<'a>> {
        source.record[list].iter().map(|&expr| self.value(source, expr)).collect()
    }

    /// The union of `alternatives`, which is a guess if it leaves out an unknown one.
    fn either(&mut self, alternatives: Vec<Value<'a>>) -> Value<'a> {
        if alternatives.iter().any(Value::is_unknown) {
            self.guess();
        }
        Value::union(alternatives)
    }
}

fn awaited<'a>(value: &Value<'a>) -> Value<'a> {
    match value {
        Value::Instance(class, arguments)
            if class.source.is_prelude()
                && matches!(&*class.symbol().name, "Promise" | "Future") =>
        {
            arguments.first().map(awaited).unwrap_or_default()
        }
        Value::Union(alternatives) => Value::union(alternatives.iter().map(awaited)),
        _ => value.clone(),
    }
}
