//! The packages that a note names.

use moorline_statement::words::{is_letter, subwords};
use moorline_statement::{Cue, Denial, Line, Mention, Shape, TermKind};
use moorline_syntax::Language;

use super::search::Search;
use super::tooling::FILES_READ;
use crate::Result;
use crate::tree_view::Document;

impl Search<'_> {
    /// With `only_sure`, a word that may as well be the project's own name is left for later.
    pub(super) fn find_dependencies(&mut self, only_sure: bool) -> Result<()> {
        let is_sure = |it: &Mention| {
            matches!(it.cue, Cue::Version | Cue::Package)
                || matches!(it.shape, Shape::Hyphenated | Shape::Path)
        };
        let mentions = self.open_mentions(|it| may_be_package(it) && is_sure(it) == only_sure);
        if mentions.is_empty() {
            return Ok(());
        }
        let files = self.likeliest(&self.view.inventory()?.manifests, FILES_READ)?;
        let texts: Vec<String> =
            files.iter().map(|it| package_spelling(it.text().unwrap_or_default())).collect();
        let values = self.statement.terms.of_kind(TermKind::Value);
        for mention in mentions {
            let name = package_spelling(&mention.text);
            let holding = files.iter().zip(&texts).filter(|it| it.1.contains(&name)).map(|it| it.0);
            let own = self.statement.terms.held_by(&mention.text);
            let is_plain =
                mention.shape == Shape::Word && !mention.is_marked && may_be_english(&mention.text);
            let best = self.best_line(holding, |document, line| {
                let states_value = !(line.terms & values).is_empty();
                let is_meant = !is_plain
                    || states_value
                    || (mention.cue == Cue::Package
                        && !mention.text.starts_with(char::is_uppercase))
                    || self.is_named(&document.path);
                (is_meant && is_dependency(document, line, &name))
                    .then(|| self.evidence(line.terms - own))
            });
            if let Some((document, line)) = best {
                self.settled.push(&mention.text);
                self.add_at(&document, line);
            }
        }
        Ok(())
    }

    /// "Build screens from Chakra": a note that names nothing else depends on the package being there.
    pub(super) fn find_products(&mut self) -> Result<()> {
        let products = self.open_mentions(|it| {
            it.text.starts_with(char::is_uppercase)
                && it.text.contains(char::is_lowercase)
                && it.cue != Cue::Subject
                && it.denial == Denial::None
        });
        if products.is_empty() || !self.parts.is_empty() || !self.paths.is_empty() {
            return Ok(());
        }
        let files = self.likeliest(&self.view.inventory()?.manifests, FILES_READ)?;
        for product in products.into_iter().take(4) {
            let name = package_spelling(&product.text);
            let best = self.best_line(files.iter(), |document, line| {
                // Its packages may bear its name only as their scope or their first word.
                let text = package_spelling(&line.text);
                let mut packages = text.split(|it| !is_letter(it) && !"@-/".contains(it));
                let is_its =
                    |it: &&str| it.trim_start_matches('@').split(['-', '/']).next() == Some(&name);
                let package = packages.find(is_its)?;
                is_dependency(document, line, package).then_some(f32::from(package == name))
            });
            if let Some((document, line)) = best {
                self.add_at(&document, line);
            }
        }
        Ok(())
    }
}

fn may_be_package(mention: &Mention) -> bool {
    let is_cued =
        mention.cue == Cue::Version || (mention.cue == Cue::Package && !mention.is_in_snippet);
    match mention.shape {
        Shape::Word | Shape::Name => {
            is_cued
                || !may_be_english(&mention.text)
                || (mention.is_marked && mention.cue != Cue::Code)
        }
        Shape::Hyphenated | Shape::Path => true,
        Shape::Flag | Shape::Task(_) => false,
    }
}

fn may_be_english(word: &str) -> bool {
    let is_vowel = |it: char| "aeiouy".contains(it.to_ascii_lowercase());
    word.contains(is_vowel) && !word.contains(char::is_numeric)
}

/// Registries take `Foo_Bar` and `foo-bar` for one name.
fn package_spelling(text: &str) -> String {
    text.to_ascii_lowercase().replace('_', "-")
}

/// Whether a manifest's line asks for the package.
fn is_dependency(document: &Document, line: &Line, name: &str) -> bool {
    const LISTS: &str = "dependencies dependency require requires packages versions libraries plugins \
                         patch overrides engines repos manager";
    let text = package_spelling(&line.text);
    let is_part = |it: char| is_letter(it) || it == '-';
    let is_whole = |(at, _): (usize, &str)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        // A package is what its line is about, and no word of a description or script.
        let words_before = before.split([' ', '=']).filter(|it| it.contains(is_letter)).count();
        let is_longer =
            before.ends_with(is_part) || after.starts_with(is_part) || before.ends_with("@types/");
        let goes_on = after.starts_with(['/', '.'])
            && !after.starts_with("/v")
            && !after.starts_with(".workspace");
        !is_longer && !goes_on && (words_before <= 1 || before.ends_with(['"', '\'', ':', '/']))
    };
    if !text.match_indices(name).any(is_whole) {
        return false;
    }
    let key =
        document.declared().iter().rfind(|it| (it.line_start..=it.line_end).contains(&line.number));
    let is_list = |word: &str| LISTS.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    let is_listed =
        |qualname: &str| !qualname.starts_with("typesVersions") && subwords(qualname).any(is_list);
    match Language::of_path(&document.path) {
        Some(Language::Json | Language::Toml | Language::Yaml) => {
            key.is_some_and(|it| is_listed(&it.qualname))
        }
        Some(language) if language.is_config() => key.is_some(),
        _ => true,
    }
}
