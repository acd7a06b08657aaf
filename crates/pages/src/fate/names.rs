//! What became of a symbol, setting, flag, task or dependency that the code no longer has.

use moorline_anchors::{Anchor, AnchorKind, State, Verdict, is_aside, is_manifest, task_files};
use moorline_statement::words::{fold, is_letter, occurrences, subwords};
use moorline_syntax::{Language, is_test_path};
use moorline_tree::file_name;

use super::{Fate, Holder, Judge, Result, moor, own_name};
use crate::history::{Step, run_length, until};
use crate::page::{Kind, Reference, Sentence, forbids, is_for_contributors, is_in, own_folder};
use crate::today::{Today, declares, defines_task, is_code, spells};

const HOLDERS_FOLLOWED: usize = 4;
/// How many files of one commit are read for a name that has left another.
const FILES_READ: usize = 100;
const FILES_COMPARED: usize = 6;
const MOST_RENAMES: usize = 4;
/// Variables that go on working when the project's own code stops reading them.
const READ_BY_LIBRARIES: &str = "ALL_PROXY HTTP_PROXY HTTPS_PROXY NO_PROXY NO_COLOR FORCE_COLOR \
                                 NODE_ENV NODE_OPTIONS RUST_BACKTRACE RUST_LOG SSL_CERT_FILE LC_ALL";

/// A name that today's code lacks.
pub(crate) struct Name<'a> {
    written: &'a str,
    kind: &'a Kind,
    /// The part of it that is lacking.
    lacking: String,
    /// By which files are found that held it.
    pub(crate) word: String,
    is_for_contributors: bool,
    /// The folder of a page that stands beside its own code.
    own_folder: &'a str,
}

/// The parts of `Cart.total`, `Cart::total` or `shop/cart.py::total`.
pub(super) fn parts(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    let name = name.rsplit('/').next().unwrap_or(name);
    let parts = name.split(|it| !is_letter(it) && it != '-').map(|it| it.trim_matches(['-', '$']));
    parts.filter(|it| it.contains(char::is_alphabetic))
}

/// A flag or key of several words, as code of any convention spells it.
fn conventions(name: &str) -> [String; 4] {
    let words: Vec<String> = subwords(name).map(str::to_lowercase).collect();
    let capital = |word: &String| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    let pascal: String = words.iter().map(capital).collect();
    let camel = words.iter().take(1).cloned().chain(words.iter().skip(1).map(capital)).collect();
    [words.join("-"), words.join("_"), camel, pascal]
}

impl<'a> Name<'a> {
    /// `None` if it plainly holds, or is no name.
    pub(crate) fn lacking(reference: &'a Reference, page: &'a str, today: &Today) -> Option<Self> {
        let (written, kind) = (reference.text.as_str(), &reference.kind);
        let is_derived = |name: &str| conventions(name).iter().any(|it| today.has_word(it));
        let name = match kind {
            Kind::Task(runner) => {
                Some(written).filter(|it| !today.has_task(runner, it))?.to_owned()
            }
            Kind::Package { .. } if is_for_contributors(page) => {
                let name = written.to_lowercase();
                let word = parts(&name).next_back()?;
                let is_there =
                    today.has_name(word) || today.has_word(written) || today.spells(&name);
                (!is_there).then_some(name)?
            }
            Kind::Flag => {
                let name = written.trim_start_matches('-');
                let is_there = is_derived(name) || name.strip_prefix("no-").is_some_and(is_derived);
                (!is_there && !today.has_word(name)).then(|| name.to_owned())?
            }
            Kind::Name | Kind::Path if *kind == Kind::Name || written.contains("::") => {
                let own = if *kind == Kind::Path { written.split_once("::")?.1 } else { written };
                let last = parts(own).next_back()?;
                let mut named =
                    parts(own).rev().filter(|it| *it == last || it.starts_with(char::is_uppercase));
                let name = named.find(|it| !today.has_name(it))?;
                // Libraries make variables and keys of the names of fields.
                let is_variable = !name.contains(char::is_lowercase);
                let unprefixed =
                    name.split_once('_').filter(|it| is_variable && it.1.contains('_'));
                let is_there = (name.contains('-') && is_derived(name))
                    || unprefixed.is_some_and(|it| is_derived(it.1) || today.has_word(it.1));
                (!is_there).then(|| name.to_owned())?
            }
            _ => return None,
        };

        Some(Self {
            written,
            kind,
            word: parts(&name).max_by_key(|it| it.len()).filter(|it| it.len() > 1)?.to_owned(),
            lacking: name,
            is_for_contributors: is_for_contributors(page),
            own_folder: own_folder(page),
        })
    }

