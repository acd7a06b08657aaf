//! Sentences about code that is still there, and may now say otherwise.
//!
//! Mooring takes a parse of each old file. So the lines that seem to declare a name are weighed as
//! they stand first, and only a sentence that comes out badly is moored and judged in earnest.

use moorline_anchors::{
    Anchor, AnchorKind, Conflict, Severity, State, Verdict, block, is_aside, is_manifest,
    is_searched, is_tooling,
};
use moorline_statement::words::{is_letter, occurrences, subwords};
use moorline_statement::{Change, Role, Statement, TermKind};
use moorline_syntax::Language;
use moorline_tree::{Checkout, ContentHash, file_name};
use rustc_hash::FxHashSet;

use super::names::{new_name, parts};
use super::{Fate, Judge, Result, Target, moor, own_name};
use crate::history::{Id, Step, run_length, until};
use crate::page::{Kind, Layout, Reference, Sentence, is_for_contributors, is_in};
use crate::path_index::folders_above;
use crate::today::{Today, is_declaration, lines_with, spells};

/// A name that more files declare says nothing of which is meant.
const MOST_NAMESAKES: usize = 3;
const MOST_SUBJECTS: usize = 8;
/// How many bytes after a package's name its version ends.
const VERSION_REACH: usize = 30;
/// Files that give the version of a language or tool, and are no manifests.
const VERSION_FILES: &str = ".nvmrc .node-version .python-version .ruby-version .java-version \
                             .tool-versions rust-toolchain rust-toolchain.toml";

const RUNTIMES: &str = "python node nodejs go java jdk ruby rust php elixir swift dart";
const REQUIRING: &str = "require requires required requirement requirements need needs pin pins pinned minimum depend depends use uses";
/// Before a version, these tell of that version and not of the project's.
const SINCE: &str = "in since before after from until than under for";

/// The files that a sentence may be about today, each with a name in it, or none for all of it.
pub(crate) struct Subjects<'a> {
    all: Vec<(&'a str, String)>,
    /// Those that it gives by their paths.
    named_files: Vec<&'a str>,
    is_for_contributors: bool,
}

impl<'a> Subjects<'a> {
    pub(crate) fn of(
        sentence: &Sentence,
        page: &str,
        today: &'a Today,
        checkout: &Checkout,
    ) -> Option<Self> {
        if sentence.layout != Layout::Prose || sentence.note.is_empty() {
            return None;
        }
        let targets = sentence.references.iter().filter_map(|it| Target::of(it, page, checkout));
        let named_files: Vec<&str> =
            targets.filter_map(|it| it.file(today)).filter(|it| is_searched(it)).collect();
        let declaring = |name: &str| {
            let files = today.words.declaring(name).filter(|it| !is_aside(it));
            Some(files.take(MOST_NAMESAKES + 1).collect::<Vec<_>>())
                .filter(|it| it.len() <= MOST_NAMESAKES)
        };
        let mut all = Vec::new();
        for reference in &sentence.references {
            let text = reference.text.as_str();
            let (files, name) = match reference.kind {
                Kind::Name | Kind::Subject => {
                    let mut parts = parts(text).rev();
                    let Some(name) = parts.next() else { continue };
                    let owner = parts.next().filter(|it| it.starts_with(char::is_uppercase));
                    let files = owner
                        .and_then(declaring)
                        .filter(|it| !it.is_empty())
                        .or_else(|| declaring(name));
                    let mut files = files.unwrap_or_default();
                    // A key of configuration is not declared as code is.
                    let holding =
                        today.words.holding(name).filter(|it| is_config(it) && !is_aside(it));
                    if files.is_empty() && sentence.note.contains(char::is_numeric) {
                        files.extend(holding.take(MOST_NAMESAKES));
                    }
                    ([named_files.as_slice(), &files].concat(), name.to_owned())
                }
                Kind::Path if text.contains("::") => {
                    (named_files.clone(), parts(text).next_back().unwrap_or_default().to_owned())
                }
                Kind::Package { .. } => {
                    let name = text.to_lowercase();
                    let name = name.strip_suffix(".js").unwrap_or(&name).to_owned();
                    let near = folders_above(page).flat_map(|folder| {
                        let versions = VERSION_FILES
                            .split_ascii_whitespace()
                            .filter_map(|it| today.paths.get(&format!("{folder}{it}")));
                        let manifests = today.manifests().iter().map(String::as_str);
                        manifests
                            .filter(move |it| crate::path_index::folder(it) == folder)
                            .chain(versions.collect::<Vec<_>>())
                    });
                    (near.collect(), name)
                }
                _ => continue,
            };
            all.extend(files.into_iter().map(|it| (it, name.clone())));
        }
        if sentence.note.contains(char::is_numeric) {
            all.extend(named_files.iter().map(|it| (*it, String::new())));
        }
        let mut seen = FxHashSet::default();
        all.retain(|it| seen.insert(it.clone()));
        all.truncate(MOST_SUBJECTS);
        (!all.is_empty()).then_some(Self {
            all,
            named_files,
            is_for_contributors: is_for_contributors(page),
        })
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &'a str> {
        self.all.iter().map(|it| it.0)
    }

