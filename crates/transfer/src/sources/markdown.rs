//! Markdown files as notes: front matter gives the fields, and links between files become links.

use std::collections::HashMap;
use std::path::Path;

use moorline_formats::markdown::{self, Document, FrontMatter, LinkKind};
use moorline_memory::Result;
use moorline_memory::links::Link;
use moorline_memory::notes::{Kind, Life, NoteText, Provenance, Scope, Status, Tier};
use moorline_store::{Time, projects};
use serde_json::Value;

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
        let SmallFile { text, had_nul } = match SmallFile::read(file, MOST_RECORD_BYTES) {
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
        let mut fields = Fields::of(into.storable(members(document.front_matter.as_ref())))?;
        let project = project(&mut fields, name, into)?;
        let stated = fields.list(&["links"]);
        let page = Page { name, body, document: &document, modified: Input::open(file)?.modified };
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

/// A key that is repeated, as a list's is, gives a list.
fn members(front_matter: Option<&FrontMatter>) -> Value {
    let mut members = serde_json::Map::new();
    for (key, value) in front_matter.iter().flat_map(|it| &it.fields) {
        match members.get_mut(key) {
            _ if matches!(&**value, "~" | "null") && key != "title" => {}
            Some(Value::Array(items)) => items.push(value.as_str().into()),
            Some(first) => *first = vec![first.take(), value.as_str().into()].into(),
            None => drop(members.insert(key.clone(), value.as_str().into())),
        }
    }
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
    modified: Time,
}

impl Page<'_> {
    fn note(&self, mut fields: Fields, project: String) -> Result<Life> {
        let title = (fields.word(&["title", "name"]).or_else(|| self.document.title.clone()))
            .unwrap_or_else(|| stem(self.name.rsplit('/').next().unwrap_or_default()).to_owned());
        let id = (fields.word(&["id", "note_id"]))
            .unwrap_or_else(|| derived_id(&["markdown", &project, stem(self.name), &title]));
        let content = self.body.trim_start_matches('\n').trim_end();
        let content = if content.is_empty() { title.clone() } else { content.to_owned() };
        let word = fields.word(&["kind", "note_kind", "type"]);
        let kind = word.as_deref().map_or(Kind::Fact, Kind::nearest_to_m3_type);
        let mut text = NoteText::new(title, content, kind);
        text.tier = known(&mut fields, "tier", Tier::parse).unwrap_or(text.tier);
        text.tags = fields.tags(&["tags", "tag", "keywords"]);
        text.tags.extend(word.filter(|word| Kind::parse(word).is_none()));
        text.source_refs = fields.list(&["source_refs"]);

        let updated = fields.time(&["updated", "updated_at", "modified", "lastmod"])?;
        let created =
            fields.time(&["created", "created_at", "date"])?.or(updated).unwrap_or(self.modified);
        let mut life = past::begin(id, project, text, created);
        let status = known(&mut fields, "status", status).unwrap_or(Status::Active);
        let (successor, reason) = (fields.word(&["superseded_by"]), fields.text(&["reason"]));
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
}

/// A field's value if it is one of our words. Another word stays, and is kept as metadata.
fn known<T>(fields: &mut Fields, name: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
    let word = fields.word(&[name])?;
    parse(&word).or_else(|| {
        fields.0.insert(name.to_owned(), word.into());
        None
    })
}

/// Decision records have words of their own for being retired.
fn status(word: &str) -> Option<Status> {
    match &*word.to_lowercase() {
        "deprecated" | "obsolete" | "rejected" | "retired" => Some(Status::Archived),
        word if word.starts_with("superseded") => Some(Status::Superseded),
        word => Status::parse(word),
    }
}
