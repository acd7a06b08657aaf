//! Following some lines through a diff: of lines first, then of the tokens in each hunk.

use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use super::{Counterpart, Difference, Region, Unit, Version};

/// After this a diff is finished coarsely.
const TIME_FOR_A_DIFF: Duration = Duration::from_millis(500);
/// A part of a hunk descends from other lines if it keeps one word in this many.
const ONE_KEPT_IN: usize = 3;

pub(crate) fn diff(before: &[u64], after: &[u64]) -> Vec<DiffOp> {
    let limit = Instant::now().checked_add(TIME_FOR_A_DIFF);
    capture_diff_slices_deadline(Algorithm::Patience, before, after, limit)
}

/// What is known so far of where some lines were.
struct Descent {
    lines: Option<(u32, u32)>,
    difference: Difference,
}

impl Descent {
    fn add(&mut self, (first, last): (u32, u32)) {
        if first <= last {
            let (low, high) = self.lines.unwrap_or((first, last));
            self.lines = Some((low.min(first), high.max(last)));
        }
    }

    fn differs(&mut self, in_tokens: bool) {
        let difference = if in_tokens { Difference::Tokens } else { Difference::Layout };
        self.difference = self.difference.max(difference);
    }
}

impl Region {
    pub(super) fn find_lines(&self, other: &Rc<Version>) -> Option<Counterpart> {
        let (first, last) = self.lines;
        let mut descent = Descent { lines: None, difference: Difference::None };
        for op in diff(&other.line_hashes(), &self.version.line_hashes()) {
            let (old, new) = (numbers(op.old_range()), numbers(op.new_range()));
            // A deletion ends before it starts, and so counts only between two of the lines.
            if new.0 > last || new.1 < first {
                continue;
            }
            if op.tag() == DiffTag::Equal {
                let shared = (first.max(new.0), last.min(new.1));
                let was = (old.0 + shared.0 - new.0, old.0 + shared.1 - new.0);
                if !other.excerpt(was).trim().is_empty() {
                    descent.add(was);
                }
            } else {
                self.follow_hunk(other, old, new, &mut descent);
            }
        }
        if descent.difference == Difference::Tokens
            && let Some(moved) = self.find_moved_lines(other, Some(&self.version))
        {
            return Some(moved);
        }
        let region = self.placed(other, descent.lines?);
        if region.text() != self.text() {
            descent.differs(false);
        }
        Some((region, descent.difference))
    }

    /// The place in `before` that these lines left as they are. `after` is that file without them.
    pub(crate) fn find_moved_lines(
        &self,
        before: &Rc<Version>,
        after: Option<&Rc<Version>>,
    ) -> Option<Counterpart> {
        let all = self.version.line_hashes();
        let own = all.get(self.lines.0 as usize - 1..self.lines.1 as usize)?;
        let places = |version: &Version| -> Vec<u32> {
            let hashes = version.line_hashes();
            (1..).zip(hashes.windows(own.len())).filter(|it| it.1 == own).map(|it| it.0).collect()
        };
        let was = self.is_distinctive().then(|| places(before))?;
        // A copy is new code.
        let others = after.map_or(0, |after| {
            places(after).len().saturating_sub(usize::from(Rc::ptr_eq(after, &self.version)))
        });
        let first = *was.first().filter(|_| was.len() > others)?;
        Some((self.placed(before, (first, first + own.len() as u32 - 1)), Difference::Layout))
    }

    fn follow_hunk(
        &self,
        other: &Version,
        old: (u32, u32),
        new: (u32, u32),
        descent: &mut Descent,
    ) {
        let (before, after) = self.units(other, old, new);
        let hashes = |units: &[Unit<'_>]| units.iter().map(|it| it.hash).collect::<Vec<_>>();
        let (first, last) = self.lines;
        if first <= new.0 && new.1 <= last {
            descent.differs(hashes(&before) != hashes(&after));
            // A line does not descend from the page that it replaced.
            if old.1 + 1 - old.0 <= 3 * (last + 1 - first) + 2 {
                descent.add(old);
            }
            return;
        }
        let is_own = |unit: &Unit<'_>| unit.lines.0 <= last && first <= unit.lines.1;
        let mut kept: Vec<&Unit<'_>> = Vec::new();
        for op in diff(&hashes(&before), &hashes(&after)) {
            let (removed, added) = (&before[op.old_range()], &after[op.new_range()]);
            if op.tag() == DiffTag::Equal {
                kept.extend(removed.iter().zip(added).filter(|it| is_own(it.1)).map(|it| it.0));
                continue;
            }
            let at = op.new_range().start;
            let sides = at.checked_sub(1).and_then(|left| after.get(left..=at));
            let is_inside = sides.is_some_and(|it| it.iter().all(is_own));
            descent.differs(added.iter().any(is_own) || is_inside);
        }
        kept.retain(|it| it.is_word());
        let words = after.iter().filter(|it| is_own(it) && it.is_word()).count();
        if kept.len() * ONE_KEPT_IN >= words {
            for unit in kept {
                descent.add((unit.lines.0.max(old.0), unit.lines.1.min(old.1)));
            }
        }
    }

    /// Both sides of a hunk as tokens; as words where there is no grammar, or the lines are comments.
    fn units<'a>(
        &'a self,
        other: &'a Version,
        old: (u32, u32),
        new: (u32, u32),
    ) -> (Vec<Unit<'a>>, Vec<Unit<'a>>) {
        let of = |version: &'a Version, lines: (u32, u32)| {
            if lines.0 > lines.1 { Some(Vec::new()) } else { version.tokens(lines) }
        };
        let is_code = self.version.tokens(self.lines).is_some_and(|it| !it.is_empty());
        let tokens = is_code.then(|| of(other, old).zip(of(&self.version, new))).flatten();
        tokens.unwrap_or_else(|| (other.all_words(old), self.version.all_words(new)))
    }
}

/// Positions as a first and a last line.
fn numbers(range: Range<usize>) -> (u32, u32) {
    (range.start as u32 + 1, range.end as u32)
}
