//! The terminal: data on standard output, everything else on standard error.

pub(crate) mod markdown;

mod freshness;
mod items;
mod progress;

use std::io::{IsTerminal, Read, Write};

pub(crate) use freshness::paint_diff;
pub(crate) use items::{render_item, render_list, wrap};
pub(crate) use progress::ProgressBar;
use serde_json::Value;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::environment;
use crate::failure::{Failure, Result};

/// The most that is read from standard input: one protocol message.
const MOST_INPUT_BYTES: u64 = 16 << 20;

/// Logs warnings, or what `--verbose` or `MOORLINE_LOG` asks for.
pub(crate) fn start_logging(verbose: bool) {
    let filter = log_filter(if verbose { Level::DEBUG } else { Level::WARN });
    let lines = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(std::io::stderr);
    tracing_subscriber::registry().with(lines).with(filter).init();
}

/// What `MOORLINE_LOG` asks for, or else our own events up to a level.
pub(crate) fn log_filter(ours: Level) -> Targets {
    let asked = environment::variable("MOORLINE_LOG").and_then(|targets| targets.parse().ok());
    asked.unwrap_or_else(|| Targets::new().with_target("moorline", ours))
}

/// Prints a result: as JSON, or in `render`'s words with its caveats on standard error.
pub(crate) fn show(
    json: bool,
    result: &Value,
    render: impl FnOnce(&Value) -> String,
) -> Result<()> {
    if json {
        return print_json(result);
    }
    print(&render(result))?;
    for (key, label) in [("warnings", "warning"), ("degraded", "degraded")] {
        list(&result[key]).iter().filter_map(Value::as_str).for_each(|text| tell(label, text));
    }
    Ok(())
}

/// Prints JSON, in which even the letters that JSON lets stand cannot steer a terminal.
pub(crate) fn print_json(value: &Value) -> Result<()> {
    let json =
        if std::io::stdout().is_terminal() { format!("{value:#}") } else { value.to_string() };
    print(&escape_steering(&json, |letter| format!("\\u{:04x}", u32::from(letter))))
}

/// Prints lines whose user-given parts have been through [`plain`] or [`line`].
pub(crate) fn print(text: &str) -> Result<()> {
    writeln!(std::io::stdout().lock(), "{}", text.trim_end()).map_err(|it| unwritable(&it))
}

pub(crate) fn unwritable(error: &std::io::Error) -> Failure {
    match error.kind() {
        std::io::ErrorKind::BrokenPipe => Failure::BrokenPipe,
        _ => Failure::unavailable(
            format!("the output cannot be written: {error}"),
            "Check where it goes.",
        ),
    }
}

/// Says something beside the result.
pub(crate) fn tell(label: &str, message: &str) {
    let _ = writeln!(std::io::stderr().lock(), "{label}: {}", plain(message));
}

/// Asks a person at the terminal. Anything but a yes is a no.
pub(crate) fn confirm(question: &str) -> bool {
    let _ = write!(std::io::stderr(), "{} [y/N] ", plain(question));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

/// Standard input as text, however it was encoded.
pub(crate) fn read_input() -> Result<String> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Failure::usage(
            format!("standard input cannot be read: {cause}"),
            "Send UTF-8 text of at most 16 MiB.",
        )
    };
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(MOST_INPUT_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|it| unreadable(&it))?;
    if bytes.len() as u64 > MOST_INPUT_BYTES {
        return Err(unreadable(&"it is too long"));
    }
    let text = moorline_formats::decode_exactly(&bytes, moorline_formats::Encoding::default());
    Ok(text.map_err(|it| unreadable(&it))?.into_owned())
}

/// Users' text with whatever would steer a terminal made visible.
pub(crate) fn plain(text: &str) -> String {
    escape_steering(&text.replace("\r\n", "\n"), |letter| letter.escape_default().to_string())
}

fn escape_steering(text: &str, escape: impl Fn(char) -> String) -> String {
    let reorders = |letter| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if (letter.is_control() && !matches!(letter, '\n' | '\t')) || reorders(letter) {
            shown.push_str(&escape(letter));
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// Users' text as one harmless line.
pub(crate) fn one_line(text: &str) -> String {
    plain(text).replace(['\n', '\t'], " ")
}

/// A value of a result as one harmless line.
pub(crate) fn line(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => one_line(text),
        other => plain(&other.to_string()),
    }
}

/// A list of a result, which is empty if it was left out.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// "1 note", "2 notes".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn bold(text: &str) -> String {
    styled("1", text)
}

pub(crate) fn alarming(text: &str) -> String {
    styled("31", text)
}

pub(crate) fn dim(text: &str) -> String {
    styled("2", text)
}

fn styled(code: &str, text: &str) -> String {
    let wanted = environment::variable("NO_COLOR").is_none()
        && environment::variable("TERM").is_some_and(|it| it != "dumb");
    if wanted && std::io::stdout().is_terminal() {
        format!("\x1b[{code}m{text}\x1b[0m")
    } else {
        text.to_owned()
    }
}
