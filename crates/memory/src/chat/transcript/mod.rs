//! Claude Code's transcripts: one JSON record a line, of which only what was said is kept.
//!
//! The format is the client's own and changes without notice, so whatever is not recognised is
//! passed over.

mod record;
pub mod user_text;

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use self::record::{Record, Words};
use super::{Role, Turn};

/// A longer line is a picture or a tool's output.
const MOST_LINE_BYTES: u64 = 32 << 20;
/// A longer turn is stored as several.
const MOST_TURN_BYTES: usize = 1 << 20;
/// How long a queued prompt waits for the record that repeats it.
const QUEUED_FOR_BYTES: u64 = 4 << 20;
const MOST_QUEUED: usize = 64;

/// What a line of a transcript turned out to be.
#[derive(Debug)]
pub enum Said {
    /// A turn, with the folder that the session worked in.
    Turn(Box<Turn>, Option<String>),
    /// Bookkeeping, thinking, a tool's call or output, or a blank line.
    Nothing,
    /// What the client or another agent wrote in the user's name.
    NotTheUsers,
    /// No JSON record, and why.
    Unreadable(String),
    /// A line of over 32 MiB, which was not looked at.
    TooLong,
    /// A last line that is still being written.
    Unfinished,
}

/// The lines of a transcript.
pub struct Transcript<R> {
    input: R,
    bytes_read: u64,
    lines_read: u64,
    has_ended: bool,
    folder: Option<String>,
    /// A prompt typed in mid-turn is recorded when it is queued, and by most versions again when
    /// the model gets it. It gives one turn.
    queued: VecDeque<Queued>,
    /// The user's words since the model last spoke.
    just_said: VecDeque<String>,
    ready: VecDeque<Said>,
}

struct Queued {
    turn: Turn,
    /// Where its line starts.
    offset: u64,
    is_taken: bool,
}

impl<R: BufRead> Transcript<R> {
    /// Reads UTF-8 from the start of a line.
    pub fn new(input: R) -> Self {
        let (has_ended, folder, queued, just_said, ready) = Default::default();
        Self { input, bytes_read: 0, lines_read: 0, has_ended, folder, queued, just_said, ready }
    }

    /// The length of the finished lines so far.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// The number of the last line that was read.
    pub fn line(&self) -> u64 {
        self.lines_read
    }

    /// Where a later reading may resume, unless turns of lines already read are still to come.
    pub fn resumes_at(&self) -> Option<u64> {
        self.ready.is_empty().then(|| self.queued.front().map_or(self.bytes_read, |it| it.offset))
    }

    fn read_line(&mut self) -> io::Result<()> {
        let (mut line, offset) = (Vec::new(), self.bytes_read);
        let mut length =
            (&mut self.input).take(MOST_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        let is_finished = line.ends_with(b"\n");
        self.lines_read += u64::from(length > 0);
        let said = if length == MOST_LINE_BYTES && !is_finished {
            length += self.input.skip_until(b'\n')? as u64;
            Said::TooLong
        } else {
            self.interpret(&line, offset)
        };
        let is_cut = matches!(said, Said::Unreadable(_)) && !is_finished;
        self.has_ended = is_cut || length == 0;
        self.bytes_read += if is_cut { 0 } else { length };
        while self.queued.front().is_some_and(|it| {
            self.has_ended
                || self.bytes_read - it.offset > QUEUED_FOR_BYTES
                || self.queued.len() > MOST_QUEUED
        }) && let Some(oldest) = self.queued.pop_front()
        {
            self.give(oldest.turn);
        }
        self.ready.extend((length > 0).then_some(if is_cut { Said::Unfinished } else { said }));
        Ok(())
    }

    /// Its turns go straight to `ready`.
    fn interpret(&mut self, line: &[u8], offset: u64) -> Said {
        let Ok(line) = str::from_utf8(line) else {
            return Said::Unreadable("it is not valid UTF-8".to_owned());
        };
        let line = line.trim_start_matches('\u{feff}').trim();
        let mut record = match serde_json::from_str::<Record<'_>>(line) {
            Ok(record) => record,
            // A record of another type may use the same names for other things.
            Err(error) if line.is_empty() || error.is_data() => return Said::Nothing,
            Err(error) => return Said::Unreadable(error.to_string()),
        };
        self.folder = record.cwd.take().or(self.folder.take());
        match record.words(line) {
            None => {}
            Some(Words::NotTheUsers) => return Said::NotTheUsers,
            Some(Words::Withdrawn(turn)) => {
                self.unqueue(&turn);
                return Said::NotTheUsers;
            }
            Some(Words::Queued(turn)) => {
                self.queued.push_back(Queued { turn, offset, is_taken: false });
            }
            Some(Words::Taken(turn)) => {
                match self.queued.iter_mut().find(|it| it.turn.content == turn.content) {
                    Some(queued) => queued.is_taken = true,
                    None if self.just_said.contains(&turn.content) => {}
                    None => self.queued.push_back(Queued { turn, offset, is_taken: true }),
                }
            }
            Some(Words::Spoken(turn)) if turn.role == Role::User => {
                self.unqueue(&turn);
                self.just_said.truncate(MOST_QUEUED);
                self.just_said.push_front(turn.content.clone());
                self.give(turn);
            }
            Some(Words::Spoken(turn)) => {
                // The model has gone on, so no record will repeat what it was given.
                let (taken, waiting) =
                    self.queued.drain(..).partition::<VecDeque<_>, _>(|it| it.is_taken);
                self.queued = waiting;
                self.just_said.clear();
                for turn in taken.into_iter().map(|it| it.turn).chain([turn]) {
                    self.give(turn);
                }
            }
        }
        Said::Nothing
    }

    /// Forgets the queued prompts that `turn` repeats. Several may be sent as the lines of one.
    fn unqueue(&mut self, turn: &Turn) {
        if let Some(same) = self.queued.iter().position(|it| it.turn.content == turn.content) {
            self.queued.remove(same);
        } else if !self.queued.is_empty() {
            let lines = format!("\n{}\n", turn.content);
            self.queued.retain(|it| !lines.contains(&format!("\n{}\n", it.turn.content)));
        }
    }

    fn give(&mut self, mut turn: Turn) {
        let (content, mut start) = (std::mem::take(&mut turn.content), 0);
        while start < content.len() {
            let end = content.floor_char_boundary(start + MOST_TURN_BYTES);
            let mut part = Turn { content: content[start..end].to_owned(), ..turn.clone() };
            if start > 0 {
                part.id = blake3::hash(format!("{}+{start}", turn.id).as_bytes()).to_string();
                part.arrival += (start / (MOST_TURN_BYTES / 2)) as i64;
            }
            self.ready.push_back(Said::Turn(Box::new(part), self.folder.clone()));
            start = end;
        }
    }
}

impl<R: BufRead> Iterator for Transcript<R> {
    type Item = io::Result<Said>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.is_empty()
            && !self.has_ended
            && let Err(error) = self.read_line()
        {
            return Some(Err(error));
        }
        self.ready.pop_front().map(Ok)
    }
}
