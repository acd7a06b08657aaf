//! The `moorline` binary: the command line, and MCP for agents.
//!
//! This is the only crate that knows a wire protocol, the terminal, the environment or the
//! settings file. It reaches everything else through the catalog of `moorline-tools`.

mod commands;
mod console;
mod doctor;
mod environment;
mod failure;
mod flags;
mod http;
mod logins;
mod mcp;
mod session;
mod settings;
mod setup;
mod terminal;
mod text_file;
mod workers;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let cli = match commands::Cli::try_parse() {
        Ok(cli) => cli,
        // The usual status for wrong usage would block the agent.
        Err(error) if commands::is_hook(std::env::args_os()) => {
            if !error.use_stderr() || std::io::stderr().is_terminal() {
                let _ = error.print();
            }
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    let _server_log = cli.serves_http().then(|| http::Log::start(cli.flags.verbose));
    let is_quiet = commands::is_hook(std::env::args_os()) && !cli.flags.verbose;
    if !cli.serves_http() && !is_quiet {
        terminal::start_logging(cli.flags.verbose);
    }
    let json = cli.flags.json;
    cli.run().unwrap_or_else(|failure| failure.report(json))
}
