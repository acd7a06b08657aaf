//! The keys of a manifest by the short names that people give them.

use moorline_syntax::Symbol;

use super::Document;

impl Document {
    /// The keys that `name` means when letter case, `-` against `_` and the parts that it leaves
    /// out do not count: `guava` for `dependencies.com.google.guava:guava`, `ENV PORT` for `ENV.PORT`.
    pub(crate) fn keys_named(&self, name: &str) -> Vec<&Symbol> {
        let wanted = parts(name);
        let is_meant = |key: &&Symbol| {
            let own = parts(&key.qualname);
            let mut rest = own.iter();
            own.last() == wanted.last() && wanted.iter().all(|part| rest.any(|it| it == part))
        };
        let keys = self.declared().iter().filter(|_| self.is_config() && !wanted.is_empty());
        let found: Vec<&Symbol> = keys.filter(is_meant).collect();
        // The root element of XML goes without saying.
        let has_one_root =
            self.declared().iter().filter(|it| it.qualname == it.name.as_str()).count() == 1;
        let is_whole =
            |key: &&Symbol| parts(&key.qualname).len() <= wanted.len() + usize::from(has_one_root);
        let whole: Vec<&Symbol> = found.iter().copied().filter(is_whole).collect();
        if whole.is_empty() { found } else { whole }
    }
}

/// A Go module's major version is no part of its name.
fn parts(name: &str) -> Vec<String> {
    let is_version = |it: &str| it.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
    let name =
        name.rsplit_once('/').filter(|(_, last)| is_version(last)).map_or(name, |(rest, _)| rest);
    let parts = name.split(['.', ':', '/', ' ', '[', ']']).filter(|it| !it.is_empty());
    parts.map(|it| it.to_lowercase().replace('_', "-")).collect()
}
