//! Making one project of two.
//!
//! One transaction lets the kept project read the other and take its checkouts. The records then
//! move a batch at a time, so other writers get their turn, and a merge that is cut short hides
//! nothing and can be run again. The emptied project stays, so that its name still leads on.

use moorline_index::Embed;
use moorline_store::partners::{self, Domain, Grant};
use moorline_store::projects::contents::{self, Contents};
use moorline_store::projects::{self, AliasKind, Profile, Project};
use moorline_store::{Time, Tx, chat};
use serde::{Deserialize, Serialize};

use super::overview::{Summary, find, summarise};
use super::placement::Known;
use crate::chat::{Turn, collection, document};
use crate::notes::NoteWithHistory;
use crate::notes::indexing::{IndexChanges, project_collection};
use crate::{Code, Error, Place, Registry, Result, quote};

const BATCH: usize = 500;

/// Which projects to merge, each by its name, origin or id.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MergeRequest {
    /// The one to give up.
    pub from: String,
    /// The one to keep, if not the caller's.
    pub into: Option<String>,
    /// Whether only to report.
    pub dry_run: bool,
}

/// What a merge did, or would do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Merged {
    /// The project that is given up, as it was.
    pub from: Summary,
    /// The project that is kept, as it was.
    pub into: Summary,
    /// What `into` gains.
    pub moved: Contents,
    /// Whether nothing was written.
    pub dry_run: bool,
}

impl Registry<'_> {
    /// Gives the project `into` all that `from` has, and its checkouts, remotes and name.
    pub fn merge_projects(&self, request: &MergeRequest) -> Result<Merged> {
        let (from, dry_run) = (&request.from, request.dry_run);
        self.read(|tx| find(tx, from))?;
        // A checkout that has no project yet gets one, so that it can take over another's.
        let makes_one = request.into.is_none() && !dry_run;
        let current = self.identify(makes_one)?.into_iter().next().map(|it| it.id);
        let plan = |tx: &Tx<'_>| {
            let into = match (request.into.as_ref().or(current.as_ref()), &self.place) {
                (Some(into), _) => find(tx, into)?,
                (None, Place::Nowhere) => {
                    let hint = "Name the project to keep.";
                    return Err(Error::invalid("this folder is no project").with_hint(hint));
                }
                (None, _) => {
                    let name = "(this project)".to_owned();
                    projects::profile(tx, Project { id: String::new(), name })?
                }
            };
            let (from, known) = (find(tx, from)?, Known::load(tx)?);
            check_partners(tx, &from.project, &into.project)?;
            let (mut gained, kept) = (lineage(tx, &from.project)?, lineage(tx, &into.project)?);
            gained.retain(|id| !kept.contains(id));
            let merged = Merged {
                from: summarise(tx, &known, &from, current.as_deref())?,
                into: summarise(tx, &known, &into, current.as_deref())?,
                moved: contents::count(tx, &gained)?,
                dry_run,
            };
            Ok((merged, from, into))
        };
        if dry_run {
            return Ok(self.read(plan)?.0);
        }
        let (merged, head, parts) = self.write(|tx| {
            let (merged, from, into) = plan(tx)?;
            let head = join(tx, &from, &into)?;
            Ok((merged, head.id.clone(), own_parts(tx, &head)?))
        })?;
        for part in parts {
            while self.move_notes(&part, &head)? {}
            while self.move_turns(&part, &head)? {}
            self.write(|tx| {
                // A write that was under way stays where it is, and is read there.
                if contents::notes(tx, &part, 1)?.is_empty() {
                    crate::notes::team::move_copy(tx, &part, &head)?;
                    contents::move_unindexed(tx, &part, &head)?;
                    self.store.index.drop_collection(tx, &project_collection(&part))?;
                }
                Ok(())
            })?;
        }
        Ok(merged)
    }

    /// Says whether any were left to move.
    fn move_notes(&self, from: &str, into: &str) -> Result<bool> {
        let load = |tx: &Tx<'_>| -> Result<Vec<NoteWithHistory>> {
            let batch = contents::notes(tx, from, BATCH)?.into_iter();
            batch.map(|note| NoteWithHistory::load(tx, note)).collect()
        };
        let before = self.read(load)?;
        let (mut after, mut changes) = (before.clone(), IndexChanges::default());
        for (old, new) in before.iter().zip(&mut after) {
            new.states_mut().for_each(|state| into.clone_into(&mut state.project));
            changes.record_move(&old.note, new);
        }
        let changes = changes.prepare(self, Embed::Later);
        self.write(|tx| {
            if load(tx)? == before {
                let ids: Vec<String> = before.iter().map(|it| it.note.id.clone()).collect();
                contents::move_notes(tx, &ids, into)?;
                changes.apply(self, tx)?;
            }
            Ok(!before.is_empty())
        })
    }

    /// The same for chat. A turn that both have is kept once; two with one id are both kept.
    fn move_turns(&self, from: &str, into: &str) -> Result<bool> {
        let load = |tx: &Tx<'_>| -> Result<_> {
            let batch = contents::turns(tx, from, BATCH)?;
            let ids: Vec<String> = batch.iter().map(|it| it.id.clone()).collect();
            let held = chat::get(tx, &[into.to_owned()], &ids)?;
            let moved = batch.into_iter().filter_map(|turn| {
                let id = match held.iter().find(|it| it.id == turn.id) {
                    Some(twin) if is_same_turn(twin, &turn) => return None,
                    Some(_) => format!("{}~{from}", turn.id),
                    None => turn.id.clone(),
                };
                Some((turn.id.clone(), Turn { id, project: into.to_owned(), ..turn }))
            });
            Ok((ids, moved.collect::<Vec<_>>()))
        };
        let planned = self.read(load)?;
        let (ids, moved) = &planned;
        let prepared = self.prepare(moved.iter().map(|it| document(&it.1)).collect(), Embed::Later);
        self.write(|tx| {
            if load(tx)? == planned {
                for (id, turn) in moved {
                    contents::move_turn(tx, (from, id), turn)?;
                }
                chat::delete(tx, from, ids)?;
                self.store.index.remove(tx, &collection(from), ids)?;
                self.store.index.put(tx, &collection(into), &prepared)?;
            }
            Ok(!ids.is_empty())
        })
    }
}

