//! The project of a checkout on this machine.
//!
//! Nearly every call finds the checkout as it was recorded, and ends there. Otherwise git is asked
//! for the rest, outside any transaction, and [`Known::place`] decides.

use moorline_store::Tx;
use moorline_store::projects::checkouts::{self, CheckoutRecord};
use moorline_store::projects::{self, AliasKind, Project};
use moorline_tree::{Checkout, Identity, Kinship, folder_id};

use super::placement::{Known, Observation};
use crate::{Memory, Result};

const MOST_NAMES: usize = 64;

pub(super) fn identify(
    memory: &Memory,
    checkout: &Checkout,
    writing: bool,
) -> Result<Vec<Project>> {
    let checkout = &checkout.reopened();
    let (record, projects, has_another) = memory.read(|tx| {
        let record = recorded(tx, checkout)?;
        let projects = record.as_ref().map(|it| projects::lineage(tx, &it.project)).transpose()?;
        let projects = projects.unwrap_or_default();
        let its_own =
            jj_workspace(checkout).map(|it| projects::with_alias(tx, AliasKind::Folder, &it));
        let has_another = its_own.transpose()?.iter().flatten().any(|it| !projects.contains(it));
        Ok((record, projects, has_another))
    })?;
    let Some(record) = record.filter(|record| is_unchanged(record, checkout)) else {
        // With nothing to compare it with, a reader is spared the walk through its history.
        if !writing && memory.read(Known::load)?.is_empty() {
            return Ok(Vec::new());
        }
        let now = inspect(checkout);
        return settle(memory, checkout, now, Purpose { writing, looks_around: true });
    };
    if projects.is_empty() || has_another {
        return settle(memory, checkout, record, Purpose { writing, looks_around: writing });
    }
    if writing && record.identity.origins.is_empty() && checkout.root().exists() {
        let fresh = with_clues(record.clone(), checkout);
        if fresh != record {
            memory.write(|tx| {
                let is_current = checkouts::get(tx, record.key())?.as_ref() == Some(&record);
                Ok(if is_current { checkouts::put(tx, &fresh) } else { Ok(()) }?)
            })?;
        }
    }
    Ok(projects)
}

/// The record of the same git folder, or of the same plain one. This does not ask git.
pub(super) fn recorded(tx: &Tx<'_>, checkout: &Checkout) -> Result<Option<CheckoutRecord>> {
    let now = locate(&checkout.reopened());
    if !checkout.main_folder().exists() {
        // A server may outlive its folder.
        return Ok(checkouts::all(tx)?.into_iter().find(|it| it.folder == now.folder));
    }
    let is_it = |it: &CheckoutRecord| now.repository_id.is_some() || it.folder_id == now.folder_id;
    Ok(checkouts::get(tx, now.key())?.filter(is_it))
}

/// A checkout as it is now. This walks its history.
pub(super) fn inspect(checkout: &Checkout) -> CheckoutRecord {
    CheckoutRecord { identity: checkout.identity(), ..locate(checkout) }
}

/// The root of a second jj workspace. Release 0.1.0 took it for a plain folder, with its own project.
fn jj_workspace(checkout: &Checkout) -> Option<String> {
    let is_one = !checkout.is_git() && checkout.root() != checkout.main_folder();
    is_one.then(|| checkout.root().to_string_lossy().into_owned())
}

/// What the file system alone says about a checkout.
fn locate(checkout: &Checkout) -> CheckoutRecord {
    let folder = checkout.main_folder();
    let root = if checkout.common_dir() == Some(folder) { checkout.root() } else { folder };
    CheckoutRecord {
        folder: folder.to_string_lossy().into_owned(),
        root: root.to_string_lossy().into_owned(),
        folder_id: folder_id(folder),
        repository_id: checkout.common_dir().and_then(folder_id),
        ..CheckoutRecord::default()
    }
}

/// Where git cannot answer, the record stands.
fn is_unchanged(record: &CheckoutRecord, checkout: &Checkout) -> bool {
    let commits = &record.identity.first_commits;
    let has_same_history = || {
        if commits.is_empty() {
            checkout.first_commits().is_empty()
        } else {
            record.repository_id.is_some() || checkout.known_commits(commits) != Ok(Vec::new())
        }
    };
    checkout.origin().map_or(true, |origin| origin == record.origin) && has_same_history()
}

