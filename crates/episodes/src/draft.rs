//! Folding a session's steps into episodes. A draft is masked, so it can be stored between readings.

use std::path::Path;
use std::time::Duration;

use moorline_memory::episodes::{Episode, Place, Remark};
use moorline_store::Time;
use moorline_tree::ContentHash;
use serde::{Deserialize, Serialize};

use crate::action::{Action, FileChange, Status};
use crate::fixes::Attempts;
use crate::names;
use crate::places::{MOST_LINES, Placed, Places};
use crate::speech::{Moment, Speech};
use crate::text::{add_once, excerpt, is_in, words};
use crate::transcript::{Event, Session, Step};

const REQUEST_CHARS: usize = 2000;
const REMARK_CHARS: usize = 1200;
const CLOSING_CHARS: usize = 2400;
const LAST_WORDS_CHARS: usize = 400;
const MOST_REMARKS: usize = 32;
const MOST_EDITS: usize = 200;
const MOST_FIXES: usize = 12;
const MOST_NAMES: usize = 16;
const MOST_PLACES: usize = 4;
/// After so long a silence, a message that corrects nothing begins new work.
const LONG_SILENCE: Duration = Duration::from_hours(4);
/// A correction with one of these words, and no edit after it, is about how to work and not about code.
const CHORES: &str =
    "branch command commit commits explain install merge pr push rebase run running";

/// What a draft needs to know beside the steps.
pub(crate) struct Setting {
    pub(crate) places: Places,
    pub(crate) redact: bool,
    /// The session's id, if its transcript gives none.
    pub(crate) session: String,
    pub(crate) worktree: String,
}

/// The episode that is open.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Draft {
    episode: Option<Episode>,
    attempts: Attempts,
    /// What has been edited since the user last spoke, and what in the turn before that.
    this_turn: Vec<Place>,
    last_turn: Vec<Place>,
    /// Whether the last remark is a correction, whose places depend on this turn.
    is_correcting: bool,
    floor: Floor,
    /// The hash of the user's last message, which some clients record twice.
    last_heard: Option<String>,
}

/// What happened last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Floor {
    /// The user asked, and the agent has done nothing yet.
    #[default]
    Asked,
    Working,
    Stopped,
    Spoke,
    /// The work is done. What the agent adds to thanks or to a hook's request does not close it.
    Epilogue,
}

impl Draft {
    /// For steps from the middle of a session, whose first message may correct what came before.
    pub(crate) fn in_mid_session() -> Self {
        Self { episode: Some(Episode::default()), floor: Floor::Spoke, ..Self::default() }
    }

    /// Takes in a step, and gives the episode that it ends.
    pub(crate) fn take(
        &mut self,
        step: &Step,
        session: &Session,
        setting: &mut Setting,
    ) -> Option<Episode> {
        let mut ended = None;
        let folder = step.folder.as_deref().unwrap_or(&setting.worktree).to_owned();
        let first = session.first_folder.as_deref().unwrap_or_default();
        match &step.event {
            Event::User(text) | Event::Answers(text) => {
                ended = self.hear(text, step, session, setting);
            }
            Event::Agent(text) => self.spoke(text, setting.redact),
            Event::Prodded => self.floor = Floor::Epilogue,
            Event::Stopped(refused) => {
                if let Some(Action::Edit(changes)) = refused {
                    let placed =
                        changes.iter().filter_map(|it| setting.places.of(it, first, &folder));
                    self.this_turn = placed.flat_map(|it| it.edits).map(|it| it.place()).collect();
                    self.is_correcting = false;
                }
                self.carry_on(Floor::Stopped);
            }
            Event::Done { action: Action::Edit(changes), outcome, .. }
                if outcome.status == Status::Passed =>
            {
                let place = |it: &FileChange| setting.places.of(it, first, &folder);
                let placed: Vec<Placed> = changes.iter().filter_map(place).collect();
                if self.episode.is_none() && !placed.is_empty() {
                    self.episode = Some(begin("", step, session, setting));
                }
                if self.floor != Floor::Epilogue || !placed.is_empty() {
                    self.carry_on(Floor::Working);
                }
                for it in placed {
                    self.edited(it);
                }
                let worktree = changes.first().and_then(|it| {
                    setting.places.worktree_of(Path::new(&folder).join(&it.path).parent()?)
                });
                if let Some((episode, worktree)) = self.episode.as_mut().zip(worktree) {
                    episode.worktree = Some(worktree.root().to_string_lossy().into_owned());
                }
            }
            Event::Done { action, outcome, .. } => {
                if self.floor != Floor::Epilogue {
                    self.carry_on(Floor::Working);
                }
                if let (Action::Run { command, .. }, Some(episode)) = (action, &mut self.episode)
                    && let Some(fix) = self.attempts.ran(command, outcome, setting.redact)
                {
                    add_once(&mut episode.fixes, fix, MOST_FIXES);
                }
            }
        }
        if let Some((episode, time)) = self.episode.as_mut().zip(step.time) {
            episode.ended_at = episode.ended_at.max(time);
        }
        ended
    }