fn is_same_turn(one: &Turn, other: &Turn) -> bool {
    let (project, arrival) = (one.project.clone(), one.arrival);
    *one == Turn { project, arrival, ..other.clone() }
}

fn lineage(tx: &Tx<'_>, project: &Project) -> Result<Vec<String>> {
    Ok(projects::lineage(tx, &project.id)?.into_iter().map(|it| it.id).collect())
}

/// Gives the project that carries on. A login and a team's copy go by their project's id, so if
/// only `from` has them, it is the one, under the name of `into`.
fn join(tx: &Tx<'_>, from: &Profile, into: &Profile) -> Result<Project> {
    let keeps_id = from.has_any(AliasKind::Login) && !into.has_any(AliasKind::Login);
    let (from, into) = (&from.project, &into.project);
    if keeps_id {
        projects::rename(tx, &into.id, &into.id)?;
        projects::rename(tx, &from.id, &into.name)?;
        projects::rename(tx, &into.id, &from.name)?;
    }
    let (head, other) = if keeps_id { (from, into) } else { (into, from) };
    if head != other {
        projects::bequeath(tx, &other.id, &head.id)?;
    }
    Ok(head.clone())
}

/// The projects that `head` inherits from and no other does.
fn own_parts(tx: &Tx<'_>, head: &Project) -> Result<Vec<String>> {
    let (family, mut shared) = (lineage(tx, head)?, vec![head.id.clone()]);
    for id in &family {
        let heirs = projects::with_alias(tx, AliasKind::Inherits, id)?;
        if heirs.iter().any(|heir| !family.contains(&heir.id)) {
            shared.extend(projects::lineage(tx, id)?.into_iter().map(|it| it.id));
        }
    }
    Ok(family.into_iter().filter(|id| !shared.contains(id)).collect())
}

/// A partner that may read one of the two would read both, or neither.
fn check_partners(tx: &Tx<'_>, from: &Project, into: &Project) -> Result<()> {
    let has_ended =
        |it: &Grant| it.revoked || it.terms.expires_at.is_some_and(|at| at <= Time::now());
    for grant in partners::grants(tx)?.iter().filter(|it| !has_ended(it)) {
        let shares = |it: &Project| grant.terms.domains.contains(&Domain::Project(it.name.clone()));
        if shares(from) != shares(into) {
            let one = if shares(from) { from } else { into };
            let (link, name) = (quote(&grant.id), quote(&one.name));
            let message = format!("partner link {link} shares {name}, and not the other project");
            return Err(Error::new(Code::Conflict, message)
                .with_hint("Make it share both or neither, with `moorline link amend`."));
        }
    }
    Ok(())
}
