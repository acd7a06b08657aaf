//! What episodes have to say, unasked: a correction on the code at hand, or an earlier fix.

use std::collections::HashSet;

use moorline_memory::episodes::{Episode, Fix, Handle, Remark, path_endings};
use moorline_memory::{Memory, Result};
use moorline_tree::{Checkout, ContentHash};

use crate::amendments::amendment_of;
use crate::failure::FailedCommand;
use crate::lesson::teaches;
use crate::places::{Source, Survival, survival_of};
use crate::text::{day, listed, one_line, quoted, words};

const EPISODES_CONSIDERED: usize = 40;
/// The most characters of corrections in one line.
const CORRECTION_CHARS: usize = 420;
/// A correction in mere talk is about the code that the talk named only if it says this much.
const WORDS_IN_TALK: usize = 8;

/// One line worth saying.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reminder {
    /// The same for as long as it would be the same news.
    pub key: String,
    /// One line.
    pub text: String,
}

/// The user's latest corrections about these lines of a file, unless the episode that holds them
/// `is_known` to the agent.
pub fn correction_on(
    memory: &Memory,
    checkout: &Checkout,
    (path, lines): (&str, (u32, u32)),
    is_known: impl Fn(&Episode) -> bool,
) -> Result<Option<Reminder>> {
    let (mut names, file) = (memory.episodes().names()?, std::cell::OnceCell::new());
    let source = || file.get_or_init(|| Source::read(checkout.root(), path)).as_ref();
    if let Some(source) = (!names.is_empty()).then(source).flatten() {
        let present: HashSet<&str> = words(&source.text).chain(path_endings(path)).collect();
        names.retain(|name| present.contains(&**name));
    }
    let handles: Vec<_> =
        names.iter().map(|it| Handle::Name(it)).chain([Handle::File(path)]).collect();
    // A later correction may have overturned an earlier one, so only the last episode speaks.
    for episode in memory.episodes().with_handles(&handles, EPISODES_CONSIDERED)? {
        let mut corrections = episode.corrections().filter(|it| teaches(&it.text)).peekable();
        let Some(source) = corrections.peek().and_then(|_| source()) else { continue };
        let on_lines = |it| Some((it, subject(&episode, it, source, (path, lines))?));
        let found: Vec<(&Remark, Option<&str>)> = corrections.filter_map(on_lines).collect();
        let Some((_, symbol)) = found.last() else { continue };
        if is_known(&episode) {
            return Ok(None);
        }
        let edits = episode
            .edits
            .iter()
            .filter(|it| it.path == path && (symbol.is_none() || it.symbol.as_deref() == *symbol));
        let doubt = if survival_of(edits, &source.text) == Survival::Gone {
            "; that code has changed since"
        } else {
            ""
        };
        let texts: Vec<&str> = found.iter().map(|it| &*it.0.text).collect();
        let place = one_line(symbol.unwrap_or(path), 100);
        if let Some(later) = amendment_of(memory, &episode)? {
            return Ok((!is_known(&later)).then(|| Reminder {
                key: format!("amendment {}", later.id),
                text: format!(
                    "A later session ({}) seems to amend what the user said about {place} (`why` has both): {}",
                    day(later.ended_at),
                    quote(&later, None, CORRECTION_CHARS)
                ),
            }));
        }
        let day = day(episode.ended_at);
        return Ok(Some(Reminder {
            key: format!("correction {}", ContentHash::of(&texts).hex(8)),
            text: format!(
                "The user corrected an agent about {place} ({day}{doubt}): {}",
                latest(&texts, CORRECTION_CHARS)
            ),
        }));
    }
    Ok(None)
}

/// Whether a correction is about these lines, and if it is about a symbol there, which.
#[allow(clippy::option_option, reason = "the file is a subject too")]
fn subject<'s>(
    episode: &Episode,
    remark: &Remark,
    source: &'s Source,
    (path, lines): (&str, (u32, u32)),
) -> Option<Option<&'s str>> {
    let in_view =
        || source.symbols().iter().filter(|it| it.line_start <= lines.1 && lines.0 <= it.line_end);
    let mut places = remark.places.iter().filter(|it| it.path == path).peekable();
    if places.peek().is_some() {
        return places.find_map(|place| match &place.symbol {
            Some(symbol) => {
                in_view().find(|it| it.qualname == *symbol).map(|it| Some(&*it.qualname))
            }
            None => Some(None),
        });
    }
    let is_talk = episode.edits.is_empty() && words(&remark.text).count() >= WORDS_IN_TALK;
    let names = || remark.names.iter().chain(episode.names.iter().filter(|_| is_talk));
    // Where the edits say which symbol was meant, a name in passing says no more.
    let declared =
        || in_view().find(|symbol| symbol.parent.is_some() && names().any(|it| *it == symbol.name));
    let is_spelt = remark.places.is_empty() && names().any(|it| source.text.contains(&**it));
    let names_file = || path_endings(path).any(|ending| names().any(|it| it == ending));
    (is_spelt.then(declared).flatten().map(|it| Some(&*it.qualname)))
        .or_else(|| names_file().then_some(None))
}

