//! Matches arguments to parameters, and picks among overloads.

use moorline_syntax::{Expr, ExprId, Extension, Parameter, ParameterKind, SymbolKind};

use super::{Evaluator, Function, Source, Value};
use crate::languages::Fit;

/// The parameters for which a call passes arguments.
fn passed<'a>(function: &Function<'a>) -> &'a [Parameter] {
    match &function.signature().parameters[..] {
        [first, rest @ ..] if first.kind == ParameterKind::Receiver && !function.is_unbound => rest,
        all => all,
    }
}

fn is_variadic(function: &Function<'_>) -> bool {
    passed(function).iter().any(|parameter| parameter.kind == ParameterKind::Variadic)
}

fn takes(function: &Function<'_>, count: usize) -> bool {
    let parameters = passed(function);
    let required = parameters
        .iter()
        .filter(|it| matches!(it.kind, ParameterKind::Required | ParameterKind::Receiver));
    required.count() <= count && (count <= parameters.len() || is_variadic(function))
}

/// A candidate with how well each argument fits it.
struct Scored<'f, 'a> {
    function: &'f Function<'a>,
    fits: Vec<Fit>,
    /// It takes the arguments only by collecting them into its variadic parameter.
    collects: bool,
}

impl Scored<'_, '_> {
    /// Orders candidates as a compiler's phases do: by whether they need collecting, then loose conversions.
    fn rank(&self) -> (bool, bool, usize) {
        (
            !self.collects,
            !self.fits.contains(&Fit::Loose),
            self.fits.iter().map(|&fit| fit as usize).sum(),
        )
    }
}

