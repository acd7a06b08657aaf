//! The things that a note names, by their spelling and the words around them.

use super::denial::Denial;
use super::tokens::{Markup, Token};
use crate::quantity::Quantity;
use crate::words::{is_filler, is_letter, subwords};

/// A note that names more is an inventory, and each name costs a search.
const MOST_MENTIONS: usize = 160;
const MOST_BYTES: usize = 300;

/// Words of programming languages, which no project declares.
const KEYWORDS: &str = "none null nil true false undefined self this super if else for while return \
    await async def fn func function class const let var new import from export try catch except \
    finally with yield in is not and or as int str bool float string void any ok err some pub mut \
    static public private e.g i.e etc vs";
const BRANCHES: &str = "main master develop dev trunk staging production prod stable next release origin upstream head";
const CODE_NOUNS: &str = "function method class constant field property attribute variable helper \
    decorator macro struct enum trait interface type module regex pattern hook callback handler \
    fixture middleware component constructor getter setter option setting key flag parameter \
    argument table view column target task script recipe job rule feature extra group filter";
const PACKAGE_WORDS: &str = "depend depends dependency dependencies pin pins pinned version versions \
    upgrade upgraded library package crate gem plugin requires required install installed bump";
const ACRONYMS: &str = "API ASCII AWS CLI CORS CPU CSRF CSS CSV DELETE DNS DOM FIXME GET GUI HEAD HTML \
    HTTP HTTPS IDE ISO JDK JSON JVM JWT LLM OPTIONS ORM PATCH PDF POST PUT README REST RFC SDK SQL SSH \
    SSL TCP TLS TODO TOML UDP URI URL UTC UTF UUID WARNING XML YAML";
const RUNNERS: &str = "make just npm pnpm yarn bun deno task rake composer tox nox cargo mix poe \
                       pdm hatch mise gradle ./gradlew gradlew";

/// What a mention looks like.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shape {
    /// It has a slash.
    Path,
    /// No ordinary word: `net_price`, `netPrice`, `Cart.total`, `total()`. With a dot, perhaps a file.
    Name,
    /// As an ordinary word is spelt.
    Word,
    /// Words with hyphens: a package, a key, a folder, or only English.
    Hyphenated,
    /// `--dry-run`.
    Flag,
    /// A task that this program runs, as `lint` in `npm run lint`.
    Task(String),
}

/// What the words around a mention say that it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cue {
    /// Nothing.
    None,
    /// Its sentence begins with it.
    Subject,
    /// Code: "the `retry` decorator".
    Code,
    /// Its sentence speaks of packages.
    Package,
    /// A version follows it.
    Version,
}

/// Something that a note may name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    /// As it is spelt.
    pub text: String,
    /// What it looks like.
    pub shape: Shape,
    /// Whether it is alone in backticks.
    pub is_marked: bool,
    /// Whether it is a part of a longer piece of code.
    pub is_in_snippet: bool,
    /// What it is said to be.
    pub cue: Cue,
    /// Whether it is said to be absent.
    pub denial: Denial,
}

impl Mention {
    /// Whether the author surely meant code, so that it is worth saying if none is found.
    pub fn is_deliberate(&self) -> bool {
        match self.shape {
            Shape::Word | Shape::Hyphenated => self.is_marked,
            Shape::Task(_) => self.is_in_snippet,
            Shape::Path => self.is_marked || self.text.contains('.'),
            // Products are spelt like classes: GitHub, TypeScript.
            Shape::Name => {
                !self.is_in_snippet
                    && (self.is_marked || self.cue == Cue::Code || !is_like_a_product(&self.text))
            }
            Shape::Flag => !self.is_in_snippet,
        }
    }

    /// Whether it is one word in capitals that is neither a common acronym nor shouted English.
    pub fn may_be_constant(&self) -> bool {
        let is_capitals = self.shape == Shape::Word && !self.text.contains(char::is_lowercase);
        is_capitals && !ACRONYMS.split(' ').any(|it| it == self.text)
    }

