//! Supertypes.

use std::rc::Rc;

use super::{Declared, Evaluator, Step, Substitution, Value};

const MAX_ANCESTORS: usize = 96;

/// A supertype, in terms of the type parameters of the class that descends from it.
#[derive(Clone)]
pub(crate) struct Ancestor<'a> {
    pub(super) instance: Value<'a>,
    pub(super) steps: Rc<[Step]>,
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
}
