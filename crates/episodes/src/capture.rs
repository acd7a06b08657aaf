//! Storing a transcript's episodes a part at a time, from where the last reading stopped.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use moorline_memory::episodes::{Bookmark, Episode, Position};
use moorline_memory::notes::ImportOutcome;
use moorline_memory::{Code, Error, Memory, Result};
use moorline_store::Time;
use moorline_tree::Checkout;
use serde::Serialize;

use crate::draft::{Draft, Setting};
use crate::places::Places;
use crate::transcript::{Session, Steps};

/// So many episodes are committed at a time, so that a deadline loses little.
const EPISODES_PER_STEP: usize = 50;
/// How many of a project's last transcripts are looked at for what they have gained.
const FOLLOWED: usize = 64;

/// What a reading gave.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Taken {
    /// Episodes that were new.
    pub added: u64,
    /// Episodes that had grown.
    pub updated: u64,
    /// Records that were damaged or of no known kind, and so were skipped.
    pub unknown_records: u64,
}

/// Takes the transcripts of one working tree's project into its store.
pub struct Capture<'a> {
    memory: &'a Memory,
    checkout: &'a Checkout,
    until: Option<Instant>,
    /// What it has taken so far.
    pub taken: Taken,
}

impl<'a> Capture<'a> {
    /// With a `budget` it stops after about that long, and leaves the rest to the next.
    pub fn new(memory: &'a Memory, checkout: &'a Checkout, budget: Option<Duration>) -> Self {
        Self {
            memory,
            checkout,
            until: budget.map(|it| Instant::now() + it),
            taken: Taken::default(),
        }
    }

    /// Reads what a running session's transcript has gained, and follows it from now on, even if it
    /// does not exist yet.
    pub fn follow(&mut self, path: &Path, session: &str, has_ended: bool) -> Result<()> {
        self.read(path, session, Some(has_ended))
    }

    /// Reads the transcripts of a session's subagents.
    pub fn follow_subagents(&mut self, path: &Path, session: &str) -> Result<()> {
        let folders = [path.with_extension("").join("subagents"), path.with_file_name(session)];
        let mut files = folders.iter().flat_map(|it| crate::past::transcripts_in(it, 1));
        files.try_for_each(|file| self.read(&file, session, None))
    }

    /// Reads what a past session's transcript holds.
    pub fn take(&mut self, path: &Path) -> Result<()> {
        crate::transcript::open(path).map_err(|error| unreadable(path, &error))?;
        self.read(path, &path.file_stem().unwrap_or_default().to_string_lossy(), None)
    }

    /// Reads what the project's other transcripts have gained: a killed session fires no hook.
    pub fn catch_up(&mut self) -> Result<()> {
        for Bookmark { path, session, position, .. } in
            self.memory.episodes().bookmarks(FOLLOWED)?
        {
            let path = PathBuf::from(path);
            if path.metadata().is_ok_and(|it| it.len() != position.length) && self.has_time() {
                // One that cannot be read must not keep the others waiting.
                let _ = self
                    .read(&path, &session, None)
                    .and_then(|()| self.follow_subagents(&path, &session));
            }
        }
        Ok(())
    }

    fn has_time(&self) -> bool {
        self.until.is_none_or(|until| Instant::now() < until)
    }

    fn read(&mut self, path: &Path, session: &str, has_ended: Option<bool>) -> Result<()> {
        let (episodes, key) = (self.memory.episodes(), key_of(path));
        loop {
            let from = episodes.bookmark(&key)?;
            let mut to = match from.clone() {
                Some(known) => known,
                None => Bookmark {
                    path: key.clone(),
                    project: self.memory.home_project_id()?,
                    session: session.to_owned(),
                    position: Position {
                        worktree: self.checkout.root().to_string_lossy().into_owned(),
                        has_ended: true,
                        ..Position::default()
                    },
                    ..Bookmark::default()
                },
            };
            to.position.has_ended = has_ended.unwrap_or(to.position.has_ended);
            let length = path.metadata().ok().filter(std::fs::Metadata::is_file).map(|it| it.len());
            let unknown = to.position.unknown_records;
            let (read, is_at_end) = match length.filter(|it| *it != to.position.length) {
                Some(length) => {
                    self.read_on(path, length, &mut to).map_err(|it| unreadable(path, &it))?
                }
                None if from.as_ref() == Some(&to) => return Ok(()),
                None => (Vec::new(), true),
            };
            let written =
                path.metadata().and_then(|it| it.modified()).ok().filter(|_| has_ended.is_none());
            let age = written.and_then(|it| it.elapsed().ok()).unwrap_or_default();
            to.heard_at = Time(Time::now().0 - age.as_micros() as i64);
            let Some(outcomes) = episodes.advance((from.as_ref(), &to), read)? else { continue };
            let count = |wanted| outcomes.iter().filter(|it| **it == wanted).count() as u64;
            self.taken.added += count(ImportOutcome::Added);
            self.taken.updated += count(ImportOutcome::Updated);
            self.taken.unknown_records += to.position.unknown_records.saturating_sub(unknown);
            if is_at_end || !self.has_time() {
                return Ok(());
            }
        }
    }

