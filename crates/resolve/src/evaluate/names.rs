//! Which binding a name means: scopes, shadowing and the order of assignments.

use std::rc::Rc;

use moorline_syntax::{
    Binding, BindingKind, Expr, FileRecord, ScopeId, ScopeKind, Space, SymbolKind,
};

use super::{Evaluator, Found, Function, Source, Step, Value};
use crate::FileId;
use crate::interface::has_askable_names;

/// A name that more assignments may have set is followed to the last ones only.
const MAX_REACHING: usize = 24;
/// The time at which a scope's code has all run.
pub(crate) const END: u32 = u32::MAX - 1;

/// One use of a name.
#[derive(Clone, Copy)]
pub(crate) struct Use<'a> {
    pub(crate) name: &'a str,
    pub(crate) scope: ScopeId,
    pub(crate) at: u32,
    pub(crate) space: Space,
}

impl<'a> Use<'a> {
    /// Each scope around the use, innermost first, with those of its bindings that the use may mean.
    pub(crate) fn candidates(
        self,
        record: &'a FileRecord,
    ) -> impl Iterator<Item = (ScopeId, Vec<&'a Binding>)> {
        let mut runs_later = false;
        record.scope_chain(self.scope).map(move |scope| {
            let all = record.bindings_of(scope, self.name);
            let kind = record[scope].kind;
            let bindings = match kind {
                _ if all.is_empty() => Vec::new(),
                // Only a Python class body sees its members as plain names, and only those above.
                ScopeKind::Members => {
                    let mut bindings = reaching(all, self.at, self.at, self.space);
                    bindings.retain(|binding| {
                        matches!(record[binding.value], Expr::TypeVariable { .. })
                            || !runs_later
                                && binding.kind == BindingKind::Assigned
                                && binding.until > binding.at
                                && binding.at <= self.at
                    });
                    bindings
                }
                ScopeKind::Module if runs_later => reaching(all, self.at, END, self.space),
                _ => reaching(all, self.at, self.at, self.space),
            };
            runs_later |= kind == ScopeKind::Function;
            (scope, bindings)
        })
    }
}

/// Those of one name's bindings that hold for a use written at `at` and run at `runs_at`, in order.
pub(crate) fn reaching(all: &[Binding], at: u32, runs_at: u32, space: Space) -> Vec<&Binding> {
    let mut found = Vec::new();
    let (before, after) = all.split_at(all.partition_point(|binding| binding.at <= runs_at));
    for binding in
        before.iter().rev().filter(|binding| binding.space.meets(space)).take(8 * MAX_REACHING)
    {
        let (holds, is_certain) = match binding.kind {
            BindingKind::Hoisted => (false, false),
            BindingKind::Sequential => (binding.at <= at, true),
            BindingKind::Narrowed => (binding.at <= at && at < binding.until, true),
            BindingKind::Assigned => (true, runs_at < binding.until),
        };
        if holds {
            found.push(binding);
            if is_certain || found.len() == MAX_REACHING {
                break;
            }
        }
    }
    found.reverse();
    for (kind, bindings) in [(BindingKind::Hoisted, all), (BindingKind::Assigned, after)] {
        if found.is_empty() {
            let matching = bindings
                .iter()
                .filter(|binding| binding.kind == kind && binding.space.meets(space));
            found.extend(matching.take(if kind == BindingKind::Hoisted {
                8 * MAX_REACHING
            } else {
                MAX_REACHING
            }));
        }
    }
    found
}