    /// Whether it has the form of a product's name, and nothing marks it as code.
    pub fn may_be_product(&self) -> bool {
        self.shape == Shape::Name && !self.is_in_snippet && !self.is_deliberate()
    }
}

fn is_like_a_product(name: &str) -> bool {
    let has_two_words = name.chars().all(char::is_alphanumeric) && subwords(name).count() <= 2;
    let ends_in_capitals = name.ends_with(char::is_uppercase);
    (has_two_words && (name.starts_with(char::is_uppercase) || ends_in_capitals))
        || [".com", ".org", ".net", ".io"].iter().any(|it| name.ends_with(it))
        || (name.starts_with(char::is_uppercase) && name.strip_suffix(".js").is_some())
}

/// In the order of their first appearance.
pub(super) fn mentions(tokens: &[Token<'_>], denials: &[Denial]) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    let mut sentence = &tokens[..0];
    let mut tasks = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if token.opens_sentence {
            let length = tokens[at + 1..].iter().take_while(|it| !it.opens_sentence).count();
            sentence = &tokens[at..=at + length.min(60)];
        }
        tasks.extend(task_after(tokens, at).map(|task| (task, token.lowercase.clone())));
        let runner = tasks.iter().find(|it| it.0 == at).map(|it| Shape::Task(it.1.clone()));
        let Some(shape) = runner.or_else(|| shape(token)) else { continue };
        let cue = cue(tokens, at, sentence);
        let is_branch = BRANCHES.split(' ').any(|it| it == token.lowercase);
        if shape == Shape::Word && is_branch && cue != Cue::Code {
            continue;
        }
        let mention = Mention {
            text: token.text.to_owned(),
            shape,
            is_marked: token.markup == Markup::Code,
            is_in_snippet: token.markup == Markup::Snippet,
            cue,
            denial: denials[at],
        };
        let room = if mention.is_deliberate() { 2 * MOST_MENTIONS } else { MOST_MENTIONS };
        match mentions.iter().position(|it| it.text == mention.text) {
            Some(known) => merge(&mut mentions[known], mention),
            None if mentions.len() < room => mentions.push(mention),
            None => {}
        }
    }
    mentions
}

fn merge(known: &mut Mention, again: Mention) {
    known.is_marked |= again.is_marked;
    known.is_in_snippet = (known.is_in_snippet || again.is_in_snippet) && !known.is_marked;
    known.denial = known.denial.max(again.denial);
    if again.cue as u8 > known.cue as u8 {
        known.cue = again.cue;
    }
    if matches!(known.shape, Shape::Word | Shape::Hyphenated) {
        known.shape = again.shape;
    }
}

/// Elixir's `Cart.total/2` or PHP's `Shop\Cart`, which look like paths.
fn is_qualified_name(text: &str) -> bool {
    let is_capital = |part: &str| part.starts_with(char::is_uppercase);
    match text.split_once('/') {
        Some((name, arity)) => {
            is_capital(name) && name.contains('.') && matches!(arity.as_bytes(), [b'0'..=b'9'])
        }
        None => {
            !text.contains('.')
                && !text.contains(":\\")
                && text.trim_start_matches('\\').split('\\').all(is_capital)
        }
    }
}

pub(super) fn shape(token: &Token<'_>) -> Option<Shape> {
    let text = token.text;
    let is_link = text.contains("://") && !text.starts_with("file://");
    let is_number = !text.contains(char::is_alphabetic)
        || !text.contains('/') && Quantity::parse(text).is_some() && !has_extension(text);
    let is_keyword = KEYWORDS.split(' ').any(|it| it == token.lowercase);
    if is_link || is_number || is_keyword || text.len() > MOST_BYTES || text.contains(['\'', '’'])
    {
        return None;
    }
    let has_hump =
        text.chars().skip(1).any(char::is_uppercase) && text.contains(char::is_lowercase);
    let is_error_code =
        text.len() > 6 && text.ends_with(char::is_numeric) && !text.contains(char::is_lowercase);
    // "APIs" is a plural.
    let is_plural = text.strip_suffix('s').is_some_and(|it| it.chars().all(char::is_uppercase));
    Some(if text.starts_with("--") {
        Shape::Flag
    } else if text.starts_with('-') {
        return None;
    } else if text.contains(['/', '\\']) && !is_qualified_name(text) {
        Shape::Path
    } else if text.contains(['.', ':', '#', '>', '\\'])
        || token.arguments().is_some()
        || has_ruby_ending(token)
    {
        Shape::Name
    } else if text.contains('-') {
        Shape::Hyphenated
    } else if text.contains(['_', '$', '@']) || (has_hump && !is_plural) || is_error_code {
        Shape::Name
    } else if token.markup == Markup::Code
        || is_go(token)
        || (text.len() > 2 && !is_filler(&token.lowercase))
    {
        Shape::Word
    } else {
        return None;
    })
}

