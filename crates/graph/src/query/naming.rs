//! From a name as people write it to the claims that it could mean.

use moorline_syntax::{ClaimScope, SymbolKind};
use moorline_tree::{Result, is_within};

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
        let dotted = dotted_name(name).unwrap_or_else(|| name.to_owned());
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
        prefer(&mut claims, |claim| !claim.key.contains(moorline_syntax::PROTOTYPE));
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

    /// A path as a caller gave it, from the tree's root. One outside the tree matches nothing.
    pub(crate) fn tree_path(&self, path: &str) -> String {
        self.graph.tree().checkout().tree_path(path).unwrap_or_else(|| path.to_owned())
    }
}

impl Claim {
    /// Whether `dotted` is its qualified name or that name's tail, with or without its module.
    pub fn is_named(&self, dotted: &str) -> bool {
        ends_with_name(&self.qualname, dotted) || is_named_in_full(self, dotted)
    }
}

/// `Cart::total`, `Cart#total`, `(*Cart).total` or `Cart.total(items)` as `Cart.total`. `None` for
/// what is no name.
pub fn dotted_name(spelling: &str) -> Option<String> {
    let receiver = spelling.split_once("(*").and_then(|(package, rest)| {
        let (class, method) = rest.split_once(").")?;
        Some(format!("{package}{class}.{method}"))
    });
    let spelling = receiver.as_deref().unwrap_or(spelling);
    let called = spelling.split_once('(').filter(|_| spelling.ends_with(')'));
    let name = called.map_or(spelling, |(name, _)| name).trim_start_matches("crate::");
    let name = &without_dialect(name, called.is_some());
    // After a dot, `#` starts the name of a private member.
    let parts: Vec<_> =
        name.split(".#").map(|it| it.replace("::", ".").replace('#', ".")).collect();
    let name = parts.join(".#");
    let is_part = |part: &str| {
        !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || "_$-#~".contains(it))
    };
    name.strip_suffix(['?', '!']).unwrap_or(&name).split('.').all(is_part).then_some(name)
}

/// Elixir's `total/2`, Lua's `Cart:total()`, and PHP's `Shop\Cart::$items` in the common spelling.
fn without_dialect(name: &str, is_called: bool) -> String {
    let is_arity = |(_, arity): &(&str, &str)| arity.len() == 1 && arity.parse::<u8>().is_ok();
    let name = name.rsplit_once('/').filter(is_arity).map_or(name, |(name, _)| name);
    let name = name.replace("::$", "::");
    let is_file = crate::Language::of_path(&name).is_some();
    if !is_file && name.trim_start_matches('\\').starts_with(char::is_uppercase) {
        name.trim_start_matches('\\').replace("::", ".").replace(['\\', ':'], ".")
    } else if is_called {
        name.replace("::", ".").replace(':', ".")
    } else {
        name
    }
}

fn prefer(claims: &mut Vec<Claim>, is_better: impl Fn(&Claim) -> bool) {
    if claims.iter().any(&is_better) {
        claims.retain(is_better);
    }
}

fn is_at(file: &str, path: &str) -> bool {
    is_within(file, path) || file.strip_suffix(path).is_some_and(|rest| rest.ends_with('/'))
}

/// Whether `dotted` is the tail of the claim's name with its module or package in front.
fn is_named_in_full(claim: &Claim, dotted: &str) -> bool {
    let (folder, file) = claim.path.rsplit_once('/').unwrap_or(("", &claim.path));
    let (folder, stem) =
        (folder.replace('/', "."), file.rsplit_once('.').map_or(file, |(stem, _)| stem));
    let is_packaged = FOLDER_MODULES.contains(&stem)
        || crate::Language::of_path(file).is_some_and(crate::Language::is_packaged);
    // By custom a Lua module calls itself `M`.
    let own = claim.qualname.strip_prefix("M.").or_else(|| claim.qualname.strip_prefix("_M."));
    ends_with_name(&format!("{folder}.{stem}.{}", claim.qualname), dotted)
        || own.is_some_and(|own| ends_with_name(&format!("{folder}.{stem}.{own}"), dotted))
        || (is_packaged && ends_with_name(&format!("{folder}.{}", claim.qualname), dotted))
}
