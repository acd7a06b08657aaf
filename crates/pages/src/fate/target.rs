//! What a path or a link may mean, and how it is spelt anew.

use moorline_tree::{Checkout, is_client_memory};
use percent_encoding::percent_decode_str;

use crate::page::{Kind, MAIN_BRANCHES, Reference, Source, is_in, is_in_manual};
use crate::path_index::{folder, folders_above, join, name, relative};
use crate::today::Today;

/// These set up Docusaurus and Elixir's docs, which find a linked page by the end of its path.
const LENIENT_SITES: [&str; 4] =
    ["docusaurus.config.js", "docusaurus.config.mjs", "docusaurus.config.ts", "mix.exs"];
/// Sites serve these files under a link without the ending.
const PAGE_ENDINGS: [&str; 7] =
    [".md", ".mdx", ".rst", "/index.md", "/index.mdx", "/README.md", "/index.rst"];
const PUBLIC_FOLDERS: [&str; 3] = ["", "public/", "static/"];

/// A path as a page gives it.
pub(crate) struct Target<'a> {
    pub(super) page: &'a str,
    written: &'a str,
    /// The part of that which is the path.
    spelling: &'a str,
    pub(super) path: String,
    pub(super) fragment: Option<String>,
    pub(super) style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// From the page's folder, or with `/` from a site's root.
    Link,
    /// From the project's root.
    Whole,
    /// From any folder.
    Prose,
}

/// One thing that a spelling may mean.
pub(super) struct Reading {
    pub(super) path: String,
    /// The folder that the spelling starts from.
    pub(super) base: String,
    /// What it leaves off.
    pub(super) ending: &'static str,
}

impl<'a> Target<'a> {
    /// `None` for what is no path in this repository.
    pub(crate) fn of(reference: &'a Reference, page: &'a str, checkout: &Checkout) -> Option<Self> {
        let written = reference.text.as_str();
        let (spelling, fragment) = written.split_once('#').unwrap_or((written, ""));
        let spelling = spelling.split('?').next()?;
        let root = checkout.root().to_str()?;
        let inside = spelling.strip_prefix(root).and_then(|it| it.strip_prefix('/'));
        let (spelling, style) = match (&reference.kind, inside) {
            (Kind::Hosted, _) => (hosted_path(spelling, checkout)?, Style::Whole),
            (Kind::Link | Kind::Path, Some(inside)) => (inside, Style::Whole),
            (Kind::Link, _) if is_client_memory(page) => return None,
            (Kind::Link, _) => (spelling, Style::Link),
            (Kind::Path, _) => (spelling.trim_start_matches('@').split(':').next()?, Style::Prose),
            _ => return None,
        };
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let is_lines = fragment.starts_with('L') && fragment[1..].starts_with(char::is_numeric);
        let fragment =
            (style != Style::Prose && !fragment.is_empty() && !is_lines).then(|| decode(fragment));
        let is_outside =
            style == Style::Prose && (spelling.is_empty() || spelling.starts_with(['~', '$']));
        let page = if is_client_memory(page) { "AGENTS.md" } else { page };
        (!is_outside).then(|| Self {
            page,
            written,
            spelling,
            path: decode(spelling),
            fragment,
            style,
        })
    }

    /// What it may mean in the page at this path, the likeliest first.
    pub(super) fn readings(&self, page: &str) -> Vec<Reading> {
        let own = || folder(page).to_owned();
        let bases: Vec<String> = match self.style {
            Style::Whole => vec![String::new()],
            Style::Prose => folders_above(page).map(str::to_owned).collect(),
            Style::Link if self.path.is_empty() => vec![page.to_owned()],
            Style::Link if self.path.starts_with('/') => folders_above(page)
                .flat_map(|root| PUBLIC_FOLDERS.map(|it| format!("{root}{it}")))
                .collect(),
            // An agent reads a link as from the root too, and some sites make a folder of each page.
            Style::Link if Source::of(page) == Source::Instructions => vec![own(), String::new()],
            Style::Link => vec![own(), format!("{page}/")],
        };
        let stem = self.path.strip_suffix(".html").unwrap_or(&self.path).trim_end_matches('/');
        let mut readings = Vec::new();
        for base in bases {
            let mut add = |path: Option<String>, ending| {
                readings.extend(path.map(|path| Reading { path, base: base.clone(), ending }));
            };
            add(join(&base, &self.path), "");
            for ending in PAGE_ENDINGS
                .into_iter()
                .filter(|_| self.style == Style::Link && !self.path.is_empty())
            {
                add(join(&base, stem).and_then(|it| join("", &(it + ending))), ending);
            }
        }
        readings
    }

    /// Where it leads today. An ignored file or a link on disk will do.
    pub(super) fn on_disk(&self, today: &Today, checkout: &Checkout) -> Option<Reading> {
        let mut readings = self.readings(self.page);
        let file = readings.iter().position(|it| today.files.contains_key(it.path.as_str()));
        let at = file
            .or_else(|| readings.iter().position(|it| today.paths.get(&it.path).is_some()))
            .or_else(|| {
                readings
                    .iter()
                    .position(|it| checkout.root().join(&it.path).symlink_metadata().is_ok())
            });
        at.map(|at| readings.swap_remove(at))
    }

