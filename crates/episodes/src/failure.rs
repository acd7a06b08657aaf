//! A command that failed: the line that says why, and how the same failure is known again.

use moorline_tree::ContentHash;

use crate::action::{Outcome, Status};
use crate::command::Command;
use crate::text::{excerpt, is_in, words};

const ERROR_CHARS: usize = 240;
/// Words that say that something went wrong, and not what.
const EMPTY_WORDS: &str = "a above an and assert assertion assertionerror at be build by call can \
    cannot code command compile could due e err error errors exit exited fail failed failure failures \
    false fatal for found from has in is it last line make most no none not npm of on or passed \
    previous process recent recipe s see status target test tests that the thread to traceback true \
    warning warnings was with";
const CAUSES: &str = "\
    not found|no such|denied|cannot |can't |could not|couldn't|unable to|refused|\
    not set|not installed|not recognized|missing|timed out";
/// How the lines start that say outright that a run failed.
const VERDICTS: &str = "Traceback (most recent|FAILED |FAIL\t|FAIL |--- FAIL|test result: FAILED|\
    error[|error: |Error: |ERROR: |fatal: |npm ERR!|npm error|make: ***|BUILD FAIL|panic: ";
/// Programs whose name says nothing of what is run.
const INTERPRETERS: &str = "bash bun deno node perl php python ruby sh zsh";

/// A command that failed.
#[derive(Debug)]
pub struct FailedCommand {
    pub(crate) purpose: Vec<String>,
    /// The line of its output that best says why, masked.
    pub(crate) error: String,
}

impl FailedCommand {
    /// The failure of a command that does work, by its status or, where a pipe or the client hides
    /// that, by its output.
    pub fn of(command: &Command, outcome: &Outcome, redact: bool) -> Option<Self> {
        let has_failed = match outcome.status {
            Status::Failed => true,
            Status::Unfinished => false,
            Status::Passed if !command.hides_status() => false,
            Status::Passed | Status::Unknown => outcome.output.lines().any(is_verdict),
        };
        let purpose = command.purpose().filter(|_| has_failed)?;
        // Masked as a whole, since a credential may be named on another line.
        let output = without_colours(&excerpt(&outcome.output, 16_000, redact));
        let error = excerpt(error_line(&output), ERROR_CHARS, redact);
        // The shell never got as far as the command.
        (!error.contains("cd:")).then_some(Self { purpose, error })
    }

    /// The hash of its error, if that says enough to be known again under any command.
    pub(crate) fn error_signature(&self) -> Option<String> {
        let terms = terms(&self.error);
        let is_telling = terms.iter().filter(|it| !is_in(EMPTY_WORDS, it)).count() >= 2;
        (is_telling && !is_tally(&self.error)).then(|| ContentHash::of(&terms).hex(8))
    }

    pub(crate) fn command_signature(&self) -> String {
        ContentHash::of(&self.purpose).hex(7)
    }

    /// Whether another error has most of this one's words.
    pub(crate) fn resembles(&self, error: &str) -> bool {
        let telling = |error: &str| {
            let mut terms = terms(error);
            terms.retain(|it| !is_in(EMPTY_WORDS, it));
            terms
        };
        let (own, other) = (telling(&self.error), telling(error));
        let shared = own.iter().filter(|it| other.contains(it)).count();
        // Two errors that say nothing are no reason to think that their cause is one.
        shared > 0 && 3 * shared >= 2 * own.len().max(other.len())
    }

    /// Words by which to search for what has been written about it.
    pub fn keywords(&self) -> String {
        let purpose =
            self.purpose.iter().filter(|it| !it.contains('\n')).take(3).map(String::as_str);
        purpose.chain([&*self.error]).collect::<Vec<_>>().join(" ")
    }

