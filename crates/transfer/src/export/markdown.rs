//! Notes as a folder of Markdown files, for people to read or commit.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::path::Path;

use moorline_memory::links::Link;
use moorline_memory::notes::{Note, NoteWithHistory, Scope, Withholder};
use moorline_memory::{Error, Memory, Result};
use moorline_note_file::{AnchorList, quoted, slug};
use moorline_secrets::Redactor;
use moorline_store::notes::{self, changes};
use moorline_store::{Tx, dump, links};
use serde_json::json;

use super::pages::{Folder, Page};
use super::walk::{all_notes, all_projects, find_shared, shared_notes};
use super::{Exported, Selection};
use crate::Progress;
use crate::record::{Project, derived_id};

const MOST_NAMED: usize = 100;

/// Writes one file for each note, and removes those of notes that were renamed or erased. A page
/// that says what this store has never seen is left alone, unless `force` and its note is written.
pub fn export_markdown(
    memory: &Memory,
    selection: &Selection,
    path: &Path,
    force: bool,
    progress: Progress<'_>,
) -> Result<Exported> {
    let Some(mut folder) = Folder::open(path, force)? else {
        return Err(Error::invalid(format!("{} is not empty, and is no export", path.display()))
            .with_hint("Name a new folder, or add --force to write beside its files."));
    };
    let (mut current, mut written, mut left_alone) = (BTreeSet::new(), 0, Vec::new());
    let (shared, mut withholder) = (shared_notes(memory)?, Withholder::new(memory));
    let outcome = memory.read(|tx| {
        let projects = all_projects(tx)?;
        let by_id = shown_as(&projects, selection);
        let total = dump::count_notes(tx)?;
        all_notes(tx, selection, &shared, &mut |mut note| {
            withholder.strip(&mut note);
            let project = by_id.get(&*note.note.project).copied();
            let links = links_from(tx, &note.note)?;
            let (name, text) =
                (file_name(&note.note, project), render(&note.note, project, &links));
            match folder.read(&name)? {
                Some(page)
                    if !force && page.text != text && !has_seen(memory, &note, &links, &page) =>
                {
                    left_alone.push((name.clone(), CHANGED));
                }
                _ => {
                    folder.write(&name, &text)?;
                    written += 1;
                }
            }
            current.insert(name);
            progress(current.len() as u64, total);
            Ok(())
        })?;
        for name in folder.listed().into_iter().filter(|name| !current.contains(name)) {
            match folder
                .read(&name)?
                .map(|page| judge_other(memory, tx, selection, &shared, &page))
                .transpose()?
            {
                None | Some(Other::Outdated) => folder.remove(&name)?,
                Some(Other::Unselected) => {}
                Some(Other::Unseen(why)) => left_alone.push((name, why)),
            }
        }
        Ok(())
    });
    outcome.and(folder.save_list())?;

    let named = left_alone.iter().take(MOST_NAMED);
    let mut warnings: Vec<_> =
        named.map(|(name, why)| format!("{name} was left alone: {why}.")).collect();
    let unnamed = left_alone.len().saturating_sub(MOST_NAMED);
    warnings.extend((unnamed > 0).then(|| format!("So were {unnamed} more, which --json lists.")));
    warnings.push(
        "Markdown holds notes as they stand. JSON Lines holds their history and all else."
            .to_owned(),
    );
    let left_alone = left_alone.into_iter().map(|(name, _)| name).collect();
    Ok(Exported { counts: [("notes", written)].into(), left_alone, warnings })
}

const CHANGED: &str = "it has changes that this store lacks; import the folder to take them in";

