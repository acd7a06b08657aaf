//! A symbol's lines, in the order in which they earn their room.

use std::cell::LazyCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use moorline_secrets::mask_file;
use moorline_syntax::ClaimScope;
use moorline_tree::Result;
use rustc_hash::FxHashMap;

use super::Showing;
use crate::search::reading::{ReadFile, Text, is_comment};
use crate::{Claim, ClaimId, Reader};

/// What is left of a match's worth one line away.
const FADING: f32 = 0.8;
/// A comment tells where to look, but is seldom what must change.
const IN_COMMENT: f32 = 0.4;
/// A symbol's name stands within this many lines of its decorators' start.
const LONGEST_HEAD: usize = 30;
/// Lines that are shown around one that is asked for, outside any symbol.
const AROUND_LINE: u32 = 20;

/// A file as it may be shown.
pub(super) struct Source {
    text: String,
    starts: Vec<usize>,
    pub(super) claims: Vec<Claim>,
    pub(super) is_withheld: bool,
}

pub(super) struct Excerpt {
    pub(super) claim: Claim,
    pub(super) source: LazySource,
    /// Its claim on the room, of which the best has 1.
    pub(super) share: f32,
    /// Line numbers, the most telling first.
    pub(super) order: Vec<u32>,
    /// What it calls.
    pub(super) callees: Vec<ClaimId>,
    /// Who else it has to do with: a label and names for each kind, with how many there are in all.
    pub(super) relations: Vec<(&'static str, Vec<String>, usize)>,
}

/// A file that is masked only once a line of it is shown.
pub(super) type LazySource = Rc<LazyCell<Source, Box<dyn FnOnce() -> Source>>>;

/// The files of one answer.
pub(super) struct Sources<'r> {
    reader: &'r Reader<'r>,
    pub(super) showing: Showing,
    known: FxHashMap<Arc<str>, LazySource>,
}

impl Source {
    /// The line of this number, or an empty one.
    pub(super) fn line(&self, number: u32) -> &str {
        let start = self.starts.get((number as usize).wrapping_sub(1));
        start.and_then(|start| self.text[*start..].lines().next()).unwrap_or_default()
    }

    /// The line that has a claim's name.
    pub(super) fn head(&self, claim: &Claim) -> u32 {
        head(claim, |number| self.line(number))
    }
}

fn head<'t>(claim: &Claim, line: impl Fn(u32) -> &'t str) -> u32 {
    let has_name = |number: &u32| {
        let line = line(*number).trim_start();
        line.contains(claim.name.as_str()) && !line.starts_with(['@', '[']) && !is_comment(line)
    };
    (claim.line_start..=claim.line_end)
        .take(LONGEST_HEAD)
        .find(has_name)
        .unwrap_or(claim.line_start)
}

/// The lines of the docstring with which a claim begins.
fn prose_lines(lines: &[&str], claim: &Claim) -> Range<u32> {
    const QUOTES: &str = "\"\"\"";
    let mut own = (1..=claim.line_end).zip(lines).skip(claim.line_start.saturating_sub(1) as usize);
    let opens =
        |(_, line): &(u32, &&str)| line.trim_start().trim_start_matches('r').starts_with(QUOTES);
    let Some((first, line)) = own.by_ref().take(LONGEST_HEAD).find(opens) else { return 0..0 };
    let closing =
        own.find(|(_, line)| line.contains(QUOTES)).filter(|_| line.matches(QUOTES).count() == 1);
    first..closing.map_or(first, |(last, _)| last) + 1
}

impl<'r> Sources<'r> {
    pub(super) fn new(reader: &'r Reader<'r>, showing: Showing) -> Self {
        Self { reader, showing, known: FxHashMap::default() }
    }

    pub(super) fn get(&mut self, path: &Arc<str>) -> Result<LazySource> {
        match self.known.get(path) {
            Some(known) => Ok(Rc::clone(known)),
            None => Ok(self.add(path, self.reader.searched_text(path)?)),
        }
    }

