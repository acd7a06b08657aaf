//! Follows a configuration file from the call that loads it to the keys that are read.

use moorline_syntax::{ExprId, Language, SymbolId};

use super::{Declared, Evaluator, Found, Outside, Source, Value};
use crate::libraries::Effect;
use crate::paths;

/// The key `name` of a table. Anything else is a method, and stands for the table until it is called.
pub(super) fn child<'a>(table: Declared<'a>, name: &str) -> Found<'a> {
    match key_of(table, name) {
        Some(key) => Found { value: Value::Config(key), declared: Some(key) },
        None if matches!(name, "get" | "default") => Value::Config(table).into(),
        None => Value::outside("config").into(),
    }
}

fn key_of<'a>(table: Declared<'a>, name: &str) -> Option<Declared<'a>> {
    let mut symbols = table.source.record.symbols();
    symbols
        .find(|(_, key)| key.parent == Some(table.id) && key.name == name)
        .map(|(id, _)| table.source.declared(id))
}

impl<'a> Evaluator<'a, '_> {
    /// `object[key]`.
    pub(super) fn key(
        &mut self,
        source: Source<'a>,
        object: ExprId,
        key: ExprId,
        item: ExprId,
    ) -> Found<'a> {
        match self.value(source, object) {
            Value::Config(table) => self.config_lookup(table, source, &[key]),
            // Python writes type arguments the same way.
            class @ Value::Class(_) => class.into(),
            holder @ (Value::Object(..) | Value::Module(_)) => match self.value(source, key) {
                Value::Text(name) if !name.is_empty() => {
                    self.member(&holder, name, moorline_syntax::Space::ANY).unwrap_or_default()
                }
                _ => self.value(source, item).into(),
            },
            _ => self.value(source, item).into(),
        }
    }

    /// The key of `table` that the first argument names.
    pub(crate) fn config_lookup(
        &mut self,
        table: Declared<'a>,
        source: Source<'a>,
        arguments: &[ExprId],
    ) -> Found<'a> {
        match arguments.first().map(|&key| self.value(source, key)) {
            Some(Value::Text(name)) => child(table, name),
            _ => Value::outside("config").into(),
        }
    }

    /// What a call of something outside gives. The name of a configuration file is carried through it.
    pub(super) fn outside_result(
        &mut self,
        callee: &Outside<'a>,
        source: Source<'a>,
        arguments: &[ExprId],
    ) -> Value<'a> {
        let named = |value| match value {
            Value::Text(path) if Language::of_path(path).is_some_and(Language::is_config) => {
                Some(path)
            }
            Value::Outside(outside) => outside.file,
            _ => None,
        };
        let given = self.aside(|evaluator| {
            arguments.iter().take(4).find_map(|&it| named(evaluator.value(source, it)))
        });
        let file = given.or(callee.file);
        let loads = |call: &crate::libraries::LibraryCall| {
            call.effect == Effect::LoadsConfig
                && call.libraries.covers(&callee.path)
                && call.methods.has(callee.name())
        };
        if let Some(path) = file.filter(|_| self.dialect.libraries.iter().any(loads))
            && let Some(config) = self.config_file(source, path)
        {
            return Value::Config(config.declared(SymbolId::FILE));
        }
        let is_result = callee.is_result || !callee.name().starts_with(char::is_uppercase);
        Value::Outside(Outside { is_result, file, ..callee.extended("()", "") })
    }

    /// The file that `path` most likely means. The working directory is unknown, so the nearest match wins.
    fn config_file(&mut self, source: Source<'a>, path: &str) -> Option<Source<'a>> {
        let from = self.view.path(source.id);
        let exact =
            paths::ancestors(from).find_map(|folder| self.view.file(&paths::join(folder, path)?));
        let file = exact.or_else(|| {
            self.guess();
            self.view
                .nearest(source.id, self.view.files_named(paths::file_name(path)).iter().copied())
        })?;
        self.source(file)
    }
}
