//! Where a manual says that a name comes from. Code that leaves for a package of its own is gone
//! from the repository, and its manual is still right.

use moorline_statement::words::occurrences;

use crate::history::{Ages, Step};
use crate::page::{is_in_manual, is_page};
use crate::today::{Today, lines_with};

const MOST_LINES: usize = 12;
const MOST_PAGES: usize = 300;
const CUES: [&str; 5] = ["import", "require", "package", "plugin", "https"];

/// A page's lines that import a name, or give its package or address.
pub(crate) struct Origins(pub(crate) Vec<String>);

impl Origins {
    pub(crate) fn of(today: &Today, page: &str, name: &str) -> Self {
        let has = |line: &str, word: &str| occurrences(line, word).next().is_some();
        let text = today.text(page);
        let lines = text.lines().filter(|it| has(it, name) && CUES.iter().any(|cue| has(it, cue)));
        Self(lines.take(MOST_LINES).map(str::to_owned).collect())
    }

    /// If that was after the code lost the name, the author knew.
    pub(crate) fn last_written(&self, ages: &Ages<'_>) -> Step {
        self.0.iter().map(|it| ages.of_sentence(it).step).max().unwrap_or(0)
    }
}

/// Whether the manual imports a name from a package that the repository does not hold.
pub(crate) fn is_imported_from_elsewhere(today: &Today, page: &str, name: &str) -> bool {
    let is_foreign = |package: &str| {
        let named = format!("\"name\": \"{package}\"");
        let mut own = [package.to_owned(), format!("{package}.py")].into_iter();
        !own.any(|it| today.paths.ending_in(&it).next().is_some())
            && !today.manifests().iter().any(|it| today.text(it).contains(&named))
    };
    let others = today.files.keys().map(|it| &**it).filter(|it| is_page(it) && is_in_manual(it));
    [page].into_iter().chain(others.take(MOST_PAGES)).any(|page| {
        let text = today.text(page);
        lines_with(&text, name).filter_map(|it| imported_package(it.0)).any(is_foreign)
    })
}

/// `a` of `from a.b import c`, and of `import { c } from "a/b"`.
fn imported_package(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let package = if let Some(rest) = line.strip_prefix("from ") {
        rest.split_once(" import ")?.0.split('.').next()?
    } else {
        let module = line.strip_prefix("import ")?.split(['"', '\'']).nth(1)?;
        let end = module.match_indices('/').nth(usize::from(module.starts_with('@')));
        &module[..end.map_or(module.len(), |it| it.0)]
    };
    Some(package).filter(|it| it.trim_start_matches('@').starts_with(char::is_alphabetic))
}
