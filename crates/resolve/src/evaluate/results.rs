//! What a call gives, and what its lambdas are passed.

use moorline_syntax::{CallableId, Expected, Expr, ExprId, SymbolKind};

use super::{Callee, Declared, Evaluator, Function, Outside, Source, Substitution, Value, parts};

impl<'a> Evaluator<'a, '_> {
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
