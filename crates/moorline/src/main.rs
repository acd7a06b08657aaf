//! The `moorline` binary: the command line, and MCP for agents.
//!
//! This is the only crate that knows a wire protocol, the terminal, the environment or the
//! settings file. It reaches everything else through the catalog of `moorline-tools`.

mod commands;
mod environment;
mod failure;
mod http;
mod mcp;
mod session;
mod settings;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let cli = commands::Cli::parse();
    let _server_log = if cli.serves_http() {
        Some(http::Log::start(cli.flags.verbose))
    } else {
        terminal::start_logging(cli.flags.verbose);
        None
    };
    let json = cli.flags.json;
    cli.run().unwrap_or_else(|failure| failure.report(json))
}
