//! What to tell an agent, unasked, when it has read or edited a file.

use std::time::Duration;

use moorline_anchors::{Anchor, Change, ChangeKind, State, Survey, Use, Verdict};
use moorline_graph::ClaimScope;
use moorline_memory::notes::{Kind, shorten};
use moorline_tree::Checkout;

use super::failure;
use super::freshness::{Judged, next_call, worst};
use super::nearby::overlap;
use crate::{Call, Result};

const CALLERS_SHOWN: usize = 5;
/// Without an index, callers are resolved from the files, for at most this long.
const TIME_FOR_CALLERS: Duration = Duration::from_millis(1500);

/// One thing worth saying.
#[derive(Debug, Clone)]
pub struct Advice {
    /// The same for as long as it would be the same news.
    pub key: String,
    /// One line.
    pub text: String,
    /// Whether it tells of something stale or broken.
    pub is_urgent: bool,
}

impl Call {
    /// The notes moored to these lines of a file of the tree, the nearest first.
    pub fn advise_on_read(&self, path: &str, lines: (u32, u32)) -> Result<Vec<Advice>> {
        let mut ranked = Vec::new();
        for judged in self.notes_on_file(path)? {
            let nearness = |(anchor, verdict): (&Anchor, &Verdict)| match &verdict.place {
                Some(place) if place.path.ends_with('/') => {
                    path.starts_with(&place.path).then_some(2)
                }
                Some(place) if place.path != path => None,
                Some(place) => place.lines.map_or(Some(1), |own| overlap(own, lines).then_some(0)),
                None => (anchor.latest().path == path).then_some(1),
            };
            let nearest =
                judged.anchors().filter_map(|it| Some((nearness(it)?, it.1))).min_by_key(|it| it.0);
            ranked.extend(nearest.map(|(nearness, verdict)| {
                ((nearness, judged.is_stale()), on_read(&judged, verdict, self.linked_worktree()))
            }));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(ranked.into_iter().map(|(_, advice)| advice).collect())
    }

    /// The notes that an edit made stale, and the callers that it may have broken. `before` is the
    /// file's text before the edit; where that is unknown, all that differs from `HEAD` counts.
    pub fn advise_on_edit(&self, path: &str, before: Option<String>) -> Result<Vec<Advice>> {
        let survey = self.require_workspace()?.moorings.survey(&self.deadline);
        let (paths, is_exact) = ([path.to_owned()], before.is_some());
        let then = match before {
            Some(text) => survey.supposing(path, Some(text.as_bytes())),
            None => survey.at("HEAD", &paths).unwrap_or_else(|_| survey.supposing(path, None)),
        };

        let mut advice = Vec::new();
        for judged in self.notes_on_file(path)? {
            let is_news = |(anchor, verdict): &(&Anchor, &Verdict)| {
                let is_here =
                    verdict.place.as_ref().map_or(&anchor.latest().path, |it| &it.path) == path;
                let held = || then.judge(anchor).is_ok_and(|it| !it.state.is_stale());
                verdict.state.is_stale() && is_here && (!is_exact || held())
            };
            advice.extend(
                judged
                    .anchors()
                    .find(is_news)
                    .map(|(_, verdict)| on_edit(&judged, verdict, self.linked_worktree())),
            );
        }
        // A failure to find callers must not take the notes with it.
        let (hurried, then) = (survey.hurried(TIME_FOR_CALLERS), then.hurried(TIME_FOR_CALLERS));
        let changes = hurried.changes(&then, &paths).unwrap_or_default();
        let is_risky =
            |it: &&Change| it.kind <= ChangeKind::Signature && it.claim.scope != ClaimScope::File;
        let risky = changes.iter().filter(is_risky).take(CALLERS_SHOWN);
        advice.extend(risky.filter_map(|change| on_callers(&hurried, &then, change).ok()?));
        Ok(advice)
    }

    /// A path as the other two take it, if it is in the working tree.
    pub fn path_in_tree(&self, path: &str) -> Option<String> {
        self.workspace()?.moorings.survey(&self.deadline).tree_path(path).ok()
    }

    /// The agent's server may well have been started in another.
    fn linked_worktree(&self) -> Option<&Checkout> {
        self.checkout().filter(|checkout| checkout.root() != checkout.main_folder())
    }

    /// A handoff is one agent's to-do list, and no news to another that passes by.
    fn notes_on_file(&self, path: &str) -> Result<Vec<Judged>> {
        if !self.has_store() {
            return Ok(Vec::new());
        }
        let surveyor = self.surveyor()?;
        let arrivals =
            surveyor.tree.as_ref().is_some_and(|(_, survey)| survey.is_quick_to_parse(path));
        let mut notes = surveyor.notes_in(&[path.to_owned()], arrivals)?;
        notes.retain(|it| it.note.text.kind != Kind::Handoff);
        Ok(notes)
    }
}

/// Users' text on one line, so that it cannot pass for a line of ours.
pub(super) fn one_line(text: &str, most: usize) -> String {
    let words =
        text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty());
    let mut line = words.take(most).collect::<Vec<_>>().join(" ");
    shorten(&mut line, most);
    line
}

