//! All that gives a name its value in its file: further assignments, calls that change it, and the
//! variables that it is made from.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::uses::{self, Effect};
use super::{Source, lexical};
use crate::parse::Node;
use crate::record::{ClaimScope, Context, FileRecord, Symbol, SymbolId, SymbolKind};
use crate::tokens::within;

/// Code that sets a symbol, apart from its declaration.
struct Write {
    target: SymbolId,
    bytes: Range<u32>,
    /// Where the function around it starts.
    function: Option<u32>,
}

/// An occurrence of a variable's name.
struct Read {
    at: u32,
    variable: SymbolId,
    function: Option<u32>,
}

struct Scan<'r, 's, 'a> {
    record: &'r FileRecord,
    source: Source<'s, 'a>,
    by_qualname: FxHashMap<&'r str, SymbolId>,
    /// The symbols by where they start, outer ones first.
    in_order: Vec<&'r Symbol>,
    /// For each function by its start, the names that it declares and those that it makes global.
    scopes: FxHashMap<u32, [FxHashSet<&'a str>; 2]>,
    modules: FxHashSet<&'r str>,
    writes: Vec<Write>,
    reads: Vec<Read>,
}

pub(super) fn add(record: &mut FileRecord, source: Source<'_, '_>) {
    let mut in_order: Vec<&Symbol> = record.symbols.iter().skip(1).collect();
    in_order.sort_by_key(|it| (it.bytes.start, Reverse(it.bytes.end)));
    let by_qualname = record.symbols().skip(1).collect::<Vec<_>>().into_iter().rev();
    let by_qualname = by_qualname.map(|(id, it)| (it.qualname.as_str(), id)).collect();
    let (scopes, writes, reads) = Default::default();
    let is_lua = source.language.family() == "lua";
    let holds_function = |it: &Symbol| {
        is_lua && within(source.tokens, &it.bytes).iter().take(20).any(|it| it.text == "function")
    };
    let functions = in_order.iter().filter(|it| holds_function(it));
    let modules = functions.filter_map(|it| Some(it.qualname.rsplit_once('.')?.0)).collect();
    let mut scan = Scan { record, source, by_qualname, in_order, scopes, modules, writes, reads };
    if lexical::is_c(source.language) {
        scan.run_on_tokens();
    } else {
        scan.run();
    }
    let Scan { mut writes, reads, .. } = scan;
    writes.sort_by_key(|it| it.target);
    writes.dedup_by(|a, b| a.target == b.target && a.bytes == b.bytes);
    let mut made_from = vec![Vec::new(); record.symbols.len()];
    for (id, symbol) in record.symbols().filter(|(_, it)| it.kind == SymbolKind::Variable) {
        let own = writes[writes.partition_point(|it| it.target < id)..].iter();
        let own = own.take_while(|it| it.target == id).map(|it| &it.bytes);
        for bytes in own.chain([&symbol.bytes]) {
            let inside = reads[reads.partition_point(|it| it.at < bytes.start)..].iter();
            let at_once = inside
                .take_while(|it| it.at < bytes.end && source.may_take(1))
                .filter(|it| it.function < Some(bytes.start));
            made_from[id.0 as usize].extend(at_once.map(|it| it.variable));
        }
    }
    for writes in writes.chunk_by(|a, b| a.target == b.target) {
        let symbol = &mut record[writes[0].target];
        let context_of = |write: &Write| {
            let mut context = Context::default();
            source.add(&mut context, &write.bytes, Some(&symbol.name));
            source.add_conditions(
                &mut context,
                &write.bytes,
                write.function.unwrap_or(0),
                &symbol.name,
            );
            // The order of functions means nothing, and that of other statements does.
            let is_earlier = write.function.is_none() && write.bytes.start < symbol.bytes.start;
            context.fingerprint.0 ^= u64::from(is_earlier);
            context
        };
        let (called, at_once): (Vec<_>, Vec<_>) =
            writes.iter().partition(|it| it.function.is_some());
        let mut called: Vec<Vec<Context>> = called
            .chunk_by(|a, b| a.function == b.function)
            .map(|it| it.iter().map(|it| context_of(it)).collect())
            .collect();
        called.sort_by_key(|it| it[0].fingerprint);
        let at_once: Vec<Context> = at_once.into_iter().map(context_of).collect();
        for context in at_once.iter().chain(called.iter().flatten()) {
            symbol.context.include(context);
        }
    }
    record.draw_on(&made_from);
}

