//! Anchors on a path alone: whether what the note says is not there has arrived.

use moorline_statement::words::occurrences;
use moorline_statement::{Assessment, Change, Conflict, Role, Statement, Terms, lines};
use moorline_store::notes::{Anchor, AnchorKind, Hash};

use crate::judge::CodeSpan;
use crate::mentions::{PROJECT, is_aside, is_tooling};
use crate::tree_view::{TreeView, words};
use crate::{Result, State, Verdict};

/// How many files that hold a name are read for a line where it is code.
const FILES_READ: usize = 32;

impl TreeView {
    /// Makes a verdict `changed` if something has arrived.
    pub(super) fn judge_absences<'s>(
        &self,
        anchor: &Anchor,
        verdict: &mut Verdict,
        statement: impl FnOnce() -> &'s Statement,
    ) -> Result<()> {
        let path = verdict.place.as_ref().map(|it| it.path.clone()).unwrap_or_default();
        let lacks = &anchor.latest().lacks;
        verdict.assessment = match anchor.kind {
            _ if lacks.is_empty() => None,
            AnchorKind::Folder => self.arrival_in_folder(&path, lacks)?,
            _ => self.arrival_in_file(&path, lacks, statement()),
        };
        if let Some(arrival) = &verdict.assessment {
            verdict.state = State::Changed;
            verdict.diff = Some(arrival.excerpt.clone());
            verdict.changed_to = Some(Hash(words::hash(&arrival.excerpt).into()));
        }
        Ok(())
    }

    /// Those of `lacks` that a file or folder still lacks.
    pub(crate) fn still_lacking(&self, path: &str, lacks: &[String]) -> Result<Vec<String>> {
        let mut still = Vec::new();
        for name in lacks {
            let is_there = match self.document(path) {
                Some(document) => {
                    !holding(path, document.text().unwrap_or_default(), std::slice::from_ref(name))
                        .is_empty()
                }
                None => self.find_in_folder(path, name)?.is_some(),
            };
            still.extend((!is_there).then(|| name.clone()));
        }
        Ok(still)
    }

    fn arrival_in_file(
        &self,
        path: &str,
        lacks: &[String],
        statement: &Statement,
    ) -> Option<Assessment> {
        let document = self.document(path)?;
        if holding(path, document.text()?, lacks).is_empty() {
            return None;
        }
        let shown = self.shown_text(&CodeSpan::of_file(&document));
        let Some(shown) = shown.filter(|_| self.is_private(&document).is_ok_and(|it| !it)) else {
            return Some(Assessment::without_evidence());
        };
        let after = holding(path, &shown, lacks);
        let change = Change {
            path,
            name: "",
            is_program: !is_tooling(path),
            role: Role::Subject,
            before: "",
            after: &after,
            elsewhere: "",
            others_before: "",
        };
        Some(statement.assess(&change))
    }

    fn arrival_in_folder(&self, folder: &str, lacks: &[String]) -> Result<Option<Assessment>> {
        for name in lacks {
            if let Some((path, line)) = self.find_in_folder(folder, name)? {
                let conflict = Conflict {
                    note_says: format!("no {name}"),
                    code_says: format!("{path} has it"),
                };
                return Ok(Some(Assessment::of_conflict(conflict).showing(&line)));
            }
        }
        Ok(None)
    }

    /// A file of this name, or else code that spells it, outside tests: its path and the line.
    pub(crate) fn find_in_folder(
        &self,
        folder: &str,
        name: &str,
    ) -> Result<Option<(String, String)>> {
        let folder = folder.trim_start_matches(PROJECT);
        let mut files = self.all_files()?.values().filter(|it| it.path().starts_with(folder));
        let (ending, beginning) = (format!("/{name}"), format!("{}/", name.trim_end_matches('/')));
        let is_named = |path: &str| {
            path == name
                || path.starts_with(&beginning)
                || (path.ends_with(&ending) && !is_aside(path))
        };
        if let Some(file) = files.find(|it| is_named(it.path())) {
            return Ok(Some((file.path().to_string(), String::new())));
        }
        let inventory = self.inventory()?;
        let files =
            self.vocabularies(inventory.own.iter().filter(|it| it.path().starts_with(folder)))?;
        Ok(files.iter().filter(|it| it.has_name(name)).take(FILES_READ).find_map(|file| {
            let text = self.shown_text(&CodeSpan::of_file(&self.document(&file.path)?))?;
            let lines = lines(&file.path, &text, &Terms::default());
            let line = lines.into_iter().find(|it| occurrences(&it.text, name).next().is_some())?;
            Some((file.path.to_string(), line.text))
        }))
    }
}

/// That its paths exist does not make a note fresh.
pub(super) fn doubt_bare_paths(anchors: &[Anchor], verdicts: &mut [Verdict]) {
    if !anchors.iter().all(Anchor::is_judged_on_existence) {
        return;
    }
    for (anchor, verdict) in anchors.iter().zip(verdicts).filter(|it| it.1.state == State::Fresh) {
        verdict.state = State::Unchecked;
        verdict.reason = Some(match &anchor.latest().lacks[..] {
            [] => "only its existence is checked".to_owned(),
            lacks => format!("it is checked only for still lacking {}", lacks.join(", ")),
        });
    }
}

/// The first lines of a file that hold one of some words or names.
fn holding(path: &str, text: &str, wanted: &[String]) -> String {
    let terms = Statement::of("", &wanted.join(", ")).terms;
    let lines = lines(path, text, &terms).into_iter().filter(|it| !it.terms.is_empty());
    lines.take(64).map(|it| it.text + "\n").collect()
}
