//! From what a pass found to what is reported.

use moorline_anchors::{Commit, Severity, State};
use moorline_memory::{Code, Error, Result};
use moorline_moored::error::failure;
use moorline_secrets::Redactor;

use crate::baseline::Baseline;
use crate::cache::Moment;
use crate::check::{Outcome, Pass, Spot};
use crate::fate::Fate;
use crate::history::Since;
use crate::listing::Listed;
use crate::page::{Kind, Layout, Reference, Sentence};
use crate::{Finding, Pages, Query, Replacement, Report, Unchecked};

const STATEMENT_CHARS: usize = 300;
const UNKNOWN_NAMED: usize = 5;

impl Pages {
    /// Judges the pages that a query names.
    pub fn check(&self, query: Query<'_>) -> Result<Report> {
        let mut report = Report::default();
        let pages = self.read_all(self.list(query.paths)?, &mut report)?;
        self.report(&pages, &|_| true, query, report)
    }

    pub(crate) fn report(
        &self,
        pages: &[Listed],
        picks: &(dyn Fn(&Sentence) -> bool + Sync),
        query: Query<'_>,
        mut report: Report,
    ) -> Result<Report> {
        let baseline = if query.without_baseline { Baseline::default() } else { self.baseline()? };
        let moment = &*self.moment()?;
        let since = query.base.map(|base| self.since(moment, base)).transpose()?;
        let pass =
            Pass { pages: self, moment, picks, in_earnest: query.all, since: since.as_ref() };
        let outcomes = pass.run(pages).map_err(failure)?;
        self.deadline.check()?;
        let gap = gap_in_history(moment);
        report
            .unchecked
            .extend(gap.iter().map(|it| Unchecked { path: ".".to_owned(), reason: it.clone() }));
        for (listed, mut outcome) in pages.iter().zip(outcomes) {
            report.checked += outcome.judged.len() as u64;
            report
                .unchecked
                .extend(undated(listed, &outcome).filter(|_| gap.is_some() && since.is_none()));
            outcome.fates.retain(|(_, fate)| {
                let is_new = |since: &Since| {
                    fate.changed_by.as_ref().map_or(fate.step > since.step, |it| since.has(it))
                };
                (fate.is_certain || (query.all && fate.severity > Severity::Incidental))
                    && since.as_ref().is_none_or(is_new)
            });
            for (finding, is_accepted) in self.findings(listed, outcome.fates) {
                if is_accepted || baseline.accepts(&finding) {
                    report.accepted += 1;
                } else {
                    report.findings.push(finding);
                }
            }
        }
        report.sort();
        Ok(report)
    }

    pub(crate) fn baseline(&self) -> Result<Baseline> {
        Baseline::of(self.tree.checkout().root())
    }

    fn since(&self, moment: &Moment, base: &str) -> Result<Since> {
        let commit = match base {
            "HEAD" if moment.history.is_ok() => base.to_owned(),
            _ => self.view.since(base).map_err(failure)?.commit,
        };
        let since = moment.history.as_ref().map_err(String::clone).and_then(|it| it.since(&commit));
        since.map_err(|cause| Error::new(Code::Unavailable, format!("git failed: {cause}")))
    }

