//! Where an edit was made: its file in the tree, and the symbols that it touched.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use moorline_memory::episodes::{Edit, Episode, path_endings};
use moorline_secrets::{Secrecy, secrecy};
use moorline_syntax::{Symbol, SymbolKind};
use moorline_tree::{Checkout, ContentHash};
use similar::{DiffOp, TextDiff};

use crate::action::{FileChange, Hunk, unix};
use crate::text::add_once;

const FILE_BYTES: u64 = 2 << 20;
const TIME_TO_PARSE: Duration = Duration::from_secs(1);
const TIME_TO_COMPARE: Duration = Duration::from_millis(200);
const MOST_FILES_KEPT: usize = 64;
const MOST_SYMBOLS: usize = 16;
const MOST_HUNKS: usize = 64;
/// Of the lines written to one symbol, this many are remembered.
pub(crate) const MOST_LINES: usize = 12;
/// A shorter line, such as `else:`, is anywhere.
const TELLING_LINE_BYTES: usize = 8;

/// How much of the code that an episode wrote is still there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Survival {
    /// All of it.
    Whole,
    /// Some of it.
    Part,
    /// None of it.
    Gone,
    /// It wrote nothing there that can be looked for.
    Unknown,
}

/// How much of what an episode wrote to a file is in that file's text today.
pub fn survival(episode: &Episode, path: &str, today: &str) -> Survival {
    survival_of(episode.edits.iter().filter(|it| it.path == path), today)
}

pub(crate) fn survival_of<'a>(edits: impl Iterator<Item = &'a Edit>, today: &str) -> Survival {
    let present: HashSet<u32> = today.lines().filter_map(line_hash).collect();
    let written: Vec<&u32> = edits.flat_map(|it| &it.lines).collect();
    match written.iter().filter(|it| present.contains(it)).count() {
        _ if written.is_empty() => Survival::Unknown,
        0 => Survival::Gone,
        found if found == written.len() => Survival::Whole,
        _ => Survival::Part,
    }
}

/// Blind to white space and to the kind of quotes, which formatters change.
fn line_hash(line: &str) -> Option<u32> {
    let bare: String = line
        .chars()
        .filter(|it| !it.is_whitespace())
        .map(|it| if it == '\'' { '"' } else { it })
        .collect();
    let [a, b, c, ..] = (bare.len() >= TELLING_LINE_BYTES).then(|| ContentHash::of([bare]).0)?;
    // Three bytes tell lines apart, and are too few to confirm a guess at one.
    Some(u32::from_le_bytes([a, b, c, 0]))
}

/// A file's text, parsed if that is needed.
pub(crate) struct Source {
    path: String,
    pub(crate) text: String,
    symbols: std::cell::OnceCell<Vec<Symbol>>,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        Self { path: path.to_owned(), text: unix(text), symbols: std::cell::OnceCell::new() }
    }

    pub(crate) fn read(root: &Path, path: &str) -> Option<Self> {
        Some(Self::new(path, &moorline_tree::File::find(root, path, FILE_BYTES)?.read().1.ok()?))
    }

    pub(crate) fn symbols(&self) -> &[Symbol] {
        self.symbols.get_or_init(|| {
            let record = moorline_syntax::extract_within(&self.path, &self.text, TIME_TO_PARSE);
            let mut symbols = record.map(|it| it.symbols).unwrap_or_default();
            symbols.retain(|it| !matches!(it.kind, SymbolKind::File | SymbolKind::Route));
            symbols
        })
    }

    /// The innermost symbol around a line. What a function declares inside counts as the function.
    fn symbol_at(&self, line: usize) -> Option<String> {
        let around = || {
            self.symbols()
                .iter()
                .filter(|it| (it.line_start..=it.line_end).contains(&(line as u32 + 1)))
        };
        let size = |it: &&Symbol| it.line_end - it.line_start;
        let is_function =
            |it: &&Symbol| matches!(it.kind, SymbolKind::Function | SymbolKind::Constructor);
        let function = around().filter(is_function).min_by_key(size);
        function.or_else(|| around().min_by_key(size)).map(|it| it.qualname.clone())
    }

    /// The number, from 0, of the line where `part` starts, if it is there once.
    fn find_once(&self, part: &str) -> Option<usize> {
        let mut found = self.text.match_indices(part).filter(|_| !part.trim().is_empty());
        let (at, _) = found.next()?;
        found.next().is_none().then(|| self.text[..at].matches('\n').count())
    }
}

