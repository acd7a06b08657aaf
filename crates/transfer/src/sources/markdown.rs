//! Markdown files as notes: front matter gives the fields, and links between files become links.

use std::collections::HashMap;
use std::path::Path;

use moorline_formats::markdown::{self, Document, FrontMatter, LinkKind, PlainLine};
use moorline_memory::Result;
use moorline_memory::links::Link;
use moorline_memory::notes::{
    Anchor, Kind, NoteText, NoteWithHistory, Provenance, Scope, Status, Tier, shorten,
};
use moorline_note_file::AnchorList;
use moorline_store::{Time, projects};
use serde_json::Value;

use super::decision_record::{retirement, status_lines};
use super::past;
use crate::import::Importer;
use crate::input::{Fields, Input, MOST_RECORD_BYTES, SmallFile};
use crate::record::{Project, Record, derived_id};

/// The notes read so far, for the links between them.
#[derive(Default)]
pub(super) struct Notes {
    /// Each note's URI, by its path and by its bare name.
    by_name: HashMap<String, String>,
    mentions: Vec<Mention>,
}

struct Mention {
    project: String,
    source: String,
    /// What the target may be called, likeliest first.
    names: [String; 2],
    at: Time,
}

impl Notes {
    pub(super) fn read(&mut self, file: &Path, name: &str, into: &mut Importer<'_>) -> Result<()> {
        let SmallFile { text, had_nul } =
            match SmallFile::read(file, MOST_RECORD_BYTES, into.options.encoding) {
                Ok(read) => read,
                Err(error) => return into.take(name, Err(error)),
            };
        into.notice_nul(had_nul);
        if text.trim().is_empty() {
            into.report.skip("empty files");
            return Ok(());
        }
        let document = markdown::parse(&text);
        for warning in &document.warnings {
            into.report.warn(format!("{name}: {warning}"));
        }
        let body = &text[document.body_start..];
        let plain = markdown::plain_lines(body);
        if document.front_matter.is_none() && is_index(name, &document, &plain) {
            into.report.skip("indexes of other notes");
            return Ok(());
        }
        let mut fields = Fields::of(into.storable(members(document.front_matter.as_ref())))?;
        let project = project(&mut fields, name, into)?;
        let stated = fields.list(&["links"]);
        let modified = Input::open(file)?.modified;
        let page = Page { name, body, document: &document, lines: plain, modified };
        let life = match page.note(fields, project) {
            Ok(life) => life,
            Err(error) => return into.take(name, Err(error)),
        };
        let (project, source, at) =
            (life.note.project.clone(), life.note.uri(), life.note.created_at);
        let rejected = into.report.rejected;
        into.take(name, Ok(Record::Note(Box::new(life))))?;
        if into.report.rejected > rejected {
            return Ok(());
        }

        for known_as in names("", name) {
            self.by_name.entry(known_as).or_insert_with(|| source.clone());
        }
        let links = document.links.iter().filter(|it| it.kind != LinkKind::Image);
        let mut mentioned: Vec<&str> = links.map(|it| &*it.target).collect();
        for line in &stated {
            let (relation, target) = line.split_once(" -> ").unwrap_or(("references", line));
            if moorline_memory::links::is_uri(target) {
                let (source, target, relation) = (source.clone(), target.into(), relation.into());
                let link = Link { source, target, relation, created_at: at };
                into.take(name, Ok(Record::Link { project: project.clone(), link }))?;
            } else {
                mentioned.push(target.trim_matches(['[', ']']));
            }
        }
        self.mentions.extend(mentioned.into_iter().filter(|it| !it.contains("://")).map(
            |target| Mention {
                project: project.clone(),
                source: source.clone(),
                names: names(name, target),
                at,
            },
        ));
        Ok(())
    }

