//! `explore`.

use std::path::Path;

use clap::Args;
use moorline_tools::results::Explored;
use serde_json::json;

use crate::failure::Result;
use crate::session::Session;
use crate::terminal;

#[derive(Args)]
pub(super) struct Explore {
    /// A question, a name, a path or path:line; or `-` to read a whole report from standard input
    #[arg(required = true)]
    question: Vec<String>,
    /// The size of the answer
    #[arg(long, value_name = "N", default_value_t = 5000)]
    max_chars: u32,
    /// Show the ids of symbols and notes
    #[arg(long)]
    ids: bool,
}

impl Explore {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let question = match self.question.join(" ") {
            dash if dash == "-" => terminal::read_input()?,
            given => from_here(&given).unwrap_or(given),
        };
        let arguments =
            json!({ "question": question, "max_chars": self.max_chars, "ids": self.ids });
        session.present("explore", arguments, |it: &Explored| terminal::plain(&it.text)).map(drop)
    }
}

/// The tool's paths start at the project's root, and a person's at the current folder.
fn from_here(question: &str) -> Option<String> {
    let (path, rest) = question.split_at(question.find(':').unwrap_or(question.len()));
    let path =
        moorline_tree::canonical(Path::new(path)).ok().filter(|_| path.contains(['.', '/']))?;
    Some(format!("{}{rest}", path.to_str()?))
}
