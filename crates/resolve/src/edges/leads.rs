//! Accounts for every occurrence of a name: what is not shown to mean something else is a lead.

use moorline_syntax::{
    Binding, BindingKind, Expr, ExprId, FileRecord, ImportId, Occurrence, OccurrenceKind,
    ReferenceKind, ScopeId, Space, SymbolKind, Word,
};
use rustc_hash::FxHashSet;

use super::Collector;
use super::unresolved::{SHOWN_PARTS, spell};
use crate::evaluate::names::Use;
use crate::evaluate::{Declared, Outside, Step, Value};
use crate::{Lead, Reason, Resolution, Subject, Unresolved, paths};

/// What a file does with its expressions.
struct Roles {
    /// Those that an import or a list of exports binds.
    imported: FxHashSet<ExprId>,
    /// Those of which a member is taken.
    objects: FxHashSet<ExprId>,
}

impl Resolution {
    /// What can be said of a file without following any name.
    pub fn by_name(record: &FileRecord) -> Self {
        let calls = record.references.iter().filter(|it| it.kind == ReferenceKind::Call);
        let unresolved = calls.filter_map(|call| {
            let (Expr::Call { callee, .. } | Expr::New { class: callee, .. }) = record[call.expr]
            else {
                return None;
            };
            Some(Unresolved {
                from: call.from,
                name: record.last_name(callee)?.into(),
                expr: spell(record, callee, SHOWN_PARTS),
                line: call.line,
                reason: Reason::ByName,
            })
        });
        let leads = record.occurrences.iter().map(unexplained).collect();
        Self { unresolved: unresolved.collect(), leads, ..Self::default() }
    }
}

fn unexplained(&Occurrence { line, word, kind }: &Occurrence) -> Lead {
    let reason = match kind {
        OccurrenceKind::Expr(_) | OccurrenceKind::Code => Reason::Named,
        OccurrenceKind::Text => Reason::InString,
        OccurrenceKind::Exported => Reason::Imported,
        OccurrenceKind::Unparsed => Reason::Unparsed,
    };
    Lead { line, subject: Subject::Word(word), reason }
}

/// The name that a use of a symbol bears: a constructor's is its class's.
pub(super) fn used_as(declared: Declared<'_>) -> &str {
    let symbol = declared.symbol();
    let class = symbol.parent.filter(|_| symbol.kind == SymbolKind::Constructor);
    class.map_or(&symbol.name, |class| &declared.source.record[class].name)
}

