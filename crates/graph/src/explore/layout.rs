//! Shares a budget among excerpts, and writes them out.

use std::fmt::Write;

use moorline_syntax::ClaimScope;

use super::excerpt::Excerpt;
use super::{Showing, clipped};
use crate::Claim;

/// The lines that an excerpt starts with, and grows by.
const FIRST_LINES: usize = 5;
const NEXT_LINES: usize = 2;
/// It is finished at once if no more than this is left.
const LAST_LINES: usize = 4;
/// Below 1, so that the less likely get a look.
const SHARE_POWER: f32 = 0.7;
/// No line takes fewer characters, which bounds how many are tried.
const SHORTEST_LINE: usize = 8;
const LINE_CHARS: usize = 200;

/// The part of the budget for each kind of relation of the best excerpt, and of a named one.
const RELATIONS: (usize, usize) = (32, 14);
/// So many files are named, with source or without; and a few more if there is room.
const FILES_NAMED: usize = 6;
const ROOM_FOR_A_FILE: usize = 500;

/// The text, and the positions of the excerpts that are in it.
pub(super) fn fit(
    excerpts: &[Excerpt],
    ranked: &[Claim],
    showing: Showing,
    max_chars: usize,
) -> (String, Vec<usize>) {
    let grants = grants(excerpts, max_chars / SHORTEST_LINE);
    let page = |granted: usize| {
        let mut lines = vec![0; excerpts.len()];
        for (excerpt, count) in &grants[..granted] {
            lines[*excerpt] = *count;
        }
        Page { excerpts, ranked, showing, max_chars, lines }
    };
    let fits = |granted: usize| page(granted).write().chars().count() <= max_chars;
    // From below, since each file that is tried must be masked.
    let (mut granted, mut step, mut is_growing) = (grants.len().min(1), 4, true);
    while step > 0 {
        let is_room = granted + step <= grants.len() && fits(granted + step);
        granted += usize::from(is_room) * step;
        is_growing &= is_room;
        step = if is_growing {
            step + step / 2
        } else if is_room {
            step
        } else {
            step / 2
        };
    }
    let page = page(granted);
    (page.write(), (0..excerpts.len()).filter(|at| page.lines[*at] > 0).collect())
}

/// Each step gives an excerpt a new number of lines. It goes to the one that has least for its share.
fn grants(excerpts: &[Excerpt], most_lines: usize) -> Vec<(usize, usize)> {
    let (mut grants, mut lines) = (Vec::new(), vec![0; excerpts.len()]);
    while lines.iter().sum::<usize>() < most_lines {
        let need =
            |at: &usize| excerpts[*at].share.powf(SHARE_POWER) / lines[*at].max(FIRST_LINES) as f32;
        let open = (0..excerpts.len()).filter(|at| lines[*at] < excerpts[*at].order.len());
        let Some(next) = open.rev().max_by(|one, other| need(one).total_cmp(&need(other))) else {
            break;
        };
        let (all, count) = (excerpts[next].order.len(), FIRST_LINES.max(lines[next] + NEXT_LINES));
        lines[next] = if count + LAST_LINES >= all { all } else { count };
        grants.push((next, lines[next]));
    }
    grants
}

struct Page<'a> {
    excerpts: &'a [Excerpt],
    ranked: &'a [Claim],
    showing: Showing,
    max_chars: usize,
    /// How many lines each excerpt has.
    lines: Vec<usize>,
}