    /// Links each note to those that it mentions.
    pub(super) fn link(self, into: &mut Importer<'_>) -> Result<()> {
        for Mention { project, source, names, at } in self.mentions {
            let target = names.iter().find_map(|name| self.by_name.get(name));
            if let Some(target) = target.filter(|target| **target != source).cloned() {
                let link = Link { source, target, relation: "references".into(), created_at: at };
                into.take(&names[0], Ok(Record::Link { project, link }))?;
            }
        }
        Ok(())
    }
}

/// The path that `target` has as seen from the file `from`, and its bare name.
fn names(from: &str, target: &str) -> [String; 2] {
    let target = target.split(['#', '|']).next().unwrap_or_default().replace("%20", " ");
    let target = if markdown::is_markdown(&target) { stem(&target) } else { &target };
    let mut path: Vec<&str> = from.split('/').collect();
    path.pop();
    for part in target.split('/').filter(|part| *part != ".") {
        if part == ".." {
            path.pop();
        } else {
            path.push(part);
        }
    }
    [format!("/{}", path.join("/")), path.pop().unwrap_or_default().to_owned()]
        .map(|it| it.to_lowercase())
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a page only lists others, as an agent's `MEMORY.md` does.
fn is_index(name: &str, document: &Document, lines: &[PlainLine]) -> bool {
    let [_, name] = names("", name);
    let items = || lines.iter().filter(|line| !line.is_heading);
    let is_page = |link: &&markdown::Link| !link.target.contains("://");
    matches!(&*name, "memory" | "index" | "_index" | "readme" | "summary" | "toc")
        && items().all(|line| line.starts_with_link)
        && (1..=document.links.iter().filter(is_page).count()).contains(&items().count())
}

fn members(front_matter: Option<&FrontMatter>) -> Value {
    let mut members = front_matter.map(|it| it.fields.clone()).unwrap_or_default();
    members.retain(|key, value| key == "title" || !matches!(value.as_str(), Some("~" | "null")));
    members.into()
}

/// The project that the note names, if it has a remote or is known here, and else the caller's.
fn project(fields: &mut Fields, at: &str, into: &mut Importer<'_>) -> Result<String> {
    let is_global =
        fields.clone().word(&["scope"]).and_then(|it| Scope::parse(&it)) == Some(Scope::Global);
    let origins = fields.list(&["project_origin"]);
    let Some(name) = fields.word(&["project"]) else {
        return if is_global { Ok(String::new()) } else { into.here() };
    };
    if origins.is_empty() && into.memory.read(|tx| Ok(projects::named(tx, &name)?))?.is_none() {
        return into.here();
    }
    let id = derived_id(&[&name, &origins.concat()]);
    into.take(
        at,
        Ok(Record::Project(Project { id: id.clone(), name, origins, ..Project::default() })),
    )?;
    Ok(id)
}

struct Page<'a> {
    name: &'a str,
    body: &'a str,
    document: &'a Document,
    lines: Vec<PlainLine>,
    modified: Time,
}

