//! Members that are added to a type from outside its declaration.

use std::rc::Rc;

use moorline_syntax::{Extension, ScopeId};

use super::{Evaluator, Source, Substitution, Value};

/// An extension, with the instance that it extends.
#[derive(Clone)]
pub(crate) struct Extended<'a> {
    pub(super) source: Source<'a>,
    pub(super) extension: Extension,
    pub(super) target: Value<'a>,
}

/// A scope that holds some of a type's own members.
pub(crate) struct Holder<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) scope: ScopeId,
    pub(crate) substitution: Substitution<'a>,
    /// Its members implement a trait, and give way to those that do not.
    pub(crate) is_for_trait: bool,
}

impl<'a> Evaluator<'a, '_> {
    /// Where the members are that an instance does not inherit.
    pub(crate) fn holders(&mut self, instance: &Value<'a>) -> Vec<Holder<'a>> {
        let mut holders = Vec::new();
        if let Value::Instance(class, arguments) = instance
            && let Some(scope) = class.symbol().members
        {
            let substitution = self.pair(class.source, class.symbol().type_parameters, arguments);
            holders.push(Holder { source: class.source, scope, substitution, is_for_trait: false });
        }
        for extended in self.extensions_of(instance).iter() {
            if !conflicts(&extended.target, instance) {
                let Extension { members: scope, interface, .. } = extended.extension;
                let substitution = self.matching(extended, instance);
                holders.push(Holder {
                    source: extended.source,
                    scope,
                    substitution,
                    is_for_trait: interface.is_known(),
                });
            }
        }
        holders
    }

    pub(super) fn matching(
        &mut self,
        extended: &Extended<'a>,
        instance: &Value<'a>,
    ) -> Substitution<'a> {
        let mut substitution = Substitution::default();
        if let (Value::Instance(_, patterns), Value::Instance(_, arguments)) =
            (&extended.target, instance)
        {
            for (pattern, argument) in patterns.iter().zip(arguments.iter()) {
                self.unify(pattern, argument, &mut substitution);
            }
        }
        substitution
    }

    pub(super) fn extensions_of(&mut self, instance: &Value<'a>) -> Rc<[Extended<'a>]> {
        let (name, source) = match instance {
            _ if !self.dialect.extensions => return Rc::default(),
            Value::Instance(class, _) => (&*class.symbol().name, class.source),
            Value::Outside(outside) if !outside.is_result => (outside.name(), self.home),
            _ => return Rc::default(),
        };
        let named = self.remember(
            |evaluator| &mut evaluator.extensions,
            (source.id, name.into()),
            |evaluator| evaluator.aside(|evaluator| evaluator.extensions_named(source, name)),
        );
        let extends_it = |extended: &&Extended<'a>| match (&extended.target, instance) {
            (Value::Outside(_), Value::Outside(_)) => true,
            (target, _) => target.class().is_some() && target.class() == instance.class(),
        };
        if named.iter().all(|extended| extends_it(&extended)) {
            named
        } else {
            named.iter().filter(extends_it).cloned().collect()
        }
    }

    fn extensions_named(&mut self, declared_in: Source<'a>, name: &str) -> Rc<[Extended<'a>]> {
        let anchor = if declared_in.is_prelude() { self.home.id } else { declared_in.id };
        let mut files = self.rules.extension_files(self.view, self.home.id, anchor, name);
        files.retain(|&file| file != declared_in.id);
        let others: Vec<_> = files.into_iter().filter_map(|file| self.source(file)).collect();
        let mut found = Vec::new();
        for source in std::iter::once(declared_in).chain(others) {
            for &extension in &source.record.extensions {
                if source.record.last_name(extension.target) == Some(name) {
                    found.push(Extended {
                        source,
                        extension,
                        target: self.instance(source, extension.target),
                    });
                }
            }
        }
        found.into()
    }
}

/// Whether an extension is for other type arguments: `impl Builder<Ready>` against a `Builder<Empty>`.
fn conflicts<'a>(target: &Value<'a>, instance: &Value<'a>) -> bool {
    let (Value::Instance(_, wanted), Value::Instance(_, given)) = (target, instance) else {
        return false;
    };
    wanted.iter().zip(given.iter()).any(|(wanted, given)| {
        wanted.class().zip(given.class()).is_some_and(|(a, b)| a != b && !a.source.is_prelude())
    })
}
