//! The rule for a checkout that is new, or whose remote or history has changed.

mod earlier;
mod record;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use moorline_store::Tx;
use moorline_store::notes::changes;
use moorline_store::projects::checkouts::{self, CheckoutRecord};
use moorline_store::projects::{self, AliasKind, Profile};
use moorline_tree::{Identity, Kinship};

pub(super) use self::record::close;
use crate::Result;

/// A checkout as it is now.
pub(super) struct Observation {
    pub(super) record: CheckoutRecord,
    /// Those of [`Known::commits_to_look_for`] that it has.
    pub(super) held_commits: Vec<String>,
    /// All the names in its top folder.
    pub(super) names: Vec<String>,
    /// The workspace that it is seen from, unless that is its main one.
    pub(super) jj_workspace: Option<String>,
    /// The folders of other clones that have taken its remote since they were last seen.
    pub(super) followers: Vec<String>,
}

/// All that a store knows about projects and their checkouts.
pub(super) struct Known {
    pub(super) profiles: Vec<Profile>,
    records: Vec<CheckoutRecord>,
    /// Stand-ins for the folders that have no record: those of store format 1, and of imports.
    unrecorded: Vec<CheckoutRecord>,
    /// When the notes of their projects last changed, in microseconds.
    last_change: HashMap<String, i64>,
}

/// Where a checkout belongs.
pub(super) struct Placement<'a> {
    known: &'a Known,
    now: &'a CheckoutRecord,
    /// What was known of this very checkout.
    earlier: Option<&'a CheckoutRecord>,
    tie: Tie<'a>,
    /// The other projects of its repository.
    same: Vec<&'a Profile>,
}

/// What becomes of a checkout's tie to the project that it had.
#[derive(Clone, Copy)]
enum Tie<'a> {
    /// It had none, or takes nothing from it.
    None,
    /// It stays.
    Stays(&'a Profile),
    /// It stays, and the project gives up its old remote, whose next clone may be anybody's.
    TakesAlong(&'a Profile),
    /// Other clones keep the old remote. Both sides go on reading what has been written so far.
    Splits(&'a Profile),
    /// It had none, and reads what was imported from a fork.
    Inherits(&'a Profile),
}

impl Known {
    pub(super) fn load(tx: &Tx<'_>) -> Result<Self> {
        let (profiles, records) = (projects::profiles(tx)?, checkouts::all(tx)?);
        let (mut unrecorded, mut last_change) = (Vec::new(), HashMap::new());
        for profile in &profiles {
            let project = &profile.project.id;
            let is_recorded = |folder: &str| {
                records.iter().any(|it| it.folder == folder && it.project == *project)
            };
            for folder in profile.aliases(AliasKind::Folder).filter(|it| !is_recorded(it)) {
                last_change.insert(project.clone(), changes::latest(tx, project)?);
                unrecorded.push(CheckoutRecord {
                    project: project.clone(),
                    folder: folder.to_owned(),
                    root: folder.to_owned(),
                    identity: profile.identity.clone(),
                    ..CheckoutRecord::default()
                });
            }
        }
        Ok(Self { profiles, records, unrecorded, last_change })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.profiles.is_empty()
    }

    pub(super) fn record(&self, key: (&str, &str)) -> Option<&CheckoutRecord> {
        self.records.iter().find(|it| it.key() == key)
    }

    pub(super) fn profile(&self, id: &str) -> Option<&Profile> {
        self.profiles.iter().find(|it| it.project.id == id)
    }

    /// Whether a checkout of the project has been seen since it came into this store.
    pub(super) fn has_checkout(&self, profile: &Profile) -> bool {
        self.records.iter().any(|it| it.project == profile.project.id)
    }

    /// The checkouts in other folders that have a project.
    pub(super) fn others<'a>(
        &'a self,
        now: &'a CheckoutRecord,
    ) -> impl Iterator<Item = &'a CheckoutRecord> {
        self.placed().filter(|it| it.folder != now.folder)
    }

    pub(super) fn placed(&self) -> impl Iterator<Item = &CheckoutRecord> {
        self.records.iter().filter(|it| !it.project.is_empty()).chain(&self.unrecorded)
    }

    /// A repository's history is a project's if it has that one's first commit anywhere: it may
    /// have been amended, or be where a shallow clone began.
    pub(super) fn commits_to_look_for(&self, now: &CheckoutRecord) -> Vec<String> {
        let is_near = |profile: &&Profile| {
            profile.identity.shares_origin(&now.identity)
                || profile.has(AliasKind::Folder, &now.folder)
                || now.folder_id.as_ref().is_some_and(|id| profile.has(AliasKind::FolderId, id))
        };
        let first = self.profiles.iter().filter(is_near).flat_map(|it| &it.identity.first_commits);
        let copies = self.placed().filter(|it| it.identity.kinship(&now.identity).is_related());
        let commits = first.chain(copies.filter_map(|it| it.latest_commit.as_ref()));
        let unknown = commits.filter(|it| !now.identity.first_commits.contains(it));
        let unknown: BTreeSet<&String> = unknown.collect();
        unknown.into_iter().cloned().collect()
    }

    pub(super) fn place<'a>(&'a self, seen: &'a Observation) -> Placement<'a> {
        let (now, earlier) = (&seen.record, self.earlier(seen));
        let own = earlier.and_then(|earlier| Some((earlier, self.profile(&earlier.project)?)));
        let is_other = |it: &&Profile| own.is_none_or(|(_, own)| own.project != it.project);
        let mut same: Vec<&Profile> =
            self.profiles.iter().filter(is_other).filter(|it| seen.is_clone_of(it)).collect();
        same.sort_by_key(|it| !now.origin.as_ref().is_some_and(|o| it.has(AliasKind::Origin, o)));
        if own.is_none() && same.is_empty() {
            same.extend(self.profiles.iter().find(|it| self.is_left_to_remote(it, now)));
        }
        let tie = match own {
            Some((earlier, own)) => self.tie(seen, earlier, own),
            None if same.is_empty() => self.imported_fork(seen).map_or(Tie::None, Tie::Inherits),
            None => Tie::None,
        };
        Placement { known: self, now, earlier, tie, same }
    }

    fn tie<'a>(&self, seen: &Observation, earlier: &CheckoutRecord, own: &'a Profile) -> Tie<'a> {
        let (now, before) = (&seen.record.identity, &earlier.identity);
        let kinship = seen.kinship(&own.identity);
        let has_left_remote =
            !before.origins.is_empty() && !now.shares_origin(before) && kinship != Kinship::Same;
        // It had a project's remote before it had a commit, and then began another history.
        let has_left_history = before.first_commits.is_empty() && kinship == Kinship::Unrelated;
        if !has_left_remote && !has_left_history {
            return Tie::Stays(own);
        }
        if !now.origins.is_empty() && now.kinship(before) == Kinship::Unrelated {
            return Tie::None;
        }
        let is_shared = self.others(&seen.record).any(|other| {
            other.project == earlier.project
                && other != earlier
                && !seen.followers.contains(&other.folder)
                && (has_left_history || other.identity.shares_origin(before))
        });
        if own.has_any(AliasKind::Login) {
            // The team's copy cannot be split, so it stays with the clone that was logged in.
            let is_keeper = own.has(AliasKind::Login, &earlier.folder) || !is_shared;
            if is_keeper && !has_left_history { Tie::TakesAlong(own) } else { Tie::None }
        } else if is_shared {
            Tie::Splits(own)
        } else {
            Tie::TakesAlong(own)
        }
    }

    /// Format 1 went by the remote alone, so its first commit may be one that has been rewritten
    /// since. If no checkout is left to say, the remote decides, but passes on no login.
    fn is_left_to_remote(&self, profile: &Profile, now: &CheckoutRecord) -> bool {
        profile.identity.shares_origin(&now.identity)
            && !self.has_checkout(profile)
            && !profile.has_any(AliasKind::Login)
            && profile.aliases(AliasKind::Folder).all(|folder| !Path::new(folder).exists())
    }

    /// The one imported project of this history that no checkout has claimed.
    fn imported_fork(&self, seen: &Observation) -> Option<&Profile> {
        let mut forks = self.profiles.iter().filter(|it| {
            it.has(AliasKind::ImportedAs, &it.project.id)
                && !self.has_checkout(it)
                && seen.kinship(&it.identity).is_related()
        });
        forks.next().filter(|_| forks.next().is_none())
    }
}

