//! `setup`.

use std::fmt::Write;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Args;
use serde::Serialize;
use serde_json::json;

use crate::environment;
use crate::failure::{Failure, Result};
use crate::setup::{self, ClientName, Edit, Launch, Part};
use crate::terminal::{self, bold, plain};

#[derive(Args)]
#[allow(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(super) struct Setup {
    /// Make the changes without asking
    #[arg(short, long)]
    yes: bool,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
    /// Take Moorline out of the clients again; its data stays
    #[arg(long)]
    remove: bool,
    /// Only this client, found or not [default: every one that is found]
    #[arg(long, value_name = "NAME")]
    client: Vec<ClientName>,
    /// Register the server without its hooks
    #[arg(long)]
    no_hooks: bool,
    /// Also add a few lines on using memory to the agents' standing instructions
    #[arg(long)]
    instructions: bool,
    /// Import the stores of other memory products that are found, without asking
    #[arg(long, conflicts_with = "remove")]
    import: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Unchanged,
    WouldChange,
    Changed,
    LeftAlone,
}

#[derive(Serialize)]
struct Outcome {
    client: &'static str,
    part: &'static str,
    path: String,
    action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    backup: Option<String>,
    /// Why the file was left alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// What to paste into it by hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<String>,
}

impl Setup {
    pub(super) fn run(self, json: bool) -> Result<ExitCode> {
        let home = std::env::home_dir()
            .ok_or_else(|| Failure::unavailable("there is no home folder", "Set HOME."))?;
        let (mut clients, launch) = (setup::clients(&home), Launch::of_this_program());
        clients.retain(|it| {
            if self.client.is_empty() { it.is_installed } else { self.client.contains(&it.name) }
        });
        let edits: Vec<Edit<'_>> = (clients.iter())
            .flat_map(|client| client.files.iter().map(move |(path, part)| (client, path, *part)))
            .filter(|(.., part)| self.concerns(*part))
            .map(|(client, path, part)| Edit {
                client,
                path,
                part,
                launch: (!self.remove).then_some(&launch),
            })
            .collect();
        let mut outcomes: Vec<Outcome> = edits.iter().map(Outcome::foresee).collect();
        let say = |text: &str| if json { Ok(()) } else { terminal::print(text) };
        say(&describe(&outcomes))?;

        let has_work = outcomes.iter().any(|it| it.action == Action::WouldChange) && !self.dry_run;
        if has_work && !self.yes && (json || !std::io::stdin().is_terminal()) {
            return Err(Failure::usage(
                "nothing was changed, since nobody is here to ask",
                "Run it again with --yes.",
            ));
        }
        if has_work && (self.yes || terminal::confirm("Make these changes?")) {
            for (edit, outcome) in
                edits.iter().zip(&mut outcomes).filter(|(_, it)| it.action == Action::WouldChange)
            {
                outcome.carry_out(edit);
                say(&outcome.result_line())?;
            }
            say(if self.remove {
                "Restart the clients."
            } else {
                "Restart the clients. `moorline doctor` checks the result."
            })?;
        }
        let others = if self.remove { Vec::new() } else { other_stores(&home) };
        let imported =
            others.iter().filter(|(product, path)| !self.offer_import(product, path, json)).count()
                == 0;

        let is_whole = imported && outcomes.iter().all(|it| it.action != Action::LeftAlone);
        if json {
            let importable: Vec<_> = others
                .iter()
                .map(
                    |(product, path)| json!({ "product": product, "path": path.to_string_lossy() }),
                )
                .collect();
            let status = if is_whole { "ok" } else { "partial" };
            terminal::print_json(
                &json!({ "status": status, "dry_run": self.dry_run, "files": outcomes, "importable": importable }),
            )?;
        }
        Ok(ExitCode::from(u8::from(!is_whole)))
    }

    fn concerns(&self, part: Part) -> bool {
        match part {
            Part::GroupedHooks(_) | Part::FlatHooks(_) => self.remove || !self.no_hooks,
            Part::Instructions => self.remove || self.instructions,
            Part::JsonServer(_) | Part::TomlServer => true,
        }
    }

    /// `false` if an import was tried and failed.
    fn offer_import(&self, product: &str, path: &Path, json: bool) -> bool {
        let may_ask = !self.yes && !json && std::io::stdin().is_terminal();
        let question = format!("Import the notes of {product} from {}?", path.display());
        if self.dry_run || !(self.import || (may_ask && terminal::confirm(&question))) {
            terminal::tell(
                "found",
                &format!("{product}; `moorline import {}` brings its notes", path.display()),
            );
            return true;
        }
        let import = Command::new(environment::own_program())
            .arg("import")
            .arg(path)
            .stdout(std::io::stderr())
            .status();
        import.is_ok_and(|status| status.success())
    }
}

