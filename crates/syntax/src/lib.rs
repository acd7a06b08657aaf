//! One file's text to symbols, references and fingerprints.
//!
//! Every language is reduced to the same [`FileRecord`], so that names are resolved by one piece of code.
//! Nothing here looks at another file or does I/O: a record depends on the text, on the path's ending and
//! on [`is_test_path`] alone, and can be cached under those and [`VERSION`].

// Some of what serves every language is needed only by those that are outlined.
#![cfg_attr(not(feature = "outlines"), allow(dead_code))]

mod config;
mod context;
mod cpu_limit;
mod edition;
mod embedded;
mod fingerprint;
mod finish;
mod language;
mod languages;
mod occurrences;
#[cfg(feature = "outlines")]
mod outline;
mod parse;
mod record;
mod recorder;
mod summary;
mod text_blocks;
mod tokens;
mod words;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use context::Tokens;
pub use edition::Edition;
pub use embedded::{component_name, is_component};
pub use fingerprint::Fingerprint;
pub use language::{Language, is_test_path};
pub use record::*;
pub use text_blocks::TextBlocks;
pub use tokens::Token;
pub use words::{Word, is_compound, words, words_outside_prose};

use cpu_limit::Budget;
use embedded::Host;
use languages::Frontend;
use parse::Parsed;
use recorder::Recorder;

/// Rises whenever the same text would give another record.
pub const VERSION: u32 = 3;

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
    /// It is named as a notebook, but is none, or is in another language.
    #[error("not a notebook of Python cells")]
    NoNotebook,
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
    extract_by(Edition::Current, path, text, limit)
}

fn extract_by(
    edition: Edition,
    path: &str,
    text: &str,
    limit: Duration,
) -> Result<FileRecord, Skip> {
    let language = admit(path, text)?;
    if language.is_config() {
        return config::extract(language, text, edition);
    }
    with_tree(edition, language, path, text, limit, |frontend, parsed| {
        let language = parsed.host.map_or(language, |host| host.language);
        let mut recorder =
            Recorder::new(FileRecord::empty(language, parsed.text), Budget::new(text, limit));
        recorder.record.has_errors = parsed.has_errors;
        recorder.explained = occurrences::Explained::within(parsed.text);
        recorder.in_test_file = is_test_path(path);
        (frontend.extract)(parsed.root(), &mut recorder);
        parsed.host.inspect(|host| host.record_uses(&mut recorder));
        let mut record = finish::finish(recorder, frontend, parsed, edition)?;
        parsed.host.inspect(|host| host.place(&mut record, text));
        Ok(record)
    })?
}

/// The normalised tokens of a source file, with their lines. Compare runs with [`Fingerprint::of_tokens`].
///
/// Configuration files are [`Skip::Unsupported`]: their tokens would be their values.
pub fn tokens(path: &str, text: &str) -> Result<Vec<Token<'static>>, Skip> {
    tokens_by(Edition::Current, path, text).map(|tokens| tokens.all)
}

fn tokens_by(edition: Edition, path: &str, text: &str) -> Result<Tokens, Skip> {
    let language = admit(path, text)?;
    with_tree(edition, language, path, text, PARSE_LIMIT, |frontend, parsed| {
        let tokens = tokens::of_file(parsed.root(), frontend.treat, edition);
        Tokens::new(parsed, tokens, language)
    })
}

fn admit(path: &str, text: &str) -> Result<Language, Skip> {
    let language = Language::of(path, text).ok_or(Skip::Unsupported)?;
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
    edition: Edition,
    language: Language,
    path: &str,
    text: &str,
    limit: Duration,
    walk: impl FnOnce(&Frontend, &Parsed<'_>) -> T + Send,
) -> Result<T, Skip> {
    let host = Host::of(path, text)?;
    let (language, text, code) =
        host.as_ref().map_or((language, text, text), |it| (it.language, &it.text, &it.stand_in));
    let frontend = language.frontend().ok_or(Skip::Unsupported)?;
    let parse = |read: &str| Parsed::new(&frontend.grammar, text, read, limit);
    let mut parsed = parse((frontend.quirks.before_parsing)(code).as_deref().unwrap_or(code))?;
    let respelt = (parsed.has_errors && edition == Edition::Current)
        .then(|| (frontend.quirks.respell)(code))
        .flatten();
    if let Some(respelt) = &respelt {
        parsed = parse(respelt)?;
    }
    let code = respelt.as_deref().unwrap_or(code);
    if parsed.has_errors
        && let Some(mended) = (frontend.quirks.after_errors)(parsed.root(), code)
    {
        parsed = parse(&mended).ok().filter(|again| !again.has_errors).unwrap_or(parsed);
    }
    if let Some(host) = &host {
        parsed = parsed.within(host);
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
