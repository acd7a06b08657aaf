//! Which of several symbols with one name a spelling means.

use moorline_syntax::PROTOTYPE;

use crate::judge::CodeSpan;

/// Keeps the overloads that `spelling` singles out, as `Cart.Total(int)` and `Cart.total/2` do.
pub(super) fn keep_overloads(found: &mut Vec<CodeSpan>, spelling: &str) {
    let are_overloads = found.iter().all(|it| it.qualname == found[0].qualname);
    let Some(at) = spelling.find(['(', '/']).filter(|_| are_overloads) else { return };
    let wanted: String = spelling[at..].split_whitespace().collect();
    prefer(found, |span| span.key.contains(&format!("{}{wanted}", span.qualname)));
}

/// A definition stands for its declarations in headers, and the first of several assignments or
/// definitions in one file for the others, if they count in its verdict.
pub(crate) fn keep_definitions(found: &mut Vec<CodeSpan>) {
    let name = |span: &CodeSpan| span.qualname.rsplit('.').take(2).collect::<String>();
    let defined: Vec<_> = found.iter().filter(|it| !it.key.contains(PROTOTYPE)).map(name).collect();
    found.retain(|it| !it.key.contains(PROTOTYPE) || !defined.contains(&name(it)));
    found.dedup_by(|later, first| {
        let is_counted = |(start, end): &(u32, u32)| (*start..=*end).contains(&later.lines.0);
        later.document.path == first.document.path
            && later.key.strip_prefix(&first.key).is_some_and(|rest| rest.starts_with('#'))
            && first.context_lines.iter().chain([&first.lines]).any(is_counted)
    });
}

fn prefer(found: &mut Vec<CodeSpan>, is_better: impl Fn(&CodeSpan) -> bool) {
    if found.iter().any(&is_better) {
        found.retain(is_better);
    }
}
