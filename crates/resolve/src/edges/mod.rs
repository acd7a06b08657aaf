//! Turns a file's references and declarations into edges.

mod inheritance;
mod leads;
mod library_calls;
mod unresolved;

use moorline_syntax::{Expr, ExprId, Reference, ReferenceKind, Space, SymbolId, SymbolKind};

use crate::evaluate::{Callee, Declared, Evaluator, Source, Step, Value, parts};
use crate::libraries::Effect;
use crate::{Edge, Evidence, Lead, Relation, Resolution, SymbolRef, Target, Unresolved};

pub(crate) fn collect(evaluator: Evaluator<'_, '_>) -> Resolution {
    let home = evaluator.home;
    let handled = unresolved::not_passed(home.record, evaluator.rules);
    let (edges, unresolved, leads, linked) = Default::default();
    let mut collector = Collector { evaluator, home, handled, edges, unresolved, leads, linked };
    collector.inheritance();
    for &reference in &home.record.references {
        collector.evaluator.take_trail();
        collector.reference(reference);
    }
    collector.account_for_occurrences();
    let Collector { edges, unresolved, mut leads, .. } = collector;
    leads.sort_unstable();
    leads.dedup();
    Resolution { edges: merged(edges), unresolved, leads, consulted: Vec::new() }
}

struct Collector<'a, 'v> {
    evaluator: Evaluator<'a, 'v>,
    home: Source<'a>,
    /// Expressions that do not pass a function on, even if they name one.
    handled: rustc_hash::FxHashSet<ExprId>,
    edges: Vec<Edge>,
    unresolved: Vec<Unresolved>,
    leads: Vec<Lead>,
    /// Each line that has an edge, with the name of its target.
    linked: rustc_hash::FxHashSet<(u32, &'a str)>,
}

/// Where an edge starts.
#[derive(Clone, Copy)]
struct Site {
    source: SymbolRef,
    line: u32,
}

impl<'a> Collector<'a, '_> {
    fn site(&self, symbol: SymbolId, line: u32) -> Site {
        Site { source: self.home.declared(symbol).reference(), line }
    }

    /// Adds an edge to each target, resting on all that was evaluated since the last edges.
    fn link(&mut self, site: Site, relation: Relation, targets: impl IntoIterator<Item = Target>) {
        let trail = self.evaluator.take_trail();
        let evidence =
            if trail.contains(&Step::Guess) { Evidence::Inferred } else { Evidence::Observed };
        let imports = trail.iter().filter_map(|step| match *step {
            Step::Import(file, fingerprint) if file != Source::PRELUDE => Some((file, fingerprint)),
            _ => None,
        });
        for target in targets {
            let imports = imports.clone().collect();
            self.edges.push(Edge {
                source: site.source,
                relation,
                target,
                lines: vec![site.line],
                evidence,
                imports,
            });
        }
    }

    fn link_symbols(
        &mut self,
        site: Site,
        relation: Relation,
        targets: impl IntoIterator<Item = Declared<'a>>,
    ) {
        let own: Vec<_> = targets.into_iter().filter(|it| !it.source.is_prelude()).collect();
        self.linked.extend(own.iter().map(|target| (site.line, leads::used_as(*target))));
        let own = own.into_iter().map(Declared::reference);
        let others = own.filter(|&target| relation == Relation::Calls || target != site.source);
        self.link(site, relation, others.map(Target::Symbol));
    }

    fn reference(&mut self, reference: Reference) {
        let Reference { from, kind, expr, line } = reference;
        let site = self.site(from, line);
        match kind {
            ReferenceKind::Call => self.call(site, expr),
            ReferenceKind::Handler => {
                let handler = self.evaluator.value(self.home, expr);
                let each = handler
                    .alternatives()
                    .iter()
                    .filter_map(|one| self.evaluator.callee(one, self.home, None));
                let callees: Vec<_> = each.collect();
                self.link_callees(site, &callees);
            }
            ReferenceKind::Read | ReferenceKind::Write | ReferenceKind::UsesType => {
                self.mention(site, kind, expr);
            }
            ReferenceKind::Injects => self.injection(site, self.home, expr),
            ReferenceKind::ReadsEnv => _ = self.effect(site, Effect::ReadsEnv, &[expr]),
            ReferenceKind::ReadsConfigKey => _ = self.effect(site, Effect::ReadsConfigKey, &[expr]),
            ReferenceKind::Publishes => _ = self.effect(site, Effect::Publishes, &[expr]),
            ReferenceKind::Subscribes => _ = self.effect(site, Effect::Subscribes, &[expr]),
            ReferenceKind::PublishesType => _ = self.effect(site, Effect::PublishesType, &[expr]),
            ReferenceKind::ListensType => {
                let event = self.evaluator.instance(self.home, expr);
                self.link_symbols(site, Relation::ListensType, own_classes(&event));
            }
        }
    }

    fn call(&mut self, site: Site, call: ExprId) {
        let callees = self.evaluator.callees(self.home, call);
        for callee in callees.iter() {
            match callee {
                Callee::Outside(outside) => self.library_call(site, call, Some(outside)),
                Callee::Config(table) => {
                    let key =
                        self.evaluator.config_lookup(*table, self.home, parts(self.home, call).1);
                    return self.link_symbols(site, Relation::ReadsConfigKey, key.declared);
                }
                _ => {}
            }
        }
        // A method that the compiler writes, such as a record's accessor, stands for its field.
        let written = parts(self.home, call).0;
        if let Expr::Name { space: Space::METHOD, .. } | Expr::Member { space: Space::METHOD, .. } =
            self.home.record[written]
            && matches!(&callees[..], [Callee::Function(function)] if function.symbol.is_none())
        {
            let sets = !parts(self.home, call).1.is_empty();
            return self.mention(
                site,
                if sets { ReferenceKind::Write } else { ReferenceKind::Read },
                written,
            );
        }
        if !self.link_callees(site, &callees) {
            if callees.is_empty() {
                self.library_call(site, call, None);
            }
            self.note_unresolved(site, call, &callees);
        }
    }

