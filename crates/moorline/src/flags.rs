//! The options that every command takes.

use std::path::PathBuf;

use clap::Args;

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
