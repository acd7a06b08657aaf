//! `impact`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use moorline_pages::Finding;
use moorline_tools::results::{
    ChangeView, ClaimScope, GapView, Hint, Item, MentionView, ReachedView, Report,
};
use moorline_tree::canonical;
use serde_json::json;

use crate::failure::Result;
use crate::session::Session;
use crate::terminal::{bold, counted, dim, markdown, one_line, paint_diff, plain};

/// The rows of each section. More would not be read, and a pull request's comment has a limit.
const MOST_ROWS: usize = 40;

#[derive(Args)]
pub(super) struct Impact {
    /// Only changes in these files and folders
    paths: Vec<PathBuf>,
    /// Compare the working tree with its merge base with this git revision
    #[arg(long, default_value = "HEAD", value_name = "REV")]
    base: String,
    /// How many calls away to look, up to 6
    #[arg(long, default_value_t = 2)]
    depth: u32,
    /// Markdown suits a pull request
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Markdown,
}

impl Impact {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        // The tool's paths start at the project's root, and a person's at the current folder. A
        // changed file may be gone, and then only the current folder's place can tell.
        let here = std::env::current_dir().and_then(|it| canonical(&it)).unwrap_or_default();
        let is_inside =
            session.service.options.checkout.as_ref().is_some_and(|it| here.starts_with(it.root()));
        let absolute = |path: PathBuf| match canonical(&path) {
            Ok(real) => real,
            Err(_) if is_inside => here.join(path),
            Err(_) => path,
        };
        let paths: Vec<String> =
            self.paths.into_iter().map(|it| absolute(it).to_string_lossy().into()).collect();
        let arguments = json!({ "base": self.base, "paths": paths, "depth": self.depth, "max_chars": 4_000_000 });
        session.present("change_impact", arguments, |report| self.format.report(report)).map(drop)
    }
}

impl Format {
    fn report(self, report: &Report) -> String {
        let (base, totals) = (self.code(&report.base), &report.totals);
        let gaps = self.section("May be missing", &report.gaps, totals.gaps, Self::gap);
        let broken = self.section("No longer true", &report.broken, totals.broken, Self::finding);
        if totals.changed == 0 {
            return format!(
                "Nothing has changed since {base}, apart from formatting and comments.{broken}{gaps}"
            );
        }
        let counts = [
            (totals.changed, "change"),
            (totals.callers, "caller"),
            (totals.tests, "test"),
            (totals.notes, "note"),
        ];
        let counts = counts.map(|(total, noun)| counted(total as u64, noun)).join(", ");
        [
            match self {
                Self::Text => format!("Since {base}: {counts}"),
                Self::Markdown => format!("## Impact since {base}\n\n{counts}."),
            },
            broken,
            self.section("Changed", &report.changed, totals.changed, Self::change),
            self.section("Callers", &report.callers, totals.callers, Self::user),
            self.section("Tests that reach it", &report.tests, totals.tests, Self::user),
            self.section("Notes", &report.notes, totals.notes, Self::note),
            self.section("Documents that mention it", &report.docs, totals.docs, Self::document),
            gaps,
        ]
        .concat()
    }

    fn section<T>(
        self,
        heading: &str,
        items: &[T],
        total: usize,
        row: fn(Self, &T) -> String,
    ) -> String {
        if total == 0 {
            return String::new();
        }
        let (heading, bullet) = match self {
            Self::Text => (format!("\n\n{}", bold(heading)), "\n  "),
            Self::Markdown => (format!("\n\n### {heading}\n"), "\n- "),
        };
        let mut rows = vec![heading];
        rows.extend(items.iter().take(MOST_ROWS).map(|item| row(self, item)));
        let more = total.saturating_sub(rows.len() - 1);
        rows.extend((more > 0).then(|| format!("… and {more} more, which --json lists")));
        rows.join(bullet)
    }

    fn finding(self, finding: &Finding) -> String {
        let place = self.code(&format!("{}:{}", finding.path, finding.line));
        let message = self.prose(&finding.message.replace('`', ""));
        format!("{} {place}: {message}", self.label(finding.label()))
    }

