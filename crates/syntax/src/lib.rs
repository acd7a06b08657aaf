//! One file's text to symbols, references and fingerprints.
//!
//! Every language is reduced to the same [`FileRecord`], so that names are resolved by one piece of code.
//! Nothing here looks at another file or does I/O: a record depends on the text, on [`Language::of_path`] and
//! on [`is_test_path`] alone, and can be cached under those and [`VERSION`].

mod allowance;
mod config;

mod fingerprint;
mod finish;
mod language;
mod languages;
mod parse;
mod record;
mod recorder;
mod summary;
mod tokens;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use fingerprint::Fingerprint;
pub use language::{Language, is_test_path};
pub use record::*;
pub use tokens::Token;

use allowance::Budget;
use languages::Frontend;
use parse::{Lines, Parsed};
use recorder::Recorder;

/// Rises whenever the same text would give another record.
pub const VERSION: u32 = 1;

/// How long the parser may run, and then the walk over its tree. Ordinary files take milliseconds.
const PARSE_LIMIT: Duration = Duration::from_secs(5);

/// Offsets are 32 bits wide, and a syntax tree takes up to 200 times the size of its text.
const MAX_BYTES: usize = 16 << 20;
/// Trees up to this depth are walked on the caller's stack.
const SHALLOW: usize = 80;
const STACK_PER_LEVEL: usize = 32 << 10;

/// Why a file gives no record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    /// Its name is of no known language.
    #[error("not in a supported language")]
    Unsupported,
    /// It holds NUL bytes.
    #[error("binary content")]
    Binary,
    /// It is generated code on very long lines.
    #[error("minified")]
    Minified,
    /// It is too long to parse.
    #[error("larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// It nests beyond any reasonable depth.
    #[error("nested too deeply")]
    TooDeep,
    /// It has a configuration format, but too many keys to be configuration.
    #[error("data rather than configuration: more than {} keys", config::MAX_KEYS)]
    TooManyKeys,
    /// Reading it ran out of time.
    #[error("parsing took too long")]
    TimedOut,
}

/// Reads `text` as the file at `path`, of which only the name and folders' names matter.
pub fn extract(path: &str, text: &str) -> Result<FileRecord, Skip> {
    extract_within(path, text, PARSE_LIMIT)
}

/// [`extract`] with another limit on its time.
pub fn extract_within(path: &str, text: &str, limit: Duration) -> Result<FileRecord, Skip> {
    let language = admit(path, text)?;
    if language.is_config() {
        return config::extract(language, text);
    }
    with_tree(language, text, limit, |frontend, parsed| {
        let mut recorder =
            Recorder::new(FileRecord::empty(language, text), Budget::new(text, limit));
        recorder.record.has_errors = parsed.has_errors;
        recorder.in_test_file = is_test_path(path);
        (frontend.extract)(parsed.root(), &mut recorder);
        finish::finish(recorder, frontend, parsed)
    })?
}

/// The normalised tokens of a source file, with their lines. Compare runs with [`Fingerprint::of_tokens`].
///
/// Configuration files are [`Skip::Unsupported`]: their tokens would be their values.
pub fn tokens(path: &str, text: &str) -> Result<Vec<Token<'static>>, Skip> {
    with_tree(admit(path, text)?, text, PARSE_LIMIT, |frontend, parsed| {
        let tokens = tokens::normalise(parsed.root(), frontend.treat);
        tokens.into_iter().map(|token| with_lines(token, parsed.lines())).collect()
    })
}

fn with_lines(token: Token<'_>, lines: &Lines) -> Token<'static> {
    let mut token = token.into_owned();
    token.line = lines.at(token.bytes.start);
    token.end_line = lines.at(token.bytes.end.saturating_sub(1)).max(token.line);
    token
}

fn admit(path: &str, text: &str) -> Result<Language, Skip> {
    let language = Language::of_path(path).ok_or(Skip::Unsupported)?;
    if text.len() > MAX_BYTES {
        return Err(Skip::TooLarge);
    }
    // Source may hold a stray NUL in a string; binary data is full of them.
    if memchr::memchr_iter(0, text.as_bytes()).count() * 200 > text.len() {
        return Err(Skip::Binary);
    }
    if language == Language::JavaScript && is_minified(text) {
        return Err(Skip::Minified);
    }
    Ok(language)
}

/// Whether most of the text is on very long lines of code. One long string or table does not make it so.
fn is_minified(text: &str) -> bool {
    let is_packed =
        |line: &&str| line.len() > 1000 && line.matches([';', '{', '(']).count() * 100 > line.len();
    text.lines().filter(is_packed).map(str::len).sum::<usize>() * 2 > text.len()
}

fn with_tree<T: Send>(
    language: Language,
    text: &str,
    limit: Duration,
    walk: impl FnOnce(&Frontend, &Parsed<'_>) -> T + Send,
) -> Result<T, Skip> {
    let frontend = languages::frontend(language).ok_or(Skip::Unsupported)?;
    let parse = |read: &str| Parsed::new(&frontend.grammar, text, read, limit);
    let mut parsed = parse((frontend.quirks.before_parsing)(text).as_deref().unwrap_or(text))?;
    if parsed.has_errors
        && let Some(mended) = (frontend.quirks.after_errors)(parsed.root(), text)
    {
        parsed = parse(&mended).ok().filter(|again| !again.has_errors).unwrap_or(parsed);
    }
    if parsed.depth <= SHALLOW {
        return Ok(walk(frontend, &parsed));
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(parsed.depth * STACK_PER_LEVEL);
        let walker =
            thread.spawn_scoped(scope, || walk(frontend, &parsed)).map_err(|_| Skip::TooDeep)?;
        Ok(walker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
