//! Word documents: paragraphs, tables and notes, under the headings that their styles declare.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;
use zip::result::ZipError;

use super::outline::Outline;
use super::{Document, Refusal};
use crate::decode;

/// The most that is unpacked from one file, whatever sizes it declares. Pictures are never unpacked.
const MAX_UNPACKED_MB: u64 = 128;
/// How Office's older container begins, in which it also wraps an encrypted document.
const COMPOUND_FILE: [u8; 4] = [0xD0, 0xCF, 0x11, 0xE0];
/// Word's outline levels are 0 to 8, and 9 means body text.
const BODY_LEVEL: usize = 9;

pub(super) fn read(bytes: &[u8]) -> Result<Document, Refusal> {
    let mut archive = Archive::open(bytes)?;
    let mut body = Body {
        styles: Styles::read(&archive.part("word/styles.xml")?.unwrap_or_default())?,
        ..Body::default()
    };
    let main = archive.main_part()?;
    let xml = archive.part(&main)?.ok_or_else(|| Refusal::damaged(format!("it has no {main}")))?;
    walk(&xml, |item| body.take(&item))?;
    for (part, heading) in [("word/footnotes.xml", "Footnotes"), ("word/endnotes.xml", "Endnotes")]
    {
        body.pending_heading = Some(heading);
        walk(&archive.part(part)?.unwrap_or_default(), |item| body.take(&item))?;
    }
    let title = element_text(&archive.part("docProps/core.xml")?.unwrap_or_default(), "title");
    Ok(body
        .outline
        .finish(Some(title).filter(|title| !title.trim().is_empty()).or(body.title).as_deref()))
}

struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    bytes_left: u64,
}

impl<'a> Archive<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, Refusal> {
        if bytes.starts_with(&COMPOUND_FILE) {
            let stream_name: Vec<u8> =
                "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
            return Err(match memchr::memmem::find(bytes, &stream_name) {
                Some(_) => Refusal::Encrypted,
                None => Refusal::damaged("it is in Word's older .doc format; save it as .docx"),
            });
        }
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(Refusal::damaged)?;
        Ok(Self { zip, bytes_left: MAX_UNPACKED_MB << 20 })
    }

    /// The name of the part with the body, which is not always the usual one.
    fn main_part(&mut self) -> Result<String, Refusal> {
        let mut name = "word/document.xml".to_owned();
        walk(&self.part("_rels/.rels")?.unwrap_or_default(), |item| {
            if let Item::Open("Relationship", tag) = item
                && attribute(tag, "Type").is_some_and(|kind| kind.ends_with("/officeDocument"))
                && let Some(target) = attribute(tag, "Target")
            {
                target.trim_start_matches('/').clone_into(&mut name);
            }
        })?;
        Ok(name)
    }

    fn part(&mut self, name: &str) -> Result<Option<String>, Refusal> {
        let file = match self.zip.by_name(name) {
            Ok(file) => file,
            Err(ZipError::FileNotFound) => return Ok(None),
            Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => {
                return Err(Refusal::Encrypted);
            }
            Err(error) => return Err(Refusal::damaged(error)),
        };
        let too_large = Refusal::UnpacksTooLarge { megabytes: MAX_UNPACKED_MB };
        if file.size() > self.bytes_left {
            return Err(too_large);
        }
        let mut bytes = Vec::new();
        file.take(self.bytes_left + 1).read_to_end(&mut bytes).map_err(Refusal::damaged)?;
        self.bytes_left = self.bytes_left.checked_sub(bytes.len() as u64).ok_or(too_large)?;
        Ok(Some(
            decode(&bytes)
                .map_err(|_| Refusal::damaged(format!("its {name} is not XML")))?
                .into_owned(),
        ))
    }
}

/// Each style's outline level, or the style that it inherits one from.
#[derive(Default)]
struct Styles {
    levels: HashMap<String, usize>,
    parents: HashMap<String, String>,
}

impl Styles {
    fn read(xml: &str) -> Result<Self, Refusal> {
        let (mut styles, mut id) = (Self::default(), String::new());
        walk(xml, |item| {
            let Item::Open(name, tag) = item else { return };
            let value = attribute(tag, "val").unwrap_or_default();
            let level = match name {
                "style" => return id = attribute(tag, "styleId").unwrap_or_default(),
                "basedOn" => return drop(styles.parents.insert(id.clone(), value)),
                // A built-in style's name is English in every language, though its id is not.
                "name" => built_in_level(&value),
                "outlineLvl" => value.parse().ok(),
                _ => None,
            };
            styles.levels.extend(level.map(|level| (id.clone(), level)));
        })?;
        Ok(styles)
    }

    fn level(&self, style: &String) -> Option<usize> {
        // Styles can inherit in a circle.
        let mut ancestors =
            std::iter::successors(Some(style), |style| self.parents.get(*style)).take(16);
        ancestors
            .find_map(|style| self.levels.get(style).copied())
            .or_else(|| built_in_level(style))
    }
}

