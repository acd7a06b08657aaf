//! A note's own file: front matter, a heading and the text.

use std::fmt::Write;

use jiff::Timestamp;
use moorline_store::Time;
use moorline_store::notes::{Event, Kind, Note, NoteText, Origin, Provenance, Scope, Status, Tier};
use serde_json::{Map, Value};

use crate::names::{CONFIRMED, escaped};
use crate::yaml::{Fields, conflict_line, put, quoted, scalar};
use crate::{AnchorList, Fault, digest};

const TITLE_CHARS: usize = 80;
const DAY_MICROS: i64 = 86_400_000_000;

/// What a note's file says.
#[derive(Debug, Clone)]
pub struct Page {
    /// The note, without its anchors and in no project.
    pub note: Note,
    /// Its anchors.
    pub anchors: AnchorList,
    /// Whether it points to its confirmations. That line is for people: every branch writes the same.
    pub names_confirmations: bool,
    /// A digest of the words that the anchors were made for.
    words: Option<String>,
    created: Option<Time>,
    /// Only the day, so that edits of different parts seldom meet on this line.
    updated: Option<Time>,
    version: u32,
    /// Whatever else a person has put in the front matter.
    others: Map<String, Value>,
}

impl Page {
    /// The page of a note that has had none.
    pub fn new(note: &Note) -> Self {
        let mut page = Self {
            note: note.clone(),
            anchors: AnchorList::default(),
            names_confirmations: false,
            words: None,
            created: Some(Time(note.created_at.0 - note.created_at.0.rem_euclid(1000))),
            updated: (note.version > 1).then_some(note.updated_at),
            version: note.version,
            others: Map::new(),
        };
        page.moor(&note.text);
        page
    }

    /// Takes the words and anchors of `text`, as belonging together.
    pub fn moor(&mut self, text: &NoteText) {
        self.anchors = AnchorList::of(text);
        self.words = Some(words_digest(&text.content));
        self.note.text = NoteText { anchors: Vec::new(), ..text.clone() };
    }

    /// Records that its words are of a later version.
    pub fn count_version(&mut self, version: u32, at: Time) {
        (self.version, self.updated) = (version, Some(at));
    }

    /// Whether a person wrote its words, or changed them since the anchors were made.
    pub fn has_new_words(&self) -> bool {
        self.words.as_ref() != Some(&words_digest(&self.note.text.content))
    }

    /// Whether some of its anchors are yet to be made, from the code as it was at its commit.
    pub fn needs_mooring(&self) -> bool {
        self.has_new_words() || !self.anchors.spelled.is_empty()
    }

    /// A digest of what it says of which code. Its title, labels and layout do not count.
    pub fn claim(&self) -> String {
        digest([&*words_digest(&self.note.text.content), &self.anchors.digest()])
    }

    /// Reads a file's text. `path` gives the id of a note that has none, and `modified` its times.
    pub fn read(text: &str, path: &str, modified: Time) -> Result<Self, Fault> {
        let page = Self::parse(text, path, modified);
        let Some(line) = conflict_line(text) else { return page };
        // A note may quote the markers, if Moorline wrote it so.
        page.ok().filter(|it| !it.has_new_words()).ok_or(Fault::Conflict(line))
    }

    fn parse(text: &str, path: &str, modified: Time) -> Result<Self, Fault> {
        let (mut fields, body) = Fields::split(text)?;
        let text = read_text(&mut fields, body)?;
        let id = fields.word("id")?.unwrap_or_else(|| digest([path]));
        let origin = Origin {
            provenance: chosen(&mut fields, "provenance", Provenance::parse)?
                .unwrap_or(Provenance::HumanExplicit),
            author: fields.word("author")?,
            user_id: fields.word("user_id")?,
            branch: None,
            worktree: None,
        };
        let mut time = |name: &str| Ok(fields.word(name)?.as_deref().and_then(read_time));
        let (created, updated): (Result<_, Fault>, Result<_, Fault>) =
            (time("created"), time("updated"));
        let mut note = Note::new(
            id.trim_start_matches("note://").into(),
            String::new(),
            text,
            origin,
            modified,
        );
        note.scope = Scope::Project;
        (note.superseded_by, note.reason) = (fields.word("superseded_by")?, fields.word("reason")?);
        let implied =
            if note.superseded_by.is_some() { Status::Superseded } else { Status::Active };
        note.status = chosen(&mut fields, "status", read_status)?.unwrap_or(implied);
        note.pinned = chosen(&mut fields, "pinned", read_flag)?.unwrap_or(false);
        let mut page = Self {
            note,
            anchors: AnchorList::read(fields.list("anchors"))?,
            names_confirmations: fields.take("confirmations").is_some(),
            words: fields.word("words")?,
            created: created?,
            updated: updated?,
            version: chosen(&mut fields, "version", |it| it.parse::<u16>().ok())?
                .map_or(1, u32::from),
            others: fields.0,
        };
        page.date(modified);
        Ok(page)
    }

