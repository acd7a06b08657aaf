//! `setup`.

mod capture;
mod first_look;

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::flags::Flags;
use crate::setup::{self, Action, Client, ClientName, Edit, Launch, OtherStore, Outcome, Part};
use crate::terminal;

const NO_CLIENT: &str =
    "No MCP client was found. Name one with --client, or have yours run: moorline serve";

const RESTART: &str = "Restart the clients.";
const RESTART_AND_CHECK: &str = "Restart the clients. `moorline doctor` checks the result.";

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
    /// Leave the client to ask before each call, even of a tool that only reads
    #[arg(long)]
    no_allow_rules: bool,
    /// Stop after the clients' files: fetch no model, and neither index nor check the project
    #[arg(long)]
    clients_only: bool,
    /// Also add a few lines on using memory to the agents' standing instructions
    #[arg(long)]
    instructions: bool,
    /// Import the stores of other memory products that are found, without asking
    #[arg(long, conflicts_with = "remove")]
    import: bool,
    /// Keep episodes from agents' sessions from now on, without asking
    #[arg(long, conflicts_with_all = ["remove", "no_capture"])]
    capture: bool,
    /// Keep none, without asking
    #[arg(long, conflicts_with = "remove")]
    no_capture: bool,
    /// Take in this project's past sessions, without asking
    #[arg(long, conflicts_with = "remove")]
    past_sessions: bool,
}

impl Setup {
    pub(super) fn run(self, flags: &Flags) -> Result<ExitCode> {
        let json = flags.json;
        let home = std::env::home_dir()
            .ok_or_else(|| Failure::unavailable("there is no home folder", "Set HOME."))?;
        let (outcomes, steps) = self.edit_clients(&home, json)?;
        let mut is_whole = outcomes.iter().all(|it| it.action != Action::LeftAlone);
        let capture = if self.remove { Value::Null } else { self.settle_capture(flags)? };
        let others = if self.remove { Vec::new() } else { setup::other_stores(&home) };
        for store in &others {
            if self.wants_import(store, json) {
                is_whole &= store.import();
            } else {
                let (product, path) = (store.product, store.path.display());
                let offer = format!("{product}; `moorline import {path}` brings its notes");
                terminal::tell("found", &offer);
            }
        }
        let is_set_up = |it: &Outcome| matches!(it.action, Action::Changed | Action::Unchanged);
        let was_declined = outcomes.iter().any(|it| it.action == Action::WouldChange);
        let goes_on = !(self.remove || self.dry_run || self.clients_only || was_declined);
        let project = (goes_on && outcomes.iter().any(is_set_up)).then(|| first_look::take(flags));
        for step in &steps {
            terminal::tell("to do", step);
        }
        if json {
            let describe = |it: &OtherStore| json!({ "product": it.product, "path": it.path.to_string_lossy() });
            terminal::print_json(&json!({
                "status": if is_whole { "ok" } else { "partial" },
                "dry_run": self.dry_run,
                "files": outcomes,
                "episodes": capture,
                "project": project,
                "to_do": steps,
                "importable": others.iter().map(describe).collect::<Vec<_>>(),
            }))?;
        }
        Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// Shows what would change, and changes it if the user agrees. Also gives the steps left to the user.
    fn edit_clients(&self, home: &Path, json: bool) -> Result<(Vec<Outcome>, Vec<&'static str>)> {
        let say = |text: &str| if json { Ok(()) } else { terminal::print(text) };
        let (clients, launch) = (setup::clients(home), Launch::of_this_program());
        let edits = self.edits(&clients, (!self.remove).then_some(&launch));
        let mut outcomes: Vec<Outcome> = edits.iter().map(Outcome::foresee).collect();
        // Some clients keep the server and the hooks in one file, and one has no use alone.
        for later in (1..edits.len()).filter(|at| edits[*at].path == edits[at - 1].path) {
            if outcomes[later - 1].action == Action::LeftAlone {
                outcomes[later].leave_alone(&edits[later], "see above".to_owned());
            }
        }
        let plan: String = outcomes.iter().map(Outcome::describe).collect();
        say(if outcomes.is_empty() { NO_CLIENT } else { &plan })?;

        let is_pending = |outcome: &Outcome| outcome.action == Action::WouldChange;
        if self.dry_run || !outcomes.iter().any(is_pending) || !self.agrees(json)? {
            return Ok((outcomes, Vec::new()));
        }
        let (mut steps, mut last_changed) = (Vec::new(), None);
        for (edit, outcome) in edits.iter().zip(&mut outcomes).filter(|(_, it)| is_pending(it)) {
            let is_new_file = last_changed != Some(edit.path);
            outcome.commit_plan(edit, is_new_file);
            let is_changed = outcome.action == Action::Changed;
            if is_new_file || !is_changed {
                say(&outcome.result_line())?;
            }
            if is_changed {
                last_changed = Some(edit.path);
                steps
                    .extend(edit.client.step_left.filter(|_| edit.part.is_hooks() && !self.remove));
            }
        }
        steps.extend(last_changed.map(|_| if self.remove { RESTART } else { RESTART_AND_CHECK }));
        Ok((outcomes, steps))
    }

    fn edits<'a>(&self, clients: &'a [Client], launch: Option<&'a Launch>) -> Vec<Edit<'a>> {
        let is_chosen = |client: &&Client| {
            self.client.contains(&client.name) || (self.client.is_empty() && client.is_installed)
        };
        let of_client = |client: &'a Client| {
            client.files.iter().map(move |(path, part)| Edit { client, path, part: *part, launch })
        };
        let all = clients.iter().filter(is_chosen).flat_map(of_client);
        all.filter(|edit| self.concerns(edit.part)).collect()
    }

    fn concerns(&self, part: Part) -> bool {
        match part {
            Part::GroupedHooks(..) | Part::FlatHooks(_) | Part::Plugin => {
                self.remove || !self.no_hooks
            }
            Part::AllowRules { .. } => self.remove || !self.no_allow_rules,
            Part::Instructions => self.remove || self.instructions,
            Part::JsonServer(_) | Part::ListServer | Part::TomlServer => true,
        }
    }

    fn agrees(&self, json: bool) -> Result<bool> {
        if !self.yes && !can_ask(json) {
            let message = "nothing was changed, since nobody is here to ask";
            return Err(Failure::usage(message, "Run it again with --yes."));
        }
        Ok(self.yes || terminal::confirm("Make these changes?"))
    }

    /// `--yes` agrees to the clients' files only.
    fn wants_import(&self, store: &OtherStore, json: bool) -> bool {
        let (product, path) = (store.product, store.path.display());
        let ask = || terminal::confirm(&format!("Import the notes of {product} from {path}?"));
        !self.dry_run && (self.import || (!self.yes && can_ask(json) && ask()))
    }
}

fn can_ask(json: bool) -> bool {
    !json && std::io::stdin().is_terminal()
}