/// Adds what may be all that tells a checkout without a remote from another in its place.
fn with_clues(mut record: CheckoutRecord, checkout: &Checkout) -> CheckoutRecord {
    let Identity { origins, first_commits } = &record.identity;
    record.latest_commit =
        (origins.is_empty() && !first_commits.is_empty()).then(|| checkout.head()).flatten();
    record.names = if record.identity.is_empty() { names_in(&record.root) } else { Vec::new() };
    record.names.truncate(MOST_NAMES);
    record
}

fn names_in(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    names
}

#[derive(Clone, Copy)]
struct Purpose {
    /// Whether a checkout that has no project gets one.
    writing: bool,
    /// Whether other clones may be asked what they have become.
    looks_around: bool,
}

/// Finds the project of a checkout that is new or has changed, and records it.
fn settle(
    memory: &Memory,
    checkout: &Checkout,
    mut now: CheckoutRecord,
    purpose: Purpose,
) -> Result<Vec<Project>> {
    let mut known = memory.read(Known::load)?;
    if known.is_empty() && !purpose.writing {
        return Ok(Vec::new());
    }
    now.origin = checkout.origin().unwrap_or_default();
    if purpose.looks_around && revisit_clones(memory, &known, &now)? {
        known = memory.read(Known::load)?;
    }
    let seen = observe(checkout, &known, now);
    let placement = known.place(&seen);
    let guess = placement.project();
    // The first commits are recorded even without a project, since they are slow to find.
    let is_worth_recording = !seen.record.identity.first_commits.is_empty()
        && known.record(seen.record.key()) != Some(&seen.record);
    if guess.is_none() && !purpose.writing && !is_worth_recording {
        return Ok(Vec::new());
    }
    let recorded = memory.write(|tx| {
        let known = Known::load(tx)?;
        let project = known.place(&seen).record(tx, purpose.writing)?;
        Ok(projects::lineage(tx, &project)?)
    });
    match recorded {
        // A store that is full or read-only can still be read.
        Err(_) if !purpose.writing => {
            memory.read(|tx| Ok(projects::lineage(tx, guess.unwrap_or_default())?))
        }
        recorded => recorded,
    }
}

/// Asks git all that [`Known::place`] may want to know.
fn observe(checkout: &Checkout, known: &Known, now: CheckoutRecord) -> Observation {
    let held = checkout.known_commits(&known.commits_to_look_for(&now));
    let has_followed = |other: &&CheckoutRecord| {
        let origins = Checkout::at(&other.root).origins();
        now.identity.shares_origin(&Identity { origins, first_commits: Vec::new() })
    };
    let is_fork = |other: &&CheckoutRecord| other.identity.kinship(&now.identity) == Kinship::Fork;
    let followers = known.others(&now).filter(is_fork).filter(has_followed);
    Observation {
        followers: followers.map(|it| it.folder.clone()).collect(),
        held_commits: held.unwrap_or_default(),
        names: names_in(&now.root),
        jj_workspace: jj_workspace(checkout),
        record: with_clues(now, checkout),
    }
}

/// A clone that was last seen without this remote, or with another history, may have it by now.
/// Says whether any has.
fn revisit_clones(memory: &Memory, known: &Known, now: &CheckoutRecord) -> Result<bool> {
    if now.identity.origins.is_empty() || known.record(now.key()).is_some_and(is_placed) {
        return Ok(false);
    }
    let may_have_changed = |other: &&CheckoutRecord| match other.identity.kinship(&now.identity) {
        Kinship::Same => false,
        Kinship::Copy | Kinship::Fork => true,
        Kinship::Unrelated => {
            other.identity.origins.is_empty() || other.identity.shares_origin(&now.identity)
        }
        Kinship::Unknown => other.identity.is_empty(),
    };
    let mut any = false;
    for other in known.others(now).filter(may_have_changed) {
        let checkout = Checkout::at(&other.root);
        let mut there = locate(&checkout);
        there.identity.origins = checkout.origins();
        if there.identity.shares_origin(&now.identity) {
            there.identity.first_commits = checkout.first_commits();
            settle(memory, &checkout, there, Purpose { writing: false, looks_around: false })?;
            any = true;
        }
    }
    Ok(any)
}

fn is_placed(record: &CheckoutRecord) -> bool {
    !record.project.is_empty()
}