    /// Names what [`Self::accepts`] depends on.
    pub(crate) fn scope(&self) -> String {
        match self.kind {
            Kind::Task(runner) => format!("task {runner}"),
            Kind::Package { .. } => "package".to_owned(),
            _ => format!("{} {}", self.is_for_contributors, self.own_folder),
        }
    }

    /// Whether the page may have meant something in this file. A manual's examples and the tests
    /// share many names by chance.
    pub(crate) fn accepts(&self, path: &str) -> bool {
        match self.kind {
            Kind::Task(runner) => task_files(runner).any(|it| it == file_name(path)),
            Kind::Package { .. } => is_manifest(path) && !is_aside(path),
            _ => {
                !is_aside(path)
                    || (Language::of_path(path).is_some()
                        && (self.is_beside(path)
                            || (self.is_for_contributors && is_test_path(path))))
            }
        }
    }

    fn is_beside(&self, path: &str) -> bool {
        !self.own_folder.is_empty() && path.starts_with(self.own_folder)
    }

    fn is_in(&self, text: &str, as_declaration: bool) -> bool {
        match self.kind {
            Kind::Task(_) => defines_task(text, &self.lacking),
            _ if as_declaration => declares(text, &self.lacking),
            _ => spells(text, &self.lacking) || spells(text, &format!("${}", self.lacking)),
        }
    }

    /// The shortest note that names it.
    fn as_note(&self) -> String {
        match self.kind {
            Kind::Task(runner) => format!("`{runner} run {}`", self.lacking),
            Kind::Package { .. } => format!("We depend on `{}`", self.lacking),
            Kind::Name if self.written.ends_with(&self.lacking) => format!("`{}`", self.written),
            Kind::Flag => format!("`{}`", self.written),
            _ => format!("`{}`", self.lacking),
        }
    }
}

impl<'h> Judge<'h> {
    pub(crate) fn name_fate(
        &self,
        name: &Name<'_>,
        sentence: &Sentence,
        holders: &[Holder<'h>],
    ) -> Result<Option<Fate>> {
        let read = |it: &Holder<'h>| {
            let text = self.history.text(it.path, self.history.blob_at(it.path, it.step));
            name.is_in(&text, false).then(|| (!name.is_in(&text, true), is_aside(it.path), *it))
        };
        let mut holders: Vec<_> = holders.iter().filter_map(read).collect();
        holders.sort_by_key(|it| (it.0, it.1, std::cmp::Reverse(it.2.step)));
        let Some(&(is_only_used, ..)) = holders.first() else { return Ok(None) };
        let followed = holders.iter().take(HOLDERS_FOLLOWED).filter(|it| it.0 == is_only_used);
        let ends = followed.map(|it| self.last_home(it.2, |text| name.is_in(text, !is_only_used)));
        let Some(mut ends) = ends.collect::<Option<Vec<_>>>() else { return Ok(None) };
        ends.sort_by_key(|it| (is_aside(it.0), std::cmp::Reverse(it.1)));
        for &(path, step) in &ends {
            if let Some((anchor, verdict)) =
                self.judge_step(&name.as_note(), &name.lacking, path, step)?
            {
                return self.describe(name, sentence, (&anchor, &verdict), step).map(Some);
            }
        }
        Ok(None)
    }

