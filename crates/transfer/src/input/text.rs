//! A text file as a stream of clean UTF-8.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use moorline_formats::decode;
use moorline_memory::{Error, Result};
use moorline_store::Time;

use super::{MOST_RECORD_BYTES, rest_unread, too_long};
use crate::files::unreadable;

const CHUNK_BYTES: u64 = 256 << 10;

/// A file that can be read from its start as often as need be.
pub(crate) struct Input {
    pub(crate) path: PathBuf,
    /// The time of records that give none.
    pub(crate) modified: Time,
    size: u64,
    position: Cell<u64>,
    had_nul: Cell<bool>,
    was_guessed: Cell<bool>,
}

impl Input {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let metadata = path.metadata().map_err(|error| unreadable(path, error))?;
        let age =
            metadata.modified().ok().and_then(|it| it.duration_since(std::time::UNIX_EPOCH).ok());
        let modified = age.map_or_else(Time::now, |age| Time(age.as_micros() as i64));
        Ok(Self {
            path: path.to_owned(),
            modified: modified.min(Time::now()),
            size: metadata.len(),
            position: Cell::new(0),
            had_nul: Cell::new(false),
            was_guessed: Cell::new(false),
        })
    }

    /// The bytes read so far, and the bytes in all.
    pub(crate) fn progress(&self) -> (u64, u64) {
        (self.position.get(), self.size)
    }

    /// Whether a zero byte was read, and so replaced.
    pub(crate) fn had_nul(&self) -> bool {
        self.had_nul.get()
    }

    /// Whether bytes were read that are no Unicode, so that their encoding had to be guessed.
    pub(crate) fn was_guessed(&self) -> bool {
        self.was_guessed.get()
    }

    /// The first bytes, undecoded.
    pub(crate) fn head(&self, bytes: u64) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        File::open(&self.path)
            .and_then(|file| file.take(bytes).read_to_end(&mut head))
            .map_err(|error| unreadable(&self.path, error))?;
        Ok(head)
    }

    pub(crate) fn text(&self) -> Result<Text<'_>> {
        let mark: &[u8] = match self.head(4)?[..] {
            [0xFF, 0xFE, 0, 0] => b"\xFF\xFE\0\0",
            [0, 0, 0xFE, 0xFF] => b"\0\0\xFE\xFF",
            [0xFF, 0xFE, ..] | [1..=255, 0, 1..=255, 0] => b"\xFF\xFE",
            [0xFE, 0xFF, ..] | [0, 1..=255, 0, 1..=255] => b"\xFE\xFF",
            _ => b"",
        };
        let file = File::open(&self.path).map_err(|error| unreadable(&self.path, error))?;
        self.position.set(0);
        Ok(Text { input: self, file, mark, raw: Vec::new(), decoded: Vec::new(), consumed: 0 })
    }

    /// Visits each line that is not blank, trimmed and with its number. In place of a line of over
    /// `most_bytes`, or of the rest of a file that cannot be read on, `visit` gets the reason.
    pub(crate) fn lines(
        &self,
        most_bytes: u64,
        mut visit: impl FnMut(u64, Result<&str>) -> Result<()>,
    ) -> Result<()> {
        let (mut text, mut line) = (self.text()?, Vec::new());
        for number in 1.. {
            line.clear();
            match (&mut text).take(most_bytes + 1).read_until(b'\n', &mut line) {
                Err(error) => return visit(number, Err(rest_unread(error))),
                Ok(0) => break,
                Ok(length) if length as u64 > most_bytes && !line.ends_with(b"\n") => {
                    if let Err(error) = text.skip_until(b'\n') {
                        return visit(number, Err(rest_unread(error)));
                    }
                    visit(number, Err(Error::invalid(too_long(most_bytes))))?;
                }
                Ok(_) => match String::from_utf8_lossy(&line).trim_matches(is_padding) {
                    "" => {}
                    line => visit(number, Ok(line))?,
                },
            }
        }
        Ok(())
    }
}

/// Files that were joined have marks in the middle, and DOS ends a file with U+001A.
fn is_padding(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{FEFF}' | '\u{1A}')
}

/// Decodes a file in chunks that end at line ends.
pub(crate) struct Text<'a> {
    input: &'a Input,
    file: File,
    /// The byte-order mark of a wide encoding, which is as long as one of its units.
    mark: &'static [u8],
    raw: Vec<u8>,
    decoded: Vec<u8>,
    consumed: usize,
}

impl Text<'_> {
    fn refill(&mut self) -> io::Result<()> {
        let read = (&mut self.file).take(CHUNK_BYTES).read_to_end(&mut self.raw)?;
        self.input.position.set(self.input.position.get() + read as u64);
        let end = if read == 0 { self.raw.len() } else { self.boundary(self.raw.len() - read) };
        let chunk = [self.mark, &self.raw[..end]].concat();
        self.raw.drain(..end);
        if self.mark.is_empty() {
            self.input.had_nul.update(|had| had || chunk.contains(&0));
            self.input.was_guessed.update(|was| was || str::from_utf8(&chunk).is_err());
        }
        // A stretch of rubbish spoils the records that it is in, and no others.
        let lossy = |_| String::from_utf8_lossy(&chunk).replace('\0', "\u{FFFD}");
        self.decoded = decode(&chunk).map_or_else(lossy, Into::into).into_bytes();
        self.consumed = 0;
        Ok(())
    }

    /// After the last line end, or else after the last character that is plain ASCII. It is looked
    /// for from the offset `fresh` on, so that a long stretch with neither is scanned once.
    fn boundary(&self, fresh: usize) -> usize {
        let width = self.mark.len().max(1);
        let low = if self.mark.last() == Some(&0xFF) { width - 1 } else { 0 };
        let start = fresh - fresh % width;
        let last = |is_wanted: fn(&u8) -> bool| {
            self.raw[start..].chunks_exact(width).rposition(|unit| {
                is_wanted(&unit[low])
                    && unit.iter().enumerate().all(|(at, byte)| at == low || *byte == 0)
            })
        };
        last(|byte| *byte == b'\n')
            .or_else(|| last(|byte| (b' '..=b'~').contains(byte)))
            .map_or(0, |unit| start + (unit + 1) * width)
    }
}

impl BufRead for Text<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.decoded.len() {
            let before = self.input.position.get();
            self.refill()?;
            if self.input.position.get() == before {
                break;
            }
            if self.raw.len() as u64 > MOST_RECORD_BYTES {
                return Err(io::Error::other("a long stretch of it is not text"));
            }
        }
        Ok(&self.decoded[self.consumed..])
    }

    fn consume(&mut self, amount: usize) {
        self.consumed += amount;
    }
}

impl Read for Text<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
