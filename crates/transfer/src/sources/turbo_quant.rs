//! A Turbo Quant Memory home: a folder for each project, and a JSON file for each note.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use moorline_formats::Encoding;
use moorline_memory::links::Link;
use moorline_memory::notes::{
    Kind, NoteText, NoteWithHistory, Provenance, Scope, Status, Tier, title_for,
};
use moorline_memory::{Error, Result, quote};
use moorline_tree::normalise_origin;
use serde_json::Value;

use super::{folder, past};
use crate::import::Importer;
use crate::input::{Fields, Input, SmallFile};
use crate::record::{Project, Record, derived_id};

/// One file holds all of a project's links.
const MOST_FILE_BYTES: u64 = 64 << 20;

/// Whether it is a home, or one project's folder from it.
pub(super) fn is_home(path: &Path) -> bool {
    !buckets(path).is_empty()
}

/// The folders that hold notes, the global one first.
fn buckets(home: &Path) -> Vec<PathBuf> {
    let mut buckets = vec![home.join("global"), home.to_owned()];
    buckets.extend(children(&home.join("projects")));
    buckets.retain(|bucket| {
        let says = |file: &Path, key| {
            SmallFile::read(file, MOST_FILE_BYTES, Encoding::default())
                .is_ok_and(|it| it.text.contains(key))
        };
        let manifest = bucket.join("manifest.json");
        (says(&manifest, "\"format_version\"") && says(&manifest, "\"scope\""))
            || note_files(bucket).iter().take(20).any(|note| says(note, "\"note_id\""))
    });
    buckets
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<PathBuf> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn note_files(bucket: &Path) -> Vec<PathBuf> {
    let mut files = children(&bucket.join("notes"));
    files.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
    files
}

pub(super) fn read(home: &Path, into: &mut Importer<'_>) -> Result<()> {
    let buckets = buckets(home);
    let name = |file: &Path| folder::relative_name(home, file);
    let mut owners = Vec::new();
    for bucket in &buckets {
        let file = bucket.join("manifest.json");
        let manifest = read_object(&file, into).unwrap_or_else(|error| {
            if file.exists() {
                into.report.reject(name(&file), error.message);
            }
            Fields::default()
        });
        let project = project(bucket, manifest);
        owners.push(project.as_ref().map(|it| it.id.clone()).unwrap_or_default());
        into.take_all(name(&file), Ok(project.map(Record::Project).into_iter().collect()))?;
    }

    let total = buckets.iter().map(|bucket| note_files(bucket).len() as u64).sum();
    let mut done = 0;
    let mut promoted = HashMap::new();
    for (bucket, owner) in buckets.iter().zip(&owners) {
        for file in note_files(bucket) {
            let life =
                read_object(&file, into).and_then(|it| note(it, &file, owner, into.memory.redact));
            let records = life.map(|mut life| {
                if owner.is_empty() {
                    if !owners.contains(&life.note.project) {
                        life.states_mut().for_each(|state| state.project.clear());
                    }
                    promoted.insert(life.note.id.clone(), life.note.status);
                } else if let Some(status) = promoted.get(&life.note.id) {
                    // Promotion there makes a copy with the same id. Here it is one note, unless
                    // that would retire what the project still believes.
                    if *status == Status::Active || life.note.status != Status::Active {
                        into.report
                            .skip("project copies of promoted notes, which are one note here");
                        return Vec::new();
                    }
                    life.note.id = derived_id(&[owner, &life.note.id]);
                }
                vec![Record::Note(Box::new(life))]
            });
            into.take_all(name(&file), records)?;
            done += 1;
            (into.progress)(done, total);
        }
        let file = bucket.join("relations.json");
        if file.exists() {
            read_links(&file, &name(&file), owner, into)?;
        }
        if bucket.join("secrets").join("vault.tqv").exists() {
            into.report.skip("secret vaults, which Moorline does not keep");
        }
        for _ in children(&bucket.join("markdown").join("roots")) {
            into.report.skip("Markdown roots, which are indexed from the working tree instead");
        }
    }
    Ok(())
}

fn read_object(file: &Path, into: &mut Importer<'_>) -> Result<Fields> {
    let SmallFile { text, had_nul } =
        SmallFile::read(file, MOST_FILE_BYTES, into.options.encoding)?;
    into.notice_nul(had_nul);
    Fields::of(into.parse(&text)?)
}

/// The project of a bucket; none for the global one.
fn project(bucket: &Path, mut manifest: Fields) -> Option<Project> {
    let folder = bucket.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if manifest.word(&["scope"]).as_ref().unwrap_or(&folder) == "global" {
        return None;
    }
    let id = manifest.word(&["project_id"]).unwrap_or(folder);
    let name = manifest.word(&["project_name"]).unwrap_or_else(|| id.clone());
    let mut project = Project { id, name, ..Project::default() };
    project.origins.extend(manifest.word(&["remote_url"]).and_then(|it| normalise_origin(&it)));
    project.folders.extend(manifest.word(&["project_root"]));
    for source in
        [manifest.list(&["identity_source"]), manifest.list(&["identity_sources"])].concat()
    {
        if source.starts_with(['/', '\\']) || source.get(1..2) == Some(":") {
            project.folders.push(source);
        } else if source.contains('/') {
            project.origins.push(source);
        }
    }
    Some(project)
}

fn note(mut fields: Fields, file: &Path, owner: &str, redact: bool) -> Result<NoteWithHistory> {
    let id = fields.required(&["note_id"])?;
    let content = fields.required(&["content"])?;
    let title = fields.text(&["title"]).unwrap_or_else(|| title_for(&content, redact));
    let kind = fields.word(&["note_kind", "kind"]).and_then(|it| Kind::parse(&it));
    let mut text = NoteText::new(title, content, kind.unwrap_or(Kind::Lesson));
    text.tier = fields.word(&["tier"]).and_then(|it| Tier::parse(&it)).unwrap_or(text.tier);
    (text.tags, text.source_refs) = (fields.tags(&["tags"]), fields.list(&["source_refs"]));
    let status = fields.word(&["note_status"]).map_or(Ok(Status::Active), |word| {
        let message =
            format!("`note_status` {} is not active, archived or superseded", quote(&word));
        Status::parse(&word).ok_or_else(|| Error::invalid(message))
    })?;
    let updated = fields.time(&["updated_at"])?;
    let created = match fields.time(&["created_at"])?.or(updated) {
        Some(time) => time,
        None => Input::open(file)?.modified,
    };
    let written_in = fields.word(&["project_id"]).filter(|_| owner.is_empty());
    let mut life = past::begin(id, written_in.unwrap_or_else(|| owner.to_owned()), text, created);
    if owner.is_empty() {
        life.note.scope = Scope::Global;
    }
    if let Some(provenance) = fields.word(&["provenance"]).and_then(|it| Provenance::parse(&it)) {
        life.note.origin.provenance = provenance;
    }
    let since = fields.time(&["deprecated_at"])?.or(updated).unwrap_or(created);
    let note = past::settle(&mut life, status, since);
    note.reason = fields.text(&["deprecation_reason"]);
    note.superseded_by = match fields.take(&["superseded_by"]) {
        Some(Value::Object(successor)) => Fields(successor).word(&["note_id"]),
        other => other.and_then(|id| id.as_str().map(str::to_owned)),
    };
    Ok(life)
}

fn read_links(file: &Path, name: &str, owner: &str, into: &mut Importer<'_>) -> Result<()> {
    let relations = match read_object(file, into).map(|mut it| it.take(&["relations"])) {
        Ok(Some(Value::Array(relations))) => relations,
        Ok(_) => return into.take(name, Err(Error::invalid("it has no list of `relations`"))),
        Err(error) => return into.take(name, Err(error)),
    };
    let modified = Input::open(file)?.modified;
    for (number, relation) in (1..).zip(relations) {
        let link = Fields::of(relation).and_then(|mut fields| {
            let link = Link {
                source: fields.required(&["source"])?,
                target: fields.required(&["target"])?,
                relation: fields.required(&["type"])?,
                created_at: fields.time(&["created_at"])?.unwrap_or(modified),
            };
            Ok(Record::Link { project: owner.to_owned(), link })
        });
        into.take(format_args!("{name}, relation {number}"), link)?;
    }
    Ok(())
}
