//! Projects inside one another: submodules, nested clones, and a folder above several repositories.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use moorline_store::Tx;
use moorline_store::projects::{self, AliasKind, checkouts};
use moorline_tree::{Checkout, relative_path};

use super::checkout;
use crate::{Place, Registry, Result};

/// Another project's working tree, inside the caller's or around it.
#[derive(Debug, Clone)]
pub struct Neighbour {
    /// Its working tree.
    pub checkout: Checkout,
    /// The ids of the projects that it reads.
    pub projects: Vec<String>,
    /// The caller's root as a path in that tree, if it is around the caller's.
    pub path_to_here: Option<String>,
}

/// The nearest project's folder at or above one that is in no repository.
pub fn enclosing_folder(tx: &Tx<'_>, folder: &Path) -> Result<Option<PathBuf>> {
    // Whatever was once noted in the folder of temporary files, what is in it is no part of that.
    let temporary = moorline_tree::canonical(&std::env::temp_dir()).ok();
    for above in folder.ancestors().filter(|it| *it == folder || Some(*it) != temporary.as_deref())
    {
        if is_projects_folder(tx, above)? {
            return Ok(Some(above.to_owned()));
        }
    }
    Ok(None)
}

fn is_projects_folder(tx: &Tx<'_>, folder: &Path) -> Result<bool> {
    Ok(!projects::with_alias(tx, AliasKind::Folder, &folder.to_string_lossy())?.is_empty())
}

impl Registry<'_> {
    /// The other projects around the caller's tree, the nearest first, and then those inside it.
    pub fn neighbours(&self) -> Result<Vec<Neighbour>> {
        let Place::Checkout(here) = &self.place else { return Ok(Vec::new()) };
        let found = self.read(|tx| {
            let mut found = Vec::new();
            for other in around(tx, here)?.into_iter().chain(inside(tx, here)?) {
                if !other.is_same_clone(here) {
                    let record =
                        checkout::recorded(tx, &other)?.filter(|it| !it.project.is_empty());
                    let lineage = record.map(|it| projects::lineage(tx, &it.project));
                    found.push((lineage.transpose()?, other));
                }
            }
            Ok(found)
        })?;
        let own = if found.is_empty() { Vec::new() } else { self.projects()? };
        let mut neighbours = Vec::new();
        for (lineage, checkout) in found {
            let lineage = lineage.map_or_else(|| checkout::identify(self, &checkout, false), Ok)?;
            let others = lineage.into_iter().filter(|it| !own.contains(it));
            let projects: Vec<String> = others.map(|it| it.id).collect();
            if !projects.is_empty() {
                let path_to_here = relative_path(checkout.root(), here.root());
                neighbours.push(Neighbour { checkout, projects, path_to_here });
            }
        }
        Ok(neighbours)
    }
}

fn around(tx: &Tx<'_>, here: &Checkout) -> Result<Vec<Checkout>> {
    let mut around = Vec::new();
    for checkout in here.root().ancestors().skip(1).map(Checkout::at) {
        if checkout.is_repository() || is_projects_folder(tx, checkout.root())? {
            around.push(checkout);
        }
    }
    Ok(around)
}

/// A linked worktree has its submodules where the main one has them.
fn inside(tx: &Tx<'_>, here: &Checkout) -> Result<Vec<Checkout>> {
    let mut roots: Vec<PathBuf> = Vec::new();
    for top in std::collections::BTreeSet::from([here.root(), here.main_folder()]) {
        let prefix = format!("{}{MAIN_SEPARATOR}", top.display());
        let known = checkouts::roots_starting(tx, &prefix)?;
        let paths = known.iter().filter_map(|root| root.strip_prefix(&prefix));
        let paths = paths.filter_map(|path| here.tree_path(&working_tree_of(path)));
        roots.extend(paths.map(|path| here.root().join(path)).filter(|root| root.is_dir()));
    }
    roots.sort();
    roots.dedup();
    Ok(roots.into_iter().map(Checkout::at).collect())
}

/// A submodule goes by its git folder, which is named as its path unless it has been moved.
fn working_tree_of(folder: &str) -> String {
    let folder = folder.replace(MAIN_SEPARATOR, "/");
    folder.strip_prefix(".git/modules/").unwrap_or(&folder).to_owned()
}
