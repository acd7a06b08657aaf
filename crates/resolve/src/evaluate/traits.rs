//! Which implementation of a trait a call runs, where the receiver's own members do not say.

use std::rc::Rc;

use moorline_syntax::{Expr, ExprId, Extension, ScopeId, Space, SymbolKind};

use super::extensions::Extended;
use super::names::END;
use super::{Evaluator, Found, Function, Source, Substitution, Value};
use crate::languages::Fit;

impl<'a> Evaluator<'a, '_> {
    /// The traits that `impl<T> Trait for T` gives to types at large, if the file being resolved can name them.
    fn blanket_traits(&mut self) -> Rc<[Extended<'a>]> {
        if !self.dialect.traits {
            return Rc::default();
        }
        self.remember(
            |evaluator| &mut evaluator.extensions,
            (self.home.id, "".into()),
            |evaluator| {
                let home = evaluator.home;
                let files = evaluator.rules.extension_files(evaluator.view, home.id, home.id, "");
                let sources: Vec<_> =
                    files.into_iter().filter_map(|file| evaluator.source(file)).collect();
                let mut found = Vec::new();
                for source in sources {
                    for &extension in &source.record.extensions {
                        let Some(name) = source.record.last_name(extension.interface) else {
                            continue;
                        };
                        evaluator.aside(|evaluator| {
                            let target = evaluator.instance(source, extension.target);
                            if matches!(target, Value::Variable(_))
                                && evaluator
                                    .name(home, name, ScopeId::FILE, END, Space::TYPE)
                                    .is_some_and(|it| it.declared.is_some())
                            {
                                found.push(Extended { source, extension, target });
                            }
                        });
                    }
                }
                found.into()
            },
        )
    }

    /// The method `name` that a blanket implementation may give to `receiver`.
    pub(super) fn blanket_member(
        &mut self,
        receiver: &Value<'a>,
        name: &'a str,
    ) -> Option<Found<'a>> {
        self.blanket_traits().iter().find_map(|Extended { source, extension, target }| {
            let interface =
                self.aside(|evaluator| evaluator.instance(*source, extension.interface));
            let class = interface.class().filter(|class| !class.source.is_prelude())?;
            // An outside type has methods that we cannot see, so only a trait named as an extension is believed.
            let is_own = receiver.class().is_some_and(|class| !class.source.is_prelude());
            if !is_own && !class.symbol().name.ends_with("Ext") {
                return None;
            }
            let own = self.declared_in(*source, extension.members, name, Space::METHOD);
            let found = own.or_else(|| {
                self.declared_in(class.source, class.symbol().members?, name, Space::METHOD)
            })?;
            let variables = match target {
                Value::Variable(variable) => vec![(*variable, receiver.clone())],
                _ => Vec::new(),
            };
            self.guess();
            Some(Found {
                value: found
                    .value
                    .substitute(&Substitution { this: Some(receiver.clone()), variables }),
                ..found
            })
        })
    }

    /// What Rust's `Trait::method(receiver, …)` runs, if the receiver's type implements it.
    pub(super) fn implementation_for(
        &mut self,
        source: Source<'a>,
        callee: ExprId,
        arguments: &[ExprId],
    ) -> Option<Function<'a>> {
        let record = source.record;
        let (Expr::Member { object, name, space }, true) = (record[callee], self.dialect.traits)
        else {
            return None;
        };
        let interface = record
            .last_name(object)
            .filter(|it| space != Space::METHOD && it.starts_with(char::is_uppercase))?;
        let start = self.trail.len();
        let is_trait = self.instance(source, object).class().is_none_or(|class| {
            class.symbol().kind == SymbolKind::Interface && !class.source.is_prelude()
        });
        let receiver =
            self.value(source, arguments.first().copied().filter(|_| is_trait).unwrap_or_default());
        let holders = self.holders(receiver.plain());
        let methods = holders.into_iter().filter_map(|holder| {
            let block = holder
                .source
                .record
                .extensions
                .iter()
                .find(|block| block.members == holder.scope)?;
            holder.source.record.last_name(block.interface).filter(|&it| it == interface)?;
            let Value::Functions(methods) =
                self.declared_in(holder.source, holder.scope, &record[name], Space::METHOD)?.value
            else {
                return None;
            };
            let method = methods
                .first()
                .filter(|it| it.declared().is_some_and(|it| !it.symbol().is_static))?;
            Some(Function {
                substitution: Rc::new(holder.substitution),
                is_unbound: true,
                ..*method
            })
        });
        let methods: Vec<_> = methods.collect();
        let found = self
            .choose(&methods, source, Some(arguments))
            .filter(|method| !self.is_foreign_misfit(method, source, arguments));
        if found.is_none() {
            self.trail.truncate(start);
        }
        found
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
            method.declared().filter(|it| self.dialect.traits && it.symbol().key.ends_with(">>"))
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
}
