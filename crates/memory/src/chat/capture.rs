//! Storing a transcript a part at a time, from where the last attempt stopped.

use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use moorline_index::Embed;
use moorline_store::{Tx, marks};

use super::{Said, Transcript};
use crate::{Chat, Code, Error, Result};

/// Small enough that what one step has not yet committed is little to lose at a deadline.
const TURNS_PER_STEP: usize = 250;
const BYTES_PER_STEP: u64 = 4 << 20;

impl Chat<'_> {
    /// Stores the turns that a Claude Code transcript has gained, for about `budget`, and says
    /// whether it reached the end. Turns have ids, so reading a part twice stores nothing twice.
    pub fn capture_transcript(&self, path: &Path, budget: Duration) -> Result<bool> {
        let started = Instant::now();
        let unreadable = |error: std::io::Error| {
            Error::new(Code::Unavailable, format!("{} cannot be read: {error}", path.display()))
        };
        let mark =
            format!("transcript.{}", blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex());
        let mut file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        let offset = |tx: &Tx<'_>| Ok(marks::get(tx, &mark)?.and_then(|it| it.parse::<u64>().ok()));
        let reached = self.read(offset)?;
        // A file that has shrunk was rewritten.
        let start = reached.filter(|reached| *reached <= length).unwrap_or(0);
        file.seek(SeekFrom::Start(start)).map_err(unreadable)?;

        let mut transcript = Transcript::new(BufReader::new(file));
        let mut ended = start == length;
        while !ended && started.elapsed() < budget {
            let (mut turns, step_start) = (Vec::new(), transcript.bytes_read());
            // A step ends only where a later reading can resume, and further on than this one began.
            while !ended
                && (transcript.resumes_at().is_none_or(|at| at == 0)
                    || turns.len() < TURNS_PER_STEP
                        && transcript.bytes_read() - step_start < BYTES_PER_STEP)
            {
                match transcript.next().transpose().map_err(unreadable)? {
                    Some(Said::Turn(turn, _)) => turns.push(*turn),
                    Some(
                        Said::Nothing | Said::NotTheUsers | Said::Unreadable(_) | Said::TooLong,
                    ) => {}
                    Some(Said::Unfinished) | None => ended = true,
                }
            }
            // Turns that were read twice would come back after their erasure, so the offset is
            // stored with them, and a slower capture does not move it back.
            let end = start + transcript.resumes_at().unwrap_or(step_start);
            let advance = |tx: &Tx<'_>| {
                let now = offset(tx)?;
                if now == reached || now < Some(end) {
                    marks::set(tx, &mark, &end.to_string())?;
                }
                Ok(())
            };
            if turns.is_empty() {
                self.write(advance)?;
            } else {
                self.write_turns_and(&self.home_project_id()?, turns, Embed::Later, advance)?;
            }
        }
        Ok(ended)
    }
}
