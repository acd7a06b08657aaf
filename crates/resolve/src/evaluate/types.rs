//! Types to their instances, and type arguments.

use std::rc::Rc;

use moorline_syntax::{Expr, ExprId, List, Space};

use super::{Declared, Evaluator, Function, Source, Substitution, Value, Variable};

impl<'a> Evaluator<'a, '_> {
    /// A value of the type that `ty` names.
    pub(crate) fn instance(&mut self, source: Source<'a>, ty: ExprId) -> Value<'a> {
        let class = self.value(source, ty);
        self.instantiate(&class)
    }

    pub(crate) fn instantiate(&mut self, class: &Value<'a>) -> Value<'a> {
        let mut each = |classes: &[Value<'a>]| {
            classes.iter().map(|class| self.instantiate(class)).collect::<Vec<_>>()
        };
        match class {
            Value::Class(instance) => Value::clone(instance),
            Value::Union(classes) => Value::union(each(classes)),
            Value::All(classes) => Value::all(each(classes)),
            Value::Tuple(classes) => Value::Tuple(each(classes).into()),
            Value::Alias(alias) => self.aliased(*alias),
            Value::Outside(outside) if !outside.path.ends_with("()") => {
                Value::Outside(outside.extended("()", ""))
            }
            Value::Module(module) => match self.export(module, super::modules::WHOLE, Space::ANY) {
                Some(whole) => self.nested(|evaluator| evaluator.instantiate(&whole.value)),
                None => Value::Unknown,
            },
            Value::Functions(functions) => {
                // A JavaScript function with a prototype is a class.
                let class = functions
                    .first()
                    .and_then(Function::declared)
                    .filter(|it| it.symbol().members.is_some());
                class.map_or_else(
                    || Value::Functions(functions.clone()),
                    |class| Value::Instance(class, Rc::default()),
                )
            }
            Value::Instance(..) => Value::Unknown,
            _ => class.clone(),
        }
    }

    fn aliased(&mut self, alias: Declared<'a>) -> Value<'a> {
        self.remember(
            |evaluator| &mut evaluator.aliases,
            alias.reference(),
            |evaluator| evaluator.instance(alias.source, alias.symbol().ty).bounded(),
        )
    }

    pub(super) fn apply(&mut self, source: Source<'a>, base: ExprId, arguments: List) -> Value<'a> {
        let base = self.value(source, base);
        let arguments: Rc<[_]> =
            source.record[arguments].iter().map(|&ty| self.instance(source, ty)).collect();
        self.applied(&base, &arguments)
    }

    fn applied(&mut self, base: &Value<'a>, arguments: &Rc<[Value<'a>]>) -> Value<'a> {
        match base {
            Value::Class(instance) => match &**instance {
                Value::Instance(class, _) => {
                    Value::class_of(Value::Instance(*class, arguments.clone()))
                }
                _ => base.clone(),
            },
            Value::Alias(alias) => {
                let substitution =
                    self.pair(alias.source, alias.symbol().type_parameters, arguments);
                Value::class_of(self.aliased(*alias).substitute(&substitution))
            }
            Value::Functions(functions) => {
                let mut given = |function: &Function<'a>| {
                    let mut substitution = Substitution::clone(&function.substitution);
                    let own =
                        self.pair(function.source, function.signature().type_parameters, arguments);
                    substitution.variables.extend(own.variables);
                    Function { substitution: Rc::new(substitution), ..*function }
                };
                Value::Functions(functions.iter().map(&mut given).collect())
            }
            Value::All(parts) => Value::all(parts.iter().map(|part| self.applied(part, arguments))),
            _ => base.clone(),
        }
    }

    /// Type parameters as values, in order.
    pub(super) fn variables(&mut self, source: Source<'a>, parameters: List) -> Vec<Value<'a>> {
        self.aside(|evaluator| {
            source.record[parameters].iter().map(|&ty| evaluator.instance(source, ty)).collect()
        })
    }

    /// Pairs type parameters with their arguments.
    pub(super) fn pair(
        &mut self,
        source: Source<'a>,
        parameters: List,
        arguments: &[Value<'a>],
    ) -> Substitution<'a> {
        if arguments.is_empty() {
            return Substitution::default();
        }
        let pairs = self.variables(source, parameters).into_iter().zip(arguments);
        let variables = pairs.filter_map(|pair| match pair {
            (Value::Variable(variable), argument) if !argument.is_unknown() => {
                Some((variable, argument.clone()))
            }
            _ => None,
        });
        Substitution { this: None, variables: variables.collect() }
    }

    /// What every value of a type parameter is known to be.
    pub(super) fn upper_bound(&mut self, variable: Variable<'a>) -> Value<'a> {
        let Expr::TypeVariable { bound } = variable.source.record[variable.expr] else {
            return Value::Unknown;
        };
        match self.instance(variable.source, bound) {
            // Following one more is enough, and ends the cycle in `T extends U, U extends T`.
            Value::Variable(other) => match other.source.record[other.expr] {
                Expr::TypeVariable { bound } => {
                    without_variables(self.instance(other.source, bound))
                }
                _ => Value::Unknown,
            },
            bound => without_variables(bound),
        }
    }

    /// Learns what the type parameters in `pattern` stand for, given that `actual` is of that type.
    pub(super) fn unify(
        &mut self,
        pattern: &Value<'a>,
        actual: &Value<'a>,
        learnt: &mut Substitution<'a>,
    ) {
        self.nested(|evaluator| evaluator.unify_parts(pattern, actual, learnt));
    }

    fn unify_parts(
        &mut self,
        pattern: &Value<'a>,
        actual: &Value<'a>,
        learnt: &mut Substitution<'a>,
    ) {
        match (pattern, actual) {
            (_, Value::Unknown | Value::Null) => {}
            (Value::Variable(variable), _)
                if pattern != actual && learnt.get(*variable).is_none() =>
            {
                learnt.variables.push((*variable, actual.clone()));
                // `F: Fn(A) -> B` and `I: Iterator<T>` hold parameters of their own.
                let bound = self.upper_bound(*variable);
                self.unify(&bound, actual, learnt);
            }
            (Value::Variable(_), _) => {}
            _ if !pattern.is_generic() => {}
            (Value::Union(patterns) | Value::All(patterns), _) => {
                // In `T | Promise<T>`, the bare parameter would match anything.
                let (bare, shaped): (Vec<_>, Vec<_>) =
                    patterns.iter().partition(|p| matches!(p, Value::Variable(_)));
                shaped
                    .into_iter()
                    .chain(bare)
                    .for_each(|pattern| self.unify(pattern, actual, learnt));
            }
            (Value::Class(pattern), Value::Class(actual)) => self.unify(pattern, actual, learnt),
            (Value::Tuple(patterns), Value::Tuple(actuals)) => {
                self.unify_each(patterns, actuals, learnt);
            }
            (Value::Functions(patterns), Value::Class(instance)) => {
                let made =
                    patterns.first().map(|pattern| self.returned(pattern)).unwrap_or_default();
                self.unify(&made, instance, learnt);
            }
            (_, Value::Functions(actuals)) => {
                if let (Some(pattern), Some(actual)) = (self.as_function(pattern), actuals.first())
                {
                    let pattern = self.returned(&pattern);
                    if pattern.is_generic() && !matches!(pattern, Value::Functions(_)) {
                        let actual = self.returned(actual);
                        self.unify(&pattern, &actual, learnt);
                    }
                }
            }
            // In Rust, a tuple struct or variant is also the function that makes it.
            (Value::Functions(patterns), Value::Instance(..) | Value::All(_))
                if self.dialect.traits =>
            {
                let made =
                    patterns.first().map(|pattern| self.returned(pattern)).unwrap_or_default();
                self.unify(&made, actual, learnt);
            }
            (Value::Instance(..), Value::All(parts)) => {
                parts.iter().for_each(|part| self.unify(pattern, part, learnt));
            }
            (Value::Instance(class, patterns), _) => {
                let actual = self.as_instance(actual);
                if let Some(Value::Instance(_, actuals)) = self.seen_as(&actual, *class) {
                    self.unify_each(patterns, &actuals, learnt);
                }
            }
            _ => {}
        }
    }

    fn unify_each(
        &mut self,
        patterns: &[Value<'a>],
        actuals: &[Value<'a>],
        learnt: &mut Substitution<'a>,
    ) {
        for (pattern, actual) in patterns.iter().zip(actuals) {
            self.unify(pattern, actual, learnt);
        }
    }

    /// A string, tuple, receiver or type parameter as an instance of its class.
    pub(super) fn as_instance(&mut self, value: &Value<'a>) -> Value<'a> {
        match value {
            Value::Text(_) => {
                let class = self.builtin(self.dialect.string_type);
                self.instantiate(&class)
            }
            Value::Tuple(items) => {
                let class = self.builtin("tuple");
                let class = self.applied(&class, &[Value::union(items.iter().cloned())].into());
                self.instantiate(&class)
            }
            Value::Variable(variable) => self.upper_bound(*variable).plain().clone(),
            _ => value.plain().clone(),
        }
    }
}

/// A bound without the bare type parameters in it, which could lead back to the one that it bounds.
fn without_variables(bound: Value<'_>) -> Value<'_> {
    match bound {
        Value::Variable(_) => Value::Unknown,
        Value::Union(parts) => Value::union(parts.iter().cloned().map(without_variables)),
        Value::All(parts) => Value::all(parts.iter().cloned().map(without_variables)),
        other => other,
    }
}
