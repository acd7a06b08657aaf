//! From a name as people write it to the claims that it could mean.

use std::path::Path;

use moorline_syntax::{ClaimScope, SymbolKind};
use moorline_tree::{Result, canonical, relative_path};

use crate::model::ends_with_name;
use crate::{Claim, Reader};

/// Files that stand for their folder in a module's name.
const FOLDER_MODULES: [&str; 4] = ["__init__", "index", "mod", "lib"];

impl Reader<'_> {
    /// The claims that `name` could mean, of the first group in `scopes` that has any.
    ///
    /// `name` is a qualified name or its tail, and may be written `Cart::total`, `Cart#total`,
    /// `total()`, `src/cart.py::Cart.total` or with its module, `shop.cart.total`. `path` is a
    /// file, the end of a file's path, or a folder.
    pub fn candidates(
        &self,
        name: &str,
        path: Option<&str>,
        scopes: &[&[ClaimScope]],
    ) -> Result<Vec<Claim>> {
        let name = name.trim().trim_matches('`');
        let (path, name) = match name.split_once("::") {
            Some((file, rest)) if file.contains(['.', '/']) => (path.or(Some(file)), rest),
            _ => (path, name),
        };
        let mut claims = self.named(name)?;
        let dotted = name.trim_end_matches("()").replace("::", ".").replace('#', ".");
        if claims.is_empty() {
            claims = self.named(dotted.rsplit('.').next().unwrap_or_default())?;
            claims.retain(|claim| is_named_in_full(claim, &dotted));
        }
        if let Some(path) = path.map(|path| self.tree_path(path)).filter(|path| !path.is_empty()) {
            claims.retain(|claim| is_at(&claim.path, &path));
            prefer(&mut claims, |claim| *claim.path == path);
            // Within one file a whole name is the only way to tell `total` from `Cart.total`.
            prefer(&mut claims, |claim| {
                claim.qualname == dotted
                    && *claim.path == path
                    && scopes.concat().contains(&claim.scope)
            });
        }
        let group =
            scopes.iter().find(|group| claims.iter().any(|claim| group.contains(&claim.scope)));
        let classes: Vec<_> =
            claims.iter().filter(|claim| claim.scope == ClaimScope::Class).cloned().collect();
        claims.retain(|claim| group.is_some_and(|group| group.contains(&claim.scope)));
        // Overloaded constructors bear their class's name, and the class stands for them all.
        let are_constructors = claims.len() > 1
            && claims.iter().all(|claim| claim.kind == Some(SymbolKind::Constructor));
        Ok(if are_constructors && !classes.is_empty() { classes } else { claims })
    }

    /// A path as a caller gave it, from the tree's root with `/`.
    pub fn tree_path(&self, path: &str) -> String {
        let (root, given) = (self.graph.tree().checkout().root(), Path::new(path.trim()));
        let inside =
            || relative_path(root, given).or_else(|| relative_path(root, &canonical(given).ok()?));
        let path = given
            .is_absolute()
            .then(inside)
            .flatten()
            .unwrap_or_else(|| path.trim().replace('\\', "/"));
        path.split('/').filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
    }
}

impl Claim {
    /// Whether `dotted` is its qualified name or that name's tail, with or without its module.
    pub fn is_named(&self, dotted: &str) -> bool {
        ends_with_name(&self.qualname, dotted) || is_named_in_full(self, dotted)
    }
}

fn prefer(claims: &mut Vec<Claim>, is_better: impl Fn(&Claim) -> bool) {
    if claims.iter().any(&is_better) {
        claims.retain(is_better);
    }
}

fn is_at(file: &str, path: &str) -> bool {
    file.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        || file.strip_suffix(path).is_some_and(|rest| rest.ends_with('/'))
}

/// Whether `dotted` is the tail of the claim's name with its module or package in front.
fn is_named_in_full(claim: &Claim, dotted: &str) -> bool {
    let (folder, file) = claim.path.rsplit_once('/').unwrap_or(("", &claim.path));
    let (folder, stem) =
        (folder.replace('/', "."), file.rsplit_once('.').map_or(file, |(stem, _)| stem));
    let is_packaged = FOLDER_MODULES.contains(&stem)
        || matches!(
            crate::Language::of_path(file),
            Some(crate::Language::Java | crate::Language::Go)
        );
    ends_with_name(&format!("{folder}.{stem}.{}", claim.qualname), dotted)
        || (is_packaged && ends_with_name(&format!("{folder}.{}", claim.qualname), dotted))
}
