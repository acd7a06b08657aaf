//! Matches arguments to parameters, and picks among overloads.

use moorline_syntax::{Expr, ExprId, Parameter, ParameterKind};

use super::{Evaluator, Function, Source, Value};
use crate::languages::Fit;

/// The parameters for which a call passes arguments.
pub(super) fn passed<'a>(function: &Function<'a>) -> &'a [Parameter] {
    match &function.signature().parameters[..] {
        [first, rest @ ..] if first.kind == ParameterKind::Receiver && !function.is_unbound => rest,
        all => all,
    }
}

pub(super) fn is_variadic(function: &Function<'_>) -> bool {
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
pub(super) struct Scored<'f, 'a> {
    function: &'f Function<'a>,
    pub(super) fits: Vec<Fit>,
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

    pub(super) fn score<'f>(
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
}
