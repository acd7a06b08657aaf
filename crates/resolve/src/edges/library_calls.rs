//! Edges to environment variables, configuration keys, topics and event types.

use moorline_syntax::{Expr, ExprId, Space};

use super::{Collector, Site, own_classes};
use crate::evaluate::{Declared, Outside, Value, parts};
use crate::libraries::{Argument, Effect, LibraryCall};
use crate::{Relation, Target, paths};

impl<'a> Collector<'a, '_> {
    /// Tries a call against the language's table. Without a `callee`, the file's imports must vouch for it.
    pub(super) fn library_call(&mut self, site: Site, call: ExprId, callee: Option<&Outside<'a>>) {
        let record = self.home.record;
        let (written, arguments) = parts(self.home, call);
        let Some(method) = callee.map(Outside::name).or(record.last_name(written)) else { return };
        let is_method = matches!(record[written], Expr::Member { .. });
        let is_imported = |rule: &LibraryCall| {
            record.imports.iter().any(|import| rule.libraries.covers(&record[import.module]))
        };
        for rule in self.evaluator.dialect.libraries.iter().filter(|rule| rule.methods.has(method))
        {
            if !callee.is_some_and(|callee| rule.libraries.covers(&callee.path)) {
                // `get` and its like are everywhere: only messaging is taken on the word of an import.
                let is_messaging = matches!(
                    rule.effect,
                    Effect::Publishes | Effect::Subscribes | Effect::PublishesType
                );
                if callee.is_some() || !(is_method && is_messaging && is_imported(rule)) {
                    continue;
                }
                self.evaluator.guess();
            }
            if rule
                .arguments
                .iter()
                .any(|&argument| self.argument_effect(site, rule.effect, argument, arguments))
            {
                return;
            }
        }
    }

    fn argument_effect(
        &mut self,
        site: Site,
        effect: Effect,
        wanted: Argument,
        arguments: &[ExprId],
    ) -> bool {
        let record = self.home.record;
        let positional = arguments
            .iter()
            .copied()
            .filter(|&argument| !matches!(record[argument], Expr::Keyword { .. }));
        let chosen: Vec<_> = match wanted {
            Argument::At(index) => positional.skip(index).take(1).collect(),
            Argument::BeforeLast => positional.rev().skip(1).take(1).collect(),
            Argument::Each => positional.collect(),
            Argument::Named(wanted) => {
                let values: Vec<_> =
                    arguments.iter().filter_map(|&argument| self.named(argument, wanted)).collect();
                return self.effect_of(site, effect, &values);
            }
        };
        self.effect(site, effect, &chosen)
    }

    /// The value of `argument` if it is the keyword `wanted`, or its property of that name.
    fn named(&mut self, argument: ExprId, wanted: &'static str) -> Option<Value<'a>> {
        let record = self.home.record;
        let home = self.home;
        if let Expr::Keyword { name, value } = record[argument] {
            return (&record[name] == wanted).then(|| self.evaluator.value(home, value));
        }
        // The edge must not rest on an argument that turns out to be the payload.
        let object = self.evaluator.aside(|evaluator| evaluator.value(home, argument));
        if !matches!(object, Value::Object(..) | Value::All(_)) {
            return None;
        }
        let value =
            self.evaluator.aside(|evaluator| evaluator.member(&object, wanted, Space::ANY))?.value;
        texts(&value).first()?;
        let object = self.evaluator.value(home, argument);
        Some(self.evaluator.member(&object, wanted, Space::ANY)?.value)
    }

    /// `os.environ["KEY"]`, `process.env.KEY`.
    pub(super) fn library_read(&mut self, site: Site, read: ExprId) {
        let record = self.home.record;
        let (Expr::Member { object, .. } | Expr::Key { object, .. }) = record[read] else { return };
        let Value::Outside(holder) = self.evaluator.value(self.home, object) else { return };
        let is_holder =
            |rule: &&LibraryCall| rule.methods.has("[]") && rule.libraries.has(&holder.path);
        let Some(rule) = self.evaluator.dialect.libraries.iter().find(is_holder) else { return };
        match record[read] {
            Expr::Key { key, .. } => self.effect(site, rule.effect, &[key]),
            Expr::Member { name, .. } => {
                self.effect_of(site, rule.effect, &[Value::Text(&record[name])])
            }
            _ => false,
        };
    }

    /// Links to what `exprs` name, and says whether they name anything.
    pub(super) fn effect(&mut self, site: Site, effect: Effect, exprs: &[ExprId]) -> bool {
        let values: Vec<_> =
            exprs.iter().map(|&expr| self.evaluator.value(self.home, expr)).collect();
        self.effect_of(site, effect, &values)
    }

    fn effect_of(&mut self, site: Site, effect: Effect, values: &[Value<'a>]) -> bool {
        let names: Vec<_> = values.iter().flat_map(texts).collect();
        let topics = names.iter().map(|&name| Target::Topic(name.into()));
        match effect {
            Effect::LoadsConfig => return false,
            Effect::PublishesType => {
                self.link_symbols(
                    site,
                    Relation::PublishesType,
                    values.iter().flat_map(own_classes),
                );
                return true;
            }
            _ if names.is_empty() => return false,
            // NestJS reads variables and dotted keys through one call.
            Effect::ReadsEnv if names.iter().all(|name| name.contains('.')) => return false,
            Effect::ReadsEnv => self.link(
                site,
                Relation::ReadsEnv,
                names.iter().map(|&name| Target::Env(name.into())),
            ),
            Effect::Publishes => self.link(site, Relation::PublishesTo, topics),
            Effect::Subscribes => self.link(site, Relation::SubscribesTo, topics),
            Effect::ReadsConfigKey => {
                let keys: Vec<_> = names.iter().flat_map(|name| self.settings_keys(name)).collect();
                if keys.len() > names.len() {
                    self.evaluator.guess();
                }
                self.link_symbols(site, Relation::ReadsConfigKey, keys);
            }
        }
        true
    }

    /// The key in each settings file that has it, among those nearest to this file.
    fn settings_keys(&mut self, dotted: &str) -> Vec<Declared<'a>> {
        let view = self.evaluator.view;
        let mut keys = Vec::new();
        for &file in view.settings_files().iter() {
            let Some(source) = self.evaluator.source(file) else { continue };
            let key =
                source.record.symbols().skip(1).find(|(_, key)| is_same_key(&key.qualname, dotted));
            keys.extend(key.map(|(id, _)| source.declared(id)));
        }
        let nearness =
            |key: &Declared<'a>| paths::nearness(view.path(self.home.id), view.path(key.source.id));
        let nearest = keys.iter().map(nearness).max();
        keys.retain(|key| Some(nearness(key)) == nearest);
        keys
    }
}

/// Spring and Viper take `maxSize`, `max-size` and `MAX_SIZE` for one key.
fn is_same_key(a: &str, b: &str) -> bool {
    let letters = |key| {
        str::bytes(key)
            .filter(|byte| !matches!(byte, b'-' | b'_'))
            .map(|byte| byte.to_ascii_lowercase())
    };
    letters(a).eq(letters(b))
}

/// The strings that a value is or holds.
fn texts<'a>(value: &Value<'a>) -> Vec<&'a str> {
    match value {
        Value::Text(text) if !text.is_empty() => vec![text],
        Value::Instance(class, parts) if class.source.is_prelude() => {
            parts.iter().flat_map(texts).collect()
        }
        Value::Tuple(parts) | Value::Union(parts) | Value::All(parts) => {
            parts.iter().flat_map(texts).collect()
        }
        _ => Vec::new(),
    }
}
