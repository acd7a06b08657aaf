//! The declarations that a note names.

use moorline_graph::dotted_name;
use moorline_statement::words::subwords;
use moorline_statement::{Cue, Mention, Shape};
use moorline_store::notes::AnchorKind;
use moorline_syntax::Language;

use super::Obstacle;
use super::file_roles::{is_aside, is_tooling, is_types};
use super::namesakes::{
    Candidate, FILES_READ, are_one_chain, are_variants, first_lines, is_defined, is_distinctive,
};
use super::search::{LEAD, MOST_CANDIDATES, Search};
use crate::Result;
use crate::judge::CodeSpan;
use crate::moor::named_in;
use crate::tree_view::{Vocabulary, own_name, words};

const MOST_NAMES: usize = 48;
/// How many files are parsed for one name.
const FILES_PARSED: usize = 4;
const MOST_OVERLOADS: usize = 4;
/// With this much evidence in each of a few namesakes, the note is about them all.
const BORNE_OUT: f32 = 3.0;

impl<'a> Search<'a> {
    pub(super) fn find_symbols(&mut self) -> Result<()> {
        let mut mentions = self.open_mentions(|it| is_distinctive(it) || is_set_apart(it));
        // A class tells whose method is meant, and a long name is seldom ambiguous.
        mentions.sort_by_key(|it| {
            (
                !it.text.starts_with(char::is_uppercase),
                subwords(&it.text).count() < 2 && it.cue != Cue::Code,
            )
        });
        for mention in mentions.into_iter().take(MOST_NAMES) {
            self.find_symbol(mention)?;
        }
        self.find_words_in_named_files();
        // Any sentence has a subject and a capital, so those are the last things to go by.
        let is_capital = |it: &Mention| {
            let is_set_off = it.text.starts_with(char::is_uppercase) || it.cue == Cue::Subject;
            it.shape == Shape::Word
                && is_set_off
                && it.cue != Cue::Version
                && it.text.contains(char::is_lowercase)
        };
        for mention in self.open_mentions(is_capital).into_iter().take(MOST_NAMES / 4) {
            if self.parts.is_empty() && self.paths.is_empty() {
                self.find_symbol(mention)?;
            } else if mention.text.starts_with(char::is_uppercase)
                && !self.is_spelt_in_parts(&mention.text)
            {
                // Go's exported names are such words.
                let files = self.known_files().into_iter().filter(|it| !it.is_config());
                let mut beside = files.flat_map(|it| named_in(&it, &mention.text));
                if let Some(span) = beside.find(|it| it.qualname == mention.text) {
                    self.add(AnchorKind::Symbol, span);
                }
            }
        }
        Ok(())
    }

