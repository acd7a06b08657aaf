//! What gives a piece of code its meaning, beyond its own tokens.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{FileRecord, SymbolId};
use crate::Fingerprint;

/// More ranges than this are shown as one.
const MAX_RANGES: usize = 200;
/// A symbol that draws on more others than this is judged with its whole file.
const MAX_SOURCES: usize = 200;

/// Other assignments to a name, the conditions around it, directives in comments and the like.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    /// Their hash; the default if there are none.
    pub fingerprint: Fingerprint,
    /// The first and last line of each, in order, where they lie outside the code's own.
    pub lines: Vec<(u32, u32)>,
}

impl Context {
    /// Counts one more thing. The order counts too.
    pub fn add(&mut self, hash: Fingerprint, lines: (u32, u32)) {
        self.fingerprint = self.fingerprint.followed_by(hash);
        self.lines.push(lines);
    }

    /// Counts another context.
    pub fn include(&mut self, other: &Self) {
        if other.fingerprint != Fingerprint::default() {
            self.fingerprint = self.fingerprint.followed_by(other.fingerprint);
        }
        self.lines.extend(&other.lines);
    }

    /// Sorts and joins the lines, and leaves out those within `own`.
    pub fn tidy(&mut self, own: (u32, u32)) {
        self.lines.retain(|(first, last)| *first < own.0 || *last > own.1);
        self.lines = Self::joined(std::mem::take(&mut self.lines));
        if let [(first, _), .., (_, last)] = self.lines[..]
            && self.lines.len() > MAX_RANGES
        {
            self.lines = vec![(first, last)];
        }
    }

    /// Ranges of lines in order, with those that touch made one.
    pub fn joined(mut ranges: Vec<(u32, u32)>) -> Vec<(u32, u32)> {
        ranges.sort_unstable();
        ranges.dedup_by(|next, before| {
            let touches = next.0 <= before.1.saturating_add(1);
            before.1 = if touches { before.1.max(next.1) } else { before.1 };
            touches
        });
        ranges
    }
}

impl FileRecord {
    /// Adds to each symbol's context those that it is made from, however indirectly.
    pub(crate) fn draw_on(&mut self, made_from: &[Vec<SymbolId>]) {
        let context_of = |id: SymbolId| {
            let (mut found, mut distinct, mut next) = (vec![id], FxHashSet::from_iter([id]), 0);
            while next < found.len() && found.len() <= MAX_SOURCES {
                let direct = made_from[found[next].0 as usize].iter();
                found.extend(direct.filter(|it| distinct.insert(**it)).take(MAX_SOURCES));
                next += 1;
            }
            let sources = if found.len() > MAX_SOURCES { &[SymbolId::FILE] } else { &found[1..] };
            let mut context = self[id].context.clone();
            for source in sources.iter().map(|it| &self[*it]) {
                context.add(source.fingerprints.whole, (source.line_start, source.line_end));
                context.include(&source.context);
            }
            context.tidy((self[id].line_start, self[id].line_end));
            (id, context)
        };
        let ids =
            self.symbols().map(|(id, _)| id).filter(|id| !made_from[id.0 as usize].is_empty());
        for (id, context) in ids.map(context_of).collect::<Vec<_>>() {
            self[id].context = context;
        }
    }
}
