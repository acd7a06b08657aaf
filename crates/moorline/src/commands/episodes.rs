//! `episodes`: the pieces of work that were read from agents' transcripts.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use moorline_episodes::{Capture, Taken, past, quote};
use moorline_memory::episodes::{Doomed, Episode};
use moorline_memory::{Memory, Mode};
use moorline_moored::no_working_tree;
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::terminal::{self, ProgressBar, bold, counted, dim, one_line, plain};
use crate::{settings, setup};

/// How deep a folder is searched for transcripts.
const FOLDER_DEPTH: usize = 8;

#[derive(Subcommand)]
pub(super) enum Episodes {
    /// List this project's episodes: the newest, or those that match some words
    List {
        /// What the work was about
        words: Vec<String>,
        /// The most to show
        #[arg(short = 'n', long, default_value_t = 20)]
        limit: usize,
    },
    /// Show an episode in full
    Show {
        /// Its id
        id: String,
    },
    /// Take in this project's past sessions of Claude Code, Codex and Gemini CLI
    Take {
        /// Transcripts, or folders of them [default: those that the clients keep for this project]
        paths: Vec<PathBuf>,
    },
    /// Erase episodes for good
    Erase {
        /// The ids of episodes, or of whole sessions
        #[arg(required_unless_present = "all")]
        ids: Vec<String>,
        /// Every episode of this project
        #[arg(long, conflicts_with = "ids")]
        all: bool,
        /// Confirm that they cannot be brought back
        #[arg(short, long)]
        yes: bool,
    },
}

impl Episodes {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::List { words, limit } => list(session, &words.join(" "), limit),
            Self::Show { id } => {
                let episode = caught_up(session)?.episodes().get(&id)?;
                session.show(&json!(episode), |_| in_full(&episode))
            }
            Self::Take { paths } => {
                let below = |path: &PathBuf| {
                    if path.is_dir() {
                        past::transcripts_in(path, FOLDER_DEPTH)
                    } else {
                        vec![path.clone()]
                    }
                };
                let files = if paths.is_empty() {
                    past_sessions(session)
                } else {
                    paths.iter().flat_map(below).collect()
                };
                let taken = take(session, &files)?;
                let result =
                    json!({ "status": "ok", "transcripts": files.len(), "episodes": taken });
                session.show(&result, |_| describe(files.len(), taken))
            }
            Self::Erase { ids, all, yes } => {
                if !yes && !session.settings.flag(&settings::ALLOW_DESTRUCTIVE) {
                    return Err(Failure::usage(
                        "this erases for good, so nothing was done",
                        "Run it again with --yes.",
                    ));
                }
                let doomed = if all { Doomed::All } else { Doomed::Named(&ids) };
                let (deleted, warning) = caught_up(session)?.episodes().erase(doomed)?;
                let result = json!({ "status": "ok", "deleted": deleted, "warnings": Vec::from_iter(warning) });
                session.show(&result, |_| format!("Erased {}.", counted(deleted, "episode")))
            }
        }
    }
}

/// The store, with what a killed session left in its transcript.
fn caught_up(session: &Session) -> Result<Memory> {
    let call = session.call();
    let memory = call.memory()?;
    if let Some(checkout) =
        call.checkout().filter(|_| session.settings.flag(&settings::EPISODES_CAPTURE))
    {
        Capture::new(&memory, checkout, None).catch_up()?;
    }
    Ok(memory)
}

/// The transcripts that the clients on this machine keep of this project.
pub(super) fn past_sessions(session: &Session) -> Vec<PathBuf> {
    let options = &session.service.options;
    let Some((home, checkout)) = options.user_home.as_deref().zip(options.checkout.as_ref()) else {
        return Vec::new();
    };
    let folders = setup::clients(home).into_iter().filter_map(|it| it.transcripts);
    folders.flat_map(|(client, folder)| past::sessions(client, &folder, checkout)).collect()
}

