//! The names that a component's template uses, as references from the file.
//!
//! Expressions are scanned for chains such as `cart.total(`, and not parsed: each framework has its
//! own additions to them, and what the scan passes over is still an occurrence.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::parse::Lines;
use crate::record::{
    BindingKind, Expr, ExprId, Occurrence, OccurrenceKind, Reference, ReferenceKind, Space,
    SymbolId,
};
use crate::recorder::Recorder;
use crate::{Word, words};

/// Longer chains are cut.
const MOST_LINKS: usize = 16;

/// What a template does with a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Read,
    Write,
    Call,
    /// It has the framework call it.
    Handler,
    Tag,
}

#[derive(Default)]
pub(super) struct Template {
    pub(super) inert: Vec<Range<u32>>,
    /// Dotted names as they stand in the text.
    chains: Vec<(Range<usize>, Role)>,
    /// Names that the markup spells its own way, each with its offset.
    spelt: Vec<(String, usize, Role)>,
    /// The variables of loops, slots and lambdas, wherever they hold.
    locals: FxHashSet<String>,
}

fn is_inside_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// The length of the dotted name that `text` starts with.
fn chain_length(text: &str) -> usize {
    let mut rest = text.trim_start_matches(is_inside_name);
    while let Some(member) = [".", "?.", "!."].iter().find_map(|dot| rest.strip_prefix(dot))
        && member.starts_with(is_inside_name)
    {
        rest = member.trim_start_matches(is_inside_name);
    }
    text.len() - rest.len()
}

/// `userCard` for `user-card`.
fn camel_case(name: &str) -> String {
    let mut parts = name.split('-');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |name, part| name + &capitalised(part))
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The name by which templates know the component at `path`: `UserCard` for `user-card.vue`.
pub fn component_name(path: &str) -> String {
    let mut parts = path.rsplit('/').map(|part| part.split('.').next().unwrap_or(part));
    capitalised(&camel_case(parts.find(|part| *part != "index").unwrap_or_default()))
}

impl Template {
    pub(super) fn skip(&mut self, range: Range<usize>) {
        self.inert.push(range.start as u32..range.end as u32);
    }

    pub(super) fn declare(&mut self, pattern: &str) {
        self.locals.extend(words(pattern).map(|(_, name)| name.to_owned()));
    }

    pub(super) fn spelt(&mut self, name: &str, at: usize, role: Role) {
        self.spelt.push((camel_case(name), at, role));
    }

    /// A tag in lower case and without a hyphen is HTML.
    pub(super) fn tag(&mut self, name: &str, range: Range<usize>) {
        if name.contains('-') {
            self.spelt(&capitalised(name), range.start, Role::Tag);
            self.skip(range);
        } else if name.starts_with(char::is_uppercase) || name.contains('.') {
            self.chains.push((range, Role::Tag));
        } else {
            self.skip(range);
        }
    }

    /// What stands between braces: an expression, or one of Svelte's `#if`, `:then`, `@const` and their kin.
    pub(super) fn block(&mut self, text: &str, mut range: Range<usize>) {
        let inside = &text[range.clone()];
        if let Some(rest) = inside.strip_prefix(['#', ':', '@', '/']) {
            let (keyword, rest) =
                rest.split_at(rest.len() - rest.trim_start_matches(char::is_alphabetic).len());
            let after = |word| rest.split_once(word).map_or("", |(_, names)| names);
            self.declare(match keyword {
                "each" => after(" as ").split('(').next().unwrap_or_default(),
                "await" => after(" then "),
                "then" | "catch" | "snippet" => rest,
                "const" => rest.split('=').next().unwrap_or_default(),
                _ => "",
            });
            self.skip(range.start..range.end - rest.len());
            range.start = range.end - rest.len();
        }
        self.expression(text, range, Role::Read);
    }

