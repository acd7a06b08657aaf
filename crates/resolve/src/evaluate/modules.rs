//! Imports, re-exports, wildcards and the prelude.

use std::rc::Rc;
use std::sync::OnceLock;
use std::time::Duration;

use moorline_syntax::{FileRecord, Language, ScopeId, Space, SymbolId, SymbolKind};

use super::{Declared, Evaluator, Found, Source, Step, Value};
use crate::languages::{Dialect, Located, Module};

/// The name under which a module exports one value as its whole, as `module.exports = x` does.
pub(super) const WHOLE: &str = "=";

pub(super) fn prelude(dialect: &Dialect) -> Option<Source<'static>> {
    static PRELUDES: [OnceLock<Option<FileRecord>>; 16] = [const { OnceLock::new() }; 16];
    let (path, text) = dialect.prelude;
    let slot = PRELUDES.get(Language::of_path(path)? as usize)?;
    let record = slot
        .get_or_init(|| moorline_syntax::extract_within(path, text, Duration::MAX).ok())
        .as_ref()?;
    Some(Source { id: Source::PRELUDE, record })
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn in_prelude(&mut self, name: &'a str, space: Space) -> Option<Found<'a>> {
        self.declared_in(self.prelude?, ScopeId::FILE, name, space)
    }

    pub(super) fn builtin(&mut self, name: &'a str) -> Value<'a> {
        let found =
            self.in_prelude(name, Space::TYPE).or_else(|| self.in_prelude(name, Space::ANY));
        found.map_or_else(|| Value::outside(name), |found| found.value)
    }

    pub(crate) fn import(
        &mut self,
        source: Source<'a>,
        scope: ScopeId,
        specifier: &str,
    ) -> Value<'a> {
        if source.is_prelude() {
            return Value::outside(specifier);
        }
        self.located(self.rules.locate(self.view, source.id, scope, specifier))
    }

    pub(super) fn located(&self, located: Located) -> Value<'a> {
        match located {
            Located::Module(module) => match module.files[..] {
                [file]
                    if Language::of_path(self.view.path(file)).is_some_and(Language::is_config) =>
                {
                    self.source(file).map_or(Value::Unknown, |source| {
                        Value::Config(source.declared(SymbolId::FILE))
                    })
                }
                _ => Value::Module(Rc::new(module)),
            },
            Located::Outside(path) => Value::outside(&path),
            Located::Missing => Value::Unknown,
        }
    }

    pub(super) fn module_member(
        &mut self,
        module: &Rc<Module>,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        let exported = self.export(module, name, space);
        // A submodule wins over `from . import x` in its own package, and over a wildcard that leads outside.
        let is_sure = |found: &Found<'a>| {
            found.declared.is_some() || !matches!(found.value, Value::Unknown | Value::Outside(_))
        };
        if exported.as_ref().is_some_and(is_sure) {
            return exported;
        }
        let from = module
            .files
            .first()
            .copied()
            .filter(|&file| file != Source::PRELUDE)
            .unwrap_or(self.home.id);
        let files = self.rules.member_files(self.view, from, module, name);
        if let Some(found) = self.declared_in_any(&files, name, space) {
            return Some(found);
        }
        if let Some(located) = self.rules.submodule(self.view, from, module, name) {
            return Some(self.located(located).into());
        }
        if let (None, Some(whole)) = (&exported, self.export(module, WHOLE, Space::ANY)) {
            let member = self.nested(|evaluator| evaluator.member(&whole.value, name, space));
            return if name == "default" {
                member.filter(|found| found.declared.is_some()).or(Some(whole))
            } else {
                member
            };
        }
        exported.or_else(|| {
            (self.dialect.script_objects && name == "default")
                .then(|| Value::Module(module.clone()).into())
        })
    }

    /// What a module's own files export under `name`.
    pub(super) fn export(
        &mut self,
        module: &Module,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        module.files.iter().find_map(|&file| {
            let source = self.source(file)?;
            let scope = module.scope.unwrap_or(source.record.exports);
            self.exported_by(source, scope, name, space)
        })
    }

    /// What `scope` binds `name` to, itself or through its wildcards.
    pub(super) fn exported_by(
        &mut self,
        source: Source<'a>,
        scope: ScopeId,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        if source.record[scope].wildcards.is_empty() {
            return self.declared_in(source, scope, name, space);
        }
        self.remember(
            |evaluator| &mut evaluator.exported,
            (source.id, scope, name, space),
            |evaluator| {
                let mut outside = None;
                let own = evaluator.declared_in(source, scope, name, space);
                let found = own
                    .or_else(|| evaluator.in_wildcards(source, scope, name, space, &mut outside));
                found.or(outside.filter(|_| name != WHOLE).map(Found::from))
            },
        )
    }

    /// Seeks `name` through a scope's wildcards, the last first. One that leads outside the project may hold any
    /// name: it is left in `outside`, for when nothing else does.
    pub(super) fn in_wildcards(
        &mut self,
        source: Source<'a>,
        scope: ScopeId,
        name: &'a str,
        space: Space,
        outside: &mut Option<Value<'a>>,
    ) -> Option<Found<'a>> {
        for wildcard in source.record[scope].wildcards.iter().rev() {
            let start = self.trail.len();
            let holder = self.value(source, wildcard.source);
            let found = match &holder {
                Value::Unknown => None,
                Value::Module(module)
                    if !self.rules.exports_by_wildcard(self.view, module, name) =>
                {
                    None
                }
                _ => self.nested(|evaluator| evaluator.member(&holder, name, space)),
            };
            match found {
                Some(Found { value: value @ Value::Outside(_), declared: None }) => {
                    outside.get_or_insert(value);
                }
                Some(found) if !found.value.is_unknown() || found.declared.is_some() => {
                    self.trail.extend(
                        wildcard
                            .import
                            .map(|id| Step::Import(source.id, source.record[id].fingerprint)),
                    );
                    return Some(found);
                }
                _ => {}
            }
            self.trail.truncate(start);
        }
        None
    }

    /// The function that a test framework runs when `user` asks for `name`: one of its class, or
    /// else the nearest. A fixture that takes the one it replaces gets that one.
    pub(crate) fn fixture_for(
        &mut self,
        user: Declared<'a>,
        name: &'a str,
    ) -> Option<Declared<'a>> {
        self.guess();
        let is_provider =
            |it: &Declared<'a>| *it != user && it.symbol().kind == SymbolKind::Function;
        let around = user.symbol().parent.map(|parent| user.source.declared(parent));
        let class = [Some(user), around]
            .into_iter()
            .flatten()
            .find(|it| it.symbol().kind == SymbolKind::Class);
        let member = class.and_then(|class| {
            let instance = self.generic_instance(class);
            self.own_member(&instance, name)?.declared
        });
        member.filter(is_provider).or_else(|| {
            let others = self.rules.fixture_files(self.view, user.source.id);
            std::iter::once(user.source.id).chain(others).find_map(|file| {
                self.export(&Module::of_file(file), name, Space::ANY)?.declared.filter(is_provider)
            })
        })
    }

    /// What a test framework passes for the parameter `name`: the result of the nearest function of that name.
    pub(super) fn fixture(&mut self, source: Source<'a>, name: &'a str) -> Value<'a> {
        self.guess();
        for file in std::iter::once(source.id).chain(self.rules.fixture_files(self.view, source.id))
        {
            let Some(Value::Functions(functions)) =
                self.export(&Module::of_file(file), name, Space::ANY).map(|found| found.value)
            else {
                continue;
            };
            match functions.first().map(|function| self.returned(function)).unwrap_or_default() {
                // A fixture that takes the one it replaces gets that one.
                Value::Unknown => {}
                Value::Instance(class, yielded)
                    if class.source.is_prelude() && class.symbol().name == "Iterator" =>
                {
                    return yielded.first().cloned().unwrap_or_default();
                }
                value => return value,
            }
        }
        Value::Unknown
    }
}