/// The one language whose name is a small English word.
pub(super) fn is_go(token: &Token<'_>) -> bool {
    token.text == "Go" && token.rest.trim_start().starts_with(char::is_numeric)
}

/// `dispatch!` and `valid?` within a sentence.
fn has_ruby_ending(token: &Token<'_>) -> bool {
    let rest = token.rest.strip_prefix(['!', '?']).unwrap_or_default();
    let goes_on = rest.strip_prefix(' ').is_some_and(|it| it.starts_with(char::is_lowercase));
    goes_on || rest.starts_with([',', '`', '('])
}

fn has_extension(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|it| it.1.len() > 1 && it.1.chars().all(char::is_alphabetic))
}

fn cue(tokens: &[Token<'_>], at: usize, sentence: &[Token<'_>]) -> Cue {
    let token = &tokens[at];
    let next = tokens.get(at + 1).filter(|it| !it.opens_clause);
    let previous = at.checked_sub(1).map(|it| &tokens[it]).filter(|_| !token.opens_clause);
    let is_noun = |it: &Token<'_>| {
        let singular =
            it.lowercase.strip_suffix('s').filter(|it| *it != "clas").unwrap_or(&it.lowercase);
        it.markup == Markup::Prose && CODE_NOUNS.split(' ').any(|noun| noun == singular)
    };
    let mut following = tokens[at + 1..].iter().take(4).take_while(|it| !it.opens_sentence);
    let version = following.find(|it| !it.is_any("is at to on version pinned stays"));
    let is_version = |it: &Token<'_>| Quantity::parse(it.text).is_some_and(|it| it.unit.is_none());
    if token.arguments().is_some() {
        Cue::Code
    } else if version.is_some_and(is_version) {
        Cue::Version
    } else if next.is_some_and(is_noun)
        || (token.markup == Markup::Code && previous.is_some_and(is_noun))
    {
        Cue::Code
    } else if sentence.iter().any(|it| it.is_any(PACKAGE_WORDS)) {
        Cue::Package
    } else if token.opens_sentence
        || previous.is_some_and(|it| it.opens_sentence && it.is_any("the in a"))
    {
        Cue::Subject
    } else {
        Cue::None
    }
}

/// Where the task stands, if the token at `at` is a program that runs tasks.
fn task_after(tokens: &[Token<'_>], at: usize) -> Option<usize> {
    let runner = &tokens[at];
    RUNNERS.split(' ').find(|it| *it == runner.text)?;
    let words = tokens.iter().enumerate().skip(at + 1).take(4);
    let mut words =
        words.take_while(|it| !it.1.opens_sentence && !it.1.gap.contains([',', '`', ';']));
    let (found, task) = words.find(|it| {
        !it.1.text.starts_with('-') && !matches!(it.1.text, "run" | "run-script" | "task" | "exec")
    })?;
    // "make", "just" and "task" are English too.
    let is_english = runner.is_any("make just task mix");
    let is_ordered = at > 0 && tokens[at - 1].is_any("run runs running with via use call by");
    let is_plain = task.text.chars().all(|it| it.is_lowercase() && is_letter(it));
    (!is_english || is_ordered || !is_plain || runner.opens_sentence).then_some(found)
}
