//! Python's requirements: `requirements.txt`, and the lists in `pyproject.toml` and `setup.cfg`.

use std::ops::Range;

use crate::config::{Outline, Part, continued_lines};
use crate::record::SymbolId;
use crate::{Fingerprint, Skip};

pub(in crate::config) fn read(outline: &mut Outline<'_>) -> Result<Fingerprint, Skip> {
    let (mut options, mut packages) = (Fingerprint::default(), Vec::new());
    for (start, line) in continued_lines(outline.text) {
        let code = line.lines().map(|it| without_comment(it).trim_end_matches('\\'));
        let code = code.collect::<Vec<_>>().join(" ");
        let (code, bytes) = (code.trim(), start..start + line.len());
        let egg = code.split_once("#egg=").and_then(|(_, name)| split(name));
        match (split(code), egg) {
            (Some((name, value)), _) => {
                packages.push(value);
                outline.entry(SymbolId::FILE, name, Part { hash: value, bytes })?;
            }
            _ if code.is_empty() => {}
            (None, egg) => {
                let hash = Fingerprint::of_parts(code.split_whitespace());
                options = options.followed_by(hash);
                let option = code.split([' ', '=']).next().filter(|it| it.starts_with("--"));
                if let Some(name) = egg.map(|(name, _)| name).or(option) {
                    outline.entry(SymbolId::FILE, name, Part { hash, bytes })?;
                }
            }
        }
    }
    packages.sort_unstable();
    Ok(packages.into_iter().fold(options, Fingerprint::followed_by))
}

/// Whether the list under this key holds requirements.
pub(in crate::config) fn is_list(qualname: &str) -> bool {
    const LISTS: [&str; 4] = ["dependencies", "requires", "tests_require", "deps"];
    const GROUPS: [&str; 4] =
        ["optional-dependencies", "dev-dependencies", "dependency-groups", "extras_require"];
    let mut parts = qualname.rsplit('.');
    parts.next().is_some_and(|last| LISTS.iter().any(|it| last.ends_with(it)))
        || parts.next().is_some_and(|outer| GROUPS.contains(&outer))
}

/// Declares the package that `text` requires, if it is a requirement.
pub(in crate::config) fn declare(
    outline: &mut Outline<'_>,
    list: SymbolId,
    text: &str,
    bytes: Range<usize>,
) -> Result<(), Skip> {
    let Some((name, hash)) = split(without_comment(text)) else { return Ok(()) };
    outline.entry(list, name, Part { hash, bytes }).map(drop)
}

fn without_comment(line: &str) -> &str {
    let is_comment =
        |(at, _): &(usize, &str)| *at == 0 || line[..*at].ends_with(char::is_whitespace);
    line.match_indices('#').find(is_comment).map_or(line, |(at, _)| &line[..at]).trim()
}

/// A package's name, and the hash of it with its extras, versions and markers.
fn split(requirement: &str) -> Option<(&str, Fingerprint)> {
    let end = requirement.find(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it));
    let (name, rest) = requirement.split_at(end.unwrap_or(requirement.len()));
    let is_name = name.starts_with(|it: char| it.is_ascii_alphanumeric())
        && !rest.trim_start().starts_with(|it| !"[(<>=!~;@&-".contains(it));
    let rest: String = rest.split_whitespace().collect();
    is_name.then(|| {
        (
            name,
            Fingerprint::of_parts([
                &*name.to_lowercase().replace(['_', '.'], "-"),
                &*rest.replace('\'', "\""),
            ]),
        )
    })
}
