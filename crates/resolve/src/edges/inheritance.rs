//! `inherits` and `overrides`, declared or structural.

use moorline_syntax::{ExprId, ScopeId, SymbolKind};

use super::{Collector, Site};
use crate::evaluate::{Declared, Function, Source, Value, is_same_type};
use crate::{Reason, Relation, Subject};

/// The methods declared directly in a scope.
fn methods(source: Source<'_>, scope: ScopeId) -> impl Iterator<Item = Declared<'_>> {
    let symbols = source
        .record
        .bindings_in(scope)
        .iter()
        .filter_map(move |binding| Some(source.declared(binding.symbol?)));
    symbols.filter(|member| {
        matches!(member.symbol().kind, SymbolKind::Function | SymbolKind::Property)
    })
}

impl<'a> Collector<'a, '_> {
    pub(super) fn inheritance(&mut self) {
        let home = self.home;
        for (id, symbol) in home.record.symbols() {
            let site = self.site(id, symbol.name_line);
            for &supertype in &home.record[symbol.supertypes] {
                self.inherit(Some(site), supertype, symbol.members);
            }
            if symbol.kind == SymbolKind::Class && self.evaluator.dialect.structural_interfaces {
                self.structural(home.declared(id), site);
            }
        }
        for extension in &home.record.extensions {
            let class = self.evaluator.instance(home, extension.target).class();
            let own = class.filter(|class| !class.source.is_prelude());
            let site = own.map(|class| Site { source: class.reference(), line: extension.line });
            if extension.interface.is_known() {
                self.inherit(site, extension.interface, Some(extension.members));
            } else if let Some(class) = own {
                for &embedded in &class.source.record[class.symbol().supertypes] {
                    self.override_all(extension.members, class.source, embedded);
                }
            }
        }
    }

    fn inherit(&mut self, child: Option<Site>, supertype: ExprId, members: Option<ScopeId>) {
        self.evaluator.take_trail();
        if let Some(site) = child {
            let parents = self.parents(self.home, supertype);
            self.link_symbols(site, Relation::Inherits, parents.iter().filter_map(Value::class));
        }
        if let Some(members) = members {
            self.override_all(members, self.home, supertype);
        }
    }

    fn parents(&mut self, source: Source<'a>, supertype: ExprId) -> Vec<Value<'a>> {
        match self.evaluator.instance(source, supertype) {
            Value::Union(parents) => {
                self.evaluator.guess();
                parents.to_vec()
            }
            Value::All(parents) => parents.to_vec(),
            parent => vec![parent],
        }
    }

    /// Links each method of a scope of this file to the one that it overrides in `supertype`.
    fn override_all(&mut self, members: ScopeId, source: Source<'a>, supertype: ExprId) {
        for method in methods(self.home, members) {
            self.evaluator.take_trail();
            let parents = self.parents(source, supertype);
            let overridden: Vec<_> =
                parents.iter().filter_map(|parent| self.overridden(method, parent)).collect();
            let is_foreign = |it: &Value<'a>| self.evaluator.has_outside_side(it);
            if overridden.is_empty() && !method.symbol().is_test && parents.iter().any(is_foreign) {
                let subject = Subject::Symbol(method.reference());
                self.lead(method.symbol().name_line, subject, Reason::OutsideBase);
            }
            self.link_symbols(
                self.site(method.id, method.symbol().name_line),
                Relation::Overrides,
                overridden,
            );
        }
    }

    fn overridden(&mut self, method: Declared<'a>, parent: &Value<'a>) -> Option<Declared<'a>> {
        let found = self.evaluator.own_member(parent, &method.symbol().name)?;
        if !self.evaluator.dialect.overloads {
            return found.declared.filter(|it| {
                matches!(it.symbol().kind, SymbolKind::Function | SymbolKind::Property)
            });
        }
        let own = function(method).filter(|_| !method.symbol().is_static)?;
        let candidates = functions(&found.value);
        candidates
            .iter()
            .find(|candidate| self.evaluator.same_parameters(&own, candidate))?
            .declared()
    }

    /// The methods of a class and of its supertypes.
    fn all_methods(&mut self, class: Declared<'a>) -> Vec<Declared<'a>> {
        let mut all = Vec::new();
        for class in std::iter::once(class).chain(self.evaluator.superclasses(class)) {
            let instance = self.evaluator.generic_instance(class);
            all.extend(
                self.evaluator
                    .holders(&instance)
                    .iter()
                    .flat_map(|holder| methods(holder.source, holder.scope)),
            );
        }
        all
    }

    /// Links a type to each interface whose methods it has, and those methods to the interface's.
    fn structural(&mut self, class: Declared<'a>, site: Site) {
        let own = self.all_methods(class);
        let names: Vec<&str> = own.iter().map(|method| &*method.symbol().name).collect();
        if names.is_empty() {
            return;
        }
        let candidates =
            self.evaluator.rules.implicit_interfaces(self.evaluator.view, self.home.id, &names);
        for interface in self.declared(&candidates) {
            let wanted = self.all_methods(interface);
            let pair = |wanted: &Declared<'a>| {
                let method =
                    *own.iter().find(|method| method.symbol().name == wanted.symbol().name)?;
                self.has_signature_of(method, *wanted).then_some((method, *wanted))
            };
            let Some(pairs) = wanted
                .iter()
                .map(pair)
                .collect::<Option<Vec<_>>>()
                .filter(|pairs| !pairs.is_empty())
            else {
                continue;
            };
            self.evaluator.take_trail();
            self.evaluator.guess();
            self.link_symbols(site, Relation::Inherits, [interface]);
            for (method, wanted) in
                pairs.into_iter().filter(|(method, _)| !method.source.is_prelude())
            {
                let line =
                    if method.source == self.home { method.symbol().name_line } else { site.line };
                self.evaluator.guess();
                self.link_symbols(
                    Site { source: method.reference(), line },
                    Relation::Overrides,
                    [wanted],
                );
            }
        }
    }

    fn has_signature_of(&mut self, method: Declared<'a>, wanted: Declared<'a>) -> bool {
        let (Some(method), Some(wanted)) = (function(method), function(wanted)) else {
            return false;
        };
        self.evaluator.same_parameters(&method, &wanted)
            && is_same_type(&self.evaluator.returned(&method), &self.evaluator.returned(&wanted))
    }
}

fn functions<'v, 'a>(value: &'v Value<'a>) -> &'v [Function<'a>] {
    match value {
        Value::Functions(functions) => functions,
        Value::All(parts) => parts.first().map_or(&[], functions),
        _ => &[],
    }
}

fn function(method: Declared<'_>) -> Option<Function<'_>> {
    functions(&method.found().value).first().cloned()
}