    /// Changes when any of the files does.
    pub(crate) fn hash(&self, today: &Today) -> ContentHash {
        ContentHash::of(self.files().map(|it| today.hash(it).0))
    }
}

fn is_config(path: &str) -> bool {
    Language::of_path(path).is_some_and(Language::is_config)
}

/// What a file says of a name, and how many times it declares it.
fn declaration(path: &str, text: &str, name: &str) -> (String, usize) {
    if name.is_empty() || is_in(VERSION_FILES, file_name(path)) {
        return (text.to_owned(), 1);
    }
    let is_listed = is_config(path) || is_manifest(path);
    let heads = lines_with(text, name).filter(|it| is_listed || is_declaration(it.0, name));
    let blocks: Vec<&str> = heads.take(8).map(|it| block(it.1)).collect();
    let mut all = blocks.concat();
    // A stated value may stand in a constant that the code uses.
    let is_constant = |word: &&str| {
        word.len() > 2
            && *word != name
            && word.starts_with(char::is_uppercase)
            && !word.contains(char::is_lowercase)
    };
    let mut seen = FxHashSet::default();
    let words = blocks.iter().flat_map(|it| it.split(|it| !is_letter(it)));
    for constant in words.filter(is_constant).filter(|it| seen.insert(*it)).take(8) {
        let head = lines_with(text, constant)
            .find(|it| is_declaration(it.0, constant) && it.0.contains('='));
        all.extend(head.into_iter().flat_map(|it| [it.0, "\n"]));
    }
    (all, blocks.len())
}

/// Whether a sentence says what the code contradicts of today's project. A page, unlike a note, also
/// tells of examples, of other versions and of what a function will not do.
fn is_plainly_stated(
    sentence: &Sentence,
    subjects: &Subjects<'_>,
    path: &str,
    conflict: &Conflict,
) -> bool {
    let note = sentence.note.to_lowercase();
    let words: Vec<&str> =
        note.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let has_any = |list| words.iter().any(|it| is_in(list, it));
    if let Some(denied) = conflict.note_says.strip_prefix("no ") {
        return subjects.is_for_contributors && sentence.note.contains(&format!("`{denied}"));
    }
    // "2) Install it" numbers a step, and "Version 1.2 needs" stays true of that release.
    let opens_with =
        |start: String| !conflict.note_says.is_empty() && note.trim_start().starts_with(&start);
    let value = &conflict.note_says;
    let numbers_a_step = [") ", ". "].iter().any(|mark| opens_with(format!("{value}{mark}")));
    let names_a_release =
        ["version ", "release ", "v"].iter().any(|word| opens_with(format!("{word}{value} ")));
    if numbers_a_step || (names_a_release && !has_any("current latest newest")) {
        return false;
    }
    let is_version_file = is_in(VERSION_FILES, file_name(path));
    let is_least = !value.is_empty() && note.contains(&format!("{value}+"));
    // The version that contributors are given is not the least that will do.
    if is_version_file && is_least {
        return false;
    }
    if !is_manifest(path) && !is_version_file {
        return !sentence.is_example || has_any("default defaults");
    }
    let package = sentence
        .references
        .iter()
        .find(|it| matches!(it.kind, Kind::Package { has_version: true }));
    let name = package.map(|it| it.text.to_lowercase().replace(".js", "")).unwrap_or_default();
    let first = name.split(|it: char| !it.is_alphanumeric()).find(|it| !it.is_empty());
    let place = words.iter().position(|it| Some(*it) == first);
    let before = place.and_then(|at| words.get(at.checked_sub(1)?));
    let is_aside =
        before.is_some_and(|it| is_in(SINCE, it)) || has_any("was were if introduced added");
    let is_ours = subjects.is_for_contributors || subjects.named_files.contains(&path);
    let is_required = words[..place.unwrap_or(0)].iter().any(|it| is_in(REQUIRING, it))
        || (place.is_some() && has_any("required requirement minimum"));
    // "Python 3" names a language, and a number far from the package is not its version.
    let is_exact = value.is_empty() || value.contains(['.', '+']) || is_least;
    let is_beside = |at: usize| {
        note[at..note.floor_char_boundary(at + name.len() + VERSION_REACH)].contains(value.as_str())
    };
    let is_its_version =
        note.match_indices(&name).any(|it| is_beside(it.0)) || value.contains(&name);
    !is_aside
        && (is_ours || (is_its_version && (is_required || (is_in(RUNTIMES, &name) && is_exact))))
}