    /// The last file to have held something, and the step that took it from there.
    fn last_home(
        &self,
        holder: Holder<'h>,
        holds: impl Fn(&str) -> bool,
    ) -> Option<(&'h str, Step)> {
        let (history, Holder { mut path, mut step }) = (self.history, holder);
        loop {
            let versions = history.versions(path);
            let versions = &versions[until(versions, step).len() - 1..];
            let held =
                run_length(versions.len(), |at| holds(&history.text(path, versions[at].blob)));
            step = versions.get(held)?.step;
            let others = self.changed_beside(path, step).into_iter().take(FILES_READ);
            let mut heirs = others.filter(|it| holds(&history.text(it, history.blob_at(it, step))));
            match heirs.find(|it| is_aside(path) || !is_aside(it)) {
                Some(heir) => path = heir,
                None => return Some((path, step)),
            }
        }
    }

    /// The other files of its sort that a step wrote, the likeliest heirs first.
    fn changed_beside(&self, path: &str, step: Step) -> Vec<&'h str> {
        let family = |path: &str| Language::of_path(path).map(Language::family);
        let changes = self.history.changes(step).filter(|it| it.after.is_some() && it.path != path);
        let mut changes: Vec<_> =
            changes.filter(|it| is_code(it.path) && family(it.path) == family(path)).collect();
        changes.sort_by_key(|it| {
            (file_name(it.path) != file_name(path), is_aside(it.path), it.before.is_some())
        });
        changes.into_iter().map(|it| it.path).collect()
    }

    /// Moors a note to a file just before a step, and judges it just after.
    fn judge_step(
        &self,
        note: &str,
        name: &str,
        path: &str,
        step: Step,
    ) -> Result<Option<(Anchor, Verdict)>> {
        let history = self.history;
        let version = |path: &'_ str, step| history.blob_at(path, step);
        let before = self.excerpt(version(path, step - 1).map(|it| (path, it)))?;
        let mut note = moor(&before, note)?;
        note.anchors.sort_by_key(|it| own_name(it) != name);
        note.anchors.truncate(1);
        let Some(anchor) = note.anchors.first().filter(|it| !it.is_judged_on_existence()) else {
            return Ok(None);
        };
        let is_declared = anchor.kind == AnchorKind::Symbol && own_name(anchor) == name;
        let others = if is_declared { self.changed_beside(path, step) } else { Vec::new() };
        // What stood in another file all along is not where it went.
        let others =
            others.into_iter().filter(|it| !history.had(it, step - 1)).take(FILES_COMPARED);
        let after = self.excerpt(
            [path].into_iter().chain(others).filter_map(|it| Some((it, version(it, step)?))),
        )?;
        Ok(after.tree_view.judge_note(&note).pop().map(|it| (anchor.clone(), it)))
    }

    fn describe(
        &self,
        name: &Name<'_>,
        sentence: &Sentence,
        (anchor, verdict): (&Anchor, &Verdict),
        step: Step,
    ) -> Result<Fate> {
        let (seen, word) = (&anchor.written, name.lacking.as_str());
        let path = seen.path.as_str();
        let is_declared =
            anchor.kind == AnchorKind::Symbol && fold(&seen.qualname).ends_with(&fold(word));
        let is_config = Language::of_path(path).is_some_and(Language::is_config);
        let is_variable = word.contains('_') && !word.contains(char::is_lowercase);
        let message = match name.kind {
            Kind::Task(runner) => format!("{path} no longer has the {runner} task `{word}`"),
            Kind::Package { .. } => format!("{path} no longer depends on `{word}`"),
            _ if is_declared => format!("`{word}` is gone from {path}"),
            _ => format!("no code has `{}` any more; it was last in {path}", name.written),
        };
        let mut fate = Fate::gone(path, message, step, self.history.commit(step, path, Some(word)));
        if let Some((place, is_same)) = self.renamed(name, verdict, step)?.filter(|_| is_declared) {
            let new = new_name(&place);
            let at = occurrences(name.written, word)
                .last()
                .filter(|_| is_same && (!is_config || matches!(name.kind, Kind::Task(_))));
            let stays = *name.kind != Kind::Path || place.starts_with(&format!("{path}::"));
            fate.replacement = at
                .filter(|_| stays)
                .map(|at| [&name.written[..at], new, &name.written[at + word.len()..]].concat());
            fate = fate.moved(
                &place,
                format!("`{word}` is now `{new}`, in {}", place.split("::").next().unwrap_or(path)),
            );
        }
        let is_about_us = name.is_for_contributors || name.is_beside(path);
        let is_plain_word = subwords(word).count() < 2;
        let is_doubtful = match name.kind {
            // The reader of a manual runs the tasks at the root, or those of another project.
            Kind::Task(_) => !is_about_us && (sentence.is_example || path.contains('/')),
            Kind::Package { .. } => sentence.is_example,
            Kind::Flag => Language::of_path(path).is_none_or(Language::is_config) && !is_about_us,
            _ if is_declared && !is_config => is_plain_word && !is_about_us && sentence.is_example,
            _ if word.starts_with("XDG_") || is_in(READ_BY_LIBRARIES, word) => true,
            _ if is_variable => is_config && !is_about_us,
            _ => !is_about_us || is_plain_word || (sentence.is_example && !is_declared),
        };
        // `React.createContext` is not the project's own `createContext`.
        let owner =
            parts(name.written).rev().nth(1).filter(|it| it.starts_with(char::is_uppercase));
        let is_anothers = is_declared
            && name.written.ends_with(word)
            && !is_about_us
            && owner.is_some_and(|it| !fold(&anchor.reference()).contains(&fold(it)));
        let is_readers = sentence.names_own_example && !is_about_us;
        // A ban on something that is gone misleads nobody.
        let is_banned = fate.moved_to.is_none() && forbids(&sentence.note);
        Ok(fate.doubted(is_doubtful || is_anothers || is_readers || is_banned))
    }

    /// Where it is today under another name, and whether that is certainly the same code.
    fn renamed(
        &self,
        name: &Name<'_>,
        verdict: &Verdict,
        mut step: Step,
    ) -> Result<Option<(String, bool)>> {
        let (mut verdict, mut is_same) = (verdict.clone(), true);
        for _ in 0..MOST_RENAMES {
            let (Some(reference), Some(place)) = (&verdict.moved_to, &verdict.place) else { break };
            let new = new_name(reference).to_owned();
            let holds = |text: &str| match name.kind {
                Kind::Task(_) => defines_task(text, &new),
                _ => spells(text, &new),
            };
            let Some((path, _)) = self.history.within(&place.path).next() else { break };
            is_same &= verdict.state == State::Moved;
            let Some((path, end)) = self.last_home(Holder { path, step }, holds) else {
                let mut homes = [path].into_iter().chain(self.today.words.declaring(&new));
                let home =
                    homes.find(|it| holds(&self.today.text(it))).filter(|_| new != name.lacking);
                let qualname = reference.split_once("::").map_or(new.as_str(), |it| it.1);
                return Ok(home.map(|it| (format!("{it}::{qualname}"), is_same)));
            };
            let Some(next) = self.judge_step(&format!("`{new}`"), &new, path, end)? else { break };
            (verdict, step) = (next.1, end);
        }
        Ok(None)
    }
}

/// The own name in `path::Cart.total`.
pub(super) fn new_name(reference: &str) -> &str {
    let qualname = reference.split_once("::").map_or(reference, |it| it.1);
    qualname.rsplit('.').next().unwrap_or(qualname)
}