    /// The open episode as it stands.
    pub(crate) fn episode(&self) -> Option<Episode> {
        let mut episode = self.episode.clone()?;
        episode.failing = self.attempts.failing();
        if !episode.edits.is_empty() {
            episode.names.clear();
        }
        Some(episode)
    }

    fn hear(
        &mut self,
        text: &str,
        step: &Step,
        session: &Session,
        setting: &Setting,
    ) -> Option<Episode> {
        let hash = ContentHash::of([text]).hex(3);
        if self.last_heard.replace(hash.clone()) == Some(hash) {
            return None;
        }
        let speech = self.episode.as_ref().map_or(Speech::Request, |episode| {
            let is_late = step.time.is_some_and(|time| time > episode.ended_at.plus(LONG_SILENCE));
            match Speech::of(text, self.moment(episode)) {
                _ if episode.remarks.len() >= MOST_REMARKS => Speech::Request,
                _ if matches!(step.event, Event::Answers(_)) => Speech::Reply,
                Speech::Reply if is_late => Speech::Request,
                // There is nothing to correct yet, or it is another agent that speaks.
                Speech::Correction if self.floor == Floor::Asked || session.is_delegated => {
                    Speech::Reply
                }
                speech => speech,
            }
        });
        match (speech, &mut self.episode) {
            (Speech::Assent, Some(episode)) => {
                let is_done = self.floor == Floor::Spoke && !episode.edits.is_empty();
                self.floor = if is_done { Floor::Epilogue } else { self.floor };
            }
            (Speech::Correction | Speech::Reply, Some(episode)) => {
                let (text, is_correction) =
                    (excerpt(text, REMARK_CHARS, setting.redact), speech == Speech::Correction);
                let mut names = Vec::new();
                for name in names::in_prose(&text) {
                    add_once(
                        if is_correction { &mut names } else { &mut episode.names },
                        name,
                        MOST_NAMES,
                    );
                }
                episode.remarks.push(Remark { text, is_correction, names, places: Vec::new() });
                // A second message before any edit is still about the same code.
                if !self.this_turn.is_empty() {
                    self.last_turn = std::mem::take(&mut self.this_turn);
                }
                self.is_correcting = is_correction;
                self.place_correction();
                self.carry_on(if self.floor == Floor::Asked {
                    Floor::Asked
                } else {
                    Floor::Working
                });
            }
            _ => {
                let (ended, last_heard) = (self.episode(), self.last_heard.take());
                *self = Self {
                    episode: Some(begin(text, step, session, setting)),
                    last_heard,
                    ..Self::default()
                };
                return ended;
            }
        }
        None
    }

    fn moment(&self, episode: &Episode) -> Moment {
        let last_line = episode.closing.as_deref().and_then(|it| it.lines().next_back());
        match self.floor {
            Floor::Stopped => Moment::Stopped,
            Floor::Asked | Floor::Working => Moment::Working,
            // After finished work, a question is an offer that the user may well ignore.
            _ if !episode.edits.is_empty() => Moment::Finished,
            _ if last_line.is_some_and(|it| it.contains(['?', '？'])) => Moment::Asking,
            _ => Moment::Talking,
        }
    }

