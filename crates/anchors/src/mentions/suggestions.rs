//! What a name that matches nothing may have meant.

use moorline_statement::words::subwords;
use moorline_statement::{Denial, Mention, Shape};
use moorline_store::notes::AnchorKind;
use moorline_tree::file_name;
use rustc_hash::FxHashMap;

use super::Obstacle;
use super::search::{MOST_CANDIDATES, Search};
use crate::Result;
use crate::moor::nearest;
use crate::tree_view::{own_name, words};

impl Search<'_> {
    pub(super) fn report_unknown(&mut self) -> Result<()> {
        for mention in self.open_mentions(|it| it.is_deliberate() && it.denial == Denial::None) {
            // A word in backticks is as often a value or a program as a name, and so is a task.
            let is_plain =
                matches!(mention.shape, Shape::Word | Shape::Hyphenated | Shape::Task(_));
            if !self.has_room_to_report()
                || self.is_spelt_in_parts(own_name(&mention.text))
                || self.view.document(&mention.text).is_some()
            {
                continue;
            }
            let lowercase = words::hash(&mention.text.to_lowercase());
            if !mention.is_marked && self.files()?.iter().any(|it| it.has(lowercase)) {
                continue;
            }
            let candidates = self.near(mention)?;
            if !is_plain || !candidates.is_empty() {
                self.report(mention, Obstacle::Unknown, candidates);
            }
        }
        Ok(())
    }

    fn near(&self, mention: &Mention) -> Result<Vec<String>> {
        let wanted = file_name(&mention.text);
        let ending = wanted.rsplit_once('.').map(|it| it.1);
        let is_alike = |name: &str| {
            name.rsplit_once('.').map(|it| it.1) == ending && name.len().abs_diff(wanted.len()) <= 3
        };
        let files =
            self.view.all_files()?.keys().filter(|it| ending.is_some() && is_alike(file_name(it)));
        let mut near = nearest(wanted, files.map(|it| (file_name(it), it.to_string())), 0.75);
        if mention.shape == Shape::Path || !near.is_empty() {
            return Ok(near);
        }
        let name = own_name(&mention.text);
        let variants: FxHashMap<u32, String> =
            variants(name).into_iter().map(|it| (words::hash(&it), it)).collect();
        let found =
            self.ranked_files(|file| file.declared().any(|it| variants.contains_key(&it)))?;
        let documents = found.iter().take(2).filter_map(|it| self.view.document(&it.1));
        let documents: Vec<_> = documents.chain(self.known_files()).collect();
        let symbols = documents.iter().flat_map(|document| {
            let reference =
                |qualname: &str| AnchorKind::Symbol.reference(&document.path, qualname, (0, 0));
            document
                .declared()
                .iter()
                .map(move |it| (own_name(&it.qualname), reference(&it.qualname)))
        });
        near = nearest(name, symbols, 0.75);
        near.truncate(MOST_CANDIDATES);
        Ok(near)
    }
}

/// The name in other conventions, and with one letter mistyped. Files are known only by hashes.
fn variants(name: &str) -> Vec<String> {
    if !name.is_ascii() || !(5..=60).contains(&name.len()) {
        return Vec::new();
    }
    let words: Vec<String> = subwords(name).map(str::to_lowercase).collect();
    let pascal: String = words.iter().map(|it| it[..1].to_uppercase() + &it[1..]).collect();
    let camel =
        pascal.get(..1).unwrap_or_default().to_lowercase() + pascal.get(1..).unwrap_or_default();
    let mut variants = vec![words.join("_"), words.join("_").to_uppercase(), camel, pascal];
    for at in 0..=name.len() {
        let (head, tail) = name.split_at(at);
        let rest = tail.get(1..).unwrap_or_default();
        variants.push(format!("{head}{rest}"));
        variants
            .extend(tail.get(1..2).map(|next| format!("{head}{next}{}{}", &tail[..1], &tail[2..])));
        for letter in ('a'..='z').chain('A'..='Z').chain(['_']) {
            variants.extend([format!("{head}{letter}{tail}"), format!("{head}{letter}{rest}")]);
        }
    }
    variants
}
