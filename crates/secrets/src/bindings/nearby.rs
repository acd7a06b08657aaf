//! The last resort: a value that shares a line with a credential's name, and has no other name.

use super::Occurrence;
use crate::Syntax;
use crate::literals::{bare, quoted};
use crate::names::{Label, Link, is_vague};
use crate::text::{
    after, first_line, head, is_in, is_name_letter, is_number, pieces, range_in, span, tail,
};
use crate::values::is_hash;

/// How far along the line a value is looked for.
const REACH: usize = 160;
/// After these stands an id.
pub(super) const BEFORE_IDS: &str = "at build by checksum commit digest etag file fingerprint for from hash \
    id in integrity job name nonce of on public ref request rev revision run see sha since trace \
    user username uuid version";
/// Only after these is what may be a commit or a UUID taken for a credential.
const BEFORE_VALUES: &str = "actually body is now s to value";
/// These name a value without making it something else.
const NEUTRAL_NAMES: &str = "body default do to value";

impl<'t> Occurrence<'t> {
    pub(super) fn read_nearby(&self, found: &mut Vec<&'t str>) {
        if self.label == Label::Key && self.syntax != Syntax::Prose || is_vague(self.name) {
            return;
        }
        let rest = first_line(head(self.after, REACH));
        if self.syntax == Syntax::Prose
            && rest.trim_matches(['*', ' ']).is_empty()
            && self.line().starts_with(['#', '*'])
        {
            return self.read_block(self.after, false, found);
        }
        let is_quoted = self.after.starts_with(['"', '\'', '`']);
        self.read_line(&self.after[usize::from(is_quoted)..], false, found);
        if self.syntax == Syntax::Code
            || self.syntax == Syntax::Prose && self.label >= Label::Secret
        {
            self.read_line(self.line(), true, found);
        }
    }

    fn read_line(&self, text: &'t str, is_before: bool, found: &mut Vec<&'t str>) {
        let (mut rest, line) = (text, first_line(head(text, REACH)));
        while text.len() - rest.len() < line.len() && !rest.starts_with(". ") {
            let before = tail(&text[..text.len() - rest.len()], 40);
            let literal = quoted(rest).filter(|_| !rest.starts_with('['));
            let starts_word = self.syntax == Syntax::Prose
                && (before.ends_with(' ') && !rest.starts_with('(') || before.ends_with(" ("));
            let value = literal.map(|it| it.0).or(starts_word
                .then(|| bare(rest))
                .filter(|it| !it.trim_end_matches('=').contains('=')));
            if let Some(value) = value.filter(|it| it.len() >= 6)
                && let Some(link) = self.link_after(before, value, literal.is_some(), is_before)
                && !after(text, value).trim_start_matches(['"', '\'']).starts_with(':')
                && self.offer(link, value, found)
            {
                return;
            }
            let step = span(rest, is_name_letter).0.len().max(rest.ceil_char_boundary(1));
            rest = &rest[literal.map_or(step, |(_, next)| range_in(rest, next).start)..];
        }
    }

    /// How surely `value` is the name's, given what stands before it.
    fn link_after(
        &self,
        before: &str,
        value: &str,
        is_literal: bool,
        is_before: bool,
    ) -> Option<Link> {
        let word = pieces(before).last().unwrap_or_default();
        let gap = after(before, if word.is_empty() { &before[..0] } else { word }).trim_end();
        let has_own_name =
            gap.trim_start_matches(['"', '\'', ' ']).starts_with(['=', ':']) && !gap.contains(',');
        let is_next = word.is_empty()
            || !gap.is_empty()
            || is_in(NEUTRAL_NAMES, word)
            || self.syntax == Syntax::Prose;
        let is_id = is_in(BEFORE_IDS, word) && self.syntax == Syntax::Prose;
        if is_id || !is_next || has_own_name && !word.is_empty() && !is_in(NEUTRAL_NAMES, word) {
            return None;
        }
        let is_code = self.syntax == Syntax::Code && is_literal;
        let is_prose = self.syntax == Syntax::Prose;
        let is_announced = !is_before
            && (is_in(BEFORE_VALUES, word)
                || gap.ends_with([',', ')', '?'])
                || is_literal && !is_prose);
        match self.label {
            Label::Key => Some(Link::Likely).filter(|_| gap.ends_with(':')),
            Label::Password if is_code && (!is_before || self.line().contains(".equals(")) => {
                Some(Link::Likely)
            }
            Label::Password
                if !is_before
                    && is_in("actually is value", word)
                    && pieces(value).any(is_number) =>
            {
                Some(Link::Likely)
            }
            _ if is_hash(value) && is_announced && (!is_code || is_in(BEFORE_VALUES, word)) => {
                Some(Link::Likely)
            }
            _ if is_before && is_prose => Some(Link::Nearby)
                .filter(|_| value.len() >= 20 && !is_hash(value) && !self.line().contains(". ")),
            _ if is_hash(value) && !is_code => None,
            _ => Some(Link::Nearby).filter(|_| value.len() >= 16),
        }
    }
}