/// What one call did to one file.
pub(crate) struct Placed {
    pub(crate) edits: Vec<Edit>,
    /// The hashes of the lines that it took out.
    pub(crate) removed: Vec<u32>,
}

/// Finds the places of edits in one project.
pub(crate) struct Places {
    checkout: Checkout,
    /// Without them, an edit is only of its file, and no file is read.
    wants_symbols: bool,
    today: HashMap<PathBuf, Option<Rc<Source>>>,
}

impl Places {
    pub(crate) fn new(checkout: &Checkout, wants_symbols: bool) -> Self {
        Self { checkout: checkout.clone(), wants_symbols, today: HashMap::new() }
    }

    /// The worktree of this project that holds a folder.
    pub(crate) fn worktree_of(&self, folder: &Path) -> Option<Checkout> {
        let found = Checkout::discover(folder.ancestors().find(|it| it.is_dir())?);
        let is_own = || {
            found.root().starts_with(self.checkout.root())
                || folder.starts_with(self.checkout.root())
        };
        if found.is_same_clone(&self.checkout) {
            Some(found)
        } else {
            is_own().then(|| self.checkout.clone())
        }
    }

    /// A file's worktree and its path there. `first` is where the session started, and `folder`
    /// where it was at the time.
    fn locate(&self, given: &str, first: &str, folder: &str) -> Option<(PathBuf, String)> {
        let file = Path::new(folder).join(given);
        if file.is_absolute()
            && let Some(worktree) = self.worktree_of(file.parent()?)
        {
            let path = worktree.tree_path(&file.to_string_lossy())?;
            // A worktree that has been removed since was below the main one.
            let below = path.strip_prefix(".claude/worktrees/").and_then(|it| it.split_once('/'));
            return Some((worktree.root().to_owned(), below.map_or(&*path, |it| it.1).to_owned()));
        }
        // The session ran somewhere else: on another machine, or in a clone that has moved.
        let (given, first) = (given.replace('\\', "/"), first.replace('\\', "/"));
        let is_relative = !given.starts_with('/') && !given.contains(":/");
        let below =
            given.strip_prefix(first.trim_end_matches('/')).and_then(|it| it.strip_prefix('/'));
        let path = self
            .checkout
            .tree_path(below.filter(|_| !first.is_empty()).or(is_relative.then_some(&*given))?)?;
        let root = self.checkout.root();
        let known = path_endings(&path)
            .find(|it| (it.contains('/') || *it == path) && root.join(it).is_file());
        Some((root.to_owned(), known.unwrap_or(&path).to_owned()))
    }

    /// Nothing if the file is not the project's.
    pub(crate) fn of(&mut self, change: &FileChange, first: &str, folder: &str) -> Option<Placed> {
        let (root, path) =
            self.locate(&change.path, first, folder).filter(|it| !it.1.is_empty())?;
        let mut placed = Placed { edits: Vec::new(), removed: Vec::new() };
        if self.wants_symbols && secrecy(&path) == Secrecy::Public {
            if self.today.len() >= MOST_FILES_KEPT {
                self.today.clear();
            }
            let read = || Source::read(&root, &path).map(Rc::new);
            let today = self.today.entry(root.join(&path)).or_insert_with(read).clone();
            let small = |text: &String| text.len() as u64 <= FILE_BYTES;
            let then = [change.after(), change.before.clone()]
                .map(|it| it.filter(small).map(|it| Source::new(&path, &it)));
            let rewrite = change.content.clone().filter(small).map(|new| Hunk {
                old: unix(change.before.as_deref().unwrap_or_default()),
                new,
                heading: String::new(),
            });
            for hunk in change.hunks.iter().chain(&rewrite).take(MOST_HUNKS) {
                placed.add(&path, hunk, today.as_deref(), then[0].as_ref(), then[1].as_ref());
            }
        }
        if placed.edits.is_empty() {
            placed.edits.push(Edit { path, ..Edit::default() });
        }
        Some(placed)
    }
}