impl<'a> Evaluator<'a, '_> {
    /// The type of the parameter at `index`, not counting a bound receiver.
    pub(super) fn parameter_type(&mut self, function: &Function<'a>, index: usize) -> Value<'a> {
        let parameters = passed(function);
        let variadic = parameters
            .iter()
            .take(index)
            .find(|parameter| parameter.kind == ParameterKind::Variadic);
        self.type_of(function, variadic.or(parameters.get(index)))
    }

    fn type_of(&mut self, function: &Function<'a>, parameter: Option<&Parameter>) -> Value<'a> {
        parameter.map_or(Value::Unknown, |it| {
            self.instance(function.source, it.ty).substitute(&function.substitution)
        })
    }

    /// The type of the parameter that takes the argument at `position`.
    pub(super) fn parameter_for(
        &mut self,
        function: &Function<'a>,
        source: Source<'a>,
        arguments: &[ExprId],
        position: usize,
    ) -> Value<'a> {
        match arguments.get(position).map(|&argument| source.record[argument]) {
            Some(Expr::Keyword { name, .. }) => {
                let is_named =
                    |it: &&Parameter| function.source.record[it.name] == source.record[name];
                self.type_of(function, passed(function).iter().find(is_named))
            }
            _ => self.parameter_type(function, position),
        }
    }

    /// The overload that these arguments of `source` select. Without arguments, the first.
    pub(super) fn choose(
        &mut self,
        functions: &[Function<'a>],
        source: Source<'a>,
        arguments: Option<&[ExprId]>,
    ) -> Option<Function<'a>> {
        if let [only] = functions {
            return Some(only.clone());
        }
        let mut candidates: Vec<_> = functions.iter().collect();
        if let Some(arguments) =
            arguments.filter(|all| all.iter().all(|&it| source.record[it] != Expr::Spread))
        {
            if candidates.iter().any(|function| takes(function, arguments.len())) {
                candidates.retain(|function| takes(function, arguments.len()));
            }
            if candidates.len() > 1 {
                candidates = self.aside(|evaluator| evaluator.best(&candidates, source, arguments));
            }
        }
        let chosen = *candidates.first()?;
        if candidates.iter().any(|other| other.declared() != chosen.declared()) {
            self.guess();
        }
        Some(chosen.clone())
    }

    /// Whether a method of `impl From<Own> for Foreign` or its like is not shown to be the one that these arguments
    /// select. The foreign type has other implementations of that trait, which we cannot see.
    pub(super) fn is_foreign_misfit(
        &mut self,
        method: &Function<'a>,
        source: Source<'a>,
        arguments: &[ExprId],
    ) -> bool {
        let record = method.source.record;
        let Some(declared) =
            method.declared().filter(|it| self.has_extensions && it.symbol().key.ends_with(">>"))
        else {
            return false;
        };
        let holds_it = |block: &&Extension| {
            record
                .bindings_of(block.members, &declared.symbol().name)
                .iter()
                .any(|it| it.symbol == Some(declared.id))
        };
        let mut generic = record
            .extensions
            .iter()
            .filter(|block| matches!(record[block.interface], Expr::Apply { .. }));
        let Some(block) = generic.find(holds_it) else { return false };
        self.aside(|evaluator| {
            if evaluator
                .instance(method.source, block.target)
                .class()
                .is_some_and(|class| !class.source.is_prelude())
            {
                return false;
            }
            let values: Vec<_> =
                arguments.iter().map(|&argument| evaluator.value(source, argument)).collect();
            let fits = evaluator.score(method, source, arguments, &values).fits;
            let has_receiver = method.is_unbound;
            fits.iter().skip(usize::from(has_receiver)).any(|&fit| fit < Fit::Subtype)
        })
    }

    /// The best candidate, followed by those that too little is known to rule out.
    fn best<'f>(
        &mut self,
        candidates: &[&'f Function<'a>],
        source: Source<'a>,
        arguments: &[ExprId],
    ) -> Vec<&'f Function<'a>> {
        let values: Vec<_> =
            arguments.iter().map(|&argument| self.value(source, argument)).collect();
        let mut scored: Vec<_> = candidates
            .iter()
            .map(|function| self.score(function, source, arguments, &values))
            .collect();
        scored.retain(|candidate| !candidate.fits.contains(&Fit::No));
        if scored.is_empty() {
            return candidates.to_vec();
        }
        scored.sort_by_key(|candidate| std::cmp::Reverse(candidate.rank()));
        let mut best = 0;
        for other in 1..scored.len() {
            if scored[other].rank() == scored[best].rank()
                && self.is_narrower(scored[other].function, scored[best].function)
            {
                best = other;
            }
        }
        let winner = scored.remove(best);
        let is_doubtful = |candidate: &Scored<'_, 'a>| {
            candidate.fits.contains(&Fit::Maybe)
                && !winner.fits.iter().all(|&fit| fit == Fit::Exact)
        };
        let rivals = scored.iter().filter(|rival| {
            is_doubtful(rival)
                || is_doubtful(&winner)
                || rival.fits == winner.fits && rival.collects == winner.collects
        });
        std::iter::once(winner.function).chain(rivals.map(|rival| rival.function)).collect()
    }

    fn score<'f>(
        &mut self,
        function: &'f Function<'a>,
        source: Source<'a>,
        arguments: &[ExprId],
        values: &[Value<'a>],
    ) -> Scored<'f, 'a> {
        let mut collects = is_variadic(function);
        let mut fits = Vec::new();
        for (position, value) in values.iter().enumerate() {
            let parameter = self.parameter_for(function, source, arguments, position);
            let mut fit = self.fit(value, &parameter);
            // The last argument may be the array itself.
            if let (true, Value::Instance(class, items)) =
                (collects && position + 1 == passed(function).len(), value)
                && position + 1 == values.len()
                && class.source.is_prelude()
                && class.symbol().name.eq_ignore_ascii_case("array")
                && let Some(whole) = items
                    .first()
                    .map(|item| self.fit(item, &parameter))
                    .filter(|&whole| whole > Fit::No)
            {
                (fit, collects) = (whole, false);
            }
            fits.push(fit);
        }
        Scored { function, fits, collects }
    }

    /// Whether `b` would take whatever `a` takes, and not the other way round.
    fn is_narrower(&mut self, a: &Function<'a>, b: &Function<'a>) -> bool {
        let mut passes = |from: &Function<'a>, to: &Function<'a>| {
            (0..passed(from).len()).all(|index| {
                let (argument, parameter) =
                    (self.parameter_type(from, index), self.parameter_type(to, index));
                self.fit(&argument, &parameter) > Fit::Maybe
            })
        };
        passes(a, b) && !passes(b, a)
    }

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

    fn fit(&mut self, argument: &Value<'a>, parameter: &Value<'a>) -> Fit {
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
