//! A check's report for a terminal, a workflow and a pull request.

use std::path::Path;

use moorline_moored::Commit;
use moorline_pages::{Finding, Report, Source};

use crate::terminal::markdown::{code, prose};
use crate::terminal::{alarming, bold, counted, dim, one_line};

/// A pull request's comment has a limit.
const MOST_ROWS: usize = 50;
const MOST_WARNINGS: usize = 20;

/// The first `most` findings, and a summary of all.
pub(in crate::commands) fn text(report: &Report, root: &Path, most: usize) -> String {
    // Editors and terminals open a place from the current folder.
    let here = std::env::current_dir().and_then(|it| moorline_tree::canonical(&it));
    let below =
        here.ok().and_then(|it| moorline_tree::relative_path(root, &it)).unwrap_or_default();
    let place = |finding: &Finding| match finding.path.strip_prefix(&format!("{below}/")) {
        _ if is_stored_note(finding) => format!("note {}", finding.path),
        _ if below.is_empty() || finding.source == Source::Memory => {
            format!("{}:{}", finding.path, finding.line)
        }
        Some(rest) => format!("{rest}:{}", finding.line),
        None => {
            format!("{}{}:{}", "../".repeat(below.split('/').count()), finding.path, finding.line)
        }
    };
    let entry = |finding: &Finding| {
        let (place, label) = (bold(&one_line(&place(finding))), alarming(finding.label()));
        let mut lines = vec![format!("{place}: {label}: {}", one_line(&finding.message))];
        lines.push(format!("  | {}", one_line(&finding.statement)));
        lines.extend(cause(finding).map(|it| dim(&format!("  = {}", one_line(&it)))));
        lines.join("\n") + "\n\n"
    };
    report.findings.iter().take(most).map(entry).collect::<String>() + &summary(report)
}

pub(super) fn github(report: &Report) -> String {
    let data = |text: &str| one_line(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |finding: &Finding| {
        let level = if finding.certain { "error" } else { "warning" };
        let (file, line, label) = (property(&finding.path), finding.line, finding.label());
        let title = property(&format!("{label}: {}", finding.reference));
        format!("::{level} file={file},line={line},title={title}::{}", data(&explanation(finding)))
    };
    let warnings = unchecked(report).map(|it| format!("::warning::{}", data(&it)));
    let lines = report.findings.iter().map(annotation).chain(warnings).chain([summary(report)]);
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn markdown(report: &Report) -> String {
    let row = |finding: &Finding| {
        let place = code(&format!("{}:{}", finding.path, finding.line));
        let cause = cause(finding).map(|it| format!("\n  - {}", prose(&it))).unwrap_or_default();
        let (message, statement) =
            (prose(&finding.message.replace('`', "")), code(&finding.statement));
        format!("- {place} **{}**: {message}\n  - {statement}{cause}", finding.label())
    };
    let mut lines =
        vec!["## Moorline check".to_owned(), String::new(), prose(&summary(report)), String::new()];
    lines.extend(report.findings.iter().take(MOST_ROWS).map(row));
    let more = report.findings.len().saturating_sub(MOST_ROWS);
    lines.extend((more > 0).then(|| format!("- … and {more} more")));
    lines.extend(unchecked(report).map(|it| format!("- **not checked**: {}", prose(&it))));
    lines.join("\n")
}

/// What could not be judged, a line for each.
pub(super) fn unchecked(report: &Report) -> impl Iterator<Item = String> {
    let lines = report.unchecked.iter().take(MOST_WARNINGS).map(|it| {
        one_line(&if it.path == "." {
            it.reason.clone()
        } else {
            format!("{}: {}", it.path, it.reason)
        })
    });
    let more = report.unchecked.len().saturating_sub(MOST_WARNINGS);
    lines.chain((more > 0).then(|| format!("{more} more could not be judged, which --json lists")))
}

pub(super) fn explanation(finding: &Finding) -> String {
    cause(finding)
        .map_or_else(|| finding.message.clone(), |it| format!("{}; {it}", finding.message))
}

pub(super) fn is_stored_note(finding: &Finding) -> bool {
    finding.source == Source::Note && !finding.path.contains('/')
}

fn cause(finding: &Finding) -> Option<String> {
    let Commit { commit, subject, date } = finding.changed_by.as_ref()?;
    Some(format!("changed by {commit} on {date}: {subject}"))
}

fn summary(report: &Report) -> String {
    let (statements, pages) = (counted(report.checked, "statement"), counted(report.pages, "page"));
    let found = match report.findings.len() {
        0 => "no findings".to_owned(),
        count => counted(count as u64, "finding"),
    };
    let fixable = report.findings.iter().filter(|it| !it.fixes.is_empty()).count() as u64;
    let counts = [
        (fixable, "of which --fix mends"),
        (report.accepted, "accepted:"),
        (report.left_alone, "pages left alone as history or plans:"),
    ];
    let mut parts = vec![format!("Checked {statements} in {pages}: {found}")];
    parts
        .extend(counts.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("{what} {count}")));
    parts.join("; ") + "."
}