fn other_stores(home: &Path) -> Vec<(&'static str, PathBuf)> {
    let turbo = environment::path_variable("TQMEMORY_HOME")
        .unwrap_or_else(|| home.join(".turbo-quant-memory"));
    let places =
        [("Turbo Quant Memory", turbo), ("M3 Memory", home.join(".m3/engine/agent_memory.db"))];
    let reference = environment::path_variable("MEMORY_FILE_PATH")
        .map(|file| ("the reference memory server", file));
    places.into_iter().chain(reference).filter(|(_, path)| path.exists()).collect()
}

impl Outcome {
    fn foresee(edit: &Edit<'_>) -> Self {
        let (client, part, path) =
            (edit.client.title, edit.part.what(), edit.path.display().to_string());
        let mut outcome = Self {
            client,
            part,
            path,
            action: Action::Unchanged,
            diff: None,
            backup: None,
            reason: None,
            snippet: None,
        };
        match edit.preview() {
            Ok(None) => {}
            Ok(Some((before, after))) => {
                (outcome.action, outcome.diff) =
                    (Action::WouldChange, Some(changed_lines(&before, &after)));
            }
            Err(reason) => outcome.leave_alone(edit, reason),
        }
        outcome
    }

    fn carry_out(&mut self, edit: &Edit<'_>) {
        match edit.apply() {
            Ok(backup) => {
                (self.action, self.backup) =
                    (Action::Changed, backup.map(|it| it.display().to_string()));
            }
            Err(reason) => self.leave_alone(edit, reason),
        }
    }

    fn leave_alone(&mut self, edit: &Edit<'_>, reason: String) {
        (self.action, self.reason) = (Action::LeftAlone, Some(reason));
        self.snippet = edit.launch.map(|_| edit.snippet());
    }

    fn result_line(&self) -> String {
        plain(&match (&self.reason, &self.backup) {
            (Some(reason), _) => format!("{} was left alone: {reason}", self.path),
            (None, Some(backup)) => format!("Changed {}; it was saved as {backup}", self.path),
            (None, None) => format!("Wrote {}", self.path),
        })
    }
}

/// Without the lines around them, which in these files are often other servers' keys.
fn changed_lines(before: &str, after: &str) -> String {
    let diff = similar::TextDiff::from_lines(before, after);
    let changes: Vec<_> =
        diff.iter_all_changes().filter(|it| it.tag() != similar::ChangeTag::Equal).collect();
    let bare = |line: &str| line.trim_end().trim_end_matches(',').to_owned();
    let only_gained_a_comma = |it: &&similar::Change<&str>| {
        changes
            .iter()
            .any(|other| other.tag() != it.tag() && bare(other.value()) == bare(it.value()))
            && bare(it.value()).contains(':')
    };
    let shown = changes.iter().filter(|it| !only_gained_a_comma(it)).map(|change| {
        let mut line = format!("{} {}", change.tag(), change.value().trim_end());
        moorline_memory::redaction::Redactor::new(true).mask(&mut line);
        moorline_memory::notes::shorten(&mut line, 200);
        line
    });
    shown.collect::<Vec<_>>().join("\n")
}

fn describe(outcomes: &[Outcome]) -> String {
    let mut text = String::new();
    if outcomes.is_empty() {
        text.push_str(
            "No MCP client was found. Name one with --client, or have yours run: moorline serve",
        );
    }
    for outcome in outcomes {
        let _ =
            write!(text, "{}, {}: {}", bold(outcome.client), outcome.part, plain(&outcome.path));
        let _ = match (&outcome.reason, &outcome.snippet) {
            (Some(reason), Some(_)) => {
                writeln!(text, " is left alone: {}\n  Add this by hand:", plain(reason))
            }
            (Some(reason), None) => writeln!(text, " is left alone: {}", plain(reason)),
            _ if outcome.action == Action::Unchanged => writeln!(text, " needs no change"),
            _ => writeln!(text),
        };
        for line in outcome.diff.iter().chain(&outcome.snippet).flat_map(|lines| lines.lines()) {
            let _ = writeln!(text, "    {}", plain(line));
        }
    }
    text
}
