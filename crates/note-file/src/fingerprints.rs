//! A snapshot of code as one line of `name=value` words. A reader passes over those it does not know.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use moorline_store::notes::{AnchorKind, Callee, CodeSnapshot, Hash, NoteText, Run};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::Sketch;

const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b',').add(b'@').add(b'#');
/// The rest would make the line longer than most notes.
const MOST_CALLEES: usize = 8;

/// All but the snapshot's path and name, which its reference gives.
pub(crate) fn write(seen: &CodeSnapshot, text: &NoteText) -> Vec<String> {
    let count = |number: u32| if number == 0 { String::new() } else { number.to_string() };
    let range = |(first, last): &(u32, u32)| format!("{first}-{last}");
    let callee = |it: &Callee| {
        format!(
            "{}@{}@{}",
            escape(&it.path),
            escape(&it.qualname),
            pack(&[it.fingerprint, it.file])
        )
    };
    let hashes = [seen.fingerprint, seen.body, seen.context, seen.file];
    let run = |it: Run| {
        format!("{},{},{}", u8::from(it.of_tokens), it.length, pack(&[it.before, it.after]))
    };
    let sketch = || Some(Sketch::of(seen.source.as_deref()?, text).to_string());
    let fields = [
        ("as", escape(&seen.key)),
        ("lines", Some(&seen.lines).filter(|it| it.0 > 0).map(range).unwrap_or_default()),
        ("with", joined(seen.context_lines.iter().map(range))),
        ("edition", count(seen.edition.into())),
        ("code", if seen.file == Hash::default() { String::new() } else { pack(&hashes) }),
        ("run", seen.run.map(run).unwrap_or_default()),
        ("errors", count(seen.had_errors.into())),
        ("conflicts", count(seen.conflicts)),
        ("copies", count(seen.copies)),
        ("close", count(seen.close_copies)),
        ("common", count(seen.is_common.into())),
        ("private", seen.private.map(String::from).unwrap_or_default()),
        ("lacks", joined(seen.lacks.iter().map(|it| escape(it)))),
        ("calls", joined(seen.callees.iter().take(MOST_CALLEES).map(callee))),
        ("clues", pack_short(&seen.word_hashes)),
        ("alike", pack_short(&seen.lookalikes)),
        ("sketch", seen.sketch.clone().or_else(sketch).unwrap_or_default()),
    ];
    let fields = fields.into_iter().filter(|(_, value)| !value.is_empty());
    fields.map(|(name, value)| format!("{name}={value}")).collect()
}

/// Reads what [`write`] gave. `None` if it is damaged.
pub(crate) fn read(kind: AnchorKind, reference: &str, words: &[&str]) -> Option<CodeSnapshot> {
    let (path, qualname) = match kind {
        AnchorKind::Folder | AnchorKind::File => (reference, ""),
        AnchorKind::Lines => (reference.rsplit_once(':')?.0, ""),
        AnchorKind::Symbol => reference.split_once("::")?,
    };
    let mut seen =
        CodeSnapshot { path: path.into(), qualname: qualname.into(), ..CodeSnapshot::default() };
    for (name, value) in words.iter().filter_map(|word| word.split_once('=')) {
        let items = || value.split(',');
        match name {
            "as" => seen.key = unescape(value)?,
            "lines" => seen.lines = range(value)?,
            "with" => seen.context_lines = items().map(range).collect::<Option<_>>()?,
            "edition" => seen.edition = value.parse().ok()?,
            "code" => [seen.fingerprint, seen.body, seen.context, seen.file] = unpack(value)?,
            "run" => seen.run = Some(run(value)?),
            "errors" => seen.had_errors = true,
            "conflicts" => seen.conflicts = value.parse().ok()?,
            "copies" => seen.copies = value.parse().ok()?,
            "close" => seen.close_copies = value.parse().ok()?,
            "common" => seen.is_common = true,
            "private" => seen.private = Some(Hash::try_from(value.to_owned()).ok()?),
            "lacks" => seen.lacks = items().map(unescape).collect::<Option<_>>()?,
            "calls" => seen.callees = items().map(callee).collect::<Option<_>>()?,
            "clues" => seen.word_hashes = unpack_short(value)?,
            "alike" => seen.lookalikes = unpack_short(value)?,
            "sketch" => seen.sketch = Some(value.to_owned()),
            _ => {}
        }
    }
    if seen.file != Hash::default() {
        seen.sketch.get_or_insert_default();
    }
    Some(seen)
}

/// No file that can be moored to has more lines than bytes.
fn range(text: &str) -> Option<(u32, u32)> {
    let (first, last) = text.split_once('-')?;
    Some((first.parse::<u32>().ok()?, last.parse().ok()?)).filter(|it| it.0.max(it.1) <= 16 << 20)
}

fn run(text: &str) -> Option<Run> {
    let [of_tokens, length, hashes] = text.split(',').collect::<Vec<_>>()[..] else { return None };
    let [before, after] = unpack(hashes)?;
    Some(Run { of_tokens: of_tokens == "1", length: length.parse().ok()?, before, after })
}

fn callee(text: &str) -> Option<Callee> {
    let [path, qualname, hashes] = text.split('@').collect::<Vec<_>>()[..] else { return None };
    let [fingerprint, file] = unpack(hashes)?;
    Some(Callee { path: unescape(path)?, qualname: unescape(qualname)?, fingerprint, file })
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",")
}

pub(crate) fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

pub(crate) fn unescape(text: &str) -> Option<String> {
    let text = percent_decode_str(text).decode_utf8().ok()?;
    (!text.contains('\0')).then(|| text.into_owned())
}

fn pack(hashes: &[Hash]) -> String {
    URL_SAFE_NO_PAD.encode(hashes.iter().flat_map(|it| it.0.to_be_bytes()).collect::<Vec<_>>())
}

fn unpack<const N: usize>(text: &str) -> Option<[Hash; N]> {
    let bytes = URL_SAFE_NO_PAD.decode(text).ok()?;
    let hashes = bytes.as_chunks().0.iter().map(|it| Hash(u64::from_be_bytes(*it)));
    hashes.collect::<Vec<_>>().try_into().ok()
}

fn pack_short(hashes: &[u32]) -> String {
    URL_SAFE_NO_PAD.encode(hashes.iter().flat_map(|it| it.to_be_bytes()).collect::<Vec<_>>())
}

fn unpack_short(text: &str) -> Option<Vec<u32>> {
    let bytes = URL_SAFE_NO_PAD.decode(text).ok()?;
    Some(bytes.as_chunks().0.iter().map(|it| u32::from_be_bytes(*it)).collect())
}
