//! Looking inside one file that may have changed.

use std::sync::Arc;

use moorline_formats::document::{Document, Format, Refusal};
use moorline_formats::gzip;
use moorline_secrets::Redactor;
use moorline_store::Deadline;
use moorline_tree::{File, MARKDOWN_BYTES, Skip, Version};

use super::walk::{MOST_BYTES, format_of};
use super::{Ingest, IngestedFile};

/// A file that the walk found, and what the corpus holds of it.
pub(super) struct Found {
    pub(super) path: String,
    pub(super) file: Arc<File>,
    pub(super) held: Option<IngestedFile>,
}

/// What a look inside one file found.
pub(super) enum Examined {
    /// The same bytes: what the corpus holds, under the new stamp.
    Same(IngestedFile),
    Read(Version, Document),
    /// Its bytes are at fault, so it need not be read again until they change.
    Refused(Version, String),
    /// The circumstances are at fault, or a limit that the caller can raise.
    Passed(String),
}

impl Found {
    pub(super) fn examine(
        &self,
        ingest: &Ingest<'_>,
        deadline: &Deadline,
        redact: bool,
    ) -> Examined {
        let is_text = matches!(
            format_of(&self.path),
            Some(Format::Markdown | Format::Text | Format::RestructuredText)
        );
        let limit = if is_text && !ingest.force_size { MARKDOWN_BYTES } else { MOST_BYTES };
        if self.file.size() > limit {
            return Examined::Passed(Skip::TooLarge { size: self.file.size(), limit }.to_string());
        }
        let (version, bytes) = match self.file.read_bytes() {
            (_, Err(skip)) => return Examined::Passed(skip.to_string()),
            (version, Ok(bytes)) => (version, bytes),
        };
        if let Some(held) = self.held.as_ref().filter(|held| held.version.hash == version.hash) {
            return Examined::Same(IngestedFile { version, ..held.clone() });
        }
        let bytes = match gzip::unpack(bytes, limit) {
            Ok(bytes) => bytes,
            Err(why) => return Examined::Passed(why.to_string()),
        };
        let name = gzip::unpacked_name(&self.path);
        match ingest.worker.read(name, &bytes, &|| deadline.check().is_err()) {
            Ok(document) => Examined::Read(version, storable(document, redact)),
            Err(why @ (Refusal::NoWorker(_) | Refusal::Cancelled)) => {
                Examined::Passed(why.to_string())
            }
            Err(why) => Examined::Refused(version, why.to_string()),
        }
    }
}

/// Masks credentials, and replaces U+0000, which an escape in the file can bring back after decoding.
fn storable(mut document: Document, redact: bool) -> Document {
    let (passages, mut redactor) = (document.passages.iter_mut(), Redactor::new(redact));
    let texts = passages.flat_map(|it| std::iter::once(&mut it.text).chain(&mut it.heading_path));
    for text in texts.chain(&mut document.title) {
        *text = text.replace('\0', "\u{fffd}");
        redactor.mask(text);
    }
    document.warnings.extend(redactor.warning());
    document
}
