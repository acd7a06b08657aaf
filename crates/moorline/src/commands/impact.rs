//! `impact`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use moorline_tree::canonical;
use serde_json::{Value, json};

use crate::failure::Result;
use crate::session::Session;
use crate::terminal::{bold, counted, dim, line, list, paint_diff, plain};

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
        session.show(&session.run("change_impact", arguments)?, |result| self.format.report(result))
    }
}

type Row = fn(Format, &Value) -> String;

const SECTIONS: [(&str, &str, Row); 6] = [
    ("changed", "Changed", Format::change),
    ("callers", "Callers", Format::user),
    ("tests", "Tests that reach it", Format::user),
    ("notes", "Notes", Format::note),
    ("docs", "Documents that mention it", Format::document),
    ("gaps", "May be missing", Format::gap),
];

impl Format {
    fn report(self, result: &Value) -> String {
        let total = |key: &str| result["totals"][key].as_u64().unwrap_or(0);
        let base = self.code(&line(&result["base"]));
        if total("changed") == 0 {
            return format!(
                "Nothing has changed since {base}, apart from formatting and comments."
            );
        }
        let counts =
            [("changed", "change"), ("callers", "caller"), ("tests", "test"), ("notes", "note")];
        let counts = counts.map(|(key, noun)| counted(total(key), noun)).join(", ");
        let mut lines = vec![match self {
            Self::Text => format!("Since {base}: {counts}"),
            Self::Markdown => format!("## Impact since {base}\n\n{counts}."),
        }];
        for (key, heading, row) in SECTIONS.into_iter().filter(|(key, ..)| total(key) > 0) {
            let (heading, bullet) = match self {
                Self::Text => (format!("\n{}", bold(heading)), "  "),
                Self::Markdown => (format!("\n### {heading}\n"), "- "),
            };
            let rows = list(&result[key]).iter().take(MOST_ROWS);
            let more = total(key).saturating_sub(rows.len() as u64);
            lines.push(heading);
            lines.extend(rows.map(|it| format!("{bullet}{}", row(self, it))));
            lines.extend(
                (more > 0).then(|| format!("{bullet}… and {more} more, which --json lists")),
            );
        }
        lines.join("\n")
    }

    fn change(self, change: &Value) -> String {
        let mut row = format!(
            "{} {}",
            self.label(&line(&change["change"])),
            self.symbol(change, &change["line_start"])
        );
        for (key, word) in
            [("was", "was"), ("signature", "now")].into_iter().filter(|_| change["was"].is_string())
        {
            row.extend(
                change[key]
                    .is_string()
                    .then(|| format!("{}{word} {}", self.below(), self.code(&line(&change[key])))),
            );
        }
        row
    }

    fn user(self, user: &Value) -> String {
        let (relation, target) =
            (line(&user["relation"]).replace('_', " "), self.code(&line(&user["target"])));
        let symbol = self.symbol(user, &user["lines"][0]);
        if user["broken"] == true {
            return format!("{} {symbol} {relation} {target}, which is gone", self.label("broken"));
        }
        let label = if user["depth"] == 1 { "direct" } else { "indirect" };
        format!("{} {symbol} {relation} {target}", self.label(label))
    }

    fn note(self, note: &Value) -> String {
        let freshness = &note["freshness"];
        let (title, id) = (self.prose(&line(&note["title"])), self.aside(&line(&note["item_id"])));
        let mut row = format!("{} {title} {id}", self.label(&line(&freshness["state"])));
        for anchor in list(&freshness["anchors"]) {
            let callees = list(&anchor["callees_changed"]).iter().map(|it| self.code(&line(it)));
            let callees = callees.collect::<Vec<_>>().join(", ");
            let remark = if callees.is_empty() {
                String::new()
            } else {
                format!(" calls {callees}, which changed")
            };
            row.extend([self.below(), &self.code(&line(&anchor["ref"])), &remark]);
            row.extend(anchor["diff"].as_str().map(|diff| self.diff(diff)));
        }
        row
    }

    fn document(self, section: &Value) -> String {
        let names: Vec<_> =
            list(&section["mentions"]).iter().map(|it| self.code(&line(it))).collect();
        let place =
            self.code(&format!("{}:{}", line(&section["source_path"]), section["line_start"]));
        let heading =
            list(&section["heading_path"]).last().map(|it| format!(" ({})", self.prose(&line(it))));
        format!("{place}{}: {}", heading.unwrap_or_default(), names.join(", "))
    }

    fn gap(self, gap: &Value) -> String {
        format!(
            "{}: {}",
            self.code(&line(&gap["at"])),
            self.prose(&line(&gap["detail"]).replace('`', ""))
        )
    }

    fn symbol(self, hint: &Value, line_number: &Value) -> String {
        let name = self.code(&line(&hint["qualname"]));
        if hint["scope"] == "file" && hint["change"].is_string() {
            return name;
        }
        format!("{name} {}", self.aside(&format!("{}:{line_number}", line(&hint["path"]))))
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
            Self::Text => dim(&format!("({text})")),
            Self::Markdown => format!("({})", self.code(text)),
        }
    }

    fn code(self, text: &str) -> String {
        match self {
            Self::Text => text.to_owned(),
            Self::Markdown if text.contains('`') => format!("{0} {text} {0}", fence(text, 1)),
            Self::Markdown => format!("`{text}`"),
        }
    }

    /// Users' words stay words: no link, tag or mention comes of them.
    fn prose(self, text: &str) -> String {
        let escape = |letter: char| match letter {
            '@' => "@\u{2060}".to_owned(),
            _ if "\\`*_[]<>&|~#!".contains(letter) => format!("\\{letter}"),
            _ => letter.to_string(),
        };
        if self == Self::Text { text.to_owned() } else { text.chars().map(escape).collect() }
    }

    fn diff(self, diff: &str) -> String {
        match self {
            Self::Text => paint_diff(diff).iter().flat_map(|it| [self.below(), it]).collect(),
            Self::Markdown => {
                let fence = fence(diff, 3);
                format!("\n{fence}diff\n{}\n{fence}", plain(diff.trim_end()))
                    .replace('\n', "\n    ")
            }
        }
    }
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