fn built_in_level(name: &str) -> Option<usize> {
    name.to_ascii_lowercase().strip_prefix("heading")?.trim().parse::<usize>().ok()?.checked_sub(1)
}

#[derive(Default)]
struct Body {
    outline: Outline,
    styles: Styles,
    paragraph: String,
    /// The first paragraph in the Title style, and whether the one being read is in it.
    title: Option<String>,
    is_title: bool,
    level: Option<usize>,
    in_text: bool,
    open_cells: usize,
    /// The cells so far of the table row being read.
    row: String,
    /// How deep the reader is inside something that is not shown.
    hidden_depth: usize,
    /// A heading to write before the next paragraph, if there is one.
    pending_heading: Option<&'static str>,
}

impl Body {
    fn take(&mut self, item: &Item) {
        match *item {
            Item::Open(..) if self.hidden_depth > 0 => self.hidden_depth += 1,
            Item::Close(_) if self.hidden_depth > 0 => self.hidden_depth -= 1,
            // A second copy of a text box, tracked deletions and former styles, and tab stops.
            Item::Open("Fallback" | "del" | "moveFrom" | "pPrChange" | "tabs", _) => {
                self.hidden_depth = 1;
            }
            Item::Open("t", _) => self.in_text = true,
            Item::Close("t") => self.in_text = false,
            Item::Text(text) if self.in_text => self.paragraph.push_str(text),
            Item::Open("tab", _) => self.paragraph.push('\t'),
            Item::Open("br" | "cr" | "txbxContent", _) => self.paragraph.push('\n'),
            Item::Open("noBreakHyphen", _) => self.paragraph.push('-'),
            Item::Open("pStyle", tag) => {
                let style = attribute(tag, "val").unwrap_or_default();
                self.is_title = style == "Title";
                self.level = self.styles.level(&style);
            }
            Item::Open("outlineLvl", tag) => {
                self.level = attribute(tag, "val").and_then(|level| level.parse().ok());
            }
            Item::Close("p") => self.end_paragraph(),
            Item::Open("tc", _) => self.open_cells += 1,
            Item::Close("tc") => {
                self.open_cells = self.open_cells.saturating_sub(1);
                self.row.push_str("| ");
            }
            Item::Close("tr") => self.outline.write(&format!(
                "{}\n",
                std::mem::take(&mut self.row).trim_end_matches(['|', ' '])
            )),
            Item::Close("tbl") => self.outline.write("\n"),
            _ => {}
        }
    }

    fn end_paragraph(&mut self) {
        let (mut text, level) = (std::mem::take(&mut self.paragraph), self.level.take());
        text.retain(|c| !c.is_control() || c == '\n' || c == '\t');
        let (text, is_title) = (text.trim(), std::mem::take(&mut self.is_title));
        if text.is_empty() {
            return;
        }
        if is_title {
            self.title.get_or_insert_with(|| text.to_owned());
        }
        if let Some(heading) = self.pending_heading.take() {
            self.outline.heading(0, heading, "");
        }
        match level {
            Some(level @ ..BODY_LEVEL) => self.outline.heading(level, text, &format!("{text}\n\n")),
            _ if self.open_cells > 0 => self.row.extend([text, " "]),
            _ => self.outline.write(&format!("{text}\n\n")),
        }
    }
}

/// A piece of XML. Names are without their prefixes, which each writer chooses for itself.
enum Item<'a> {
    Open(&'a str, &'a BytesStart<'a>),
    Close(&'a str),
    Text(&'a str),
}

/// Visits `xml` in order. Entities that a DTD defines are never expanded.
fn walk(xml: &str, mut visit: impl FnMut(Item)) -> Result<(), Refusal> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0_isize;
    loop {
        match reader.read_event().map_err(Refusal::damaged)? {
            Event::Start(tag) => {
                depth += 1;
                visit(Item::Open(tag.local_name().into_inner(), &tag));
            }
            Event::End(tag) => {
                depth -= 1;
                visit(Item::Close(tag.local_name().into_inner()));
            }
            Event::Text(text) => visit(Item::Text(&text)),
            Event::CData(text) => visit(Item::Text(&text)),
            Event::GeneralRef(name) => match name.resolve_char_ref() {
                Ok(Some(c)) => visit(Item::Text(c.encode_utf8(&mut [0; 4]))),
                _ => visit(Item::Text(
                    quick_xml::escape::resolve_xml_entity(&name).unwrap_or_default(),
                )),
            },
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => return Err(Refusal::damaged("its XML breaks off")),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let found = attributes
        .with_checks(false)
        .flatten()
        .find(|found| found.key.local_name().into_inner() == name)?;
    Some(found.value.into_owned())
}

/// The text in the elements called `name`, as far as the XML can be read.
fn element_text(xml: &str, name: &str) -> String {
    let (mut text, mut inside) = (String::new(), false);
    let _ = walk(xml, |item| match item {
        Item::Open(open, _) => inside = open == name,
        Item::Close(_) => inside = false,
        Item::Text(words) if inside => text.push_str(words),
        Item::Text(_) => {}
    });
    text
}
