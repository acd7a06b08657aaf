//! What a commit's message says: its subject, its reason, and whether it fixes or reverts.

use moorline_secrets::Redactor;
use serde::{Deserialize, Serialize};

use crate::Commit;

/// What is kept of a body and of a subject. Squashed branches and pasted logs run on for pages.
const BODY_BYTES: usize = 8 << 10;
const SUBJECT_BYTES: usize = 300;
/// A shorter body repeats the subject, or names a ticket.
const WORDS_OF_A_REASON: usize = 8;

const FIXES: &str = "fix fixes fixed fixing bugfix hotfix bug regression prevent prevents avoid \
    avoids guard workaround crash leak race deadlock overflow security cve";
/// Work that tells nothing of why code behaves as it does.
const CHORES: &str = "typo typos spelling grammar lint linter linting rubocop clippy flake8 eslint \
    pylint mypy pyupgrade style cosmetic cleanup tidy docs doc documentation docstring docstrings \
    comment comments chore wip";
const CAUSES: [&str; 12] = [
    "because",
    "otherwise",
    "so that",
    "to avoid",
    "to prevent",
    "due to",
    "caused",
    "causes",
    "broke",
    "breaks",
    "since it",
    "since the",
];
/// What git, forges and assistants add to a message.
const BOILERPLATE: [&str; 8] = [
    "this reverts commit",
    "reverts ",
    "(cherry picked from",
    "git-svn-id:",
    "🤖 generated with",
    "generated with [",
    "this is a combination of",
    "this is the commit message",
];
const TRAILERS: &str = "change-id reviewed-on cc refs ref fixes closes resolves issue bug pr-url \
    piperorigin-revid former-commit-id fbshipit-source-id differential-revision test-plan";
const REFERENCES: &str = "fix fixes fixed close closes closed resolve resolves ref refs see also \
    issue and related to pr ci skip";

/// A commit's message, each part on one line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// Its first line.
    pub subject: String,
    /// The rest, less trailers, bare references and what tools add.
    pub body: String,
    /// The commits that it says it reverts, by as much of their ids as it gives.
    pub(crate) reverts: Vec<String>,
}

impl Message {
    pub(crate) fn read(mut text: String, masks_credentials: bool) -> Self {
        // Masked first, since a cut could part a credential from what shows it to be one.
        Redactor::new(masks_credentials).mask(&mut text);
        let text = text.trim_start_matches('\u{feff}').trim();
        let (subject, rest) = text.split_once('\n').unwrap_or((text, ""));
        let rest = &rest[..rest.floor_char_boundary(2 * BODY_BYTES)];
        let is_said = |line: &&str| {
            let bare = line.trim().trim_start_matches(['*', '-', ' ']);
            !is_filler(line.trim()) && !subject.starts_with(bare)
        };
        let lines = rest.lines().take_while(|it| it.trim_start_matches('#').trim() != "Conflicts:");
        let lines = lines.map(without_revert_notice).filter(is_said);
        Self {
            subject: one_line([subject], SUBJECT_BYTES),
            body: one_line(lines, BODY_BYTES),
            reverts: reverted_ids(&format!("{subject}\n{rest}")),
        }
    }

    /// Whether it says that it takes something back.
    pub fn is_revert(&self) -> bool {
        let opening: Vec<String> = words(&self.subject).take(3).collect();
        let is_verb = |word: &str| {
            ["revert", "reverts", "reverted", "reverting", "backout", "unrevert"].contains(&word)
        };
        let is_pair = |it: &[String]| {
            matches!((&*it[0], &*it[1]), ("back" | "backed", "out") | ("roll" | "rolled", "back"))
        };
        // `Fix revert of a migration` and `Add a revert button` take nothing back.
        let before = self.subject.to_lowercase();
        let before = before.split("revert").next().unwrap_or_default().trim_end();
        let leads = before.is_empty()
            || before.ends_with([':', ']', ')', '-'])
            || ["partially", "partial", "partly", "temporarily"].contains(&before);
        !self.reverts.is_empty()
            || (leads && opening.iter().any(|it| is_verb(it)))
            || opening.get(..2).is_some_and(is_pair)
    }

    /// The subject that `Revert "…"` quotes.
    pub(crate) fn reverted_subject(&self) -> Option<&str> {
        let (_, rest) = self.subject.split_once('"').filter(|_| self.is_revert())?;
        Some(rest.rsplit_once('"').map_or(rest, |(quoted, _)| quoted))
    }

    /// The id of the commit that it reverts, or else its subject.
    pub(crate) fn reverted_name(&self) -> Option<&str> {
        self.reverts.first().map(String::as_str).or(self.reverted_subject().map(without_number))
    }