/// A page of an earlier export that this one does not write.
enum Other {
    /// Its note has another page now, or was erased.
    Outdated,
    /// Its note is another project's.
    Unselected,
    Unseen(&'static str),
}

fn judge_other(
    memory: &Memory,
    tx: &Tx<'_>,
    selection: &Selection,
    shared: &[NoteWithHistory],
    page: &Page,
) -> Result<Other> {
    let said = Said::of(&page.text);
    let Some(id) = said.id() else { return Ok(Other::Unseen("it is no longer a note's page")) };
    Ok(match find_shared(shared, id).map(|it| it.note.clone()).or(notes::get(tx, id)?) {
        Some(note) if !selection.has(&note.project) => Other::Unselected,
        Some(note) => {
            let links = links_from(tx, &note)?;
            let is_seen = has_seen(memory, &NoteWithHistory::load(tx, note)?, &links, page);
            if is_seen { Other::Outdated } else { Other::Unseen(CHANGED) }
        }
        None if changes::project_of(tx, id)?.is_none() => {
            Other::Unseen("its note is another store's")
        }
        None if page.is_edited => Other::Unseen("its note was erased, but it was edited by hand"),
        None => Other::Outdated,
    })
}

/// Whether the note has ever said all that the page does.
fn has_seen(memory: &Memory, note: &NoteWithHistory, links: &[Link], page: &Page) -> bool {
    // What a shared note said before is in git.
    if note.note.here.file.is_some() && !page.is_edited {
        return true;
    }
    let said = Said::of(&page.text);
    let is_known = |link: &String| links.iter().any(|it| link_line(it) == *link);
    let was_said = |said: &Said| {
        note.states().rev().any(|state| {
            let then = Said::of(&render(state, None, &[]));
            // Going back to earlier words by hand is an edit too.
            let is_of_then = !page.is_edited || then.updated == said.updated || *state == note.note;
            is_of_then && (&then.fields, &then.body) == (&said.fields, &said.body)
        })
    };
    // A page must not keep a credential that the store has masked since.
    let masked = || {
        let mut text = page.text.clone();
        Redactor::new(memory.redact).mask(&mut text);
        Said::of(&text)
    };
    let is_promoted = said.is_global && note.note.scope != Scope::Global;
    (!page.is_edited || (said.links.iter().all(is_known) && !is_promoted))
        && (was_said(&said) || was_said(&masked()))
}

/// What a page says of its note, however an editor has laid that out.
struct Said {
    fields: BTreeSet<(String, String)>,
    links: Vec<String>,
    updated: Vec<String>,
    is_global: bool,
    body: Vec<String>,
}

impl Said {
    /// These differ between stores that have the same note, or are no one's to edit.
    const INCIDENTAL: &[&str] =
        &["project", "project_origin", "created", "updated", "author", "scope", "links", "anchors"];

    fn of(text: &str) -> Self {
        let document = moorline_formats::markdown::parse(text);
        let mut fields: Vec<(String, String)> = Vec::new();
        for (key, value) in document.front_matter.iter().flat_map(|it| &it.fields) {
            for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                fields.push((
                    key.clone(),
                    item.as_str().map_or_else(|| item.to_string(), Into::into),
                ));
            }
        }
        let values = |wanted: &str| -> Vec<String> {
            fields.iter().filter(|(key, _)| key == wanted).map(|it| it.1.clone()).collect()
        };
        let (links, updated) = (values("links"), values("updated"));
        let is_global = values("scope") == [Scope::Global.as_str()];
        fields.retain(|(key, _)| !Self::INCIDENTAL.contains(&key.as_str()));
        let body = text[document.body_start..].trim().lines().map(str::to_owned).collect();
        Self { fields: fields.into_iter().collect(), links, updated, is_global, body }
    }

    fn id(&self) -> Option<&str> {
        self.fields.iter().find(|(key, _)| key == "id").map(|(_, id)| id.as_str())
    }
}

fn links_from(tx: &Tx<'_>, note: &Note) -> Result<Vec<Link>> {
    let (owners, uri) = ([note.project.clone(), String::new()], note.uri());
    let mut links = links::touching(tx, &owners, std::slice::from_ref(&uri))?;
    links.retain(|link| link.source == uri);
    Ok(links)
}

fn link_line(link: &Link) -> String {
    format!("{} -> {}", link.relation, link.target)
}

/// The project that pages name, by the id of their notes' own: one that was joined or split has
/// handed its name and remote on to its heir.
fn shown_as<'a>(projects: &'a [Project], selection: &Selection) -> HashMap<&'a str, &'a Project> {
    let selected = projects.iter().filter(|it| selection.has(&it.id));
    let heirs: HashMap<&String, &Project> =
        selected.rev().flat_map(|heir| heir.inherits.iter().map(move |id| (id, heir))).collect();
    let last_heir = |project: &'a Project| {
        let line = std::iter::successors(Some(project), |it| heirs.get(&it.id).copied());
        line.take(projects.len()).last().unwrap_or(project)
    };
    projects.iter().map(|it| (&*it.id, last_heir(it))).collect()
}

fn file_name(note: &Note, project: Option<&Project>) -> String {
    let owner = project.map_or("global".to_owned(), |it| format!("projects/{}", slug(&it.name)));
    format!("{owner}/{}-{}.md", slug(&note.text.title), &derived_id(&[&note.id])[..10])
}

fn render(note: &Note, project: Option<&Project>, links: &[Link]) -> String {
    let text = &note.text;
    let links: Vec<_> = links.iter().map(link_line).collect();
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
            let _ = writeln!(page, "{key}: {}", quoted(&value));
        }
    }
    page + &AnchorList::of(text).write(text) + "---\n\n" + text.content.trim_end() + "\n"
}
