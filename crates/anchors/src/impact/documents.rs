//! The Markdown that speaks of changed code.

use moorline_formats::markdown;
use moorline_graph::{Claim, ClaimScope, dotted_name};
use moorline_statement::code_spans;

use super::Change;
use crate::Result;
use crate::tree_view::{TreeView, words};

/// Each name is sought in every document.
const MOST_NAMES: usize = 500;

/// A section of Markdown that names changed code.
#[derive(Debug, Clone)]
pub struct Mention {
    /// Its file.
    pub path: String,
    /// The headings above it.
    pub heading_path: Vec<String>,
    /// Its first and last line.
    pub lines: (u32, u32),
    /// What it names.
    pub names: Vec<String>,
}

impl TreeView {
    /// The sections that name any of `changes`, those about the weightiest first.
    pub(super) fn mentions(&self, changes: &[Change]) -> Result<Vec<Mention>> {
        let claims = changes.iter().flat_map(|it| it.before.iter().chain([&it.claim]));
        let mut claims: Vec<&Claim> =
            claims.filter(|it| !markdown::is_markdown(&it.path)).collect();
        claims.dedup_by_key(|it| it.id);
        claims.truncate(MOST_NAMES);
        let mut found = Vec::new();
        for file in self.all_files()?.values().filter(|it| markdown::is_markdown(it.path())) {
            self.deadline.check()?;
            let Ok(text) = file.read().1 else { continue };
            let present: Vec<_> =
                claims.iter().enumerate().filter(|(_, it)| text.contains(&*it.name)).collect();
            if present.is_empty() {
                continue;
            }
            let document = Some(markdown::parse(&text)).filter(|it| !it.is_note_page());
            for section in document.unwrap_or_default().sections {
                let here: Vec<_> =
                    present.iter().filter(|(_, it)| speaks_of(&section.text, it)).collect();
                let Some((weight, _)) = here.first() else { continue };
                let mut names: Vec<String> =
                    here.iter().map(|(_, it)| it.qualname.clone()).collect();
                names.dedup();
                let (path, lines) =
                    (file.path().to_string(), (section.line_start, section.line_end));
                let mut heading_path = section.heading_path;
                let mut redactor = moorline_secrets::Redactor::new(self.cache.masks_credentials);
                for heading in &mut heading_path {
                    redactor.mask(heading);
                }
                found.push((*weight, Mention { path, heading_path, lines, names }));
            }
        }
        found.sort_by_key(|(weight, _)| *weight);
        Ok(found.into_iter().map(|(_, mention)| mention).collect())
    }
}

/// A name that is also a plain word counts only where it is written as code.
fn speaks_of(text: &str, claim: &Claim) -> bool {
    let has = |name: &str| words::occurrences(text, name).next().is_some();
    let is_coined = |name: &str| {
        name.trim_matches('_').contains(['_', '.', '/'])
            || name.chars().skip(1).any(char::is_uppercase)
    };
    let is_written_as_code = || {
        code_spans(text).filter_map(dotted_name).any(|name| claim.is_named(&name))
            || words::occurrences(text, &claim.name).any(|at| {
                claim.qualname == claim.name && text[at + claim.name.len()..].starts_with('(')
            })
    };
    (is_coined(&claim.qualname) && has(&claim.qualname))
        || (claim.scope != ClaimScope::File
            && has(&claim.name)
            && (is_coined(&claim.name) || is_written_as_code()))
}
