//! One item of `why`'s answer.

use std::sync::Arc;

use moorline_history::{Change, Commit, Deed, Found, StillThere, Undone};
use moorline_index::snippet;
use moorline_memory::episodes::Episode;
use moorline_moored::{Judged, State};
use serde::{Deserialize, Serialize};

use crate::notes::view::EPISODE;

const TITLE_CHARS: usize = 110;

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Reason {
    Note(NoteReason),
    Commit(CommitReason),
    /// A commit that took another back.
    Revert(CommitReason),
    Session(SessionReason),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SessionReason {
    pub item_id: String,
    pub date: String,
    /// The most telling of its words, each part after a label.
    pub said: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub still_there: Option<StillThere>,
    /// A later episode that changes its mind on the same subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub perhaps_amended_by: Option<String>,
    #[serde(skip)]
    pub(super) episode: Arc<Episode>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NoteReason {
    pub item_id: String,
    pub title: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// The file of a shared note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_form: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub freshness: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflict: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub still_there: Option<StillThere>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CommitReason {
    pub commit: String,
    pub date: String,
    /// Left out for a plain edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Deed>,
    pub subject: String,
    /// What a revert undid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tried: Option<Box<CommitReason>>,
    /// The body of its message.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub because: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub still_there: Option<StillThere>,
}

impl CommitReason {
    fn new(commit: &Commit, still_there: Option<StillThere>) -> Self {
        Self {
            commit: commit.short_id().to_owned(),
            date: commit.date.clone(),
            change: None,
            subject: snippet(&commit.message.subject, "", TITLE_CHARS),
            tried: None,
            because: commit.message.body.clone(),
            still_there,
        }
    }

    fn undoing(mut self, tried: &Commit, still_there: Option<StillThere>) -> Self {
        // Git's own subject only repeats the other's.
        if self
            .subject
            .strip_prefix("Revert \"")
            .is_some_and(|it| it.strip_suffix('"') == Some(&tried.message.subject))
        {
            "Revert".clone_into(&mut self.subject);
        }
        Self { tried: Some(Box::new(Self::new(tried, still_there))), ..self }
    }
}

impl Reason {
    pub(super) fn of_change(change: &Change) -> Self {
        let own = CommitReason::new(&change.commit, Some(change.still_there));
        match (change.deed, &change.undid) {
            (_, Some(Undone { commit, still_there })) => {
                Self::Revert(own.undoing(commit, Some(*still_there)))
            }
            (Deed::Reverted, None) => Self::Revert(own),
            (Deed::Changed, None) => Self::Commit(own),
            (deed, None) => Self::Commit(CommitReason { change: Some(deed), ..own }),
        }
    }

    pub(super) fn of_hit(Found { entry, revert, still_there, .. }: &Found) -> Self {
        let own = CommitReason::new(&entry.commit, *still_there);
        match revert {
            Some((revert, tried)) if *revert == entry.commit => {
                Self::Revert(own.undoing(tried, None))
            }
            Some((revert, tried)) => {
                Self::Revert(CommitReason::new(revert, None).undoing(tried, *still_there))
            }
            None if entry.commit.message.is_revert() => Self::Revert(own),
            None => Self::Commit(own),
        }
    }

    pub(super) fn of_note(Judged { note, freshness }: Judged) -> Self {
        let still_there = freshness.as_ref().and_then(|it| match it.state {
            State::Unchecked => None,
            State::Missing => Some(StillThere::No),
            state if state.is_stale() => Some(StillThere::Partly),
            _ => Some(StillThere::Yes),
        });
        let earlier_form = crate::notes::view::earlier_form(&note);
        let (title, text) = (note.text.title, note.text.content);
        Self::Note(NoteReason {
            item_id: note.id,
            origin: note.here.file,
            earlier_form,
            title: snippet(&title, "", TITLE_CHARS),
            text: if text.trim() == title && title.len() <= TITLE_CHARS {
                String::new()
            } else {
                text
            },
            conflict: freshness
                .as_ref()
                .and_then(|it| it.conflicts.first())
                .map(ToString::to_string),
            freshness: freshness.map(|it| it.label().to_owned()),
            still_there,
        })
    }

    pub(super) fn of_episode(episode: Episode, still_there: Option<StillThere>) -> Self {
        Self::Session(SessionReason {
            item_id: format!("{EPISODE}{}", episode.id),
            date: episode.ended_at.timestamp().strftime("%Y-%m-%d").to_string(),
            said: String::new(),
            still_there,
            perhaps_amended_by: None,
            episode: Arc::new(episode),
        })
    }

    pub(super) fn id(&self) -> &str {
        match self {
            Self::Note(NoteReason { item_id, .. })
            | Self::Session(SessionReason { item_id, .. }) => item_id,
            Self::Commit(commit) | Self::Revert(commit) => &commit.commit,
        }
    }

    /// The same with about `chars` of its text, around the words of the question.
    pub(super) fn cut(&self, question: &str, chars: usize) -> Self {
        let cut = |text: &mut String, chars| *text = snippet(text, question, chars);
        let mut short = self.clone();
        match &mut short {
            Self::Note(note) => cut(&mut note.text, chars),
            // It has no title, and so gets that room too.
            Self::Session(session) => {
                session.said =
                    moorline_episodes::quote(&session.episode, Some(question), chars + TITLE_CHARS);
            }
            Self::Commit(commit) | Self::Revert(commit) => {
                cut(&mut commit.because, chars);
                let left = chars.saturating_sub(commit.because.chars().count()) / 2;
                if let Some(tried) = &mut commit.tried {
                    cut(&mut tried.because, if left < 60 { 0 } else { left });
                }
            }
        }
        short
    }
}
