//! Claude Code transcripts, each turn to the project that its session worked in.

use std::collections::HashMap;
use std::path::Path;

use moorline_memory::chat::{Said, Transcript};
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
        let file = name.map(|name| format!("{name}, ")).unwrap_or_default();
        // A session's turns stay together, even if it wanders into other folders.
        let mut project: Option<String> = None;
        for (number, said) in (1_u64..).zip(Transcript::new(input.text()?)) {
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
    let Some(checkout) = checkout.filter(Checkout::is_git) else {
        let known =
            into.memory.read(|tx| Ok(projects::with_alias(tx, AliasKind::Folder, folder)?))?;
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