/// What the lines of one subject show.
struct Sign {
    severity: Severity,
    /// Whether only mooring can tell if the sentence is wrong.
    is_grave: bool,
    step: Step,
}

impl Judge<'_> {
    /// With `in_earnest`, what is only suspect is moored and judged too.
    pub(crate) fn sentence_fates(
        &self,
        sentence: &Sentence,
        subjects: &Subjects<'_>,
        step: Step,
        in_earnest: bool,
    ) -> Result<Vec<Fate>> {
        let statement = std::cell::LazyCell::new(|| Statement::of("", &sentence.note));
        let mut signs = Vec::new();
        for (path, name) in &subjects.all {
            let Some(old) = self
                .origin(path, step)
                .filter(|it| Some(*it) != self.history.blob_at(path, self.history.now()))
            else {
                continue;
            };
            signs.extend(
                self.sign((sentence, &statement), subjects, (path, name), old, step)
                    .map(|it| (it, *path, name)),
            );
        }
        let Some(worst) = signs.iter().max_by_key(|it| it.0.severity) else {
            return Ok(Vec::new());
        };
        if !signs
            .iter()
            .any(|it| it.0.is_grave || (in_earnest && it.0.severity >= Severity::Suspect))
        {
            let (Sign { severity, step, .. }, path, name) = worst;
            let fate = Fate::gone(path, format!("{path} has changed"), *step, None).doubted(true);
            let written = sentence.references.iter().find(|it| it.text.ends_with(name.as_str()));
            let is_named = !name.is_empty() && !is_manifest(path);
            return Ok(Vec::from_iter(is_named.then(|| Fate {
                name: written.map_or(*name, |it| &it.text).clone(),
                state: State::Changed,
                severity: *severity,
                ..fate
            })));
        }
        let mut seen = FxHashSet::default();
        let files = subjects.files().filter(|it| seen.insert(*it));
        let mut note = moor(
            &self.excerpt(files.filter_map(|it| Some((it, self.origin(it, step)?))))?,
            &sentence.note,
        )?;
        // What a few files lack, the project may have had.
        note.anchors.retain(|it| it.kind != AnchorKind::Folder);
        let verdicts = self.tree.judge_note(&note);
        let fates = note.anchors.iter().zip(&verdicts).filter_map(|(anchor, verdict)| {
            let own = signs
                .iter()
                .filter(|it| it.1 == anchor.written.path)
                .max_by_key(|it| it.0.is_grave);
            self.fate_of(sentence, subjects, (anchor, verdict), own.unwrap_or(worst).0.step)
        });
        Ok(fates.collect())
    }

    /// A file's content after a step, perhaps under the path that it has moved from.
    fn origin(&self, path: &str, step: Step) -> Option<Id> {
        self.history.blob_at(path, step).or_else(|| {
            let arrival = self.history.versions(path).iter().find(|it| it.step > step)?;
            let mut left = self.history.changes(arrival.step).filter(|it| {
                it.after.is_none()
                    && (it.before == arrival.blob || file_name(it.path) == file_name(path))
            });
            let from = left.next().filter(|_| left.next().is_none())?;
            self.history.blob_at(from.path, step)
        })
    }

    fn sign(
        &self,
        (sentence, statement): (&Sentence, &Statement),
        subjects: &Subjects<'_>,
        (path, name): (&str, &str),
        old: Id,
        step: Step,
    ) -> Option<Sign> {
        let read = |blob| declaration(path, &self.history.text(path, blob), name);
        let ((before, had), (after, has)) =
            (read(Some(old)), declaration(path, &self.today.text(path), name));
        let is_same = |other: &str| other.split_whitespace().eq(before.split_whitespace());
        if had == 0 || is_same(&after) {
            return None;
        }
        let is_plain = |it: &Conflict| is_plainly_stated(sentence, subjects, path, it);
        let (severity, is_contradicted) = if name.is_empty()
            || is_manifest(path)
            || is_in(VERSION_FILES, file_name(path))
        {
            let values = statement.terms.of_kind(TermKind::Value);
            let kept: FxHashSet<&str> = after.lines().map(str::trim).collect();
            let mut left =
                before.lines().filter(|it| !values.is_empty() && !kept.contains(it.trim()));
            let has_lost = left.any(|it| !(statement.terms.held_by(it) & values).is_empty());
            let any = Conflict { note_says: String::new(), code_says: String::new() };
            (has_lost || has == 0).then(|| (Severity::Suspect, has == 0 || is_plain(&any)))?
        } else {
            let role = Role::Subject;
            let change = Change {
                path,
                name,
                is_program: !is_tooling(path),
                role,
                before: &before,
                after: &after,
                elsewhere: "",
                others_before: "",
            };
            let assessment = statement.assess(&change);
            (assessment.severity.min(Severity::Suspect), assessment.conflicts.iter().any(is_plain))
        };
        let is_member = |it: &Reference| {
            let mut parts = parts(&it.text).rev();
            parts.next() == Some(name)
                && parts.next().is_some_and(|it| it.starts_with(char::is_uppercase))
        };
        let is_placed = (has == 0 && subjects.named_files.contains(&path))
            || sentence.references.iter().any(is_member);
        let is_grave = is_contradicted || (has < had && is_placed && self.today.has_name(name));
        let versions = self.history.versions(path);
        let versions = &versions[until(versions, step).len().saturating_sub(1)..];
        let is_as_before = |at: usize| {
            let (text, count) = read(versions[at].blob);
            if has < had { count >= had } else { is_same(&text) }
        };
        // When it happened is worth its cost only where it may be reported.
        let held = if is_grave { run_length(versions.len(), is_as_before) } else { usize::MAX };
        Some(Sign { severity, is_grave, step: versions.get(held).or(versions.last())?.step })
    }

    fn fate_of(
        &self,
        sentence: &Sentence,
        subjects: &Subjects<'_>,
        (anchor, verdict): (&Anchor, &Verdict),
        step: Step,
    ) -> Option<Fate> {
        let (path, own) = (anchor.written.path.as_str(), own_name(anchor));
        let stated = sentence.references.iter().find(|it| {
            !own.is_empty()
                && !matches!(it.kind, Kind::Link | Kind::Hosted)
                && occurrences(&it.text.to_lowercase(), &own.to_lowercase()).next().is_some()
        });
        let name = stated.map_or_else(|| anchor.reference(), |it| it.text.clone());
        let mut fate = Fate { name, ..Fate::gone(path, String::new(), step, None) };
        let has_left = verdict.state == State::Missing || verdict.moved_to.is_some();
        if has_left {
            // A name that is nowhere any more is reported for itself.
            let stated =
                stated.filter(|_| anchor.kind == AnchorKind::Symbol && self.today.has_name(own))?;
            fate.changed_by = self.history.commit(step, path, Some(own));
            fate.message = format!("`{}` is gone from {path}", anchor.written.qualname);
            let is_certain = self.is_wrong_about_place(&stated.text, subjects, anchor, verdict);
            if let Some(place) = &verdict.moved_to {
                let is_same_name = new_name(place) == own;
                // The sentence may well be true of the name in its new place.
                (is_certain || !is_same_name).then_some(())?;
                fate = fate.moved(place, format!("`{}` has moved to {place}", anchor.reference()));
                fate.replacement = (verdict.state == State::Moved
                    && stated.text == anchor.reference())
                .then(|| place.clone());
            }
            return Some(fate.doubted(!is_certain));
        }
        let assessment = verdict.assessment.as_ref()?;
        (fate.state, fate.severity, fate.conflicts) =
            (verdict.state, assessment.severity, assessment.conflicts.clone());
        fate.message = if let Some(it) = fate.conflicts.first() {
            format!(
                "the page says {}, the code says {} ({})",
                it.note_says, it.code_says, verdict.reference
            )
        } else {
            let line = assessment
                .excerpt
                .lines()
                .find(|it| it.starts_with('+'))
                .or(assessment.excerpt.lines().next());
            format!("{} has changed: {}", verdict.reference, line.unwrap_or_default())
        };
        if assessment.severity >= Severity::Suspect {
            fate.changed_by = self.tree.changed_by(anchor, verdict);
            let is_edited = self.history.blob_at(path, self.history.now()) == Some(Id::UNCOMMITTED);
            if fate.changed_by.is_none() {
                fate.step = if is_edited { self.history.now() } else { step };
                fate.changed_by =
                    self.history.commit(fate.step, path, assessment.witness.as_deref());
            }
        }
        let is_plain = |it: &Conflict| is_plainly_stated(sentence, subjects, path, it);
        fate.is_certain =
            assessment.severity == Severity::Contradicted && fate.conflicts.iter().any(is_plain);
        fate.severity = fate.severity.min(if fate.is_certain {
            Severity::Contradicted
        } else {
            Severity::Suspect
        });
        Some(fate)
    }

    /// Whether the sentence puts a name, which the project still has, where it no longer is.
    fn is_wrong_about_place(
        &self,
        written: &str,
        subjects: &Subjects<'_>,
        anchor: &Anchor,
        verdict: &Verdict,
    ) -> bool {
        let (seen, own) = (&anchor.written, own_name(anchor));
        let text = self.today.text(&seen.path);
        if is_manifest(&seen.path) {
            // A manual names a package for its reader to use, whether or not the project does.
            return (subjects.is_for_contributors || subjects.named_files.contains(&&*seen.path))
                && !self.today.manifests().iter().any(|it| spells(&self.today.text(it), own))
                && seen.qualname.contains("ependencies");
        }
        if subjects.named_files.contains(&seen.path.as_str()) && !spells(&text, own) {
            // In a manual, a file of settings is the reader's.
            return (subjects.is_for_contributors || !is_config(&seen.path))
                && (subwords(own).count() > 1
                    || verdict.moved_to.is_some()
                    || subjects.named_files.len() == 1);
        }
        let owner =
            seen.qualname.rsplit('.').nth(1).filter(|it| parts(written).any(|part| part == *it));
        // A member may be inherited, or stand in another file of its type.
        owner.is_some_and(|owner| {
            let mut heads = lines_with(&text, owner).filter(|it| is_declaration(it.0, owner));
            let is_plain = heads
                .next()
                .is_some_and(|it| it.0.trim_end_matches([' ', ':', '{']).ends_with(owner));
            let is_spread = self.today.words.holding(own).any(|it| {
                it != seen.path
                    && !is_aside(it)
                    && lines_with(&self.today.text(it), own).any(|line| is_declaration(line.0, own))
                    && spells(&self.today.text(it), owner)
            });
            is_plain
                && !is_spread
                && verdict.moved_to.as_ref().is_none_or(|it| !it.ends_with(&seen.qualname))
        })
    }
}