    fn spoke(&mut self, text: &str, redact: bool) {
        self.last_heard = None;
        if let Some(episode) = self.episode.as_mut().filter(|_| self.floor != Floor::Epilogue) {
            let closing = excerpt(text, CLOSING_CHARS, redact);
            for name in names::in_prose(&closing).filter(|_| episode.edits.is_empty()) {
                add_once(&mut episode.names, name, MOST_NAMES);
            }
            (episode.closing, episode.last_words, self.floor) = (Some(closing), None, Floor::Spoke);
        }
    }

    /// What the agent last said turns out not to have closed the work.
    fn carry_on(&mut self, floor: Floor) {
        self.floor = floor;
        if let Some(episode) = &mut self.episode
            && let Some(said) = episode.closing.take()
        {
            episode.last_words = Some(excerpt(&said, LAST_WORDS_CHARS, false));
        }
    }

    fn edited(&mut self, Placed { edits, removed }: Placed) {
        let Some(episode) = &mut self.episode else { return };
        for old in episode
            .edits
            .iter_mut()
            .filter(|it| edits.first().is_some_and(|new| new.path == it.path))
        {
            old.lines.retain(|line| !removed.contains(line));
        }
        for edit in edits {
            let place = edit.place();
            self.attempts.edited(&place);
            match episode.edits.iter_mut().find(|it| it.place() == place) {
                Some(old) => {
                    edit.lines.into_iter().for_each(|it| add_once(&mut old.lines, it, MOST_LINES));
                }
                None => add_once(&mut episode.edits, edit, MOST_EDITS),
            }
            add_once(&mut self.this_turn, place, MOST_EDITS);
        }
        self.place_correction();
    }

    /// A correction is about the code that was edited before it and again after it. Failing that, it
    /// is about the last code before it and the first after it.
    fn place_correction(&mut self) {
        let remark = self.episode.as_mut().and_then(|it| it.remarks.last_mut());
        let Some(remark) = remark.filter(|_| self.is_correcting) else { return };
        let (before, after) = (&self.last_turn, &self.this_turn);
        let again = |is_same: fn(&Place, &Place) -> bool| -> Vec<&Place> {
            after.iter().filter(|it| before.iter().any(|old| is_same(old, it))).collect()
        };
        let is_chore =
            after.is_empty() && words(&remark.text.to_lowercase()).any(|it| is_in(CHORES, it));
        let around = before.iter().rev().take(MOST_PLACES / 2).filter(|_| !is_chore);
        let mut choices =
            [again(|a, b| a == b), again(|a, b| a.path == b.path), around.chain(after).collect()]
                .into_iter();
        let mut places = choices.find(|it| !it.is_empty()).unwrap_or_default();
        // An import that came with an edit does not make the correction one about the whole file.
        let with_symbols: Vec<&String> =
            places.iter().filter(|it| it.symbol.is_some()).map(|it| &it.path).collect();
        places.retain(|it| it.symbol.is_some() || !with_symbols.contains(&&it.path));
        remark.places = places.into_iter().take(MOST_PLACES).cloned().collect();
    }
}

fn begin(request: &str, step: &Step, session: &Session, setting: &Setting) -> Episode {
    let id = session.id.as_ref().unwrap_or(&setting.session);
    let asked = excerpt(request, REQUEST_CHARS, setting.redact);
    let recorded = step.time.map(|it| it.0.to_string()).unwrap_or_default();
    let time = step.time.unwrap_or_else(Time::now);
    let worktree = step.folder.as_deref().and_then(|it| setting.places.worktree_of(Path::new(it)));
    let mut names = Vec::new();
    names::in_prose(&asked).for_each(|name| add_once(&mut names, name, MOST_NAMES));
    Episode {
        id: ContentHash::of([id, &recorded, &asked]).hex(8),
        session: id.clone(),
        client: session.client.map(|it| it.as_str().to_owned()).unwrap_or_default(),
        is_delegated: session.is_delegated,
        worktree: Some(worktree.map_or_else(
            || setting.worktree.clone(),
            |it| it.root().to_string_lossy().into_owned(),
        )),
        user_id: whoami::username().ok(),
        started_at: time,
        ended_at: time,
        asked,
        names,
        ..Episode::default()
    }
}
