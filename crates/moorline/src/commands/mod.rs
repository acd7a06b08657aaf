//! The command line. Each file is one verb, or a few that belong together.

mod access;
mod call;
mod callers;
mod config;
mod console;
mod hook;
mod impact;
mod index;
mod link;
mod login;
mod manual;
mod model;
mod notes;
mod serve;
mod setup;
mod stale;
mod store;
mod transfer;

use std::io::{stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
pub(crate) use hook::is_hook;

use crate::failure::Result;
use crate::session::{Lifetime, Session};
use crate::terminal;

/// Memory for AI agents that knows when it is wrong
#[derive(Parser)]
#[command(name = "moorline", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    pub(crate) flags: Flags,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub(crate) struct Flags {
    /// The project's folder [default: `MOORLINE_PROJECT`, `CLAUDE_PROJECT_DIR` or the current one]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) project: Option<PathBuf>,
    /// The organisation to act for [default: local]
    #[arg(long, global = true, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(crate) org: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Log more, on standard error
    #[arg(short, long, global = true)]
    pub(crate) verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Search notes and the project's Markdown, by meaning and by exact words
    Search(notes::Search),
    /// Save a note
    Remember(notes::Remember),
    /// Show this worktree's last handoff, the pinned notes and the newest
    Recent(notes::Recent),
    /// Show a note or a Markdown block in full
    Show(notes::Show),
    /// Index the project's Markdown and code now
    Index(index::Index),
    /// Show who calls a function
    Callers(callers::Callers),
    /// Show what a change touches: symbols, callers, tests, notes and documents
    Impact(impact::Impact),
    /// List the notes whose code has changed or gone
    Stale(stale::Stale),
    /// Declare a stale note still true of today's code
    Confirm(stale::Confirm),
    /// Answer one of Claude Code's hooks, whose JSON is on standard input
    #[command(subcommand)]
    Hook(hook::Hook),
    /// Register Moorline with the MCP clients on this machine
    Setup(setup::Setup),
    /// Check the installation, and give the fix for each fault
    Doctor,
    /// Open a web page that shows what the agents remember
    Console(console::Console),
    /// Serve MCP to an agent, or to a team
    Serve(serve::Serve),
    /// Call any tool of the catalog and print its result
    Call(call::CallTool),
    /// List the catalog's tools, or describe one
    Tools(call::Tools),
    /// Keep this project's memory on a team's server
    Login(login::Login),
    /// Stop using the team's server in this project
    Logout,
    /// Manage the organisations of a team's server
    #[command(subcommand)]
    Org(access::OrgCommand),
    /// Manage the tokens of a team's server
    #[command(subcommand)]
    Token(access::TokenCommand),
    /// Manage read-only links between organisations
    #[command(subcommand)]
    Link(link::Link),
    /// Write out everything, as JSON Lines or as Markdown
    Export(transfer::Export),
    /// Bring in an export, or the data of another product
    Import(transfer::Import),
    /// Copy the store, consistently even while it is in use
    Backup(transfer::Backup),
    /// Read and change settings
    #[command(subcommand)]
    Config(config::Config),
    /// Move a store between SQLite and PostgreSQL
    #[command(subcommand)]
    Store(store::Store),
    /// Manage the embedding model
    #[command(subcommand)]
    Model(model::Model),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the manual page
    Man(manual::Man),
    /// Read one document for `files_ingest`, in a process that it may crash
    #[command(hide = true)]
    ReadDocument,
}

impl Cli {
    pub(crate) fn serves_http(&self) -> bool {
        matches!(&self.command, Command::Serve(serve) if serve.http.is_some())
    }

    pub(crate) fn run(self) -> Result<ExitCode> {
        let flags = &self.flags;
        let session = || flags.session(Lifetime::OneCommand);
        match self.command {
            Command::Search(command) => command.run(&session()?)?,
            Command::Remember(command) => command.run(&session()?)?,
            Command::Recent(command) => command.run(&session()?)?,
            Command::Show(command) => command.run(&session()?)?,
            Command::Index(command) => command.run(&session()?)?,
            Command::Callers(command) => return command.run(&session()?),
            Command::Impact(command) => command.run(&session()?)?,
            Command::Stale(command) => return command.run(&session()?),
            Command::Confirm(command) => command.run(&session()?)?,
            Command::Hook(event) => event.run(self.flags),
            Command::Serve(command) => command.run(flags.session(Lifetime::Server)?)?,
            Command::Call(command) => return command.run(session()?),
            Command::Tools(command) => command.run(&session()?)?,
            Command::ReadDocument => {
                let answered = moorline_formats::document::serve(stdin().lock(), stdout().lock());
                return Ok(ExitCode::from(u8::from(answered.is_err())));
            }
            Command::Login(command) => command.run(&session()?)?,
            Command::Logout => login::logout(&session()?)?,
            Command::Org(command) => command.run(&session()?)?,
            Command::Token(command) => command.run(&session()?, flags)?,
            Command::Link(command) => command.run(&session()?)?,
            Command::Export(command) => command.run(&session()?)?,
            Command::Import(command) => return command.run(&session()?),
            Command::Backup(command) => command.run(&session()?)?,
            Command::Setup(command) => return command.run(flags.json),
            Command::Doctor => return crate::doctor::run(flags),
            Command::Console(command) => command.run(flags.session(Lifetime::Server)?)?,
            Command::Completions(command) => command.run(flags.json)?,
            Command::Man(command) => command.run(flags.json)?,
            Command::Config(command) => command.run(flags)?,
            Command::Store(command) => command.run(&session()?)?,
            Command::Model(command) => command.run(&session()?)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Flags {
    fn session(&self, lifetime: Lifetime) -> Result<Session> {
        let session = Session::start(self, lifetime)?;
        session.settings.warnings().for_each(|warning| terminal::tell("warning", &warning));
        Ok(session)
    }
}
