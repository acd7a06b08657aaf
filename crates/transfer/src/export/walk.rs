//! Every record of an organisation, in a fixed order and a page at a time.

use moorline_memory::files::IngestedFile;
use moorline_memory::notes::{NoteWithHistory, Scope};
use moorline_memory::{Memory, Result};
use moorline_store::projects::{self, AliasKind};
use moorline_store::{Tx, chat, dump, entries, episodes, files, tasks};

use crate::Progress;
use crate::record::{Project, Record};

/// A page of the largest texts still fits in memory.
const PAGE: usize = 128;

/// Which records to export.
#[derive(Debug, Clone, Default)]
pub enum Selection {
    /// All of the organisation's.
    #[default]
    Everything,
    /// Those of the projects with these ids.
    Projects(Vec<String>),
}

impl Selection {
    pub(super) fn has(&self, project: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Projects(ids) => ids.iter().any(|id| id == project),
        }
    }
}

pub(crate) type Visit<'a> = &'a mut dyn FnMut(Record) -> Result<()>;

pub(crate) fn walk(
    tx: &Tx<'_>,
    selection: &Selection,
    shared: &[NoteWithHistory],
    progress: Progress<'_>,
    visit: Visit<'_>,
) -> Result<()> {
    // Namespaces and corpora belong to no project.
    let namespaces = if selection.has("") { entries::namespaces(tx)? } else { Vec::new() };
    let total = dump::count_notes(tx)? + namespaces.iter().map(|(_, count)| count).sum::<u64>();
    let mut done = 0;
    let mut visit = |record| {
        done += 1;
        if done % 1000 == 0 {
            progress(done, total.max(done));
        }
        visit(record)
    };
    for project in all_projects(tx)?.into_iter().filter(|it| selection.has(&it.id)) {
        visit(Record::Project(project))?;
    }
    all_notes(tx, selection, shared, &mut |it| visit(Record::Note(Box::new(it))))?;
    pages(
        |last| Ok(dump::links(tx, last, PAGE)?),
        |(project, link)| {
            if selection.has(&project) { visit(Record::Link { project, link }) } else { Ok(()) }
        },
    )?;
    for (namespace, _) in namespaces {
        pages(
            |last: Option<&entries::Entry>| {
                Ok(entries::page(tx, &namespace, last.map_or("", |it| &it.id), PAGE)?)
            },
            |entry| visit(Record::Entry { namespace: namespace.clone(), entry }),
        )?;
    }
    pages(
        |last| Ok(dump::turns(tx, last, PAGE)?),
        |turn: chat::Turn| {
            if selection.has(&turn.project) { visit(Record::Turn(turn.into())) } else { Ok(()) }
        },
    )?;
    pages(
        |last: Option<&tasks::Task>| Ok(dump::tasks(tx, last.map_or("", |it| &it.id), PAGE)?),
        |task| if selection.has(&task.project) { visit(Record::Task(task.into())) } else { Ok(()) },
    )?;
    pages(
        |last| Ok(episodes::page(tx, last, PAGE)?),
        |it| if selection.has(&it.project) { visit(Record::Episode(it.into())) } else { Ok(()) },
    )?;
    for corpus in files::corpora(tx)?.into_iter().filter(|_| selection.has("")) {
        let mut held: Vec<IngestedFile> = files::in_corpus(tx, &corpus.name)?;
        held.sort_by(|one, other| one.path.cmp(&other.path));
        for file in held {
            let passages = files::passages(tx, &file.id, 0, file.passages as usize)?;
            visit(Record::File { file: file.into(), passages })?;
        }
    }
    Ok(())
}

pub(super) fn all_projects(tx: &Tx<'_>) -> Result<Vec<Project>> {
    let with_aliases = |projects::Project { id, name }| {
        Ok(Project {
            origins: projects::aliases(tx, &id, AliasKind::Origin)?,
            folders: projects::aliases(tx, &id, AliasKind::Folder)?,
            root_commits: projects::aliases(tx, &id, AliasKind::RootCommit)?,
            birthmarks: projects::aliases(tx, &id, AliasKind::FolderId)?,
            inherits: projects::aliases(tx, &id, AliasKind::Inherits)?,
            id,
            name,
        })
    };
    projects::all(tx)?.into_iter().map(with_aliases).collect()
}

/// The caller's shared notes, in order of id, as notes of its project.
pub(super) fn shared_notes(memory: &Memory) -> Result<Vec<NoteWithHistory>> {
    let mut notes = memory.notes().shared_notes()?;
    let project = notes.first().map(|_| memory.home_project()).transpose()?.flatten();
    for note in notes
        .iter_mut()
        .map(|it| &mut it.note)
        .filter(|it| it.project.is_empty() && it.scope == Scope::Project)
    {
        note.project = project.as_ref().map(|it| it.id.clone()).unwrap_or_default();
    }
    Ok(notes)
}

pub(super) fn find_shared<'a>(
    shared: &'a [NoteWithHistory],
    id: &str,
) -> Option<&'a NoteWithHistory> {
    shared.binary_search_by(|it| it.note.id.as_str().cmp(id)).ok().map(|at| &shared[at])
}

/// The `shared` notes, and those of the store that they do not hide.
pub(super) fn all_notes(
    tx: &Tx<'_>,
    selection: &Selection,
    shared: &[NoteWithHistory],
    visit: &mut dyn FnMut(NoteWithHistory) -> Result<()>,
) -> Result<()> {
    shared
        .iter()
        .filter(|it| selection.has(&it.note.project))
        .cloned()
        .try_for_each(&mut *visit)?;
    pages(
        |last: Option<&moorline_memory::notes::Note>| {
            Ok(dump::notes(tx, last.map_or("", |it| &it.id), PAGE)?)
        },
        |note| {
            if selection.has(&note.project) && find_shared(shared, &note.id).is_none() {
                visit(NoteWithHistory::load(tx, note)?)
            } else {
                Ok(())
            }
        },
    )
}

/// Visits the page after each page's last item, until one is empty.
fn pages<T: Clone>(
    after: impl Fn(Option<&T>) -> Result<Vec<T>>,
    mut visit: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let mut page = after(None)?;
    while let Some(last) = page.last().cloned() {
        page.into_iter().try_for_each(&mut visit)?;
        page = after(Some(&last))?;
    }
    Ok(())
}
