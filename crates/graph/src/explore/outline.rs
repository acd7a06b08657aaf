//! The outline of a file or a folder.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use moorline_syntax::ClaimScope;
use moorline_tree::{Result, is_within};

use super::clipped;
use super::excerpt::Sources;
use crate::store::Summary;
use crate::{Claim, Reader};

const SIGNATURE_CHARS: usize = 140;

/// Rows under a heading, of which the least important give way first.
pub(super) struct Listing {
    heading: String,
    rows: Vec<Row>,
    pub(super) claims: Vec<Claim>,
}

struct Row {
    long: String,
    short: String,
    /// 0 for what goes last.
    level: usize,
}

impl Reader<'_> {
    pub(super) fn outline_of(&self, path: &Arc<str>, sources: &mut Sources<'_>) -> Result<Listing> {
        let source = sources.get(path)?;
        let mut depths = BTreeMap::new();
        let mut rows = Vec::new();
        for claim in source.claims.iter().skip(1).filter(|it| !it.name.is_empty()) {
            let depth = claim.parent.and_then(|it| depths.get(&it)).map_or(0, |depth| depth + 1);
            depths.extend(claim.parent.map(|_| (claim.id, depth)));
            let mut lines = format!("{}{}", "  ".repeat(depth), claim.line_start);
            lines.extend(
                (claim.line_end > claim.line_start).then(|| format!("-{}", claim.line_end)),
            );
            let id = if sources.showing.has_ids { format!(" {}", claim.id) } else { String::new() };
            let head = match claim.scope {
                _ if source.is_withheld => claim.name.as_str(),
                ClaimScope::Function if !claim.signature.contains(['"', '\'', '`']) => {
                    &claim.signature
                }
                // The file's own line, whose credentials are masked with its surroundings in view.
                _ => source.line(source.head(claim)).trim(),
            };
            rows.push(Row {
                long: format!("{lines} {}{id}", clipped(head, SIGNATURE_CHARS)),
                short: format!("{lines} {}{id}", clipped(&claim.name, SIGNATURE_CHARS)),
                level: depth + 2 * usize::from(claim.scope == ClaimScope::Declaration),
            });
        }
        let lines = self.catalog()?.entry(path).map_or(0, |entry| entry.summary.lines);
        let note = match &source.claims[..] {
            _ if source.is_withheld => "; names only: values are not shown",
            [_, first, ..] if first.scope == ClaimScope::File => {
                "; not parsed, so outlined by its layout"
            }
            _ => "",
        };
        let heading = format!("## {} ({lines} lines{note})", clipped(path, 4096));
        Ok(Listing { heading, rows, claims: source.claims.clone() })
    }
}

impl Listing {
    /// Its files and folders, with their sizes.
    pub(super) fn of_folder<'a>(folder: &str, files: impl Iterator<Item = &'a Summary>) -> Self {
        let mut children = BTreeMap::<&str, (u32, u32)>::new();
        for file in files.filter(|it| is_within(&it.path, folder)) {
            let rest = file.path[folder.len()..].trim_start_matches('/');
            let sizes =
                children.entry(rest.split_inclusive('/').next().unwrap_or(rest)).or_default();
            *sizes = (sizes.0 + 1, sizes.1 + file.lines);
        }
        let rows = children.into_iter().map(|(name, (files, lines))| {
            let (short, is_folder) = (clipped(name, 255), name.ends_with('/'));
            let files = if is_folder { format!("{files} files, ") } else { String::new() };
            Row {
                long: format!("{short} ({files}{lines} lines)"),
                short,
                level: usize::from(!is_folder),
            }
        });
        let name = if folder.is_empty() { "." } else { folder };
        Self {
            heading: format!("## {}/", clipped(name, 4096)),
            rows: rows.collect(),
            claims: Vec::new(),
        }
    }

    pub(super) fn of_namesakes(name: &str, files: &[&Summary]) -> Self {
        let rows = files.iter().map(|file| {
            let short = clipped(&file.path, 4096);
            let level = usize::from(moorline_syntax::is_test_path(&file.path));
            Row { long: format!("{short} ({} lines)", file.lines), short, level }
        });
        let heading = format!("## Several files are named {}", clipped(name, 255));
        Self { heading, rows: rows.collect(), claims: Vec::new() }
    }

    pub(super) fn fit(&self, max_chars: usize) -> String {
        const LAST_LINE: usize = 60;
        let size = |text: &str| text.chars().count() + 1;
        let mut room = max_chars.saturating_sub(size(&self.heading));
        let is_long = self.rows.iter().map(|row| size(&row.long)).sum::<usize>() <= room;
        let texts: Vec<&str> =
            self.rows.iter().map(|row| if is_long { &*row.long } else { &*row.short }).collect();
        let mut kept: Vec<usize> = (0..texts.len()).collect();
        if texts.iter().map(|text| size(text)).sum::<usize>() > room {
            room = room.saturating_sub(LAST_LINE);
            kept.sort_by_key(|at| self.rows[*at].level);
            let mut used = 0;
            kept.retain(|at| {
                used += size(texts[*at]);
                used <= room
            });
            kept.sort_unstable();
        }
        let mut text = self.heading.clone();
        text.extend(kept.iter().flat_map(|at| ["\n", texts[*at]]));
        if kept.len() < texts.len() {
            let _ =
                write!(text, "\n… and {} more, for a larger max_chars", texts.len() - kept.len());
        }
        text
    }
}
