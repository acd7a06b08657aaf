//! A name and a value with words, or only space, between them.

use super::nearby::BEFORE_IDS;
use super::{Occurrence, is_caption, skip_emphasis};
use crate::Syntax;
use crate::literals::{self, bare, quoted};
use crate::names::{Label, Link};
use crate::text::{
    after, first_line, head, is_in, is_upper_case, pieces, skip_blanks, skip_space, span,
};
use crate::values::is_hash;

const LINKING_VERBS: &str = "is was are becomes equals ist lautet est es é 是 为 は";
/// These may stand between a name and its value in a sentence.
const ASIDES: &str = "actually again always been changed currently got has just now of reset \
    rotated set simply still to updated value";
const PREPOSITIONS: &str = "at for from in of on to used we i that";

/// After these, "V for the password" gives the password.
const TYPING_VERBS: &str = "and enter entered put try type use used uses using with";
/// After these comes the value of something that was named before.
const BACK_REFERENCES: &str = "it's now|it’s now|it is now|it's|it’s|it is|it is:|it to|one is|one:|\
    value is|value:|provided:|which is|which was|use:|using";
const TIMES: &str = "again earlier just last now recently this today yesterday";

/// In "the password reset page", the name only describes another noun.
fn describes_another_noun(rest: &str) -> bool {
    let mut following = first_line(head(rest, 80)).split_whitespace();
    let is_noun = |it: &str| {
        it.chars().all(char::is_lowercase)
            && ![PREPOSITIONS, ASIDES, LINKING_VERBS].iter().any(|words| is_in(words, it))
    };
    following.next() == Some("reset") && following.next().is_some_and(is_noun)
}

impl<'t> Occurrence<'t> {
    /// "Try V for the admin password", "V is the API key for staging".
    pub(super) fn read_before(&self, found: &mut Vec<&'t str>) {
        let next = first_line(head(self.after, 20));
        let ends_phrase = next.trim().is_empty()
            || next.starts_with(['.', ',', ';', ')', '!'])
            || pieces(next).next().is_some_and(|it| is_in("and for if on when", it));
        if self.syntax != Syntax::Prose || self.label < Label::Secret || !ends_phrase {
            return;
        }
        let words: Vec<&str> = self.line().split_whitespace().rev().take(7).collect();
        let is_article = |it: &&str| is_in("its my our the their your", it);
        let Some(article) = words.iter().take(4).position(is_article) else {
            return;
        };
        let [link, value, earlier @ ..] = &words[article + 1..] else { return };
        let is_given = match earlier.first() {
            Some(verb) if is_in("as for", link) => is_in(TYPING_VERBS, verb),
            Some(word) => *link == "is" && word.ends_with(['.', ',', ':', '-']),
            None => *link == "is",
        };
        if is_given && !self.is_vague() {
            self.offer(Link::Likely, literals::value(value).0, found);
        }
    }

    /// "We changed the password last week, it's now V".
    pub(super) fn read_back_reference(&self, found: &mut Vec<&'t str>) {
        let text = head(self.after, 200);
        // Before another noun, as in "the password form", the name is not what "it" means.
        let ends_phrase = text.starts_with(['.', ',', ';', '?', '!'])
            || pieces(text).next().is_some_and(|word| {
                word.ends_with("ed")
                    || [PREPOSITIONS, ASIDES, LINKING_VERBS, TIMES].iter().any(|it| is_in(it, word))
            });
        if self.syntax != Syntax::Prose || self.label < Label::NamedKey || !ends_phrase {
            return;
        }
        let lowercase = text.to_ascii_lowercase();
        let phrases = BACK_REFERENCES.split('|').flat_map(|it| lowercase.match_indices(it));
        let phrases = phrases.filter(|it| lowercase[..it.0].ends_with(' '));
        // Whatever a sentence about it ends by announcing is its value, unless that is an id.
        let colon = first_line(text).match_indices(':').find(|(at, _)| {
            !text[..*at].contains(". ")
                && pieces(&text[..*at]).last().is_some_and(|it| !is_in(BEFORE_IDS, it))
        });
        for (at, phrase) in phrases.chain(colon) {
            let rest = &self.after[at + phrase.len()..];
            let start = skip_emphasis(skip_space(rest));
            let (value, next) = literals::value(start);
            let is_last = first_line(head(next, 80)).trim_end_matches(['.', ' ']).is_empty();
            let is_close = !text[..at].contains('\n') && phrase != ":";
            let link = if start.starts_with('`') || phrase == ":" && !is_hash(value) {
                Link::Nearby
            } else {
                Link::Likely
            };
            let is_given = start.len() < rest.len() && (is_last || is_close && phrase != "using");
            if is_given && self.offer(link, value, found) {
                return;
            }
        }
    }

