//! What plainly holds today. Nearly all of a page does, and then its past is of no interest.

use std::sync::{Arc, OnceLock};

use moorline_anchors::{Lexicon, TreeView, is_manifest, task_files};
use moorline_statement::declared_names;
use moorline_statement::words::occurrences;
use moorline_syntax::Language;
use moorline_tree::{ContentHash, File, Snapshot};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::path_index::PathIndex;

/// A word that more files hold is not only in comments.
const FILES_READ: usize = 6;
const KEPT_BYTES: usize = 32 << 20;

/// The working tree, for as long as none of its files changes.
pub(crate) struct Today {
    pub(crate) files: Snapshot,
    pub(crate) paths: PathIndex,
    pub(crate) words: Lexicon,
    manifests: OnceLock<Vec<String>>,
    texts: Mutex<(usize, FxHashMap<String, Arc<str>>)>,
}

impl Today {
    pub(crate) fn of(tree: &TreeView) -> moorline_anchors::Result<Self> {
        let files = Arc::clone(tree.files()?);
        Ok(Self {
            paths: PathIndex::of(files.keys().map(|it| &**it)),
            words: tree.lexicon(is_code)?,
            files,
            manifests: OnceLock::new(),
            texts: Mutex::default(),
        })
    }

    /// Empty for what is not listed, or is no text.
    pub(crate) fn text(&self, path: &str) -> Arc<str> {
        if let Some(known) = self.texts.lock().1.get(path) {
            return Arc::clone(known);
        }
        let file = self.files.get(path).filter(|it| it.size() <= 1 << 20);
        let text: Arc<str> = file.and_then(|it| File::read(it).1.ok()).unwrap_or_default().into();
        let mut kept = self.texts.lock();
        if kept.0 > KEPT_BYTES {
            *kept = Default::default();
        }
        kept.0 += text.len();
        kept.1.insert(path.to_owned(), Arc::clone(&text));
        text
    }

    pub(crate) fn hash(&self, path: &str) -> ContentHash {
        ContentHash::of([path, &self.text(path)])
    }

    /// Whether the code has a word, other than in its comments.
    pub(crate) fn has_word(&self, word: &str) -> bool {
        if self.words.declaring(word).next().is_some() {
            return true;
        }
        let files: Vec<&str> = self.words.holding(word).take(FILES_READ + 1).collect();
        files.len() > FILES_READ || files.iter().any(|it| spells(&self.text(it), word))
    }

    pub(crate) fn has_name(&self, name: &str) -> bool {
        self.has_word(name)
            || self.has_word(&format!("${name}"))
            || self.paths.ending_in(name).next().is_some()
    }

    /// Whether the code spells out something of several words, such as a file's name.
    pub(crate) fn spells(&self, text: &str) -> bool {
        let words = text.split(|it| !moorline_statement::words::is_letter(it));
        let longest = words.max_by_key(|it| it.len()).unwrap_or_default();
        self.words.holding(longest).take(8 * FILES_READ).any(|it| spells(&self.text(it), text))
    }

    pub(crate) fn has_task(&self, runner: &str, task: &str) -> bool {
        let mut files = task_files(runner).flat_map(|it| self.paths.ending_in(it));
        files.any(|it| defines_task(&self.text(it), task))
    }

    pub(crate) fn manifests(&self) -> &[String] {
        let listed = || self.files.keys().filter(|it| is_manifest(it)).map(ToString::to_string);
        self.manifests.get_or_init(|| listed().collect())
    }
}

/// What a check writes names all that is gone, and so do the pieces of a changelog.
pub(crate) fn is_code(path: &str) -> bool {
    let is_record = || Language::of_path(path).is_none() && crate::page::is_among_records(path);
    !path.starts_with(".moorline/")
        && !is_record()
        && crate::path_index::ending(path) != "sarif"
        && !path.ends_with("baseline.json")
        && !crate::page::is_page(path)
}

/// The lines that hold a word outside a comment, each with the text from its start on.
pub(crate) fn lines_with<'t>(
    text: &'t str,
    word: &'t str,
) -> impl Iterator<Item = (&'t str, &'t str)> {
    occurrences(text, word).filter_map(|at| {
        let near = &text[text.ceil_char_boundary(at.saturating_sub(1000))..at];
        let start = at - (near.len() - near.rfind('\n').map_or(0, |it| it + 1));
        let before = text[start..at].trim_start();
        let is_comment = opens_comment(before)
            || [" // ", "  # "].iter().any(|it| before.contains(it))
            || (before.ends_with('`') && text[at + word.len()..].starts_with('`'));
        let head = &text[start..text.floor_char_boundary(at + 1000)];
        (!is_comment).then(|| (head.lines().next().unwrap_or_default(), &text[start..]))
    })
}

pub(crate) fn opens_comment(line: &str) -> bool {
    ["//", "/*", "* ", "# ", "-- ", "<!--"].iter().any(|it| line.starts_with(it))
}

pub(crate) fn spells(text: &str, word: &str) -> bool {
    lines_with(text, word).next().is_some()
}

pub(crate) fn is_declaration(line: &str, name: &str) -> bool {
    declared_names(line).any(|it| it.trim_start_matches('$') == name)
}

pub(crate) fn declares(text: &str, name: &str) -> bool {
    lines_with(text, name).any(|it| is_declaration(it.0, name))
}

/// Errs towards yes. A dependency counts, since some runners run its program.
pub(crate) fn defines_task(text: &str, task: &str) -> bool {
    lines_with(text, task).any(|(line, _)| {
        let mut words = line.split([' ', '\t', '"', '\'', '=', ',', '(', ')', '[', ']', '{', '@']);
        let is_task = |word: &str| {
            word.split_once(task).is_some_and(|(before, after)| {
                (before.is_empty() || before.ends_with([':', '.']))
                    && matches!(after, "" | ":" | "::")
            })
        };
        let quoted = format!("\"{task}\":");
        if line.contains("\":") {
            line.contains(&quoted)
        } else {
            !line.starts_with(['\t', '.']) && words.any(is_task)
        }
    })
}
