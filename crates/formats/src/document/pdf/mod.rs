//! PDF, page by page, under the headings of its bookmarks. A page that cannot be read is named in a
//! warning and costs only itself.

mod bookmarks;
mod extract;
mod fonts;
mod lines;
mod simplify;

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdf_extract::{Document as Pdf, ObjectId, decode_text_string};

use self::bookmarks::Bookmark;
use self::extract::Extractor;
use self::simplify::Page;
use super::outline::Outline;
use super::{Document, Refusal};

const END: &[u8] = b"%%EOF";
const PAGES_AT_ONCE: usize = 32;
const PAGES_NAMED: usize = 10;

/// The numbers of the pages whose text is missing in whole or in part, by cause.
#[derive(Default)]
struct Gaps {
    broken: Vec<u32>,
    unmapped: Vec<u32>,
    pictures: Vec<u32>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Document, Refusal> {
    let mut pdf = open(bytes)?;
    let pages = pdf.get_pages();
    if pages.is_empty() {
        return Err(Refusal::damaged("it has no pages"));
    }
    let bookmarks = bookmarks::by_page(&pdf, &pages);
    let title = title(&pdf);
    fonts::mend(&mut pdf);
    let (mut outline, mut gaps, mut extractor) =
        (Outline::default(), Gaps::default(), Extractor::new(pdf));
    let pages: Vec<(u32, ObjectId)> = pages.into_iter().collect();
    for batch in pages.chunks(PAGES_AT_ONCE) {
        let mut simplified: Vec<Page> =
            batch.iter().map(|(_, id)| Page::read(&extractor.pdf, *id)).collect();
        let read = extractor.read(&mut simplified);
        for ((&(number, _), page), (lines, is_whole)) in batch.iter().zip(simplified).zip(read) {
            let is_unmapped = lines.is_unmapped();
            let text = lines.finish();
            if page.is_broken || !is_whole {
                gaps.broken.push(number);
            } else if is_unmapped {
                gaps.unmapped.push(number);
            } else if page.has_pictures && text.is_empty() {
                gaps.pictures.push(number);
            }
            outline.start_page(number);
            write_page(&mut outline, &text, bookmarks.get(&number).map_or(&[], Vec::as_slice));
        }
    }
    let mut document = outline.finish(title.as_deref());
    // A first bookmark is rarely the title.
    document.title.take_if(|_| title.is_none());
    gaps.judge(document)
}

fn open(bytes: &[u8]) -> Result<Pdf, Refusal> {
    let has = |word: &[u8], within: usize| {
        memchr::memmem::find(&bytes[..bytes.len().min(within)], word).is_some()
    };
    if !has(b"%PDF-", 1024) {
        return Err(Refusal::damaged("it does not begin as a PDF does"));
    }
    // The parser looks for the end only in the last 512 bytes, and some files are padded.
    let bytes = memchr::memmem::rfind(bytes, END).map_or(bytes, |at| &bytes[..at + END.len()]);
    // A file that only restricts printing or copying opens with the empty password, as in a viewer.
    match survive(|| Some(Pdf::load_mem(bytes))) {
        Some(Ok(pdf)) if !pdf.trailer.has(b"Encrypt") => Ok(pdf),
        Some(Ok(_)) => Err(Refusal::Encrypted),
        _ if has(b"/Encrypt", usize::MAX) && bytes.ends_with(END) => Err(Refusal::Encrypted),
        Some(Err(error)) => Err(Refusal::damaged(error)),
        None => Err(Refusal::damaged("its structure cannot be read")),
    }
}

/// The parser panics at much that it does not expect.
fn survive<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}

fn title(pdf: &Pdf) -> Option<String> {
    let info = pdf.trailer.get_deref(b"Info", pdf).ok()?.as_dict().ok()?;
    let title = survive(|| decode_text_string(info.get_deref(b"Title", pdf).ok()?).ok());
    title.filter(|title| {
        !["", "untitled", "(anonymous)"].contains(&title.trim().to_lowercase().as_str())
    })
}

/// Starts each bookmark's section at the line that shows its title, or failing that at once.
fn write_page(outline: &mut Outline, text: &str, bookmarks: &[Bookmark]) {
    let mut rest = text;
    for bookmark in bookmarks {
        let shown = bookmark.find_in(rest).unwrap_or(0..0);
        outline.write(&rest[..shown.start]);
        outline.heading(bookmark.level, &bookmark.title, &rest[shown.clone()]);
        rest = &rest[shown.end..];
    }
    outline.write(rest);
}

impl Gaps {
    fn judge(self, mut document: Document) -> Result<Document, Refusal> {
        let causes = [
            (&self.broken, "could not be read"),
            (&self.unmapped, "a font does not say which characters it shows"),
            (&self.pictures, "pictures with no text"),
        ];
        for (pages, cause) in causes.iter().filter(|(pages, _)| !pages.is_empty()) {
            let named: Vec<String> = pages.iter().take(PAGES_NAMED).map(u32::to_string).collect();
            let more = match pages.len() - named.len() {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            let noun = if pages.len() == 1 { "page" } else { "pages" };
            document.warnings.push(format!("{noun} {}{more}: {cause}", named.join(", ")));
        }
        match document.warnings.first() {
            _ if !document.passages.is_empty() => Ok(document),
            None => Err(Refusal::damaged("no page has any text")),
            Some(_) if self.broken.is_empty() && self.unmapped.is_empty() => Err(Refusal::Scanned),
            Some(warning) => Err(Refusal::damaged(warning)),
        }
    }
}
