//! `call` and `tools`: the whole catalog at the terminal.

use std::fmt::Write;
use std::process::ExitCode;

use clap::Args;
use moorline_tools::results::{Row, ToolList};
use moorline_tools::{Error, Reply};
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::terminal::{self, bold, dim, line, list};

#[derive(Args)]
pub(super) struct CallTool {
    /// A name from `moorline tools`
    tool: String,
    /// Its arguments as a JSON object, or `-` to read them from standard input
    #[arg(value_name = "JSON")]
    arguments: Option<String>,
    /// Check the arguments, the role and the gate, and do nothing
    #[arg(long)]
    dry_run: bool,
    /// Let this one call erase for good
    #[arg(short, long)]
    yes: bool,
}

impl CallTool {
    pub(super) fn run(self, mut session: Session) -> Result<ExitCode> {
        session.caller.confirmed_destructive = self.yes;
        let text = match self.arguments {
            Some(dash) if dash == "-" => terminal::read_input()?,
            given => given.unwrap_or_default(),
        };
        let text = if text.trim().is_empty() { "{}" } else { &text };
        let reply = match serde_json::from_str::<serde_json::Map<String, Value>>(text) {
            Err(error) => {
                let error = Error::invalid(format!("the arguments are not a JSON object: {error}"));
                return Ok(Failure::Usage(error).report(true));
            }
            Ok(mut arguments) if self.dry_run && self.tool == "m3_call" => {
                arguments.insert("dry_run".to_owned(), true.into());
                session.invoke(&self.tool, arguments.into())
            }
            Ok(arguments) if self.dry_run => {
                Reply::from(session.call().execute(&self.tool, arguments.into(), true))
            }
            Ok(arguments) => session.invoke(&self.tool, arguments.into()),
        };
        terminal::print_json(&reply.body)?;
        Ok(if reply.error.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

#[derive(Args)]
pub(super) struct Tools {
    /// Describe this tool and its arguments
    tool: Option<String>,
    /// Only the tools of this domain
    #[arg(long)]
    domain: Option<String>,
}

impl Tools {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let render = |ToolList { tools, .. }: &ToolList| match self.tool {
            Some(_) => tools.iter().map(describe).collect(),
            None => tabulate(tools),
        };
        let arguments = json!({ "tool": self.tool, "domain": self.domain });
        session.present("m3_index", arguments, render).map(drop)
    }
}

fn tabulate(tools: &[Row]) -> String {
    let mut text = String::new();
    for domain in tools.chunk_by(|one, next| one.domain == next.domain) {
        let _ = writeln!(text, "{}", bold(&domain[0].domain));
        for tool in domain {
            let _ = writeln!(text, "  {:28}{}", tool.name, tool.summary);
        }
    }
    text
}

fn describe(tool: &Row) -> String {
    let description = tool.description.as_deref().unwrap_or_default();
    let mut text = format!("{}\n{description}\n\n", bold(&tool.name));
    let input_schema = json!(tool.input_schema);
    for argument in &tool.args {
        let schema = &input_schema["properties"][&argument.name];
        let words: Vec<_> =
            list(&schema["enum"]).iter().chain(list(&schema["items"]["enum"])).map(line).collect();
        let kind = if words.is_empty() { argument.type_name.clone() } else { words.join("|") };
        let name = format!("{}{}", argument.name, if argument.required { "*" } else { "" });
        let (description, kind) = (line(&schema["description"]), dim(&format!("({kind})")));
        let _ = writeln!(text, "  {name:22}{description} {kind}");
    }
    text
}
