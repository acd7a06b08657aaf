//! What a call runs.

use std::rc::Rc;

use moorline_syntax::{Expr, ExprId, Space};

use super::modules::WHOLE;
use super::{Declared, Evaluator, Function, Outside, Source, Value};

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
    if chosen.source.is_prelude() {
        return Vec::new();
    }
    let key = |function: &Function<'a>| function.declared()?.symbol().key.split('#').next();
    let is_twin =
        |other: &&Function<'a>| other.declared() != chosen.declared() && key(other) == key(chosen);
    candidates.iter().filter(is_twin).cloned().map(Callee::Function).collect()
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
                        .filter(|_| evaluator.dialect.build_variants)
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

    pub(super) fn call_member(&mut self, instance: &Value<'a>) -> Option<Value<'a>> {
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
}