    fn change(self, ChangeView { change, hint, was, signature }: &ChangeView) -> String {
        let symbol = match hint.scope {
            ClaimScope::File => self.code(&hint.qualname),
            _ => self.symbol(hint, hint.line_start),
        };
        let mut row = format!("{} {symbol}", self.label(change.as_str()));
        if let Some(was) = was {
            row.extend([self.below(), "was ", &self.code(was)]);
            row.extend(
                signature.iter().map(|now| format!("{}now {}", self.below(), self.code(now))),
            );
        }
        row
    }

    fn user(self, user: &ReachedView) -> String {
        let (relation, target) =
            (user.relation.as_str().replace('_', " "), self.code(&user.target));
        let symbol = self.symbol(&user.hint, *user.lines.first().unwrap_or(&user.hint.line_start));
        if user.broken {
            return format!("{} {symbol} {relation} {target}, which is gone", self.label("broken"));
        }
        let label = if user.depth == 1 { "direct" } else { "indirect" };
        format!("{} {symbol} {relation} {target}", self.label(label))
    }

    fn note(self, note: &Item) -> String {
        let state = self.label(note.freshness().map_or("", |it| it.label()));
        let mut row = format!("{state} {} {}", self.prose(&note.title), self.aside(&note.item_id));
        for conflict in note.freshness().iter().flat_map(|it| &it.conflicts) {
            row.extend([self.below(), &self.prose(&conflict.to_string())]);
        }
        for anchor in note.freshness().iter().flat_map(|it| &it.anchors) {
            let callees = self.codes(&anchor.callees_changed);
            row.extend([self.below(), &self.code(&anchor.reference)]);
            row.extend((!callees.is_empty()).then(|| format!(" calls {callees}, which changed")));
            row.extend(anchor.diff.iter().map(|diff| self.diff(diff)));
        }
        row
    }

    fn document(self, section: &MentionView) -> String {
        let place = self.code(&format!("{}:{}", section.source_path, section.line_start));
        let heading = section.heading_path.last().map(|it| format!(" ({})", self.prose(it)));
        format!("{place}{}: {}", heading.unwrap_or_default(), self.codes(&section.mentions))
    }

    fn gap(self, gap: &GapView) -> String {
        format!("{}: {}", self.code(&gap.at), self.prose(&gap.detail.replace('`', "")))
    }

    fn symbol(self, hint: &Hint, line: u32) -> String {
        format!("{} {}", self.code(&hint.qualname), self.aside(&format!("{}:{line}", hint.path)))
    }

    fn codes(self, names: &[String]) -> String {
        names.iter().map(|it| self.code(it)).collect::<Vec<_>>().join(", ")
    }

    fn label(self, word: &str) -> String {
        match self {
            Self::Text => format!("{word:<9}"),
            Self::Markdown => format!("**{word}**"),
        }
    }

    /// Starts a line that belongs to the row above.
    fn below(self) -> &'static str {
        match self {
            Self::Text => "\n            ",
            Self::Markdown => "\n  - ",
        }
    }

    fn aside(self, text: &str) -> String {
        match self {
            Self::Text => dim(&format!("({})", one_line(text))),
            Self::Markdown => format!("({})", self.code(text)),
        }
    }

    fn code(self, text: &str) -> String {
        if self == Self::Text { one_line(text) } else { markdown::code(text) }
    }

    fn prose(self, text: &str) -> String {
        if self == Self::Text { one_line(text) } else { markdown::prose(text) }
    }

    fn diff(self, diff: &str) -> String {
        match self {
            Self::Text => paint_diff(diff).iter().flat_map(|it| [self.below(), it]).collect(),
            Self::Markdown => {
                let fence = markdown::fence(diff, 3);
                format!("\n{fence}diff\n{}\n{fence}", plain(diff.trim_end()))
                    .replace('\n', "\n    ")
            }
        }
    }
}
