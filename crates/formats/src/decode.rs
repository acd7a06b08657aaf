//! Bytes to text: a byte-order mark decides, and without one it is UTF-8. Nothing is guessed.

use std::borrow::Cow;
use std::str::FromStr;

use encoding_rs::{Decoder, DecoderResult, UTF_8};

/// How much of a file is looked at to tell whether it is text.
const SAMPLE_BYTES: usize = 8192;

/// The bytes are not text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("binary data, not text")]
pub struct NotText;

/// Why bytes cannot be read without loss.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Undecodable {
    /// They are not text.
    #[error(transparent)]
    NotText(#[from] NotText),
    /// Some mean nothing in the encoding.
    #[error("line {line} is not valid {encoding}")]
    Invalid {
        /// The first line with such bytes, from 1.
        line: u64,
        /// The encoding's name.
        encoding: &'static str,
    },
}

/// The encoding of bytes that have no byte-order mark. It is UTF-8 unless a person names another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self)
            .ok_or("expected a name such as windows-1251, latin1, shift_jis, gbk or utf-16le")
    }
}

/// Reads `bytes` as text with `\n` line ends, no byte-order mark and no U+0000. Invalid bytes
/// become U+FFFD, and spoil nothing else. Clean UTF-8 is not copied.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    clean(UTF_8.decode(bytes).0)
}

/// The same for text that will be stored or written back, so that invalid bytes are refused.
pub fn decode_exactly(bytes: &[u8], encoding: Encoding) -> Result<Cow<'_, str>, Undecodable> {
    let (text, _, has_invalid) = encoding.0.decode(bytes);
    let text = clean(text)?;
    if has_invalid {
        let (mut stream, mut decoded) = (StreamDecoder::new(encoding), Vec::new());
        stream.decode(bytes, true, &mut decoded);
        return Err(stream.first_invalid().unwrap_or(NotText.into()));
    }
    Ok(text)
}

fn clean(text: Cow<'_, str>) -> Result<Cow<'_, str>, NotText> {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    // Text has a use for tabs, form feeds and escapes.
    let controls = sample.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25 | 28..=31)).count();
    if controls > 1 && controls * 50 > sample.len() {
        return Err(NotText);
    }
    if memchr::memchr2(b'\r', 0, text.as_bytes()).is_none() && !text.starts_with('\u{FEFF}') {
        return Ok(text);
    }
    Ok(normalise(text.trim_start_matches('\u{FEFF}'), text.contains('\n')).into())
}

fn normalise(text: &str, has_line_feeds: bool) -> String {
    // Beside `\n` a lone `\r` starts no line, which is how compilers and `grep -n` count.
    let lone_return = if has_line_feeds { " " } else { "\n" };
    let mut clean = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        match line.strip_suffix('\n') {
            Some(line) => clean.extend([line.trim_end_matches('\r'), "\n"]),
            None => clean.push_str(line),
        }
    }
    clean.replace('\r', lone_return).replace('\0', "\u{FFFD}")
}

/// Decodes a long input a chunk at a time, as [`decode`] does a short one.
pub struct StreamDecoder {
    decoder: Decoder,
    /// Carriage returns whose line feed may start the next chunk, and then that chunk's text.
    text: String,
    has_line_feeds: bool,
    had_nul: bool,
    line: u64,
    first_invalid_line: Option<u64>,
}

impl StreamDecoder {
    /// Stands for invalid bytes in the output. It is no UTF-8, so a record that has it is known.
    pub const INVALID: u8 = 0xFF;

    /// For the start of an input.
    pub fn new(encoding: Encoding) -> Self {
        let (text, has_line_feeds, had_nul, first_invalid_line) = Default::default();
        let decoder = encoding.0.new_decoder();
        Self { decoder, text, has_line_feeds, had_nul, line: 1, first_invalid_line }
    }

    /// Appends the UTF-8 of the next chunk to `out`. It must not be called after the last.
    pub fn decode(&mut self, mut chunk: &[u8], is_last: bool, out: &mut Vec<u8>) {
        self.has_line_feeds |= chunk.contains(&b'\n');
        let mut buffer = "\0".repeat(SAMPLE_BYTES);
        loop {
            let (result, read, written) =
                self.decoder.decode_to_str_without_replacement(chunk, &mut buffer, is_last);
            chunk = &chunk[read..];
            self.text.push_str(&buffer[..written]);
            let is_invalid = matches!(result, DecoderResult::Malformed(..));
            let is_done = result == DecoderResult::InputEmpty;
            self.flush(is_invalid || (is_done && is_last), out);
            if is_invalid {
                self.first_invalid_line.get_or_insert(self.line);
                out.push(Self::INVALID);
            } else if is_done {
                return;
            }
        }
    }

    fn flush(&mut self, is_whole: bool, out: &mut Vec<u8>) {
        let returns = self.text.bytes().rev().take(4).take_while(|byte| *byte == b'\r').count();
        let end = self.text.len() - if is_whole { 0 } else { returns };
        let clean = normalise(&self.text[..end], self.has_line_feeds);
        self.had_nul |= self.text.contains('\0');
        self.line += memchr::memchr_iter(b'\n', clean.as_bytes()).count() as u64;
        out.extend_from_slice(clean.as_bytes());
        self.text.drain(..end);
    }

    /// Whether U+0000 was replaced so far.
    pub fn had_nul(&self) -> bool {
        self.had_nul
    }

    /// Where the first invalid bytes so far were.
    pub fn first_invalid(&self) -> Option<Undecodable> {
        let encoding = self.decoder.encoding().name();
        self.first_invalid_line.map(|line| Undecodable::Invalid { line, encoding })
    }
}
