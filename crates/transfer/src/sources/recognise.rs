//! Telling what a path holds by looking into it.

use std::io::Read;
use std::path::Path;

use moorline_episodes::transcript::Client;
use moorline_formats::Encoding;
use moorline_formats::markdown::is_markdown;
use moorline_memory::{Error, Result};
use serde_json::Value;

use super::{m3, table, turbo_quant};
use crate::files::unreadable;
use crate::input::sqlite::{self, Foreign};
use crate::input::{Input, is_named};

/// Enough for the longest first row, and for a few damaged ones before a sound one.
const SAMPLE_BYTES: u64 = 4 << 20;
const SAMPLE_LINES: usize = 100;
const ARCHIVES: &[&[u8]] = &[b"\x1F\x8B", b"PK\x03\x04", b"\x28\xB5\x2F\xFD", b"\xFD7zXZ", b"BZh9"];

/// Something that can be imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "`name` says what each is")]
pub enum Source {
    Export,
    Store,
    TurboQuant,
    M3Home,
    M3Database,
    M3Export,
    KnowledgeGraph,
    Folder,
    Markdown,
    Transcript,
    JsonLines,
    JsonList,
    Csv,
}

impl Source {
    /// What to call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Export => "a Moorline export",
            Self::Store => "a Moorline store or back-up",
            Self::TurboQuant => "a Turbo Quant Memory home",
            Self::M3Home => "an M3 data folder",
            Self::M3Database => "an M3 database",
            Self::M3Export => "an M3 export",
            Self::KnowledgeGraph => "the reference MCP memory server's file",
            Self::Folder => "a folder of Markdown notes or transcripts",
            Self::Markdown => "a Markdown note",
            Self::Transcript => "an agent's transcript",
            Self::JsonLines => "JSON Lines of texts",
            Self::JsonList => "a JSON list of texts",
            Self::Csv => "a CSV table of texts",
        }
    }

    /// What `path` holds, or why it cannot be imported.
    pub fn of(path: &Path, encoding: Encoding) -> Result<Self> {
        let input = Input::open(path)?.in_encoding(encoding);
        if path.is_dir() {
            return Ok(if turbo_quant::is_home(path) {
                Self::TurboQuant
            } else if m3::databases_in(path).is_empty() {
                Self::Folder
            } else {
                Self::M3Home
            });
        }
        if input.head(16)? != sqlite::MAGIC {
            let source = Self::of_text(&input)?;
            // Programs write these as UTF-8, so invalid bytes are damage, and cost only their lines.
            if !matches!(source, Self::Export | Self::Transcript) {
                input.check_encoding(!matches!(source, Self::Csv | Self::Markdown))?;
            }
            return Ok(source);
        }
        let database = Foreign::open(path)?;
        if database.number("PRAGMA application_id")?
            == i64::from(moorline_store::SCHEMA.application_id)
        {
            Ok(Self::Store)
        } else if database.has_table("memory_items")? {
            Ok(Self::M3Database)
        } else {
            Err(foreign(path, "a SQLite database of some other program"))
        }
    }

    pub(crate) fn of_text(input: &Input) -> Result<Self> {
        let (path, head) = (&input.path, input.head(8192)?);
        if ARCHIVES.iter().any(|magic| head.starts_with(magic)) {
            return Err(foreign(path, "a compressed file or a spreadsheet")
                .with_hint("Unpack it, or save the sheet as CSV, and import that."));
        }
        let mut sample = Vec::new();
        // A fault further on is the reader's to report, after what comes before it.
        if let Err(error) = input.text()?.take(SAMPLE_BYTES).read_to_end(&mut sample)
            && sample.is_empty()
        {
            return Err(unreadable(path, error));
        }
        let sample = String::from_utf8_lossy(&sample);
        let sample = sample.trim();
        let lines = || sample.lines().filter(|it| !it.trim().is_empty()).take(SAMPLE_LINES);
        let has_front_matter = matches!(lines().next().map(str::trim), Some("---" | "+++"));
        let first = lines().next().unwrap_or_default();
        let named_markdown = is_markdown(&path.to_string_lossy());
        if has_front_matter || (named_markdown && !sample.is_empty() && of_line(first).is_none()) {
            return Ok(Self::Markdown);
        }
        let has_key = |name: &&str| sample.split('"').any(|key| is_named(key, name));
        let by_line = || lines().find_map(of_line);
        // A document of many lines may have an element on each, which are then no JSON Lines.
        let first_is_whole = serde_json::from_str::<serde::de::IgnoredAny>(first).is_ok();
        let is_m3 = || ["memory_items", "item_count", "metadata_json"].iter().any(has_key);
        let found = match sample.as_bytes().first() {
            None => return Err(foreign(path, "empty")),
            Some(b'{') if first.trim() == "{" && Client::is_document(sample) => {
                Some(Self::Transcript)
            }
            Some(b'{') if !first_is_whole && is_m3() => Some(Self::M3Export),
            Some(b'{') => by_line().or_else(|| is_m3().then_some(Self::M3Export)),
            Some(b'[') if has_key(&"metadata_json") => Some(Self::M3Export),
            Some(b'[') if table::TEXT.iter().any(has_key) => Some(Self::JsonList),
            _ => table::header(sample).map(|_| Self::Csv).or_else(by_line),
        };
        found.ok_or_else(|| {
            let is_cut = serde_json::from_str::<Value>(sample).is_err_and(|it| it.is_eof());
            let what = if moorline_formats::decode(&head).is_err() {
                "binary data, or UTF-16 that needs `--encoding`"
            } else if is_cut && (sample.len() as u64) < SAMPLE_BYTES / 2 {
                "truncated JSON"
            } else if sample.starts_with(['{', '[']) {
                "JSON of an unknown shape, with no `text` in its rows"
            } else {
                "text of an unknown kind, with no header row that names a `text` column"
            };
            foreign(path, what)
        })
    }
}

fn of_line(line: &str) -> Option<Source> {
    let record: Value = serde_json::from_str(line).ok()?;
    let row = record.as_object()?;
    let word = |key: &str| row.get(key).and_then(Value::as_str);
    let has = |key: &str| row.contains_key(key);
    let has_text = row.iter().any(|(key, value)| {
        value.is_string() && table::TEXT.iter().any(|name| is_named(key, name))
    });
    match (word("record"), word("type")) {
        (Some("header" | "project" | "note" | "link"), _) if !has_text => Some(Source::Export),
        (Some("entry"), _) if has("namespace") && has("updated_at") => Some(Source::Export),
        (_, Some("entity")) if has("name") && !has_text => Some(Source::KnowledgeGraph),
        (_, Some("relation")) if has("from") && !has_text => Some(Source::KnowledgeGraph),
        (_, Some(_))
            if has("leafUuid")
                || (has("sessionId") && (!has_text || has("uuid") || has("operation"))) =>
        {
            Some(Source::Transcript)
        }
        (_, Some("user" | "assistant")) if row.get("message").is_some_and(Value::is_object) => {
            Some(Source::Transcript)
        }
        // A row of a table may look like a bare message, and is known by its text.
        _ if !has_text
            && matches!(Client::of_record(&record), Some(Client::Codex | Client::Gemini)) =>
        {
            Some(Source::Transcript)
        }
        _ => has_text.then_some(Source::JsonLines),
    }
}

pub(super) fn foreign(path: &Path, what: &str) -> Error {
    Error::invalid(format!("{} cannot be imported: it is {what}", path.display()))
        .with_hint("`moorline import --help` lists what can. Nothing was stored.")
}
