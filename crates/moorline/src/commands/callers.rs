//! `callers`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use moorline_tools::results::{
    Answer, Basis, Caller, Evidence, GapView, Hint, ListedClaim, Lists, Unclear,
};
use serde_json::json;

use crate::failure::Result;
use crate::session::Session;
use crate::terminal::{bold, counted, dim, one_line};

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
        let answer = session.present("tmf_callers", arguments, render)?;
        Ok(ExitCode::from(u8::from(matches!(answer, Answer::Unclear { .. }))))
    }
}

fn render(answer: &Answer<Lists>) -> String {
    let (node, lists, total, next_cursor, gaps) = match answer {
        Answer::Found { node, lists, total, next_cursor, gaps, .. } => {
            (node, lists, *total, next_cursor, gaps)
        }
        Answer::Unclear { status, candidates, .. } => {
            return render_candidates(*status, candidates);
        }
    };
    let mut lines = vec![format!("{}: {}", place(node), counted(total as u64, "caller"))];
    for (heading, callers) in [
        (None, &lists.callers),
        (Some("Through a supertype:"), &lists.via_supertypes),
        (Some("Possibly:"), &lists.possible),
    ] {
        lines.extend(heading.filter(|_| !callers.is_empty()).map(str::to_owned));
        lines.extend(callers.iter().map(render_caller));
    }
    lines.extend(lists.truncated.then(|| "  and more".to_owned()));
    lines.extend(next_cursor.iter().map(|it| format!("For the next callers, add --cursor {it}.")));
    lines.extend(lists.hint.clone());
    lines.extend(gaps.iter().map(|GapView { at, detail, .. }| {
        let file = if at.starts_with("claim_") { String::new() } else { format!("{at}: ") };
        one_line(&format!("May be missing: {file}{detail}"))
    }));
    lines.join("\n")
}

fn render_caller(Caller { path, qualname, lines, basis, .. }: &Caller) -> String {
    let lines: Vec<_> = lines.iter().map(u32::to_string).collect();
    let doubt = match basis {
        Basis::Bound { evidence, .. } => (*evidence == Evidence::Inferred).then_some("inferred"),
        Basis::Unresolved { expr, .. } => Some(expr.as_str()).filter(|it| !it.is_empty()),
    };
    let doubt = doubt.map(|it| dim(&format!("  ({})", one_line(it)))).unwrap_or_default();
    one_line(&format!("  {path}:{}  {qualname}", lines.join(","))) + &doubt
}

fn render_candidates(why: Unclear, candidates: &[ListedClaim]) -> String {
    let mut text = match (why, candidates) {
        (Unclear::Ambiguous, _) => {
            "That name is ambiguous. Give more of it, --path, or one of these ids:"
        }
        (Unclear::NotFound, []) => "No function or class has that name.",
        (Unclear::NotFound, _) => "No function or class has that name there. These come close:",
    }
    .to_owned();
    for ListedClaim { hint, .. } in candidates {
        let _ = write!(text, "\n  {}  {}", place(hint), dim(&hint.claim_id));
    }
    text
}

fn place(hint: &Hint) -> String {
    format!("{} ({}:{})", bold(&one_line(&hint.qualname)), one_line(&hint.path), hint.line_start)
}
