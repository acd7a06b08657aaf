//! That a shared note was found still true of some code.

use moorline_store::Time;
use moorline_store::notes::{Anchor, CodeSnapshot, NoteText};

use crate::anchors::identity;
use crate::names::{CONFIRMED, escaped};
use crate::yaml::{Fields, conflict_line, put, quoted};
use crate::{AnchorList, Fault, Page, digest};

/// One confirmation. Its file is named after its content and never edited.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Confirmation {
    /// The note's id.
    pub note: String,
    /// When it was made.
    pub at: Time,
    /// The team member who made it.
    pub by: Option<String>,
    /// The [`Page::claim`] that it is about. It says nothing of another.
    pub claim: String,
    /// The code that it accepts.
    anchors: AnchorList,
    /// For each of those anchors, where its code was when the note was written.
    first_places: Vec<String>,
}

impl Confirmation {
    /// Accepts the latest snapshot of each of `text`'s anchors for the note of `page`.
    pub fn new(page: &Page, text: &NoteText, at: Time, by: Option<String>) -> Self {
        let (mut anchors, mut first_places) = (AnchorList::default(), Vec::new());
        for anchor in &text.anchors {
            let latest =
                Anchor { written: anchor.latest().clone(), confirmed: Vec::new(), ..*anchor };
            let mut one =
                AnchorList::of(&NoteText { anchors: vec![latest], ..text.clone() }).moored;
            first_places.extend(one.iter().map(|_| first_place(anchor)));
            anchors.moored.append(&mut one);
        }
        Self { note: page.note.id.clone(), at, by, claim: page.claim(), anchors, first_places }
    }

    /// Reads a file's text.
    pub fn read(text: &str) -> Result<Self, Fault> {
        conflict_line(text).map_or(Ok(()), |line| Err(Fault::Conflict(line)))?;
        let (mut fields, _) = Fields::split(text)?;
        let mut needed = |name: &str| {
            fields.word(name)?.ok_or_else(|| Fault::FrontMatter(format!("it has no `{name}`")))
        };
        let (note, claim, at) = (needed("note")?, needed("claim")?, needed("at")?);
        let at = at.parse::<jiff::Timestamp>().map_err(|it| Fault::FrontMatter(it.to_string()))?;
        let anchors = AnchorList::read(fields.list("anchors"))?;
        let mut first_places = fields.words("written_at")?;
        if first_places.len() != anchors.moored.len() {
            first_places = anchors.moored.iter().map(first_place).collect();
        }
        Ok(Self { note, at: at.into(), by: fields.word("by")?, claim, anchors, first_places })
    }

    /// Its file's name and text.
    pub fn write(&self, text: &NoteText) -> (String, String) {
        let mut out = "---\n".to_owned();
        put(&mut out, "note", Some(&self.note));
        put(&mut out, "at", Some(self.at));
        put(&mut out, "by", self.by.as_ref());
        put(&mut out, "claim", Some(&self.claim));
        if !self.anchors.moored.iter().map(first_place).eq(self.first_places.iter().cloned()) {
            out.extend(["written_at: ", &quoted(&self.first_places.clone().into()), "\n"]);
        }
        out.extend([&self.anchors.write(text), "---\n"]);
        (format!("{}.{}{CONFIRMED}", escaped(&self.note), &digest([&*out])[..12]), out)
    }

    /// A note's anchors after these confirmations, oldest first. The last says which anchors there
    /// are, and each of those accepts all the code that it ever did.
    pub fn apply(all: &[&Self], written: Vec<Anchor>) -> Vec<Anchor> {
        let Some(last) = all.last() else { return written };
        let mut anchors = Vec::new();
        for (position, (latest, place)) in last.entries().enumerate() {
            // Overloads share a reference, and are told apart by their order.
            let rank = last.first_places[..position].iter().filter(|it| *it == place).count();
            let first = written.iter().filter(|it| first_place(it) == *place).nth(rank);
            let later =
                all.iter().filter_map(|it| it.entries().filter(|it| it.1 == place).nth(rank));
            let same =
                first.into_iter().chain(later.map(|it| it.0)).filter(|it| it.kind == latest.kind);
            let mut snapshots = same.flat_map(Anchor::snapshots);
            let Some(first) = snapshots.next() else { continue };
            let mut anchor = Anchor { written: first.clone(), confirmed: Vec::new(), ..*latest };
            for seen in snapshots {
                let is_same = |other: &CodeSnapshot| {
                    identity(latest.kind, other) == identity(latest.kind, seen)
                        && (&other.callees, &other.lacks) == (&seen.callees, &seen.lacks)
                };
                if !is_same(anchor.latest()) {
                    anchor.confirmed.retain(|other| !is_same(other));
                    anchor.confirmed.push(seen.clone());
                }
            }
            anchors.push(anchor);
        }
        anchors
    }

    fn entries(&self) -> impl Iterator<Item = (&Anchor, &String)> {
        self.anchors.moored.iter().zip(&self.first_places)
    }
}

fn first_place(anchor: &Anchor) -> String {
    anchor.written.reference(anchor.kind)
}
