//! `search`, `remember`, `recent` and `show`: the daily tools, for people.

use std::fmt::Write;
use std::io::IsTerminal;
use std::path::Path;

use clap::Args;
use clap::builder::PossibleValuesParser;
use moorline_memory::notes::{Kind, ReadScope, Scope, Tier, title_for};
use moorline_memory::when::When;
use moorline_moored::{Agenda, Obstacle, State, Unmoored};
use moorline_tools::results::{Hydrated, RecentNotes, Results, Stored, Storing};
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::terminal::{self, one_line, render_item, render_list};

#[derive(Args)]
pub(super) struct Search {
    /// A question, or exact words
    #[arg(required = true)]
    query: Vec<String>,
    /// How many hits, up to 50
    #[arg(short = 'n', long, default_value_t = 5)]
    limit: u32,
    /// Whose notes: hybrid is the project's and the global ones
    #[arg(long, default_value = "project", value_parser = words(ReadScope::ALL, ReadScope::as_str), ignore_case = true)]
    scope: String,
    /// Only this source; all leaves out history, the commits of this branch
    #[arg(long, value_parser = ["notes", "markdown", "history", "all"], ignore_case = true)]
    source: Option<String>,
    /// Only this tier [default: all but episodic, which hides handoffs]
    #[arg(long, value_parser = words(Tier::ALL, Tier::as_str), ignore_case = true, value_delimiter = ',')]
    tier: Vec<String>,
    /// Only notes of this kind
    #[arg(long, value_parser = words(Kind::ALL, Kind::as_str), ignore_case = true, value_delimiter = ',')]
    kind: Vec<String>,
    /// Only notes with this tag
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// Only what was updated from this time on
    #[arg(long, value_name = "TIME", value_parser = time)]
    since: Option<String>,
    /// Only what was updated up to this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<String>,
    /// Search the notes as they stood at this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    as_of: Option<String>,
    /// Show each hit's rank by words and by meaning
    #[arg(long)]
    explain: bool,
    /// Have a second model reorder the best hits: slower, more exact
    #[arg(long)]
    rerank: bool,
}

impl Search {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let arguments = json!({
            "query": self.query.join(" "), "limit": self.limit, "scope": self.scope,
            "source_filter": self.source, "tier_filter": unless_empty(self.tier), "kinds": self.kind,
            "tags": self.tag, "since": self.since, "until": self.until, "as_of": self.as_of,
            "explain": self.explain, "rerank": self.rerank, "summary_chars": summary_chars(session),
        });
        session.present("semantic_search", arguments, render_found).map(drop)
    }
}

fn render_found(results: &Results) -> String {
    let mut text = render_list(&results.items, "Nothing found.");
    if results.is_doubtful() {
        text.push_str("\nLow confidence: perhaps nothing stored answers this.");
    }
    if results.hint.is_some() {
        text.push_str("\nGlobal notes match too: add --scope hybrid.");
    }
    text
}

#[derive(Args)]
pub(super) struct Remember {
    /// The note, or its title and then the note; `-` or nothing reads it from standard input
    #[arg(num_args = 0..=2, value_name = "TEXT")]
    texts: Vec<String>,
    /// One line [default: the start of the note]
    #[arg(long)]
    title: Option<String>,
    /// The note, in place of TEXT
    #[arg(long, allow_hyphen_values = true)]
    content: Option<String>,
    /// What sort of knowledge it is
    #[arg(short, long, default_value = "fact", value_parser = words(Kind::ALL, Kind::as_str), ignore_case = true)]
    kind: String,
    /// A label to filter by
    #[arg(short, long, alias = "tags", value_delimiter = ',')]
    tag: Vec<String>,
    /// Code that the note is about: a path, `path::Name`, `path:10-20` or a unique name [default: what the text names]
    #[arg(short, long, alias = "anchors")]
    anchor: Vec<String>,
    /// A path or URL that the note rests on
    #[arg(long = "ref", value_name = "REF")]
    source_refs: Vec<String>,
    /// Who sees it: global is every project
    #[arg(long, default_value = "project", value_parser = words(Scope::ALL, Scope::as_str), ignore_case = true)]
    scope: String,
    /// A note that this one replaces
    #[arg(long, value_name = "ID")]
    supersedes: Vec<String>,
    /// Keep it as a file of the repository [default: as `moorline share --always` has set]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    shared: Option<bool>,
}

impl Remember {
    pub(super) fn run(mut self, session: &Session) -> Result<()> {
        let content = match self.content.or_else(|| self.texts.pop()) {
            None if std::io::stdin().is_terminal() => {
                return Err(Failure::usage(
                    "there is no note to save",
                    "moorline remember \"What is so, and why\"",
                ));
            }
            Some(text) if text != "-" => text,
            _ => terminal::read_input()?.trim_end().to_owned(),
        };
        let title = self.title.or_else(|| self.texts.pop());
        if !self.texts.is_empty() {
            return Err(Failure::usage(
                "the title or the note is given twice",
                "Quote each as one argument.",
            ));
        }
        let title = title.unwrap_or_else(|| title_for(&content, session.service.options.redact));
        let anchors: Vec<_> = self.anchor.into_iter().map(|it| from_here(it, session)).collect();
        let arguments = json!({
            "content": content, "title": title, "kind": self.kind, "tags": self.tag,
            "source_refs": self.source_refs, "scope": self.scope, "supersedes": self.supersedes,
            "provenance": "human-explicit", "anchors": anchors, "shared": self.shared,
        });
        session.present("remember_note", arguments, render_stored).map(drop)
    }
}

