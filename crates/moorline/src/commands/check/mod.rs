//! `check`.

mod formats;
mod sarif;

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
pub(super) use formats::text;
use moorline_pages::baseline::{self, Baseline};
use moorline_pages::fix::repairs;
use moorline_tools::results::Checked;
use moorline_tree::{canonical, relative_path};
use serde_json::json;

use crate::failure::Result;
use crate::session::{Session, typed};
use crate::terminal::{self, counted, one_line, paint_diff};

#[derive(Args)]
#[allow(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(super) struct Check {
    /// Pages or folders [default: every page, the clients' memories and the notes]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also report what is only suspect
    #[arg(long)]
    all: bool,
    /// Only what the work since this git revision broke
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,
    /// Rewrite the references that have certainly moved
    #[arg(long)]
    fix: bool,
    /// Print the patch that --fix would make, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Accept today's findings in .moorline/baseline.json
    #[arg(long, conflicts_with_all = ["fix", "dry_run", "base"])]
    write_baseline: bool,
    /// Also report what that file accepts
    #[arg(long)]
    no_baseline: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// A comment for a pull request
    Markdown,
    /// The same as --json
    Json,
}

impl Check {
    pub(super) fn run(self, session: &Session) -> Result<ExitCode> {
        let root = session.call().require_workspace()?.tree.checkout().root().to_owned();
        // A person's paths start at the current folder, and the tool's at the project's root.
        let paths: Vec<PathBuf> =
            self.paths.iter().map(|it| canonical(it).unwrap_or_else(|_| it.clone())).collect();
        let arguments = json!({
            "paths": paths.iter().map(|it| it.to_string_lossy()).collect::<Vec<_>>(),
            "all": self.all, "base": self.base, "limit": 1_000_000,
            "no_baseline": self.no_baseline || self.write_baseline,
        });
        let mut checked: Checked = typed(&session.run("check_docs", arguments)?)?;
        let format = if session.json { Format::Json } else { self.format };
        if self.write_baseline {
            let paths: Vec<_> = paths
                .iter()
                .filter_map(|it| relative_path(&root, &canonical(&root.join(it)).ok()?))
                .collect();
            let accepted = Baseline::write(&root, &paths, &checked.report.findings)?;
            let result =
                json!({ "status": "ok", "baseline": baseline::FILE, "accepted": accepted });
            let text =
                format!("Accepted {} in {}.", counted(accepted as u64, "finding"), baseline::FILE);
            terminal::show(format == Format::Json, &result, |_| text)?;
            return Ok(ExitCode::SUCCESS);
        }
        let repaired = (self.fix || self.dry_run).then(|| self.repair(&root, &mut checked));
        let report = &checked.report;
        match (format, &repaired) {
            (Format::Json, _) => {
                let mut result = json!(checked);
                if let Some(Repaired { fixed, patch }) = &repaired {
                    (result["fixed"], result["patch"]) = (json!(fixed), json!(patch));
                }
                terminal::print_json(&result)?;
            }
            (Format::Text, Some(repaired)) if self.dry_run => print_patch(&repaired.patch)?,
            (Format::Text, _) => terminal::print(&text(report, &root, usize::MAX))?,
            (Format::Github, _) => terminal::print(&formats::github(report))?,
            (Format::Markdown, _) => terminal::print(&formats::markdown(report))?,
            (Format::Sarif, _) => terminal::print_json(&sarif::log(report))?,
        }
        if format == Format::Text {
            formats::unchecked(report).for_each(|it| terminal::tell("warning", &it));
        }
        if let Some(Repaired { fixed, .. }) = repaired.filter(|_| format != Format::Json) {
            let label = if self.dry_run { "would fix" } else { "fixed" };
            terminal::tell(label, &counted(fixed as u64, "reference"));
        }
        Ok(ExitCode::from(u8::from(!report.findings.is_empty())))
    }

    /// What has been rewritten is no finding any more.
    fn repair(&self, root: &Path, checked: &mut Checked) -> Repaired {
        let (findings, mut patch, mut pages) =
            (&mut checked.report.findings, String::new(), Vec::new());
        for (path, repair) in repairs(root, findings) {
            match repair
                .and_then(|it| if self.dry_run { Ok(it) } else { it.apply(root).map(|()| it) })
            {
                Ok(repair) => {
                    patch.push_str(&repair.patch());
                    pages.push(repair.path);
                }
                Err(error) => {
                    terminal::tell("warning", &one_line(&format!("{path} is not fixed: {error}")));
                }
            }
        }
        let is_fixed =
            |it: &moorline_pages::Finding| !it.fixes.is_empty() && pages.contains(&it.path);
        let fixed = findings.iter().filter(|it| is_fixed(it)).count();
        findings.retain(|it| self.dry_run || !is_fixed(it));
        checked.total = findings.len();
        Repaired { fixed, patch }
    }
}

struct Repaired {
    fixed: usize,
    patch: String,
}

/// Byte for byte, unless a person reads it.
fn print_patch(patch: &str) -> Result<()> {
    if std::io::stdout().is_terminal() {
        return terminal::print(&paint_diff(patch).join("\n"));
    }
    std::io::stdout().write_all(patch.as_bytes()).map_err(|it| terminal::unwritable(&it))
}
