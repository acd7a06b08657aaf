//! The files, folders and lines that a note names.

use std::sync::Arc;

use moorline_statement::{Mention, Shape};
use moorline_store::notes::AnchorKind;
use moorline_tree::file_name;

use super::Obstacle;
use super::file_roles::{depth, is_aside};
use super::parts::part_at;
use super::search::{LEAD, Search};
use crate::judge::CodeSpan;
use crate::moor::{Target, find_symbol, split_lines};
use crate::tree_view::Document;
use crate::{Error, Result};

/// How many files of one name are read to choose among them.
const FILES_COMPARED: usize = 12;
const MOST_PATHS: usize = 48;

impl<'a> Search<'a> {
    /// A note's `source_refs`, which may name an ignored file or a claim too.
    pub(super) fn find_references(&mut self, references: &[String]) -> Result<()> {
        let local = references.iter().filter(|it| !it.contains("://") || it.starts_with("file://"));
        for reference in local.take(MOST_PATHS) {
            match self.view.find(reference, false) {
                Ok(Target::Folder(path)) => self.add_path(path),
                Ok(Target::Code(AnchorKind::File, span)) => {
                    self.add_path(span.document.path.to_string());
                }
                Ok(Target::Code(kind, span)) => self.add(kind, span),
                Err(Error::BadAnchor { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        self.references = self.parts.len();
        Ok(())
    }

    pub(super) fn find_paths(&mut self) -> Result<()> {
        let mut mentions = self.open_mentions(may_be_path);
        // A folder that is named tells which file of a common name is meant.
        mentions.sort_by_key(|it| std::cmp::Reverse(depth(&it.text)));
        for mention in mentions.into_iter().take(MOST_PATHS) {
            let (spelling, symbol) = mention.text.split_once("::").unwrap_or((&mention.text, ""));
            let (spelling, lines) =
                split_lines(spelling).map_or((spelling, None), |it| (it.0, Some(it.1)));
            // "billing.py:net_price" and "billing.py#net_price".
            let (spelling, symbol) = spelling
                .rsplit_once([':', '#'])
                .filter(|it| it.0.contains('.') && !it.1.contains('/'))
                .unwrap_or((spelling, symbol));
            let Some(path) = self.choose_path(mention, spelling)? else { continue };
            self.add_path(path.clone());
            // In `shop::net_price` the folder only tells where to look.
            if path.ends_with('/') && !symbol.is_empty() {
                continue;
            }
            self.settled.push(&mention.text);
            let Some(document) = self.view.document(&path) else { continue };
            if let Some(lines) = lines {
                self.add_lines(&document, lines);
            } else if !symbol.is_empty() {
                match find_symbol(&document, symbol) {
                    Ok(Target::Code(kind, span)) => self.add(kind, span),
                    Err(Error::BadAnchor { candidates, .. }) => {
                        self.report(mention, Obstacle::Unknown, candidates);
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// The file or folder that a spelling means. Ignored ones differ between checkouts, and are none.
    fn choose_path(&mut self, mention: &'a Mention, spelling: &str) -> Result<Option<String>> {
        let Ok(path) = self.view.tree_path(spelling) else { return Ok(None) };
        if path.is_empty() {
            return Ok(None);
        }
        // A bare word is a folder only at the top, and where it is marked as code or is no English.
        let may_be_folder = spelling.contains('/')
            || mention.is_marked
            || mention.shape == Shape::Hyphenated
            || spelling.contains('_');
        let (file, folder) = (format!("/{path}"), format!("/{path}/"));
        let mut found: Vec<&str> = Vec::new();
        for other in self.view.all_files()?.keys() {
            if **other == *path || other.ends_with(&file) {
                found.push(other);
            } else if may_be_folder && other.starts_with(&folder[1..]) {
                found.push(&other[..=path.len()]);
            } else if spelling.contains('/')
                || (mention.is_marked && mention.shape == Shape::Hyphenated)
            {
                found.extend(other.find(&folder).map(|at| &other[..at + folder.len()]));
            }
        }
        found.dedup();
        // "flask" in a note is the project, though a folder has that name.
        found.retain(|it| mention.shape != Shape::Word || !it.ends_with('/') || mention.is_marked);
        // Such a file is made by each user, and those that are tracked are fixtures.
        found.retain(|it| !(spelling.starts_with('.') && !spelling.contains('/') && is_aside(it)));
        let is_exact = |it: &str| it.trim_end_matches('/') == path;
        let score = |it: &str| self.place_score(it) + if is_exact(it) { 4.0 } else { 0.0 };
        let mut scored: Vec<(f32, &str)> = found.into_iter().map(|it| (score(it), it)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(depth(a.1).cmp(&depth(b.1))));
        scored.truncate(FILES_COMPARED);
        if scored.len() > 1 {
            for (score, path) in &mut scored {
                let text = self.view.document(path);
                let text = text.as_ref().and_then(|it| it.text()).filter(|it| it.len() < 256 << 10);
                *score += self.evidence(self.statement.terms.held_by(text.unwrap_or_default()));
            }
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        let close = scored.iter().filter(|it| scored[0].0 - it.0 < LEAD);
        let close: Vec<&str> = close.map(|it| it.1).collect();
        let chosen =
            if close.len() > 1 { self.view.only_edited(&close) } else { close.first().copied() };
        if chosen.is_none() && !close.is_empty() {
            self.report(
                mention,
                Obstacle::Ambiguous,
                close.iter().map(|it| (*it).to_owned()).collect(),
            );
        }
        Ok(chosen.map(str::to_owned))
    }

    /// A single line is often only a pointer to the function that it stands in.
    fn add_lines(&mut self, document: &Arc<Document>, (first, last): (u32, u32)) {
        let last = last.min(document.line_count());
        let exact =
            CodeSpan::of_lines(document, (first, last)).filter(|_| (1..=last).contains(&first));
        let around = part_at(document, first, &self.statement.terms)
            .filter(|it| it.0 == AnchorKind::Symbol && first == last);
        let evidence = |span: &CodeSpan| {
            self.evidence(self.statement.terms.held_by(document.excerpt(span.lines)))
        };
        let is_head = |span: &CodeSpan| {
            document.symbol_by_key(&span.key).is_some_and(|it| first <= it.name_line)
        };
        match (exact, around) {
            (Some(line), Some((_, symbol)))
                if !is_head(&symbol) && 2.0 * evidence(&line) >= evidence(&symbol) =>
            {
                self.add(AnchorKind::Lines, line);
            }
            (_, Some((kind, symbol))) => self.add(kind, symbol),
            (Some(lines), None) => self.add(AnchorKind::Lines, lines),
            (None, None) => {}
        }
    }
}

fn may_be_path(mention: &Mention) -> bool {
    match mention.shape {
        Shape::Path | Shape::Hyphenated => true,
        Shape::Name => mention.text.contains(['.', '_']) || mention.is_marked,
        Shape::Word => mention.is_marked || file_name(&mention.text).ends_with("file"),
        Shape::Flag | Shape::Task(_) => false,
    }
}
