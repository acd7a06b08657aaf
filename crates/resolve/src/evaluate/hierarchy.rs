//! Supertypes, and members added to a type from elsewhere.

use std::rc::Rc;

use moorline_syntax::{Expr, ExprId, Extension, Language, ScopeId, Space, SymbolKind};

use super::names::END;
use super::{Declared, Evaluator, Found, Function, Source, Step, Substitution, Value};

const MAX_ANCESTORS: usize = 96;

/// A supertype, in terms of the type parameters of the class that descends from it.
#[derive(Clone)]
pub(crate) struct Ancestor<'a> {
    pub(super) instance: Value<'a>,
    pub(super) steps: Rc<[Step]>,
}

/// An extension, with the instance that it extends.
#[derive(Clone)]
pub(crate) struct Extended<'a> {
    source: Source<'a>,
    extension: Extension,
    target: Value<'a>,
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
    /// The supertypes of `class`, nearest first, each before its own supertypes.
    pub(super) fn lineage(&mut self, class: Declared<'a>) -> Rc<[Ancestor<'a>]> {
        self.remember(
            |evaluator| &mut evaluator.lineages,
            class.reference(),
            |evaluator| evaluator.trace(class),
        )
    }

    fn trace(&mut self, class: Declared<'a>) -> Rc<[Ancestor<'a>]> {
        let mut all = Vec::new();
        for parent in self.parents(class) {
            all.push(parent.clone());
            let Value::Instance(base, arguments) = &parent.instance else { continue };
            let substitution = self.pair(base.source, base.symbol().type_parameters, arguments);
            all.extend(self.lineage(*base).iter().map(|ancestor| {
                Ancestor {
                    instance: ancestor.instance.substitute(&substitution).bounded(),
                    steps: parent
                        .steps
                        .iter()
                        .chain(ancestor.steps.iter())
                        .copied()
                        .take(super::MAX_STEPS)
                        .collect(),
                }
            }));
            all.truncate(4 * MAX_ANCESTORS);
        }
        // In a diamond the shared base comes after both sides.
        let is_last = |index: usize, base| {
            !all[index + 1..]
                .iter()
                .any(|later: &Ancestor<'a>| later.instance.class() == Some(base))
        };
        let kept = all.iter().enumerate().filter(|(index, ancestor)| {
            ancestor.instance.class().is_none_or(|base| base != class && is_last(*index, base))
        });
        kept.map(|(_, ancestor)| ancestor.clone()).take(MAX_ANCESTORS).collect()
    }

    /// The types that `class` extends, and the traits that extensions implement for it.
    fn parents(&mut self, class: Declared<'a>) -> Vec<Ancestor<'a>> {
        let mut parents = Vec::new();
        let mut add = |evaluator: &mut Self, source, ty, substitution: &Substitution<'a>| {
            let start = evaluator.trail.len();
            let instance = evaluator.instance(source, ty).substitute(substitution);
            let steps = evaluator.steps_since(start);
            let parts = if let Value::All(parts) | Value::Union(parts) = &instance {
                parts
            } else {
                std::slice::from_ref(&instance)
            };
            parents.extend(
                parts
                    .iter()
                    .map(|part| Ancestor { instance: part.plain().clone(), steps: steps.clone() }),
            );
        };
        for &supertype in &class.source.record[class.symbol().supertypes] {
            add(self, class.source, supertype, &Substitution::default());
        }
        let own = self.generic_instance(class);
        for extended in self
            .extensions_of(&own)
            .iter()
            .filter(|extended| extended.extension.interface.is_known())
        {
            let substitution = self.matching(extended, &own);
            add(self, extended.source, extended.extension.interface, &substitution);
        }
        parents
    }

    /// An instance of `class` whose type arguments are its own parameters.
    pub(crate) fn generic_instance(&mut self, class: Declared<'a>) -> Value<'a> {
        Value::Instance(class, self.variables(class.source, class.symbol().type_parameters).into())
    }

    /// The supertypes of an instance, with its type arguments filled in.
    pub(super) fn ancestors(&mut self, instance: &Value<'a>) -> Rc<[Ancestor<'a>]> {
        match instance {
            Value::Instance(class, arguments) => {
                let lineage = self.lineage(*class);
                if arguments.is_empty() || lineage.is_empty() {
                    return lineage;
                }
                let substitution =
                    self.pair(class.source, class.symbol().type_parameters, arguments);
                let filled = |ancestor: &Ancestor<'a>| Ancestor {
                    instance: ancestor.instance.substitute(&substitution),
                    steps: ancestor.steps.clone(),
                };
                lineage.iter().map(filled).collect()
            }
            Value::Outside(_) => {
                let extensions = self.extensions_of(instance);
                let traits = extensions
                    .iter()
                    .map(|extended| self.instance(extended.source, extended.extension.interface));
                traits
                    .filter(|found| found.class().is_some())
                    .map(|instance| Ancestor { instance, steps: Rc::default() })
                    .collect()
            }
            _ => Rc::default(),
        }
    }

    /// `instance` as an instance of `class`, if it is one.
    pub(crate) fn seen_as(
        &mut self,
        instance: &Value<'a>,
        class: Declared<'a>,
    ) -> Option<Value<'a>> {
        if instance.class() == Some(class) {
            return Some(instance.plain().clone());
        }
        let ancestors = self.ancestors(instance.plain());
        ancestors
            .iter()
            .find(|ancestor| ancestor.instance.class() == Some(class))
            .map(|ancestor| ancestor.instance.clone())
    }

    /// The supertypes of `class` that are classes, nearest first.
    pub(crate) fn superclasses(&mut self, class: Declared<'a>) -> Vec<Declared<'a>> {
        self.lineage(class).iter().filter_map(|ancestor| ancestor.instance.class()).collect()
    }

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

    /// The traits that `impl<T> Trait for T` gives to types at large, if the file being resolved can name them.
    fn blanket_traits(&mut self) -> Rc<[Extended<'a>]> {
        if self.home.record.language != Language::Rust {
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
        let (Expr::Member { object, name, space }, Language::Rust) =
            (record[callee], record.language)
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

    fn matching(&mut self, extended: &Extended<'a>, instance: &Value<'a>) -> Substitution<'a> {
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

    fn extensions_of(&mut self, instance: &Value<'a>) -> Rc<[Extended<'a>]> {
        let (name, source) = match instance {
            _ if !self.has_extensions => return Rc::default(),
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