impl<'r, 'a> Scan<'r, '_, 'a> {
    fn run(&mut self) {
        let names: FxHashSet<&str> = self.in_order.iter().map(|it| it.name.as_str()).collect();
        let (mut around, mut next): (Vec<&'r Symbol>, usize) = (Vec::new(), 0);
        for leaf in self
            .source
            .parsed
            .root()
            .descendants()
            .filter(|it| it.is_leaf() || it.kind() == "wildcard_import")
        {
            if !self.source.may_take(0) {
                return;
            }
            if leaf.kind() == "wildcard_import" && self.source.language.family() == "python" {
                self.wildcard_import(leaf);
            }
            if leaf.kind() == "string_content" && names.contains(leaf.text()) {
                self.string(leaf);
            }
            if !leaf.is_named()
                || !names.contains(leaf.text())
                || super::has_word(leaf, &["string", "comment", "text"])
            {
                continue;
            }
            let at = leaf.bytes().start;
            while let Some(symbol) = self.in_order.get(next).filter(|it| it.bytes.start <= at) {
                around.retain(|it| it.bytes.end > symbol.bytes.start);
                around.push(symbol);
                next += 1;
            }
            around.retain(|it| it.bytes.end > at);
            // Its own declaration, or a namesake's.
            if around.last().is_none_or(|it| it.name != leaf.text()) {
                self.occurrence(leaf, &around);
            }
        }
    }

    /// The same for C and C++, whose functions have no trees.
    fn run_on_tokens(&mut self) {
        let Source { tokens, parsed, .. } = self.source;
        let variables = self.in_order.iter().filter(|it| it.kind == SymbolKind::Variable);
        let names: FxHashSet<&str> = variables.map(|it| it.name.as_str()).collect();
        let mut locals: FxHashSet<(u32, &str)> = FxHashSet::default();
        for (at, token) in tokens.iter().enumerate().filter(|(_, it)| names.contains(&*it.text)) {
            let start = token.bytes.start;
            if let [.., hash, undef] = &tokens[..at]
                && (&*hash.text, &*undef.text) == ("#", "undef")
            {
                let (target, bytes) =
                    (self.by_qualname.get(&*token.text), hash.bytes.start..token.bytes.end);
                self.writes.extend(target.map(|&target| Write { target, bytes, function: None }));
                continue;
            }
            let around =
                self.in_order[..self.in_order.partition_point(|it| it.bytes.start <= start)].last();
            let Some(around) = around.filter(|it| it.bytes.contains(&start)) else { continue };
            let function = (around.scope() == ClaimScope::Function).then_some(around.bytes.start);
            let before = parsed.text.get(..start as usize).unwrap_or_default().trim_end();
            let is_member =
                (before.ends_with('.') || before.ends_with("->")) && !before.ends_with("this->");
            if function.is_some() && lexical::is_declared_at(tokens, at) {
                locals.insert((around.bytes.start, &token.text));
            }
            if is_member
                || around.name == *token.text
                || locals.contains(&(around.bytes.start, &token.text))
            {
                continue;
            }
            let owners = around.qualname.rmatch_indices('.').map(|(at, _)| &around.qualname[..=at]);
            let mut meant = owners
                .chain([""])
                .filter_map(|it| self.by_qualname.get(&*format!("{it}{}", token.text)));
            let Some(&target) = meant.find(|it| self.record[**it].kind == SymbolKind::Variable)
            else {
                continue;
            };
            let is_constructor = around.qualname.rsplit('.').nth(1) == Some(&around.name);
            let initialiser = lexical::initialiser_at(tokens, at).filter(|_| is_constructor);
            let write = initialiser.or_else(|| lexical::assignment_at(parsed.text, tokens, at));
            match write.filter(|_| function.is_some()) {
                Some(bytes) => self.writes.push(Write { target, bytes, function }),
                None => self.reads.push(Read { at: start, variable: target, function }),
            }
        }
    }

    /// `from local import *` may replace any variable above it.
    fn wildcard_import(&mut self, star: Node<'a>) {
        self.source.may_take(self.in_order.len());
        let bytes = star.parent().unwrap_or(star).bytes();
        let above = self.record.symbols().filter(|(_, it)| {
            it.kind == SymbolKind::Variable
                && it.parent == Some(SymbolId::FILE)
                && it.bytes.end <= bytes.start
        });
        self.writes.extend(above.map(|(target, _)| Write {
            target,
            bytes: bytes.clone(),
            function: None,
        }));
    }

    fn string(&mut self, content: Node<'a>) {
        let Some((object, code)) = uses::set_by_name(content) else { return };
        let qualname = format!("{object}.{}", content.text());
        let function =
            code.ancestors().find(|it| uses::is_function(*it)).map(|it| it.bytes().start);
        let target = self.by_qualname.get(qualname.trim_start_matches('.'));
        self.writes.extend(target.map(|&target| Write { target, bytes: code.bytes(), function }));
    }

    fn occurrence(&mut self, name: Node<'a>, around: &[&'r Symbol]) {
        self.source.may_take(name.ancestors().count() / 4);
        // Nothing in Elixir changes a value, and an attribute may stand in a pattern.
        let can_change = self.source.language.family() != "elixir";
        let effect = uses::effect_on(name).or_else(|| in_error(name)).filter(|_| can_change);
        let mut functions = name.ancestors().filter(|it| uses::is_function(*it));
        let innermost = functions.next();
        let Some(target) = self.meant_by(name, around, innermost.is_some()) else { return };
        let (symbol, function) = (&self.record[target], innermost.map(|it| it.bytes().start));
        let is_variable = symbol.kind == SymbolKind::Variable;
        if !is_variable && effect.is_none_or(|(effect, _)| effect == Effect::MayMutate) {
            return;
        }
        let is_member = uses::object_of(name).is_some();
        let assigns = effect.is_some_and(|(effect, _)| effect == Effect::Assigns);
        let mut functions = innermost.into_iter().chain(functions);
        if !is_member
            && functions.any(|it| {
                !it.bytes().contains(&symbol.bytes.start) && self.is_local(name, it, assigns)
            })
        {
            return;
        }
        // `M.a = M.b` makes `M.a` of `M.b`, and not of all that `M` holds.
        let is_set = effect.is_some_and(|(_, code)| uses::is_assignment(code));
        let is_passed_through = self.source.language.family() == "lua"
            && uses::member_after(name).is_some_and(|it| {
                self.by_qualname.contains_key(&*format!("{}.{}", symbol.qualname, it.text()))
            });
        let is_read = !assigns && !is_set && !is_passed_through;
        if is_variable && is_read && !matches!(name.role(), "key" | "name") {
            self.reads.push(Read { at: name.bytes().start, variable: target, function });
        }
        let Some((effect, code)) = effect else { return };
        let bytes =
            code.bytes().start..code.field("body").map_or(code.bytes().end, |it| it.bytes().start);
        let first_inside = self.in_order.partition_point(|it| it.bytes.start < bytes.start);
        let mut inside =
            self.in_order[first_inside..].iter().take_while(|it| it.bytes.start < bytes.end);
        let counts = match (effect, symbol.scope()) {
            // That tidies up, and gives no value.
            (Effect::Assigns, scope) if code.kind().starts_with("unset") => {
                scope == ClaimScope::Declaration && function.is_none()
            }
            // Its settings are part of its value. Its functions, and what they make, are not.
            (Effect::Mutates | Effect::MayMutate, _) if self.is_module(target) => {
                let has = |kinds: &[&str]| code.descendants().any(|it| super::has_word(it, kinds));
                function.is_none()
                    && has(&["number", "string", "true", "false"])
                    && !has(&["function"])
            }
            (Effect::Assigns | Effect::Mutates, ClaimScope::Declaration) => true,
            (Effect::Assigns, _) => {
                symbol.kind != SymbolKind::Property && (function.is_none() || !is_member)
            }
            (Effect::Mutates, ClaimScope::Class) => function.is_none() && inside.next().is_none(),
            (Effect::MayMutate, ClaimScope::Declaration) => {
                let can_change = || {
                    within(self.source.tokens, &symbol.bytes)
                        .iter()
                        .any(|it| it.text.ends_with(['(', '[', '{']))
                };
                function.is_none() && can_change() && inside.all(|it| it.kind != SymbolKind::Route)
            }
            _ => false,
        };
        if counts && !symbol.bytes.contains(&name.bytes().start) {
            self.writes.push(Write { target, bytes, function });
        }
    }

    /// Whether it is a Lua table that serves as a module or class.
    fn is_module(&self, table: SymbolId) -> bool {
        self.modules.contains(&*self.record[table].qualname)
    }

    /// The symbol of this file that an occurrence names, but for local variables.
    fn meant_by(&self, name: Node<'a>, around: &[&Symbol], in_function: bool) -> Option<SymbolId> {
        let member_of =
            |owner: &str| self.by_qualname.get(&*format!("{owner}.{}", name.text())).copied();
        let innermost = around.last().map_or("", |it| it.qualname.as_str());
        let outer = innermost.rmatch_indices('.').map(|(at, _)| &innermost[..at]);
        let mut owners = std::iter::once(innermost).chain(outer);
        let family = self.source.language.family();
        let global = || self.by_qualname.get(name.text()).copied();
        // Terraform's `var.region` and `local.name`.
        if let Some(access) = name.parent().filter(|it| it.kind() == "get_attr") {
            return member_of(access.previous()?.text());
        }
        match uses::object_of(name).map(Node::text) {
            Some("self" | "this" | "cls" | "Self" | "$this" | "static") => {
                owners.find_map(member_of)
            }
            Some("window" | "globalThis" | "global" | "exports" | "module.exports") => global(),
            // A Go method names its receiver as it likes.
            Some(object) => member_of(object)
                .or_else(|| owners.nth(1).filter(|_| family == "go").and_then(member_of)),
            None => {
                let needs_self =
                    in_function && matches!(family, "python" | "typescript" | "go" | "php");
                let is_visible = |id: &SymbolId| {
                    !needs_self
                        || self.record[*id]
                            .parent
                            .is_none_or(|it| self.record[it].scope() != ClaimScope::Class)
                };
                owners.filter_map(member_of).find(is_visible).or_else(global)
            }
        }
    }

    fn is_local(&mut self, name: Node<'a>, function: Node<'a>, assigns: bool) -> bool {
        // In these, to assign is to declare.
        let is_implicit =
            matches!(self.source.language.family(), "python" | "php" | "ruby" | "elixir")
                && matches!(name.kind(), "identifier" | "name");
        let [declared, global] = self.scopes.entry(function.bytes().start).or_insert_with(|| {
            self.source.may_take(function.descendants().count());
            let names = || function.descendants().filter(|it| it.is_leaf() && it.is_named());
            let is_global = |it: &Node<'_>| {
                it.ancestors().take(2).any(|it| super::has_word(it, &["global", "nonlocal"]))
            };
            let is_assigned = |it: Node<'_>| {
                is_implicit
                    && uses::object_of(it).is_none()
                    && uses::effect_on(it).is_some_and(|(effect, _)| effect == Effect::Assigns)
            };
            let declared = names().filter(|it| uses::declares(*it) || is_assigned(*it));
            [
                declared.map(Node::text).collect(),
                names().filter(is_global).map(Node::text).collect(),
            ]
        });
        !global.contains(name.text())
            && (declared.contains(name.text()) || (is_implicit && assigns))
    }
}

/// A name that the parser could make nothing of may be assigned.
fn in_error(name: Node<'_>) -> Option<(Effect, Node<'_>)> {
    let is_assigned = name.next().is_some_and(|it| it.text().ends_with('=') && it.is_leaf());
    name.parent().filter(|it| it.kind() == "ERROR" && is_assigned).map(|it| (Effect::Assigns, it))
}
