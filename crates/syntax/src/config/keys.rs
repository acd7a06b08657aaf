//! Nested tables and lists, from the keys and values that a reader meets in order.

use std::ops::Range;

use super::manifests::requirements;
use super::{MAX_NESTING, Outline, Part};
use crate::record::SymbolId;
use crate::{Edition, Fingerprint, Language, Skip};

/// A table or list that is being read.
#[derive(Default)]
struct Container {
    /// The key whose table or list this is. Keys inside a list are part of its value, and no claims.
    owner: Option<SymbolId>,
    is_list: bool,
    /// Whether the order of its keys has a meaning.
    is_ordered: bool,
    /// How many of its keys are subpaths of a package, whose order has none, unlike its conditions'.
    subpaths: usize,
    awaited: Awaited,
    tag: Fingerprint,
    /// Its items, or its keys and values in turn.
    parts: Vec<Fingerprint>,
    start: Option<usize>,
    end: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Awaited {
    #[default]
    Key,
    /// The value of the key that starts here, which may have a symbol.
    Value(Option<SymbolId>, usize),
}

pub(super) struct Keys<'o, 't> {
    pub(super) outline: &'o mut Outline<'t>,
    /// The file itself, then the containers open in it.
    open: Vec<Container>,
}

impl<'o, 't> Keys<'o, 't> {
    /// Runs a reader, and gives the hash of all that it read.
    pub(super) fn read(
        outline: &'o mut Outline<'t>,
        reader: impl FnOnce(&'t str, &mut Self) -> Result<(), Skip>,
    ) -> Result<Fingerprint, Skip> {
        let file = Container { is_ordered: true, ..Container::default() };
        let mut keys = Self { outline, open: vec![file] };
        reader(keys.outline.text, &mut keys)?;
        while keys.open.len() > 1 {
            keys.outline.record.has_errors = true;
            keys.close(0);
        }
        Ok(keys.top().hash())
    }

    pub(super) fn is_first_edition(&self) -> bool {
        self.outline.edition == Edition::First
    }

    fn top(&mut self) -> &mut Container {
        let last = self.open.len() - 1;
        &mut self.open[last]
    }

    pub(super) fn wants_key(&mut self) -> bool {
        self.open.len() > 1 && !self.top().is_list && self.top().awaited == Awaited::Key
    }

    pub(super) fn key(&mut self, name: &str, start: usize) -> Result<(), Skip> {
        let name = &name.replace("\r\n", "\n");
        let parent = self.top().owner;
        let symbol = parent.map(|it| self.outline.declare(it, name, start)).transpose()?;
        if let Some(symbol) = symbol {
            self.outline.variables.define(&self.outline.record[symbol].qualname, symbol);
        }
        let is_subpath = name == "." || name.starts_with("./") || name.starts_with('#');
        self.top().subpaths += usize::from(is_subpath && !self.is_first_edition());
        let top = self.top();
        top.parts.push(Fingerprint::of_parts([name.as_str()]));
        top.start = Some(top.start.map_or(start, |first| first.min(start)));
        top.awaited = Awaited::Value(symbol, start);
        Ok(())
    }

    /// Makes a key of the last value, which is no plain name.
    pub(super) fn take_as_key(&mut self) {
        self.top().awaited = Awaited::Value(None, 0);
    }

    /// The keys whose values are being read, outermost first.
    pub(super) fn path(&self) -> Vec<SymbolId> {
        let awaited = |it: &Container| match it.awaited {
            Awaited::Value(symbol, _) => symbol,
            Awaited::Key => None,
        };
        self.open.iter().filter_map(awaited).collect()
    }

    /// A plain value. `ty` tells the string `"1"` from the number.
    pub(super) fn scalar(&mut self, ty: &str, value: &str, end: usize) -> Fingerprint {
        let hash = Fingerprint::of_parts([ty, &value.replace("\r\n", "\n")]);
        self.value(hash, end);
        hash
    }

    /// Declares a package that an item of the open list requires.
    pub(super) fn requirement(&mut self, text: &str, bytes: Range<usize>) -> Result<(), Skip> {
        match self.top().owner {
            Some(list) => requirements::declare(self.outline, list, text, bytes),
            None => Ok(()),
        }
    }

    pub(super) fn value(&mut self, hash: Fingerprint, end: usize) {
        self.value_from(hash, None, end);
    }

    /// A table may start before its key, as `[a.b]` does before a later `[a]`.
    fn value_from(&mut self, hash: Fingerprint, first: Option<usize>, end: usize) {
        let first = first.filter(|_| !self.is_first_edition());
        let top = self.top();
        top.parts.push(hash);
        top.end = top.end.max(end);
        if let Awaited::Value(Some(symbol), start) = std::mem::take(&mut top.awaited) {
            let start = first.map_or(start, |first| first.min(start));
            self.outline.set(symbol, Part { hash, bytes: start..end });
        }
    }

    /// Adds to the hash of the open container.
    pub(super) fn tag(&mut self, hash: Fingerprint, end: usize) {
        let top = self.top();
        (top.tag, top.end) = (top.tag.followed_by(hash), top.end.max(end));
    }

    pub(super) fn open(&mut self, is_list: bool) -> Result<(), Skip> {
        if self.open.len() > MAX_NESTING {
            return Err(Skip::TooDeep);
        }
        let is_outermost = self.open.len() == 1;
        let owner = match self.top().awaited {
            Awaited::Value(symbol, _) => symbol,
            Awaited::Key => (is_outermost && !is_list).then_some(SymbolId::FILE),
        };
        let is_inherited = !is_outermost && !self.top().is_list && self.top().is_ordered;
        let is_ordered = is_list || is_inherited || self.has_ordered_keys(owner);
        let tag = Fingerprint(u64::from(is_list));
        self.open.push(Container { owner, is_list, is_ordered, tag, ..Container::default() });
        Ok(())
    }

    /// Later variables read earlier ones, and these tables are tried in order until one matches.
    fn has_ordered_keys(&self, owner: Option<SymbolId>) -> bool {
        const TRIED_IN_ORDER: [&str; 5] =
            ["exports", "imports", "moduleNameMapper", "transform", "typesVersions"];
        let record = &self.outline.record;
        self.is_first_edition()
            || record.language == Language::Env
            || owner.is_some_and(|it| TRIED_IN_ORDER.contains(&record[it].name.as_str()))
    }

    /// Ends the innermost container, at `end` or with its last value.
    pub(super) fn close(&mut self, end: usize) -> Fingerprint {
        let is_inner = self.open.len() > 1;
        let Some(mut container) = self.open.pop_if(|_| is_inner) else {
            self.outline.record.has_errors = true;
            return Fingerprint::default();
        };
        let hash = container.hash();
        self.value_from(hash, container.start, end.max(container.end));
        hash
    }

    /// Where a table is set again, the later one takes the place of all its keys.
    pub(super) fn note_replaced_tables(&mut self) {
        for id in (1..self.outline.record.symbols.len() as u32).map(SymbolId) {
            let record = &self.outline.record;
            let outer = std::iter::successors(record[id].parent, |it| record[*it].parent);
            let again = outer.filter_map(|it| self.outline.settings(it).get(1..)?.last().cloned());
            for part in again.collect::<Vec<_>>() {
                self.outline.add_context(id, &part);
            }
        }
    }
}

impl Container {
    fn hash(&mut self) -> Fingerprint {
        if !self.is_ordered || 2 * self.subpaths == self.parts.len() {
            // The sort is stable, so a key that is set twice keeps its last value.
            self.parts.as_chunks_mut::<2>().0.sort_by_key(|[key, _]| *key);
        }
        self.parts.iter().fold(self.tag, |hash, part| hash.followed_by(*part))
    }
}