impl<'a> Evaluator<'a, '_> {
    /// What a name means; `None` if it is declared nowhere.
    pub(crate) fn name(
        &mut self,
        source: Source<'a>,
        name: &'a str,
        scope: ScopeId,
        at: u32,
        space: Space,
    ) -> Option<Found<'a>> {
        let mut outside_wildcard = None;
        for (scope, bindings) in (Use { name, scope, at, space }).candidates(source.record) {
            if has_askable_names(source.record[scope].kind) {
                self.view.note_name(source.id, name);
            }
            if !bindings.is_empty() {
                return Some(self.bound(source, &bindings, space));
            }
            let region = &source.record[scope];
            let found = match region.kind {
                ScopeKind::Members if self.dialect.implicit_this => {
                    self.implicit_member(source, scope, name, space)
                }
                ScopeKind::Members => None,
                _ => self.in_siblings(source, scope, name, space).or_else(|| {
                    self.in_wildcards(source, scope, name, space, &mut outside_wildcard)
                }),
            };
            if found.is_some() {
                return found;
            }
            if region.kind == ScopeKind::Module && !self.dialect.nested_modules_see_out {
                break;
            }
        }
        self.in_prelude(name, space)
            .or_else(|| self.undeclared(source, name, outside_wildcard).map(Found::from))
    }

    fn undeclared(
        &mut self,
        source: Source<'a>,
        name: &str,
        outside_wildcard: Option<Value<'a>>,
    ) -> Option<Value<'a>> {
        if source.is_prelude() || self.dialect.builtins.has(name) {
            return Some(Value::outside(name));
        }
        let global =
            self.rules.global(self.view, source.id, name).map(|located| self.located(located));
        global
            .or(outside_wildcard)
            .or_else(|| self.dialect.undeclared_is_builtin.then(|| Value::outside(name)))
    }

    fn in_siblings(
        &mut self,
        source: Source<'a>,
        scope: ScopeId,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        if scope != ScopeId::FILE || source.is_prelude() {
            return None;
        }
        let siblings = self.rules.siblings(self.view, source.id, name);
        self.declared_in_any(&siblings, name, space)
    }

    /// A top-level name of these files. Several declare it if each is for another platform.
    pub(super) fn declared_in_any(
        &mut self,
        files: &[FileId],
        name: &str,
        space: Space,
    ) -> Option<Found<'a>> {
        let each = files
            .iter()
            .filter_map(|&file| self.declared_in(self.source(file)?, ScopeId::FILE, name, space));
        let each: Vec<_> = each.collect();
        (!each.is_empty()).then(|| self.twins(each))
    }

    /// Declarations of one name of which a build has one.
    fn twins(&mut self, each: Vec<Found<'a>>) -> Found<'a> {
        let declared = each.iter().find_map(|found| found.declared);
        if each.iter().any(|found| found.declared.is_some() && found.declared != declared) {
            self.guess();
        }
        Found { value: Value::union(each.into_iter().map(|found| found.value)), declared }
    }

    /// What `scope` itself binds `name` to, once all its code has run.
    pub(super) fn declared_in(
        &mut self,
        source: Source<'a>,
        scope: ScopeId,
        name: &str,
        space: Space,
    ) -> Option<Found<'a>> {
        self.view.note_name(source.id, name);
        let bindings = reaching(source.record.bindings_of(scope, name), END, END, space);
        (!bindings.is_empty()).then(|| self.bound(source, &bindings, space))
    }

    /// What bindings of one name stand for together.
    pub(super) fn bound(
        &mut self,
        source: Source<'a>,
        bindings: &[&Binding],
        space: Space,
    ) -> Found<'a> {
        if let [only] = bindings {
            return self.binding(source, only, space);
        }
        let each: Vec<_> =
            bindings.iter().map(|binding| self.binding(source, binding, space)).collect();
        if bindings.iter().all(|binding| binding.kind == BindingKind::Hoisted) {
            return if self.dialect.build_variants { self.twins(each) } else { together(each) };
        }
        let declared = each.iter().find_map(|found| found.declared);
        Found { value: self.either(each.into_iter().map(|found| found.value).collect()), declared }
    }

    fn binding(&mut self, source: Source<'a>, binding: &Binding, space: Space) -> Found<'a> {
        if let Some(import) = binding.import {
            self.trail.push(Step::Import(source.id, source.record[import].fingerprint));
        }
        let declared = binding.symbol.map(|symbol| source.declared(symbol));
        if self.skips_values
            && declared.is_some_and(|it| {
                matches!(it.symbol().kind, SymbolKind::Variable | SymbolKind::Property)
            })
        {
            return Found { value: Value::Null, declared };
        }
        if binding.ty.is_known() {
            let value = self.instance(source, binding.ty);
            // A constant declared as a string is still known by its contents.
            if value.class().is_some_and(|class| {
                class.source.is_prelude() && class.symbol().name == self.dialect.string_type
            }) && let text @ Value::Text(_) =
                self.aside(|evaluator| evaluator.value(source, binding.value))
            {
                return Found { value: text, declared };
            }
            if !value.is_unknown() || !binding.value.is_known() {
                return Found { value: named(value, declared), declared };
            }
        }
        match declared {
            Some(declared) if !binding.value.is_known() => declared.found(),
            Some(_) => {
                Found { value: named(self.value(source, binding.value), declared), declared }
            }
            None if self.skips_values
                && (binding.import.is_some() || binding.scope == source.record.exports) =>
            {
                self.find_declaration(source, binding.value, space)
            }
            None => self.find(source, binding.value, space),
        }
    }
}

/// Gives a lambda the function symbol that it is assigned to.
fn named<'a>(value: Value<'a>, declared: Option<super::Declared<'a>>) -> Value<'a> {
    match (&value, declared) {
        (Value::Functions(functions), Some(declared))
            if declared.symbol().kind == SymbolKind::Function =>
        {
            let name = |function: &Function<'a>| {
                let own = (function.source == declared.source).then_some(declared.id);
                Function { symbol: function.symbol.or(own), ..function.clone() }
            };
            Value::Functions(functions.iter().map(name).collect())
        }
        _ => value,
    }
}

/// Declarations that share a name: overloads, or the parts of one merged declaration.
pub(super) fn together(each: Vec<Found<'_>>) -> Found<'_> {
    let declared = each.iter().find_map(|found| found.declared);
    let mut overloads = Vec::new();
    let mut others = Vec::new();
    for found in each {
        match found.value {
            Value::Functions(functions) => overloads.extend_from_slice(&functions),
            other => others.push(other),
        }
    }
    let functions = (!overloads.is_empty()).then(|| Value::Functions(Rc::from(overloads)));
    Found { value: Value::all(functions.into_iter().chain(others)), declared }
}
