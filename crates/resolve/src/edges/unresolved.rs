//! Says why a call has no edge.

use moorline_syntax::{Expr, ExprId, FileRecord, Reference, ReferenceKind, Space};
use rustc_hash::FxHashSet;

use super::{Collector, Site};
use crate::evaluate::names::Use;
use crate::evaluate::{Callee, Declared, Value, parts};
use crate::languages::Rules;
use crate::{Reason, Unresolved};

/// How many parts of a callee are shown.
pub(super) const SHOWN_PARTS: usize = 4;

impl<'a> Collector<'a, '_> {
    pub(super) fn note_unresolved(&mut self, site: Site, call: ExprId, callees: &[Callee<'a>]) {
        let record = self.home.record;
        let mut callee = parts(self.home, call).0;
        while let Expr::Apply { base, .. } = record[callee] {
            callee = base;
        }
        let reason = match callees.first() {
            Some(Callee::Outside(outside)) if outside.is_result => Some(Reason::OutsideResult),
            // A lambda of this file has its calls counted where it is written.
            Some(Callee::Function(lambda))
                if lambda.source == self.home
                    && (lambda.signature().result.is_known()
                        || matches!(record[callee], Expr::Lambda(_))) =>
            {
                None
            }
            Some(Callee::Function(_)) => Some(Reason::Dynamic),
            Some(_) => None,
            None => self.why_unknown(callee),
        };
        if let Some(reason) = reason {
            let is_named = matches!(record[callee], Expr::Name { .. } | Expr::Member { .. });
            let name = record.last_name(callee).filter(|_| is_named).unwrap_or_default().into();
            let expr = spell(record, callee, SHOWN_PARTS);
            self.unresolved.push(Unresolved {
                from: site.source.symbol,
                name,
                expr,
                line: site.line,
                reason,
            });
        }
    }

    /// A function that is used as a value is called from somewhere unknown.
    pub(super) fn note_passed(&mut self, site: Site, expr: ExprId, function: Declared<'a>) {
        if !function.source.is_prelude() && !self.handled.contains(&expr) {
            let (name, expr) =
                (function.symbol().name.clone(), spell(self.home.record, expr, SHOWN_PARTS));
            self.unresolved.push(Unresolved {
                from: site.source.symbol,
                name,
                expr,
                line: site.line,
                reason: Reason::Passed,
            });
        }
    }

    fn why_unknown(&mut self, callee: ExprId) -> Option<Reason> {
        let record = self.home.record;
        Some(match record[callee] {
            Expr::Member { object, name, space } => {
                let object = self.evaluator.value(self.home, object);
                match self.evaluator.member(&object, &record[name], space) {
                    None if self.evaluator.rules.is_universal_method(&record[name]) => return None,
                    None => Reason::UnknownMember,
                    Some(found) if found.declared.is_some() || !found.value.is_unknown() => {
                        Reason::Dynamic
                    }
                    Some(_) if matches!(object, Value::Module(_)) => Reason::UnknownName,
                    Some(_) => Reason::UnknownReceiver,
                }
            }
            Expr::Name { name, scope, at, space } => {
                let mut bindings = Use { name: &record[name], scope, at, space }
                    .candidates(record)
                    .flat_map(|(_, found)| found);
                let is_variable = bindings.next().is_some_and(|binding| binding.import.is_none())
                    || self.evaluator.find(self.home, callee, Space::ANY).declared.is_some();
                if is_variable { Reason::Dynamic } else { Reason::UnknownName }
            }
            Expr::Super(_) => return None,
            _ => Reason::Dynamic,
        })
    }
}

/// The handlers and providers, which have edges, and the objects of `f.call(..)`, `C.create()` and `f.__name__`.
pub(super) fn not_passed(record: &FileRecord, rules: &dyn Rules) -> FxHashSet<ExprId> {
    let is_linked =
        |it: &&Reference| matches!(it.kind, ReferenceKind::Handler | ReferenceKind::Injects);
    let objects = record.exprs.iter().filter_map(|expr| match *expr {
        Expr::Member { object, name, .. } if !rules.hands_on(&record[name]) => Some(object),
        _ => None,
    });
    record.references.iter().filter(is_linked).map(|it| it.expr).chain(objects).collect()
}

pub(super) fn spell(record: &FileRecord, expr: ExprId, parts: usize) -> String {
    let Some(fewer) = parts.checked_sub(1) else { return "…".to_owned() };
    match record[expr] {
        Expr::Name { name, .. } | Expr::Builtin(name) | Expr::Module { specifier: name, .. } => {
            record[name].to_owned()
        }
        Expr::Member { object, name, .. } => {
            format!("{}.{}", spell(record, object, fewer), &record[name])
        }
        Expr::Call { callee, .. } | Expr::New { class: callee, .. } => {
            format!("{}()", spell(record, callee, fewer))
        }
        Expr::Key { object, .. } | Expr::Nth { tuple: object, .. } => {
            format!("{}[…]", spell(record, object, fewer))
        }
        Expr::Await(inner) | Expr::Apply { base: inner, .. } => spell(record, inner, fewer),
        Expr::This(_) => "this".to_owned(),
        Expr::Super(_) => "super".to_owned(),
        _ => "…".to_owned(),
    }
}
