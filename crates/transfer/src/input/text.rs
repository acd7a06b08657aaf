//! A text file as a stream of clean UTF-8.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use moorline_formats::{Encoding, StreamDecoder};
use moorline_memory::{Error, Result};
use moorline_store::Time;

use super::{MOST_RECORD_BYTES, NAME_THE_ENCODING, rest_unread, too_long};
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
    encoding: Encoding,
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
            encoding: Encoding::default(),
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

    pub(crate) fn in_encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// Refuses a file that has invalid bytes. With `may_be_cut`, it may end within a character.
    pub(crate) fn check_encoding(&self, may_be_cut: bool) -> Result<()> {
        let mut text = self.text()?;
        // A fault in reading is the reader's to report, after what comes before it.
        while !(text.has_ended || may_be_cut && self.position.get() == self.size)
            && text.refill().is_ok()
        {
            if let Some(invalid) = text.decoder.first_invalid() {
                let message = format!("{} cannot be imported: {invalid}", self.path.display());
                return Err(Error::invalid(message)
                    .with_hint(format!("{NAME_THE_ENCODING} Nothing was stored.")));
            }
        }
        Ok(())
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
        let file = File::open(&self.path).map_err(|error| unreadable(&self.path, error))?;
        self.position.set(0);
        let decoder = StreamDecoder::new(self.encoding);
        Ok(Text {
            input: self,
            file,
            decoder,
            has_ended: false,
            zeros: 0,
            decoded: Vec::new(),
            consumed: 0,
        })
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
                Ok(_) => match str::from_utf8(&line).map(|it| it.trim_matches(is_padding)) {
                    Ok("") => {}
                    Ok(line) => visit(number, Ok(line))?,
                    Err(_) => visit(
                        number,
                        Err(Error::invalid(format!("it has invalid bytes. {NAME_THE_ENCODING}"))),
                    )?,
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

/// A file's text, in which invalid bytes are [`StreamDecoder::INVALID`].
pub(crate) struct Text<'a> {
    input: &'a Input,
    file: File,
    decoder: StreamDecoder,
    has_ended: bool,
    /// The length of the stretch of zeros that was last read, as a crash leaves at a file's end.
    zeros: u64,
    decoded: Vec<u8>,
    consumed: usize,
}

impl Text<'_> {
    fn refill(&mut self) -> io::Result<()> {
        let mut chunk = Vec::new();
        (&mut self.file).take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        self.zeros = if chunk.iter().all(|byte| *byte == 0) { self.zeros + CHUNK_BYTES } else { 0 };
        if self.zeros > MOST_RECORD_BYTES {
            return Err(io::Error::other("a long stretch of it is not text"));
        }
        self.input.position.update(|position| position + chunk.len() as u64);
        (self.has_ended, self.consumed) = (chunk.is_empty(), 0);
        self.decoded.clear();
        self.decoder.decode(&chunk, self.has_ended, &mut self.decoded);
        self.input.had_nul.set(self.decoder.had_nul());
        Ok(())
    }
}

impl BufRead for Text<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.decoded.len() && !self.has_ended {
            self.refill()?;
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
