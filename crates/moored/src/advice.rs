//! What to tell an agent, unasked, when it has read or edited a file.

use std::time::Duration;

use moorline_anchors::{Anchor, Change, ChangeKind, FormerUsers, State, TreeView, Use, Verdict};
use moorline_graph::ClaimScope;
use moorline_memory::Result;
use moorline_memory::notes::{Kind, Note, shorten};

use crate::error::failure;
use crate::nearby::overlap;
use crate::{Freshness, Judged, MooredNotes, judge, raises_alarm};

const CALLERS_SHOWN: usize = 5;
const NOTES_ON_A_FAILURE: usize = 12;
const POSSIBLE_SHOWN: usize = 3;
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

impl MooredNotes {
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
                ((nearness, judged.raises_alarm()), on_read(&judged, verdict))
            }));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut advice: Vec<Advice> = ranked.into_iter().map(|(_, advice)| advice).collect();
        for (neighbour, path) in self.neighbours_at(path) {
            advice.extend(neighbour.advise_on_read(&path, lines)?);
        }
        Ok(advice)
    }

    /// The notes in which an edit has raised an alarm.
    pub fn advise_on_edit(&self, edit: &FileEdit<'_>) -> Result<Vec<Advice>> {
        let mut advice = Vec::new();
        for judged in self.notes_on_file(edit.path)?.iter().filter(|it| it.raises_alarm()) {
            let earlier = edit.before.is_some().then(|| judge(&edit.then, &judged.note.text));
            let news = judged.anchors().enumerate().find(|(position, (anchor, verdict))| {
                let path = verdict.place.as_ref().map_or(&anchor.latest().path, |it| &it.path);
                let was_known = earlier.as_ref().is_some_and(|it| raises_alarm(&it[*position]));
                raises_alarm(verdict) && path == edit.path && !was_known
            });
            advice.extend(news.map(|(_, (_, verdict))| on_edit(judged, verdict)));
        }
        for (neighbour, path) in self.neighbours_at(edit.path) {
            let there = FileEdit::new(neighbour.require_tree()?, &path, edit.before.as_deref());
            advice.extend(neighbour.advise_on_edit(&there)?);
        }
        Ok(advice)
    }

    /// The note on a failed command: of those that have some of `words`, the one that `fit` rates
    /// highest, unless it rates none above 0.
    pub fn advise_on_failure(
        &self,
        words: &str,
        fit: impl Fn(&str) -> u32,
    ) -> Result<Option<Advice>> {
        let notes = self.memory.notes().with_words(words, NOTES_ON_A_FAILURE)?.into_iter();
        let rated = (notes.filter(|it| it.text.kind != Kind::Handoff))
            .map(|it| (fit(&format!("{}\n{}", it.text.title, it.text.content)), it));
        let best = rated.filter(|it| it.0 > 0).min_by_key(|it| std::cmp::Reverse(it.0));
        Ok(best.map(|(_, note)| on_failure(&self.judged(note))))
    }

    /// A handoff is one agent's to-do list, and no news to another that passes by.
    fn notes_on_file(&self, path: &str) -> Result<Vec<Judged>> {
        let arrivals = self.require_tree()?.is_quick_to_parse(path);
        let mut notes = self.own_in_paths(&[path.to_owned()], arrivals)?;
        notes.retain(|it| it.note.text.kind != Kind::Handoff);
        Ok(notes)
    }
}

/// An edit of one file of the tree.
pub struct FileEdit<'a> {
    path: &'a str,
    now: &'a TreeView,
    then: TreeView,
    /// The file just before the edit. If that is unknown, `then` is the tree at `HEAD`.
    before: Option<String>,
}

impl<'a> FileEdit<'a> {
    /// `before` is the file's text before the edit; where that is unknown, all that differs from
    /// `HEAD` counts.
    pub fn new(now: &'a TreeView, path: &'a str, before: Option<&str>) -> Self {
        let then = match before {
            Some(text) => now.with_override(path, Some(text.as_bytes())),
            None => {
                now.at("HEAD", &[path.to_owned()]).unwrap_or_else(|_| now.with_override(path, None))
            }
        };
        Self { path, now, then, before: before.map(str::to_owned) }
    }

    /// The file's text before the edit, or else at `HEAD`.
    pub fn text_before(&self) -> String {
        self.before.clone().unwrap_or_else(|| self.then.text_of(self.path))
    }

    /// The callers that it may have broken, as far as they are found in time.
    pub fn advise_on_callers(&self) -> Vec<Advice> {
        let (now, then) =
            (self.now.with_timeout(TIME_FOR_CALLERS), self.then.with_timeout(TIME_FOR_CALLERS));
        let changes = now.changes(&then, &[self.path.to_owned()]).unwrap_or_default();
        let is_risky =
            |it: &&Change| it.kind <= ChangeKind::Signature && it.claim.scope != ClaimScope::File;
        let risky = changes.iter().filter(is_risky).take(CALLERS_SHOWN);
        risky.filter_map(|change| on_callers(&now, &then, change).ok()?).collect()
    }
}