impl Observation {
    /// What `other` is to this checkout, by every commit that it has.
    fn kinship(&self, other: &Identity) -> Kinship {
        let mut identity = self.record.identity.clone();
        let held = self.held_commits.iter().filter(|it| other.first_commits.contains(it));
        identity.first_commits.extend(held.cloned());
        identity.kinship(other)
    }

    /// Whether it has a project's remote, or one was cloned from the other's folder.
    fn is_clone_of(&self, profile: &Profile) -> bool {
        let (now, kinship) = (&self.record, self.kinship(&profile.identity));
        let is_source = |origin: &str, folder: &str| origin == folder.trim_end_matches(".git");
        let is_cloned_from_it =
            |folder| now.origin.as_ref().is_some_and(|it| is_source(it, folder));
        let is_its_workspace =
            |it: &String| profile.identity.is_empty() && profile.has(AliasKind::Folder, it);
        kinship == Kinship::Same
            || self.jj_workspace.as_ref().is_some_and(is_its_workspace)
            || (kinship.is_related()
                && (profile.aliases(AliasKind::Folder).any(is_cloned_from_it)
                    || profile.aliases(AliasKind::Origin).any(|it| is_source(it, &now.folder))))
    }
}

impl<'a> Placement<'a> {
    /// The id of a project that it reads, even before it is recorded.
    pub(super) fn project(&self) -> Option<&'a str> {
        let profile = match self.tie {
            Tie::None => self.same.first().copied(),
            Tie::Stays(own) | Tie::TakesAlong(own) | Tie::Splits(own) | Tie::Inherits(own) => {
                Some(own)
            }
        };
        profile.map(|it| it.project.id.as_str())
    }
}