impl Page<'_> {
    fn shown(&self) -> impl Iterator<Item = (&Excerpt, usize)> {
        self.excerpts.iter().zip(self.lines.iter().copied()).filter(|(_, count)| *count > 0)
    }

    fn write(&self) -> String {
        let (mut text, mut paths) = (String::new(), Vec::new());
        for Claim { path, .. } in self.ranked {
            let own: Vec<_> = self.shown().filter(|(it, _)| it.claim.path == *path).collect();
            if own.is_empty() || paths.contains(&path) {
                continue;
            }
            paths.push(path);
            let withheld = if own[0].0.source.is_withheld {
                " (names only: values are not shown)"
            } else {
                ""
            };
            let _ = writeln!(text, "## {}{withheld}", clipped(path, 4096));
            for (excerpt, count) in own {
                self.write_excerpt(&mut text, excerpt, count);
            }
            text.push('\n');
        }
        let is_shown = |claim: &&Claim| {
            self.shown().any(|(it, _)| {
                it.claim.path == claim.path && (it.claim == **claim || it.claim.name != claim.name)
            })
        };
        let others: Vec<_> = self.ranked.iter().filter(|it| !is_shown(it)).collect();
        let most =
            FILES_NAMED.saturating_sub(paths.len()).max(2).min(self.max_chars / ROOM_FOR_A_FILE);
        for (position, claim) in
            others.iter().take(most.max(usize::from(paths.is_empty()))).enumerate()
        {
            let heading = if position > 0 {
                ""
            } else if paths.is_empty() {
                "## Files\n"
            } else {
                "## Also\n"
            };
            let place = format!("{}:{} {}", claim.path, claim.line_start, self.name(claim));
            let _ = writeln!(text, "{heading}{}", clipped(&place, 4096));
        }
        text.trim_end().to_owned()
    }

    fn name(&self, claim: &Claim) -> String {
        let name = match claim.scope {
            ClaimScope::File if claim.path.ends_with(claim.name.as_str()) => "",
            ClaimScope::File => &claim.name,
            _ => claim.qualname.as_str(),
        };
        let id = if self.showing.has_ids { format!(" {}", claim.id) } else { String::new() };
        (clipped(name, 120) + &id).trim_start().to_owned()
    }

    fn write_excerpt(&self, text: &mut String, excerpt: &Excerpt, count: usize) {
        let Excerpt { claim, source, order, .. } = excerpt;
        let mut numbers = order[..count].to_vec();
        // A line costs little more than the mark that would stand for it.
        let is_between = |it: &&u32| {
            order[..count].contains(&(**it + 1)) && order[..count].contains(&it.wrapping_sub(1))
        };
        numbers.extend(order[count..].iter().take(4 * count).filter(is_between));
        numbers.sort_unstable();
        let name = self.name(claim);
        let _ = match name.as_str() {
            "" => writeln!(text, "###"),
            name => writeln!(text, "### {name} {}-{}", claim.line_start, claim.line_end),
        };
        let is_blank = |number: &u32| source.line(*number).trim().is_empty();
        let mut last = None;
        for run in numbers.chunk_by(|one, next| one + 1 == *next) {
            let (Some(first), Some(end)) =
                (run.iter().position(|it| !is_blank(it)), run.iter().rposition(|it| !is_blank(it)))
            else {
                continue;
            };
            text.extend(last.map(|_| "…\n"));
            for number in &run[first..=end] {
                let _ = writeln!(text, "{number}\t{}", clipped(source.line(*number), LINE_CHARS));
            }
            last = Some(run[end]);
        }
        text.extend(
            (claim.scope == ClaimScope::Function && last < Some(claim.line_end)).then_some("…\n"),
        );
        self.write_relations(text, excerpt);
    }

    fn write_relations(&self, text: &mut String, excerpt: &Excerpt) {
        let callees = self.shown().map(|(it, _)| &it.claim).filter(|it| it.id != excerpt.claim.id);
        let callees = callees.filter(|it| excerpt.callees.contains(&it.id));
        let callees: Vec<_> = callees.map(|it| clipped(&it.qualname, 120)).collect();
        if !callees.is_empty() {
            let _ = writeln!(text, "calls: {}", callees.join(", "));
        }
        let is_named =
            excerpt.relations.iter().any(|it| it.0 == "calls") || self.excerpts.len() == 1;
        let part = if is_named { RELATIONS.1 } else { RELATIONS.0 };
        let room = (self.max_chars as f32 * excerpt.share) as usize / part;
        for (label, names, all) in
            excerpt.relations.iter().filter(|_| self.max_chars >= 2 * ROOM_FOR_A_FILE)
        {
            let mut used = 0;
            let fitting = names.iter().take_while(|name| {
                used += name.len() + 2;
                used <= room
            });
            let count = fitting.count().max(1).min(names.len());
            let more =
                if *all > count { format!(" and {} more", all - count) } else { String::new() };
            let _ = writeln!(text, "{label}: {}{more}", names[..count].join(", "));
        }
    }
}