    /// One for each thing that a line is wrong about, with whether a comment accepts it.
    pub(crate) fn findings(
        &self,
        listed: &Listed,
        mut fates: Vec<(Spot<'_>, Fate)>,
    ) -> Vec<(Finding, bool)> {
        fates.sort_by_key(|(spot, fate)| {
            (spot.reference.line, !fate.is_certain, spot.reference.offset)
        });
        let mut findings: Vec<(Finding, bool)> = Vec::new();
        for (spot, fate) in fates {
            let finding = self.finding(listed, spot, fate);
            let line = findings
                .iter_mut()
                .rev()
                .map(|it| &mut it.0)
                .take_while(|it| it.line == finding.line);
            let is_same = |it: &&mut Finding| {
                it.reference == finding.reference || it.message == finding.message
            };
            match line.into_iter().find(is_same) {
                Some(known)
                    if finding
                        .fixes
                        .iter()
                        .all(|new| known.fixes.iter().all(|it| it.offset != new.offset)) =>
                {
                    known.fixes.extend(finding.fixes);
                }
                Some(_) => {}
                None => findings.push((finding, spot.sentence.is_accepted)),
            }
        }
        findings
    }

    fn finding(
        &self,
        listed: &Listed,
        Spot { sentence, reference }: Spot<'_>,
        fate: Fate,
    ) -> Finding {
        let mask = |mut text: String| {
            Redactor::new(self.cache.masks_credentials).mask(&mut text);
            text
        };
        let replacement = fate.replacement.filter(|_| {
            sentence.layout != Layout::Drawing && listed.source != crate::Source::Memory
        });
        let fix = replacement.map(|new| Replacement {
            offset: reference.offset,
            old: reference.text.clone(),
            new,
        });
        let changed_by = fate.changed_by.map(|it| Commit { subject: mask(it.subject), ..it });

        Finding {
            source: listed.source,
            path: listed.path.to_string(),
            line: reference.line,
            reference: mask(if fate.name.is_empty() { reference.text.clone() } else { fate.name }),
            state: fate.state,
            severity: fate.severity,
            moved_to: fate.moved_to,
            changed_by,
            certain: fate.is_certain,
            statement: around(&mask(sentence.text.clone()), &reference.text),
            message: mask(fate.message),
            fixes: Vec::from_iter(
                fix.filter(|it| fate.state == State::Moved && mask(it.old.clone()) == it.old),
            ),
            conflicts: fate.conflicts,
            file: fate.file,
        }
    }
}

impl Report {
    pub(crate) fn sort(&mut self) {
        // The instructions at the top are read in every session.
        let place = |it: &Finding| (it.source, it.path.contains('/'), it.path.clone(), it.line);
        self.findings.sort_by_cached_key(place);
    }
}

/// The part of a long sentence that holds a reference.
fn around(sentence: &str, reference: &str) -> String {
    let at = sentence.find(reference).filter(|_| sentence.len() > STATEMENT_CHARS).unwrap_or(0);
    let start = sentence.floor_char_boundary(at.saturating_sub(STATEMENT_CHARS / 2));
    let rest = moorline_moored::advice::one_line(&sentence[start..], STATEMENT_CHARS);
    if start > 0 { format!("…{rest}") } else { rest }
}

/// Why what is absent today may have been there without its being known.
pub(crate) fn gap_in_history(moment: &Moment) -> Option<String> {
    let consequence = "so what is gone cannot be told from what was never there";
    Some(match &moment.history {
        Err(cause) => format!("there is no history ({cause}), {consequence}"),
        Ok(it) if it.is_shallow() => {
            format!(
                "this is a shallow clone, {consequence} before its first commit; run `git fetch --unshallow`"
            )
        }
        Ok(it) if it.lacks_blobs() => {
            format!(
                "this partial clone lacks old versions of files, {consequence}; clone it without --filter"
            )
        }
        Ok(_) => return None,
    })
}

/// What a page names that is not there today.
fn undated(listed: &Listed, outcome: &Outcome<'_>) -> Option<Unchecked> {
    let is_deliberate = |it: &&&Reference| match it.kind {
        Kind::Path => it.text.contains('.'),
        Kind::Package { .. } => false,
        _ => true,
    };
    let mut names: Vec<&str> =
        outcome.unknown.iter().filter(is_deliberate).map(|it| it.text.as_str()).collect();
    names.sort_unstable_by_key(|it| (!it.contains('/'), *it));
    names.dedup();
    names.first()?;
    let more = names.len().saturating_sub(UNKNOWN_NAMED);
    names.truncate(UNKNOWN_NAMED);
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    let mut reason = format!("it names what is not here today: {}{more}", names.join(", "));
    Redactor::new(true).mask(&mut reason);
    Some(Unchecked { path: listed.path.to_string(), reason })
}
