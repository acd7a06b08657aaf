//! The command line. Each file is one verb, or a few that belong together.

mod access;
mod call;
mod callers;
mod check;
mod config;
mod console;
mod episodes;
mod explore;
mod hook;
mod impact;
mod index;
mod link;
mod login;
mod manual;
mod model;
mod moor;
mod notes;
mod project;
mod serve;
mod setup;
mod share;
mod stale;
mod store;
mod transfer;
mod why;

use std::io::{stdin, stdout};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
pub(crate) use hook::is_hook;

use crate::failure::Result;
use crate::flags::Flags;
use crate::session::{Lifetime, Session};

/// Memory for AI agents that knows when it is wrong
#[derive(Parser)]
#[command(name = "moorline", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    pub(crate) flags: Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Find what is no longer true in instruction files, docs and notes
    Check(check::Check),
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
    /// Find the code for a question or a bug report: its source, callers, tests and notes
    Explore(explore::Explore),
    /// Show who calls a function
    Callers(callers::Callers),
    /// Show why some code is as it is: its notes, commits and sessions
    Why(why::Why),
    /// Show what a change touches: symbols, callers, tests, notes and documents
    Impact(impact::Impact),
    /// List the notes whose code has changed or gone
    Stale(stale::Stale),
    /// Declare stale notes still true of today's code
    Confirm(stale::Confirm),
    /// Keep notes as files of the repository, so that they travel in git
    Share(share::Share),
    /// Moor old and imported notes to the code as it was when they were written
    Moor(moor::Moor),
    /// Read, take in and erase what agents did in past sessions
    #[command(subcommand)]
    Episodes(episodes::Episodes),
    /// Answer one of a client's hooks, whose JSON is on standard input
    #[command(subcommand)]
    Hook(hook::Hook),
    /// Register Moorline with the MCP clients on this machine
    Setup(setup::Setup),
    /// Check the installation, and give the fix for each fault
    Doctor {
        /// Put masks in the place of credentials that an earlier version stored, for good
        #[arg(long)]
        erase_credentials: bool,
    },
    /// Open a web page that shows what the agents remember
    Console(console::Console),
    /// Serve MCP to an agent, or to a team
    Serve(serve::Serve),
    /// Call any tool of the catalog and print its result
    Call(call::CallTool),
    /// List the catalog's tools, or describe one
    Tools(call::Tools),
    /// See which project a folder belongs to, and merge projects
    #[command(subcommand)]
    Project(project::Project),
    /// Keep this project's memory on a team's server
    Login(login::Login),
    /// Stop using the team's server in this project
    Logout(login::Logout),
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
        let session = || Session::start_and_warn(flags, Lifetime::OneCommand);
        match self.command {
            Command::Check(command) => return command.run(&session()?),
            Command::Search(command) => command.run(&session()?)?,
            Command::Remember(command) => command.run(&session()?)?,
            Command::Recent(command) => command.run(&session()?)?,
            Command::Show(command) => command.run(&session()?)?,
            Command::Index(command) => command.run(&session()?)?,
            Command::Explore(command) => command.run(&session()?)?,
            Command::Callers(command) => return command.run(&session()?),
            Command::Why(command) => command.run(&session()?)?,
            Command::Impact(command) => command.run(&session()?)?,
            Command::Share(command) => command.run(&session()?)?,
            Command::Moor(command) => command.run(&session()?)?,
            Command::Stale(command) => return command.run(&session()?),
            Command::Confirm(command) => return command.run(&session()?),
            Command::Episodes(command) => command.run(&session()?)?,
            Command::Hook(event) => event.run(flags),
            Command::Serve(command) => {
                command.run(Session::start_and_warn(flags, Lifetime::Server)?, flags)?;
            }
            Command::Call(command) => return command.run(session()?),
            Command::Tools(command) => command.run(&session()?)?,
            Command::ReadDocument => {
                let answered = moorline_formats::document::serve(stdin().lock(), stdout().lock());
                return Ok(ExitCode::from(u8::from(answered.is_err())));
            }
            Command::Project(command) => command.run(&session()?)?,
            Command::Login(command) => command.run(&session()?)?,
            Command::Logout(command) => command.run(&session()?)?,
            Command::Org(command) => command.run(&session()?)?,
            Command::Token(command) => command.run(&session()?, flags)?,
            Command::Link(command) => command.run(&session()?)?,
            Command::Export(command) => command.run(&session()?)?,
            Command::Import(command) => return command.run(&session()?),
            Command::Backup(command) => command.run(&session()?)?,
            Command::Setup(command) => return command.run(flags),
            Command::Doctor { erase_credentials } => {
                return crate::doctor::run(flags, erase_credentials);
            }
            Command::Console(command) => {
                command.run(Session::start_and_warn(flags, Lifetime::Server)?)?;
            }
            Command::Completions(command) => command.run(flags.json)?,
            Command::Man(command) => command.run(flags.json)?,
            Command::Config(command) => command.run(flags)?,
            Command::Store(command) => command.run(&session()?)?,
            Command::Model(command) => command.run(&session()?)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
