//! What a call runs, what it gives, and what its lambdas are passed.

use std::rc::Rc;

use moorline_syntax::{CallableId, Expected, Expr, ExprId, Language, Space, SymbolKind};

use super::modules::WHOLE;
use super::{Declared, Evaluator, Function, Outside, Source, Substitution, Value};

/// One thing that a call may run.
#[derive(Clone, PartialEq)]
pub(crate) enum Callee<'a> {
    Function(Function<'a>),
    /// Makes this instance, with its constructor if it has one that we can see.
    Construction(Value<'a>, Option<Function<'a>>),
    Outside(Outside<'a>),
    /// A method of a loaded configuration, such as `get`.
    Config(Declared<'a>),
}

impl<'a> Callee<'a> {
    pub(crate) fn function(&self) -> Option<&Function<'a>> {
        match self {
            Self::Function(function) => Some(function),
            Self::Construction(_, constructor) => constructor.as_ref(),
            _ => None,
        }
    }
}

/// The other declarations of the chosen method among `candidates`: one for each platform or feature.
fn twins<'a>(chosen: &Callee<'a>, candidates: &Value<'a>) -> Vec<Callee<'a>> {
    let (Callee::Function(chosen), Value::Functions(candidates)) = (chosen, candidates) else {
        return Vec::new();
    };
    let key = |function: &Function<'a>| function.declared()?.symbol().key.split('#').next();
    let is_twin =
        |other: &&Function<'a>| other.declared() != chosen.declared() && key(other) == key(chosen);
    let has_twins = matches!(chosen.source.record.language, Language::Go | Language::Rust)
        && !chosen.source.is_prelude();
    candidates
        .iter()
        .filter(|other| has_twins && is_twin(other))
        .cloned()
        .map(Callee::Function)
        .collect()
}

/// The callee and arguments of a call or `new`.
pub(crate) fn parts(source: Source<'_>, call: ExprId) -> (ExprId, &[ExprId]) {
    match source.record[call] {
        Expr::Call { callee, arguments } | Expr::New { class: callee, arguments } => {
            (callee, &source.record[arguments])
        }
        _ => (ExprId::UNKNOWN, &[]),
    }
}

impl<'a> Evaluator<'a, '_> {
    /// What a call may run: several things if its callee is a union, none if it is unknown.
    pub(crate) fn callees(&mut self, source: Source<'a>, call: ExprId) -> Rc<[Callee<'a>]> {
        self.remember(
            |evaluator| &mut evaluator.callees,
            (source.id, call),
            |evaluator| {
                let (callee, arguments) = parts(source, call);
                if let Some(method) = evaluator.implementation_for(source, callee, arguments) {
                    return [Callee::Function(method)].into();
                }
                let callee = evaluator.value(source, callee);
                let mut callees = Vec::new();
                for alternative in callee.alternatives() {
                    let callee = evaluator.callee(alternative, source, Some(arguments));
                    let twins = callee
                        .as_ref()
                        .map(|callee| twins(callee, alternative))
                        .unwrap_or_default();
                    callees.extend(callee.filter(|callee| !callees.contains(callee)));
                    callees.extend(twins);
                }
                callees.into()
            },
        )
    }

    /// What calling `value` runs, given these arguments of `source` or any.
    pub(crate) fn callee(
        &mut self,
        value: &Value<'a>,
        source: Source<'a>,
        arguments: Option<&[ExprId]>,
    ) -> Option<Callee<'a>> {
        let inner = match value {
            Value::Functions(functions) => {
                let chosen = self.choose(functions, source, arguments)?;
                if arguments
                    .is_some_and(|arguments| self.is_foreign_misfit(&chosen, source, arguments))
                {
                    return Some(Callee::Outside(Outside {
                        path: "std".into(),
                        is_result: true,
                        file: None,
                    }));
                }
                return Some(Callee::Function(chosen));
            }
            Value::Outside(outside) => return Some(Callee::Outside(outside.clone())),
            Value::Config(key) => return Some(Callee::Config(*key)),
            Value::Class(_) | Value::Alias(_) => {
                let instance = self.open_instance(value);
                return self.construction(instance, source, arguments);
            }
            Value::Super(instance) => {
                let parent = self.ancestors(instance).first()?.instance.clone();
                return self.construction(parent, source, arguments);
            }
            Value::All(parts) => {
                return parts.iter().find_map(|part| self.callee(part, source, arguments));
            }
            Value::Module(module) => self.export(module, WHOLE, Space::ANY)?.value,
            Value::Variable(variable) => self.upper_bound(*variable),
            Value::Instance(..) | Value::This(_) | Value::Object(..) => self.call_member(value)?,
            _ => return None,
        };
        self.nested(|evaluator| evaluator.callee(&inner, source, arguments))
    }

    fn call_member(&mut self, instance: &Value<'a>) -> Option<Value<'a>> {
        match self.dialect.call_member {
            "" => self.dereferenced(instance),
            name => self.member(instance, name, Space::ANY).map(|found| found.value),
        }
    }

    fn construction(
        &mut self,
        instance: Value<'a>,
        source: Source<'a>,
        arguments: Option<&[ExprId]>,
    ) -> Option<Callee<'a>> {
        let plain = match self.as_instance(&instance) {
            Value::Outside(outside) => {
                return Some(Callee::Outside(Outside {
                    path: outside.path.trim_end_matches("()").into(),
                    ..outside
                }));
            }
            Value::All(parts) => parts.first()?.clone(),
            plain => plain,
        };
        let class = plain.class()?;
        let mut constructors: Vec<_> = self
            .dialect
            .constructors
            .iter()
            .filter_map(|name| self.own_member(&plain, name))
            .collect();
        // The class's own constructor of any kind wins over an inherited one.
        let is_own = |found: &super::Found<'a>| {
            found
                .declared
                .is_some_and(|it| it.source == class.source && it.symbol().parent == Some(class.id))
        };
        if self.dialect.overloads || constructors.iter().any(is_own) {
            constructors.retain(is_own);
        }
        let constructor =
            constructors.first().and_then(|found| match found.value.alternatives().last() {
                Some(Value::Functions(functions)) => self.choose(functions, source, arguments),
                _ => None,
            });
        Some(Callee::Construction(instance, constructor))
    }

    /// The value of a call or `new`.
    pub(super) fn result(&mut self, source: Source<'a>, call: ExprId) -> Value<'a> {
        let arguments = parts(source, call).1;
        let is_new = matches!(source.record[call], Expr::New { .. });
        let callees = self.callees(source, call);
        let results = callees.iter().map(|callee| match callee {
            Callee::Function(function)
                if function.source.is_prelude() && !function.signature().returns.is_known() =>
            {
                let name = function.declared().map_or("", |declared| &declared.symbol().name);
                self.outside_result(
                    &Outside { path: name.into(), is_result: true, file: None },
                    source,
                    arguments,
                )
            }
            Callee::Function(function) => {
                let returned =
                    match function.declared().and_then(|it| Some((it, it.symbol().members?))) {
                        // A JavaScript function with a prototype.
                        Some((declared, _)) if is_new => self.generic_instance(declared),
                        _ => self.returned(function),
                    };
                self.inferred(returned, function, source, arguments)
            }
            Callee::Construction(instance, Some(constructor))
                if !matches!(instance, Value::Variable(_)) =>
            {
                self.inferred(instance.clone(), constructor, source, arguments)
            }
            Callee::Construction(instance, _) => instance.clone(),
            Callee::Outside(outside) if is_new => Value::Outside(outside.extended("()", "")),
            Callee::Outside(outside) => self.outside_result(outside, source, arguments),
            Callee::Config(table) => self.config_lookup(*table, source, arguments).value,
        });
        let results = results.collect();
        self.either(results)
    }

    /// What a function returns, before its own type parameters are inferred.
    pub(crate) fn returned(&mut self, function: &Function<'a>) -> Value<'a> {
        let signature = function.signature();
        let value = if signature.returns.is_known() {
            self.instance(function.source, signature.returns)
        } else {
            if function.symbol.is_some() {
                self.guess();
            }
            self.value(function.source, signature.result)
        };
        value.substitute(&function.substitution)
    }

    /// `value` with the type parameters that the arguments of a call tell.
    fn inferred(
        &mut self,
        value: Value<'a>,
        function: &Function<'a>,
        source: Source<'a>,
        arguments: &[ExprId],
    ) -> Value<'a> {
        if !value.is_generic() {
            return value;
        }
        value.substitute(&self.learn(function, source, arguments, arguments.len()))
    }

    /// Infers type parameters from the arguments, leaving out lambdas from position `lambdas_before` on.
    fn learn(
        &mut self,
        function: &Function<'a>,
        source: Source<'a>,
        arguments: &[ExprId],
        lambdas_before: usize,
    ) -> Substitution<'a> {
        let mut learnt = Substitution::default();
        for (position, &argument) in arguments.iter().enumerate() {
            if position >= lambdas_before && matches!(source.record[argument], Expr::Lambda(_)) {
                continue;
            }
            let pattern = self
                .aside(|evaluator| evaluator.parameter_for(function, source, arguments, position));
            if pattern.is_generic() {
                let actual = self.value(source, argument);
                self.unify(&pattern, &actual, &mut learnt);
            }
        }
        learnt
    }

    /// The value of a parameter inside its function.
    pub(super) fn parameter(
        &mut self,
        source: Source<'a>,
        callable: CallableId,
        index: usize,
    ) -> Value<'a> {
        let signature = &source.record[callable];
        if let Some(parameter) =
            signature.parameters.get(index).filter(|parameter| parameter.ty.is_known())
        {
            return self.instance(source, parameter.ty);
        }
        let (expected, learnt) = match signature.expected {
            Expected::Nothing => return Value::Unknown,
            Expected::Type(ty) => (self.instance(source, ty), Substitution::default()),
            Expected::Argument { call, position } => {
                let (arguments, position) = (parts(source, call).1, position as usize);
                let callees = self.callees(source, call);
                match (callees.first(), callees.first().and_then(Callee::function)) {
                    (_, Some(function)) => (
                        self.parameter_for(function, source, arguments, position),
                        self.learn(function, source, arguments, position),
                    ),
                    (Some(Callee::Outside(outside)), _) => {
                        return Value::Outside(Outside {
                            is_result: true,
                            ..outside.extended("()", "")
                        });
                    }
                    _ => return Value::Unknown,
                }
            }
        };
        if let Value::Outside(outside) = expected {
            return Value::Outside(Outside { is_result: true, ..outside });
        }
        let Some(shape) = self.as_function(&expected) else { return Value::Unknown };
        self.parameter_type(&shape, index).substitute(&learnt)
    }

    /// The signature that a lambda has if it is of the type of `value`.
    pub(super) fn as_function(&mut self, value: &Value<'a>) -> Option<Function<'a>> {
        let inner = match value {
            Value::Functions(functions) => return functions.first().cloned(),
            Value::Union(parts) | Value::All(parts) => {
                return parts.iter().find_map(|part| self.as_function(part));
            }
            Value::Variable(variable) => self.upper_bound(*variable),
            Value::Instance(class, _) if self.dialect.overloads => {
                return self.sole_abstract_method(value, *class);
            }
            Value::Instance(..) | Value::Object(..) => self.call_member(value)?,
            _ => return None,
        };
        self.nested(|evaluator| evaluator.as_function(&inner))
    }

    fn sole_abstract_method(
        &mut self,
        instance: &Value<'a>,
        class: Declared<'a>,
    ) -> Option<Function<'a>> {
        if class.symbol().kind != SymbolKind::Interface {
            return None;
        }
        let method = std::iter::once(class).chain(self.superclasses(class)).find_map(|class| {
            let record = class.source.record;
            let members = record
                .bindings_in(class.symbol().members?)
                .iter()
                .filter_map(|binding| binding.symbol);
            members
                .map(|id| class.source.declared(id))
                .find(|it| it.symbol().is_abstract && it.symbol().name != "equals")
        })?;
        let Value::Functions(functions) = self.own_member(instance, &method.symbol().name)?.value
        else {
            return None;
        };
        functions
            .iter()
            .find(|function| function.declared() == Some(method))
            .or(functions.first())
            .cloned()
    }
}