/// Users' text on one line, so that it cannot pass for a line of ours.
pub fn one_line(text: &str, most: usize) -> String {
    let words =
        text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty());
    let mut line = words.take(most).collect::<Vec<_>>().join(" ");
    shorten(&mut line, most);
    line
}

/// A note's title and the start of its text, unless that is the title again.
pub(crate) fn gist(title: &str, content: &str, most: usize) -> String {
    let stem = title.trim_end_matches('…');
    if content.trim_start().starts_with(stem) {
        return one_line(content, most);
    }
    one_line(&format!("{}: {}", one_line(title, 100), one_line(content, most)), most)
}

/// What a reader must know of where a note's words come from, as the rest of a list.
pub fn origin_label(note: &Note) -> &'static str {
    match (&note.here.file, note.here.correction) {
        (Some(_), _) => ", from the repository",
        (_, Some(_)) => ", earlier form, corrected for code that is not here",
        _ => "",
    }
}

fn stale_key(judged: &Judged) -> String {
    format!("stale {} {}", judged.note.id, judged.note.revision)
}

fn on_read(judged: &Judged, verdict: &Verdict) -> Advice {
    let note = &judged.note;
    let place = one_line(verdict.moved_to.as_ref().unwrap_or(&verdict.reference), 120);
    let gist = gist(&note.text.title, &note.text.content, 240);
    let (state, origin) = (judged.state().unwrap_or(State::Fresh), origin_label(note));
    if let Some(call) = judged.alarm_hint() {
        let cause = judged.freshness.as_ref().map(Freshness::cause).unwrap_or_default();
        let text = format!("Stale note ({cause}{origin}) on {place}: {gist} {call}");
        return Advice { key: stale_key(judged), text, is_urgent: true };
    }
    let doubt = match verdict.callees_changed.first() {
        Some(callee) => format!(", but {} has changed since", one_line(callee, 80)),
        None => String::new(),
    };
    let label = if state.is_stale() { "code changed elsewhere" } else { state.as_str() };
    let text = format!("Note {} ({label}{origin}{doubt}) on {place}: {gist}", note.id);
    Advice { key: format!("note {} {}", note.id, note.version), text, is_urgent: false }
}

fn on_failure(judged: &Judged) -> Advice {
    let note = &judged.note;
    let stale = judged.freshness.as_ref().filter(|it| it.raises_alarm());
    let label =
        stale.map(|it| format!(", stale: {}", it.cause())).unwrap_or_default() + origin_label(note);
    let label = label.strip_prefix(", ").map(|it| format!(" ({it})")).unwrap_or_default();
    let gist = gist(&note.text.title, &note.text.content, 300);
    Advice {
        key: format!("failure {} {}", note.id, note.version),
        text: format!("Note {}{label} on this failure: {gist}", note.id),
        is_urgent: true,
    }
}

fn on_edit(judged: &Judged, verdict: &Verdict) -> Advice {
    let note = &judged.note;
    let deed = if verdict.state == State::Missing { "removed" } else { "changed" };
    let call = judged.alarm_hint().unwrap_or_default();
    let origin = if note.here.file.is_some() { " from the repository" } else { "" };
    let conflict = judged.conflict().map(|it| format!(" ({it})")).unwrap_or_default();
    let (place, gist) =
        (one_line(&verdict.reference, 120), gist(&note.text.title, &note.text.content, 180));
    Advice {
        key: stale_key(judged),
        is_urgent: true,
        text: format!(
            "This edit {deed} {place}, so a note{origin} is stale{conflict}: \"{gist}\" {call}"
        ),
    }
}

fn on_callers(tree_view: &TreeView, then: &TreeView, change: &Change) -> Result<Option<Advice>> {
    let Some(old) = &change.before else { return Ok(None) };
    let FormerUsers { uses: mut users, mut more, mut possible, .. } =
        match tree_view.indexed_callers(old, CALLERS_SHOWN).map_err(failure)? {
            Some(found) => found,
            None => tree_view.former_users(then, old).map_err(failure)?,
        };
    more += users.len().saturating_sub(CALLERS_SHOWN);
    users.truncate(CALLERS_SHOWN);
    possible.truncate(POSSIBLE_SHOWN);
    if users.is_empty() && possible.is_empty() {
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
    let possible = match (one_line(&possible.join(", "), 240), users.is_empty()) {
        (places, false) if !places.is_empty() => format!(", and possibly {places}"),
        (places, _) => places,
    };
    let (name, is) = (&old.qualname, if users.is_empty() { "may still be" } else { "is still" });
    let news = match change.kind {
        ChangeKind::Signature if users.is_empty() => {
            format!("The signature of {name} changed. It may be called at")
        }
        ChangeKind::Signature => format!("The signature of {name} changed. Check its callers:"),
        ChangeKind::Renamed => {
            format!("{name} is now {}, but {is} used by", change.claim.qualname)
        }
        _ => format!("{name} is gone from this file, but {is} used by"),
    };
    let key =
        format!("callers {} {:?} {}", old.id, change.kind, change.claim.fingerprints.signature);
    Ok(Some(Advice {
        key,
        is_urgent: true,
        text: format!("{} {sites}{more}{possible}.", one_line(&news, 200)),
    }))
}
