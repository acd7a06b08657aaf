//! The one way in: records are checked, given to a project of this store, and stored in batches.

mod batch;
mod check;
mod projects;
mod report;
mod skip_unchanged;

use std::collections::HashMap;
use std::fmt::Display;

use moorline_formats::Encoding;
use moorline_memory::notes::{Histories, Scope};
use moorline_memory::project::Description;
use moorline_memory::{Error, Memory, Place, Result};
use moorline_secrets::Redactor;
pub use report::{Problem, Report, Tally};
use serde_json::Value;

use self::batch::{Batch, Replacing};
use crate::Progress;
use crate::input::{Input, why_not_json};
use crate::record::Record;

/// How to import.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Report, and write nothing.
    pub dry_run: bool,
    /// Replace tasks and entries even where the source has not seen the store's last change.
    pub force: bool,
    /// Where records go.
    pub destination: Destination,
    /// The namespace for the rows of a table.
    pub namespace: Option<String>,
    /// That of text files without a byte-order mark.
    pub encoding: Encoding,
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
    /// Whether entries are the rows of a table, whose dates may be only those of its file.
    pub(crate) is_table: bool,
    pub(crate) histories: Histories,
    pub(crate) progress: Progress<'a>,
    batch: Batch,
    redactor: Redactor,
    /// The id here of each project of the source.
    projects: HashMap<String, String>,
    /// The projects of the source that have none yet.
    announced: Vec<Description>,
    here: Option<String>,
}

impl<'a> Importer<'a> {
    pub(crate) fn new(memory: &'a Memory, options: &'a Options, progress: Progress<'a>) -> Self {
        Self {
            memory,
            options,
            report: Report { dry_run: options.dry_run, ..Report::default() },
            is_table: false,
            histories: Histories::Inferred,
            progress,
            batch: Batch::default(),
            redactor: Redactor::new(memory.redact),
            projects: HashMap::new(),
            announced: Vec::new(),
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
            Record::Project(project) => {
                self.announce(project);
                return Ok(());
            }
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
            Record::Episode(_) if !moorline_memory::episodes::can_hold(&self.memory.store) => {
                self.report.skip("episodes, which a store on a server does not take");
                return Ok(());
            }
            Record::Episode(episode) => episode.project = self.project_for(&episode.project)?,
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

    fn flush(&mut self) -> Result<()> {
        std::mem::take(&mut self.batch).store(
            self.memory,
            Replacing { is_table: self.is_table, is_forced: self.options.force },
            self.histories,
            &mut self.report,
        )
    }

    pub(crate) fn finish(mut self) -> Result<Report> {
        self.adopt_announced()?;
        self.flush()?;
        self.report.warnings.extend(self.redactor.warning());
        Ok(self.report)
    }
}