    fn find_symbol(&mut self, mention: &'a Mention) -> Result<()> {
        let name = dotted_name(
            &mention
                .text
                .replace("->", ".")
                .replace("::$", ".")
                .replace("::", ".")
                .replace(':', ".")
                .replace('@', ""),
        );
        let Some(name) = name.filter(|_| !self.is_full()) else { return Ok(()) };
        let name =
            name.strip_prefix("self.").or_else(|| name.strip_prefix("this.")).unwrap_or(&name);
        let last = own_name(name);
        // A short name that stands in code already found is that code's own, unless its file declares it.
        let is_spelt = self.is_spelt_in_parts(last);
        let is_local = is_spelt && subwords(last).count() < 2 && name == last;
        let hash = words::hash(last);
        let declares =
            |file: &Vocabulary| file.declares(hash) || (is_config(&file.path) && file.has(hash));
        let mut files = self.ranked_files(declares)?;
        files.retain(|it| self.has_part_in(&it.1) || !(is_local || (is_spelt && is_aside(&it.1))));
        // A file of types says nothing of what the code that uses the name does.
        let is_used = |file: &Vocabulary| file.has(hash) && !is_aside(&file.path);
        if files.iter().any(|it| is_types(&it.1)) && self.files()?.iter().any(|it| is_used(it)) {
            files.retain(|it| !is_types(&it.1) || self.is_named(&it.1));
        }
        // A variable that a workflow sets is defined by the source that reads it.
        if !last.contains(char::is_lowercase)
            && self.files()?.iter().any(|it| is_used(it) && !is_tooling(&it.path))
        {
            files.retain(|it| !is_config(&it.1) || self.is_named(&it.1));
        }
        let mut candidates: Vec<Candidate> = (files.iter().take(FILES_READ))
            .filter_map(|(score, path)| self.candidate(path, *score, name))
            .collect();
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut found: Vec<(f32, Vec<CodeSpan>)> = Vec::new();
        let mut has_exact = false;
        for Candidate { document, score } in candidates.iter().take(FILES_PARSED) {
            if has_exact && found.first().is_some_and(|best| best.0 - score >= LEAD) {
                break;
            }
            self.view.deadline.check()?;
            let spans = self.best_in(document, mention, name);
            let is_exact = name == last || !named_in(document, name).is_empty();
            if spans.is_empty() || (has_exact && !is_exact) {
                continue;
            }
            if is_exact && !std::mem::replace(&mut has_exact, true) {
                found.clear();
            }
            found.push((*score, spans));
        }
        if (mention.is_marked || is_distinctive(mention))
            && !is_local
            && !found.iter().any(is_defined)
        {
            found.extend(self.defined_in_outlines(mention, name)?);
        }
        // A definition stands for its declaration in a header.
        if found.iter().any(is_defined) {
            found.retain(is_defined);
        }
        let best = found.first().map_or(0.0, |it| it.0);
        found.retain(|it| best - it.0 < LEAD);
        if found.len() > 1 {
            let paths: Vec<&str> = found.iter().map(|it| &*it.1[0].document.path).collect();
            if let Some(edited) = self.view.only_edited(&paths).map(str::to_owned) {
                found.retain(|it| *it.1[0].document.path == edited);
            }
        }
        let is_overload =
            |spans: &[CodeSpan]| spans.iter().all(|it| it.qualname == spans[0].qualname);
        if found.len() > 1 && are_variants(&found, name != last) {
            found = vec![(0.0, found.into_iter().flat_map(|it| it.1).collect())];
        }
        let own = self.statement.terms.held_by(name);
        let bears_it_out = |span: &CodeSpan| {
            self.evidence(self.statement.terms.held_by(first_lines(span)) - own) >= BORNE_OUT
        };
        let all: Vec<&CodeSpan> = found.iter().flat_map(|it| &it.1).collect();
        let is_about_all = all.len() < MOST_OVERLOADS
            && (all.iter().all(|it| bears_it_out(it)) || are_one_chain(&all));
        match &found[..] {
            [] => {}
            [(_, spans), rest @ ..] if is_about_all || (rest.is_empty() && is_overload(spans)) => {
                self.settled.push(&mention.text);
                for span in all.into_iter().take(MOST_OVERLOADS) {
                    self.add(AnchorKind::Symbol, span.clone());
                }
            }
            _ if self.is_spelt_in_parts(last) => {}
            _ => {
                let spans = found.iter().flat_map(|it| &it.1).take(MOST_CANDIDATES);
                let candidates = spans.map(|it| it.reference(AnchorKind::Symbol)).collect();
                self.report(mention, Obstacle::Ambiguous, candidates);
            }
        }
        Ok(())
    }

    /// "In regexes.ts the number pattern…": within a named file, a plain word is enough.
    fn find_words_in_named_files(&mut self) {
        for document in self.known_files() {
            if self.has_part_in(&document.path) || document.is_config() {
                continue;
            }
            let stem =
                moorline_tree::file_name(&document.path).split('.').next().unwrap_or_default();
            for mention in self.open_mentions(|it| it.shape == Shape::Word && it.text != stem) {
                if let [span] = &named_in(&document, &mention.text)[..] {
                    self.settled.push(&mention.text);
                    self.add(AnchorKind::Symbol, span.clone());
                }
            }
        }
    }
}

fn is_config(path: &str) -> bool {
    Language::of_path(path).is_some_and(Language::is_config)
}

/// Whether a plain word is set apart, by backticks, capitals or the word beside it.
fn is_set_apart(mention: &Mention) -> bool {
    mention.shape == Shape::Word
        && (mention.is_marked || mention.cue == Cue::Code || mention.may_be_constant())
}
