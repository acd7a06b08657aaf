//! The `anchors` of front matter: each a `ref` for people, and what was `seen` there for Moorline.

use std::fmt::Write;

use moorline_store::notes::{Anchor, AnchorKind, CodeSnapshot, Hash, NoteText};
use serde_json::Value;

use crate::fingerprints::{self, escape, unescape};
use crate::yaml::{Fields, scalar};
use crate::{Fault, digest};

const KINDS: [(AnchorKind, &str); 4] = [
    (AnchorKind::Folder, "folder"),
    (AnchorKind::File, "file"),
    (AnchorKind::Lines, "lines"),
    (AnchorKind::Symbol, "symbol"),
];
const MENTIONED: &str = "mentioned";

/// The anchors that a file lists.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AnchorList {
    /// Those that have fingerprints. None has source text.
    pub moored: Vec<Anchor>,
    /// Those that a person spelled out.
    pub spelled: Vec<String>,
    /// Those that lead outside the project, and so are left out.
    pub refused: Vec<String>,
}

impl AnchorList {
    /// The anchors of a note as a file would give them back.
    pub fn of(text: &NoteText) -> Self {
        let mut list = Self::default();
        for anchor in &text.anchors {
            let seen = anchor.latest();
            // It was given where there was no working tree.
            if anchor.kind == AnchorKind::File
                && seen.file == Hash::default()
                && seen.private.is_none()
            {
                list.add_spelled(seen.path.clone());
            } else {
                let lines: Vec<String> = seen_lines(anchor, text).collect();
                let _ = list.add(anchor.reference(), &lines);
            }
        }
        list
    }

    /// Reads the items of front matter's list.
    pub fn read(items: Vec<Value>) -> Result<Self, Fault> {
        let mut list = Self::default();
        for item in items {
            let mut fields = match item {
                Value::Object(fields) => Fields(fields),
                spelling => Fields([("ref".to_owned(), spelling)].into_iter().collect()),
            };
            let unnamed = || Fault::FrontMatter("an anchor has no `ref`".into());
            list.add(fields.word("ref")?.ok_or_else(unnamed)?, &fields.words("seen")?)?;
        }
        Ok(list)
    }

    fn add(&mut self, reference: String, lines: &[String]) -> Result<(), Fault> {
        // A person may have pointed it at other code than was seen.
        let check = check(&reference);
        if !lines.last().is_some_and(|line| line.split_whitespace().any(|word| word == check)) {
            self.add_spelled(reference);
            return Ok(());
        }
        let damaged =
            || Fault::FrontMatter(format!("`seen` of {reference:?} is damaged; remove it"));
        let anchor = read_anchor(&reference, lines).ok_or_else(damaged)?;
        let is_at_home = |seen: &CodeSnapshot| {
            is_inside(&seen.path) && seen.callees.iter().all(|it| is_inside(&it.path))
        };
        if anchor.snapshots().all(is_at_home) {
            self.moored.push(anchor);
        } else {
            self.refused.push(reference);
        }
        Ok(())
    }

    fn add_spelled(&mut self, spelling: String) {
        let path = spelling.split("::").next().unwrap_or_default();
        if is_inside(path) { &mut self.spelled } else { &mut self.refused }.push(spelling);
    }

    /// The key `anchors` with its lines, or nothing.
    pub fn write(&self, text: &NoteText) -> String {
        let mut out = String::new();
        for anchor in &self.moored {
            let _ = writeln!(out, "  - ref: {}", scalar(&anchor.reference()));
            let lines: Vec<String> = seen_lines(anchor, text).map(|it| scalar(&it)).collect();
            let _ = match &lines[..] {
                [line] => writeln!(out, "    seen: {line}"),
                lines => writeln!(out, "    seen:\n      - {}", lines.join("\n      - ")),
            };
        }
        for spelling in &self.spelled {
            let _ = writeln!(out, "  - {}", scalar(spelling));
        }
        if out.is_empty() { out } else { format!("anchors:\n{out}") }
    }

    /// The same for as long as the list names the same code.
    pub(crate) fn digest(&self) -> String {
        let moored: Vec<String> =
            self.moored.iter().map(|it| identity(it.kind, &it.written)).collect();
        digest(moored.iter().chain(&self.spelled).map(String::as_str))
    }
}

/// Tells one state of some code from another.
pub(crate) fn identity(kind: AnchorKind, seen: &CodeSnapshot) -> String {
    let private = seen.private.unwrap_or_default().0;
    format!("{} {:x} {:x} {private:x}", seen.reference(kind), seen.fingerprint.0, seen.context.0)
}

fn check(reference: &str) -> String {
    format!("of={}", &digest([reference])[..4])
}

fn seen_lines(anchor: &Anchor, text: &NoteText) -> impl Iterator<Item = String> {
    let reference = anchor.reference();
    anchor.snapshots().map(move |seen| {
        let kind = KINDS.iter().filter(|it| it.0 == anchor.kind).map(|it| it.1);
        let mut words: Vec<String> =
            kind.chain(anchor.mentioned.then_some(MENTIONED)).map(Into::into).collect();
        let then = seen.reference(anchor.kind);
        words.push(if then == reference { check(&then) } else { format!("at={}", escape(&then)) });
        words.extend(fingerprints::write(seen, text));
        words.join(" ")
    })
}

fn read_anchor(reference: &str, lines: &[String]) -> Option<Anchor> {
    let mut words = lines.last()?.split_whitespace();
    let first = words.next()?;
    let kind = KINDS.iter().find(|it| it.1 == first)?.0;
    let mentioned = words.next() == Some(MENTIONED);
    let mut snapshots = lines.iter().map(|line| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let then = words.iter().find_map(|word| word.strip_prefix("at=")).and_then(unescape);
        fingerprints::read(kind, then.as_deref().unwrap_or(reference), &words)
    });
    let written = snapshots.next()??;
    Some(Anchor { kind, mentioned, written, confirmed: snapshots.collect::<Option<_>>()? })
}

/// Whether a path stays among the project's own files, on any system.
fn is_inside(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    let leaves = |part: &str| part == ".." || part.eq_ignore_ascii_case(".git");
    !(path.starts_with(['/', '\\', '~'])
        || has_drive
        || path.contains("://")
        || path.split(['/', '\\']).any(leaves))
}