impl Placed {
    fn add(
        &mut self,
        path: &str,
        hunk: &Hunk,
        today: Option<&Source>,
        after: Option<&Source>,
        before: Option<&Source>,
    ) {
        let (old, new): (Vec<&str>, Vec<&str>) =
            (hunk.old.lines().collect(), hunk.new.lines().collect());
        // Today's file is tried first, since one parse of it serves every edit.
        let new_at = [today, after]
            .into_iter()
            .flatten()
            .find_map(|it| Some((it, it.find_once(&hunk.new)?)));
        let old_at = [before, today]
            .into_iter()
            .flatten()
            .find_map(|it| Some((it, it.find_once(&hunk.old)?)));
        // Later edits may have left only some of its lines, or only the lines around them.
        let near = |line: usize| {
            let today = today?;
            let mut others: Vec<usize> =
                (line.saturating_sub(8)..new.len().min(line + 8)).collect();
            others.sort_by_key(|other| (*other > line, other.abs_diff(line)));
            let telling = others.iter().map(|it| new[*it].trim()).chain([&*hunk.heading]);
            today.symbol_at(
                telling
                    .filter(|it| it.len() >= TELLING_LINE_BYTES)
                    .find_map(|it| today.find_once(it))?,
            )
        };
        let diff = TextDiff::configure().timeout(TIME_TO_COMPARE).diff_slices(&old, &new);
        for op in diff.ops().iter().filter(|it| !matches!(it, DiffOp::Equal { .. })) {
            let whole_lines = |range: std::ops::Range<usize>, lines: &[&str]| -> Vec<usize> {
                range.filter(|it| !lines[*it].trim().is_empty()).collect()
            };
            let (removed, written) =
                (whole_lines(op.old_range(), &old), whole_lines(op.new_range(), &new));
            self.removed.extend(removed.iter().filter_map(|it| line_hash(old[*it])));
            let guess = if new_at.is_none() { near(op.new_range().start) } else { None };
            for line in &written {
                let symbol = match (new_at, old_at, removed.first()) {
                    (Some((source, start)), ..) => source.symbol_at(start + line),
                    (None, Some((source, start)), Some(first)) => source.symbol_at(start + first),
                    _ => guess.clone(),
                };
                // A hunk may begin and end in the middle of a line.
                let whole = new_at
                    .filter(|_| *line == 0 || line + 1 == new.len())
                    .and_then(|(source, start)| source.text.lines().nth(start + line));
                self.note(path, symbol, line_hash(whole.unwrap_or(new[*line])));
            }
            for line in removed.iter().filter(|_| written.is_empty()) {
                let symbol = match (old_at, new_at) {
                    (Some((source, start)), _) => source.symbol_at(start + line),
                    (None, Some((source, start))) => {
                        source.symbol_at((start + op.new_range().start).saturating_sub(1))
                    }
                    (None, None) => guess.clone(),
                };
                self.note(path, symbol, None);
            }
        }
    }

    fn note(&mut self, path: &str, symbol: Option<String>, line: Option<u32>) {
        let position =
            self.edits.iter().position(|it| it.symbol == symbol).unwrap_or(self.edits.len());
        if position == self.edits.len() && position < MOST_SYMBOLS {
            self.edits.push(Edit { path: path.to_owned(), symbol, lines: Vec::new() });
        }
        if let Some((edit, line)) = self.edits.get_mut(position).zip(line) {
            add_once(&mut edit.lines, line, MOST_LINES);
        }
    }
}
