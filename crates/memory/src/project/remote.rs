//! The project of a caller on another machine.

use moorline_store::projects::{self, AliasKind, Profile, Project};
use moorline_store::{Tx, new_id};
use moorline_tree::{Identity, Kinship, is_same_origin, normalise_origin};

use super::MergeRequest;
use crate::limits::{TextLimit, check_size};
use crate::{Memory, Place, Registry, Result};

const MOST_ORIGINS: usize = 8;

/// What a caller says about where it works.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Claim {
    /// The project's name or origin.
    pub name: String,
    /// Whether `name` is only the checkout's origin or folder, which `identity` may overrule.
    pub is_derived: bool,
    /// The caller's repository.
    pub identity: Identity,
    /// Whether that was begun where the caller has it. A clone may be one of many of a starter.
    pub is_original: bool,
    /// Whether the project may be known by `identity` from now on.
    pub may_record: bool,
}

impl Claim {
    /// The claim of a name or origin alone.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// Refuses a claim that is past the limits.
    pub fn check(&self) -> Result<()> {
        let Identity { origins, first_commits } = &self.identity;
        check_size("origin", origins.len(), MOST_ORIGINS, "items")?;
        check_size("first_commit", first_commits.len(), Identity::MOST_COMMITS, "items")?;
        origins.iter().try_for_each(|it| TextLimit::Name.check("origin", it))?;
        first_commits.iter().try_for_each(|it| TextLimit::Name.check("first_commit", it))?;
        TextLimit::Name.check("project", &self.name)
    }
}

pub(super) fn identify(memory: &Memory, claim: &Claim, writing: bool) -> Result<Vec<Project>> {
    let wanted = Wanted::new(claim);
    let (known, is_news) = memory.read(|tx| {
        Ok(match wanted.find(tx)? {
            Some(found) => (
                projects::lineage(tx, &found.project.id)?,
                claim.may_record && !wanted.news(tx, &found)?.is_empty(),
            ),
            // A member that only reads still makes its project, for its teammates to find.
            None => (Vec::new(), writing || claim.may_record),
        })
    })?;
    if !is_news {
        return Ok(known);
    }
    let recorded = memory.write(|tx| {
        let found = match wanted.find(tx)? {
            Some(found) => found,
            None => projects::profile(tx, projects::create(tx, &new_id(), wanted.short_name())?)?,
        };
        for (kind, value) in wanted.news(tx, &found)? {
            projects::add_alias(tx, &found.project.id, kind, value)?;
        }
        Ok(projects::lineage(tx, &found.project.id)?)
    });
    if writing { recorded } else { Ok(recorded.unwrap_or(known)) }
}

impl Registry<'_> {
    /// A member's project that had no remote joins the one that teammates have made for the remote
    /// which that member now tells of.
    pub(crate) fn join_by_new_remote(&self) -> Result<()> {
        let Place::Member(claim) = &self.place else { return Ok(()) };
        let wanted = Wanted::new(claim);
        let has_gained_remote = wanted.origin.is_none() && !claim.identity.origins.is_empty();
        if !(has_gained_remote && claim.is_derived && claim.may_record) {
            return Ok(());
        }
        let request = self.read(|tx| {
            let own = wanted.find(tx)?.filter(|it| it.identity.origins.is_empty());
            let Some(own) = own else { return Ok(None) };
            let mut others = projects::profiles(tx)?.into_iter();
            let into =
                others.find(|it| wanted.kinship(it) == Kinship::Same).map(|it| it.project.id);
            Ok(into.is_some().then_some(MergeRequest {
                from: own.project.id,
                into,
                dry_run: false,
            }))
        })?;
        // If a partner link stands in the way, they stay two until an admin has seen to it.
        let _ = request.map(|it| self.merge_projects(&it));
        Ok(())
    }
}

/// The project that a person means by a name or an origin, or the one that carries on for it.
pub(super) fn find_named(tx: &Tx<'_>, name: &str) -> Result<Option<Profile>> {
    Wanted::new(&Claim::named(name)).find(tx)
}

/// A claim, with its name read.
struct Wanted<'a> {
    claim: &'a Claim,
    /// The name, if it is an origin.
    origin: Option<String>,
    identity: Identity,
}

