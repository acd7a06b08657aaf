//! Rewriting references that have certainly moved, and no other byte.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::Path;

use memchr::memmem;
use moorline_atomic_file::{Access, Draft};
use similar::TextDiff;

use crate::{Finding, Replacement};

/// One page before and after.
pub struct Repair {
    /// From the project's root.
    pub path: String,
    before: Vec<u8>,
    after: Vec<u8>,
    /// For UTF-16, whether it is big-endian. The texts above are then UTF-8.
    utf16: Option<bool>,
}

/// The repair of each page that has one, or why it cannot be made.
pub fn repairs<'f>(root: &Path, findings: &'f [Finding]) -> Vec<(&'f str, io::Result<Repair>)> {
    let mut by_page: BTreeMap<&str, Vec<(u32, &Replacement)>> = BTreeMap::new();
    for finding in findings.iter().filter(|it| !it.fixes.is_empty()) {
        by_page
            .entry(&finding.path)
            .or_default()
            .extend(finding.fixes.iter().map(|it| (finding.line, it)));
    }
    by_page.into_iter().map(|(path, fixes)| (path, Repair::of(root, path, &fixes))).collect()
}

impl Repair {
    fn of(root: &Path, path: &str, fixes: &[(u32, &Replacement)]) -> io::Result<Self> {
        let bytes = std::fs::read(root.join(path))?;
        let text = moorline_formats::decode(&bytes).map_err(io::Error::other)?.into_owned();
        let utf16 = [b"\xff\xfe", b"\xfe\xff"]
            .iter()
            .position(|it| bytes.starts_with(*it))
            .map(|it| it == 1);
        let before = match utf16 {
            Some(is_big) => from_utf16(&bytes, is_big)?,
            None => bytes,
        };
        let (lines, raw_lines): (Vec<&str>, _) = (text.lines().collect(), raw_lines(&before));
        let place = |(line, fix): &(u32, &Replacement)| {
            let at = *line as usize - 1;
            let (text, raw) = (lines.get(at)?, raw_lines.get(at)?);
            let (head, rest) = text.split_at_checked(fix.offset as usize)?;
            // Decoding changes the length of a line, and not how often a name stands in it.
            let earlier = rest.starts_with(&fix.old).then(|| head.matches(&fix.old).count())?;
            let start =
                raw.start + memmem::find_iter(&before[raw.clone()], &fix.old).nth(earlier)?;
            Some((start, start + fix.old.len(), fix.new.clone()))
        };
        let places: Option<Vec<_>> = fixes.iter().map(place).collect();
        let mut places =
            places.ok_or_else(|| io::Error::other("it has changed since it was checked"))?;
        places.sort();
        let (mut after, mut done) = (Vec::new(), 0);
        for (start, end, new) in places {
            if start >= done {
                after.extend([&before[done..start], new.as_bytes()].concat());
                done = end;
            }
        }
        after.extend(&before[done..]);
        Ok(Self { path: path.to_owned(), before, after, utf16 })
    }

    /// As `git apply` reads it.
    pub fn patch(&self) -> String {
        let (before, after) =
            (String::from_utf8_lossy(&self.before), String::from_utf8_lossy(&self.after));
        let (old, new) = (format!("a/{}", self.path), format!("b/{}", self.path));
        TextDiff::from_lines(&*before, &*after).unified_diff().header(&old, &new).to_string()
    }

    /// Replaces the file whole or not at all.
    pub fn apply(&self, root: &Path) -> io::Result<()> {
        let encode = |is_big| {
            let unit = if is_big { u16::to_be_bytes } else { u16::to_le_bytes };
            String::from_utf8_lossy(&self.after).encode_utf16().flat_map(unit).collect()
        };
        let bytes: Vec<u8> = self.utf16.map_or_else(|| self.after.clone(), encode);
        Draft::holding(&root.join(&self.path), Access::AsBefore, &bytes)?.commit()
    }
}

fn from_utf16(bytes: &[u8], is_big: bool) -> io::Result<Vec<u8>> {
    let (pairs, []) = bytes.as_chunks() else { return Err(io::Error::other("it is cut short")) };
    let unit = if is_big { u16::from_be_bytes } else { u16::from_le_bytes };
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    String::from_utf16(&units).map(String::into_bytes).map_err(io::Error::other)
}

/// Lines end in LF, CRLF or CR.
fn raw_lines(bytes: &[u8]) -> Vec<Range<usize>> {
    let ends =
        memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|at| !bytes[*at..].starts_with(b"\r\n"));
    let ends = ends.map(|it| it + 1).chain([bytes.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect()
}
