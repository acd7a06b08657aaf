//! What is probably amiss among a tree's Markdown files.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use moorline_formats::markdown::{self, Link, LinkKind};
use moorline_sql::Deadline;
use percent_encoding::percent_decode_str;

use crate::{Result, Snapshot, file_name};

/// Pages that a reader finds without a link.
const FRONT_PAGES: &[&str] = &[
    "index",
    "_index",
    "readme",
    "home",
    "start",
    "changelog",
    "contributing",
    "license",
    "security",
    "code_of_conduct",
    "agents",
    "claude",
    "skill",
];

/// The faults of some Markdown files. Paths start at the tree's root.
#[derive(Debug, Default)]
pub struct Faults {
    /// Each link that leads nowhere, with its file.
    pub broken_links: Vec<(String, Link)>,
    /// Files with no link in or out.
    pub orphans: Vec<String>,
    /// Each title that several files have, and those files.
    pub duplicate_titles: BTreeMap<String, Vec<String>>,
}

/// Checks the `files` that are `wanted`. Links from the others count too.
pub fn lint(
    root: &Path,
    files: &Snapshot,
    wanted: impl Fn(&str) -> bool,
    deadline: &Deadline,
) -> Result<Faults> {
    let mut by_name: HashMap<String, Vec<&str>> = HashMap::new();
    for path in files.keys() {
        by_name.entry(page_name(path)).or_default().push(path);
    }
    let (mut faults, mut linked) = (Faults::default(), HashSet::new());
    for (path, file) in files.iter() {
        deadline.check()?;
        let Ok(text) = file.read().1 else {
            linked.insert(path.to_string());
            continue;
        };
        let document = markdown::parse(&text);
        if let Some(title) = document.title.filter(|_| wanted(path)) {
            let key = title.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
            faults.duplicate_titles.entry(key).or_default().push(path.to_string());
        }
        for link in document.links {
            let Some(target) = local_target(&link.target) else { continue };
            let mut found = on_disk(root, path, &target);
            if found.is_empty() && link.kind != LinkKind::Plain {
                let pages = by_name.get(&page_name(&target)).into_iter().flatten();
                found.extend(pages.map(|page| (*page).to_owned()));
            }
            if !found.is_empty() {
                linked.insert(path.to_string());
                linked.extend(found);
            } else if wanted(path) {
                linked.insert(path.to_string());
                faults.broken_links.push((path.to_string(), link));
            }
        }
    }
    faults.duplicate_titles.retain(|_, paths| paths.len() > 1);
    let is_orphan = |path: &&str| {
        wanted(path) && !linked.contains(*path) && !FRONT_PAGES.contains(&&*page_name(path))
    };
    faults.orphans = files.keys().map(|path| &**path).filter(is_orphan).map(Into::into).collect();
    Ok(faults)
}

/// What a wiki link calls a file.
fn page_name(path: &str) -> String {
    let name = file_name(path);
    let stem =
        name.rsplit_once('.').filter(|_| markdown::is_markdown(name)).map_or(name, |it| it.0);
    stem.trim().to_lowercase().replace(' ', "-")
}

/// The path in a link, unless it is to the web, to its own page or made by a template.
fn local_target(target: &str) -> Option<String> {
    let path = target.split(['#', '?']).next()?.trim();
    let first = path.split('/').next()?;
    let is_elsewhere = first.contains([':', '@']) || path.starts_with("//") || path.contains('{');
    (!path.is_empty() && !is_elsewhere)
        .then(|| percent_decode_str(path).decode_utf8_lossy().replace('\\', "/"))
}

/// What `target` is, as seen from the file `from`. Outside the tree nothing is looked at.
fn on_disk(root: &Path, from: &str, target: &str) -> Vec<String> {
    let mut parts: Vec<&str> =
        if target.starts_with('/') { Vec::new() } else { from.split('/').collect() };
    parts.pop();
    for part in target.split('/').filter(|part| !["", "."].contains(part)) {
        if part != ".." {
            parts.push(part);
        } else if parts.pop().is_none() {
            return vec![target.to_owned()];
        }
    }
    let path = parts.join("/");
    // Site generators serve `page.md` as `page` or `page.html`.
    let source = format!("{}.md", path.strip_suffix(".html").unwrap_or(&path));
    [path, source].into_iter().filter(|path| root.join(path).exists()).collect()
}
