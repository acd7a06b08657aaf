//! Bytes to text, however they were saved.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How much of a file is looked at to tell what it is.
const SAMPLE_BYTES: usize = 8192;

/// The bytes are not text in any encoding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("binary data, not text")]
pub struct NotText;

/// Reads `bytes` as text with `\n` line ends, no byte-order mark and no U+0000.
///
/// The encoding is the first that fits of: a byte-order mark, unmarked UTF-16, UTF-8, one that
/// the file declares, and the likeliest legacy encoding. Clean UTF-8 is not copied.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let text = decode_characters(bytes);
    if is_binary(&text) {
        return Err(NotText);
    }
    Ok(normalise(text))
}

fn decode_characters(bytes: &[u8]) -> Cow<'_, str> {
    match bytes {
        [0xFF, 0xFE, 0, 0, rest @ ..] => return utf32(rest, u32::from_le_bytes).into(),
        [0, 0, 0xFE, 0xFF, rest @ ..] => return utf32(rest, u32::from_be_bytes).into(),
        _ => {}
    }
    let marked = Encoding::for_bom(bytes).or_else(|| unmarked_utf16(bytes).map(|found| (found, 0)));
    let bytes = match marked {
        Some((encoding, mark)) if encoding == UTF_8 => &bytes[mark..],
        Some((encoding, mark)) => return encoding.decode_without_bom_handling(&bytes[mark..]).0,
        None => bytes,
    };
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    if marked.is_some() || is_mostly_utf8(bytes) {
        return mend_utf8(bytes).into();
    }
    let encoding = declared_encoding(bytes).unwrap_or_else(|| likeliest_encoding(bytes));
    encoding.decode_without_bom_handling(bytes).0
}

fn utf32(bytes: &[u8], read: fn([u8; 4]) -> u32) -> String {
    let character = |unit: &[u8; 4]| char::from_u32(read(*unit)).unwrap_or('\u{FFFD}');
    bytes.as_chunks().0.iter().map(character).collect()
}

/// UTF-16 shows in its ASCII, if only spaces and line ends, as zero bytes on one side.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    if !bytes.len().is_multiple_of(2) || memchr::memchr(0, sample).is_none() {
        return None;
    }
    let units = sample.as_chunks::<2>().0;
    let is_plain = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let ascii_units = |low: usize| {
        let is_ascii = |unit: &&[u8; 2]| is_plain(unit[low]) && unit[1 - low] == 0;
        units.iter().filter(is_ascii).count()
    };
    let (little, big) = (ascii_units(0), ascii_units(1));
    // A stray zero in otherwise ordinary text is no evidence.
    let ordinary = sample.iter().filter(|byte| is_plain(**byte)).count() * 10 >= sample.len() * 9;
    if ordinary || little.max(big) * 100 < units.len() || little.max(big) <= little.min(big) * 2 {
        return None;
    }
    let encoding = if little > big { UTF_16LE } else { UTF_16BE };
    let well_formed = !encoding.decode_without_bom_handling(bytes).1;
    let mostly_ascii = little.max(big) * 2 >= units.len();
    let could_be_utf8 = str::from_utf8(bytes).is_ok_and(|text| !is_binary(text));
    (well_formed && (mostly_ascii || !could_be_utf8)).then_some(encoding)
}

/// Whether this is UTF-8 into which a few bytes of another encoding were pasted.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    // A stretch of rubbish is no evidence of an encoding, and must not spoil the other lines.
    let lines =
        bytes.split(|byte| *byte == b'\n').filter(|line| !line.iter().copied().any(is_control));
    for chunk in lines.flat_map(<[u8]>::utf8_chunks) {
        good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        bad += chunk.invalid().len();
    }
    good >= bad * 2
}

fn mend_utf8(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

/// A Python or Emacs `coding:` line, an XML declaration or an HTML `charset`.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]).to_ascii_lowercase();
    ["coding:", "coding=", "charset="].iter().find_map(|word| {
        let value = head.split_once(word)?.1.trim_start_matches([' ', '"', '\'']);
        let label =
            value.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next()?;
        // Python writes `latin-1` and `euc_jp` for the web's `latin1` and `euc-jp`.
        [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], "")]
            .iter()
            .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
            .filter(|encoding| encoding.is_ascii_compatible() && *encoding != UTF_8)
    })
}

fn likeliest_encoding(bytes: &[u8]) -> &'static Encoding {
    let first = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
    let end = bytes.len().min(first + 8 * SAMPLE_BYTES);
    // A few lone accents are too little to go on, and most such files are Western.
    let accents = bytes.iter().filter(|byte| !byte.is_ascii()).count();
    if accents < 6 && bytes.windows(2).all(|pair| pair.iter().any(u8::is_ascii)) {
        return WINDOWS_1252;
    }
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(&bytes[first..end], end == bytes.len());
    detector.guess(None, chardetng::Utf8Detection::Deny)
}

fn is_binary(text: &str) -> bool {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let controls = sample.iter().filter(|byte| is_control(**byte)).count();
    controls > 1 && controls * 50 > sample.len()
}

/// Whether no text has a use for it, as it has for tabs, form feeds and escapes.
fn is_control(byte: u8) -> bool {
    matches!(byte, 0..=8 | 14..=25 | 28..=31)
}

fn normalise(text: Cow<'_, str>) -> Cow<'_, str> {
    if memchr::memchr2(b'\r', 0, text.as_bytes()).is_none() && !text.starts_with('\u{FEFF}') {
        return text;
    }
    let text = text.trim_start_matches('\u{FEFF}');
    // Beside `\n` a lone `\r` starts no line, which is how compilers and `grep -n` count.
    let lone_return = if text.contains('\n') { " " } else { "\n" };
    let mut clean = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        match line.strip_suffix('\n') {
            Some(line) => clean.extend([line.trim_end_matches('\r'), "\n"]),
            None => clean.push_str(line),
        }
    }
    clean.replace('\r', lone_return).replace('\0', "\u{FFFD}").into()
}