    /// Reads on from a bookmark and moves it. Also says whether it reached the end.
    fn read_on(
        &self,
        path: &Path,
        length: u64,
        bookmark: &mut Bookmark,
    ) -> io::Result<(Vec<Episode>, bool)> {
        let Bookmark { position, draft, session, .. } = bookmark;
        // A file that has shrunk was written anew.
        if length < position.length.max(position.offset) {
            (position.offset, position.unknown_records, position.reader, *draft) =
                Default::default();
        }
        let skipped = if position.offset == 0 { 0 } else { position.unknown_records };
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(position.offset))?;
        let mut steps = Steps::new(
            BufReader::new(file),
            serde_json::from_str(&position.reader).unwrap_or_default(),
        );
        let worktree = Some(Checkout::at(&position.worktree)).filter(|it| it.root().is_dir());
        let mut folding = Folding::new(
            worktree.as_ref().unwrap_or(self.checkout),
            session,
            self.memory.redact,
            true,
        );
        folding.draft =
            draft.as_deref().and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
        let is_at_end =
            folding.fold(&mut steps, |ended| ended < EPISODES_PER_STEP && self.has_time())?;

        position.offset += steps.resumes_at();
        position.unknown_records = skipped + steps.unknown_records();
        position.length = if is_at_end { length } else { 0 };
        position.reader = serde_json::to_string(steps.session())?;
        *draft = Some(serde_json::to_string(&folding.draft)?);
        session.clone_from(steps.session().id.as_ref().unwrap_or(&folding.setting.session));
        Ok((folding.finish(&mut steps), is_at_end))
    }
}

/// Whether any of a transcript has been taken in.
pub fn is_followed(memory: &Memory, path: &Path) -> bool {
    memory.episodes().bookmark(&key_of(path)).is_ok_and(|it| it.is_some())
}

/// A transcript's path without links, the same before and after its folder is made.
fn key_of(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real =
        |top: &Path| Some(moorline_tree::canonical(top).ok()?.join(path.strip_prefix(top).ok()?));
    path.ancestors().skip(1).find_map(real).as_ref().unwrap_or(&path).to_string_lossy().into_owned()
}

/// The episodes of a whole transcript, of which nothing is stored. `session` serves if the
/// transcript gives no id.
pub fn episodes_of<R: BufRead>(
    steps: &mut Steps<R>,
    checkout: &Checkout,
    session: &str,
    redact: bool,
) -> io::Result<Vec<Episode>> {
    let mut folding = Folding::new(checkout, session, redact, true);
    folding.fold(steps, |_| true)?;
    Ok(folding.finish(steps))
}

/// A draft, with the episodes that it has ended.
pub(crate) struct Folding {
    pub(crate) draft: Draft,
    pub(crate) setting: Setting,
    pub(crate) ended: Vec<Episode>,
}

impl Folding {
    pub(crate) fn new(
        checkout: &Checkout,
        session: &str,
        redact: bool,
        wants_symbols: bool,
    ) -> Self {
        let (places, session) = (Places::new(checkout, wants_symbols), session.to_owned());
        let worktree = checkout.root().to_string_lossy().into_owned();
        Self {
            draft: Draft::default(),
            setting: Setting { places, redact, session, worktree },
            ended: Vec::new(),
        }
    }

    pub(crate) fn take(&mut self, steps: Vec<crate::transcript::Step>, session: &Session) {
        for step in steps {
            self.ended.extend(self.draft.take(&step, session, &mut self.setting));
        }
    }

    /// Takes steps for as long as `goes_on` agrees, and says whether they ran out.
    pub(crate) fn fold<R: BufRead>(
        &mut self,
        steps: &mut Steps<R>,
        goes_on: impl Fn(usize) -> bool,
    ) -> io::Result<bool> {
        while let Some(next) = steps.next_steps()? {
            self.take(next, steps.session());
            if !goes_on(self.ended.len()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Every episode, the open one with the steps that a later reading will take again.
    pub(crate) fn finish<R: BufRead>(mut self, steps: &mut Steps<R>) -> Vec<Episode> {
        self.take(steps.rest(), steps.session());
        self.ended.extend(self.draft.episode());
        // One request may have been made twice at one time, and the second counts.
        let mut ids = std::collections::HashSet::new();
        self.ended.reverse();
        self.ended.retain(|it| ids.insert(it.id.clone()));
        self.ended.reverse();
        self.ended
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::new(Code::Unavailable, format!("{} cannot be read: {error}", path.display()))
}
