//! `callers`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use crate::failure::Result;
use crate::session::Session;
use crate::terminal::{bold, counted, dim, line, list};

#[derive(Args)]
pub(super) struct Callers {
    /// A function, method or class, such as `Cart.total` or `total`; or a claim id
    name: String,
    /// The file or folder that declares it, if the name is not unique
    #[arg(long)]
    path: Option<PathBuf>,
    /// How many callers, up to 500
    #[arg(short = 'n', long, default_value_t = 100)]
    limit: u32,
    /// Where the last page ended
    #[arg(long)]
    cursor: Option<String>,
}

impl Callers {
    /// Fails if the name means no claim or several, after showing the candidates.
    pub(super) fn run(self, session: &Session) -> Result<ExitCode> {
        // The tool's paths start at the project's root, and a person's at the current folder.
        let path = self.path.map(|path| {
            moorline_tree::canonical(&path).unwrap_or(path).to_string_lossy().into_owned()
        });
        let arguments = json!({ "qualname": self.name, "path": path, "limit": self.limit, "cursor": self.cursor });
        let result = session.run("tmf_callers", arguments)?;
        let is_found = result["status"] == "ok";
        session.show(&result, if is_found { render_callers } else { render_candidates })?;
        Ok(if is_found { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn render_callers(result: &Value) -> String {
    let total = counted(result["total"].as_u64().unwrap_or(0), "caller");
    let mut text = format!("{}: {total}", place(&result["node"]));
    for (key, heading) in [
        ("callers", ""),
        ("via_supertypes", "\nThrough a supertype:"),
        ("possible", "\nPossibly (unresolved calls of that name):"),
    ] {
        if !list(&result[key]).is_empty() {
            text.push_str(heading);
        }
        for caller in list(&result[key]) {
            let lines: Vec<_> = list(&caller["lines"]).iter().map(line).collect();
            let doubt = if caller["evidence"] == "inferred" {
                "inferred".to_owned()
            } else {
                line(&caller["expr"])
            };
            let row = format!(
                "{}:{}  {}",
                line(&caller["caller_path"]),
                lines.join(","),
                line(&caller["caller_qualname"])
            );
            let _ = write!(
                text,
                "\n  {row}{}",
                if doubt.is_empty() { doubt } else { dim(&format!("  ({doubt})")) }
            );
        }
    }
    if result["truncated"] == true {
        text.push_str("\n  and more");
    }
    if let Some(cursor) = result["next_cursor"].as_str() {
        let _ = write!(text, "\nFor the next callers, add --cursor {cursor}.");
    }
    text.extend(result["hint"].as_str().map(|hint| format!("\n{hint}")));
    for gap in list(&result["gaps"]) {
        let _ = write!(text, "\n{} has syntax errors, and may hide a caller.", line(&gap["at"]));
    }
    text
}

fn render_candidates(result: &Value) -> String {
    let candidates = list(&result["candidates"]);
    let mut text = match (result["status"] == "ambiguous", candidates.is_empty()) {
        (true, _) => "That name is ambiguous. Give more of it, --path, or one of these ids:",
        (false, false) => "No function or class has that name there. These come close:",
        (false, true) => "No function or class has that name.",
    }
    .to_owned();
    for candidate in candidates {
        let _ = write!(text, "\n  {}  {}", place(candidate), dim(&line(&candidate["claim_id"])));
    }
    text
}

fn place(hint: &Value) -> String {
    format!("{} ({}:{})", bold(&line(&hint["qualname"])), line(&hint["path"]), hint["line_start"])
}