    fn add(&mut self, path: &Arc<str>, text: Text) -> LazySource {
        let (Text { lines, claims, is_withheld }, own_path) = (text, Arc::clone(path));
        let is_masked = self.showing.masks_credentials && !is_withheld;
        let make = move || {
            // All of it, since the name that makes a value a credential may stand on another line.
            let text = if is_masked { mask_file(&own_path, &lines) } else { lines };
            let starts =
                [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
            Source { text, starts, claims, is_withheld }
        };
        let source: LazySource = Rc::new(LazyCell::new(Box::new(make)));
        self.known.insert(Arc::clone(path), Rc::clone(&source));
        source
    }

    /// A symbol from its top, or from `line` outwards. A type's members show their heads first.
    pub(super) fn whole(
        &mut self,
        claim: &Claim,
        share: f32,
        line: Option<u32>,
    ) -> Result<Excerpt> {
        let source = self.get(&claim.path)?;
        let is_about = |number: &u32| is_comment(source.line(*number)) && !source.is_withheld;
        let top =
            (1..claim.line_start).rev().take_while(is_about).last().unwrap_or(claim.line_start);
        let mut order: Vec<u32> = match line.filter(|_| claim.scope == ClaimScope::File) {
            Some(line) => (line.saturating_sub(AROUND_LINE).max(1)
                ..=claim.line_end.min(line + AROUND_LINE))
                .collect(),
            None => {
                (claim.line_start..=claim.line_end).chain((top..claim.line_start).rev()).collect()
            }
        };
        let members = source.claims.iter().filter(|it| it.parent == Some(claim.id));
        let members = members.filter(|_| claim.scope != ClaimScope::Function && line.is_none());
        let turn = |it: &Claim| u8::from(it.scope == ClaimScope::Declaration && it.id != claim.id);
        let heads: FxHashMap<u32, u8> =
            members.chain([claim]).map(|it| (source.head(it), turn(it))).collect();
        order.sort_by_cached_key(|number| {
            (heads.get(number).copied().unwrap_or(u8::MAX), line.map(|it| it.abs_diff(*number)))
        });
        Ok(Excerpt::new(claim, source, share, order))
    }

    /// The symbol at `position`, from its head and its best matches outwards.
    pub(super) fn around_matches(
        &mut self,
        file: &ReadFile,
        position: usize,
        share: f32,
    ) -> Excerpt {
        let (claim, path) = (&file.text.claims[position], &file.candidate.path);
        let lines: Vec<&str> = file.text.lines.lines().collect();
        let line =
            |number: u32| lines.get((number as usize).wrapping_sub(1)).copied().unwrap_or_default();
        let is_own = |(number, (owner, _)): &(u32, &(usize, f32))| {
            *owner == position || (claim.scope != ClaimScope::File && *number == claim.line_start)
        };
        let frames: Vec<u32> = file.candidate.places.iter().filter_map(|it| it.0.line).collect();
        let most = file.lines.iter().map(|it| it.1).fold(1.0, f32::max);
        let head = (position > 0).then(|| head(claim, line));
        let prose = prose_lines(&lines, claim);
        let worth = |number: u32, worth: f32| match line(number) {
            _ if frames.contains(&number) => 2.0 * most,
            text if is_comment(text) || prose.contains(&number) || Some(number) == head => {
                IN_COMMENT * worth
            }
            _ => worth,
        };
        let own = (1..).zip(&file.lines).filter(is_own);
        let own: Vec<(u32, f32)> = own.map(|(number, it)| (number, worth(number, it.1))).collect();

        let mut spread: Vec<f32> = own.iter().map(|it| -it.1).collect();
        let forwards: Vec<usize> = (0..own.len()).collect();
        for pass in [forwards.clone(), forwards.into_iter().rev().collect()] {
            let (mut carried, mut from) = (0.0, 0_u32);
            for at in pass {
                let (number, worth) = own[at];
                carried = worth + carried * FADING.powi(number.abs_diff(from) as i32);
                (spread[at], from) = (spread[at] + carried, number);
            }
        }
        let mut order: Vec<(u32, f32)> = own.iter().map(|it| it.0).zip(spread).collect();
        // A type or a file is shown only near its matches, since its own lines lie all over.
        let floor = order.iter().map(|it| it.1).fold(0.0, f32::max) * FADING.powi(6);
        let is_compact =
            claim.scope == ClaimScope::Function || claim.scope == ClaimScope::Declaration;
        order.retain(|(number, worth)| is_compact || *worth >= floor || Some(*number) == head);
        let rank = |(number, worth): &(u32, f32)| match *number {
            _ if Some(*number) == head => f32::MAX,
            above if above < claim.line_start => IN_COMMENT * IN_COMMENT * worth,
            within if prose.contains(&within) => IN_COMMENT * worth,
            _ => *worth,
        };
        order.sort_by(|one, other| rank(other).total_cmp(&rank(one)));

        let source =
            self.known.get(path).cloned().unwrap_or_else(|| self.add(path, file.text.clone()));
        Excerpt::new(claim, source, share, order.into_iter().map(|it| it.0).collect())
    }
}

impl Excerpt {
    fn new(claim: &Claim, source: LazySource, share: f32, order: Vec<u32>) -> Self {
        Self {
            claim: claim.clone(),
            source,
            share,
            order,
            callees: Vec::new(),
            relations: Vec::new(),
        }
    }
}
