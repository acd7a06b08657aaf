//! How well a value fits a type, and whether two types are the same.

use moorline_syntax::SymbolKind;

use super::overloads::{is_variadic, passed};
use super::{Evaluator, Function, Value};
use crate::languages::Fit;

impl<'a> Evaluator<'a, '_> {
    /// Whether one function could override the other.
    pub(crate) fn same_parameters(&mut self, a: &Function<'a>, b: &Function<'a>) -> bool {
        passed(a).len() == passed(b).len()
            && is_variadic(a) == is_variadic(b)
            && self.aside(|evaluator| {
                (0..passed(a).len()).all(|index| {
                    let (a, b) =
                        (evaluator.parameter_type(a, index), evaluator.parameter_type(b, index));
                    is_same_type(&a, &b)
                })
            })
    }

    pub(super) fn fit(&mut self, argument: &Value<'a>, parameter: &Value<'a>) -> Fit {
        match (argument, parameter) {
            (Value::Unknown, _) | (_, Value::Unknown) => Fit::Maybe,
            (Value::Outside(outside), _) if outside.is_result || !outside.path.ends_with("()") => {
                Fit::Maybe
            }
            (_, Value::Union(parts)) => {
                parts.iter().map(|part| self.fit(argument, part)).max().unwrap_or(Fit::Maybe)
            }
            (Value::Union(parts) | Value::All(parts), _) => {
                parts.iter().map(|part| self.fit(part, parameter)).max().unwrap_or(Fit::Maybe)
            }
            (Value::Variable(a), Value::Variable(b)) if a == b => Fit::Exact,
            (_, Value::Variable(variable)) => match self.upper_bound(*variable) {
                Value::Unknown => Fit::Loose,
                bound => self.fit(argument, &bound).min(Fit::Subtype),
            },
            (Value::Text(a), Value::Text(b)) if !a.is_empty() && !b.is_empty() => {
                if a == b {
                    Fit::Exact
                } else {
                    Fit::No
                }
            }
            // In Java, a value of a parameter without bounds is an `Object` and no more.
            (Value::Variable(variable), _)
                if self.dialect.overloads
                    && !variable.source.is_prelude()
                    && self.upper_bound(*variable).is_unknown() =>
            {
                if simple_name(parameter) == Some("Object") { Fit::Subtype } else { Fit::Maybe }
            }
            (Value::Null, Value::Null) => Fit::Exact,
            (Value::Null, _) => self.converted("null", parameter),
            (Value::Functions(lambdas), _) => {
                match (self.as_function(parameter), lambdas.first()) {
                    (Some(shape), Some(lambda))
                        if self.dialect.overloads && lambda.symbol.is_none() =>
                    {
                        if passed(&shape).len() == passed(lambda).len() {
                            Fit::Subtype
                        } else {
                            Fit::No
                        }
                    }
                    (Some(_), _) => Fit::Subtype,
                    (None, _) if parameter.class().is_some() => Fit::No,
                    (None, _) => self.converted("lambda", parameter),
                }
            }
            (Value::Text(_) | Value::Instance(..), Value::Functions(_)) => Fit::No,
            _ => {
                let (argument, parameter) =
                    (self.as_instance(argument), self.as_instance(parameter));
                self.instance_fit(&argument, &parameter)
            }
        }
    }

    fn instance_fit(&mut self, argument: &Value<'a>, parameter: &Value<'a>) -> Fit {
        let (Some(name), Some(wanted)) = (simple_name(argument), simple_name(parameter)) else {
            return Fit::Maybe;
        };
        if name == wanted && argument.class() == parameter.class() {
            return match (argument, parameter) {
                (Value::Instance(_, given), Value::Instance(_, wanted))
                    if name.eq_ignore_ascii_case("array") =>
                {
                    given.first().zip(wanted.first()).map_or(Fit::Maybe, |(given, wanted)| {
                        match self.fit(given, wanted) {
                            // The items of an array are not converted.
                            Fit::Subtype | Fit::Loose
                                if simple_name(given)
                                    .is_some_and(|it| it.starts_with(char::is_lowercase)) =>
                            {
                                Fit::No
                            }
                            fit => fit,
                        }
                    })
                }
                _ => Fit::Exact,
            };
        }
        let ancestors = self.ancestors(argument);
        let is_wanted = |side: &Value<'a>| {
            side.class() == parameter.class() && simple_name(side) == Some(wanted)
        };
        if ancestors.iter().any(|ancestor| is_wanted(&ancestor.instance)) {
            return Fit::Subtype;
        }
        match parameter.class().filter(|class| !class.source.is_prelude()) {
            Some(class) if self.dialect.overloads || class.symbol().kind == SymbolKind::Class => {
                Fit::No
            }
            Some(_) => Fit::Maybe,
            None => {
                let outside =
                    ancestors.iter().filter(|it| matches!(it.instance, Value::Outside(_)));
                let names =
                    outside.filter_map(|ancestor| simple_name(&ancestor.instance)).chain([name]);
                names.map(|name| self.rules.conversion(name, wanted)).max().unwrap_or(Fit::Maybe)
            }
        }
    }

    fn converted(&self, argument: &str, parameter: &Value<'a>) -> Fit {
        simple_name(parameter).map_or(Fit::Maybe, |wanted| self.rules.conversion(argument, wanted))
    }
}

fn simple_name<'v>(instance: &'v Value<'_>) -> Option<&'v str> {
    match instance.plain() {
        Value::Instance(class, _) => Some(&class.symbol().name),
        Value::Outside(outside) => Some(outside.name()),
        _ => None,
    }
}

/// Whether two types are the same once their arguments are erased. What is unknown matches anything.
pub(crate) fn is_same_type<'a>(a: &Value<'a>, b: &Value<'a>) -> bool {
    match (a, b) {
        (Value::Unknown, _) | (_, Value::Unknown) => true,
        (Value::Instance(class, a), Value::Instance(other, b))
            if class.symbol().name.eq_ignore_ascii_case("array") =>
        {
            class == other && a.iter().zip(b.iter()).all(|(a, b)| is_same_type(a, b))
        }
        (Value::Variable(_), other) | (other, Value::Variable(_)) => {
            simple_name(other).is_none_or(|name| name == "Object")
        }
        _ => a.class() == b.class() && simple_name(a) == simple_name(b),
    }
}
