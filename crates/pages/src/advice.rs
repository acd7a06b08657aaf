//! What an agent is told unasked. Whatever goes wrong here, it is told nothing.

use std::path::Path;
use std::time::Duration;

use moorline_memory::Result;
use moorline_moored::advice::{Advice, one_line};
use moorline_tree::File;

use crate::edit::Edit;
use crate::page::{Kind, Sentence, is_in, is_left_alone, is_loaded_at_start};
use crate::path_index::{folder, join};
use crate::{Finding, Pages, Query, Report};

const TIME_FOR_BRIEFING: Duration = Duration::from_millis(2500);
const TIME_FOR_AN_EDIT: Duration = Duration::from_millis(1500);
const IN_A_BRIEFING: usize = 5;
const LINE_CHARS: usize = 220;

impl Pages {
    /// The dead statements in the instructions that a client loads when it starts in `folder`.
    pub fn briefing(&self, folder: Option<&Path>) -> Vec<String> {
        let folder =
            folder.and_then(|it| self.tree.checkout().tree_path(it.to_str()?)).unwrap_or_default();
        let findings = self.within(TIME_FOR_BRIEFING).check_loaded(&folder).unwrap_or_default();
        if findings.is_empty() {
            return Vec::new();
        }
        let heading = "No longer true in the instructions that you were given:".to_owned();
        let lines = findings.iter().take(IN_A_BRIEFING).map(|it| format!("- {}", line(it)));
        let more = findings.len().checked_sub(IN_A_BRIEFING).filter(|it| *it > 0);
        let more = more.map(|count| format!("- and {count} more: check_docs lists them."));
        [heading].into_iter().chain(lines).chain(more).collect()
    }

    fn check_loaded(&self, start: &str) -> Result<Vec<Finding>> {
        let mut all = self.list(&[])?;
        let root = self.tree.checkout().root();
        let names =
            ["CLAUDE.md", "AGENTS.md"].map(|it| moorline_tree::canonical(&root.join(it)).ok());
        let is_loaded =
            |path: &str| is_loaded_at_start(path, start) || names.contains(&Some(root.join(path)));
        let (loaded, mut report) =
            (all.extract_if(.., |path, _| is_loaded(path)).collect(), Report::default());
        let mut pages = self.read_all(loaded, &mut report)?;
        // `@docs/style.md` has Claude Code load that page too.
        let imports = pages.iter().flat_map(|listed| {
            let references = listed.page.sentences.iter().flat_map(|it| &it.references);
            references
                .filter(|it| it.kind == Kind::Path)
                .filter_map(|it| join(folder(&listed.path), it.text.strip_prefix('@')?))
        });
        let imported = imports.filter_map(|it| all.remove_entry(it.as_str())).collect();
        pages.extend(self.read_all(imported, &mut report)?);
        if pages.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.report(&pages, &|_| true, Query::default(), report)?.findings)
    }

    /// The pages that an edit of a file has broken.
    pub fn advise_on_edit(&self, path: &str, before: &str) -> Vec<Advice> {
        let root = self.tree.checkout().root();
        let file = File::find(root, path, moorline_tree::MARKDOWN_BYTES);
        let after = file.and_then(|it| it.read().1.ok()).unwrap_or_default();
        let edit = Edit::of(path, before, &after);
        if edit.is_harmless() {
            return Vec::new();
        }
        self.advise("This edit", Some(&edit), |it| it.file == path)
    }

    /// The pages that a shell command has broken by moving or removing files.
    pub fn advise_on_removal(&self) -> Vec<Advice> {
        self.advise("Uncommitted work", None, |_| true)
    }

    fn advise(
        &self,
        cause: &str,
        edit: Option<&Edit>,
        is_news: impl Fn(&Finding) -> bool,
    ) -> Vec<Advice> {
        let findings = self.within(TIME_FOR_AN_EDIT).check_uncommitted(edit).unwrap_or_default();
        let advice = |it: Finding| Advice {
            key: format!("page {} {} {}", it.path, it.reference, it.message),
            text: format!("{cause} broke {}", line(&it)),
            is_urgent: true,
        };
        findings.into_iter().filter(is_news).map(advice).collect()
    }

    fn check_uncommitted(&self, edit: Option<&Edit>) -> Result<Vec<Finding>> {
        let (mut report, mut files) = (Report::default(), self.list(&[])?);
        if let Some(edit) = edit {
            let read = |file: &File| self.tree.docs().client_memory().read(file).1;
            files.retain(|path, (_, file)| {
                !is_left_alone(path) && read(file).is_ok_and(|text| edit.may_concern(&text))
            });
        }
        let picks = &|sentence: &Sentence| edit.is_none_or(|it| it.concerns(sentence));
        let mut pages = self.read_all(files, &mut report)?;
        pages.retain(|it| it.page.sentences.iter().any(picks));
        if pages.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self
            .report(&pages, picks, Query { base: Some("HEAD"), ..Query::default() }, report)?
            .findings)
    }
}

/// Whether a shell command may have moved or removed files.
pub fn removes_files(command: &str) -> bool {
    let mut words = command.split(|it: char| it.is_whitespace() || ";&|(".contains(it));
    words.any(|it| is_in("mv rm rmdir Move-Item Remove-Item Rename-Item", it))
}

fn line(finding: &Finding) -> String {
    one_line(&format!("{}:{}: {}", finding.path, finding.line, finding.message), LINE_CHARS)
}