    /// "The token (V) is in the bundle".
    fn read_parenthesis(&self, start: &'t str, found: &mut Vec<&'t str>) -> bool {
        let inside = start.strip_prefix('(').filter(|_| self.syntax == Syntax::Prose);
        let value = inside.map(|it| span(head(it, 200), |it| it != ')').0);
        value.is_some_and(|it| {
            it.len() >= 16 && !it.contains(' ') && self.offer(Link::Likely, it, found)
        })
    }

    /// "The password for staging is V", `--password V`, `#define PASSWORD "V"`, `| password | V |`.
    pub(super) fn read_sentence(&self, mut rest: &'t str, found: &mut Vec<&'t str>) {
        let keyword = self.line().split_whitespace().next_back().unwrap_or_default();
        let is_directive = self.is_flag()
            || self.before.ends_with('@')
            || is_in("#define ENV setenv -x -gx requirepass", keyword)
            || self.syntax == Syntax::Settings && self.line().trim().is_empty();
        if describes_another_noun(rest) {
            return;
        }
        let (mut is_linked, mut is_in_aside) = (false, false);
        for step in 0..9 {
            let start = skip_emphasis(rest);
            // Arguments that are the items of a list.
            let item = start.strip_prefix('\n').and_then(|it| skip_blanks(it).strip_prefix("- "));
            if let Some(item) = item.filter(|_| step == 0 && self.is_flag()) {
                self.offer(Link::Likely, literals::value(item).0, found);
                return;
            }
            if start.len() == rest.len() && step == 0 && start.starts_with(|it: char| it.is_ascii())
            {
                return;
            }
            if let Some((literal, next)) = quoted(start) {
                let is_code_span = start.starts_with('`');
                let is_sure = !is_code_span
                    && !is_caption(literal)
                    && (step == 0 && (is_directive || self.is_variable())
                        || is_linked && self.label == Label::Password);
                if step == 0 || is_linked {
                    self.offer(if is_sure { Link::Bound } else { Link::Likely }, literal, found);
                    return;
                }
                rest = next;
                continue;
            }
            if step == 0 && self.read_parenthesis(start, found) {
                return;
            }
            let word = span(head(start, 2000), |it| !it.is_whitespace()).0;
            let verb = LINKING_VERBS
                .split(' ')
                .find(|it| !it.is_ascii() && it.len() == 3 && word.starts_with(it));
            rest = after(start, verb.map_or(word, |it| &word[..it.len()]));
            if word.is_empty() || self.syntax == Syntax::Code && step > 0 {
                return;
            } else if verb.is_some()
                || is_in(LINKING_VERBS, word.trim_end_matches(':'))
                || is_in("- – — | = -> → :", word)
            {
                (is_linked, is_in_aside) = (true, false);
                if word.ends_with(':') && first_line(head(rest, 80)).trim().is_empty() {
                    return self.read_block(rest, false, found);
                }
            } else if is_in(ASIDES, word.trim_end_matches(':'))
                && (step > 0 || !is_in("to of", word))
            {
                is_linked |= is_in("to to: value:", word);
            } else if is_linked || step == 0 && !is_in(PREPOSITIONS, word) && !word.starts_with('(')
            {
                let is_whole = first_line(head(rest, 80)).trim().is_empty() || self.is_flag();
                let is_sure = step == 0
                    && is_directive
                    && is_whole
                    && self.label == Label::Password
                    && !is_upper_case(word)
                    && self.syntax == Syntax::Settings;
                // Without a verb, "key" and "pass" are too often followed by something else.
                let link = match self.label {
                    _ if is_sure => Link::Bound,
                    _ if !is_linked
                        && !is_directive
                        && (self.label == Label::Key && self.syntax != Syntax::Prose
                            || self.is_vague()) =>
                    {
                        return;
                    }
                    _ => Link::Likely,
                };
                if self.syntax != Syntax::Code && !(is_linked && self.read_pair(start, found)) {
                    self.offer(link, bare(start), found);
                }
                return;
            } else if word.ends_with(':') || word.ends_with(":**") {
                if first_line(head(rest, 80)).trim().is_empty() {
                    return self.read_block(rest, false, found);
                }
                is_linked = !is_in("commit sha id hash", word.trim_end_matches(':'));
            } else {
                // "Set the password to V", but "the password to the router is V".
                let is_next = step == 1 && is_in_aside && self.syntax != Syntax::Code;
                if is_next && self.offer(Link::Likely, bare(start), found)
                    || word.ends_with(['.', ',', ';'])
                {
                    return;
                }
                is_in_aside =
                    step == 0 && is_in("of to", word) || is_in("of", word) && self.is_variable();
                is_linked = is_in_aside && quoted(skip_blanks(rest)).is_some();
            }
        }
    }
}
