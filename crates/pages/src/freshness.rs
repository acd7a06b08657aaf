//! The verdict that a passage of Markdown carries, like a note.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use moorline_anchors::as_given;
use moorline_memory::Result;
use moorline_moored::error::failure;
use moorline_moored::{Conflict, Freshness, State, Verdict};
use moorline_tree::{Block, ContentHash};

use crate::check::Pass;
use crate::listing::Listed;
use crate::page::{Sentence, is_left_alone};
use crate::{Finding, Pages, Source};

const TIME_FOR_HITS: std::time::Duration = std::time::Duration::from_secs(2);
const MOST_SHOWN: usize = 3;

impl Pages {
    /// The same pages, with the time that one answer may spend on its passages.
    pub fn for_hits(self) -> Self {
        self.within(TIME_FOR_HITS)
    }

    /// `None` for a passage that names nothing of the project, or describes the past.
    pub fn freshness(&self, block: &Block) -> Option<Freshness> {
        let listed = self.page_of(block)?;
        let lines = block.line_start..=block.line_end;
        listed.page.sentences.iter().find(|it| is_on(it, &lines))?;
        self.judge_passage(listed, block).unwrap_or_else(|error| {
            let reason = format!("{}; `moorline check` judges it once and for all", error.message);
            Some(freshness(
                State::Unchecked,
                vec![Verdict::unchecked(&as_given(&block.path), reason)],
            ))
        })
    }

    fn page_of(&self, block: &Block) -> Option<Listed> {
        let (path, source) = (block.path.as_str(), Source::of(&block.path));
        if is_left_alone(path) {
            return None;
        } else if source == Source::Memory {
            let memories = self.tree.docs().client_memory().snapshot(&self.deadline).ok()?;
            return self.read(source, memories.get(path)?).ok();
        }
        let root = self.tree.checkout().root();
        self.read(source, &moorline_tree::File::find(root, path, moorline_tree::MARKDOWN_BYTES)?)
            .ok()
    }

    fn judge_passage(&self, listed: Listed, block: &Block) -> Result<Option<Freshness>> {
        let (moment, lines) = (&*self.moment()?, block.line_start..=block.line_end);
        let key = ContentHash::of([
            &block.path,
            &block.text,
            &format!("{lines:?} {}", listed.times.saved),
        ]);
        if let Some(known) = moment.verdicts.lock().get(&key) {
            return Ok(known.clone());
        }
        let picks = |it: &Sentence| is_on(it, &lines);
        let pages = [listed];
        let pass = Pass { pages: self, moment, picks: &picks, in_earnest: false, since: None };
        let Some(outcome) = pass.run(&pages).map_err(failure)?.pop() else { return Ok(None) };
        self.deadline.check()?;
        let is_blind =
            crate::report::gap_in_history(moment).is_some() && !outcome.unknown.is_empty();
        let state = if outcome.names_code && !is_blind && moment.history.is_ok() {
            State::Fresh
        } else {
            State::Unchecked
        };
        let findings =
            self.findings(&pages[0], outcome.fates).into_iter().filter(|it| !it.1).map(|it| it.0);
        // That a name is gone is in doubt where the page may never have meant this project's.
        let findings: Vec<_> =
            findings.filter(|it| it.certain || it.state == State::Changed).collect();
        let found = (!outcome.judged.is_empty() || is_blind).then(|| of_findings(findings, state));
        moment.verdicts.lock().insert(key, found.clone());
        Ok(found)
    }
}

fn is_on(sentence: &Sentence, lines: &RangeInclusive<u32>) -> bool {
    sentence.references.iter().any(|it| lines.contains(&it.line))
}

fn of_findings(mut findings: Vec<Finding>, otherwise: State) -> Freshness {
    findings.sort_by_key(|it| Reverse((it.certain, it.severity, it.state)));
    let mut seen = std::collections::BTreeSet::new();
    findings.retain(|it| seen.insert(it.reference.clone()));
    let conflicts = findings.iter().flat_map(|finding| {
        let reference = &finding.reference;
        let conflict = |moorline_anchors::Conflict { note_says, code_says }| Conflict {
            reference: reference.clone(),
            note_says,
            code_says,
        };
        finding.conflicts.iter().cloned().map(conflict).collect::<Vec<_>>()
    });
    let verdict = |finding: &Finding| {
        let mut verdict = Verdict::unchecked(&as_given(""), "");
        (verdict.reference, verdict.reason) = (finding.reference.clone(), None);
        (verdict.state, verdict.severity) = (finding.state, Some(finding.severity));
        verdict.moved_to.clone_from(&finding.moved_to);
        verdict.changed_by.clone_from(&finding.changed_by);
        verdict
    };
    let state = findings.iter().map(|it| it.state).max().unwrap_or(otherwise);
    Freshness {
        severity: findings.iter().map(|it| it.severity).max(),
        conflicts: conflicts.take(MOST_SHOWN).collect(),
        more_anchors: findings.len().checked_sub(MOST_SHOWN).filter(|it| *it > 0),
        ..freshness(state, findings.iter().take(MOST_SHOWN).map(verdict).collect())
    }
}

fn freshness(state: State, anchors: Vec<Verdict>) -> Freshness {
    let (severity, conflicts, more_anchors, branch, root, code_state, hint) = Default::default();
    Freshness { state, severity, conflicts, anchors, more_anchors, branch, root, code_state, hint }
}
