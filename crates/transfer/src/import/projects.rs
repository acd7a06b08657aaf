//! Giving each project of a source one of this store.

use moorline_memory::Result;
use moorline_memory::notes::ImportOutcome;
use moorline_memory::project::Description;
use moorline_tree::Identity;

use super::{Destination, Importer};
use crate::record::Project;

impl Importer<'_> {
    /// Projects wait for the first record of one, so that those of an export are matched together.
    pub(super) fn announce(&mut self, theirs: &Project) {
        let Project { id, name, origins, folders, root_commits, birthmarks, inherits } =
            theirs.clone();
        if !self.projects.contains_key(&id) && self.announced.iter().all(|it| it.id != id) {
            let identity = Identity { origins, first_commits: root_commits };
            let folder_ids = birthmarks;
            self.announced.push(Description { id, name, identity, folders, folder_ids, inherits });
        }
    }

    /// The id here of a project of the source.
    pub(super) fn project_for(&mut self, theirs: &str) -> Result<String> {
        if !theirs.is_empty() && !self.projects.contains_key(theirs) {
            // The project's own record may have been lost or refused.
            let (id, name) = (theirs.to_owned(), theirs.to_owned());
            self.announce(&Project { id, name, ..Project::default() });
            self.adopt_announced()?;
        }
        Ok(self.projects.get(theirs).cloned().unwrap_or_default())
    }

    pub(super) fn adopt_announced(&mut self) -> Result<()> {
        let (theirs, dry_run) = (std::mem::take(&mut self.announced), self.options.dry_run);
        if self.options.destination != Destination::AsRecorded {
            for project in theirs {
                if self.options.destination == Destination::Here && !dry_run {
                    self.memory.registry().claim_imported(&project)?;
                }
                let here = self.here()?;
                self.projects.insert(project.id, here);
            }
        } else if !theirs.is_empty() {
            let taken: Vec<String> = self.projects.values().cloned().collect();
            let adopted = self.memory.registry().adopt_projects(&theirs, &taken, dry_run)?;
            for (theirs, ours) in theirs.into_iter().zip(adopted) {
                let outcome =
                    if ours.was_known { ImportOutcome::Unchanged } else { ImportOutcome::Added };
                self.report.count("projects", outcome);
                self.report.projects.insert(ours.project.name);
                self.projects.insert(theirs.id, ours.project.id);
            }
        }
        Ok(())
    }
}