    /// Whether it gives a path's end, and may leave out any folders before that.
    pub(super) fn ending(&self) -> Option<&str> {
        let path = self.path.trim_start_matches("./");
        (self.style == Style::Prose && !path.starts_with(['/']) && !path.starts_with("../"))
            .then_some(path)
    }

    pub(super) fn is_bare(&self) -> bool {
        self.style == Style::Prose
            && !self.path.trim_start_matches("./").trim_end_matches('/').contains('/')
    }

    /// The one file that it means today.
    pub(super) fn file<'t>(&self, today: &'t Today) -> Option<&'t str> {
        let exact = self.readings(self.page).into_iter().find_map(|it| today.paths.get(&it.path));
        let only = || {
            let mut all = today.paths.ending_in(self.ending()?);
            all.next().filter(|_| all.next().is_none())
        };
        exact.or_else(only).filter(|it| !it.ends_with('/'))
    }

    pub(crate) fn plainly_holds(&self, today: &Today, checkout: &Checkout) -> bool {
        if let Some(found) = self.on_disk(today, checkout) {
            return self.has_its_heading(today, &found.path);
        }
        let is_word = self.is_bare() && !self.path.contains('/') && today.has_word(&self.path);
        is_word || (self.is_bare() && self.is_elsewhere(today)) || self.is_found_by_site(today)
    }

    /// Whether it is a link that the manual's site resolves, though the folders do not.
    fn is_found_by_site(&self, today: &Today) -> bool {
        let exists = |path: &str| today.paths.ending_in(path).next().is_some();
        self.is_link()
            && is_in_manual(self.page)
            && LENIENT_SITES.into_iter().any(exists)
            && (exists(&self.path) || exists(&self.path.replace(".html", ".md")))
    }

    /// Whether some path ends in it today.
    pub(crate) fn is_elsewhere(&self, today: &Today) -> bool {
        self.ending().is_some_and(|it| today.paths.ending_in(it).next().is_some())
    }

    pub(crate) fn is_link(&self) -> bool {
        self.style == Style::Link
    }

    /// The same reference to another path, in the same style.
    pub(super) fn respelt(&self, reading: &Reading, path: &str) -> Option<String> {
        let path = path.strip_suffix(reading.ending)?.trim_end_matches('/');
        let is_relative =
            self.path.starts_with("../") || (self.is_link() && !self.path.starts_with('/'));
        let mut new = match path.strip_prefix(&reading.base) {
            // A link that needed another reading than the plain one is left to its author.
            _ if self.is_link()
                && is_relative
                && !reading.base.is_empty()
                && name(&reading.base).contains('.') =>
            {
                return None;
            }
            _ if is_relative => relative(folder(self.page), path),
            Some(rest) if self.path.starts_with('/') => format!("/{rest}"),
            None if self.path.starts_with('/') => return None,
            Some(rest) if self.page.starts_with(&reading.base) || self.is_bare() => rest.to_owned(),
            _ => path.to_owned(),
        };
        if self.path.starts_with("./") && !new.starts_with("../") {
            new.insert_str(0, "./");
        }
        new.extend(
            [".html", "/"]
                .into_iter()
                .filter(|it| self.path.ends_with(it) && (*it == "/" || !reading.ending.is_empty())),
        );
        if self.spelling.contains('\\') {
            new = new.replace('/', "\\");
        }
        if self.style != Style::Prose {
            new = new.replace(' ', "%20");
        }
        let is_plain = new.chars().all(|it| it.is_alphanumeric() || "/\\._-+@%".contains(it));
        let at = self.written.rfind(self.spelling)?;
        is_plain.then(|| {
            [&self.written[..at], &new, &self.written[at + self.spelling.len()..]].concat()
        })
    }
}

/// The path in a link to a branch of this repository on its code host.
fn hosted_path<'u>(url: &'u str, checkout: &Checkout) -> Option<&'u str> {
    let mut parts = url.strip_prefix("https://")?.splitn(4, '/');
    let (repository, rest) = (parts.nth(2)?, parts.next()?);
    let kinds = ["blob/", "tree/", "raw/", "-/blob/", "-/tree/", "refs/heads/", ""];
    let (branch, path) = kinds.iter().find_map(|it| rest.strip_prefix(it))?.split_once('/')?;
    // A fork keeps the name, and a clone of a local folder has only its own.
    let origin = checkout.origin().ok().flatten().unwrap_or_default();
    let names = [name(&origin), checkout.main_folder().file_name()?.to_str()?];
    let is_ours = names.iter().any(|it| it.eq_ignore_ascii_case(repository));
    (is_ours && is_in(MAIN_BRANCHES, branch) && !path.is_empty()).then_some(path)
}
