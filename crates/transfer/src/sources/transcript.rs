//! Agents' transcripts: their episodes, and Claude Code's turns, in the project of their session.

use std::collections::HashMap;
use std::path::Path;

use moorline_episodes::transcript::{Client, Session, Steps};
use moorline_episodes::{episodes_of, past};
use moorline_memory::chat::{Said, Transcript};
use moorline_memory::project::enclosing_folder;
use moorline_memory::{Memory, Place, Result};
use moorline_store::projects::{self, AliasKind};
use moorline_tree::Checkout;

use crate::import::{Destination, Importer};
use crate::input::{Input, rest_unread};
use crate::record::{Project, Record, derived_id};

#[derive(Default)]
pub(super) struct Transcripts {
    /// The project of each working folder.
    projects: HashMap<String, String>,
}

impl Transcripts {
    /// `name` is the file's, if it is one of a folder.
    pub(super) fn read(
        &mut self,
        input: &Input,
        name: Option<&str>,
        into: &mut Importer<'_>,
    ) -> Result<()> {
        let mut head = Steps::new(input.text()?, Session::default());
        while head.session().first_folder.is_none()
            && head.next_steps().is_ok_and(|it| it.is_some())
        {}
        let Session { client, first_folder, .. } = head.session().clone();
        if client.is_none_or(|it| it == Client::ClaudeCode) {
            self.read_turns(input, name, into)?;
        }
        let folder = first_folder.or_else(|| past::folder_of(&input.path)).unwrap_or_default();
        self.read_episodes(input, &folder, into)
    }

    fn read_episodes(
        &mut self,
        input: &Input,
        folder: &str,
        into: &mut Importer<'_>,
    ) -> Result<()> {
        let as_recorded = into.options.destination == Destination::AsRecorded;
        let recorded =
            (as_recorded && Path::new(folder).is_dir()).then(|| Checkout::discover(folder));
        let checkout = match (recorded.filter(Checkout::is_repository), &into.memory.place) {
            (Some(checkout), _) => checkout,
            (None, Place::Checkout(here)) => here.clone(),
            (None, _) => Checkout::at(folder),
        };
        let (at, mut steps) = (input.path.display(), Steps::new(input.text()?, Session::default()));
        let session = input.path.file_stem().unwrap_or_default().to_string_lossy();
        let episodes = match episodes_of(&mut steps, &checkout, &session, into.memory.redact) {
            Ok(episodes) => episodes,
            Err(error) => return into.take(at, Err(rest_unread(error))),
        };
        for _ in 0..steps.unknown_records() {
            into.report.skip("records of an unknown kind");
        }
        for mut episode in episodes {
            episode.project = self.project_of(folder.to_owned(), into)?;
            into.take(&at, Ok(Record::Episode(episode.into())))?;
        }
        Ok(())
    }

    fn read_turns(
        &mut self,
        input: &Input,
        name: Option<&str>,
        into: &mut Importer<'_>,
    ) -> Result<()> {
        let file = name.map(|name| format!("{name}, ")).unwrap_or_default();
        // A session's turns stay together, even if it wanders into other folders.
        let mut project: Option<String> = None;
        let mut transcript = Transcript::new(input.text()?);
        while let Some(said) = transcript.next() {
            let number = transcript.line();
            let at = format_args!("{file}line {number}");
            let said = match said {
                Ok(said) => said,
                Err(error) => return into.take(at, Err(rest_unread(error))),
            };
            match said {
                Said::Turn(mut turn, folder) => {
                    turn.project = match project.take() {
                        Some(project) => project,
                        None => self.project_of(folder.unwrap_or_default(), into)?,
                    };
                    project = Some(turn.project.clone());
                    into.take(at, Ok(Record::Turn(turn)))?;
                }
                Said::Nothing => {}
                Said::NotTheUsers => {
                    into.report.skip("lines that the client wrote in the user's name");
                }
                Said::Unreadable(why) => into.report.reject(at, format!("it is not JSON: {why}")),
                Said::TooLong => into.report.skip("lines of over 32 MiB, such as pictures"),
                Said::Unfinished => into.report.skip("last lines that are half written"),
            }
            if name.is_none() {
                into.follow(input);
            }
        }
        Ok(())
    }

    fn project_of(&mut self, folder: String, into: &mut Importer<'_>) -> Result<String> {
        if let Some(project) = self.projects.get(&folder) {
            return Ok(project.clone());
        }
        let as_recorded = into.options.destination == Destination::AsRecorded;
        let project = match if as_recorded { project_at(&folder, into)? } else { None } {
            Some(project) => {
                let id = project.id.clone();
                into.take(&folder, Ok(Record::Project(project)))?;
                id
            }
            None => into.here()?,
        };
        self.projects.insert(folder, project.clone());
        Ok(project)
    }
}

/// The project of the repository at `folder`, or the one that the store knows by that folder.
fn project_at(folder: &str, into: &Importer<'_>) -> Result<Option<Project>> {
    let path = Path::new(folder);
    let checkout = (path.is_absolute() && path.is_dir()).then(|| Checkout::discover(path));
    let Some(checkout) = checkout.filter(Checkout::is_repository) else {
        let known = into.memory.read(|tx| {
            // What is gone may have been any repository, and is not taken for a part of another.
            let top = if path.is_dir() { enclosing_folder(tx, path)? } else { None };
            let top = top.as_deref().unwrap_or(path).to_string_lossy();
            Ok(projects::with_alias(tx, AliasKind::Folder, &top)?)
        })?;
        let known = known.into_iter().next();
        return Ok(known.map(|it| Project { id: it.id, name: it.name, ..Project::default() }));
    };
    let there = Memory { place: Place::Checkout(checkout), ..into.memory.clone() };
    let found = if into.options.dry_run {
        there.projects()?.into_iter().next()
    } else {
        there.home_project()?
    };
    let (id, name) =
        found.map_or_else(|| (derived_id(&[folder]), folder.into()), |it| (it.id, it.name));
    Ok(Some(Project { id, name, ..Project::default() }))
}