/// As many of the last texts as fit, in their order.
fn latest(texts: &[&str], most: usize) -> String {
    let (mut room, mut shown) = (most, Vec::new());
    for text in texts.iter().rev() {
        let line = quoted(text, most);
        let size = line.chars().count();
        if size > room && !shown.is_empty() {
            break;
        }
        room = room.saturating_sub(size);
        shown.insert(0, line);
    }
    let more = if shown.len() < texts.len() { " (`why` has more)" } else { "" };
    shown.join(", then ") + more
}

/// What made this failure pass the last time, in an episode that is not `is_known` to the agent.
pub fn earlier_fix(
    memory: &Memory,
    failed: &FailedCommand,
    is_known: impl Fn(&Episode) -> bool,
) -> Result<Option<Reminder>> {
    let (command, error) = (failed.command_signature(), failed.error_signature());
    let handles: Vec<_> = error.iter().chain([&command]).map(|it| Handle::Failure(it)).collect();
    let mut episodes = memory.episodes().with_handles(&handles, EPISODES_CONSIDERED)?;
    episodes.retain(|it| !is_known(it));
    let fit = |fix: &Fix| {
        let is_same_error = error.as_ref().is_some_and(|it| fix.signatures.contains(it));
        // A command that says nothing of its failure is known by its name, unless code was at fault.
        let is_mute = error.is_none() && fix.edited.is_empty() && fix.signatures.len() == 1;
        let is_same_command = fix.signatures.contains(&command)
            && (is_same_error || is_mute || failed.resembles(&fix.failure.error));
        2 * u8::from(is_same_error) + u8::from(is_same_command)
    };
    let fixes = episodes
        .iter()
        .flat_map(|episode| episode.fixes.iter().rev().map(move |fix| (episode, fix)));
    let best = fixes.filter(|it| fit(it.1) > 0).min_by_key(|it| std::cmp::Reverse(fit(it.1)));
    Ok(best.map(|(episode, fix)| Reminder {
        key: format!("fix {}", error.as_ref().unwrap_or(&command)),
        text: format!("On {}, {}", day(episode.ended_at), told(fix, fit(fix) == 1)),
    }))
}

/// The error is left out where the agent has just seen it.
fn told(fix: &Fix, with_error: bool) -> String {
    let mut deeds = Vec::new();
    if !fix.ran.is_empty() {
        let last = &fix.ran[fix.ran.len().saturating_sub(3)..];
        deeds.push(format!("running {}", listed(last.iter().map(|it| quoted(it, 100)), 3)));
    }
    if !fix.edited.is_empty() {
        deeds.push(format!(
            "editing {}",
            listed(fix.edited.iter().map(|it| one_line(&it.to_string(), 80)), 3)
        ));
    }
    let how = if with_error {
        format!("with {}", quoted(&fix.failure.error, 120))
    } else {
        "this way".to_owned()
    };
    let passed_as =
        fix.passed_as.as_ref().map(|it| format!(" as {}", quoted(it, 160))).unwrap_or_default();
    let after =
        if deeds.is_empty() { String::new() } else { format!(" after {}", deeds.join(" and ")) };
    format!("{} failed {how}, and passed{passed_as}{after}.", quoted(&fix.failure.command, 100))
}

/// An episode's most telling words as they stand, on one line of about `most` characters. Those
/// that share words with the `question` are preferred.
pub fn quote(episode: &Episode, question: Option<&str>, most: usize) -> String {
    let question = question.unwrap_or_default().to_lowercase();
    let asked_of: HashSet<&str> = words(&question).filter(|it| it.len() > 3).collect();
    // Each part has its weight, its label and its text, in the order in which it was said.
    let mut parts = vec![(2, "Asked", episode.asked.clone())];
    let remarks = episode.remarks.iter();
    parts.extend(remarks.map(|it| {
        if it.is_correction {
            (4, "Corrected", it.text.clone())
        } else {
            (1, "Told", it.text.clone())
        }
    }));
    parts.extend(episode.fixes.iter().map(|it| (1, "", told(it, true))));
    parts.extend(episode.closing.iter().map(|it| (3, "Closed", it.clone())));
    parts.extend(episode.last_words.iter().map(|it| (2, "Last said", it.clone())));
    let mut order: Vec<usize> = (0..parts.len()).filter(|it| !parts[*it].2.is_empty()).collect();
    order.sort_by_cached_key(|at| {
        let text = parts[*at].2.to_lowercase();
        let answers = words(&text).any(|it| asked_of.contains(it));
        // The last correction and the closing message come before any other.
        let is_last = parts[at + 1..].iter().all(|it| it.0 != parts[*at].0) && parts[*at].0 > 2;
        std::cmp::Reverse((is_last, parts[*at].0 + 2 * u8::from(answers), *at))
    });
    let (mut room, mut shown) = (most, Vec::new());
    for (rank, at) in order.iter().enumerate() {
        let (_, label, text) = &parts[*at];
        let share = if rank == 0 && order.len() > 1 { room * 2 / 3 } else { room };
        let share =
            if *label == "Asked" && rank + 1 < order.len() { share.min(160) } else { share };
        if share >= 48 || shown.is_empty() {
            let share = share.saturating_sub(label.len() + 5);
            let line = if label.is_empty() {
                one_line(text, share)
            } else {
                format!("{label}: {}", quoted(text, share))
            };
            room = room.saturating_sub(line.chars().count() + 1);
            shown.push((at, line));
        }
    }
    shown.sort();
    shown.into_iter().map(|it| it.1).collect::<Vec<_>>().join(" ")
}