    /// How surely a text is about this failure: 2 if it quotes the error, 1 if it names the
    /// command, and 3 for both.
    pub fn fit(&self, text: &str) -> u32 {
        let (own, said) = (terms(&self.error), terms(text));
        let has_run =
            |run: &[String]| !run.is_empty() && said.windows(run.len()).any(|it| it == run);
        let is_telling =
            |run: &&[String]| run.iter().filter(|it| !is_in(EMPTY_WORDS, it)).count() >= 2;
        // `ECONNREFUSED`, `E0599` and `DATABASE_URL` stand for their errors.
        let is_code = |word: &&str| {
            word.len() >= 5
                && word.starts_with(|it: char| it.is_ascii_uppercase())
                && !word.contains(char::is_lowercase)
                && (word.starts_with('E')
                    || word.contains(|it: char| it == '_' || it.is_ascii_digit()))
                && !is_in(EMPTY_WORDS, &word.to_lowercase())
        };
        let quotes_error = own.windows(own.len().clamp(2, 4)).filter(is_telling).any(has_run)
            || words(&self.error).filter(is_code).any(|code| words(text).any(|it| it == code));
        let name = match &self.purpose[..] {
            [program, script, ..] if is_in(INTERPRETERS, program) => terms(script),
            [program, ..] if is_in(INTERPRETERS, program) => Vec::new(),
            [program, verb, ..] if !verb.contains(['/', '.', '\n']) => {
                terms(&format!("{program} {verb}"))
            }
            other => other.first().map(|it| terms(it)).unwrap_or_default(),
        };
        let said_plainly: Vec<&String> = said.iter().filter(|it| *it != "run").collect();
        let is_plain_word =
            matches!(&name[..], [one] if is_in("go make just task build test check", one));
        let names_command = if is_plain_word {
            text.contains(&format!("`{}`", name[0]))
        } else {
            !name.is_empty()
                && said_plainly.windows(name.len()).any(|it| it.iter().copied().eq(&name))
        };
        2 * u32::from(quotes_error) + u32::from(names_command)
    }
}

/// A line's words in lower case, without the numbers and folders that differ from run to run.
fn terms(line: &str) -> Vec<String> {
    let names = line
        .split_whitespace()
        .filter_map(|it| it.trim_end_matches('/').rsplit(['/', '\\']).next());
    let is_steady = |word: &&str| !word.starts_with(|it: char| it.is_ascii_digit());
    names.flat_map(words).filter(is_steady).map(str::to_lowercase).collect()
}

fn is_verdict(line: &str) -> bool {
    let line = without_colours(line);
    let counts_failures = || {
        let all: Vec<&str> = words(&line).collect();
        all.windows(2)
            .any(|it| is_in("failed failing", it[1]) && it[0].parse::<u32>().is_ok_and(|it| it > 0))
    };
    VERDICTS.split('|').any(|it| line.starts_with(it))
        || [": command not found", ": No module named ", ": error TS", ": error: "]
            .iter()
            .any(|it| line.contains(it))
        || is_exception(&line)
        || counts_failures()
}

/// `ValueError: …`, as Python, Java and JavaScript write it.
fn is_exception(line: &str) -> bool {
    let name = line.split_once(": ").map_or(line, |it| it.0);
    let name = name.split(" [").next().unwrap_or(name);
    let is_typed =
        ["Error", "Exception"].iter().any(|it| name.len() > it.len() && name.ends_with(it));
    let is_qualified = name.contains('.')
        && name.rsplit('.').next().is_some_and(|it| it.starts_with(char::is_uppercase))
        && name != line;
    (is_typed || is_qualified) && name.chars().all(|it| it.is_alphanumeric() || "._".contains(it))
}

/// `3 failed, 10 passed in 2s`.
fn is_tally(line: &str) -> bool {
    let is_count = |word: &str| {
        word.starts_with(|it: char| it.is_ascii_digit())
            || is_in(EMPTY_WORDS, &word.to_lowercase())
            || is_in(
                "deselected expected filtered ignored measured out result skipped total xfailed xpassed",
                word,
            )
    };
    words(line).all(is_count)
}

/// The last exception, or else the first line that names a cause, or else the last line.
fn error_line(output: &str) -> &str {
    let lines = || {
        output
            .lines()
            .map(|it| it.strip_prefix("E  ").unwrap_or(it).trim())
            .filter(|it| it.contains(char::is_alphabetic))
    };
    let with = |cues: &str| {
        lines().find(|line| {
            let line = line.to_lowercase();
            cues.split('|').any(|it| line.contains(it))
                && !is_tally(&line)
                && !line.contains("warning")
        })
    };
    let after_panic = || lines().skip_while(|it| !it.contains("panicked at")).nth(1);
    (lines().rfind(|it| is_exception(it)))
        .or_else(after_panic)
        .or_else(|| with("error:|error[|error ts|fatal:|panic:|no module named"))
        .or_else(|| with(CAUSES))
        .or_else(|| with("error|fail|err!"))
        .or_else(|| lines().next_back())
        .unwrap_or_default()
}

fn without_colours(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next().unwrap_or_default();
    let others =
        parts.map(|it| it.split_once(|it: char| it.is_ascii_alphabetic()).map_or("", |it| it.1));
    std::iter::once(first).chain(others).collect()
}