    /// `role` is that of a name which is all of the expression.
    pub(super) fn expression(&mut self, file: &str, range: Range<usize>, role: Role) {
        let source = &file[range.clone()];
        let mut at = 0;
        while let Some(start) = source[at..].find(|c| is_inside_name(c) || matches!(c, '"' | '\''))
        {
            let (before, rest) = source.split_at(at + start);
            if let Some(quote) = rest.chars().next().filter(|c| !is_inside_name(*c)) {
                let end = rest[1..]
                    .find([quote, '\n', '<'])
                    .filter(|end| rest[1 + end..].starts_with(quote));
                at = before.len() + end.map_or(1, |end| end + 2);
                continue;
            }
            at = before.len() + chain_length(rest);
            let chain = range.start + before.len()..range.start + at;
            let (before, after) = (before.trim_end(), source[at..].trim_start());
            if before.ends_with('.') && !before.ends_with("...") {
                continue;
            }
            let role = match after.as_bytes() {
                [b':', ..] if before.ends_with(['{', ',']) => {
                    self.skip(chain);
                    continue;
                }
                [b'=', b'>', ..] => {
                    self.declare(&file[chain]);
                    continue;
                }
                // An attribute of the markup in one of Astro's expressions.
                [b'=', b'"' | b'{', ..] => continue,
                [b'(', ..] | [b'?', b'.', b'(', ..] => Role::Call,
                [b'=', b' ', ..] | [b'+', b'+' | b'=', ..] | [b'-', b'-' | b'=', ..] => Role::Write,
                [] if before.is_empty() => role,
                _ => Role::Read,
            };
            self.chains.push((chain, role));
        }
    }

    /// Makes the file its own default export, and records the uses of what its scripts bind.
    pub(super) fn record(&self, text: &str, out: &mut Recorder) {
        let file = out.expr(Expr::Symbol(SymbolId::FILE));
        out.bind_in(out.record.exports, "default", BindingKind::Assigned, file);
        let (options, breaks) = (Options::of(out), Lines::new(text));
        for (range, role) in &self.chains {
            let parts = text[range.clone()].split(['.', '?', '!']).filter(|link| !link.is_empty());
            let mut parts = parts.take(MOST_LINKS);
            let line = breaks.at(range.start as u32);
            let Some(mut value) = parts.next().and_then(|name| self.lookup(name, &options, out))
            else {
                continue;
            };
            for part in parts {
                refer(out, value, Role::Read, line);
                value = out.member(value, part, Space::VALUE);
            }
            refer(out, value, *role, line);
        }
        for (name, at, role) in &self.spelt {
            let line = breaks.at(*at as u32);
            let value = self.lookup(name, &options, out);
            let kind = value.map_or(OccurrenceKind::Code, OccurrenceKind::Expr);
            out.record.occurrences.push(Occurrence { line, word: Word::of(name), kind });
            refer(out, value.unwrap_or_default(), *role, line);
        }
    }

    /// What the scripts give the template under `name`. Svelte reads the store `count` as `$count`.
    fn lookup(&self, name: &str, options: &Options, out: &mut Recorder) -> Option<ExprId> {
        if self.locals.contains(name) {
            return None;
        }
        if let Some(&symbol) = options.0.get(name) {
            let function = out.expr(Expr::Symbol(symbol));
            out.explained.used(name, function);
            return Some(function);
        }
        let name =
            [name, name.trim_start_matches('$')].into_iter().find(|it| out.bound(it).is_some())?;
        Some(out.lookup(name, Space::VALUE))
    }
}

/// The methods and computed properties of a component that is written with Vue's options.
struct Options(rustc_hash::FxHashMap<smol_str::SmolStr, SymbolId>);

impl Options {
    fn of(out: &Recorder) -> Self {
        let members = out.record.symbols().filter(|(_, symbol)| {
            matches!(symbol.qualname.rsplit('.').nth(1), Some("methods" | "computed"))
        });
        Self(members.map(|(id, symbol)| (symbol.name.clone(), id)).collect())
    }
}

fn refer(out: &mut Recorder, mut expr: ExprId, role: Role, line: u32) {
    let kinds: &[ReferenceKind] = match role {
        _ if !expr.is_known() => &[],
        Role::Call => {
            expr = out.call(expr, &[]);
            &[ReferenceKind::Call]
        }
        // A computed property runs when it is read.
        _ if matches!(out.record[expr], Expr::Symbol(_)) => &[ReferenceKind::Handler],
        Role::Read => &[ReferenceKind::Read],
        Role::Write => &[ReferenceKind::Write],
        Role::Handler | Role::Tag => &[ReferenceKind::Handler, ReferenceKind::Read],
    };
    let reference = |&kind| Reference { from: SymbolId::FILE, kind, expr, line };
    out.record.references.extend(kinds.iter().map(reference));
}
