//! Reading a note.

mod denial;
mod mentions;
mod term_set;
mod terms;
mod tokens;
mod values;

pub use self::denial::Denial;
pub use self::mentions::{Cue, Mention, Shape};
pub use self::term_set::TermSet;
pub use self::terms::{Term, TermKind, Terms};
use self::tokens::Token;
pub use self::tokens::code_spans;
use crate::code::{items, spelling};
use crate::quantity::{Quantity, number_word};
use crate::words::{is_filler, is_letter, occurrences};

/// No more of a note is read. What a longer one is about shows by then.
const MOST_BYTES: usize = 16 << 10;

/// What a note says, as far as it can be checked against code.
#[derive(Debug, Clone, Default)]
pub struct Statement {
    /// What it may name.
    pub mentions: Vec<Mention>,
    /// Its names, values and words.
    pub terms: Terms,
    /// The calls that it spells out, each with its arguments.
    pub(crate) calls: Vec<(String, Vec<String>)>,
    /// How many arguments it says that something takes, and in which words.
    pub(crate) arity: Option<(usize, String)>,
    /// Whether it says that something is on or off, and in which word.
    pub(crate) switches: Vec<(bool, String)>,
    /// The longer pieces of code that it quotes, and its paths, spelt as lines are.
    pub(crate) snippets: Vec<String>,
    /// Whether it says anything of pins or upgrades.
    pub(crate) speaks_of_versions: bool,
    /// Whether it says in which order things happen.
    pub(crate) states_order: bool,
    /// Whether it warns of a fault, which a change may well have come to mend.
    pub(crate) warns: bool,
    pub(crate) reach: Reach,
    text: String,
}

/// How much room a note leaves for what it does not mention.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Reach {
    #[default]
    Partial,
    /// "Always", "never": any new case may be an exception.
    Universal,
    /// "Only": any addition may be one, too.
    Exclusive,
}

impl Statement {
    /// Reads a note's title and text, which may be Markdown.
    pub fn of(title: &str, content: &str) -> Self {
        let text = format!("{title}\n\n{content}");
        let text = &text[..text.floor_char_boundary(MOST_BYTES)];
        let tokens = tokens::split(text);
        let denials = denial::denials(&tokens);
        let has = |words: &str| tokens.iter().any(|it| it.is_any(words));
        Self {
            mentions: mentions::mentions(&tokens, &denials),
            terms: Terms::of(&tokens, &denials),
            calls: tokens.iter().filter_map(call).collect(),
            arity: (0..tokens.len()).find_map(|at| arity(&tokens[at..])),
            switches: tokens.iter().filter_map(switch).collect(),
            snippets: code_spans(text)
                .chain(tokens.iter().map(|it| it.text).filter(|it| is_path(it)))
                .take(32)
                .map(spelling)
                .filter(|it| it.split_whitespace().count() > 2)
                .collect(),
            speaks_of_versions: has(
                "pin pins pinned version versions upgrade upgraded upgrading bump bumped latest newer older",
            ),
            states_order: has("before after then first order precedence"),
            warns: has(
                "silently even just straight careful beware gotcha bug breaks broken wrong wrongly \
                 mangled workaround yourself manually cannot can't instead still",
            ),
            text: text.to_lowercase(),
            reach: if has("only solely")
                || tokens.windows(2).any(|it| it[0].is_any("has have are") && it[1].is_any("just"))
            {
                Reach::Exclusive
            } else if has("always every any all whatever regardless unconditionally exactly never")
            {
                Reach::Universal
            } else {
                Reach::Partial
            },
        }
    }

    /// Whether it has these words, being more than one, in a row.
    pub(crate) fn spells(&self, phrase: &str) -> bool {
        let phrase = phrase.trim_matches(|it| !is_letter(it)).to_lowercase();
        let words = phrase.split(|it| !is_letter(it)).filter(|it| !is_filler(it));
        words.count() > 1 && occurrences(&self.text, &phrase).next().is_some()
    }

    /// Whether it says what holds unless something else is chosen.
    pub(crate) fn speaks_of_defaults(&self) -> bool {
        ["default", "initially", "unless"].iter().any(|it| self.text.contains(it))
    }

    /// Whether it says that there is no more of something, which any addition may disprove.
    pub fn denies_more(&self) -> bool {
        self.reach == Reach::Exclusive
            || !self.terms.select(|it| it.denial == Denial::Direct).is_empty()
    }
}

fn is_path(text: &str) -> bool {
    terms::is_file_name(text) || text.matches('/').count() > 1
}

fn call(token: &Token<'_>) -> Option<(String, Vec<String>)> {
    let name = token.text.rsplit(['.', ':', '#', '>']).next()?;
    let arguments: Vec<String> = items(token.arguments()?)
        .skip_while(|it| matches!(*it, "self" | "cls" | "&self" | "&mut self"))
        .filter(|it| !it.starts_with('*') && *it != "/")
        .map(str::to_owned)
        .collect();
    (!arguments.is_empty()).then(|| (name.to_owned(), arguments))
}

/// "Takes two constructor arguments".
fn arity(tokens: &[Token<'_>]) -> Option<(usize, String)> {
    let (verb, rest) = tokens.split_first()?;
    let start = verb
        .is_any("takes take accepts has needs requires expects with")
        .then(|| rest.iter().take_while(|it| it.is_any("only exactly just a")).count())?;
    let count = rest.get(start)?;
    let number = if count.is_any("no") {
        0.0
    } else if count.is_any("single") {
        1.0
    } else {
        number_word(&count.lowercase).or_else(|| Quantity::parse(count.text)?.amount())?
    };
    let noun = rest[start + 1..]
        .iter()
        .take(2)
        .find(|it| it.is_any("argument arguments args parameter parameters params"))?;
    Some((number as usize, format!("{} {}", count.text, noun.text)))
}

fn switch(token: &Token<'_>) -> Option<(bool, String)> {
    let is_default = token.rest.starts_with(" by default");
    let is_on = match &*token.lowercase {
        "true" | "enabled" => true,
        "false" | "disabled" | "off" => false,
        "on" if is_default => true,
        _ => return None,
    };
    Some((is_on, token.text.to_owned()))
}
