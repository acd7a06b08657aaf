//! Following a symbol through edits, renames and moves.

use std::rc::Rc;

use moorline_syntax::Symbol;
use rustc_hash::FxHashSet;

use super::{Counterpart, Difference, Region, Shape, Version};

/// How alike a symbol that has gone must be to one that has come, to be the same.
const ALIKE_WITH_ITS_NAME: f32 = 0.4;
const ALIKE_RENAMED: f32 = 0.65;

impl Region {
    pub(super) fn of_symbol(version: &Rc<Version>, symbol: &Symbol) -> Self {
        let (shape, lines) =
            (Shape::Symbol(symbol.name.as_str().into()), (symbol.line_start, symbol.line_end));
        Self { version: Rc::clone(version), shape, lines }
    }

    pub(crate) fn name(&self) -> Option<&str> {
        if let Shape::Symbol(name) = &self.shape { Some(name) } else { None }
    }

    pub(crate) fn qualname(&self) -> Option<&str> {
        self.symbol().map(|it| it.qualname.as_str())
    }

    fn symbol(&self) -> Option<&Symbol> {
        let (name, (first, last)) = (self.name()?, self.lines);
        let is_here =
            |it: &&Symbol| it.name == name && it.line_start <= last && first <= it.line_end;
        let here = declared(&self.version).iter().filter(is_here);
        here.min_by_key(|it| it.line_start.abs_diff(first) + it.line_end.abs_diff(last))
    }

    pub(super) fn find_symbol(&self, other: &Rc<Version>) -> Option<Counterpart> {
        let (Some(own), Some(record)) = (self.symbol(), other.record()) else {
            return self.find_lines(other);
        };
        let namesakes = || declared(other).iter().filter(|it| it.qualname == own.qualname);
        let is_only = namesakes().count() == 1
            && declared(&self.version).iter().filter(|it| it.qualname == own.qualname).count() == 1;
        let found = namesakes()
            .find(|it| is_only || it.fingerprints.whole == own.fingerprints.whole)
            // Namesakes may be numbered, so one's key may have been another's.
            .or_else(|| record.symbol_by_key(&own.key).filter(|it| !self.keeps_unchanged(it)))
            .or_else(|| self.likest(own, other, gone(other, Some(&self.version)), true));
        match found {
            Some(symbol) => Some(self.compared(own, other, symbol)),
            None if record.has_errors && other.text().contains(own.name.as_str()) => {
                self.find_lines(other).filter(|(it, _)| it.text().contains(own.name.as_str()))
            }
            None => None,
        }
    }

    /// The symbol that left another file to become this one. `after` is that file without it.
    pub(crate) fn find_moved_symbol(
        &self,
        before: &Rc<Version>,
        after: Option<&Rc<Version>>,
    ) -> Option<Counterpart> {
        let own = self.symbol()?;
        let mut left = gone(before, after.map(|it| &**it));
        // A stub that forwards to the new place often stays behind.
        let is_replaced = |it: &&Symbol| {
            let now = after.and_then(|after| after.record()?.symbol_by_key(&it.key));
            it.fingerprints.body == own.fingerprints.body
                && now.is_some_and(|now| now.fingerprints.body != it.fingerprints.body)
        };
        left.extend(declared(before).iter().filter(is_replaced));
        let symbol = self.likest(own, before, left, self.is_distinctive())?;
        Some(self.compared(own, before, symbol))
    }

    fn keeps_unchanged(&self, symbol: &Symbol) -> bool {
        let is_it = |it: &Symbol| {
            it.qualname == symbol.qualname && it.fingerprints.whole == symbol.fingerprints.whole
        };
        declared(&self.version).iter().any(is_it)
    }

    fn likest<'a>(
        &self,
        own: &Symbol,
        version: &Rc<Version>,
        candidates: Vec<&'a Symbol>,
        may_be_renamed: bool,
    ) -> Option<&'a Symbol> {
        let score = |it: &Symbol| {
            let is_namesake = it.name == own.name;
            let likeness = if it.fingerprints.body == own.fingerprints.body {
                1.0
            } else {
                self.likeness(&Self::of_symbol(version, it))
            };
            let least = if is_namesake { ALIKE_WITH_ITS_NAME } else { ALIKE_RENAMED };
            (likeness >= least && (is_namesake || may_be_renamed)).then_some(likeness - least)
        };
        let of_its_kind = candidates.into_iter().filter(|it| it.scope() == own.scope());
        let scored = of_its_kind.filter_map(|it| Some((score(it)?, it)));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, symbol)| symbol)
    }

    fn compared(&self, own: &Symbol, version: &Rc<Version>, symbol: &Symbol) -> Counterpart {
        let region = Self::of_symbol(version, symbol);
        let difference = if region.text() == self.text() {
            Difference::None
        } else if symbol.fingerprints.whole == own.fingerprints.whole && symbol.name == own.name {
            Difference::Layout
        } else {
            Difference::Tokens
        };
        (region, difference)
    }
}

fn declared(version: &Version) -> &[Symbol] {
    version.record().and_then(|it| it.symbols.get(1..)).unwrap_or_default()
}

/// The symbols of one version that another lacks.
fn gone<'a>(before: &'a Version, after: Option<&Version>) -> Vec<&'a Symbol> {
    let kept: FxHashSet<&str> = after.into_iter().flat_map(declared).map(|it| &*it.key).collect();
    declared(before).iter().filter(|it| !kept.contains(&*it.key)).collect()
}
