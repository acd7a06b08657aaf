//! The one way in: records are checked, given to a project of this store, and stored in batches.

mod batch;
mod check;
mod projects;
mod report;
mod sieve;

use std::collections::HashMap;
use std::fmt::Display;

use moorline_memory::notes::{Adoption, Scope};
use moorline_memory::redaction::Redactor;
use moorline_memory::{Error, Memory, Place, Result};
pub use report::{Problem, Report, Tally};
use serde_json::Value;

use self::batch::Batch;
use crate::Progress;
use crate::input::{Input, why_not_json};
use crate::record::{Project, Record};

/// How to import.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Report, and write nothing.
    pub dry_run: bool,
    /// Where records go.
    pub destination: Destination,
    /// The namespace for the rows of a table.
    pub namespace: Option<String>,
}

/// Which project imported records go to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Destination {
    /// The one that the source names, and the caller's if the source knows no projects.
    #[default]
    AsRecorded,
    /// The caller's.
    Here,
    /// None: every project sees them.
    Global,
}

pub(crate) struct Importer<'a> {
    pub(crate) memory: &'a Memory,
    pub(crate) options: &'a Options,
    pub(crate) report: Report,
    /// Whether entries replace newer ones, as the rows of a table do.
    pub(crate) overwrite: bool,
    pub(crate) progress: Progress<'a>,
    batch: Batch,
    redactor: Redactor,
    /// The id here of each project of the source.
    projects: HashMap<String, String>,
    here: Option<String>,
}

impl<'a> Importer<'a> {
    pub(crate) fn new(memory: &'a Memory, options: &'a Options, progress: Progress<'a>) -> Self {
        Self {
            memory,
            options,
            report: Report { dry_run: options.dry_run, ..Report::default() },
            overwrite: false,
            progress,
            batch: Batch::default(),
            redactor: Redactor::new(memory.redact),
            projects: HashMap::new(),
            here: None,
        }
    }

    /// Takes in a record, or reports why what stands `at` a place in the source is none.
    /// Only a fault of the store is an error.
    pub(crate) fn take(&mut self, at: impl Display, record: Result<Record>) -> Result<()> {
        let checked = record.and_then(|mut record| {
            check::check(&mut record, &mut self.redactor, &mut self.report).map(|()| record)
        });
        let mut record = match checked {
            Ok(record) => record,
            Err(error) => {
                self.report.reject(at, error.message);
                return Ok(());
            }
        };
        match &mut record {
            Record::Project(project) => return self.adopt_project(project).map(drop),
            Record::Note(life) => {
                for state in life.states_mut() {
                    state.project = self.project_for(&state.project)?;
                    if state.project.is_empty() {
                        state.scope = Scope::Global;
                    }
                }
            }
            Record::Link { project, .. } => *project = self.project_for(project)?,
            Record::Turn(turn) => turn.project = self.project_for(&turn.project)?,
            Record::Task(task) => task.project = self.project_for(&task.project)?,
            Record::Header { .. }
            | Record::End { .. }
            | Record::Entry { .. }
            | Record::File { .. } => {}
        }
        if let Some(record) = self.batch.push(record) {
            self.flush()?;
            self.batch.push(record);
        }
        Ok(())
    }

    /// The same for something that gives several records, or none.
    pub(crate) fn take_all(
        &mut self,
        at: impl Display,
        records: Result<Vec<Record>>,
    ) -> Result<()> {
        match records {
            Ok(records) => records.into_iter().try_for_each(|record| self.take(&at, Ok(record))),
            Err(error) => self.take(at, Err(error)),
        }
    }

    /// Parses JSON so that it can be stored.
    pub(crate) fn parse(&mut self, json: &str) -> Result<Value> {
        let value = serde_json::from_str(json).map_err(|it| Error::invalid(why_not_json(&it)))?;
        Ok(self.storable(value))
    }

    /// Replaces U+0000, and says so.
    pub(crate) fn storable(&mut self, mut value: Value) -> Value {
        if check::replace_nul(&mut value) {
            self.report.warn(check::NUL_REPLACED);
        }
        value
    }

    /// Reports how far `input` has been read, and what reading it has replaced.
    pub(crate) fn follow(&mut self, input: &Input) {
        let (done, total) = input.progress();
        (self.progress)(done, total);
        self.notice_nul(input.had_nul());
        if input.was_guessed() {
            self.report.warn(
                "The file is not UTF-8, or is damaged. Check the letters that are not ASCII.",
            );
        }
    }

    pub(crate) fn notice_nul(&mut self, replaced: bool) {
        if replaced {
            self.report.warn(check::NUL_REPLACED);
        }
    }

    /// The project of records that name none: the caller's, or none outside any project.
    pub(crate) fn here(&mut self) -> Result<String> {
        if let Some(here) = &self.here {
            return Ok(here.clone());
        }
        let nowhere = matches!(self.memory.place, Place::Nowhere);
        let id = if nowhere || self.options.destination == Destination::Global {
            if self.options.destination != Destination::Global {
                self.report.warn("This folder is no project, so what names none is global.");
            }
            String::new()
        } else {
            let project = if self.options.dry_run {
                self.memory.projects()?.into_iter().next()
            } else {
                self.memory.home_project()?
            };
            // In a dry run the project may be yet to be made.
            let (id, name) = project.map_or_else(
                || (moorline_store::new_id(), "(this project)".to_owned()),
                |project| (project.id, project.name),
            );
            self.report.projects.insert(name);
            id
        };
        self.projects.insert(id.clone(), id.clone());
        Ok(self.here.insert(id).clone())
    }

    fn project_for(&mut self, theirs: &str) -> Result<String> {
        match self.projects.get(theirs) {
            Some(ours) => Ok(ours.clone()),
            None if theirs.is_empty() => Ok(String::new()),
            // The project's own record was lost or refused.
            None => self.adopt_project(&Project {
                id: theirs.to_owned(),
                name: theirs.to_owned(),
                ..Project::default()
            }),
        }
    }

    fn adopt_project(&mut self, theirs: &Project) -> Result<String> {
        if let Some(ours) = self.projects.get(&theirs.id) {
            return Ok(ours.clone());
        }
        let ours = if self.options.destination == Destination::AsRecorded {
            let taken = |id: &str| self.projects.values().any(|ours| ours == id);
            let (known, id, name) = if self.options.dry_run {
                let found = self.memory.read(|tx| projects::find(tx, theirs, taken))?;
                let new = (false, theirs.id.clone(), theirs.name.clone());
                found.map_or(new, |ours| (true, ours.id, ours.name))
            } else {
                self.memory.write(|tx| {
                    let found = projects::find(tx, theirs, taken)?;
                    let known = found.is_some();
                    projects::adopt(tx, theirs, found).map(|ours| (known, ours.id, ours.name))
                })?
            };
            self.report
                .count("projects", if known { Adoption::Unchanged } else { Adoption::Added });
            self.report.projects.insert(name);
            id
        } else {
            self.here()?
        };
        self.projects.insert(theirs.id.clone(), ours.clone());
        Ok(ours)
    }

    fn flush(&mut self) -> Result<()> {
        std::mem::take(&mut self.batch).store(self.memory, self.overwrite, &mut self.report)
    }

    pub(crate) fn finish(mut self) -> Result<Report> {
        self.flush()?;
        self.report.warnings.extend(self.redactor.warning());
        Ok(self.report)
    }
}