    /// Says whether any of the callees is declared, in the project or the prelude.
    fn link_callees(&mut self, site: Site, callees: &[Callee<'a>]) -> bool {
        let mut targets = Vec::new();
        for callee in callees {
            let function = callee.function().and_then(crate::evaluate::Function::declared);
            let target = match callee {
                // Without constructors, calling a type is a conversion.
                Callee::Construction(..) if self.evaluator.dialect.constructors.is_empty() => None,
                Callee::Construction(instance, _) => {
                    function.filter(|it| !it.source.is_prelude()).or(instance.class())
                }
                _ => function,
            };
            targets.extend(target.filter(|target| !targets.contains(target)));
        }
        if targets.len() > 1 || callees.iter().any(|callee| matches!(callee, Callee::Outside(_))) {
            self.evaluator.guess();
        }
        let is_declared = !targets.is_empty();
        self.link_symbols(site, Relation::Calls, targets);
        is_declared
    }

    fn mention(&mut self, site: Site, kind: ReferenceKind, mut expr: ExprId) {
        while let Expr::Apply { base, .. } = self.home.record[expr] {
            expr = base;
        }
        let found = self.evaluator.find_declaration(self.home, expr, Space::ANY);
        let Some(declared) = found.declared else {
            if kind == ReferenceKind::Read
                && (matches!(found.value, Value::Outside(_))
                    || matches!(self.home.record[expr], Expr::Key { .. }))
            {
                self.library_read(site, expr);
            }
            return;
        };
        let relation = match (declared.symbol().kind, kind) {
            (
                SymbolKind::Class | SymbolKind::Interface | SymbolKind::Alias | SymbolKind::File,
                _,
            ) => Relation::UsesType,
            (SymbolKind::Variable | SymbolKind::Property, ReferenceKind::Write) => Relation::Writes,
            (SymbolKind::Variable | SymbolKind::Property, ReferenceKind::Read) => Relation::Reads,
            (SymbolKind::Function, ReferenceKind::Read) => {
                return self.note_passed(site, expr, declared);
            }
            (SymbolKind::ConfigKey, ReferenceKind::Read) => Relation::ReadsConfigKey,
            _ => return,
        };
        self.link_symbols(site, relation, [declared]);
        if let Expr::Injected { provider, .. } = declared.source.record[declared.symbol().ty] {
            self.injection(site, declared.source, provider);
        }
    }

    fn injection(&mut self, site: Site, source: Source<'a>, wanted: ExprId) {
        if let Expr::Fixture(name) = source.record[wanted] {
            let fixture = self
                .evaluator
                .fixture_for(source.declared(site.source.symbol), &source.record[name]);
            return self.link_symbols(site, Relation::Injects, fixture);
        }
        let found = self.evaluator.find(source, wanted, Space::ANY);
        if let Value::Functions(providers) = &found.value {
            return self.link_symbols(
                site,
                Relation::Injects,
                providers.first().and_then(crate::evaluate::Function::declared),
            );
        }
        let classes = own_classes(&self.evaluator.instantiate(&found.value));
        // A token or a callable object is injected by its variable.
        let token = found
            .declared
            .filter(|it| classes.is_empty() && it.symbol().kind == SymbolKind::Variable);
        self.link_symbols(site, Relation::Injects, classes.iter().copied().chain(token));
        for class in classes {
            let candidates = self.evaluator.rules.providers(
                self.evaluator.view,
                self.home.id,
                &class.symbol().name,
            );
            let mut providers = self.declared(&candidates);
            providers.retain(|&provider| self.evaluator.superclasses(provider).contains(&class));
            self.evaluator.guess();
            self.link_symbols(site, Relation::Injects, providers);
        }
    }

    fn declared(&self, symbols: &[SymbolRef]) -> Vec<Declared<'a>> {
        symbols
            .iter()
            .filter_map(|it| Some(self.evaluator.source(it.file)?.declared(it.symbol)))
            .collect()
    }
}

/// The project's classes that a value is an instance of, or holds in a built-in container.
fn own_classes<'a>(value: &Value<'a>) -> Vec<Declared<'a>> {
    match value.plain() {
        Value::Instance(class, _) if !class.source.is_prelude() => vec![*class],
        Value::Instance(_, parts) | Value::Union(parts) | Value::All(parts) => {
            parts.iter().flat_map(own_classes).collect()
        }
        _ => Vec::new(),
    }
}

/// One edge for each source, relation and target.
fn merged(mut edges: Vec<Edge>) -> Vec<Edge> {
    edges.sort_by(|a, b| (a.source, a.relation, &a.target).cmp(&(b.source, b.relation, &b.target)));
    edges.dedup_by(|later, kept| {
        let is_same = (later.source, later.relation, &later.target)
            == (kept.source, kept.relation, &kept.target);
        if is_same {
            kept.lines.append(&mut later.lines);
            kept.imports.append(&mut later.imports);
            kept.evidence = kept.evidence.min(later.evidence);
        }
        is_same
    });
    for edge in &mut edges {
        edge.lines.sort_unstable();
        edge.lines.dedup();
        edge.imports.sort_unstable();
        edge.imports.dedup();
    }
    edges
}