impl Page<'_> {
    fn note(&self, mut fields: Fields, project: String) -> Result<NoteWithHistory> {
        let title = (fields.word(&["title", "name"]).or_else(|| self.document.title.clone()))
            .unwrap_or_else(|| stem(self.name.rsplit('/').next().unwrap_or_default()).to_owned());
        let id = (fields.word(&["id", "note_id"]))
            .unwrap_or_else(|| derived_id(&["markdown", &project, stem(self.name), &title]));
        // Agents' memory files keep their type, and at times their description, under `metadata`.
        let nested = fields.clone().take(&["metadata"]).and_then(|it| Fields::of(it).ok());
        let mut nested = nested.unwrap_or_default();
        let described = ["description", "summary"];
        let description = fields.clone().word(&described).or_else(|| nested.word(&described));
        let content = self.content(description).unwrap_or_else(|| title.clone());
        let kinds = ["kind", "note_kind", "type"];
        let word = fields.word(&kinds).or_else(|| nested.word(&kinds));
        let kind = word.as_deref().map_or_else(|| self.kind(), Kind::nearest_to_m3_type);
        let mut text = NoteText::new(title, content, kind);
        text.tier = known(&mut fields, "tier", Tier::parse).unwrap_or(text.tier);
        text.tags = fields.tags(&["tags", "tag", "keywords"]);
        text.tags.extend(word.filter(|word| Kind::parse(word).is_none()));
        text.source_refs = fields.list(&["source_refs"]);
        text.anchors = anchors(&mut fields);

        let updated = fields.time(&["updated", "updated_at", "modified", "lastmod"])?;
        let created =
            fields.time(&["created", "created_at", "date"])?.or(updated).unwrap_or(self.modified);
        let mut life = past::begin(id, project, text, created);
        let (successor, reason) = (fields.word(&["superseded_by"]), fields.text(&["reason"]));
        let (status, stated) = self.status(&mut fields, &mut nested, successor.is_some());
        let reason = reason.or(stated);
        if status != Status::Active {
            fields.take(&["status"]);
        }
        let note = &mut life.note;
        note.scope = known(&mut fields, "scope", Scope::parse).unwrap_or(note.scope);
        note.pinned = fields.flag(&["pinned"]);
        note.origin.provenance = known(&mut fields, "provenance", Provenance::parse)
            .unwrap_or(Provenance::HumanExplicit);
        note.origin.author = fields.word(&["author"]);
        note.origin.user_id = fields.word(&["user_id"]);
        note.text.metadata = fields.object(&["metadata"]);
        note.text.metadata.extend(fields.rest());
        let note = past::settle(&mut life, status, updated.unwrap_or(created));
        (note.superseded_by, note.reason) = (successor, reason);
        Ok(life)
    }

    /// The body, below its description: only the content is searched and shown.
    fn content(&self, description: Option<String>) -> Option<String> {
        let body = Some(self.body.trim_start_matches('\n').trim_end()).filter(|it| !it.is_empty());
        match (description, body) {
            (Some(it), Some(body)) if !body.contains(&it) => Some(format!("{it}\n\n{body}")),
            (description, body) => body.map(Into::into).or(description),
        }
    }

    fn kind(&self) -> Kind {
        let decides = |line: &PlainLine| {
            line.is_heading && matches!(&*line.text.to_lowercase(), "decision" | "decision outcome")
        };
        if self.lines.iter().any(decides) { Kind::Decision } else { Kind::Fact }
    }

    /// The status that the front matter or else the body gives, with any words that explain it.
    fn status(
        &self,
        fields: &mut Fields,
        nested: &mut Fields,
        has_successor: bool,
    ) -> (Status, Option<String>) {
        if let Some(status) = known(fields, "status", Status::parse) {
            return (status, None);
        }
        let mut stated = fields.clone().list(&["status"]);
        stated.extend(nested.list(&["status"]));
        stated.extend(status_lines(&self.lines).into_iter().map(Into::into));
        stated.extend(has_successor.then(|| "superseded".to_owned()));
        let retired = stated.into_iter().find_map(|line| Some((retirement(&line)?, line)));
        retired.map_or((Status::Active, None), |(status, mut line)| {
            shorten(&mut line, 200);
            (status, line.contains(' ').then_some(line))
        })
    }
}

/// The anchors that Moorline wrote. Anything else under that name stays, and is kept as metadata.
fn anchors(fields: &mut Fields) -> Vec<Anchor> {
    let Some(Value::Array(items)) = fields.clone().take(&["anchors"]) else { return Vec::new() };
    let list = AnchorList::read(items).unwrap_or_default();
    if list.spelled.is_empty() && !list.moored.is_empty() {
        fields.take(&["anchors"]);
    }
    list.moored
}

/// A field's value if it is one of our words. Another word stays, and is kept as metadata.
fn known<T>(fields: &mut Fields, name: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
    let word = fields.word(&[name])?;
    parse(&word).or_else(|| {
        fields.0.insert(name.to_owned(), word.into());
        None
    })
}