/// The tools' paths start at the project's root, and a person's at the current folder if they can.
pub(super) fn from_here(anchor: String, session: &Session) -> String {
    let path = anchor.split(':').next().unwrap_or_default();
    let is_relative = path.contains(['/', '.']) && Path::new(path).is_relative();
    let root = session.service.options.checkout.as_ref().map(moorline_tree::Checkout::root);
    let here = moorline_tree::canonical(Path::new(".")).ok();
    match here.filter(|here| root.is_some_and(|root| here != root && here.starts_with(root))) {
        Some(here) if is_relative && here.join(path).exists() => {
            here.join(&anchor).to_string_lossy().into_owned()
        }
        _ => anchor,
    }
}

fn render_stored(stored: &Stored) -> String {
    let item = &stored.item;
    let verb = if stored.action == Storing::Unchanged { "Already saved as" } else { "Saved" };
    let mut text = one_line(&format!("{verb} {}: {}", item.item_id, item.title));
    text.extend(
        item.note.iter().flat_map(|it| &it.origin).map(|file| format!("\n  in {}", one_line(file))),
    );
    for anchor in item.freshness().iter().flat_map(|it| &it.anchors) {
        let state = (anchor.state != State::Fresh).then(|| format!(" ({})", anchor.state.as_str()));
        let place = one_line(&anchor.reference);
        let _ = write!(text, "\n  moored to {place}{}", state.unwrap_or_default());
    }
    for Unmoored { name, reason, candidates, .. } in &stored.unmoored {
        let why = if *reason == Obstacle::Ambiguous { "ambiguous" } else { "unknown" };
        let options: Vec<_> = candidates.iter().map(|it| format!("--anchor {it}")).collect();
        let options = (!options.is_empty()).then(|| format!("; perhaps {}", options.join(" or ")));
        let row = one_line(&format!("{name} ({why}){}", options.unwrap_or_default()));
        let _ = write!(text, "\n  not moored to {row}");
    }
    for other in &stored.similar_notes {
        let other = one_line(&format!("{}: {}", other.item_id, other.title));
        let _ = write!(text, "\n  similar to {other}");
    }
    text
}

#[derive(Args)]
pub(super) struct Recent {
    /// How many notes, up to 50
    #[arg(short = 'n', long, default_value_t = 10)]
    limit: u32,
    /// Whose notes: hybrid is the project's and the global ones [default: project, and global preferences]
    #[arg(long, value_parser = words(ReadScope::ALL, ReadScope::as_str), ignore_case = true)]
    scope: Option<String>,
    /// Only notes of this tier
    #[arg(long, value_parser = words(Tier::ALL, Tier::as_str), ignore_case = true, value_delimiter = ',')]
    tier: Vec<String>,
    /// Only notes moored in this file or folder
    #[arg(long)]
    path: Vec<String>,
}

impl Recent {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let paths: Vec<_> = self.path.into_iter().map(|path| from_here(path, session)).collect();
        let arguments = json!({
            "limit": self.limit, "scope": self.scope, "tier_filter": unless_empty(self.tier), "paths": paths,
            "summary_chars": summary_chars(session),
        });
        session.present("recent_context", arguments, render_recent).map(drop)
    }
}

fn render_recent(RecentNotes { items, agenda, .. }: &RecentNotes) -> String {
    let notes = render_list(items, "No notes yet. Save one with `moorline remember`.");
    let Agenda { unread_handoffs, open_tasks, .. } = agenda;
    let handoffs = (unread_handoffs.iter())
        .map(|it| format!("Unread by {}: {} ({})", it.to_agent, it.title, it.memory_id));
    let tasks = open_tasks.iter().map(|it| format!("Task, {}: {} ({})", it.state, it.title, it.id));
    let waiting: Vec<String> = handoffs.chain(tasks).map(|it| one_line(&it)).collect();
    format!("{}\n\n{}", notes.trim_end(), waiting.join("\n"))
}

#[derive(Args)]
pub(super) struct Show {
    /// The id that a search or `recent` gave
    id: String,
}

impl Show {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let render = |hydrated: &Hydrated| render_item(&hydrated.item);
        session.present("hydrate", json!({ "item_id": self.id }), render).map(drop)
    }
}

/// A person pays nothing for a longer passage; `--json` gives what an agent would get.
fn summary_chars(session: &Session) -> Option<u32> {
    (!session.json).then_some(280)
}

fn unless_empty(words: Vec<String>) -> Option<Vec<String>> {
    Some(words).filter(|words| !words.is_empty())
}

/// Lets the parser refuse a wrong word as wrong usage, and a shell complete a right one.
fn words<T: Copy>(all: &[T], word: fn(T) -> &'static str) -> PossibleValuesParser {
    PossibleValuesParser::new(all.iter().copied().map(word))
}

fn time(text: &str) -> Result<String, String> {
    text.parse::<When>().map(|_| text.to_owned()).map_err(|why| format!("it {why}"))
}
