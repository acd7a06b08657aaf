//! From the code that was accepted to today's, each with its context.

use moorline_graph::unified_diff;
use moorline_store::notes::{AnchorKind, CodeSnapshot};

use super::CodeSpan;
use crate::tree_view::TreeView;

/// Lines of unchanged code around each change.
const AROUND: usize = 2;

/// Some text, and the lines of its file that it is made of.
type Excerpt = (String, Vec<(u32, u32)>);

impl TreeView {
    pub(super) fn diff(
        &self,
        kind: AnchorKind,
        seen: &CodeSnapshot,
        today: Option<&CodeSpan>,
    ) -> Option<String> {
        let excerpt = |span: &CodeSpan| Some((self.shown_text(span)?, span.all_lines()));
        let then = today.filter(|_| seen.edition == 0).and_then(|_| self.as_it_was(kind, seen));
        let old = match &then {
            Some(then) => excerpt(then)?,
            None => (seen.source.clone()?, seen.all_lines()),
        };
        let new = match today {
            // Where the old context is unknown, today's would seem to be new.
            Some(span) if seen.edition == 0 && then.is_none() => {
                excerpt(&CodeSpan { context_lines: Vec::new(), ..span.clone() })?
            }
            Some(span) => excerpt(span)?,
            None => (String::new(), vec![seen.lines]),
        };
        let file = today.and_then(|it| it.document.text()).unwrap_or_default();
        let old = without_unused_context(old, seen.lines, &new.0, file);
        Some(between(&old, &new)).filter(|diff| !diff.is_empty())
    }
}

/// A constant that the code no longer uses has left its context, but was not deleted from the `file`.
fn without_unused_context(old: Excerpt, own: (u32, u32), new: &str, file: &str) -> Excerpt {
    let mut lines = old.0.split_inclusive('\n');
    let mut kept = Excerpt::default();
    for range in &old.1 {
        let text: String =
            lines.by_ref().take((range.1.saturating_sub(range.0) + 1) as usize).collect();
        let is_context = range.1 < own.0 || own.1 < range.0;
        if !(is_context && file.contains(text.trim_end()) && !new.contains(text.trim_end())) {
            kept.0 += &text;
            kept.1.push(*range);
        }
    }
    if lines.next().is_some() || kept.1.is_empty() { old } else { kept }
}

fn between(old: &Excerpt, new: &Excerpt) -> String {
    let renumbered = |side: &str, (_, ranges): &Excerpt| {
        let (index, count) = side.get(1..)?.split_once(',')?;
        let mut lines = ranges
            .iter()
            .flat_map(|(first, last)| *first..=*last)
            .chain(ranges.last()?.1.saturating_add(1)..=u32::MAX);
        Some(format!("{},{count}", lines.nth(index.parse().ok()?)?))
    };
    let header = |line: &str| {
        let (before, after) = line.strip_prefix("@@ ")?.strip_suffix(" @@\n")?.split_once(' ')?;
        Some(format!("@@ -{} +{} @@\n", renumbered(before, old)?, renumbered(after, new)?))
    };
    let diff = unified_diff((&old.0, 0), (&new.0, 0), AROUND);
    diff.split_inclusive('\n').map(|line| header(line).unwrap_or_else(|| line.to_owned())).collect()
}
