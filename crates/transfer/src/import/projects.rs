//! Which project of this store an imported project is.

use moorline_memory::Result;
use moorline_store::Tx;
use moorline_store::projects::{self, AliasKind};

use crate::record::Project;

/// The store's own project for `theirs`, by the same evidence that a checkout is known by.
/// `taken` says which of the store's projects stand for another project of the same source.
pub(super) fn find(
    tx: &Tx<'_>,
    theirs: &Project,
    taken: impl Fn(&str) -> bool,
) -> Result<Option<projects::Project>> {
    if let Some(same) = projects::all(tx)?.into_iter().find(|it| it.id == theirs.id) {
        return Ok(Some(same));
    }
    for (kind, alias) in aliases(theirs) {
        for ours in projects::with_alias(tx, kind, alias)? {
            // Forks share a root commit, and unrelated checkouts a path such as /workspace.
            let is_another = kind != AliasKind::Origin
                && !theirs.origins.is_empty()
                && !projects::aliases(tx, &ours.id, AliasKind::Origin)?.is_empty();
            let is_sibling = kind == AliasKind::RootCommit && taken(&ours.id);
            if !is_another && !is_sibling {
                return Ok(Some(ours));
            }
        }
    }
    Ok(if aliases(theirs).next().is_none() { projects::named(tx, &theirs.name)? } else { None })
}

/// Gives the store's project for `theirs` the aliases that are free, or makes it.
pub(super) fn adopt(
    tx: &Tx<'_>,
    theirs: &Project,
    found: Option<projects::Project>,
) -> Result<projects::Project> {
    let ours = found.map_or_else(|| projects::create(tx, &theirs.id, &theirs.name), Ok)?;
    for (kind, alias) in aliases(theirs) {
        if kind == AliasKind::RootCommit || projects::with_alias(tx, kind, alias)?.is_empty() {
            projects::add_alias(tx, &ours.id, kind, alias)?;
        }
    }
    Ok(ours)
}

fn aliases(project: &Project) -> impl Iterator<Item = (AliasKind, &str)> {
    let lists = [
        (AliasKind::Origin, &project.origins),
        (AliasKind::Folder, &project.folders),
        (AliasKind::RootCommit, &project.root_commits),
        (AliasKind::Birthmark, &project.birthmarks),
    ];
    lists.into_iter().flat_map(|(kind, list)| list.iter().map(move |alias| (kind, &**alias)))
}