impl<'a> Collector<'a, '_> {
    pub(super) fn lead(&mut self, line: u32, subject: Subject, reason: Reason) {
        self.leads.push(Lead { line, subject, reason });
    }

    pub(super) fn account_for_occurrences(&mut self) {
        let record = self.home.record;
        let is_export = |it: &Binding| {
            it.scope == record.exports
                && it.scope != ScopeId::FILE
                && it.kind == BindingKind::Hoisted
        };
        let imports =
            record.bindings.iter().filter(|binding| binding.import.is_some() || is_export(binding));
        let objects = record.exprs.iter().filter_map(|expr| match expr {
            Expr::Member { object, .. } => Some(*object),
            _ => None,
        });
        let roles =
            Roles { imported: imports.map(|it| it.value).collect(), objects: objects.collect() };
        let listed: FxHashSet<_> =
            self.unresolved.iter().map(|call| (call.line, Word::of(&call.name))).collect();
        for occurrence in &record.occurrences {
            match occurrence.kind {
                OccurrenceKind::Expr(_) if listed.contains(&(occurrence.line, occurrence.word)) => {
                }
                OccurrenceKind::Expr(expr) => {
                    if let Some(reason) = self.doubt(expr, occurrence.line, &roles) {
                        self.lead(occurrence.line, Subject::Word(occurrence.word), reason);
                    }
                }
                _ => self.leads.push(unexplained(occurrence)),
            }
        }
        if self.evaluator.dialect.script_objects {
            let is_by_name = |it: &&Binding| matches!(record[it.value], Expr::Member { name, .. } if &record[name] != "default");
            let by_name: FxHashSet<_> =
                record.bindings.iter().filter(is_by_name).filter_map(|it| it.import).collect();
            for (id, import) in (0..).map(ImportId).zip(&record.imports) {
                // A name that is taken from what looks like a package is a lead by itself.
                let specifier = &record[import.module];
                let is_package = specifier.trim_start_matches('@').starts_with(char::is_alphabetic);
                if !(is_package && by_name.contains(&id)) {
                    self.unfollowed_import(specifier, import.line);
                }
            }
        }
    }

    /// Why `expr` may mean anything of its name, if it may.
    fn doubt(&mut self, expr: ExprId, line: u32, roles: &Roles) -> Option<Reason> {
        let record = self.home.record;
        if let Expr::Fixture(name) = record[expr] {
            return (!self.linked.contains(&(line, &record[name]))).then_some(Reason::UnknownName);
        }
        self.evaluator.take_trail();
        let found = self.evaluator.find_declaration(self.home, expr, Space::ANY);
        let is_guess = self.evaluator.take_trail().contains(&Step::Guess);
        let is_import = roles.imported.contains(&expr);
        let is_member = matches!(record[expr], Expr::Member { .. }) && !is_import;
        if let Some(declared) = found.declared {
            if !declared.source.is_prelude() && !self.linked.contains(&(line, used_as(declared))) {
                let reason = if is_import { Reason::Imported } else { Reason::Named };
                self.lead(line, Subject::Symbol(declared.reference()), reason);
            }
            return (is_guess && is_member).then_some(Reason::Namesake);
        }
        match &found.value {
            Value::Module(module) => {
                if !is_import && !roles.objects.contains(&expr) && module.scope.is_none() {
                    for &file in &module.files {
                        let path = self.evaluator.view.path(file);
                        self.lead(line, Subject::Path(path.into()), Reason::WholeModule);
                    }
                }
                None
            }
            _ if self.is_variable(expr) => None,
            Value::Outside(outside) if self.is_surely_outside(expr, outside) => None,
            Value::Outside(_) if is_member => Some(Reason::OutsideResult),
            _ if is_member => Some(Reason::UnknownReceiver),
            _ if is_import => Some(Reason::UnknownImport),
            _ => Some(Reason::UnknownName),
        }
    }

    /// Whether it is a name that this file binds, and not by an import.
    fn is_variable(&self, expr: ExprId) -> bool {
        let record = self.home.record;
        let Expr::Name { name, scope, at, space } = record[expr] else { return false };
        let candidates = Use { name: &record[name], scope, at, space }.candidates(record);
        let mut nearest = candidates.map(|(_, bindings)| bindings).filter(|it| !it.is_empty());
        nearest.next().is_some_and(|bindings| bindings.iter().all(|it| it.import.is_none()))
    }

    fn is_surely_outside(&mut self, expr: ExprId, outside: &Outside<'a>) -> bool {
        match self.home.record[expr] {
            Expr::Name { .. } if self.evaluator.dialect.builtins.has(&outside.path) => return true,
            Expr::Member { object, .. } => match self.evaluator.value(self.home, object) {
                Value::Text(_) | Value::Tuple(_) => return true,
                Value::Instance(class, _) => {
                    return class.source.is_prelude() && class.symbol().kind == SymbolKind::Class;
                }
                _ => {}
            },
            _ => {}
        }
        // An instance of an outside type may be of a subtype that the project declares.
        !outside.path.contains('(')
            && self.evaluator.rules.is_dependency(self.evaluator.view, self.home.id, &outside.path)
    }

    /// What is imported by default, or through a pattern, is used without its name.
    fn unfollowed_import(&mut self, specifier: &str, line: u32) {
        let (view, from) = (self.evaluator.view, self.home.id);
        if let Some(prefix) = specifier.strip_suffix('*') {
            let folder = paths::folder(prefix);
            let path = paths::join(paths::folder(view.path(from)), folder);
            let subject = match path.filter(|_| prefix.starts_with('.')) {
                Some(path) => Subject::Path(path.into()),
                None => Subject::Module(paths::file_name(folder).into()),
            };
            return self.lead(line, subject, Reason::WholeModule);
        }
        let is_followed = match self.evaluator.import(self.home, ScopeId::FILE, specifier) {
            Value::Outside(outside) => {
                self.evaluator.rules.is_dependency(view, from, &outside.path)
            }
            value => !value.is_unknown(),
        };
        let name = paths::file_name(specifier);
        let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_asset =
            ["css", "scss", "sass", "less", "svg", "png", "jpg", "json"].contains(&ending);
        if !is_followed && !is_asset {
            let stem =
                stem.split('.').next().unwrap_or(stem).trim_start_matches(['@', '~', '#', '$']);
            self.lead(line, Subject::Module(stem.into()), Reason::UnknownImport);
        }
    }
}