/// A note's title and the start of its text, unless that is the title again.
pub(super) fn gist(title: &str, content: &str, most: usize) -> String {
    let stem = title.trim_end_matches('…');
    if content.trim_start().starts_with(stem) {
        return one_line(content, most);
    }
    one_line(&format!("{}: {}", one_line(title, 100), one_line(content, most)), most)
}

fn stale_key(judged: &Judged) -> String {
    format!("stale {} {}", judged.note.id, judged.note.revision)
}

fn on_read(judged: &Judged, verdict: &Verdict, root: Option<&Checkout>) -> Advice {
    let note = &judged.note;
    let place = one_line(verdict.moved_to.as_ref().unwrap_or(&verdict.reference), 120);
    let gist = gist(&note.text.title, &note.text.content, 240);
    let state = worst(&judged.verdicts).unwrap_or(State::Fresh);
    if let Some(call) = next_call(note, state, root) {
        let text = format!("Stale note (code {}) on {place}: {gist} {call}", state.as_str());
        return Advice { key: stale_key(judged), text, is_urgent: true };
    }
    let doubt = match verdict.callees_changed.first() {
        Some(callee) => format!(", but {} has changed since", one_line(callee, 80)),
        None => String::new(),
    };
    let text = format!("Note {} ({}{doubt}) on {place}: {gist}", note.id, state.as_str());
    Advice { key: format!("note {} {}", note.id, note.version), text, is_urgent: false }
}

fn on_edit(judged: &Judged, verdict: &Verdict, root: Option<&Checkout>) -> Advice {
    let note = &judged.note;
    let deed = if verdict.state == State::Missing { "removed" } else { "changed" };
    let call =
        next_call(note, worst(&judged.verdicts).unwrap_or(verdict.state), root).unwrap_or_default();
    let (place, gist) =
        (one_line(&verdict.reference, 120), gist(&note.text.title, &note.text.content, 180));
    Advice {
        key: stale_key(judged),
        is_urgent: true,
        text: format!("This edit {deed} {place}, so a note is stale: \"{gist}\" {call}"),
    }
}

fn on_callers(survey: &Survey, then: &Survey, change: &Change) -> Result<Option<Advice>> {
    let Some(old) = &change.before else { return Ok(None) };
    let (mut users, mut more) = match survey.indexed_callers(old, CALLERS_SHOWN).map_err(failure)? {
        Some(found) => found,
        None => (survey.former_users(then, old).map_err(failure)?.0, 0),
    };
    more += users.len().saturating_sub(CALLERS_SHOWN);
    users.truncate(CALLERS_SHOWN);
    if users.is_empty() {
        return Ok(None);
    }
    let site = |Use { claim, lines, .. }: &Use| {
        let name =
            if claim.parent.is_some() { format!(" {}", claim.qualname) } else { String::new() };
        format!("{}:{}{name}", claim.path, lines.first().unwrap_or(&claim.line_start))
    };
    let sites = one_line(&users.iter().map(site).collect::<Vec<_>>().join(", "), 400);
    let more = if more > 0 {
        format!(" and {more} more (change_impact lists them)")
    } else {
        String::new()
    };
    let name = &old.qualname;
    let news = match change.kind {
        ChangeKind::Signature => format!("The signature of {name} changed. Check its callers:"),
        ChangeKind::Renamed => {
            format!("{name} is now {}, but is still used by", change.claim.qualname)
        }
        _ => format!("{name} is gone from this file, but is still used by"),
    };
    let key =
        format!("callers {} {:?} {}", old.id, change.kind, change.claim.fingerprints.signature);
    Ok(Some(Advice {
        key,
        is_urgent: true,
        text: format!("{} {sites}{more}.", one_line(&news, 200)),
    }))
}
