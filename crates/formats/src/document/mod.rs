//! Any supported document to passages, each with its headings and its page or lines.
//!
//! [`read_document`] works in this process. Files that nobody has vouched for go through a
//! [`Worker`], which runs it in a child process under limits of time and memory.

mod docx;
mod html;
mod outline;
mod pdf;
mod rst;
mod worker;

use serde::{Deserialize, Serialize};

use crate::{Encoding, NotText, Section, decode, decode_exactly, markdown, split_text};
pub use worker::{Limits, Worker, serve};

/// A kind of document that can be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names are the formats'")]
pub enum Format {
    Markdown,
    Text,
    RestructuredText,
    Html,
    Docx,
    Pdf,
}

impl Format {
    /// The format that a file's name or path promises, in any case.
    pub fn of_name(name: &str) -> Option<Self> {
        let name = name.rsplit(['/', '\\']).next().unwrap_or(name).to_ascii_lowercase();
        Some(match name.rsplit_once('.').map(|(_, ending)| ending) {
            // Word's lock on an open document, and what macOS leaves on a foreign disk.
            _ if name.starts_with("~$") || name.starts_with("._") => return None,
            _ if markdown::is_markdown(&name) => Self::Markdown,
            // Sphinx publishes its sources under this double ending.
            _ if name.ends_with(".rst.txt") => Self::RestructuredText,
            Some("txt" | "text") => Self::Text,
            Some("rst" | "rest") => Self::RestructuredText,
            Some("html" | "htm" | "xhtml") => Self::Html,
            Some("docx" | "docm") => Self::Docx,
            Some("pdf") => Self::Pdf,
            None if ["readme", "changelog", "changes", "news", "install", "faq"]
                .contains(&name.as_str()) =>
            {
                Self::Text
            }
            _ => return None,
        })
    }
}

/// What a document holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// The title that it declares, or else, except in a PDF, its first heading.
    pub title: Option<String>,
    /// All of its text, in order.
    pub passages: Vec<Passage>,
    /// What was odd or left out, such as pages that could not be read.
    pub warnings: Vec<String>,
}

/// A [`Section`] of any kind of document, with as much of its place as that kind can tell.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// The headings above it, outermost first.
    pub heading_path: Vec<String>,
    /// At most [`SECTION_CHARS`](crate::SECTION_CHARS) characters, after any table's header.
    pub text: String,
    /// In a PDF, the page, counted from 1 as a viewer counts. No passage spans two.
    pub page: Option<u32>,
    /// In a file that is read as it is written, the first and last line.
    pub lines: Option<(u32, u32)>,
}

impl From<Section> for Passage {
    fn from(section: Section) -> Self {
        let lines = Some((section.line_start, section.line_end));
        Self {
            text: section.text_with_header(),
            heading_path: section.heading_path,
            page: None,
            lines,
        }
    }
}

/// Why a file was not read. The text completes "skipped NAME: ".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Refusal {
    #[error("not Markdown, text, reStructuredText, HTML, DOCX or PDF")]
    UnknownFormat,
    #[error("binary data, not text")]
    NotText,
    #[error("encrypted: it needs a password")]
    Encrypted,
    #[error("scanned: its pages are pictures with no text, so it needs OCR first")]
    Scanned,
    #[error("damaged: {0}")]
    Damaged(String),
    #[error("it unpacks to more than the limit of {megabytes} MB")]
    UnpacksTooLarge { megabytes: u64 },
    #[error("reading it took more than the limit of {megabytes} MB of memory")]
    TooMuchMemory { megabytes: u64 },
    #[error("reading it took more than the limit of {seconds} s")]
    TooSlow { seconds: u64 },
    /// No fault of the file's, so it is worth trying again.
    #[error("the reader could not be run: {0}")]
    NoWorker(String),
    #[error("reading it was cancelled")]
    Cancelled,
}

impl From<NotText> for Refusal {
    fn from(_: NotText) -> Self {
        Self::NotText
    }
}

impl Refusal {
    pub(crate) fn damaged(reason: impl std::fmt::Display) -> Self {
        Self::Damaged(reason.to_string().chars().filter(|c| !c.is_control()).take(200).collect())
    }
}

/// Reads the file called `name` in this process. A hostile PDF can exhaust the stack or the memory
/// here, which a [`Worker`] survives.
pub fn read_document(name: &str, bytes: &[u8]) -> Result<Document, Refusal> {
    read(Format::of_name(name).ok_or(Refusal::UnknownFormat)?, bytes)
}

fn read(format: Format, bytes: &[u8]) -> Result<Document, Refusal> {
    let passages = |sections: Vec<Section>| sections.into_iter().map(Passage::from).collect();
    let mut document = match format {
        Format::Markdown => {
            let parsed = markdown::parse(&decode(bytes)?);
            let warnings = parsed.warnings.iter().map(ToString::to_string).collect();
            Document { title: parsed.title, passages: passages(parsed.sections), warnings }
        }
        Format::Text => {
            Document { passages: passages(split_text(&decode(bytes)?, &[])), ..Document::default() }
        }
        Format::RestructuredText => rst::read(&decode(bytes)?),
        Format::Html => html::read(&decode(bytes)?),
        Format::Docx => docx::read(bytes)?,
        Format::Pdf => pdf::read(bytes)?,
    };
    if !matches!(format, Format::Docx | Format::Pdf)
        && let Err(invalid) = decode_exactly(bytes, Encoding::default())
    {
        document.warnings.push(format!("{invalid}, so some letters were replaced"));
    }
    Ok(document)
}