    /// A file's own time is that of the checkout, so it counts only where the page gives no better.
    fn date(&mut self, modified: Time) {
        let is_edited = self.words.is_some() && self.has_new_words();
        let (note, now) = (&mut self.note, Time::now());
        note.created_at = self.created.filter(|it| *it <= now).unwrap_or(modified);
        note.version = self.version.max(1) + u32::from(is_edited);
        note.revision = note.version;
        let updated = match self.updated.filter(|it| *it <= now) {
            _ if is_edited || note.status != Status::Active => modified,
            Some(day) => modified.clamp(day, Time(day.0 + DAY_MICROS - 1)),
            None => note.created_at,
        };
        note.updated_at = updated.max(note.created_at);
        note.change.at = note.updated_at;
        note.change.event = match note.status {
            Status::Archived => Event::Archived,
            Status::Superseded => Event::Superseded,
            Status::Active if note.version > 1 => Event::Updated,
            Status::Active => Event::Created,
        };
    }

    fn confirmations_line(&self) -> String {
        format!("confirmations: {}", scalar(&format!("{}.*{CONFIRMED}", escaped(&self.note.id))))
    }

    /// The page's own `text` with or without the line that points to its confirmations. `None` if it
    /// is so already, or a person has laid it out so that the line could meet an edit.
    pub fn with_confirmations_line(&self, text: &str, is_wanted: bool) -> Option<String> {
        let (opening, rest) = text.split_at(text.find('\n')? + 1);
        let line = self.confirmations_line() + opening.strip_prefix("---")?;
        match rest.strip_prefix(&line) {
            Some(rest) if !is_wanted => Some([opening, rest].concat()),
            None if is_wanted && !self.names_confirmations && rest.starts_with("id:") => {
                Some([opening, &line, rest].concat())
            }
            _ => None,
        }
    }

    /// The file's text. `id`, `created` and `provenance` never change, and keep the rest apart.
    pub fn write(&self) -> String {
        let (note, text, mut out) = (&self.note, &self.note.text, "---\n".to_owned());
        out.extend(self.names_confirmations.then(|| self.confirmations_line() + "\n"));
        put(&mut out, "id", Some(&note.id));
        put(&mut out, "status", Some(note.status).filter(|it| *it != Status::Active));
        put(&mut out, "superseded_by", note.superseded_by.as_ref());
        put(&mut out, "reason", note.reason.as_ref());
        put(&mut out, "created", self.created);
        put(&mut out, "kind", Some(text.kind));
        put(&mut out, "tier", Some(text.tier).filter(|it| *it != text.kind.default_tier()));
        for (key, items) in [("tags", &text.tags), ("source_refs", &text.source_refs)] {
            if !items.is_empty() {
                let _ = writeln!(out, "{key}: {}", quoted(&items.clone().into()));
            }
        }
        let metadata = Some(text.metadata.clone()).filter(|it| !it.is_empty());
        put(&mut out, "metadata", metadata.map(Value::from));
        out.extend(note.pinned.then_some("pinned: true\n"));
        for (key, value) in &self.others {
            let value = value.as_str().map_or_else(|| quoted(value), scalar);
            let _ = writeln!(out, "{}: {value}", scalar(key));
        }
        put(&mut out, "author", note.origin.author.as_ref());
        put(&mut out, "user_id", note.origin.user_id.as_ref());
        put(&mut out, "provenance", Some(note.origin.provenance));
        out.extend((self.version > 1).then(|| format!("version: {}\n", self.version)));
        put(&mut out, "updated", self.updated.map(|it| it.timestamp().strftime("%Y-%m-%d")));
        put(&mut out, "words", self.words.as_ref());
        out.push_str(&self.anchors.write(text));
        let title = text.title.replace(char::is_control, " ");
        let content = text.content.replace("\r\n", "\n");
        format!("{out}---\n\n# {}\n\n{}\n", title.trim(), trimmed(&content))
    }
}

