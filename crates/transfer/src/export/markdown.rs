//! Notes as a folder of Markdown files, for people to read or commit.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::path::{Component, Path};

use moorline_disk::{Access, Draft};
use moorline_memory::links::Link;
use moorline_memory::notes::Note;
use moorline_memory::{Error, Memory, Result};
use moorline_store::{dump, links};
use serde_json::{Value, json};

use super::walk::{all_notes, all_projects};
use super::{Exported, Selection};
use crate::Progress;
use crate::files::unwritable;
use crate::record::{Project, derived_id};

/// Lists the files that the last export wrote, so that the next removes those alone.
const MANIFEST: &str = ".moorline-files";

/// Writes one file for each note. A folder with other contents is refused unless `force`.
pub fn export_markdown(
    memory: &Memory,
    selection: &Selection,
    folder: &Path,
    force: bool,
    progress: Progress<'_>,
) -> Result<Exported> {
    let manifest = folder.join(MANIFEST);
    let earlier = std::fs::read_to_string(&manifest).ok();
    let is_visible =
        |entry: std::fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    let has_contents = folder.read_dir().is_ok_and(|entries| entries.flatten().any(is_visible));
    if earlier.is_none() && has_contents && !force {
        return Err(Error::invalid(format!("{} is not empty, and is no export", folder.display()))
            .with_hint("Name a new folder, or add --force to write beside its files."));
    }
    if earlier.is_none() {
        // An export that is killed can then be run again.
        write_file(&manifest, "")?;
    }

    let mut written = BTreeSet::<String>::new();
    memory.read(|tx| {
        let projects = all_projects(tx)?;
        let by_id: HashMap<&str, &Project> = projects.iter().map(|it| (&*it.id, it)).collect();
        let total = dump::count_notes(tx)?;
        all_notes(tx, selection, &mut |life| {
            let (note, uri) = (&life.note, life.note.uri());
            let project = by_id.get(&*note.project).copied();
            let owners = [note.project.clone(), String::new()];
            let mut links = links::touching(tx, &owners, std::slice::from_ref(&uri))?;
            links.retain(|link| link.source == uri);
            let name = file_name(note, project);
            write_file(&folder.join(&name), &render(note, project, &links))?;
            written.insert(name);
            progress(written.len() as u64, total);
            Ok(())
        })
    })?;

    for name in earlier.iter().flat_map(|it| it.lines()).filter(|it| !written.contains(*it)) {
        remove_stale(folder, Path::new(name))?;
    }
    write_file(&manifest, &written.iter().flat_map(|name| [name, "\n"]).collect::<String>())?;
    let warning =
        "Markdown holds notes as they stand. JSON Lines holds their history and all else.";
    let counts = [("notes", written.len() as u64)].into();
    Ok(Exported { counts, warnings: vec![warning.to_owned()] })
}

/// A file that is right already keeps its time, so that editors and sync tools see no change.
fn write_file(path: &Path, text: &str) -> Result<()> {
    if std::fs::read(path).is_ok_and(|now| now == text.as_bytes()) {
        return Ok(());
    }
    Draft::holding(path, Access::Usual, text.as_bytes())
        .and_then(Draft::commit_unsynced)
        .map_err(|error| unwritable(path, error))
}

/// The list may have been edited or merged, so it is trusted only with notes inside the folder.
fn remove_stale(folder: &Path, name: &Path) -> Result<()> {
    let path = folder.join(name);
    let is_ours = name.components().all(|part| matches!(part, Component::Normal(_)))
        && std::fs::read_to_string(&path).is_ok_and(|it| it.lines().nth(1).is_some_and(is_id_line));
    if is_ours {
        std::fs::remove_file(&path).map_err(|error| unwritable(&path, error))?;
    }
    Ok(())
}

fn is_id_line(line: &str) -> bool {
    line.starts_with("id: ")
}

fn file_name(note: &Note, project: Option<&Project>) -> String {
    let owner = project.map_or("global".to_owned(), |it| format!("projects/{}", slug(&it.name)));
    format!("{owner}/{}-{}.md", slug(&note.text.title), &derived_id(&[&note.id])[..10])
}

/// A short name that every file system accepts.
fn slug(text: &str) -> String {
    let lower = text.to_lowercase();
    let words: Vec<&str> =
        lower.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let slug: String = words.join("-").chars().take(48).collect();
    let stem = slug.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_device = matches!(stem, "con" | "prn" | "aux" | "nul" | "com" | "lpt");
    if slug.is_empty() || is_device {
        format!("_{slug}")
    } else {
        slug.trim_end_matches('-').into()
    }
}

fn render(note: &Note, project: Option<&Project>, links: &[Link]) -> String {
    let text = &note.text;
    let links: Vec<_> =
        links.iter().map(|it| format!("{} -> {}", it.relation, it.target)).collect();
    let metadata = (!text.metadata.is_empty()).then(|| json!(text.metadata).to_string());
    let fields = [
        ("id", json!(note.id)),
        ("title", json!(text.title)),
        ("kind", json!(text.kind)),
        ("tier", json!(text.tier)),
        ("status", json!(note.status)),
        ("superseded_by", json!(note.superseded_by)),
        ("reason", json!(note.reason)),
        ("scope", json!(note.scope)),
        ("project", json!(project.map(|it| &it.name))),
        ("project_origin", json!(project.and_then(|it| it.origins.first()))),
        ("tags", json!(text.tags)),
        ("source_refs", json!(text.source_refs)),
        ("links", json!(links)),
        ("pinned", json!(note.pinned.then_some(true))),
        ("provenance", json!(note.origin.provenance)),
        ("author", json!(note.origin.author)),
        ("user_id", json!(note.origin.user_id)),
        ("created", json!(note.created_at)),
        ("updated", json!(note.updated_at)),
        ("metadata", json!(metadata)),
    ];
    let mut page = "---\n".to_owned();
    for (key, value) in fields {
        if !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()) {
            let _ = writeln!(page, "{key}: {}", yaml(&value));
        }
    }
    page + "---\n\n" + text.content.trim_end() + "\n"
}

/// JSON is YAML, once the characters that only YAML forbids are escaped.
fn yaml(value: &Value) -> String {
    let mut text = String::new();
    for letter in value.to_string().chars() {
        if letter.is_control()
            || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
        {
            let _ = write!(text, "\\u{:04x}", u32::from(letter));
        } else {
            text.push(letter);
        }
    }
    text
}