    /// Whether it names a commit, by id or by subject, as one that it takes back.
    pub(crate) fn reverts_commit(&self, other: &Commit) -> bool {
        let is_in_subject = || other.id.get(..7).is_some_and(|id| self.subject.contains(id));
        let is_quoted = || {
            self.reverted_subject()
                .is_some_and(|it| without_number(it) == without_number(&other.message.subject))
        };
        self.reverts.iter().any(|id| other.id.starts_with(id))
            || is_in_subject() && self.is_revert()
            || self.subject.contains('"') && is_quoted()
    }

    /// Whether it says that it mends behaviour.
    pub(crate) fn is_fix(&self) -> bool {
        has_any(&self.subject, FIXES) && !self.is_chore()
    }

    pub(crate) fn is_chore(&self) -> bool {
        has_any(&self.subject, CHORES)
    }

    /// Whether it says why, and not only what.
    pub(crate) fn has_reason(&self) -> bool {
        // The list of a squashed branch's subjects says only what.
        let is_list = self.body.starts_with(['*', '-']);
        let is_long = self.body.split(' ').count() >= WORDS_OF_A_REASON
            // Some scripts put no space between words.
            || self.body.chars().filter(|it| *it >= '\u{3000}').count() >= 2 * WORDS_OF_A_REASON;
        (is_long && !is_list) || self.names_cause()
    }

    pub(crate) fn names_cause(&self) -> bool {
        let texts = [self.subject.to_lowercase(), self.body.to_lowercase()];
        CAUSES.iter().any(|cause| texts.iter().any(|text| text.contains(cause)))
    }
}

/// A subject less the number that a squashed merge adds to it.
pub(crate) fn without_number(subject: &str) -> &str {
    subject.split(" (#").next().unwrap_or_default()
}

/// The lower-case words of a text.
pub(crate) fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|it| !it.is_empty()).map(str::to_lowercase)
}

/// Whether a text has one of the words of a list.
pub(crate) fn has_any(text: &str, list: &str) -> bool {
    words(text).any(|word| is_in(list, &word))
}

pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

fn is_filler(line: &str) -> bool {
    let lower = line.to_lowercase();
    let is_trailer = lower.split_once(": ").is_some_and(|(key, value)| {
        (key.ends_with("-by") && !key.contains(' '))
            || (is_in(TRAILERS, key) && value.split(' ').count() <= 3)
    });
    let is_reference = |word: &str| {
        word.contains("://")
            || (word.contains(['#', '-']) && word.contains(|it: char| it.is_ascii_digit()))
            || words(word).all(|it| is_in(REFERENCES, &it))
    };
    let is_boilerplate =
        |start: &&str| lower.starts_with(start) && lower.split(' ').count() <= WORDS_OF_A_REASON;
    is_trailer || lower.split(' ').all(is_reference) || BOILERPLATE.iter().any(is_boilerplate)
}

/// What follows git's own sentence on its line, where people often give the reason.
fn without_revert_notice(line: &str) -> &str {
    let ends = ["This reverts commit ", "changes made to "];
    let Some(rest) = ends.iter().find_map(|it| line.trim_start().strip_prefix(it)) else {
        return line;
    };
    let after = rest.trim_start_matches(|it: char| it.is_ascii_hexdigit());
    if rest.len() - after.len() < 7 {
        return line;
    }
    let after = after.trim_start_matches(['.', ',', ' ']);
    after.strip_prefix("reversing").unwrap_or(after)
}

fn reverted_ids(text: &str) -> Vec<String> {
    let words: Vec<String> = words(text).collect();
    let is_id = |word: &str| word.len() >= 7 && word.bytes().all(|it| it.is_ascii_hexdigit());
    let named = words.windows(3).filter(|it| it[0] == "reverts" && it[1] == "commit");
    named.map(|it| it[2].clone()).filter(|it| is_id(it)).collect()
}

/// Nothing in the result can pass for another line, steer a terminal or hide from a reader.
fn one_line<'a>(lines: impl IntoIterator<Item = &'a str>, most_bytes: usize) -> String {
    let is_gap = |it: char| {
        it.is_whitespace()
            || it.is_control()
            || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
    };
    let words = lines.into_iter().flat_map(|line| line.split(is_gap)).filter(|it| !it.is_empty());
    let mut line = words.collect::<Vec<_>>().join(" ");
    if line.len() > most_bytes {
        line.truncate(line.floor_char_boundary(most_bytes));
        line.push('…');
    }
    line
}