/// One file that cannot be read is a failure, and one of many only a warning.
pub(super) fn take(session: &Session, files: &[impl AsRef<Path>]) -> Result<Taken> {
    let call = session.call();
    let checkout = call.checkout().ok_or_else(no_working_tree)?;
    if files.is_empty() {
        return Ok(Taken::default());
    }
    let (memory, bar) = (call.memory()?, ProgressBar::counting());
    moorline_memory::episodes::check_store(&memory.store)?;
    let mut capture = Capture::new(&memory, checkout, None);
    for (done, file) in (1..).zip(files) {
        match capture.take(file.as_ref()) {
            Err(error) if files.len() > 1 => terminal::tell("warning", &error.message),
            outcome => outcome?,
        }
        bar.show("Reading transcripts", done, files.len() as u64);
    }
    Ok(capture.taken)
}

pub(super) fn describe(files: usize, taken: Taken) -> String {
    let mut text = format!(
        "Read {}: {} added",
        counted(files as u64, "transcript"),
        counted(taken.added, "episode")
    );
    if taken.updated > 0 {
        let _ = write!(text, ", {} updated", taken.updated);
    }
    if taken.unknown_records > 0 {
        let _ = write!(
            text,
            "; {} of an unknown kind skipped",
            counted(taken.unknown_records, "record")
        );
    }
    text + "."
}

fn list(session: &Session, words: &str, limit: usize) -> Result<()> {
    let memory = caught_up(session)?;
    let found = if words.is_empty() {
        memory.episodes().latest(limit)?
    } else {
        let query = memory.query(words, Mode::Keyword, limit);
        memory.episodes().search(&query)?.into_iter().map(|it| it.0).collect()
    };
    let bookmarks = memory.episodes().bookmarks(usize::MAX)?;
    let unknown: u64 = bookmarks.iter().map(|it| it.position.unknown_records).sum();
    let result = json!({ "status": "ok", "count": found.len(), "episodes": found, "unknown_records": unknown });
    session.show(&result, |_| {
        let entry = |it: &Episode| format!("{}\n  {}\n", heading(it), plain(&quote(it, Some(words), 360)));
        let mut text: String = found.iter().map(entry).collect();
        if found.is_empty() {
            text.push_str("No episode. `moorline episodes take` reads past sessions, and setting `episodes.capture` new ones.\n");
        }
        if unknown > 0 {
            text.push_str(&dim(&format!("{} of an unknown kind skipped in the transcripts.", counted(unknown, "record"))));
        }
        text
    })
}

fn heading(episode: &Episode) -> String {
    let time = episode.started_at.timestamp().strftime("%Y-%m-%d %H:%M");
    let about = format!("{time} {}, session {}", episode.client, episode.session);
    format!("{} {}", bold(&one_line(&episode.id)), dim(&one_line(&about)))
}

fn in_full(episode: &Episode) -> String {
    let mut text = heading(episode);
    let mut add = |label: &str, said: &str| {
        let _ =
            write!(text, "\n{} {}", bold(&format!("{label}:")), plain(said).replace('\n', "\n  "));
    };
    add("Asked", &episode.asked);
    for remark in &episode.remarks {
        add(if remark.is_correction { "Corrected" } else { "Told" }, &remark.text);
    }
    for edit in &episode.edits {
        add("Edited", &edit.place().to_string());
    }
    for fix in &episode.fixes {
        add("Failed", &format!("{}\n{}", fix.failure.command, fix.failure.error));
        let edited = fix.edited.iter().map(|it| format!("after editing {it}"));
        let deeds = fix.ran.iter().map(|it| format!("after running {it}")).chain(edited);
        let lines: Vec<String> =
            fix.passed_as.iter().map(|it| format!("as {it}")).chain(deeds).collect();
        add("Passed", &lines.join("\n"));
    }
    if let Some(failing) = &episode.failing {
        add("Last seen failing", &format!("{}\n{}", failing.command, failing.error));
    }
    episode.closing.iter().for_each(|it| add("Closed", it));
    episode.last_words.iter().for_each(|it| add("Last said", it));
    text
}
