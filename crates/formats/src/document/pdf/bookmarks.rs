//! A PDF's bookmarks, which are its headings. Every link is followed once, as files have cycles.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use pdf_extract::{Dictionary, Document as Pdf, Object, ObjectId, decode_text_string};

use super::survive;

const MAX_LEVEL: usize = 8;
/// The letters and digits that may stand before a title on its line, as in "Appendix B".
const MAX_LABEL: usize = 12;

pub(super) struct Bookmark {
    pub level: usize,
    pub title: String,
}

impl Bookmark {
    /// The line of `text` that is this heading. A numbered one is preferred, as a page's running
    /// header often repeats the bare title.
    pub(super) fn find_in(&self, text: &str) -> Option<Range<usize>> {
        let title = letters(&self.title);
        let (mut start, mut unnumbered) = (0, None);
        for line in text.split_inclusive('\n') {
            let range = start..start + line.len();
            start = range.end;
            match letters(line).strip_suffix(&title).filter(|_| !title.is_empty()) {
                Some("") => unnumbered = unnumbered.or(Some(range)),
                Some(label) if label.len() <= MAX_LABEL && is_label(label) => return Some(range),
                _ => {}
            }
        }
        unnumbered
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_label(letters: &str) -> bool {
    letters.len() == 1
        || letters.ends_with(|c: char| c.is_ascii_digit())
        || letters.starts_with("appendix")
}

/// The bookmarks that point at each page, in order.
pub(super) fn by_page(pdf: &Pdf, pages: &BTreeMap<u32, ObjectId>) -> HashMap<u32, Vec<Bookmark>> {
    let mut found: HashMap<u32, Vec<Bookmark>> = HashMap::new();
    let Ok(catalog) = pdf.catalog() else { return found };
    let numbers: HashMap<ObjectId, u32> = pages.iter().map(|(number, id)| (*id, *number)).collect();
    let named = named_destinations(pdf, catalog);
    let link = |item: &Dictionary, key: &[u8]| item.get(key).and_then(Object::as_reference).ok();
    let first = dictionary(pdf, catalog, b"Outlines").and_then(|root| link(root, b"First"));
    let (mut pending, mut seen) = (Vec::from_iter(first.map(|id| (id, 0))), HashSet::new());
    while let Some((id, level)) = pending.pop() {
        let Some(item) = pdf.get_dictionary(id).ok().filter(|_| seen.insert(id)) else { continue };
        pending.extend(link(item, b"Next").map(|next| (next, level)));
        pending.extend(
            link(item, b"First").filter(|_| level < MAX_LEVEL).map(|child| (child, level + 1)),
        );
        if let Some(page) = target(pdf, item, &named).and_then(|page| numbers.get(&page))
            && let Some(title) =
                survive(|| decode_text_string(item.get_deref(b"Title", pdf).ok()?).ok())
        {
            found.entry(*page).or_default().push(Bookmark { level, title });
        }
    }
    found
}

fn target(pdf: &Pdf, item: &Dictionary, named: &HashMap<&[u8], &Object>) -> Option<ObjectId> {
    let direct = item.get_deref(b"Dest", pdf).ok();
    let mut place = direct.or_else(|| dictionary(pdf, item, b"A")?.get_deref(b"D", pdf).ok())?;
    if let Object::Name(name) | Object::String(name, _) = place {
        place = pdf.dereference(named.get(&name[..])?).ok()?.1;
    }
    if let Object::Dictionary(wrapper) = place {
        place = wrapper.get_deref(b"D", pdf).ok()?;
    }
    place.as_array().ok()?.first()?.as_reference().ok()
}

/// The places that have names, from both the older dictionary and the newer tree.
fn named_destinations<'a>(pdf: &'a Pdf, catalog: &'a Dictionary) -> HashMap<&'a [u8], &'a Object> {
    let older = dictionary(pdf, catalog, b"Dests").into_iter().flat_map(Dictionary::iter);
    let mut named: HashMap<&[u8], &Object> =
        older.map(|(name, place)| (&name[..], place)).collect();
    let root =
        dictionary(pdf, catalog, b"Names").and_then(|names| dictionary(pdf, names, b"Dests"));
    let (mut pending, mut seen) = (Vec::from_iter(root), HashSet::new());
    while let Some(node) = pending.pop() {
        let list = |key: &[u8]| {
            node.get_deref(key, pdf).and_then(Object::as_array).map_or(&[][..], Vec::as_slice)
        };
        let pairs = list(b"Names").as_chunks().0.iter();
        named.extend(pairs.filter_map(|[name, place]| Some((name.as_str().ok()?, place))));
        let children = list(b"Kids").iter().filter_map(|child| child.as_reference().ok());
        pending.extend(
            children.filter(|id| seen.insert(*id)).filter_map(|id| pdf.get_dictionary(id).ok()),
        );
    }
    named
}

fn dictionary<'a>(pdf: &'a Pdf, parent: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    parent.get_deref(key, pdf).and_then(Object::as_dict).ok()
}
