//! Lines that are not UTF-8. Their text has one replacement character for any invalid byte, so a
//! change of such a byte shows only in the bytes themselves.

use encoding_rs::Encoding;
use moorline_store::notes::Hash;
use moorline_syntax::Context;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Document;

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;
/// What 0.1.0 may have taken such a file for.
const GUESSED: &str = "windows-1252 windows-1250 windows-1251 windows-1253 windows-1254 \
    windows-1255 windows-1256 windows-1257 iso-8859-2 koi8-u shift_jis euc-jp euc-kr gbk big5";

/// Each such line, by its number.
#[derive(Clone, Default)]
pub(super) struct InvalidLines(Vec<(u32, Vec<u8>)>);

impl InvalidLines {
    pub(super) fn of(bytes: &[u8], text: &str) -> Self {
        let has_any = text.contains(REPLACEMENT)
            && Encoding::for_bom(bytes).is_none_or(|(_, mark)| mark == 3);
        let lines = bytes.split(|byte| *byte == b'\n').zip(1..).take_while(|_| has_any);
        let invalid = lines.filter(|(line, _)| str::from_utf8(line).is_err());
        Self(invalid.map(|(line, at)| (at, line.trim_ascii_end().to_vec())).collect())
    }

    fn within(&self, (first, last): (u32, u32)) -> impl Iterator<Item = &(u32, Vec<u8>)> {
        self.0[self.0.partition_point(|(at, _)| *at < first)..]
            .iter()
            .take_while(move |(at, _)| *at <= last)
    }
}

impl Document {
    /// The hash of the context of the code on these lines, and of any invalid bytes in that code.
    pub(crate) fn context_hash(&self, context: &Context, lines: (u32, u32)) -> Hash {
        let is_code = |line: u32| match self
            .units(true)
            .and_then(|units| units.tokens().zip(units.within((line, line))))
        {
            Some((tokens, run)) => tokens.all[run].iter().any(|it| it.text.contains(REPLACEMENT)),
            None => {
                self.units(true).is_none()
                    && !self.excerpt((line, line)).trim_start().starts_with(['#', ';'])
            }
        };
        let ranges =
            context.lines.iter().copied().chain([lines]).filter(|_| !self.is_first_edition());
        let invalid =
            ranges.flat_map(|it| self.invalid.within(it)).filter(|(line, _)| is_code(*line));
        let chunks = invalid
            .flat_map(|(_, bytes)| bytes.utf8_chunks())
            .filter(|it| !it.invalid().is_empty());
        Hash(chunks.fold(context.fingerprint.0, |hash, it| xxh3_64_with_seed(it.invalid(), hash)))
    }

    /// Whether these lines, which hold invalid bytes, read as `stored` in an encoding that 0.1.0 guessed.
    pub(crate) fn was_decoded_as(&self, stored: &str, lines: (u32, u32)) -> bool {
        let reads_so = |encoding: &'static Encoding| {
            let today = self.excerpt(lines).lines().zip(lines.0..).map(|(line, at)| {
                match self.invalid.within((at, at)).next() {
                    Some((_, bytes)) => encoding.decode_without_bom_handling(bytes).0.into_owned(),
                    None => line.trim_end().to_owned(),
                }
            });
            today.eq(stored.lines().map(str::trim_end))
        };
        let mut encodings = GUESSED.split(' ').filter_map(|it| Encoding::for_label(it.as_bytes()));
        self.invalid.within(lines).next().is_some() && encodings.any(reads_so)
    }
}
