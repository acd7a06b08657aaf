//! Whether some words speak of today.

use super::is_in;

/// How far into a page its status is looked for.
const HEAD_LINES: usize = 40;
const PAST_STATUS: &str = "superseded superceded deprecated rejected obsolete withdrawn replaced \
                           proposed draft archived abandoned historical";
const PAST_HEADINGS: [&str; 21] = [
    "changelog",
    "change log",
    "release notes",
    "release history",
    "version history",
    "what s new",
    "breaking change",
    "recent changes",
    "migrating",
    "migration guide",
    "migration from",
    "upgrading",
    "upgrade guide",
    "deprecated",
    "deprecations",
    "removed",
    "roadmap",
    "todo",
    "future work",
    "planned",
    "historical",
];
/// A decision tells of the state that it ended, and of what was not chosen.
const PAST_IN_A_DECISION: [&str; 6] =
    ["context", "problem", "considered", "alternative", "pros and cons", "option"];
const HISTORY: [&str; 47] = [
    "was removed",
    "were removed",
    "been removed",
    "we removed",
    "removed in",
    "was deleted",
    "were deleted",
    "been deleted",
    "we deleted",
    "was dropped",
    "been dropped",
    "we dropped",
    "is gone",
    "are gone",
    "renamed",
    "was moved",
    "were moved",
    "been moved",
    "has moved",
    "we moved",
    "moved from",
    "was replaced",
    "been replaced",
    "we replaced",
    "superseded",
    "migrated",
    "no longer",
    "formerly",
    "previously",
    "originally",
    "historically",
    "the historical",
    "the deleted",
    "the removed",
    "consolidated into",
    "were merged into",
    "used to be",
    "used to live",
    "used to have",
    "we used to",
    "the old",
    "the former",
    "prior to",
    "older versions",
    "earlier versions",
    "previous versions",
    "changed from",
];
const EXAMPLES: [&str; 12] = [
    "e g",
    "for example",
    "for instance",
    "such as",
    "like",
    "your",
    "create",
    "creates",
    "named",
    "called",
    "suppose",
    "generates",
];

/// Lower-case words outside backticks, with a space on either side of each.
fn spaced(text: &str) -> String {
    let prose = text.replace("``", "`").to_lowercase();
    let words =
        prose.split('`').step_by(2).flat_map(|it| it.split(|it: char| !it.is_alphanumeric()));
    words.filter(|it| !it.is_empty()).fold(" ".to_owned(), |text, word| text + word + " ")
}

fn has_any(text: &str, phrases: &[&str]) -> bool {
    let text = spaced(text);
    phrases.iter().any(|phrase| {
        text.match_indices(phrase)
            .any(|(at, _)| text[..at].ends_with(' ') && text[at + phrase.len()..].starts_with(' '))
    })
}

/// Whether a page's head gives it a status that is not in force.
pub(super) fn is_superseded(text: &str) -> bool {
    let lines = text.lines().take(HEAD_LINES).map(spaced).filter(|it| it.len() > 1);
    let mut follows_status = false;
    lines.into_iter().any(|line| {
        let status = line.strip_prefix(" status ").or(follows_status.then_some(line.as_str()));
        follows_status = line == " status ";
        status.and_then(|it| it.split_whitespace().next()).is_some_and(|it| is_in(PAST_STATUS, it))
            || line.starts_with(" superseded by ")
    })
}

/// Whether what stands under a heading is history or a plan.
pub(super) fn opens_the_past(heading: &str, is_decision: bool, is_title: bool) -> bool {
    let words = spaced(heading);
    let version = heading.trim_start_matches(['[', 'v']).trim_start_matches("Version ");
    let version = version.split([' ', ']']).next().unwrap_or_default();
    let is_release = version.split('.').count() == 3
        && version.split('.').all(|it| it.parse::<u16>().is_ok())
        && (heading.starts_with(['[', 'v', 'V']) || !heading.contains(char::is_alphabetic));
    is_release
        || is_in("history changes plan", words.trim())
        || PAST_HEADINGS.iter().any(|it| words[1..].starts_with(it))
        || (is_decision && !is_title && PAST_IN_A_DECISION.iter().any(|it| words.contains(it)))
}

/// Whether a sentence tells of what once was, and so names it on purpose.
pub(super) fn tells_history(sentence: &str) -> bool {
    has_any(sentence, &HISTORY)
}

/// Whether it tells the reader to keep away from what it names.
pub(crate) fn forbids(sentence: &str) -> bool {
    let words = spaced(sentence);
    [" do not ", " don t ", " never ", " avoid "].iter().any(|it| words.starts_with(it))
}

pub(super) fn gives_example(sentence: &str) -> bool {
    has_any(sentence, &EXAMPLES)
}
