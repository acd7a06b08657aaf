//! A name and a value with words, or only space, between them.

use super::{Occurrence, is_caption, skip_emphasis};
use crate::Syntax;
use crate::literals::{self, bare, quoted};
use crate::names::{Label, Link, is_vague};
use crate::text::{after, first_line, head, is_in, is_upper_case, pieces, skip_blanks, span};

const LINKING_VERBS: &str = "is was are becomes equals ist lautet est es é 是 为 は";
/// These may stand between a name and its value in a sentence.
const ASIDES: &str = "actually again always been changed currently got has just now of reset \
    rotated set simply still to updated value";
const PREPOSITIONS: &str = "at for from in of on to used we i that";

/// After these, "V for the password" gives the password.
const TYPING_VERBS: &str = "enter put try type use using";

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
        let Some(article) = words.iter().take(4).position(|it| is_in("my our the your", it)) else {
            return;
        };
        let [link, value, earlier @ ..] = &words[article + 1..] else { return };
        let is_given = match earlier.first() {
            Some(verb) if is_in("as for", link) => is_in(TYPING_VERBS, verb),
            Some(word) => *link == "is" && word.ends_with(['.', ',', ':', '-']),
            None => *link == "is",
        };
        if is_given && !is_vague(self.name) {
            self.offer(Link::Likely, literals::value(value).0, found);
        }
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
                            || is_vague(self.name)) =>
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
            } else if word.ends_with(['.', ',', ';']) {
                return;
            } else {
                // "Set the password to V", but "the password to the router is V".
                if step == 1
                    && is_in_aside
                    && self.syntax != Syntax::Code
                    && self.offer(Link::Likely, bare(start), found)
                {
                    return;
                }
                is_in_aside =
                    step == 0 && is_in("to", word) || is_in("of", word) && self.is_variable();
                is_linked = is_in_aside && quoted(skip_blanks(rest)).is_some();
            }
        }
    }
}