/// The same after a formatter has wrapped the text, or changed its marks of emphasis.
fn words_digest(content: &str) -> String {
    digest([&*content.replace(|it: char| it.is_whitespace() || "*_\\".contains(it), "")])[..12]
        .to_owned()
}

fn read_text(fields: &mut Fields, body: &str) -> Result<NoteText, Fault> {
    let (heading, rest) = split_heading(trimmed(body));
    let (title, content) = match (fields.word("title")?, heading) {
        (Some(title), Some(heading)) if title == heading => (title, rest),
        (Some(title), _) => (title, trimmed(body)),
        (None, Some(heading)) => (heading.to_owned(), rest),
        (None, None) => {
            (rest.lines().take(1).flat_map(str::chars).take(TITLE_CHARS).collect(), rest)
        }
    };
    if title.trim().is_empty() {
        return Err(Fault::Empty);
    }
    let content = if content.is_empty() { title.clone() } else { content.to_owned() };
    let kind = fields.word("kind")?.map_or(Kind::Fact, |it| Kind::nearest_to_m3_type(&it));
    let mut text = NoteText::new(title.trim().to_owned(), content, kind);
    text.tier = chosen(fields, "tier", Tier::parse)?.unwrap_or(text.tier);
    text.tags = match fields.take("tags") {
        Some(Value::String(tags)) => {
            tags.split(',').map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect()
        }
        tags => {
            Fields(tags.map(|it| ("tags".to_owned(), it)).into_iter().collect()).words("tags")?
        }
    };
    text.source_refs = fields.words("source_refs")?;
    text.metadata = match fields.take("metadata") {
        Some(Value::Object(members)) => members,
        Some(json) => serde_json::from_str(json.as_str().unwrap_or_default())
            .map_err(|_| Fault::FrontMatter("`metadata` must be an object".into()))?,
        None => Map::new(),
    };
    Ok(text)
}

/// The heading that a text starts with, if it does, and the rest.
fn split_heading(body: &str) -> (Option<&str>, &str) {
    let (first, rest) = body.split_once('\n').unwrap_or((body, ""));
    let words = first.trim_start().trim_start_matches('#');
    if first.trim_start().starts_with('#') && words.starts_with(char::is_whitespace) {
        return (Some(words.trim()).filter(|it| !it.is_empty()), trimmed(rest));
    }
    let (rule, rest) = rest.split_once('\n').unwrap_or((rest, ""));
    let is_rule = |mark| rule.trim().len() > 1 && rule.trim().chars().all(|it| it == mark);
    if is_rule('=') || is_rule('-') { (Some(first.trim()), trimmed(rest)) } else { (None, body) }
}

/// Without blank lines around it. The first line keeps its indent.
fn trimmed(text: &str) -> &str {
    let blank = &text[..text.len() - text.trim_start().len()];
    text[blank.rfind('\n').map_or(0, |at| at + 1)..].trim_end()
}

fn chosen<T>(
    fields: &mut Fields,
    name: &str,
    parse: fn(&str) -> Option<T>,
) -> Result<Option<T>, Fault> {
    let known = |word: String| {
        parse(&word).ok_or_else(|| Fault::FrontMatter(format!("`{name}` cannot be {word:?}")))
    };
    fields.word(name)?.map(known).transpose()
}

fn read_status(word: &str) -> Option<Status> {
    Status::parse(word).or(match &*word.to_lowercase() {
        "accepted" => Some(Status::Active),
        "deprecated" | "obsolete" | "retired" => Some(Status::Archived),
        _ => None,
    })
}

fn read_flag(word: &str) -> Option<bool> {
    match &*word.to_lowercase() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    }
}

fn read_time(word: &str) -> Option<Time> {
    let spellings = [word.to_owned(), format!("{word}Z"), format!("{word}T00:00:00Z")];
    spellings.iter().find_map(|it| it.parse::<Timestamp>().ok()).map(Time::from)
}