impl<'a> Wanted<'a> {
    fn new(claim: &'a Claim) -> Self {
        let name = &claim.name;
        let origin = name.contains(['/', ':']).then(|| {
            let as_url = || normalise_origin(&format!("https://{name}"));
            normalise_origin(name).or_else(as_url).unwrap_or_else(|| name.clone())
        });
        let mut identity = claim.identity.clone();
        identity.origins.extend(origin.clone().filter(|it| !identity.origins.contains(it)));
        Self { claim, origin, identity }
    }

    fn short_name(&self) -> &str {
        self.origin.as_deref().and_then(|it| it.rsplit('/').next()).unwrap_or(&self.claim.name)
    }

    fn find(&self, tx: &Tx<'_>) -> Result<Option<Profile>> {
        let spelt_alike = match &self.origin {
            Some(origin) => projects::with_alias(tx, AliasKind::Origin, origin)?,
            None => (projects::named(tx, &self.claim.name)?.into_iter())
                .chain(projects::with_alias(tx, AliasKind::Name, &self.claim.name)?)
                .collect(),
        };
        let mut unrelated = None;
        for project in spelt_alike {
            let profile = projects::profile(tx, projects::successor(tx, project)?)?;
            if self.kinship(&profile) != Kinship::Unrelated {
                return Ok(Some(profile));
            }
            unrelated = unrelated.or(Some(profile));
        }
        if !self.claim.is_derived && (unrelated.is_some() || self.origin.is_none()) {
            return Ok(unrelated);
        }
        let ranked =
            projects::profiles(tx)?.into_iter().filter_map(|it| Some((self.rank(&it)?, it)));
        let Some((_, best)) = ranked.min_by_key(|(rank, _)| *rank) else { return Ok(None) };
        Ok(Some(projects::profile(tx, projects::successor(tx, best.project)?)?))
    }

    fn kinship(&self, profile: &Profile) -> Kinship {
        self.identity.kinship(&profile.identity)
    }

    /// How surely a project that is spelt otherwise is the caller's, the surest first.
    fn rank(&self, profile: &Profile) -> Option<u8> {
        // Somebody logged in before the repository had its remote.
        let awaits_remote = self.claim.is_derived
            && profile.identity.origins.is_empty()
            && !self.identity.origins.is_empty();
        let has_name = || profile.project.name.eq_ignore_ascii_case(self.short_name());
        match self.kinship(profile) {
            Kinship::Same => Some(0),
            Kinship::Copy if awaits_remote && has_name() => Some(1),
            Kinship::Copy if awaits_remote && profile.has_any(AliasKind::BegunAs) => Some(2),
            Kinship::Unknown if awaits_remote && has_name() => Some(3),
            _ => None,
        }
    }

    /// The aliases that a project should gain. It takes no remote from another of its history.
    fn news(&self, tx: &Tx<'_>, profile: &Profile) -> Result<Vec<(AliasKind, &str)>> {
        let Identity { origins, first_commits } = &self.identity;
        let name = (self.origin.is_none() && profile.project.name != self.claim.name)
            .then_some((AliasKind::Name, &self.claim.name));
        let is_original = self.claim.is_original && origins.is_empty();
        let mut news: Vec<(AliasKind, &str)> = (origins.iter().map(|it| (AliasKind::Origin, it)))
            .chain(first_commits.iter().map(|it| (AliasKind::RootCommit, it)))
            .chain(name)
            .chain(is_original.then_some((AliasKind::BegunAs, &self.claim.name)))
            .map(|(kind, value)| (kind, value.as_str()))
            .filter(|(kind, value)| !profile.has(*kind, value))
            .collect();
        if news.iter().any(|(kind, _)| *kind == AliasKind::Origin) {
            let mut others = projects::profiles(tx)?;
            others.retain(|it| it.project != profile.project && self.kinship(it) == Kinship::Same);
            let taken: Vec<&String> = others.iter().flat_map(|it| &it.identity.origins).collect();
            news.retain(|(kind, value)| {
                *kind != AliasKind::Origin || !taken.iter().any(|it| is_same_origin(it, value))
            });
        }
        Ok(news)
    }
}
